"""A whole corpus as named parts for the project file: JSON, and columns of little-endian 64-bit integers."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from nerdiag.core.notices import Notice
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.corpus import Corpus, Key
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Document, DocumentTable, Layer, Origin, Ranges
from nerdiag.corpus.json_form import (
    link_from_json,
    link_to_json,
    rejected_from_json,
    rejected_to_json,
    span_from_json,
    span_to_json,
)
from nerdiag.corpus.packed_meta import PackedMeta
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Span
from nerdiag.corpus.span_table import SpanTable
from nerdiag.project.file.store import encode

_SPAN_COLUMNS = ("doc", "layer", "start", "end", "shape", "label", "detail")
_COVERAGE_COLUMNS = ("doc", "layer", "start", "end")
_ABSENT = -1
# Metadata that is spelt out on demand is encoded this many annotations at a time, and never held whole.
_META_BATCH = 200
_NEXT_ROW = re.compile(r"\s*,?\s*(?=\[)")


def corpus_to_parts(corpus: Corpus) -> dict[str, bytes]:
    spans, documents = corpus.spans, corpus.documents
    outline = {
        "layers": [{"name": layer.name, "role": layer.role, "meta": layer.meta} for layer in corpus.layers],
        "labels": spans.labels,
        "shapes": spans.shapes,
        "schema": corpus.declared_schema and corpus.declared_schema.to_json(),
        "notices": [notice.to_json() for notice in corpus.notices],
        "origins": [
            {"path": o.path, "format": o.format, "sha256": o.sha256}
            | ({"unread": o.unread} if o.unread else {})
            | ({"setup": o.setup} if o.setup else {})
            for o in corpus.origins
        ],
    }
    return {
        "outline": encode(outline),
        "documents": encode([[document.id, document.text, document.meta] for document in documents]),
        "tokens": _ranges_to_bytes([document.tokens for document in documents]),
        "sentences": _ranges_to_bytes([document.sentences for document in documents]),
        "spans": _to_bytes([getattr(spans, name) for name in _SPAN_COLUMNS]),
        "details": encode([*map(span_to_json, spans.details)]),
        "repeats": encode(
            [[at, [*map(span_to_json, s.repeats)]] for at, s in enumerate(spans.details) if s.repeats]
        ),
        "notice_layers": encode([notice.layers for notice in corpus.notices]),
        "coverage": _to_bytes([getattr(corpus.coverage, name) for name in _COVERAGE_COLUMNS]),
        "links": encode([[*key, [*map(link_to_json, links)]] for key, links in corpus.links.items()]),
        "annotation_meta": _meta_to_bytes(corpus.annotation_meta),
        "document_labels": encode([[*key, own] for key, own in corpus.document_labels.items()]),
        "rejected": encode([[*key, [*map(rejected_to_json, own)]] for key, own in corpus.rejected.items()]),
    }


def corpus_from_parts(parts: Mapping[str, bytes]) -> Corpus:
    outline, rows = json.loads(parts["outline"]), json.loads(parts["documents"])
    details = [span_from_json(value) for value in json.loads(parts["details"])]
    for at, repeats in json.loads(parts.get("repeats", b"[]")):
        details[at] = replace(details[at], repeats=tuple(map(span_from_json, repeats)))
    spans = SpanTable(
        **_columns(parts["spans"], _SPAN_COLUMNS),
        labels=tuple(outline["labels"]),
        shapes=tuple(tuple((start, end) for start, end in shape) for shape in outline["shapes"]),
        details=details,
    )
    return Corpus(
        _documents(rows, parts),
        tuple(Layer(layer["name"], layer["role"], layer["meta"]) for layer in outline["layers"]),
        spans,
        Coverage(**_columns(parts["coverage"], _COVERAGE_COLUMNS)),
        {(doc, layer): tuple(map(link_from_json, links)) for doc, layer, links in json.loads(parts["links"])},
        _meta_from_bytes(parts["annotation_meta"]),
        outline["schema"] and Schema.from_json(outline["schema"]),
        _notices(outline, parts)
        + _unknown_rejections(outline, parts)
        + (() if "repeats" in parts else _unknown_repeats(outline, details)),
        tuple(
            Origin(o["path"], o["format"], o["sha256"], tuple(o.get("unread", ())), o.get("setup"))
            for o in outline["origins"]
        ),
        document_labels={
            (doc, layer): own for doc, layer, own in json.loads(parts.get("document_labels", b"[]"))
        },
        rejected={
            (doc, layer): tuple(map(rejected_from_json, own))
            for doc, layer, own in (json.loads(parts["rejected"]) if "rejected" in parts else ())
        },
    )


def _notices(outline: Mapping[str, Any], parts: Mapping[str, bytes]) -> tuple[Notice, ...]:
    notices = list(map(Notice.from_json, outline["notices"]))
    for at, layers in enumerate(json.loads(parts.get("notice_layers", b"[]"))):
        notices[at] = replace(notices[at], layers=tuple(layers))
    return tuple(notices)


def _unknown_rejections(outline: Mapping[str, Any], parts: Mapping[str, bytes]) -> tuple[Notice, ...]:
    """An earlier release stored that something was left out, but not whose it was or with which label."""
    faulty = any(notice["level"] == "error" for notice in outline["notices"])
    if "rejected" in parts or not faulty or all(layer["role"] != "model" for layer in outline["layers"]):
        return ()
    message = "Reload this project's files, so that its models' rejected predictions count as false."
    return (Notice("warning", "unread-not-scored", message),)


def _unknown_repeats(outline: Mapping[str, Any], details: Sequence[Span]) -> tuple[Notice, ...]:
    """An earlier release made one span of repeats, with the first value of each attribute."""
    repeated = any(notice["code"] == "repeated-spans" for notice in outline["notices"])
    if not repeated or not any(span.attributes for span in details):
        return ()
    message = (
        "Where an annotator marked a span twice, this project has only the first value of each attribute. "
        "Reload its files to get the others."
    )
    return (Notice("warning", "repeats-not-stored", message),)


def _meta_to_bytes(meta: Mapping[Key, Mapping[str, Any]]) -> bytes:
    """One JSON list of [document, layer, metadata]."""
    rows, batches = ([*key, value] for key, value in meta.items()), []
    while batch := list(islice(rows, _META_BATCH)):
        batches.append(encode(batch)[1:-1])
    return b"[%b]" % b",".join(batches)


def _meta_from_bytes(content: bytes) -> PackedMeta:
    """Every row is parsed, which finds any damage, but only its place in the text is kept."""
    text, decoder, numbers = content.decode(), json.JSONDecoder(), list[int]()
    end = text.index("[") + 1
    while gap := _NEXT_ROW.match(text, end):
        (doc, layer, _), end = decoder.raw_decode(text, gap.end())
        numbers += doc, layer, gap.end(), end
    if text[end:].strip() != "]":
        raise ValueError("the annotations' metadata is not a list of rows")
    return PackedMeta(np.array(numbers, dtype=np.int64).reshape(-1, 4), text, _meta_of_row)


def _meta_of_row(row: str) -> Any:
    return json.loads(row)[2]


def _to_bytes(columns: Sequence[Ints]) -> bytes:
    return b"".join([column.astype("<i8", copy=False).tobytes() for column in columns])


def _from_bytes(content: bytes) -> Ints:
    return np.frombuffer(content, dtype="<i8").astype(np.int64)


def _columns(content: bytes, names: Sequence[str]) -> dict[str, Any]:
    return dict(zip(names, _from_bytes(content).reshape(len(names), -1), strict=True))


def _ranges_to_bytes(ranges: Sequence[Ints | None]) -> bytes:
    """Each document's number of ranges, then all the edges."""
    sizes = np.array([_ABSENT if given is None else len(given) for given in ranges], dtype=np.int64)
    return _to_bytes([sizes, *(given.ravel() for given in ranges if given is not None)])


def _documents(rows: Sequence[Any], parts: Mapping[str, bytes]) -> tuple[Document, ...]:
    ids, texts, meta = ([row[column] for row in rows] for column in range(3))
    (tokens, with_tokens), (sentences, with_sentences) = (
        _ranges_from_bytes(parts[name], len(rows)) for name in ("tokens", "sentences")
    )
    if all(with_tokens) and all(with_sentences):
        return DocumentTable(ids, texts, tokens, sentences, meta).documents
    own = (
        [edges if given else None for edges, given in zip(ranges.by_document(), present, strict=True)]
        for ranges, present in ((tokens, with_tokens), (sentences, with_sentences))
    )
    return tuple(map(Document, ids, texts, *own, meta))


def _ranges_from_bytes(content: bytes, documents: int) -> tuple[Ranges, list[bool]]:
    """The ranges, and whether each document came with any."""
    values = _from_bytes(content)
    sizes, edges = values[:documents], values[documents:].reshape(-1, 2)
    return Ranges(edges, np.concatenate(([0], np.cumsum(np.maximum(sizes, 0))))), (sizes != _ABSENT).tolist()
