"""Write one layer as UIMA XMI with DKPro's types, and the type system that describes them."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nerdiag.core.wording import count
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Fragment
from nerdiag.corpus.token_layout import document_tokens
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import loss
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.uima.cas import INITIAL_VIEW, NAMED_ENTITY, SENTENCE, TOKEN
from nerdiag.formats.common.uima.export import ExportedDocument, write_documents
from nerdiag.formats.common.uima.export_layers import CUSTOM, STRING, STRINGS, ExportLayer, ExportLayers
from nerdiag.formats.common.uima.layers import ENDS
from nerdiag.formats.common.xml_input import xml_safe
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.xmi.reader import XMI_NAMESPACE, namespace_of
from nerdiag.formats.xmi.type_system import TYPE_SYSTEM_FILE, TYPE_SYSTEM_TAG

_ANNOTATION, _WITHOUT_OFFSETS = "uima.tcas.Annotation", "uima.cas.AnnotationBase"
_PREFIXES = {
    TOKEN.rpartition(".")[0]: "segmentation",
    NAMED_ENTITY.rpartition(".")[0]: "ner",
    CUSTOM: "custom",
}
_NAMESPACES = {"xmlns:xmi": XMI_NAMESPACE, "xmlns:cas": "http:///uima/cas.ecore"}
_SOFA, _FIRST_ID = "1", 2


def write(corpus: Corpus, options: WriteOptions) -> Output:
    layers = ExportLayers.of(corpus, plain=False)
    companions = {TYPE_SYSTEM_FILE: _type_system(layers).encode()}
    output = write_documents(corpus, layers, "XMI for INCEpTION", ".xmi", _render, companions=companions)
    said = [*(span.attributes or {} for span in corpus.spans.details), *corpus.document_labels.values()]
    said += [link.attributes or {} for links in corpus.links.values() for link in links]
    texts = [*(document.text for document in corpus.documents), *corpus.labels]
    texts += [item for own in said for value in own.values() for item in compared(value)]
    if changed := sum(xml_safe(text) != text for text in texts):
        message = f"XML cannot hold the control characters in {count(changed, 'text')}: each gets a stand-in."
        output.losses.append(loss("characters", message))
    return output


def _render(export: ExportedDocument) -> str:
    text, layers = export.document.text, export.layers
    units = offset_converter(text, "utf16")
    prefixes, namespaces = dict(_PREFIXES), dict(_NAMESPACES)
    for name in (TOKEN, *layers.spans, *layers.relations, *layers.documents):
        prefix = prefixes.setdefault(name.rpartition(".")[0], f"type{len(prefixes)}")
        namespaces[f"xmlns:{prefix}"] = namespace_of(name)
    root = Element("xmi:XMI", {**namespaces, "xmi:version": "2.0"})
    SubElement(root, "cas:NULL", {"xmi:id": "0"})

    def add(name: str, edges: Fragment | None, **features: str) -> Element:
        own = {"xmi:id": str(len(root) - 1 + _FIRST_ID), "sofa": _SOFA}
        own |= {"begin": str(units(edges[0])), "end": str(units(edges[1]))} if edges else {}
        package, _, short = name.rpartition(".")
        return SubElement(root, f"{prefixes[package]}:{short}", own | features)

    def fill(element: Element, layer: ExportLayer, label: str, attributes: Mapping[str, Any] | None) -> str:
        if layer.label and label:
            element.set(layer.label, xml_safe(label))
        for feature, items in layer.values(attributes).items():
            if layer.features[feature] == STRINGS:
                for item in items:
                    SubElement(element, feature).text = xml_safe(item)
            else:
                element.set(feature, xml_safe(items[0]))
        return element.attrib["xmi:id"]

    tokens = document_tokens(export.document, export.spans, cut=export.document.tokens is None)
    for first, stop in zip(tokens.sentences, tokens.sentences[1:], strict=False):
        add(SENTENCE, (tokens.starts[first], tokens.ends[stop - 1]))
    for start, end in zip(tokens.starts, tokens.ends, strict=True):
        add(TOKEN, (start, end))
    keys = []
    for span in export.spans:
        layer = layers.of_span(span)
        keys.append(
            fill(add(layer.name, (span.start, span.end)), layer, layers.label_of(span), span.attributes)
        )
    for link, head, tail in export.relations:
        layer, edges = layers.of_link(link), (export.spans[tail].start, export.spans[tail].end)
        element = add(layer.name, edges, Governor=keys[head], Dependent=keys[tail])
        fill(element, layer, link.label, link.attributes)
    for layer in layers.documents.values():
        if layer.values(export.document_labels):
            fill(add(layer.name, None), layer, "", export.document_labels)
    members = " ".join(element.attrib["xmi:id"] for element in root[1:])
    sofa = {"xmi:id": _SOFA, "sofaNum": "1", "sofaID": INITIAL_VIEW, "mimeType": "text"}
    SubElement(root, "cas:Sofa", sofa, sofaString=xml_safe(text))
    SubElement(root, "cas:View", sofa=_SOFA, members=members)
    return _serialised(root)


def _type_system(layers: ExportLayers) -> str:
    root = Element(TYPE_SYSTEM_TAG, xmlns="http://uima.apache.org/resourceSpecifier")
    types = SubElement(root, "types")
    own: dict[str, dict[str, str]] = {SENTENCE: {}, TOKEN: {}}
    for layer in (*layers.spans.values(), *layers.relations.values(), *layers.documents.values()):
        own[layer.name] = ({layer.label: STRING} if layer.label else {}) | layer.features
        if layer.base:
            own[layer.name] |= dict.fromkeys(ENDS, layer.base if len(layers.spans) == 1 else _ANNOTATION)
    for name, features in own.items():
        parent = _WITHOUT_OFFSETS if name in layers.documents else _ANNOTATION
        described = _described(types, "typeDescription", name=name, supertypeName=parent)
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
