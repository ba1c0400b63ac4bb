"""UIE's JSON lines: a sentence a line, where each span lists the index of every token."""

from typing import Any

from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.json_input import (
    Malformed,
    get_list,
    get_name,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.quoted_entities import relation_or_triplet, with_repeats
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.token_rows import TokenRow, event_of, gather, token_span
from nerdiag.formats.common.token_text import words_of

KEYS = ("entity", "relation", "event")


def holds_predictions(item: dict[str, Any]) -> bool:
    """A line of UIE's output, which has no text."""
    return any(isinstance(item.get(key), dict) and {"offset", "string"} & set(item[key]) for key in KEYS)


def sniff(source: Source) -> float:
    return 0.9 * any(
        holds_predictions(item)
        or (isinstance(item.get("tokens"), list) and any(isinstance(item.get(key), list) for key in KEYS))
        for item in sample_items(source)
    )


def read(reading: Reading) -> list[Record]:
    if any(map(holds_predictions, sample_items(reading.source))):
        message = "UIE's predictions have no text. Score them with: nerdiag evaluate GOLD FILE --task ie"
        raise reading.error("predictions-without-text", message)
    rows = []
    for line, item in json_items(reading):
        with guarded(reading, line):
            rows.append(_row(reading, line, item))
    return gather(reading, rows)


def _row(reading: Reading, line: int | None, item: Any) -> TokenRow:
    row = TokenRow.of(line, item, words_of(get_list(item, "tokens")))
    # The target sequence repeats the annotations.
    row.meta = {key: value for key, value in row.meta.items() if key != "record"}
    entities, relations, events = (get_list(item, key, []) for key in KEYS)
    for value in entities:
        with rejecting(reading, line, "span", value, row.rejected):
            row.spans.append(_span(value, get_name(value, "type")))
    row.spans = with_repeats(row.spans)
    for value in relations:
        with rejecting(reading, line, "relation", value, row.rejected):
            ends = [_span(one, get_name(one, "type")) for one in get_list(value, "args")]
            if len(ends) != 2:
                raise Malformed("'args' should hold its head and its tail.")
            row.links.append(relation_or_triplet(get_name(value, "type"), *ends))
    for value in events:
        with rejecting(reading, line, "event", value, row.rejected):
            label = get_name(value, "type")
            roles = [(get_name(one, "type"), _span(one, UNTYPED)) for one in get_list(value, "args", [])]
            row.links.append(event_of(_span(value, label), roles, row.spans))
    return row


def _span(value: Any, label: str) -> Span:
    return token_span(get_list(value, "offset"), label)


FORMAT = Format("uie", "UIE JSON lines", (".json", ".jsonl"), sniff, read)
