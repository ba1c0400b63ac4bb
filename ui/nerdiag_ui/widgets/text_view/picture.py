"""A document's image, with each lane's boxes on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from nerdiag.corpus.span import Fragment
from nerdiag.reports.palette import series_color
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.text_view.lanes import Lane

_MARGIN = 8
# Where boxes coincide, the dashes let each show through the others.
_STROKES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)


class Box(NamedTuple):
    lane: int
    caption: str
    area: QRectF


class Picture(QWidget):
    """If the image is missing, the boxes stand in an empty frame under a notice."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Image with boxes")
        self.path = ""
        self.boxes: list[Box] = []
        self._image, self._size = QImage(), QSizeF()
        self.hide()

    @property
    def notice(self) -> str:
        return f"The image {Path(self.path).name} was not found." if self._image.isNull() else ""

    def show_image(self, meta: Mapping[str, Any]) -> None:
        path = str(meta.get("image") or "")
        if path != self.path:
            self.path, self._image = path, QImage(path)
        stated = meta.get("image_size")
        known = (
            isinstance(stated, list | tuple)
            and len(stated) == 2
            and all(isinstance(n, int | float) for n in stated)
        )
        # Boxes count the original's pixels, which a smaller copy of the image does not have.
        self._size = QSizeF(*meta["image_size"]) if known else QSizeF(self._image.size())
        self.setVisible(bool(path))

    def show_boxes(self, text: str, lanes: Sequence[Lane], focus: Fragment | None) -> None:
        """Those of the spans in `focus`, if any there has a box, and else all."""
        boxed = [
            (number, span)
            for number, lane in enumerate(lanes if self.path else ())
            for span in lane.spans
            if span.regions
        ]
        near = [
            (number, span)
            for number, span in boxed
            if focus and span.start < focus[1] and focus[0] < span.end
        ]
        self.boxes = [
            Box(number, f"{lanes[number].name}: {span.text_in(text)}", QRectF(x, y, right - x, bottom - y))
            for number, span in near or boxed
            for x, y, right, bottom in (region.box for region in span.regions if region.box)
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        size = self._size if not self._size.isEmpty() else QSizeF(1, 1)
        for box in self.boxes if self._image.isNull() else ():
            size = size.expandedTo(QSizeF(box.area.right(), box.area.bottom()))
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            line = painter.fontMetrics().height() + 2
            if self.notice:
                painter.setPen(QColor(theme.colours.muted))
                painter.drawText(
                    room,
                    Qt.AlignmentFlag.AlignTop,
                    painter.fontMetrics().elidedText(
                        self.notice, Qt.TextElideMode.ElideMiddle, int(room.width())
                    ),
                )
                room.adjust(0, line + 4, 0, 0)
            frame = QRectF(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
            painter.fillRect(frame, QColor(theme.colours.hover))
            painter.drawImage(frame, self._image)
            scale, taken = frame.width() / size.width(), list[QRectF]()
            for box in self.boxes:
                area = QRectF(frame.topLeft() + box.area.topLeft() * scale, box.area.size() * scale)
                colour = QColor(series_color(box.lane))
                painter.setPen(QPen(colour, 2.5, _STROKES[box.lane % len(_STROKES)]))
                painter.drawRect(area)
                taken.append(self._caption(painter, box.caption, area, colour, room, taken))

    def _caption(
        self, painter: QPainter, caption: str, area: QRectF, colour: QColor, room: QRectF, taken: list[QRectF]
    ) -> QRectF:
        metrics = painter.fontMetrics()
        caption = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, int(room.width() * 0.8))
        plate = QRectF(area.left(), area.top(), metrics.horizontalAdvance(caption) + 8, metrics.height() + 2)
        plate.moveRight(min(plate.right(), room.right()))
        while any(plate.intersects(other) for other in taken):
            plate.translate(0, plate.height())
        painter.fillRect(plate, colour)
        painter.setPen(QColor("black" if colour.lightnessF() > 0.44 else "white"))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, caption)
        return plate
