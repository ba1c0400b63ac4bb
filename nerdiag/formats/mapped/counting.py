"""What a file's offsets count, told by how well each way of counting fits its texts and quotes."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.offsets.evidence import fits, odd_edges
from nerdiag.formats.common.token_text import find_words, join_words, touched
from nerdiag.formats.mapped.extraction import Mark, Work
from nerdiag.formats.mapped.roles import SETTINGS, Fields

# With so many spans and none that ends where it starts, the ends are not inclusive: one-word spans abound.
ENOUGH_SPANS = 20
# Token numbers fall on word edges by chance far less often than this, when taken for characters.
_CHARACTERS_FIT = 0.7
_ROLES = ("unit", "ends", "base")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")


class Counting(NamedTuple):
    unit: str = "characters"
    ends: str = "exclusive"
    base: str = "0"


USUAL = Counting()


@dataclass(frozen=True)
class Verdict:
    """The best way of counting, the share of spans that it `fit`s, and others that fit as well."""

    best: Counting
    fit: float
    rivals: tuple[Counting, ...] = ()


def text_of(work: Work) -> str | None:
    return work.text or (" ".join(work.tokens) if work.tokens else None)


def token_ranges(work: Work, unit: str) -> Sequence[Fragment]:
    return _token_ranges(text_of(work) or "", tuple(work.tokens or ()), unit)


@lru_cache(maxsize=64)
def _token_ranges(text: str, tokens: tuple[str, ...], unit: str) -> Sequence[Fragment]:
    if tokens:
        return find_words(text, tokens) or []
    if unit == "pieces":
        return join_words(text.split(" "))[1]
    return [word.span() for word in re.finditer(r"\S+", text)]


def in_characters(work: Work, mark: Mark, counting: Counting) -> tuple[Fragment, ...] | None:
    """A mark's offsets from 0, with exclusive ends. None if it names tokens that the text lacks."""
    if mark.kind in ("placed", "quote"):
        return mark.fragments
    base, by_tokens = int(counting.base), counting.unit != "characters"
    more = mark.kind == "ends" and counting.ends == "inclusive"
    found = [(start - base, end - base + more) for start, end in mark.fragments]
    if mark.kind == "start" and mark.quote:
        found = [(found[0][0], found[0][0] + len(mark.quote.split() if by_tokens else mark.quote))]
    if not by_tokens:
        return tuple(found)
    tokens = token_ranges(work, counting.unit)
    if not all(0 <= start < end <= len(tokens) for start, end in found):
        return None
    return tuple((tokens[start][0], tokens[end - 1][1]) for start, end in found)


def in_file_numbers(
    tokens: Sequence[Fragment], fragments: tuple[Fragment, ...], counting: Counting
) -> tuple[tuple[Fragment, ...], bool]:
    """The inverse of `in_characters`, with ends still exclusive, and whether it gives the very same text."""
    base, by_tokens = int(counting.base), counting.unit != "characters"
    found = [touched(tokens, *one) if by_tokens else (*one, True) for one in fragments]
    return tuple((first + base, stop + base) for first, stop, _ in found), all(one[2] for one in found)


@lru_cache(maxsize=64)
def _composed(text: str) -> str:
    """Offsets may count a letter and its accent as one, where the text has two. Placing mends that."""
    return unicodedata.normalize("NFC", text)


def _fits(work: Work, mark: Mark, counting: Counting) -> bool:
    text, found = text_of(work), in_characters(work, mark, counting)
    if _fits_text(text, mark, found, counting):
        return True
    composed = _composed(text) if text and counting.unit == "characters" else text
    return composed != text and _fits_text(composed, mark, found, counting)


def _fits_text(text: str | None, mark: Mark, found: tuple[Fragment, ...] | None, counting: Counting) -> bool:
    if mark.kind == "quote":
        return text is not None and (mark.quote or "").casefold() in text.casefold()
    if not found or not all(0 <= start < end <= (len(text) if text else end) for start, end in found):
        return False
    if text is None:
        return not mark.quote or len(found) > 1 or found[0][1] - found[0][0] == len(mark.quote)
    if mark.quote:
        return fits(text, found, mark.quote)
    if counting.unit != "characters":
        return not text[found[0][0]].isspace() and not text[found[-1][1] - 1].isspace()
    return mark.kind == "placed" or not any(odd_edges(text, start, end) for start, end in found)


def judge(works: Iterable[Work], fields: Fields, most: int) -> Verdict | None:
    """By the first `most` marks, or None if there are none. What `fields` settle is not put to the test."""
    marks = list(islice(((work, mark) for work in works for mark in work.marks), most))
    if not marks:
        return None
    options = {role: [fields[role]] if role in fields else list(SETTINGS[role]) for role in _ROLES}
    if any(mark.kind != "quote" for _, mark in marks):
        marks = [(work, mark) for work, mark in marks if mark.kind != "quote"]
    kinds, has_tokens = {mark.kind for _, mark in marks}, any(work.tokens for work, _ in marks)
    if "ends" not in kinds:
        del options["ends"][1:]
    if kinds <= {"placed", "quote"} or not any(text_of(work) for work, _ in marks):
        del options["unit"][1:], options["base"][1:]
    elif "mask" in fields and "unit" not in fields:
        options |= {"unit": ["tokens"], "base": options["base"][:1]}
    elif has_tokens and "unit" not in fields:
        options["unit"].remove("pieces")
    countings = list(map(Counting._make, product(*options.values())))

    @cache
    def misfits(counting: Counting) -> int:
        if counting not in countings:
            return len(marks) + 1
        return sum(not _fits(work, mark, counting) for work, mark in marks)

    quoted = any(mark.quote for _, mark in marks)
    best_of: dict[str, Counting] = {}
    for unit in options["unit"]:
        best_of[unit] = own = _best([one for one in countings if one.unit == unit], misfits)
        is_enough = 1 - misfits(own) / len(marks) >= (1 if quoted else _CHARACTERS_FIT)
        # No other unit could then win.
        if unit == "characters" and is_enough and not has_tokens:
            break
    best = min(best_of.values(), key=misfits)
    if (characters := best_of.get("characters")) and not quoted:
        fit = 1 - misfits(characters) / len(marks)
        if has_tokens and misfits(best_of.get("tokens", characters)) <= misfits(characters):
            best = best_of.get("tokens", characters)
        elif fit >= _CHARACTERS_FIT or misfits(best) * 2 >= misfits(characters):
            best = characters
    return Verdict(best, 1 - misfits(best) / len(marks), () if quoted else _rivals(best, misfits, marks))


def _best(countings: Sequence[Counting], misfits: Callable[[Counting], int]) -> Counting:
    """A rarer way of counting must halve the misfits, as stray spans fit one way or another by chance."""
    best = countings[0]
    for counting in sorted(countings, key=lambda counting: counting.base):
        if misfits(best) and misfits(counting) * 2 < misfits(best):
            best = counting
    return best


def _rivals(
    best: Counting, misfits: Callable[[Counting], int], marks: Sequence[tuple[Work, Mark]]
) -> tuple[Counting, ...]:
    others = []
    texts = [text for work, _ in marks if (text := text_of(work))]
    if best.unit != "characters":
        others += [best._replace(unit="pieces" if best.unit == "tokens" else "tokens")]
        if len(marks) < ENOUGH_SPANS:
            others += [best._replace(ends="inclusive")]
        # Of so many spans, one would start at the first token.
        elif all(mark.fragments[0][0] for _, mark in marks):
            others += [best._replace(base="1")]
    elif texts and all(map(_UNSPACED.search, texts)):
        others += [best._replace(ends="inclusive")]
    return tuple(
        other
        for other in others
        if misfits(other) <= misfits(best)
        and any(in_characters(work, mark, other) != in_characters(work, mark, best) for work, mark in marks)
    )
