"""Spans that run over the end of a sentence."""

import numpy as np
import regex

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset

# The splitter never cuts a span, so in text that came without sentences only these plain signs count.
_BREAK = regex.compile(r"\S\s*\n\s*\n\s*\S|\p{Ll}{4}[.!?]\s+\p{Lu}\p{Ll}|[。！？]\w")
_QUOTED = regex.compile(r'[«“„"「『《][^\n]*[»”“"」』》]')
_HABIT, _HABIT_SHARE = 5, 0.1


def find(data: Dataset) -> Hits:
    """A name in quotes, a string that is marked more than once, and a label for passages are spared."""
    corpus, rows = data.corpus, []
    first, stop = corpus.sentences.touched(*corpus.span_edges)
    unsplit = np.array([document.sentences is None for document in corpus.documents], dtype=np.bool_)
    suspect = (stop - first > 1) | (unsplit[corpus.spans.doc] & (data.words.span_length > 2))
    for row in np.flatnonzero(suspect).tolist():
        if stop[row] - first[row] > 1 or _BREAK.search(corpus.span_texts[row]):
            rows.append(row)
    label, string, (starts, ends) = corpus.spans.label, data.strings[0], corpus.span_edges
    crossing = np.bincount(label[rows], minlength=len(corpus.labels))
    usual = crossing >= np.maximum(_HABIT, _HABIT_SHARE * np.bincount(label, minlength=len(crossing)))
    once = np.bincount(string)[string] == 1
    return Hits(
        [
            data.at_span(row, "A sentence ends inside it")
            for row in rows
            if stop[row] - first[row] > 1
            or (once[row] and not _QUOTED.search(corpus.text, max(starts[row] - 1, 0), ends[row] + 1))
            if not usual[label[row]]
        ]
    )


CHECK = Check(
    name="across-sentences",
    title="Spans across sentences",
    group="Validity",
    severity="warning",
    noun="span",
    claim="across the end of a sentence",
    why="A model that reads one sentence at a time sees two halves, and can never be right.",
    find=find,
)
