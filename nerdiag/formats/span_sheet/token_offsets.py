"""Span tables whose offsets count words instead of characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter

from nerdiag.core.messages import Message
from nerdiag.core.questions import Choice
from nerdiag.core.wording import quote
from nerdiag.corpus.span import Fragment, Span
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.offsets.evidence import fits, odd_edges
from nerdiag.formats.span_sheet.rows import settle_fields

# Enough spans to tell the unit.
_SAMPLED_SPANS = 200
# Offsets are characters if over this share then covers whole words. Word numbers do so only by chance.
_AS_CHARACTERS = 0.5
# They may be words if over this share then lies in the text. Few character offsets are that low.
_AS_WORDS = 0.8
# The first number, and whether an end is the last word.
_WAYS = ((0, False), (0, True), (1, True), (1, False))

_Sample = Sequence[tuple[str, RawSpan]]


def count_in_characters(reading: Reading, records: Sequence[Record]) -> Reading:
    """Rewrite the raw spans of these records, if they count words. Place them with the reading returned."""
    fields = reading.options.fields
    if "unit" in fields:
        way = int(fields.get("base") == "1"), fields.get("ends") == "inclusive"
        found = None if fields["unit"] == "characters" else way
    else:
        found = None if reading.options.offsets else _likeliest(reading, records)
    if found is None:
        return reading
    for record in records:
        for entry in record.entries:
            for index, raw in enumerate(entry.raws):
                text = record.document.text
                # Numbers that name no words must not fit as characters.
                fragments = _in_characters(text, raw, *found) or ((len(text), len(text) + 1),)
                entry.raws[index] = replace(raw, span=replace(raw.span, fragments=fragments))
    return reading.counting("codepoints")


def in_words(reading: Reading, text: str, span: Span) -> tuple[Span, tuple[Fragment, ...]] | None:
    """If the table counts words: the span on whole words, and its offsets as the table would have them."""
    fields = {**reading.options.fields, **reading.settled.get("fields", {})}
    if fields.get("unit", "characters") == "characters" or is_stand_in(text):
        return None
    words, base, inclusive = _words(text), int(fields.get("base") == "1"), fields.get("ends") == "inclusive"
    ranges = [
        (bisect_right(words, start, key=itemgetter(1)), bisect_left(words, end, key=itemgetter(0)))
        for start, end in span.fragments
    ]
    ranges = [(first, stop) for first, stop in ranges if first < stop]
    whole = replace(span, fragments=tuple((words[first][0], words[stop - 1][1]) for first, stop in ranges))
    return whole, tuple((first + base, stop + base - inclusive) for first, stop in ranges)


@lru_cache(16)
def _words(text: str) -> list[Fragment]:
    return [word.span() for word in re.finditer(r"\S+", text)]


def _in_characters(text: str, raw: RawSpan, base: int, inclusive: bool) -> tuple[Fragment, ...] | None:
    words = _words(text)
    ranges = [(first - base, stop - base + inclusive) for first, stop in raw.span.fragments]
    if not all(0 <= first < stop <= len(words) for first, stop in ranges):
        return None
    return tuple((words[first][0], words[stop - 1][1]) for first, stop in ranges)


def _fits_as_characters(text: str, raw: RawSpan) -> bool:
    """Offsets may count from 1, or end on the last character."""
    start, end = raw.span.fragments[0]
    ranges = [
        (a, b) for a, b in ((start, end), (start, end + 1), (start - 1, end)) if 0 <= a < b <= len(text)
    ]
    if raw.quote:
        return any(fits(text, (one,), raw.quote) for one in ranges)
    return (start, end) in ranges and not odd_edges(text, start, end)


def _fits_as_words(way: tuple[int, bool]) -> Callable[[str, RawSpan], bool]:
    def test(text: str, raw: RawSpan) -> bool:
        found = _in_characters(text, raw, *way)
        return bool(found) and (not raw.quote or fits(text, found, raw.quote))

    return test


def _share(sample: _Sample, test: Callable[[str, RawSpan], bool]) -> float:
    return sum(test(text, raw) for text, raw in sample) / len(sample)


def _likeliest(reading: Reading, records: Sequence[Record]) -> tuple[int, bool] | None:
    """Words, if most offsets do not fit as characters, and hardly any is too high to be a word's number."""
    spans = [(one.document.text, raw) for one in records for entry in one.entries for raw in entry.raws]
    sample = spans[:: len(spans) // _SAMPLED_SPANS + 1]
    if not sample or _share(sample, _fits_as_characters) > _AS_CHARACTERS:
        return None
    shares = {way: _share(sample, _fits_as_words(way)) for way in _WAYS}
    ways = [way for way, share in shares.items() if share == max(shares.values()) and share > _AS_WORDS]
    if not ways:
        return None
    text, raw = next(one for one in sample if _fits_as_words(ways[0])(*one))
    settle_fields(reading, **_as_fields(*ways[0]))
    if raw.quote and len(ways) == 1:
        reading.note("info", "token-offsets", "Its quotes show that the offsets count words.")
        return ways[0]
    start, end = raw.span.fragments[0]
    choices = [
        Choice(
            f"Words, from {base}; the end is {'the last word' if inclusive else 'one past the last word'}",
            {"fields": _as_fields(base, inclusive)},
        )
        for base, inclusive in ways
    ]
    [(first, stop), *_] = _in_characters(text, raw, *ways[0]) or ()
    reading.ask(
        "words-or-characters",
        Message(
            "In {}, {}-{} is {} in characters and {} in words. What do its offsets count?",
            reading.source.path.name,
            start,
            end,
            quote(text[start:end]),
            quote(text[first:stop]),
        ),
        *choices,
        Choice("Characters", {"fields": {"unit": "characters"}}),
    )
    return ways[0]


def _as_fields(base: int, inclusive: bool) -> dict[str, str]:
    return {"unit": "tokens", "ends": "inclusive" if inclusive else "exclusive", "base": str(base)}
