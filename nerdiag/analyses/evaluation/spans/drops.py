"""Whether a system scores lower than a baseline by more than chance: a paired randomisation test.

If the two are equally good, it is chance which of a document's two outputs came from which. So the test
swaps the outputs of random documents, and counts how often that gives a drop as large as the real one.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.bootstrap import ratio
from nerdiag.corpus.arrays import Floats

FALSE_ALARMS = 0.05
"""The most that the chance may be of failing any test of one run, if nothing has dropped."""
POWER = 0.8
"""How often a drop must be caught to be called detectable."""

_SWAPS = 10_000
# With many tests, each is held to a small p, which takes more swaps to tell from a larger one.
_SWAPS_FOR_EACH_TEST = 400
_ROUNDING = 1e-12
_CELLS_AT_ONCE = 2_000_000


class Drop(NamedTuple):
    """`p` is one-sided. `detectable` is None where swapping changes nothing."""

    p: float
    detectable: float | None


def score_of(measure: str, counts: Floats, gold: float) -> Floats:
    """From (correct, predicted) along the last axis. NaN where it is undefined."""
    correct, predicted = counts[..., 0], counts[..., 1]
    if measure == "f1":
        return ratio(2 * correct, predicted + gold)
    return ratio(correct, predicted if measure == "precision" else gold)


def drop_of(measure: str, system: Floats, baseline: Floats, gold: float, tests: int, seed: int) -> Drop:
    """Test one measure, of so many `tests`. `system` and `baseline` are units × (correct, predicted)."""
    ours, theirs, changes = system.sum(axis=0), baseline.sum(axis=0), baseline - system
    changes = changes[changes.any(axis=1)]
    moved = np.concatenate(list(_moved(changes, max(_SWAPS, _SWAPS_FOR_EACH_TEST * tests), seed)))
    scores = np.nan_to_num(score_of(measure, np.stack((theirs - moved, ours + moved)), gold))
    drops = scores[0] - scores[1]
    sure = NormalDist().inv_cdf(1 - FALSE_ALARMS / tests) + NormalDist().inv_cdf(POWER)
    detectable = float(sure * drops.std()) if np.ptp(drops) > _ROUNDING else None
    return Drop(float((drops >= drops[0] - _ROUNDING).mean()), detectable)


def _moved(changes: Floats, swaps: int, seed: int) -> Iterator[Floats]:
    """What each way of swapping adds to the system's counts. The first swaps nothing.

    Few units are swapped in every way. Of many, those with the same change are drawn together.
    """
    if 2 ** len(changes) <= swaps:
        yield (np.arange(2 ** len(changes))[:, None] >> np.arange(len(changes)) & 1) @ changes
        return
    kinds, units = np.unique(changes, axis=0, return_counts=True)
    random, step = np.random.default_rng(seed), max(_CELLS_AT_ONCE // len(kinds), 1)
    yield np.zeros((1, 2))
    for done in range(1, swaps, step):
        yield random.binomial(units, 0.5, (min(step, swaps - done), len(kinds))) @ kinds


def holm(p: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, which hold for the tests together however these depend on each other."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(np.asarray(p)[order] * np.arange(len(p), 0, -1))
    return [min(float(value), 1.0) for value in adjusted]


def fewest_units(tests: int) -> int:
    """On fewer units than this, even losing every span is not significant."""
    return math.ceil(math.log2(tests / FALSE_ALARMS))
