"""A suggestion and a confidence for every site."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nerdiag.adjudication.consensus.ballot import draw_ballot
from nerdiag.adjudication.consensus.reliability import log_likelihoods, tabulate, vote_posterior
from nerdiag.base.progress import Progress, silent
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.span import Span
from nerdiag.disputes.sites import Sites

Settled = Mapping[int, tuple[Span, ...]]


@dataclass(frozen=True, eq=False)
class Suggestions:
    """For each site, the suggested spans and the probability that they are exactly right."""

    spans: list[tuple[Span, ...]]
    confidence: Floats

    def refreshed(self, settled: Settled) -> "Suggestions":
        """The suggestions after learning from all the decisions made so far."""
        spans, confidence = list(self.spans), self.confidence.copy()
        for site, decided in settled.items():
            spans[site], confidence[site] = decided, 1.0
        return Suggestions(spans, confidence)


def suggest(
    sites: Sites, *, settled: Settled | None = None, seed: int = 0, progress: Progress = silent
) -> Suggestions:
    if not len(sites):
        return Suggestions([], np.zeros(0))
    ballot = draw_ballot(sites, progress)
    likelihood, prior = log_likelihoods(ballot, tabulate(ballot), vote_posterior(ballot), sequential=True)
    chance = ballot.softmax((likelihood + prior) / 2)
    chosen = ballot.best(chance)[: len(sites)]
    site, candidate = ballot.candidates_of(chosen)
    spans: list[tuple[Span, ...]] = [()] * len(sites)
    for index, span in zip(
        site.tolist(), sites.corpus.spans.spans(ballot.candidate_row[candidate]), strict=True
    ):
        spans[index] += (Span(span.fragments, span.label),)
    return Suggestions(spans, chance[chosen]).refreshed(settled or {})
