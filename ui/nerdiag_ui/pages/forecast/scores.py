"""Forecasting from a table of results."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.api import forecast
from nerdiag.api.views.forecast import TableChoices, table_choices
from nerdiag.core.wording import listing
from nerdiag_ui.export.offer import Export
from nerdiag_ui.pages.forecast.form import Form
from nerdiag_ui.pages.forecast.outcome import ForecastView
from nerdiag_ui.pages.forecast.result_pane import ResultPane
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import row
from nerdiag_ui.widgets.states import Need
from nerdiag_ui.worker import jobs

_ADVICE = (
    "Drop a CSV or XLSX table here, with one result in each row, such as the one that the Models page "
    "exports. Rows whose score is empty are predicted, as is a new system or dataset."
)


class ForecastTab(QWidget):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._table: Sequence[str] | pd.DataFrame = ()
        self._given: pd.DataFrame | None = None
        self.result: forecast.ForecastResult | None = None
        self.form, self.outcome = Form(self._choose, self._run), ForecastView(context.worker)
        self._stage = ResultPane(context, self.outcome)
        self.setLayout(row(self.form, (self._stage, 1), gap=18))
        self.setContentsMargins(0, 12, 0, 0)
        self.form.hide()
        self._stage.say(Need("What score should you expect?", _ADVICE, {"Choose a table…": self._choose}))

    def open(self, paths: Sequence[str]) -> None:
        self._load(tuple(paths), listing([Path(path).name for path in paths]))

    def take_frame(self, frame: pd.DataFrame, source: str) -> None:
        if frame is not self._given:
            self._given = frame
            self._load(frame, source)

    def export(self) -> Export | None:
        return Export("forecast", partial(jobs.report_of, self.result)) if self.result else None

    def _choose(self) -> None:
        if paths := ask_files(self, "Choose a table of results", "Tables (*.csv *.tsv *.txt *.xlsx)"):
            self.open(paths)

    def _load(self, table: Sequence[str] | pd.DataFrame, source: str) -> None:
        def offer(choices: TableChoices) -> None:
            self._table = table
            self.form.offer(choices, source)
            self.form.show()
            self._run()

        self._context.worker.run("Reading the table", partial(table_choices, table), offer)

    def _run(self) -> None:
        self.result = None
        self.changed.emit()
        self._stage.run("Validating", partial(forecast.run, self._table, self.form.options()), self._show)

    def _show(self, result: forecast.ForecastResult) -> None:
        self.result = result
        self.outcome.present(result.analysis)
        self.changed.emit()
