"""A suggestion and a confidence for every site."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.choice import NO_OPTION, Chooser
from nerdiag.analyses.consensus.evidence import default_scores, gather_evidence, traits
from nerdiag.analyses.consensus.site_options import SiteOptions, draw_ballot
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.span import Span, Spans, bare

Settled = Mapping[int, Spans]

MOST_DECISIONS = 3000
"""Past this many, the model learns from an even sample of the decisions, so that a refresh stays quick."""
_EVIDENCE_SPREAD = 0.15
_TRAIT_SPREAD = 0.7


@dataclass(frozen=True, eq=False)
class _Model:
    options: list[Spans]
    chooser: Chooser

    def option_of(self, site: int, spans: Spans) -> int:
        wanted, own = set(spans), range(*self.chooser.bounds[site : site + 2])
        return next((option for option in own if set(self.options[option]) == wanted), NO_OPTION)

    def suggestions(self, settled: Settled) -> "Suggestions":
        decided = sorted(settled)[:: len(settled) // (MOST_DECISIONS + 1) + 1]
        answers = [self.option_of(site, settled[site]) for site in decided]
        chosen, confidence = self.chooser.choose(np.array(decided, np.int64), np.array(answers, np.int64))
        return Suggestions([self.options[option] for option in chosen.tolist()], confidence, self)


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
    if not len(sites.corpus.tokens):
        first = [min(map(bare, versions.values())) for versions in sites.all_versions()]
        return Suggestions(first, np.full(len(sites), 0.5))
    site_options = draw_ballot(sites, portion(progress, 0.0, 0.05))
    bounds = site_options.option_bounds[: len(sites) + 1]
    evidence = gather_evidence(site_options, seed, portion(progress, 0.05, 1.0))[: bounds[-1]]
    features = sparse.hstack(
        [sparse.csr_array(evidence * _EVIDENCE_SPREAD), traits(site_options)[: bounds[-1]] * _TRAIT_SPREAD],
        format="csr",
    )
    chooser = Chooser(
        bounds,
        default_scores(evidence),
        features,
        site_options.members,
        site_options.backing,
        site_options.admissible,
    )
    return _Model(_spans_of_options(site_options, int(bounds[-1])), chooser).suggestions(settled or {})


def _spans_of_options(site_options: SiteOptions, options: int) -> list[Spans]:
    edges = site_options.members.indptr[: options + 1].tolist()
    rows = site_options.candidate_row[site_options.candidate_question < len(site_options.sites)]
    spans = [Span(span.fragments, span.label) for span in site_options.sites.corpus.spans.spans(rows)]
    members = [spans[candidate] for candidate in site_options.members.indices[: edges[-1]].tolist()]
    return [tuple(members[first:stop]) for first, stop in pairwise(edges)]
