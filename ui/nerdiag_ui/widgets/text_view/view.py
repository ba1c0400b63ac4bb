"""The text view.

    view.set_labels(corpus.labels)
    view.show_text(document.text, lanes_of(corpus, doc))    # or any list of Lane, or a LaneSource
    view.highlight(start, end)

All offsets, in and out, are code points.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QToolTip

from nerdiag.core.wording import listing, quote
from nerdiag.corpus.descriptions import describe_link
from nerdiag.corpus.span import Fragment, Link
from nerdiag.project.draft import units_near
from nerdiag.reports.palette import label_colors
from nerdiag_ui.widgets.parts import set_look, tooltip
from nerdiag_ui.widgets.text_view.arcs import Arc
from nerdiag_ui.widgets.text_view.blocks import Geometry, LaneRow, TextBlock, TextLine, block_starts
from nerdiag_ui.widgets.text_view.lanes import DrawnLink, DrawnSpan, Lane, LaneIndex, LaneSource
from nerdiag_ui.widgets.text_view.painter import MARGIN, BlockPainter
from nerdiag_ui.widgets.text_view.picture import Picture
from nerdiag_ui.widgets.text_view.scroller import Scroller

_WIDEST_TITLE = 110
_NAMES_SHOWN = 30
_PICTURE_SHARE = 0.42
# A lane source is asked about the blocks that start within so many characters, which is about a screenful.
_STRETCH = 2000
# A click may slip by this many pixels without becoming a drag.
_SLIP = 2
_BY_CHARACTER = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class TextView(QAbstractScrollArea):
    span_clicked = Signal(object, object)
    """The `Span`, and a tuple of the names of the lanes that gave it there."""
    text_selected = Signal(int, int)
    """Start and end of the words dragged over or double-clicked. With Ctrl or Alt, of the characters."""
    text_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        set_look(self, "text").setAccessibleName("Text with annotations")
        self.text = ""
        self.highlighted: Fragment | None = None
        self.selection: Fragment | None = None
        self.stressed: Link | None = None
        """A link whose arcs and arguments stand out, unless the mouse is on another."""
        self._hovered: Link | None = None
        self._starts, self._index = [0], LaneIndex(())
        self._source: LaneSource | None = None
        self._stretches: dict[int, LaneIndex] = {}
        self._colours: dict[str, str] = {}
        self._anchor: int | None = None
        self._pressed_at: QPointF | None = None
        self._follow = self._syncing = False
        self.viewport().setMouseTracking(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(24)
        self.picture = Picture(self)
        self._reset()

    @property
    def lanes(self) -> Sequence[Lane]:
        return self._source(0, len(self.text)) if self._source else self._index.lanes

    @property
    def first_in_view(self) -> int:
        """Where the top line starts."""
        return next((line.start for line, _ in self._lines()), 0)

    def set_labels(self, labels: Iterable[str]) -> None:
        """All the corpus's labels, which fixes their colours."""
        self._colours = label_colors(labels)
        self.viewport().update()

    def show_text(
        self, text: str, lanes: Sequence[Lane] | LaneSource = (), meta: Mapping[str, Any] | None = None
    ) -> None:
        """If the document's `meta` names an image, it stands beside the text."""
        self.picture.show_image(meta or {})
        self.text, self._starts = text, block_starts(text)
        self.highlighted = self.selection = self.stressed = self._hovered = None
        self._take(lanes)
        self._reset()
        self._place_picture()
        self._sync()

    def set_lanes(self, lanes: Sequence[Lane] | LaneSource) -> None:
        """Other lanes under the same text, which stays where it is.

        From one source to another with the same lanes, only the blocks whose spans differ are laid out anew.
        """
        before, spot = self._source and self._index.lanes, self._spot()
        shown = [block for block, _ in self._scroller.visible(self.viewport().height())]
        self._take(lanes)
        if self._source and before == self._index.lanes:
            self._scroller.keep(
                [b for b in shown if b.drawn == self._index_at(b.start).drawn(b.start, b.end)]
            )
        else:
            self._reset()
        self._return_to(spot)

    def _take(self, lanes: Sequence[Lane] | LaneSource) -> None:
        """With a source, `_index` has the lanes without their spans."""
        self._source, self._stretches = lanes if callable(lanes) else None, {}
        self._index = LaneIndex(lanes(0, 0) if callable(lanes) else lanes)
        self._show_boxes()

    def _index_at(self, start: int) -> LaneIndex:
        """For the block that starts there."""
        if self._source is None:
            return self._index
        if (number := start // _STRETCH) not in self._stretches:
            after = bisect_left(self._starts, (number + 1) * _STRETCH)
            end = self._starts[after] if after < len(self._starts) else len(self.text)
            self._stretches[number] = LaneIndex(self._source(number * _STRETCH, end))
        return self._stretches[number]

    def _show_boxes(self) -> None:
        self.picture.show_boxes(self.text, self.lanes if self.picture.path else (), self.highlighted)

    def highlight(self, start: int, end: int, *, scroll: bool = True) -> None:
        """Mark a range through all its lanes, and bring it into view. An empty range marks nothing."""
        self.highlighted = (start, end) if start < end else None
        self._show_boxes()
        self._follow = scroll
        if scroll:
            self.reveal(start, end)
        self.viewport().update()

    def reveal(self, start: int, end: int) -> None:
        """Scroll only if the range, with its lanes, is not already in view."""
        height = self.viewport().height()
        shown = [
            (line, top) for line, top in self._lines() if top + line.top >= 0 and top + line.bottom <= height
        ]
        if not (shown and shown[0][0].start <= start and end <= shown[-1][0].end):
            number, line = self._line_of(start)
            above = max(0.0, (height - (line.bottom - line.top)) * 0.3)
            self._scroller.place(number, line.top - above, height)
            self._sync()

    def clear_selection(self) -> None:
        self.selection = None
        self.viewport().update()

    def marks_in_view(self) -> list[tuple[DrawnSpan, QRectF]]:
        """Every bar on screen, in the viewport's coordinates."""
        return [
            (shape.mark, bar.translated(0, top))
            for line, top in self._lines()
            for row in line.rows
            for shape in row.shapes
            for bar in shape.bars
        ]

    def arcs_in_view(self) -> list[tuple[Arc, QRectF]]:
        """Every arc on screen, with the place of its name in the viewport."""
        rows = [(row, top) for line, top in self._lines() for row in line.rows]
        return [(arc, arc.plate.translated(0, top)) for row, top in rows for arc in row.arcs]

    def boxes_of(self, start: int, end: int) -> list[QRectF]:
        """Where a range of the text is on screen, in the viewport's coordinates."""
        return [
            QRectF(left, top + line.top, right - left, line.base - line.top)
            for block, top in self._scroller.visible(self.viewport().height())
            for line in block.lines
            for left, right in block.stretches(line, start, end)
        ]

    # Layout and scrolling

    def _place_picture(self) -> None:
        width = round(self.width() * _PICTURE_SHARE) if self.picture.path else 0
        if width != self.viewportMargins().right():
            self.setViewportMargins(0, 0, width, 0)
        words = self.viewport().geometry()
        self.picture.setGeometry(words.right() + 1, words.top(), width, words.height())

    def _reset(self) -> None:
        font, small = QFont(self.font()), QFont(self.font())
        font.setPointSizeF(self.font().pointSizeF() * 1.15)
        small.setPointSizeF(self.font().pointSizeF() * 0.82)
        titles = ["proposed", *(lane.title for lane in self._index.lanes)]
        left = MARGIN + 2
        if any(lane.titled for lane in self._index.lanes) and not self._index.is_shared:
            widest = max(map(QFontMetricsF(small).horizontalAdvance, titles))
            left = round(min(widest, _WIDEST_TITLE)) + 2 * MARGIN
        self._geometry = Geometry(font, small, left, max(left + 80, self.viewport().width() - MARGIN))
        metrics = QFontMetricsF(font)
        letters = (self._geometry.right - left) / metrics.averageCharWidth()
        line = metrics.height() + self._geometry.level * min(len(self._index.lanes), 2)
        edges = [*self._starts, len(self.text)]
        self._scroller = Scroller(
            (np.diff(edges) // letters + 1) * line,
            lambda n: TextBlock(self.text, edges[n], edges[n + 1], self._index_at(edges[n]), self._geometry),
        )

    def _spot(self) -> tuple[int, float] | None:
        """The offset and the y of the highlighted line, or else of the first in view. None at the top."""
        lines = self._lines()
        mark = self.highlighted[0] if self.highlighted else -1
        kept = [(mark, top + line.top) for line, top in lines if line.start <= mark < line.end]
        spots = kept or [(line.start, top + line.top) for line, top in lines]
        return spots[0] if spots and self._scroller.position else None

    def _return_to(self, spot: tuple[int, float] | None) -> None:
        if spot:
            number, line = self._line_of(spot[0])
            self._scroller.place(number, line.top - spot[1], self.viewport().height())
        if self._follow and self.highlighted:
            self.reveal(*self.highlighted)
        self._sync()

    def _lines(self) -> list[tuple[TextLine, float]]:
        height = self.viewport().height()
        return [
            (line, top)
            for block, top in self._scroller.visible(height)
            for line in block.lines
            if top + line.bottom > 0 and top + line.top < height
        ]

    def _line_of(self, offset: int) -> tuple[int, TextLine]:
        number = bisect_right(self._starts, offset) - 1
        return number, self._scroller.block(number).line_of(offset)

    def _sync(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        self._scroller.move(0, height)
        self._syncing = True
        bar.setRange(0, max(0, round(self._scroller.total) - height))
        bar.setPageStep(height)
        bar.setValue(round(self._scroller.position))
        self._syncing = False
        self.viewport().update()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self._syncing:
            return
        bar, height = self.verticalScrollBar(), self.viewport().height()
        self._follow = False
        if bar.value() == bar.maximum():
            self._scroller.to_end(height)
        elif abs(dy) <= height and bar.value() > 0:
            self._scroller.move(-dy, height)
        else:
            self._scroller.jump(bar.value(), height)
        self._sync()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_picture()
        if event.size().width() != event.oldSize().width():
            spot = self._spot()
            self._reset()
            self._return_to(spot)
            return
        if self._follow and self.highlighted:
            self.reveal(*self.highlighted)
        self._sync()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.viewport().height()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marked = self.highlighted, self.selection, self._hovered or self.stressed
            blocks = BlockPainter(painter, self._geometry, self._colours, *marked)
            for block, top in self._scroller.visible(height):
                painter.save()
                painter.translate(0, top)
                blocks.paint(block, -top, height - top)
                painter.restore()

    # Mouse and keys

    def _block_at(self, point: QPointF) -> tuple[TextBlock, QPointF]:
        blocks = list(self._scroller.visible(max(1, self.viewport().height())))
        block, top = next((found for found in reversed(blocks) if found[1] <= point.y()), blocks[0])
        return block, point - QPointF(0, top)

    def _offset_at(self, point: QPointF, *, between: bool = True) -> int:
        block, inside = self._block_at(point)
        return block.offset_at(inside, between=between)

    def _under(self, point: QPointF) -> tuple[LaneRow | None, DrawnSpan | None]:
        block, inside = self._block_at(point)
        for row in block.line_at(inside.y()).rows:
            if row.top <= inside.y() < row.top + row.height:
                hit = (
                    s.mark
                    for s in row.shapes
                    if any(box.contains(inside) for box in (*s.bars, s.label, s.caption or s.label))
                )
                named = (arc.mark for arc in row.arcs if arc.plate.contains(inside))
                return row, next(hit, None) or next(named, None)
        return None, None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self.clear_selection()
        if (mark := self._under(event.position())[1]) and not isinstance(mark.span, DrawnLink):
            self.span_clicked.emit(mark.span, mark.names)
        else:
            self._anchor, self._pressed_at = self._offset_at(event.position()), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, shapes = event.position(), Qt.CursorShape
        if self._anchor is None:
            mark = self._under(point)[1]
            self.viewport().setCursor(shapes.PointingHandCursor if mark else shapes.IBeamCursor)
            self._hover(mark.span.link if mark and isinstance(mark.span, DrawnLink) else None)
            return
        if self._pressed_at is not None and (point - self._pressed_at).manhattanLength() <= _SLIP:
            return
        bar, self._pressed_at = self.verticalScrollBar(), None
        bar.setValue(bar.value() + round(point.y() - min(max(point.y(), 0), self.viewport().height())))
        start, end = sorted((self._anchor, self._offset_at(point)))
        self.selection = self._snapped(start, end, words=not event.modifiers() & _BY_CHARACTER)
        self.viewport().update()

    def _snapped(self, start: int, end: int, *, words: bool = True) -> Fragment | None:
        """The words or characters that a range touches, as the editing keys count them."""
        units = units_near(self.text, start, end, words=words) if start < end else []
        touched = [unit for unit in units if unit[0] < end and start < unit[1]]
        return (touched[0][0], touched[-1][1]) if touched else None

    def _hover(self, link: Link | None) -> None:
        if link != self._hovered:
            self._hovered = link
            self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor is None:
            return
        self.mouseMoveEvent(event)
        self._anchor = None
        if self.selection:
            self.text_selected.emit(*self.selection)
        else:
            self.text_clicked.emit(self._offset_at(event.position(), between=False))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.text and self._under(event.position())[0] is None:
            at = self._offset_at(event.position(), between=False)
            self._anchor, self.selection = None, self._snapped(at, at + 1)
            self.viewport().update()
            if self.selection:
                self.text_selected.emit(*self.selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.matches(QKeySequence.StandardKey.Copy) and (edges := self.selection or self.highlighted):
            QApplication.clipboard().setText(self.text[slice(*edges)])
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(0 if event.key() == Qt.Key.Key_Home else bar.maximum())
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self.explanation_at(QPointF(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def explanation_at(self, point: QPointF) -> str:
        """The tooltip: a span's words, authors, notes and attributes, or else whose track it is."""
        row, mark = self._under(point)
        if mark is None:
            return listing(row.track.names, _NAMES_SHOWN) if row else ""
        span = mark.span
        places = ", ".join(f"{start}–{end}" for start, end in span.fragments)
        lines = [
            describe_link(span.link, self.text)
            if isinstance(span, DrawnLink)
            else f"{span.label}  {quote(span.text_in(self.text), 120)}  {places}",
            listing(mark.names, _NAMES_SHOWN),
            *([f"Not given by {listing(mark.against, _NAMES_SHOWN)}"] if mark.against else []),
        ]
        for name, copy in mark.authors:
            details = {
                **(copy.attributes or {}),
                **({} if copy.score is None else {"score": f"{copy.score:.3g}"}),
            }
            lines += [f"{name}, {key}: {value}" for key, value in details.items()]
        return "\n".join(lines)
