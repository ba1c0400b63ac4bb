"""Tables of the labels that two annotators gave to the same mention."""

import numpy as np
import pandas as pd

from nerdiag.analyses.agreement.counts.comparisons import Comparisons, Edges
from nerdiag.analyses.agreement.counts.shared_text import Sharing
from nerdiag.corpus.arrays import Floats, Ints, counts
from nerdiag.corpus.span_table import SpanTable

NOT_MARKED = "(not marked)"


def pooled_confusion(comparisons: Comparisons) -> pd.DataFrame:
    """Symmetric. Each two aligned spans count once."""
    spans, readings = comparisons.spans, comparisons.readings
    compared, matched = (
        counts(spans.label, amount, len(spans.labels)) for amount in (readings.compared, readings.matched)
    )
    aligned = _label_pairs(spans, comparisons.aligned)
    cells = _with_unmarked(aligned + aligned.T + np.diag(matched), compared, compared)
    cells[np.diag_indices_from(cells)] //= 2
    return labelled_square(cells, spans.labels)


def pair_confusion(comparisons: Comparisons, sharing: Sharing, a: int, b: int) -> pd.DataFrame:
    """Rows are the labels of layer `a` and columns those of `b`. Nobody is compared with themselves."""
    spans, readings, aligned = comparisons.spans, comparisons.readings, comparisons.aligned
    read, gave = np.zeros((2, 2, len(spans)), dtype=np.bool_)
    for side, layer in enumerate((a, b)):
        own = (readings.layer == layer) & (a != b)
        read[side, readings.span[own]], gave[side, readings.span[own]] = True, readings.gave[own]
    of_a, of_b, matched = (
        np.bincount(spans.label[chosen], minlength=len(spans.labels))
        for chosen in (gave[0] & read[1], gave[1] & read[0], gave[0] & gave[1])
    )
    cells = _label_pairs(spans, aligned.take(aligned.pair == sharing.pair_of(np.array([a]), np.array([b]))))
    cells = (cells if a < b else cells.T) + np.diag(matched)
    return labelled_square(_with_unmarked(cells, of_a, of_b), spans.labels)


def labelled_square(cells: Ints | Floats, labels: tuple[str, ...]) -> pd.DataFrame:
    names = [*labels, NOT_MARKED]
    return pd.DataFrame(cells, index=names, columns=names)


def _label_pairs(spans: SpanTable, edges: Edges) -> Ints:
    size = len(spans.labels)
    cell = spans.label[edges.of_a] * size + spans.label[edges.of_b]
    return np.bincount(cell, minlength=size**2).reshape(size, size)


def _with_unmarked(aligned: Ints, of_rows: Ints, of_columns: Ints) -> Ints:
    """Add a last column and row for each side's spans that were aligned with none."""
    cells = np.pad(aligned, (0, 1))
    cells[:-1, -1], cells[-1, :-1] = of_rows - aligned.sum(axis=1), of_columns - aligned.sum(axis=0)
    return cells
