"""Which candidates are disputed far more often than the annotator's own slips explain."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from nerdiag.analyses.disagreements.answers.answer import ANY
from nerdiag.analyses.disagreements.patterns.aspects import Aspect
from nerdiag.analyses.disagreements.patterns.candidates import (
    EITHER_SIDE,
    MIN_DISPUTES,
    Candidates,
    Dissents,
    find_candidates,
)
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, Feature, FeatureSource
from nerdiag.analyses.disagreements.patterns.words import encode, slices
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Floats, Ints, Mask

LEVEL = 0.05
"""The chance of any false pattern, shared among all hypotheses."""
CONSISTENT = 0.8

_ROUNDS = 4
_MARGIN, _POOLED_MARGIN = 2.0, 3.0
_REMAINDER_LEVEL = 0.001
_FOLLOWER_LEVEL = 0.01
_WORST_UNKNOWN_RATE = 0.3
_MIN_STRINGS = 3
_PASSAGE = 5_000
_ACCIDENTAL = ("last 3 letters", "last 2 letters", "word before", "word after", "length")


@dataclass(frozen=True, eq=False)
class AcceptedCandidate:
    """An accepted candidate. `claimed` are those of its `disputes` that no stronger finding explains.

    `share` is the part of its opportunities that is disputed, and `slips` the disputes that chance explains.
    """

    aspect: Aspect
    feature: Feature
    value: int
    label: int
    other: int
    who: int
    side: int
    significant: bool
    share: float
    slips: float
    disputes: Ints
    claimed: Ints

    @property
    def pooled(self) -> bool:
        return self.side == EITHER_SIDE

    @property
    def words(self) -> str:
        return self.feature.values[self.value]


def passages(sites: Sites) -> Ints:
    """A number for each site's document, or for its stretch of a long one: a habit shows in several."""
    return sites.corpus.offsets[sites.doc] + sites.start // _PASSAGE


def examine(
    aspect: Aspect, features: list[Feature], source: FeatureSource, hypotheses: int
) -> list[AcceptedCandidate]:
    """Accept candidates, discount their disputes from the base rates, and repeat."""
    dissents = Dissents.of(aspect)
    candidates = find_candidates(dissents, features, source)
    trial = _Trial(dissents, candidates, features, source)
    weight = np.ones(len(dissents.who))
    findings: list[AcceptedCandidate] = []
    for _ in range(_ROUNDS):
        previous = weight
        findings, weight = trial.accept(*_null_rates(dissents, candidates, weight), LEVEL / hypotheses)
        if np.allclose(weight, previous, atol=0.01):
            break
    return findings


def at_least(successes: Floats | Ints | int, trials: Floats | float, rate: Floats | float) -> Floats:
    """The one-sided binomial test."""
    p: Floats = betainc(successes, trials - successes + 1, rate)
    return p


def _null_rates(dissents: Dissents, candidates: Candidates, weight: Floats) -> tuple[Floats, Floats]:
    """For each candidate, the rate of disputes that slips explain, and the higher one that it must beat.

    The base rate comes from the annotator's dissents outside the candidate, where a dissent that a finding
    explains has less `weight`. The rate to beat is the margin times that, as odds. Where little lies outside,
    it is an upper confidence bound instead.
    """
    c = candidates
    totals = np.zeros((dissents.anyone + 1, EITHER_SIDE + 1))
    np.add.at(totals, (dissents.who, dissents.side), weight)
    own = np.diff(np.concatenate(([0], np.cumsum(weight[c.members])))[c.bounds])
    same, opposite = totals[c.who, c.side], totals.sum(axis=1)[c.who] - totals[c.who, c.side]
    if dissents.aspect.name == "label":
        same, opposite = same + opposite, 0 * opposite
    rest = np.maximum(same - own, 0)[:, None]
    outside, total = np.maximum(c.total - c.exposure, 1e-9), np.maximum(c.total, 1)
    per_opportunity = c.exposure / c.opportunities[:, None]

    rate = rest / np.maximum(outside, 0.05 * total)
    rate = np.maximum(rate, (rate + opposite[:, None] / total) / 2)
    base = np.minimum((rate * per_opportunity).max(axis=1) + c.strays / c.opportunities, 1)
    bound = ((rest + 1 + 2 * np.sqrt(rest + 1)) / outside * per_opportunity).max(axis=1)
    bound = np.minimum(bound, np.where(c.disputes >= CONSISTENT * c.opportunities, _WORST_UNKNOWN_RATE, 1))
    margin = np.where(c.side == EITHER_SIDE, _POOLED_MARGIN, _MARGIN)
    return base, np.maximum(margin * base / (1 + (margin - 1) * base), bound)


class _Trial:
    """Takes an aspect's significant candidates in turn, the purest first."""

    def __init__(
        self, dissents: Dissents, candidates: Candidates, features: list[Feature], source: FeatureSource
    ) -> None:
        self.dissents, self.candidates, self.features = dissents, candidates, features
        aspect, c = dissents.aspect, candidates
        sites = aspect.mentions.sites
        self.passage = passages(sites)[aspect.site]
        self.string = source.string_code[aspect.site]
        if aspect.name in ("left", "right"):
            self.string = encode(stake.lower() for stake in slices(source.words.text, *aspect.stakes))[1]
        self.share = c.disputes / c.opportunities
        self.specific: Mask = np.array([feature.name in SPECIFIC for feature in features])[c.feature]

        trust = np.array([0.8 if feature.name in _ACCIDENTAL else 1.0 for feature in features])[c.feature]
        purity = (trust * _lower_bound(c.disputes, c.opportunities)).round(9)
        # Names break ties, so that the order of annotators changes nothing.
        name = np.append(encode(sites.corpus.names())[1], dissents.anyone)[c.who]
        pooled = c.side == EITHER_SIDE
        self.order = np.lexsort((name, c.side, c.other, c.value, -c.label, c.feature, pooled, -purity))

    def accept(self, base: Floats, null: Floats, level: float) -> tuple[list[AcceptedCandidate], Floats]:
        """The findings, and the weight that each dissent keeps as a slip."""
        c, dissents = self.candidates, self.dissents
        weight, taken = np.ones(len(dissents.who)), np.zeros(len(dissents.who), dtype=np.bool_)
        # Accepting one side of a dispute also explains whoever stands opposite.
        opposed = np.full((len(dissents.aspect.site), EITHER_SIDE + 1), np.inf)
        established: set[tuple[int, ...]] = set()
        findings = []
        rows = list(self._worth_a_look(null, level))
        named = np.zeros(len(dissents.aspect.site), dtype=np.bool_)
        for row, significant in rows:
            if significant and self.specific[row]:
                named[dissents.dispute[c.members_of(row)]] = True
        for row, significant in rows:
            question = (c.who[row], c.side[row], c.label[row], c.other[row])
            follows = self.specific[row] and question in established
            members, side = c.members_of(row), c.side[row]
            disputes = dissents.dispute[members]
            if not follows and not (significant and self._recurs(row, disputes)):
                continue
            fresh = ~taken[members] & np.isinf(opposed[disputes, side])
            claimed = disputes[fresh]
            # Stray spans make their own opportunities, so a class of them can look as pure as its strings.
            rest = claimed[~named[claimed]] if c.strays[row] >= 1 and not self.specific[row] else claimed
            if not follows and len(rest) < len(disputes) and not self._holds_on(row, rest, null[row]):
                claimed = claimed[:0]
            slips = float(base[row] * (c.opportunities[row] - (~fresh).sum())) if len(claimed) else 0.0
            if len(claimed):
                established.add(question)
                kept = min(1.0, slips / len(claimed))
                taken[members[fresh]], weight[members[fresh]] = True, kept
                for other in {0, 1, EITHER_SIDE} - {int(side)}:
                    opposed[claimed, other] = np.minimum(opposed[claimed, other], kept)
            if len(claimed) or significant:
                findings.append(self._finding(row, significant, slips, disputes, claimed))
        return findings, np.minimum(weight, opposed[dissents.dispute, dissents.side])

    def _worth_a_look(self, null: Floats, level: float) -> Iterator[tuple[int, bool]]:
        """Significant rows, and followers: strings that can only join a question that is established."""
        c = self.candidates
        p = at_least(c.disputes, c.opportunities, null)
        significant = (p < level) & (c.disputes >= MIN_DISPUTES)
        follower = self.specific & (p < _FOLLOWER_LEVEL) & (self.share >= 0.3)
        # Followers come twice, since their question may be established after their turn.
        rows = self.order[(significant | follower)[self.order]]
        rows = np.concatenate((rows, rows[~significant[rows]]))
        return zip(rows.tolist(), significant[rows].tolist(), strict=True)

    def _recurs(self, row: int, disputes: Ints) -> bool:
        """A habit shows in several passages, and a class of words needs more than a string or two."""
        if np.ptp(self.passage[disputes]) == 0:
            return False
        feature = self.features[self.candidates.feature[row]]
        if feature.name in (*SPECIFIC, ANY, "nested", "phrase shape"):
            return True
        return len(set(self.string[disputes].tolist())) >= _MIN_STRINGS

    def _holds_on(self, row: int, remainder: Ints, null: float) -> bool:
        """Whether a candidate still stands without the disputes that stronger ones explain."""
        c = self.candidates
        if len(remainder) < (2 if self.specific[row] else MIN_DISPUTES):
            return False
        trials = c.opportunities[row] - c.disputes[row] + len(remainder)
        # As many strays are to be expected among the fewer trials.
        null = min(1.0, null + _MARGIN * c.strays[row] * (1 / trials - 1 / c.opportunities[row]))
        return bool(at_least(len(remainder), trials, null) < _REMAINDER_LEVEL) and (
            bool(self.specific[row]) or self._recurs(row, remainder)
        )

    def _finding(
        self, row: int, significant: bool, slips: float, disputes: Ints, claimed: Ints
    ) -> AcceptedCandidate:
        c = self.candidates
        return AcceptedCandidate(
            self.dissents.aspect,
            self.features[c.feature[row]],
            int(c.value[row]),
            int(c.label[row]),
            int(c.other[row]),
            int(c.who[row]),
            int(c.side[row]),
            significant,
            float(self.share[row]),
            slips,
            disputes,
            claimed,
        )


def _lower_bound(successes: Ints, trials: Floats, z: float = 2.0) -> Floats:
    """Wilson's bound on a share. It puts 200 of 200 before 8 of 8, and that before 100 of 200."""
    spread = z * np.sqrt(successes * (1 - successes / trials) + z * z / 4)
    bound: Floats = (successes + z * z / 2 - spread) / (trials + z * z)
    return bound
