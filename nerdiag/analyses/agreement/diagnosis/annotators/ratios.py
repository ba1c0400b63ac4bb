"""Tests of ratios, for many groups at once, that treat a document or sentence as the independent unit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from nerdiag.analyses.bootstrap import ratio
from nerdiag.corpus.arrays import Floats, Ints, Mask, sums

# Shared among all groups (Bonferroni). A group is tested only if it has MIN_UNITS units.
FALSE_ALARM_RATE = 0.05
MIN_UNITS = 5


@dataclass(frozen=True, eq=False)
class GroupRatios:
    """A ratio for each group, or a difference of two ratios, with what its standard error needs.

    A cell is one group's part of one unit. `group` and `influence` have a row for each cell, and `value` and
    `units` one for each group. Influences are the linearised residuals of the ratio, so their squares sum to
    its variance.
    """

    group: Ints
    value: Floats
    influence: Floats
    units: Floats

    @classmethod
    def ratio(cls, group: Ints, groups: int, top: Floats, bottom: Floats) -> "GroupRatios":
        """Σ top / Σ bottom for each of `groups` groups. The three arrays have a row for each cell."""
        total = sums(group, bottom, groups)
        value = ratio(sums(group, top, groups), total)
        influence = np.nan_to_num(ratio(top - value[group] * bottom, total[group]))
        return cls(group, value, influence, sums(group, np.sign(bottom), groups))

    def __sub__(self, other: "GroupRatios") -> "GroupRatios":
        units = np.minimum(self.units, other.units)
        return GroupRatios(self.group, self.value - other.value, self.influence - other.influence, units)

    def beyond(self, margin: float, *, centre: float = 0) -> Mask:
        """True for the groups whose value is `margin` or more from `centre`, and significant by a t-test."""
        freedom = np.maximum(self.units - 1, 1)
        error = np.sqrt(sums(self.group, self.influence**2, len(self.value)) * self.units / freedom)
        critical = stdtrit(freedom, 1 - FALSE_ALARM_RATE / 2 / max(len(self.value), 1))
        distance = np.abs(self.value - centre)
        found: Mask = (self.units >= MIN_UNITS) & (distance >= margin) & (distance > critical * error)
        return found
