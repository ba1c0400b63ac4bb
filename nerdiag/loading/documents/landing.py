"""Each record's work on the shared documents, with a notice for whatever had to move or stay behind."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nerdiag.base.errors import InputError
from nerdiag.base.notices import Level, Notice
from nerdiag.base.progress import Progress, tracked
from nerdiag.base.wording import count, listing, quote
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation
from nerdiag.loading.alignment.aligning import Stretch, align, matched
from nerdiag.loading.alignment.moving import Moved, Mover
from nerdiag.loading.documents.pool import Item, Pool
from nerdiag.loading.reading import ReadFile


@dataclass
class Landing:
    pool: Pool
    notices: list[Notice]
    strict: bool
    work: dict[tuple[int, str], Annotation] = field(default_factory=dict)
    _parts: dict[tuple[int, str], list[Annotation]] = field(default_factory=dict)
    _changes: Counter[tuple[ReadFile, str]] = field(default_factory=Counter)

    def run(self, items: Sequence[Item], progress: Progress) -> dict[tuple[int, str], Annotation]:
        """The annotation of each (position in the pool, layer)."""
        for item in tracked(items, progress, "Aligning texts"):
            if item.doc >= 0 and item.document.text == self.pool.docs[item.doc].document.text:
                for layer, annotation in item.work.items():
                    self._put(item, layer, item.doc, annotation)
            elif item.work:
                self._move(item)
        for key, parts in self._parts.items():
            self.work[key] = _joined([*filter(None, [self.work.get(key)]), *parts])
        for (file, code), number in self._changes.items():
            level, template = _CHANGES[code]
            self.notices.append(
                Notice(level, code, template.format(count(number, "document")), file.found.source.name)
            )
        self._note_namesakes()
        return self.work

    def _note(self, item: Item, level: Level, code: str, message: str) -> None:
        file = item.file.found.source.name
        if self.strict and level == "error":
            raise InputError(message, file=file, line=item.line, code=code)
        self.notices.append(Notice(level, code, message, file, item.line))

    def _put(self, item: Item, layer: str, doc: int, annotation: Annotation) -> None:
        if (earlier := self.work.get((doc, layer))) is not None:
            twice = f"{layer} has document {item.id} twice"
            if set(earlier.spans) == set(annotation.spans):
                self._note(item, "info", "repeated-record", f"{twice}, with the same spans. It counts once.")
            else:
                message = f"{twice}, with different spans. The earlier version was left out."
                self._note(item, "error", "replaced-record", message)
        self.work[doc, layer] = annotation

    def _move(self, item: Item) -> None:
        source = self.pool.letters_of(item.document.text)
        whole = item.doc >= 0
        stretches = item.stretches or [
            s._replace(doc=item.doc) for s in align(source, self.pool.letters(item.doc))
        ]
        self._count_changes(item, stretches)
        mover = Mover(source, stretches, self.pool.letters)
        for layer, annotation in item.work.items():
            moved = mover.move(annotation)
            self._report(item, layer, moved)
            if whole and not source.key:
                moved.annotations.setdefault(item.doc, Annotation())
            for doc, arrived in moved.annotations.items():
                if not (whole and _same_tokens(item.document, self.pool.docs[doc].document)):
                    arrived = _without_tags(arrived)
                if item.stretches:
                    self._parts.setdefault((doc, layer), []).append(arrived)
                else:
                    self._put(item, layer, doc, arrived)

    def _count_changes(self, item: Item, stretches: Sequence[Stretch]) -> None:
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

    def _report(self, item: Item, layer: str, moved: Moved) -> None:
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
            message = f"{count(moved.lost_links, 'link')} of {layer} had no place in the shared text."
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
    "documents-recut": (
        "info",
        "It cuts the text into documents differently. The spans of {} moved to the shared documents.",
    ),
}


def _same_tokens(first: Document, second: Document) -> bool:
    return first.tokens is not None and second.tokens is not None and len(first.tokens) == len(second.tokens)


def _without_tags(annotation: Annotation) -> Annotation:
    """Raw tags belong to the tokens that they were written for."""
    if not annotation.meta or "tags" not in annotation.meta:
        return annotation
    return replace(annotation, meta={key: value for key, value in annotation.meta.items() if key != "tags"})


def _joined(parts: list[Annotation]) -> Annotation:
    if len(parts) == 1:
        return parts[0]
    whole = any(part.covered is None for part in parts)
    return Annotation(
        [span for part in parts for span in part.spans],
        [link for part in parts for link in part.links],
        None if whole else [edges for part in parts for edges in part.covered or ()],
        parts[0].meta if all(part.meta == parts[0].meta for part in parts) else None,
    )
