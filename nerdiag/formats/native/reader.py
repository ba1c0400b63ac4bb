"""Reading nerdiag's own JSON lines."""

from collections.abc import Set
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import ROLES, Document
from nerdiag.corpus.span import Annotation, Argument, Fragment, Link, LinkKind, Region, Span
from nerdiag.corpus.stand_ins import combined, is_stand_in, stand_in
from nerdiag.formats.common.contract import Entry, RawSpan, Reading, Record
from nerdiag.formats.common.field_choice import keep_other_fields, name_annotators
from nerdiag.formats.common.json_input import (
    Malformed,
    as_int,
    get_dict,
    get_float,
    get_int,
    get_list,
    get_name,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.offsets.textless import LARGEST_OFFSET
from nerdiag.formats.common.records import finish, plain_fields
from nerdiag.formats.common.rejections import label_and_words, rejecting, unreadable
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.texts import document_for

_KEYS = {
    "id",
    "annotator",
    "role",
    "text",
    "spans",
    "links",
    "covered",
    "tokens",
    "sentences",
    "meta",
    "document_labels",
}
SPAN_KEYS = {
    "start",
    "end",
    "label",
    "fragments",
    "text",
    "id",
    "score",
    "attributes",
    "regions",
    "span_layer",
}
ARGUMENT_KEYS = {*SPAN_KEYS, "role"}
LINK_KEYS = {"kind", "label", "arguments", "id", "attributes"}
_BARE_KEYS = {"start", "end", "label", "fragments", "text", "span_layer"}
_PRODIGY_KEYS = {"_input_hash", "_task_hash", "_annotator_id", "_session_id", "_view_id", "answer"}


def sniff(source: Source) -> float:
    items = [
        item
        for item in sample_items(source)
        if "text" in item and ("spans" in item or ("annotator" in item and item.keys() <= _KEYS))
    ]
    if not items:
        return 0
    first_tokens = [
        item["tokens"][0] for item in items if type(item.get("tokens")) is list and item["tokens"]
    ]
    foreign = any(_PRODIGY_KEYS & item.keys() for item in items) or any(
        not isinstance(token, list) for token in first_tokens
    )
    spans = [item["spans"][0] for item in items if type(item.get("spans")) is list and item["spans"]]
    if foreign or (spans and not any(map(_is_span, spans))):
        return 0.3
    # With no key of a team's own, there is nothing more that a mapping could see.
    is_own = all(item.keys() <= _KEYS for item in items) and all(
        type(span) is list or (type(span) is dict and span.keys() <= SPAN_KEYS) for span in spans
    )
    return 0.94 if is_own and spans else 0.9


def _is_span(value: Any) -> bool:
    try:
        return bool(raw_span(value, None))
    except (Malformed, TypeError, ValueError):
        return False


def read(reading: Reading) -> list[Record]:
    rows = []
    for position, (number, item) in enumerate(json_items(reading)):
        with guarded(reading, number):
            record = _record(reading, item, number)
            record.positions = record.entries[0].place = (position,)
            rows.append((record, {key: item[key] for key in item if key not in _KEYS}))
    name_annotators(reading, rows, is_export=False)
    for record, others in rows:
        if others:
            keep_other_fields(reading, record, others)
    return finish(reading, [record for record, _ in rows], declared=True)


def _record(reading: Reading, item: Any, number: int | None) -> Record:
    field = reading.options.text_field or "text"
    # A null text on a line that says nothing else is a gap in someone's table.
    is_null = type(item) is dict and item.get(field, "") is None and "id" in item
    withheld = is_null and bool(item.get("spans") or item.get("annotator"))
    text = "" if withheld else get_str(item, field)
    role: Any = get_str(item, "role", None)
    if role not in (None, *ROLES):
        raise Malformed(f"'role' should be one of {', '.join(ROLES)}.")
    document = Document(
        get_name(item, "id", ""),
        text,
        _segments(reading, item, "tokens", len(text), number),
        _segments(reading, item, "sentences", len(text), number),
        get_dict(item, "meta", {}),
    )
    covered = None if item.get("covered") is None else _pairs(item, "covered")
    if covered and not all(
        0 <= start <= end <= (LARGEST_OFFSET if withheld else len(text)) for start, end in covered
    ):
        raise Malformed(f"'covered' reaches outside the text, which has {count(len(text), 'character')}.")
    name, meta = get_name(item, "annotator", "").strip() or None, get_dict(item, "annotation_meta", {})
    entry = Entry(annotator=name, role=role, meta=meta, document_labels=get_dict(item, "document_labels", {}))
    if covered is not None:
        entry.annotation = Annotation(covered=covered)
    # A line with a key of another format may keep its spans there, so it is not taken for an empty one.
    is_empty = item.get("spans") is None and item.keys() <= _KEYS and not reading.options.label_field
    for value in () if is_empty else get_list(item, reading.options.label_field or "spans"):
        try:
            entry.add(raw_span(value, number, reading))
        except Malformed as error:
            reading.skip("bad-span", f"This span cannot be read: {error}", number)
            entry.rejected.append(unreadable("entity", *label_and_words(value)))
    for value in get_list(item, "links", ()):
        with rejecting(reading, number, "link", value, entry.rejected):
            entry.add_link(*link_of(reading, value, number))
    if withheld:
        text = document_for(reading, document.id, entry.raws).text
        if covered and is_stand_in(text):
            text = combined([text, stand_in(max(end for _, end in covered), ())])
        elif covered:
            entry.annotation = Annotation(
                covered=[(a, min(b, len(text))) for a, b in covered if a < len(text)]
            )
        document = replace(document, text=text)
    return Record(document, [entry], number)


def _pairs(item: Any, key: str) -> list[Fragment]:
    pairs = get_list(item, key)
    if not all(type(pair) is list and len(pair) == 2 for pair in pairs):
        raise Malformed(f"'{key}' should be a list of [start, end].")
    return [(as_int(start, key), as_int(end, key)) for start, end in pairs]


def _segments(reading: Reading, item: Any, key: str, length: int, number: int | None) -> Ints | None:
    if item.get(key) is None:
        return None
    try:
        ranges = np.array(item[key] or np.empty((0, 2)), dtype=np.int64)
    except (ValueError, TypeError, OverflowError):
        ranges = np.empty(0, dtype=np.int64)
    if ranges.shape[1:] == (2,):
        edges = np.concatenate(([0], ranges.ravel(), [length]))
        if (edges[1:] >= edges[:-1]).all() and (ranges[:, 0] < ranges[:, 1]).all():
            return ranges
    reading.skip(f"bad-{key}", f"'{key}' is not an ordered list of [start, end] within the text.", number)
    return None


def raw_span(
    value: Any, number: int | None, reading: Reading | None = None, own_keys: Set[str] = SPAN_KEYS
) -> RawSpan:
    if type(value) is list and len(value) == 3:
        value = dict(zip(("start", "end", "label"), value, strict=True))
    label_key = "type" if type(value) is dict and "label" not in value and "type" in value else "label"
    label = get_name(value, label_key)
    if not label:
        raise Malformed("its 'label' is empty.")
    if "span_layer" in value and reading and (span_layer := get_name(value, "span_layer", "").strip()):
        label = reading.in_span_layer(span_layer, label)
    fragments = (
        tuple(_pairs(value, "fragments"))
        if value.get("fragments")
        else ((get_int(value, "start"), get_int(value, "end")),)
    )
    if value.keys() <= _BARE_KEYS:
        span = Span(fragments, label)
    else:
        span = Span(
            fragments,
            label,
            get_name(value, "id", None),
            get_float(value, "score", None),
            _attributes(value, {*own_keys, label_key}),
            tuple(_region(region) for region in get_list(value, "regions", ())),
        )
    return RawSpan(span, get_str(value, "text", None), number)


def _attributes(value: Any, own_keys: Set[str]) -> dict[str, Any] | None:
    """A key that the format does not have, such as `kb_id`, is an attribute too."""
    return plain_fields(value, besides=own_keys) | get_dict(value, "attributes", {}) or None


def _region(value: Any) -> Region:
    box: Any = get_list(value, "box", None)
    if box is not None and (len(box) != 4 or not all(type(n) in (int, float) and abs(n) < 1e9 for n in box)):
        raise Malformed("'box' should be four numbers: xmin, ymin, xmax, ymax.")
    return Region(box and tuple(box), get_name(value, "id", None))


def link_of(reading: Reading, value: Any, number: int | None) -> tuple[Link, list[RawSpan]]:
    kind: Any = get_str(value, "kind", "relation")
    if kind not in get_args(LinkKind):
        raise Malformed(f"'kind' should be one of {', '.join(get_args(LinkKind))}.")
    given = get_list(value, "arguments")
    if not given:
        raise Malformed("it has no arguments.")
    raws = [raw_span(argument, number, reading, ARGUMENT_KEYS) for argument in given]
    arguments = tuple(
        Argument(get_name(item, "role"), raw.span) for item, raw in zip(given, raws, strict=True)
    )
    details = get_name(value, "id", None), _attributes(value, LINK_KEYS)
    return Link(kind, get_name(value, "label"), arguments, *details), raws
