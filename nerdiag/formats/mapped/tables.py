"""A table's rows as objects, by its header or else by the numbers of its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from nerdiag.core.errors import InputError
from nerdiag.formats.common.delimited import Dialect
from nerdiag.formats.common.json_input import Item
from nerdiag.formats.common.limits import MAX_FILE_BYTES
from nerdiag.formats.common.parallel_cells import one_span_each
from nerdiag.formats.common.sheets import grids, repeated_headings
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import Row, is_workbook
from nerdiag.formats.mapped.names import suggests

SHEET = "sheet"
"""The field that holds the name of a row's worksheet, in a workbook with several."""

# Enough rows to get past a title and to see how wide the table is.
_OPENING_ROWS = 30
_NAME = re.compile(r"(#\s*)?[^\W\d][^{}<>\[\]\n]{0,120}|[#%]|")
_KNOWN = ("start", "end", "text", "quote", "label", "annotator", "document", "id", "spans", "tokens")


def table_rows(source: Source, *, whole: bool) -> Iterator[Item]:
    """Unless `whole`, only the start of a text file is decoded."""
    if not is_workbook(source):
        try:
            yield from _objects(_text_rows(source, whole))
        except csv.Error as error:
            raise InputError(
                f"This is not a valid table ({error}).", file=source.name, code="bad-csv"
            ) from error
        return
    sheets = [(name, rows) for name, rows in grids(source) if rows]
    tables = [
        [(line, _on_sheet(row, name) if len(sheets) > 1 else row) for line, row in _objects(iter(rows))]
        for name, rows in sheets
    ]
    # A sample takes from every sheet.
    yield from chain.from_iterable(table if whole else table[:_OPENING_ROWS] for table in tables)


def _on_sheet(row: dict[str, str], name: str | None) -> dict[str, str | None]:
    return {f"{key} column" if key == SHEET else key: cell for key, cell in row.items()} | {SHEET: name}


def dialect_of(source: Source) -> Dialect:
    csv.field_size_limit(MAX_FILE_BYTES)
    separators = "\t,;|" if source.suffix in (".csv", ".tsv") else "\t"
    separator = max(separators, key=lambda one: _regularity(source.head, one))
    # Tab-separated files are often written with no quoting, and a sentence may start with a quote.
    if separator == "\t" and re.search(r'(?m)(^|\t)"[^"\t\n]*("(?!")[^\t\r\n]|\t)', source.head):
        return Dialect(separator, quoting=False)
    return Dialect(separator, padded=_is_padded(source.head, separator))


def _text_rows(source: Source, whole: bool) -> Iterator[Row]:
    dialect, text = dialect_of(source), source.text if whole else source.head
    if not dialect.quoting:
        return ((at, line.rstrip("\r").split("\t")) for at, line in enumerate(text.split("\n"), 1))
    return _split(text, dialect.separator)


def _is_padded(text: str, separator: str) -> bool:
    """A space after every separator of the first line is layout. Otherwise offsets count it as text."""
    first = text[:4096].partition("\n")[0]
    return 0 < first.count(separator) == first.count(f"{separator} ")


def _split(text: str, separator: str) -> Iterator[Row]:
    padded = _is_padded(text, separator)
    reader, line = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded), 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def _regularity(head: str, separator: str) -> int:
    widths = Counter(len(cells) for _, cells in islice(_split(head, separator), _OPENING_ROWS))
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def _objects(rows: Iterator[Row]) -> Iterator[Item]:
    rows = (row for row in rows if "".join(row[1]).strip() and not row[1][0].startswith("sep="))
    opening = list(islice(rows, _OPENING_ROWS))
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in opening]
    # A title fills at most half of the cells that the header does.
    first = next((at for at, cells in enumerate(filled) if cells * 2 > max(filled) > 1), None)
    if first is None:
        return
    # The names above groups of columns may fill as much of their row as a header does.
    if any(_is_header(cells) and _groups(cells) for _, cells in opening[first + 1 : first + 2]):
        first += "" in opening[first][1]
    has_header = _is_header(opening[first][1]) or _stands_apart(opening[first][1], opening[first + 1 :])
    header = opening[first][1] if has_header else []
    names = [cell.lstrip("#").strip() for cell in header]
    names = _named_by_group(names, opening[first - 1][1] if first else [])
    names = [name if name and name not in names[:at] else str(at + 1) for at, name in enumerate(names)]
    above = [] if has_header else [row for row in opening[:first] if not _is_title(row[1], opening[first:])]
    starts, ends = ([name for name in names if suggests(name, edge)] for edge in ("start", "end"))
    beside = [name for name in names if suggests(name, "label", "marked words")]
    for line, cells in chain(above, opening[first:], rows):
        if cells != header:
            names += map(str, range(len(names) + 1, len(cells) + 1))
            row = dict(zip(names, cells, strict=False))
            if len(starts) == len(ends) == 1:
                yield from ((line, one) for one in one_span_each(row, starts[0], ends[0], beside))
            else:
                yield line, row


def _groups(names: Sequence[str]) -> dict[int, str]:
    """The columns of a group that is repeated for each annotator."""
    repeated = repeated_headings(names)
    return (
        repeated
        if any(suggests(name, "spans", "start", "marked words") for name in repeated.values())
        else {}
    )


def _named_by_group(names: list[str], above: Sequence[str]) -> list[str]:
    """Repeated headings get the name that stands above their group, or else its number."""
    groups, owners = _groups(names), list[str]()
    for at in range(len(names)):
        owners.append((above[at].strip() if at < len(above) else "") or "".join(owners[-1:]))
    named = {at: f"{owners[at]} {name}" for at, name in groups.items() if owners[at]}
    if len(set(named.values())) < len(groups):
        turns: Counter[str] = Counter()
        for at, name in groups.items():
            turns[name] += 1
            named[at] = f"{name} {turns[name]}"
    return [named.get(at, name) for at, name in enumerate(names)]


def _is_title(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """A row with no span has an id or a text like the rows below. A title has something else."""

    def look(cell: str) -> tuple[bool, bool]:
        return " " in cell.strip(), any(map(str.isdecimal, cell))

    if any(cell.strip() for cell in cells[1:]):
        return False
    looks = {look(own[0]) for _, own in below}
    if any(spaced for spaced, _ in looks):
        return all(len(cells) < len(own) for _, own in below) and not cells[0].rstrip().endswith(tuple(".!?"))
    return look(cells[0]) not in looks


def _stands_apart(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """A header in unknown words has short names that do not recur, one of them above a column of prose."""
    columns = [[own[at] for _, own in below if own[at:]] for at in range(len(cells))]
    named = all(
        _NAME.fullmatch(cell.strip()) and 0 < len(cell.split()) <= 2 and cell not in column
        for cell, column in zip(cells, columns, strict=True)
    )
    return named and any(len(own) > 2 and all(len(cell.split()) > 3 for cell in own) for own in columns)


def _is_header(cells: Sequence[str]) -> bool:
    short = (cell for cell in cells if len(cell.split()) <= 3)
    return all(_NAME.fullmatch(cell.strip()) for cell in cells) and any(suggests(c, *_KNOWN) for c in short)
