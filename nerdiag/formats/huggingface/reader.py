"""Reading rows of tokens and tags."""

import re
from collections.abc import Iterable
from typing import Any

from nerdiag.core.wording import count
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import Item, Malformed, get_list, guarded, json_items, sample_items
from nerdiag.formats.common.parquet import arrow_rows, is_arrow, is_parquet, parquet_rows
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.token_rows import TokenRow, add_tags, gather
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.huggingface.names import TagNames, tag_names

TOKEN_KEYS = ("tokens", "words", "token", "sentence", "text")
TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "label", "ner_labels", "bio_tags", "tag")
_INNER_LEVEL = re.compile(r"nested_ner_tags|ner_tags_[0-9]{1,3}")
_UNLABELLED = (None, -1, -100, "-1", "-100")


def _flat_list(item: Any, keys: Iterable[str]) -> str | None:
    """The first of `keys` that holds a list of plain values."""
    lists = (key for key in keys if isinstance(item, dict) and isinstance(item.get(key), list))
    return next(
        (key for key in lists if not any(isinstance(one, list | dict) for one in item[key][:3])), None
    )


def sniff(source: Source) -> float:
    if (source.suffix == ".parquet" and source.head.startswith("PAR1")) or is_arrow(source):
        return 0.8
    for item in sample_items(source):
        tokens, tags = _flat_list(item, TOKEN_KEYS), _flat_list(item, TAG_KEYS)
        if tokens and tags and item[tokens] and item[tags]:
            return 0.85
    return 0.0


def read(reading: Reading) -> list[Record]:
    rows, tags, _ = tagged_rows(reading)
    for level, column in enumerate(tags.values()):
        add_tags(reading, rows, column, sets_coverage=level == 0)
    return gather(reading, rows)


def tagged_rows(reading: Reading) -> tuple[list[TokenRow], dict[str, list[list[str]]], dict[str, TagNames]]:
    """The rows that can be read. Then for each column of tags: theirs, and the names of numbered ones."""
    items, metadata = _items(reading)
    token_key, tag_keys = _columns(reading, [item for _, item in items[:100]])
    names = {key: tag_names(reading, key, metadata) for key in tag_keys if _is_numbered(items, key)}
    # Words and whole numbers are kept as metadata.
    fields = (pair for _, item in items[:100] if isinstance(item, dict) for pair in item.items())
    others = {key: None for key, value in fields if value and type(value) not in (str, int)}
    reading.unread += [key for key in others if key not in (token_key, *tag_keys)]
    tables = {key: own.names for key, own in names.items()}
    rows: list[TokenRow] = []
    tags: list[list[list[str]]] = []
    for position, (line, item) in enumerate(items):
        with guarded(reading, line):
            row = TokenRow.of(line, item, words_of(get_list(item, token_key)))
            tags.append(
                [_tags(item, key, len(row.words), tables.get(key), key != tag_keys[0]) for key in tag_keys]
            )
            row.position = position
            rows.append(row)
    return rows, {key: [levels[level] for levels in tags] for level, key in enumerate(tag_keys)}, names


def _items(reading: Reading) -> tuple[list[Item], bytes | None]:
    """The rows, and the description of their features if the file has one."""
    if is_arrow(reading.source):
        # `save_to_disk` writes these with the data. Once looked up, they are not taken for annotations.
        for name in ("state.json", "dataset_info.json", "dataset_dict.json"):
            reading.source.above(name)
        return arrow_rows(reading)
    return parquet_rows(reading) if is_parquet(reading.source) else (list(json_items(reading)), None)


def _columns(reading: Reading, sample: list[Any]) -> tuple[str, list[str]]:
    options = reading.options
    tokens = options.text_field or next(filter(None, (_flat_list(item, TOKEN_KEYS) for item in sample)), None)
    tags = options.label_field or next(filter(None, (_flat_list(item, TAG_KEYS) for item in sample)), None)
    keys = {key: None for item in sample if isinstance(item, dict) for key in item}
    if tokens not in keys or tags not in keys:
        raise reading.error(
            "unknown-field",
            f"The lists of tokens and tags were not found among its fields ({', '.join(list(keys)[:12])}). "
            "Name them with --text-field and --label-field.",
        )
    inner = [] if options.label_field else [key for key in keys if _INNER_LEVEL.fullmatch(key)]
    return str(tokens), [str(tags), *inner]


def _is_numbered(items: list[Item], key: str) -> bool:
    """Most of the first tags are numbers, so that one stray number does not refuse the file."""
    lists = (item.get(key) for _, item in items[:1000] if isinstance(item, dict))
    given = [tag for tags in lists if isinstance(tags, list) for tag in tags if tag not in _UNLABELLED]
    return sum(_number(tag) is not None for tag in given) * 2 > len(given)


def _number(tag: Any) -> int | None:
    if type(tag) is int or (type(tag) is float and tag.is_integer()):
        return int(tag)
    return int(tag) if type(tag) is str and re.fullmatch("[0-9]{1,9}", tag) else None


def _tags(item: Any, key: str, length: int, names: dict[int, str] | None, optional: bool) -> list[str]:
    given = get_list(item, key, ["O"] * length) if optional and names is None else get_list(item, key)
    if len(given) != length:
        raise Malformed(f"it has {count(length, 'token')} but {count(len(given), 'tag')} in '{key}'.")
    if names is None:
        return ["?" if tag in _UNLABELLED else word for tag, word in zip(given, words_of(given), strict=True)]
    tags = ["?" if tag in _UNLABELLED else names.get(_number(tag)) for tag in given]  # type: ignore[arg-type]
    if None in tags:
        unknown = str(given[tags.index(None)])[:40]
        raise Malformed(f"the tag {unknown} is not among the {count(len(names), 'numbered name')}.")
    return [str(tag) for tag in tags]
