"""A suggestion and a confidence for every site."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.choice import NO_OPTION, ChoiceModel
from nerdiag.analyses.consensus.evidence import default_scores, gather_evidence
from nerdiag.analyses.consensus.preferences import learnable_features
from nerdiag.analyses.consensus.site_options import SiteOptions, list_options
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.span import Span, Spans, bare

Settled = Mapping[int, Spans]

MOST_DECISIONS = 3000
"""Past this many, the model learns from an even sample of the decisions, so that a refresh stays quick."""
# The prior standard deviations of what decisions add to the weights of the evidence and other features.
_EVIDENCE_SPREAD = 0.15
_FEATURE_SPREAD = 0.7


@dataclass(frozen=True, eq=False)
class _Model:
    """The choice model with each option's spans, kept so that it can learn from further decisions."""

    spans_by_option: list[Spans]
    choice: ChoiceModel

    def option_of(self, site: int, spans: Spans) -> int:
        wanted, own = set(spans), range(*self.choice.bounds[site : site + 2])
        return next((option for option in own if set(self.spans_by_option[option]) == wanted), NO_OPTION)

    def suggestions(self, settled: Settled) -> "Suggestions":
        decided = sorted(settled)[:: len(settled) // (MOST_DECISIONS + 1) + 1]
        answers = [self.option_of(site, settled[site]) for site in decided]
        chosen, confidence = self.choice.choose(np.array(decided, np.int64), np.array(answers, np.int64))
        return Suggestions([self.spans_by_option[option] for option in chosen.tolist()], confidence, self)


@dataclass(frozen=True, eq=False)
class Suggestions:
    """For each site, the suggested spans and the probability that they are exactly right.

    A settled site still shows the model's own view, never a copy of the decision.
    """

    spans: list[Spans]
    confidence: Floats
    _model: _Model | None = field(default=None, repr=False)

    def refreshed(self, settled: Settled) -> "Suggestions":
        """What `suggest` would give with these decisions (all of them), without reading the text again."""
        return self._model.suggestions(settled) if self._model else self


def suggest(
    sites: Sites, *, settled: Settled | None = None, seed: int = 0, progress: Progress = silent
) -> Suggestions:
    """Choose among the spans that annotators gave, by their reliability, the text and `settled`.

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
    learnable = learnable_features(options)[: bounds[-1]] * _FEATURE_SPREAD
    features = sparse.hstack([sparse.csr_array(evidence * _EVIDENCE_SPREAD), learnable], format="csr")
    choice = ChoiceModel(
        bounds,
        default_scores(evidence),
        features,
        options.members,
        options.vote_share,
        options.admissible,
    )
    return _Model(_spans_of_options(options, int(bounds[-1])), choice).suggestions(settled or {})


def _spans_of_options(options: SiteOptions, count: int) -> list[Spans]:
    """The spans of the first `count` options, which are those of the sites."""
    edges = options.members.indptr[: count + 1].tolist()
    rows = options.candidate_item < len(options.sites)
    spans = [Span(span.fragments, span.label) for span in options.spans.spans(rows)]
    members = [spans[candidate] for candidate in options.members.indices[: edges[-1]].tolist()]
    return [tuple(members[first:stop]) for first, stop in pairwise(edges)]
