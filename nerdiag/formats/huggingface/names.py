"""Finding what a dataset's integer tags stand for. Their order is never assumed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import spliced
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.json_input import json_value
from nerdiag.formats.common.source import Source

_CARD_NAME = re.compile(r"""[ ]+(?:-|['"]?(\d{1,9})['"]?:)[ ]+(['"]?)(.*?)\2[ \r]*""")


class TagNames(NamedTuple):
    """What each number stands for, and the file beside the data that says so."""

    names: dict[int, str]
    source: Source | None = None


def tag_names(reading: Reading, column: str, parquet_metadata: bytes | None) -> TagNames:
    """From the user, else from the Parquet file itself, else from a file beside or above the data."""
    if reading.options.tag_names:
        return TagNames(dict(enumerate(reading.options.tag_names)))
    if names := _in_features(json_value((parquet_metadata or b"").decode(errors="replace")), column):
        return TagNames(names)
    for beside, names in _nearby(reading.source, column):
        if names:
            reading.note("info", "tag-names", f"The names of the numbered tags come from {beside.name}.")
            return TagNames(names, beside)
    raise reading.error(
        "unnamed-tags",
        f"The tags in '{column}' are numbers, and their names are not in a dataset_info.json, README.md or "
        "label.json nearby. Give them in order, as in --tag-names O,B-PER,I-PER.",
    )


def _nearby(source: Source, column: str) -> Iterator[tuple[Source, dict[int, str]]]:
    for name in ("dataset_info.json", "dataset_infos.json"):
        if beside := source.above(name):
            yield beside, _in_features(json_value(beside.text), column)
    if beside := source.above("README.md"):
        yield beside, _in_card(beside.text, column)
    for name in ("label.json", "labels.json"):
        if beside := source.above(name):
            yield beside, _in_table(json_value(beside.text))


def respelt_lists(
    source: Source, columns: Mapping[str, tuple[TagNames, dict[int, str]]]
) -> dict[Source, str]:
    """The new text of each file nearby that lists a column's names, given the old names and the new."""
    found: dict[str, tuple[Source, dict[str, dict[str, str]]]] = {}
    for column, (old, new) in columns.items():
        for beside, names in _nearby(source, column):
            if names == old.names != new:
                found.setdefault(beside.name, (beside, {}))[1][column] = {names[at]: new[at] for at in names}
    return {beside: _respelt(beside, spellings) for beside, spellings in found.values()}


def _respelt(beside: Source, spellings: Mapping[str, Mapping[str, str]]) -> str:
    if beside.suffix == ".md":
        changes = (
            (entry.start(2), entry.end(3) + len(entry[2]), _in_yaml(new[entry[3]], entry[2]))
            for column, new in spellings.items()
            for entries in _card_lists(beside.text, column)
            for entry in entries
            if new[entry[3]] != entry[3]
        )
        return spliced(beside.text, changes)
    text = JsonText(beside)
    for column, new in spellings.items():
        given = json_value(beside.text)
        if beside.stem.startswith("dataset_info"):
            for names, old in zip(
                _feature_lists(text[0], column), _feature_lists(given, column), strict=True
            ):
                names[:] = [new[name] for name in old]
        elif isinstance(given, list):
            for at, name in enumerate(given):
                text[at] = new[name]
        elif all(type(number) is int for number in given.values()):
            text[0] = {new.get(name, name): number for name, number in given.items()}
        else:
            text[0] = {key: new.get(str(name), name) for key, name in given.items()}
    return text.text()


def _in_yaml(name: str, quote: str) -> str:
    if not quote and re.fullmatch(r"\w[\w./-]*", name):
        return name
    return f'"{name}"' if "'" in name or quote == '"' else f"'{name}'"


def _only(orders: list[dict[int, str]]) -> dict[int, str]:
    """A dataset's configurations may order their tags differently, and then none can be trusted."""
    return orders[0] if orders and all(order == orders[0] for order in orders) else {}


def _in_features(info: Any, column: str) -> dict[int, str]:
    return _only([_in_table(names) for names in _feature_lists(info, column)])


def _feature_lists(info: Any, column: str) -> Iterator[list[Any]]:
    waiting = [(info, False)]
    while waiting:
        value, inside = waiting.pop()
        if isinstance(value, list):
            waiting += [(item, inside) for item in value]
        elif isinstance(value, dict) and inside and isinstance(value.get("names"), list):
            yield value["names"]
        elif isinstance(value, dict):
            waiting += [(item, inside or key == column) for key, item in value.items()]


def _in_card(card: str, column: str) -> dict[int, str]:
    lists = _card_lists(card, column)
    return _only([{int(one[1]) if one[1] else at: one[3] for at, one in enumerate(own)} for own in lists])


def _card_lists(card: str, column: str) -> Iterator[list[re.Match[str]]]:
    """The lines of each `class_label` block that follows the column's name in a card's front matter."""
    block = rf"- name: {re.escape(column)}[ \r]*\n(?: +\w+:[ \r]*\n){{0,4}}? +names:[ \r]*\n"
    for match in re.finditer(block, card):
        entries, start = [], match.end()
        for line in card[start:].split("\n"):
            entry = _CARD_NAME.fullmatch(card, start, start + len(line))
            if not entry or entry[3].startswith("name: "):
                break
            entries.append(entry)
            start += len(line) + 1
        yield entries


def _in_table(table: Any) -> dict[int, str]:
    """A list of names, names to numbers, or numbers to names."""
    if isinstance(table, list):
        return dict(enumerate(table)) if all(isinstance(name, str) for name in table) else {}
    if not isinstance(table, dict):
        return {}
    if all(type(number) is int for number in table.values()):
        return {number: name for name, number in table.items()}
    return {int(key): str(name) for key, name in table.items() if re.fullmatch("[0-9]{1,9}", key)}
