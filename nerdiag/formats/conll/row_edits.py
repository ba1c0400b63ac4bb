"""Changing the cells of a column file's rows in its own text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from nerdiag.formats.common.delimited import Cell, Dialect, TableEditor, TextLines
from nerdiag.formats.common.edits import spliced
from nerdiag.formats.conll.grid import Grid
from nerdiag.formats.conll.layout import is_quoted
from nerdiag.formats.conll.odd_lines import fitted, is_spaced
from nerdiag.formats.conll.pages import Page, items_in
from nerdiag.formats.conll.table import is_label_studio

_SPACED_CELL = re.compile(r"[^ \t]+")
_SPACED_TAG = re.compile(r"([^\s,]+)")
_LISTED_TAG = re.compile(r"""['"]([^'"]*)['"]""")


class TokenRows:
    """The changes to a file with a token on each line. `grid` has all of its rows."""

    def __init__(self, text: str, page: Page, grid: Grid) -> None:
        self.lines, self.grid, self.layout = TextLines(text), grid, grid.layout
        self.dialect = Dialect(self.layout.separator, is_quoted(page.text, self.layout.separator))
        self.dropped: set[int] = set()
        self.tails: dict[int, str] = {}
        """By line, what is to follow the last column of a ragged row."""
        self._cells: dict[int, dict[int, str]] = defaultdict(dict)
        self._continued = {line for line, key, _ in grid.comments if key == "continued"}
        self._inserted: list[tuple[int, int, str]] = []
        self._omitted: dict[int, bool] = {}

    @cached_property
    def barred(self) -> str:
        """The characters that no tag may have."""
        return "\t\r\n" + " " * (self.layout.separator == " " and not is_label_studio(self.grid))

    def set(self, grid: Grid, row: int, column: int, value: str) -> None:
        self._cells[int(grid.line[row])][column] = value

    def set_heading(self, column: int, name: str) -> None:
        """Also where joined exports repeat their header."""
        first = self.layout.preamble[-1] + 1
        for line in (first, *self.grid.blanks.tolist()):
            if self.lines[line] == self.lines[first]:
                self._cells[line][column] = name

    def add_column(self, name: str) -> None:
        """Name one more column: in the header, or else in a comment as CoNLL-U Plus has it."""
        layout = self.layout
        for line in self.grid.blanks.tolist():
            if self.lines[line] == layout.separator * (layout.width - 1):
                self._cells[line][layout.width] = ""
        declared = [self.lines.end(line) for line, key, _ in self.grid.comments if key == "global.columns"]
        if layout.names and layout.preamble:
            self.set_heading(layout.width, name)
        elif declared:
            self._inserted += [(end, end, f" {name}") for end in declared]
        else:
            names = ["FORM" if at == layout.token else f"Column{at + 1}" for at in range(layout.width)]
            ending = self.lines.text[self.lines.end(1) : self.lines.start(2)] or "\n"
            self._inserted.append((0, 0, f"# global.columns = {' '.join(names)} {name}{ending}"))

    def tail(self, line: int) -> str:
        cells = self._row(line)
        last = cells[-1] if len(cells) == self.layout.width else None
        return "" if last is None else self.lines.text[last.end : self.lines.end(line)]

    def result(self) -> str:
        changes = [(self.lines.start(line), self.lines.start(line + 1), "") for line in self.dropped]
        changes += self._inserted
        for line in self._cells.keys() - self.dropped:
            changes += self._changes(line)
        return spliced(self.lines.text, changes)

    def _row(self, line: int) -> list[Cell | None]:
        """The cell of each column, as far as the line reaches. None is one that was taken for empty."""
        text, start, last = self.lines.text, self.lines.start(line), line
        while last + 1 in self._continued:
            last += 1
        end = self.lines.end(last)
        written, cells = text[start:end], []
        if self.layout.separator != " ":
            dialect = self.dialect if written.count('"') > 1 else Dialect(self.layout.separator, False)
            cells = [self._stripped(cell) for cell in dialect.cells(text, start, end)]
        if not cells or is_spaced(written, list(cells), self.layout):
            cells = [Cell.at(one[0], *one.span()) for one in _SPACED_CELL.finditer(text, start, end)]
        filled = max((at + 1 for at, cell in enumerate(cells) if cell), default=0)
        if not filled:
            return list(cells)
        row = fitted(written, list(cells[:filled]), self.layout)
        while not row[-1] and not isinstance(row[-1], Cell):
            row.pop()
        if not isinstance(row[-1], Cell) and len(row) <= filled:
            row[-1] = Cell.at(row[-1], cells[len(row) - 1].start, cells[filled - 1].end)
        found = [cell if isinstance(cell, Cell) else None for cell in (*row, *cells[filled:])]
        return found[: self.layout.width]

    @staticmethod
    def _stripped(cell: Cell) -> Cell:
        if (value := cell.strip(" \t")) == cell:
            return cell
        if cell.quoted:
            return Cell.at(value, cell.start, cell.end, quoted=True)
        start = cell.start + cell.index(value)
        return Cell.at(value, start, start + len(value))

    def _changes(self, line: int) -> Iterator[tuple[int, int, str]]:
        values, row = self._cells[line], self._row(line)
        cells = [cell for cell in row if cell is not None]
        width = max(len(row), max(values) + 1)
        while values.get(width - 1) == "" and self._omits(width - 1):
            width -= 1
        by_choice = self.dialect.quotes_by_choice(cells)
        for column, value in values.items():
            if column < min(width, len(row)) and (cell := row[column]) is not None and cell != value:
                quoted = by_choice and (cell.quoted or not cell)
                yield cell.start, cell.end, self._spelt(value, column, quoted=quoted)
        end = next(cell.end for cell in reversed(row[:width]) if cell is not None)
        more = "".join(
            self.layout.separator + self._spelt(values.get(column, ""), column, quoted=by_choice)
            for column in range(len(row), width)
        )
        if self.layout.ragged and (width < len(row) or line in self.tails):
            yield end, self.lines.end(line), more + self.tails.get(line, "")
        elif width != len(row):
            yield end, cells[-1].end, more

    def _spelt(self, value: str, column: int, *, quoted: bool) -> str:
        if not value and self.layout.separator == " ":
            return "O" if column in self.layout.tags else "_"
        return self.dialect.spelt(value, quoted=quoted)

    def _omits(self, column: int) -> bool:
        """Whether rows end before this column where they have nothing in it."""
        if self.layout.ragged or self.layout.separator == " ":
            return True
        if column not in self._omitted and column < self.layout.width:
            start, end = self.grid.cells(column)
            lines = self.grid.line[np.flatnonzero(start == end)[:1]].tolist()
            self._omitted[column] = any(len(self._row(line)) <= column for line in lines)
        return self._omitted.get(column, False)


class SentenceRows:
    """The changes to a table with a sentence and its tags in each row."""

    barred = " \t\r\n,'\""

    def __init__(self, text: str, page: Page, grid: Grid, dialect: Dialect) -> None:
        self.editor, self.grid, self.columns = TableEditor(text, dialect), grid, page.columns
        self.dropped: set[int] = set()
        self._tags: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)

    def set(self, grid: Grid, row: int, column: int, value: str) -> None:
        line = int(grid.line[row])
        if column in grid.layout.tags:
            self._tags[line, self.columns[column - 1]][row - int(grid.line.searchsorted(line))] = value
        else:
            self.editor.set(line, self.columns[column - 1], value)

    def result(self) -> str:
        for (line, column), tags in self._tags.items():
            self.editor.set(line, column, self._cell(line, column, tags))
        for line in self.dropped:
            self.editor.drop(line)
        return self.editor.result()

    def _cell(self, line: int, column: int, tags: dict[int, str]) -> str:
        cell = self.editor.get(line, column)
        listed = self.editor.get(line, self.columns[self.grid.layout.token - 1])
        words = items_in(listed)
        # A word that is only space has a tag, but no row.
        places = [at for at, word in enumerate(words) if word.strip()]
        found = list((_LISTED_TAG if cell.startswith(("['", '["')) else _SPACED_TAG).finditer(cell))
        new = {places[row]: tag for row, tag in tags.items()}
        if len(found) == len(words):
            return spliced(cell, ((*found[at].span(1), tag) for at, tag in new.items()))
        whole = [new.get(at, "?") for at in range(len(words))]
        return " ".join(whole) if words == listed.split() else repr(whole)


Rows = TokenRows | SentenceRows
