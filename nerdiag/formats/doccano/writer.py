"""One layer as JSONL that doccano imports. Its browser counts UTF-16 units, so the offsets do."""

from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.categories import CATS, Categories
from nerdiag.formats.common.contract import GOLD_FIELD, Output
from nerdiag.formats.common.json_output import json_lines
from nerdiag.formats.common.losses import list_losses, loss, without_fragments
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.doccano.reader import NOT_META, UNIT_FIELD
from nerdiag.formats.options import WriteOptions


def write(corpus: Corpus, options: WriteOptions) -> Output:
    related = any(link.is_pair for links in corpus.links.values() for link in links)
    categories = Categories(corpus)
    has_cats = bool(categories.all())
    lines = [
        _line(
            corpus.documents[doc], without_fragments(annotation), related, "entities" if has_cats else "label"
        )
        | ({CATS: categories.of(annotation)} if has_cats else {})
        | ({GOLD_FIELD: "yes"} if corpus.names("gold") else {})
        for doc, _, annotation in corpus.annotations()
    ]
    losses = list_losses(corpus, "doccano", holds=("relations", "metadata", "document-labels"))
    losses += categories.losses("doccano")
    if has_cats and related:
        message = "The file has categories and relations, but no kind of doccano project imports both."
        losses.append(Notice("info", "categories-or-relations", message))
    return Output({"": json_lines(lines)}, losses + _loose_relations(corpus))


def _line(document: Document, annotation: Annotation, related: bool, key: str) -> dict[str, Any]:
    units = offset_converter(document.text, "utf16")
    line = {"id": document.id, "text": document.text, **plain_fields(document.meta, besides=NOT_META)}
    # With no quotes, a reader could mistake spans that cut words for drift.
    line[UNIT_FIELD] = "utf16"
    if not related:
        return line | {key: [[units(span.start), units(span.end), span.label] for span in annotation.spans]}
    ids = {span: number for number, span in enumerate(annotation.spans)}
    entities = [
        {"id": number, "label": span.label, "start_offset": units(span.start), "end_offset": units(span.end)}
        for span, number in ids.items()
    ]
    relations = [
        {"id": number, "from_id": ids[head.span], "to_id": ids[tail.span], "type": link.label}
        for number, link in enumerate(annotation.links)
        if link.is_pair
        for head, tail in [link.arguments]
        if head.span in ids and tail.span in ids
    ]
    return line | {"entities": entities, "relations": relations}


def _loose_relations(corpus: Corpus) -> list[Notice]:
    loose = sum(
        link.is_pair and not own.issuperset(argument.span for argument in link.arguments)
        for _, _, annotation in corpus.annotations()
        for own in [set(annotation.spans)]
        for link in annotation.links
    )
    message = (
        f"doccano relates only labelled spans: {count(loose, 'relation')} on other words will be left out."
    )
    return [loss("relations", message)] if loose else []
