"""Pooled exact F1, as it is and as it would be if some annotators changed sides."""

from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.disagreements.mentions import Mentions, best_of
from nerdiag.corpus.arrays import Ints, Mask, group_members


@dataclass(frozen=True, eq=False)
class PooledF1:
    """2 × matches / spans, both summed over every pair of annotators on the text that they share."""

    mentions: Mentions
    matched: int
    compared: int

    @classmethod
    def of(cls, mentions: Mentions) -> "PooledF1":
        authors = np.bincount(mentions.sites.corpus.spans.identity)
        return cls(mentions, *_pair_counts(authors, mentions.sites.readers))

    @property
    def value(self) -> float | None:
        return self.matched / self.compared if self.compared else None

    def if_settled(self, response: Ints, first_side: Mask) -> float:
        """The F1 if, among these responses at each site, the smaller side gave the larger's usual version.

        The first side wins a tie. If no span is left at all, nothing is disputed and the result is 1.
        """
        responses, sites = self.mentions.responses, self.mentions.sites
        numbers, site = np.unique(responses.site[response], return_inverse=True)
        lead = np.bincount(site, np.where(first_side, 1, -1))
        wins = first_side == (lead >= 0)[site]
        winners = response[wins]
        donors = winners[best_of(site[wins], -responses.support[winners], responses.version[winners])]

        present = sites.rows[group_members(sites.bounds, numbers)[1]]
        identity = sites.corpus.spans.identity
        spans, before = np.unique(identity[present], return_counts=True)
        # For each distinct span, its authors once the losers have swapped their spans for the winner's.
        after = before.copy()
        for changed, step in ((response[~wins], -1), (donors[site[~wins]], 1)):
            rows = responses.rows[group_members(responses.bounds, changed)[1]]
            np.add.at(after, spans.searchsorted(identity[rows]), step)
        old, new = _pair_counts(before, sites.readers[spans]), _pair_counts(after, sites.readers[spans])
        compared = self.compared - old[1] + new[1]
        return (self.matched - old[0] + new[0]) / compared if compared else 1.0


def _pair_counts(authors: Ints, readers: Ints) -> tuple[int, int]:
    """(Matches, comparisons) over ordered pairs of annotators, from each span's authors and readers."""
    return int((authors * (authors - 1)).sum()), int((authors * (np.maximum(readers, authors) - 1)).sum())
