"""The choice among a site's options, which learns from the adjudicator's decisions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from nerdiag.analyses.consensus.following import Following
from nerdiag.analyses.consensus.logit import Logit
from nerdiag.analyses.consensus.site_options import best
from nerdiag.corpus.arrays import Floats, Ints, Mask, sums

NO_OPTION = -1
"""In place of an option: the decision was something else."""
UNLISTED = -3.0
"""The log-odds that a decision is none of the options, before any is known."""
WORTH_KEEPING = 0.4
"""A span raises the expected F1 if its probability exceeds half of that F1, here taken to be 0.8."""
CALIBRATION = (-0.5, 0.65, 0.7)
"""The log-odds that an option is right, from: 1, its own log-odds, and the share who gave exactly it."""
# The standard deviations of a normal prior around CALIBRATION.
_CALIBRATION_SPREAD = (0.5, 0.25, 0.5)
# Calibration is fitted on decisions that are held out in turn, in this many folds.
_FOLDS = 3
# The least chance of the answer that all of a dispute's decisions gave. It is enough to be suggested, so one
# decision turns its dispute however sure the evidence was.
_PRECEDENT = 0.65


class _Learnt(NamedTuple):
    followed: Floats
    listed: Floats
    unlisted: Floats
    votes: Floats
    """How often each `answer` was given."""


@dataclass(frozen=True, eq=False)
class Belief:
    """What the model holds of some sites.

    `chance` is for each of their options, given that one of them is right, and `unlisted` is each site's
    chance that none is. `chosen` is the option with the best expected F1, and `right` its chance in all.
    """

    chance: Floats
    unlisted: Floats
    chosen: Ints
    right: Floats


@dataclass(frozen=True, eq=False)
class ChoiceModel:
    """The adjudicator is `following` someone, or else takes a `listed` option or writes an `unlisted` answer.

    The rows of `listed` are the options. `unlisted` has two for each site: no and yes. `members` is
    options × spans, and `vote_share` the share of the annotators who gave each option. Only an `admissible`
    option is chosen, though the others keep their chance of being right. The same option at the sites of one
    dispute has one `answer` number.
    """

    following: Following
    listed: Logit
    unlisted: Logit
    members: sparse.csr_array
    vote_share: Floats
    admissible: Mask
    answer: Ints

    def choose(self, decided: Ints, answers: Ints) -> tuple[Belief, Floats]:
        """The belief about every site and the confidence in its choice, given some sites' right options."""
        belief = self._believe(np.arange(len(self.listed.bounds) - 1), self._learn(decided, answers))
        return belief, special.expit(self._terms(belief) @ self._calibrate(decided, answers))

    def _learn(self, decided: Ints, answers: Ints) -> _Learnt:
        followed, listed = self.following.learn(decided, answers), answers != NO_OPTION
        # A decision that only follows someone says nothing about the merits.
        counted = self.following.shares(decided, followed)[1]
        return _Learnt(
            followed,
            self.listed.learn(decided[listed], answers[listed], counted[listed]),
            self.unlisted.learn(decided, 2 * decided + ~listed, counted),
            sums(self.answer[answers[listed]], counted[listed], len(self.answer)),
        )

    def _believe(self, sites: Ints, learnt: _Learnt) -> Belief:
        rows, bounds = self.listed.rows(sites)
        followed, on_merits = self.following.shares(sites, learnt.followed)
        unlisted = on_merits * self.unlisted.chances(sites, learnt.unlisted)[1::2]
        merits = _with_precedent(
            self.listed.chances(sites, learnt.listed), learnt.votes[self.answer[rows]], bounds
        )
        merits *= (on_merits - unlisted).repeat(np.diff(bounds))
        chance = (followed[rows] + merits) / (1 - unlisted).repeat(np.diff(bounds)).clip(1e-12)
        members = self.members[rows]
        # `members.T @ chance` is each span's probability. The gain is rounded, so that the order in which the
        # annotators were summed breaks no tie.
        gain = (members @ (members.T @ chance - WORTH_KEEPING)).round(9)
        top = best(np.where(self.admissible[rows], gain, -np.inf), bounds)
        # CALIBRATION already allows for the usual share of unlisted answers.
        listed = np.minimum((1 - unlisted) / special.expit(-UNLISTED), 1)
        return Belief(chance, unlisted, rows[top], (chance[top] * listed).clip(1e-3, 1 - 1e-3))

    def _terms(self, belief: Belief) -> Floats:
        """Sites × the 3 terms that CALIBRATION weighs."""
        odds = special.logit(belief.right)
        return np.column_stack((np.ones(len(odds)), odds, self.vote_share[belief.chosen]))

    def _calibrate(self, decided: Ints, answers: Ints) -> Floats:
        """CALIBRATION, refitted by logistic regression on whether held-out decisions were predicted."""
        if not len(decided):
            return np.array(CALIBRATION)
        terms, right = np.zeros((len(decided), len(CALIBRATION))), np.zeros(len(decided))
        fold = np.arange(len(decided)) % _FOLDS
        for number in np.unique(fold):
            held = fold == number
            belief = self._believe(decided[held], self._learn(decided[~held], answers[~held]))
            terms[held], right[held] = self._terms(belief), belief.chosen == answers[held]

        def loss(coefficients: Floats) -> float:
            logit, moved = terms @ coefficients, (coefficients - CALIBRATION) / _CALIBRATION_SPREAD
            return float((np.logaddexp(0, logit) - right * logit).sum() + moved @ moved / 2)

        # A likelier option must stay the more confident one.
        coefficients: Floats = optimize.minimize(
            loss, CALIBRATION, bounds=[(None, None), (0.1, None), (None, None)]
        ).x
        return coefficients


def _with_precedent(chance: Floats, votes: Floats, bounds: Ints) -> Floats:
    """The options' chances, with that of a site's only precedent raised to at least _PRECEDENT."""

    def of_site(values: Floats) -> Floats:
        return np.add.reduceat(values, bounds[:-1]).repeat(np.diff(bounds))

    leads = (votes > 0.5) & (of_site(votes) - votes < 0.5)
    lift = leads * (_PRECEDENT - chance).clip(0) / (1 - chance).clip(1 - _PRECEDENT)
    raised: Floats = chance * (1 - of_site(lift)) + lift
    return raised
