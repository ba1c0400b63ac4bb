"""One layer as JSONL that doccano imports. The offsets count as its browser does."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.gold_sources import fingerprint
from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.formats.common.categories import CATS, Categories
from nerdiag.formats.common.contract import GOLD_FIELD, Output
from nerdiag.formats.common.json_output import json_lines
from nerdiag.formats.common.losses import list_losses, loss, without_fragments
from nerdiag.formats.common.offsets.units import OffsetConvention, OffsetMap, TextTraits, Unit
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.doccano.reader import NOT_META, UNIT_FIELD
from nerdiag.formats.options import WriteOptions

# doccano's importer has these names for itself, and fails or drops the record if one has them.
_RESERVED = ("filename", "upload_name", "example_uuid", "#line_number", "cls")


def write(corpus: Corpus, options: WriteOptions) -> Output:
    related = any(link.is_pair for links in corpus.links.values() for link in links)
    categories = Categories(corpus)
    has_cats = bool(categories.all())
    unit, key = _unit(corpus), "entities" if has_cats else "label"
    lines = [
        _line(corpus.documents[doc], without_fragments(annotation), related, key, unit)
        | ({CATS: categories.of(annotation)} if has_cats else {})
        | ({GOLD_FIELD: fingerprint(without_fragments(annotation).spans)} if corpus.names("gold") else {})
        for doc, _, annotation in corpus.annotations()
    ]
    losses = list_losses(corpus, "doccano", holds=("relations", "metadata", "document-labels"))
    losses += categories.losses("doccano")
    if has_cats and related:
        message = "The file has categories and relations, but no kind of doccano project imports both."
        losses.append(Notice("info", "categories-or-relations", message))
    losses += [*_loose_relations(corpus), *_misfits(corpus, unit)]
    # doccano's importer fails on a field that only some lines have.
    fields = dict.fromkeys(name for line in lines for name in line)
    return Output({"": json_lines([{name: line.get(name, "") for name in fields} for line in lines])}, losses)


def _unit(corpus: Corpus) -> Unit:
    """UTF-16 units, unless the corpus came from a project in grapheme mode."""
    setups = [origin.setup or {} for origin in corpus.origins if origin.format == "doccano"]
    return "graphemes" if any(setup.get("unit") == "graphemes" for setup in setups) else "utf16"


def _offsets(text: str, unit: Unit) -> OffsetMap:
    return OffsetMap(text, OffsetConvention(unit).on(TextTraits.of(text)))


def _misfits(corpus: Corpus, unit: Unit) -> Iterator[Notice]:
    """What the project must allow, and what doccano will change."""
    overlapping = widened = 0
    reserved = set[str]()
    for doc, _, work in corpus.annotations():
        edges = sorted((span.start, span.end) for span in without_fragments(work).spans)
        overlapping += any(after[0] < before[1] for before, after in pairwise(edges))
        reserved.update(corpus.documents[doc].meta.keys() & _RESERVED)
        if unit == "graphemes":
            offsets = _offsets(corpus.documents[doc].text, unit)
            widened += sum(offsets.fragments(offsets.offsets((one,))) != (one,) for one in edges)
    if overlapping:
        message = (
            f"Spans overlap in {count(overlapping, 'document')}. The doccano project must allow overlapping "
            "spans. Otherwise its import drops them, and fails if one has a relation."
        )
        yield Notice("warning", "overlaps-needed", message)
    if unit == "graphemes":
        message = "The offsets count graphemes, as the input's do. Import into a project that does too."
        yield Notice("info", "graphemes-needed", message)
    if widened:
        yield loss("edges", f"{count(widened, 'span')} will grow to whole graphemes.")
    if reserved:
        names = listing(sorted(reserved))
        yield loss(
            "metadata", f"doccano has its own use for {names}, so that metadata gets the prefix meta_."
        )


def _line(document: Document, annotation: Annotation, related: bool, key: str, unit: Unit) -> dict[str, Any]:
    offsets = _offsets(document.text, unit)

    def edges(span: Span) -> Fragment:
        return offsets.offsets(span.fragments)[0]

    meta = plain_fields(document.meta, besides=NOT_META)
    line: dict[str, Any] = {"id": document.id, "text": document.text}
    line |= {f"meta_{name}" if name in _RESERVED else name: value for name, value in meta.items()}
    # With no quotes, a reader could mistake spans that cut words for drift.
    line[UNIT_FIELD] = unit
    if not related:
        return line | {key: [[*edges(span), span.label] for span in annotation.spans]}
    ids = {span: number for number, span in enumerate(annotation.spans)}
    entities = [
        {"id": number, "label": span.label, "start_offset": edges(span)[0], "end_offset": edges(span)[1]}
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
