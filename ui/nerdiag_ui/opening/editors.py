"""The preview's two editable lists: the layers that were found, and their labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from nerdiag.api.views.opening import OPTION_OF_ROLE
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer, Role
from nerdiag.reports.palette import label_colors
from nerdiag_ui.theme.icons import swatch
from nerdiag_ui.widgets.parts import Choice, tooltip
from nerdiag_ui.widgets.ticks import check_state

if TYPE_CHECKING:
    from nerdiag.loading.options import LoadOptions


_ROLE_TITLES: dict[Role, str] = {
    "annotator": "Annotator",
    "gold": "Gold",
    "model": "Model",
    "excluded": "Left out",
}


_Flag = Qt.ItemFlag
_FIXED = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class EditGrid(QTableWidget):
    """`headings` maps each title to its tooltip. The columns in `wide` share the spare width."""

    changed = Signal()

    def __init__(self, name: str, headings: Mapping[str, str], wide: Sequence[int]) -> None:
        super().__init__(0, len(headings))
        self.setAccessibleName(name)
        for number, (title, tip) in enumerate(headings.items()):
            heading = QTableWidgetItem(title)
            heading.setToolTip(tooltip(tip))
            self.setHorizontalHeaderItem(number, heading)
            mode = (
                QHeaderView.ResizeMode.Stretch if number in wide else QHeaderView.ResizeMode.ResizeToContents
            )
            self.horizontalHeader().setSectionResizeMode(number, mode)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setResizeContentsPrecision(0)  # The rows in view.
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(14, 14))
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.itemChanged.connect(self.changed)

    def put(
        self, row: int, column: int, value: str | int, flags: Qt.ItemFlag = _Flag.NoItemFlags
    ) -> QTableWidgetItem:
        item = QTableWidgetItem(value if isinstance(value, str) else f"{value:,}")
        item.setFlags(_FIXED | flags)
        if isinstance(value, int):
            item.setTextAlignment(_RIGHT)
        self.setItem(row, column, item)
        return item

    def cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        assert item is not None
        return item

    def ticked(self, row: int, column: int) -> bool:
        return self.cell(row, column).checkState() == Qt.CheckState.Checked


class LayerEditor(EditGrid):
    def __init__(self) -> None:
        headings = {
            "Name": "Double-click a name to change it.",
            "Counts as": "Only annotators count in agreement. Gold and models are shown beside them.",
            "Documents": "Documents of which this layer covers any part.",
            "Spans": "",
        }
        super().__init__("Annotators", headings, [0])
        self._layers: Sequence[Layer] = ()
        self.roles: list[Role] = []
        self.verticalScrollBar().valueChanged.connect(self._furnish)

    def fill(self, corpus: Corpus, options: LoadOptions) -> None:
        size = len(corpus.layers)
        documents = np.bincount(corpus.coverage.assignments[1], minlength=size).tolist()
        spans = np.bincount(corpus.spans.layer, minlength=size).tolist()
        self._layers, self.roles = corpus.layers, [_role_asked(layer, options) for layer in corpus.layers]
        with QSignalBlocker(self):
            self.setRowCount(0)
            self.setRowCount(size)
            for row, layer in enumerate(corpus.layers):
                name = options.rename.get(layer.name, layer.name)
                self.put(row, 0, name, _Flag.ItemIsEditable).setToolTip(tooltip(f"Found as {layer.name}"))
                self.put(row, 2, documents[row])
                self.put(row, 3, spans[row])
        self._furnish()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._furnish()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._furnish()

    def _furnish(self) -> None:
        """A row gets its drop-down on coming into view. Those of a whole crowd would take a second."""
        first = max(self.rowAt(0), 0)
        in_view = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        for row in range(first, min(first + in_view, self.rowCount())) if self.isVisible() else ():
            if self.cellWidget(row, 1) is None:
                self._add_choice(row)

    def _add_choice(self, row: int) -> None:
        titles = [(title, role) for role, title in _ROLE_TITLES.items()]
        choice = Choice(f"Role of {self._layers[row].name}", titles, letters=7)
        choice.set_value(self.roles[row])
        choice.activated.connect(lambda: self._set_role(row, choice.value()))
        self.setCellWidget(row, 1, choice)
        self.setTabOrder(self.cellWidget(row - 1, 1) or self, choice)

    def _set_role(self, row: int, role: Role) -> None:
        self.roles[row] = role
        self.changed.emit()

    def choices(self) -> dict[str, Any]:
        chosen: dict[str, Any] = {key: [] for key in OPTION_OF_ROLE.values()} | {"rename": {}}
        for row, (layer, role) in enumerate(zip(self._layers, self.roles, strict=True)):
            if role != layer.role:
                chosen[OPTION_OF_ROLE[role]].append(layer.name)
            if (new := self.cell(row, 0).text().strip() or layer.name) != layer.name:
                chosen["rename"][layer.name] = new
        return chosen


def _role_asked(layer: Layer, options: LoadOptions) -> Role:
    names = {layer.name, options.rename.get(layer.name, layer.name)}
    asked = (role for role, key in OPTION_OF_ROLE.items() if names & set(getattr(options, key)))
    return next(asked, layer.role)


class LabelEditor(EditGrid):
    def __init__(self) -> None:
        headings = {
            "Keep": "Untick a label to leave its spans out.",
            "Spans": "",
            "Merge into": "Tick a proposed merge, or double-click to type another name.",
        }
        super().__init__("Labels", headings, [0, 2])
        self._labels: Sequence[str] = ()
        self._targets: list[str] = []
        self.itemChanged.connect(self._on_edit)

    def fill(self, corpus: Corpus, options: LoadOptions, proposals: Mapping[str, str]) -> None:
        self._labels, colours = corpus.labels, label_colors(corpus.labels)
        self._targets = [options.map.get(name, proposals.get(name, "")) for name in corpus.labels]
        spans = np.bincount(corpus.spans.label, minlength=len(corpus.labels)).tolist()
        with QSignalBlocker(self):
            self.setRowCount(len(corpus.labels))
            for row, name in enumerate(corpus.labels):
                kept = self.put(row, 0, name, _Flag.ItemIsUserCheckable)
                kept.setCheckState(
                    check_state(not options.labels or options.map.get(name, name) in options.labels)
                )
                kept.setIcon(swatch(colours[name]))
                self.put(row, 1, spans[row])
                merge = self.put(row, 2, self._targets[row], _Flag.ItemIsUserCheckable | _Flag.ItemIsEditable)
                if self._targets[row]:
                    merge.setCheckState(check_state(name in options.map))

    def _on_edit(self, item: QTableWidgetItem) -> None:
        if item.column() == 2 and item.text() != self._targets[item.row()]:
            self._targets[item.row()] = item.text()
            item.setCheckState(check_state(bool(item.text().strip())))

    def merges(self) -> dict[str, str]:
        targets = (
            (name, self._targets[row].strip()) for row, name in enumerate(self._labels) if self.ticked(row, 2)
        )
        return {name: target for name, target in targets if target and target != name}

    def kept(self) -> list[str]:
        """The labels that will be there, after merging."""
        merges = self.merges()
        return sorted(
            {merges.get(name, name) for row, name in enumerate(self._labels) if self.ticked(row, 0)}
        )

    def choices(self) -> dict[str, Any]:
        # The filter applies after merging, so an unticked label must not ride in on a merge.
        dropped = {name for row, name in enumerate(self._labels) if not self.ticked(row, 0)}
        merges = {name: target for name, target in self.merges().items() if name not in dropped}
        return {"map": merges, "labels": self.kept() if dropped else []}
