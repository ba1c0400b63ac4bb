"""Agreement against that of an earlier round."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from nerdiag.analyses.agreement.diagnosis.rounds import Rounds, compare
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.options import LoadOptions
from nerdiag.project.earlier_round import read_earlier_round
from nerdiag.project.records import CorpusConfig
from nerdiag.reports.content.rounds import rounds_report
from nerdiag.reports.provenance import Provenance
from nerdiag_ui.export.provenance import inputs_of, open_arguments
from nerdiag_ui.pages.agreement.tab import Shown, Tab, show_table
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Session, title_of
from nerdiag_ui.shell.table_export import export_page
from nerdiag_ui.shell.tasks import Latest
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.parts import button, column, label, panel, row
from nerdiag_ui.widgets.table import TableWidget


class RoundsTab(Tab):
    title = "Rounds"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._job = Latest(context.tasks)
        self._rounds: Rounds | None = None
        self._earlier: Sequence[str] = ()
        self._export = button("Export the comparison…", self._save, "link")
        self._tables = [
            TableWidget(context.tasks, title, tools=False, fit_rows=15)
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
            assert session.corpus is not None
            project = session.project
            options = project.sources.options if project else session.options or LoadOptions()
            setup = project.adjudication.ledger.config if project else CorpusConfig()
            work = partial(_compare, paths, options, setup, session.corpus)
            self._job.run("Comparing rounds", work, partial(self._show, paths))

    def _show(self, paths: Sequence[str], rounds: Rounds) -> None:
        self._earlier, name = paths, title_of(paths)
        self._rounds, report = rounds, rounds_report(rounds)
        self.conclusion.setText(f"Since {name}: {rounds.changes.summary} {rounds.pattern_summary}")
        for table in self._tables:
            show_table(table, report)
        self._results.show()
        self._export.show()

    def _save(self) -> None:
        if rounds := self._rounds:
            export_page(self, self.context, _export(rounds, self._earlier, self.context.session))


def _compare(
    paths: Sequence[str], options: LoadOptions, setup: CorpusConfig, after: Corpus, progress: Progress
) -> Rounds:
    before = read_earlier_round(paths, options, setup, portion(progress, 0, 0.3))
    return compare(before, after, progress=portion(progress, 0.3, 1))


def _export(rounds: Rounds, earlier: Sequence[str], session: Session) -> Export:
    (later, flags), before, after = open_arguments(session), rounds.before.corpus, rounds.after.corpus
    sides = [*(("--before", path) for path in earlier), *(("--after", path) for path in later)]
    command = ["nerdiag", "compare", *(word for side in sides for word in side), *flags]
    cited = Provenance(inputs_of([*before.origins, *after.origins]), {"bootstrap": 1000, "seed": 0}, command)

    return Export("Rounds", lambda _: replace(rounds_report(rounds), provenance=cited))
