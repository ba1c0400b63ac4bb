"""Accepted tasks for `prodigy db-in`: one line for each document and annotator."""

from collections import Counter
from dataclasses import replace
from json.encoder import encode_basestring
from typing import Any

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.corpus.token_layout import TokenLayout, Tokens, lay_out
from nerdiag.formats.common.categories import Categories
from nerdiag.formats.common.contract import ID_FIELD, Output
from nerdiag.formats.common.json_output import EncodedList, json_lines
from nerdiag.formats.common.losses import (
    Feature,
    change_losses,
    list_losses,
    tallied_losses,
    without_fragments,
)
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.prodigy.choices import ACCEPT, USER_INPUT
from nerdiag.formats.prodigy.reader import RELATION_KEYS, SPAN_KEYS

_HOLDS: tuple[Feature, ...] = (
    "relations",
    "attributes",
    "link-attributes",
    "document-labels",
    "scores",
    "metadata",
)
_SHADOWED = "will lose an attribute named like a key of Prodigy's own"
_LOSSES = {"attributes": ("span", _SHADOWED), "link-attributes": ("relation", _SHADOWED)}


def write(corpus: Corpus, options: WriteOptions) -> Output:
    lines = []
    changes: list[tuple[str, Span]] = []
    lost: Counter[str] = Counter()
    categories = Categories(corpus, ACCEPT)
    offered = [{"id": one, "text": one} for one in categories.all()]
    options = replace(options, scheme="iob2")
    for doc, layer, given in corpus.annotations():
        document, annotation = corpus.documents[doc], without_fragments(given)
        layout = lay_out(replace(document, sentences=None), annotation.spans, options)
        name = corpus.layers[layer].name
        lines.append(_task(document, annotation, layout) | {"_annotator_id": name, "_session_id": name})
        if offered:
            lines[-1] |= {"options": offered, ACCEPT: categories.of(annotation)}
        if typed := (annotation.document_labels or {}).get(USER_INPUT):
            lines[-1][USER_INPUT] = typed
        changes += layout.changes
        lost["attributes"] += sum(
            any(key in SPAN_KEYS for key in span.attributes) for span in annotation.spans if span.attributes
        )
        lost["link-attributes"] += sum(
            link.is_pair and any(key in RELATION_KEYS for key in link.attributes or ())
            for link in annotation.links
        )
    losses = list_losses(corpus, "Prodigy", holds=_HOLDS) + tallied_losses(lost, _LOSSES)
    losses += categories.losses("Prodigy", besides=USER_INPUT)
    return Output({"": json_lines(lines)}, losses + change_losses(changes))


def _task(document: Document, annotation: Annotation, layout: TokenLayout) -> dict[str, Any]:
    text, tokens = document.text, layout.tokens
    given = {(*tokens.touched(span.start, span.end), span.label): span for span in annotation.spans}
    laid = sorted(span for level in layout.levels for span in level)
    task = {
        "text": text,
        "meta": {**document.meta, ID_FIELD: document.id},
        "tokens": EncodedList(
            f'{{"text": {encode_basestring(text[start:end])}, "start": {start}, "end": {end}, '
            f'"id": {number}, "ws": {"true" if text[end : end + 1].isspace() else "false"}}}'
            for number, (start, end) in enumerate(zip(tokens.starts, tokens.ends, strict=True))
        ),
        "spans": [_span(tokens, given[key], key[:2]) for key in laid],
        "answer": "accept",
        "_view_id": "spans_manual" if len(layout.levels) > 1 else "ner_manual",
    }
    if relations := [link for link in annotation.links if link.is_pair]:
        task["relations"] = [_relation(tokens, link) for link in relations]
        task["_view_id"] = "relations"
    return task


def _span(tokens: Tokens, span: Span, touched: tuple[int, int] | None = None) -> dict[str, Any]:
    first, stop = touched or tokens.touched(span.start, span.end)
    start, end = (tokens.starts[first], tokens.ends[stop - 1]) if first < stop else (span.start, span.end)
    value = {"start": start, "end": end, "token_start": first, "token_end": stop - 1, "label": span.label}
    score = {} if span.score is None else {"score": span.score}
    return value | score | (plain_fields(span.attributes, besides=SPAN_KEYS) if span.attributes else {})


def _relation(tokens: Tokens, link: Link) -> dict[str, Any]:
    head, child = (_span(tokens, argument.span) for argument in link.arguments)
    ends = {"head": head["token_end"], "child": child["token_end"], "head_span": head, "child_span": child}
    return ends | {"label": link.label} | plain_fields(link.attributes or {}, besides=RELATION_KEYS)
