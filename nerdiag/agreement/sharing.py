"""Who has read the same text as whom, and the units in which that text is resampled."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from nerdiag.agreement.matching import distinct
from nerdiag.corpus.arrays import Ints, expand_ranges, group_bounds, pairs_within
from nerdiag.corpus.corpus import Corpus

MIN_DOCUMENTS = 20
UnitKind = Literal["document", "sentence"]


@dataclass(frozen=True, eq=False)
class Stretches:
    """Ordered ranges, each read in full by two or more layers: `(stretch, layer)`, sorted by both."""

    start: Ints
    end: Ints
    stretch: Ints
    layer: Ints

    @classmethod
    def of(cls, start: Ints, end: Ints, layer: Ints, cuts: Ints) -> "Stretches":
        """Divide the layers' ranges at each other's edges and at `cuts`, and keep the shared parts."""
        edges = np.concatenate((start, end, cuts))
        edges = distinct(edges, int(edges.max(initial=0)) + 1)[0]
        owner, piece = expand_ranges(edges.searchsorted(start), edges.searchsorted(end))
        shared = np.bincount(piece, minlength=len(edges)) > 1
        bound = int(layer.max(initial=0)) + 1
        keys = np.sort(((np.cumsum(shared) - 1)[piece] * bound + layer[owner])[shared[piece]])
        kept = np.flatnonzero(shared)
        return cls(edges[kept], edges[kept + 1], keys // bound, keys % bound)

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def readers(self) -> Ints:
        return np.bincount(self.stretch, minlength=len(self))

    def touched(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """Every (index of a given range, stretch) that share a position."""
        return expand_ranges(self.end.searchsorted(start, side="right"), self.start.searchsorted(end))


@dataclass(frozen=True, eq=False)
class Units:
    """What the bootstrap draws. Unit `number[i]` runs from `start[i]` of the corpus text to the next start.

    Numbers follow document ids, so that the order of the files does not change an interval.
    """

    kind: UnitKind
    start: Ints
    number: Ints

    def __len__(self) -> int:
        return len(self.start)

    def at(self, position: Ints) -> Ints:
        return self.number[np.maximum(self.start.searchsorted(position, side="right") - 1, 0)]


class Teams(NamedTuple):
    """A `group` is the documents with the same annotators. A team is those of them who read a stretch.

    Unless some read only parts of a document, each group has one team.
    """

    of_stretch: Ints
    members: list[tuple[int, ...]]
    group: Ints


@dataclass(frozen=True, eq=False)
class Sharing:
    """The shared text of a corpus, in offsets of `Corpus.text`, and the pairs `a < b` that share some."""

    corpus: Corpus
    stretches: Stretches
    doc: Ints
    a: Ints
    b: Ints
    pair_stretches: tuple[Ints, Ints]

    @classmethod
    def of(cls, corpus: Corpus) -> "Sharing":
        coverage, layers = corpus.coverage, max(len(corpus.layers), 1)
        shift = corpus.offsets[coverage.doc]
        # An empty document is read too: its newline stands in for it.
        end = coverage.end + (corpus.lengths[coverage.doc] == 0)
        stretches = Stretches.of(coverage.start + shift, end + shift, coverage.layer, corpus.offsets)
        first, second = pairs_within(stretches.stretch)
        keys, pair = distinct(stretches.layer[first] * layers + stretches.layer[second], layers**2)
        doc = corpus.offsets.searchsorted(stretches.start, side="right") - 1
        return cls(corpus, stretches, doc, keys // layers, keys % layers, (pair, stretches.stretch[first]))

    @property
    def pairs(self) -> int:
        return len(self.a)

    def pair_of(self, one: Ints, other: Ints) -> Ints:
        """The pair number of two layers that share text, in either order."""
        layers = len(self.corpus.layers)
        keys, wanted = self.a * layers + self.b, np.minimum(one, other) * layers + np.maximum(one, other)
        if layers**2 > len(wanted):
            return np.asarray(keys.searchsorted(wanted))
        return np.asarray(keys.searchsorted(np.arange(layers**2))[wanted])

    @cached_property
    def documents(self) -> Ints:
        """The documents in which two or more layers read the same text."""
        return np.unique(self.doc)

    @cached_property
    def pair_documents(self) -> tuple[Ints, Ints]:
        """The distinct (pair, document)."""
        (pair, stretch), size = self.pair_stretches, max(len(self.corpus.documents), 1)
        keys = distinct(pair * size + self.doc[stretch], self.pairs * size)[0]
        return keys // size, keys % size

    @cached_property
    def teams(self) -> Teams:
        layers, bounds = self.stretches.layer.tolist(), group_bounds(self.stretches.stretch, len(self.doc))
        readers = [tuple(layers[a:b]) for a, b in pairwise(bounds.tolist())]
        docs = self.doc.tolist()
        assigned: dict[int, frozenset[int]] = {}
        for doc, members in zip(docs, readers, strict=True):
            assigned[doc] = assigned.get(doc, frozenset()).union(members)
        groups: dict[frozenset[int], int] = {}
        numbers: dict[tuple[int, tuple[int, ...]], int] = {}
        team = [
            numbers.setdefault((groups.setdefault(assigned[doc], len(groups)), members), len(numbers))
            for doc, members in zip(docs, readers, strict=True)
        ]
        group = np.array([key[0] for key in numbers], dtype=np.int64)
        return Teams(np.array(team, dtype=np.int64), [key[1] for key in numbers], group)

    @cached_property
    def joined(self) -> tuple[Ints, Ints, Ints]:
        """With each team's stretches end to end: their starts and lengths, and each team's total length."""
        team, members, _ = self.teams
        length = np.minimum(self.stretches.end - self.stretches.start, self.corpus.lengths[self.doc])
        total = np.bincount(team, length, len(members)).astype(np.int64)
        order, start = np.argsort(team, kind="stable"), np.empty_like(length)
        start[order] = np.cumsum(length[order]) - length[order]
        return start - (np.cumsum(total) - total)[team], length, total

    def units(self, kind: UnitKind | None = None) -> Units:
        """The shared documents if there are enough of them, or else their shared sentences."""
        corpus = self.corpus
        kind = kind or ("document" if len(self.documents) >= MIN_DOCUMENTS else "sentence")
        start = corpus.offsets[self.documents]
        if kind == "sentence":
            start = self._sentence_starts()
        ids = [corpus.documents[doc].id for doc in (corpus.offsets.searchsorted(start, "right") - 1).tolist()]
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__), dtype=np.int64)
        return Units(kind, start, np.argsort(order))

    def _sentence_starts(self) -> Ints:
        """A document's first shared sentence also takes what lies before it."""
        sentences = self.corpus.sentences
        rows = np.unique(self.stretches.touched(sentences.start, sentences.end)[0])
        later = rows[1:][sentences.doc[rows[1:]] == sentences.doc[rows[:-1]]]
        return np.union1d(self.corpus.offsets[self.documents], sentences.start[later])
