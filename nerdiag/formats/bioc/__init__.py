"""BioC XML. It is read and written through the shape of BioC JSON, which mirrors it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.bioc.reader import LINE, REPEATED, read_documents
from nerdiag.formats.bioc.writer import collection
from nerdiag.formats.common.contract import Format, Output, Reading, Record
from nerdiag.formats.common.json_input import Item
from nerdiag.formats.common.plain_export import PlainExport
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag
from nerdiag.formats.common.xml_output import leaf, parent
from nerdiag.formats.options import WriteOptions

_LISTS = {
    tag: f"{tag}s"
    for tag in ("document", "passage", "sentence", "annotation", "relation", "location", "node")
}
_ATTRIBUTES = {"annotation": ("id",), "relation": ("id",), "location": ("offset", "length")} | {
    "node": ("refid", "role")
}
_PROLOG = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'


def sniff(source: Source) -> float:
    is_rooted = root_tag(source) in ("collection", "document")
    return 0.95 if is_rooted and re.search(r"<(?:passage|infon)[\s>]|BioC\.dtd", source.head) else 0.0


def read(reading: Reading) -> list[Record]:
    return read_documents(reading, list(_documents(reading.source)), _documents)


def _documents(source: Source) -> Iterator[Item]:
    root = parse_xml(source)
    lines = element_lines(source, root)
    for element in root.iter("document"):
        yield lines.get(element), _as_json(element, lines)


def _as_json(element: Element, lines: Mapping[Element, int]) -> dict[str, Any]:
    """One DTD has ids and offsets as elements, and the other as attributes."""
    if element.tag in ("location", "node") and not len(element):
        return element.attrib
    infons: dict[str, dict[str, None]] = defaultdict(dict)
    value: dict[str, Any] = {**element.attrib, **{key: [] for key in _LISTS.values()}}
    for child in element:
        if child.tag in _LISTS:
            value[_LISTS[child.tag]].append(_as_json(child, lines))
        elif child.tag == "infon":
            infons[child.get("key", "")][child.text or ""] = None
        elif child.tag in ("id", "offset", "text"):
            value[child.tag] = "".join(child.itertext()) if len(child) else child.text or ""
    value["infons"] = {key: "|".join(own) for key, own in infons.items()}
    value[REPEATED] = {key: list(filter(None, own)) for key, own in infons.items() if len(own) > 1}
    value[LINE] = lines.get(element)
    return value


def write(corpus: Corpus, options: WriteOptions) -> Output:
    export = PlainExport()
    value, losses = collection(corpus, export, repeats=True)
    content = _as_xml("collection", value, export, 0)
    return Output({"": f"{_PROLOG}{content}\n".encode()}, [*losses, *export.losses()])


def _as_xml(tag: str, value: Mapping[str, Any], export: PlainExport, depth: int) -> str:
    attributes, children = {}, []
    for key, item in value.items():
        if key == "infons":
            for name, given in item.items():
                for text in given if isinstance(given, list) else [given]:
                    children.append(leaf("infon", {"key": export.xml(name)}, export.xml(text)))
        elif isinstance(item, list):
            children += [_as_xml(key.removesuffix("s"), part, export, depth + 1) for part in item]
        elif key in _ATTRIBUTES.get(tag, ()):
            attributes[key] = export.xml(str(item))
        else:
            children.append(leaf(key, {}, export.xml(str(item))))
    return parent(tag, attributes, children, depth)


FORMAT = Format("bioc", "BioC XML", (".xml", ".bioc"), sniff, read, write)
