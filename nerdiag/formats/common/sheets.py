"""Tables as spreadsheets save them: CSV with any separator, or XLSX, perhaps under a title."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.formats.common.limits import MAX_FILE_BYTES
from nerdiag.formats.common.source import Source

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SEPARATORS = ",;\t|"
# How far down a header is looked for, below titles and instructions.
_TITLE_ROWS = 30
_WORKBOOK_ROWS, _WORKBOOK_COLUMNS = 2**20, 256
_EXCEL_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")

Row = tuple[int, list[str]]
IsHeader = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Sheet:
    """A table with a header.

    `rows` are (line, cells) below the header, none empty or shorter than it. A CSV has no name.
    """

    name: str | None
    header: list[str]
    rows: Iterator[Row]


def has_header(source: Source, is_header: IsHeader) -> bool:
    """Whether some table in the file has such a header.

    It never raises, and reads only the start of a text file.
    """
    if source.suffix in WORKBOOK_SUFFIXES:
        try:
            return next(sheets(source, is_header), None) is not None
        except InputError:
            return False
    return source.suffix in TEXT_SUFFIXES and _separator(source.head, is_header) is not None


def sheets(source: Source, is_header: IsHeader) -> Iterator[Sheet]:
    """Each table whose header `is_header` accepts."""
    if source.suffix in WORKBOOK_SUFFIXES:
        tables = _worksheets(source)
    else:
        separator = _separator(source.head, is_header)
        tables = iter([] if separator is None else [(None, _csv_rows(source.text, separator, source.name))])
    for name, rows in tables:
        if (header := _find_header(rows, is_header)) is not None:
            yield Sheet(name, header, _body(rows, header))


def grids(source: Source) -> Iterator[tuple[str | None, list[Row]]]:
    """Every row of each worksheet, or of a text file as each of its possible separators divides it.

    A formula gives the result that was saved with it, or else its own text.
    """
    if source.suffix not in WORKBOOK_SUFFIXES:
        for separator in filter(source.head.__contains__, _SEPARATORS):
            yield None, list(_csv_rows(source.text, separator, source.name))
        return
    for (name, typed), (_, saved) in zip(_worksheets(source), _worksheets(source, results=True), strict=True):
        rows = zip(typed, saved, strict=True)
        yield (
            name,
            [(line, [b or a for a, b in zip(own, new, strict=True)]) for (line, own), (_, new) in rows],
        )


def _find_header(rows: Iterator[Row], is_header: IsHeader) -> list[str] | None:
    stripped = ([cell.strip() for cell in cells] for _, cells in islice(rows, _TITLE_ROWS))
    return next(filter(is_header, stripped), None)


def _body(rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    for line, cells in rows:
        cells += [""] * (len(header) - len(cells))
        # Joined exports repeat their header.
        if "".join(cells).strip() and [cell.strip() for cell in cells] != header:
            yield line, cells


def _separator(head: str, is_header: IsHeader) -> str | None:
    for separator in _SEPARATORS:
        lines = re.split("\r\n|\r|\n", head, maxsplit=_TITLE_ROWS)[:_TITLE_ROWS]
        rows = (
            (0, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])) for line in lines
        )
        if _find_header(rows, is_header) is not None:
            return separator
    return None


def _csv_rows(text: str, separator: str, file: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)
    # A space after every separator of the header is layout. Otherwise a cell's first space is text.
    padded = (
        re.search(rf"(?m)^[\w\"]+(?:{re.escape(separator)} +[\w\" ]+){{2,}}\r?$", text[:4096]) is not None
    )
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"This is not valid CSV ({error}).", file=file, line=line, code="bad-csv") from error


def _worksheets(source: Source, *, results: bool = False) -> Iterator[tuple[str | None, Iterator[Row]]]:
    import openpyxl

    _ = source.archive  # Applies the limits on zips.
    with _as_input_error(source):
        workbook = openpyxl.load_workbook(
            io.BytesIO(source.data), read_only=True, data_only=results, keep_links=False
        )
    for worksheet in workbook.worksheets:
        yield worksheet.title, _worksheet_rows(source, worksheet)


def _worksheet_rows(source: Source, worksheet: Any) -> Iterator[Row]:
    with _as_input_error(source):
        worksheet.reset_dimensions()
        rows = worksheet.iter_rows(values_only=True)
        for line, values in enumerate(islice(rows, _WORKBOOK_ROWS), 1):
            if values:
                yield line, [_cell_text(value) for value in values[:_WORKBOOK_COLUMNS]]


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl passes on whatever its zip, XML and number parsers raise.
        message = "This workbook is damaged or encrypted. Save it again as XLSX or CSV."
        raise InputError(message, file=source.name, code="bad-workbook") from error


def _cell_text(value: Any) -> str:
    """A formula gives its own text: nothing is calculated."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _EXCEL_ESCAPE.sub(lambda match: chr(int(match[1], 16)), str(value))
