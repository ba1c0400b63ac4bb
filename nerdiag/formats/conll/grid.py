"""The rows of a column file, as offsets into its bytes.

NumPy finds the cells of every line at once. The few lines that are not plain rows are looked at one by
one, and those that hold a token are rewritten as plain rows, so that all rows then take the same path.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nerdiag.corpus.arrays import Ints, Mask, run_starts, unique
from nerdiag.corpus.words import numbered
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.conll.column_kinds import is_typed
from nerdiag.formats.conll.layout import MARKER, Layout, is_quoted, split_row
from nerdiag.formats.conll.odd_lines import OddLines

_TAB, _NEWLINE, _SPACE = b"\t\n "
# Rows wider than the first number are damage. The second is how many wide rows are sampled.
_MAX_WIDTH, _WIDE_ROWS = 10_000, 100
# Short rows are padded, which must not take many times the memory of the file.
_MAX_SPARSENESS = 20
# Each four bytes cost a pass over the column. For longer cells a dictionary is faster.
_LONGEST_TAG = 20
# The masks that keep the first 0 to 4 bytes of a little-endian number.
_LOW_BYTES = 256 ** np.arange(5) - 1
# Few enough that their index stays in the processor's cache.
_CELLS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Grid:
    """The token rows of a column file.

    Cell c of row r lies between `edges[first[r] + c]` and the next edge. Lines count from 1.
    If these are only some rows of the file, `whole` has all, and which these are.
    """

    layout: Layout
    data: bytes
    edges: Ints
    first: Ints
    line: Ints
    blanks: Ints
    markers: list[int]
    comments: list[tuple[int, str, str]]
    whole: "tuple[Grid, Ints] | None" = None

    def __len__(self) -> int:
        return len(self.first)

    def cells(self, column: int) -> tuple[Ints, Ints]:
        start, size = self.sized_cells(column)
        return start, start + size

    def sized_cells(self, column: int) -> tuple[Ints, Ints]:
        """Where each row's cell starts, and how many bytes it has."""
        start, size = self.edges[column:].take(self.first), self.edges[column + 1 :].take(self.first)
        start += 1
        size -= start
        return start, size

    def values(self, column: int) -> tuple[Ints, list[str]]:
        """The distinct cells of a column, and the number of each row's."""
        start, size = self.sized_cells(column)
        longer = np.flatnonzero(size != 1)
        numbers, cells = _numbered_cells(self.data, start[longer], start[longer] + size[longer])
        # Most cells are one letter, which can stand for itself.
        letter = np.frombuffer(self.data, np.uint8).take(start)
        letter[longer] = 128
        letters = np.flatnonzero(np.bincount(letter[run_starts(letter)])[:128])
        # A table from each ASCII byte to its number. 128 stands for the longer cells, which are set next.
        codes = letters.searchsorted(np.arange(129))[letter]
        codes[longer] = numbers + len(letters)
        return codes, [*map(chr, letters.tolist()), *(cell.decode().strip() for cell in cells)]

    def copied(self, start: Ints, size: Ints) -> NDArray[np.uint8]:
        """The bytes of these ranges, end to end."""
        codes, parts = np.frombuffer(self.data, np.uint8), []
        for first in range(0, len(start), _CELLS_AT_ONCE):
            rows = slice(first, first + _CELLS_AT_ONCE)
            # For each byte of the result, the distance from its place there to its place in the file.
            at = (start[rows] + size[rows] - np.cumsum(size[rows])).repeat(size[rows])
            at += np.arange(len(at))
            parts.append(codes.take(at))
        return np.concatenate(parts)

    def after(self, lines: Ints | list[int]) -> Mask:
        """The first row, and the next row after each of these lines."""
        found = np.zeros(len(self) + 1, dtype=np.bool_)
        found[self.line.searchsorted(lines)] = found[0] = True
        return found[:-1]


def _numbered_cells(data: bytes, start: Ints, end: Ints) -> tuple[Ints, list[bytes]]:
    """What `numbered` makes of these ranges. Short ones are compared as numbers, four bytes at a time."""
    size = end - start
    if not len(size) or size.max() > _LONGEST_TAG:
        return numbered(data[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True))
    # A view in which item i is the four bytes from position i.
    fours = np.ndarray(len(data), "<u4", data + bytes(3), strides=(1,))
    numbers = size
    for at in range(0, max(size.max(), 1), 4):
        # Cells that are equal so far share a number. Their next four bytes refine it.
        keys = numbers << 32 | fours[np.minimum(start + at, end)] & _LOW_BYTES.take(size - at, mode="clip")
        numbers = unique(keys).searchsorted(keys)
    # Renumber by first appearance.
    first = np.full(numbers.max() + 1, len(numbers))
    np.minimum.at(first, numbers, np.arange(len(numbers)))
    cells = [data[start[row] : end[row]] for row in np.sort(first).tolist()]
    return np.argsort(np.argsort(first))[numbers], cells


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_grid(reading: Reading, text: str, layout: Layout) -> Grid:
    written = f"\n{text}\n".encode(errors="replace")
    data = _tab_separated(written, layout.separator)
    lines = _Lines.of(data)
    edges, first, width = lines.edges, lines.first, lines.width
    odd_lines = OddLines(reading, written, lines.newlines, layout, is_quoted(text, layout.separator))
    layout = odd_lines.layout = _widened(layout, width, odd_lines)
    if layout.width * len(width) > _MAX_SPARSENESS * len(edges) + 1_000_000:
        message = (
            f"It starts with {layout.width:,} columns, which most of its rows lack. Check its first rows."
        )
        raise reading.error("ragged-columns", message)
    blank, plain = lines.blank(), lines.plain(layout, quoted=odd_lines.quoted)
    for number in np.flatnonzero(~plain & ~blank).tolist():
        odd_lines.take(number, after_break=number == 0 or bool(blank[number - 1]))
    odd_lines.report()

    if odd_lines.rows:
        extra = "".join("\t".join(cells) + "\n" for cells in odd_lines.rows.values()).encode()
        more = _Lines.of(b"\n" + extra)
        first[list(odd_lines.rows)] = more.first + len(edges) - 1
        plain[list(odd_lines.rows)] = True
        edges = np.concatenate((edges, more.edges[1:] + len(data) - 1))
        data += extra
    blank[odd_lines.blanks] = True
    rows = np.flatnonzero(plain)
    blanks = np.flatnonzero(blank) + 1
    first = first.take(rows)
    rows += 1
    return Grid(layout, data, edges, first, rows, blanks, odd_lines.markers, odd_lines.comments)


def _tab_separated(data: bytes, separator: str) -> bytes:
    if separator == "\t":
        return data
    if separator != " ":
        return data.replace(b"\t", b" ").replace(separator.encode(), b"\t")
    # With a space on every line, `replace` would take four times as long.
    codes = np.frombuffer(data, np.uint8)
    return bytes(codes - (codes == _SPACE) * np.uint8(_SPACE - _TAB))


@dataclass(frozen=True, eq=False)
class _Lines:
    """`edges` are the positions of all tabs and newlines. A line has `width` cells from its `first` edge.

    `empty` lists the empty cells as (line, column), less one that only pads the end of a line.
    The lines with such a cell are `padded`.
    """

    data: bytes
    edges: Ints
    newlines: Ints
    first: Ints
    width: Ints
    empty: tuple[Ints, Ints]
    padded: Ints

    @classmethod
    def of(cls, data: bytes) -> "_Lines":
        codes = np.frombuffer(data, np.uint8)
        # The two are neighbours among the bytes, and all below them wrap round to the top.
        is_edge = codes - np.uint8(_TAB) <= _NEWLINE - _TAB
        edges = np.flatnonzero(is_edge)
        bounds = np.flatnonzero(codes.take(edges) == _NEWLINE)
        width = np.diff(bounds)
        # Two edges in a row enclose an empty cell.
        empty = np.flatnonzero(is_edge[1:].take(edges[:-1]))
        line = bounds.searchsorted(empty, "right") - 1
        column = empty - bounds[line]
        padding = (column == width[line] - 1) & (column > 0)
        width[line[padding]] -= 1
        inner = line[~padding], column[~padding]
        return cls(data, edges, edges.take(bounds), bounds[:-1], width, inner, line[padding])

    def blank(self) -> Mask:
        blank, line = np.zeros(len(self.width), dtype=np.bool_), self.empty[0]
        blank[line] = self.width[line] == 1
        return blank

    def plain(self, layout: Layout, *, quoted: bool) -> Mask:
        """The lines of the right width that are no comment or marker, and lack no token or last tag."""
        codes, lead = np.frombuffer(self.data, np.uint8), self.newlines[:-1]
        opening = codes[1:].take(lead)
        plain: Mask = self.width == layout.width
        if layout.padded:
            plain[self.padded] |= self.width[self.padded] == layout.width - 1
        else:
            plain &= opening != _TAB
        plain &= opening != ord("#")
        # A line that opens with "-D" may be -DOCSTART-.
        dashed = np.flatnonzero(opening == ord("-"))
        plain[dashed[codes[lead[dashed] + 2] == ord("D")]] = False
        line, column = self.empty
        last = -1 if layout.padded else layout.width - 1
        plain[line[(column == layout.token) | (column == last) | (layout.separator == " ")]] = False
        if b" " in self.data:
            rows = np.flatnonzero(plain)
            before, after = (self.edges[layout.token + side :][self.first[rows]] for side in (0, 1))
            plain[rows[(codes[before + 1] == _SPACE) | (codes[after - 1] == _SPACE)]] = False
        if quoted:
            plain[lead.searchsorted(np.flatnonzero(codes == ord('"'))) - 1] = False
        plain[list(layout.preamble)] = False
        return plain


def _widened(layout: Layout, width: Ints, odd_lines: OddLines) -> Layout:
    """Take in further tag columns that only some rows have, as the deeper levels of nesting do."""
    if layout.tags[-1] != layout.width - 1 or odd_lines.reading.options.tag_columns:
        return layout
    wider = np.flatnonzero((width > layout.width) & (width < _MAX_WIDTH))
    sample = {*wider[:_WIDE_ROWS].tolist(), *wider[np.argsort(-width[wider])[:_WIDE_ROWS]].tolist()}
    lines = [line for line in map(odd_lines.line, sample) if not line.startswith(("#", MARKER))]
    ends = [split_row(line, layout.separator, odd_lines.quoted)[layout.width - 1 :] for line in lines]
    ends = [cells for cells in ends if len(cells) > 1]
    tagged = [
        cells for cells in ends if cells[0] and all(cell in ("O", "") or is_typed(cell) for cell in cells)
    ]
    # Otherwise they are remarks, or tokens with spaces in them.
    if len(tagged) * 2 <= len(ends):
        return layout
    widest = layout.width - 1 + max(map(len, tagged))
    if widest * len(width) > _MAX_SPARSENESS * int(width.sum()):
        return layout
    return replace(layout, width=widest, tags=(*layout.tags, *range(layout.width, widest)))
