"""The hypotheses to test: that an annotator takes one side, for one label, wherever a condition holds."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy import sparse

from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, Feature, FeatureSource
from nerdiag.analyses.disagreements.patterns.words import NO_CODE
from nerdiag.corpus.arrays import (
    Floats,
    Ints,
    bounds_of,
    distinct,
    distinct_groups,
    expand_ranges,
    find,
    number_rows,
    sort_order,
    sums,
)

# A pattern needs this many disputes. Particular strings can join one with fewer.
MIN_DISPUTES = 5
EITHER_SIDE = 2
ALL_LABELS = -1

_MOST_STRAYS = 0.03
"""No annotator marks a larger share of the other words by accident."""


@dataclass(frozen=True, eq=False)
class Deviations:
    """A facet's deviations, followed by each dispute once more as one of `anyone` on EITHER_SIDE.

    `anyone` is an extra layer number. Testing it finds the questions on which all waver, and those that a
    crowd spreads too thinly.
    """

    facet: Facet
    dispute: Ints
    who: Ints
    side: Ints
    anyone: int

    @classmethod
    def of(cls, facet: Facet) -> "Deviations":
        anyone, disputes = len(facet.mentions.sites.corpus.layers), np.arange(len(facet.site))
        return cls(
            facet,
            np.concatenate((facet.dispute, disputes)),
            np.concatenate((facet.who, 0 * disputes + anyone)),
            np.concatenate((facet.side, 0 * disputes + EITHER_SIDE)),
            anyone,
        )

    def totals(self, weight: Floats) -> Floats:
        """(Layers + anyone) × sides: the sum of a weight over the deviations."""
        sides = EITHER_SIDE + 1
        return sums(self.who * sides + self.side, weight, (self.anyone + 1) * sides).reshape(-1, sides)

    @cached_property
    def presence(self) -> sparse.csr_array:
        """(Layers + anyone) × mentions: 1 where the annotator had a say."""
        mention, layer = self.facet.present
        anywhere = np.flatnonzero(np.bincount(mention))
        cells = np.concatenate((layer, 0 * anywhere + self.anyone)), np.concatenate((mention, anywhere))
        shape = self.anyone + 1, len(self.facet.mentions)
        return sparse.csr_array((np.ones(len(cells[0])), cells), shape=shape)

    @cached_property
    def teams(self) -> tuple[Ints, sparse.csr_array]:
        """A number for each mention's set of annotators, and `presence` with one column for each set."""
        present = self.presence.tocsc()
        example, team = distinct_groups(np.diff(present.indptr).astype(np.int64), present.indices)
        return team, present[:, example].tocsr()


@dataclass(frozen=True, eq=False)
class Candidates:
    """The hypotheses, one row each: `who` takes `side` for `label` where `feature` has `value`.

    * `other` is the second label, for a dispute between two.
    * `disputes` counts the deviations that fit, out of `opportunities`. `members` lists them, row after row.
    * `exposure` and `total` are rows × kinds of slip (see `_slip_weights`): the annotator's chances to slip
      that meet the condition, and all their chances.
    * `chances` is rows × 2: the opportunities at which colleagues took the other side, so that the annotator
      could deviate, and the same as the colleagues would count them.
    * `strays` is how many of the disputes accidental spans on ordinary words would explain.
    """

    feature: Ints
    value: Ints
    label: Ints
    other: Ints
    who: Ints
    side: Ints
    disputes: Ints
    opportunities: Floats
    chances: Floats
    exposure: Floats
    total: Floats
    strays: Floats
    members: Ints

    @cached_property
    def bounds(self) -> Ints:
        return bounds_of(self.disputes)

    def members_of(self, row: int) -> Ints:
        return self.members[self.bounds[row] : self.bounds[row + 1]]

    def total_of(self, weight: Floats) -> Floats:
        """For each row, the sum of a weight over its deviations."""
        running = np.zeros(len(self.members) + 1)
        weight.take(self.members, out=running[1:], mode="clip")
        return np.diff(np.cumsum(running, out=running)[self.bounds])


def find_candidates(deviations: Deviations, features: list[Feature], source: FeatureSource) -> Candidates:
    strays = _stray_rates(deviations, source) if deviations.facet.name == "marking" else None
    weights = _slip_weights(deviations.facet, source)
    totals = deviations.presence @ weights[:, -2:]
    parts = [
        _candidates(deviations, n, feature, weights, totals, strays) for n, feature in enumerate(features)
    ]
    return Candidates(
        *(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Candidates))
    )


def count_hypotheses(facet: Facet, features: list[Feature]) -> int:
    """For the Bonferroni correction: how many (label, condition) have enough opportunities."""
    cells = (number_rows(feature.code, facet.mentions.label[feature.mention]) for feature in features)
    return sum(int((np.bincount(cell) >= MIN_DISPUTES).sum()) for cell in cells)


def _candidates(
    deviations: Deviations,
    number: int,
    feature: Feature,
    weights: Floats,
    totals: Floats,
    strays: Floats | None,
) -> Candidates:
    """The candidates of one feature, which is the `number`-th of its facet."""
    facet = deviations.facet
    member = np.flatnonzero(feature.of_dispute[deviations.dispute] != NO_CODE)
    dispute = deviations.dispute[member]
    label, other = (c[dispute] for c in (facet.choices if facet.name == "label" else [facet.label] * 2))
    # Count each deviation a second time, for a condition that names no label.
    if feature.any_label:
        member, label = np.tile(member, 2), np.concatenate((label, 0 * label + ALL_LABELS))
        other = label
    keys = [
        feature.of_dispute[deviations.dispute[member]],
        label,
        other,
        deviations.who[member],
        deviations.side[member],
    ]
    group = number_rows(*keys)
    sizes, order = np.bincount(group), sort_order(group)
    enough = sizes >= (2 if feature.name in SPECIFIC else MIN_DISPUTES)
    first, size = order[bounds_of(sizes)[:-1][enough]], sizes[enough]
    value, label, other, who, side = (key[first] for key in keys)

    counts = _count(
        deviations, feature, weights, np.tile(who, 2), np.tile(value, 2), np.concatenate((label, other))
    )
    # Each is candidates × columns of `weights`: on mentions with `label`, and on those with `other`.
    counts, of_other = counts[: len(who)], counts[len(who) :]
    opportunities, exposure, stray = counts[:, 0], counts[:, -2:] * feature.chance, np.zeros(len(who))
    share = np.bincount(facet.mentions.label, minlength=len(facet.mentions.sites.corpus.labels))
    share = share / share.sum()
    total = totals[who]
    if facet.name == "marking":
        # Nobody overlooks what only a minority marks.
        column = np.arange(len(who)), (side == 1).astype(np.int64)
        opportunities, total = counts[column], total[column][:, None]
        exposure = opportunities[:, None]
    chances = np.column_stack((opportunities, opportunities))
    # A slip can lead from either label to the other.
    if facet.name == "label":
        exposure = np.column_stack(
            (
                opportunities * _chance_of(other, label, share),
                of_other[:, 0] * _chance_of(label, other, share),
            )
        )
        exposure[side == EITHER_SIDE] = exposure[side == EITHER_SIDE].sum(axis=1, keepdims=True)
        # A dispute is a chance under both labels, though its mention is counted under one.
        under = [
            np.bincount(group, facet.label[deviations.dispute[member]] != own)[group[first]]
            for own in keys[1:3]
        ]
        chances = np.column_stack((opportunities + under[0], of_other[:, 0] + under[1]))
        chances[side == 0] = chances[side == 0, ::-1]
        opportunities = opportunities + of_other[:, 0]
    # Expected strays: the rate for each word shape, times the unmarked words that meet the condition.
    if strays is not None and feature.unmarked is not None:
        stray = (strays[who, side] * feature.unmarked[:, value].T).sum(axis=1)
        stray *= np.where(label == ALL_LABELS, 1, np.maximum(share[label], 1 / len(share)))
        if feature.name == "text":
            opportunities = (
                opportunities + feature.unmarked[:, value].sum(axis=0) * _share_read(deviations)[who]
            )
            chances[side == 0] = opportunities[side == 0, None]
    return Candidates(
        0 * who + number,
        value,
        label,
        other,
        who,
        side,
        size,
        np.maximum(opportunities, size),
        np.maximum(chances, size[:, None]),
        exposure,
        total,
        stray,
        member[order[enough.repeat(sizes)]],
    )


def _count(
    deviations: Deviations, feature: Feature, weights: Floats, who: Ints, value: Ints, label: Ints
) -> Floats:
    """Each column of `weights`, summed over the opportunities of each annotator, value and label."""
    if not len(who):
        return np.zeros((0, weights.shape[1]))
    mentions = deviations.facet.mentions
    width = len(mentions.sites.corpus.labels) + 1
    wanted, column = np.unique(value * width + label + 1, return_inverse=True)
    team, presence = deviations.teams
    shape, total = (presence.shape[1], len(wanted)), np.zeros((len(who), weights.shape[1]))
    # Each opportunity counts under its own label and under ALL_LABELS, which is code 0 here.
    for own in [mentions.label[feature.mention] + 1] + [0] * feature.any_label:
        found = find(wanted, feature.code * width + own)
        mention, found = feature.mention[found >= 0], found[found >= 0]
        cells, cell = distinct(team[mention] * len(wanted) + found, shape[0] * shape[1])
        for number, weight in enumerate(weights.T):
            amounts = sums(cell, weight[mention], len(cells))
            table = presence @ sparse.csr_array((amounts, np.divmod(cells, len(wanted))), shape=shape)
            total[:, number] += table.sorted_indices()[who, column]
    return total


def _chance_of(wrong: Ints, right: Ints, share: Floats) -> Floats:
    """How likely a slip from one label is to land on another: evenly or by frequency, whichever is more."""
    return np.maximum(1 / max(len(share) - 1, 1), share[wrong] / np.maximum(1 - share[right], 1e-9))


def _slip_weights(facet: Facet, source: FeatureSource) -> Floats:
    """Mentions × 3: a column of ones, and whether the mention can suffer each of two kinds of slip.

    An edge can overshoot where a word stands beside it, and fall short where the mention has several words.
    Any mention can be skipped or mislabelled, so labels have only the first column. Marking has a second, for
    the mentions that at least half of their readers marked.
    """
    if facet.name == "marking":
        weights = np.ones((len(facet.mentions), 2))
        weights[facet.site, 1] = facet.votes[0] >= facet.votes[1]
        return weights
    if facet.name == "label":
        return np.ones((len(facet.mentions), 1))
    weights = np.ones((len(facet.mentions), 3))
    if facet.name in ("left", "right"):
        first, stop = source.extent
        beside = (
            source.words.neighbour(first, -1) if facet.name == "left" else source.words.neighbour(stop - 1, 1)
        )
        weights[:, 1], weights[:, 2] = (beside > 0) | facet.disputed, source.divisible
    else:
        weights[:, 1:] = (source.divisible | facet.disputed)[:, None]
    return weights


def _share_read(deviations: Deviations) -> Floats:
    """For each annotator, the share of the mentions at which they had a say."""
    seen: Floats = deviations.presence.sum(axis=1)
    return seen / float(seen[deviations.anyone])


def _stray_rates(deviations: Deviations, source: FeatureSource) -> Floats:
    """Annotators × sides × word shapes: the deviations about stray spans, for each unmarked word.

    A stray span is made of words that are nearly always left unmarked. Without this rate, a frequent word
    that was marked by accident five times would look like a habit.
    """
    words, (shapes, shape), (first, stop) = source.words, source.word_shapes, source.extent
    everywhere, free = np.bincount(words.form), words.times_unmarked
    ordinary = (free >= 3) & (free >= 0.9 * (everywhere - 1))
    site = deviations.facet.site[deviations.dispute]
    owner, word = expand_ranges(first[site], stop[site])
    stray = np.bincount(owner, ~ordinary[words.form[word]], len(site)) == 0
    counts = np.zeros((deviations.anyone + 1, EITHER_SIDE + 1, len(shapes)))
    np.add.at(counts, (deviations.who[stray], deviations.side[stray], shape[first[site[stray]]]), 1)
    room = np.bincount(shape[words.unmarked], ordinary[words.form[words.unmarked]], len(shapes))
    return np.minimum(counts / np.maximum(room, 1), _MOST_STRAYS * _share_read(deviations)[:, None, None])
