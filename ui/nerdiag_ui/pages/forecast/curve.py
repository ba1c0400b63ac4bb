"""The learning curve of the open corpus, drawn on request since a tagger has to be trained for it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.api import curve
from nerdiag.api.views.forecast import curve_defaults
from nerdiag.corpus.corpus import Corpus
from nerdiag.reports.content.curve import ALL_LABELS, curve_chart, forecast_table
from nerdiag_ui.export.offer import Export
from nerdiag_ui.pages.forecast.result_pane import ResultPane
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Choice, button, card, column, label, panel, row, scrolling
from nerdiag_ui.widgets.states import Need
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.worker import jobs

_QUESTION = "Is more annotation worth it?"
_ADVICE = (
    "A tagger learns from growing shares of your corpus, and its curve is extended. It takes a minute or two."
)


class CurveTab(QWidget):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._caveat = ""
        self._labels: list[str] = []
        self.result: curve.CurveResult | None = None
        self.layer = Choice("Layer to learn from", letters=16)
        self._controls = panel(
            row(label("Learn from"), self.layer, button("Draw the curve", self._run, "primary"), None)
        )
        self.chart = ChartView(context.worker, clickable=False)
        self.table = TableWidget(context.worker, "Forecasts", tools=False, stretch="title")
        self.table.current_changed.connect(self._show_label)
        self._title, self._notes = label("", "heading"), label("", "muted", wrap=True)
        drawing = panel(column(self._title, self.chart, self._notes, None, gap=8, margin=14), "card")
        self._omitted = label("", "caption", wrap=True)
        listed = card(
            "By label", (self.table, 1), self._omitted, note="Choose a row to see that label's curve."
        )
        self._stage = ResultPane(
            context, panel(row((scrolling(column(drawing)), 2), (listed, 3), gap=12)), alone=True
        )
        self.setLayout(column(self._controls, (self._stage, 1)))
        self.setContentsMargins(0, 12, 0, 0)

    def use(self, corpus: Corpus | None) -> None:
        self.result = None
        names = [layer.name for layer in corpus.layers if layer.role != "excluded"] if corpus else []
        self._controls.setVisible(bool(names))
        if corpus and names:
            gold = [("The gold so far", None)] if self._context.session.project else []
            self.layer.set_options([*((name, name) for name in names), *gold])
            usual, self._caveat = curve_defaults(corpus)
            self.layer.set_value(usual)
            self._stage.say(Need(_QUESTION, f"{_ADVICE} {self._caveat}"))
        else:
            remedy = {"Open files…": self._context.choose_files}
            self._stage.say(Need(_QUESTION, "This needs an annotated corpus.", remedy))
        self.changed.emit()

    def export(self) -> Export | None:
        return Export("learning curve", partial(jobs.report_of, self.result)) if self.result else None

    def _run(self) -> None:
        options = curve.CurveOptions(layer=self.layer.value(), adjudicated=self.layer.value() is None)
        self.result = None
        self.changed.emit()
        self._stage.run(
            "Training the tagger", partial(curve.run, self._context.session.inputs, options), self._show
        )

    def _show(self, result: curve.CurveResult) -> None:
        self.result, table = result, forecast_table(result.analysis)
        self._labels = table.frame["label"].tolist()
        notes = [notice.message for notice in result.notices if notice not in result.corpus.notices]
        self._notes.setText(f"{self._caveat} {result.check_sentence}")
        self._omitted.setText(" ".join([*result.omissions, *map(in_window_words, notes)]))
        self.table.set_frame(table.frame, table.columns)
        self._show_label(0)
        self.changed.emit()

    def _show_label(self, place: int) -> None:
        if self.result and 0 <= place < len(self._labels):
            self._title.setText(self._labels[place] or ALL_LABELS)
            self.chart.set_chart(curve_chart(self.result.analysis, self._labels[place]))
