"""Reading rows of tokens with their spans, and telling where a span ends."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, cast

from nerdiag.core.questions import Choice
from nerdiag.core.wording import quote
from nerdiag.corpus.span import Argument, Link, Span
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import (
    Malformed,
    as_int,
    get_dict,
    get_int,
    get_list,
    get_name,
    guarded,
    json_items,
    listed,
    sample_items,
)
from nerdiag.formats.common.offsets.evidence import same_words
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.token_rows import TokenRow, gather
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.mapped.counting import ENOUGH_SPANS

TOKEN_KEYS = ("tokens", "words", "tokenized_text", "sentence")
SPAN_KEYS = ("entity_mentions", "entities", "mentions", "ner", "spans")
LABEL_KEYS = ("entity_type", "label", "type")
NOT_ATTRIBUTES = (*LABEL_KEYS, "start", "end", "index", "text", "id")
LINK_KEYS = {"relation_mentions": "relation", "event_mentions": "event"}
_PEERS = 20

Quoted = tuple[Span, str | None, bool]
"""A span, its words if the file gives them, and whether it was given by a start and an end."""
Parsed = list[tuple[TokenRow, Any, list[Quoted]]]


def list_key(item: Any, keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if isinstance(item, dict) and isinstance(item.get(key), list)), None)


def _rating(item: dict[str, Any]) -> float:
    token_key, span_key = list_key(item, TOKEN_KEYS), list_key(item, SPAN_KEYS)
    if not token_key or not span_key or not all(isinstance(word, str) for word in item[token_key]):
        return 0.0
    if span_key == "entity_mentions":
        return 0.95
    # SpERT's files have relations beside their entities, and spans beside a text count characters.
    if "relations" in item or ("text" in item and span_key in ("spans", "entities")):
        return 0.0
    if not item[span_key]:
        return 0.3
    first = item[span_key][0]
    if isinstance(first, list):
        return 0.7 if len(first) == 3 and not isinstance(first[0], str | list) else 0.0
    if not isinstance(first, dict) or not ("start" in first or "index" in first):
        return 0.0
    # Spans with other names for their end or label are for a mapping.
    return 0.7 if ("end" in first or "index" in first) and any(key in first for key in LABEL_KEYS) else 0.3


def sniff(source: Source) -> float:
    return max(map(_rating, sample_items(source)), default=0.0)


def _parsed(reading: Reading) -> Parsed:
    parsed = []
    for position, (line, item) in enumerate(json_items(reading)):
        with guarded(reading, line):
            words = get_list(item, reading.options.text_field or list_key(item, TOKEN_KEYS) or "tokens")
            values = get_list(
                item, reading.options.label_field or list_key(item, SPAN_KEYS) or "entity_mentions"
            )
            row = TokenRow.of(line, item, words_of(words))
            row.position = position
            parsed.append((row, item, _spans(reading, values, row)))
    return parsed


def read(reading: Reading) -> list[Record]:
    parsed = _parsed(reading)
    extra = _ends_are_inclusive(reading, parsed)
    for row, item, spans in parsed:
        for span, words_given, has_end in spans:
            row.spans.append(longer(span, extra and has_end))
            _check_quote(reading, row, row.spans[-1], words_given)
        row.links += _links(reading, row, item)
    return gather(reading, [row for row, _, _ in parsed])


def _spans(reading: Reading, values: list[Any], row: TokenRow) -> list[Quoted]:
    found = []
    for value in values:
        with rejecting(reading, row.line, "span", value, row.rejected):
            found.append(span_of(value))
    return found


def span_of(value: Any) -> Quoted:
    if isinstance(value, list) and len(value) == 3:
        value = dict(zip(("start", "end", "label"), value, strict=True))
    label = next((get_name(value, key) for key in LABEL_KEYS if get_name(value, key, "")), None)
    if label is None:
        raise Malformed("it has no 'entity_type', 'label' or 'type'.")
    if "index" in value:
        fragments = tuple((index, index + 1) for index in sorted(map(as_int, get_list(value, "index"))))
    else:
        fragments = ((get_int(value, "start"), get_int(value, "end")),)
    attributes = plain_fields(value, besides=NOT_ATTRIBUTES) or None
    words = value["text"] if isinstance(value.get("text"), str) else None
    return Span(fragments, label, get_name(value, "id", None), None, attributes), words, "index" not in value


def longer(span: Span, by_one: bool) -> Span:
    return replace(span, fragments=((span.start, span.end + 1),)) if by_one else span


def _words(row: TokenRow, span: Span) -> str:
    return " ".join(word for first, stop in span.fragments for word in row.words[first:stop])


def _ends_are_inclusive(reading: Reading, parsed: Parsed) -> bool:
    """By the quotes; else a span that ends where it starts says yes, and one past the last token says no."""
    if ends := reading.options.fields.get("ends"):
        return ends == "inclusive"
    own = votes = _votes(parsed)
    if own and not sum(own):
        # One small file says little about how a whole team's files count.
        if "end votes" not in reading.shared:
            peers = reading.peers[:: len(reading.peers) // _PEERS + 1]
            reading.shared["end votes"] = [_votes(_parsed(Reading(peer, reading.options))) for peer in peers]
        votes = max(own, [*chain(*cast("list[list[int]]", reading.shared["end votes"]))], key=len)
    # GLiNER's and OneIE's keys say how their files count.
    keys = {key for _, item, _ in parsed[:1] for key in item}
    inclusive = sum(votes) > 0 or (not sum(votes) and "tokenized_text" in keys)
    reading.settle(fields={"ends": "inclusive" if inclusive else "exclusive"})
    unsure = not sum(votes) and (any(votes) or len(votes) < ENOUGH_SPANS)
    if own and unsure and keys.isdisjoint(("tokenized_text", "entity_mentions")):
        row, span = next((row, span) for row, _, spans in parsed for span, _, has_end in spans if has_end)
        reading.ask(
            "offset-counting",
            f"Nothing shows whether a span's end is its last token. What does {span.start}-{span.end} cover?",
            *(
                Choice(f"{meaning}: {quote(_words(row, longer(span, more)))}", {"fields": {"ends": ends}})
                for ends, more, meaning in (
                    ("exclusive", False, "An end is the token after the span"),
                    ("inclusive", True, "An end is the span's last token"),
                )
            ),
        )
    elif inclusive:
        reading.note("info", "span-ends", "The end of each span was taken to be its last token.")
    return inclusive


def _votes(parsed: Parsed) -> list[int]:
    """For each span with an end, 1 if it speaks for inclusive ends, -1 if against, or 0."""
    return [
        same_words(words, _words(row, longer(span, True))) - same_words(words, _words(row, span))
        if words
        else (span.start == span.end) - (span.end == len(row.words))
        for row, _, spans in parsed
        for span, words, has_end in spans
        if has_end
    ]


def _check_quote(reading: Reading, row: TokenRow, span: Span, words: str | None) -> None:
    if words and (found := _words(row, span)) and not same_words(words, found):
        message = f"The span {span.label} covers {quote(found)}, but its quote is {quote(words)}."
        reading.note("warning", "quote-mismatch", f"{message} The offsets were kept.", row.line)
        row.quotes[span] = words


def _links(reading: Reading, row: TokenRow, item: dict[str, Any]) -> list[Link]:
    """The relations and events of OneIE's layout."""
    by_id = {span.id: span for span in row.spans if span.id}
    links = []
    for key, kind in LINK_KEYS.items():
        for value in listed(item, key):
            with rejecting(reading, row.line, kind, value, row.rejected):
                links.append(link_of(key, value, by_id))
    return links


def link_of(key: str, value: Any, by_id: Mapping[str, Span]) -> Link:
    given = get_list(value, "arguments")
    arguments = [Argument(get_name(one, "role", ""), by_id[get_name(one, "entity_id")]) for one in given]
    if key == "relation_mentions":
        head, tail = arguments
        return Link.relation(get_name(value, "relation_type"), head.span, tail.span)
    label, at = get_name(value, "event_type"), get_dict(value, "trigger")
    trigger = Argument("trigger", Span.at(get_int(at, "start"), get_int(at, "end"), label))
    return Link("event", label, (trigger, *arguments))
