"""Where each record lies in the corpus, and the way there and back for a span."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.corpus.stand_ins import is_stand_in, known_words
from nerdiag.formats.common.contract import Record
from nerdiag.formats.common.offsets import RawSpan, place
from nerdiag.loading.alignment.letter_alignment import Stretch, align
from nerdiag.loading.alignment.span_transfer import SpanTransfer
from nerdiag.loading.documents.pool import IncomingRecord, Pool
from nerdiag.loading.files import ReadFile


@dataclass(eq=False)
class PlacedRecord:
    """The record at `index` in its file. `doc_at` leads from the pool's documents to the corpus's."""

    file: ReadFile
    index: int
    item: IncomingRecord
    pool: Pool
    doc_at: Mapping[int, int]
    _backwards: dict[int, SpanTransfer] = field(default_factory=dict)

    @property
    def record(self) -> Record:
        return self.file.records[self.index]

    @cached_property
    def is_same_text(self) -> bool:
        item = self.item
        return item.doc >= 0 and item.document.text == self.pool.docs[item.doc].document.text

    @cached_property
    def _stretches(self) -> Sequence[Stretch]:
        item = self.item
        if item.stretches or item.doc < 0:
            return item.stretches
        source = self.pool.letters_of(item.document.text)
        return [one._replace(doc=item.doc) for one in align(source, self.pool.letters(item.doc))]

    @cached_property
    def docs(self) -> dict[int, int]:
        """For each document of the corpus that it reaches, the same in the pool."""
        reached = [self.item.doc] if self.is_same_text else [one.doc for one in self._stretches]
        return {self.doc_at[doc]: doc for doc in reached}

    @cached_property
    def _forwards(self) -> SpanTransfer:
        return SpanTransfer(self.pool.letters_of(self.item.document.text), self._stretches, self.pool.letters)

    def there(self, span: Span) -> tuple[int, Span] | None:
        """The document of the corpus, and the span on it; or None if it has no place."""
        own, text = self.record.document.text, self.item.document.text
        if own is not text and is_stand_in(own) and not is_stand_in(text):
            raw = RawSpan(span, known_words(own, span.fragments))
            if not (found := place(replace(self.file.reading, notices=[]), text, [raw])[0]):
                return None
            span = found
        landing = (self.item.doc, span) if self.is_same_text else self._forwards.place(span)
        if landing is None:
            return None
        return self.doc_at[landing[0]], landing[1].joined(self.pool.docs[landing[0]].document.text)

    def back(self, doc: int, span: Span) -> Span | None:
        """The span on the record's own text that reads as this one, if there is any."""
        if self.is_same_text:
            return span
        landing = self._backward(doc).place(span)
        if landing is None or (again := self.there(landing[1])) is None:
            return None
        text = self.pool.docs[self.docs[doc]].document.text
        return landing[1] if (again[0], again[1].trimmed(text)) == (doc, span.trimmed(text)) else None

    def ranges_back(self, doc: int, ranges: Sequence[Fragment] | None) -> Sequence[Fragment] | None:
        """The same for the text that a layer covers. None is all of it."""
        if self.is_same_text:
            return ranges
        moved = self._backward(doc).move(Annotation(covered=ranges)).annotations
        return moved[0].covered if moved else []

    def _backward(self, doc: int) -> SpanTransfer:
        if doc not in self._backwards:
            shared, own = self.docs[doc], self.pool.letters_of(self.item.document.text)
            turned = sorted(
                Stretch(one.first, one.last, one.start, one.stop, one.exact, 0)
                for one in self._stretches
                if one.doc == shared
            )
            self._backwards[doc] = SpanTransfer(self.pool.letters(shared), turned, lambda _: own)
        return self._backwards[doc]


def by_document(
    items: Iterable[IncomingRecord], pool: Pool, doc_at: Mapping[int, int]
) -> dict[int, list[PlacedRecord]]:
    """The records that reach each document of the corpus, in the order of the files. Newer work is last."""
    placed: dict[int, list[PlacedRecord]] = defaultdict(list)
    first: dict[ReadFile, int] = {}
    for item in sorted(items, key=lambda item: item.position):
        index = item.position - first.setdefault(item.file, item.position)
        record = PlacedRecord(item.file, index, item, pool, doc_at)
        for doc in record.docs:
            placed[doc].append(record)
    return {doc: sorted(own, key=lambda one: one.item.turn) for doc, own in placed.items()}
