"""Cross-validating every method on one question, and then predicting with the chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from nerdiag.analyses.forecasting.scores.design import Design, groups_of
from nerdiag.analyses.forecasting.scores.intervals import (
    LEVELS,
    Bounds,
    Calibration,
    HeldOutPredictions,
    percentiles,
)
from nerdiag.analyses.forecasting.scores.predictors.registry import (
    BASELINES,
    BLENDED,
    DEFAULT,
    predict,
    title_of,
)
from nerdiag.analyses.forecasting.scores.questions import Fold, ForecastQuestion
from nerdiag.analyses.forecasting.scores.result import Validation
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.corpus.arrays import Floats, Ints, Mask

# The mean of small folds' RMSEs is too low, so with a fold below this size the errors are pooled.
_ROWS_FOR_A_FOLD_RMSE = 30
# The least weight, in rows, of the blend's prior. For a new group it weighs as much as one group.
_PRIOR_ROWS = 3.0


@dataclass(frozen=True)
class ForecastSetup:
    """How to forecast: `method` predicts, and `compared` are validated beside it.

    Intervals are conformal if `bootstrap` is 0, and otherwise come from that many refits.
    """

    method: str
    compared: tuple[str, ...]
    level: float
    bootstrap: int
    seed: int

    @property
    def levels(self) -> Floats:
        return np.append(LEVELS, self.level)


def blend_weights(table: Floats, truth: Floats, prior_rows: float) -> Floats:
    """The weights of `BLENDED`, from 0 and summing to 1, whose mixture has the least squared error.

    `table` has their held-out predictions, as rows × methods. A prior of equal weights for all but the
    baselines, worth `prior_rows`, steadies them on little evidence.
    """
    errors = table - truth[:, None]
    # In units of the best method's RMSE, so that the prior means the same on any scale.
    errors = errors / (np.sqrt((errors**2).mean(axis=0).min()) + 1e-6 * np.abs(errors).max() or 1.0)
    prior = np.array([name not in BASELINES for name in BLENDED], dtype=float)
    pull, heavy = np.sqrt(prior_rows), 1e3 * np.sqrt(len(truth))
    # Three blocks of equations: the errors, the prior, and one heavy row that holds the sum at 1.
    weights, _ = nnls(
        np.vstack((errors, pull * np.eye(len(prior)), np.full(len(prior), heavy))),
        np.concatenate((np.zeros(len(truth)), pull * prior / prior.sum(), [heavy])),
    )
    return np.asarray(weights / weights.sum())


class CrossValidation:
    """Every method's held-out predictions for one question. Arrays list the folds one after another."""

    def __init__(
        self,
        known: Design,
        question: ForecastQuestion,
        folds: Sequence[Fold],
        setup: ForecastSetup,
        progress: Progress,
    ) -> None:
        self.known, self.question, self.folds, self.setup = known, question, folds, setup
        self.rows: Ints = np.concatenate([test for _, test in folds])
        self.tested = known.take(self.rows)
        self.groups = question.groups(self.tested)
        self.fold = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
        self.held_out: dict[str, Floats] = {name: np.zeros(len(self.rows)) for name in setup.compared}
        jobs = [(number, name) for number in range(len(folds)) for name in setup.compared]
        for done, (number, name) in enumerate(jobs):
            progress(f"Validating: {title_of(name)}", done / len(jobs))
            train, test = folds[number]
            values = predict(name, known.take(train), known.take(test), setup.seed)
            self.held_out[name][self.fold == number] = values
        self.weights, blended = self._blend()
        self.held_out = {DEFAULT: blended, **self.held_out}

    def _blend(self) -> tuple[Floats, Floats]:
        """The weights from all folds, and each fold blended with weights from the others."""
        table, truth = np.column_stack([self.held_out[name] for name in BLENDED]), self.tested.y
        factors = [self.known.factors.index(name) for name in self.question.columns]
        group_rows = len(truth) / (groups_of(self.tested.codes, factors).max() + 1) if factors else 1
        prior_rows, values = max(_PRIOR_ROWS, float(group_rows)), np.zeros(len(truth))
        for own in self._masks():
            values[own] = table[own] @ blend_weights(table[~own], truth[~own], prior_rows)
        return blend_weights(table, truth, prior_rows), values.clip(*self.known.limits)

    def _masks(self) -> list[Mask]:
        return [self.fold == number for number in range(len(self.folds))]

    def _predictions(self, name: str) -> HeldOutPredictions:
        return HeldOutPredictions(self.tested, self.held_out[name], self.fold, self.groups)

    def validation(self, asked: int, progress: Progress) -> Validation:
        """Each method's error and coverage on the held-out rows."""
        setup, truth, methods, curves = self.setup, self.tested.y, [], {"level": LEVELS}
        shares = dict(zip(BLENDED, self.weights.tolist(), strict=True))
        bounds = {name: self._bounds(name, progress) for name in self.held_out}
        for name, values in self.held_out.items():
            calibration = Calibration.of(truth, bounds[name])
            low, high = (side[-1] for side in bounds[name])
            inside = (low <= truth) & (truth <= high)
            curves[name] = calibration.curve
            methods.append(
                {
                    "name": name,
                    "rmse": self._rmse(values),
                    "coverage": calibration.coverage,
                    "calibration_error": calibration.error,
                    "width": calibration.width,
                    "worst_fold_coverage": min(float(inside[own].mean()) for own in self._masks()),
                    "intervals": "bootstrap" if setup.bootstrap and name == setup.method else "conformal",
                    "weight": shares.get(name, np.nan),
                }
            )
        low, high = (side[-1] for side in bounds[setup.method])
        cells = {
            "row": self.rows,
            "actual": truth,
            "value": self.held_out[setup.method],
            "low": low,
            "high": high,
        }
        return Validation(
            question=self.question.title,
            held_out=self.question.columns,
            folds=len(self.folds),
            groups=self.question.group_count(self.known),
            asked=asked,
            methods=pd.DataFrame(methods),
            reliability=pd.DataFrame(curves),
            cells=pd.DataFrame(cells).sort_values("row", ignore_index=True),
        )

    def _rmse(self, values: Floats) -> float:
        """The mean of the folds' RMSE, as is usual, or the pooled RMSE if any fold is small."""
        squares, sizes = (values - self.tested.y) ** 2, np.bincount(self.fold)
        if sizes.min() < _ROWS_FOR_A_FOLD_RMSE:
            return float(np.sqrt(squares.mean()))
        return float(np.sqrt(np.bincount(self.fold, squares) / sizes).mean())

    def _bounds(self, name: str, progress: Progress) -> Bounds:
        """A method's intervals for the held-out rows. Each fold's are made without its own errors."""
        values, parts = self.held_out[name], []
        for number, (own, (train, _)) in enumerate(zip(self._masks(), self.folds, strict=True)):
            asked = self.tested.take(own)
            if self.setup.bootstrap and name == self.setup.method:
                step = portion(progress, number / len(self.folds), (number + 1) / len(self.folds))
                parts.append(self._bootstrap(self.known.take(train), asked, step))
            else:
                # With two things new, other folds share one of them with this fold, and so its errors.
                apart = np.isin(self.rows, train)
                others = self._predictions(name).take(apart if apart.any() else ~own)
                parts.append(others.conformal(asked, values[own], self.setup.levels))
        return np.hstack([low for low, _ in parts]), np.hstack([high for _, high in parts])

    def _bootstrap(self, known: Design, asked: Design, progress: Progress) -> Bounds:
        setup = self.setup
        random = np.random.default_rng(setup.seed)
        replicates = [
            predict(setup.method, known.take(random.integers(len(known), size=len(known))), asked, setup.seed)
            for _ in tracked(range(setup.bootstrap), progress, "Resampling")
        ]
        return percentiles(np.array(replicates), setup.levels)

    def forecast(self, asked: Design, progress: Progress) -> tuple[Floats, Floats, Floats]:
        """The value, low and high of each asked row, learnt from all known rows."""
        setup = self.setup
        shares = (
            dict(zip(BLENDED, self.weights, strict=True)) if setup.method == DEFAULT else {setup.method: 1}
        )
        values = np.zeros(len(asked))
        for name in tracked([name for name in shares if shares[name]], progress, "Predicting"):
            values += shares[name] * predict(name, self.known, asked, setup.seed)
        values = values.clip(*asked.limits)
        if setup.bootstrap:
            low, high = self._bootstrap(self.known, asked, progress)
        else:
            low, high = self._predictions(setup.method).conformal(asked, values, setup.levels)
        return values, low[-1], high[-1]
