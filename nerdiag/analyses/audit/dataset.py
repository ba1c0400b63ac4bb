"""One layer as the checks see it, with the tables that several of them need."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from nerdiag.analyses.audit.settings import Thresholds
from nerdiag.analyses.audit.tables.blanks import NO_STRETCH, Blanks
from nerdiag.analyses.audit.tables.label_doubts import LabelDoubts
from nerdiag.analyses.audit.tables.leaks import Leaks
from nerdiag.analyses.audit.tables.misses import Misses
from nerdiag.analyses.audit.tables.near_leaks import NearLeak, near_leaks
from nerdiag.analyses.audit.tables.occurrences import Occurrences
from nerdiag.analyses.audit.tables.sentences import Sentences
from nerdiag.analyses.audit.tables.structure import Structure
from nerdiag.analyses.audit.tables.word_cuts import Cut, word_cuts
from nerdiag.analyses.evaluation.spans.attributes import Training, attribute_values
from nerdiag.core.messages import free_text
from nerdiag.corpus.arrays import Floats, Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.segments import Segments
from nerdiag.corpus.span import Link, Span
from nerdiag.corpus.words import Words, numbered

TRAIN, DEV, TEST = SPLITS = ("train", "dev", "test")
_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(("val", "valid", "validation"), DEV)


@dataclass(frozen=True, slots=True)
class Location:
    """Where a check found something. `spans` are those concerned, and `fix` would replace them.

    A fault that shows only in a file has `file` and `line`, and no document. `other` is a place that
    the note ends by naming, so that its file and line can be added.
    """

    layer: str
    document: str | None
    start: int
    end: int
    note: str
    spans: tuple[Span, ...] = ()
    fix: tuple[Span, ...] | None = None
    file: str | None = None
    line: int | None = None
    other: "Location | None" = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """`corpus` has one layer, and only the documents which that layer covers."""

    corpus: Corpus
    thresholds: Thresholds = field(default_factory=Thresholds)
    tokenizer: str | None = None

    @classmethod
    def of(
        cls, corpus: Corpus, layer: str, thresholds: Thresholds | None = None, tokenizer: str | None = None
    ) -> "Dataset":
        docs, layers = corpus.coverage.assignments
        covered = docs[layers == corpus.layer_index(layer)].tolist()
        whole = len(covered) == len(corpus.documents)
        # What was repaired in a model's output is no fault of the dataset.
        others = {*corpus.names("model"), *corpus.names("excluded")}
        if others and layer not in others:
            kept = (one for one in corpus.notices if not one.layers or not others.issuperset(one.layers))
            corpus = replace(corpus, notices=tuple(kept))
        return cls(
            corpus.select(layers=[layer], documents=None if whole else covered),
            thresholds or Thresholds(),
            tokenizer,
        )

    @property
    def name(self) -> str:
        return self.corpus.layers[0].name

    def __getstate__(self) -> dict[str, object]:
        # The tables are many times the size of the rest, and can be made again.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def words(self) -> Words:
        return Words.of(self.corpus)

    @cached_property
    def structure(self) -> Structure:
        return Structure.of(self.corpus)

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(self.words, self.thresholds.near_duplicate)

    @cached_property
    def strings(self) -> tuple[Ints, list[str]]:
        """Each span's index among the distinct, case-sensitive mention strings, and those."""
        return numbered(self.corpus.span_texts)

    @cached_property
    def unmarked(self) -> Occurrences:
        return Occurrences.of(self.words, *self.strings, self.blanks.stretch != NO_STRETCH)

    @cached_property
    def misses(self) -> Misses:
        return Misses.of(self.unmarked, self.strings[0], self.thresholds.marked_share)

    @cached_property
    def blanks(self) -> Blanks:
        return Blanks.of(self.words, self.read_sentences, self.sentence_split, *self.strings)

    @cached_property
    def label_doubts(self) -> LabelDoubts:
        return LabelDoubts.of(self.sentences, self.structure, *self.strings)

    @cached_property
    def leaks(self) -> Leaks:
        return Leaks.of(self.sentences, self.splits)

    @cached_property
    def near_leaks(self) -> list[NearLeak]:
        return near_leaks(self.sentences, self.splits)

    @cached_property
    def word_cuts(self) -> list[Cut]:
        return word_cuts(self.corpus)

    @cached_property
    def splits(self) -> dict[str, Mask]:
        """The documents of each split that the data has, train, dev and test first."""
        groups = self.groups("split")
        return {name: groups[name] for name in SPLITS if name in groups} | groups

    def groups(self, key: str) -> dict[str, Mask]:
        """The documents for each value of a metadata field."""
        given = (document.meta.get(key) for document in self.corpus.documents)
        values = ("" if value is None else str(value) for value in given)
        code, names = numbered(
            _SPLIT_NAMES.get(value.lower(), value) if key == "split" else value for value in values
        )
        return {name: code == number for number, name in enumerate(names) if name}

    @property
    def held_out(self) -> dict[str, Mask]:
        """The splits other than train, if there is one called train."""
        return {name: docs for name, docs in self.splits.items() if name != TRAIN and TRAIN in self.splits}

    @cached_property
    def attributes(self) -> dict[str, Floats]:
        training = Training.of(self.words, self.splits[TRAIN]) if TRAIN in self.splits else None
        return attribute_values(self.words, np.ones(len(self.corpus.spans), dtype=np.bool_), training)

    @cached_property
    def read_sentences(self) -> Mask:
        """Whether the layer covers the whole of each sentence."""
        return self._read(self.corpus.sentences)

    @cached_property
    def read_tokens(self) -> Mask:
        """Whether the layer covers each token. Only a sentence that was not read in full needs a look."""
        if self.read_sentences.all():
            return np.ones(len(self.corpus.tokens), dtype=np.bool_)
        return self._read(self.corpus.tokens)

    def _read(self, rows: Segments) -> Mask:
        shift = self.corpus.offsets[rows.doc]
        read, _ = self.corpus.coverage.covering(rows.doc, rows.start - shift, rows.end - shift)
        return np.bincount(read, minlength=len(rows)) > 0

    @property
    def sentence_split(self) -> Ints:
        split = np.zeros(len(self.corpus.documents), dtype=np.int64)
        for number, docs in enumerate(self.splits.values(), 1):
            split[docs] = number
        return split[self.corpus.sentences.doc]

    def repeats(self, key: Ints) -> Mask:
        """The sentences whose `key` an earlier sentence of the same split also has."""
        repeated = np.ones(len(key), dtype=np.bool_)
        repeated[np.unique(self.sentence_split * len(key) + key, return_index=True)[1]] = False
        return repeated

    def sentence_text(self, sentence: int) -> str:
        return self.corpus.text[self.corpus.sentences.start[sentence] : self.corpus.sentences.end[sentence]]

    def text_of(self, row: int) -> str:
        return self.corpus.documents[int(self.corpus.spans.doc[row])].text

    def at_span(self, row: int, note: str, fix: Iterable[Span] | None = None) -> Location:
        span, document = self.corpus.spans.span(row), self.corpus.documents[self.corpus.spans.doc[row]]
        return Location(
            self.name, document.id, span.start, span.end, note, (span,), None if fix is None else tuple(fix)
        )

    def relabelled(self, row: int, note: str, label: str | None) -> Location:
        """At a span, with another label as the fix if there is a clear one."""
        return self.at_span(
            row, note, None if label is None else [replace(self.corpus.spans.span(row), label=label)]
        )

    def at_range(self, start: int, end: int, note: str, missing_label: str | None = None) -> Location:
        """At a range of the corpus text, with a new span as the fix if a label is given."""
        doc = int(self.corpus.offsets.searchsorted(start, side="right")) - 1
        start, end = (int(edge - self.corpus.offsets[doc]) for edge in (start, end))
        fix = None if missing_label is None else (Span.at(start, end, missing_label),)
        return Location(self.name, self.corpus.documents[doc].id, start, end, note, (), fix)

    def at_sentence(self, sentence: int, note: str) -> Location:
        return self.at_range(self.corpus.sentences.start[sentence], self.corpus.sentences.end[sentence], note)

    def at_link(self, doc: int, link: Link, note: str) -> Location:
        return Location(self.name, self.corpus.documents[doc].id, *link.extent, note)

    def at_document(self, doc: int, note: str) -> Location:
        return Location(self.name, self.corpus.documents[doc].id, 0, 0, note)

    def at_notices(self, *codes: str) -> list[Location]:
        """Where loading reported one of these, in any layer. A file that layers share names none."""
        found = (notice for notice in self.corpus.notices if notice.code in codes)
        return [
            Location(layer, None, 0, 0, free_text(notice.message), file=notice.file, line=notice.line)
            for notice in found
            for layer in [notice.layers[0] if len(set(notice.layers)) == 1 else ""]
        ]
