"""A DataFrame as a Qt table model. Cells are formatted only when they come into view."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nerdiag.corpus.arrays import Ints
from nerdiag.reports.model import Column
from nerdiag.reports.palette import KIND_COLORS, SEVERITY_COLORS
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.theme.icons import swatch
from nerdiag_ui.widgets.parts import isolated, tooltip
from nerdiag_ui.worker.jobs import is_number, shown_text

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WORTH_A_TOOLTIP = 16
_PADDING, _SWATCH = 9, 14


class FrameModel(QAbstractTableModel):
    """`rows` are the positions in `frame` that are shown, in order."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frame = pd.DataFrame()
        self.columns: Sequence[Column] = ()
        self.rows: Ints = np.empty(0, dtype=np.int64)
        self.colours: dict[str, Mapping[str, str]] = {"kind": KIND_COLORS, "severity": SEVERITY_COLORS}
        self._values: list[Any] = []
        self.alignments: list[Qt.AlignmentFlag] = []

    def show(self, frame: pd.DataFrame, columns: Sequence[Column], rows: Ints) -> None:
        self.beginResetModel()
        self.frame, self.columns, self.rows = frame, columns, rows
        self._values = [frame[column.key].array for column in columns]
        self.alignments = [_RIGHT if is_number(frame, column) else _LEFT for column in columns]
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def text(self, row: int, column: int) -> str:
        return shown_text(self._values[column][self.rows[row]], self.columns[column])

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _Role.ToolTipRole:
            text = self.text(index.row(), index.column())
            return tooltip(text if len(text) > _WORTH_A_TOOLTIP else "")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        if role == _Role.DisplayRole:
            return self.columns[section].heading
        if role == _Role.TextAlignmentRole:
            return self.alignments[section]
        return tooltip(self.columns[section].explanation) if role == _Role.ToolTipRole else None


class CellPainter(QStyledItemDelegate):
    """Draws a cell's text, after a swatch if it is a label, a kind or a severity."""

    def __init__(self, model: FrameModel) -> None:
        super().__init__(model)
        self._model, self._digit = model, QFontMetrics(QApplication.font()).horizontalAdvance("0")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, column, box = self._model, index.column(), option.rect
        text = model.text(index.row(), column)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.colours.selected))
        box = box.adjusted(_PADDING, 0, -_PADDING, 0)
        if colour := model.colours.get(model.columns[column].holds, {}).get(text):
            swatch(colour).paint(painter, box.left(), box.top(), _SWATCH, box.height())
            box.adjust(_SWATCH + 6, 0, 0, 0)
        painter.setPen(QColor(theme.colours.text))
        # Measuring costs as much as drawing, and a short number surely fits.
        if model.alignments[column] != _RIGHT or (len(text) - 1) * self._digit > box.width():
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, model.alignments[column] | Qt.TextFlag.TextDontClip, isolated(text))
