"""Reading DyGIE++'s documents, with any predictions beside their gold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import (
    Malformed,
    as_int,
    get_list,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.quoted_entities import with_repeats
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.token_rows import TokenRow, document_record, entity_at, event_of
from nerdiag.formats.common.token_text import words_of

_KEYS = ("ner", "relations", "events")
PREDICTED = "predicted_"


def _has(item: dict[str, Any], prefix: str) -> bool:
    return any(isinstance(item.get(prefix + key), list) for key in _KEYS)


def sniff(source: Source) -> float:
    return 0.9 * any(
        isinstance(item.get("sentences"), list)
        and all(isinstance(one, list) and all(isinstance(w, str) for w in one) for one in item["sentences"])
        and (_has(item, "") or _has(item, PREDICTED))
        for item in sample_items(source)
    )


def read(reading: Reading) -> list[Record]:
    records, clusters = [], False
    for position, (line, item) in enumerate(json_items(reading)):
        with guarded(reading, line):
            records.append(_record(reading, line, item, position))
            clusters |= bool(item.get("clusters"))
    entries = [entry for record in records for entry in record.entries]
    if any(entry.role for entry in entries):
        for entry in entries:
            entry.annotator, entry.role = ("predicted", "model") if entry.role else ("gold", "gold")
    if clusters:
        reading.note("info", "layer-not-read", "Its coreference clusters were not read.")
    return records


def _record(reading: Reading, line: int | None, item: Any, position: int) -> Record:
    sentences = [words_of(_as_list(one)) for one in get_list(item, "sentences")]
    # One row for the whole document, since a relation may join two sentences.
    blank = TokenRow.of(line, item, [word for words in sentences for word in words])
    blank.position = position
    record = document_record(reading, [replace(blank, words=words) for words in sentences] or [blank])
    text, record.entries, record.positions = record.document.text, [], (position,)
    for prefix in [prefix for prefix in ("", PREDICTED) if _has(item, prefix)] or [""]:
        row = replace(blank, spans=[], links=[], rejected=[])
        _annotate(reading, row, item, prefix)
        for entry in document_record(reading, [row], text).entries:
            record.entries.append(replace(entry, role="model" if prefix else None))
    return record


def _as_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise Malformed("a list was expected for each sentence, and for each item in it.")
    return value


def _items(item: Any, key: str) -> list[Any]:
    return [value for sentence in get_list(item, key, []) for value in _as_list(sentence)]


def _annotate(reading: Reading, row: TokenRow, item: Any, prefix: str) -> None:
    entities, relations, events = (_items(item, prefix + key) for key in _KEYS)
    for value in entities:
        with rejecting(reading, row.line, "span", value, row.rejected):
            row.spans.append(entity_of(value))
    row.spans = with_repeats(row.spans)
    for kind, values in (("relation", relations), ("event", events)):
        for value in values:
            with rejecting(reading, row.line, kind, value, row.rejected):
                row.links.append(link_of(kind, value, row.spans))


def entity_of(value: Any) -> Span:
    probability = value[4] if len(value) > 4 and type(value[4]) is float else None
    return replace(_span(value, _label(value[2])), score=probability)


def link_of(kind: str, value: Any, entities: Sequence[Span]) -> Link:
    if kind == "event":
        roles = [(_label(one[2]), _span(one, UNTYPED)) for one in value[1:]]
        return event_of(_trigger(value[0]), roles, entities)
    head, tail = (entity_at(_span(ends, UNTYPED), entities) for ends in (value, value[2:]))
    return Link.relation(_label(value[4]), head, tail)


def _span(value: Any, label: str) -> Span:
    return Span.at(as_int(_as_list(value)[0]), as_int(value[1]) + 1, label)


def _trigger(value: Any) -> Span:
    """One token, or a first and a last as later versions of the format allow."""
    if isinstance(value[1], str):
        return _span([value[0], value[0]], _label(value[1]))
    return _span(value, _label(value[2]))


def _label(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise Malformed("its label should be text.")
    return value
