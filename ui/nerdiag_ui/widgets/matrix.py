"""A matrix of numbers, shaded by value. Its cells lead somewhere, by a click or by Enter."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPen
from PySide6.QtWidgets import QApplication, QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nerdiag.core.wording import score
from nerdiag_ui.theme.colours import blend, theme
from nerdiag_ui.widgets.frame_model import TOP, Index
from nerdiag_ui.widgets.parts import set_look, tooltip
from nerdiag_ui.widgets.table import GridView

_Role = Qt.ItemDataRole
_WIDEST_CELL = 104
_WIDEST_NAME = 150
_NAME_PADDING = 10


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.values = self.shades = np.empty((0, 0))
        self.names: dict[Qt.Orientation, Sequence[str]] = {}
        self.name_size = QSize()
        self.text: Callable[[float], str] = str
        self.explain: Callable[[int, int], str] | None = None

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else int(self.values.shape[0])

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else int(self.values.shape[1])

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        value = float(self.values[index.row(), index.column()])
        if role == _Role.DisplayRole:
            return "" if math.isnan(value) else self.text(value)
        if role == _Role.ToolTipRole and self.explain:
            return tooltip(self.explain(index.row(), index.column()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.names[orientation][section]
        if role == _Role.SizeHintRole:
            # Without it, Qt asks for six roles of 200 names each time that it measures a header.
            return self.name_size
        return tooltip(self.names[orientation][section]) if role == _Role.ToolTipRole else None


class _Shading(QStyledItemDelegate):
    def __init__(self, cells: _Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, shade = theme.colours, float(self._cells.shades[index.row(), index.column()])
        fill = blend(colours.hover, 0.7) if math.isnan(shade) else blend(colours.button, 0.1 + 0.85 * shade)
        marked = option.state & (QStyle.StateFlag.State_HasFocus | QStyle.StateFlag.State_MouseOver)
        box = QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(
            QPen(QColor(colours.text), 1.5) if marked and index.data() else QPen(Qt.PenStyle.NoPen)
        )
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor("white" if shade > 0.72 else colours.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, index.data())
        painter.restore()


class Matrix(GridView):
    """As tall as its rows, up to `fit_rows` of them."""

    cell_activated = Signal(int, int)

    def __init__(self, name: str, *, fit_rows: int = 10) -> None:
        super().__init__(name)
        self._cells, self._fit_rows, self._narrowest = _Cells(), fit_rows, 0
        self._cells.setParent(self)
        set_look(self, "bare").setModel(self._cells)
        self.setItemDelegate(_Shading(self._cells))
        self.setSelectionMode(GridView.SelectionMode.SingleSelection)
        self.setMouseTracking(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        names = self.verticalHeader()
        names.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        names.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        names.setMaximumWidth(_WIDEST_NAME)
        self.clicked.connect(self._activate)
        self.entered_on.connect(self._activate)
        self.resized.connect(self._spread)
        self.add_entry("Copy matrix", self.copy, QKeySequence.StandardKey.Copy)

    def set_values(
        self,
        rows: Sequence[str],
        columns: Sequence[str],
        values: ArrayLike,
        *,
        text: Callable[[float], str] = score,
        shades: ArrayLike | None = None,
        explain: Callable[[int, int], str] | None = None,
    ) -> None:
        """NaN leaves a cell empty. `shades` run from 0 to 1, by default across the values."""
        cells = self._cells
        cells.beginResetModel()
        cells.values = np.asarray(values, dtype=np.float64).reshape(len(rows), len(columns))
        cells.shades = _spread_out(cells.values) if shades is None else np.asarray(shades, dtype=np.float64)
        cells.names = {Qt.Orientation.Vertical: rows, Qt.Orientation.Horizontal: columns}
        cells.text, cells.explain = text, explain
        metrics = self.fontMetrics()
        widest = max(map(metrics.horizontalAdvance, rows), default=0)
        cells.name_size = QSize(widest + 2 * _NAME_PADDING, metrics.height() + _NAME_PADDING)
        self._narrowest = min(max(map(metrics.horizontalAdvance, ["0.000", *columns])) + 14, _WIDEST_NAME)
        cells.endResetModel()
        height = self.fontMetrics().height() + (18 if len(rows) <= self._fit_rows * 0.7 else 9)
        self.verticalHeader().setDefaultSectionSize(height)
        self.setFixedHeight(
            self.fontMetrics().height() + 24 + height * min(max(len(rows), 1), self._fit_rows)
        )
        self._spread()

    def copy(self) -> None:
        cells = self._cells
        lines = [["", *cells.names[Qt.Orientation.Horizontal]]]
        for number, name in enumerate(cells.names[Qt.Orientation.Vertical]):
            lines.append([name, *(cells.index(number, other).data() for other in range(cells.columnCount()))])
        QApplication.clipboard().setText("\n".join(map("\t".join, lines)))

    def _spread(self) -> None:
        if columns := self._cells.columnCount():
            width = max(min(self.viewport().width() // columns, _WIDEST_CELL), self._narrowest)
            self.horizontalHeader().setDefaultSectionSize(width)

    def _activate(self, index: QModelIndex) -> None:
        if index.data():
            self.cell_activated.emit(index.row(), index.column())


def _spread_out(values: Any) -> Any:
    known = values[~np.isnan(values)]
    if not known.size:
        return values
    # Values that hardly differ must not look far apart.
    reach = max(known.max() - known.min(), 0.3 * np.abs(known).max()) or 1
    return 0.5 + (values - (known.max() + known.min()) / 2) / reach
