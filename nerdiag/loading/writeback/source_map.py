"""The file and line on which each part of a corpus stands."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer, ids_of, texts_of
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.batch import Batch
from nerdiag.formats.common.contract import Entry, Record
from nerdiag.loading.assembly import WITNESS, Landing, assemble
from nerdiag.loading.documents.pool import IncomingRecord
from nerdiag.loading.files import ReadFile
from nerdiag.loading.load import read_planned
from nerdiag.loading.writeback.originals import Originals, refuse_changed, with_companions
from nerdiag.loading.writeback.places import PlacedRecord

Place = tuple[str, int | None]
"""A file as messages show it, and a line from 1. A file without lines, such as Parquet, may have none."""

_SpanLines = Mapping[tuple[Fragment, ...], Mapping[str, int]]


class _Piece(NamedTuple):
    """What is kept of one entry. `lines` are those of its spans, or an entry whose rows have lines.

    `text_file` holds the text alone. `aligned` is a record whose text is not the document's, and `extent`
    the part of the document that it has.
    """

    layer: str
    file: str
    line: int | None
    lines: Entry | _SpanLines | None = None
    text_file: str | None = None
    aligned: PlacedRecord | None = None
    extent: Fragment | None = None


class SourceMap:
    """Leads from documents to records. It keeps far less than the files that were read."""

    def __init__(self) -> None:
        self._ids: Sequence[str] = ()
        self._texts: Sequence[str] = ()
        self._pieces: dict[int, list[_Piece]] = {}
        self._parallel: list[tuple[str, Batch, Mapping[str | None, str]]] = []
        self._found_as: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._ids)

    @classmethod
    @contextmanager
    def of_loading(cls) -> Iterator["SourceMap"]:
        """The map of the corpus that is loaded in this block, which spares a second reading."""
        made = cls()
        token = WITNESS.set(made._take)
        try:
            yield made
        finally:
            WITNESS.reset(token)

    @classmethod
    def of_originals(cls, originals: Originals, progress: Progress) -> "SourceMap":
        """By reading again those files that have not changed."""
        same = []
        for origin in originals.origins:
            with suppress(InputError):
                refuse_changed([origin])
                same.append(origin)
        plan = replace(originals, origins=same).plan_as_read
        plan = replace(plan, inputs=[one for one in plan.inputs if one.files])
        with cls.of_loading() as made, suppress(InputError):
            if plan.inputs:
                files = read_planned(plan, [], portion(progress, 0, 0.7))
                assemble(files, plan.roles, plan.options, (), (), portion(progress, 0.7, 1), borrowed=True)
        return made

    def _take(self, files: Sequence[ReadFile], corpus: Corpus, landing: Landing | None) -> None:
        on_disk = [file for file in files if not file.found.input.source]
        if self or not on_disk:
            return
        self._ids, self._texts = ids_of(corpus.documents), texts_of(corpus.documents)
        self._found_as = {layer.name: _first_name(layer) for layer in corpus.layers}
        if landing is None:
            self._parallel = [
                (file.found.source.name, file.records, file.layers)
                for file in on_disk
                if isinstance(file.records, Batch)
            ]
            return
        items, pool, doc_at = landing
        first: dict[ReadFile, int] = {}
        self._pieces = defaultdict(list)
        for item in sorted(items, key=lambda item: item.position):
            index = item.position - first.setdefault(item.file, item.position)
            if item.file.found.input.source:
                continue
            pieces = _pieces(item, item.file.records[index])
            if item.doc >= 0 and item.document.text == pool.docs[item.doc].document.text:
                self._pieces[doc_at[item.doc]] += pieces
                continue
            placed = PlacedRecord(item.file, index, item, pool, doc_at)
            for doc, shared in placed.docs.items():
                own = [one for one in item.stretches if one.doc == shared and one.first < one.last]
                letters = (min(one.first for one in own), max(one.last for one in own)) if own else None
                extent = letters and pool.letters(shared).extent(*letters)
                self._pieces[doc] += [one._replace(aligned=placed, extent=extent) for one in pieces]

    def place(self, document: Document, layer: Layer, span: Span) -> Place | None:
        """Where a layer has this span or, if it has no such span, the text at its start.

        For a layer that no file has, such as a project's gold, that is the first file with the document.
        """
        if (doc := self._position(document)) is None:
            return None
        pieces, name = self._pieces_of(doc), _first_name(layer)
        if name in self._found_as.values():
            pieces = [one for one in pieces if self._found_as.get(one.layer) == name][::-1]
        elif "found_as" in layer.meta:
            return None
        near = [one for one in pieces if not one.extent or one.extent[0] <= span.start < one.extent[1]]
        if not (piece := next(iter(near or pieces), None)):
            return None
        own: Span | None = span
        if piece.aligned:
            letter = Span.at(span.start, span.start + 1, "")
            own = (span.label and piece.aligned.back(doc, span)) or piece.aligned.back(doc, letter)
        if own is None:
            return piece.file, piece.line
        if isinstance(piece.lines, Entry):
            return piece.file, piece.lines.line_of(own)
        if span.label and (by_label := (piece.lines or {}).get(own.fragments)):
            return piece.file, by_label.get(span.label) or next(iter(by_label.values()))
        if piece.text_file:
            text = piece.aligned.record.document.text if piece.aligned else document.text
            return piece.text_file, text.count("\n", 0, own.start) + 1
        return piece.file, piece.line

    def has_token_rows(self, document: Document) -> bool:
        """Whether all its files have a row for each token, so that one sentence can be left out."""
        doc = self._position(document)
        return doc is not None and all(isinstance(one.lines, Entry) for one in self._pieces_of(doc))

    def _position(self, document: Document) -> int | None:
        """By id, or else by a text that stands once: ids may differ where some files were not read again."""
        doc = self._index.get(document.id)
        return (
            doc if doc is not None and self._texts[doc] == document.text else self._by_text.get(document.text)
        )

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: doc for doc, name in enumerate(self._ids)}

    @cached_property
    def _by_text(self) -> dict[str, int]:
        uses = Counter(self._texts)
        return {text: doc for doc, text in enumerate(self._texts) if uses[text] == 1}

    def _pieces_of(self, doc: int) -> list[_Piece]:
        return self._pieces.get(doc) or [
            _Piece(
                layers[work.annotator],
                file,
                int(batch.lines[doc]),
                work.lines_in(doc, batch.documents.tokens),
            )
            for file, batch, layers in self._parallel
            for work in batch.work
        ]


def _first_name(layer: Layer) -> str:
    """The name that a layer had before anyone renamed it."""
    return str(layer.meta.get("found_as", layer.name))


def _pieces(item: IncomingRecord, record: Record) -> list[_Piece]:
    file, text = item.file, record.document.text
    source = file.found.source
    beside = (one for one in with_companions(source) if vars(one).get("text") == text)
    text_file = next((one.name for one in beside), None) if file.is_one_document else None
    return [
        _Piece(
            layer,
            source.name,
            entry.line or (1 if file.is_one_document else None),
            entry
            if file.format.has_token_rows or entry.row_lines
            else _span_lines(entry, is_apart=bool(text_file)),
            text_file,
        )
        for entry in record.entries
        if (layer := file.layers[entry.annotator]) in item.work
    ]


def _span_lines(entry: Entry, *, is_apart: bool) -> _SpanLines | None:
    """Unless the text `is_apart` in another file, a span on its record's line needs no note."""
    lines: dict[tuple[Fragment, ...], dict[str, int]] = {}
    for raw, span in zip(entry.raws, entry.placed, strict=False):
        if (
            span
            and (line := raw.line or entry.line or 1)
            and (is_apart or raw.line not in (None, entry.line))
        ):
            lines.setdefault(span.fragments, {}).setdefault(span.label, line)
    return lines or None
