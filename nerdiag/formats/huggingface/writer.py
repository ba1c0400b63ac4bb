"""One layer as JSON lines for the `datasets` library: a row for each sentence, with string tags."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, shared_length
from nerdiag.formats.common.json_output import json_lines
from nerdiag.formats.common.losses import change_losses, list_losses, loss
from nerdiag.formats.common.tags import encode
from nerdiag.formats.common.token_layout import TokenLayout, lay_out
from nerdiag.formats.contract import Output
from nerdiag.formats.options import WriteOptions


def write(corpus: Corpus, options: WriteOptions) -> Output:
    works = [(corpus.documents[doc], annotation) for doc, _, annotation in corpus.annotations()]
    layouts = [lay_out(document, annotation.spans, options) for document, annotation in works]
    depth = max((len(layout.levels) for layout in layouts), default=1)
    columns = ["ner_tags", *(f"ner_tags_{level}" for level in range(2, depth + 1))]
    rows: list[dict[str, Any]] = []
    unread = respaced = blank = 0
    for (document, annotation), layout in zip(works, layouts, strict=True):
        own = list(_rows(document, annotation, layout, columns, options.scheme))
        left_out = len(layout.tokens.sentences) - 1 - len(own)
        unread, blank = unread + left_out, blank + (not layout.tokens.starts)
        respaced += bool(own) and not left_out and "\n".join(row["text"] for row in own) != document.text
        rows += own
    losses = list_losses(corpus, "A Hugging Face dataset", holds=("fragments",))
    losses += change_losses([change for layout in layouts for change in layout.changes])
    if unread:
        losses.append(loss("sentences", f"{count(unread, 'sentence')} that nobody read will be left out."))
    if blank:
        losses.append(loss("documents", f"{count(blank, 'document')} without a word will be left out."))
    if respaced:
        message = (
            f"A row is a sentence, so {count(respaced, 'document')} will lose the whitespace around them."
        )
        losses.append(Notice("info", "lost-whitespace", message))
    return Output({"": json_lines({"id": str(number), **row} for number, row in enumerate(rows))}, losses)


def _rows(
    document: Document, annotation: Annotation, layout: TokenLayout, columns: list[str], scheme: str
) -> Iterator[dict[str, Any]]:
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
