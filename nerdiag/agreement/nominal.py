"""Krippendorff's nominal alpha and Fleiss' kappa, from per-unit sums."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nerdiag.agreement.bootstrap import Resampling, ratio
from nerdiag.agreement.matching import distinct
from nerdiag.agreement.ratings import Ratings
from nerdiag.corpus.arrays import Floats, Ints, expand_ranges

_LIBRARY_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Coincidences:
    """`ratings` is n, `disagreement` is n·D_o, and `squares` is Σ n_c² over the values c."""

    ratings: Floats
    disagreement: Floats
    squares: Floats

    @property
    def alpha(self) -> Floats:
        """1 − D_o / D_e (Krippendorff 2004). Undefined if there are no items, or only one value."""
        return 1 - ratio(self.disagreement * (self.ratings - 1), self.ratings**2 - self.squares)

    @property
    def fleiss_kappa(self) -> Floats:
        """Fleiss 1971, and Scott's pi for two raters. It holds only if all items have as many ratings."""
        return 1 - ratio(self.disagreement * self.ratings, self.ratings**2 - self.squares)

    @property
    def observed(self) -> Floats:
        """The chance that two ratings of one item are the same."""
        return 1 - ratio(self.disagreement, self.ratings)


def overall(ratings: Ratings, unit: Ints, resampling: Resampling) -> Coincidences:
    """`unit` is each item's resampling unit."""
    item, value, count = ratings.counts
    totals = resampling.totals(unit[item], value, count * ratings.weight[item], len(ratings.values))
    disagreement = resampling.total(unit, _disagreement(ratings))
    return Coincidences(totals.sum(axis=0), disagreement, (totals**2).sum(axis=0))


def by_group(ratings: Ratings, group: Ints, groups: int) -> Coincidences:
    """The observed sums within each group of items."""
    (item, value, count), size = ratings.counts, len(ratings.values)
    cells, cell = distinct(group[item] * size + value, groups * size)
    totals = np.bincount(cell, count * ratings.weight[item])
    return Coincidences(
        sums(cells // size, totals, groups),
        sums(group, _disagreement(ratings), groups),
        sums(cells // size, totals**2, groups),
    )


def by_label(ratings: Ratings, unit: Ints, resampling: Resampling, labels: int) -> Coincidences:
    """For each label, the sums for the question "does the item carry this label?"."""
    item, value, count = ratings.counts
    bounds = np.cumsum([0, *map(len, ratings.values)])
    members = np.array([label for labels in ratings.values for label in labels], dtype=np.int64)
    owner, member = expand_ranges(bounds[value], bounds[value + 1])
    cells, cell = distinct(item[owner] * labels + members[member], len(ratings.weight) * labels)
    item, label, yes = cells // max(labels, 1), cells % max(labels, 1), np.bincount(cell, count[owner])
    raters, weight = ratings.raters[item], ratings.weight[item]
    everything = resampling.total(unit, ratings.raters * ratings.weight)
    given = resampling.totals(unit[item], label, yes * weight, labels)
    split = resampling.totals(unit[item], label, 2 * yes * (raters - yes) / (raters - 1) * weight, labels)
    return Coincidences(np.broadcast_to(everything, given.shape), split, given**2 + (everything - given) ** 2)


def mention_alpha(ratings: Ratings, unit: Ints, resampling: Resampling) -> Floats:
    """The `krippendorff` package gives the value wherever its items × values² array is small."""
    series = overall(ratings, unit, resampling).alpha
    shape = len(ratings.weight), len(ratings.values)
    if not np.isnan(series[0]) and shape[0] * shape[1] ** 2 <= _LIBRARY_CELLS:
        import krippendorff

        item, value, count = ratings.counts
        table = np.zeros(shape, dtype=np.int64)
        table[item, value] = count
        series[0] = krippendorff.alpha(value_counts=table, level_of_measurement="nominal")
    return series


def sums(group: Ints, amount: ArrayLike, groups: int) -> Floats:
    return np.bincount(group, amount, groups).astype(np.float64, copy=False)


def _disagreement(ratings: Ratings) -> Floats:
    item, _, count = ratings.counts
    raters = ratings.raters
    return (raters**2 - sums(item, count**2, len(raters))) / (raters - 1) * ratings.weight
