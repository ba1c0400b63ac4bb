"""Tables as spreadsheets save them: CSV with any separator, or a workbook, perhaps under a title."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from nerdiag.core.errors import InputError, OutputError
from nerdiag.core.messages import Message, named
from nerdiag.formats.common.contract import Reading, Record, implied_role
from nerdiag.formats.common.delimited import Dialect
from nerdiag.formats.common.limits import MAX_FILE_BYTES
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import Row, is_workbook, worksheets

__all__ = ["Row", "Sheet", "grids", "has_header", "sheets"]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xls")
ANNOTATOR_NAME = re.compile(
    r"(?:annotator|coder|rater|user|worker|labell?er|tagger|judge)[ _-]?(?:id|name)?"
    r"|(?:annotated|labell?ed|tagged|coded)[ _-]?by",
    re.IGNORECASE,
)
"""The heading of a column that says whose work each row is."""
_AGREED_NAME = re.compile(
    r"(?<![a-z])(?:gold|final|truth|consensus|majority|agreed|resolved|adjudicat(?:ed|ion)|curated)(?![a-z])",
    re.IGNORECASE,
)
_SEPARATORS = ",;\t|"
# How far down a header is looked for, below titles and instructions.
_TITLE_ROWS = 30

IsHeader = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Sheet:
    """A table with a header.

    `rows` are (line, cells) below the header, none empty or shorter than it. A CSV has no name, and a
    worksheet no separator.
    """

    name: str | None
    header: list[str]
    rows: Iterator[Row]
    separator: str | None = None


def has_header(source: Source, is_header: IsHeader) -> bool:
    """Whether some table in the file has such a header.

    It never raises, and reads only the start of a text file.
    """
    try:
        if is_workbook(source):
            return next(sheets(source, is_header), None) is not None
    except InputError:
        return False
    return source.suffix in TEXT_SUFFIXES and _separator(source.head, is_header) is not None


def sheets(source: Source, is_header: IsHeader) -> Iterator[Sheet]:
    """Each table whose header `is_header` accepts."""
    separator = None
    if is_workbook(source):
        tables = _worksheets(source)
    else:
        separator = _separator(source.head, is_header)
        tables = iter([] if separator is None else [(None, _csv_rows(source.text, separator, source.name))])
    for name, rows in tables:
        if (header := _find_header(rows, is_header)) is not None:
            yield Sheet(name, header, _body(rows, header), separator)


def grids(source: Source) -> Iterator[tuple[str | None, list[Row]]]:
    """Every row of each worksheet, or of a text file as each of its possible separators divides it."""
    if is_workbook(source):
        yield from ((name, list(rows)) for name, rows in _worksheets(source))
        return
    for separator in filter(source.head.__contains__, _SEPARATORS):
        yield None, list(_csv_rows(source.text, separator, source.name))


def require_text(source: Source) -> None:
    """Refuse to write back a table that is not text."""
    kind = "a workbook" if is_workbook(source) else "a Parquet file" * source.data.startswith(b"PAR1")
    if kind:
        raise OutputError(
            f"{source.name} is {kind}, which cannot be written back with all else as it was. "
            "Choose another format to write, or save it as CSV and open that."
        )


def dialect_of(text: str, separator: str) -> Dialect:
    """A space after every separator of the header is layout. Otherwise a cell's first space is text."""
    header = re.search(rf"(?m)^[\w\"]+(?:{re.escape(separator)} +[\w\" ]+){{2,}}\r?$", text[:4096])
    return Dialect(separator, padded=header is not None)


def gold_name(records: Iterable[Record]) -> str:
    """What a column of annotators calls gold."""
    named = ((entry.annotator, entry.role) for record in records for entry in record.entries)
    return next((name for name, role in named if name and (role or implied_role(name)) == "gold"), "gold")


def agreed_column(names: Iterable[str]) -> str | None:
    """Of the headings of several annotators' columns, the one that says it is their agreed version."""
    found = [(name, _AGREED_NAME.search(name)) for name in names]
    agreed = [name for name, match in found if match]
    return agreed[0] if len(agreed) == 1 and len(found) > 2 else None


def plain_spelling(cell: str) -> str:
    """A typed name or id without what slips change: case, spacing, Unicode form and a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")


def repeated_headings(header: Sequence[str]) -> dict[int, str]:
    """The columns whose heading another has too, with that heading. pandas writes `span`, `span.1`."""
    names = [bare if (bare := re.sub(r"\.\d+$", "", name)) in header else name for name in header]
    return {at: name for at, name in enumerate(names) if name and names.count(name) > 1}


def usual_names(reading: Reading, cells: Iterable[str]) -> dict[str, str]:
    """For each name that was typed into a column of annotators, the first that differs from it by a slip."""
    first: dict[str, str] = {}
    usual = {}
    for cell in dict.fromkeys(cells):
        usual[cell] = first.setdefault(plain_spelling(cell), cell)
        if usual[cell] != cell:
            message = Message("The annotator {} was taken for {}.", named(cell), named(usual[cell]))
            reading.note("warning", "annotator-respelt", message)
    return usual


def _worksheets(source: Source) -> Iterator[tuple[str | None, Iterator[Row]]]:
    for name, rows in worksheets(source).items():
        yield name, ((line, list(cells)) for line, cells in rows)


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
    lines = re.split("\r\n|\r|\n", head, maxsplit=_TITLE_ROWS)[:_TITLE_ROWS]
    top = "".join(lines)
    # All that do not occur give the same rows, so one of them is tried.
    alike = [separator for separator in _SEPARATORS if separator not in top][1:]
    for separator in (one for one in _SEPARATORS if one not in alike):
        rows = (
            (0, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])) for line in lines
        )
        if _find_header(rows, is_header) is not None:
            return separator
    return None


def _csv_rows(text: str, separator: str, file: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)
    padded = dialect_of(text, separator).padded
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"This is not valid CSV ({error}).", file=file, line=line, code="bad-csv") from error
