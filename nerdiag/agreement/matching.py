"""Which spans overlap, and one-to-one matchings between two sides."""

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, overlapping_pairs
from nerdiag.corpus.corpus import Corpus


def overlaps(corpus: Corpus) -> tuple[Ints, Ints, Ints]:
    """Every two rows i < j of different layers that share characters, and how many they share."""
    spans = corpus.spans
    row, start, end = spans.pieces
    shift = corpus.offsets[spans.doc[row]]
    order = np.argsort(start + shift, kind="stable")
    row, start, end = row[order], (start + shift)[order], (end + shift)[order]
    first, second = overlapping_pairs(start, end)
    apart = spans.layer[row[first]] != spans.layer[row[second]]
    first, second = first[apart], second[apart]
    shared = np.minimum(end[first], end[second]) - start[second]
    first, second = row[first], row[second]
    if len(row) == len(spans):
        return first, second, shared
    keys = np.minimum(first, second) * len(spans) + np.maximum(first, second)
    keys, pair = np.unique(keys, return_inverse=True)
    return keys // len(spans), keys % len(spans), np.bincount(pair, shared).astype(np.int64)


def span_lengths(corpus: Corpus) -> Ints:
    """The characters that each row covers, without the gaps between fragments."""
    row, start, end = corpus.spans.pieces
    return np.bincount(row, end - start, len(corpus.spans)).astype(np.int64)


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


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """The position of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    position = np.minimum(sorted_keys.searchsorted(wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[position] == wanted, position, -1)


def distinct(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The sorted distinct keys, all below `bound`, and each key's position among them."""
    if bound > 8 * len(keys):
        values, position = np.unique(keys, return_inverse=True)
        return values, position
    seen = np.zeros(bound, dtype=np.bool_)
    seen[keys] = True
    return np.flatnonzero(seen), (np.cumsum(seen) - 1)[keys]
