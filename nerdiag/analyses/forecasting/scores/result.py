"""What a forecast found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from nerdiag.analyses.forecasting.scores.intervals import too_few
from nerdiag.analyses.forecasting.scores.predictors.registry import BASELINES
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.wording import count


def amount(value: float) -> str:
    """An error or a width in the target's units, as text with two or three significant digits."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.{3 if value >= 1 else 2}g}".removesuffix(".")


_SIMPLE_GUESSES = {"mean": "guessing the average", "additive": "adding up each feature's effect"}


@dataclass(frozen=True, eq=False)
class Validation:
    """The cross-validation of one question, which `asked` of the rows to predict pose.

    `methods` has a row for each method, `reliability` a column of coverages for each, and `cells` the chosen
    method's prediction for each known row while it was held out. `groups` is how many datasets, systems or
    the like there were to hold out, and None for single cells.
    """

    question: str
    held_out: tuple[str, ...]
    folds: int
    groups: int | None
    asked: int
    methods: pd.DataFrame
    reliability: pd.DataFrame
    cells: pd.DataFrame

    def figures(self, method: str) -> pd.Series:
        return self.methods.set_index("name").loc[method]

    def to_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "held_out": list(self.held_out),
            "folds": self.folds,
            "groups": self.groups,
            "asked": self.asked,
            "tested": len(self.cells),
            "methods": plain(self.methods),
            "reliability": plain(self.reliability),
        }


@dataclass(frozen=True, eq=False)
class Forecast:
    """`predictions` has a row for each row of `table` whose target is empty. `row` is `table`'s index.

    Its columns are `row`, `value`, `low`, `high`, the `question` that the row poses, the `coverage`
    measured for that question, and a `reason` where there is no value. `validations` come with the
    commonest question first.
    """

    table: pd.DataFrame
    target: str
    features: tuple[str, ...]
    method: str
    level: float
    predictions: pd.DataFrame
    validations: tuple[Validation, ...]
    notices: tuple[Notice, ...]

    @property
    def methods(self) -> pd.DataFrame:
        """The cross-validated figures for the commonest question."""
        return self.validations[0].methods

    @property
    def conclusion(self) -> str:
        made = int(self.predictions["value"].notna().sum())
        opening = f"{self.target} is predicted for {count(made, 'row')}. " if made else ""
        return opening + self.verdict(self.validations[0])

    def verdict(self, validation: Validation) -> str:
        """One validation in words: the error against that of the better baseline, and the coverage."""
        own = validation.figures(self.method)
        baseline = min(BASELINES, key=lambda name: validation.figures(name)["rmse"])
        rmse = validation.figures(baseline)["rmse"]
        simple = _SIMPLE_GUESSES[baseline]
        against = (
            f"{simple.capitalize()} would miss by {amount(rmse)}."
            if own["rmse"] < 0.98 * rmse
            else f"That is little or no better than {simple} ({amount(rmse)})."
        )
        widened = (
            f" It allows for one unlike the {validation.groups} that are known."
            if validation.groups
            and too_few(validation.groups, self.level)
            and own["intervals"] == "conformal"
            else ""
        )
        return (
            f"For {validation.question}, expect to miss by about {amount(own['rmse'])}. {against} "
            f"Tried on {count(len(validation.cells), 'known result')}, the range held the truth "
            f"{own['coverage']:.0%} of the time; it aims at {100 * self.level:g}%.{widened}"
        )

    def to_json(self) -> dict[str, Any]:
        features = plain(self.table.loc[self.predictions["row"], list(self.features)])
        return {
            "target": self.target,
            "features": list(self.features),
            "method": self.method,
            "level": self.level,
            "predictions": [
                row | {"features": own} for row, own in zip(plain(self.predictions), features, strict=True)
            ],
            "methods": plain(self.methods),
            "validations": [validation.to_json() for validation in self.validations],
            "notices": [notice.to_json() for notice in self.notices],
        }
