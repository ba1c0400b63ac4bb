"""Extending a learning curve: the error, 1 − F1, falls as a power of the training size."""

import numpy as np

from nerdiag.corpus.arrays import Floats

_REPLICATES = 1000
_BEND = 0.2
_LEAST_ERROR = 1e-3


def f1_of(counts: Floats) -> Floats:
    """From (twice the matches, gold plus predicted) on the last axis. NaN where there is no span."""
    undefined = np.full(counts.shape[:-1], np.nan)
    return np.asarray(np.divide(counts[..., 0], counts[..., 1], out=undefined, where=counts[..., 1] > 0))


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
    """Curves from `counts[run, size, unit]`, with the runs and the test units drawn with replacement."""
    runs, units = (
        random.multinomial(size, np.full(size, 1 / size), _REPLICATES) for size in counts.shape[0:3:2]
    )
    return f1_of(np.einsum("br,bu,rsuc->bsc", runs, units, counts, optimize=True))


def extend_replicates(sizes: Floats, curves: Floats, wanted: Floats, random: np.random.Generator) -> Floats:
    """As `extend`, but a power law holds only roughly: each slope is also off by about a fifth."""
    return extend(sizes, curves, wanted, np.exp(_BEND * random.standard_normal(len(curves))))
