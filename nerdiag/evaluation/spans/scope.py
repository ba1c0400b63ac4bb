"""What is scored: gold, the systems, and only the text that gold covers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nerdiag.base.notices import Notice
from nerdiag.base.wording import count, listing, quote
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.words import Words
from nerdiag.evaluation.comparing import DOCUMENTS_TO_RESAMPLE, outside_gold
from nerdiag.formats.stated import unplaced

GOLD = 0


class Unplaced(NamedTuple):
    doc: int
    layer: int
    text: str
    label: str


@dataclass(frozen=True, eq=False)
class Scope:
    """In `corpus`, layer 0 is gold and system s is layer s + 1. Documents keep their positions.

    Its tokens and sentences come from gold alone, so that no system changes another's buckets.
    """

    corpus: Corpus
    covered: Mask
    unplaced: list[Unplaced]
    notices: list[Notice]

    @classmethod
    def of(cls, source: Corpus, gold: str, systems: Sequence[str]) -> "Scope":
        corpus, notices = source.select(layers=[gold, *systems]), list[Notice]()
        covered = np.zeros(len(corpus.documents), dtype=np.bool_)
        covered[corpus.coverage.doc[corpus.coverage.layer == GOLD]] = True
        corpus = _segmented_by_gold(_within_gold(corpus, notices))
        notices += _skipped_documents(corpus, covered) + _foreign_labels(corpus)
        return cls(corpus, covered, _unplaced(corpus, covered), notices)

    @property
    def systems(self) -> list[str]:
        return self.corpus.names()[1:]

    @cached_property
    def labels(self) -> list[str]:
        return sorted({*self.corpus.labels, *(item.label for item in self.unplaced)})

    @cached_property
    def label(self) -> Ints:
        """For each row, its position in `labels`."""
        position = {label: code for code, label in enumerate(self.labels)}
        codes = np.array([position[label] for label in self.corpus.labels], dtype=np.int64)
        return codes.take(self.corpus.spans.label)

    @cached_property
    def is_gold(self) -> Mask:
        return np.equal(self.corpus.spans.layer, GOLD)

    @cached_property
    def in_gold(self) -> Mask:
        """Whether gold has each row's span."""
        identity = self.corpus.spans.identity
        return np.bincount(identity[self.is_gold], minlength=len(identity))[identity] > 0

    @cached_property
    def positions(self) -> Words:
        """Spans and sentences as ranges of tokens, without the cost of looking at the words."""
        return Words(self.corpus, np.zeros(len(self.corpus.tokens), dtype=np.int64), [""])

    @cached_property
    def unit_name(self) -> str:
        return "document" if self.covered.sum() >= DOCUMENTS_TO_RESAMPLE else "sentence"

    @cached_property
    def _unit_of(self) -> Ints:
        counted = self.covered if self.unit_name == "document" else self.covered[self.corpus.sentences.doc]
        unit: Ints = np.maximum(np.cumsum(counted) - 1, 0)
        return unit

    @property
    def units(self) -> int:
        """How many documents or sentences the bootstrap draws from."""
        return int(self._unit_of.max(initial=0)) + 1

    def unit_at(self, position: Ints) -> Ints:
        """The unit at each position of the corpus text."""
        if self.unit_name == "document":
            return self._unit_of[self.corpus.offsets.searchsorted(position, side="right") - 1]
        if not len(self._unit_of):
            return np.zeros_like(position)
        return self._unit_of[self.corpus.sentences.holding(position)]

    @cached_property
    def unit(self) -> Ints:
        """The unit of each row."""
        return self.unit_at(self.corpus.span_edges[0])


def is_all_covered(corpus: Corpus) -> bool:
    """Whether gold has read every document from end to end."""
    coverage = corpus.coverage
    whole = (coverage.layer == GOLD) & (coverage.start == 0) & (coverage.end == corpus.lengths[coverage.doc])
    return int(whole.sum()) == len(corpus.documents)


def covered_by_gold(corpus: Corpus, doc: Ints, start: Ints, end: Ints) -> Mask:
    """Whether gold has read the whole of each range of a document."""
    coverage = corpus.coverage.take(corpus.coverage.layer == GOLD)
    inside = np.zeros(len(doc), dtype=np.bool_)
    if len(coverage):
        inside[coverage.covering(doc, start, end)[0]] = True
    return inside


def _unplaced(corpus: Corpus, covered: Mask) -> list[Unplaced]:
    """The entities that systems named but that are not in the text."""
    return [
        Unplaced(doc, layer, " ".join(part.words for part in stated.parts), stated.label)
        for (doc, layer), meta in corpus.annotation_meta.items()
        if "unplaced" in meta and layer != GOLD and covered[doc]
        for stated in unplaced(Annotation(meta=meta))
        if stated.kind == "entity"
    ]


def _within_gold(corpus: Corpus, notices: list[Notice]) -> Corpus:
    if is_all_covered(corpus):
        return corpus
    spans = corpus.spans
    kept = (spans.layer == GOLD) | covered_by_gold(corpus, spans.doc, spans.start, spans.end)
    outside = np.bincount(spans.layer[~kept]).tolist()
    notices += [
        outside_gold(corpus.layers[n].name, number, "span") for n, number in enumerate(outside) if number
    ]
    return corpus if kept.all() else replace(corpus, spans=spans.take(kept).normalised())


def _segmented_by_gold(corpus: Corpus) -> Corpus:
    if all(doc.tokens is not None and doc.sentences is not None for doc in corpus.documents):
        return corpus
    gold = replace(corpus, spans=corpus.spans.take(corpus.spans.layer == GOLD))
    documents = tuple(
        replace(document, tokens=gold.tokens.in_document(doc), sentences=gold.sentences.in_document(doc))
        for doc, document in enumerate(corpus.documents)
    )
    return replace(corpus, documents=documents)


def _skipped_documents(corpus: Corpus, covered: Mask) -> list[Notice]:
    docs, layers = corpus.coverage.assignments
    notices = []
    for layer, name in enumerate(corpus.names()):
        skipped = covered.copy()
        skipped[docs[layers == layer]] = False
        if skipped.any():
            ids = [quote(corpus.documents[doc].id) for doc in np.flatnonzero(skipped).tolist()]
            missed = int((skipped[corpus.spans.doc] & (corpus.spans.layer == GOLD)).sum())
            message = (
                f"{name} has no prediction for {count(len(ids), 'gold document')} ({listing(ids, 4)}). "
                f"All {count(missed, 'gold span')} there count as missed."
            )
            notices.append(Notice("warning", "documents-not-predicted", message))
    return notices


def _foreign_labels(corpus: Corpus) -> list[Notice]:
    spans, notices = corpus.spans, []
    known = set(np.flatnonzero(np.bincount(spans.label[spans.layer == GOLD])).tolist())
    for layer, name in enumerate(corpus.names()):
        used = np.flatnonzero(np.bincount(spans.label[spans.layer == layer])).tolist()
        if known and (foreign := [corpus.labels[code] for code in used if code not in known]):
            message = (
                f"{name} uses labels that gold never does: {listing(foreign)}. "
                "If they are other names for gold's, give --map OLD=NEW."
            )
            notices.append(Notice("warning", "label-not-in-gold", message))
    return notices
