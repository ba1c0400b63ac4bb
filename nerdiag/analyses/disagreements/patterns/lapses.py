"""Lapses: mentions that one annotator overlooks or mislabels, where no question for the guideline arises."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nerdiag.analyses.disagreements.mentions import MIXED, NOTHING, Mentions, best_of, tally
from nerdiag.analyses.disagreements.patterns.pooled_f1 import PooledF1
from nerdiag.core.messages import Message
from nerdiag.core.wording import person
from nerdiag.corpus.arrays import Ints, Mask, group_members

# Anything rarer is the odd slip that everybody makes.
_LEAST_COUNT, _LEAST_SHARE = 5, 0.1


@dataclass(frozen=True, eq=False)
class Lapse:
    """`annotator` overlooks some mentions of `label`, or gives them the label `instead`.

    `opportunities` counts the mentions outside any pattern to which most of their colleagues gave `label`.
    """

    annotator: str
    label: str
    instead: str | None
    sites: Ints
    opportunities: int

    @property
    def kind(self) -> Literal["overlooks", "mislabels"]:
        return "overlooks" if self.instead is None else "mislabels"

    @property
    def count(self) -> int:
        return len(self.sites)

    @property
    def share(self) -> float:
        return self.count / self.opportunities

    @property
    def advice(self) -> Literal["nothing"]:
        """No sentence in the guideline would have prevented a lapse."""
        return "nothing"

    @property
    def description(self) -> str:
        does = "overlooks" if self.instead is None else f"gives {self.instead} to"
        return Message(
            "{} {} {:.0%} of the {} mentions that colleagues mark ({:,} of {:,}).",
            person(self.annotator),
            does,
            self.share,
            self.label,
            self.count,
            self.opportunities,
        )

    def to_json(self) -> dict[str, Any]:
        keys = "annotator label kind instead share count opportunities advice description"
        return {key: getattr(self, key) for key in keys.split()}


def find_lapses(mentions: Mentions, in_pattern: Mask) -> tuple[Lapse, ...]:
    """The lapses at the sites outside every pattern, those with most sites first."""
    responses, corpus = mentions.responses, mentions.sites.corpus
    names, labels = corpus.names(), corpus.labels
    expected = _colleagues_label(mentions)
    judged = np.flatnonzero((expected >= 0) & (responses.label != MIXED) & ~in_pattern[responses.site])
    # Annotators × labels.
    opportunities = np.zeros((len(names), len(labels)), dtype=np.int64)
    np.add.at(opportunities, (responses.layer[judged], expected[judged]), 1)
    np.add.at(opportunities, (mentions.agreed[1], mentions.label[mentions.agreed[0]]), 1)

    wrong = judged[responses.label[judged] != expected[judged]]
    columns = responses.layer[wrong], expected[wrong], responses.label[wrong]
    group, size = tally(*columns)
    frequent = np.flatnonzero(size >= np.maximum(_LEAST_COUNT, _LEAST_SHARE * opportunities[columns[:2]]))
    lapses = []
    for row in frequent[best_of(group[frequent])].tolist():
        layer, label, given = (int(column[row]) for column in columns)
        instead = None if given == NOTHING else labels[given]
        sites = responses.site[wrong[group == group[row]]]
        lapses.append(Lapse(names[layer], labels[label], instead, sites, int(opportunities[layer, label])))
    return tuple(sorted(lapses, key=lambda one: (-one.count, one.annotator, one.label, one.instead or "")))


def f1_without_lapses(f1: PooledF1, lapses: Collection[Lapse]) -> float:
    """The F1 if each lapse were replaced by the usual version of those who gave its label."""
    responses, sites = f1.mentions.responses, f1.mentions.sites
    lapsed, right = [], []
    for lapse in lapses:
        there = group_members(sites.covering_bounds, lapse.sites)[1]
        lapsed.append(there[responses.layer[there] == sites.corpus.layer_index(lapse.annotator)])
        right.append(there[responses.label[there] == sites.corpus.labels.index(lapse.label)])
    losers, winners = np.concatenate(lapsed), np.concatenate(right)
    response = np.union1d(losers, winners)
    return f1.if_settled(response, ~np.isin(response, losers))


def _colleagues_label(mentions: Mentions) -> Ints:
    """For each response, the label that more than half of the other readers gave, or NOTHING."""
    responses = mentions.responses
    site, label = responses.site, responses.label
    votes, others = tally(site, label)[1], np.bincount(site)[site] - 1
    expected = np.full(len(site), NOTHING)
    # Only a site's two most frequent labels can have such a majority: try each, less the reader's own vote.
    first = best_of(site, -votes, label)[site]
    second = best_of(site, label == label[first], -votes, label)[site]
    for leader in (first, second):
        holds = 2 * (votes[leader] - (label == label[leader])) > others
        expected[holds] = label[leader[holds]]
    return expected
