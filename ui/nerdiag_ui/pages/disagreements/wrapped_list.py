"""A list whose entries are sentences, each above a line of figures."""

from collections.abc import Iterable

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.frame_model import Index

_PADDING = 10
_WRAP = Qt.TextFlag.TextWordWrap
_FIGURES, _STATUS = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


class WrappedList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(_Painter(self))
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width that the rows were measured for.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def fill(self, rows: Iterable[tuple[str, str, str]], current: int) -> None:
        """Each row is a sentence, its figures and its status. No signal is sent."""
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            for words, figures, status in rows:
                item = QListWidgetItem(words, self)
                item.setData(_FIGURES, figures)
                item.setData(_STATUS, status)
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{figures} {status}".strip())
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self.setCurrentRow(min(max(current, 0), self.count() - 1))

    def step(self, by: int) -> None:
        self.setCurrentRow(min(max(self.currentRow() + by, 0), self.count() - 1))

    def keyboardSearch(self, search: str) -> None:
        """Letters are the page's commands, and one that does not apply must not move the selection."""


class _Painter(QStyledItemDelegate):
    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width, metrics = self._view.viewport().width(), self._view.fontMetrics()
        words = metrics.boundingRect(QRect(0, 0, width - 2 * _PADDING, 0), _WRAP, index.data())
        return QSize(width, words.height() + metrics.height() + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, box, bottom = theme.colours, option.rect, Qt.AlignmentFlag.AlignBottom
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.selected))
        painter.setPen(QColor(colours.line))
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        box = box.adjusted(_PADDING, _PADDING - 1, -_PADDING, 1 - _PADDING)
        painter.setPen(QColor(colours.text))
        painter.drawText(box, _WRAP, index.data())
        painter.setPen(QColor(colours.muted))
        metrics = painter.fontMetrics()
        room = box.width() - metrics.horizontalAdvance(f" {index.data(_STATUS)}")
        # The gain, at the end, matters most.
        painter.drawText(
            box, bottom, metrics.elidedText(index.data(_FIGURES), Qt.TextElideMode.ElideLeft, room)
        )
        painter.setPen(QColor(colours.accent))
        painter.drawText(box, bottom | Qt.AlignmentFlag.AlignRight, index.data(_STATUS))
        painter.restore()
