"""Spans far longer than others of their label."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.corpus.arrays import group_bounds, sort_order

_TIMES_THE_MEDIAN = 4
# Where a label's spans are whole phrases, this many are long, and this share.
_HABIT, _HABIT_SHARE = 10, 0.02
_USUAL_SHARE, _TIMES_THE_USUAL = 0.95, 2
_QUOTES = "\"'«»“”„‘’「」『』《》"


def find(data: Dataset) -> Hits:
    """Titles in quotes, and strings that are marked more than once, are long on purpose."""
    spans, length, text = data.corpus.spans, data.words.span_length, data.corpus.text
    ordered = length[sort_order(spans.label, length)]
    bounds = group_bounds(np.sort(spans.label), len(spans.labels))
    first, size = bounds[spans.label], np.diff(bounds)[spans.label]
    median = (ordered[first + (size - 1) // 2] + ordered[first + size // 2]) / 2
    usual = np.maximum(ordered[first + (_USUAL_SHARE * (size - 1)).astype(np.int64)], 1)
    far = length >= np.maximum(_TIMES_THE_MEDIAN * median, _TIMES_THE_USUAL * usual)
    long = np.bincount(spans.label, length > data.thresholds.long_span, len(spans.labels))[spans.label]
    far &= long < np.maximum(_HABIT, _HABIT_SHARE * size)
    string, ends = data.strings[0], data.corpus.span_edges[1]
    rows = np.flatnonzero((length > data.thresholds.long_span) & far & (np.bincount(string)[string] == 1))
    return Hits(
        [
            data.at_span(row, f"{length[row]} tokens; the label's median is {median[row]:g}")
            for row in rows[np.argsort(-(length / usual)[rows], kind="stable")].tolist()
            if not any(mark in text[max(ends[row] - 1, 0) : ends[row] + 2] for mark in _QUOTES)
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
