"""The learning curve of the open corpus, drawn on request since a tagger has to be trained for it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.analyses.audit.inputs import main_layer
from nerdiag.analyses.forecasting.curve.analysis import learning_curve
from nerdiag.analyses.forecasting.curve.result import CAVEAT, LearningCurve
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.reports.content.curve import ALL_LABELS, curve_chart, curve_report, forecast_table
from nerdiag_ui.pages.forecast.result_pane import ResultPane
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.apart import run_apart
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Choice, button, card, column, label, panel, row, scrolling
from nerdiag_ui.widgets.states import Need
from nerdiag_ui.widgets.table import TableWidget

_QUESTION = "Is more annotation worth it?"
_ADVICE = (
    "A tagger learns from growing shares of your corpus, and its curve is extended. It takes a minute or two."
)


class CurveTab(QWidget):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._corpus: Corpus | None = None
        self._labels: list[str] = []
        self._command: list[str] = []
        self.result: LearningCurve | None = None
        self.layer = Choice("Layer to learn from", letters=16)
        self._controls = panel(
            row(label("Learn from"), self.layer, button("Draw the curve", self._run, "primary"), None)
        )
        self.chart = ChartView(context.tasks, clickable=False)
        self.table = TableWidget(context.tasks, "Forecasts", tools=False, stretch="title")
        self.table.current_changed.connect(self._show_label)
        self._title, self._notes = label("", "heading"), label("", "muted", wrap=True)
        drawing = panel(column(self._title, self.chart, self._notes, None, gap=8, margin=14), "card")
        self._omitted = label("", "caption", wrap=True)
        listed = card(
            "By label", (self.table, 1), self._omitted, note="Choose a row to see that label's curve."
        )
        self._stage = ResultPane(context, panel(row((scrolling(column(drawing)), 2), (listed, 3), gap=12)))
        self.setLayout(column(self._controls, (self._stage, 1)))
        self.setContentsMargins(0, 12, 0, 0)

    def use(self, corpus: Corpus | None) -> None:
        self._corpus, self.result = corpus, None
        names = [layer.name for layer in corpus.layers if layer.role != "excluded"] if corpus else []
        self._controls.setVisible(bool(names))
        if corpus and names:
            gold = [("The gold so far", None)] if self._context.session.project else []
            self.layer.set_options([*((name, name) for name in names), *gold])
            self.layer.set_value(main_layer(corpus))
            self._stage.say(Need(_QUESTION, f"{_ADVICE} {CAVEAT}"))
        else:
            remedy = {"Open files…": self._context.choose_files}
            self._stage.say(Need(_QUESTION, "This needs an annotated corpus.", remedy))
        self.changed.emit()

    def export(self) -> Export | None:
        result = self.result
        return (
            Export("learning curve", lambda _: curve_report(result), command=self._command)
            if result
            else None
        )

    def _run(self) -> None:
        corpus, layer, project = self._corpus, self.layer.value(), self._context.session.project
        if corpus is None:
            return
        gold = (
            partial(derive_gold, project.adjudication, open_sites="omit")
            if project and layer is None
            else None
        )

        def work(progress: Progress) -> LearningCurve:
            source = gold(progress=portion(progress, 0, 0.05)).corpus if gold else corpus
            # A fresh copy has no cached tables to send to the other process.
            draw = partial(learning_curve, replace(source), layer=layer)
            return run_apart(draw, int(source.lengths.sum()), portion(progress, 0.05, 1))

        self.result, self._command = None, ["curve", "--layer", layer] if layer else []
        self.changed.emit()
        self._stage.run("Training the tagger", work, self._show)

    def _show(self, result: LearningCurve) -> None:
        self.result, table = result, forecast_table(result)
        self._labels = table.frame["label"].tolist()
        notes = [notice.message for notice in result.notices if notice not in result.corpus.notices]
        self._notes.setText(f"{CAVEAT} {result.check_sentence}")
        self._omitted.setText(" ".join([*result.omissions, *map(in_window_words, notes)]))
        self.table.set_frame(table.frame, table.columns)
        self._show_label(0)
        self.changed.emit()

    def _show_label(self, place: int) -> None:
        if self.result and 0 <= place < len(self._labels):
            self._title.setText(self._labels[place] or ALL_LABELS)
            self.chart.set_chart(curve_chart(self.result, self._labels[place]))
