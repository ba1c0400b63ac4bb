"""An entity as an answer names it, and the words by which answers of every form name its parts."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

Form = Literal["json", "yaml", "table", "list", "markup", "nothing", "unreadable"]

TEXT_KEYS = (
    "text", "entity_text", "extraction_text", "mention", "name", "entity_name", "word", "span", "value",
    "entity",
)  # fmt: skip
LABEL_KEYS = (
    "label", "type", "entity_type", "extraction_class", "entity_group", "category", "class", "tag", "entity",
)  # fmt: skip
START_KEYS = ("start", "start_offset", "start_char", "start_index", "start_pos", "begin")
END_KEYS = ("end", "end_offset", "end_char", "end_index", "end_pos")
SCORE_KEYS = ("score", "confidence", "probability")
REMARK_KEYS = frozenset({"text", "sentence", "input", "reasoning", "explanation", "note", "notes", "id"})
NOTHING = re.compile(
    r"\W*(?:none(?: (?:found|mentioned|identified))?|null|n/?a|nothing"
    r"|(?:there (?:are|is) )?no (?:named )?entit(?:y|ies)\b[^:]*)?\W*",
    re.IGNORECASE,
)

_EMPHASIS = re.compile(r"\*\*|__|`")
_GLOSSED = re.compile(r"([^()]*)\(([^()]*)\)")
_COMMA = re.compile(r",\s|[，、]")
_AND = re.compile(r"(?:^| )and ")
_WORD, _LAST_WORD = re.compile(r"\s*\w+"), re.compile(r"\b\w+\W?\s*$")
_QUOTES = "\"'“”‘’「」«»`*_ "


@dataclass(frozen=True, slots=True)
class NamedEntity:
    """An entity as an answer gives it, before it is grounded.

    `start` and `end` are the model's own offsets or, in markup, the place in its copy of the text.
    """

    text: str | None
    label: str
    start: int | None = None
    end: int | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class ParsedAnswer:
    """The entities in an answer, and the form that it took.

    `problem` says what is wrong with the syntax. `copy` is the text that a marked-up answer repeats.
    """

    form: Form
    mentions: Sequence[NamedEntity] = field(default_factory=list)
    problem: str | None = None
    copy: str | None = None
    repaired: bool = False


@dataclass(frozen=True)
class Clues:
    """What tells a type from an entity's words: the `known` types, case-folded, and the `source` text."""

    known: Collection[str]
    source: str

    @cached_property
    def _letters(self) -> str:
        return "".join(self.source.split())

    def plain(self, words: str) -> str:
        """Without Markdown's emphasis and outer quotes, unless the source has them too."""
        words = words.strip()
        return words if words in self.source else _EMPHASIS.sub("", words).strip(_QUOTES)

    def type_in(self, words: str) -> str | None:
        """The known type that is meant by `PER`, `**PER**`, `PER entities` or `Persons (PER)`."""
        words = _EMPHASIS.sub("", words).strip(_QUOTES + "#.:：[]")
        glossed = _GLOSSED.fullmatch(words)
        spellings = (
            words,
            re.sub(r"(?i) entit(?:y|ies)$", "", words),
            *(glossed.groups() if glossed else ()),
        )
        return next((each.strip() for each in spellings if each.strip().casefold() in self.known), None)

    def has(self, words: str) -> bool:
        """Whether the source holds the words, with any spacing."""
        letters = "".join(self.plain(words).split())
        return bool(letters) and letters in self._letters

    def parted(self, words: str, separator: re.Pattern[str]) -> list[str]:
        """The parts between separators, but for those that the source has between the same two words."""
        parts, start = [], 0
        for found in separator.finditer(words):
            before, after = _LAST_WORD.search(words[start : found.start()]), _WORD.match(words, found.end())
            if not (before and after and before[0] + found[0] + after[0] in self.source):
                parts.append(words[start : found.start()])
                start = found.end()
        return [*parts, words[start:]]

    def entities(self, words: str, label: str, *, likely_one: bool = False) -> list[NamedEntity]:
        """The entities in a list of words. If they are `likely_one`, its commas may be spaced otherwise."""
        words = self.plain(words)
        if NOTHING.fullmatch(words) and words not in self.source.split():
            return []
        is_one = words in self.source or (likely_one and self.has(words))
        parts = [words] if is_one else list(map(self.plain, self.parted(words, _COMMA)))
        parts = [part if self.has(part) else self.plain(part.rstrip(". ")) for part in parts]
        if not self.has(parts[-1]) and any(map(self.has, _AND.split(parts[-1]))):
            parts[-1:] = filter(None, map(self.plain, _AND.split(parts[-1])))
        return [NamedEntity(part, label) for part in parts if part]
