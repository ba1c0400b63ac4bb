"""Each system's errors: which prediction stands for which gold span, and what is wrong with it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nerdiag.analyses.evaluation.spans.scope import GOLD, Scope
from nerdiag.analyses.matching import greedy_matching, largest_matching, overlaps
from nerdiag.corpus.arrays import Ints

KINDS = ("boundary", "type", "missed", "spurious")
BOUNDARY, TYPE, MISSED, SPURIOUS = range(len(KINDS))
NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Outcome:
    """One system against gold, as rows of the scope's spans.

    Error e has `kind[e]`, `gold[e]` and `predicted[e]`, either of which may be NO_ROW. No row is in two
    errors, so fp = boundary + type + spurious and fn = boundary + type + missed. `overlap` and `untyped`
    are the predictions that those looser rules accept.
    """

    kind: Ints
    gold: Ints
    predicted: Ints
    overlap: Ints
    untyped: Ints

    @property
    def row(self) -> Ints:
        """For each error, its gold span, or else its prediction."""
        return np.where(self.gold == NO_ROW, self.predicted, self.gold)

    @cached_property
    def in_text_order(self) -> Ints:
        """The errors, by the later of their spans."""
        return np.argsort(np.maximum(self.gold, self.predicted))


def outcome_of(scope: Scope, layer: int) -> Outcome:
    """One system's errors, found by pairing its spans with gold's one to one.
    Exact matches go first, then equal extents, then overlaps with the same label, then any overlap.

    A pair with equal extents is a type error, and any other pair a boundary error, whatever its labels.
    """
    spans = scope.corpus.spans
    rows = np.flatnonzero(scope.is_gold | (spans.layer == layer))
    pair = scope.corpus if len(rows) == len(spans) else replace(scope.corpus, spans=spans.take(rows))
    first, second, shared = overlaps(pair)
    first, second = rows[first], rows[second]
    gold_first = spans.layer[first] == GOLD
    gold, predicted = np.where(gold_first, first, second), np.where(gold_first, second, first)
    same_label = spans.label[gold] == spans.label[predicted]
    same_extent = spans.extent[gold] == spans.extent[predicted]

    wrong = np.zeros(len(spans), dtype=np.bool_)
    wrong[rows] = True
    wrong[gold[same_label & same_extent]] = wrong[predicted[same_label & same_extent]] = False
    edges = np.flatnonzero(wrong[gold] & wrong[predicted])
    edges = edges[np.lexsort((-shared[edges], ~same_label[edges], ~same_extent[edges]))]
    edges = edges[greedy_matching(gold[edges], predicted[edges])]
    wrong[gold[edges]] = wrong[predicted[edges]] = False
    alone = np.flatnonzero(wrong)
    missed = scope.is_gold[alone]
    return Outcome(
        kind=np.concatenate(
            (np.where(same_extent[edges], TYPE, BOUNDARY), np.where(missed, MISSED, SPURIOUS))
        ),
        gold=np.concatenate((gold[edges], np.where(missed, alone, NO_ROW))),
        predicted=np.concatenate((predicted[edges], np.where(missed, NO_ROW, alone))),
        overlap=_accepted(gold[same_label], predicted[same_label]),
        untyped=_accepted(gold[same_extent], predicted[same_extent]),
    )


def _accepted(gold: Ints, predicted: Ints) -> Ints:
    return predicted[largest_matching(gold, predicted)]
