"""JSON, tables and XML as one kind of tree: records of objects, lists and plain values."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, Literal
from xml.etree.ElementTree import Element

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import Item, json_items
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import is_workbook
from nerdiag.formats.common.xml_input import parse_xml, root_tag
from nerdiag.formats.mapped.keyed_spans import list_keyed_spans
from nerdiag.formats.mapped.names import suggests, words
from nerdiag.formats.mapped.sentence_spans import group_by_sentence
from nerdiag.formats.mapped.tables import table_rows

_JSON = re.compile(r'\s*(```.*\s*)?(\[\s*)*(\{\s*["}]|\[\s*("|\d+\s*,))')
_ESCAPED_JSON = re.compile(r'"\[?\{\\"')
_LITERAL = re.compile(r"\s*[\[{(].*[\]})]\s*", re.DOTALL)


class XmlNode(dict[str, Any]):
    """An element's attributes and children. Its keys are always the names of fields."""


class NamedNodes(XmlNode):
    """Elements by the name that each has under `key`. One with a single other field is that field's value."""

    key: str
    lone_fields: dict[str, str]

    def listed(self) -> list[dict[str, Any]]:
        """Each element with all its fields."""
        usual = next(iter(self.lone_fields.values()), "text")
        return [
            {self.key: name, **(one if is_whole else {self.lone_fields.get(name, usual): one})}
            for name, one in self.items()
            for is_whole in [isinstance(one, dict) and name not in self.lone_fields]
        ]


def kind_of(source: Source) -> Literal["json", "table", "workbook", "XML file"]:
    if not source.is_zip and root_tag(source):
        return "XML file"
    if source.suffix in (".json", ".jsonl") or (not source.is_zip and _JSON.match(source.head)):
        return "json"
    return "workbook" if is_workbook(source) else "table"


def records(reading: Reading, limit: int | None = None) -> list[Item]:
    """Each record with its line. With a `limit`, only the first ones are read."""
    source = reading.source
    found: Iterator[Item]
    if (kind := kind_of(source)) == "XML file":
        root = parse_xml(source)
        return [(None, from_xml(root, repeated_tags(root)))]
    is_table = kind != "json"
    found = table_rows(source, whole=limit is None) if is_table else json_items(reading)
    # Crowd platforms put an answer's JSON into a string, at any depth. Few other files need that search.
    deep = bool(_ESCAPED_JSON.search(source.head)) if not source.is_zip else False
    items = [(line, _with_literals(value, deep=deep)) for line, value in islice(found, limit)]
    trees = [tree for _, tree in items]
    if is_table:
        _list_lone_items(trees)
        _drop_lone_ids(trees)
    group_by_sentence(trees)
    list_keyed_spans(trees)
    return items


def _list_lone_items(rows: Sequence[dict[str, Any]]) -> None:
    """In a column of cells such as `(0, 3), (5, 8)`, a cell with one item is a list of one."""
    cells = [(row, key, one) for row in rows for key, one in row.items() if one and not isinstance(one, str)]
    listing = {
        (key, type(one[0]))
        for _, key, one in cells
        if isinstance(one, list) and isinstance(one[0], list | dict)
    }
    for row, key, one in cells:
        if (key, type(one)) in listing and (isinstance(one, dict) or not isinstance(one[0], list | dict)):
            row[key] = [one]


def _drop_lone_ids(rows: Sequence[dict[str, Any]]) -> None:
    """A cell may wrap a task's fields in its number, as in `{"501": {"text": "Ada left"}}`."""

    def is_wrapped(cell: Any) -> bool:
        lone = isinstance(cell, dict) and len(cell) == 1
        return lone and all(key.isdecimal() and isinstance(one, dict) for key, one in cell.items())

    for column in list(rows[0]) if rows else ():
        if suggests(column, "wrapper") and all(is_wrapped(row.get(column)) for row in rows):
            for row in rows:
                (row[column],) = row[column].values()


def first_records(source: Source, limit: int) -> list[Any]:
    return [tree for _, tree in records(Reading(source), limit)]


def _with_literals(node: Any, *, deep: bool) -> Any:
    if deep and isinstance(node, list):
        return [_with_literals(one, deep=True) for one in node]
    if not isinstance(node, dict):
        return node
    opened = {key: _literal(value) if isinstance(value, str) else value for key, value in node.items()}
    return {key: _with_literals(value, deep=True) for key, value in opened.items()} if deep else opened


def _literal(cell: str) -> Any:
    """The list or object that a cell spells in JSON or Python, or else the cell."""
    if not _LITERAL.fullmatch(cell):
        return cell
    if cell == "{}":  # Mechanical Turk's empty answer.
        return ""
    # Toloka escapes each comma, and lists objects with no brackets around them.
    for written in (cell, "[{}]".format(cell.replace("\\,", ",")))[: 1 + ("\\," in cell)]:
        with suppress(ValueError, RecursionError):
            return json.loads(written)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = json.loads(json.dumps(ast.literal_eval(cell.strip()), default=sorted))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        # NumPy prints its arrays without commas.
        return list(map(int, cell.strip("[] \n").split())) if re.fullmatch(r"\[[0-9\s]+\]", cell) else cell
    return value if isinstance(value, list | dict) else cell


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def repeated_tags(root: Element) -> set[str]:
    """Elements that are lists. One with offsets is a list even if alone, so one path fits every file."""
    tags = set()
    for element in root.iter():
        if not len(element) and not element.attrib:
            continue
        inner = [child.tag for child in element]
        distinct = dict.fromkeys(inner)
        if len(distinct) < len(inner):
            tags |= {tag for tag, number in Counter(inner).items() if number > 1}
        if _holds_offsets((*element.attrib, *distinct)):
            tags.add(element.tag)
    return tags


@lru_cache(maxsize=256)
def _holds_offsets(names: tuple[str, ...]) -> bool:
    return any(suggests(local_name(name), "start") or local_name(name) in ("span", "spans") for name in names)


def _by_name(elements: Sequence[Element], lists: set[str]) -> XmlNode | None:
    """A span's `<feature name="tense">past</feature>` is its field `feature.tense`."""
    key = next((name for name in elements[0].attrib if words(local_name(name)).endswith(("name", "key"))), "")
    if len({one.get(key) for one in elements} - {None}) < len(elements):
        return None
    named = NamedNodes()
    named.key, named.lone_fields = local_name(key), {}
    for element in elements:
        node = from_xml(element, lists)
        name = node.pop(local_name(key))
        if not node:
            return None
        named[name] = node
        if len(node) == 1:
            ((named.lone_fields[name], named[name]),) = node.items()
    return named


def from_xml(element: Element, lists: set[str]) -> Any:
    if not len(element) and not element.attrib:
        return element.text or ""
    node = XmlNode((local_name(name), value) for name, value in element.attrib.items())
    children: dict[str, list[Element]] = {}
    for inner in element:
        children.setdefault(inner.tag, []).append(inner)
    for tag, elements in children.items():
        if (
            elements[0].attrib
            and _holds_offsets((*element.attrib, *children))
            and (named := _by_name(elements, lists))
        ):
            node[local_name(tag)] = named
            continue
        values = [from_xml(inner, lists) for inner in elements]
        node[local_name(tag)] = values if tag in lists else values[0]
    if element.text and element.text.strip():
        node["content" if "text" in node else "text"] = element.text
    return node
