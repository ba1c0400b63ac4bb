"""Agreement with labels merged, or an annotator left out."""

from functools import partial

from nerdiag.analyses.agreement.diagnosis.what_if import WhatIf, what_if
from nerdiag.reports.content.rounds import changes_table
from nerdiag.reports.palette import label_colors
from nerdiag_ui.pages.agreement.tab import Shown, Tab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.tasks import Latest
from nerdiag_ui.widgets.parts import card, column, panel, row
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.ticks import TickList


class WhatIfTab(Tab):
    title = "What if"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.tried: list[WhatIf] = []
        self._job = Latest(context.tasks)
        self.merge, self.without = TickList("Labels to merge"), TickList("Annotators to leave out")
        self._table = TableWidget(context.tasks, "What if", tools=False)
        self._table.view.empty_text = "Every measure will appear here, before and after."
        for ticks in (self.merge, self.without):
            ticks.changed.connect(self._try)
        choices = panel(column(card("Merge labels", self.merge), card("Leave out", self.without)))
        choices.setFixedWidth(230)
        self.arrange((row(choices, (self._table, 1), gap=12), 1))

    def fill(self, shown: Shown) -> None:
        corpus = shown.agreement.corpus
        self.merge.set_names(shown.agreement.sharing.corpus.labels, label_colors(corpus.labels))
        self.without.set_names(shown.agreement.annotators)
        self._try()

    def _try(self) -> None:
        merge, without = self.merge.ticked(), self.without.ticked()
        self._job.drop()
        self._table.clear()
        self.tried.clear()
        if len(merge) < 2 and not without:
            self.conclusion.setText(
                "Tick two or more labels, or an annotator, to see the effect. Your data stays as it is."
            )
            return
        self.conclusion.setText("Measuring…")
        work = partial(
            what_if, self.shown.agreement.corpus, merge=merge if len(merge) > 1 else (), without=without
        )
        self._job.run("Measuring", lambda progress: work(progress=progress), self._show, self._on_error)

    def _show(self, result: WhatIf) -> None:
        self.tried[:] = [result]
        self.conclusion.setText(result.summary)
        table = changes_table(result.description, result.changes)
        self._table.set_frame(table.frame, table.columns)

    def _on_error(self, error: BaseException) -> None:
        self.conclusion.setText(explain(error)[0])
