"""Tokens and mentions as items with nominal values, which is what kappa and alpha need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nerdiag.agreement.matching import distinct, find
from nerdiag.agreement.sharing import Sharing, Stretches, Units
from nerdiag.corpus.arrays import Ints, Mask, group_bounds, run_starts
from nerdiag.disputes.sites import UNANIMOUS, Sites

UNMARKED = 0


@dataclass(frozen=True, eq=False)
class Ratings:
    """Items with two or more ratings each. One item stands for `weight` alike ones, at `position`.

    The ratings are `(item, layer, value)`, sorted by item and layer. `values` gives each value's labels:
    first UNMARKED, then each label alone, then the combinations that occur.
    """

    position: Ints
    weight: Ints
    item: Ints
    layer: Ints
    value: Ints
    values: Sequence[tuple[int, ...]]

    @cached_property
    def raters(self) -> Ints:
        return np.bincount(self.item, minlength=len(self.weight))

    @cached_property
    def marked(self) -> Mask:
        """The items to which someone gave a label."""
        return np.bincount(self.item[self.value != UNMARKED], minlength=len(self.weight)) > 0

    @cached_property
    def counts(self) -> tuple[Ints, Ints, Ints]:
        """(item, value, how many gave it)."""
        size = len(self.values)
        keys, position = distinct(self.item * size + self.value, len(self.weight) * size)
        return keys // size, keys % size, np.bincount(position)

    def take(self, items: Mask) -> "Ratings":
        kept = items[self.item]
        item = (np.cumsum(items) - 1)[self.item[kept]]
        return Ratings(
            self.position[items], self.weight[items], item, self.layer[kept], self.value[kept], self.values
        )


def token_ratings(sharing: Sharing, units: Units) -> Ratings:
    """A token's value is the set of labels over it. A run of tokens rated alike is one weighted item."""
    corpus = sharing.corpus
    tokens, coverage, spans = corpus.tokens, corpus.coverage, corpus.spans
    shift = corpus.offsets[coverage.doc]
    read_from = tokens.start.searchsorted(coverage.start + shift)
    read_to = tokens.end.searchsorted(coverage.end + shift, side="right")
    row, start, end = spans.pieces
    shift = corpus.offsets[spans.doc[row]]
    first, stop = tokens.touched(start + shift, end + shift)
    cuts = np.concatenate((first, stop, tokens.start.searchsorted(units.start)))
    runs = Stretches.of(read_from, read_to, coverage.layer, cuts)

    piece, run = runs.touched(first, stop)
    layers = len(corpus.layers)
    rating = find(runs.stretch * layers + runs.layer, run * layers + spans.layer[row[piece]])
    label = spans.label[row[piece]]
    value, values = _values(len(runs.layer), rating, label, len(corpus.labels), repeats=False)
    return Ratings(tokens.start[runs.start], runs.end - runs.start, runs.stretch, runs.layer, value, values)


def mention_ratings(sites: Sites) -> Ratings:
    """Items are the sites and the unanimous spans. A value is the sorted list of an annotator's labels."""
    corpus, spans, layers = sites.corpus, sites.corpus.spans, len(sites.corpus.layers)
    unanimous = np.flatnonzero(sites.site_of_row == UNANIMOUS)
    opens = run_starts(spans.identity[unanimous])
    item_of_row = sites.site_of_row.copy()
    item_of_row[unanimous] = len(sites) + np.cumsum(opens) - 1
    item = np.concatenate((sites.covering[0], item_of_row[unanimous]))
    layer = np.concatenate((sites.covering[1], spans.layer[unanimous]))
    rows = np.flatnonzero(item_of_row >= 0)
    rating = find(item * layers + layer, item_of_row[rows] * layers + spans.layer[rows])
    value, values = _values(len(item), rating, spans.label[rows], len(corpus.labels), repeats=True)
    starts = corpus.offsets[sites.doc] + sites.start, corpus.span_edges[0][unanimous[opens]]
    position = np.concatenate(starts)
    ratings = Ratings(position, np.ones_like(position), item, layer, value, values)
    return ratings.take(ratings.raters > 1)


def _values(
    size: int, rating: Ints, label: Ints, labels: int, *, repeats: bool
) -> tuple[Ints, list[tuple[int, ...]]]:
    """Code the labels that fall on each rating. A rating of -1 is in text that does not count."""
    rating, label = rating[rating >= 0], label[rating >= 0]
    codes: dict[tuple[int, ...], int] = {(): UNMARKED}
    codes |= {(code,): code + 1 for code in range(labels)}
    value = np.full(size, UNMARKED)
    value[rating] = label + 1
    several = np.bincount(rating, minlength=size)[rating] > 1
    order = np.lexsort((label[several], rating[several]))
    ratings, group = np.unique(rating[several][order], return_inverse=True)
    given, bounds = label[several][order].tolist(), group_bounds(group, len(ratings)).tolist()
    value[ratings] = [
        codes.setdefault(tuple(given[a:b] if repeats else dict.fromkeys(given[a:b])), len(codes))
        for a, b in pairwise(bounds)
    ]
    return value, list(codes)
