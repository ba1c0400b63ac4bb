"""Index arithmetic that the columnar tables and the analyses share."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def expand_ranges(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every member of every range `[first, stop)`, as (index of its range, member)."""
    sizes = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    member = (first - (np.cumsum(sizes) - sizes))[owner]
    member += np.arange(len(owner))
    return owner, member


def sort_order(*columns: Ints) -> Ints:
    """The stable order of the rows by the first column, then the second, and so on.

    Columns that fit into one number together are sorted as that, which is many times faster.
    """
    key, room = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns if len(key) else ():
        low = int(column.min())
        width = int(column.max()) - low + 1
        room *= width
        if room > np.iinfo(np.int64).max:
            return np.lexsort(columns[::-1])
        key *= width
        key += column - low
    return np.argsort(key, kind="stable")


def among(keys: NDArray[np.integer], wanted: NDArray[np.integer]) -> Mask:
    """Whether each key is one of the wanted. Unlike `np.isin`, this never sorts or copies the keys."""
    wanted = np.sort(wanted)
    if not len(wanted):
        return np.zeros(len(keys), dtype=np.bool_)
    found: Mask = wanted.take(wanted.searchsorted(keys), mode="clip") == keys
    return found


def run_starts(*columns: Ints) -> Mask:
    """True for each row that differs from the one before it in any column."""
    starts = np.zeros(len(columns[0]), dtype=np.bool_)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_ids(*columns: Ints) -> Ints:
    """Number the runs of equal rows from 0."""
    return np.cumsum(run_starts(*columns)) - 1


def group_bounds(sorted_groups: Ints, group_count: int) -> Ints:
    """Group g holds the rows `bounds[g]:bounds[g + 1]`."""
    return np.searchsorted(sorted_groups, np.arange(group_count + 1))


def pairs_within(sorted_groups: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows i < j in one group."""
    stop = np.searchsorted(sorted_groups, sorted_groups, side="right")
    return expand_ranges(np.arange(1, len(sorted_groups) + 1), stop)


def overlapping_pairs(sorted_start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows i < j whose ranges share a position."""
    return expand_ranges(np.arange(1, len(end) + 1), np.searchsorted(sorted_start, end))
