"""DyGIE++'s JSON lines: a document a line, with inclusive token offsets that count across its sentences."""

from dataclasses import replace
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import Format, Reading, Record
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
_PREDICTED = "predicted_"


def _has(item: dict[str, Any], prefix: str) -> bool:
    return any(isinstance(item.get(prefix + key), list) for key in _KEYS)


def sniff(source: Source) -> float:
    return 0.9 * any(
        isinstance(item.get("sentences"), list)
        and all(isinstance(one, list) and all(isinstance(w, str) for w in one) for one in item["sentences"])
        and (_has(item, "") or _has(item, _PREDICTED))
        for item in sample_items(source)
    )


def read(reading: Reading) -> list[Record]:
    records, clusters = [], False
    for line, item in json_items(reading):
        with guarded(reading, line):
            records.append(_record(reading, line, item))
            clusters |= bool(item.get("clusters"))
    entries = [entry for record in records for entry in record.entries]
    if any(entry.role for entry in entries):
        for entry in entries:
            entry.annotator, entry.role = ("predicted", "model") if entry.role else ("gold", "gold")
    if clusters:
        reading.note("info", "layer-not-read", "Its coreference clusters were not read.")
    return records


def _record(reading: Reading, line: int | None, item: Any) -> Record:
    sentences = [words_of(_as_list(one)) for one in get_list(item, "sentences")]
    # One row for the whole document, since a relation may join two sentences.
    blank = TokenRow.of(line, item, [word for words in sentences for word in words])
    record = document_record(reading, [replace(blank, words=words) for words in sentences] or [blank])
    text, record.entries = record.document.text, []
    for prefix in [prefix for prefix in ("", _PREDICTED) if _has(item, prefix)] or [""]:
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
            probability = value[4] if len(value) > 4 and type(value[4]) is float else None
            row.spans.append(replace(_span(value, _label(value[2])), score=probability))
    row.spans = with_repeats(row.spans)
    for value in relations:
        with rejecting(reading, row.line, "relation", value, row.rejected):
            head, tail = (entity_at(_span(ends, UNTYPED), row.spans) for ends in (value, value[2:]))
            row.links.append(Link.relation(_label(value[4]), head, tail))
    for value in events:
        with rejecting(reading, row.line, "event", value, row.rejected):
            roles = [(_label(one[2]), _span(one, UNTYPED)) for one in value[1:]]
            row.links.append(event_of(_trigger(value[0]), roles, row.spans))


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


FORMAT = Format("dygie", "DyGIE JSON lines", (".json", ".jsonl"), sniff, read)
