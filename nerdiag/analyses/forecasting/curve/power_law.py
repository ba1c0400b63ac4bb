"""Extending a learning curve: the error, 1 − F1, falls as a power of the training size."""

import numpy as np

from nerdiag.analyses.bootstrap import ratio
from nerdiag.corpus.arrays import Floats

_REPLICATES = 1000
# A power law holds only roughly, so each replicate's slope is also off by about this share.
_SLOPE_ERROR = 0.2
# Keeps the logarithm finite at an F1 of 1.
_LEAST_ERROR = 1e-3


def f1_of(counts: Floats) -> Floats:
    """F1 from counts whose last axis is (twice the matches, gold plus predicted). NaN without spans."""
    return ratio(counts[..., 0], counts[..., 1])


def extend(sizes: Floats, f1: Floats, wanted: Floats, steepness: Floats | float = 1.0) -> Floats:
    """F1 at the `wanted` sizes, for each curve on the last axis of `f1`.

    The line through log(1 − F1) against log size is fitted with weights that grow with the size, since
    the smallest runs are the noisiest and the furthest from the question. It never slopes the wrong
    way. `steepness` multiplies its slope beyond the last measured size.
    """
    x, y = np.log(sizes / sizes[-1]), np.log(np.maximum(1 - f1, _LEAST_ERROR))
    weights = sizes / sizes.sum()
    centred = x - weights @ x
    slope = np.minimum(y @ (weights * centred) / (weights @ centred**2), 0)
    at_last = y @ weights - slope * (weights @ x)
    ahead = np.log(wanted / sizes[-1])
    return np.asarray(1 - np.exp(at_last[..., None] + (slope * steepness)[..., None] * ahead)).clip(0, 1)


def resampled(counts: Floats, random: np.random.Generator) -> Floats:
    """Bootstrap F1 curves, as replicates × sizes, from counts of runs × sizes × units × 2.

    Both the runs and the test units are drawn with replacement.
    """
    runs, units = (
        random.multinomial(size, np.full(size, 1 / size), _REPLICATES) for size in counts.shape[0:3:2]
    )
    return f1_of(np.einsum("br,bu,rsuc->bsc", runs, units, counts, optimize=True))


def extend_replicates(sizes: Floats, curves: Floats, wanted: Floats, random: np.random.Generator) -> Floats:
    """`extend` for each replicate's curve, with a random error in its slope."""
    return extend(sizes, curves, wanted, np.exp(_SLOPE_ERROR * random.standard_normal(len(curves))))
