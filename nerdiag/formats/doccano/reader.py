"""Reading every shape that doccano has exported."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any
from unicodedata import is_normalized

from nerdiag.core.questions import Choice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from nerdiag.formats.common.categories import CATS, category_labels, scored_labels
from nerdiag.formats.common.contract import Entry, RawRelation, Reading, Record
from nerdiag.formats.common.field_choice import name_annotators, offer_as_labels
from nerdiag.formats.common.json_input import (
    Malformed,
    as_int,
    get_dict,
    get_int,
    get_list,
    get_name,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.records import find_copies, finish, plain_fields
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source

UNIT_FIELD = "nerdiag_offsets"
SPAN_KEYS = ("annotations", "entities", "label", "labels")
_OWN_KEYS = ("Comments", "annotation_approver", "username", UNIT_FIELD)
NOT_META = (
    *SPAN_KEYS,
    *_OWN_KEYS,
    "id",
    "doc_id",
    "text",
    "data",
    "meta",
    "relations",
    "cats",
    "comment_count",
)
# What doccano's versions write on a span, and the copies of its words that converters add.
NOT_ATTRIBUTES = {
    *("id", "label", "start_offset", "end_offset", "user", "user_id", "username", "document", "document_id"),
    *("example", "prob", "manual", "uuid", "created_at", "updated_at", "text", "word"),
}
_LABEL_FILES = ("label_config.json", "labels.json")
_OFFSET = re.compile(r"\s*-?\d+(\.0*)?\s*")
NOTHING_FOUND = (-1, -1)
# Someone who found nothing in this many documents most likely never opened them.
_IDLE_DOCUMENTS = 20


def _is_span(value: Any) -> bool:
    if isinstance(value, dict):
        return "start_offset" in value
    if not isinstance(value, list) or len(value) != 3:
        return False
    return type(value[0]) is type(value[1]) is int or all(_OFFSET.fullmatch(str(one)) for one in value[:2])


def _has_spans(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _is_span(value[0])


def categories(item: dict[str, Any]) -> list[str]:
    """A classification project has its categories where another has its spans."""
    given = item.get("label") if "Comments" in item else None
    return given if isinstance(given, list) and all(isinstance(one, str) for one in given) else []


def _rating(item: dict[str, Any]) -> float:
    if not isinstance(item.get("text", item.get("data")), str) or "spans" in item:
        return 0.0
    own = any(key in item for key in _OWN_KEYS)
    lists = [item[key] for key in SPAN_KEYS if isinstance(item.get(key), list)]
    if categories(item) or ("Comments" in item and any(_has_spans(spans) or not spans for spans in lists)):
        # Only doccano writes that key, so no mapping sees more.
        return 0.94
    for key in SPAN_KEYS:
        if _has_spans(item.get(key)):
            # Bare triples under `entities` are also how people keep spaCy's training data.
            return 0.5 if key == "entities" and not own and isinstance(item[key][0], list) else 0.9
    if "tokens" not in item and any(item.get(key) == [] for key in SPAN_KEYS):
        return 0.9 if own else 0.4
    return 0.0


def sniff(source: Source) -> float:
    return max(map(_rating, sample_items(source)), default=0.0)


def read(reading: Reading) -> list[Record]:
    names = label_names(label_file(reading.source))
    records: dict[object, Record] = {}
    numbered, is_export, declared = False, False, {"utf16", "graphemes"}
    lists: Counter[str] = Counter()
    written = set()
    for number, (line, item) in enumerate(json_items(reading)):
        with guarded(reading, line):
            document = _document(reading, item)
            spans = span_list(reading, item)
            entries = _works(reading, item, spans, names, line, number)
            numbered |= any(isinstance(span, dict) and type(span.get("label")) is int for span in spans)
            # A text may have been decomposed since its offsets were written.
            declared &= {str(item.get(UNIT_FIELD))} if is_normalized("NFC", document.text) else set()
            is_export |= "Comments" in item
            keys = [key for key in SPAN_KEYS if key in item]
            if len(keys) > 1 and len(own := [key for key in keys if _has_spans(item[key])]) > 1:
                lists.update({key: len(item[key]) for key in own})
            # The 2018 export has a line for each document and user.
            key = (document.id, document.text) if document.id and "username" in item else number
            record = records.setdefault(key, Record(document, [], line))
            record.entries += entries
            record.positions += (number,)
            if "Comments" in item and item.get(UNIT_FIELD):
                written.add(key)
    if numbered and not names:
        message = (
            "Its labels are numbers, as older doccano exports have them. "
            "Name them with --map, or put the project's label_config.json beside it."
        )
        reading.note("info", "numbered-labels", message)
    if lists and not reading.options.label_field:
        reading.ask(
            "label-field",
            f"{reading.source.path.name} has spans under {listing(list(lists))}. Which are the annotator's?",
            *(Choice(f"Those under {key}", {"label_field": key}) for key, _ in lists.most_common()),
        )
    name_annotators(reading, [(one, one.document.meta) for one in records.values()], is_export=is_export)
    find_copies(list(records.values()), [key in written for key in records])
    for entry in (entry for record in records.values() if record.is_copy for entry in record.entries):
        entry.imported = "unknown"
    originals = [record for record in records.values() if not record.is_copy]
    worked = {one.is_copy for one in records.values() for work in one.entries if work.status != "unknown"}
    # The export lists every document for a member who has only imported what nerdiag wrote.
    for record in originals if worked == {True} else ():
        record.entries = []
    _settle_authors(reading, originals if worked != {True} else [])
    # In doccano's own export, further fields came with the import.
    for record in () if is_export else records.values():
        offer_as_labels(reading, record.entries, record.document.meta)
    is_declared = declared and reading.options.offsets is None
    counting = reading.counting("utf16" if "utf16" in declared else "graphemes") if is_declared else reading
    found = finish(counting, records.values(), unit="utf16")
    if any(one.convention and one.convention.unit == "graphemes" for own in found for one in own.entries):
        reading.setup = {"unit": "graphemes"}
    return found


def label_file(source: Source) -> Source | None:
    """The project's list of labels, if it lies beside the export."""
    beside = next(filter(None, map(source.relative, _LABEL_FILES)), None)
    return beside if beside and sample_items(beside) else None


def label_names(beside: Source | None) -> dict[str, str]:
    if beside is None:
        return {}
    labels = (item for _, item in json_items(Reading(beside)) if isinstance(item, dict))
    return {str(item["id"]): str(item["text"]) for item in labels if "id" in item and item.get("text")}


def _document(reading: Reading, item: Any) -> Document:
    name = get_name(item, "id", None) or get_name(item, "doc_id", "")
    field = reading.options.text_field or ("data" if "data" in item and "text" not in item else "text")
    meta = plain_fields(item, besides=(*NOT_META, field, reading.options.label_field or ""))
    nested = get_dict(item, "meta") if isinstance(item.get("meta"), dict) else {}
    return Document(name, get_str(item, field), meta=nested | meta)


def span_list(reading: Reading, item: dict[str, Any]) -> list[Any]:
    if reading.options.label_field:
        return get_list(item, reading.options.label_field)
    lists = [item[key] for key in SPAN_KEYS if isinstance(item.get(key), list)]
    if categories(item):
        lists = [values for values in lists if values is not item["label"]] or [[]]
    if not lists:
        raise Malformed("it has no list of spans under 'label', 'labels', 'entities' or 'annotations'.")
    spans: list[Any] = (
        lists[0]
        if len(lists) == 1
        else max(lists, key=lambda values: (any(map(_is_span, values)), len(values)))
    )
    return spans


def _works(
    reading: Reading,
    item: dict[str, Any],
    spans: list[Any],
    names: Mapping[str, str],
    line: int | None,
    position: int,
) -> list[Entry]:
    """Each entry's `place` is its line's position, and the user that the line or its spans name."""
    author = get_name(item, "username", None)
    entries: dict[str | None, Entry] = {}
    for value in spans:
        with guarded(reading, line, "span"):
            user = get_name(value, "user", author) if isinstance(value, dict) else author
            work = entries.get(user) or entries.setdefault(
                user, Entry(annotator=user, place=(position, user))
            )
            with rejecting(reading, line, "span", value, work.rejected):
                span = span_of(value, names)
                if span.fragments[0] != NOTHING_FOUND:
                    work.add(RawSpan(span, None, line), span.id)
    if not entries:
        entries[author] = Entry(annotator=author, status="unknown", place=(position, author))
    first = next(iter(entries.values()))
    for value in get_list(item, "relations", []):
        with rejecting(reading, line, "relation", value, first.rejected):
            head, tail = get_name(value, "from_id"), get_name(value, "to_id")
            owner = next((work for work in entries.values() if head in work.keys), first)
            owner.relations.append(RawRelation(get_name(value, "type"), head, tail))
    if len(entries) == 1:
        first.meta = plain_fields({"comments": item.get("Comments")}, besides=())
        cats, is_ours = item.get(CATS) or categories(item), UNIT_FIELD in item
        first.document_labels = (
            scored_labels(cats, is_ours=is_ours)
            if isinstance(cats, dict)
            else category_labels(cats if isinstance(cats, list) else [cats], is_ours=is_ours)
        )
        first.status = "done" if first.document_labels else first.status
    return list(entries.values())


def span_of(value: Any, names: Mapping[str, str]) -> Span:
    if isinstance(value, list) and len(value) == 3:
        return Span.at(
            as_int(value[0], "start"), as_int(value[1], "end"), get_name({"label": value[2]}, "label")
        )
    label, name = get_name(value, "label"), get_name(value, "id", None)
    label = names.get(label, label) if type(value["label"]) is int else label
    others = plain_fields(value, besides=NOT_ATTRIBUTES) or None
    return Span.at(
        get_int(value, "start_offset"), get_int(value, "end_offset"), label, id=name, attributes=others
    )


def _settle_authors(reading: Reading, records: list[Record]) -> None:
    """Some of doccano's files, and some empty lines, are nobody's work."""
    entries = [work for record in records for work in record.entries]
    stem, empty = reading.source.stem.lower(), all(work.status == "unknown" for work in entries)
    nobodys = stem == "unknown" and empty
    if nobodys or any(work.annotator for work in entries):
        for record in records:
            record.entries = [work for work in record.entries if work.annotator or work.status != "unknown"]
        if untouched := sum(not record.entries for record in records):
            message = f"{count(untouched, 'document')} without spans name nobody, and count as not annotated."
            reading.note("info", "nobodys-documents", message)
    elif stem == "all":
        message = "doccano pools everyone's spans here if a project shares annotations: it is one layer."
        reading.note("info", "pooled-annotations", message)
    elif empty and entries and len(reading.peers) > 1:
        idle = stem == "admin" or len(entries) >= _IDLE_DOCUMENTS
        for work in entries if idle else ():
            work.role = "excluded"
        verdict = "It is left out of agreement." if idle else "If so, leave it out with --exclude."
        message = (
            f"It has no span at all. doccano writes such a file for a member who did not annotate. {verdict}"
        )
        reading.note("warning", "idle-member", message)
