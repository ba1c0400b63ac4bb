"""One layer as JSON lines for the `datasets` library: a row for each sentence, with string tags."""

from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.tag_rows import tag_columns, tag_rows
from nerdiag.corpus.token_layout import lay_out
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.json_output import json_lines
from nerdiag.formats.common.losses import change_losses, list_losses, loss
from nerdiag.formats.options import WriteOptions


def write(corpus: Corpus, options: WriteOptions) -> Output:
    works = [(corpus.documents[doc], annotation) for doc, _, annotation in corpus.annotations()]
    layouts = [lay_out(document, annotation.spans, options) for document, annotation in works]
    columns = tag_columns(layouts, options.tag_columns)
    rows: list[dict[str, Any]] = []
    unread = respaced = blank = 0
    for (document, annotation), layout in zip(works, layouts, strict=True):
        own = list(tag_rows(document, annotation, layout, columns, options.scheme))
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
    content = json_lines({"id": str(number), **row} for number, row in enumerate(rows))
    return Output({"": content}, losses, len(columns))
