"""One text from a document's passages and sentences, laid out so that its offsets hold."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from nerdiag.formats.common.offsets import Unit
from nerdiag.formats.common.offsets.evidence import fits, same_words
from nerdiag.formats.common.offsets.units import Counting, Ruler
from nerdiag.formats.common.standoff import StandoffSpan

_WIDEST_GAP = 1000


@dataclass(slots=True)
class Piece:
    """A passage or sentence with its own marks. `separator` ends the gap before it."""

    offset: int
    text: str
    separator: str
    marks: list[StandoffSpan] = field(default_factory=list)


@dataclass(slots=True)
class Parts:
    """`loose` are the marks of the document, and of passages that have no text of their own."""

    pieces: list[Piece] = field(default_factory=list)
    loose: list[StandoffSpan] = field(default_factory=list)


@dataclass(slots=True)
class PassageLayout:
    """`moved` pieces are not at their offsets. The marks of `local` ones count from the piece's start."""

    text: str = ""
    marks: list[StandoffSpan] = field(default_factory=list)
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
        layout.marks += [_shifted(mark, start if is_local else shifts[-1]) for mark in piece.marks]
    offsets = [piece.offset for piece in pieces]
    for mark in parts.loose:
        fragments = mark.raw.span.fragments
        index = bisect_right(offsets, fragments[0][0]) if fragments else 0
        layout.marks.append(_shifted(mark, shifts[index - 1] if index else 0))
    layout.text = "".join(chunks)
    return layout


def _length(text: str, unit: Unit) -> int:
    if unit == "codepoints":
        return len(text)
    return len(text.encode()) if unit == "bytes" else len(text.encode("utf-16-le")) // 2


def _counts_from_itself(piece: Piece) -> bool:
    marks = [mark for mark in piece.marks if mark.raw.span.fragments]
    return bool(piece.offset and marks) and all(
        _fits_from(0, piece, mark) and not _fits_from(piece.offset, piece, mark) for mark in marks
    )


def _fits_from(origin: int, piece: Piece, mark: StandoffSpan) -> bool:
    span = _shifted(mark, -origin).raw.span
    return (
        span.start >= 0
        and bool(mark.raw.quote)
        and same_words(span.text_in(piece.text), mark.raw.quote or "")
    )


def _shifted(mark: StandoffSpan, shift: int) -> StandoffSpan:
    if not shift:
        return mark
    fragments = tuple((start + shift, end + shift) for start, end in mark.raw.span.fragments)
    return replace(mark, raw=replace(mark.raw, span=replace(mark.raw.span, fragments=fragments)))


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
    ruler = Ruler(layout.text, Counting(unit))
    raws = (mark.raw for mark in layout.marks)
    return sum(fits(layout.text, ruler.fragments(raw.span.fragments), raw.quote) for raw in raws if raw.quote)
