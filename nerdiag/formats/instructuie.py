"""InstructUIE's JSON: sentences with entities, relations and events that are named, not located."""

from dataclasses import replace
from typing import Any

from nerdiag.core.wording import count, quote
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Rejected
from nerdiag.formats.common.contract import Entry, Format, Reading, Record
from nerdiag.formats.common.json_input import (
    get_dict,
    get_list,
    get_name,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.quoted_entities import Part, Statement, place_statements, unplaced
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tag_spelling import UNTYPED

_MARKS = {"entities": "name", "relations": "head", "events": "trigger"}
_NO_LABEL = ("", "NA")


def _rating(item: dict[str, Any]) -> float:
    lists = {key: item[key] for key in _MARKS if isinstance(item.get(key), list)}
    if not isinstance(item.get("sentence"), str) or not lists or "tokens" in item:
        return 0.0
    if not any(lists.values()):
        return 0.4
    return 0.9 * any(isinstance(one, dict) and _MARKS[key] in one for key in lists for one in lists[key])


def sniff(source: Source) -> float:
    return max(map(_rating, sample_items(source)), default=0.0)


def read(reading: Reading) -> list[Record]:
    records = []
    for line, item in json_items(reading):
        with guarded(reading, line):
            text = get_str(item, reading.options.text_field or "sentence")
            rejected: list[Rejected] = []
            placed = place_statements(text, statements_in(reading, line, item, rejected))
            annotation = replace(placed, rejected=rejected)
            records.append(Record(Document(get_name(item, "id", ""), text), [Entry(annotation)], line))
            report_unplaced(reading, annotation, line)
    message = (
        f"The {count(len(records), 'sentence')} name their spans without locating them. An entity was put on "
        "the first free occurrence of its words, and the ends of a link on the closest."
    )
    reading.note("info", "placed-by-words", message)
    return records


def report_unplaced(reading: Reading, annotation: Annotation, line: int | None) -> None:
    for statement in unplaced(annotation):
        words = ", ".join(quote(part.words) for part in statement.parts)
        message = f"The {statement.kind} '{statement.label}' names words that are not in its text: {words}."
        reading.note("warning", "words-not-found", f"{message} It is scored, but cannot be shown.", line)


def statements_in(reading: Reading, line: int | None, item: Any, rejected: list[Rejected]) -> list[Statement]:
    found = []
    for key, parse in (("entities", _entity), ("relations", _relation), ("events", _event)):
        for value in get_list(item, key, []):
            with rejecting(
                reading, line, "span" if key == "entities" else key.removesuffix("s"), value, rejected
            ):
                # The format pads sentences that have no relation with one of type NA.
                if get_name(value, "type") not in _NO_LABEL:
                    found.append(parse(value))
    return found


def _entity(value: Any) -> Statement:
    return Statement.entity(get_name(value, "type"), get_name(value, "name"))


def _relation(value: Any) -> Statement:
    head, tail = (_end(role, get_dict(value, role)) for role in ("head", "tail"))
    if (head.label, tail.label) == ("aspect", "opinion"):
        return Statement.triplet(get_name(value, "type"), head.words, tail.words)
    return Statement("relation", get_name(value, "type"), (head, tail))


def _end(role: str, value: Any) -> Part:
    label = get_name(value, "type", "")
    return Part(role, UNTYPED if label in _NO_LABEL else label, get_name(value, "name"))


def _event(value: Any) -> Statement:
    label = get_name(value, "type")
    arguments = [_end(get_name(one, "role"), one) for one in get_list(value, "arguments", [])]
    trigger = [Part("trigger", label, words)] if (words := get_name(value, "trigger", "")) else []
    return Statement("event", label, (*trigger, *arguments))


FORMAT = Format("instructuie", "InstructUIE JSON", (".json", ".jsonl"), sniff, read)
