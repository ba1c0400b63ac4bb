"""Gamma: 1 − the disorder of the best alignment / the same for randomly shifted spans.

Chance is sampled by turning each annotator's spans round their team's text, joined end to end, by a random
distance. A discontinuous span counts from its first character to its last.
"""

from dataclasses import dataclass, replace

import numpy as np

from nerdiag.analyses.agreement.counts.shared_text import Sharing
from nerdiag.analyses.agreement.measures.alignment import Placed, candidate_bounds, disorders
from nerdiag.analyses.agreement.scores import NO_SPANS, Scores
from nerdiag.analyses.bootstrap import ratio
from nerdiag.core.progress import Progress
from nerdiag.corpus.arrays import Floats, Ints, Mask

MAX_EXACT_ANNOTATORS = 5
_MAX_GROUPS_PER_SPAN = 200
_SMALL_STUDY_GROUPS = 5000
_SAMPLED_SPANS, _MIN_SAMPLES, _MAX_SAMPLES = 180_000, 3, 30


@dataclass(frozen=True, slots=True)
class GammaDetails:
    """`spread` is the standard deviation of the `samples` chance disorders. See `_Study.too_tangled`."""

    observed_disorder: float | None
    expected_disorder: float | None
    spread: float | None
    samples: int
    pairwise_spans: int
    sampler: str = "circular shift"


@dataclass(frozen=True, eq=False)
class Gamma:
    """A series for all labels together, and one for each label aligned alone."""

    joint: Floats
    by_label: Floats
    reason: str
    details: GammaDetails


def measure_gamma(scores: Scores, seed: int, progress: Progress) -> Gamma:
    """Undefined without spans, or if shifting them makes no disorder.

    A replicate reweights each span's observed and mean chance disorder; it aligns nothing again.
    """
    resampling, labels = scores.resampling, len(scores.sharing.corpus.labels)
    study = _Study.of(scores.sharing)
    spans = study.spans
    if not len(spans):
        nothing = resampling.undefined()
        return Gamma(nothing, np.tile(nothing, (labels, 1)), NO_SPANS, GammaDetails(None, None, None, 0, 0))
    progress("Aligning spans for gamma", 0)
    pairwise = study.too_tangled()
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
    """The spans in shared text, placed by team. A passage is a team's part of a document."""

    sharing: Sharing
    row: Ints
    stretch: Ints
    team: Ints
    spans: Placed

    @classmethod
    def of(cls, sharing: Sharing) -> "_Study":
        corpus, stretches = sharing.corpus, sharing.stretches
        start, end = corpus.span_edges
        row, stretch = stretches.touched(start, start + 1)
        layer = corpus.spans.layer[row]
        read = stretches.row_of(stretch, layer) >= 0
        row, stretch, layer = row[read], stretch[read], layer[read]
        shift, team = (sharing.joined[0] - stretches.start)[stretch], sharing.teams.of_stretch[stretch]
        passage = team * len(corpus.documents) + sharing.doc[stretch]
        edges = start[row] + shift, end[row] + shift
        spans = Placed(passage, stretches.readers[stretch], layer, *edges, corpus.spans.label[row])
        return cls(sharing, row, stretch, team, spans)

    def too_tangled(self) -> Mask:
        """The spans of teams with too many annotators, or too many candidate groups, to align at once."""
        spans = self.spans
        few = spans.raters <= MAX_EXACT_ANNOTATORS
        groups = np.zeros(len(spans))
        if few.any():
            groups[few] = candidate_bounds(spans.take(few))
        allowed = np.maximum(_MAX_GROUPS_PER_SPAN * np.bincount(self.team), _SMALL_STUDY_GROUPS)
        tangled: Mask = (spans.raters > 2) & (~few | (np.bincount(self.team, groups) > allowed)[self.team])
        return tangled

    def shifted(self, random: np.random.Generator) -> Placed:
        sharing, spans = self.sharing, self.spans
        (stretch_start, _, total), stretch_team = sharing.joined, sharing.teams.of_stretch
        # Drawn in the order of the names, so that the order of the annotators changes nothing.
        rank = np.argsort(np.argsort(sharing.corpus.names()))
        wheels, wheel = np.unique(self.team * len(rank) + rank[spans.layer], return_inverse=True)
        start = (spans.start + random.integers(total[wheels // len(rank)])[wheel]) % total[self.team]
        stride, order = int(total.max()) + 1, np.argsort(stretch_team, kind="stable")
        places = (stretch_team * stride + stretch_start)[order]
        stretch = order[places.searchsorted(self.team * stride + start, side="right") - 1]
        passage = self.team * len(sharing.corpus.documents) + sharing.doc[stretch]
        return replace(spans, passage=passage, start=start, end=start + spans.end - spans.start)

    def costs(self, spans: Placed, pairwise: Mask) -> Floats:
        """Each span's share of the disorder: with all labels together, and with its label alone.

        A span that is aligned pairwise takes the mean over its alignments with each colleague.
        """
        sharing, rows = self.sharing, np.flatnonzero(pairwise)
        owner, colleague = sharing.stretches.layers_of(self.stretch[rows])
        rows = rows[owner]
        rows, colleague = (column[colleague != spans.layer[rows]] for column in (rows, colleague))
        whole = np.flatnonzero(~pairwise)
        source = np.concatenate((whole, rows))
        copies = spans.take(source)
        pair = np.concatenate((np.zeros_like(whole), sharing.pair_of(spans.layer[rows], colleague) + 1))
        passage = np.unique(copies.passage, return_inverse=True)[1] * (sharing.pairs + 1) + pair
        copies = replace(copies, passage=passage, raters=np.where(pair > 0, 2, copies.raters))
        alone = replace(copies, passage=passage * len(sharing.corpus.labels) + copies.label)
        shares = [np.bincount(source, disorders(variant)) for variant in (copies, alone)]
        return np.array(shares) / np.bincount(source)
