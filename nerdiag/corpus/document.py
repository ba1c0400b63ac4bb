"""Documents, the layers over them, and the files that both came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from nerdiag.corpus.arrays import Ints

Role = Literal["annotator", "gold", "model", "excluded"]
ROLES: tuple[Role, ...] = ("annotator", "gold", "model", "excluded")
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

    def by_document(self) -> list[Ints]:
        return [self.offsets[first:stop] for first, stop in pairwise(self.bounds.tolist())]


class SegmentedDocuments(tuple[Document, ...]):
    """Documents that come with all their tokens and sentences in one array each, which saves joining them."""

    tokens: Ranges
    sentences: Ranges

    @classmethod
    def of(
        cls,
        ids: Sequence[str],
        texts: Sequence[str],
        tokens: Ranges,
        sentences: Ranges,
        meta: Sequence[Mapping[str, Any]],
    ) -> "SegmentedDocuments":
        documents = cls(map(Document, ids, texts, tokens.by_document(), sentences.by_document(), meta))
        documents.tokens, documents.sentences = tokens, sentences
        return documents

    def __reduce__(self) -> tuple[Any, ...]:
        # As columns: two small arrays for each document take ten times as long to pickle.
        ids, texts, meta = ([getattr(document, name) for document in self] for name in ("id", "text", "meta"))
        return self.of, (ids, texts, self.tokens, self.sentences, meta)


@dataclass(frozen=True, slots=True)
class Layer:
    """One annotator, model or gold standard. Only annotators count in agreement and in sites."""

    name: str
    role: Role = "annotator"
    meta: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Origin:
    """An input file, as reports cite it."""

    path: str
    format: str
    sha256: str
