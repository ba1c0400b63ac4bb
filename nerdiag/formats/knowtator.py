"""Knowtator and eHOST XML: annotations of a text that lies in another file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePath, PureWindowsPath
from xml.etree.ElementTree import Element

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.document import Document
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Rejected, Span
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.form_fields import form_field, worth_declaring
from nerdiag.formats.common.json_input import Malformed, get_int, get_str
from nerdiag.formats.common.linking import one_or_several, with_kb_id
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.offsets.textless import stand_in_for
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.standoff import (
    RecordMaker,
    StandoffRelation,
    StandoffSpan,
    authors_of,
    names_in_folder,
)
from nerdiag.formats.common.texts import find_text
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag

_ADJUDICATION = "adjudication"
# eHOST signs with this until its user enters a name.
_DEFAULT_NAME = "Extensible_Human_Oracle_Suite_of_Tools"
_GOLD = re.compile(r"adjudication$|consensus\b", re.IGNORECASE)


def sniff(source: Source) -> float:
    is_marked = "textSource" in source.head or "<mention " in source.head
    return 0.95 if is_marked and root_tag(source) == "annotations" else 0.0


def read(reading: Reading) -> list[Record]:
    root = parse_xml(reading.source)
    if root.tag != "annotations":
        raise reading.error("no-documents", "Its root is not <annotations>, as in a Knowtator or eHOST file.")
    spans, relations, rejected = _marked(reading, root)
    if PurePath(reading.source.name).parent.name.lower() == _ADJUDICATION:
        names = [_ADJUDICATION]
        items: list[StandoffSpan | StandoffRelation] = [*spans, *relations]
        for item in items:
            item.authors = (_ADJUDICATION,)
    else:
        _drop_default_name(spans, relations)
        names = authors_of(spans) or names_in_folder(reading, _names_in)
        if spans and len(names) > 1 and not authors_of(spans):
            names = []
    maker = RecordMaker(reading, names)
    document = _document(reading, root, [entity.raw for entity in spans])
    for work in maker.add(document, spans, relations, rejected).entries:
        work.role = "gold" if _GOLD.match(work.annotator or "") else work.role
        work.status = "unknown" if root.find("annotation") is None else "done"
    reading.schema = _schema(reading)
    return maker.finish("utf16")


def _document(reading: Reading, root: Element, raws: list[RawSpan]) -> Document:
    source = reading.source
    own, stated = source.stem.removesuffix(".knowtator"), PureWindowsPath(root.get("textSource", "")).name
    names = list(filter(None, (stated, own)))
    text = find_text(reading, names, raws)
    first = PurePath(names[0])
    name = first.stem if first.suffix[1:].isalpha() else first.name
    return Document(name, stand_in_for(raws) if text is None else text)


def _author(annotation: Element) -> str:
    return (annotation.findtext("annotator") or "").strip()


def _names_in(source: Source) -> Iterator[str]:
    names = map(_author, parse_xml(source).findall("annotation"))
    return (name for name in names if name and name != _DEFAULT_NAME)


def _drop_default_name(spans: list[StandoffSpan], relations: list[StandoffRelation]) -> None:
    """It names nobody, unless it marks the same place as a named annotator and so is their colleague."""
    places = [
        {one.raw.span.fragments for one in spans if (_DEFAULT_NAME in one.authors) == is_default}
        for is_default in (True, False)
    ]
    items: list[StandoffSpan | StandoffRelation] = [*spans, *relations]
    for item in items if places[0].isdisjoint(places[1]) else ():
        item.authors = tuple(name for name in item.authors if name != _DEFAULT_NAME)


def _marked(
    reading: Reading, root: Element
) -> tuple[list[StandoffSpan], list[StandoffRelation], list[Rejected]]:
    lines = element_lines(reading.source, root)
    classes = {one.get("id"): one for one in root.findall("classMention")}
    slots = {one.get("id"): one for one in root if one.tag.endswith("SlotMention")}
    spans, links, rejected = [], [], list[Rejected]()
    for annotation in root.findall("annotation"):
        with rejecting(reading, lines.get(annotation), "span", None, rejected):
            key = _id_of(annotation, "mention")
            if key not in classes:
                raise Malformed(f"no classMention gives the label of {key[:60]}.")
            own = [
                slots[name]
                for one in classes[key].findall("hasSlotMention")
                if (name := one.get("id")) in slots
            ]
            authors = (name,) if (name := _author(annotation)) else ()
            raw = _raw(annotation, key, _id_of(classes[key], "mentionClass"), own, lines)
            relations = [relation for slot in own for relation in _relations(slot, key, authors)]
            spans.append(StandoffSpan(raw, authors))
            links += relations
    return spans, links, rejected


def _id_of(element: Element, tag: str) -> str:
    child = element.find(tag)
    if child is None:
        raise Malformed(f"it has no <{tag}>.")
    return get_str(child.attrib, "id")


def _values(slot: Element) -> list[str]:
    return [value for one in slot.findall(f"{slot.tag}Value") if (value := one.get("value"))]


def _raw(
    annotation: Element, key: str, label: str, slots: list[Element], lines: Mapping[Element, int]
) -> RawSpan:
    fragments = tuple(
        (get_int(one.attrib, "start"), get_int(one.attrib, "end")) for one in annotation.findall("span")
    )
    given: dict[str, list[str]] = defaultdict(list)
    for slot in slots:
        if slot.tag != "complexSlotMention" and _values(slot):
            given[_id_of(slot, "mentionSlot")] += _values(slot)
    attributes = with_kb_id({name: one_or_several(values) for name, values in given.items()})
    if note := annotation.findtext("annotationComment") or annotation.findtext("comment"):
        attributes["note"] = note
    quote = " ".join(one.text or "" for one in annotation.findall("spannedText")) or None
    return RawSpan(Span(fragments, label, key, attributes=attributes or None), quote, lines.get(annotation))


def _relations(slot: Element, key: str, authors: tuple[str, ...]) -> Iterator[StandoffRelation]:
    if slot.tag == "complexSlotMention":
        attributes = {one.get("id", ""): one.text for one in slot.findall("attribute") if one.text}
        for target in _values(slot):
            yield StandoffRelation(
                _id_of(slot, "mentionSlot"), [("", key), ("", target)], attributes, authors
            )


def _schema(reading: Reading) -> Schema | None:
    file = reading.source.above("config/projectschema.xml")
    if file is None:
        return None
    key = f"eHOST schema {file.name}"
    if key not in reading.shared:
        reading.shared[key] = None
        try:
            root = parse_xml(file)
        except InputError as error:
            message = f"The project's schema was not read. {error.message}"
            reading.notices.append(Notice("warning", "bad-schema", message, error.file, error.line))
        else:
            names = [one.text for one in root.iterfind("classDefs/classDef/Name") if one.text]
            if names:
                reading.shared[key] = Schema(
                    dict.fromkeys(names, ""), attributes=worth_declaring(_fields(root))
                )
    schema = reading.shared[key]
    return schema if isinstance(schema, Schema) else None


def _fields(schema: Element) -> Iterator[Attribute]:
    """Each class has its own attributes, and the public ones unless it declines them."""
    for own in schema.iterfind("classDefs/classDef"):
        inherits = own.findtext("InHerit_Public_Attributes", "").strip().lower() != "false"
        for one in [*own.iter("attributeDef"), *schema.findall("attributeDefs/attributeDef") * inherits]:
            if name := one.findtext("Name"):
                options = (option.text or "" for option in one.iter("attributeDefOptionDef"))
                yield form_field(name, "span", own.findtext("Name"), options)


FORMAT = Format("knowtator", "Knowtator or eHOST XML", (".xml",), sniff, read)
