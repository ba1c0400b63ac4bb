"""Spans far longer than others of their label."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset

_TIMES_THE_MEDIAN = 4


def find(data: Dataset) -> Hits:
    spans, length = data.corpus.spans, data.words.span_length
    by_label = np.array([np.median(length[spans.label == code]) for code in range(len(spans.labels))])
    median = by_label[spans.label]
    rows = np.flatnonzero((length > data.thresholds.long_span) & (length >= _TIMES_THE_MEDIAN * median))
    return Hits(
        [
            data.at_span(row, f"{length[row]} tokens; the label's median is {median[row]:g}")
            for row in rows.tolist()
        ]
    )


CHECK = Check(
    name="long-span",
    title="Very long spans",
    group="Validity",
    severity="info",
    noun="span",
    claim="far longer than is usual for the label",
    why="These are often several entities in one, or a selection that ran on. Span models with a length "
    "limit miss them.",
    find=find,
)
