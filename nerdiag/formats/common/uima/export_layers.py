"""The layers that a corpus is written on, and the attributes that their features can hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nerdiag.corpus.attributes import KB_ID, Attribute, compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Link, Span
from nerdiag.corpus.span_layers import span_layers_of
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.uima.cas import DOCUMENT_LABELS, NAMED_ENTITY, RELATION, short_name
from nerdiag.formats.common.uima.features import IDENTIFIER
from nerdiag.formats.common.uima.setup import HomeLayer, home_layers

CUSTOM = "webanno.custom"
STRING, STRINGS, INTEGER = "uima.cas.String", "uima.cas.StringArray", "uima.cas.Integer"

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# UIMA's and INCEpTION's own features, and those that a reader takes for references or for a slot's role.
_RESERVED = re.compile("begin|end|sofa|self|type|Governor|Dependent|next|first|target|(ROLE|BT)_.*|xml.*")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,8}")

Values = dict[str, tuple[str, ...]]
"""Each feature's items, as text."""


@dataclass
class ExportLayer:
    """A type, with the feature that is its `label`, and the type of each other feature.

    `held` maps attributes to those features. A layer of relations has the `base` that they join. `home` is
    this layer as the corpus's own project has it.
    """

    name: str
    label: str = "label"
    features: dict[str, str] = field(default_factory=dict)
    held: dict[str, str] = field(default_factory=dict)
    base: str | None = None
    home: HomeLayer | None = None

    @classmethod
    def like(cls, home: HomeLayer, base: str | None = None) -> "ExportLayer":
        return cls(
            home.name, home.label, {IDENTIFIER: STRING} if home.name == NAMED_ENTITY else {}, {}, base, home
        )

    def hold(self, attribute: Attribute, feature: str, given: Iterable[Any], *, lists: bool) -> None:
        """Give an attribute a feature, if its name and all its values allow."""
        values = list(given)
        items = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
        several = any(len(compared(value)) > 1 for value in values)
        if self.home and attribute.name in self.home.features:
            feature = self.home.features[attribute.name]
        elif feature == self.label or not _NAME.fullmatch(feature) or _RESERVED.fullmatch(feature):
            return
        if (several and not lists) or not all(isinstance(item, str | int | float | None) for item in items):
            return
        whole = attribute.kind == "scale" and all(map(_INTEGER.fullmatch, compared(items)))
        if feature not in self.held.values():
            self.held[attribute.name] = feature
            self.features[feature] = STRINGS if several else INTEGER if whole else STRING

    def values(self, attributes: Mapping[str, Any] | None) -> Values:
        if not attributes:
            return {}
        return {
            feature: own for name, feature in self.held.items() if (own := compared(attributes.get(name)))
        }


@dataclass(frozen=True)
class ExportLayers:
    """The layers by type. Those of the corpus's own project, its `homes`, go before any other."""

    schema: Schema
    homes: Sequence[HomeLayer]
    is_one_span_layer: bool
    spans: dict[str, ExportLayer] = field(default_factory=dict)
    relations: dict[str, ExportLayer] = field(default_factory=dict)
    documents: dict[str, ExportLayer] = field(default_factory=dict)
    _of_label: dict[str, ExportLayer] = field(default_factory=dict)
    _made: dict[str, ExportLayer] = field(default_factory=dict)

    @classmethod
    def of(cls, corpus: Corpus, *, plain: bool) -> "ExportLayers":
        """A `plain` format has no lists or document labels."""
        layers = cls(corpus.schema, home_layers(corpus), len(span_layers_of(corpus)) < 2)
        for label in sorted(corpus.labels, key=corpus.schema.span_layer) or [UNTYPED]:
            layers._of_label[label] = layers._span_layer(label)
        links = [link for own in corpus.links.values() for link in own if link.kind == "relation"]
        spans = []
        if any(span.attributes for span in corpus.spans.details):
            spans += [span for _, _, work in corpus.annotations() for span in work.spans]
        spans += [argument.span for link in links for argument in link.arguments]
        for link in links:
            layers.of_link(link)
            layers.of_span(link.arguments[0].span)
        owners = {
            "span": [(layers.of_span(span), span.attributes) for span in spans if span.attributes],
            "link": [(layers.of_link(link), link.attributes) for link in links if link.attributes],
        }
        for attribute in corpus.attributes:
            name = attribute.name
            if attribute.kind == "bookkeeping":
                continue
            if attribute.target != "document":
                given: dict[str, list[Any]] = defaultdict(list)
                for layer, said in owners[attribute.target]:
                    given[layer.name] += [said[name]] if compared(said.get(name)) else []
                for layer in (*layers.spans.values(), *layers.relations.values()):
                    if given[layer.name]:
                        layer.hold(
                            attribute,
                            IDENTIFIER if name == KB_ID else name,
                            given[layer.name],
                            lists=not plain,
                        )
            elif not plain:
                layers._hold_document_label(
                    attribute, [own.get(name) for own in corpus.document_labels.values()]
                )
        return layers

    def _hold_document_label(self, attribute: Attribute, given: list[Any]) -> None:
        owner, _, feature = attribute.name.rpartition(".")
        home = next((one for one in self.homes if one.metadata and short_name(one.name) == owner), None)
        name = home.name if home else f"{CUSTOM}.{owner}" if owner else DOCUMENT_LABELS
        taken = [one.name for one in (*self.spans.values(), *self.relations.values())]
        if any(map(compared, given)) and name not in taken and (not owner or _NAME.fullmatch(owner)):
            layer = self.documents.get(name) or ExportLayer(name, label="")
            layer.hold(attribute, feature, given, lists=True)
            if layer.held:
                self.documents[name] = layer

    def _span_layer(self, label: str) -> ExportLayer:
        """Without a home, one span layer is the built-in named entities."""
        name, plain = self.schema.span_layer(label), self.schema.plain_label(label)
        homes = [one for one in self.homes if not (one.bases or one.metadata) and one.holds(plain)]
        homes = [
            one for one in homes if one.span_layer == name or (self.is_one_span_layer and not one.span_layer)
        ]
        if homes:
            layer = ExportLayer.like(min(homes, key=lambda one: bool(one.label) and plain not in one.labels))
        else:
            name = short_name(NAMED_ENTITY) if self.is_one_span_layer else name
            taken = {
                *self.spans,
                *(f"{one}Relation" for one in self.spans),
                *(one.name for one in self.homes),
            }
            layer = self._made.setdefault(name, _span_layer(name, taken))
        return self.spans.setdefault(layer.name, layer)

    def of_span(self, span: Span) -> ExportLayer:
        """The end of a link may have a label that no span has."""
        if span.label not in self._of_label:
            name = self.schema.span_layer(span.label)
            alike = [own for label, own in self._of_label.items() if self.schema.span_layer(label) == name]
            labelled = (one for one in (*alike, *self.spans.values()) if one.label)
            self._of_label[span.label] = next(labelled, None) or self._span_layer(span.label)
        return self._of_label[span.label]

    def of_link(self, link: Link) -> ExportLayer:
        """A relation is stored on its last argument."""
        base = self.of_span(link.span("tail") or link.arguments[-1].span).name
        homes = [one for one in self.homes if base in one.bases and one.holds(link.label)]
        homes = [
            one for one in homes if one.name not in self.relations or self.relations[one.name].base == base
        ]
        if homes:
            layer = ExportLayer.like(
                min(homes, key=lambda one: bool(one.label) and link.label not in one.labels), base
            )
        else:
            layer = ExportLayer(RELATION if base == NAMED_ENTITY else f"{base}Relation", base=base)
        return self.relations.setdefault(layer.name, layer)

    def label_of(self, span: Span) -> str:
        """Empty for a span that the project had with no label."""
        layer = self.of_span(span)
        label = (
            span.label if self.is_one_span_layer and not layer.home else self.schema.plain_label(span.label)
        )
        return "" if layer.home and label == UNTYPED else label


def _span_layer(name: str, taken: set[str]) -> ExportLayer:
    if name == short_name(NAMED_ENTITY):
        return ExportLayer(NAMED_ENTITY, "value", {IDENTIFIER: STRING})
    word = re.sub("[^A-Za-z0-9_]", "", name)
    full = f"{CUSTOM}.{word if word[:1].isalpha() else f'Layer{word}'}"
    while {full, f"{full}Relation"} & {*taken, RELATION, DOCUMENT_LABELS}:
        full += "Span"
    return ExportLayer(full)
