"""What is scored: gold, the systems, and only the text that gold covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.bootstrap import MIN_DOCUMENTS
from nerdiag.analyses.evaluation.answer_terms import RECORD
from nerdiag.analyses.evaluation.comparison import (
    not_placed,
    outside_gold,
    scored_rejections,
    with_misquoted_rejected,
)
from nerdiag.analyses.evaluation.splits import on_predicted_splits
from nerdiag.core.messages import Message, named
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Rejected
from nerdiag.corpus.words import Words
from nerdiag.formats.common.quoted_entities import unplaced

GOLD = 0
NO_SENTENCE = -1


class Unplaced(NamedTuple):
    """A false positive with no place in the text. `near` is the position nearest to its offsets, if any."""

    doc: int
    layer: int
    text: str
    label: str
    near: int | None = None


@dataclass(frozen=True, eq=False)
class Scope:
    """Gold and the systems, cut down to the text that gold covers.

    In `corpus`, layer 0 is gold and system s is layer s + 1. Documents keep their positions, and `covered`
    marks those that gold read. Tokens and sentences come from gold alone, so that no system changes another's
    buckets. The *items* are the rows of `corpus.spans`, followed by the `unplaced` predictions.
    """

    corpus: Corpus
    covered: Mask
    unplaced: list[Unplaced]
    notices: list[Notice]

    @classmethod
    def of(cls, source: Corpus, gold: str, systems: Sequence[str]) -> "Scope":
        corpus, notices = with_misquoted_rejected(source.select(layers=[gold, *systems])), list[Notice]()
        corpus = on_predicted_splits(corpus, notices)
        covered = np.zeros(len(corpus.documents), dtype=np.bool_)
        covered[corpus.coverage.doc[corpus.coverage.layer == GOLD]] = True
        corpus = _segmented_by_gold(_within_gold(corpus, notices))
        notices += _skipped_documents(corpus, covered) + _foreign_labels(corpus)
        rejections = [each for each in scored_rejections(corpus) if each[2].kind == "entity"]
        unplaced = _unplaced(corpus, covered) + [_as_unplaced(corpus, *each) for each in rejections]
        return cls(corpus, covered, unplaced, notices + not_placed(corpus, rejections))

    @property
    def systems(self) -> list[str]:
        return self.corpus.names()[1:]

    @cached_property
    def unanswered(self) -> list[tuple[int, int]]:
        """The document and layer of each answer that could not be read at all."""
        return [
            (doc, layer)
            for (doc, layer), meta in self.corpus.annotation_meta.items()
            if self.covered[doc]
            and (
                meta.get("unparsed")
                or (isinstance(record := meta.get(RECORD), dict) and record.get("form") == "unreadable")
            )
        ]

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
    def item_label(self) -> Ints:
        """Items are the rows and then `unplaced`. For each, its position in `labels`."""
        position = {label: code for code, label in enumerate(self.labels)}
        return self._and_unplaced(self.label, (position[item.label] for item in self.unplaced))

    @cached_property
    def item_doc(self) -> Ints:
        return self._and_unplaced(self.corpus.spans.doc, (item.doc for item in self.unplaced))

    @cached_property
    def item_layer(self) -> Ints:
        return self._and_unplaced(self.corpus.spans.layer, (item.layer for item in self.unplaced))

    @cached_property
    def item_start(self) -> Ints:
        """Each item's position in the corpus text, which for want of offsets is its document's."""
        starts = (self.corpus.offsets[item.doc] + (item.near or 0) for item in self.unplaced)
        return self._and_unplaced(self.corpus.span_edges[0], starts)

    @cached_property
    def unplaced_sentence(self) -> Ints:
        """Each unplaced prediction's sentence: NO_SENTENCE if it has no offsets and there are several."""
        sentences, rows = self.corpus.sentences, slice(len(self.corpus.spans), None)
        held = np.diff(sentences.bounds)[self.item_doc[rows]]
        located = np.array([item.near is not None for item in self.unplaced], dtype=np.bool_)
        known = (held == 1) | (located & (held > 0))
        return np.where(known, sentences.holding(self.item_start[rows]), NO_SENTENCE)

    def _and_unplaced(self, rows: Ints, rest: Iterable[int]) -> Ints:
        return np.concatenate((rows, np.fromiter(rest, np.int64))) if self.unplaced else rows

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
        return "document" if self.covered.sum() >= MIN_DOCUMENTS or self.corpus.lacks_text else "sentence"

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
        """The unit of each item."""
        return self.unit_at(self.item_start)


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
        Unplaced(doc, layer, " ".join(part.words for part in stated.parts), stated.label, near)
        for (doc, layer), meta in corpus.annotation_meta.items()
        if isinstance(meta.get("unplaced"), list) and layer != GOLD and covered[doc]
        for stated, given in zip(unplaced(Annotation(meta=meta)), meta["unplaced"], strict=False)
        if stated.kind == "entity"
        for near in [_position(given.get("near"), int(corpus.lengths[doc]))]
    ]


def _position(given: object, length: int) -> int | None:
    return given if type(given) is int and 0 <= given < length else None


def _as_unplaced(corpus: Corpus, doc: int, layer: int, one: Rejected) -> Unplaced:
    piece = one.pieces[0]
    near = max(min(piece.fragments[0][0], int(corpus.lengths[doc]) - 1), 0) if piece.fragments else None
    return Unplaced(doc, layer, piece.words, one.label, near)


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
            ids = [
                quote(corpus.documents[doc].id, kind="document") for doc in np.flatnonzero(skipped).tolist()
            ]
            missed = int((skipped[corpus.spans.doc] & (corpus.spans.layer == GOLD)).sum())
            message = Message(
                "{} has no prediction for {} ({}). All {} there count as missed.",
                named(name),
                count(len(ids), "gold document"),
                listing(ids, 4),
                count(missed, "gold span"),
            )
            notices.append(Notice("warning", "documents-not-predicted", message))
    return notices


def _foreign_labels(corpus: Corpus) -> list[Notice]:
    spans, notices = corpus.spans, []
    known = set(np.flatnonzero(np.bincount(spans.label[spans.layer == GOLD])).tolist())
    for layer, name in enumerate(corpus.names()):
        used = np.flatnonzero(np.bincount(spans.label[spans.layer == layer])).tolist()
        if known and (foreign := [corpus.labels[code] for code in used if code not in known]):
            message = Message(
                "{} uses labels that gold never does: {}. If they are other names for gold's, give "
                "--map OLD=NEW.",
                named(name),
                listing(foreign),
            )
            notices.append(Notice("warning", "label-not-in-gold", message))
    return notices
