"""Bootstrap confidence intervals, computed from tables of counts.

* A *unit* is what is drawn with replacement: a document or a sentence.
* A *bundle* is one unit, or in a large corpus a random group of units that are drawn together.
* A *cell* is one quantity that is summed over units, such as the matches of one label.
* A *series* is an array whose last axis holds the observed value and then one value for each replicate, with
  NaN for undefined. A formula written once over series gives the figure and its interval together.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nerdiag.core.errors import InputError
from nerdiag.corpus.arrays import Floats, Ints, sums

LEVEL = 0.95
# With fewer documents than this to draw from, an analysis resamples sentences instead.
MIN_DOCUMENTS = 20
# Caps the weight matrix, so that the cost of an interval stops growing with the corpus.
MAX_BUNDLES = 2000
# A table that is fuller than this is multiplied as a dense array.
_DENSE_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval. `reason` says why `value` is None."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high, "reason": self.reason}


@dataclass(frozen=True, eq=False)
class Resampling:
    """The bootstrap's draws, shared by every measure of one analysis.

    `bundle` (units) gives each unit's bundle. `weights` (bundles × 1 + replicates) says how often each
    replicate drew each bundle. Its first column is all ones, and so gives the observed value.
    """

    bundle: Ints
    weights: Floats

    @classmethod
    def of(cls, units: int, replicates: int, seed: int) -> "Resampling":
        """Draw units with replacement. A single unit gives no replicates.

        Past MAX_BUNDLES, units are dealt at random into that many bundles, which are drawn instead. Sums
        of independent units are independent too, so the intervals are as valid and their cost stops growing.
        """
        if replicates < 0 or seed < 0:
            raise InputError("The number of replicates and the seed cannot be negative.", code="bad-option")
        size = min(units, MAX_BUNDLES)
        if not replicates or units < 2:
            return cls(np.arange(units) % MAX_BUNDLES, np.ones((size, 1)))
        random = np.random.default_rng(seed)
        bundle = np.arange(units) if units == size else random.permutation(units) % size
        drawn = np.ones((1 + replicates, size), dtype=np.int16)
        for replicate in drawn[1:]:
            replicate[:] = np.bincount(random.integers(size, size=size), minlength=size)
        return cls(bundle, drawn.T.astype(np.float64, order="C"))

    @property
    def replicates(self) -> int:
        return int(self.weights.shape[1]) - 1

    def table(self, unit: Ints, cell: Ints, amount: ArrayLike, cells: int) -> Any:
        """A sparse table of cells × bundles, to which entry i adds `amount[i]` at `cell[i]` and `unit[i]`."""
        from scipy import sparse

        amounts = np.broadcast_to(np.asarray(amount, dtype=np.float64), unit.shape)
        shape = (cells, len(self.weights))
        # With more entries than places, summing into a dense array first takes no more memory.
        if shape[0] * shape[1] <= len(unit):
            dense = sums(cell * shape[1] + self.bundle[unit], amounts, shape[0] * shape[1])
            return sparse.csr_array(dense.reshape(shape))
        return sparse.csr_array((amounts, (cell, self.bundle[unit])), shape=shape)

    def series(self, table: Any) -> Floats:
        """Resample a table of cells × bundles, giving cells × (1 + replicates)."""
        dense = table.nnz > _DENSE_SHARE * table.shape[0] * table.shape[1]
        return np.asarray((table.toarray() if dense else table) @ self.weights)

    def totals(self, unit: Ints, cell: Ints, amount: ArrayLike, cells: int) -> Floats:
        """For each cell, the series of its summed amounts."""
        if not self.replicates:
            return sums(cell, np.broadcast_to(amount, unit.shape), cells)[:, None]
        return self.series(self.table(unit, cell, amount, cells))

    def total(self, unit: Ints, amount: ArrayLike) -> Floats:
        """The series of the summed amounts."""
        series: Floats = self.totals(unit, np.zeros_like(unit), amount, 1)[0]
        return series

    def estimate(self, series: Floats, reason: str) -> Estimate:
        """Summarise one series. `reason` is kept only if the value is undefined."""
        columns = summarise(series, len(self.bundle))
        value, low, high = (None if np.isnan(column[0]) else float(column[0]) for column in columns)
        return Estimate(value, low, high, reason if value is None else None)

    def undefined(self) -> Floats:
        """A series that is NaN throughout."""
        return np.full(self.weights.shape[1], np.nan)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """`top / bottom`, and NaN where the bottom is zero."""
    above, below = np.broadcast_arrays(np.asarray(top, np.float64), np.asarray(bottom, np.float64))
    quotient: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below != 0)
    return quotient


def summarise(series: Floats, units: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The (value, low, high) of each series, from the replicates in which it is defined.

    `units` is how many units each series rests on. With few, plain percentiles lie too close together (they
    held the true value 91% of the time at 20 documents), so they are moved outwards as Student's t would be:
    the expanded percentile interval. The ends are NaN with fewer than two defined replicates.
    """
    rows = np.atleast_2d(series)
    # `ordered` is series × replicates. NaN sorts to the end, so `last` is each row's last defined column.
    value, ordered = rows[:, 0], np.sort(rows[:, 1:], axis=1)
    last = np.count_nonzero(~np.isnan(ordered), axis=1) - 1
    known = np.flatnonzero((last > 0) & ~np.isnan(value))
    low, high = np.full((2, len(rows)), np.nan)
    if not len(known):
        return value, low, high
    from scipy import special

    size = np.maximum(np.broadcast_to(units, len(rows))[known], 2)
    # The share cut from each end: Φ(√(n / (n − 1)) · t), where t is Student's 2.5% quantile for n units.
    tail = special.ndtr(np.sqrt(size / (size - 1)) * special.stdtrit(size - 1, (1 - LEVEL) / 2))
    for end, share in ((low, tail), (high, 1 - tail)):
        # A linear quantile, at a different level for each row.
        fraction, whole = np.modf(share * last[known])
        below, above = (ordered[known, np.minimum(whole.astype(np.int64) + i, last[known])] for i in (0, 1))
        end[known] = below + fraction * (above - below)
    return value, low, high
