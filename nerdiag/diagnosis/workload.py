"""Each annotator's comparisons, summed by unit: the table from which profiles and flags are read."""

from dataclasses import dataclass

import numpy as np

from nerdiag.agreement.matching import distinct
from nerdiag.agreement.nominal import sums
from nerdiag.agreement.result import Agreement
from nerdiag.corpus.arrays import Floats, Ints, Mask, group_bounds
from nerdiag.diagnosis.contrasts import Contrast


@dataclass(frozen=True, eq=False)
class Workload:
    """One cell for each annotator and unit, with units in text order.

    `own` counts the annotator's spans against each colleague, and `theirs` the colleagues' spans against
    the annotator; `matched` is how many of both have an exact match. `rest` and `rest_matched` are the same
    for the colleagues among themselves.
    """

    annotators: int
    annotator: Ints
    unit: Ints
    own: Floats
    theirs: Floats
    matched: Floats
    rest: Floats
    rest_matched: Floats
    longer: Floats
    shorter: Floats

    @classmethod
    def of(cls, agreement: Agreement) -> "Workload":
        comparisons, corpus = agreement.comparisons, agreement.sharing.corpus
        starts, people = agreement.units.start, len(corpus.layers)
        units = max(len(starts), 1)
        unit = (starts.searchsorted(corpus.span_edges[0], side="right") - 1)[comparisons.row]
        sides = np.concatenate((comparisons.layer * units + unit, comparisons.other * units + unit))
        cells, cell = distinct(sides, people * units)
        (mine, against), size, exact = np.split(cell, 2), len(cells), comparisons.matched["f1_exact"]
        own, theirs = (np.bincount(side, minlength=size).astype(np.float64) for side in (mine, against))
        matched = sums(mine, exact, size) + sums(against, exact, size)
        excess = comparisons.excess_length
        return cls(
            annotators=people,
            annotator=cells // units,
            unit=cells % units,
            own=own,
            theirs=theirs,
            matched=matched,
            rest=np.bincount(unit, minlength=units)[cells % units] - own - theirs,
            rest_matched=sums(unit, exact, units)[cells % units] - matched,
            longer=sums(mine, excess > 0, size),
            shorter=sums(mine, excess < 0, size),
        )

    def ratio(self, top: Floats, bottom: Floats, cells: Mask | bool = True) -> Contrast:
        return Contrast.ratio(self.annotator, self.annotators, top * cells, bottom * cells)

    def total(self, amount: Floats) -> Ints:
        return sums(self.annotator, amount, self.annotators).astype(np.int64)

    def f1(self, cells: Mask | bool = True) -> Contrast:
        """Each annotator's exact F1 with their colleagues."""
        return self.ratio(self.matched, self.own + self.theirs, cells)

    def colleagues_f1(self, cells: Mask | bool = True) -> Contrast:
        """The colleagues' exact F1 with each other, on the same units."""
        return self.ratio(self.rest_matched, self.rest, cells)

    @property
    def late(self) -> Mask:
        """The second half of each annotator's cells."""
        bounds = group_bounds(self.annotator, self.annotators)
        late: Mask = np.arange(len(self.unit)) >= ((bounds[:-1] + bounds[1:]) / 2)[self.annotator]
        return late
