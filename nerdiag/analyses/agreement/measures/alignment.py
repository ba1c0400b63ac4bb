"""The exact best alignment of spans under gamma's dissimilarity (Mathet, Widlöcher and Métivier 2015).

A group holds at most one span of each of the m annotators. With P = m(m − 1)/2 pairs of slots, its disorder
is 1 + Σ (d − 1) / P over its pairs of spans, so a lone span costs 1. The best alignment is the packing of
groups that saves most against leaving every span alone.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges, find, group_bounds, group_members

_TOLERANCE = 1e-7
_GROUPS_AT_ONCE = 4000


@dataclass(frozen=True, eq=False)
class Placed:
    """Spans to align. Groups stay within a `passage`, which has `raters` annotators."""

    passage: Ints
    raters: Ints
    layer: Ints
    start: Ints
    end: Ints
    label: Ints

    def __len__(self) -> int:
        return len(self.passage)

    def take(self, rows: Ints | Mask) -> "Placed":
        return Placed(*(getattr(self, column.name)[rows] for column in fields(self)))


def disorders(spans: Placed) -> Floats:
    """Each span's equal share of its group's disorder, in the best alignment."""
    cost = np.ones(len(spans))
    if not len(spans):
        return cost
    order = np.lexsort((spans.start, spans.passage))
    members, disorder = _candidates(spans.take(order))
    size = np.diff(members.indptr)
    chosen = _best_packing(members, size - disorder)
    cost[order[members[chosen].indices]] = np.repeat((disorder / size)[chosen], size[chosen])
    return cost


def candidate_bounds(spans: Placed) -> Floats:
    """For each span, at most how many candidate groups it opens."""
    order = np.lexsort((spans.start, spans.passage))
    ordered, layers = spans.take(order), int(spans.layer.max()) + 1
    one, other, _ = _near_pairs(ordered)
    keys, choices = np.unique(one * layers + ordered.layer[other], return_counts=True)
    bounds = np.empty(len(spans))
    bounds[order] = np.exp(np.minimum(np.bincount(keys // layers, np.log1p(choices), len(spans)), 100))
    return bounds


def _near_pairs(spans: Placed) -> tuple[Ints, Ints, Floats]:
    """The rows i < j that can share a best group, with d − 1. Past d = P + m − 1, one is better alone."""
    limit = spans.raters * (spans.raters - 1) / 2 + spans.raters - 1
    length = spans.end - spans.start
    # |Δstart| + |Δend| ≤ √limit · (ℓ + ℓ') means that the spans meet once each is widened by this much.
    margin = np.ceil((np.sqrt(limit) - 1) / 2 * length).astype(np.int64)
    rank = np.unique(spans.passage, return_inverse=True)[1]
    shift = rank * (int(spans.end.max()) + 2 * int(margin.max()) + 2)
    low, high = spans.start - margin + shift, spans.end + margin + shift
    order = np.argsort(low, kind="stable")
    one, other = expand_ranges(np.arange(1, len(low) + 1), low[order].searchsorted(high[order], "right"))
    one, other = np.minimum(order[one], order[other]), np.maximum(order[one], order[other])
    moved = np.abs(spans.start[one] - spans.start[other]) + np.abs(spans.end[one] - spans.end[other])
    distance = (moved / (length[one] + length[other])) ** 2 + (spans.label[one] != spans.label[other])
    kept = np.flatnonzero((spans.layer[one] != spans.layer[other]) & (distance <= limit[one]))
    kept = kept[np.argsort(one[kept] * len(spans) + other[kept])]
    return one[kept], other[kept], distance[kept] - 1


def _candidates(spans: Placed) -> tuple[sparse.csr_array, Floats]:
    """The groups × spans table of cliques from which no span would rather leave, and their disorders."""
    one, other, excess = _near_pairs(spans)
    keys, bounds = one * len(spans) + other, group_bounds(one, len(spans))
    slots = spans.raters * (spans.raters - 1) / 2
    # `strain` is each member's Σ (d − 1) to the others. Above P, it would be cheaper alone.
    groups, strain = np.column_stack((one, other)), np.column_stack((excess, excess))
    rows, sizes, disorder = [np.empty(0, np.int64)], [np.zeros(1, np.int64)], [np.empty(0)]
    while len(groups):
        pairs, worst = slots[groups[:, 0]], strain.max(axis=1)
        stable = worst < pairs
        rows.append(groups[stable].ravel())
        sizes.append(np.full(np.count_nonzero(stable), groups.shape[1]))
        disorder.append(1 + strain[stable].sum(axis=1) / 2 / pairs[stable])
        free = spans.raters[groups[:, 0]] - groups.shape[1]
        hopeful = (free > 0) & (worst - free < pairs)
        groups, strain = groups[hopeful], strain[hopeful]
        parent, edge = group_members(bounds, groups[:, -1])
        added = excess[edge, None]
        for column in range(groups.shape[1] - 2, -1, -1):
            link = find(keys, groups[parent, column] * len(spans) + other[edge])
            parent, edge = parent[link >= 0], edge[link >= 0]
            added = np.column_stack((excess[link[link >= 0]], added[link >= 0]))
        groups = np.column_stack((groups[parent], other[edge]))
        strain = np.column_stack((strain[parent] + added, added.sum(axis=1)))
    members, ends = np.concatenate(rows), np.cumsum(np.concatenate(sizes))
    table = sparse.csr_array((np.ones(len(members)), members, ends), shape=(len(ends) - 1, len(spans)))
    return table, np.concatenate(disorder)


def _best_packing(members: sparse.csr_array, saving: Floats) -> Ints:
    """The disjoint groups with the greatest total saving.

    Independent parts are solved in batches as linear programs. Nearly all come out whole, and only the
    rest need the integer solver.
    """
    from scipy.sparse.csgraph import connected_components

    if not len(saving):
        return np.empty(0, dtype=np.int64)
    first = members.indices[members.indptr[:-1]]
    links = (members.data, (np.repeat(first, np.diff(members.indptr)), members.indices))
    graph = sparse.coo_array(links, shape=(members.shape[1],) * 2)
    part = connected_components(graph, directed=False)[1][first]
    size = np.bincount(part)
    share = (size[part] == 1).astype(np.float64)
    tangled = np.flatnonzero(size[part] > 1)
    for batch in _split(tangled, (np.cumsum(size) // _GROUPS_AT_ONCE)[part[tangled]]):
        share[batch] = _solve(members[batch], saving[batch], whole=False)
    broken = np.flatnonzero(np.isin(part, part[np.abs(share - np.round(share)) > _TOLERANCE]))
    for batch in _split(broken, part[broken]):
        share[batch] = _solve(members[batch], saving[batch], whole=True)
    return np.flatnonzero(share > 0.5)


def _split(rows: Ints, key: Ints) -> list[Ints]:
    order = np.argsort(key, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(key[order])) + 1) if len(rows) else []


def _solve(members: sparse.csr_array, saving: Floats, *, whole: bool) -> Floats:
    from scipy.optimize import LinearConstraint, milp

    used, row = np.unique(members.indices, return_inverse=True)
    indices = row.astype(np.int32), members.indptr.astype(np.int32)
    once = LinearConstraint(sparse.csc_array((members.data, *indices), shape=(len(used), len(saving))), ub=1)
    options = {"mip_rel_gap": 0, "presolve": whole}
    return np.asarray(milp(-saving, constraints=once, integrality=int(whole), options=options).x)
