"""Agreement over rounds: the parts of the open corpus, or earlier rounds and then the open one."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from nerdiag.api import compare
from nerdiag.api.options import Source, as_sources
from nerdiag.api.views.agreement import AgreementView
from nerdiag.core.errors import InputError
from nerdiag.reports.charts.specs import LineChart
from nerdiag.reports.content.rounds import COUNTING, course_chart
from nerdiag.reports.model import Takeaways
from nerdiag_ui.export.dialog import export_page
from nerdiag_ui.export.offer import Export
from nerdiag_ui.opening.questions import AnswerDialog, questions_in
from nerdiag_ui.pages.agreement.tab import Tab, show_table
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.parts import Choice, button, column, label, panel, row, selectable
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.worker import jobs
from nerdiag_ui.worker.client import Latest

# The ways to divide a corpus that are surely its rounds, and so are shown unasked. The best comes first.
_EVIDENT = ("round", "batch", "date")
_EARLIER = "Each round that you add goes before the others."


class RoundsTab(Tab):
    title = "Rounds"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        worker = context.worker
        self._job, self._search = Latest(worker), Latest(worker)
        self._result: compare.CompareResult | None = None
        self._earlier: list[Source] = []
        self._inputs: object = None
        self._kept = False
        self._by = Choice("Rounds of this corpus", letters=20)
        self._by.activated.connect(self._divide)
        self._forget = button("Start again", self._divide, "link")
        self._export = button("Export the comparison…", self._save, "link")
        self._chart, self._more = ChartView(worker, clickable=False), selectable(label(wrap=True))
        self._lines = Choice("Lines of the chart", letters=22)
        self._lines.activated.connect(lambda: self._chart.set_chart(self._lines.value()))
        table = partial(TableWidget, worker, tools=False, fit_rows=15)
        self._tables = [
            table("Rounds"),
            table("Rules", stretch="description"),
            table("Questions", stretch="description", links=True, widest=150),
            table("Labels", links=True, widest=150),
            table("Annotators", links=True, widest=150),
            table("Changes in exact F1"),
            table("Exact F1 in every round"),
            table("Measures"),
        ]
        self._headings = [label(own.title, "heading") for own in self._tables]
        for own in self._tables:
            own.activated.connect(partial(self._open_sites, own.title))
        chart = panel(column(row(self._lines, None, self._export), self._chart, gap=2, margin=10), "card")
        titled = [part for pair in zip(self._headings, self._tables, strict=True) for part in pair]
        self._counting = label(COUNTING, "muted", wrap=True)
        titled.insert(6, self._counting)
        self._precision = selectable(label(look="muted", wrap=True))
        self._statistics = panel(column(*titled[-6:], self._precision))
        self._statistics.hide()
        self._unfold = button("Show the statistics", self._toggle_statistics, "link")
        self._overlap = selectable(label(look="warning", wrap=True))
        self._results = panel(
            column(self._overlap, chart, self._more, *titled[:-6], row(self._unfold, None), self._statistics)
        )
        choices = row(
            self._by,
            button("Earlier round's files…", partial(self._choose, ask_files), tip=_EARLIER),
            button("Earlier round's folder…", partial(self._choose, ask_folder), tip=_EARLIER),
            self._forget,
            None,
        )
        self.arrange(choices, self._results, None)

    def fill(self, shown: AgreementView) -> None:
        inputs, earlier = self.context.session.inputs, self._earlier
        self._by.hide()
        self._by.set_options(())
        self._divide()
        # A new answer or rule changes the verdicts, but not which rounds were chosen.
        self._kept = bool(earlier) and inputs is self._inputs
        if self._kept:
            first, *self._earlier = earlier
            self._compare((), first)
        self._inputs = inputs
        job = partial(compare.ways_to_divide, inputs)
        self._search.run("Looking for rounds", job, self._offer)

    def _toggle_statistics(self) -> None:
        self._statistics.setVisible(self._statistics.isHidden())
        self._unfold.setText(f"{'Show' if self._statistics.isHidden() else 'Hide'} the statistics")

    def _offer(self, ways: list[str]) -> None:
        self._by.set_options([("Divide this corpus…", None), *((_title(by), by) for by in ways)])
        self._by.setVisible(bool(ways))
        if not (self._earlier or self._kept) and (evident := [by for by in _EVIDENT if by in ways]):
            self._by.set_value(evident[0])
            self._divide()

    def _divide(self) -> None:
        self._job.drop()
        self._earlier, self._result = [], None
        self._results.hide()
        self._forget.hide()
        if not (by := self._by.value()):
            self.conclusion.setText(
                "Add earlier rounds, or divide this corpus into rounds, to see if agreement really changed "
                "and which questions went away."
            )
            return
        self.conclusion.setText("Comparing rounds…")
        job = partial(compare.run, self.context.session.inputs, compare.CompareOptions(by=by))
        self._job.run("Comparing rounds", job, partial(self._show, []), self._explain)

    def _explain(self, error: BaseException) -> None:
        self.conclusion.setText(error.message if isinstance(error, InputError) else "")
        if not isinstance(error, InputError):
            self.context.fail(error)

    def _choose(self, ask: Callable[[QWidget, str], list[str]]) -> None:
        if paths := ask(self, "Choose an earlier round"):
            self._compare(paths, paths[0] if len(paths) == 1 else tuple(paths))

    def _compare(self, paths: Sequence[str], first: Source) -> None:
        options = compare.CompareOptions(before=as_sources(first), after=(self.context.session.inputs,))
        job = partial(compare.run, tuple(self._earlier), options)
        done = partial(self._show, [first, *self._earlier])
        self._job.run("Comparing rounds", job, done, partial(self._on_error, paths))

    def _on_error(self, paths: Sequence[str], error: BaseException) -> None:
        if asked := questions_in(error):
            AnswerDialog(self, self.context, paths, asked, partial(self._compare, paths)).open()
        else:
            self.context.fail(error)

    def _show(self, earlier: list[Source], result: compare.CompareResult) -> None:
        self._earlier, self._result, report = earlier, result, result.report()
        if earlier:
            self._by.set_value(None)
        self._forget.setVisible(bool(earlier))
        first, *others = (each.text for each in next(report.blocks(Takeaways)).items)
        latest, overlaps = result.trend.latest, result.analysis.overlaps
        self._overlap.setText("\n".join(overlaps))
        self._overlap.setVisible(bool(overlaps))
        self.conclusion.setText(f"{first}\n{latest}" if latest else first)
        self._more.setText("\n".join(each for each in others if each not in (latest, *overlaps)))
        self._precision.setText(result.analysis.precision.summary)
        trend = result.trend
        charts = [
            *report.blocks(LineChart),
            *(course_chart(own, trend) for own in trend.labels + trend.people),
        ]
        self._lines.set_options((chart.title, chart) for chart in charts)
        self._chart.set_chart(self._lines.value())
        for heading, table in zip(self._headings, self._tables, strict=True):
            show_table(table, report)
            table.setVisible(not table.isHidden() and table.model.rowCount() > 0)
            heading.setHidden(table.isHidden())
        self._counting.setVisible(bool(result.questions or result.rules))
        self._results.show()

    def _open_sites(self, title: str, at: int) -> None:
        """Lead to a row's disagreements, if the open corpus has any such."""
        assert self._result is not None
        rounds, here = self._result.analysis, self.shown.analysis
        if title == "Questions" and (pattern := rounds.questions[at].pattern) in rounds.current:
            self.context.go("disagreements", pattern=pattern)
        elif title == "Labels" and (name := rounds.trend.labels[at].name) in here.sharing.corpus.labels:
            self.context.go("disagreements", label=name)
        elif title == "Annotators" and (name := rounds.trend.people[at].name) in here.annotators:
            self.context.go("disagreements", annotator=name)

    def _save(self) -> None:
        if self._result:
            export_page(self, self.context, Export("Rounds", partial(jobs.report_of, self._result)))


def _title(by: str) -> str:
    way, _, detail = by.partition(":")
    if way == "batch" and detail:
        return f"In batches of {detail} documents"
    return f"By {way} of {detail}" if detail else f"By {way}"
