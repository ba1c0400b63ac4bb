"""The bucket that costs a system most, of those in which it is surely worse than elsewhere."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.bootstrap import ratio, summarise
from nerdiag.analyses.evaluation.spans.breakdown import FEWEST_UNITS, Breakdown
from nerdiag.analyses.evaluation.spans.counts import NO_CELL
from nerdiag.analyses.evaluation.spans.scope import GOLD
from nerdiag.analyses.shares import wilson

# In standard errors. Some thirty buckets compete, so two would often crown one by chance.
_MARGIN = 3


class Side(NamedTuple):
    """A system's F1 on so many gold spans."""

    f1: float
    spans: int


class Weakness(NamedTuple):
    """`cost` is how much F1 would rise if the bucket scored like the whole."""

    attribute: str
    bucket: str
    inside: Side
    outside: Side
    cost: float


def costliest(breakdowns: Iterable[Breakdown], system: int) -> Weakness | None:
    """The first wins a tie. The breakdowns must count spans."""
    found = (weakness for breakdown in breakdowns for weakness in _weaknesses(breakdown, system))
    return max(found, key=lambda weakness: round(weakness.cost, 9), default=None)


def _weaknesses(breakdown: Breakdown, system: int) -> Iterator[Weakness]:
    counts = breakdown.counts
    gold, twice_right = counts.gold[:, 0], 2 * counts.correct[system]
    size = counts.gold + counts.predicted[system]
    inside = counts.f1[system]
    outside = ratio(twice_right.sum(axis=0) - twice_right, size.sum(axis=0) - size)
    for k in np.flatnonzero((breakdown.units >= FEWEST_UNITS) & (gold < gold.sum())).tolist():
        own = Side(float(inside[k, 0]), int(gold[k]))
        rest = Side(float(outside[k, 0]), int(gold.sum() - gold[k]))
        if not _is_surely_lower(own, rest):
            continue
        # The spans of one document fail together, which only the bootstrap allows for.
        units = min(int(breakdown.units[k]), _units_outside(breakdown, k))
        if units < FEWEST_UNITS or summarise(outside[k] - inside[k], units)[1][0] <= 0:
            continue
        total = size[:, 0].sum()
        cost = size[k, 0] / total * (twice_right[:, 0].sum() / total - own.f1)
        yield Weakness(breakdown.name, breakdown.division.buckets[k].name, own, rest, float(cost))


def _is_surely_lower(own: Side, rest: Side) -> bool:
    """Newcombe's test, from Wilson's intervals. Unlike a bootstrap's, they have width at 0 and 1."""
    above, below = wilson(*own, _MARGIN)[1] - own.f1, rest.f1 - wilson(*rest, _MARGIN)[0]
    return rest.f1 - own.f1 > math.hypot(above, below)


def _units_outside(breakdown: Breakdown, bucket: int) -> int:
    items, cell = breakdown.items, breakdown.division.cell
    others = (items.layer == GOLD) & (cell != bucket) & (cell != NO_CELL)
    return int(np.count_nonzero(np.bincount(items.unit[others])))
