"""Cutting a text into blocks, and laying out one block with its lanes.

Qt counts UTF-16 units. They stay inside this module: every offset that enters or leaves is a code point.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextLine, QTextOption

from nerdiag.corpus.span import Fragment, Span
from nerdiag_ui.widgets.text_view.arcs import Anchor, Arc, ArcLayout, Stretch
from nerdiag_ui.widgets.text_view.lanes import DrawnLink, DrawnSpan, LaneIndex, Track, gaps, slivers

_LONGEST_BLOCK = 3000
_BREAKS = (re.compile(r"(?s).*(?:[.!?।؟]\s|[。！？])"), re.compile(r"(?s).*\s"))
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffc\ud800-\udfff]")
_RIGHT_TO_LEFT = ("R", "AL", "RLE", "RLO", "RLI")
_LABEL_PADDING = 3.0
_NARROWEST = 4.0
# Between a caption and the next bar, so that it is plain which bar it belongs to.
_CLEARANCE = 14.0


def block_starts(text: str) -> list[int]:
    """Paragraphs, with long ones cut at a sentence end, so that no single layout takes long."""
    starts, start = [0], 0
    while True:
        limit = start + _LONGEST_BLOCK
        stop = text.find("\n", start, limit) + 1
        if not stop and limit < len(text):
            found = (pattern.match(text, limit - _LONGEST_BLOCK // 3, limit) for pattern in _BREAKS)
            stop = next((match.end() for match in found if match), limit)
        if not stop or stop >= len(text):
            return starts
        starts.append(start := stop)


@dataclass(frozen=True)
class Geometry:
    """What a layout depends on besides the text. The text runs from `left` to `right`."""

    font: QFont
    small: QFont
    left: float
    right: float

    @cached_property
    def metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.small)

    @cached_property
    def level(self) -> float:
        """The height of one level of a track."""
        return round(self.metrics.capHeight() + 10)


@dataclass(frozen=True, slots=True)
class Shape:
    """A mark under one line: a bar for each visible piece, dots across its gaps, its label and caption.

    `span` is the mark's own, or an event's trigger. `slivers` are the parts that a rival version lacks.
    """

    mark: DrawnSpan
    span: Span
    bars: list[QRectF]
    dots: list[QRectF]
    label: QRectF
    caption: QRectF | None
    slivers: list[QRectF]
    open_left: bool
    open_right: bool


@dataclass(frozen=True, slots=True)
class LaneRow:
    track: Track
    top: float
    height: float
    shapes: list[Shape]
    arcs: Sequence[Arc]
    unread: list[Stretch]


@dataclass(slots=True)
class TextLine:
    """`top` to `base` holds the words, and `base` to `bottom` the lanes. `slivers` are stressed."""

    start: int
    end: int
    words: QTextLine
    top: float
    base: float
    bottom: float
    rows: list[LaneRow]
    slivers: list[Fragment]


class TextBlock:
    """Positions are relative to the block's top."""

    def __init__(self, text: str, start: int, end: int, index: LaneIndex, geometry: Geometry) -> None:
        self.start, self.end, self._geometry = start, end, geometry
        self._text, self.drawn = text, index.drawn(start, end)
        self._shown = shown = _UNPRINTABLE.sub(" ", text[start:end])
        self._units = list(accumulate((1 + (letter > "\uffff") for letter in shown), initial=0))
        classes = [] if shown.isascii() else [unicodedata.bidirectional(letter) for letter in shown]
        self._mixed = any(kind in _RIGHT_TO_LEFT for kind in classes)
        self.reversed = next((kind != "L" for kind in classes if kind in ("L", "R", "AL")), False)
        self.layout = self._wrapped()
        self.lines: list[TextLine] = []
        self.height = 0.0
        for number in range(self.layout.lineCount()):
            self._add_line(self.layout.lineAt(number), index)
        self.unread = self._worded(index.unread(start, end))

    def unit(self, offset: int) -> int:
        return self._units[min(max(offset, self.start), self.end) - self.start]

    def _offset(self, unit: int) -> int:
        return self.start + bisect_right(self._units, unit) - 1

    def _worded(self, ranges: Sequence[Fragment]) -> list[Fragment]:
        return [(start, end) for start, end in ranges if self._text[start:end].strip()]

    def _wrapped(self) -> QTextLayout:
        side = Qt.AlignmentFlag.AlignRight if self.reversed else Qt.AlignmentFlag.AlignLeft
        option = QTextOption(side | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        direction = Qt.LayoutDirection
        option.setTextDirection(direction.RightToLeft if self.reversed else direction.LeftToRight)
        layout = QTextLayout(self._shown, self._geometry.font)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self._geometry.right - self._geometry.left)
        layout.endLayout()
        return layout

    def _add_line(self, words: QTextLine, index: LaneIndex) -> None:
        top = self.height
        words.setPosition(QPointF(self._geometry.left, top + 1))
        first, stop = self._offset(words.textStart()), self._offset(words.textStart() + words.textLength())
        base = top + round(words.height() + 1 if self._shown.strip() else words.height() / 3)
        tracks = index.tracks(first, stop)
        line = TextLine(first, stop, words, top, base, base, [], [])
        line.slivers = [
            edges
            for edges in slivers(tracks)
            if sum(right - left for left, right in self.stretches(line, *edges)) <= self._geometry.level
        ]
        for track in tracks:
            line.rows.append(self._row(line, track))
            line.bottom += line.rows[-1].height
        self.lines.append(line)
        self.height = line.bottom + (5 if line.rows else 2)

    def _row(self, line: TextLine, track: Track) -> LaneRow:
        """Each mark takes the first level with room, and short ones choose first.

        Unanimous spans underline their words. Those with no room there get a second turn, after the disputes.
        """
        level_height = self._geometry.level
        levels: list[list[Stretch]] = [[]]
        shapes = []
        links = [mark for mark in track.marks if isinstance(mark.span, DrawnLink)]
        drawn: dict[Span, DrawnSpan] = {}
        for mark in track.marks:
            span = mark.span.link.span("trigger") if isinstance(mark.span, DrawnLink) else mark.span
            if span and span.start < line.end and line.start < span.end:
                drawn.setdefault(span, mark)
        turns = sorted(drawn.items(), key=lambda p: (not p[1].quiet, p[0].end - p[0].start))
        for turn, (span, mark) in enumerate(turns):
            bars, dots = self._pieces(line, span)
            if not bars and not dots:
                continue
            # An event's arcs say whose it is.
            has_arcs = isinstance(mark.span, DrawnLink) and len(mark.span.link.arguments) > 1
            name, caption = self._places(
                span.label, "" if has_arcs else mark.caption, bars or dots, mark.quiet
            )
            left, right = _extent([*bars, *dots, name])
            if caption:
                left = left if caption[0] >= left else caption[0] - _CLEARANCE
                right = right if caption[1] <= right else caption[1] + _CLEARANCE
            free = (
                n for n, taken in enumerate(levels) if all(right <= a + 1 or b <= left + 1 for a, b in taken)
            )
            level = next(free, len(levels))
            if level and mark.quiet and turn < len(drawn):
                turns.append((span, mark))
                continue
            if level == len(levels):
                levels.append([])
            levels[level].append((left, right))

            def box(part: Stretch, top: float = line.bottom + level * level_height) -> QRectF:
                return QRectF(part[0], top + 1, part[1] - part[0], level_height - 2)

            extra = [
                box(part)
                for start, end in line.slivers
                if (start == span.start or end == span.end) and span.start <= start and end <= span.end
                for part in self.stretches(line, start, end)
            ]
            before, after = span.start < line.start, span.end > line.end
            ends = (after, before) if self.reversed else (before, after)
            boxes = [*map(box, bars)], [*map(box, dots)], box(name), box(caption) if caption else None
            shapes.append(Shape(mark, span, *boxes, extra, *ends))
        unread = [part for edges in self._worded(track.unread) for part in self.stretches(line, *edges)]
        height = len(levels) * level_height * bool(shapes or not links)
        arcs, hanging = self._arcs(line, shapes, links, line.bottom + height) if links else ([], 0.0)
        return LaneRow(track, line.bottom, max(height + hanging, level_height), shapes, arcs, unread)

    def _arcs(
        self, line: TextLine, shapes: list[Shape], links: list[DrawnSpan], top: float
    ) -> tuple[list[Arc], float]:
        bottoms = {shape.span: shape.label.bottom() for shape in shapes}

        def locate(span: Span) -> Anchor | None:
            pieces = self.stretches(line, *span.fragments[0]) if span.start >= line.start else []
            return Anchor(*pieces[0], bottoms.get(span, top + 2), span in bottoms) if pieces else None

        metrics, margins = self._geometry.metrics, (self._geometry.left, self._geometry.right)
        return ArcLayout(self._text, metrics, margins, self.reversed, locate).stacked(links, top)

    def _pieces(self, line: TextLine, span: Span) -> tuple[list[Stretch], list[Stretch]]:
        between = gaps(span.fragments, span.start, span.end)
        bars = [part for edges in span.fragments for part in self.stretches(line, *edges)]
        return bars, [part for edges in between for part in self.stretches(line, *edges)]

    def _places(
        self, label: str, caption: str, pieces: Sequence[Stretch], quiet: bool
    ) -> tuple[Stretch, Stretch | None]:
        """Label and caption go on the widest piece as far as they fit, and else beside the mark.

        Under a thin line they overhang.
        """
        geometry = self._geometry
        named = geometry.metrics.horizontalAdvance(label) + _LABEL_PADDING
        said = (geometry.metrics.horizontalAdvance(caption) + 3 * _LABEL_PADDING) * bool(caption)
        left, right = max(pieces, key=lambda piece: piece[1] - piece[0])
        if quiet or named + said + 2 * _LABEL_PADDING * bool(said) <= right - left:
            x = (left + right - named - said) / 2
            x = min(max(x, geometry.left - _LABEL_PADDING / 2), geometry.right - named - said)
        elif named <= right - left:
            x = self._beside(pieces, said)
            return (left, right), (x, x + said) if said else None
        else:
            named += _LABEL_PADDING
            x = self._beside(pieces, named + said)
        return (x, x + named), (x + named, x + named + said) if said else None

    def _beside(self, pieces: Sequence[Stretch], width: float) -> float:
        """Where words of this width start: after the mark, or before it if the line ends too soon."""
        left, right = _extent(pieces)
        fits_left, fits_right = left - width >= self._geometry.left, right + width <= self._geometry.right
        return left - width if not fits_right or (self.reversed and fits_left) else right

    def stretches(self, line: TextLine, start: int, end: int) -> list[Stretch]:
        """Where a range lies on a line. Text that mixes directions can put it in several places."""
        start, end = max(start, line.start), min(end, line.end)
        if start >= end:
            return []
        first, stop = self.unit(start), self.unit(end)
        found: list[Stretch] = []
        if self._mixed:
            boxes = (run.boundingRect() for run in line.words.glyphRuns(first, stop - first))
            for left, right in sorted((box.left(), box.right()) for box in boxes):
                found.append((found.pop()[0] if found and left <= found[-1][1] + 1 else left, right))
        if not found:
            edges = sorted(_x(line.words, unit) for unit in (first, stop))
            found = [(edges[0], edges[1])]
        return [(left, max(right, left + _NARROWEST)) for left, right in found]

    def line_at(self, y: float) -> TextLine:
        return self.lines[max(0, bisect_right(self.lines, y, key=lambda line: line.top) - 1)]

    def line_of(self, offset: int) -> TextLine:
        return self.lines[max(0, bisect_right(self.lines, offset, key=lambda line: line.start) - 1)]

    def offset_at(self, point: QPointF, *, between: bool = True) -> int:
        """The nearest gap between characters, or else the character under the point."""
        modes = QTextLine.CursorPosition
        mode = modes.CursorBetweenCharacters if between else modes.CursorOnCharacter
        return self._offset(self.line_at(point.y()).words.xToCursor(point.x(), mode))


def _extent(parts: Sequence[Stretch]) -> Stretch:
    return min(left for left, _ in parts), max(right for _, right in parts)


def _x(line: QTextLine, unit: int) -> float:
    # PySide returns the position along with the x, though its types promise either.
    found: object = line.cursorToX(unit)
    return float(found[0] if isinstance(found, tuple) else found)  # type: ignore[arg-type]
