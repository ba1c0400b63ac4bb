"""The size of an effect, which tells a habit from a lapse where significance cannot.

A habit is followed most of the time that the question arises, and stands out from how the annotator treats
the rest of the label. Marking and labels are judged so, since those are what people overlook and mislabel.
A habit at an edge, unless it names its words, must run one way.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc

from nerdiag.analyses.disagreements.answers.answer import ANY
from nerdiag.analyses.disagreements.mentions import best_of, tally
from nerdiag.analyses.disagreements.patterns.candidates import ALL_LABELS, EITHER_SIDE, Candidates, Deviations
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, Feature, FeatureSource
from nerdiag.corpus.arrays import Floats, Ints, Mask, distinct

MOSTLY = 0.5
"""A habit is followed at least this share of the time."""

# A habit exceeds the annotator's rate elsewhere by this much, or is this many times that rate.
# Who skips most of everything has no habit.
_CONTRAST, _RATIO = 0.4, 3
# This share of an annotator's deviations at an edge runs the way of their habit.
_ONE_WAY = 0.7
_NEARLY_ALL = 0.8
# The share that a team must waver over, where an even split counts 1: of some mentions, and of most that a
# label has. The second is higher because a team that is merely careless looks much the same.
_WAVERING, _WAVERING_AT_LARGE = 0.4, 2 / 3
# A habit on unnamed words recurs on the same word this much more often than on the label at large.
_RECURRENCE, _RECURRENCE_LEVEL = 0.2, 0.05
# Slips dilute that rate, so a lower one is enough if it is twice that of the label.
_DILUTED = 1 / 3
# It is also enough on one string with this many disputes, since a word may have other senses.
_FREQUENT = 20
# No one string counts for more deviations than this.
_MOST_PER_STRING = 3


@dataclass(frozen=True, eq=False)
class EffectSizes:
    """The effect of each of one facet's candidates."""

    deviations: Deviations
    candidates: Candidates
    features: list[Feature]
    source: FeatureSource

    def rate_in_label(self, weight: Floats) -> Floats:
        """For each candidate, the rate that the annotator's rate in the rest of the label explains."""
        c, parent = self.candidates, self._parent
        if not self._applies:
            return np.zeros(len(c.who))
        own = c.total_of(weight)
        outside = np.maximum(c.chances[parent] - c.chances, 0.05 * c.chances[parent])
        rate = np.minimum(np.maximum(own[parent] - own, 0)[:, None] / outside, 1)
        expected: Floats = (rate * c.chances).max(axis=1) / c.opportunities
        return expected

    def are_habits(self, base: Floats, wanted: Mask) -> Mask:
        """Which of the `wanted` candidates are habits, given the rate of slips that each is held against."""
        c = self.candidates
        if self.deviations.facet.name in ("left", "right"):
            return wanted & self._steady_at_edge
        if not self._applies:
            return wanted
        pooled, share = c.side == EITHER_SIDE, self._share
        at_large = (2 * c.opportunities > c.opportunities[self._parent]) & (
            self._general[self._parent] & (self.deviations.facet.name == "marking")
        )
        needed = np.where(pooled, np.where(at_large, _WAVERING_AT_LARGE, _WAVERING), MOSTLY)
        disputed = np.where(pooled, c.disputes / c.chances.min(axis=1), share)
        stands_out = (disputed - base >= _CONTRAST) | (disputed >= _RATIO * base)
        habits: Mask = wanted & (share >= needed) & stands_out
        frequent = self._having("text") & ~pooled & (c.disputes >= _FREQUENT)
        habits |= wanted & frequent & (share >= np.maximum(_DILUTED, _RATIO * base))
        for row in np.flatnonzero(wanted & self._general & (share < needed)).tolist():
            rate = self._recurrence(row)
            mostly = rate >= max(needed[row], base[row] + _CONTRAST)
            diluted = not pooled[row] and rate >= max(_DILUTED, 2 * share[row], _RATIO * base[row])
            habits[row] = mostly or diluted
        return habits

    def owed_to_one_person(self, habits: Mask) -> Mask:
        """The pooled candidates whose disputes are nearly all one of these personal `habits`."""
        c = self.candidates
        pooled, most = c.side == EITHER_SIDE, np.zeros(len(c.who), dtype=np.int64)
        np.maximum.at(most, self._condition, c.disputes * (habits & ~pooled))
        owed: Mask = pooled & (most[self._condition] >= _NEARLY_ALL * c.disputes)
        return owed

    @cached_property
    def _condition(self) -> Ints:
        """A number for each condition, whoever deviates there."""
        c = self.candidates
        return tally(c.feature, c.value, c.label, c.other)[0]

    def _having(self, *names: str) -> Mask:
        """The candidates whose condition is on one of these features."""
        having: Mask = np.array([feature.name in names for feature in self.features])[self.candidates.feature]
        return having

    @cached_property
    def _steady_at_edge(self) -> Mask:
        c = self.candidates
        pooled, group = c.side == EITHER_SIDE, tally(self._condition, c.who)[0]
        one_way = c.disputes >= _ONE_WAY * np.bincount(group, c.disputes)[group]
        wavering = c.disputes >= _WAVERING * c.opportunities
        steady: Mask = self._having(*SPECIFIC, "nearest word") | np.where(pooled, wavering, one_way)
        return steady

    @property
    def _applies(self) -> bool:
        return self.deviations.facet.name in ("marking", "label")

    @cached_property
    def _general(self) -> Mask:
        """The candidates about a whole label, or a whole pair of labels."""
        return self._having(ANY)

    @cached_property
    def _parent(self) -> Ints:
        """For each candidate, the one about its whole label, or itself if there is none."""
        c, rows = self.candidates, np.arange(len(self.candidates.who))
        width = len(self.deviations.facet.mentions.sites.corpus.labels)
        cell = np.repeat(rows * width, c.disputes)
        cell += self.deviations.facet.label[self.deviations.dispute][c.members]
        cells, cell = distinct(cell, len(rows) * width)
        owner, label = np.divmod(cells, width)
        usual = label[best_of(owner, -np.bincount(cell))]
        labels = (np.where(c.label == ALL_LABELS, usual, own) for own in (c.label, c.other))
        group = tally(c.who, c.side, *labels)[0]
        parent = np.full(len(rows), -1)
        parent[group[self._general]] = rows[self._general]
        return np.where(parent[group] < 0, rows, parent[group])

    @cached_property
    def _weight(self) -> Floats:
        """1 for one annotator's deviation. For the team's, 1 for an even split and less for a lone voice."""
        votes = self.deviations.facet.votes[:, self.deviations.dispute]
        return np.where(self.deviations.side == EITHER_SIDE, 2 * votes.min(axis=0) / votes.sum(axis=0), 1.0)

    @cached_property
    def _share(self) -> Floats:
        c = self.candidates
        chances = np.where(c.side == EITHER_SIDE, c.chances.min(axis=1), c.chances[:, 0])
        return c.total_of(self._weight) / chances

    def _recurrence(self, row: int) -> float:
        """How often a deviation is repeated where the same string stands in another passage.

        This finds the habit that concerns a class of words which no feature names. A lapse is repeated no
        more often than it occurs at all, and then the result is 0.
        """
        c, facet, strings = self.candidates, self.deviations.facet, self.source.string_code
        members, mentions = c.members_of(row), facet.mentions
        site = facet.site[self.deviations.dispute[members]]
        deviates = np.bincount(site, self._weight[members], len(mentions))
        met = self.deviations.presence[[int(c.who[row])]].indices
        relevant = np.isin(mentions.label[met], (c.label[row], c.other[row])) | (deviates[met] > 0)
        met = met[relevant & np.isin(strings[met], strings[site])]
        string, deviates = strings[met], deviates[met]
        passage, here = tally(string, mentions.passage[met])
        others = np.bincount(string)[string] - here
        repeated = np.bincount(string, deviates)[string] - np.bincount(passage, deviates)[passage]
        counted = np.flatnonzero((deviates > 0) & (others > 0))
        if not len(counted):
            return 0.0
        weight = np.minimum(1, _MOST_PER_STRING / np.bincount(string[counted])[string[counted]])
        rate = float(np.average(repeated[counted] / others[counted], weights=weight))
        trials, usual = float(weight.sum()), min(float(self._share[row]), 1.0)
        beyond_chance = betainc(rate * trials, (1 - rate) * trials + 1, usual) < _RECURRENCE_LEVEL
        return rate if beyond_chance and rate >= usual + _RECURRENCE else 0.0
