"""Read each person's files in a project export, under their name and state."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count, listing
from nerdiag.formats import cas_json, conll, tcf, tei, webanno, xmi
from nerdiag.formats.cas_json.reader import parse as parse_json
from nerdiag.formats.common.contract import Entry, Format, Reading, Record
from nerdiag.formats.common.source import Place, Source
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, short_name
from nerdiag.formats.common.uima.census import take_census
from nerdiag.formats.common.uima.choice import choose_layers
from nerdiag.formats.common.uima.layers import LayeredText
from nerdiag.formats.common.uima.parsing import Parser, Preparer, layered, parse_ahead
from nerdiag.formats.common.uima.records import CasPlace, record_of
from nerdiag.formats.common.uima.setup import setup_of
from nerdiag.formats.common.xml_input import root_tag
from nerdiag.formats.inception.files import (
    SERIALISED_FOLDERS,
    WORK_FOLDERS,
    ProjectFiles,
    is_manifest,
    owners,
    project_files,
    zip_files,
)
from nerdiag.formats.inception.manifest import Manifest
from nerdiag.formats.tei.reader import parse as parse_tei
from nerdiag.formats.webanno.reader import parse as parse_tsv
from nerdiag.formats.xmi.reader import parse as parse_xmi
from nerdiag.formats.xmi.reader import prepare as prepare_xmi
from nerdiag.formats.xmi.type_system import TYPE_SYSTEM_TAG

CURATOR, INITIAL = "CURATION_USER", "INITIAL_CAS"
# What annotators started from: the import, and the suggestions in WebAnno's correction projects.
_STARTING_POINTS = (INITIAL, "CORRECTION_USER")
_SECONDARY_FORMATS = (webanno.FORMAT, xmi.FORMAT, cas_json.FORMAT, tcf.FORMAT, tei.FORMAT, conll.FORMAT)
_PARSERS: dict[str, tuple[Parser, Preparer | None]] = {
    "webanno": (parse_tsv, None),
    "xmi": (parse_xmi, prepare_xmi),
    "cas-json": (parse_json, None),
    "tcf": (tcf.parse, None),
    "tei": (parse_tei, None),
}
_EXPORT_AGAIN = (
    "Export the project again with a secondary format: UIMA CAS XMI, UIMA CAS JSON or WebAnno TSV 3."
)


@dataclass(frozen=True)
class UserFile:
    """One of a record's `positions`. `member` is the document: the file at `path`, or one in that zip."""

    user: str
    format: str
    path: Place
    member: Place
    place: CasPlace | None


@dataclass
class _Work:
    """One user's file for one document. CoNLL gives `records` at once; the others give `texts`."""

    document: str
    user: str
    reading: Reading
    format: str
    path: Place
    texts: list[LayeredText] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)


def read(reading: Reading) -> Iterator[Record]:
    files = project_files(reading.source)
    if not files:
        raise reading.error("not-a-project", f"It has no exportedproject.json. {_EXPORT_AGAIN}")
    project = _Project(reading, files)
    works = list(project.works())
    census = take_census(reading, (text for work in works for text in work.texts))
    project.manifest.inform(census)
    # Each project in a folder has its own layers.
    choice = choose_layers(replace(reading, shared={}), census)
    reading.setup = setup_of(census, choice)
    for work in works:
        work.records += [record_of(work.reading, text, choice) for text in work.texts]
    project.check_format(works)
    records: dict[tuple[str, str], Record] = {}
    for work in works:
        for record in work.records:
            shell = Record(replace(record.document, id=work.document), [])
            entries = filter(None, (project.attributed(entry, work) for entry in record.entries))
            shared = records.setdefault((work.document, record.document.text), shell)
            shared.entries.extend(entries)
            place = record.entries[0].place if work.texts else None
            shared.positions += (
                UserFile(work.user, work.format, work.path, work.reading.source.path, place),
            )
    project.note_pre_annotations(works)
    reading.schema = project.manifest.schema(reading, choice)
    reading.attributes += project.manifest.document_labels([text for work in works for text in work.texts])
    yield from (record for record in records.values() if record.entries)


class _Project:
    def __init__(self, reading: Reading, files: ProjectFiles) -> None:
        self.reading, self.files = reading, files
        self.manifest = Manifest()
        self.formats: dict[str, str] = {}
        self.work_files: dict[str, list[tuple[str, Source]]] = defaultdict(list)
        self.users: dict[str, set[str]] = defaultdict(set)
        self._contents: dict[Source, list[Source]] = {}
        self._format_of = cache(_secondary_format)
        for parts, path in files.items():
            if len(parts) == 1 and is_manifest(parts[0]):
                self.manifest.add(replace(reading, source=Source(path)))
                continue
            source = self._claimed(path)
            if len(parts) == 3 and source.suffix == ".ser":
                self.users[parts[1]].add(source.stem)
            elif len(parts) == 3 and parts[0] in WORK_FOLDERS:
                self.work_files[parts[1]].append((parts[0], source))

    def _claimed(self, path: Place) -> Source:
        """In an unpacked project, this keeps the loader from reading the file a second time."""
        source = Source(path, self.reading.source.encoding)
        if not self.reading.source.is_zip:
            self.reading.source.companions.append(source)
        return source

    def works(self) -> Iterator[_Work]:
        if not self.work_files:
            serialised = any(parts[0] in SERIALISED_FOLDERS for parts in self.files)
            held = (
                "annotations only as .ser files, which only Java can read" if serialised else "no annotations"
            )
            raise self.reading.error(
                "no-secondary-format", f"This project export has {held}. {_EXPORT_AGAIN}"
            )
        parse_ahead(self.reading, list(self._parsable()))
        for document, files in sorted(self.work_files.items()):
            members = [self._members(source) for _, source in files]
            stems = [
                [one.stem for one in (file, *own)] for (_, file), own in zip(files, members, strict=True)
            ]
            users = {*self.manifest.works[document], *self.users[document], CURATOR, *_STARTING_POINTS}
            for (folder, file), own, user in zip(files, members, owners(stems, users), strict=True):
                curated = folder == "curation" and user not in _STARTING_POINTS
                for member in own:
                    with self._skipping(member):
                        yield self._parsed(document, CURATOR if curated else user, member, file.path)

    def _parsable(self) -> Iterator[tuple[Source, Parser, Preparer | None]]:
        """A bad file is passed over here, and reported in its turn."""
        for _, source in (one for _, files in sorted(self.work_files.items()) for one in files):
            with suppress(InputError):
                for member in self._documents_in(source):
                    if (best := self._format_of(member)) and best.name in _PARSERS:
                        yield member, *_PARSERS[best.name]

    def _members(self, source: Source) -> list[Source]:
        with self._skipping(source):
            return self._documents_in(source)
        return []

    def _documents_in(self, source: Source) -> list[Source]:
        """The file itself, or the documents in it if it is a zip."""
        if source.is_zip and source not in self._contents:
            self._contents[source] = list(map(self._claimed, zip_files(source.archive).values()))
        return [one for one in self._contents.get(source, [source]) if root_tag(one) != TYPE_SYSTEM_TAG]

    @contextmanager
    def _skipping(self, source: Source) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if self.reading.options.strict:
                raise
            replace(self.reading, source=source).skip(error.code, error.message, error.line)

    def _parsed(self, document: str, user: str, source: Source, path: Place) -> _Work:
        reading = replace(self.reading, source=source, peers=(), whole_file=True, settled={})
        best = self._format_of(source)
        if best is None:
            raise reading.error(
                "unknown-format", f"Annotations in this format cannot be read. {_EXPORT_AGAIN}"
            )
        work = _Work(document, user, reading, best.name, path)
        if best.name in _PARSERS:
            work.texts = layered(reading, *_PARSERS[best.name])
        else:
            options = replace(reading.options, columns="levels", label_field=None)
            work.records = list(best.read(replace(reading, options=options)))
        self.formats[best.name] = best.title
        if self.reading.source.is_zip:
            self.reading.notices += source.notices
        return work

    def check_format(self, works: list[_Work]) -> None:
        """CoNLL, TCF and TEI hold only the built-in layers."""
        custom = self.manifest.custom_layers
        if not (custom and self.formats and self.formats.keys() <= {"conll", "tcf", "tei"}):
            return
        layers = f"{'layer' if len(custom) == 1 else 'layers'} {listing(list(map(short_name, custom)))}"
        message = (
            f"The project was exported as {listing(list(self.formats.values()))}, which cannot hold the "
            f"project's own {layers}."
        )
        if not self.manifest.is_enabled(NAMED_ENTITY) or not any(map(_span_count, works)):
            raise self.reading.error("layer-not-exported", f"{message} {_EXPORT_AGAIN}")
        message += f" Only its named entities were read. {_EXPORT_AGAIN}"
        self.reading.note("warning", "layer-not-exported", message)

    def attributed(self, entry: Entry, work: _Work) -> Entry | None:
        """The entry under its author's name and state. None for an import that had no annotations."""
        annotation, user = entry.annotation, work.user
        if user in _STARTING_POINTS:
            return (
                replace(entry, annotator=user, role="excluded", status="done") if annotation.spans else None
            )
        if user == CURATOR:
            finished = self.manifest.is_curated(work.document)
            return replace(entry, annotator="curation", role="gold", status="done" if finished else "draft")
        about = self.manifest.works[work.document].get(user, {})
        kept = {
            key: about[key] for key in ("annotatorState", "annotatorComment", "timestamp") if about.get(key)
        }
        annotation = replace(annotation, meta={**(annotation.meta or {}), **kept} or None)
        status = self.manifest.status(work.document, user) or entry.status
        return replace(entry, annotation=annotation, annotator=user, role=None, status=status)

    def note_pre_annotations(self, works: list[_Work]) -> None:
        for name in _STARTING_POINTS:
            if spans := sum(_span_count(work) for work in works if work.user == name):
                self.reading.note(
                    "warning",
                    "pre-annotations",
                    f"The documents were imported with {count(spans, 'span')}, kept as the layer {name} "
                    "and out of agreement. Annotators who start from the same spans agree more.",
                )


def _secondary_format(source: Source) -> Format | None:
    return next((candidate for candidate in _SECONDARY_FORMATS if candidate.sniff(source)), None)


def _span_count(work: _Work) -> int:
    return sum(len(entry.annotation.spans) for record in work.records for entry in record.entries)
