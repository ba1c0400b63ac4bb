"""Ranges of text, or of tokens, within which the same annotators read everything."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.corpus.arrays import Ints, bounds_of, expand_ranges, find, group_members, unique


@dataclass(frozen=True, eq=False)
class Stretches:
    """Ordered ranges `[start, end)`, each read in full by two or more layers.

    `stretch` and `layer` list who read which, with one row for each reader, sorted by both.
    """

    start: Ints
    end: Ints
    stretch: Ints
    layer: Ints

    @classmethod
    def of(cls, start: Ints, end: Ints, layer: Ints) -> "Stretches":
        """Divide the layers' ranges at each other's edges, and keep the shared parts."""
        edges = unique(np.concatenate((start, end)))
        # Piece i lies between edges i and i + 1. There is one row for each range over each piece.
        owner, piece = expand_ranges(edges.searchsorted(start), edges.searchsorted(end))
        shared = np.bincount(piece, minlength=len(edges)) > 1
        bound = int(layer.max(initial=0)) + 1
        # Renumber the shared pieces from 0, and pack (piece, layer) into one key to sort by both.
        keys = np.sort(((np.cumsum(shared) - 1)[piece] * bound + layer[owner])[shared[piece]])
        kept = np.flatnonzero(shared)
        return cls(edges[kept], edges[kept + 1], *np.divmod(keys, bound))

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def readers(self) -> Ints:
        return np.bincount(self.stretch, minlength=len(self))

    def cut(self, cuts: Ints) -> "Stretches":
        """The same text, divided at these positions too."""
        edges = unique(np.concatenate((self.start, self.end, cuts)))
        whole, part = expand_ranges(edges.searchsorted(self.start), edges.searchsorted(self.end))
        return Stretches(edges[part], edges[part + 1], *self.layers_of(whole))

    def layers_of(self, stretch: Ints) -> tuple[Ints, Ints]:
        """Who read these stretches, as (index into `stretch`, layer)."""
        index, row = group_members(bounds_of(self.readers), stretch)
        return index, self.layer[row]

    def row_of(self, stretch: Ints, layer: Ints) -> Ints:
        """The row of each (stretch, layer), or -1 where the layer did not read the stretch."""
        bound = int(max(self.layer.max(initial=0), layer.max(initial=0))) + 1
        return find(self.stretch * bound + self.layer, stretch * bound + layer)

    def touched(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """The stretches that these ranges overlap, as (index of the range, stretch)."""
        return expand_ranges(self.end.searchsorted(start, side="right"), self.start.searchsorted(end))
