"""Each record's work on the shared documents, with a notice for whatever had to move or stay behind."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Level, Notice
from nerdiag.core.progress import Progress, tracked
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Span, shared_length
from nerdiag.formats.common.quoted_entities import UNPLACED_KEYS
from nerdiag.formats.unsaid import UNSAID, kinds_in, not_held
from nerdiag.loading.alignment.letter_alignment import Stretch, align, matched
from nerdiag.loading.alignment.rejection_transfer import RejectionTransfer
from nerdiag.loading.alignment.span_transfer import SpanTransfer, TransferResult
from nerdiag.loading.documents.pool import IncomingRecord, Pool
from nerdiag.loading.files import ReadFile


@dataclass
class Placement:
    """Puts matched records' annotations on the shared documents, aligning the texts that differ.

    A span with no place counts as unread for a person. For the layers in `models` it counts as false.
    """

    pool: Pool
    notices: list[Notice]
    strict: bool
    models: Collection[str] = ()
    work: dict[tuple[int, str], Annotation] = field(default_factory=dict)
    _parts: dict[tuple[int, str], list[Annotation]] = field(default_factory=dict)
    _changes: Counter[tuple[ReadFile, str]] = field(default_factory=Counter)
    _turn: tuple[int, ...] = ()

    def run(self, items: Sequence[IncomingRecord], progress: Progress) -> dict[tuple[int, str], Annotation]:
        """The annotation of each (position in the pool, layer)."""
        for item in tracked(items, progress, "Aligning texts"):
            if item.turn and item.turn != self._turn:
                self._join_parts()
                self._turn = item.turn
            if item.doc >= 0 and item.document.text == self.pool.docs[item.doc].document.text:
                for layer, annotation in item.work.items():
                    self._put(item, layer, item.doc, annotation)
            elif item.work:
                self._move(item)
        self._join_parts()
        for (file, code), number in self._changes.items():
            level, template = _CHANGES[code]
            self.notices.append(
                Notice(level, code, template.format(count(number, "document")), file.found.source.name)
            )
        self._note_namesakes()
        return self.work

    def _join_parts(self) -> None:
        for key, parts in self._parts.items():
            earlier = self.work.get(key)
            if earlier and self._turn:
                earlier = _outside(earlier, _joined(parts))
            self.work[key] = _joined([*filter(None, [earlier]), *parts])
        self._parts.clear()

    def _note(self, item: IncomingRecord, level: Level, code: str, message: str) -> None:
        file = item.file.found.source.name
        if self.strict and level == "error":
            raise InputError(message, file=file, line=item.line, code=code)
        self.notices.append(Notice(level, code, message, file, item.line))

    def _put(self, item: IncomingRecord, layer: str, doc: int, annotation: Annotation) -> None:
        if (earlier := self.work.get((doc, layer))) is not None and item.turn:
            if is_later(earlier, annotation):
                return
            if set(earlier.spans) != set(annotation.spans):
                self._changes[item.file, "newer-work"] += 1
            annotation = self._with_unsaid(item, layer, doc, annotation)
        elif earlier is not None:
            twice = f"{layer} has document {item.id} twice"
            if (
                set(earlier.spans) == set(annotation.spans)
                and earlier.document_labels == annotation.document_labels
            ):
                self._note(item, "info", "repeated-record", f"{twice}, with the same spans. It counts once.")
            else:
                message = f"{twice}, with different work. The earlier version was left out."
                self._note(item, "error", "replaced-record", message)
        self.work[doc, layer] = annotation

    def _with_unsaid(self, item: IncomingRecord, layer: str, doc: int, work: Annotation) -> Annotation:
        """Note what the team gave in this document, and the newer file has no place for."""
        team = filter(None, (self.work.get((doc, name)) for name in self.pool.docs[doc].layers))
        lacking = {kind for one in team for kind in kinds_in(one)} - kinds_in(work)
        lacking |= set((self.work[doc, layer].meta or {}).get(UNSAID, ())) - kinds_in(work)
        if lacking and (unsaid := sorted(lacking & not_held(item.file.format.name))):
            return replace(work, meta={**(work.meta or {}), UNSAID: unsaid})
        return work

    def _move(self, item: IncomingRecord) -> None:
        source = self.pool.letters_of(item.document.text)
        whole = item.doc >= 0
        stretches = item.stretches or [
            s._replace(doc=item.doc) for s in align(source, self.pool.letters(item.doc))
        ]
        self._count_changes(item, stretches)
        mover = SpanTransfer(source, stretches, self.pool.letters)
        rejections = RejectionTransfer(item.document, item.doc, mover)
        for layer, annotation in item.work.items():
            moved = mover.move(annotation)
            by_document = rejections.move(annotation, moved)
            if layer not in self.models:
                self._report(item, layer, moved)
            elif lost := set(moved.lost):
                moved = mover.move(replace(annotation, spans=[s for s in annotation.spans if s not in lost]))
            if whole and not source.key:
                moved.annotations.setdefault(item.doc, Annotation(document_labels=annotation.document_labels))
            for doc, rejected in by_document.items():
                arrived = moved.annotations.get(doc, Annotation(covered=[]))
                moved.annotations[doc] = replace(arrived, rejected=rejected)
            for position, (doc, arrived) in enumerate(moved.annotations.items()):
                if position:
                    # Words with no place were named once, however many documents the record reaches.
                    arrived = _without(arrived, *UNPLACED_KEYS)
                if not (whole and _same_tokens(item.document, self.pool.docs[doc].document)):
                    # Raw tags belong to the tokens that they were written for.
                    arrived = _without(arrived, "tags")
                if item.stretches:
                    self._parts.setdefault((doc, layer), []).append(arrived)
                else:
                    self._put(item, layer, doc, arrived)

    def _count_changes(self, item: IncomingRecord, stretches: Sequence[Stretch]) -> None:
        size = len(self.pool.letters_of(item.document.text))
        edited = matched(stretches) < size or not all(stretch.exact for stretch in stretches)
        if item.doc < 0:
            self._changes[item.file, "documents-recut"] += 1
        elif not edited:
            edited = size < len(self.pool.letters(item.doc))
            self._changes[item.file, "text-respaced"] += not edited
        self._changes[item.file, "text-differs"] += edited
        for code in ("text-respaced", "text-differs"):
            if not self._changes[item.file, code]:
                del self._changes[item.file, code]

    def _report(self, item: IncomingRecord, layer: str, moved: TransferResult) -> None:
        text = item.document.text
        for span in moved.lost:
            message = (
                f"{layer}'s {span.label} span {quote(span.text_in(text))} has no place in the shared text. "
                "It was left out, and counts as not covered."
            )
            self._note(item, "error", "span-not-placed", message)
        for span, words in moved.reworded:
            message = f"{layer}'s {span.label} span {quote(span.text_in(text))} became {quote(words)}."
            self._note(item, "warning", "span-reworded", message)
        if moved.lost_links:
            message = f"{count(len(moved.lost_links), 'link')} of {layer} had no place in the shared text."
            self._note(item, "error", "link-not-placed", message)

    def _note_namesakes(self) -> None:
        """One id on texts too different to be one document usually means that a file is out of date."""
        names = []
        for name, docs in self.pool.by_id.items():
            if len(docs) > 1:
                first, last = self.pool.docs[docs[0]], self.pool.docs[docs[-1]]
                if first.layers and last.layers and first.layers.isdisjoint(last.layers):
                    names += [name] if first.items[0].split == last.items[0].split else []
        if names:
            message = (
                f"Sources give different texts for {count(len(names), 'document id')} ({listing(names)}). "
                "These were kept as separate documents."
            )
            self.notices.append(Notice("warning", "same-id-other-text", message))


_CHANGES: dict[str, tuple[Level, str]] = {
    "text-respaced": (
        "info",
        "The text of {} differs from the shared one in spacing, case or Unicode form. Spans moved with it.",
    ),
    "text-differs": (
        "warning",
        "The text of {} has other words than the shared one. Spans moved with it, and words that this "
        "file lacks count as not covered.",
    ),
    "newer-work": ("info", "Its newer work replaces an annotator's spans in {}."),
    "documents-recut": (
        "info",
        "It cuts the text into documents differently. The spans of {} moved to the shared documents.",
    ),
}


def _same_tokens(first: Document, second: Document) -> bool:
    return first.tokens is not None and second.tokens is not None and len(first.tokens) == len(second.tokens)


def _without(annotation: Annotation, *keys: str) -> Annotation:
    if not annotation.meta or not any(key in annotation.meta for key in keys):
        return annotation
    return replace(annotation, meta={key: value for key, value in annotation.meta.items() if key not in keys})


def is_later(first: Annotation, second: Annotation) -> bool:
    """Where the tool says when both were submitted."""
    ours, theirs = ((one.meta or {}).get("updated_at") for one in (first, second))
    return isinstance(ours, str) and isinstance(theirs, str) and ours > theirs


def _outside(earlier: Annotation, newer: Annotation) -> Annotation | None:
    """What is left of an annotation beside newer work on parts of its text."""
    if (covered := newer.covered) is None:
        return None

    def kept(span: Span) -> Span | None:
        return None if shared_length(span.fragments, covered) else span

    links = filter(None, (link.map_spans(kept) for link in earlier.links))
    labels = None if newer.document_labels else earlier.document_labels
    return Annotation(list(filter(kept, earlier.spans)), list(links), earlier.covered, document_labels=labels)


def _joined(parts: list[Annotation]) -> Annotation:
    if len(parts) == 1:
        return parts[0]
    whole = any(part.covered is None for part in parts)
    return Annotation(
        [span for part in parts for span in part.spans],
        [link for part in parts for link in part.links],
        None if whole else [edges for part in parts for edges in part.covered or ()],
        _joined_meta(parts) or None,
        [one for part in parts for one in part.rejected],
        _joined_labels(parts) or None,
    )


def _joined_labels(parts: list[Annotation]) -> dict[str, Any]:
    """A document has all the answers that were given about its parts."""
    given: dict[str, list[Any]] = {}
    for part in parts:
        for name, value in (part.document_labels or {}).items():
            own = given.setdefault(name, [])
            own += [item for item in (value if isinstance(value, list) else [value]) if item not in own]
    return {name: own[0] if len(own) == 1 else own for name, own in given.items()}


def _joined_meta(parts: list[Annotation]) -> dict[str, Any]:
    """What the parts have in common, and all the words that they name with no place."""
    first, *rest = (_without(part, *UNPLACED_KEYS).meta or {} for part in parts)
    meta = dict(first) if all(other == first for other in rest) else {}
    for part in parts:
        for key in UNPLACED_KEYS:
            if part.meta and isinstance(part.meta.get(key), list):
                meta.setdefault(key, []).extend(part.meta[key])
    return meta
