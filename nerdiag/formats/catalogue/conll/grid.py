"""The rows of a column file, as offsets into its bytes.

NumPy finds the cells of every line at once. The few lines that are not plain rows are looked at one by
one, and those that hold a token are rewritten as plain rows, so that all rows then take the same path.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from nerdiag.base.wording import count, quote
from nerdiag.corpus.arrays import Ints, Mask, run_starts, sort_order
from nerdiag.corpus.words import numbered
from nerdiag.formats.catalogue.conll.contents import is_typed
from nerdiag.formats.catalogue.conll.layout import KEYED_COMMENT, MARKER, Layout, is_quoted, split_row
from nerdiag.formats.contract import Reading
from nerdiag.formats.tag_spelling import parse_tag

_TAB, _NEWLINE, _SPACE = b"\t\n "
_MAX_WIDTH, _WIDE_ROWS = 10_000, 100
# Short rows are padded, which must not take many times the memory of the file.
_MAX_SPARSENESS = 20
_LONGEST_TAG = 20
_LOW_BYTES = 256 ** np.arange(5) - 1


@dataclass(frozen=True, eq=False)
class Grid:
    """Cell c of row r lies between `edges[first[r] + c]` and the next edge. Lines count from 1."""

    layout: Layout
    data: bytes
    edges: Ints
    first: Ints
    line: Ints
    blanks: Ints
    markers: list[int]
    comments: list[tuple[int, str, str]]

    def __len__(self) -> int:
        return len(self.first)

    def cells(self, column: int) -> tuple[Ints, Ints]:
        at = self.first + column
        return self.edges[at] + 1, self.edges[at + 1]

    def values(self, column: int) -> tuple[Ints, list[str]]:
        """The distinct cells of a column, and the number of each row's."""
        start, end = self.cells(column)
        codes = np.frombuffer(self.data, np.uint8)[start].astype(np.int64)
        longer = np.flatnonzero(end - start != 1)
        numbers, cells = _numbered_cells(self.data, start[longer], end[longer])
        codes[longer] = numbers + 128
        names = [*map(chr, range(128)), *(cell.decode().strip() for cell in cells)]
        used = np.bincount(codes, minlength=len(names)) > 0
        return (np.cumsum(used) - 1)[codes], [names[code] for code in np.flatnonzero(used).tolist()]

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
    fours = np.ndarray(len(data), "<u4", data + bytes(3), strides=(1,))
    columns = [size] + [
        fours[np.minimum(start + at, end)] & _LOW_BYTES[np.clip(size - at, 0, 4)]
        for at in range(0, size.max(), 4)
    ]
    order = sort_order(*columns)
    opens = run_starts(*(column[order] for column in columns))
    first, numbers = order[opens], np.empty(len(size), dtype=np.int64)
    numbers[order] = np.argsort(np.argsort(first))[np.cumsum(opens) - 1]
    return numbers, [data[start[row] : end[row]] for row in np.sort(first).tolist()]


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_grid(reading: Reading, text: str, layout: Layout) -> Grid:
    written = f"\n{text}\n".encode(errors="replace")
    data = _tab_separated(written, layout.separator)
    codes, edges, first, width = _index(data)
    quoted = is_quoted(text, layout.separator)
    odd_lines = _OddLines(reading, written, edges[np.append(first, len(edges) - 1)], layout, quoted)
    layout = odd_lines.layout = _widened(layout, width, odd_lines)
    if layout.width * len(width) > _MAX_SPARSENESS * int(width.sum()) + 1_000_000:
        message = (
            f"It starts with {layout.width:,} columns, which most of its rows lack. Check its first rows."
        )
        raise reading.error("ragged-columns", message)
    blank = edges[first + width] - edges[first] == 1
    plain = width == layout.width
    rows = np.flatnonzero(plain)
    plain[rows[_suspect(codes, edges, first[rows], layout)]] = False
    plain[list(layout.preamble)] = False
    if quoted:
        plain[edges[first].searchsorted(np.flatnonzero(codes == ord('"'))) - 1] = False
    for number in np.flatnonzero(~plain & ~blank).tolist():
        odd_lines.take(number, after_break=number == 0 or bool(blank[number - 1]))
    odd_lines.report()

    if odd_lines.rows:
        extra = "".join("\t".join(cells) + "\n" for cells in odd_lines.rows.values()).encode()
        _, more_edges, more_first, _ = _index(b"\n" + extra)
        first[list(odd_lines.rows)] = more_first + len(edges) - 1
        plain[list(odd_lines.rows)] = True
        edges = np.concatenate((edges, more_edges[1:] + len(data) - 1))
        data += extra
    blank[odd_lines.blanks] = True
    rows = np.flatnonzero(plain)
    blanks = np.flatnonzero(blank) + 1
    return Grid(layout, data, edges, first[rows], rows + 1, blanks, odd_lines.markers, odd_lines.comments)


def _tab_separated(data: bytes, separator: str) -> bytes:
    if separator == "\t":
        return data
    if separator != " ":
        return data.replace(b"\t", b" ").replace(separator.encode(), b"\t")
    return data.replace(b" ", b"\t")


def _index(data: bytes) -> tuple[NDArray[np.uint8], Ints, Ints, Ints]:
    """The bytes, the position of every tab and newline, and each line's first edge and cell count."""
    codes = np.frombuffer(data, np.uint8)
    edges = np.flatnonzero(codes - np.uint8(_TAB) <= _NEWLINE - _TAB)
    newlines = np.flatnonzero(codes[edges] == _NEWLINE)
    first, last = newlines[:-1], newlines[1:]
    padded = (edges[last] - edges[last - 1] == 1) & (last - first > 1)
    return codes, edges, first.copy(), last - first - padded


def _suspect(codes: NDArray[np.uint8], edges: Ints, first: Ints, layout: Layout) -> Mask:
    """The lines of the right width that may yet be a comment, a marker or a row with an empty cell."""
    lead = edges[first] + 1
    opening = codes[lead]
    suspect: Mask = (opening == ord("#")) | (opening == _TAB)
    dashed = np.flatnonzero(opening == ord("-"))
    suspect[dashed] = codes[lead[dashed] + 1] == ord("D")
    start = edges[first + layout.token] + 1 if layout.token else lead
    end = edges[first + (layout.token + 1)]
    suspect |= start == end
    if layout.separator != " ":
        suspect |= (codes[start] == _SPACE) | (codes[end - 1] == _SPACE)
    empty = np.diff(edges) == 1
    for column in range(1, layout.width) if layout.separator == " " else (layout.width - 1,):
        suspect |= empty[first + column]
    return suspect


def _widened(layout: Layout, width: Ints, odd_lines: "_OddLines") -> Layout:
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


@dataclass
class _OddLines:
    """Sorts the lines that are not plain rows. Its keys and `blanks` count lines from 0."""

    reading: Reading
    written: bytes
    newlines: Ints
    layout: Layout
    quoted: bool
    rows: dict[int, list[str]] = field(default_factory=dict)
    blanks: list[int] = field(default_factory=list)
    markers: list[int] = field(default_factory=list)
    comments: list[tuple[int, str, str]] = field(default_factory=list)
    faults: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    last_comment: int = -2

    def line(self, number: int) -> str:
        return self.written[self.newlines[number] + 1 : self.newlines[number + 1]].decode()

    def take(self, number: int, after_break: bool) -> None:
        line = self.line(number)
        cells = split_row(line, self.layout.separator, self.quoted)
        if not "".join(cells[self.layout.numbered and line[:1].isdigit() :]).strip():
            self.blanks.append(number)
        elif line.lstrip().startswith(MARKER):
            self.markers.append(number + 1)
            self.last_comment = number
        elif number in self.layout.preamble or cells == ["```"]:
            self.faults["header"].append(number)
        elif line[0] == "#" and self._is_comment(number, cells, after_break):
            self.last_comment = number
            if keyed := KEYED_COMMENT.match(line):
                self.comments.append((number + 1, keyed[1], (keyed[2] or "").strip()))
            elif line.split()[:2] == ["#", "newdoc"]:
                self.comments.append((number + 1, "newdoc id", ""))
        elif self._continues_text(number, cells):
            self.last_comment = number
            line_of_key, key, start = self.comments.pop()
            self.comments.append((line_of_key, key, f"{start} {line.strip()}"))
            self.faults["broken comment"].append(number)
        else:
            self.rows[number] = self._row(number, cells)

    def _continues_text(self, number: int, cells: list[str]) -> bool:
        """A sentence with a line break in it spills out of its `# text =` comment."""
        if number - 1 != self.last_comment or not self.comments or self.comments[-1][1] != "text":
            return False
        several_words = " " in self.line(number).strip()
        return several_words and not any(
            cell == "O" or is_typed(cell) for cell in [*cells, *cells[-1].split()[-1:]]
        )

    def _is_comment(self, number: int, cells: list[str], after_break: bool) -> bool:
        layout = self.layout
        if layout.numbered or KEYED_COMMENT.match(self.line(number)):
            return True
        if len(cells) > layout.tags[0] and len(cells) <= layout.width and parse_tag(cells[layout.tags[0]]):
            return False
        if len(cells) == layout.width and cells[0].count(" ") == 0 and layout.separator != " ":
            return False
        return after_break or number - 1 in (self.last_comment, *self.blanks[-1:], *layout.preamble)

    def _row(self, number: int, cells: list[str]) -> list[str]:
        layout, line = self.layout, self.line(number)
        if layout.separator != " " and len(cells) == 1 and layout.separator not in line:
            spaced = split_row(line, " ")
            if len(spaced) >= layout.width and parse_tag(spaced[layout.tags[-1] - layout.width]):
                cells = spaced
        token, surplus = layout.token, len(cells) - layout.width
        if surplus > 0:
            may_shift = layout.separator != "\t" or not cells[layout.tags[0]]
            shifted = may_shift and all(parse_tag(cells[column + surplus]) for column in layout.tags)
            if shifted or not all(parse_tag(cells[column]) for column in layout.tags):
                glue = layout.separator.replace("\t", " ")
                word = glue.join(cells[token : token + surplus + 1]).strip(" ")
                return [*cells[:token], word, *cells[token + surplus + 1 :]]
            self.faults["extra"].append(number)
            return cells[: layout.width]
        if surplus < 0:
            tag = parse_tag(cells[-1])
            tagged = tag is not None and (cells[-1] == "O" or (len(cells[-1]) > 2 and not tag.mended))
            if layout.separator == " " and surplus == -1 and tagged and (line[0] in " \t" or len(cells) == 1):
                cells = [*cells[:token], "", *cells[token:]]
            elif tagged and 1 < len(cells) <= layout.tags[0]:
                cells = [*cells[:-1], *[""] * (layout.tags[0] - len(cells) + 1), cells[-1]]
            elif len(cells) <= layout.tags[0]:
                self.faults["untagged"].append(number)
            cells += [""] * (layout.width - len(cells))
        return cells

    def report(self) -> None:
        reading = self.reading
        for number in self.faults["header"]:
            if reading.is_first(f"header {self.line(number)}"):
                words = quote(" ".join(self.line(number).split()))
                reading.note(
                    "info", "header-row", f"{words} was taken for a heading, not a token.", number + 1
                )
        if lines := self.faults["broken comment"]:
            message = f"{count(len(lines), 'line')} without a tag, first here, joined the comment above."
            reading.note("warning", "broken-comment", message, lines[0] + 1)
        if lines := self.faults["untagged"]:
            message = f"{count(len(lines), 'token')} with no tag, the first of them here, counted as O."
            if reading.options.strict:
                raise reading.error("missing-tag", "This token has no tag. Give it one.", lines[0] + 1)
            reading.note("warning", "missing-tag", message, lines[0] + 1)
        if lines := self.faults["extra"]:
            message = f"There is text after the last column in {count(len(lines), 'row')}, first here."
            reading.skip("extra-cells", message, lines[0] + 1)
