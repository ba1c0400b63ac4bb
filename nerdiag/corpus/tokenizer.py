"""The one tokenizer and the one sentence splitter, for text that came without either."""

from functools import cache

import numpy as np

from nerdiag.core.unicode_patterns import unicode_pattern
from nerdiag.corpus.arrays import Ints

UNSPACED_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70\uff9e\uff9f"
)
"""The scripts that put no space between words, for a character class of `regex`.

Unicode gives the kana's marks of length and voicing to no script.
"""

_SPACE, _WORD, _SINGLE, _ATTACHED = range(4)
_JOINER = 0x200D
_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_MODIFIER = r"[\p{M}\p{Emoji_Modifier}\u200c\u200d\u00ad\U000e0020-\U000e007f]"
_WORD_CHARACTER = r"[\p{L}\p{N}\p{Regional_Indicator}_]"

_CLOSERS = r"""["'’”»)\]」』]*+"""
# A full stop after an initial or a short capitalised word is more often an abbreviation than an end.
_SENTENCE_END = (
    rf"(?:[!?…؟]|\.(?<!\b(?:\p{{L}}|\p{{Lu}}\p{{Ll}}|Mrs|Prof)\.)){_CLOSERS}(?=\s++\P{{Ll}})"
    rf"|[。！？।]++{_CLOSERS}"
    r"|\n(?![ \t]*+\p{Ll})"
)


@cache
def _character_class(code: int) -> int:
    character = chr(code)
    if character.isspace():
        return _SPACE
    if unicode_pattern(_MODIFIER).match(character):
        return _ATTACHED
    is_letter = unicode_pattern(_WORD_CHARACTER).match(character)
    return _WORD if is_letter and not is_unspaced(character) else _SINGLE


@cache
def _ascii_classes() -> bytes:
    return bytes(map(_character_class, range(128))) * 2


def is_unspaced(text: str) -> bool:
    """Whether some of the text is in a script that puts no space between words."""
    return not text.isascii() and bool(unicode_pattern(_UNSPACED).search(text))


def inside_word(text: str, position: int) -> bool:
    """Whether a position has part of one word on either side. Unspaced scripts show no words."""
    if not 0 < position < len(text):
        return False
    before, after = _character_class(ord(text[position - 1])), _character_class(ord(text[position]))
    if before == _ATTACHED:
        return after in (_WORD, _ATTACHED) and inside_word(text, position - 1)
    return before == _WORD and after in (_WORD, _ATTACHED)


def code_points(text: str) -> "np.ndarray[tuple[int, ...], np.dtype[np.uint32]]":
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def tokenize(text: str, cuts: Ints | None = None) -> Ints:
    """(n, 2) offsets of words, single marks and single ideographs, divided further at `cuts`."""
    if cuts is None and text.isascii():
        return _ascii_tokens(text)
    codes = code_points(text)
    # Classify each distinct character once, and look the rest up.
    seen = np.zeros(int(codes.max(initial=0)) + 1, dtype=np.bool_)
    seen[codes] = True
    table = np.zeros(len(seen), dtype=np.int8)
    table[seen] = [_character_class(code) for code in np.flatnonzero(seen).tolist()]
    # (characters + 2,): a space is added at either end, so that every token has two edges.
    kind = np.zeros(len(codes) + 2, dtype=np.int8)
    kind[1:-1] = table[codes]

    # An accent or an emoji modifier takes the class of what it modifies.
    attached = np.flatnonzero(kind == _ATTACHED)
    base = np.maximum.accumulate(np.where(kind[attached - 1] != _ATTACHED, attached - 1, 0))
    kind[attached] = np.where(kind[base] == _SPACE, _SINGLE, kind[base])

    # (characters + 1,): `edge[i]` says whether a token may start or end just before character i.
    before, after = kind[:-1], kind[1:]
    edge = (before != _WORD) | (after != _WORD)
    edge[attached - 1] = before[attached - 1] == _SPACE
    # A zero-width joiner makes one token of the emoji on either side.
    joined = np.flatnonzero(codes == _JOINER) + 1
    edge[joined] &= (before[joined] != _SINGLE) | (after[joined] != _SINGLE)
    if cuts is not None:
        edge[cuts] = True
    return np.column_stack(
        (np.flatnonzero(edge & (after != _SPACE)), np.flatnonzero(edge & (before != _SPACE)))
    )


def _ascii_tokens(text: str) -> Ints:
    """A writer tokenizes each document alone, so the steps that ASCII does not need would be most of it."""
    kind = np.frombuffer(f" {text} ".encode().translate(_ascii_classes()), dtype=np.int8)
    before, after = kind[:-1], kind[1:]
    edge = (before != _WORD) | (after != _WORD)
    return np.column_stack([(edge & (side != _SPACE)).nonzero()[0] for side in (after, before)])


def split_sentences(text: str, keep_start: Ints, keep_end: Ints, breaks: Ints | None = None) -> Ints:
    """(n, 2) offsets of sentences, which also end at `breaks`.

    None ends inside one of the ranges to keep, which are sorted by start.
    """
    cuts = np.array([match.end() for match in unicode_pattern(_SENTENCE_END).finditer(text)], dtype=np.int64)
    if breaks is not None:
        cuts = np.union1d(cuts, breaks)
    if len(keep_start):
        # `reach[k]` is the furthest end of the first k ranges. A cut before it lies inside one of them.
        reach = np.concatenate(([0], np.maximum.accumulate(keep_end)))
        cuts = cuts[reach[keep_start.searchsorted(cuts)] <= cuts]
    edges = cuts.tolist()
    sentences = []
    for start, end in zip([0, *edges], [*edges, len(text)], strict=True):
        piece = text[start:end]
        if piece.strip():
            sentences.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return np.array(sentences, dtype=np.int64).reshape(-1, 2)
