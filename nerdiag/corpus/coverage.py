"""Which text each layer has read. This alone tells "found nothing" from "never saw it"."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, expand_ranges, group_bounds, run_ids, run_starts, sort_order
from nerdiag.corpus.span import Fragment


@dataclass(frozen=True, eq=False)
class Coverage:
    """Character ranges, sorted by document, layer and start. A layer's ranges never touch."""

    doc: Ints
    layer: Ints
    start: Ints
    end: Ints

    @classmethod
    def of(cls, ranges: Iterable[tuple[int, int, int, int]]) -> "Coverage":
        """Build from (document, layer, start, end)."""
        return cls(*np.array(list(ranges), dtype=np.int64).reshape(-1, 4).T).normalised()

    @classmethod
    def whole(cls, lengths: Ints, layers: int = 1) -> "Coverage":
        """Every layer has read all of these documents."""
        doc, layer = np.divmod(np.arange(len(lengths) * layers), layers)
        return cls(doc, layer, np.zeros_like(doc), lengths[doc])

    def normalised(self) -> "Coverage":
        """These rows, sorted."""
        return self.take(sort_order(self.doc, self.layer, self.start))

    def take(self, rows: Ints | Mask) -> "Coverage":
        return Coverage(self.doc[rows], self.layer[rows], self.start[rows], self.end[rows])

    def __len__(self) -> int:
        return len(self.doc)

    @cached_property
    def assignments(self) -> tuple[Ints, Ints]:
        """The distinct (document, layer) pairs, in order."""
        first = run_starts(self.doc, self.layer)
        return self.doc[first], self.layer[first]

    def layers_in(self, doc: int) -> list[int]:
        """The layers that cover any part of a document."""
        docs, layers = self.assignments
        first, stop = docs.searchsorted((doc, doc + 1)).tolist()
        return [int(layer) for layer in layers[first:stop]]

    def ranges(self, doc: int, layer: int) -> list[Fragment]:
        first, stop = self.doc.searchsorted((doc, doc + 1)).tolist()
        rows = first + np.flatnonzero(self.layer[first:stop] == layer)
        return list(zip(self.start[rows].tolist(), self.end[rows].tolist(), strict=True))

    def covering(self, doc: Ints, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """Who has read the whole of each given range: (index of the range, layer), sorted by both."""
        docs, layers = self.assignments
        bounds = self._document_bounds
        # A candidate for each given range and each layer that read any of its document.
        item, assignment = expand_ranges(bounds.take(doc, mode="clip"), bounds.take(doc + 1, mode="clip"))
        if len(docs) == len(self):
            # Each layer has one range in a document, so an assignment is a row.
            inside = (self.start[assignment] <= start[item]) & (end[item] <= self.end[assignment])
        else:
            # Numbering rows as assignment * stride + start lets one search find, for each candidate, the
            # layer's last range that starts at or before it.
            owner = run_ids(self.doc, self.layer)
            stride = int(max(self.end.max(), start.max(initial=0))) + 1
            row = (owner * stride + self.start).searchsorted(assignment * stride + start[item], "right") - 1
            inside = (self.start[row] <= start[item]) & (end[item] <= self.end[row])
            inside &= owner[row] == assignment
        return (item, layers[assignment]) if inside.all() else (item[inside], layers[assignment[inside]])

    @cached_property
    def _document_bounds(self) -> Ints:
        """Where each document's `assignments` begin, up to the last that has any."""
        return group_bounds(self.assignments[0], int(self.doc.max(initial=-1)) + 1)
