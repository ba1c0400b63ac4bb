"""Carrying rejected annotations to the shared documents, with those that alignment itself cannot place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.segments import sentences_in
from nerdiag.corpus.span import Annotation, Link, Piece, Rejected, Span
from nerdiag.loading.alignment.letter_alignment import Stretch
from nerdiag.loading.alignment.span_transfer import SpanTransfer, TransferResult


@dataclass
class RejectionTransfer:
    """Moves one record's rejections. `doc` is the shared document that it is, or -1 if it is cut otherwise.

    A rejection in a sentence that the shared text lacks altogether is dropped, since nobody else read it.
    """

    document: Document
    doc: int
    mover: SpanTransfer

    def move(self, annotation: Annotation, moved: TransferResult) -> dict[int, list[Rejected]]:
        """The rejections by shared document. `moved` is what became of the annotation's spans."""
        found: dict[int, list[Rejected]] = defaultdict(list)
        for one in (*annotation.rejected, *self._newly_rejected(annotation, moved)):
            spans = [Span(piece.fragments, piece.label) for piece in one.pieces if piece.fragments]
            if one.kept:
                if landing := self.mover.place(spans[0]):
                    found[landing[0]].append(Rejected.of(landing[1], one.pieces[0].words, kept=True))
            elif (doc := self._document_of(spans)) is not None:
                found[doc].append(replace(one, pieces=tuple(self._moved(each, doc) for each in one.pieces)))
        return found

    def _newly_rejected(self, annotation: Annotation, moved: TransferResult) -> Iterator[Rejected]:
        """The spans and links that alignment dropped, or cut down to the words that the shared text has."""
        text = self.document.text
        yield from (Rejected.of(span, span.text_in(text)) for span in dict.fromkeys(moved.lost))
        ends = [one.span for link in annotation.links for one in link.arguments]
        for span in dict.fromkeys([*(span for span, _ in moved.reworded), *ends]):
            if not self._edges_match(span):
                yield Rejected.of(span, span.text_in(text), kept=True)
        yield from map(self._lost_link, moved.lost_links)

    def _lost_link(self, link: Link) -> Rejected:
        text = self.document.text
        pieces = (
            Piece(one.role, one.span.label, one.span.text_in(text), one.span.fragments, sound=True)
            for one in link.arguments
        )
        return Rejected(link.kind, link.label, tuple(pieces))

    def _document_of(self, spans: Sequence[Span]) -> int | None:
        if self.doc >= 0:
            return self.doc
        stretches, size = self.mover.stretches, len(self.document.text)
        start = min((span.start for span in spans), default=-1)
        if 0 <= start < size:
            end = min(max(start + 1, *(span.end for span in spans)), size)
            stretches = self._stretches(start, end) or self._stretches(*self._sentences_around(start, end))
        return stretches[-1 if start >= size else 0].doc if stretches else None

    def _moved(self, piece: Piece, doc: int) -> Piece:
        """The piece on a shared document.

        One that cannot be moved keeps the nearest letter, for its sentence.
        """
        if not piece.fragments:
            return piece
        landing = self.mover.place(Span(piece.fragments, piece.label)) if piece.sound else None
        if landing and landing[0] == doc:
            return piece._replace(fragments=landing[1].fragments)
        letter = self.mover.source.before(min(max(piece.fragments[0][0], 0), len(self.document.text)))
        own = [each for each in self.mover.stretches if each.doc == doc]
        if not own:
            return piece._replace(fragments=(), sound=False)
        near = next((each for each in own if each.stop > letter), own[-1])
        first = min(near.first + max(letter - near.start, 0), near.last - 1)
        return piece._replace(fragments=(self.mover.letters(doc).extent(first, first + 1),), sound=False)

    def _stretches(self, start: int, end: int) -> Sequence[Stretch]:
        before = self.mover.source.before
        return [self.mover.stretches[index] for index in self.mover.touching(before(start), before(end))]

    def _edges_match(self, span: Span) -> bool:
        """Whether the shared text has the first and last words. A mark that it lacks is no word."""
        letters = self.mover.source
        if not (touched := self._stretches(span.start, span.end)):
            return True
        head = letters.key[letters.before(span.start) : touched[0].start]
        tail = letters.key[touched[-1].stop : letters.before(span.end)]
        return not any(map(str.isalnum, head + tail))

    @cached_property
    def _sentences(self) -> Ints:
        return sentences_in(self.document)

    def _sentences_around(self, start: int, end: int) -> tuple[int, int]:
        own = self._sentences[(self._sentences[:, 1] > start) & (self._sentences[:, 0] < end)]
        return int(own.min(initial=start)), int(own.max(initial=end))
