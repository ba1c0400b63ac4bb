"""What is wanted of the files, as an edit for each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.gold_sources import OWN_GOLD, fingerprint
from nerdiag.corpus.span import Annotation, Fragment, Span, merge_ranges
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Entry
from nerdiag.formats.common.edits import EntryEdit, FileEdit
from nerdiag.formats.common.offsets.units import OffsetMap
from nerdiag.loading.assembly import assemble
from nerdiag.loading.documents.placement import is_later
from nerdiag.loading.documents.pool import IncomingRecord, Pool
from nerdiag.loading.files import ReadFile
from nerdiag.loading.layers import counted_statuses
from nerdiag.loading.writeback.corrections import NOT_PUT_BACK, Correction, Terms
from nerdiag.loading.writeback.cuts import own_sentences
from nerdiag.loading.writeback.drafts import EntryDraft, is_same_work
from nerdiag.loading.writeback.labels import FileLabels
from nerdiag.loading.writeback.originals import Originals
from nerdiag.loading.writeback.places import PlacedRecord, by_document


@dataclass(frozen=True)
class Wish:
    """What should change besides renamed labels. Whatever a corpus does not cover stays as it came.

    `corrected` has layers of the inputs, by name, as they should be. `gold` has one layer, which goes where
    the files keep gold; `roles` are the layers' roles for that, if they have changed since the files were
    read. A trimmed corpus leaves padded spans as they are, while `trim` strips every one. `dropped` are the
    ids of documents to leave out, and `cut` has the sentences that others are to lose. The files named in
    `mend_tags` and `mend_offsets` are to spell their invalid tags, or their offsets, as these were read. The
    spans of labels that were left out are removed, unless it `keeps_other_labels`.
    """

    corrected: Corpus | None = None
    gold: Corpus | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    trim: bool = False
    dropped: frozenset[str] = frozenset()
    cut: Mapping[str, Sequence[Fragment]] = field(default_factory=dict)
    mend_tags: frozenset[str] = frozenset()
    mend_offsets: frozenset[str] = frozenset()
    keeps_other_labels: bool = False


@dataclass
class GoldPlaces:
    """How many documents' gold goes into each gold layer, `beside` the annotators' work, or into that.

    `copies` are the annotators whose work is corrected to it. `left_out` are the documents without gold.
    `superseded` are the files with work that a newer file has replaced, which stays as it was.
    """

    layers: Counter[str] = field(default_factory=Counter)
    beside: int = 0
    in_copies: int = 0
    left_out: int = 0
    copies: dict[str, None] = field(default_factory=dict)
    superseded: dict[str, None] = field(default_factory=dict)


class Editor:
    """Works out the `edits`. Meanwhile the entries hold what the loader makes of them."""

    def __init__(
        self, files: Sequence[ReadFile], originals: Originals, wish: Wish, progress: Progress
    ) -> None:
        self._files, self._plan, self._wish = files, originals.plan, wish
        self._labels = FileLabels(files, originals)
        self._counted = counted_statuses(self._plan.options)
        self._drafts: dict[ReadFile, dict[tuple[int, int], EntryDraft]] = defaultdict(dict)
        self._dropped: dict[ReadFile, set[int]] = defaultdict(set)
        self._cut: dict[ReadFile, dict[int, set[Fragment]]] = defaultdict(dict)
        self._placed: dict[int, list[PlacedRecord]] = {}
        self._given: dict[int, tuple[Entry, Annotation]] = {}
        self._has_room = cache(lambda file: file.format.has_room_for_gold(file.reading, file.records))
        self._absent: dict[str, list[str]] = defaultdict(list)
        self.notices: list[Notice] = []
        self.gold = GoldPlaces()
        if wish.corrected or wish.gold or wish.dropped or wish.cut or self._labels.drops_any:
            self._compare(progress)
        self.edits = _with_checksums({file: self._edit(file) for file in files})

    def _compare(self, progress: Progress) -> None:
        wish, options = self._wish, replace(self._plan.options, trim=None)
        entries = (entry for file in self._files for record in file.records for entry in record.entries)
        self._given = {id(entry): (entry, entry.annotation) for entry in entries if entry.columns is not None}
        step = portion(progress, 0, 0.5)
        self._read = assemble(self._files, self._plan.roles, options, (), (), step, matched=self._matched)
        if wish.corrected:
            self._correct(self._terms(wish.corrected, is_gold=False), portion(progress, 0.5, 1))
        if wish.gold:
            self._put_gold(self._terms(wish.gold, is_gold=True), portion(progress, 0.5, 1))
        self._drop()
        self._drop_labels()
        for entry, annotation in self._given.values():
            entry.annotation = annotation
        self._lend_texts()

    def _matched(self, items: Sequence[IncomingRecord], pool: Pool, doc_at: Mapping[int, int]) -> None:
        self._placed = by_document(items, pool, doc_at)

    def _terms(self, wanted: Corpus, *, is_gold: bool) -> Terms:
        return Terms(self._read, wanted, self._labels, is_gold, self.notices)

    def _lend_texts(self) -> None:
        """A file of offsets alone may need a new span's words as its quote."""
        for records in self._placed.values():
            for placed in records:
                record, text = placed.record, placed.item.document.text
                if placed.file in self._drafts and is_stand_in(record.document.text):
                    record.document = replace(record.document, text=text)

    def _found(self, wanted: Corpus, progress: Progress) -> Iterator[tuple[int, int, Annotation]]:
        """The wanted annotations, each with the position of its document in what was read."""
        read, strays = self._read, []
        docs, layers = wanted.coverage.assignments
        pairs = list(zip(docs.tolist(), layers.tolist(), strict=True))
        for doc, layer in tracked(pairs, progress, "Finding the changes"):
            document = wanted.documents[doc]
            at = read.document_index.get(document.id)
            if at is None or read.documents[at].text != document.text:
                at = self._by_text.get(document.text)
            if at is None:
                strays.append(document.id)
            elif annotation := wanted.annotation(doc, layer):
                yield at, layer, annotation
        self._lose("The files do not have the text of", strays)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        """An older project may have other ids for documents whose files give none."""
        texts = [document.text for document in self._read.documents]
        uses = Counter(texts)
        return {text: doc for doc, text in enumerate(texts) if uses[text] == 1}

    def _lose(self, cause: str, ids: Sequence[str]) -> None:
        if ids := list(dict.fromkeys(ids)):
            message = f"{cause} {count(len(ids), 'document')} ({listing(ids)}). Nothing was put back there."
            self.notices.append(Notice("warning", NOT_PUT_BACK, message))

    def _draft(self, file: ReadFile, record: int, position: int) -> EntryDraft:
        """`position` is that of the entry in its record, or -1 for new gold."""
        drafts = self._drafts[file]
        if (record, position) not in drafts:
            entry = file.records[record].entries[position] if position >= 0 else None
            given = self._given.get(id(entry), (entry, entry.annotation))[1] if entry else Annotation()
            drafts[record, position] = EntryDraft(entry, given, self._shared_cells(entry))
        return drafts[record, position]

    def _shared_cells(self, entry: Entry | None) -> dict[str, Any]:
        """A document label, or a fact that its rows repeat and that nobody annotates."""
        if not (entry and entry.columns and entry.columns_on_spans and self._given):
            return {}
        labels = entry.annotation.document_labels or {}
        return {
            name: cells[0]
            for name, cells in entry.columns.items()
            if len(set(map(compared, cells))) == 1 and compared(cells[0])
            if name in labels or (len(cells) > 1 and name not in self._annotated)
        }

    @cached_property
    def _annotated(self) -> set[str]:
        return {
            one.name for one in self._read.attributes if one.target == "span" and one.kind != "bookkeeping"
        }

    def _entries(self, doc: int, layer: str) -> list[tuple[PlacedRecord, EntryDraft]]:
        """Those that were read. If a layer has a document twice, the newest counts, and any equal to it."""
        records = [placed for placed in self._placed.get(doc, ()) if layer in placed.item.work]
        found = [
            (placed, self._draft(placed.file, placed.index, position), entry.annotation)
            for placed in records
            for position, entry in enumerate(placed.record.entries)
            if entry.status in self._counted and placed.file.layers[entry.annotator] == layer
        ]
        if len(found) > 1:
            last = None
            for item in (placed.item for placed in records if not placed.item.stretches):
                if not (last and item.turn and is_later(last, item.work[layer])):
                    last = item.work[layer]
            every = found
            found = [
                (placed, draft, work)
                for placed, draft, work in every
                if set(work.spans)
                == set((placed.item.work[layer] if placed.item.stretches or last is None else last).spans)
            ]
            if self._wish.gold:
                kept = {id(draft) for _, draft, _ in found}
                older = (placed.file.found.source.name for placed, draft, _ in every if id(draft) not in kept)
                self.gold.superseded |= dict.fromkeys(older)
        return [(placed, draft) for placed, draft, _ in found]

    def _bring(
        self, terms: Terms, doc: int, layer: str, wanted: Annotation, *, is_copy: bool = False
    ) -> bool:
        """Change a layer's entries, if it has any there. A copy of gold reaches as far as the layer does."""
        if not (entries := self._entries(doc, layer)):
            return False
        reach = self._read.coverage.ranges(doc, self._read.layer_index(layer)) if is_copy else None
        Correction(terms, doc, layer, wanted, reach).apply(entries)
        return True

    def _correct_layer(self, terms: Terms, doc: int, layer: str, wanted: Annotation) -> bool:
        is_done = self._bring(terms, doc, layer, wanted, is_copy=terms.is_gold)
        if not is_done and (wanted.spans or wanted.links or wanted.document_labels):
            self._absent[layer].append(self._read.documents[doc].id)
        return is_done

    def _correct(self, terms: Terms, progress: Progress) -> None:
        names = terms.wanted.names()
        for doc, layer, wanted in self._found(terms.wanted, progress):
            self._correct_layer(terms, doc, names[layer], wanted)
        self._report(terms)

    def _report(self, terms: Terms) -> None:
        for name, ids in self._absent.items():
            self._lose(f"The files have no record of {name} for", ids)
        self._absent.clear()

    def _put_gold(self, terms: Terms, progress: Progress) -> None:
        """Into a gold layer, else beside the work of several annotators, else into their own."""
        read, places, homeless = self._read, self.gold, []
        roles = {layer.name: self._wish.roles.get(layer.name, layer.role) for layer in read.layers}
        golds, annotators = ([n for n in roles if roles[n] == role] for role in ("gold", "annotator"))
        found = {doc: wanted for doc, _, wanted in self._found(terms.wanted, portion(progress, 0, 0.3))}
        for doc in tracked(list(found), portion(progress, 0.3, 1), "Finding the changes"):
            wanted = found[doc]
            if layer := next((one for one in golds if self._bring(terms, doc, one, wanted)), ""):
                places.layers[layer] += 1
            elif (golds or len(annotators) > 1) and self._add_gold(terms, doc, found):
                places.beside += 1
            elif golds:
                homeless.append(read.documents[doc].id)
            else:
                places.in_copies += 1
                for layer in (read.layers[at].name for at in read.coverage.layers_in(doc)):
                    if roles[layer] == "annotator" and self._correct_layer(terms, doc, layer, wanted):
                        places.copies[layer] = None
        places.left_out = len(read.documents) - len(found)
        self._lose(f"The files have no room for more gold, and {listing(golds)} lacks", homeless)
        self._report(terms)

    def _add_gold(self, terms: Terms, doc: int, found: Mapping[int, Annotation]) -> bool:
        """In the newest file with room. A record that reaches beyond gold would claim too much."""
        fitting = [
            placed
            for placed in self._placed.get(doc, ())
            if self._has_room(placed.file) and placed.docs.keys() <= found.keys()
        ]
        if not fitting:
            return False
        file = max((placed.file for placed in fitting), key=lambda file: file.newer)
        own = [placed for placed in fitting if placed.file is file]
        own = own if all(placed.item.stretches for placed in own) else own[-1:]
        drafts = [self._draft(placed.file, placed.index, -1) for placed in own]
        for placed, draft in zip(own, drafts, strict=True):
            if (covered := placed.ranges_back(doc, found[doc].covered)) is not None:
                covered = merge_ranges([*covered, *(draft.given.covered or ())], placed.item.document.text)
                is_whole = covered == ((0, len(placed.item.document.text)),)
                draft.given = Annotation(covered=None if is_whole else covered)
        Correction(terms, doc, "gold", found[doc]).apply(zip(own, drafts, strict=True))
        return True

    def _drop(self) -> None:
        index = self._read.document_index
        docs, shared = {index[name] for name in self._wish.dropped if name in index}, []
        for doc in sorted(docs):
            for placed in self._placed.get(doc, ()):
                if placed.docs.keys() <= docs:
                    self._dropped[placed.file].add(placed.index)
                elif not self._cut_out(placed, doc, [(0, len(self._read.documents[doc].text))]):
                    shared.append(self._read.documents[doc].id)
        for name, ranges in self._wish.cut.items():
            for placed in self._placed.get(index.get(name, -1), ()):
                shared += [] if self._cut_out(placed, index[name], sorted(ranges)) else [name]
        self._lose("The files do not have", sorted({*self._wish.dropped, *self._wish.cut} - index.keys()))
        self._lose("Text that stays shares a record with", shared)

    def _cut_out(self, placed: PlacedRecord, doc: int, ranges: Sequence[Fragment]) -> bool:
        if sentences := own_sentences(placed, doc, ranges):
            own = self._cut[placed.file].setdefault(placed.index, set())
            own.update(sentences)
            if (whole := placed.record.document.sentences) is not None and len(own) == len(whole):
                self._dropped[placed.file].add(placed.index)
        return sentences is not None

    def _drop_labels(self) -> None:
        """From all work that was read, with the links of their spans."""
        if self._wish.keeps_other_labels or not self._labels.drops_any:
            return
        read, removed = self._read, Counter[str]()
        is_dropped = cache(lambda label: self._labels.is_dropped(label, read.schema))
        layers = {one.name for one in read.layers if self._wish.roles.get(one.name, one.role) != "excluded"}
        for file in self._files:
            for index, record in enumerate(file.records):
                for position, entry in enumerate(record.entries):
                    if entry.status in self._counted and file.layers[entry.annotator] in layers:
                        for span in (one for one in _all_spans(entry.annotation) if is_dropped(one.label)):
                            draft = self._draft(file, index, position)
                            removed[span.label] += span not in draft.spans
                            draft.spans[span] = lambda _: None
        if removed:
            shares = listing([f"{label} {number:,}" for label, number in removed.most_common()], 12)
            message = f"Labels that were left out are removed: {count(removed.total(), 'span')} ({shares})."
            self.notices.append(Notice("info", "labels-removed", message))

    def _edit(self, file: ReadFile) -> FileEdit:
        renamed, dropped = self._labels.renamed, self._dropped[file]
        for index, record in enumerate(file.records if renamed or self._wish.trim else ()):
            for position, entry in enumerate(record.entries):
                spans = _all_spans(entry.annotation)
                if any(span.label in renamed for span in spans):
                    self._draft(file, index, position)
                if self._wish.trim and entry.status in self._counted:
                    text = record.document.text
                    for span in (span for span in spans if span.trimmed(text) != span):
                        self._draft(file, index, position).spans.setdefault(span, _trimmer(text, renamed))
        names = {notice.file for notice in file.notices}
        misplaced = self._misplaced(file) if names & self._wish.mend_offsets else {}
        entries = [
            EntryEdit(index, draft.entry, wanted, misplaced.get(draft, frozenset()))
            for (index, _), draft in sorted(self._drafts[file].items())
            if index not in dropped
            for wanted in [draft.wanted(renamed)]
            if draft.entry is None or draft in misplaced or not is_same_work(draft.given, wanted)
        ]
        cut = {index: sorted(own) for index, own in self._cut[file].items() if index not in dropped}
        mends_tags = bool(names & self._wish.mend_tags)
        return FileEdit(file.reading, file.records, entries, renamed, frozenset(dropped), cut, mends_tags)

    def _misplaced(self, file: ReadFile) -> dict[EntryDraft, frozenset[Span]]:
        """The spans that are not where their offsets usually point. The entries then count as usual."""
        found = {}
        for index, record in enumerate(file.records if file.format.mends_offsets else ()):
            text = record.document.text
            for position, entry in enumerate(record.entries):
                if entry.usual_convention is None or is_stand_in(text):
                    continue
                entry.convention = entry.usual_convention
                usual = OffsetMap(text, entry.convention)
                pairs = zip(entry.raws, entry.placed, strict=False)
                if own := {s for raw, s in pairs if s and usual.fragments(raw.span.fragments) != s.fragments}:
                    found[self._draft(file, index, position)] = frozenset(own)
        return found


def _with_checksums(edits: dict[ReadFile, FileEdit]) -> dict[ReadFile, FileEdit]:
    """Where nerdiag's gold changes, every member's copy must have its new checksum."""
    new = {
        (record.document.text, record.gold_checksum): fingerprint(one.wanted.spans)
        for edit in edits.values()
        for one in edit.entries
        if one.entry and (one.entry.annotation.meta or {}).get(OWN_GOLD)
        if (record := edit.records[one.record]).gold_checksum
    }
    for file, edit in edits.items() if new else ():
        keys = ((record.document.text, record.gold_checksum) for record in edit.records)
        edits[file] = replace(edit, checksums={at: new[key] for at, key in enumerate(keys) if key in new})
    return edits


def _all_spans(work: Annotation) -> list[Span]:
    return [*work.spans, *(argument.span for link in work.links for argument in link.arguments)]


def _trimmer(text: str, renamed: Mapping[str, str]) -> Callable[[Span], Span]:
    return lambda span: replace(span.trimmed(text), label=renamed.get(span.label, span.label))
