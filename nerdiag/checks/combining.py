"""Train, dev and test, loaded apart, as one corpus."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nerdiag.base.errors import InputError
from nerdiag.base.wording import listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span_table import SpanTable

LAYER = "dataset"


def combine_splits(splits: Mapping[str, Corpus]) -> Corpus:
    """One layer over all the documents. An id that an earlier split has taken gets its own split in front."""
    parts = {name: _one_layer(name, corpus) for name, corpus in splits.items()}
    documents: list[Document] = []
    groups, coverage = [], []
    for name, part in parts.items():
        taken, first = {document.id for document in documents}, len(documents)
        documents += [
            replace(
                document,
                id=f"{name}/{document.id}" if document.id in taken else document.id,
                meta={**document.meta, "split": name},
            )
            for document in part.documents
        ]
        groups.append(replace(part.spans, doc=part.spans.doc + first))
        coverage.append(
            [part.coverage.doc + first, part.coverage.layer, part.coverage.start, part.coverage.end]
        )
    return Corpus(
        tuple(documents),
        (Layer(LAYER),),
        SpanTable.concatenate(groups),
        Coverage(*np.concatenate(coverage, axis=1)),
        declared_schema=next(filter(None, (part.declared_schema for part in parts.values())), None),
        notices=tuple(notice for part in parts.values() for notice in part.notices),
        origins=tuple(origin for part in parts.values() for origin in part.origins),
    )


def _one_layer(name: str, corpus: Corpus) -> Corpus:
    layers = corpus.names("gold") or corpus.names("annotator") or corpus.names()
    if len(layers) != 1:
        raise InputError(
            f"The {name} split has the layers {listing(layers)}. Name the one to audit with --gold.",
            code="several-layers",
        )
    return corpus.select(layers=layers)
