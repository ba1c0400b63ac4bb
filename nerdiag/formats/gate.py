"""GATE XML: a text with nodes in it, and sets of annotations that run from node to node."""

import re
from collections import defaultdict
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from nerdiag.formats.common.annotation_sets import read_sets
from nerdiag.formats.common.contract import Entry, Format, Reading, Record
from nerdiag.formats.common.json_input import Malformed, get_str
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.standoff import StandoffRelation, add_relation, note_wide
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag

_OWN_FEATURES = ("gate.", "MimeType", "docNewLineType")
_SET_NAME = re.compile(r'Name\s*+=\s*+(?!""|"Original markups")')


def sniff(source: Source) -> float:
    return 1.0 if root_tag(source) == "GateDocument" else 0.0


def read(reading: Reading) -> list[Record]:
    return read_sets(reading, _records(reading), "codepoints", _records, _may_name_people)


def _may_name_people(source: Source) -> bool:
    return _SET_NAME.search(source.text) is not None or "<!ATTLIST" in source.text


def _records(reading: Reading) -> list[Record]:
    root = parse_xml(reading.source)
    lines = element_lines(reading.source, root)
    content = root.find("TextWithNodes")
    if content is None:
        raise reading.error("missing-text", "It has no TextWithNodes. Save it again as GATE XML.")
    text, nodes = _text_and_nodes(content)
    features = _features(root, "GateDocumentFeatures/Feature")
    meta = {name: value for name, value in features.items() if not name.startswith(_OWN_FEATURES)}
    sets: dict[str, Entry] = defaultdict(Entry)
    for group in root.findall("AnnotationSet"):
        entry = sets[group.get("Name", "")]
        entry.line = lines.get(group)
        for element in group.findall("Annotation"):
            with rejecting(reading, lines.get(element), "span", element.attrib, entry.rejected):
                entry.add(RawSpan(_span(element, nodes), line=lines.get(element)))
    wide = 0
    for group in root.findall("RelationSet"):
        for element in group.findall("Relation"):
            entry = sets[group.get("Name", "")]
            with rejecting(reading, lines.get(element), "relation", element.attrib, entry.rejected):
                members = [("", key.strip()) for key in get_str(element.attrib, "Members").split(";")]
                add_relation(
                    entry, StandoffRelation(get_str(element.attrib, "Type"), members, _features(element))
                )
                wide += len(members) > 2
    note_wide(reading, wide)
    for name, entry in sets.items():
        entry.annotator = name or None
    return [Record(Document(reading.source.stem, text, meta=meta), list(sets.values()))]


def _text_and_nodes(content: Element) -> tuple[str, dict[str, int]]:
    """A node lies where it stands in the text, whatever unit its id counts."""
    pieces = [content.text or ""]
    nodes, reached = {}, len(pieces[0])
    for node in content:
        nodes[node.get("id", "")] = reached
        pieces.append(node.tail or "")
        reached += len(pieces[-1])
    return "".join(pieces), nodes


def _features(element: Element, path: str = "Feature") -> dict[str, str]:
    pairs = ((one.findtext("Name"), one.findtext("Value")) for one in element.findall(path))
    return {name: value for name, value in pairs if name and value}


def _span(element: Element, nodes: Mapping[str, int]) -> Span:
    start, end = (get_str(element.attrib, side) for side in ("StartNode", "EndNode"))
    if start not in nodes or end not in nodes:
        raise Malformed(f"the text has no node {(end if start in nodes else start)[:20]}.")
    label, features = get_str(element.attrib, "Type"), _features(element)
    return Span(((nodes[start], nodes[end]),), label, element.get("Id"), attributes=features or None)


FORMAT = Format("gate", "GATE XML", (".xml",), sniff, read)
