"""Prediction intervals, and how often they hold the truth."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from nerdiag.analyses.forecasting.scores.design import Design, group_means, standardised
from nerdiag.corpus.arrays import Floats, Ints, Mask

LEVELS = np.linspace(0, 1, 21)
"""The points of a reliability diagram."""

# From this many held-out rows on, intervals widen for the kinds of row that err more: see `_scales`.
_ROWS_FOR_SCALES = 150
# That regression leaves out factors with more values than this, and has this ridge penalty.
_MOST_LEVELS = 60
_RIDGE = 20.0

Bounds = tuple[Floats, Floats]
"""Lower and upper ends, with a row for each level and a column for each prediction."""


def too_few(size: int, levels: Floats | float) -> Mask:
    """Whether so many independent errors are too few for a conformal interval, which at 95% takes 19."""
    return np.asarray((size + 1) * levels - 1e-9 > size)


def conformal_quantiles(scores: Floats, levels: Floats) -> Floats:
    """The ⌈(n + 1)·level⌉-th smallest score.

    Where n is too small for there to be one, Student's t stands in, though never below the largest score.
    """
    ordered = np.append(0.0, np.sort(scores))
    rank = np.ceil((len(scores) + 1) * levels - 1e-9).astype(int)
    beyond = stats.t.ppf((1 + levels.clip(0, 0.9999)) / 2, len(scores)) * np.sqrt(np.mean(scores**2))
    quantiles: Floats = np.where(
        rank > len(scores), np.maximum(beyond, ordered[-1]), ordered[rank.clip(0, len(scores))]
    )
    return quantiles


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """Known `rows`, the `values` predicted for them while they were held out, and each one's `fold`.

    `groups` has a line for each thing that was held out whole, such as the dataset, with each row's group.
    The rows of a group err together.
    """

    rows: Design
    values: Floats
    fold: Ints
    groups: Ints

    def take(self, chosen: Mask) -> "HeldOutPredictions":
        return HeldOutPredictions(
            self.rows.take(chosen), self.values[chosen], self.fold[chosen], self.groups[:, chosen]
        )

    def conformal(self, asked: Design, values: Floats, levels: Floats) -> Bounds:
        """Cross-validated conformal intervals around the `values` predicted for the asked rows.

        Where the groups are too few for a level, the intervals also allow for one unlike any of them.
        """
        errors = self.rows.y - self.values
        margin = self._margins(asked, values, np.abs(errors), levels)
        if len(self.groups) and (few := too_few(min(map(_distinct, self.groups)), levels)).any():
            shift, rest = group_shifts(errors, self.groups, levels[few])
            widened = np.hypot(shift[:, None], self._margins(asked, values, np.abs(rest), levels[few]))
            margin[few] = np.maximum(margin[few], widened)
        return (values - margin).clip(*asked.limits), (values + margin).clip(*asked.limits)

    def _margins(self, asked: Design, values: Floats, errors: Floats, levels: Floats) -> Floats:
        """Half-widths, as levels × asked rows: a quantile of the scaled errors, times the row's own scale."""
        seen, new = self._scales(asked, values, errors)
        reach = conformal_quantiles(errors / seen, levels)
        if len(self.groups):
            reach = reach * few_groups_factor(errors / seen, self.fold, levels)
        return reach[:, None] * new

    def _scales(self, asked: Design, values: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """How large an error to expect in each known and each asked row, up to a constant.

        A ridge regression of the log error on the factors, the numbers and the predicted value. A known
        row's scale comes from the other folds, so that it is no better informed than an asked row's.
        """
        size, folds = len(self.rows), np.unique(self.fold)
        if size < _ROWS_FOR_SCALES or len(folds) < 2 or not errors.any():
            return np.ones(size), np.ones(len(asked))
        # The predicted value enters as a factor with six bands of equal count. `table` is rows × inputs.
        edges = np.quantile(self.values, np.linspace(0, 1, 7)[1:-1])
        band = np.searchsorted(edges, np.append(self.values, values))
        factors = [*np.concatenate((self.rows.codes, asked.codes)).T, band]
        parts = [np.eye(factor.max() + 1)[factor] for factor in factors if factor.max() < _MOST_LEVELS]
        table = np.hstack([*parts, standardised(self.rows, asked)])
        seen, new = np.split(table - table[:size].mean(axis=0), [size])
        # The offset keeps errors near zero from dominating the logarithm.
        target = np.log(errors + 0.2 * errors.mean())
        target -= target.mean()
        inputs = seen.copy()
        if len(self.groups):
            # Holding out good groups lowers their fold's predictions. A new group's show no such thing, so
            # only differences within a fold are learnt from.
            for own in self.fold == folds[:, None]:
                inputs[own] -= inputs[own].mean(axis=0)
        gram, moment = inputs.T @ inputs + _RIDGE * np.eye(seen.shape[1]), inputs.T @ target
        left_out = np.zeros(size)
        # Refit without each fold by taking its rows out of the normal equations.
        for own in self.fold == folds[:, None]:
            rows = inputs[own]
            left_out[own] = seen[own] @ np.linalg.solve(gram - rows.T @ rows, moment - rows.T @ target[own])
        expected = (new @ np.linalg.solve(gram, moment)).clip(left_out.min(), left_out.max())
        return np.exp(left_out), np.exp(expected)


def _distinct(group: Ints) -> int:
    return len(np.unique(group))


def group_shifts(errors: Floats, groups: Ints, levels: Floats) -> tuple[Floats, Floats]:
    """How far a new group may lie off as a whole, at each level, and the errors without their groups' means.

    A group's mean error is one observation, however many rows share it, so the reach is that of Student's t
    on those means. Reaches for independent parts add up as squares.
    """
    squares, tail = np.zeros(len(levels)), (1 + levels.clip(0, 0.9999)) / 2
    for group in groups:
        own, means = group_means(errors, group, np.unique(group))
        squares += stats.t.ppf(tail, max(len(means) - 1, 1)) ** 2 * np.mean(means**2)
        errors = errors - own
    return np.sqrt(squares), errors


def few_groups_factor(scores: Floats, fold: Ints, levels: Floats) -> Floats:
    """How much to widen at each level, since a few groups tell less than their many rows suggest.

    It is Student's t over the normal quantile, with Satterthwaite's degrees of freedom for the mean of
    the folds' squared scores. Where the folds agree, it is close to 1.
    """
    squares = np.array([np.mean(scores[fold == number] ** 2) for number in np.unique(fold)])
    spread = squares.var(ddof=1) / len(squares) if len(squares) > 1 else np.inf
    if not spread:
        return np.ones(len(levels))
    tail = (1 + levels.clip(0.01, 0.99)) / 2
    return np.asarray(stats.t.ppf(tail, max(2 * squares.mean() ** 2 / spread, 2)) / stats.norm.ppf(tail))


def percentiles(replicates: Floats, levels: Floats) -> Bounds:
    """Percentile intervals from bootstrap predictions, which are replicates × rows."""
    low, high = np.quantile(replicates, [(1 - levels) / 2, (1 + levels) / 2], axis=0)
    return low, high


@dataclass(frozen=True, eq=False)
class Calibration:
    """How often intervals held the truth.

    `coverage` and the mean `width` are at the level asked for. `curve` is the coverage at each of `LEVELS`,
    and `error` its mean distance from them.
    """

    coverage: float
    width: float
    curve: Floats

    @classmethod
    def of(cls, truth: Floats, bounds: Bounds) -> "Calibration":
        """`bounds` are at `LEVELS` and, last, at the level asked for. An end counts as inside."""
        low, high = bounds
        covered = ((low <= truth) & (truth <= high)).mean(axis=1)
        return cls(float(covered[-1]), float((high - low)[-1].mean()), covered[:-1])

    @property
    def error(self) -> float:
        return float(np.abs(self.curve - LEVELS).mean())
