"""Spans with an edge inside a word."""

from dataclasses import replace

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus.tokenizer import inside_word


def find(data: Dataset) -> Hits:
    """Where the source gave tokens, an edge between two of them is fine even with no space there."""
    corpus, locations = data.corpus, []
    for row, (start, end) in enumerate(zip(*(edge.tolist() for edge in corpus.span_edges), strict=True)):
        if not (inside_word(corpus.text, start) or inside_word(corpus.text, end)):
            continue
        document, span = corpus.documents[corpus.spans.doc[row]], corpus.spans.span(row)
        text, first, last = document.text, span.start, span.end
        edges = () if document.tokens is None else document.tokens
        while inside_word(text, first) and first not in edges:
            first -= 1
        while inside_word(text, last) and last not in edges:
            last += 1
        if (first, last) != (span.start, span.end):
            fix = [replace(span, fragments=((first, last),))] if len(span.fragments) == 1 else None
            locations.append(
                data.at_span(row, Message("The whole words are {}", quote(text[first:last])), fix)
            )
    return Hits(locations)


CHECK = Check(
    name="mid-word",
    title="Edges inside a word",
    group="Validity",
    severity="warning",
    noun="span",
    claim="with an edge inside a word",
    why="A token-based model cannot predict these, and most trainers drop them with at most an obscure "
    "warning.",
    find=find,
)
