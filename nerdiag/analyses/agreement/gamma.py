"""Gamma (Mathet, Widlöcher and Métivier 2015): 1 − observed disorder / disorder expected by chance.

Disorder is the cost of the best alignment of everyone's spans (see `alignment.py`). Chance is sampled by
shifting each annotator's spans round their continuum by a random distance. A discontinuous span counts from
its first character to its last.

A bootstrap replicate keeps the alignments, and only weighs their disorders again.
"""

from dataclasses import dataclass, replace

import numpy as np

from nerdiag.analyses.agreement.counts.shared_text import SharedText
from nerdiag.analyses.agreement.measures.alignment import SpansToAlign, candidate_bounds, disorders
from nerdiag.analyses.agreement.scores import NO_SPANS, Scores
from nerdiag.analyses.bootstrap import ratio
from nerdiag.core.progress import Progress
from nerdiag.corpus.arrays import Floats, Ints, Mask
from nerdiag.corpus.span_layers import span_layer_codes

# Candidate groups multiply with each annotator. A continuum is aligned two annotators at a time if it has
# more annotators than this, or could have more groups than both of the next two limits allow.
MAX_EXACT_ANNOTATORS = 5
_MAX_GROUPS_PER_SPAN = 200
_SMALL_STUDY_GROUPS = 5000
# Each sample of chance aligns every span again, so there are 30 up to 6,000 spans, falling to 3.
_SAMPLED_SPANS, _MIN_SAMPLES, _MAX_SAMPLES = 180_000, 3, 30


@dataclass(frozen=True, slots=True)
class GammaDetails:
    """The terms behind gamma, for the JSON output.

    `spread` is the standard deviation of the `samples` chance disorders. `pairwise_spans` counts the spans
    that were aligned two annotators at a time.
    """

    observed_disorder: float | None
    expected_disorder: float | None
    spread: float | None
    samples: int
    pairwise_spans: int
    sampler: str = "circular shift"


@dataclass(frozen=True, eq=False)
class Gamma:
    """Gamma as bootstrap series: `joint` for all labels together, and `by_label` for each aligned alone."""

    joint: Floats
    by_label: Floats
    reason: str
    details: GammaDetails


def measure_gamma(scores: Scores, seed: int, progress: Progress) -> Gamma:
    """Gamma over the shared text. Undefined without spans, or if shifting them makes no disorder.

    A replicate reweights each span's observed and mean chance disorder; it aligns nothing again.
    """
    resampling, labels = scores.resampling, len(scores.sharing.corpus.labels)
    study = _Study.of(scores.sharing)
    spans = study.spans
    if not len(spans):
        nothing = resampling.undefined()
        return Gamma(nothing, np.tile(nothing, (labels, 1)), NO_SPANS, GammaDetails(None, None, None, 0, 0))
    progress("Aligning spans for gamma", 0)
    pairwise = study.needs_pairwise()
    # Each is 2 × spans: see `_Study.costs`.
    observed, expected = study.costs(spans, pairwise), np.zeros((2, len(spans)))
    samples = int(np.clip(_SAMPLED_SPANS // len(spans), _MIN_SAMPLES, _MAX_SAMPLES))
    random, per_annotator, totals = np.random.default_rng(seed), float((1 / spans.raters).sum()), []
    for sample in range(samples):
        progress("Sampling chance for gamma", (sample + 1) / (samples + 1))
        costs = study.costs(study.shifted(random), pairwise)
        expected += costs / samples
        totals.append(costs[0].sum() / per_annotator)
    unit = scores.units.at(scores.sharing.corpus.span_edges[0][study.row])
    joint = 1 - ratio(*(resampling.total(unit, costs[0]) for costs in (observed, expected)))
    by_label = 1 - ratio(*(resampling.totals(unit, spans.label, c[1], labels) for c in (observed, expected)))
    details = GammaDetails(
        float(observed[0].sum() / per_annotator),
        float(np.mean(totals)),
        float(np.std(totals, ddof=1)),
        samples,
        int(pairwise.sum()),
    )
    return Gamma(joint, by_label, "no variation: shifting the spans changes nothing", details)


@dataclass(frozen=True, eq=False)
class _Study:
    """The spans that start in shared text, with offsets on their continua.

    For each there is its `row` of `corpus.spans`, its `stretch` and its `continuum`. A passage is the part of
    a document that lies on one continuum.
    """

    sharing: SharedText
    row: Ints
    stretch: Ints
    continuum: Ints
    spans: SpansToAlign

    @classmethod
    def of(cls, sharing: SharedText) -> "_Study":
        corpus, stretches = sharing.corpus, sharing.stretches
        start, end = corpus.span_edges
        row, stretch = stretches.touched(start, start + 1)
        layer = corpus.spans.layer[row]
        read = stretches.row_of(stretch, layer) >= 0
        row, stretch, layer = row[read], stretch[read], layer[read]
        shift = (sharing.joined[0] - stretches.start)[stretch]
        continuum = sharing.continua.of_stretch[stretch]
        passage = continuum * len(corpus.documents) + sharing.doc[stretch]
        edges = start[row] + shift, end[row] + shift
        spans = SpansToAlign(passage, stretches.readers[stretch], layer, *edges, corpus.spans.label[row])
        return cls(sharing, row, stretch, continuum, spans)

    def needs_pairwise(self) -> Mask:
        """True for the spans of continua with too many annotators or candidate groups to align at once."""
        spans = self.spans
        few = spans.raters <= MAX_EXACT_ANNOTATORS
        groups = np.zeros(len(spans))
        if few.any():
            groups[few] = candidate_bounds(spans.take(few))
        allowed = np.maximum(_MAX_GROUPS_PER_SPAN * np.bincount(self.continuum), _SMALL_STUDY_GROUPS)
        crowded = np.bincount(self.continuum, groups) > allowed
        pairwise: Mask = (spans.raters > 2) & (~few | crowded[self.continuum])
        return pairwise

    def shifted(self, random: np.random.Generator) -> SpansToAlign:
        """One sample of chance: each annotator's spans, moved round each continuum by one random distance."""
        sharing, spans = self.sharing, self.spans
        (stretch_start, _, total), of_stretch = sharing.joined, sharing.continua.of_stretch
        # Drawn in the order of the names, so that the order of the annotators changes nothing.
        rank = np.argsort(np.argsort(sharing.corpus.names()))
        tracks, track = np.unique(self.continuum * len(rank) + rank[spans.layer], return_inverse=True)
        start = (spans.start + random.integers(total[tracks // len(rank)])[track]) % total[self.continuum]
        # Find the stretch on which each moved span now starts, since its document decides its passage.
        stride, order = int(total.max()) + 1, np.argsort(of_stretch, kind="stable")
        places = (of_stretch * stride + stretch_start)[order]
        stretch = order[places.searchsorted(self.continuum * stride + start, side="right") - 1]
        passage = self.continuum * len(sharing.corpus.documents) + sharing.doc[stretch]
        return replace(spans, passage=passage, start=start, end=start + spans.end - spans.start)

    def costs(self, spans: SpansToAlign, pairwise: Mask) -> Floats:
        """Each span's share of the disorder, as 2 × spans: with all labels, and with its label alone.

        A span that is aligned pairwise takes the mean over its alignments with each colleague.
        """
        sharing, rows = self.sharing, np.flatnonzero(pairwise)
        owner, colleague = sharing.stretches.layers_of(self.stretch[rows])
        rows = rows[owner]
        rows, colleague = (column[colleague != spans.layer[rows]] for column in (rows, colleague))
        # Copy each pairwise span once for each colleague, into a passage that only that pair has.
        whole = np.flatnonzero(~pairwise)
        source = np.concatenate((whole, rows))
        copies = spans.take(source)
        pair = np.concatenate((np.zeros_like(whole), sharing.pair_of(spans.layer[rows], colleague) + 1))
        passage = np.unique(copies.passage, return_inverse=True)[1] * (sharing.pairs + 1) + pair
        # Spans of two span layers are never aligned.
        span_layer = span_layer_codes(sharing.corpus.declared_schema, sharing.corpus.spans)[self.row[source]]
        passage = passage * (span_layer.max(initial=0) + 1) + span_layer
        copies = replace(copies, passage=passage, raters=np.where(pair > 0, 2, copies.raters))
        alone = replace(copies, passage=passage * len(sharing.corpus.labels) + copies.label)
        shares = [np.bincount(source, disorders(variant)) for variant in (copies, alone)]
        return np.array(shares) / np.bincount(source)
