"""The choice among a site's options: a conditional logit that learns from the adjudicator's decisions."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from nerdiag.analyses.consensus.site_options import best, softmax
from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges

NO_OPTION = -1
"""In place of an option: the decision was something that nobody gave."""
WORTH_KEEPING = 0.4
"""A span raises the expected F1 if its probability exceeds half of that F1, here taken to be 0.8."""
CALIBRATION = (-0.5, 0.65, 0.7)
"""The log-odds that an option is right, from: 1, its own log-odds, and the share who gave exactly it."""
# The standard deviations of a normal prior around CALIBRATION.
_CALIBRATION_SPREAD = (0.5, 0.25, 0.5)
# Calibration is fitted on decisions that are held out in turn, in this many folds.
_FOLDS = 3


@dataclass(frozen=True, eq=False)
class ChoiceModel:
    """A softmax over each site's options, which score `default + features @ learnt`.

    Rows are options, and site s has the rows `bounds[s]:bounds[s + 1]`. Each learnt weight has a standard
    normal prior, so a feature's scale says how far it may move a score.

    `members` is options × spans, and `vote_share` the share of the annotators who gave each option. Only an
    `admissible` option is chosen, though the others keep their chance of being right.
    """

    bounds: Ints
    default: Floats
    features: sparse.csr_array
    members: sparse.csr_array
    vote_share: Floats
    admissible: Mask

    def choose(self, decided: Ints, answers: Ints) -> tuple[Ints, Floats]:
        """Each site's best option and the chance that it is right, given the answers at some sites."""
        chosen, terms = self._best(np.arange(len(self.bounds) - 1), self._learn(decided, answers))
        return chosen, special.expit(terms @ self._calibrate(decided, answers))

    def _best(self, sites: Ints, learnt: Floats) -> tuple[Ints, Floats]:
        """Each site's option with the best expected F1, and the sites × 3 terms that CALIBRATION weighs."""
        rows, bounds = self._rows(sites)
        chance = softmax(self.default[rows] + self.features[rows] @ learnt, bounds)
        members = self.members[rows]
        # `members.T @ chance` is each span's probability. The gain is rounded, so that the order in which the
        # annotators were summed breaks no tie.
        gain = (members @ (members.T @ chance - WORTH_KEEPING)).round(9)
        top = best(np.where(self.admissible[rows], gain, -np.inf), bounds)
        odds = special.logit(chance[top].clip(1e-3, 1 - 1e-3))
        return rows[top], np.column_stack((np.ones(len(top)), odds, self.vote_share[rows[top]]))

    def _rows(self, sites: Ints) -> tuple[Ints, Ints]:
        """The options of some sites, and the bounds of each site among them."""
        first, stop = self.bounds[sites], self.bounds[sites + 1]
        return expand_ranges(first, stop)[1], np.append(0, np.cumsum(stop - first))

    def _learn(self, decided: Ints, answers: Ints) -> Floats:
        """The maximum a posteriori weights, given the option (`answers`) chosen at each `decided` site."""
        learnt = np.zeros(self.features.shape[1])
        decided, answers = decided[answers != NO_OPTION], answers[answers != NO_OPTION]
        if not len(decided):
            return learnt
        rows, bounds = self._rows(decided)
        right, seen = bounds[:-1] + answers - self.bounds[decided], self.features[rows]
        # Only the features that occur at decided sites can move from 0, so the rest are left out.
        used, column = np.unique(seen.indices, return_inverse=True)
        features = sparse.csr_array((seen.data, column, seen.indptr), (len(rows), len(used)))
        default = self.default[rows]

        def loss(weights: Floats) -> tuple[float, Floats]:
            chance = softmax(default + features @ weights, bounds)
            value = weights @ weights / 2 - np.log(chance[right] + 1e-300).sum()
            chance[right] -= 1
            return float(value), weights + features.T @ chance

        fit = optimize.minimize(loss, learnt[used], jac=True, method="L-BFGS-B", options={"maxiter": 60})
        learnt[used] = fit.x
        return learnt

    def _calibrate(self, decided: Ints, answers: Ints) -> Floats:
        """CALIBRATION, refitted by logistic regression on whether held-out decisions were predicted."""
        if not len(decided):
            return np.array(CALIBRATION)
        terms, right = np.zeros((len(decided), len(CALIBRATION))), np.zeros(len(decided))
        fold = np.arange(len(decided)) % _FOLDS
        for number in np.unique(fold):
            held = fold == number
            chosen, terms[held] = self._best(decided[held], self._learn(decided[~held], answers[~held]))
            right[held] = chosen == answers[held]

        def loss(coefficients: Floats) -> float:
            logit, moved = terms @ coefficients, (coefficients - CALIBRATION) / _CALIBRATION_SPREAD
            return float((np.logaddexp(0, logit) - right * logit).sum() + moved @ moved / 2)

        # A likelier option must stay the more confident one.
        coefficients: Floats = optimize.minimize(
            loss, CALIBRATION, bounds=[(None, None), (0.1, None), (None, None)]
        ).x
        return coefficients
