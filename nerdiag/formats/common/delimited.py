"""Changing cells and rows of delimited text, while every other character stays."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from nerdiag.formats.common.edits import spliced

_LINE_END = re.compile(r"\r\n?|\n")


class Cell(str):
    """The value of a cell, which stands at `[start, end)` of its file with any quotation marks."""

    __slots__ = ("end", "quoted", "start")
    start: int
    end: int
    quoted: bool

    @classmethod
    def at(cls, value: str, start: int, end: int, *, quoted: bool = False) -> "Cell":
        cell = cls(value)
        cell.start, cell.end, cell.quoted = start, end, quoted
        return cell


@dataclass(frozen=True)
class Dialect:
    """Without `quoting`, a quotation mark is text. In a `padded` file, spaces follow each separator."""

    separator: str
    quoting: bool = True
    padded: bool = False

    def cells(self, text: str, start: int, stop: int | None = None) -> list[Cell]:
        """The row that starts here, divided as the `csv` module divides it."""
        pattern, found = _cell_pattern(self), []
        stop = len(text) if stop is None else stop
        while match := pattern.match(text, start, stop):
            quoted = match["quoted"] is not None
            value = match["quoted"].replace('""', '"') + match["rest"] if quoted else match["rest"]
            found.append(Cell.at(value, *match.span("cell"), quoted=quoted))
            if not text.startswith(self.separator, match.end(), stop):
                break
            start = match.end() + 1
        return found

    def needs_quotes(self, value: str) -> bool:
        return any(mark in value for mark in (self.separator, '"', "\n", "\r")) or (
            self.padded and value.startswith(" ")
        )

    def spelt(self, value: str, *, quoted: bool = False) -> str:
        if self.quoting and (quoted or self.needs_quotes(value)):
            return '"' + value.replace('"', '""') + '"'
        return value

    def quotes_by_choice(self, cells: Sequence[Cell]) -> bool:
        """Whether a row has quotation marks that it could do without."""
        return any(cell.quoted and not self.needs_quotes(cell) for cell in cells)


@lru_cache
def _cell_pattern(dialect: Dialect) -> re.Pattern[str]:
    quoted = r'"(?P<quoted>(?:[^"]++|"")*+)"?' if dialect.quoting else "(?P<quoted>(?!))"
    rest = rf"(?P<rest>[^{re.escape(dialect.separator)}\r\n]*)"
    return re.compile(rf"{' *' * dialect.padded}(?P<cell>(?:{quoted})?{rest})")


@dataclass(frozen=True, eq=False)
class TextLines:
    """A text by its lines, which count from 1 and may end in any way."""

    text: str

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, io.StringIO(self.text, newline="")))]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, line: int) -> str:
        return self.text[self.start(line) : self.start(line + 1)].rstrip("\r\n")

    def start(self, line: int) -> int:
        return self._starts[min(line - 1, len(self))]

    def end(self, line: int) -> int:
        return self.start(line) + len(self[line])


class TableEditor:
    """Collects changes to the rows of a table. A row is named by the line on which it starts."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.lines, self.dialect = TextLines(text), dialect
        self._set: dict[int, dict[int, str]] = defaultdict(dict)
        self._added: dict[int, list[Sequence[str]]] = defaultdict(list)
        self._preceding: dict[int, list[Sequence[str]]] = defaultdict(list)
        self._dropped: set[int] = set()

    def cells(self, line: int) -> list[Cell]:
        """A row as the file has it."""
        return self.dialect.cells(self.lines.text, self.lines.start(line))

    def get(self, line: int, column: int) -> str:
        """A cell as it will be written."""
        changed = self._set.get(line, {})
        return changed[column] if column in changed else "".join(self.cells(line)[column : column + 1])

    def set(self, line: int, column: int, value: str) -> None:
        self._set[line][column] = value

    def drop(self, line: int) -> None:
        self._dropped.add(line)

    def add_after(self, line: int, values: Sequence[str]) -> None:
        """Add a row, with the quoting and the line end of the row on `line`."""
        self._added[line].append(values)

    def add_before(self, line: int, values: Sequence[str]) -> None:
        self._preceding[line].append(values)

    def result(self) -> str:
        text = self.lines.text
        # With a last line end, every row can be treated alike.
        is_open = not text.endswith(("\r", "\n"))
        usual = found[0] if (found := _LINE_END.search(text)) else "\n"
        text += usual * is_open
        changes: list[tuple[int, int, str]] = []
        for line in sorted({*self._set, *self._added, *self._preceding, *self._dropped}):
            cells = self.cells(line)
            ending = found[0] if (found := _LINE_END.match(text, cells[-1].end)) else ""
            stop = cells[-1].end + len(ending)
            start = self.lines.start(line)
            changes += [
                (start, start, self._row(row, cells) + ending) for row in self._preceding.get(line, ())
            ]
            if line in self._dropped:
                changes.append((start, stop, ""))
            else:
                changes += self._changed_cells(cells, self._set.get(line, {}))
            changes += [(stop, stop, self._row(row, cells) + ending) for row in self._added.get(line, ())]
        new = spliced(text, changes)
        return new.removesuffix("\n").removesuffix("\r") if is_open else new

    @property
    def _glue(self) -> str:
        return self.dialect.separator + " " * self.dialect.padded

    def _changed_cells(self, cells: list[Cell], values: dict[int, str]) -> Iterator[tuple[int, int, str]]:
        width = max((column + 1 for column, value in values.items() if value), default=0)
        for column, value in values.items():
            if column < len(cells) and cells[column] != value:
                yield cells[column].start, cells[column].end, self._like(value, column, cells)
        more = (self._like(values.get(column, ""), column, cells) for column in range(len(cells), width))
        if width > len(cells):
            yield cells[-1].end, cells[-1].end, "".join(self._glue + cell for cell in more)

    def _row(self, values: Sequence[str], model: list[Cell]) -> str:
        return self._glue.join(self._like(value, column, model) for column, value in enumerate(values))

    def _like(self, value: str, column: int, model: list[Cell]) -> str:
        """Some programs quote every cell, and some every cell that is not a number or empty."""
        old = model[column] if column < len(model) else None
        if not self.dialect.quotes_by_choice(model):
            quoted = False
        elif old and value:
            quoted = old.quoted
        else:
            quoted = all(cell.quoted for cell in model) or (bool(value) and not value.isdigit())
        return self.dialect.spelt(value, quoted=quoted)
