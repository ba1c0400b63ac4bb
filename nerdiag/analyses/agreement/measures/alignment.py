"""The exact best alignment of spans under gamma's dissimilarity (Mathet, Widlöcher and Métivier 2015).

A group holds at most one span of each of the m annotators. With P = m(m − 1)/2 pairs of slots, its disorder
is 1 + Σ (d − 1) / P over its pairs of spans, so a lone span costs 1. The best alignment is the packing of
groups that saves most against leaving every span alone.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges, find, group_bounds, group_members

# A linear program's solution counts as 0 or 1 if it is this close.
_TOLERANCE = 1e-7
# About how many candidate groups go into one linear program.
_GROUPS_AT_ONCE = 4000


@dataclass(frozen=True, eq=False)
class SpansToAlign:
    """Spans as gamma aligns them, one row each.

    Only spans of the same `passage` can be grouped. `raters` is the number of annotators of that passage.
    """

    passage: Ints
    raters: Ints
    layer: Ints
    start: Ints
    end: Ints
    label: Ints

    def __len__(self) -> int:
        return len(self.passage)

    def take(self, rows: Ints | Mask) -> "SpansToAlign":
        return SpansToAlign(*(getattr(self, column.name)[rows] for column in fields(self)))


def disorders(spans: SpansToAlign) -> Floats:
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


def candidate_bounds(spans: SpansToAlign) -> Floats:
    """For each span, an upper bound on the number of candidate groups that start with it."""
    order = np.lexsort((spans.start, spans.passage))
    ordered, layers = spans.take(order), int(spans.layer.max()) + 1
    one, other, _ = _near_pairs(ordered)
    keys, choices = np.unique(one * layers + ordered.layer[other], return_counts=True)
    bounds = np.empty(len(spans))
    # Π (1 + near spans) over the other annotators, as a sum of logarithms that is capped against overflow.
    bounds[order] = np.exp(np.minimum(np.bincount(keys // layers, np.log1p(choices), len(spans)), 100))
    return bounds


def _near_pairs(spans: SpansToAlign) -> tuple[Ints, Ints, Floats]:
    """The pairs of spans that are close enough to share a group, as (row i, row j > i, d − 1).

    The dissimilarity d is ((|Δstart| + |Δend|) / (ℓ + ℓ'))², plus 1 if the labels differ. Past d = P + m − 1,
    one of the two costs less alone.
    """
    limit = spans.raters * (spans.raters - 1) / 2 + spans.raters - 1
    length = spans.end - spans.start
    # |Δstart| + |Δend| ≤ √limit · (ℓ + ℓ') means that the spans meet once each is widened by this much.
    margin = np.ceil((np.sqrt(limit) - 1) / 2 * length).astype(np.int64)
    rank = np.unique(spans.passage, return_inverse=True)[1]
    # Lay the passages out so far apart that widened spans of different ones cannot meet.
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


def _candidates(spans: SpansToAlign) -> tuple[sparse.csr_array, Floats]:
    """The groups that could be in the best alignment, as a table of groups × spans, and their disorders.

    They are the cliques of near spans in which no span would cost less alone. Each pass of the loop records
    the groups of k spans and extends them to k + 1, so `groups` and `strain` are both groups × k.
    """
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
        # Each further member lowers a strain by at most 1, so some groups can never become stable.
        free = spans.raters[groups[:, 0]] - groups.shape[1]
        hopeful = (free > 0) & (worst - free < pairs)
        groups, strain = groups[hopeful], strain[hopeful]
        # Try each later neighbour of the last member, and keep it if it is near all the other members too.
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
    # Groups that share no span, even through others, fall into different parts. A lone group is taken.
    first = members.indices[members.indptr[:-1]]
    links = (members.data, (np.repeat(first, np.diff(members.indptr)), members.indices))
    graph = sparse.coo_array(links, shape=(members.shape[1],) * 2)
    part = connected_components(graph, directed=False)[1][first]
    size = np.bincount(part)
    share = (size[part] == 1).astype(np.float64)
    contested = np.flatnonzero(size[part] > 1)
    for batch in _split(contested, (np.cumsum(size) // _GROUPS_AT_ONCE)[part[contested]]):
        share[batch] = _solve(members[batch], saving[batch], integral=False)
    fractional = np.flatnonzero(np.isin(part, part[np.abs(share - np.round(share)) > _TOLERANCE]))
    for batch in _split(fractional, part[fractional]):
        share[batch] = _solve(members[batch], saving[batch], integral=True)
    return np.flatnonzero(share > 0.5)


def _split(rows: Ints, key: Ints) -> list[Ints]:
    """The rows, divided into one array for each key."""
    order = np.argsort(key, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(key[order])) + 1) if len(rows) else []


def _solve(members: sparse.csr_array, saving: Floats, *, integral: bool) -> Floats:
    """How much of each group to take for the greatest saving, using each span at most once.

    With `integral` the answer is 0 or 1 for each group. Otherwise it is the linear relaxation.
    """
    from scipy.optimize import LinearConstraint, milp

    used, row = np.unique(members.indices, return_inverse=True)
    indices = row.astype(np.int32), members.indptr.astype(np.int32)
    once = LinearConstraint(sparse.csc_array((members.data, *indices), shape=(len(used), len(saving))), ub=1)
    options = {"mip_rel_gap": 0, "presolve": integral}
    return np.asarray(milp(-saving, constraints=once, integrality=int(integral), options=options).x)
