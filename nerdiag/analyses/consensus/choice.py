"""The choice among a site's options: a conditional logit that starts from default weights and learns."""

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
_CALIBRATION_SPREAD = (0.5, 0.25, 0.5)
_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Chooser:
    """Site s has the rows `bounds[s]:bounds[s + 1]`. An option scores `default + features @ learnt`.

    Each learnt weight has a standard normal prior, so a feature's scale says how far it may move a score.
    `members` is options by spans, and `backing` the share of the annotators who gave each option.
    Only an `admissible` option is chosen, though the others keep their chance of being right.
    """

    bounds: Ints
    default: Floats
    features: sparse.csr_array
    members: sparse.csr_array
    backing: Floats
    admissible: Mask

    def choose(self, decided: Ints, answers: Ints) -> tuple[Ints, Floats]:
        """Each site's best option and the chance that it is right, given the answers at some sites."""
        chosen, signs = self._best(np.arange(len(self.bounds) - 1), self._learn(decided, answers))
        return chosen, special.expit(signs @ self._calibrate(decided, answers))

    def _best(self, sites: Ints, learnt: Floats) -> tuple[Ints, Floats]:
        """The option that does most for F1 at each site, and the terms that CALIBRATION weighs."""
        rows, bounds = self._rows(sites)
        chance, members = (
            softmax(self.default[rows] + self.features[rows] @ learnt, bounds),
            self.members[rows],
        )
        # Rounded, so that the order in which the annotators were summed breaks no tie.
        gain = (members @ (members.T @ chance - WORTH_KEEPING)).round(9)
        top = best(np.where(self.admissible[rows], gain, -np.inf), bounds)
        odds = special.logit(chance[top].clip(1e-3, 1 - 1e-3))
        return rows[top], np.column_stack((np.ones(len(top)), odds, self.backing[rows[top]]))

    def _rows(self, sites: Ints) -> tuple[Ints, Ints]:
        """The options of some sites, and the bounds of each site among them."""
        first, stop = self.bounds[sites], self.bounds[sites + 1]
        return expand_ranges(first, stop)[1], np.append(0, np.cumsum(stop - first))

    def _learn(self, decided: Ints, answers: Ints) -> Floats:
        """The most probable weights."""
        learnt = np.zeros(self.features.shape[1])
        decided, answers = decided[answers != NO_OPTION], answers[answers != NO_OPTION]
        if not len(decided):
            return learnt
        rows, bounds = self._rows(decided)
        right, seen = bounds[:-1] + answers - self.bounds[decided], self.features[rows]
        used, column = np.unique(seen.indices, return_inverse=True)
        features, default = (
            sparse.csr_array((seen.data, column, seen.indptr), (len(rows), len(used))),
            self.default[rows],
        )

        def loss(weights: Floats) -> tuple[float, Floats]:
            chance = softmax(default + features @ weights, bounds)
            value = weights @ weights / 2 - np.log(chance[right] + 1e-300).sum()
            chance[right] -= 1
            return float(value), weights + features.T @ chance

        fit = optimize.minimize(loss, learnt[used], jac=True, method="L-BFGS-B", options={"maxiter": 60})
        learnt[used] = fit.x
        return learnt

    def _calibrate(self, decided: Ints, answers: Ints) -> Floats:
        """Move the default calibration towards how often decisions were foreseen without being known."""
        if not len(decided):
            return np.array(CALIBRATION)
        signs, right = np.zeros((len(decided), len(CALIBRATION))), np.zeros(len(decided))
        fold = np.arange(len(decided)) % _FOLDS
        for number in np.unique(fold):
            held = fold == number
            chosen, signs[held] = self._best(decided[held], self._learn(decided[~held], answers[~held]))
            right[held] = chosen == answers[held]

        def loss(line: Floats) -> float:
            logit, moved = signs @ line, (line - CALIBRATION) / _CALIBRATION_SPREAD
            return float((np.logaddexp(0, logit) - right * logit).sum() + moved @ moved / 2)

        # A likelier option must stay the more confident one.
        line: Floats = optimize.minimize(
            loss, CALIBRATION, bounds=[(None, None), (0.1, None), (None, None)]
        ).x
        return line
