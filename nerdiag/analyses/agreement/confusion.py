"""Tables of the labels that two annotators gave to the same mention."""

import numpy as np
import pandas as pd

from nerdiag.analyses.agreement.counts.comparisons import Comparisons, Edges
from nerdiag.analyses.agreement.counts.shared_text import SharedText
from nerdiag.corpus.arrays import Floats, Ints, counts
from nerdiag.corpus.span_table import SpanTable

NOT_MARKED = "(not marked)"


def pooled_confusion(comparisons: Comparisons) -> pd.DataFrame:
    """The symmetric confusion table of all pairs together. Each two aligned spans count once."""
    spans, votes = comparisons.spans, comparisons.votes
    compared, matched = (
        counts(spans.label, amount, len(spans.labels)) for amount in (votes.compared, votes.matched)
    )
    aligned = _label_pairs(spans, comparisons.aligned)
    cells = _with_unmarked(aligned + aligned.T + np.diag(matched), compared, compared)
    # Adding the transpose has counted the diagonal twice.
    cells[np.diag_indices_from(cells)] //= 2
    return labelled_square(cells, spans.labels)


def pair_confusion(comparisons: Comparisons, sharing: SharedText, a: int, b: int) -> pd.DataFrame:
    """One pair's confusion table: rows are the labels of layer `a`, and columns those of `b`.

    It is all zeros if `a` and `b` are the same.
    """
    spans, votes, aligned = comparisons.spans, comparisons.votes, comparisons.aligned
    # Each is 2 × distinct spans: whether `a` (row 0) and `b` (row 1) read the span, and gave it.
    read, gave = np.zeros((2, 2, len(spans)), dtype=np.bool_)
    for side, layer in enumerate((a, b)):
        own = (votes.layer == layer) & (a != b)
        read[side, votes.span[own]], gave[side, votes.span[own]] = True, votes.gave[own]
    of_a, of_b, matched = (
        np.bincount(spans.label[chosen], minlength=len(spans.labels))
        for chosen in (gave[0] & read[1], gave[1] & read[0], gave[0] & gave[1])
    )
    cells = _label_pairs(spans, aligned.take(aligned.pair == sharing.pair_of(np.array([a]), np.array([b]))))
    cells = (cells if a < b else cells.T) + np.diag(matched)
    return labelled_square(_with_unmarked(cells, of_a, of_b), spans.labels)


def labelled_square(cells: Ints | Floats, labels: tuple[str, ...]) -> pd.DataFrame:
    """A square table whose rows and columns are the labels, and then NOT_MARKED."""
    names = [*labels, NOT_MARKED]
    return pd.DataFrame(cells, index=names, columns=names)


def _label_pairs(spans: SpanTable, edges: Edges) -> Ints:
    """Labels × labels: how many edges join a span of the row's label with one of the column's."""
    size = len(spans.labels)
    cell = spans.label[edges.of_a] * size + spans.label[edges.of_b]
    return np.bincount(cell, minlength=size**2).reshape(size, size)


def _with_unmarked(aligned: Ints, of_rows: Ints, of_columns: Ints) -> Ints:
    """Add a last column and row for each side's spans that were aligned with none."""
    cells = np.pad(aligned, (0, 1))
    cells[:-1, -1], cells[-1, :-1] = of_rows - aligned.sum(axis=1), of_columns - aligned.sum(axis=0)
    return cells
