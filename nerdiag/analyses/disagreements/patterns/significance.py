"""Testing which candidates are disputed far more often than the annotator's own slips explain.

Each gets a one-sided binomial test, with a Bonferroni correction.

The base rate is the annotator's rate of such disputes elsewhere, allowing for what can slip where: only a
span of several words can fall short. The purest candidates go first, and one that overlaps them must hold on
what they leave, so that a general pattern does not live off specific ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from nerdiag.analyses.disagreements.answers.answer import ANY
from nerdiag.analyses.disagreements.patterns.candidates import (
    ALL_LABELS,
    EITHER_SIDE,
    MIN_DISPUTES,
    Candidates,
    Deviations,
    find_candidates,
)
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import ACCIDENTAL, SPECIFIC, Feature, FeatureSource
from nerdiag.analyses.disagreements.patterns.habits import EffectSizes
from nerdiag.analyses.disagreements.patterns.words import encode, slices
from nerdiag.analyses.shares import wilson
from nerdiag.corpus.arrays import Floats, Ints, Mask

LEVEL = 0.05
"""The chance of any false pattern, shared among all hypotheses."""
# An annotator who deviates at this share of the opportunities does so as a rule.
CONSISTENT = 0.8

# Explained disputes leave the base rates and the test is repeated, at most this often.
_ROUNDS = 4
# A candidate must beat this many times the base odds: one annotator's, or those pooled over everyone.
_MARGIN, _POOLED_MARGIN = 2.0, 3.0
# The p that a candidate needs on the disputes which stronger ones leave it.
_REMAINDER_LEVEL = 0.001
# The p at which a further string joins a question that already stands.
_FOLLOWER_LEVEL = 0.01
# Slips do not reach this share of one annotator's opportunities, however little lies outside them.
_BEYOND_SLIPS = 0.45
# The most that is assumed of the slip rate then, unless colleagues slip often, and the most against a
# CONSISTENT candidate of the whole team.
_WORST_UNKNOWN_RATE, _WORST_UNKNOWN_POOLED = 0.15, 0.3
# A class of words needs this many different strings.
_MIN_STRINGS = 3
# These classes can join a question that already stands, as strings can.
_WORD_CLASSES = ("shape", "first word", "last word")
_FEWEST_ACCIDENTAL = 7


@dataclass(frozen=True, eq=False)
class AcceptedCandidate:
    """A finding: a candidate that passed its test. `Candidates` explains the first fields.

    `explained` are those of its `disputes` that no stronger finding explains. `share` is the part of its
    opportunities that is disputed, and `slips` is how many disputes chance explains.
    """

    facet: Facet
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
    explained: Ints

    @property
    def pooled(self) -> bool:
        return self.side == EITHER_SIDE

    @property
    def words(self) -> str:
        return self.feature.values[self.value]


def found_by(findings: Iterable[AcceptedCandidate], disputes: Ints) -> Mask:
    """Which of these disputes belong to any of the findings."""
    return np.isin(disputes, np.concatenate([disputes[:0], *(finding.disputes for finding in findings)]))


def examine(
    facet: Facet, features: list[Feature], source: FeatureSource, hypotheses: int
) -> list[AcceptedCandidate]:
    """The findings on one facet. Accepted disputes leave the base rates, and the test repeats."""
    deviations = Deviations.of(facet)
    candidates = find_candidates(deviations, features, source)
    if not len(candidates.who):
        return []
    selection = _Selection(deviations, candidates, features, source)
    weight = np.ones(len(deviations.who))
    findings: list[AcceptedCandidate] = []
    for _ in range(_ROUNDS):
        previous = weight
        base, null = _null_rates(deviations, candidates, weight)
        null = np.maximum(null, selection.effects.rate_in_label(weight))
        findings, weight = selection.accept(base, null, LEVEL / hypotheses)
        if np.allclose(weight, previous, atol=0.01):
            break
    return findings


def at_least(successes: Floats | Ints | int, trials: Floats | float, rate: Floats | float) -> Floats:
    """The one-sided binomial p: the chance of this many successes or more. `trials` need not be whole."""
    p: Floats = betainc(successes, trials - successes + 1, rate)
    return p


def with_margin(rate: Floats | float, margin: Floats | float) -> Floats | float:
    """The rate whose odds are `margin` times those of this one."""
    return margin * rate / (1 + (margin - 1) * rate)


def _null_rates(deviations: Deviations, candidates: Candidates, weight: Floats) -> tuple[Floats, Floats]:
    """For each candidate, the rate of disputes that slips explain, and the higher one that it must beat.

    The base rate comes from the annotator's deviations outside the candidate, where one that a finding
    explains has less `weight`. The rate to beat is the margin times that, as odds, or an upper confidence
    bound if that is higher, as it is where little lies outside.
    """
    c = candidates
    totals = deviations.totals(weight)
    # The weighted deviations: within each candidate, and of its annotator on the same and the other side.
    own = c.total_of(weight)
    same, opposite = totals[c.who, c.side], totals.sum(axis=1)[c.who] - totals[c.who, c.side]
    if deviations.facet.name == "label":
        same, opposite = same + opposite, 0 * opposite
    rest = np.maximum(same - own, 0)[:, None]
    outside, total = np.maximum(c.total - c.exposure, 1e-9), np.maximum(c.total, 1)
    per_opportunity = c.exposure / c.opportunities[:, None]
    pooled, share = c.side == EITHER_SIDE, c.disputes / c.opportunities
    frequent = ~pooled & (share >= _BEYOND_SLIPS)
    if deviations.facet.name == "marking":
        # A class that holds nearly all mentions of all labels is none: who skips those is merely careless.
        frequent &= (c.label != ALL_LABELS) | (outside[:, 0] > (1 - CONSISTENT) * total[:, 0])
    if deviations.facet.name in ("left", "right"):
        # An edge that overshoots makes a mention of several words. Where there are few others, it would seem
        # that nearly all of those are cut short by slips.
        outside[frequent] = outside[frequent].max(axis=1, keepdims=True)

    # Candidates × kinds of slip. Slips in the opposite direction can raise the rate, but never lower it.
    rate = rest / np.maximum(outside, 0.05 * total)
    rate = np.maximum(rate, (rate + opposite[:, None] / total) / 2)
    base = np.minimum((rate * per_opportunity).max(axis=1) + c.strays / c.opportunities, 1)
    bound = ((rest + 1 + 2 * np.sqrt(rest + 1)) / outside * per_opportunity).max(axis=1)
    unknown = np.maximum(_WORST_UNKNOWN_RATE, _MARGIN * _colleagues_rates(deviations)[c.who, c.side])
    worst = np.select([frequent, share >= CONSISTENT], [np.minimum(unknown, 1), _WORST_UNKNOWN_POOLED], 1)
    bound, margin = np.minimum(bound, worst), np.where(pooled, _POOLED_MARGIN, _MARGIN)
    return base, np.maximum(with_margin(base, margin), bound)


def _colleagues_rates(deviations: Deviations) -> Floats:
    """Annotators × sides: how often all the others deviate that way."""
    times = deviations.totals(np.ones(len(deviations.who)))
    seen = deviations.presence.sum(axis=1)
    rates: Floats = (times.sum(axis=0) - times) / np.maximum(seen[:-1].sum() - seen, 1)[:, None]
    return rates


class _Selection:
    """Greedy selection among a facet's significant candidates, the purest first.

    A candidate's purity is a lower bound on the share of its opportunities that is disputed.
    """

    def __init__(
        self, deviations: Deviations, candidates: Candidates, features: list[Feature], source: FeatureSource
    ) -> None:
        self.deviations, self.candidates, self.features = deviations, candidates, features
        self.effects = EffectSizes(deviations, candidates, features, source)
        facet, c = deviations.facet, candidates
        sites = facet.mentions.sites
        self.passage = facet.mentions.passage[facet.site]
        self.string = source.string_code[facet.site]
        if facet.name in ("left", "right"):
            self.string = encode(map(str.lower, slices(source.words.text, *facet.edge_range)))[1]
        self.share = c.disputes / c.opportunities
        self.specific: Mask = np.array([feature.name in SPECIFIC for feature in features])[c.feature]

        self.word_class: Mask = np.array([feature.name in _WORD_CLASSES for feature in features])[c.feature]
        accidental = np.array([feature.name in ACCIDENTAL for feature in features])[c.feature]
        self.fewest = np.where(accidental, _FEWEST_ACCIDENTAL, MIN_DISPUTES)
        purity = (np.where(accidental, 0.8, 1.0) * _lower_bound(c.disputes, c.opportunities)).round(9)
        # Names break ties, so that the order of annotators changes nothing.
        name = np.append(encode(sites.corpus.names())[1], deviations.anyone)[c.who]
        pooled = c.side == EITHER_SIDE
        self.order = np.lexsort((name, c.side, c.other, c.value, -c.label, c.feature, pooled, -purity))

    def accept(self, base: Floats, null: Floats, level: float) -> tuple[list[AcceptedCandidate], Floats]:
        """The findings, and the weight that each deviation keeps as a slip."""
        c, deviations = self.candidates, self.deviations
        weight, taken = np.ones(len(deviations.who)), np.zeros(len(deviations.who), dtype=np.bool_)
        # Accepting one side of a dispute also explains whoever stands opposite.
        opposed = np.full((len(deviations.facet.site), EITHER_SIDE + 1), np.inf)
        established: set[tuple[int, ...]] = set()
        findings = []
        rows = list(self._rows_to_try(base, null, level))
        named = np.zeros(len(deviations.facet.site), dtype=np.bool_)
        for row, significant in rows:
            if significant and self.specific[row]:
                named[deviations.dispute[c.members_of(row)]] = True
        for row, significant in rows:
            question = (c.who[row], c.side[row], c.label[row], c.other[row])
            follows = self.specific[row] and question in established
            members, side = c.members_of(row), c.side[row]
            disputes = deviations.dispute[members]
            joins = self.word_class[row] and any(known[2:] == question[2:] for known in established)
            if not follows and not ((significant or joins) and self._recurs(row, disputes)):
                continue
            fresh = ~taken[members] & np.isinf(opposed[disputes, side])
            explained = disputes[fresh]
            # Stray spans make their own opportunities, so a class of them can look as pure as its strings.
            rest = (
                explained[~named[explained]] if c.strays[row] >= 1 and not self.specific[row] else explained
            )
            if not follows and len(rest) < len(disputes) and not self._holds_on(row, rest, null[row]):
                explained = explained[:0]
            slips = float(base[row] * (c.opportunities[row] - (~fresh).sum())) if len(explained) else 0.0
            if len(explained):
                established.add(question)
                kept = min(1.0, slips / len(explained))
                taken[members[fresh]], weight[members[fresh]] = True, kept
                for other in {0, 1, EITHER_SIDE} - {int(side)}:
                    opposed[explained, other] = np.minimum(opposed[explained, other], kept)
            if len(explained) or significant:
                findings.append(self._finding(row, significant, slips, disputes, explained))
        return findings, np.minimum(weight, opposed[deviations.dispute, deviations.side])

    def _rows_to_try(self, base: Floats, null: Floats, level: float) -> Iterator[tuple[int, bool]]:
        """(Row, whether significant) in order, with followers, which can only join a question."""
        c = self.candidates
        p = at_least(c.disputes, c.opportunities, null)
        significant = (p < level) & (c.disputes >= self.fewest)
        follower = self.specific & (p < _FOLLOWER_LEVEL) & (self.share >= 0.3)
        follower |= self.word_class & (p < _REMAINDER_LEVEL) & (c.disputes >= MIN_DISPUTES)
        # Followers come twice, since their question may be established after their turn.
        habits = self.effects.are_habits(base, significant | follower)
        habits &= ~self.effects.owed_to_one_person(habits & significant)
        rows = self.order[habits[self.order]]
        rows = np.concatenate((rows, rows[~significant[rows]]))
        return zip(rows.tolist(), significant[rows].tolist(), strict=True)

    def _recurs(self, row: int, disputes: Ints) -> bool:
        """Whether the disputes lie in several passages and, for a class of words, on several strings."""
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
        self, row: int, significant: bool, slips: float, disputes: Ints, explained: Ints
    ) -> AcceptedCandidate:
        c = self.candidates
        return AcceptedCandidate(
            self.deviations.facet,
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
            explained,
        )


def _lower_bound(successes: Ints, trials: Floats) -> Floats:
    """Wilson's bound on a share. It puts 200 of 200 before 8 of 8, and that before 100 of 200."""
    return wilson(successes / trials, trials, z=2.0)[0]
