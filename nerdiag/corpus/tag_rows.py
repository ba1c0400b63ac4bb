"""One layer as rows of tokens and tags, a row for each sentence: the form that taggers are trained on."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, shared_length
from nerdiag.corpus.token_layout import TokenLayout, TokenSpan

# The letters for the first, a middle, the last and an only token.
_LETTERS = {"io": "IIII", "iob1": "IIII", "iob2": "BIIB", "bioes": "BIES"} | {
    "bilou": "BILU",
    "bmes": "BMES",
    "bmeow": "BMEW",
}


def encode(spans: Iterable[TokenSpan], length: int, scheme: str = "iob2") -> list[str]:
    """The tags of one sentence of `length` tokens. The spans must not overlap."""
    begin, inside, end, single = list(_LETTERS[scheme])
    tags = ["O"] * length
    previous = None
    for first, stop, label in sorted(spans):
        letters = single if stop - first == 1 else begin + inside * (stop - first - 2) + end
        if scheme == "iob1" and previous == (first, label):
            letters = "B" + letters[1:]
        tags[first:stop] = [f"{letter}-{label}" for letter in letters]
        previous = stop, label
    return tags


def all_tags(labels: Iterable[str], scheme: str) -> list[str]:
    """Every tag that the scheme has for these labels, starting with O."""
    letters = "BI" if scheme == "iob1" else dict.fromkeys(_LETTERS[scheme])
    return ["O", *(f"{letter}-{label}" for label in labels for letter in letters)]


def tag_columns(layouts: Iterable[TokenLayout], least: int = 0) -> list[str]:
    """`ner_tags`, and one more column for each depth of nesting."""
    depth = max((len(layout.levels) for layout in layouts), default=1)
    return ["ner_tags", *(f"ner_tags_{level}" for level in range(2, max(depth, least) + 1))]


def tag_rows(
    document: Document, annotation: Annotation, layout: TokenLayout, columns: Sequence[str], scheme: str
) -> Iterator[dict[str, Any]]:
    """The document's sentences, less those that the layer did not read at all."""
    tokens, words = layout.tokens, layout.tokens.words(document.text)
    levels = [*layout.levels, *([] for _ in columns[len(layout.levels) :])]
    for first, stop in pairwise(tokens.sentences):
        start, end = tokens.starts[first], tokens.ends[stop - 1]
        inside = [level[bisect_left(level, (first,)) : bisect_left(level, (stop,))] for level in levels]
        if any(inside) or annotation.covered is None or shared_length([(start, end)], annotation.covered):
            row = {"document_id": document.id, "text": document.text[start:end], "tokens": words[first:stop]}
            for column, spans in zip(columns, inside, strict=True):
                row[column] = encode(
                    [(a - first, b - first, label) for a, b, label in spans], stop - first, scheme
                )
            yield row
