"""A DataFrame as a Qt table model. Cells are formatted only when they come into view."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nerdiag.corpus.arrays import Ints
from nerdiag.reports.display import display, one_line
from nerdiag.reports.model import Column
from nerdiag.reports.palette import KIND_COLORS, SEVERITY_COLORS
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.theme.icons import swatch
from nerdiag_ui.widgets.parts import isolated, tooltip

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WORTH_A_TOOLTIP = 16
_PADDING, _SWATCH = 9, 14


class FrameModel(QAbstractTableModel):
    """`rows` are the positions in `frame` that are shown, in order."""

    def __init__(self) -> None:
        super().__init__()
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
    """Qt's own would call into Python seven times for each cell, and each call waits for a busy worker."""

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


def is_number(frame: pd.DataFrame, column: Column) -> bool:
    return column.format != "auto" or frame[column.key].dtype.kind in "iuf"


def shown_text(value: Any, column: Column) -> str:
    return one_line(display(value, column.format))


def arranged(
    frame: pd.DataFrame, columns: Sequence[Column], rows: Ints, search: str, order: tuple[int, bool] | None
) -> Ints:
    """Those of `rows` with `search` in a text column, sorted by `order`: a column, and whether descending."""
    if search:
        found = np.zeros(len(rows), dtype=np.bool_)
        for column in columns:
            if not is_number(frame, column):
                texts = _as_text(frame[column.key].iloc[rows], column)
                found |= texts.str.contains(search.lower(), regex=False).to_numpy(dtype=bool)
        rows = rows[found]
    if order:
        column = columns[order[0]]
        values = frame[column.key].iloc[rows].reset_index(drop=True)
        keys = values if is_number(frame, column) else _as_text(values, column)
        rows = rows[keys.sort_values(ascending=not order[1], kind="stable").index.to_numpy()]
    return rows


def _as_text(values: pd.Series, column: Column) -> pd.Series:
    if values.dtype == object:
        values = values.map(lambda value: shown_text(value, column))
    return values.astype("string").fillna("").str.lower()
