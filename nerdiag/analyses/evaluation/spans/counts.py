"""Gold, predicted and correct items in each cell, for every system and every bootstrap replicate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.analyses.bootstrap import Resampling, ratio
from nerdiag.analyses.evaluation.spans.scope import GOLD, Scope
from nerdiag.corpus.arrays import Floats, Ints, Mask, run_ids, run_starts, sort_order

NO_CELL = -1


@dataclass(frozen=True, eq=False)
class Items:
    """What is counted, one row each: spans, or labelled tokens.

    `source` indexes the values of an attribute, `row` is the item of the scope that it is or lies in, and
    `unit` is its bootstrap unit.
    """

    source: Ints
    row: Ints
    layer: Ints
    unit: Ints
    in_gold: Mask

    @classmethod
    def spans(cls, scope: Scope) -> "Items":
        """The scope's items. Those beyond its rows have no place in the text, and are never right."""
        rows = np.arange(len(scope.item_layer))
        return cls(rows, rows, scope.item_layer, scope.unit, np.pad(scope.in_gold, (0, len(scope.unplaced))))

    @classmethod
    def tokens(cls, scope: Scope) -> "Items":
        """Each layer's distinct (token, label) pairs, by token."""
        spans, (row, token) = scope.corpus.spans, scope.positions.span_tokens
        pair = token * max(len(spans.labels), 1) + spans.label[row]
        key = pair * len(scope.corpus.layers) + spans.layer[row]
        order = sort_order(key)
        source = order[run_starts(key[order])]
        row, identity = row[source], run_ids(pair[source])
        in_gold = np.bincount(identity[scope.is_gold[row]], minlength=len(row))[identity] > 0
        unit = scope.unit_at(scope.corpus.tokens.start[token[source]])
        return cls(source, row, spans.layer[row], unit, in_gold)


@dataclass(frozen=True, eq=False)
class Counts:
    """Counts by cell (a bucket or a label), as the series of `analyses/bootstrap.py`.

    `gold` is cells × series. `predicted` and `correct` are systems × cells × series. Precision is undefined
    with no prediction, recall with no gold item, and F1 with neither.
    """

    gold: Floats
    predicted: Floats
    correct: Floats

    @classmethod
    def of(cls, items: Items, cell: Ints, cells: int, systems: int, resampling: Resampling) -> "Counts":
        """An item counts in its own cell, so a false positive may lie apart from the span it overlaps."""
        counted = cell != NO_CELL
        place = items.layer * cells + cell

        def totals(chosen: Mask) -> Floats:
            series = resampling.totals(items.unit[chosen], place[chosen], 1, (systems + 1) * cells)
            return series.reshape(systems + 1, cells, resampling.replicates + 1)

        given, correct = totals(counted), totals(counted & items.in_gold)
        return cls(given[GOLD], given[1:], correct[1:])

    def pooled(self) -> "Counts":
        """All cells as one."""
        return Counts(
            *(part.sum(axis=-2, keepdims=True) for part in (self.gold, self.predicted, self.correct))
        )

    @property
    def precision(self) -> Floats:
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> Floats:
        return ratio(self.correct, self.gold)

    @cached_property
    def f1(self) -> Floats:
        return ratio(2 * self.correct, self.gold + self.predicted)

    @cached_property
    def supported_f1(self) -> Floats:
        """Undefined in a cell with no gold item."""
        return np.where(self.gold[:, :1] > 0, self.f1, np.nan)
