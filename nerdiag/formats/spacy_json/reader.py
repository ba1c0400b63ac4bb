"""Reading spaCy's JSON forms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Span
from nerdiag.formats.common.bookkeeping import declare_bookkeeping
from nerdiag.formats.common.categories import CATS, scored_labels
from nerdiag.formats.common.contract import ID_FIELD, Entry, Reading, Record
from nerdiag.formats.common.field_choice import keep_other_fields, name_annotators
from nerdiag.formats.common.json_input import (
    Item,
    Malformed,
    get_float,
    get_int,
    get_list,
    get_name,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.records import finish, plain_fields
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.spacy_layers import DEFAULT_GROUP, ENTITIES, has_own_layer, in_group, layers_of
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.token_text import given_ranges
from nerdiag.formats.spacy_json.training import read_training

_PAIRS = re.compile(r'\s*(?:\[\s*){1,2}(?:null\s*,\s*)*(?:\[\s*)?"')
_PAIR_MIDDLE = re.compile(r'"\s*,\s*\{\s*"(?:entities|spans)"\s*:')
LABEL_KEYS = ("label", "type", "entity_group", "entity")
NOT_ATTRIBUTES = (*LABEL_KEYS, "start", "end", "text", "id", "score")
_PLAIN_GROUPS = ({ENTITIES}, {DEFAULT_GROUP}, {ENTITIES, DEFAULT_GROUP})
_OWN_KEYS = {"text", "id", ID_FIELD, CATS, "tokens", "sents", "words", "spaces"}
# What models' pipelines and converters write on a span.
_BOOKKEEPING = ("word", "index", "source", "pattern")


@dataclass(frozen=True, slots=True)
class _Example:
    line: int | None
    document: Document
    groups: dict[str, list[Any]]
    annotator: str | None
    fields: dict[str, Any]


def _rating(item: dict[str, Any]) -> float:
    if isinstance(item.get("paragraphs"), list) and "title" not in item:
        return 0.9 if any(isinstance(one, dict) and "sentences" in one for one in item["paragraphs"]) else 0.0
    if isinstance(item.get("classes"), list) and isinstance(item.get("annotations"), list):
        return 0.9
    if not isinstance(item.get("text"), str):
        return 0.0
    if isinstance(item.get("ents"), list) or isinstance(item.get("spans"), dict):
        return 0.92
    for span in item["entities"][:1] if isinstance(item.get("entities"), list) else ():
        if (isinstance(span, list) and len(span) == 3 and str(span[0]).isdecimal()) or (
            isinstance(span, dict) and {"start", "end"} <= span.keys()
        ):
            return 0.6
    return 0.0


def sniff(source: Source) -> float:
    if _PAIRS.match(source.head) and _PAIR_MIDDLE.search(source.head):
        return 0.9
    return max(map(_rating, sample_items(source)), default=0.0)


def read(reading: Reading) -> list[Record]:
    values = list(json_items(reading))
    items = list(_unwrapped(reading, values))
    if any(isinstance(item, dict) and "paragraphs" in item for _, item in items):
        return read_training(reading, items)
    examples = []
    position_of = {id(item): position for position, (_, item) in enumerate(values)}
    positions, is_chosen = [], reading.options.label_field or reading.options.wants_span_layers
    for line, item in items:
        with guarded(reading, line):
            examples.append(example := _example(reading, item, line))
            # Only a value of the file, with one person's spans in one span layer, can be written back.
            is_plain = id(item) in position_of and {*example.groups} in _PLAIN_GROUPS and not is_chosen
            positions.append((position_of[id(item)],) if is_plain else ())
    layers = layers_of(reading, {key for example in examples for key in example.groups})
    records = []
    for example, place in zip(examples, positions, strict=True):
        works: dict[str | None, Entry] = {}
        for key in filter(layers.__contains__, example.groups):
            work = works.setdefault(
                layers[key], Entry(annotator=layers[key] or example.annotator, place=place)
            )
            for value in example.groups[key]:
                with rejecting(reading, example.line, "span", value, work.rejected):
                    raw = raw_span(value, example.line)
                    raw.span = in_group(reading, key, raw.span)
                    work.add(raw)
        labels = scored_labels(example.fields.get(CATS), is_ours=ID_FIELD in example.fields)
        if labels and has_own_layer(layers):
            works.setdefault(None, Entry(annotator=example.annotator)).document_labels = labels
        for work in works.values():
            # An entity is often in the span group too, and only one of the two may have its `kb_id`.
            detailed = {raw.span: raw for raw in work.raws if raw.span.attributes}
            work.raws = list(({raw.span: raw for raw in work.raws} | detailed).values())
        records.append(Record(example.document, list(works.values()), example.line, place))
    name_annotators(
        reading,
        [(record, one.fields) for record, one in zip(records, examples, strict=True)],
        is_export=False,
    )
    for record, example in zip(records, examples, strict=True):
        own = {*_OWN_KEYS, *record.document.meta}
        others = {key: value for key, value in example.fields.items() if key not in own}
        keep_other_fields(reading, record, others)
    declare_bookkeeping(reading, records, _BOOKKEEPING)
    return finish(reading, records, declared=True)


def _unwrapped(reading: Reading, values: list[Item]) -> Iterator[Item]:
    """One item for each example. Pairs on lines of their own arrive as a text and then its spans."""
    text = None
    for line, item in values:
        if isinstance(item, str):
            if text is not None:
                reading.skip("bad-record", "A text has no entities after it.", line)
            text = item
        elif text is not None:
            yield line, [text, item]
            text = None
        elif isinstance(item, dict) and isinstance(item.get("annotations"), list):
            if isinstance(classes := item.get("classes"), list) and classes:
                names = [one.get("name") if isinstance(one, dict) else one for one in classes]
                reading.schema = Schema(dict.fromkeys(map(str, names), ""))
            yield from ((None, pair) for pair in item["annotations"] if pair is not None)
        elif item is not None:
            yield line, item


def _example(reading: Reading, item: Any, line: int | None) -> _Example:
    if isinstance(item, list):
        text, labels = item
        item = {**labels, "text": text}
    text = get_str(item, reading.options.text_field or "text")
    entities = get_list(item, "ents" if "ents" in item else "entities", None)
    groups = {} if entities is None else {ENTITIES: entities}
    if isinstance(item.get("spans"), dict):
        groups |= {key: get_list(item["spans"], key) for key in item["spans"]}
    elif item.get("spans") is not None:
        groups[DEFAULT_GROUP] = get_list(item, "spans")
    if not groups and "tokens" not in item:
        raise Malformed("it has no 'entities', 'ents' or 'spans'.")
    name = get_name(item, ID_FIELD, None) or get_name(item, "id", "")
    meta = item["meta"] if isinstance(item.get("meta"), dict) else {}
    document = Document(name, text, _segments(item, "tokens", text), _segments(item, "sents", text), meta)
    return _Example(line, document, groups, get_name(item, "annotator", None), meta | item)


def _segments(item: dict[str, Any], key: str, text: str) -> Ints | None:
    values = item.get(key)
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        return None
    return given_ranges(text, [(value.get("start"), value.get("end"), None) for value in values])


def raw_span(value: Any, line: int | None) -> RawSpan:
    if isinstance(value, list):
        value = dict(zip(("start", "end", "label"), value, strict=False))
    label = next(filter(None, (get_name(value, key, "") for key in LABEL_KEYS)), UNTYPED)
    fragments = ((get_int(value, "start"), get_int(value, "end")),)
    details = get_float(value, "score", None), plain_fields(value, besides=NOT_ATTRIBUTES) or None
    span = Span(fragments, label, get_name(value, "id", None) or None, *details)
    return RawSpan(span, get_str(value, "text", None), line)
