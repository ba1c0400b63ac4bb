"""Write one layer as UIMA XMI with DKPro's types, and the type system that describes them."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.token_layout import document_tokens
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import loss
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.uima.cas import INITIAL_VIEW, NAMED_ENTITY, RELATION, SENTENCE, TOKEN, short_name
from nerdiag.formats.common.uima.export import ExportedDocument, identifier, write_documents
from nerdiag.formats.common.xml_input import xml_safe
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.xmi.reader import TYPE_SYSTEM_FILE, TYPE_SYSTEM_TAG, XMI_NAMESPACE

_STRING = "uima.cas.String"
_TYPES: dict[str, dict[str, str]] = {
    SENTENCE: {},
    TOKEN: {},
    NAMED_ENTITY: {"value": _STRING, "identifier": _STRING},
    RELATION: {"label": _STRING, "Governor": NAMED_ENTITY, "Dependent": NAMED_ENTITY},
}
_PREFIXES = {SENTENCE: "segmentation", TOKEN: "segmentation", NAMED_ENTITY: "ner", RELATION: "custom"}
_NAMESPACES = {"xmlns:xmi": XMI_NAMESPACE, "xmlns:cas": "http:///uima/cas.ecore"} | {
    f"xmlns:{prefix}": f"http:///{name.rpartition('.')[0].replace('.', '/')}.ecore"
    for name, prefix in _PREFIXES.items()
}
_SOFA, _FIRST_ID = "1", 2


def write(corpus: Corpus, options: WriteOptions) -> Output:
    companions = {TYPE_SYSTEM_FILE: _type_system().encode()}
    output = write_documents(corpus, "XMI for INCEpTION", ".xmi", _render, companions=companions)
    texts = [*(document.text for document in corpus.documents), *corpus.labels]
    if changed := sum(xml_safe(text) != text for text in texts):
        message = f"XML cannot hold the control characters in {count(changed, 'text')}: each gets a stand-in."
        output.losses.append(loss("characters", message))
    return output


def _render(export: ExportedDocument) -> str:
    text = export.document.text
    units = offset_converter(text, "utf16")
    root = Element("xmi:XMI", {**_NAMESPACES, "xmi:version": "2.0"})
    SubElement(root, "cas:NULL", {"xmi:id": "0"})

    def add(name: str, start: int, end: int, **features: str | None) -> str:
        key = str(len(root) - 1 + _FIRST_ID)
        values = {feature: xml_safe(value) for feature, value in features.items() if value is not None}
        place = {"xmi:id": key, "sofa": _SOFA, "begin": str(units(start)), "end": str(units(end))}
        SubElement(root, f"{_PREFIXES[name]}:{short_name(name)}", place | values)
        return key

    tokens = document_tokens(export.document, export.spans, cut=export.document.tokens is None)
    for first, stop in zip(tokens.sentences, tokens.sentences[1:], strict=False):
        add(SENTENCE, tokens.starts[first], tokens.ends[stop - 1])
    for start, end in zip(tokens.starts, tokens.ends, strict=True):
        add(TOKEN, start, end)
    keys = [add(NAMED_ENTITY, s.start, s.end, value=s.label, identifier=identifier(s)) for s in export.spans]
    for label, head, tail in export.relations:
        dependent = export.spans[tail]
        add(RELATION, dependent.start, dependent.end, label=label, Governor=keys[head], Dependent=keys[tail])
    members = " ".join(element.attrib["xmi:id"] for element in root[1:])
    sofa = {"xmi:id": _SOFA, "sofaNum": "1", "sofaID": INITIAL_VIEW, "mimeType": "text"}
    SubElement(root, "cas:Sofa", sofa, sofaString=xml_safe(text))
    SubElement(root, "cas:View", sofa=_SOFA, members=members)
    return _serialised(root)


def _type_system() -> str:
    root = Element(TYPE_SYSTEM_TAG, xmlns="http://uima.apache.org/resourceSpecifier")
    types = SubElement(root, "types")
    for name, features in _TYPES.items():
        described = _described(types, "typeDescription", name=name, supertypeName="uima.tcas.Annotation")
        listed = SubElement(described, "features")
        for feature, value_type in features.items():
            _described(listed, "featureDescription", name=feature, rangeTypeName=value_type)
    return _serialised(root)


def _described(parent: Element, tag: str, *, name: str, **fields: str) -> Element:
    element = SubElement(parent, tag)
    for field, value in {"name": name, "description": "", **fields}.items():
        SubElement(element, field).text = value
    return element


def _serialised(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
