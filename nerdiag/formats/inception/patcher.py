"""Write changes back into a project export: its users' files, its curation and its tag sets."""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, cast

from nerdiag.core.errors import OutputError
from nerdiag.core.notices import Notice
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Annotation
from nerdiag.formats.cas_json.patcher import JsonFile
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.source import Place, Source
from nerdiag.formats.common.uima.cas_edits import LOSSES
from nerdiag.formats.common.uima.patching import Opener, edited
from nerdiag.formats.common.uima.records import CasPlace
from nerdiag.formats.inception.files import SERIALISED_FOLDERS, is_manifest, project_files, zip_files
from nerdiag.formats.inception.reader import CURATOR, INITIAL, UserFile
from nerdiag.formats.inception.tag_sets import Given, change_tag_sets
from nerdiag.formats.webanno.patcher import TsvFile
from nerdiag.formats.xmi.patcher import XmiFile

_OPENERS: dict[str, Opener] = {"webanno": TsvFile, "xmi": XmiFile, "cas-json": JsonFile}
_SERIALISED = (
    "INCEpTION's project import reads annotations only from the .ser files, which are as they came, so it "
    "will show none of the changed annotations. Import the changed files as documents instead."
)


def has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    return all(file.format in _OPENERS for record in records for file in record.positions)


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


class _Patcher:
    def __init__(self, edit: FileEdit) -> None:
        self._edit, self._source = edit, edit.reading.source
        self._files, self._made = project_files(self._source), Patch()
        self._lost = Counter[str]()
        self._given: Given = defaultdict(dict)
        self._curated: set[str] = set()
        records = list(enumerate(edit.records))
        kept = {record.document.id for at, record in records if at not in edit.dropped}
        self._dropped = {record.document.id for _, record in records} - kept

    def patch(self) -> Patch:
        edit, made = self._edit, self._made
        changes: dict[int, list[EntryEdit]] = defaultdict(list)
        for one in edit.entries:
            changes[one.record].append(one)
        for at, record in enumerate(edit.records):
            if at not in edit.dropped:
                self._change(record, changes[at])
            elif record.document.id not in self._dropped:
                made.texts |= {Source(file.path): None for file in record.positions}
        is_changed = made.added or any(made.texts.values())
        for parts, path in self._files.items():
            if len(parts) == 1 and is_manifest(parts[0]):
                self._describe(Source(path))
            elif len(parts) > 1 and parts[1] in self._dropped and (len(parts) == 3 or parts[0] == "source"):
                made.texts[Source(path)] = None
        if is_changed and any(parts[0] in SERIALISED_FOLDERS for parts in self._files):
            made.notices.append(Notice("warning", "serialised-unchanged", _SERIALISED, self._source.name))
        made.losses += tallied_losses(self._lost, LOSSES)
        return made

    def _change(self, record: Record, changes: Sequence[EntryEdit]) -> None:
        files: Sequence[UserFile] = record.positions
        wanted = {id(one.entry): one.wanted for one in changes}
        gold = wanted.get(id(None))
        for entry in record.entries:
            if id(entry) in wanted or (self._edit.renamed and entry.annotation.rejected):
                file = min(files, key=lambda own: (own.place is not entry.place, own.place is not None))
                if not (gold and file.user == CURATOR):
                    self._rewrite(file, wanted.get(id(entry)))
        if gold:
            self._curate(record.document.id, files, gold)

    def _edited(self, file: UserFile, wanted: Annotation | None) -> tuple[Source, str]:
        if file.format not in _OPENERS:
            raise OutputError(
                f"{file.path} would have to change, but only a project's XMI, CAS JSON and TSV files can be "
                "written back. Export the project in one of those, or choose a format such as --to xmi."
            )
        source, choice = Source(file.member, self._source.encoding), cast(CasPlace, file.place).choice
        text, changes = edited(
            self._edit.reading, source, _OPENERS[file.format], choice, wanted, self._edit.renamed
        )
        self._lost += changes.lost
        for member, values in (*changes.values.items(), *((one, one.values) for one in changes.added)):
            for feature, value in values.items():
                self._given[member.type, feature] |= dict.fromkeys(compared(value))
        return source, text

    def _rewrite(self, file: UserFile, wanted: Annotation | None) -> None:
        source, text = self._edited(file, wanted)
        self._made.texts[source] = text

    def _curate(self, document: str, files: Sequence[UserFile], gold: Annotation) -> None:
        """A new curation starts from the imported document, unless gold links to an annotator's layers."""
        self._curated.add(document)
        if draft := next((file for file in files if file.user == CURATOR), None):
            self._rewrite(draft, gold)
            return
        spans = set(gold.spans)
        is_plain = all(link.is_pair and {end.span for end in link.arguments} <= spans for link in gold.links)
        model = min(files, key=lambda file: (file.user == INITIAL) != is_plain)
        source, text = self._edited(model, gold)
        content = text.encode(source.decoding.name, "xmlcharrefreplace")
        if model.path is not model.member:
            content = _zipped_like(model.path, source, content)
        self._made.added[f"{self._top}curation/{document}/{CURATOR}{Source(model.path).suffix}"] = content

    @property
    def _top(self) -> str:
        """The way from the source to the project's top."""
        parts, path = next(iter(self._files.items()))
        if self._source.is_zip:
            return cast(zipfile.Path, path).at.replace("\\", "/").removesuffix("/".join(parts))
        return "" if is_manifest(self._source.path.name) else "../../"

    def _describe(self, source: Source) -> None:
        manifest = JsonText(source)
        for at in range(len(manifest)):
            project: dict[str, Any] = manifest[at]
            for key in project.keys() & {"source_documents", "annotation_documents"}:
                project[key] = project[key] and [
                    one for one in project[key] if one["name"] not in self._dropped
                ]
            for document in project.get("source_documents") or ():
                if document["name"] in self._curated:
                    document["state"] = "CURATION_FINISHED"
            places = (file.place for record in self._edit.records for file in record.positions)
            if place := next(filter(None, places), None):
                change_tag_sets(project, place.choice, self._edit.renamed, self._given)
        self._made.texts[source] = manifest.text()


def _zipped_like(path: Place, member: Source, content: bytes) -> bytes:
    """With the type system that the model has beside its document."""
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        for parts, inner in zip_files(Source(path).archive).items():
            is_document = parts[-1] == member.path.name
            name = f"{CURATOR}{member.suffix}" if is_document else parts[-1]
            archive.writestr(
                zipfile.ZipInfo(name), content if is_document else Source(inner).data, zipfile.ZIP_DEFLATED
            )
    return made.getvalue()
