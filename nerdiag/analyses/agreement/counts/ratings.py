"""Tokens and mentions as items with nominal values, which is what kappa and alpha need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from nerdiag.analyses.agreement.counts.shared_text import SharedText, Units
from nerdiag.analyses.agreement.counts.stretches import Stretches
from nerdiag.analyses.bootstrap import Resampling
from nerdiag.analyses.disagreements.sites import UNANIMOUS, Sites
from nerdiag.corpus.arrays import (
    Ints,
    Mask,
    bounds_of,
    distinct_groups,
    find,
    group_members,
    run_starts,
    sort_order,
)

UNMARKED = 0


@dataclass(frozen=True, eq=False)
class Ratings:
    """Items (tokens or mentions) with the nominal values that two or more annotators gave them.

    An item's *rating pattern* is who rated it and how. Few patterns are distinct, so the measures work on
    those and not on the items.

    * For each item: its `position` in the corpus text, its `pattern`, and as `weight` the number of like
      items that it stands for.
    * For each pattern p: `raters[p]` consecutive rows of `layer` and `value`, in the order of the layers.
    * `values` gives the label codes of each value: first UNMARKED, then each label alone, then the
      combinations that occur.
    """

    position: Ints
    weight: Ints
    pattern: Ints
    raters: Ints
    layer: Ints
    value: Ints
    values: Sequence[tuple[int, ...]]

    @classmethod
    def of(
        cls,
        position: Ints,
        weight: Ints,
        raters: Ints,
        layer: Ints,
        value: Ints,
        values: list[tuple[int, ...]],
    ) -> "Ratings":
        """Find the distinct patterns, given `raters[i]` consecutive rows of `(layer, value)` for item i."""
        example, pattern = distinct_groups(raters, layer * len(values) + value)
        rows = group_members(bounds_of(raters), example)[1]
        return cls(position, weight, pattern, raters[example], layer[rows], value[rows], values)

    @cached_property
    def owner(self) -> Ints:
        """The pattern of each row of `(layer, value)`."""
        return np.repeat(np.arange(len(self.raters)), self.raters)

    @cached_property
    def marked(self) -> Mask:
        """For each pattern, whether someone gave a label."""
        return np.bincount(self.owner[self.value != UNMARKED], minlength=len(self.raters)) > 0

    @cached_property
    def votes(self) -> sparse.csr_array:
        """Patterns × values: how many annotators gave the value."""
        where, shape = (self.owner, self.value), (len(self.raters), len(self.values))
        return sparse.csr_array((np.ones(len(self.value)), where), shape=shape)

    def table(self, units: Units, resampling: Resampling) -> sparse.csr_array:
        """Patterns × bundles: how many items have the pattern."""
        return resampling.table(units.at(self.position), self.pattern, self.weight, len(self.raters))


def token_ratings(sharing: SharedText, units: Units) -> Ratings:
    """The shared tokens as items, whose value is the set of labels over the token.

    A run of tokens that are rated alike is one weighted item.
    """
    corpus, spans = sharing.corpus, sharing.spans
    tokens, coverage = corpus.tokens, corpus.coverage
    shift = corpus.offsets[coverage.doc]
    # From here on, positions are token numbers.
    read_from = tokens.start.searchsorted(coverage.start + shift)
    read_to = tokens.end.searchsorted(coverage.end + shift, side="right")
    span, start, end = spans.pieces
    first, stop = tokens.touched(start, end)
    # Cut the shared tokens at every span's edge and unit's start, so that nothing changes within a run.
    cuts = np.concatenate((first, stop, tokens.start.searchsorted(units.start)))
    runs = Stretches.of(read_from, read_to, coverage.layer).cut(cuts)

    # Fragments → the runs under them → their authors: one (rating, label) for each label on a run.
    piece, run = runs.touched(first, stop)
    index, author = spans.authors(span[piece])
    rating, label = runs.row_of(run[index], author), spans.table.label[span[piece]][index]
    value, values = _values(len(runs.layer), rating, label, len(corpus.labels), repeats=False)
    return Ratings.of(
        tokens.start[runs.start], runs.end - runs.start, runs.readers, runs.layer, value, values
    )


def mention_ratings(sites: Sites) -> Ratings:
    """The sites and the unanimous spans as items, whose value is an annotator's sorted labels there."""
    corpus, spans, layers = sites.corpus, sites.corpus.spans, len(sites.corpus.layers)
    (site, layer), disputed = sites.covering, np.flatnonzero(sites.site_of_row >= 0)
    raters = np.bincount(site, minlength=len(sites))
    shared = raters > 1
    site, layer = site[shared[site]], layer[shared[site]]
    # For each disputed span, the row of (site, layer) that it rates.
    rating = find(site * layers + layer, sites.site_of_row[disputed] * layers + spans.layer[disputed])
    value, values = _values(len(site), rating, spans.label[disputed], len(corpus.labels), repeats=True)

    unanimous = np.flatnonzero(sites.site_of_row == UNANIMOUS)
    first = np.flatnonzero(run_starts(spans.identity[unanimous]))
    starts = (corpus.offsets[sites.doc] + sites.start)[shared], corpus.span_edges[0][unanimous[first]]
    position = np.concatenate(starts)
    return Ratings.of(
        position,
        np.ones_like(position),
        np.concatenate((raters[shared], np.diff(first, append=len(unanimous)))),
        np.concatenate((layer, spans.layer[unanimous])),
        np.concatenate((value, spans.label[unanimous] + 1)),
        values,
    )


def _values(
    size: int, rating: Ints, label: Ints, labels: int, *, repeats: bool
) -> tuple[Ints, list[tuple[int, ...]]]:
    """The value code of each of `size` ratings, and each code's labels.

    Entry i puts `label[i]` on `rating[i]`, where -1 is text that does not count. With `repeats`, a label that
    is given twice counts twice.
    """
    codes: dict[tuple[int, ...], int] = {(): UNMARKED}
    codes |= {(code,): code + 1 for code in range(labels)}
    value = np.full(size + 1, UNMARKED)  # The spare last one takes the ratings of -1.
    value[rating] = label + 1
    # Only the ratings with several labels need a loop in Python.
    several = np.flatnonzero((np.bincount(rating + 1)[rating + 1] > 1) & (rating >= 0))
    several = several[sort_order(rating[several], label[several])]
    first = np.flatnonzero(run_starts(rating[several]))
    given = label[several].tolist()
    value[rating[several[first]]] = [
        codes.setdefault(tuple(given[a:b] if repeats else dict.fromkeys(given[a:b])), len(codes))
        for a, b in pairwise([*first.tolist(), len(given)])
    ]
    return value[:size], list(codes)
