"""Whose work a document is that nerdiag wrote, when it comes back by hand or in a tool's export."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from nerdiag.core.questions import Choice, accepting
from nerdiag.core.wording import count, listing
from nerdiag.corpus.gold_sources import GOLD_EDITED, OWN_GOLD, fingerprint
from nerdiag.formats.common.batch import Batch
from nerdiag.formats.common.contract import GOLD_FIELD, REWORK_FIELD, Entry, Record
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.loading.files import ReadFile

WHOSE = "rework-of"
_CHOICES = 8

_Key = tuple[str, str]


@dataclass(frozen=True)
class _Copy:
    """`person` is whose rework it says that it is, and `gold` the fingerprint of gold."""

    file: "ReadFile"
    record: Record
    person: str | None
    gold: str | None


def credit_copies(files: Sequence["ReadFile"], options: LoadOptions, answers: dict[str, str]) -> None:
    """Give each copy's work to the person that it was written for, and not to whoever imported it.

    `answers` are a plan's, as in `Plan.rework`. One in the options is added for the imports that it is about.
    """
    files = [file for file in files if not isinstance(file.records, Batch)]
    copies: dict[_Key, list[_Copy]] = defaultdict(list)
    for file in files:
        for record in file.records:
            if record.is_copy or REWORK_FIELD in record.document.meta:
                record.is_copy = True
                copies[_key(record)].append(_Copy(file, record, *_take_marks(record)))
            elif GOLD_FIELD in record.document.meta:
                _take_marks(record)
    if not copies:
        return
    authors: dict[_Key, dict[str, None]] = defaultdict(dict)
    for file in files:
        for record in (one for one in file.records if not one.is_copy):
            people = (entry for entry in record.entries if _is_persons(entry) and entry.status != "skipped")
            authors[_key(record)] |= dict.fromkeys(_name(file, entry) for entry in people)
    crediting = _Crediting(answers, {name for own in authors.values() for name in own})
    for own in copies.values():
        crediting.sort_out(own)
    crediting.take_answer(options)
    for key, own in copies.items():
        crediting.credit(own, list(authors[key]))
    crediting.report()


class _Crediting:
    """`team` has the names under which anyone worked on an original."""

    def __init__(self, answers: dict[str, str], team: set[str]) -> None:
        self._answers, self._team = answers, team
        # By the entry's `id`: the name of each import that only the user can credit, and whom it names.
        self._unclear: dict[int, tuple[str, str | None]] = {}
        self._waiting: dict[ReadFile, list[str]] = defaultdict(list)
        self._edited: dict[ReadFile, list[str]] = defaultdict(list)
        self._doubtful: dict[ReadFile, list[tuple[str, str | None, list[str]]]] = defaultdict(list)

    def sort_out(self, copies: Sequence[_Copy]) -> None:
        """`copies` are one document's: a tool may export it for each member, and import it more than once."""
        for gold in dict.fromkeys(copy.gold for copy in copies if copy.gold):
            self._find_gold([copy for copy in copies if copy.gold == gold])
        for copy in copies:
            given = copy.record.entries
            copy.record.entries = [one for one in given if one.status != "unknown" or not one.imported]
        imports = [(copy, entry) for copy in copies for entry in copy.record.entries if entry.imported]
        # Every member sees a copy in doccano. If an outsider imported it, a colleague's spans are their own.
        by_outsider = {copy.person for copy, one in imports if _name(copy.file, one) not in self._team}
        active, times = _active(copies), Counter[tuple[object, ...]]()
        for copy, entry in imports:
            name, person = _name(copy.file, entry), copy.person
            is_colleague = person and person in by_outsider and name in self._team
            if entry.imported == "unknown" and (name == person or is_colleague):
                entry.annotator, entry.imported = name, None
            elif not person or (entry.imported == "unknown" and person not in active):
                times[turn := (copy.file, name, person)] += 1
                parts = copy.record.document.id, copy.record.tool_id or times[turn], name, person or ""
                self._unclear[id(entry)] = "/".join(map(str, parts)), person

    def _find_gold(self, copies: Sequence[_Copy]) -> None:
        """Gold is the spans that nerdiag wrote, or else what their importer has made of them."""
        works = [(copy, entry) for copy in copies for entry in copy.record.entries if entry.imported]
        found = [pair for pair in works if fingerprint(pair[1].annotation.spans) == pair[0].gold]
        # A member who has marked nothing has the same empty line as empty gold.
        marked = [pair for pair in works if pair[1].status != "unknown"]
        likely = sorted(found or marked, key=lambda pair: _name(pair[0].file, pair[1]) in self._team)
        for copy, entry in marked:
            entry.annotator, entry.imported = _name(copy.file, entry), None
        for copy, entry in likely[:1]:
            entry.annotator, entry.role, entry.status, entry.imported = "gold", "gold", "done", None
            entry.annotation = replace(entry.annotation, meta={OWN_GOLD: True})
            if not found:
                self._edited[copy.file].append(copy.record.document.id)

    def take_answer(self, options: LoadOptions) -> None:
        """It is about the imports that have none. If all have, a name is about those that were left out."""
        answers, unclear = self._answers, dict(self._unclear.values())
        asked = [key for key in unclear if key not in answers]
        if given := options.rework_of:
            name = next((old for old, new in options.rename.items() if new == given), given)
            waiting = [key for key, person in unclear.items() if person in (None, name)]
            answers |= {key: unclear[key] or name for key in asked or waiting if not answers.get(key)}
        elif WHOSE in options.accept:
            answers |= dict.fromkeys(asked, "")

    def credit(self, copies: Sequence[_Copy], authors: list[str]) -> None:
        active = _active(copies)
        for copy in copies:
            entries, copy.record.entries = copy.record.entries, []
            people = [one for one in entries if _is_persons(one) and not one.imported]
            for entry in entries:
                name = _name(copy.file, entry)
                if entry.imported:
                    owner = None if copy.person in active else self._owner(copy, entry, authors)
                    if not owner or (owner in active and (entry.imported, owner) != ("unknown", name)):
                        continue
                    entry.annotator = owner
                elif copy.person and people == [entry] and entry.annotator not in self._team:
                    entry.annotator = copy.person
                copy.record.entries.append(entry)

    def _owner(self, copy: _Copy, entry: Entry, authors: list[str]) -> str | None:
        """Of work that came with an import. Until someone has been at it, it is nerdiag's and not theirs."""
        name, owner = _name(copy.file, entry), copy.person if entry.imported == "edited" else None
        if id(entry) in self._unclear and (owner := self._answers.get(self._unclear[id(entry)][0])) is None:
            self._doubtful[copy.file].append((name, copy.person, authors))
        elif not owner:
            self._waiting[copy.file].append(copy.person or name)
        return owner

    def report(self) -> None:
        for file, names in self._waiting.items():
            message = (
                f"Left out, as nobody is known to have worked on it since: rework on "
                f"{count(len(names), 'document')} ({listing(sorted(set(names)))})."
            )
            file.reading.note("info", "rework-waiting", message)
        for file, ids in self._edited.items():
            message = (
                f"nerdiag's gold was changed in the tool, on {count(len(ids), 'document')}: "
                f"{listing(ids, 8)}. The change is in the layer gold, and is nobody's work or decision."
            )
            file.reading.note("warning", GOLD_EDITED, message)
        for file, own in self._doubtful.items():
            importers = listing(sorted({importer for importer, *_ in own}))
            named = sorted({person for _, person, _ in own if person})
            people = list(dict.fromkeys(name for _, person, names in own if not person for name in names))
            choices = [Choice(f"Rework by annotator {one}", {"rework_of": one}) for one in people[:_CHOICES]]
            if named and not people:
                choices = [Choice(f"Rework by {listing(named)}, as it says", {"rework_of": named[0]})]
            file.reading.ask(
                WHOSE,
                f"{file.found.source.path.name} has {count(len(own), 'document')} that nerdiag wrote. "
                f"The tool credits an import to its importer ({importers}). Whose work is it?",
                *choices,
                accepting(WHOSE, "Nobody's yet: leave it out"),
            )


def without_answer(options: LoadOptions) -> LoadOptions:
    """Once a plan holds it. Kept as an option, it would also answer for the next package, unasked."""
    return replace(options, rework_of=None, accept=tuple(code for code in options.accept if code != WHOSE))


def _active(copies: Sequence[_Copy]) -> set[str]:
    """Someone who has annotated a copy for themselves has no use for what came with it."""
    return {
        _name(copy.file, entry)
        for copy in copies
        for entry in copy.record.entries
        if entry.status == "done" and entry.imported in (None, "unknown")
    }


def _key(record: Record) -> _Key:
    return record.document.id, record.document.text


def _is_persons(entry: Entry) -> bool:
    return entry.role in (None, "annotator")


def _name(file: "ReadFile", entry: Entry) -> str:
    return entry.annotator or file.found.source.stem


def _take_marks(record: Record) -> tuple[str | None, str | None]:
    """Whose rework it is, and its gold's fingerprint. Neither is the document's metadata."""
    meta = dict(record.document.meta)
    person, gold = meta.pop(REWORK_FIELD, None), meta.pop(GOLD_FIELD, None)
    record.document = replace(record.document, meta=meta)
    for entry in record.entries:
        for name in (REWORK_FIELD, GOLD_FIELD) if entry.columns else ():
            entry.columns.pop(name, None)  # type: ignore[union-attr]
    # A table library makes 2.0 of the name 2, in a column with gaps.
    whose = None if person is None else str(person).removesuffix(".0" * (type(person) is float))
    record.gold_checksum = str(gold) if gold else None
    return whose, record.gold_checksum
