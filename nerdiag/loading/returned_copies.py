"""Whose work a document is that nerdiag wrote, when it comes back by hand or in a tool's export."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nerdiag.core.questions import Choice, accepting
from nerdiag.core.wording import count, listing
from nerdiag.corpus.gold_sources import OWN_GOLD
from nerdiag.formats.common.batch import Batch
from nerdiag.formats.common.contract import GOLD_FIELD, REWORK_FIELD, Entry, Record
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.loading.files import ReadFile

WHOSE = "rework-of"
_CHOICES = 8

_Key = tuple[str, str]


def credit_copies(files: Sequence["ReadFile"], options: LoadOptions) -> None:
    """Give each copy's work to the person that it was written for, and not to whoever imported it."""
    files = [file for file in files if not isinstance(file.records, Batch)]
    copies: dict[_Key, list[tuple[ReadFile, Record]]] = defaultdict(list)
    for file in files:
        for record in file.records:
            if record.is_copy or REWORK_FIELD in record.document.meta:
                record.is_copy = True
                copies[_key(record)].append((file, record))
            elif GOLD_FIELD in record.document.meta:
                _take_marks(record)
    if not copies:
        return
    authors: dict[_Key, dict[str, None]] = defaultdict(dict)
    for file in files:
        for record in (one for one in file.records if not one.is_copy):
            people = (entry for entry in record.entries if _is_persons(entry) and entry.status != "skipped")
            authors[_key(record)] |= dict.fromkeys(_name(file, entry) for entry in people)
    crediting = _Crediting(options, {name for own in authors.values() for name in own})
    for key, own in copies.items():
        crediting.credit(own, list(authors[key]))
    crediting.report()


class _Crediting:
    """`team` has the names under which anyone worked on an original."""

    def __init__(self, options: LoadOptions, team: set[str]) -> None:
        self._team, self._accepted = team, WHOSE in options.accept
        found_as = {new: old for old, new in options.rename.items()}
        self._answer = found_as.get(options.rework_of or "", options.rework_of)
        self._waiting: dict[ReadFile, list[str]] = defaultdict(list)
        self._doubtful: dict[ReadFile, list[tuple[str, list[str]]]] = defaultdict(list)

    def credit(self, copies: Sequence[tuple["ReadFile", Record]], authors: list[str]) -> None:
        """`copies` are one document's: a tool may export it for each member, and import it more than once."""
        marked = [(file, record, *_take_marks(record)) for file, record in copies]
        # Someone who has annotated the copy for themselves has no use for what came with it.
        active = {
            _name(file, entry)
            for file, record, *_ in marked
            for entry in record.entries
            if entry.status == "done" and entry.imported in (None, "unknown")
        }
        for file, record, person, is_gold in marked:
            entries = [one for one in record.entries if one.status != "unknown" or not one.imported]
            people = [one for one in entries if _is_persons(one) and not one.imported]
            record.entries = []
            for entry in entries:
                name = _name(file, entry)
                if entry.imported and is_gold:
                    entry.annotator, entry.role = "gold", "gold"
                    entry.annotation = replace(entry.annotation, meta={OWN_GOLD: True})
                elif entry.imported and not (entry.imported == "unknown" and name in (person, self._answer)):
                    owner = self._owner(file, entry, person, authors)
                    if owner is None or owner in active:
                        continue
                    entry.annotator = owner
                elif entry.imported or (person and people == [entry] and entry.annotator not in self._team):
                    entry.annotator = person or name
                record.entries.append(entry)

    def _owner(self, file: "ReadFile", entry: Entry, person: str | None, authors: list[str]) -> str | None:
        """Of work that came with an import. Until someone has been at it, it is nerdiag's and not theirs."""
        if self._answer or (person and entry.imported == "edited"):
            return person or self._answer
        if self._accepted or (person and entry.imported == "untouched"):
            self._waiting[file].append(person or _name(file, entry))
        else:
            self._doubtful[file].append((_name(file, entry), [person] if person else authors))
        return None

    def report(self) -> None:
        for file, names in self._waiting.items():
            message = (
                f"Left out, as nobody is known to have worked on it since: rework on "
                f"{count(len(names), 'document')} ({listing(sorted(set(names)))})."
            )
            file.reading.note("info", "rework-waiting", message)
        for file, own in self._doubtful.items():
            importers = listing(sorted({importer for importer, _ in own}))
            people = list(dict.fromkeys(name for _, names in own for name in names))
            file.reading.ask(
                WHOSE,
                f"{file.found.source.path.name} has {count(len(own), 'document')} that nerdiag wrote. "
                f"The tool credits an import to its importer ({importers}). Whose work is it?",
                *(Choice(f"Rework by annotator {name}", {"rework_of": name}) for name in people[:_CHOICES]),
                accepting(WHOSE, "Nobody's yet: leave it out"),
            )


def _key(record: Record) -> _Key:
    return record.document.id, record.document.text


def _is_persons(entry: Entry) -> bool:
    return entry.role in (None, "annotator")


def _name(file: "ReadFile", entry: Entry) -> str:
    return entry.annotator or file.found.source.stem


def _take_marks(record: Record) -> tuple[str | None, bool]:
    """Whose rework it is, and whether it is gold. Neither is the document's metadata."""
    meta = dict(record.document.meta)
    person, is_gold = meta.pop(REWORK_FIELD, None), meta.pop(GOLD_FIELD, None)
    record.document = replace(record.document, meta=meta)
    for entry in record.entries:
        for name in (REWORK_FIELD, GOLD_FIELD) if entry.columns else ():
            entry.columns.pop(name, None)  # type: ignore[union-attr]
    # A table library makes 2.0 of the name 2, in a column with gaps.
    return None if person is None else str(person).removesuffix(".0" * (type(person) is float)), bool(is_gold)
