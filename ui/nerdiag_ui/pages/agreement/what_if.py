"""Agreement with labels merged, or an annotator left out."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from nerdiag.api.views.agreement import AgreementView, try_changes
from nerdiag.reports.content.rounds import changes_table
from nerdiag.reports.palette import label_colors
from nerdiag_ui.pages.agreement.tab import Tab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.widgets.parts import card, column, panel, row
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.ticks import TickList
from nerdiag_ui.worker.client import Latest

if TYPE_CHECKING:
    from nerdiag.analyses.agreement.diagnosis.what_if import WhatIf


class WhatIfTab(Tab):
    title = "What if"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.tried: WhatIf | None = None
        self._job = Latest(context.worker)
        self.merge, self.without = TickList("Labels to merge"), TickList("Annotators to leave out")
        self._table = TableWidget(context.worker, "What if", tools=False)
        self._table.view.empty_text = "Every measure will appear here, before and after."
        for ticks in (self.merge, self.without):
            ticks.changed.connect(self._try)
        choices = panel(column(card("Merge labels", self.merge), card("Leave out", self.without)))
        choices.setFixedWidth(230)
        self.arrange((row(choices, (self._table, 1), gap=12), 1))

    def fill(self, shown: AgreementView) -> None:
        corpus = shown.analysis.corpus
        self.merge.set_names(shown.analysis.sharing.corpus.labels, label_colors(corpus.labels))
        self.without.set_names(shown.analysis.annotators)
        self._try()

    def _try(self) -> None:
        merge, without = self.merge.ticked(), self.without.ticked()
        self._job.drop()
        self._table.clear()
        self.tried = None
        if len(merge) < 2 and not without:
            self.conclusion.setText(
                "Tick two or more labels, or an annotator, to see the effect. Your data stays as it is."
            )
            return
        self.conclusion.setText("Measuring…")
        job = partial(try_changes, self.context.session.inputs, merge if len(merge) > 1 else (), without)
        self._job.run("Measuring", job, self._show, self._on_error)

    def _show(self, result: WhatIf) -> None:
        self.tried = result
        self.conclusion.setText(result.summary)
        table = changes_table(result.description, result.changes)
        self._table.set_frame(table.frame, table.columns)

    def _on_error(self, error: BaseException) -> None:
        self.conclusion.setText(explain(error)[0])
