"""The copy of the inputs: making it, and writing it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from nerdiag.core.errors import NerdiagError, OutputError
from nerdiag.core.exports import write_export
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.source import Address, Source
from nerdiag.loading.files import ReadFile
from nerdiag.loading.writeback.corrections import NOT_PUT_BACK
from nerdiag.loading.writeback.encoding import encoded
from nerdiag.loading.writeback.originals import Originals, with_companions
from nerdiag.loading.writeback.packing import repacked
from nerdiag.loading.writeback.proof import Proof, prove
from nerdiag.loading.writeback.tree import Contents, Tree, absolute
from nerdiag.loading.writeback.wishes import Editor, GoldPlaces, Wish


@dataclass(frozen=True)
class Copy:
    """Each file by its path in the copy: its new content, or the input that it is equal to.

    `spans` counts those relabelled, resized, added and removed. `read_back` has the notices that the
    copy's files give, under the inputs' names.
    """

    tree: Tree
    files: Mapping[Path, bytes | Path]
    read: Sequence[Path]
    spans: Mapping[str, int]
    gold: GoldPlaces
    losses: Sequence[Notice]
    read_back: Sequence[Notice] = ()

    @property
    def changed(self) -> list[Path]:
        return [path for path, content in self.files.items() if isinstance(content, bytes)]

    def placed(self, target: Path) -> dict[Path, bytes | Path]:
        files = self.files.items()
        return {target / path: own for path, own in files if isinstance(own, bytes) or not own.is_dir()}

    def write(self, target: Path, beside: Mapping[Path, bytes | None] | None = None) -> list[Notice]:
        """A failure leaves what was there. `beside` has side tables, with None for one that is not wanted."""
        files, tables = self.placed(target), beside or {}
        folders = {path.parent for path in files if path.parent.is_dir()}
        for folder in (target, *folders):
            self.tree.refuse(folder)
        inputs = [*self.read, *(own for own in self.files.values() if isinstance(own, Path))]
        kinds = {path.suffix for path in self.read}

        def alike() -> Iterable[Path]:
            found = (path for folder in folders for path in folder.glob("[!.]*") if path.suffix in kinds)
            return [*found, *tables]

        empty = [target / path for path in self.files if target / path not in files]
        files |= {path: content for path, content in tables.items() if content is not None}
        notices = write_export("annotations", target, Contents(files), inputs, alike=alike)
        for folder in empty:
            with suppress(OSError):
                folder.mkdir(parents=True)
        return notices


def copy_of(originals: Originals, wish: Wish, progress: Progress = silent) -> Copy:
    """The inputs with a wish fulfilled, as far as their formats allow. It has been read back."""
    plan = originals.plan_as_read
    if plan.options.triggers_as_spans:
        raise OutputError(
            "Triggers that count as spans cannot be written back, since the files hold them in their events. "
            "Open the files without --triggers-as-spans, or choose an ordinary format, such as --to jsonl."
        )
    files = originals.read(portion(progress, 0, 0.3))
    editor = Editor(files, originals, wish, portion(progress, 0.3, 0.55))
    patches = {
        file: patch
        for file in tracked(files, portion(progress, 0.55, 0.7), "Changing the files")
        if (patch := _patch(file, editor.edits[file]))
    }
    sources = [source for file in files for source in with_companions(file.found.source)]
    read = list(dict.fromkeys(source.address[0] for source in sources))
    changed = _changed(patches)
    contents: dict[Path, bytes | Path | None] = {**{path: path for path in read}, **changed}
    proof = Proof(notices=[notice for file in files for notice in file.notices])
    if changed or any(edit.entries or edit.dropped or edit.cut for edit in editor.edits.values()):
        there = {path: content for path, content in contents.items() if content is not None}
        proof = prove(plan, editor.edits, patches, there, portion(progress, 0.7, 1))
    tree = Tree(plan)
    places = tree.places(contents)
    losses = [
        *editor.notices,
        *dict.fromkeys(one for patch in patches.values() for one in (*patch.losses, *patch.notices)),
    ]
    losses += [
        Notice(
            "warning", NOT_PUT_BACK, "It lies outside the inputs, so its changes were not written.", str(path)
        )
        for path in changed.keys() - places.keys()
    ]
    made = {place: own for path, place in places.items() if (own := contents.get(path, path)) is not None}
    spans = {kind: proof.spans[kind] for kind in ("relabelled", "resized", "added", "removed")}
    return Copy(tree, made, read, spans, editor.gold, [*losses, *proof.losses], proof.notices)


def _patch(file: ReadFile, edit: FileEdit) -> Patch | None:
    chosen, schema = file.format, file.reading.schema
    if not (edit.entries or edit.dropped or edit.cut or edit.renamed or edit.mends_tags or edit.checksums):
        return None
    if chosen.patch is None:
        if edit.entries or edit.dropped or (schema and edit.renamed.keys() & schema.labels.keys()):
            raise _cannot_patch(file)
        return None
    try:
        made = chosen.patch(edit)
    except NerdiagError:
        raise
    except Exception as error:
        raise OutputError(
            f"{file.found.source.name} cannot be changed in place, since it is not as expected of "
            f"{chosen.title} ({type(error).__name__}). Choose an ordinary format, such as --to jsonl."
        ) from error
    if any(one.misplaced for one in edit.entries) and "offsets" in file.reading.settled:
        made.options["offsets"] = None
    return made


def _cannot_patch(file: ReadFile) -> OutputError:
    chosen, name = file.format, file.found.source.name
    other = (
        f"--to {chosen.name} writes it anew"
        if chosen.write
        else "Choose an ordinary format, such as --to jsonl"
    )
    return OutputError(f"{name} would have to change, but {chosen.title} cannot be written back. {other}.")


def _changed(patches: Mapping[ReadFile, Patch]) -> dict[Path, bytes | None]:
    """The files on disk that differ, with None for one that is left out."""
    texts: dict[Address, tuple[Source, list[str | None]]] = {}
    contents: dict[Path, dict[tuple[str, ...], bytes | None]] = defaultdict(dict)
    for file, patch in patches.items():
        for source, text in patch.texts.items():
            if text is None or text != source.text:
                texts.setdefault(source.address, (source, []))[1].append(text)
        for name, content in patch.added.items():
            path, members = _beside(file.found.source, name)
            contents[path][members] = content
    for (path, members), (source, versions) in texts.items():
        kept = [text for text in dict.fromkeys(versions) if text is not None]
        contents[path][members] = encoded(source, _merged(source.text, kept)) if kept else None
    return {
        path: repacked(path.read_bytes() if path.exists() else None, changes, str(path))
        for path, changes in contents.items()
    }


def _beside(source: Source, name: str) -> Address:
    path, members = source.address
    if source.is_zip:
        return path, (*members, name)
    if not members:
        return absolute(path.parent / name), ()
    return path, (*members[:-1], posixpath.normpath(posixpath.join(posixpath.dirname(members[-1]), name)))


def _merged(original: str, versions: Sequence[str]) -> str:
    """A shared configuration gets the lines that any file adds, and loses those that any removes."""
    if len(versions) == 1:
        return versions[0]
    lines = original.splitlines(keepends=True)
    gone: set[int] = set()
    before: dict[int, dict[str, None]] = defaultdict(dict)
    for version in versions:
        own = version.splitlines(keepends=True)
        for tag, start, stop, first, last in SequenceMatcher(None, lines, own, autojunk=False).get_opcodes():
            if tag != "equal":
                gone.update(range(start, stop))
                before[start] |= dict.fromkeys(own[first:last])
    return "".join("".join(before[n]) + line * (n not in gone) for n, line in enumerate([*lines, ""]))
