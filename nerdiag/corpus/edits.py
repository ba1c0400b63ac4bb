"""Changed copies of a corpus. Documents keep their positions."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from nerdiag.base.errors import InputError
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer, Role
from nerdiag.corpus.span import Annotation, Span


def relabel(corpus: Corpus, mapping: Mapping[str, str], *, drop: Collection[str] = ()) -> Corpus:
    """Rename or merge labels, then drop the spans whose new label is in `drop`, and their links."""
    labels = tuple(mapping.get(label, label) for label in corpus.labels)
    kept = np.array([label not in drop for label in labels], dtype=np.bool_)
    spans = replace(corpus.spans, labels=labels).take(kept[corpus.spans.label]).normalised()

    def change(span: Span) -> Span | None:
        label = mapping.get(span.label, span.label)
        return None if label in drop else replace(span, label=label)

    links = {
        key: changed
        for key, links in corpus.links.items()
        if (changed := tuple(filter(None, (link.map_spans(change) for link in links))))
    }
    return replace(corpus, spans=spans, links=links)


def trim(corpus: Corpus) -> Corpus:
    """Strip whitespace from the edges of every span."""
    return map_spans(corpus, Span.trimmed)


def map_spans(corpus: Corpus, change: Callable[[Span, str], Span | None]) -> Corpus:
    """Pass each span and its document's text through `change`. A removed span takes its links along."""

    def changed(annotation: Annotation, text: str) -> Annotation:
        spans = [change(span, text) for span in annotation.spans]
        links = [link.map_spans(lambda span: change(span, text)) for link in annotation.links]
        return replace(annotation, spans=list(filter(None, spans)), links=list(filter(None, links)))

    documents = corpus.documents
    return rebuild(
        corpus,
        corpus.layers,
        ((doc, layer, changed(given, documents[doc].text)) for doc, layer, given in corpus.annotations()),
    )


def set_roles(corpus: Corpus, roles: Mapping[str, Role]) -> Corpus:
    layers = list(corpus.layers)
    for name, role in roles.items():
        index = corpus.layer_index(name)
        layers[index] = replace(layers[index], role=role)
    return replace(corpus, layers=tuple(layers))


def rename_layers(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    layers = tuple(replace(layer, name=names.get(layer.name, layer.name)) for layer in corpus.layers)
    _check_distinct(layers)
    return replace(corpus, layers=layers)


def add_layer(corpus: Corpus, layer: Layer, annotations: Mapping[int, Annotation]) -> Corpus:
    """One more layer, given by document position."""
    layers = (*corpus.layers, layer)
    _check_distinct(layers)
    added = ((doc, len(corpus.layers), annotation) for doc, annotation in annotations.items())
    return rebuild(corpus, layers, chain(corpus.annotations(), added))


def rebuild(
    corpus: Corpus, layers: Iterable[Layer], annotations: Iterable[tuple[int, int, Annotation]]
) -> Corpus:
    """Other layers over the same documents, with the same schema, notices and origins."""
    return Corpus.build(
        corpus.documents,
        tuple(layers),
        annotations,
        schema=corpus.declared_schema,
        notices=corpus.notices,
        origins=corpus.origins,
    )


def _check_distinct(layers: Iterable[Layer]) -> None:
    seen: set[str] = set()
    for layer in layers:
        if layer.name in seen:
            raise InputError(
                f"Two layers would be named '{layer.name}'. Choose another name.", code="same-name"
            )
        seen.add(layer.name)
