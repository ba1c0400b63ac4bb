"""Prediction intervals, and how often they hold the truth."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from nerdiag.corpus.arrays import Floats
from nerdiag.forecasting.design import Design, standardised

LEVELS = np.linspace(0, 1, 21)
"""The points of a reliability diagram."""

_ROWS_FOR_SCALES = 150
_MOST_LEVELS = 60
_RIDGE = 20.0

Bounds = tuple[Floats, Floats]
"""Lower and upper ends, with a row for each level and a column for each prediction."""


def conformal_quantiles(scores: Floats, levels: Floats) -> Floats:
    """The ⌈(n + 1)·level⌉-th smallest score.

    Where n is too small for there to be one, Student's t stands in, though never below the largest score.
    """
    ordered = np.append(0.0, np.sort(scores))
    rank = np.ceil((len(scores) + 1) * levels - 1e-9).astype(int)
    beyond = stats.t.ppf((1 + levels.clip(0, 0.9999)) / 2, len(scores)) * np.sqrt(np.mean(scores**2))
    return np.where(rank > len(scores), np.maximum(beyond, ordered[-1]), ordered[rank.clip(0, len(scores))])


def conformal(known: Design, held_out: Floats, asked: Design, values: Floats, levels: Floats) -> Bounds:
    """Intervals around `values`, from the errors of the `held_out` predictions for the known rows."""
    errors = np.abs(known.y - held_out)
    seen, new = _scales(known, asked, np.append(held_out, values), errors)
    reach = conformal_quantiles(errors / seen, levels)[:, None] * new
    return (values - reach).clip(*known.limits), (values + reach).clip(*known.limits)


def _scales(known: Design, asked: Design, predicted: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """How large an error to expect in each known and each asked row, up to a constant.

    A ridge regression of the log error on the factors, the numbers and the predicted value. A known
    row's scale leaves its own error out, so that it is no better informed than an asked row's.
    """
    size = len(known)
    if size < _ROWS_FOR_SCALES or not errors.any():
        return np.ones(size), np.ones(len(asked))
    band = np.searchsorted(np.quantile(predicted[:size], np.linspace(0, 1, 7)[1:-1]), predicted)
    factors = [*np.concatenate((known.codes, asked.codes)).T, band]
    parts = [sparse.eye_array(f.max() + 1, format="csr")[f] for f in factors if f.max() < _MOST_LEVELS]
    seen, new = np.split(np.hstack([sparse.hstack(parts).toarray(), standardised(known, asked)]), [size])
    target = np.log(errors + 0.2 * errors.mean())
    target -= target.mean()
    solved = np.linalg.inv(seen.T @ seen + _RIDGE * np.eye(seen.shape[1])) @ seen.T
    weights, leverage = solved @ target, np.einsum("ij,ji->i", seen, solved)
    left_out = (seen @ weights - leverage * target) / (1 - leverage)
    return np.exp(left_out), np.exp((new @ weights).clip(left_out.min(), left_out.max()))


def percentiles(replicates: Floats, levels: Floats) -> Bounds:
    """The central share of each column of bootstrap predictions."""
    return np.quantile(replicates, (1 - levels) / 2, axis=0), np.quantile(
        replicates, (1 + levels) / 2, axis=0
    )


@dataclass(frozen=True, eq=False)
class Calibration:
    """`curve` is the coverage at each of `LEVELS`, and `error` its mean distance from them."""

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
