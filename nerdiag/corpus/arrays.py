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
    return owner, np.arange(len(owner)) + (first - (np.cumsum(sizes) - sizes))[owner]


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
