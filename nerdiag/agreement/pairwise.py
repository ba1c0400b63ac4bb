"""F1 and Cohen's kappa for each pair of annotators, and their unweighted means over the pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from nerdiag.agreement.bootstrap import Resampling, ratio
from nerdiag.agreement.matching import distinct
from nerdiag.agreement.nominal import Coincidences
from nerdiag.agreement.ratings import Ratings
from nerdiag.agreement.sharing import Sharing
from nerdiag.corpus.arrays import Floats, Ints, Mask, pairs_within

MAX_RECOMPUTED_PAIRS = 300
_ROWS_AT_ONCE = 400_000


class PairMeasure(Protocol):
    """A measure of each pair, held as sparse tables of pairs × bundles."""

    @property
    def size(self) -> Any:
        """How much of each pair's material lies in each bundle."""

    @property
    def values(self) -> Floats: ...

    def series(self, resampling: Resampling) -> Floats: ...

    def influence(self) -> Any:
        """How each pair's value changes with each bundle's weight."""


@dataclass(frozen=True, eq=False)
class PairF1:
    """2 · matches / (spans of a + spans of b). Undefined if neither has a span."""

    size: Any
    matched: Any

    @cached_property
    def values(self) -> Floats:
        return ratio(self.matched.sum(axis=1), self.size.sum(axis=1))

    def series(self, resampling: Resampling) -> Floats:
        return ratio(resampling.series(self.matched), resampling.series(self.size))

    def influence(self) -> Any:
        return _scaled(self.matched - _scaled(self.size, self.values), ratio(1, self.size.sum(axis=1)))


@dataclass(frozen=True, eq=False)
class PairKappa:
    """(p_o − p_e) / (1 − p_e) (Cohen 1960). Undefined if both gave every item one and the same value.

    `first` and `second` count each side's values, in rows that `owner` sums into pairs.
    """

    size: Any
    agreed: Any
    first: Any
    second: Any
    owner: Any

    @cached_property
    def _totals(self) -> tuple[Floats, Floats, Floats, Floats]:
        size, agreed, first, second = (
            t.sum(axis=1) for t in (self.size, self.agreed, self.first, self.second)
        )
        return size, agreed, first, second

    def _kappa(self, size: Floats, agreed: Floats, first: Floats, second: Floats) -> Floats:
        chance = self.owner @ (first * second)
        return ratio(size * agreed - chance, size**2 - chance)

    @cached_property
    def values(self) -> Floats:
        return self._kappa(*self._totals)

    @property
    def coincidences(self) -> Coincidences:
        size, agreed, first, second = self._totals
        return Coincidences(2 * size, 2 * (size - agreed), self.owner @ (first + second) ** 2)

    def series(self, resampling: Resampling) -> Floats:
        return self._kappa(*map(resampling.series, (self.size, self.agreed, self.first, self.second)))

    def influence(self) -> Any:
        size, agreed, first, second = self._totals
        chance = self.owner @ (_scaled(self.first, second) + _scaled(self.second, first))
        change = (
            _scaled(self.size, agreed - 2 * self.values * size)
            + _scaled(self.agreed, size)
            - _scaled(chance, 1 - self.values)
        )
        return _scaled(change, ratio(1, size**2 - self.owner @ (first * second)))


def pair_kappas(
    ratings: Ratings, unit: Ints, sharing: Sharing, resampling: Resampling
) -> tuple[PairKappa, PairKappa]:
    """Over all items, and over those that someone marked."""
    marked, unmarked = (
        _pair_counts(ratings, items, unit, sharing, resampling) for items in (ratings.marked, ~ratings.marked)
    )
    values, pairs = len(ratings.values), sharing.pairs
    cells = np.unique(np.concatenate([batch.cells for batch in (*marked, *unmarked)]))
    where = (cells // values, np.arange(len(cells)))
    owner = sparse.csr_array((np.ones(len(cells)), where), shape=(pairs, len(cells)))

    def summed(batches: list[_Batch], part: int) -> Any:
        tables = [batch.tables[part].tocoo() for batch in batches]
        rows = [cells.searchsorted(batch.cells)[t.row] for batch, t in zip(batches, tables, strict=True)]
        where = np.concatenate(rows), np.concatenate([table.col for table in tables])
        amounts = np.concatenate([table.data for table in tables])
        return sparse.csr_array((amounts, where), shape=(len(cells), len(resampling.weights)))

    def kappa(batches: list[_Batch]) -> PairKappa:
        first, second, agreed = (summed(batches, part) for part in range(3))
        return PairKappa(owner @ first, owner @ agreed, first, second, owner)

    return kappa(marked + unmarked), kappa(marked)


class _Batch(NamedTuple):
    """For each (pair, value) in `cells` and each bundle: the first's items, the second's, and both's."""

    cells: Ints
    tables: list[Any]


def _pair_counts(
    ratings: Ratings, items: Mask, unit: Ints, sharing: Sharing, resampling: Resampling
) -> list[_Batch]:
    """In batches, since m raters make m(m − 1)/2 rows for each item."""
    rows, values, batches = np.flatnonzero(items[ratings.item]), len(ratings.values), []
    work = np.cumsum(ratings.raters * (ratings.raters - 1) // 2 * items) // _ROWS_AT_ONCE
    for part in np.split(rows, np.flatnonzero(np.diff(work[ratings.item[rows]])) + 1):
        one, other = (part[side] for side in pairs_within(ratings.item[part]))
        item, pair = ratings.item[one], sharing.pair_of(ratings.layer[one], ratings.layer[other])
        sides = np.concatenate([pair * values + ratings.value[side] for side in (one, other)])
        cells, cell = distinct(sides, sharing.pairs * values)
        (first, second), weight, at = np.split(cell, 2), ratings.weight[item], unit[item]
        counted = (first, weight), (second, weight), (first, weight * (first == second))
        batches.append(_Batch(cells, [resampling.table(at, side, n, len(cells)) for side, n in counted]))
    return batches


def mean_over_pairs(measure: PairMeasure, resampling: Resampling) -> Floats:
    """The unweighted mean over the pairs where the measure is defined.

    In a replicate, a pair counts as often as its units were drawn on average. Otherwise a pair with one
    document would count once however often that was drawn, and a crowd's interval would be too narrow.
    Past MAX_RECOMPUTED_PAIRS, a replicate's pair values are taken to first order in the weights.
    """
    values = measure.values
    defined = ~np.isnan(values)
    if not defined.any():
        return resampling.undefined()
    present = (measure.size > 0).astype(np.float64)
    share = _scaled(present, ratio(defined, present.sum(axis=1)))
    if len(values) <= MAX_RECOMPUTED_PAIRS:
        series = measure.series(resampling)
        drawn = np.where(np.isnan(series), 0, resampling.series(share))
        mean = ratio(np.nansum(series * drawn, axis=0), drawn.sum(axis=0))
    else:
        top = (_scaled(share, values) + measure.influence()).sum(axis=0)
        mean = np.minimum(ratio(top @ resampling.weights, share.sum(axis=0) @ resampling.weights), 1)
    mean[0] = values[defined].mean()
    return mean


def _scaled(table: Any, factors: Floats) -> Any:
    """Each row times its factor. An undefined factor empties the row."""
    return sparse.diags_array(np.nan_to_num(factors)) @ table
