"""Krippendorff's nominal alpha and Fleiss' kappa, from the sums of the coincidence matrix.

Throughout, `items` is the table of rating patterns × bundles that `Ratings.table` gives.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nerdiag.analyses.agreement.counts.ratings import Ratings
from nerdiag.analyses.bootstrap import Resampling, ratio
from nerdiag.corpus.arrays import Floats, Ints, bounds_of

# The `krippendorff` package builds an array of items × values², so it is used only up to this size.
_LIBRARY_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Coincidences:
    """The three sums of a coincidence matrix that alpha and Fleiss' kappa need.

    `ratings` is the number of ratings n, `disagreement` is n·D_o, and `squares` is Σ n_c² over the values c.
    """

    ratings: Floats
    disagreement: Floats
    squares: Floats

    @property
    def alpha(self) -> Floats:
        """1 − D_o / D_e (Krippendorff 2004). Undefined if there are no items, or only one value."""
        return 1 - ratio(self.disagreement * (self.ratings - 1), self.ratings**2 - self.squares)

    @property
    def fleiss_kappa(self) -> Floats:
        """(P − P_e) / (1 − P_e) (Fleiss 1971), which is Scott's pi for two raters.

        It is undefined where alpha is. The caller must check that all items have equally many ratings.
        """
        return 1 - ratio(self.disagreement * self.ratings, self.ratings**2 - self.squares)

    @property
    def observed(self) -> Floats:
        """The chance that two ratings of one item are the same."""
        return 1 - ratio(self.disagreement, self.ratings)


def overall(ratings: Ratings, items: sparse.csr_array, resampling: Resampling) -> Coincidences:
    """The sums over all items, as bootstrap series."""
    # n_c, as values × series.
    totals = resampling.series(ratings.votes.T @ items)
    disagreement = _disagreement(ratings) @ items @ resampling.weights
    return Coincidences(totals.sum(axis=0), disagreement, (totals**2).sum(axis=0))


def by_group(ratings: Ratings, group: Ints, groups: int) -> Coincidences:
    """The sums within each group of items, such as a document, without replicates."""
    where, shape = (group, ratings.pattern), (groups, len(ratings.raters))
    items = sparse.csr_array((ratings.weight.astype(np.float64), where), shape=shape)
    totals = items @ ratings.votes
    return Coincidences(totals.sum(axis=1), items @ _disagreement(ratings), totals.power(2).sum(axis=1))


def by_label(ratings: Ratings, items: sparse.csr_array, resampling: Resampling, labels: int) -> Coincidences:
    """For each label, the sums for the question "does the item carry this label?"."""
    members = np.array([label for value in ratings.values for label in value], dtype=np.int64)
    bounds = bounds_of(np.array([len(value) for value in ratings.values]))
    carries = sparse.csr_array((np.ones(len(members)), members, bounds), shape=(len(ratings.values), labels))
    # Labels × patterns: how many raters gave the label. `split` is the n·D_o of that yes-or-no vote.
    yes = (ratings.votes @ carries).T.tocsr()
    split, raters = yes.copy(), ratings.raters[yes.indices]
    split.data *= 2 * (raters - yes.data) / (raters - 1)
    everything, given = ratings.raters @ items @ resampling.weights, resampling.series(yes @ items)
    return Coincidences(
        np.broadcast_to(everything, given.shape),
        resampling.series(split @ items),
        given**2 + (everything - given) ** 2,
    )


def mention_alpha(ratings: Ratings, items: sparse.csr_array, resampling: Resampling) -> Floats:
    """Nominal alpha as a series. On small data the observed value comes from the `krippendorff` package."""
    series = overall(ratings, items, resampling).alpha
    if not np.isnan(series[0]) and len(ratings.pattern) * len(ratings.values) ** 2 <= _LIBRARY_CELLS:
        import krippendorff

        table = ratings.votes.toarray().astype(np.int64)[ratings.pattern]
        series[0] = krippendorff.alpha(value_counts=table, level_of_measurement="nominal")
    return series


def _disagreement(ratings: Ratings) -> Floats:
    """For each pattern, what one item adds to n·D_o: its ordered pairs of unequal ratings / (raters − 1)."""
    unequal: Floats = (ratings.raters**2 - ratings.votes.power(2).sum(axis=1)) / (ratings.raters - 1)
    return unequal
