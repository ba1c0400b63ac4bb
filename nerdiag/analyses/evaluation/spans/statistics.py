"""What the buckets' scores say: trend, spread, whether an attribute matters, and whether systems differ."""

import math

import numpy as np

from nerdiag.corpus.arrays import Floats


def ranks(values: Floats) -> Floats:
    """From 1 along the last axis. Ties share their mean rank."""
    own, others = values[..., :, None], values[..., None, :]
    ranked: Floats = (own > others).sum(axis=-1) + ((own == others).sum(axis=-1) + 1) / 2
    return ranked


def spearman(scores: Floats) -> float:
    """The rank correlation of scores with their order. NaN for fewer than two, or if all are equal."""
    if len(scores) < 2 or np.ptp(scores) == 0:
        return math.nan
    return float(np.corrcoef(ranks(scores), np.arange(len(scores)))[0, 1])


def friedman(scores: Floats) -> tuple[float, float]:
    """χ² and p for systems × buckets, with buckets as treatments and corrected for ties.

    NaN with fewer than two systems or buckets, or if every system scores the same in all buckets.
    """
    blocks, treatments = scores.shape
    if blocks < 2 or treatments < 2:
        return math.nan, math.nan
    centred = ranks(scores) - (treatments + 1) / 2
    if not centred.any():
        return math.nan, math.nan
    from scipy import special

    statistic = float((treatments - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum())
    return statistic, float(special.chdtrc(treatments - 1, statistic))


def paired_p(difference: Floats) -> float:
    """Two-sided p for a series of differences: twice the share of replicates on the rarer side of zero."""
    replicates = difference[1:][~np.isnan(difference[1:])]
    if not len(replicates):
        return math.nan
    rarer = min(int((replicates <= 0).sum()), int((replicates >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(replicates) + 1))
