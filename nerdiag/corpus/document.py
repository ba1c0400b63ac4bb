"""Documents, the layers over them, and the files that both came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from nerdiag.corpus.arrays import Ints

Role = Literal["annotator", "gold", "model", "excluded"]
ROLES: tuple[Role, ...] = ("annotator", "gold", "model", "excluded")
LOCATING_FIELDS = ("split", "source", "image")
"""Metadata that locates a document. Any annotator's value serves, and none would be worse."""
FOREIGN_FIELDS = "foreign_fields"
"""In a layer's `meta`: the documents' metadata fields that hold what somebody else's file said."""


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    """A text. `tokens` and `sentences` are ordered (n, 2) offsets, present only if the source gave them.

    Known `meta` keys are `split`, `source` and `image`.
    """

    id: str
    text: str
    tokens: Ints | None = None
    sentences: Ints | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        # A frozen dataclass with slots is otherwise several times slower to unpickle.
        return Document, (self.id, self.text, self.tokens, self.sentences, self.meta)


@dataclass(frozen=True, eq=False)
class Ranges:
    """The tokens or sentences of many documents, as (n, 2) offsets, each within its own document.

    Document d has the rows `bounds[d]:bounds[d + 1]`.
    """

    offsets: Ints
    bounds: Ints

    def of_document(self, doc: int) -> Ints:
        return self.offsets[self.bounds[doc] : self.bounds[doc + 1]]

    def by_document(self) -> list[Ints]:
        return [self.offsets[first:stop] for first, stop in pairwise(self.bounds.tolist())]


class SegmentedDocuments(tuple[Document, ...]):
    """Documents that come with all their tokens and sentences in one array each, which saves joining them."""

    table: "DocumentTable"

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.table, "on_demand")


class DocumentsOnDemand(Sequence[Document]):
    """What `SegmentedDocuments` unpickle as: each is made when first asked for, since a window shows few."""

    def __init__(self, table: "DocumentTable") -> None:
        self.table = table
        self._made: dict[int, Document] = {}

    def __len__(self) -> int:
        return len(self.table.ids)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[doc] for doc in range(len(self))[index])
        if index in self._made:
            return self._made[index]
        table, doc = self.table, range(len(self))[index]
        edges = table.tokens.of_document(doc), table.sentences.of_document(doc)
        return self._made.setdefault(doc, Document(table.ids[doc], table.texts[doc], *edges, table.meta[doc]))

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.table, "on_demand")


@dataclass(frozen=True, eq=False)
class DocumentTable:
    """Documents as columns, which pickle ten times as fast as two small arrays for each document."""

    ids: Sequence[str]
    texts: Sequence[str]
    tokens: Ranges
    sentences: Ranges
    meta: Sequence[Mapping[str, Any]]

    @cached_property
    def documents(self) -> SegmentedDocuments:
        edges = self.tokens.by_document(), self.sentences.by_document()
        documents = SegmentedDocuments(map(Document, self.ids, self.texts, *edges, self.meta))
        documents.table = self
        return documents

    @cached_property
    def on_demand(self) -> DocumentsOnDemand:
        return DocumentsOnDemand(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return DocumentTable, (self.ids, self.texts, self.tokens, self.sentences, self.meta)


def table_behind(documents: Sequence[Document]) -> DocumentTable | None:
    """The columns that these documents were made from, if there are any."""
    return documents.table if isinstance(documents, SegmentedDocuments | DocumentsOnDemand) else None


def ids_of(documents: Sequence[Document]) -> Sequence[str]:
    return table.ids if (table := table_behind(documents)) else [document.id for document in documents]


def texts_of(documents: Sequence[Document]) -> Sequence[str]:
    return table.texts if (table := table_behind(documents)) else [document.text for document in documents]


@dataclass(frozen=True, slots=True)
class Layer:
    """One annotator, model or gold standard. Only annotators count in agreement and in sites."""

    name: str
    role: Role = "annotator"
    meta: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Origin:
    """An input file, as reports cite it. `unread` names the columns or fields that the corpus lacks.

    `setup` says how the tool's project was set up, in the terms of its format, whose writer then fits it.
    """

    path: str
    format: str
    sha256: str
    unread: tuple[str, ...] = field(default=(), compare=False)
    setup: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
