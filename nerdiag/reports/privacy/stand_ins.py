"""What a private report shows in place of each kind of value from the user's data."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import count

from nerdiag.core.messages import Message, UserValue, ValueKind
from nerdiag.reports.subjects import Subjects

LEFT_OUT = "…"
# Nothing, and what nerdiag calls the buckets of documents with no value or a rare one.
_NO_VALUES = ("", "(none)", "(others)")
_WORD = re.compile(r"[^\W_]+")
# A shorter part of a name, such as `K` or `al`, is inside too many other words to count there.
_DISTINCTIVE_LENGTH = 3


@dataclass(frozen=True, slots=True)
class Privacy:
    """`anonymise` hides who the annotators are, and `no_text` the documents' words.

    Either also hides paths, and what may hold a name as well as words: document ids, metadata values and
    free text. A report that stays `within_team` keeps those ids and that text, unless they name someone.
    """

    anonymise: bool = False
    no_text: bool = False
    _: KW_ONLY
    within_team: bool = False

    def __bool__(self) -> bool:
        return self.anonymise or self.no_text


class StandIns:
    """The replacements for one report. A value gets the same one wherever it appears."""

    def __init__(self, subjects: Subjects, privacy: Privacy) -> None:
        self.subjects, self.privacy = subjects, privacy
        self._name_parts = {part for name in subjects.people + subjects.gold for part in _WORD.findall(name)}
        self._distinctive = [part.casefold() for part in self._name_parts if len(part) >= _DISTINCTIVE_LENGTH]
        self._documents = {id: number for number, id in enumerate(dict.fromkeys(subjects.documents), 1)}
        self._values: dict[str, int] = {}
        self.names: dict[str, str] = {}
        if privacy.anonymise:
            self._number("Annotator", subjects.people)
            self._number("Gold", subjects.gold)
            self._number("Name", filter(self._names_someone, subjects.others))
        self._number("Split", subjects.splits)

    def of(self, kind: ValueKind, value: str) -> str:
        """The stand-in for a value, or the value itself where it may be shown."""
        if kind == "name":
            return self.names.get(value, value)
        if value in _NO_VALUES:
            return value
        if kind == "text":
            return LEFT_OUT if self.privacy.no_text else value
        if kind == "metadata":
            return f"value {self._values.setdefault(value, len(self._values) + 1)}"
        if self.privacy.within_team and not self.privacy.no_text and not self._names_someone(value):
            return value
        if kind == "document":
            return f"document {self._documents.setdefault(value, len(self._documents) + 1)}"
        return LEFT_OUT

    def wording(self, text: str) -> str:
        """A message with its values replaced. A plain string is nerdiag's own wording, and stays."""
        if isinstance(text, Message):
            return Message("".join(map(self._part, text.parts)))
        # Only `quote` makes this mark, so the string is a message that has lost its parts on the way.
        return self.of("free", text) if "“" in text else text

    def _part(self, part: str | UserValue) -> str:
        if isinstance(part, str):
            return self.wording(part)
        stand_in = self.of(part.kind, part.value)
        return part.shown if stand_in == part.value else part.frame.format(stand_in)

    def _number(self, title: str, names: Iterable[str]) -> None:
        """Give `title` and a number to those without a stand-in, passing over the names of systems."""
        free = (alias for number in count(1) if (alias := f"{title} {number}") not in self.subjects.others)
        self.names.update(zip([n for n in dict.fromkeys(names) if n not in self.names], free, strict=False))

    def _names_someone(self, value: str) -> bool:
        folded = value.casefold()
        return any(part in folded for part in self._distinctive) or not self._name_parts.isdisjoint(
            _WORD.findall(value)
        )
