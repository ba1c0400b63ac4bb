"""Spans that run over the end of a sentence."""

import numpy as np
import regex

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset

# The splitter never cuts a span, so in text that came without sentences only these plain signs count.
_BREAK = regex.compile(r"\S\s*\n\s*\n\s*\S|\p{Ll}{4}[.!?]\s+\p{Lu}\p{Ll}|[。！？]\w")


def find(data: Dataset) -> Hits:
    corpus, locations = data.corpus, []
    first, stop = corpus.sentences.touched(*corpus.span_edges)
    unsplit = np.array([document.sentences is None for document in corpus.documents], dtype=np.bool_)
    suspect = (stop - first > 1) | (unsplit[corpus.spans.doc] & (data.words.span_length > 2))
    for row in np.flatnonzero(suspect).tolist():
        if stop[row] - first[row] > 1 or _BREAK.search(corpus.span_texts[row]):
            locations.append(data.at_span(row, "A sentence ends inside it"))
    return Hits(locations)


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
