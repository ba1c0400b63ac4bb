"""F1 and Cohen's kappa for each pair of annotators, and their unweighted means over the pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from nerdiag.analyses.agreement.counts.ratings import Ratings
from nerdiag.analyses.agreement.counts.shared_text import SharedText
from nerdiag.analyses.agreement.counts.spans import SpanVotes
from nerdiag.analyses.agreement.measures.nominal import Coincidences
from nerdiag.analyses.bootstrap import Resampling, ratio
from nerdiag.corpus.arrays import Floats, Ints, counts, distinct, pairs_within

# Recomputing takes dense arrays of pairs × replicates. Past this, replicates are approximated.
MAX_RECOMPUTED_PAIRS = 300
_ROWS_AT_ONCE = 400_000


class PairMeasure(Protocol):
    """A measure of each pair, held as sparse tables of pairs × bundles."""

    @property
    def size(self) -> Any:
        """Pairs × bundles: how many spans or tokens the pair was compared on."""

    @property
    def values(self) -> Floats: ...

    def series(self, resampling: Resampling) -> Floats: ...

    def influence(self) -> Any:
        """Pairs × bundles: the derivative of the pair's value by the bundle's weight."""


@dataclass(frozen=True, eq=False)
class PairF1:
    """Each pair's exact F1: 2 · matches / (spans of a + spans of b). Undefined if neither has a span.

    `matched` is the numerator and `size` the denominator, both as pairs × bundles.
    """

    size: Any
    matched: Any

    @cached_property
    def values(self) -> Floats:
        return ratio(self.matched.sum(axis=1), self.size.sum(axis=1))

    def series(self, resampling: Resampling) -> Floats:
        return ratio(resampling.series(self.matched), resampling.series(self.size))

    def influence(self) -> Any:
        return scaled(self.matched - scaled(self.size, self.values), ratio(1, self.size.sum(axis=1)))


@dataclass(frozen=True, eq=False)
class PairCounts:
    """The spans of each pair's `a` and `b` in the text that both read, and the tables of their exact F1."""

    of_a: Ints
    of_b: Ints
    f1: PairF1

    @classmethod
    def of(cls, votes: SpanVotes, sharing: SharedText, bundle: Ints, bundles: int) -> "PairCounts":
        """`bundle` has the bundle of each distinct span."""
        pair_totals, shape = votes.pair_totals(bundle, bundles), (sharing.pairs, bundles)
        pairs = [sharing.pair_of(met.author, met.other) for met in pair_totals]
        tables = (
            sparse.csr_array((met.spans.astype(np.float64), (pair, met.group)), shape=shape)
            for met, pair in zip(pair_totals, pairs, strict=True)
        )
        compared = pair_totals[0]
        by_a = compared.author < compared.other
        of_a, of_b = (counts(pairs[0], compared.spans * side, sharing.pairs) for side in (by_a, ~by_a))
        return cls(of_a, of_b, PairF1(*tables))


@dataclass(frozen=True, eq=False)
class PairKappa:
    """Each pair's Cohen's kappa: (p_o − p_e) / (1 − p_e) (Cohen 1960).

    It is undefined if both annotators gave every item one and the same value.

    `size` and `agreed` (pairs × bundles) count the items, and those rated alike. `first` and `second` (cells
    × bundles) count each annotator's ratings, where a cell is a (pair, value). Multiplying by `owner` (pairs
    × cells) sums cells into pairs.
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
        # n² · p_e. The formula is multiplied through by n², so that only counts are needed.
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
        # The quotient rule on `_kappa`. Here `chance` is the derivative of n² · p_e.
        chance = self.owner @ (scaled(self.first, second) + scaled(self.second, first))
        change = (
            scaled(self.size, agreed - 2 * self.values * size)
            + scaled(self.agreed, size)
            - scaled(chance, 1 - self.values)
        )
        return scaled(change, ratio(1, size**2 - self.owner @ (first * second)))


def pair_kappas(ratings: Ratings, subsets: Sequence[Any], sharing: SharedText) -> list[PairKappa]:
    """The pairs' kappas on each subset of the items, given as a table of rating patterns × bundles."""
    values = len(ratings.values)
    # In batches, since m raters make m(m − 1)/2 rows for each pattern.
    work = np.cumsum(ratings.raters * (ratings.raters - 1) // 2) // _ROWS_AT_ONCE
    found, parts = [], []
    for rows in np.split(np.arange(len(ratings.owner)), np.flatnonzero(np.diff(work[ratings.owner])) + 1):
        cells, sides = _pair_votes(ratings, rows, sharing)
        found.append(cells)
        parts.append([[side @ items for side in sides] for items in subsets])
    # A (pair, value) can occur in several batches, and `merge` adds those rows up.
    cells, cell = distinct(np.concatenate(found), sharing.pairs * values)
    merge, owner = _summing(cell, len(cells)), _summing(cells // values, sharing.pairs)
    kappas = []
    for batches in zip(*parts, strict=True):
        first, second, agreed = (merge @ sparse.vstack(side) for side in zip(*batches, strict=True))
        kappas.append(PairKappa(owner @ first, owner @ agreed, first, second, owner))
    return kappas


def _pair_votes(ratings: Ratings, rows: Ints, sharing: SharedText) -> tuple[Ints, list[Any]]:
    """The cells of (pair, value) that occur in these rows of the ratings, and three tables.

    Each is cells × patterns, with a 1 where the pair's first annotator gave the value, where the second did,
    and where both did.
    """
    one, other = (rows[side] for side in pairs_within(ratings.owner[rows]))
    values, pair = len(ratings.values), sharing.pair_of(ratings.layer[one], ratings.layer[other])
    sides = np.concatenate([pair * values + ratings.value[side] for side in (one, other)])
    cells, cell = distinct(sides, sharing.pairs * values)
    (first, second), pattern = np.split(cell, 2), ratings.owner[one]
    shape = len(cells), len(ratings.raters)
    places = (first, pattern), (second, pattern), (first[first == second], pattern[first == second])
    return cells, [sparse.csr_array((np.ones(len(where[0])), where), shape=shape) for where in places]


def _summing(group: Ints, groups: int) -> Any:
    """Multiplied with a table, this sums its rows by group."""
    return sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), shape=(groups, len(group)))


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
    # Pairs × bundles. Each defined pair has a weight of 1, spread evenly over the bundles that it has.
    share = scaled(present, ratio(defined, present.sum(axis=1)))
    if len(values) <= MAX_RECOMPUTED_PAIRS:
        series = measure.series(resampling)
        drawn = np.where(np.isnan(series), 0, resampling.series(share))
        mean = ratio(np.nansum(series * drawn, axis=0), drawn.sum(axis=0))
    else:
        top = (scaled(share, values) + measure.influence()).sum(axis=0)
        mean = np.minimum(ratio(top @ resampling.weights, share.sum(axis=0) @ resampling.weights), 1)
    mean[0] = values[defined].mean()
    return mean


def scaled(table: Any, factors: Floats) -> Any:
    """Each row times its factor. An undefined factor empties the row."""
    return sparse.diags_array(np.nan_to_num(factors)) @ table
