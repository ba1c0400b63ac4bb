"""Which spans overlap, and one-to-one matchings between two sides."""

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, counts, distinct, overlapping_pairs
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span_table import SpanTable


def overlapping(spans: SpanTable, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """Every two rows i < j that share characters, and how many they share."""
    row, start, end = spans.pieces
    shift = offsets[spans.doc[row]]
    order = np.argsort(start + shift, kind="stable")
    row, start, end = row[order], (start + shift)[order], (end + shift)[order]
    first, second = overlapping_pairs(start, end)
    shared = np.minimum(end[first], end[second]) - start[second]
    first, second = row[first], row[second]
    if len(row) == len(spans):
        return first, second, shared
    keys, pair = distinct(np.minimum(first, second) * len(spans) + np.maximum(first, second), len(spans) ** 2)
    return keys // len(spans), keys % len(spans), counts(pair, shared, len(keys))


def overlaps(corpus: Corpus) -> tuple[Ints, Ints, Ints]:
    """`overlapping`, for the rows of different layers."""
    first, second, shared = overlapping(corpus.spans, corpus.offsets)
    apart = corpus.spans.layer[first] != corpus.spans.layer[second]
    return first[apart], second[apart], shared[apart]


def span_lengths(spans: SpanTable) -> Ints:
    """The characters that each row covers, without the gaps between fragments."""
    row, start, end = spans.pieces
    return counts(row, end - start, len(spans))


def largest_matching(left: Ints, right: Ints) -> Mask:
    """Choose as many of the distinct edges `left[i]`–`right[i]` as possible, no two with an end in common."""
    chosen: Mask = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    tangled = np.flatnonzero(~chosen)
    if len(tangled):
        from scipy.sparse import csgraph, csr_matrix

        rows, columns = (np.unique(side[tangled], return_inverse=True)[1] for side in (left, right))
        graph = csr_matrix((np.ones(len(tangled), dtype=np.int8), (rows, columns)))
        chosen[tangled] = csgraph.maximum_bipartite_matching(graph, perm_type="column")[rows] == columns
    return chosen


def greedy_matching(left: Ints, right: Ints) -> Mask:
    """Go through the edges in the order given, and choose each whose ends are both still free."""
    chosen: Mask = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    tangled = np.flatnonzero(~chosen)
    taken_left, taken_right = set(), set()
    for edge, a, b in zip(tangled.tolist(), left[tangled].tolist(), right[tangled].tolist(), strict=True):
        if a not in taken_left and b not in taken_right:
            taken_left.add(a)
            taken_right.add(b)
            chosen[edge] = True
    return chosen
