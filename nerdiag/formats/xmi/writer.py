"""Write one layer as UIMA XMI with DKPro's types, and the type system that describes them."""

from collections.abc import Mapping
from typing import Any

from nerdiag.core.wording import count
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Fragment
from nerdiag.corpus.token_layout import Tokens, document_tokens
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import loss
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.uima.cas import INITIAL_VIEW, NAMED_ENTITY, SENTENCE, TOKEN
from nerdiag.formats.common.uima.export import ExportedDocument, numerals, write_documents
from nerdiag.formats.common.uima.export_layers import CUSTOM, STRING, STRINGS, ExportLayer, ExportLayers
from nerdiag.formats.common.uima.layers import ENDS
from nerdiag.formats.common.xml_input import xml_safe
from nerdiag.formats.common.xml_output import leaf, parent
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
    elements: list[str] = []

    def tag_of(name: str) -> str:
        package, _, short = name.rpartition(".")
        return f"{prefixes[package]}:{short}"

    def add_segments(name: str, starts: list[int], ends: list[int]) -> None:
        tag, first = tag_of(name), len(elements) + _FIRST_ID
        columns = numerals(range(first, first + len(starts))), numerals(starts, units), numerals(ends, units)
        elements.extend(
            [
                f'<{tag} xmi:id="{key}" sofa="{_SOFA}" begin="{begin}" end="{end}" />'
                for key, begin, end in zip(*columns, strict=True)
            ]
        )

    def add(
        layer: ExportLayer, edges: Fragment | None, label: str, given: Mapping[str, Any] | None, **ends: str
    ) -> str:
        own = {"xmi:id": (key := str(len(elements) + _FIRST_ID)), "sofa": _SOFA}
        own |= {"begin": str(units(edges[0])), "end": str(units(edges[1])), **ends} if edges else {}
        if layer.label and label:
            own[layer.label] = xml_safe(label)
        children = []
        for feature, items in layer.values(given).items():
            if layer.features[feature] == STRINGS:
                children += [leaf(feature, {}, xml_safe(item)) for item in items]
            else:
                own[feature] = xml_safe(items[0])
        elements.append(parent(tag_of(layer.name), own, children, 1))
        return key

    tokens = _tokens(export)
    starts = [tokens.starts[first] for first in tokens.sentences[:-1]]
    add_segments(SENTENCE, starts, [tokens.ends[stop - 1] for stop in tokens.sentences[1:]])
    add_segments(TOKEN, tokens.starts, tokens.ends)
    keys = [
        add(layers.of_span(span), (span.start, span.end), layers.label_of(span), span.attributes)
        for span in export.spans
    ]
    for link, head, tail in export.relations:
        layer, edges = layers.of_link(link), (export.spans[tail].start, export.spans[tail].end)
        add(layer, edges, link.label, link.attributes, Governor=keys[head], Dependent=keys[tail])
    for layer in layers.documents.values():
        if layer.values(export.document_labels):
            add(layer, None, "", export.document_labels)
    members = " ".join(numerals(range(_FIRST_ID, _FIRST_ID + len(elements))))
    sofa = {"xmi:id": _SOFA, "sofaNum": "1", "sofaID": INITIAL_VIEW, "mimeType": "text"}
    elements.append(leaf("cas:Sofa", sofa | {"sofaString": xml_safe(text)}))
    elements.append(leaf("cas:View", {"sofa": _SOFA, "members": members}))
    null = leaf("cas:NULL", {"xmi:id": "0"})
    return _file("xmi:XMI", {**namespaces, "xmi:version": "2.0"}, [null, *elements])


def _tokens(export: ExportedDocument) -> Tokens:
    """The tokenizer's tokens are cut at the spans' edges, which few documents need."""
    tokens = document_tokens(export.document, export.spans)
    edges = {edge for span in export.spans for edge in span.fragments[0]}
    if export.document.tokens is None and edges.difference(tokens.starts, tokens.ends):
        return document_tokens(export.document, export.spans, cut=True)
    return tokens


def _type_system(layers: ExportLayers) -> str:
    own: dict[str, dict[str, str]] = {SENTENCE: {}, TOKEN: {}}
    for layer in (*layers.spans.values(), *layers.relations.values(), *layers.documents.values()):
        own[layer.name] = ({layer.label: STRING} if layer.label else {}) | layer.features
        if layer.base:
            own[layer.name] |= dict.fromkeys(ENDS, layer.base if len(layers.spans) == 1 else _ANNOTATION)
    types = []
    for name, features in own.items():
        listed = [
            parent("featureDescription", {}, _described(feature, rangeTypeName=kind), 4)
            for feature, kind in features.items()
        ]
        fields = _described(name, supertypeName=_WITHOUT_OFFSETS if name in layers.documents else _ANNOTATION)
        types.append(parent("typeDescription", {}, [*fields, parent("features", {}, listed, 3)], 2))
    namespace = {"xmlns": "http://uima.apache.org/resourceSpecifier"}
    return _file(TYPE_SYSTEM_TAG, namespace, [parent("types", {}, types, 1)])


def _described(name: str, **fields: str) -> list[str]:
    return [leaf(field, {}, value) for field, value in {"name": name, "description": "", **fields}.items()]


def _file(tag: str, attributes: Mapping[str, str], children: list[str]) -> str:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{parent(tag, attributes, children, 0)}\n'
