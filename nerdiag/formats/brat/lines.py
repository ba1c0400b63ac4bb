"""The lines of a document's `.ann` file, or `.a1` and `.a2`, while they are being changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nerdiag.formats.common.source import Source

_PARTS = re.compile(r"([\ufeff\s]*)([TREAMN#]\S*|\*)(\s+)(\S.*?)(\r*)", re.DOTALL)
_ID = re.compile(r"(?<![^\s:])([TREAMN#])(\d{1,18})(?!\d)")


@dataclass(eq=False, slots=True)
class Line:
    """`body` is what follows the id. A line that has no id is all `lead`."""

    file: int
    lead: str = ""
    id: str = ""
    gap: str = ""
    body: str = ""
    end: str = ""
    is_gone: bool = False

    def take_in(self, rest: Sequence["Line"]) -> None:
        """Make one line of a quote that wraps, so that it is changed or removed as a whole."""
        for line in rest:
            self.body += f"{self.end}{line.lead}{line.id}{line.gap}{line.body}"
            self.end, line.is_gone = line.end, True

    @property
    def words(self) -> list[str]:
        """Those before the quote or note."""
        return self.body.partition("\t")[0].split()

    @property
    def references(self) -> list[str]:
        kind, words = self.id[:1], self.words
        if kind in ("R", "E"):
            return [word.rpartition(":")[2] for word in words if ":" in word]
        return [] if kind == "T" else words[1:] if kind == "*" else words[1:2]


class Lines:
    """`files[f][n]` is line n + 1 of a file. New lines go to its end."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self.files = [_lines(at, source.text) for at, source in enumerate(sources)]
        self._about: dict[str, list[Line]] = defaultdict(list)
        # An id that is only referred to is taken as well, or a new span would inherit what dangles.
        self._highest = Counter[str]()
        for line in (line for own in self.files for line in own):
            for name in line.references:
                self._about[name].append(line)
            for kind, number in _ID.findall(" ".join([line.id, *line.references])):
                self._highest[kind] = max(self._highest[kind], int(number))

    def about(self, name: str) -> list[Line]:
        return [line for line in self._about[name] if not line.is_gone and name in line.references]

    def fresh_id(self, kind: str) -> str:
        self._highest[kind] += 1
        return kind if kind == "*" else f"{kind}{self._highest[kind]}"

    def add(self, kind: str, body: str, file: int = -1) -> Line:
        line = Line(file, "", self.fresh_id(kind), "\t", body)
        self.files[file].append(line)
        return line

    def remove_references(self, names: Collection[str], besides: Collection[Line]) -> None:
        """The lines that refer to these ids, and those that refer to them in turn."""
        waiting = list(names)
        while waiting:
            for line in self.about(waiting.pop()):
                if line not in besides:
                    line.is_gone = True
                    waiting.append(line.id)

    def texts(self) -> dict[Source, str | None]:
        return {
            source: _text(source.text, own) for source, own in zip(self._sources, self.files, strict=True)
        }


def _separator(text: str) -> str:
    return "\r" if "\r" in text and "\n" not in text else "\n"


def _lines(file: int, text: str) -> list[Line]:
    separator = _separator(text)
    *ended, last = text.split(separator)
    lines = []
    for written, end in [*((one, separator) for one in ended), *[(last, "")] * bool(last)]:
        if found := _PARTS.fullmatch(written):
            lines.append(Line(file, found[1], found[2], found[3], found[4], found[5] + end))
        else:
            lines.append(Line(file, written, end=end))
    return lines


def _text(old: str, lines: list[Line]) -> str:
    usual = "\r\n" if 2 * old.count("\r\n") > old.count("\n") else _separator(old)
    kept = [line for line in lines if not line.is_gone]
    ends = [line.end or usual for line in kept]
    if ends and old and not old.endswith(("\n", "\r")):
        ends[-1] = ""
    return "".join(f"{o.lead}{o.id}{o.gap}{o.body}{end}" for o, end in zip(kept, ends, strict=True))
