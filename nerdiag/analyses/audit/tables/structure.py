"""How one layer's spans lie in and across each other, by the characters that they cover.

Spans of two span layers do not count as overlapping. GENIA's published counts of nested spans are
those called `overlapping` here.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.analyses.matching import span_lengths
from nerdiag.corpus.arrays import Ints, Mask, overlapping_pairs
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import shared_length
from nerdiag.corpus.span_layers import in_one_span_layer, span_layer_codes
from nerdiag.corpus.span_table import CONTIGUOUS

SHAPES = ("nested", "containing", "crossing", "stacked", "discontinuous", "overlapping")


@dataclass(frozen=True, eq=False)
class Structure:
    """`shapes` has a mask over the spans for each of SHAPES. `inner[i]` lies inside the longer `outer[i]`."""

    corpus: Corpus
    shapes: dict[str, Mask]
    inner: Ints
    outer: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "Structure":
        spans, (start, end) = corpus.spans, corpus.span_edges
        length = span_lengths(spans)
        a, b = overlapping_pairs(start, end)
        shared = np.minimum(end[a], end[b]) - start[b]
        broken = spans.shape != CONTIGUOUS
        for pair in np.flatnonzero(broken[a] | broken[b]).tolist():
            shared[pair] = shared_length(spans.fragments(a[pair]), spans.fragments(b[pair]))
        kept = (shared > 0) & in_one_span_layer(corpus.declared_schema, spans, a, b)
        a, b, shared = a[kept], b[kept], shared[kept]
        a_inside, b_inside = shared == length[a], shared == length[b]
        inner = np.concatenate((a[a_inside & ~b_inside], b[b_inside & ~a_inside]))
        outer = np.concatenate((b[a_inside & ~b_inside], a[b_inside & ~a_inside]))

        def among(*rows: Ints) -> Mask:
            return np.bincount(np.concatenate(rows), minlength=len(spans)) > 0

        crossing, stacked = ~a_inside & ~b_inside, a_inside & b_inside
        masks = among(inner), among(outer), among(a[crossing], b[crossing]), among(a[stacked], b[stacked])
        return cls(corpus, dict(zip(SHAPES, (*masks, broken, among(a, b)), strict=True)), inner, outer)

    @cached_property
    def depth(self) -> Ints:
        """1 for a span inside no other, else one more than the deepest span that holds it."""
        depth = np.ones(len(self.corpus.spans), dtype=np.int64)
        while (depth[self.inner] <= depth[self.outer]).any():
            np.maximum.at(depth, self.inner, depth[self.outer] + 1)
        return depth

    @cached_property
    def lost_when_flat(self) -> Mask:
        """A smallest set of spans without which a column of BIO tags for each span layer holds the rest."""
        lost, (start, end) = self.shapes["discontinuous"].copy(), self.corpus.span_edges
        rows = np.flatnonzero(self.shapes["overlapping"] & ~lost)
        # Interval scheduling: keeping the span that ends first always leaves room for the most.
        span_layer = span_layer_codes(self.corpus.declared_schema, self.corpus.spans)
        reach: Counter[int] = Counter()
        for row in rows[np.argsort(end[rows], kind="stable")].tolist():
            if start[row] < reach[span_layer[row]]:
                lost[row] = True
            else:
                reach[span_layer[row]] = end[row]
        return lost

    def counts(self, rows: Mask) -> dict[str, int]:
        found = {name: int((mask & rows).sum()) for name, mask in self.shapes.items()}
        return found | {"max_depth": int(self.depth[rows].max(initial=1))}

    def label_nesting(self, rows: Mask) -> Counter[tuple[str, str]]:
        """How many spans of each label lie inside a span of each label: (inner, outer)."""
        spans, kept = self.corpus.spans, rows[self.inner]
        pairs = set(zip(self.inner[kept].tolist(), spans.label[self.outer[kept]].tolist(), strict=True))
        return Counter((spans.labels[spans.label[row]], spans.labels[outer]) for row, outer in sorted(pairs))


def representation(counts: dict[str, int]) -> str:
    """The simplest way to encode spans with this structure without losing any."""
    if counts["discontinuous"]:
        return "a model of discontinuous spans, such as a word-pair grid or a generative one"
    if counts["stacked"]:
        return "a span model that can give one span several labels"
    if counts["crossing"]:
        return "a span model, since some spans cross"
    if counts["nested"]:
        return f"a span model, or BIO tags in {counts['max_depth']} layers"
    return "one column of BIO tags"
