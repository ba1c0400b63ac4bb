"""Forecasting from a table of results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.analyses.forecasting.scores.analysis import forecast
from nerdiag.analyses.forecasting.scores.audits import read_audit
from nerdiag.analyses.forecasting.scores.cleanup import cleaned
from nerdiag.analyses.forecasting.scores.result import Forecast
from nerdiag.analyses.forecasting.scores.table import ResultsTable, read_tables
from nerdiag.core.progress import Progress
from nerdiag.core.wording import listing
from nerdiag.reports.content.forecast import forecast_report
from nerdiag.reports.provenance import Provenance
from nerdiag_ui.export.provenance import inputs_of
from nerdiag_ui.pages.forecast.form import Form
from nerdiag_ui.pages.forecast.outcome import ForecastView
from nerdiag_ui.pages.forecast.result_pane import ResultPane
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import row
from nerdiag_ui.widgets.states import Need

_ADVICE = (
    "Drop a CSV or XLSX table here, with one result in each row, such as the one that the Models page "
    "exports. Rows whose score is empty are predicted, as is a new system or dataset."
)


class ForecastTab(QWidget):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._table: ResultsTable | None = None
        self._given: pd.DataFrame | None = None
        self._provenance = Provenance()
        self.result: Forecast | None = None
        self.form, self.outcome = Form(self._choose, self._run), ForecastView(context.tasks)
        self._stage = ResultPane(context, self.outcome)
        self.setLayout(row(self.form, (self._stage, 1), gap=18))
        self.setContentsMargins(0, 12, 0, 0)
        self.form.hide()
        self._stage.say(Need("What score should you expect?", _ADVICE, {"Choose a table…": self._choose}))

    def open(self, paths: Sequence[str]) -> None:
        self._load(lambda: read_tables(paths), listing([Path(path).name for path in paths]))

    def take_frame(self, frame: pd.DataFrame, source: str) -> None:
        if frame is not self._given:
            self._given = frame
            self._load(lambda: ResultsTable(frame, (), ()), source)

    def export(self) -> Export | None:
        result, cited = self.result, self._provenance
        return (
            Export("forecast", lambda _: replace(forecast_report(result), provenance=cited))
            if result
            else None
        )

    def _choose(self) -> None:
        if paths := ask_files(self, "Choose a table of results", "Tables (*.csv *.tsv *.txt *.xlsx)"):
            self.open(paths)

    def _load(self, read: Callable[[], ResultsTable], source: str) -> None:
        def work(progress: Progress) -> tuple[ResultsTable, pd.DataFrame]:
            table = read()
            return table, cleaned(table.frame).frame()

        def offer(found: tuple[ResultsTable, pd.DataFrame]) -> None:
            self._table, results = found
            self.form.offer(results, source)
            self.form.show()
            self._run()

        self._context.tasks.run("Reading the table", work, offer)

    def _run(self) -> None:
        table, options, paths = self._table, self.form.options(), self.form.audits
        if table is None:
            return
        files = [origin.path for origin in table.origins]
        command = ["nerdiag", "forecast", *files, *self.form.flags()] if files else []

        def work(progress: Progress) -> tuple[Forecast, Provenance]:
            audits = {name: read_audit(path) for name, path in paths.items()}
            data = {name: audit for name, (audit, _) in audits.items()}
            result = forecast(table.frame, **options, audits=data, progress=progress)
            origins = [*table.origins, *(origin for _, origin in audits.values())]
            cited = Provenance(inputs_of(origins), options, command)
            return replace(result, notices=table.notices + result.notices), cited

        self.result = None
        self.changed.emit()
        self._stage.run("Validating", work, self._show)

    def _show(self, found: tuple[Forecast, Provenance]) -> None:
        self.result, self._provenance = found
        self.outcome.present(self.result)
        self.changed.emit()
