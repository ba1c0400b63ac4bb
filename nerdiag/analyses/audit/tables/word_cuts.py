"""Spans with an edge inside a word, and whether each looks like a slip or like the dataset's way."""

from collections import Counter, defaultdict
from typing import NamedTuple

import regex

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.tokenizer import inside_word

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}_]+")
# A space is missing there, or a unit follows its number.
_SEAM = regex.compile(
    r"\p{Ll}\p{Lu}|\p{L}\p{N}|\p{N}\p{L}|_.|._|\p{Latin}[\p{L}--\p{Latin}]|[\p{L}--\p{Latin}]\p{Latin}",
    regex.V1,
)
# These scripts write particles and prepositions as one with the name.
_PROCLITIC = regex.compile(r"(?:[והבכלמש]\p{M}*){1,3}|(?:[وفبكل]\p{M}*){1,2}(?:ال)?|ال")
_ENCLITIC = regex.compile(r"\p{Hangul}+")
# An affix is left out on purpose once this many strings do so, and more often than it is taken in.
_HABIT = 3
# One letter is a word if it is this share of all words.
_LETTER_AS_WORD = 0.005


class Cut(NamedTuple):
    """A span's `row`, and the edges of its whole words. `doubt` is 0 if deliberate, 2 if surely a slip.

    It `glues` where taking in the rest might join two words.
    """

    row: int
    start: int
    end: int
    doubt: int
    glues: bool


def word_cuts(corpus: Corpus) -> list[Cut]:
    """The likeliest slips first. Where the source gave tokens, an edge between two of them is no cut."""
    found = []
    for row, (start, end) in enumerate(zip(*(edge.tolist() for edge in corpus.span_edges), strict=True)):
        if not (inside_word(corpus.text, start) or inside_word(corpus.text, end)):
            continue
        document, span = corpus.documents[corpus.spans.doc[row]], corpus.spans.span(row)
        text, first, last = document.text, span.start, span.end
        edges = () if document.tokens is None else document.tokens
        while inside_word(text, first) and first not in edges:
            first -= 1
        while inside_word(text, last) and last not in edges:
            last += 1
        if (first, last) != (span.start, span.end):
            found.append((row, first, last, text[first : span.start], text[span.end : last]))
    if not found:
        return []
    strings, marked = corpus.span_texts, Counter(corpus.span_texts)
    vocabulary = Counter(match[0].lower() for match in _WORD.finditer(corpus.text))
    left_out: dict[tuple[bool, str], set[str]] = defaultdict(set)
    for row, _, _, head, tail in found:
        left_out[False, head].add(strings[row])
        left_out[True, tail].add(strings[row])
    habits = {
        (is_tail, affix)
        for (is_tail, affix), own in left_out.items()
        if affix
        and len(own) >= _HABIT
        and len(own) > sum(one.endswith(affix) if is_tail else one.startswith(affix) for one in marked)
    }

    # One stem alone is at odds with a dataset that takes whole words everywhere else.
    cuts_words = len({strings[row] for row, *_ in found}) >= _HABIT

    least_for_a_letter = max(_LETTER_AS_WORD * vocabulary.total(), _HABIT)

    def judged(string: str, affix: str, is_tail: bool) -> tuple[int, bool]:
        """The doubt about one edge, and whether a space may be all that is missing there."""
        if not affix or not (pieces := _WORD.findall(string)):
            return 0, False
        piece = pieces[-1 if is_tail else 0]
        word, seam = (
            (piece + affix, piece[-1] + affix[0]) if is_tail else (affix + piece, affix[-1] + piece[0])
        )
        if (is_tail, affix) in habits or (_ENCLITIC if is_tail else _PROCLITIC).fullmatch(affix):
            return 0, True
        alone, whole = vocabulary[piece.lower()], vocabulary[word.lower()]
        if marked[string + affix if is_tail else affix + string] > marked[string]:
            return 2, False
        is_word = vocabulary[affix.lower()] >= (1 if len(affix) > 1 else least_for_a_letter)
        glues = is_word and (alone > 0 or (whole == 1 and len(affix) > 1))
        left, right = (piece, affix) if is_tail else (affix, piece)
        after_capitals = len(left) > 1 and left.isupper() and right[-1].islower()
        if after_capitals or (glues and alone and whole == 1):
            return 0, True
        # A piece that is a word elsewhere may be a stem, or part of a compound. A letter or two is by chance.
        if _SEAM.match(seam) or (cuts_words and alone and len(piece) > 2):
            return 0, True
        return 2 if whole > 1 or len(affix) == 1 else 1, glues

    cuts = []
    for row, first, last, head, tail in found:
        doubts, glued = zip(judged(strings[row], head, False), judged(strings[row], tail, True), strict=True)
        cuts.append(Cut(row, first, last, max(doubts), any(glued)))
    # Where most cuts are deliberate, so are those for which nothing speaks either way.
    if sum(cut.doubt == 0 for cut in cuts) > max(len(cuts) / 2, _HABIT):
        cuts = [cut._replace(doubt=0) if cut.doubt == 1 else cut for cut in cuts]
    return sorted(cuts, key=lambda cut: -cut.doubt)
