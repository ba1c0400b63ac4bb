"""An INCEpTION or WebAnno project export: a zip, or the folder that it unpacks to."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.corpus.schema import Schema
from nerdiag.formats import cas_json, conll, webanno, xmi
from nerdiag.formats.common.contract import Entry, Format, Reading, Record, Status
from nerdiag.formats.common.json_input import get_dict, get_list, get_str, guarded, json_items
from nerdiag.formats.common.source import Place, Source, folder_of
from nerdiag.formats.common.uima.layers import label_choices, used_layers
from nerdiag.formats.common.xml_input import root_tag
from nerdiag.formats.xmi.reader import TYPE_SYSTEM_TAG

_CURATOR, _INITIAL = "CURATION_USER", "INITIAL_CAS"
_STATUSES: dict[str, Status] = {
    "FINISHED": "done",
    "INPROGRESS": "draft",
    "NEW": "skipped",
    "IGNORE": "skipped",
}
_SECONDARY_FORMATS = (webanno.FORMAT, xmi.FORMAT, cas_json.FORMAT, conll.FORMAT)
_EXPORT_AGAIN = (
    "Export the project again with a secondary format: UIMA CAS XMI, UIMA CAS JSON or WebAnno TSV 3."
)


def sniff(source: Source) -> float:
    if not source.is_zip:
        return 1.0 if _is_manifest(source.path) else 0.0
    return 1.0 if _project_folder(source) else 0.0


def read(reading: Reading) -> Iterator[Record]:
    source = reading.source
    folder = _project_folder(source) if source.is_zip else folder_of(source.path)
    if folder is None:
        raise reading.error("not-a-project", f"It has no exportedproject.json. {_EXPORT_AGAIN}")
    project = _Project(reading, folder)
    files = [file for part in ("annotation", "curation") for file in _work_files(folder / part)]
    if not files:
        serialised = any((folder / part).exists() for part in ("annotation_ser", "curation_ser"))
        held = "annotations only as .ser files, which only Java can read" if serialised else "no annotations"
        raise reading.error("no-secondary-format", f"This project export has {held}. {_EXPORT_AGAIN}")
    records: dict[tuple[str, str], Record] = {}
    for file in sorted(files, key=lambda file: folder_of(file).name):
        name = folder_of(file).name
        for record in project.read_file(file):
            entries = [project.attributed(entry, name, file.stem) for entry in record.entries]
            shell = Record(replace(record.document, id=name), [])
            records.setdefault((name, record.document.text), shell).entries.extend(filter(None, entries))
    project.finish()
    yield from (record for record in records.values() if record.entries)


def _is_manifest(path: Place) -> bool:
    return path.name.startswith("exportedproject") and path.name.endswith(".json")


def _children(folder: Place) -> list[Place]:
    found: list[Place] = list(folder.iterdir()) if folder.is_dir() else []
    return sorted((p for p in found if not p.name.startswith((".", "__MACOSX"))), key=lambda p: p.name)


def _project_folder(source: Source) -> Place | None:
    """The zip's root, or its only folder if it was unpacked and zipped again."""
    top = _children(source.archive)
    for folder in [source.archive, *top[: len(top) == 1]]:
        inside = _children(folder)
        if any(_is_manifest(path) or path.name == "annotation_ser" for path in inside):
            return folder
    return None


def _work_files(folder: Place) -> list[Place]:
    """The files `<document>/<user>.<suffix>`."""
    if isinstance(folder, zipfile.Path):
        # Listing each folder of a zip would go through all its names each time.
        names = [
            name for name in folder.root.namelist() if name.startswith(folder.at) and folder.at.endswith("/")
        ]
        files: list[Place] = [
            zipfile.Path(folder.root, name)
            for name in sorted(names)
            if name.count("/") == folder.at.count("/") + 1 and not name.endswith("/")
        ]
    else:
        files = [file for document in _children(folder) for file in _children(document) if file.is_file()]
    return [file for file in files if not file.name.startswith(".") and file.suffix != ".ser"]


class _Project:
    """What the manifest says about each person's work, and about the labels."""

    def __init__(self, reading: Reading, folder: Place) -> None:
        self.reading = reading
        self.works: dict[tuple[str, str], dict[str, Any]] = {}
        self.document_states: dict[str, str] = {}
        self.tag_sets: dict[str, dict[str, dict[str, str]]] = {}
        self.overlap: dict[str, str] = {}
        self.pre_annotations = 0
        for path in filter(_is_manifest, _children(folder)):
            manifest = replace(reading, source=Source(path))
            for line, item in json_items(manifest):
                with guarded(manifest, line, "project description"):
                    self._take_states(item)
                    self._take_layers(item)
        for layer, features in self.tag_sets.items():
            if len(features) == 1:
                label_choices(reading).setdefault(layer, next(iter(features)))
        if not reading.source.is_zip:
            for part in ("source", "annotation_ser", "curation_ser"):
                files = [
                    file
                    for entry in _children(folder / part)
                    for file in _children(entry) or [entry]
                    if file.is_file()
                ]
                reading.source.companions += map(Source, files)

    def _take_states(self, manifest: dict[str, Any]) -> None:
        for document in get_list(manifest, "source_documents", []):
            self.document_states[get_str(document, "name")] = _state(document)
        for work in get_list(manifest, "annotation_documents", []):
            self.works[get_str(work, "name"), get_str(work, "user")] = {**work, "state": _state(work)}

    def _take_layers(self, manifest: dict[str, Any]) -> None:
        tag_sets = {get_str(tag_set, "name"): tag_set for tag_set in get_list(manifest, "tag_sets", [])}
        for layer in get_list(manifest, "layers", []):
            if get_str(layer, "type", "span") != "span":
                continue
            name = get_str(layer, "name")
            self.overlap[name] = get_str(layer, "overlap_mode", "ANY_OVERLAP")
            for feature in get_list(layer, "features", []):
                own = get_dict(feature, "tag_set", {})
                if tags := get_list(tag_sets.get(own.get("name", ""), own), "tags", []):
                    labels = {get_str(tag, "tag_name"): get_str(tag, "tag_description", "") for tag in tags}
                    self.tag_sets.setdefault(name, {})[get_str(feature, "name")] = labels

    def read_file(self, path: Place) -> list[Record]:
        source = Source(path, self.reading.source.encoding)
        self._claim(source)
        try:
            members = [Source(member) for member in _children(source.archive)] if source.is_zip else [source]
            for member in members if source.is_zip else ():
                self._claim(member)
            members = [member for member in members if root_tag(member) != TYPE_SYSTEM_TAG]
            records = [record for member in members for record in self._read_member(member)]
        except InputError as error:
            if self.reading.options.strict:
                raise
            inner = replace(self.reading, source=source)
            inner.skip(error.code, error.message, error.line)
            return []
        return records

    def _claim(self, source: Source) -> None:
        """In an unpacked project, keep the loader from reading this file a second time."""
        if not self.reading.source.is_zip:
            self.reading.source.companions.append(source)

    def _read_member(self, source: Source) -> list[Record]:
        best = max(_SECONDARY_FORMATS, key=lambda candidate: candidate.sniff(source))
        reading = replace(self.reading, source=source, peers=(), whole_file=True)
        if not best.sniff(source):
            raise reading.error(
                "unknown-format", f"Annotations in this format cannot be read. {_EXPORT_AGAIN}"
            )
        records = list(best.read(reading))
        if self.reading.source.is_zip:
            self.reading.notices += source.notices
        return records

    def attributed(self, entry: Entry, document: str, user: str) -> Entry | None:
        """The entry under its author's name and state. None for an import that had no annotations."""
        annotation = entry.annotation
        if user == _INITIAL:
            self.pre_annotations += len(annotation.spans)
            return Entry(annotation, _INITIAL, "excluded") if annotation.spans else None
        if user == _CURATOR:
            finished = self.document_states.get(document) in ("CURATIONFINISHED", "", None)
            return Entry(annotation, "curation", "gold", "done" if finished else "draft")
        work = self.works.get((document, user), {})
        kept = {
            key: work[key] for key in ("annotatorState", "annotatorComment", "timestamp") if work.get(key)
        }
        meta = {**(annotation.meta or {}), **kept} or None
        return Entry(
            replace(annotation, meta=meta), user, None, _STATUSES.get(work.get("state", ""), entry.status)
        )

    def finish(self) -> None:
        reading = self.reading
        if self.pre_annotations:
            reading.note(
                "warning",
                "pre-annotations",
                f"The documents were imported with {count(self.pre_annotations, 'span')}, kept as the layer "
                f"{_INITIAL} and out of agreement. Annotators who start from the same spans agree more.",
            )
        choices = label_choices(reading)
        used = [name for name in used_layers(reading) if name in self.overlap]
        tag_sets = [self.tag_sets.get(name, {}).get(choices.get(name, "")) for name in used]
        if tag_sets and all(tag_sets):
            modes = {self.overlap[name] for name in used} if len(used) == 1 else {"ANY_OVERLAP"}
            reading.schema = Schema(
                {label: about for tags in tag_sets for label, about in (tags or {}).items()},
                nesting=bool(modes & {"ANY_OVERLAP", "OVERLAP_ONLY"}),
                stacking=bool(modes & {"ANY_OVERLAP", "STACKING_ONLY"}),
                fragments=False,
            )


def _state(item: dict[str, Any]) -> str:
    """Exports spell states both with and without underscores."""
    return get_str(item, "state", "").replace("_", "").upper()


FORMAT = Format("inception", "INCEpTION project", (".zip",), sniff, read)
