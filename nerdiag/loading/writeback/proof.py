"""Reading the changed files before they are written, to see that they say what was wanted."""

import shutil
import tempfile
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nerdiag.core.errors import InputError, OutputError
from nerdiag.core.notices import located
from nerdiag.core.progress import Progress
from nerdiag.core.wording import quote
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Annotation, Link, Span, shared_length
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Entry, Record, implied_role
from nerdiag.formats.common.edits import EntryEdit, FileEdit
from nerdiag.loading.files import ReadFile
from nerdiag.loading.load import read_planned
from nerdiag.loading.plan import Plan
from nerdiag.loading.writeback.drafts import Values, differing
from nerdiag.loading.writeback.tree import absolute


class _Fact(NamedTuple):
    """A span or link, or a `value` of one or of the document."""

    owner: Span | Link | None
    value: tuple[str, Hashable] | None = None


def prove(
    plan: Plan,
    edits: Mapping[ReadFile, FileEdit],
    contents: Mapping[Path, bytes | Path],
    lossy: Collection[ReadFile],
    progress: Progress,
) -> None:
    """`contents` are all the files that reading needs. A `lossy` file may lack changes, but nothing else."""
    kept = {
        (absolute(file.found.input.path), file.found.relative): file
        for file, edit in edits.items()
        if len(edit.dropped) < len(edit.records)
    }
    with tempfile.TemporaryDirectory(prefix="nerdiag-") as scratch:

        def mirrored(path: str | Path) -> Path:
            return Path(scratch, *absolute(path).parts[1:])

        for path, content in contents.items():
            mirrored(path).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, mirrored(path))
            else:
                mirrored(path).write_bytes(content)
        inputs = [
            replace(one, path=str(mirrored(one.path)), files=files)
            for one in plan.inputs
            for files in [[file for file in one.files if (absolute(one.path), file.path) in kept]]
        ]
        try:
            again = read_planned(replace(plan, inputs=inputs), [], progress) if kept else []
        except InputError as error:
            raise _refusal(str(error).replace(scratch, "").rstrip(".")) from error
        found = {(file.found.input.path, file.found.relative): file.records for file in again}
        for (top, relative), file in kept.items():
            _compare(file, edits[file], found.get((mirrored(top), relative), ()), is_lossy=file in lossy)


def _refusal(fault: str) -> OutputError:
    return OutputError(
        f"Written back, the files would not read as they should. {fault}. Nothing was written. "
        "Choose an ordinary format, such as --to jsonl."
    )


def _compare(file: ReadFile, edit: FileEdit, records: Sequence[Record], *, is_lossy: bool) -> None:
    changes: dict[int, list[EntryEdit]] = {}
    for one in edit.entries:
        changes.setdefault(one.record, []).append(one)
    old = [(index, record) for index, record in enumerate(edit.records) if index not in edit.dropped]
    if is_lossy and edit.dropped and len(records) == len(edit.records):
        old = list(enumerate(edit.records))
    for (index, record), new in _paired(old, records):
        if record is None:
            fault = "It would have a document that is not wanted"
        else:
            fault = _fault(record, changes.get(index, ()), new, is_lossy=is_lossy)
        if fault:
            raise _refusal(located(fault, file.found.source.name, record.line if record else None))


def _identity(record: Record) -> str:
    document = record.document
    return document.id if is_stand_in(document.text) else document.text


def _paired(
    old: Sequence[tuple[int, Record]], new: Sequence[Record]
) -> Iterator[tuple[tuple[int, Record | None], Record | None]]:
    """In a list of spans, a document goes with its last one, and its place with its first."""
    waiting: dict[str, list[Record]] = {}
    for record in reversed(new):
        waiting.setdefault(_identity(record), []).append(record)
    for index, record in old:
        document = record.document
        own = waiting.get(document.text) or waiting.get(document.id) or []
        namesake = next((n for n in range(len(own) - 1, -1, -1) if own[n].document.id == document.id), -1)
        yield (index, record), own.pop(namesake) if own else None
    yield from (((-1, None), record) for own in waiting.values() for record in own)


def _is_gold(entry: Entry) -> bool:
    return (entry.role or implied_role(entry.annotator or "")) == "gold"


def _fault(old: Record, edits: Sequence[EntryEdit], new: Record | None, *, is_lossy: bool) -> str:
    """Each name's entries are taken together."""
    text, wanted = old.document.text, {id(one.entry): one.wanted for one in edits if one.entry}
    gold = next((one.wanted for one in edits if one.entry is None), None)
    works: dict[Hashable, tuple[list[Entry], list[Annotation], list[Entry]]] = {}
    for entry in old.entries:
        if gold is None or not _is_gold(entry) or entry.status == "done":
            before, after, _ = works.setdefault(entry.annotator, ([], [], []))
            before.append(entry)
            after.append(wanted.get(id(entry), entry.annotation))
    if gold is not None:
        works[Ellipsis] = [], [gold], []
    for entry in new.entries if new else ():
        is_new_gold = gold is not None and entry.annotator not in works and _is_gold(entry)
        if not is_new_gold or entry.status in ("done", "unknown"):
            works.setdefault(Ellipsis if is_new_gold else entry.annotator, ([], [], []))[2].append(entry)
    for name, (before, after, found) in works.items():
        if fact := _difference(text, before, after, found, is_lossy=is_lossy):
            who = "gold" if name is Ellipsis else name or "it"
            return f"{who} would {fact}"[:1].upper() * (name is None) + f"{who} would {fact}"[name is None :]
    if new is None and not edits:
        return "A document would be missing, or have another text"
    return ""


def _difference(
    text: str, before: Sequence[Entry], after: Sequence[Annotation], found: Sequence[Entry], *, is_lossy: bool
) -> str:
    was, wanted = _facts(text, (e.annotation for e in before)), _facts(text, after)
    got = _facts(text, (entry.annotation for entry in found))
    if got == wanted:
        return ""
    got |= {
        _Fact(None, (name, compared(cells[0])))
        for e in found
        for name, cells in (e.columns or {}).items()
        if cells
    } & wanted
    changed = was ^ wanted
    owners = {fact.owner for fact in changed if not fact.value}
    places = [edges for owner in owners for edges in _ranges(owner)]
    named = {(fact.owner, fact.value[0]) for fact in changed if fact.value}
    for fact in sorted(got ^ wanted, key=repr):
        is_near = bool(shared_length(_ranges(fact.owner), places))
        if fact.value and fact in got and fact not in was and (fact.owner, fact.value[0]) not in named:
            # A format may fill in what it keeps about a new span, or about a change.
            continue
        if is_lossy and (is_near or fact in changed or (fact.value and (fact.owner, fact.value[0]) in named)):
            continue
        return f"{'have' if fact in got else 'lack'} {_in_words(fact, text)}"
    return ""


def _facts(text: str, works: Iterable[Annotation]) -> set[_Fact]:
    facts: set[_Fact] = set()

    def add(owner: Span | Link | None, values: Values | None) -> None:
        facts.update(_Fact(owner, (k, compared(v))) for k, v in differing(None, values).items())

    for work in works:
        add(None, work.document_labels)
        for span in work.spans:
            facts.add(_Fact(owner := span.joined(text)))
            add(owner, span.attributes)
        for given in work.links:
            link = (given.map_spans(lambda span: span.joined(text)) or given).in_order()
            facts.add(_Fact(link))
            add(link, link.attributes)
    return facts


def _ranges(owner: Span | Link | None) -> list[tuple[int, int]]:
    spans = [one.span for one in owner.arguments] if isinstance(owner, Link) else [owner] if owner else []
    return [edges for span in spans for edges in span.fragments]


def _in_words(fact: _Fact, text: str) -> str:
    owner: Any = fact.owner
    words = " ".join(text[start:end] for start, end in _ranges(owner))
    what = (
        f"the {owner.label} {'link' if isinstance(owner, Link) else 'span'} {quote(words)}" if owner else ""
    )
    return f"a value of {fact.value[0]} for {what or 'the document'}" if fact.value else what
