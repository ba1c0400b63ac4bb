"""Precision and recall against a threshold on a system's scores."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from nerdiag.api.views.models import DatasetView
from nerdiag.reports.content import evaluation_thresholds as parts
from nerdiag.reports.model import Table
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.parts import Choice, Elided, column, label, panel, row, selectable
from nerdiag_ui.widgets.table import TableWidget

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation
    from nerdiag.analyses.evaluation.spans.thresholds import Curve


class ThresholdsTab(ModelTab):
    """The chosen row's curve is drawn."""

    title = "Thresholds"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._curves: list[Curve] = []
        self.system = Choice("System", letters=22)
        self.system.activated.connect(lambda: self._show_system())
        self._note = selectable(label("", wrap=True))
        self.table = TableWidget(context.worker, "Best thresholds", tools=False)
        self.table.current_changed.connect(self._draw)
        self.chart = ChartView(context.worker)
        self._shown = Elided("", "heading")
        drawn = panel(column(self._shown, self.chart, None, gap=8, margin=14), "card")
        sides = row((self.table, 4), (drawn, 3), gap=12)
        self.arrange(row(self.system, (self._note, 1), gap=12), (sides, 1))

    @staticmethod
    def applies(view: DatasetView) -> bool:
        return bool(view.result.analysis.curves)

    def show_result(self, result: Evaluation) -> None:
        scored = {curve.system for curve in result.curves}
        self.system.set_options((name, name) for name in result.ranking if name in scored)
        self.table.set_labels(result.scope.labels)

    def state(self) -> Mapping[str, Any]:
        return {"system": self.system.value()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.system.set_value(state.get("system"))
        self._show_system()

    def _show_system(self) -> None:
        self._curves = [curve for curve in self.result.curves if curve.system == self.system.value()]
        self._note.setText(parts.threshold_note(self._curves))
        table = Table("", parts.threshold_rows(self._curves), parts.THRESHOLD_COLUMNS[1:])
        self.table.set_frame(table.frame, table.columns)
        self.table.select_row(0)
        self._draw(0)

    def _draw(self, at: int) -> None:
        if 0 <= at < len(self._curves):
            self._shown.setText(self._curves[at].label or parts.ALL_LABELS)
            self.chart.set_chart(parts.threshold_chart(self._curves[at]))
