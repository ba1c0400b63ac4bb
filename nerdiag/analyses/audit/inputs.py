"""Which layer stands for the dataset, and joining splits or predictions that were loaded apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nerdiag.analyses.evaluation.inputs.added_layers import attach
from nerdiag.analyses.evaluation.inputs.systems import reading_options
from nerdiag.analyses.evaluation.label_history import NOTHING, LabelHistory
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress
from nerdiag.core.wording import listing
from nerdiag.corpus.attributes import pooled
from nerdiag.corpus.corpus import Corpus, Key
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.joining import joined
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Link
from nerdiag.corpus.span_table import SpanTable
from nerdiag.loading.options import LoadOptions

LAYER = "dataset"


def main_layer(corpus: Corpus) -> str:
    """The layer that stands for the dataset: gold, or else the annotator who covers the most documents."""
    names = corpus.names("gold") or corpus.names("annotator") or corpus.names("model")
    if not names:
        raise InputError(
            "Every layer is left out, so there is nothing to look at. Include one.", code="no-layer"
        )
    covered = np.bincount(corpus.coverage.assignments[1], minlength=len(corpus.layers))
    return max(names, key=lambda name: covered[corpus.layer_index(name)])


def one_layer(corpus: Corpus, name: str | None, advice: str) -> Corpus:
    """The named layer, or else the only gold one, the only annotator or the only layer."""
    for names in ([name] if name else [], corpus.names("gold"), corpus.names("annotator"), corpus.names()):
        if len(names) == 1:
            return corpus.select(layers=names)
        if names:
            raise InputError(
                f"There are several layers: {listing(names, 12)}. {advice}", code="several-layers"
            )
    raise InputError("There are no labels here. Give a file with annotations.", code="no-layers")


def combine_splits(splits: Mapping[str, Corpus]) -> Corpus:
    """One layer over all the documents. An id that an earlier split has taken gets its own split in front."""
    parts = {
        name: one_layer(corpus, None, f"Name the one to audit as {name} with --gold.")
        for name, corpus in splits.items()
    }
    documents: list[Document] = []
    meta: dict[Key, Mapping[str, Any]] = {}
    labels: dict[Key, Mapping[str, Any]] = {}
    links: dict[Key, tuple[Link, ...]] = {}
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
        meta |= {(doc + first, 0): value for (doc, _), value in part.annotation_meta.items()}
        labels |= {(doc + first, 0): value for (doc, _), value in part.document_labels.items()}
        links |= {(doc + first, 0): value for (doc, _), value in part.links.items()}
        coverage.append(
            [part.coverage.doc + first, part.coverage.layer, part.coverage.start, part.coverage.end]
        )
    return Corpus(
        tuple(documents),
        (Layer(LAYER),),
        SpanTable.concatenate(groups),
        Coverage(*np.concatenate(coverage, axis=1)),
        annotation_meta=meta,
        links=links,
        document_labels=labels,
        declared_schema=_schema([part.declared_schema for part in parts.values() if part.declared_schema]),
        notices=tuple(replace(one, layers=(LAYER,)) for part in parts.values() for one in part.notices),
        origins=tuple(origin for part in parts.values() for origin in part.origins),
    )


def _schema(schemas: Sequence[Schema]) -> Schema | None:
    """The first that declares labels, with the attributes that any declares."""
    if not schemas:
        return None
    attributes = pooled(one for schema in schemas for one in schema.attributes)
    return replace(min(schemas, key=lambda schema: schema.inferred), attributes=attributes)


def with_predictions(
    corpus: Corpus,
    paths: Sequence[Any],
    options: LoadOptions,
    progress: Progress,
    earlier: LabelHistory = NOTHING,
) -> Corpus:
    """`corpus` has been through `earlier` and then `options`; the predictions get the same labels."""
    both = attach(corpus, paths, "model", reading_options(options), progress, earlier)
    added = replace(both.select(layers=both.names()[len(corpus.layers) :]), notices=(), origins=())
    added = LabelHistory.of(options, corpus.declared_schema).on_added(added)
    return joined([replace(corpus, notices=both.notices, origins=both.origins), added])
