"""The same words, with the edge drawn now before and now after a neighbouring word."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, quote
from nerdiag.corpus.span_table import CONTIGUOUS

_CLEARLY_MORE = 2


def find(data: Dataset) -> Hits:
    """Reports whichever of the long and the short form is rarer, the most lopsided first."""
    corpus, spans = data.corpus, data.corpus.spans
    long_rows: dict[tuple[str, int], list[int]] = defaultdict(list)
    for row, key in enumerate(zip(corpus.span_texts, spans.label.tolist(), strict=True)):
        long_rows[key].append(row)
    short_rows: dict[tuple[str, int, int, int], list[int]] = defaultdict(list)
    (starts, ends), labels = (edge.tolist() for edge in corpus.span_edges), spans.label.tolist()
    for row, start, end in _widened(data):
        if (wider := (corpus.text[start:end], labels[row])) in long_rows:
            short_rows[*wider, starts[row] - start, end - ends[row]].append(row)
    found: list[tuple[float, int, Location]] = []
    for (string, label, left, right), short in short_rows.items():
        long = long_rows[string, label]
        core = quote(string[left : len(string) - right])
        note = Message(
            "{} is marked whole {} and as {} {}",
            quote(string),
            count(len(long), "time"),
            core,
            count(len(short), "time"),
        )
        rows, inward = (long, 1) if len(long) < len(short) else (short, -1)
        more = max(len(long), len(short))
        # Two forms that are both in use are two conventions, or two senses.
        if len(rows) > 1 and more < _CLEARLY_MORE * len(rows):
            continue
        # Masked words are not one string, and a mark of punctuation that is taken once says nothing.
        extra = string[:left] + string[len(string) - right :]
        if not any(map(str.isalnum, string if more > 1 else extra)):
            continue
        for row in rows:
            span = spans.span(row)
            moved = replace(span, fragments=((span.start + inward * left, span.end - inward * right),))
            clear = more >= _CLEARLY_MORE * len(rows) and len(span.fragments) == 1
            found.append((len(rows) / more, row, data.at_span(row, note, [moved] if clear else None)))
    places: dict[int, Location] = {}
    for _, row, location in sorted(found, key=lambda one: one[:2]):
        places.setdefault(row, location)
    return Hits(list(places.values()))


def _widened(data: Dataset) -> list[tuple[int, int, int]]:
    """Each span's range with the unmarked token before it, and with the one after it."""
    corpus, tokens, (first, stop) = data.corpus, data.corpus.tokens, data.words.span_range
    (start, end), marked = corpus.span_edges, data.words.marked()
    sentence = corpus.sentences.holding(tokens.start)
    ranges: list[tuple[int, int, int]] = []
    for neighbour in (first - 1, stop):
        rows = np.flatnonzero(
            (neighbour >= 0) & (neighbour < len(tokens)) & (corpus.spans.shape == CONTIGUOUS)
        )
        rows = rows[~marked[neighbour[rows]] & (sentence[neighbour[rows]] == data.words.span_sentence[rows])]
        wider = (
            np.minimum(start[rows], tokens.start[neighbour[rows]]),
            np.maximum(end[rows], tokens.end[neighbour[rows]]),
        )
        ranges += zip(rows.tolist(), wider[0].tolist(), wider[1].tolist(), strict=True)
    return ranges


CHECK = Check(
    name="inconsistent-edges",
    title="Inconsistent edges",
    group="Consistency",
    severity="warning",
    noun="span",
    claim="with an edge that the same words have elsewhere in another place",
    why="Under exact matching a model cannot be right on both forms, so the difference caps its score.",
    find=find,
)
