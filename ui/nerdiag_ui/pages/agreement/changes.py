"""Agreement under a change: labels merged, an annotator left out, or another round."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nerdiag.adjudication.records import Setup
from nerdiag.base.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.diagnosis.what_if import WhatIf, what_if
from nerdiag.loading.options import LoadOptions
from nerdiag.reports.content.rounds import changes_table, rounds_report
from nerdiag.reports.palette import label_colors
from nerdiag_ui.export.offers import rounds_export
from nerdiag_ui.pages.agreement.tab import Shown, Tab, show_table
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.exporting import export_page
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.shell.tasks import Latest
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.parts import button, card, column, label, panel, row
from nerdiag_ui.widgets.table import Table
from nerdiag_ui.widgets.ticks import TickList

if TYPE_CHECKING:
    from nerdiag.diagnosis.rounds import Rounds


class WhatIfTab(Tab):
    title = "What if"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.tried: list[WhatIf] = []
        self._job = Latest(context.tasks)
        self.merge, self.without = TickList("Labels to merge"), TickList("Annotators to leave out")
        self._table = Table(context.tasks, "What if", tools=False)
        self._table.view.empty_text = "Every measure will appear here, before and after."
        for ticks in (self.merge, self.without):
            ticks.changed.connect(self._try)
        choices = panel(column(card("Merge labels", self.merge), card("Leave out", self.without)))
        choices.setFixedWidth(230)
        self.arrange((row(choices, (self._table, 1), gap=12), 1))

    def offer(self, shown: Shown) -> None:
        # Even out of view, or an export would carry the figures of the previous corpus.
        self._job.drop()
        self.tried.clear()
        super().offer(shown)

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


class RoundsTab(Tab):
    title = "Rounds"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._job = Latest(context.tasks)
        self._rounds: Rounds | None = None
        self._earlier: Sequence[str] = ()
        self._export = button("Export the comparison…", self._save, "link")
        self._tables = [
            Table(context.tasks, title, tools=False, fit_rows=15)
            for title in ("Measures", "Patterns", "Labels")
        ]
        self._results = panel(
            column(*(part for t in self._tables for part in (label(t.title, "heading"), t)))
        )
        buttons = row(
            button("Earlier round's files…", partial(self._choose, ask_files)),
            button("Earlier round's folder…", partial(self._choose, ask_folder)),
            None,
            self._export,
        )
        self.arrange(buttons, self._results, None)

    def fill(self, shown: Shown) -> None:
        self._job.drop()
        self.conclusion.setText(
            "Choose an earlier round to see if agreement really changed, and which questions came or went."
        )
        self._results.hide()
        self._export.hide()

    def _choose(self, ask: Callable[[QWidget, str], list[str]]) -> None:
        if paths := ask(self, "Choose the earlier round"):
            session = self.context.session
            project = session.project
            options = project.sources.options if project else session.options or LoadOptions()
            setup = project.bench.ledger.setup if project else Setup()
            work = partial(_compare, paths, options, setup, self.shown.agreement.corpus)
            self._job.run("Comparing rounds", work, partial(self._show, paths))

    def _show(self, paths: Sequence[str], rounds: "Rounds") -> None:
        self._earlier, name = paths, title_of(paths)
        self._rounds, report = rounds, rounds_report(rounds)
        self.conclusion.setText(f"Since {name}: {rounds.changes.summary} {rounds.pattern_summary}")
        for table in self._tables:
            show_table(table, report)
        self._results.show()
        self._export.show()

    def _save(self) -> None:
        if rounds := self._rounds:
            export_page(self, self.context, rounds_export(rounds, self._earlier, self.context.session))


def _compare(
    paths: Sequence[str], options: LoadOptions, setup: Setup, after: Corpus, progress: Progress
) -> "Rounds":
    """Both rounds get the same choices, or a merge of labels would pass for better agreement."""
    from nerdiag.adjudication.inputs import configured
    from nerdiag.diagnosis.rounds import compare
    from nerdiag.loading.load import apply_choices, load_with
    from nerdiag.project.project import SUFFIX, read_corpus

    if paths[0].endswith(SUFFIX):
        before = apply_choices(read_corpus(Path(paths[0])), options, borrowed=True)
    else:
        before = load_with(paths, options, portion(progress, 0, 0.3), borrowed=True)
    return compare(configured(before, setup), after, progress=portion(progress, 0.3, 1))
