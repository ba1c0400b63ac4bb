"""The choices behind a forecast."""

import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from nerdiag.analyses.forecasting.scores.columns import DATASET, default_features, default_target, named
from nerdiag.analyses.forecasting.scores.predictors.registry import DEFAULT, METHODS, title_of
from nerdiag.analyses.forecasting.scores.table import is_numeric
from nerdiag.core.wording import count
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import Choice, Elided, button, column, label, row, tooltip
from nerdiag_ui.widgets.ticks import TickList, check_state

_BOOTSTRAP = 50
_AUDITS = "Add the datasets' audits…"
_AUDITS_TIP = (
    "One audit for each dataset, exported as JSON and named after it, such as conll03.json. Their "
    "statistics become features, and a name that the table lacks is a new dataset."
)


class Form(QWidget):
    def __init__(self, choose_table: Callable[[], None], run: Callable[[], None]) -> None:
        super().__init__()
        self._frame = pd.DataFrame()
        self.audits: dict[str, str] = {}
        self._source = Elided("", "strong")
        self.target, self.features = Choice("Target"), TickList("Features")
        self.target.activated.connect(self._offer_features)
        self.rows = Choice("Rows to predict")
        self.rows.activated.connect(self._on_rows)
        self.name = QLineEdit(placeholderText="Its name")
        self.name.setAccessibleName("Name of the new one")
        self.name.returnPressed.connect(run)
        self._usable = [n for n, m in METHODS.items() if not m.extra or importlib.util.find_spec(m.extra)]
        self.method = Choice("Method", [(title_of(name), name) for name in (DEFAULT, *self._usable)])
        self.intervals = Choice(
            "Intervals", [("Conformal intervals", 0), ("Bootstrap intervals", _BOOTSTRAP)]
        )
        self.intervals.setToolTip(
            tooltip("Bootstrap intervals leave out the noise, and are usually too narrow.")
        )
        self.extras = QCheckBox("Compare the extras too")
        extras = [METHODS[name].title for name in self._usable if METHODS[name].extra]
        self.extras.setToolTip(tooltip(", ".join(extras)))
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
        self.extras.setVisible(bool(extras))
        self.setFixedWidth(216)

    def offer(self, frame: pd.DataFrame, source: str) -> None:
        """`frame` is typed. The choices start at the defaults."""
        self._frame = frame
        self._source.setText(source)
        self._source.setToolTip(tooltip(f"{source}: {count(len(frame), 'row')}"))
        self._set_audits([])
        self._audits.setVisible(named(frame.columns, DATASET) is not None)
        target = default_target(frame)
        self.target.set_options((name, name) for name in frame if is_numeric(frame[name]) or name == target)
        self.target.set_value(target)
        self._offer_features()

    def _offer_features(self) -> None:
        frame, target = self._frame, self.target.value()
        usual = default_features(frame, target)
        names = [*usual, *(name for name in frame if name != target and name not in usual)]
        self.features.set_names(names)
        for place in range(len(usual)):
            self.features.item(place).setCheckState(check_state(True))
        texts = [name for name in usual if not is_numeric(frame[name])]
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

    def options(self) -> dict[str, Any]:
        """The arguments of `forecast`, but for the audits, which are still to be read."""
        rows = self.rows.value()
        return {
            "target": self.target.value(),
            "features": self.features.ticked(),
            "new": {rows: self.name.text().strip() or "new"} if isinstance(rows, str) else None,
            "complete": rows is True,
            "method": self.method.value(),
            "compare": self._usable if self.extras.isChecked() else [],
            "bootstrap": self.intervals.value(),
        }

    def flags(self) -> list[str]:
        """The same choices, as `nerdiag forecast` takes them."""
        chosen = self.options()
        flags = [f"--target={chosen['target']}", f"--features={','.join(chosen['features'])}"]
        flags += [f"--new={column}={name}" for column, name in (chosen["new"] or {}).items()]
        flags += [f"--audit={name}={path}" for name, path in self.audits.items()]
        optional = {
            "--complete": chosen["complete"],
            f"--method={chosen['method']}": chosen["method"] != DEFAULT,
            f"--compare={','.join(chosen['compare'])}": chosen["compare"],
            "--intervals=bootstrap": chosen["bootstrap"],
        }
        return flags + [flag for flag, wanted in optional.items() if wanted]
