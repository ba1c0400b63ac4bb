"""A conditional logit with a normal prior: a softmax over each site's rows, whose weights can be learnt."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from nerdiag.analyses.consensus.site_options import softmax
from nerdiag.corpus.arrays import Floats, Ints, bounds_of, group_members


@dataclass(frozen=True, eq=False)
class Logit:
    """Site s has the rows `bounds[s]:bounds[s + 1]`, which score `default + features @ learnt`.

    Each learnt weight has a standard normal prior, so a feature's scale says how far it may move a score.
    """

    bounds: Ints
    default: Floats
    features: sparse.csr_array

    def rows(self, sites: Ints) -> tuple[Ints, Ints]:
        """The rows of some sites, and the bounds of each site among them."""
        return group_members(self.bounds, sites)[1], bounds_of(self.bounds[sites + 1] - self.bounds[sites])

    def chances(self, sites: Ints, learnt: Floats) -> Floats:
        """For each of the sites' `rows`."""
        rows, bounds = self.rows(sites)
        return softmax(self.default[rows] + self.features[rows] @ learnt, bounds)

    def learn(self, sites: Ints, answers: Ints, counted: Floats) -> Floats:
        """The maximum a posteriori weights, given each site's right row and how much that site counts."""
        learnt = np.zeros(self.features.shape[1])
        if not len(sites):
            return learnt
        rows, bounds = self.rows(sites)
        right, seen = bounds[:-1] + answers - self.bounds[sites], self.features[rows]
        # Only the features that occur at these sites can move from 0, so the rest are left out.
        used, column = np.unique(seen.indices, return_inverse=True)
        features = sparse.csr_array((seen.data, column, seen.indptr), (len(rows), len(used)))
        default, transposed, weight = self.default[rows], features.T, counted.repeat(np.diff(bounds))

        def loss(weights: Floats) -> tuple[float, Floats]:
            chance = softmax(default + features @ weights, bounds)
            value = weights @ weights / 2 - counted @ np.log(chance[right] + 1e-300)
            chance[right] -= 1
            return float(value), weights + transposed @ (weight * chance)

        limits = {"maxiter": 60, "ftol": 1e-6}
        learnt[used] = optimize.minimize(loss, learnt[used], jac=True, method="L-BFGS-B", options=limits).x
        return learnt
