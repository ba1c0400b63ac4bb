"""Input files with their records: running each through its reader."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError, NerdiagError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.core.wording import listing
from nerdiag.corpus.document import Origin, Role
from nerdiag.corpus.remarks import without_remarks
from nerdiag.formats.common.batch import Batch
from nerdiag.formats.common.contract import LABEL_TABLE, Format, Reading, Record
from nerdiag.formats.common.role_orders import RoleOrders
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.text_proof import TextProof
from nerdiag.loading.alignment.letters import TextKeys
from nerdiag.loading.decoding import settle_encoding
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import FoundFile, Input, Walker, left_out_notice, planned_files
from nerdiag.loading.plan import PlannedFile
from nerdiag.loading.refusals import foreign_file, nothing_read, why_unread
from nerdiag.loading.returned_copies import credit_copies

# Reporting progress is also how a long read can be cancelled.
_RECORDS_PER_REPORT = 2000
# Only a first guess at `whole_file`, which is known once the annotators are.
_MANY_FILES = 12
_ONE_DOCUMENT_A_FILE = ("brat", "webanno", "xmi", "cas-json", "tcf", "tei", "corefannotator", "yedda")
_WITHOUT_DOCUMENT_MARKERS = ("conll", "inline")
_WITH_TEXTS_APART = {"anafora", "knowtator"}
# These lose no span of the text that is compared.
_NO_SPAN_LOST = (
    "bad-bytes",
    "replaced-record",
    "dangling-relation",
    "dangling-reference",
    "box-without-entity",
    "link-not-placed",
    "span-not-placed",
)


@dataclass(eq=False)
class ReadFile:
    """A file that was read, with its records. Naming the annotators then sets the last three fields.

    `layers` maps each name inside the file, or None, to its layer. `document_id` is for a file that is one
    document.
    """

    found: FoundFile
    format: Format
    reading: Reading
    records: Sequence[Record]
    layers: dict[str | None, str] = field(default_factory=dict)
    split: str | None = None
    document_id: str | None = None
    newer: int = 0
    """As in its plan."""
    documents: dict[int, str] = field(default_factory=dict)
    """Once the corpus is made: where its records are in it, and the ids that they came with."""

    @cached_property
    def authors(self) -> list[tuple[str | None, Role | None]]:
        """The names and roles inside the file, apart from its `returners`."""
        if isinstance(self.records, Batch) and self.records.is_plain:
            return [(work.annotator, work.role) for work in self.records.work]
        return self._names(of_copies=False)

    @cached_property
    def returners(self) -> list[tuple[str | None, Role | None]]:
        """Those on copies that nerdiag wrote. They say nothing about whose file it is."""
        return [] if isinstance(self.records, Batch) else self._names(of_copies=True)

    def _names(self, *, of_copies: bool) -> list[tuple[str | None, Role | None]]:
        records = (record for record in self.records if record.is_copy == of_copies)
        return list({(entry.annotator, entry.role): None for record in records for entry in record.entries})

    @cached_property
    def annotators(self) -> list[str | None]:
        return list(dict(self.authors))

    @cached_property
    def span_count(self) -> int:
        if isinstance(self.records, Batch):
            return sum(int(level.bounds[-1]) for work in self.records.work for level in work.levels)
        work = (entry.annotation for record in self.records for entry in record.entries)
        return sum(len(annotation.spans) + len(annotation.links) for annotation in work)

    @property
    def is_one_document(self) -> bool:
        return len(self.records) == 1

    @property
    def lacks_document_markers(self) -> bool:
        return self.format.name in _WITHOUT_DOCUMENT_MARKERS

    @property
    def is_named_for_its_document(self) -> bool:
        if not self.is_one_document:
            return False
        records = self.records
        given = records.documents.given_ids[0] if isinstance(records, Batch) else records[0].document.id
        return given == self.found.source.stem or (not given and self.format.name in _ONE_DOCUMENT_A_FILE)

    @property
    def sources(self) -> list[Source]:
        return [self.found.source, *self.found.source.companions]

    @property
    def notices(self) -> list[Notice]:
        everyone = tuple(self.layers.values())
        own = (
            replace(
                one, layers=tuple(self.layers[name] for name in one.layers if name in self.layers) or everyone
            )
            for one in self.reading.notices
        )
        return [*(notice for source in self.sources for notice in source.notices), *own]

    def as_planned(self) -> PlannedFile:
        """How it was read, for a plan. What is settled later, once documents are matched, shows there too."""
        whole = self.lacks_document_markers and self.reading.whole_file
        document = self.document_id if self.is_one_document and self.document_id else None
        settled, layers = self.reading.settled, dict(self.layers)
        return PlannedFile(
            self.found.relative, self.format.name, settled, layers, self.split, document, whole, self.newer
        )

    def planned_layer(self, annotator: str | None) -> str:
        """The layer that its plan gives to a name inside it."""
        layers = self.found.planned.layers if self.found.planned else {}
        return layers.get(annotator) or annotator or self.found.source.stem

    def follow_plan(self) -> None:
        if planned := self.found.planned:
            self.layers = {name: self.planned_layer(name) for name, _ in (*self.authors, *self.returners)}
            self.split, self.document_id, self.newer = planned.split, planned.document, planned.newer

    def read_again(self, *, whole_file: bool) -> None:
        old = self.reading
        if old.whole_file and self.format.name == "conll" and not self.is_one_document:
            # It has document markers after all, so the choice changes nothing.
            old.whole_file = whole_file
            return
        self.reading = replace(old, whole_file=whole_file, notices=[], settled={}, questions=[])
        self.records = _records(self.format, self.reading, lambda: None)


def read_files(
    inputs: Sequence[Input],
    walker: Walker,
    progress: Progress,
    roles: RoleOrders | None = None,
    *,
    only_known: bool = False,
    proof: TextProof | None = None,
) -> list[ReadFile]:
    """Every readable file, or only the walker's known ones. An input with nothing readable is an error."""
    notices, roles = walker.notices, roles or RoleOrders()
    earlier = len(notices)
    files: list[ReadFile] = []
    proof = proof or TextProof([str(given.absolute) for given in inputs])
    memo: dict[object, Any] = {TextProof: proof}
    unrecognised: dict[Input, list[FoundFile]] = {}
    for index, given in enumerate(inputs):
        step, before = portion(progress, index / len(inputs), (index + 1) / len(inputs)), len(notices)
        walker.errors.clear()
        chosen_before = len(walker.skipped) + len(walker.unmatched)
        if only_known:
            found = planned_files(given, list(walker.known[given].values()), walker.options)
        else:
            candidates = tracked(walker.files(given), portion(step, 0, 0.2), "Detecting formats")
            found = [inner for candidate in candidates for inner in walker.identified(candidate)]
            # Showing running text to every sniffer is slow. These formats' readers will take most of it.
            formats = {file.format.name for file in found if file.format}
            if not formats or not formats <= _WITH_TEXTS_APART:
                walker.rate_rest(portion(step, 0.2, 0.3))
        if found and len(inputs) > 1 and not any(file.format for file in found):
            unrecognised[given] = found
            continue
        read = _read_all(found, walker, memo, roles, portion(step, 0.3, 1))
        is_chosen = given in walker.known or len(walker.skipped) + len(walker.unmatched) > chosen_before
        if not read and (found or walker.errors or not is_chosen):
            raise walker.errors[0] if walker.errors else nothing_read(given, notices[before:])
        files += read
    files = _without_lists_of_texts(files, walker, unrecognised)
    # An input may hold only the texts of another.
    taken = {_place(source) for file in files for source in file.sources} if unrecognised else set()
    for given, found in unrecognised.items():
        if taken.isdisjoint(_place(file.source) for file in found):
            before = len(notices)
            walker.errors.clear()
            _report_unread(found, set(), walker)
            raise walker.errors[0] if walker.errors else nothing_read(given, notices[before:])
    if walker.layout and walker.unmatched and not files:
        examples = listing(["/".join(file.path[-3:]) for file in walker.unmatched[:3]])
        message = f"No file matches the layout '{walker.layout.pattern}'. The paths end like {examples}."
        raise InputError(message, code="layout-unmatched")
    if inputs and not files:
        raise InputError("Every annotation file is left out, so there is nothing to read.", code="no-files")
    if roles.outdated or proof.outdated:
        del notices[earlier:], walker.skipped[:], walker.unmatched[:]
        again, proof.closed = RoleOrders(roles.fixed, roles.declared), True
        return read_files(inputs, walker, portion(progress, 1, 1), again, only_known=only_known, proof=proof)
    credit_copies(files, walker.options, walker.rework)
    return files


def _without_lists_of_texts(
    files: list[ReadFile], walker: Walker, unrecognised: dict[Input, list[FoundFile]]
) -> list[ReadFile]:
    """Beside spans, a table of labelled texts describes the corpus. As a layer it would miss every span."""
    tables = [file for file in files if file.format.name == LABEL_TABLE and not file.found.planned]
    if not tables or walker.chosen or not any(file.span_count for file in files):
        return files
    kept = [file for file in files if file not in tables]
    for found in (file.found for file in tables):
        found.format = None
        if any(file.found.input == found.input for file in kept):
            _report_unread([found], {file.found.source.suffix for file in kept}, walker)
        else:
            unrecognised.setdefault(found.input, []).append(found)
    return kept


def _read_all(
    found: list[FoundFile], walker: Walker, memo: dict[object, Any], roles: RoleOrders, progress: Progress
) -> list[ReadFile]:
    """Read the files, the surest formats first, so that their companions are not taken for annotations."""
    read: dict[FoundFile, ReadFile] = {}
    taken: set[str] = set()

    def is_taken(file: FoundFile) -> bool:
        return _place(file.source) in taken

    def groups() -> Iterator[tuple[Format, list[FoundFile]]]:
        yield from _by_format(found)
        waiting = list(walker.unrated)
        walker.rate_rest(lambda *_: progress("Detecting formats", len(read) / len(found)), is_taken)
        yield from _by_format(waiting)

    for chosen, rated in groups():
        group = list(filterfalse(is_taken, rated))
        members = set(group)
        peers = tuple(file.source for file in found if file in members)
        shared: dict[str, object] = {}
        unit = walker.options.document_unit
        whole_file = unit == "file" if unit else len(peers) > _MANY_FILES
        for file in group:
            if is_taken(file):
                continue
            reading = Reading(file.source, walker.options, peers, shared, whole_file, memo, roles=roles)
            if own := walker.settle(file):
                reading = replace(reading, options=walker.options.adding(own))
            if planned := file.planned:
                # What the user chooses now goes before what the plan says.
                settled = LoadOptions.from_json({**planned.options, **walker.for_known.to_json()})
                whole = unit == "file" if unit else planned.whole_file
                reading = replace(reading, options=settled, whole_file=whole, settled=dict(planned.options))

            def report(name: str = file.source.path.name) -> None:
                progress(f"Reading {name}", len(read) / len(found))

            try:
                read[file] = ReadFile(file, chosen, reading, _records(chosen, reading, report))
            except InputError as error:
                error.questions = error.questions or reading.questions
                is_required = bool(file.planned) and not walker.stays_out
                walker.leave_out(
                    foreign_file(file.source) or error, whole_input=not file.parts or is_required
                )
            taken.update(_place(source) for source in file.source.companions)
    unread = [file for file in found if not file.format and not is_taken(file)]
    _report_unread(unread, {file.source.suffix for file in found if file.format}, walker)
    return [read[file] for file in found if file in read]


def _by_format(found: list[FoundFile]) -> Iterator[tuple[Format, list[FoundFile]]]:
    surest_first = sorted(found, key=lambda file: -file.rating)
    for chosen in {file.format.name: file.format for file in surest_first if file.format}.values():
        yield chosen, [file for file in surest_first if file.format is chosen]


def _place(source: Source) -> str:
    return os.path.abspath(source.name)  # noqa: PTH100 (it may lie inside a zip)


def _records(chosen: Format, reading: Reading, report: Callable[[], None]) -> Sequence[Record]:
    report()
    try:
        records = _collected(chosen.read(reading), report)
    except NerdiagError:
        raise
    except Exception as error:
        raise reading.error(
            "reader-failed",
            f"It cannot be read as {chosen.title}: its content is not what that format has "
            f"({type(error).__name__}). If it is another format, give --format.",
        ) from error
    decoding = [
        notice for source in (reading.source, *reading.source.companions) for notice in source.notices
    ]
    for fault in decoding + (reading.notices if not records else []):
        if fault.level == "error" and (reading.options.strict or not records):
            cause = fault.why if records else f"No document in it can be read as {chosen.title}. {fault.why}"
            raise InputError(cause, file=fault.file, line=fault.line, code=fault.code)
    if not records:
        raise reading.error("no-documents", f"Read as {chosen.title}, it holds no document.")
    if decoding:
        settle_encoding(reading)
    return records


def _collected(found: Iterable[Record], report: Callable[[], None]) -> Sequence[Record]:
    if isinstance(found, Batch):
        return found
    records = []
    for record in found:
        records.append(record)
        for entry in record.entries:
            entry.annotation = without_remarks(entry.annotation)
        if len(records) % _RECORDS_PER_REPORT == 0:
            report()
    return records


def _report_unread(files: list[FoundFile], suffixes: set[str], walker: Walker) -> None:
    for file in files:
        from nerdiag.loading.unrelated_files import is_unrelated

        error = why_unread(file.source)
        if not file.parts or error.code not in ("unknown-format", "empty-file"):
            walker.leave_out(error, whole_input=not file.parts)
        elif is_unrelated(file.source, suffixes):
            walker.notices.append(Notice("warning", "file-not-read", error.message, error.file))
        else:
            walker.notices.append(left_out_notice(error, "file-not-read"))


def passed_over(walker: Walker, files: Sequence[ReadFile]) -> list[Notice]:
    """A notice for each file that the user's choices leave out, unless it was read along with another."""
    taken = {_place(source) for file in files for source in file.sources} if walker.unmatched else set()
    unmatched = [file.source for file in walker.unmatched if _place(file.source) not in taken]
    return [
        *(
            Notice("info", "file-skipped", "--skip leaves it out.", file.source.name)
            for file in walker.skipped
        ),
        *(Notice("info", "outside-layout", "It does not match the layout.", one.name) for one in unmatched),
    ]


def left_out(notices: Iterable[Notice]) -> list[Notice]:
    """The notices that say that a whole annotation file, or a folder of them, was not read."""
    return [notice for notice in notices if notice.file_left_out]


def skipped(notices: Iterable[Notice]) -> list[Notice]:
    """The notices that say that a record or span inside a file was not read."""
    return [
        notice
        for notice in notices
        if notice.level == "error"
        and notice.file
        and notice.code not in _NO_SPAN_LOST
        and not notice.file_left_out
    ]


def origins(files: Sequence[ReadFile]) -> list[Origin]:
    """Each file on disk that was read. A zip stands for all that is inside it."""
    seen: dict[str, Origin] = {}
    for file in files:
        for source in () if file.found.input.source else file.sources:
            on_disk = source if isinstance(source.path, Path) else file.found.outermost
            if on_disk.name not in seen:
                seen[on_disk.name] = on_disk.origin(file.format.name)
            if file.reading.setup and source is file.found.source and not seen[on_disk.name].setup:
                seen[on_disk.name] = replace(seen[on_disk.name], setup=file.reading.setup)
            if file.reading.unread and source is file.found.source:
                unread = dict.fromkeys([*seen[on_disk.name].unread, *file.reading.unread])
                seen[on_disk.name] = replace(seen[on_disk.name], unread=tuple(unread))
    return list(seen.values())


def known_keys(file: ReadFile) -> TextKeys:
    """Common to all the files that were opened together."""
    keys: TextKeys = file.reading.memo.setdefault("keys", TextKeys())
    return keys
