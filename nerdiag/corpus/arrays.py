"""Index arithmetic that the columnar tables and the analyses share."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_LARGEST = np.iinfo(np.int64).max
# Up to this many cells for each key, a table indexed by the keys is faster than sorting or searching.
_TABLE_CELLS = 8
_FEW_RUNS = 12


def expand_ranges(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every member of every range `[first, stop)`, as (index of its range, member)."""
    sizes = np.maximum(stop - first, 0)
    owner = np.arange(len(sizes)).repeat(sizes)
    # A member is its place in the result, plus how far its range's first value is from that range's place.
    member = (first - (np.cumsum(sizes) - sizes))[owner]
    member += np.arange(len(owner))
    return owner, member


def sort_order(*columns: Ints) -> Ints:
    """The stable order of the rows by the first column, then the second, and so on.

    Columns that fit into one number together are sorted as that, which is many times faster.
    """
    if (packed := _packed(columns)) is None:
        return np.lexsort(columns[::-1])
    key, room = packed
    bits = len(key).bit_length()
    if room << bits > _LARGEST:
        return np.argsort(key, kind="stable")
    # With its row in the low bits, a key can be sorted by value, which NumPy does with vector instructions.
    key <<= bits
    key += np.arange(len(key))
    key.sort(kind=_quickest_sort(key))
    key &= (1 << bits) - 1
    return key


def _quickest_sort(keys: Ints) -> Literal["stable", "quicksort"]:
    """Keys often come as a sorted run from each layer. The stable sort only has to merge those."""
    return "stable" if np.count_nonzero(keys[1:] < keys[:-1]) < _FEW_RUNS else "quicksort"


def number_rows(*columns: Ints) -> Ints:
    """The rank of each row among the distinct rows."""
    if (packed := _packed(columns)) is not None:
        return distinct(*packed)[1]
    order = np.lexsort(columns[::-1])
    rank = np.empty_like(order)
    rank[order] = run_ids(*(column[order] for column in columns))
    return rank


def _packed(columns: tuple[Ints, ...]) -> tuple[Ints, int] | None:
    """Each row as one number with a digit for each column, and a bound on those. None if they do not fit."""
    key, room = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns if len(key) else ():
        low = int(column.min())
        width = int(column.max()) - low + 1
        room *= width
        if room > _LARGEST:
            return None
        key *= width
        key += column - low if low else column
    return key, room


def unique(keys: Ints) -> Ints:
    """The sorted distinct keys. `np.unique` hashes them, which is many times slower than sorting."""
    ordered = np.sort(keys, kind=_quickest_sort(keys))
    return ordered[run_starts(ordered)]


def distinct(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The sorted distinct keys, all from 0 and below `bound`, and each key's position among them."""
    if bound > _TABLE_CELLS * len(keys):
        order, position = sort_order(keys), np.empty_like(keys)
        ordered = keys[order]
        position[order] = run_ids(ordered)
        return ordered[run_starts(ordered)], position
    seen, position = np.zeros(bound, dtype=np.bool_), np.empty(bound, dtype=np.int64)
    seen[keys] = True
    values = np.flatnonzero(seen)
    position[values] = np.arange(len(values))
    return values, position[keys]


def distinct_groups(sizes: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Group g is the next `sizes[g]` values, all from 0. Equal groups get one number.

    Returns the first group that has each number, in order, and each group's number.
    """
    # A group's key reads its values as digits in this base. `longer` lists the groups still being read.
    base, first = int(values.max(initial=0)) + 1, bounds_of(sizes)[:-1]
    keys, bound = np.zeros_like(sizes), 1
    # All groups of one size go through the same steps, so their keys are equal only if they are.
    longer, key = np.arange(len(sizes)), keys.copy()
    for place in range(int(sizes.max(initial=0))):
        if not (goes_on := sizes[longer] > place).all():
            keys[longer] = key
            longer, key, first = longer[goes_on], key[goes_on], first[goes_on]
        # Renumber the keys densely before the next digit would overflow.
        if bound * base > _LARGEST:
            key, bound = distinct(key, bound)[1], len(key)
        key, bound = key * base + values[first + place], bound * base
    keys[longer] = key
    # Groups of different sizes may share a key, so the size joins it.
    keys = distinct(keys, int(keys.max(initial=0)) + 1)[1] * (int(sizes.max(initial=0)) + 1) + sizes
    found, number = distinct(keys, int(keys.max(initial=0)) + 1)
    # Renumber by first appearance.
    example = np.full(len(found), len(sizes))
    np.minimum.at(example, number, np.arange(len(sizes)))
    example, rank = distinct(example, len(sizes))
    return example, rank[number]


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """The position of each wanted key among distinct keys, or -1. No key is negative."""
    top = int(sorted_keys[-1]) if len(sorted_keys) else 0
    if top <= _TABLE_CELLS * len(wanted):
        # The extra cell, -1, is where clipping sends every key above the largest.
        table = np.full(top + 2, -1)
        table[sorted_keys] = np.arange(len(sorted_keys))
        return table.take(wanted, mode="clip")
    position = sorted_keys.searchsorted(wanted)
    return np.where(sorted_keys.take(position, mode="clip") == wanted, position, -1)


def sums(group: Ints, amount: ArrayLike, groups: int) -> Floats:
    """The total amount in each group."""
    return np.bincount(group, amount, groups).astype(np.float64, copy=False)


def counts(group: Ints, amount: ArrayLike, groups: int) -> Ints:
    """`sums`, for whole amounts."""
    return sums(group, amount, groups).astype(np.int64)


def among(keys: NDArray[np.integer], wanted: NDArray[np.integer]) -> Mask:
    """Whether each key is one of the wanted. Unlike `np.isin`, this never sorts or copies the keys."""
    wanted = np.sort(wanted)
    if not len(wanted):
        return np.zeros(len(keys), dtype=np.bool_)
    found: Mask = wanted.take(wanted.searchsorted(keys), mode="clip") == keys
    return found


def run_starts(*columns: NDArray[np.integer]) -> Mask:
    """True for each row that differs from the one before it in any column."""
    starts = np.zeros(len(columns[0]), dtype=np.bool_)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_ids(*columns: Ints) -> Ints:
    """Number the runs of equal rows from 0."""
    # A sum of booleans would take three times as long.
    return np.cumsum(run_starts(*columns).astype(np.int64)) - 1


def group_bounds(sorted_groups: Ints, group_count: int) -> Ints:
    """Group g holds the rows `bounds[g]:bounds[g + 1]`."""
    return np.searchsorted(sorted_groups, np.arange(group_count + 1))


def bounds_of(sizes: Ints) -> Ints:
    """`group_bounds`, from the size of each group."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def group_members(bounds: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Every row of each given group, as (index in `groups`, row)."""
    return expand_ranges(bounds[groups], bounds[groups + 1])


def pairs_within(sorted_groups: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows i < j in one group."""
    stop = np.searchsorted(sorted_groups, sorted_groups, side="right")
    return expand_ranges(np.arange(1, len(sorted_groups) + 1), stop)


def overlapping_pairs(sorted_start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows i < j whose ranges share a position."""
    return expand_ranges(np.arange(1, len(end) + 1), np.searchsorted(sorted_start, end))


def connected(a: Ints, b: Ints, nodes: int) -> Ints:
    """For each node, the first that the edges connect it with. SciPy's graphs take 0.1 s to import."""
    first = np.arange(nodes)
    while (first[a] != first[b]).any():
        # Point the higher representative of each edge's ends at the lower, then halve the chains.
        np.minimum.at(first, np.maximum(first[a], first[b]), np.minimum(first[a], first[b]))
        first = first[first]
    return first
