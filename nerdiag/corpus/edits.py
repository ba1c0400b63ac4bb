"""Changed copies of a corpus. Documents keep their positions."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer, Role
from nerdiag.corpus.span import Annotation, Span
from nerdiag.corpus.span_table import SpanTable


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
    rejected = {
        key: tuple(
            one
            for one in (given.relabelled(mapping) for given in own)
            if not any(piece.label in drop for piece in one.pieces)
        )
        for key, own in corpus.rejected.items()
    }
    return replace(corpus, spans=spans, links=links, rejected=rejected)


def for_comparison(corpus: Corpus, trim: bool | None = None) -> Corpus:
    """The spans as they are compared: trimmed, unless `trim`, or else the corpus's own choice, is False."""
    if trim is None:
        trim = corpus.trim is not False
    if trim:
        return trim_spans(corpus)
    if corpus.trim and any(notice.code == "trimmed" for notice in corpus.notices):
        raise InputError(
            "These spans were trimmed when they were opened, so they cannot be compared as given. "
            "Open the annotators' files with --no-trim.",
            code="already-trimmed",
        )
    return corpus if corpus.trim is False else replace(corpus, trim=False)


def trim_spans(corpus: Corpus) -> Corpus:
    """Strip whitespace from the edges of every fragment, in links too. With none, it is the same corpus.

    A span of nothing but whitespace stays, and a layer's spans that become equal count once.
    """
    spans, rows = corpus.spans, corpus.padded
    moved = {
        row: (doc, layer, [tight])
        for row, doc, layer, span in zip(
            rows.tolist(),
            spans.doc[rows].tolist(),
            spans.layer[rows].tolist(),
            spans.spans(rows),
            strict=True,
        )
        if (tight := span.trimmed(corpus.documents[doc].text)) != span
    }
    links, in_links = dict(corpus.links), 0
    for (doc, layer), own in corpus.links.items():
        text = corpus.documents[doc].text
        # A trigger is in no row of the spans.
        padded = {one.span for link in own for one in link.arguments if _is_padded(one.span, text)}
        if padded := {span for span in padded if span.trimmed(text) != span}:
            tighten = partial(Span.trimmed, text=text)
            links[doc, layer] = tuple(filter(None, (link.map_spans(tighten) for link in own)))
            in_links += len(padded.difference((corpus.annotation(doc, layer) or Annotation()).spans))
    if not moved and not in_links:
        return corpus
    rest = spans.take(np.delete(np.arange(len(spans)), list(moved)))
    table = SpanTable.concatenate([rest, SpanTable.of(moved.values())])
    message = f"Whitespace was trimmed from {count(len(moved) + in_links, 'span')}."
    if repeats := int(spans.times.sum() - table.times.sum()):
        message += f" That leaves out {count(repeats, 'repeat')} of a span that the same layer already has."
    notices = (*corpus.notices, Notice("info", "trimmed", Message(message)))
    return replace(corpus, spans=table, links=links, notices=notices, trim=True)


def _is_padded(span: Span, text: str) -> bool:
    return any(
        text[start : start + 1].isspace() or text[end - 1 : end].isspace() for start, end in span.fragments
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
    notices = tuple(replace(one, layers=tuple(names.get(n, n) for n in one.layers)) for one in corpus.notices)
    return replace(corpus, layers=layers, notices=notices)


def add_layer(corpus: Corpus, layer: Layer, annotations: Mapping[int, Annotation]) -> Corpus:
    """One more layer, given by document position."""
    layers = (*corpus.layers, layer)
    _check_distinct(layers)
    added = ((doc, len(corpus.layers), annotation) for doc, annotation in annotations.items())
    return rebuild(corpus, layers, chain(corpus.annotations(), added))


def rebuild(
    corpus: Corpus, layers: Iterable[Layer], annotations: Iterable[tuple[int, int, Annotation]]
) -> Corpus:
    """Other layers over the same documents, with the same schema, notices, origins and `trim`."""
    built = Corpus.build(
        corpus.documents,
        tuple(layers),
        annotations,
        schema=corpus.declared_schema,
        notices=corpus.notices,
        origins=corpus.origins,
    )
    return replace(built, trim=corpus.trim)


def _check_distinct(layers: Iterable[Layer]) -> None:
    seen: set[str] = set()
    for layer in layers:
        if layer.name in seen:
            raise InputError(
                f"Two layers would be named '{layer.name}'. Choose another name.", code="same-name"
            )
        seen.add(layer.name)


def with_texts(corpus: Corpus, texts: Mapping[int, str]) -> Corpus:
    """With other texts for the stand-ins at these positions. Spans stay at their offsets."""
    if all(corpus.documents[doc].text == text for doc, text in texts.items()):
        return corpus
    documents = tuple(
        replace(one, text=texts[doc], tokens=None, sentences=None) if doc in texts else one
        for doc, one in enumerate(corpus.documents)
    )
    return rebuild(replace(corpus, documents=documents), corpus.layers, corpus.annotations())
