"""Offsets that were counted in another unit or on another version of the text."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus.span import Span
from nerdiag.corpus.tokenizer import inside_word

CODES = ("offset-drift", "offset-moved", "offset-outside-text")
_LEAST_SPANS = 2
_MANY_SPANS = 4
_SHIFTS = (-1, 1, -2, 2, -3, 3, -4, 4)


def find(data: Dataset) -> Hits:
    """What loading repaired, and documents whose broken spans one small shift would all mend.

    Chance mends a few, so they must also become strings that are marked elsewhere, or be most of the
    document's many spans. Spans that came as tags on tokens have no offsets that could drift.
    """
    corpus, locations = data.corpus, data.at_notices(*CODES)
    broken: dict[int, list[int]] = defaultdict(list)
    for row, (start, end) in enumerate(zip(*(edge.tolist() for edge in corpus.span_edges), strict=True)):
        if inside_word(corpus.text, start) or inside_word(corpus.text, end):
            broken[int(corpus.spans.doc[row])].append(row)
    known = set(data.strings[1])
    for doc, rows in broken.items():
        if (corpus.annotation_meta.get((doc, 0)) or {}).get("tags"):
            continue
        own = corpus.spans.rows_in(doc)
        widespread = len(rows) >= max(_MANY_SPANS, (own.stop - own.start) / 2)
        text, spans = corpus.documents[doc].text, corpus.spans.spans(np.array(rows))
        for step in _SHIFTS if len(rows) >= _LEAST_SPANS else ():
            moved = [
                replace(span, fragments=tuple((a + step, b + step) for a, b in span.fragments))
                for span in spans
            ]
            familiar = 2 * sum(span.text_in(text) in known for span in moved) >= len(moved)
            if (familiar or widespread) and all(_is_whole(text, span) for span in moved):
                locations += [
                    data.at_span(
                        row, Message("Moved by {:+d}, it is {}", step, quote(span.text_in(text))), [span]
                    )
                    for row, span in zip(rows, moved, strict=True)
                ]
                break
    return Hits(locations)


def _is_whole(text: str, span: Span) -> bool:
    within = span.start >= 0 and span.end <= len(text) and span.text_in(text) == span.text_in(text).strip()
    return within and not inside_word(text, span.start) and not inside_word(text, span.end)


CHECK = Check(
    name="offset-drift",
    title="Offset drift",
    group="Validity",
    severity="error",
    noun="place",
    claim="where the offsets have drifted from the text",
    why="Another tool that reads the same files takes the offsets as they are, and trains on the wrong "
    "characters.",
    find=find,
)
