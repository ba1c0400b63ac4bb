"""What is scored: gold, the systems, and only the text that gold covers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nerdiag.base.errors import InputError
from nerdiag.base.notices import Notice
from nerdiag.base.wording import count, listing, quote
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.words import Words
from nerdiag.formats.stated import unplaced

GOLD = 0

_DOCUMENTS_TO_RESAMPLE = 20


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
        if not systems:
            raise InputError(
                "There is no system to score. Give a file of predictions, or name a layer with --model NAME.",
                code="no-systems",
            )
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
        return "document" if self.covered.sum() >= _DOCUMENTS_TO_RESAMPLE else "sentence"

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


def covered_by_gold(corpus: Corpus, doc: Ints, start: Ints, end: Ints) -> Mask:
    """Whether gold has read the whole of each range of a document."""
    coverage = corpus.coverage.take(corpus.coverage.layer == GOLD)
    whole = (coverage.start == 0) & (coverage.end == corpus.lengths[coverage.doc])
    if whole.sum() == len(corpus.documents):
        return np.ones(len(doc), dtype=np.bool_)
    inside = np.zeros(len(doc), dtype=np.bool_)
    if len(coverage):
        inside[coverage.covering(doc, start, end)[0]] = True
    return inside


def _unplaced(corpus: Corpus, covered: Mask) -> list[Unplaced]:
    """The entities that systems named but that are not in the text."""
    found = []
    for (doc, layer), meta in corpus.annotation_meta.items():
        if "unplaced" in meta and layer != GOLD and covered[doc]:
            try:
                entities = [each for each in unplaced(Annotation(meta=meta)) if each.kind == "entity"]
                found += [Unplaced(doc, layer, str(e.parts[0].words), str(e.label)) for e in entities]
            except (TypeError, KeyError, IndexError, ValueError) as error:
                raise InputError(
                    f"The field 'unplaced' of {corpus.layers[layer].name} in document "
                    f"{quote(corpus.documents[doc].id)} is not as nerdiag writes it. Remove or rename it.",
                    code="bad-meta",
                ) from error
    return found


def _within_gold(corpus: Corpus, notices: list[Notice]) -> Corpus:
    spans = corpus.spans
    kept = (spans.layer == GOLD) | covered_by_gold(corpus, spans.doc, spans.start, spans.end)
    for layer, outside in enumerate(np.bincount(spans.layer[~kept]).tolist()):
        if outside:
            message = (
                f"{corpus.layers[layer].name} has {count(outside, 'span')} in text that gold does not "
                "cover. These were not scored."
            )
            notices.append(Notice("info", "outside-gold", message))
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
    known = set(np.unique(spans.label[spans.layer == GOLD]).tolist())
    for layer, name in enumerate(corpus.names()):
        used = np.flatnonzero(np.bincount(spans.label[spans.layer == layer])).tolist()
        if known and (foreign := [corpus.labels[code] for code in used if code not in known]):
            message = (
                f"{name} uses labels that gold never does: {listing(foreign)}. "
                "If they are other names for gold's, give --map OLD=NEW."
            )
            notices.append(Notice("warning", "label-not-in-gold", message))
    return notices
