"""A whole file's records as columns. They become objects only for code that looks at them one by one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document, DocumentTable, Ranges, Role, SegmentedDocuments
from nerdiag.corpus.span import Annotation, Fragment, Rejected, Span
from nerdiag.corpus.span_columns import SpanColumns, SpanRows
from nerdiag.formats.common.contract import Entry, Record


@dataclass(frozen=True, eq=False)
class DocumentColumns:
    """The documents of a column file. Files with the same tokens share one of these.

    `ids` and `meta` are by position, for the documents that have any.
    """

    texts: list[str]
    tokens: Ranges
    sentences: Ranges
    ids: Mapping[int, str]
    meta: Mapping[int, Mapping[str, Any]]

    def named(self, ids: Sequence[str], more_meta: Mapping[str, Any]) -> SegmentedDocuments:
        """The documents under these ids, each with `more_meta` added to its metadata."""
        meta = [more_meta] * len(ids)
        for doc, own in self.meta.items():
            meta[doc] = {**own, **more_meta}
        return DocumentTable(ids, self.texts, self.tokens, self.sentences, meta).documents

    @property
    def given_ids(self) -> list[str]:
        return [self.ids.get(doc, "") for doc in range(len(self.texts))]

    @cached_property
    def as_given(self) -> Sequence[Document]:
        return self.named(self.given_ids, {})


@dataclass(frozen=True, eq=False)
class TagLevel:
    """One tag column: its spans in order, and its tags as written, of which token t has `names[codes[t]]`."""

    spans: SpanColumns | list[Span]
    bounds: Ints
    codes: NDArray[np.integer]
    names: NDArray[np.object_]

    def spans_by_document(self) -> list[Sequence[Span]]:
        spans, rows = self.spans, pairwise(self.bounds.tolist())
        if isinstance(spans, SpanColumns):
            return [SpanRows(spans, first, stop) for first, stop in rows]
        return [spans[first:stop] for first, stop in rows]


@dataclass(frozen=True, eq=False)
class LayerColumns:
    """One person's or system's columns. `partial` has what they read of each document not read in full.

    `lines` has the line of each token.
    """

    annotator: str | None
    role: Role | None
    levels: list[TagLevel]
    partial: Mapping[int, list[Fragment]]
    rejected: Mapping[int, list[Rejected]] = field(default_factory=dict)
    lines: NDArray[np.integer] | None = None

    def meta(self, doc: int, tokens: Ranges) -> dict[str, Any]:
        rows = slice(tokens.bounds[doc], tokens.bounds[doc + 1])
        return {"tags": [" ".join(level.names.take(level.codes[rows]).tolist()) for level in self.levels]}

    def lines_in(self, doc: int, tokens: Ranges) -> Entry:
        """An entry without spans, which knows the lines of a document's tokens."""
        return _TaggedEntry(Annotation(meta=_MetaOnDemand(self, doc, tokens)))

    def entries(self, tokens: Ranges) -> Iterator[tuple[int, Entry]]:
        levels = zip(*(level.spans_by_document() for level in self.levels), strict=True)
        for doc, own in enumerate(levels):
            if (covered := self.partial.get(doc)) != []:
                spans = own[0] if len(own) == 1 else [span for level in own for span in level]
                annotation = Annotation(
                    spans, (), covered, _MetaOnDemand(self, doc, tokens), self.rejected.get(doc, ())
                )
                yield doc, _TaggedEntry(annotation, self.annotator, self.role)


class _TaggedEntry(Entry):
    """An entry whose lines are looked up on demand, through the columns that its tags come from."""

    __slots__ = ()

    def line_of(self, span: Span) -> int | None:
        tags = self.annotation.meta
        if not isinstance(tags, _MetaOnDemand) or tags.work.lines is None:
            return self.line
        first, stop = tags.tokens.bounds[tags.doc : tags.doc + 2]
        token = first + tags.tokens.offsets[first:stop, 1].searchsorted(span.start, "right")
        return int(tags.work.lines[min(token, stop - 1)])


@dataclass(eq=False, slots=True)
class _MetaOnDemand(Mapping[str, Any]):
    """An annotation's tags as written, spelt out only when asked for: most analyses never look."""

    work: LayerColumns
    doc: int
    tokens: Ranges

    def __getitem__(self, key: str) -> Any:
        if key != "tags":
            raise KeyError(key)
        return self.work.meta(self.doc, self.tokens)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(["tags"])

    def __len__(self) -> int:
        return 1


@dataclass(frozen=True, eq=False)
class Batch(Sequence[Record]):
    """The records of a column file: its documents, the line on which each starts, and each layer's work."""

    documents: DocumentColumns
    lines: Ints
    work: list[LayerColumns]

    @property
    def is_plain(self) -> bool:
        """Whether everyone read everything, nothing was rejected, and every span is contiguous."""
        return not any(work.partial or work.rejected for work in self.work) and all(
            isinstance(level.spans, SpanColumns) for work in self.work for level in work.levels
        )

    @cached_property
    def _records(self) -> list[Record]:
        entries: list[list[Entry]] = [[] for _ in self.lines]
        for work in self.work:
            for doc, entry in work.entries(self.documents.tokens):
                entries[doc].append(entry)
        return list(map(Record, self.documents.as_given, entries, self.lines.tolist()))

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    @overload
    def __getitem__(self, index: int) -> Record: ...

    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...

    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        return self._records[index]
