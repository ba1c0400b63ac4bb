"""Writing a span table. A document's text stands on its first row only."""

import csv
import io
import json
from collections.abc import Iterator

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.wording import count
from nerdiag.corpus.conversions import LABELS_COLUMN, SPAN_COLUMNS, span_cells
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.repeats import apart
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import real_text
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import Feature, list_losses
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.span_sheet.columns import defused

_HOLDS: tuple[Feature, ...] = (
    "fragments",
    "attributes",
    "document-labels",
    "scores",
    "roles",
    "documents",
    "repeats",
)
# The most characters that Excel keeps in a cell.
_EXCEL_CELL = 32_767


def write(corpus: Corpus, options: WriteOptions) -> Output:
    content = io.StringIO(newline="")
    table = csv.DictWriter(content, [*SPAN_COLUMNS, *[LABELS_COLUMN] * bool(corpus.document_labels)])
    table.writeheader()
    for doc, document in enumerate(corpus.documents):
        rows = list(_rows(corpus, doc)) or [{}]
        rows[0]["document_text"] = real_text(document.text) or ""
        table.writerows(
            {key: defused(cell) for key, cell in (row | {"document": document.id}).items()} for row in rows
        )
    losses = list_losses(corpus, "A span table", holds=_HOLDS)
    if long := int(((corpus.lengths > _EXCEL_CELL) & ~corpus.textless).sum()):
        message = (
            f"Saving this file from Excel would cut {count(long, 'text')} at {_EXCEL_CELL:,} characters."
        )
        losses.append(Notice("info", "long-cells", message))
    # Excel needs the byte order mark to take the file for UTF-8.
    return Output({"": content.getvalue().encode("utf-8-sig", "replace")}, losses)


def _rows(corpus: Corpus, doc: int) -> Iterator[dict[str, str]]:
    """A row without a span says that its annotator read the document and found nothing."""
    for index in corpus.coverage.layers_in(doc):
        layer, annotation = corpus.layers[index], corpus.annotation(doc, index)
        spans = apart(annotation.spans) if annotation else []
        cells = [_cells(span, corpus.documents[doc].text) for span in spans]
        labels = annotation and annotation.document_labels
        shared = {LABELS_COLUMN: json.dumps(plain(labels), ensure_ascii=False)} if labels else {}
        for row in cells or [{}]:
            yield {"annotator": layer.name, "role": layer.role, **row, **shared}


def _cells(span: Span, text: str) -> dict[str, str]:
    cells = span_cells(span, text)
    cells["score"] = None if span.score is None else float(span.score)
    cells["attributes"] = (span.attributes and json.dumps(plain(span.attributes), ensure_ascii=False)) or None
    return {key: "" if cell is None else str(cell) for key, cell in cells.items()}
