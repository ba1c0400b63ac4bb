"""One text from a document's passages and sentences, laid out so that its offsets hold."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from nerdiag.formats.common.offsets import Unit
from nerdiag.formats.common.offsets.evidence import fits, same_words
from nerdiag.formats.common.offsets.units import OffsetConvention, OffsetMap
from nerdiag.formats.common.standoff import StandoffSpan

# Gaps between passages are padded. A wider one is a wrong offset, and is closed up.
_WIDEST_GAP = 1000


@dataclass(slots=True)
class Passage:
    """A passage or sentence with its own spans. `separator` ends the gap before it."""

    offset: int
    text: str
    separator: str
    spans: list[StandoffSpan] = field(default_factory=list)


@dataclass(slots=True)
class Parts:
    """A document's passages. `loose` are its own spans, and those of passages with no text."""

    pieces: list[Passage] = field(default_factory=list)
    loose: list[StandoffSpan] = field(default_factory=list)


@dataclass(slots=True)
class PassageLayout:
    """The passages joined into one text, with all their spans.

    `moved` pieces are not at their offsets. The spans of `local` ones count from the piece's start.
    """

    text: str = ""
    spans: list[StandoffSpan] = field(default_factory=list)
    moved: int = 0
    local: int = 0
    single_gaps: int = 0


def lay_out(parts: Parts, unit: Unit) -> PassageLayout:
    layout = PassageLayout()
    pieces = sorted(parts.pieces, key=lambda piece: piece.offset)
    chunks: list[str] = []
    shifts: list[int] = []
    reached = stated_end = 0
    for piece in pieces:
        gap = piece.offset - stated_end
        if not 0 <= gap <= _WIDEST_GAP:
            gap = min(reached, 1)
            layout.moved += 1
        layout.single_gaps += gap == 1
        chunks += [piece.separator.rjust(gap) if gap else "", piece.text]
        start, length = reached + gap, _length(piece.text, unit)
        reached, stated_end = start + length, piece.offset + length
        shifts.append(start - piece.offset)
        is_local = _counts_from_itself(piece)
        layout.local += is_local
        layout.spans += [_shifted(entity, start if is_local else shifts[-1]) for entity in piece.spans]
    offsets = [piece.offset for piece in pieces]
    for entity in parts.loose:
        fragments = entity.raw.span.fragments
        index = bisect_right(offsets, fragments[0][0]) if fragments else 0
        layout.spans.append(_shifted(entity, shifts[index - 1] if index else 0))
    layout.text = "".join(chunks)
    return layout


def _length(text: str, unit: Unit) -> int:
    if unit == "codepoints":
        return len(text)
    return len(text.encode()) if unit == "bytes" else len(text.encode("utf-16-le")) // 2


def _counts_from_itself(piece: Passage) -> bool:
    spans = [entity for entity in piece.spans if entity.raw.span.fragments]
    return bool(piece.offset and spans) and all(
        _fits_from(0, piece, entity) and not _fits_from(piece.offset, piece, entity) for entity in spans
    )


def _fits_from(origin: int, piece: Passage, entity: StandoffSpan) -> bool:
    span = _shifted(entity, -origin).raw.span
    return (
        span.start >= 0
        and bool(entity.raw.quote)
        and same_words(span.text_in(piece.text), entity.raw.quote or "")
    )


def _shifted(entity: StandoffSpan, shift: int) -> StandoffSpan:
    if not shift:
        return entity
    fragments = tuple((start + shift, end + shift) for start, end in entity.raw.span.fragments)
    return replace(entity, raw=replace(entity.raw, span=replace(entity.raw.span, fragments=fragments)))


def likeliest_unit(documents: Sequence[Parts]) -> Unit:
    """The unit under which most quotes fit, and failing that, most passages follow one another neatly."""
    telling = [parts for parts in documents if not all(piece.text.isascii() for piece in parts.pieces)]

    def merit(unit: Unit) -> tuple[int, int, int]:
        layouts = [lay_out(parts, unit) for parts in telling]
        return (
            sum(_fitting(layout, unit) for layout in layouts),
            -sum(layout.moved for layout in layouts),
            sum(layout.single_gaps for layout in layouts),
        )

    units: tuple[Unit, ...] = get_args(Unit)
    return max(units, key=merit)


def _fitting(layout: PassageLayout, unit: Unit) -> int:
    ruler = OffsetMap(layout.text, OffsetConvention(unit))
    raws = (entity.raw for entity in layout.spans)
    return sum(fits(layout.text, ruler.fragments(raw.span.fragments), raw.quote) for raw in raws if raw.quote)
