"""The size and the labels of each split, side by side."""

import numpy as np
import pandas as pd

from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.measures.statistics import sizes


def split_sizes(data: Dataset) -> pd.DataFrame:
    """A row for each split. `share` is its part of the layer's spans."""
    rows = [(name, *sizes(data, docs)) for name, docs in data.splits.items()]
    frame = pd.DataFrame(rows, columns=["split", "documents", "sentences", "tokens", "spans"])
    return frame.assign(share=frame["spans"] / (len(data.corpus.spans) or np.nan))


def split_labels(data: Dataset) -> pd.DataFrame:
    """A row for each split and label, the commonest labels first. `share` is of the split's spans."""
    spans, rows = data.corpus.spans, []
    order = np.argsort(-np.bincount(spans.label, minlength=len(spans.labels)), kind="stable").tolist()
    for name, docs in data.splits.items():
        own = np.bincount(spans.label[docs[spans.doc]], minlength=len(spans.labels))
        total = own.sum() or np.nan
        rows += [(name, spans.labels[code], own[code], own[code] / total) for code in order]
    return pd.DataFrame(rows, columns=["split", "label", "spans", "share"])
