"""The distinct spans of a corpus, with who gave each and who read it.

Most spans are given by several annotators, so working on distinct ones saves doing the same work many times.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nerdiag.corpus.arrays import Ints, Mask, bounds_of, distinct, find, group_members, run_starts
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span_table import SpanTable


@dataclass(frozen=True, eq=False)
class DistinctSpans:
    """Each span once, however many gave it. Row s of `table` is `corpus.spans[bounds[s]:bounds[s + 1]]`."""

    corpus: Corpus
    table: SpanTable
    bounds: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "DistinctSpans":
        first = np.flatnonzero(run_starts(corpus.spans.identity))
        return cls(corpus, corpus.spans.take(first), np.append(first, len(corpus.spans)))

    def __len__(self) -> int:
        return len(self.table)

    @property
    def position(self) -> Ints:
        """Where each span starts in `Corpus.text`."""
        return self.table.start + self.corpus.offsets[self.table.doc]

    @cached_property
    def pieces(self) -> tuple[Ints, Ints, Ints]:
        """Every fragment as (span, start, end), in offsets of `Corpus.text`."""
        span, start, end = self.table.pieces
        shift = self.corpus.offsets[self.table.doc[span]]
        return span, start + shift, end + shift

    def authors(self, span: Ints) -> tuple[Ints, Ints]:
        """Who gave these spans, as (index into `span`, layer)."""
        index, row = group_members(self.bounds, span)
        return index, self.corpus.spans.layer[row]


class PairTotals(NamedTuple):
    """Span counts by ordered pair of annotators.

    In each row, `author` gave `spans` spans of `group` that `other` read or, in a table of matches, gave too.
    """

    group: Ints
    author: Ints
    other: Ints
    spans: Ints


@dataclass(frozen=True, eq=False)
class SpanVotes:
    """For each distinct span, the layers that read all of it, and whether each gave it.

    There is one row for each `(span, layer)`, sorted by both. Only spans that can be compared have rows: two
    layers read them, and one of those gave them.
    """

    spans: DistinctSpans
    span: Ints
    layer: Ints
    gave: Mask

    @classmethod
    def of(cls, spans: DistinctSpans) -> "SpanVotes":
        corpus, table, layers = spans.corpus, spans.table, len(spans.corpus.layers)
        span, layer = corpus.coverage.covering(table.doc, table.start, table.end)
        own = find(span * layers + layer, corpus.spans.identity * layers + corpus.spans.layer)
        gave = np.zeros(len(span), dtype=np.bool_)
        gave[own[own >= 0]] = True
        every = cls(spans, span, layer, gave)
        if every.compared.all():
            return every
        kept = (every.compared > 0)[span]
        return cls(spans, span[kept], layer[kept], gave[kept])

    @cached_property
    def given(self) -> tuple[Ints, Ints]:
        """The (span, layer) of the authors alone."""
        rows = np.flatnonzero(self.gave)
        return self.span[rows], self.layer[rows]

    @cached_property
    def readers(self) -> Ints:
        """For each span, how many layers read it."""
        return np.bincount(self.span, minlength=len(self.spans))

    @cached_property
    def authors(self) -> Ints:
        """For each span, how many of its readers gave it."""
        return np.bincount(self.given[0], minlength=len(self.spans))

    @cached_property
    def compared(self) -> Ints:
        """For each span, how often one of its authors is set against a colleague who read it."""
        return self.authors * (self.readers - 1)

    @cached_property
    def matched(self) -> Ints:
        """For each span, in how many of those comparisons the colleague gave it too."""
        return self.authors * (self.authors - 1)

    def pair_totals(self, group: Ints, groups: int) -> tuple[PairTotals, PairTotals]:
        """`compared` and `matched`, summed by author and colleague within each group of spans."""
        (span, author), layers = self.given, len(self.spans.corpus.layers)
        keys, key = distinct(group[span] * layers + author, groups * layers)
        # (group, author) × spans. Times spans × layers, it counts the spans that each colleague read or gave.
        given = _indicator(self.authors, key, len(keys)).T.tocsr()
        key_group, key_author = np.divmod(keys, layers)

        def totals(sizes: Ints, other: Ints) -> PairTotals:
            product = (given @ _indicator(sizes, other, layers)).tocoo()
            different = np.flatnonzero(key_author[product.row] != product.col)
            row, colleague = product.row[different], product.col[different].astype(np.int64)
            return PairTotals(key_group[row], key_author[row], colleague, product.data[different])

        return totals(self.readers, self.layer), totals(self.authors, author)


def _indicator(sizes: Ints, column: Ints, columns: int) -> sparse.csr_array:
    """Row r has ones in the next `sizes[r]` columns listed."""
    return sparse.csr_array((np.ones_like(column), column, bounds_of(sizes)), shape=(len(sizes), columns))
