"""The choices behind a forecast."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from nerdiag.api.forecast import ForecastOptions
from nerdiag.api.views.forecast import TableChoices
from nerdiag.core.wording import count
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import Choice, Elided, button, column, label, row, tooltip
from nerdiag_ui.widgets.ticks import TickList, check_state

_AUDITS = "Add the datasets' audits…"
_AUDITS_TIP = (
    "One audit for each dataset, exported as JSON and named after it, such as conll03.json. Their "
    "statistics become features, and a name that the table lacks is a new dataset."
)


class Form(QWidget):
    def __init__(self, choose_table: Callable[[], None], run: Callable[[], None]) -> None:
        super().__init__()
        self._table: TableChoices
        self.audits: dict[str, str] = {}
        self._source = Elided("", "strong")
        self.target, self.features = Choice("Target"), TickList("Features")
        self.target.activated.connect(self._offer_features)
        self.rows = Choice("Rows to predict")
        self.rows.activated.connect(self._on_rows)
        self.name = QLineEdit(placeholderText="Its name")
        self.name.setAccessibleName("Name of the new one")
        self.name.returnPressed.connect(run)
        self.method = Choice("Method")
        self.intervals = Choice(
            "Intervals", [("Conformal intervals", "conformal"), ("Bootstrap intervals", "bootstrap")]
        )
        self.intervals.setToolTip(
            tooltip("Bootstrap intervals leave out the noise, and are usually too narrow.")
        )
        self.extras = QCheckBox("Compare the extras too")
        self._audits = button(_AUDITS, self._choose_audits, "link", tip=_AUDITS_TIP)
        self.setLayout(
            column(
                row((self._source, 1), button("Change…", choose_table, "link")),
                column(label("Predict", "caption"), self.target, self.rows, self.name, gap=4),
                (column(label("From", "caption"), (self.features, 1), row(self._audits, None), gap=2), 1),
                column(label("With", "caption"), self.method, self.intervals, self.extras, gap=4),
                button("Forecast", run, "primary"),
                gap=8,
            )
        )
        self.setFixedWidth(216)

    def offer(self, table: TableChoices, source: str) -> None:
        """The choices about the table start at their defaults."""
        self._table = table
        self._source.setText(source)
        self._source.setToolTip(tooltip(f"{source}: {count(table.rows, 'row')}"))
        self._set_audits([])
        self._audits.setVisible(table.has_datasets)
        if not self.method.count():
            self.method.set_options((title, name) for name, title in table.methods.items())
        self.extras.setToolTip(tooltip(", ".join(table.extras)))
        self.extras.setVisible(bool(table.extras))
        self.target.set_options((name, name) for name in table.features)
        self.target.set_value(table.target)
        self._offer_features()

    def _offer_features(self) -> None:
        usual = self._table.features[target := self.target.value()]
        names = [*usual, *(name for name in self._table.columns if name != target and name not in usual)]
        self.features.set_names(names)
        for place in range(len(usual)):
            self.features.item(place).setCheckState(check_state(True))
        texts = [name for name in usual if name in self._table.text_columns]
        gaps = [("for the gaps in the grid", True)] if len(texts) > 1 else []
        self.rows.set_options(
            [("for the empty rows", None), *gaps, *((f"for a new {name}", name) for name in texts)]
        )
        self._on_rows()

    def _on_rows(self) -> None:
        self.name.setVisible(isinstance(self.rows.value(), str))

    def _choose_audits(self) -> None:
        self._set_audits(
            [] if self.audits else ask_files(self, "Choose an audit of each dataset", "Audit (*.json)")
        )

    def _set_audits(self, paths: list[str]) -> None:
        self.audits = {Path(path).stem: path for path in paths}
        self._audits.setText(f"Remove {count(len(paths), 'audit')}" if paths else _AUDITS)

    def options(self) -> ForecastOptions:
        rows = self.rows.value()
        return ForecastOptions(
            target=self.target.value(),
            features=tuple(self.features.ticked()),
            new={rows: self.name.text().strip() or "new"} if isinstance(rows, str) else {},
            complete=rows is True,
            audits=self.audits,
            method=self.method.value(),
            compare=tuple(self._table.methods)[1:] if self.extras.isChecked() else (),
            intervals=self.intervals.value(),
        )
