"""A table of a DataFrame that sorts, filters, copies and exports.

    table = TableWidget(context.worker, "Labels")
    table.set_frame(frame, [Column("label", "Label", holds="label"), Column("f1", "F1", "score")])
    table.activated.connect(lambda row: show(frame.iloc[row]))

Columns are the reports' own, so a table of a report can be shown as it is. A row is always a position in
the frame, however the user has sorted.
"""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QTableView, QWidget

from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.reports import model as reports
from nerdiag.reports.model import Column
from nerdiag.reports.output import FORMATS
from nerdiag.reports.palette import label_colors
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.files import ask_target
from nerdiag_ui.widgets.frame_model import CellPainter, FrameModel
from nerdiag_ui.widgets.parts import button, column, is_enter, label, panel, row
from nerdiag_ui.widgets.saving import confirm, file_name
from nerdiag_ui.worker import jobs
from nerdiag_ui.worker.client import Latest, Worker

_FORMATS = {suffix: FORMATS[suffix] for suffix in (".csv", ".xlsx", ".md", ".tex")}
# Up to this many rows are sorted and searched sooner than the worker could be asked.
_INSTANT_ROWS = 5000
_SAMPLED_ROWS = 12
_NARROWEST_STRETCH = 130


class GridView(QTableView):
    """The look and keys that tables and matrices share."""

    entered_on = Signal(QModelIndex)
    resized = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.empty_text = "Nothing to list."
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def add_entry(self, title: str, run: object, keys: QKeySequence.StandardKey | None = None) -> None:
        """An entry of the context menu."""
        action = QAction(title, self)
        action.triggered.connect(run)
        if keys:
            action.setShortcuts(keys)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.addAction(action)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and self.currentIndex().isValid():
            self.entered_on.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colours.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.empty_text)


class TableWidget(QWidget):
    """`stretch` names the column that takes the spare width.

    With `links`, one click activates a row. Without `tools` the filter box and Export are left out; the
    context menu still has Copy and Export. With `fit_rows` the table is as tall as its rows, up to that many.
    """

    current_changed = Signal(int)
    """The row under the cursor, or -1 when there is none."""
    activated = Signal(int)
    """Enter or a double click."""

    def __init__(
        self,
        worker: Worker,
        title: str,
        *,
        stretch: str = "",
        links: bool = False,
        tools: bool = True,
        titled: bool = False,
        fit_rows: int = 0,
        widest: int = 260,
    ) -> None:
        super().__init__()
        self.title, self._worker, self._stretch, self._fit_rows = title, worker, stretch, fit_rows
        self.model, self.view = FrameModel(self), GridView(title)
        self._job, self._widest = Latest(worker), widest
        self._subset = self.model.rows
        self._order: tuple[int, bool] | None = None
        self._wanted = -1
        self.search = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.search.setMaximumWidth(240)
        self.search.setAccessibleName(f"Filter {title}")
        self.search.textChanged.connect(lambda: self._arrange(self.current_row()))
        self._count = label("", "caption")
        self.export_button = button("Export table…", self.export, "link")
        tools_row = (
            (label(title, "heading"), None, self._count, self.search)
            if titled
            else (self.search, self._count, None)
        )
        self.tools = row(*tools_row, self.export_button)
        bar = panel(self.tools)
        self.content = column(bar, self.view, gap=6)
        self.setLayout(self.content)
        bar.setVisible(tools)
        self._set_up_view(links)

    def _set_up_view(self, links: bool) -> None:
        view, header = self.view, self.view.horizontalHeader()
        view.setModel(self.model)
        view.setItemDelegate(CellPainter(self.model))
        view.verticalHeader().hide()
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._on_sort)
        view.selectionModel().currentRowChanged.connect(lambda: self.current_changed.emit(self.current_row()))
        view.entered_on.connect(self._activate)
        (view.clicked if links else view.doubleClicked).connect(self._activate)
        if links:
            view.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        view.resized.connect(self._spread)
        view.add_entry("Copy", self.copy, QKeySequence.StandardKey.Copy)
        view.add_entry("Export table…", self.export)

    def set_labels(self, labels: Iterable[str]) -> None:
        """All the corpus's labels, so that a column that holds labels shows their colours."""
        self.model.colours["label"] = label_colors(labels)

    def set_frame(self, frame: pd.DataFrame, columns: Sequence[Column] | None = None) -> None:
        if columns is None:
            columns = [Column(key, str(key).replace("_", " ").capitalize()) for key in frame.columns]
        if list(columns) != list(self.model.columns):
            self._order = None
            with QSignalBlocker(self.view.horizontalHeader()):
                self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._subset = np.arange(len(frame))
        self.model.show(frame, columns, self._subset)
        self._size_columns()
        self._arrange(-1)

    def clear(self) -> None:
        self.set_frame(pd.DataFrame())

    def set_rows(self, rows: Ints, *, current: int = -1) -> None:
        """Show only these rows. The cursor goes to `current` if it is among them, else to the first."""
        self._subset = rows
        self._arrange(max(current, 0) if current in rows or not len(rows) else int(rows[0]))

    def shown_rows(self) -> Ints:
        return self.model.rows

    def current_row(self) -> int:
        index = self.view.currentIndex()
        return int(self.model.rows[index.row()]) if index.isValid() else -1

    def select_row(self, frame_row: int) -> bool:
        """Returns whether the row is among those shown."""
        found = np.flatnonzero(self.model.rows == frame_row)
        if len(found):
            self.view.setCurrentIndex(self.model.index(int(found[0]), 0))
        return bool(len(found))

    def step(self, by: int) -> None:
        """Move the cursor down, or with a negative number up."""
        if total := self.model.rowCount():
            self.view.setCurrentIndex(
                self.model.index(min(max(self.view.currentIndex().row() + by, 0), total - 1), 0)
            )

    def copy(self) -> None:
        """The selected rows, or all, as tab-separated text under their headings."""
        rows, parts = self.model.rows, self.view.selectionModel().selection().toList()
        if parts:
            rows = rows[
                np.unique(np.concatenate([np.arange(part.top(), part.bottom() + 1) for part in parts]))
            ]
        work = partial(jobs.tab_separated, self.model.frame.iloc[rows], self.model.columns)
        self._worker.run("Copying", work, partial(self._copied, len(rows)))

    def _copied(self, rows: int, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._worker.announced.emit(f"Copied {count(rows, 'row')}")

    def export(self) -> None:
        if path := ask_target(self, "Export table", file_name(self.title), _FORMATS):
            shown = self.model.frame.iloc[self.model.rows]
            table = reports.Table(self.title, shown, self.model.columns, csv=True, latex=True)
            saved = partial(confirm, self._worker, path)
            self._worker.run("Exporting", partial(jobs.write_table, table, path), saved)

    def _activate(self, index: QModelIndex) -> None:
        self.activated.emit(int(self.model.rows[index.row()]))

    def _on_sort(self, section: int, order: Qt.SortOrder) -> None:
        self._order = None if section < 0 else (section, order == Qt.SortOrder.DescendingOrder)
        self._arrange(self.current_row())

    def _arrange(self, wanted: int) -> None:
        self._job.drop()
        self._wanted, search = wanted, self.search.text().strip()
        work = partial(jobs.arranged, self.model.frame, self.model.columns, self._subset, search, self._order)
        if len(self._subset) <= _INSTANT_ROWS or not (search or self._order):
            self._show(work())
        else:
            self._job.run("Sorting", work, self._show)

    def _show(self, rows: Ints) -> None:
        self.model.show(self.model.frame, self.model.columns, rows)
        total = count(len(self._subset), "row")
        self._count.setText(total if len(rows) == len(self._subset) else f"{len(rows):,} of {total}")
        if self._fit_rows:
            scrollbar = self.view.horizontalScrollBar().sizeHint().height()
            lines = min(max(len(self._subset), 2), self._fit_rows)
            header = self.view.horizontalHeader().sizeHint().height()
            self.view.setFixedHeight(
                header + lines * self.view.verticalHeader().defaultSectionSize() + 2 + scrollbar
            )
        if self._wanted < 0 or not len(rows):
            self.current_changed.emit(-1)
        elif not self.select_row(self._wanted):
            self.select_row(int(rows[0]))

    def _size_columns(self) -> None:
        metrics, total = self.view.fontMetrics(), self.model.rowCount()
        sample = [*range(min(total, _SAMPLED_ROWS)), *range(_SAMPLED_ROWS, total, total // _SAMPLED_ROWS + 1)]
        for number, spec in enumerate(self.model.columns):
            widest = max(
                (metrics.horizontalAdvance(self.model.text(line, number)) for line in sample), default=0
            )
            widest += 20 * (spec.holds in self.model.colours)
            width = max(min(widest, self._widest) + 22, metrics.horizontalAdvance(spec.heading) + 22)
            self.view.setColumnWidth(number, width)
        ends_in_words = bool(self.model.columns) and not jobs.is_number(
            self.model.frame, self.model.columns[-1]
        )
        self.view.horizontalHeader().setStretchLastSection(ends_in_words and not self._stretch)
        self._spread()

    def _spread(self) -> None:
        for number, spec in enumerate(self.model.columns):
            if spec.key == self._stretch:
                others = self.view.horizontalHeader().length() - self.view.columnWidth(number)
                self.view.setColumnWidth(
                    number, max(_NARROWEST_STRETCH, self.view.viewport().width() - others)
                )
