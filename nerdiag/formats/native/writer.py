"""A corpus as nerdiag's own JSON lines."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nerdiag.core.plain import plain
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.json_form import link_to_json, span_to_json
from nerdiag.corpus.repeats import apart
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Output, implied_role
from nerdiag.formats.common.json_output import json_lines
from nerdiag.formats.common.losses import loss
from nerdiag.formats.options import WriteOptions


def write(corpus: Corpus, options: WriteOptions) -> Output:
    values = (_value(corpus.documents[d], corpus.layers[n], work) for d, n, work in corpus.annotations())
    if span_layers := corpus.schema.span_layers:
        values = (_with_span_layers(value, span_layers) for value in values)
    losses = []
    if unread := len(corpus.documents) - len(np.unique(corpus.coverage.doc)):
        message = f"No line is written for {count(unread, 'document')} that nobody annotated."
        losses.append(loss("documents", message))
    return Output({"": json_lines(values)}, losses)


def _with_span_layers(value: dict[str, Any], span_layers: Mapping[str, str]) -> dict[str, Any]:
    for span in (*value["spans"], *(end for link in value.get("links", ()) for end in link["arguments"])):
        if span["label"] in span_layers:
            span["span_layer"] = span_layers[span["label"]]
    return value


def _value(document: Document, layer: Layer, work: Annotation) -> dict[str, Any]:
    text = document.text
    value = {
        "id": document.id,
        "annotator": layer.name,
        "role": None if layer.role == implied_role(layer.name) == "annotator" else layer.role,
        "text": text,
        "spans": [span_to_json(span, text) for span in apart(work.spans)],
        "links": [link_to_json(link, text) for link in work.links] or None,
        "document_labels": plain(work.document_labels) or None,
        "covered": work.covered,
        "tokens": None if document.tokens is None else document.tokens.tolist(),
        "sentences": None if document.sentences is None else document.sentences.tolist(),
        "meta": plain(document.meta) or None,
        "annotation_meta": plain(work.meta) or None,
    }
    if is_stand_in(text):
        value |= {"text": None, "tokens": None, "sentences": None}
    return {key: item for key, item in value.items() if item is not None or key == "text"}
