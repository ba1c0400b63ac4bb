"""A suggestion and a confidence for every site."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.consensus.choice import NO_OPTION, UNLISTED, Belief, ChoiceModel
from nerdiag.analyses.consensus.evidence import default_scores, gather_evidence
from nerdiag.analyses.consensus.following import Following
from nerdiag.analyses.consensus.logit import Logit
from nerdiag.analyses.consensus.preferences import Preferences
from nerdiag.analyses.consensus.site_options import SiteOptions, list_options
from nerdiag.analyses.consensus.unlisted import carried, own_part
from nerdiag.analyses.consensus.usefulness import usefulness
from nerdiag.analyses.disagreements.disputes import dispute_numbers
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.arrays import Floats, Ints
from nerdiag.corpus.span import Span, Spans, bare

Settled = Mapping[int, Spans]

MOST_DECISIONS = 3000
"""Past this many, the model learns from an even sample of the decisions, so that a refresh stays quick."""


@dataclass(frozen=True, eq=False)
class _Model:
    """The choice model with each option's spans, kept so that it can learn from further decisions."""

    preferences: Preferences
    choice: ChoiceModel

    def option_of(self, site: int, spans: Spans) -> int:
        wanted, own = set(spans), range(*self.choice.listed.bounds[site : site + 2])
        return next((option for option in own if set(self.preferences.spans[option]) == wanted), NO_OPTION)

    def suggestions(self, settled: Settled) -> "Suggestions":
        sites, decided = self.preferences.options.sites, sorted(settled)
        answers, written = {}, {}
        for site in decided[:: len(settled) // (MOST_DECISIONS + 1) + 1]:
            answers[site] = self.option_of(site, settled[site])
            if answers[site] == NO_OPTION:
                written[site] = own_part(sites, site, settled[site])
                answers[site] = self.option_of(site, written[site])
        written = {site: spans for site, spans in written.items() if answers[site] == NO_OPTION}
        belief, confidence = self.choice.choose(_ints(answers), _ints(answers.values()))
        spans = [self.preferences.spans[option] for option in belief.chosen.tolist()]
        for site, answer, chance in carried(sites, self.preferences.disputes, written, belief.unlisted):
            if chance > belief.right[site]:
                spans[site], confidence[site] = answer, min(chance, 1 - 1e-3)
        return Suggestions(spans, confidence, _Fit(self, belief, _ints(decided)))


class _Fit(NamedTuple):
    model: _Model
    belief: Belief
    decided: Ints


@dataclass(frozen=True, eq=False)
class Suggestions:
    """For each site, the suggested spans and the probability that they are exactly right.

    A settled site still shows the model's own view, never a copy of the decision.
    """

    spans: list[Spans]
    confidence: Floats
    _fit: _Fit | None = field(default=None, repr=False)

    def refreshed(self, settled: Settled) -> "Suggestions":
        """What `suggest` would give with these decisions (all of them), without reading the text again."""
        return self._fit.model.suggestions(settled) if self._fit else self

    def usefulness(self, waiting: Ints) -> Floats:
        """For each site, about how many errors an answer there would spare among the `waiting` sites."""
        if self._fit is None:
            return 1 - self.confidence
        model, belief, decided = self._fit
        alike = model.preferences.disputes, model.preferences.answer
        return usefulness(model.choice.listed, belief, *alike, decided, waiting)


def suggest(
    sites: Sites, *, settled: Settled | None = None, seed: int = 0, progress: Progress = silent
) -> Suggestions:
    """Choose among the annotators' spans and their blends, by their reliability, the text and `settled`.

    `settled` maps site numbers to a person's decisions. Suggestions accepted in bulk do not belong in
    it: the model would take them as proof that it is right. Only `sites.corpus` is read, which holds no
    gold, model or excluded layer. A mention that everyone marked is always suggested in some form.
    """
    if not len(sites):
        return Suggestions([], np.zeros(0))
    if sites.corpus.text.isspace():
        first = [min(map(bare, versions.values())) for versions in sites.all_versions()]
        return Suggestions(first, np.full(len(sites), 0.5))
    options = list_options(sites, portion(progress, 0.0, 0.05))
    bounds = options.option_bounds[: len(sites) + 1]
    evidence = gather_evidence(options, seed, portion(progress, 0.05, 1.0))[: bounds[-1]]
    spans, default = _spans_of_options(options, int(bounds[-1])), default_scores(evidence)
    preferences = Preferences(options, spans, default, dispute_numbers(sites))
    choice = ChoiceModel(
        Following.of(options),
        Logit(bounds, default, preferences.of_options(evidence)),
        Logit(
            2 * np.arange(len(bounds)), np.tile((0, UNLISTED), len(sites)), preferences.of_unlisted(evidence)
        ),
        options.members,
        options.vote_share,
        options.admissible,
        preferences.answer,
    )
    return _Model(preferences, choice).suggestions(settled or {})


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def _spans_of_options(options: SiteOptions, count: int) -> list[Spans]:
    """The spans of the first `count` options, which are those of the sites."""
    edges = options.members.indptr[: count + 1].tolist()
    rows = options.candidate_item < len(options.sites)
    spans = [Span(span.fragments, span.label) for span in options.spans.spans(rows)]
    members = [spans[candidate] for candidate in options.members.indices[: edges[-1]].tolist()]
    return [tuple(members[first:stop]) for first, stop in pairwise(edges)]
