"""The choice among a site's options: a conditional logit that starts from default weights and learns."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from nerdiag.adjudication.consensus.ballot import best, softmax
from nerdiag.corpus.arrays import Floats, Ints, expand_ranges

NO_OPTION = -1
"""In place of an option: the decision was something that nobody gave."""
CALIBRATION = (-0.2, 0.9)
"""Intercept and slope from the log-odds of the best option to the log-odds that it is right."""
_CALIBRATION_SPREAD = (0.5, 0.25)
_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Chooser:
    """Site s has the rows `bounds[s]:bounds[s + 1]`. An option scores `default + features @ learnt`.

    Each learnt weight has a standard normal prior, so a feature's scale says how far it may move a score.
    """

    bounds: Ints
    default: Floats
    features: sparse.csr_array

    def choose(self, decided: Ints, answers: Ints) -> tuple[Ints, Floats]:
        """Each site's best option and the chance that it is right, given the options chosen at some sites."""
        chance = softmax(self.default + self.features @ self._learn(decided, answers), self.bounds)
        chosen = best(chance, self.bounds)
        intercept, slope = self._calibrate(decided, answers)
        return chosen, special.expit(intercept + slope * _log_odds(chance[chosen]))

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
        features, default = sparse.csr_array((seen.data, column, seen.indptr)), self.default[rows]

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
        odds, right = np.zeros(len(decided)), np.zeros(len(decided))
        fold = np.arange(len(decided)) % _FOLDS
        for number in np.unique(fold):
            held = fold == number
            rows, bounds = self._rows(decided[held])
            learnt = self._learn(decided[~held], answers[~held])
            chance = softmax(self.default[rows] + self.features[rows] @ learnt, bounds)
            chosen = best(chance, bounds)
            odds[held], right[held] = _log_odds(chance[chosen]), rows[chosen] == answers[held]

        def loss(line: Floats) -> float:
            logit, moved = line[0] + line[1] * odds, (line - CALIBRATION) / _CALIBRATION_SPREAD
            return float((np.logaddexp(0, logit) - right * logit).sum() + moved @ moved / 2)

        # A positive slope keeps the order of the sites.
        line: Floats = optimize.minimize(loss, CALIBRATION, bounds=[(None, None), (0.1, None)]).x
        return line


def _log_odds(chance: Floats) -> Floats:
    odds: Floats = special.logit(chance.clip(1e-3, 1 - 1e-3))
    return odds
