"""Reading the changed files before they are written, to see that they say what was wanted."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import is_
from pathlib import Path
from types import EllipsisType

from nerdiag.core.errors import InputError, OutputError
from nerdiag.core.file_systems import spellings, with_room
from nerdiag.core.notices import Notice, located
from nerdiag.core.progress import Progress
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Entry, Record, implied_role
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch, successors
from nerdiag.loading.files import ReadFile
from nerdiag.loading.load import read_planned
from nerdiag.loading.options import FILE_OPTIONS, LoadOptions
from nerdiag.loading.plan import Plan
from nerdiag.loading.writeback.corrections import NOT_PUT_BACK
from nerdiag.loading.writeback.cuts import after_cuts
from nerdiag.loading.writeback.facts import differences
from nerdiag.loading.writeback.tree import absolute

Author = str | EllipsisType | None
"""A name inside a file, or `...` for gold that is new."""

_READ = ("done", "unknown")


@dataclass
class _Work:
    """What one author's entries on a document were, should be, and are."""

    before: list[Annotation] = field(default_factory=list)
    wanted: list[Annotation] = field(default_factory=list)
    found: list[Entry] = field(default_factory=list)

    def each(self) -> list["_Work"]:
        """Copies of one text are compared in turn."""
        if not len(self.before) == len(self.wanted) == len(self.found):
            return [self]
        return [_Work([a], [b], [c]) for a, b, c in zip(self.before, self.wanted, self.found, strict=True)]


@dataclass
class Proof:
    """How many `spans` have changed in each way, and the `losses` that no format had listed.

    `notices` are those of reading the files back.
    """

    spans: Counter[str] = field(default_factory=Counter)
    losses: list[Notice] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def prove(
    plan: Plan,
    edits: Mapping[ReadFile, FileEdit],
    patches: Mapping[ReadFile, Patch],
    contents: Mapping[Path, bytes | Path],
    progress: Progress,
) -> Proof:
    """Refuse files that would say anything else. `contents` are all the files that reading needs."""
    kept = [file for file, edit in edits.items() if len(edit.dropped) < len(edit.records)]
    proof = Proof()
    for file, records in _read_back(plan, kept, patches, contents, proof.notices, progress).items():
        patch = patches.get(file, Patch())
        name, is_lossy, missed = file.found.source.name, bool(patch.losses), []
        for record, author, work in _works(after_cuts(edits[file]), records, patch):
            who = "The gold" if author is ... else f"The work of {author}" if author else "It"
            text = record.document.text
            for one in differences(text, work.before, work.wanted, work.found, is_lossy=is_lossy):
                if not one.is_harmless:
                    raise _refusal(located(f"{who} would {one.words}", name, record.line))
                missed.append((f"{who} will {one.words}", record.line))
            proof.spans.update(_changes(work))
        if missed:
            more = f", and {len(missed) - 1:,} more are not as wanted" * (len(missed) > 1)
            message = f"Not every value can be changed in this file. {missed[0][0]}{more}."
            proof.losses.append(Notice("warning", NOT_PUT_BACK, message, name, missed[0][1]))
        if not records:
            message = "No annotation is left in it, so it will not be read as anyone's work."
            proof.losses.append(Notice("warning", NOT_PUT_BACK, message, name))
    return proof


def _refusal(fault: str) -> OutputError:
    return OutputError(
        f"Written back, the files would not read as they should, so nothing was written. {fault}. "
        "Choose an ordinary format, such as --to jsonl."
    )


def _read_back(
    plan: Plan,
    files: Sequence[ReadFile],
    patches: Mapping[ReadFile, Patch],
    contents: Mapping[Path, bytes | Path],
    notices: list[Notice],
    progress: Progress,
) -> dict[ReadFile, Sequence[Record]]:
    """From a scratch folder that has every path in full, since a reader may look for texts further up."""
    chosen = plan.options.to_json()
    general = {name: chosen.pop(name) for name in FILE_OPTIONS if name in chosen}
    above = with_room(tempfile.gettempdir(), max((len(str(path)) for path in contents), default=0) + 20)
    with tempfile.TemporaryDirectory(prefix="nerdiag-", dir=above) as scratch:

        def mirrored(path: str | Path) -> Path:
            return Path(scratch, *absolute(path).parts[1:])

        try:
            for path, content in contents.items():
                mirrored(path).parent.mkdir(parents=True, exist_ok=True)
                if isinstance(content, Path):
                    shutil.copyfile(content, mirrored(path))
                else:
                    mirrored(path).write_bytes(content)
        except OSError as error:
            message = f"Cannot try the changed files in {scratch}: {error.strerror}. Free some space there."
            raise OutputError(message) from error
        by_place = {(mirrored(file.found.input.path), file.found.relative): file for file in files}
        by_name = {(top, name): file for (top, own), file in by_place.items() for name in spellings(own)}
        inputs = [
            replace(
                one,
                path=str(top),
                files=[
                    replace(
                        planned, options={**planned.options, **general, **patches.get(file, Patch()).options}
                    )
                    for planned in one.files
                    if (file := (by_place.get((top, planned.path)) or by_name.get((top, planned.path))))
                ],
            )
            for one in plan.inputs
            for top in [mirrored(one.path)]
        ]
        try:
            again = _read(replace(plan, inputs=inputs, options=LoadOptions.from_json(chosen)), progress)
        except InputError as error:
            raise _refusal(str(error).replace(scratch, "").rstrip(".")) from error
    found = {(file.found.input.path, file.found.relative): file.records for file in again}
    for file in again:
        if old := by_place.get((file.found.input.path, file.found.relative)):
            notices += (replace(one, file=old.found.source.name) for one in file.notices)
    return {file: found.get(place, ()) for place, file in by_place.items()}


def _read(plan: Plan, progress: Progress) -> list[ReadFile]:
    """A list of spans that has lost its last one holds no document, and is passed over."""
    while any(one.files for one in plan.inputs):
        try:
            return read_planned(plan, [], progress)
        except InputError as error:
            rest = [
                replace(
                    one, files=[file for file in one.files if str(Path(one.path, file.path)) != error.file]
                )
                for one in plan.inputs
            ]
            if error.code != "no-documents" or rest == plan.inputs:
                raise
            plan = replace(plan, inputs=rest)
    return []


def _works(edit: FileEdit, records: Sequence[Record], patch: Patch) -> Iterator[tuple[Record, Author, _Work]]:
    """Records are taken by document, since gold may be a new one, and a list of spans may lose one."""
    edits: dict[int, list[EntryEdit]] = defaultdict(list)
    for one in edit.entries:
        edits[one.record].append(one)
    ids, texts = ({getattr(r.document, part) for r in edit.records} for part in ("id", "text"))
    keeps_ids = not edit.dropped and all(record.document.id in ids for record in records)
    # Without its text, a document is only the words that its spans quote.
    textless = {r.document.id for r in records if is_stand_in(r.document.text) and r.document.id in ids}

    def key(record: Record) -> tuple[str, str]:
        name, text = record.document.id, record.document.text
        text = text.replace("\n", " ") if patch.moves_sentence_ends else text
        return (name, "") if name in textless else (name * keeps_ids, text)

    old: dict[tuple[str, str], list[int]] = defaultdict(list)
    dropped = edit.dropped if not patch.losses or len(records) < len(edit.records) else ()
    for index, record in enumerate(edit.records):
        if index not in dropped:
            old[key(record)].append(index)
    new: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for record in records:
        if key(record) not in old:
            fault = "a document that is not wanted" if record.document.text in texts else "another text"
            raise _refusal(located(f"It would have {fault}", edit.reading.source.name, record.line))
        new[key(record)] += record.entries
    for document, own in old.items():
        first, changes = edit.records[own[0]], [one for index in own for one in edits.get(index, ())]
        if document not in new and not changes:
            raise _refusal(located("A document would be missing", edit.reading.source.name, first.line))
        entries = [entry for index in own for entry in edit.records[index].entries]
        for author, work in _by_author(entries, changes, new[document]).items():
            yield from ((first, author, one) for one in work.each())


def _is_gold(entry: Entry) -> bool:
    return (entry.role or implied_role(entry.annotator or "")) == "gold"


def _by_author(
    old: Sequence[Entry], edits: Sequence[EntryEdit], found: Sequence[Entry]
) -> dict[Author, _Work]:
    wanted = {id(one.entry): one.wanted for one in edits if one.entry}
    gold = [one.wanted for one in edits if one.entry is None]
    works: dict[Author, _Work] = defaultdict(_Work)

    def author(entry: Entry) -> Author:
        return ... if gold and _is_gold(entry) else entry.annotator

    # New gold may take the place of a curation that was never finished.
    old, found = ([e for e in own if author(e) is not ... or e.status in _READ] for own in (old, found))
    for entry in old:
        works[author(entry)].before.append(entry.annotation)
        works[author(entry)].wanted.append(wanted.get(id(entry), entry.annotation))
    names = list(map(author, found))
    if gold:
        works[...].wanted += gold
    elif len(found) == len(old) and works.keys() != set(names):
        # A column with no heading is named for whether it copies another.
        names = list(map(author, old))
    for name, entry in zip(names, found, strict=True):
        works[name].found.append(entry)
    return works


def _changes(work: _Work) -> Iterator[str]:
    if len(work.before) == len(work.wanted) and all(map(is_, work.before, work.wanted)):
        return
    now = {span: None for entry in work.found for span in entry.annotation.spans}
    heirs = successors([span for one in work.before for span in one.spans], now)
    yield from ["added"] * len(now.keys() - heirs.values())
    for old, new in heirs.items():
        if new != old:
            yield "removed" if not new else "relabelled" if new.fragments == old.fragments else "resized"
