"""Each span set against each other annotator who read its text. Every span measure is a sum over these."""

from dataclasses import dataclass

import numpy as np

from nerdiag.agreement.matching import find, greedy_matching, largest_matching, overlaps, span_lengths
from nerdiag.agreement.sharing import Sharing
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus

NO_PARTNER = -1
KINDS = ("type", "both", "boundary", "missing")
F1_MEASURES = ("f1_exact", "f1_overlap", "f1_untyped", "f1_overlap_untyped")


@dataclass(frozen=True, eq=False)
class Comparisons:
    """One entry for each `row` of the span table and `other` layer, where both layers read the whole span.

    `matched[measure]` marks both ends of every match, so its mean over any entries is their F1. `partner`
    is the other layer's row in a one-to-one alignment by falling overlap. `differences` lists, as (entry,
    index into KINDS), each two overlapping spans without an exact match and each span that overlaps none.
    """

    corpus: Corpus
    row: Ints
    other: Ints
    pair: Ints
    matched: dict[str, Mask]
    partner: Ints
    differences: tuple[Ints, Ints]

    def __len__(self) -> int:
        return len(self.row)

    @property
    def layer(self) -> Ints:
        return self.corpus.spans.layer[self.row]

    @property
    def label(self) -> Ints:
        return self.corpus.spans.label[self.row]

    @property
    def doc(self) -> Ints:
        return self.corpus.spans.doc[self.row]

    @property
    def excess_length(self) -> Ints:
        """By how many characters each span is longer than its partner. Without a partner, 0."""
        length = span_lengths(self.corpus)
        return np.where(self.partner == NO_PARTNER, 0, length[self.row] - length[self.partner])

    @property
    def partner_label(self) -> Ints:
        """One past the last label stands for "not marked"."""
        return np.append(self.corpus.spans.label, len(self.corpus.labels))[self.partner]


def compare_spans(sharing: Sharing) -> Comparisons:
    corpus, spans = sharing.corpus, sharing.corpus.spans
    row, other = _entries(corpus)
    first, second, shared = overlaps(corpus)
    keys, layers = row * len(corpus.layers) + other, len(corpus.layers)
    left = find(keys, first * layers + spans.layer[second])
    right = find(keys, second * layers + spans.layer[first])
    both_read = (left >= 0) & (right >= 0)
    first, second, shared, left, right = (c[both_read] for c in (first, second, shared, left, right))
    # The earlier layer's entry goes on the left, so that the graph has two sides.
    swap = spans.layer[first] > spans.layer[second]
    left[swap], right[swap] = right[swap], left[swap]
    same_label = spans.label[first] == spans.label[second]
    same_extent = spans.extent[first] == spans.extent[second]
    exact = same_label & same_extent

    def ends(edges: Ints | Mask) -> Mask:
        marked = np.zeros(len(row), dtype=np.bool_)
        marked[left[edges]] = marked[right[edges]] = True
        return marked

    def ends_of_largest(allowed: Mask) -> Mask:
        return ends(np.flatnonzero(allowed)[largest_matching(left[allowed], right[allowed])])

    lenient = (ends_of_largest(allowed) for allowed in (same_label, same_extent, np.ones_like(exact)))
    matched = dict(zip(F1_MEASURES, (ends(exact), *lenient), strict=True))
    loose = np.flatnonzero(~matched["f1_exact"][left] & ~matched["f1_exact"][right])
    loose = loose[_closest_first(corpus, first[loose], second[loose], shared[loose])]
    aligned = np.concatenate((np.flatnonzero(exact), loose[greedy_matching(left[loose], right[loose])]))
    partner = np.full(len(row), NO_PARTNER)
    partner[left[aligned]], partner[right[aligned]] = row[right[aligned]], row[left[aligned]]

    missing = np.flatnonzero(~matched["f1_exact"] & ~ends(loose))
    kind = np.select(
        [same_extent[loose], same_label[loose]],
        [KINDS.index("type"), KINDS.index("boundary")],
        KINDS.index("both"),
    )
    differences = (
        np.concatenate((left[loose], missing)),
        np.concatenate((kind, np.full(len(missing), KINDS.index("missing")))),
    )
    pair = sharing.pair_of(spans.layer[row], other)
    return Comparisons(corpus, row, other, pair, matched, partner, differences)


def exact_matches(corpus: Corpus) -> tuple[Ints, Ints, Mask]:
    """The entries as (row, other layer, whether it gave the same span), at a fraction of the full cost."""
    spans, layers = corpus.spans, len(corpus.layers)
    row, other = _entries(corpus)
    compared = np.bincount(row, minlength=len(spans)) > 0
    given = (spans.identity * layers + spans.layer)[compared]
    return row, other, find(given, spans.identity[row] * layers + other) >= 0


def _entries(corpus: Corpus) -> tuple[Ints, Ints]:
    spans = corpus.spans
    row, reader = corpus.coverage.covering(spans.doc, spans.start, spans.end)
    own = reader == spans.layer[row]
    read_by_author = np.zeros(len(spans), dtype=np.bool_)
    read_by_author[row[own]] = True
    kept = ~own & read_by_author[row]
    return row[kept], reader[kept]


def _closest_first(corpus: Corpus, first: Ints, second: Ints, shared: Ints) -> Ints:
    """By falling intersection over union, then equal labels, then position; never by annotator."""
    spans, length = corpus.spans, span_lengths(corpus)
    closeness = shared / (length[first] + length[second] - shared)
    differ = spans.label[first] != spans.label[second]
    return np.lexsort((spans.identity[second], spans.identity[first], differ, -closeness))
