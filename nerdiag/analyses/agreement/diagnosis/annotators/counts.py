"""Each annotator's comparisons, summed by unit: the table from which profiles and flags are read."""

from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.agreement.diagnosis.annotators.ratios import GroupRatios
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.corpus.arrays import Floats, Ints, Mask, counts, distinct, find, group_bounds, sums


@dataclass(frozen=True, eq=False)
class AnnotatorCounts:
    """Span comparisons, with one row (a cell) for each annotator and unit. Units are in text order.

    `own` counts the annotator's spans against each colleague, and `theirs` the colleagues' spans against the
    annotator; `matched` is how many of both have an exact match. `rest` and `rest_matched` are the same for
    the colleagues among themselves. `longer` and `shorter` count the annotator's spans that are so, beside a
    colleague's for the same mention.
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
    def of(cls, agreement: Agreement) -> "AnnotatorCounts":
        """Sum the span comparisons of an agreement analysis by annotator and unit."""
        sharing, comparisons = agreement.sharing, agreement.comparisons
        votes, aligned = comparisons.votes, comparisons.aligned
        starts, people = agreement.units.start, len(sharing.corpus.layers)
        units = max(len(starts), 1)
        # (spans,): the unit in which each distinct span starts.
        unit = np.maximum(starts.searchsorted(sharing.spans.position, side="right") - 1, 0)
        # `cells` (cells,) has each annotator × unit that occurs, as one number. `cell` (votes,) points into
        # it.
        cells, cell = distinct(votes.layer * units + unit[votes.span], people * units)
        (annotator, cell_unit), size = np.divmod(cells, units), len(cells)
        span, authored = votes.given[0], cell[votes.gave]
        # (cells,) each. A span counts once for every colleague who read its text.
        own = sums(authored, (votes.readers - 1)[span], size)
        theirs = sums(cell, votes.authors[votes.span] - votes.gave, size)
        matched = 2 * sums(authored, (votes.authors - 1)[span], size)

        # (2 × aligned pairs,): the cell of each side of two aligned spans, and by how much that side is
        # longer.
        ends = (sharing.a, aligned.of_a), (sharing.b, aligned.of_b)
        drawn = find(cells, np.concatenate([layer[aligned.pair] * units + unit[at] for layer, at in ends]))
        excess = np.concatenate((comparisons.excess_length, -comparisons.excess_length))
        return cls(
            annotators=people,
            annotator=annotator,
            unit=cell_unit,
            own=own,
            theirs=theirs,
            matched=matched,
            rest=sums(unit, votes.compared, units)[cell_unit] - own - theirs,
            rest_matched=sums(unit, votes.matched, units)[cell_unit] - matched,
            longer=sums(drawn, excess > 0, size),
            shorter=sums(drawn, excess < 0, size),
        )

    def ratio(self, top: Floats, bottom: Floats, cells: Mask | bool = True) -> GroupRatios:
        """Σ top / Σ bottom for each annotator, over the chosen `cells`."""
        return GroupRatios.ratio(self.annotator, self.annotators, top * cells, bottom * cells)

    def total(self, amount: Floats) -> Ints:
        """A column summed for each annotator."""
        return counts(self.annotator, amount, self.annotators)

    def f1(self, cells: Mask | bool = True) -> GroupRatios:
        """Each annotator's exact F1 with their colleagues."""
        return self.ratio(self.matched, self.own + self.theirs, cells)

    def colleagues_f1(self, cells: Mask | bool = True) -> GroupRatios:
        """The colleagues' exact F1 with each other, on the same units."""
        return self.ratio(self.rest_matched, self.rest, cells)

    @property
    def late(self) -> Mask:
        """The second half of each annotator's cells."""
        bounds = group_bounds(self.annotator, self.annotators)
        late: Mask = np.arange(len(self.unit)) >= ((bounds[:-1] + bounds[1:]) / 2)[self.annotator]
        return late
