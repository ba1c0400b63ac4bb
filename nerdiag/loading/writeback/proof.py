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
from nerdiag.core.notices import located
from nerdiag.core.progress import Progress
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Entry, Record, implied_role
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch, successors
from nerdiag.loading.files import ReadFile
from nerdiag.loading.load import read_planned
from nerdiag.loading.options import FILE_OPTIONS, LoadOptions
from nerdiag.loading.plan import Plan
from nerdiag.loading.writeback.facts import first_difference
from nerdiag.loading.writeback.tree import absolute

Author = str | EllipsisType | None
"""A name inside a file, or `...` for gold that is new."""


@dataclass
class _Work:
    """What one author's entries in a record were, should be, and are."""

    before: list[Annotation] = field(default_factory=list)
    wanted: list[Annotation] = field(default_factory=list)
    found: list[Entry] = field(default_factory=list)


def prove(
    plan: Plan,
    edits: Mapping[ReadFile, FileEdit],
    patches: Mapping[ReadFile, Patch],
    contents: Mapping[Path, bytes | Path],
    progress: Progress,
) -> Counter[str]:
    """How many spans have changed, by the kind of change. `contents` are all the files that reading needs.

    A file whose patch lists losses may lack changes, but nothing else.
    """
    kept = [file for file, edit in edits.items() if len(edit.dropped) < len(edit.records)]
    changes: Counter[str] = Counter()
    for file, records in _read_back(plan, kept, patches, contents, progress).items():
        is_lossy = file in patches and bool(patches[file].losses)
        for record, works in _works(edits[file], records, is_lossy=is_lossy):
            for author, work in works.items():
                text = record.document.text
                if fault := first_difference(text, work.before, work.wanted, work.found, is_lossy=is_lossy):
                    who = "The gold" if author is ... else f"The work of {author}" if author else "It"
                    raise _refusal(located(f"{who} would {fault}", file.found.source.name, record.line))
                changes.update(_changes(work))
    return changes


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
    progress: Progress,
) -> dict[ReadFile, Sequence[Record]]:
    """From a scratch folder that has every path in full, since a reader may look for texts further up."""
    chosen = plan.options.to_json()
    general = {name: chosen.pop(name) for name in FILE_OPTIONS if name in chosen}
    with tempfile.TemporaryDirectory(prefix="nerdiag-") as scratch:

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
        inputs = [
            replace(
                one,
                path=str(top),
                files=[
                    replace(
                        planned, options={**planned.options, **general, **patches.get(file, Patch()).options}
                    )
                    for planned in one.files
                    if (file := by_place.get((top, planned.path)))
                ],
            )
            for one in plan.inputs
            for top in [mirrored(one.path)]
        ]
        plan = replace(plan, inputs=inputs, options=LoadOptions.from_json(chosen))
        try:
            again = read_planned(plan, [], progress) if files else []
        except InputError as error:
            raise _refusal(str(error).replace(scratch, "").rstrip(".")) from error
    found = {(file.found.input.path, file.found.relative): file.records for file in again}
    return {file: found.get(place, ()) for place, file in by_place.items()}


def _works(
    edit: FileEdit, records: Sequence[Record], *, is_lossy: bool
) -> Iterator[tuple[Record, dict[Author, _Work]]]:
    """Records are paired by their text: in a list of spans, a document goes with its last one."""
    changes: dict[int, list[EntryEdit]] = defaultdict(list)
    for one in edit.entries:
        changes[one.record].append(one)
    waiting: dict[str, dict[int, Record]] = defaultdict(dict)
    named: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, record in reversed(list(enumerate(records))):
        document = record.document
        key = document.id if is_stand_in(document.text) else document.text
        waiting[key][index] = record
        named[key, document.id].append(index)
    dropped = edit.dropped if not is_lossy or len(records) < len(edit.records) else ()
    for index, record in enumerate(edit.records):
        if index in dropped:
            continue
        document = record.document
        key = document.text if document.text in waiting else document.id
        own, namesakes = waiting.get(key, {}), named.get((key, document.id), [])
        new = (own.pop(namesakes.pop(), None) if namesakes else None) or (own.popitem()[1] if own else None)
        if new is None and index not in changes:
            fault = "A document would be missing, or have another text"
            raise _refusal(located(fault, edit.reading.source.name, record.line))
        yield record, _by_author(record, changes.get(index, ()), new.entries if new else [])
    if any(waiting.values()):
        raise _refusal(located("It would have a document that is not wanted", edit.reading.source.name, None))


def _is_gold(entry: Entry) -> bool:
    return (entry.role or implied_role(entry.annotator or "")) == "gold"


def _by_author(old: Record, edits: Sequence[EntryEdit], found: Sequence[Entry]) -> dict[Author, _Work]:
    wanted = {id(one.entry): one.wanted for one in edits if one.entry}
    gold = [one.wanted for one in edits if one.entry is None]
    # New gold may take the place of a curation that was never finished.
    entries = [entry for entry in old.entries if not (gold and _is_gold(entry) and entry.status != "done")]
    works: dict[Author, _Work] = defaultdict(_Work)
    for entry in entries:
        works[entry.annotator].before.append(entry.annotation)
        works[entry.annotator].wanted.append(wanted.get(id(entry), entry.annotation))
    names: list[Author] = [entry.annotator for entry in found]
    if gold:
        names = [
            ... if _is_gold(entry) and entry.annotator not in works else entry.annotator for entry in found
        ]
        works[...].wanted = gold
    elif len(found) == len(entries) and works.keys() != set(names):
        # A column with no heading is named for whether it copies another.
        names = [entry.annotator for entry in entries]
    for name, entry in zip(names, found, strict=True):
        if name is not ... or entry.status in ("done", "unknown"):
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
