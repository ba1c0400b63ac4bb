"""Reading SpERT's sentences, as a list or as a list for each split."""

from collections.abc import Iterator
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import get_int, get_list, get_name, guarded, json_items, sample_items
from nerdiag.formats.common.quoted_entities import with_repeats
from nerdiag.formats.common.rejections import rejecting, unreadable
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.token_rows import TokenRow, gather
from nerdiag.formats.common.token_text import words_of

_SPLITS = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}


def sentences(item: Any) -> Iterator[tuple[str | None, Any]]:
    """The item itself, or the sentences of an object that holds one list for each split."""
    keys = [key for key in item if key in _SPLITS] if isinstance(item, dict) and "tokens" not in item else []
    if not keys:
        yield None, item
    for key in keys:
        for sentence in item[key] if isinstance(item[key], list) else [item[key]]:
            yield _SPLITS[key], sentence


def _fits(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    lists = all(isinstance(item.get(key), list) for key in ("tokens", "entities", "relations"))
    return (
        lists
        and all(isinstance(word, str) for word in item["tokens"])
        and all(isinstance(one, dict) and "start" in one and "type" in one for one in item["entities"][:1])
    )


def sniff(source: Source) -> float:
    return 0.9 * any(_fits(one) for item in sample_items(source) for _, one in sentences(item))


def read(reading: Reading) -> list[Record]:
    rows = []
    given = ((line, *one) for line, item in json_items(reading) for one in sentences(item))
    for position, (line, split, sentence) in enumerate(given):
        with guarded(reading, line):
            rows.append(_row(reading, line, sentence, split))
            rows[-1].position = position
    return gather(reading, rows)


def span_of(value: Any) -> Span:
    return Span.at(get_int(value, "start"), get_int(value, "end"), get_name(value, "type"))


def _row(reading: Reading, line: int | None, item: Any, split: str | None) -> TokenRow:
    row = TokenRow.of(line, item, words_of(get_list(item, "tokens")))
    row.name = row.name or get_name(item, "orig_id", "")
    row.meta = {key: value for key, value in row.meta.items() if key != "orig_id"}
    if split:
        row.meta = {**row.meta, "split": split}
    relations = get_list(item, "relations", [])
    entities: dict[int, Span] = {}
    for index, value in enumerate(get_list(item, "entities")):
        with rejecting(reading, line, "span", value, row.rejected):
            entities[index] = span_of(value)
    row.spans = with_repeats(entities.values())
    for value in relations:
        with rejecting(reading, line, "relation", value, row.rejected):
            label = get_name(value, "type")
            head, tail = entities.get(get_int(value, "head")), entities.get(get_int(value, "tail"))
            if head and tail:
                row.links.append(Link.relation(label, head, tail))
            else:
                message = f"The relation '{label}' refers to an entity that is not there."
                reading.skip("dangling-relation", message, line)
                row.rejected.append(unreadable("relation", label))
    return row
