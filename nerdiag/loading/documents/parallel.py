"""The usual case among column files: all hold the very same documents, so nothing needs matching.

This gives the corpus that matching and landing would, without an object for each annotator and document.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nerdiag.corpus.corpus import Corpus, Key
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Layer, Ranges
from nerdiag.corpus.span_columns import SpanColumns
from nerdiag.corpus.span_table import SpanTable
from nerdiag.formats.common.batch import Batch, DocumentColumns, LayerColumns
from nerdiag.loading.alignment.letters import non_space
from nerdiag.loading.documents.pool import text_ids
from nerdiag.loading.files import ReadFile


@dataclass(frozen=True, eq=False)
class RawTags(Mapping[Key, Mapping[str, Any]]):
    """A corpus's `annotation_meta`, spelt out on demand, since most analyses never look at it."""

    work: Mapping[int, LayerColumns]
    tokens: Ranges

    @property
    def columns(self) -> int:
        return sum(len(work.levels) for work in self.work.values())

    def __getitem__(self, key: Key) -> Mapping[str, Any]:
        doc, layer = key
        if layer not in self.work or not 0 <= doc < len(self.tokens.bounds) - 1:
            raise KeyError(key)
        return self.work[layer].meta(doc, self.tokens)

    def __iter__(self) -> Iterator[Key]:
        return ((doc, layer) for layer in self.work for doc in range(len(self.tokens.bounds) - 1))

    def __len__(self) -> int:
        return len(self.work) * (len(self.tokens.bounds) - 1)


def parallel_corpus(files: Sequence[ReadFile], layers: Sequence[Layer]) -> tuple[Corpus, list[int]] | None:
    """The corpus, and how many spans each layer gave before repeats were pooled; or None if it is not so."""
    batches = [file.records for file in files if isinstance(file.records, Batch) and file.records.is_plain]
    if (
        len(batches) < len(files)
        or len({(b.documents, f.split) for b, f in zip(batches, files, strict=True)}) > 1
    ):
        return None
    position = {layer.name: index for index, layer in enumerate(layers)}
    work = {
        position[file.layers[own.annotator]]: own
        for file, batch in zip(files, batches, strict=True)
        for own in batch.work
    }
    columns, split = batches[0].documents, files[0].split
    if len(work) < sum(len(batch.work) for batch in batches) or not (ids := _ids(columns)):
        return None
    tables = [
        SpanTable.of_columns(level.spans, np.arange(len(ids)).repeat(np.diff(level.bounds)), layer)
        for layer, own in work.items()
        for level in own.levels
        if isinstance(level.spans, SpanColumns)
    ]
    corpus = Corpus(
        columns.named(ids, {"split": split} if split else {}),
        tuple(layers),
        SpanTable.concatenate(tables),
        Coverage.whole(np.array(list(map(len, columns.texts))), len(layers)),
        annotation_meta=RawTags(work, columns.tokens),
    )
    return corpus, [
        sum(int(level.bounds[-1]) for level in work[layer].levels) for layer in range(len(layers))
    ]


def _ids(columns: DocumentColumns) -> list[str] | None:
    """None where ids need care: a file may be named for its one document, and given ids may clash."""
    given = columns.given_ids
    if len(given) == 1:
        return None
    if not any(given):
        return text_ids(map(non_space, columns.texts))
    return given if all(given) and len(set(given)) == len(given) else None
