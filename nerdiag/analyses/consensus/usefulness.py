"""How much an answer at each site is worth: the error that it mends there, and those it prevents elsewhere.

The weights of the choice model are uncertain, by Laplace's approximation. Two sites' log-odds covary as far
as they share uncertain weights, so an answer at one is expected to take some doubt from the other.
"""

import numpy as np
from scipy import linalg, sparse, special

from nerdiag.analyses.consensus.choice import Belief
from nerdiag.analyses.consensus.logit import Logit
from nerdiag.analyses.consensus.site_options import normalised
from nerdiag.corpus.arrays import Floats, Ints, run_ids, run_starts, sums

# Doubt taken from other sites counts for less than a mended error: later answers would teach most of it too.
_TEACHING = 0.15
# From this many open sites, a dispute loses more by a wrong answer for all than one doubtful site can gain.
_LARGE = 4
# The covariances are dense, so they are worked out for this many disputes, from this many decisions.
_MOST_DISPUTES, _MOST_DECISIONS = 800, 600


def usefulness(
    listed: Logit, belief: Belief, disputes: Ints, answer: Ints, decided: Ints, waiting: Ints
) -> Floats:
    """For each site; 0 unless it is `waiting`. `answer` numbers the options that are alike.

    One site speaks for each dispute. The others come later, since its answer will carry to them.
    """
    value = np.zeros(len(disputes))
    if not len(waiting):
        return value
    doubt = 1 - belief.right
    # An answer may be applied to all of a large new dispute, so it must not come from an exception.
    own = disputes[waiting]
    is_new = ~np.isin(own, disputes[decided]) & (np.bincount(own)[own] >= _LARGE)
    lead = np.where(is_new, _typicality(listed, belief, answer, waiting), doubt[waiting])
    waiting = waiting[np.lexsort((-lead.round(9), disputes[waiting]))]
    group, first = run_ids(disputes[waiting]), np.flatnonzero(run_starts(disputes[waiting]))
    greatest = np.maximum.reduceat(doubt[waiting], first)
    value[waiting] = greatest[group] / (1 + np.arange(len(waiting)) - first[group])

    kept = np.argsort(-np.bincount(group, doubt[waiting]).round(9), kind="stable")[:_MOST_DISPUTES]
    speakers = waiting[first[kept]]
    covariance = _covariance(listed, belief, decided, speakers)
    variance = covariance.diagonal()
    # Uncertain weights draw a chance towards a half: MacKay's approximation.
    damping = np.ones(len(first))
    damping[kept] = 1 / np.sqrt(1 + np.pi / 8 * variance)
    right = special.expit(special.logit(belief.right[waiting]) * damping[group])
    spread = right * (1 - right)
    # How far each chance moves with its log-odds, squared. A speaker's own doubt is counted apart.
    stake = (spread * damping[group]) ** 2
    stakes = sums(group, stake, len(first))[kept]
    taught = covariance**2 @ stakes - variance**2 * stake[first[kept]]
    told = spread[first[kept]]
    value[speakers] = np.maximum(1 - right[first[kept]], greatest[kept])
    value[speakers] += _TEACHING * taught * told / (1 + variance * told)
    # Rounded, so that the order in which terms were summed breaks no tie.
    return value.round(9)


def _typicality(listed: Logit, belief: Belief, answer: Ints, sites: Ints) -> Floats:
    """The chance that each site's answer is right at another of the given sites of its dispute."""
    rows, bounds = listed.rows(sites)
    chance, alike = belief.chance[rows], answer[rows]
    mean = np.bincount(alike, chance)[alike] / np.bincount(alike)[alike]
    return np.add.reduceat(chance * mean, bounds[:-1])


def _covariance(listed: Logit, belief: Belief, decided: Ints, sites: Ints) -> Floats:
    """Of the log-odds that the sites' suggestions are right, by the Woodbury identity."""
    slopes = _slopes(listed, belief, sites)
    covariance: Floats = (slopes @ slopes.T).toarray()
    if len(decided):
        step = -(-len(decided) // _MOST_DECISIONS)
        sample = decided[::step]
        right = belief.right[sample]
        told = sparse.diags_array(np.sqrt(step * right * (1 - right))) @ _slopes(listed, belief, sample)
        root = linalg.cholesky(np.eye(len(right)) + (told @ told.T).toarray(), lower=True)
        known = linalg.solve_triangular(root, (told @ slopes.T).toarray(), lower=True)
        covariance -= known.T @ known
    return covariance


def _slopes(listed: Logit, belief: Belief, sites: Ints) -> sparse.csr_array:
    """Sites × weights: the suggestion's features less its rivals' mean, which is how its log-odds move."""
    rows, bounds = listed.rows(sites)
    chosen = rows == belief.chosen[sites].repeat(np.diff(bounds))
    rivals = normalised(np.where(chosen, 0, belief.chance[rows] + 1e-12), bounds)
    contrast = sparse.csr_array((chosen - rivals, rows, bounds), (len(sites), len(belief.chance)))
    return contrast @ listed.features
