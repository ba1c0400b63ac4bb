"""Reading a table of results as people save it, and recognising its numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing
from nerdiag.corpus.document import Origin
from nerdiag.formats.common.encodings import is_encoding
from nerdiag.formats.common.sheets import Row, grids
from nerdiag.formats.common.source import Source

BLANKS = frozenset(
    {"", "-", "--", "---", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "tbd"}
)
_PLACES = ["file", "line"]
# The header is looked for among this many rows.
_TITLE_ROWS = 30
# A cell that could head a column: it has a letter, and is not a whole line split by the wrong separator.
_TITLE = re.compile(r"(?!(.*,){2})[^;\t]*[^\W\d_][^;\t]*")
# What stands around a number: a spread after it, footnote marks, bold, a spreadsheet's apostrophe.
_TRIMMINGS = re.compile(r"^['*]+|[*†‡]+$|(?<=[\d%*])\s*(\(?(±|\+/?-|\$?\\pm\$?)|\()\s*[\d.,]+ ?%?\)?[*†‡]*$")
# Not NFKC, which would make a digit of a footnote's number.
_NARROW = str.maketrans("０１２３４５６７８９．，％−", "0123456789.,%-")
# Numbers as in `14 000`, `1,250.5` and `1.250,5`.
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d+)?")
_WITH_POINT = re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d+)?([eE][-+]?\d+)?")
_WITH_COMMA = re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class ResultsTable:
    """The cells as text, indexed by file and line, with the files that they came from."""

    frame: pd.DataFrame
    origins: tuple[Origin, ...]
    notices: tuple[Notice, ...]


class _Table(NamedTuple):
    sheet: str | None
    header: list[str]
    rows: list[Row]


def read_tables(paths: Sequence[str | Path], encoding: str | None = None) -> ResultsTable:
    """CSV, TSV or XLSX files, one below the other. Columns are matched by name."""
    if encoding and not is_encoding(encoding):
        raise InputError(f"There is no encoding {encoding}. Try utf-8 or cp1252.", code="usage")
    sources = [Source(Path(path), encoding) for path in paths]
    frames: list[pd.DataFrame] = []
    for frame in (frame for source in sources for frame in _read(source)):
        earlier = {folded(name): name for one in frames for name in one if name not in frame}
        frames.append(frame.rename(columns={name: earlier.pop(folded(name), name) for name in frame}))
    return ResultsTable(
        pd.concat(frames).fillna(""),
        tuple(source.origin("table") for source in sources),
        tuple(notice for source in sources for notice in source.notices),
    )


def place_of(table: pd.DataFrame, row: int) -> tuple[str | None, int | None]:
    """The file and line of a row, if the table was read from files."""
    if table.index.names != _PLACES:
        return None, None
    file, line = table.index[row]
    return file, int(line)


def folded(name: str) -> str:
    """A name as it is compared: without regard to case or spacing."""
    return " ".join(name.split()).casefold()


def _read(source: Source) -> list[pd.DataFrame]:
    """The tables of results in one file: one for a CSV, and perhaps several sheets of a workbook."""
    found = [table for name, rows in grids(source) if (table := _below_titles(name, rows))]
    if not found:
        message = "This is no table. Give a CSV or XLSX file with a header and one result in each row."
        raise InputError(message, file=source.name, code="no-table")
    if found[0].sheet is None:
        return [_frame(source, max(found, key=_separator_fit))]
    # A workbook may open with notes; the results are the longest sheet, and others with its columns.
    titles = {*map(folded, max(found, key=lambda table: len(table.rows)).header)}
    alike: dict[str, _Table] = {}
    for table in found:
        if {*map(folded, table.header)} == titles:
            alike.setdefault(repr(table.rows), table)
    if len(found) > 1:
        names = listing([str(table.sheet) for table in alike.values()])
        message = f"Of its {len(found)} sheets, the results were read from {names}."
        source.notices.append(Notice("info", "sheet-chosen", message, source.name))
    frames = [_frame(source, table) for table in alike.values()]
    if len(frames) > 1 and "sheet" not in titles:
        frames = [
            frame.assign(sheet=table.sheet) for frame, table in zip(frames, alike.values(), strict=True)
        ]
    return frames


def _below_titles(sheet: str | None, rows: list[Row]) -> _Table | None:
    """The header and rows of a grid, without any titles above them, or None if it has no two columns.

    The header is the first row with the most cells of words. A title has fewer, and so has a result.
    """
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows if "".join(cells).strip()]
    tops = [at for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]) if sum(map(bool, cells)) > 1]
    if not tops:
        return None
    top = max(tops, key=lambda at: _titles(rows[at][1]))
    header = rows[top][1]
    padded = [(line, cells + [""] * (len(header) - len(cells))) for line, cells in rows[top + 1 :]]
    # Joined exports repeat their header.
    return _Table(sheet, header, [row for row in padded if row[1] != header])


def _titles(cells: Sequence[str]) -> int:
    """How many of the cells could head a column."""
    return sum(bool(_TITLE.fullmatch(folded(cell))) and cell.lower() not in BLANKS for cell in cells)


def _separator_fit(table: _Table) -> int:
    """How well a separator fits: the right one gives the most titles, and divides the most rows."""
    return _titles(table.header) * (1 + sum(any(cells[1:]) for _, cells in table.rows))


def _frame(source: Source, table: _Table) -> pd.DataFrame:
    _, header, rows = table
    if repeated := [title for title, times in Counter(filter(None, header)).items() if times > 1]:
        message = f"Two columns are called {repeated[0]}. Rename one."
        raise InputError(message, file=source.name, code="repeated-column")
    for line, cells in rows:
        if any(cells[len(header) :]):
            message = (
                f"This row has {len(cells)} cells and the header {len(header)}. Quote cells with commas."
            )
            raise InputError(message, file=source.name, line=line, code="long-row")
    for place, title in enumerate(header):
        # pandas gives its index no title. Row numbers and stray remarks stay out.
        if not title and 2 * _titles([cells[place] for _, cells in rows]) > len(rows):
            header[place] = f"column {place + 1}"
    return pd.DataFrame(
        {title: [cells[place] for _, cells in rows] for place, title in enumerate(header) if title},
        index=pd.MultiIndex.from_arrays([[source.name] * len(rows), [at for at, _ in rows]], names=_PLACES),
        dtype=object,
    )


def as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).where(column.notna(), "").map(str).astype(object).map(str.strip)


def as_numbers(column: pd.Series, *, decimal_comma: bool = False) -> tuple[pd.Series, pd.Series]:
    """The finite numbers in a column, NaN elsewhere, and which cells hold something other than a blank.

    A percent sign is dropped, unless the other cells are fractions. `1,250` and `1.250` are read as the
    column's other cells suggest, or else as `decimal_comma` says.
    """
    if column.dtype.kind in "iuf":
        values = column.astype(float)
        return values.where(np.isfinite(values)), pd.Series(np.isinf(values))
    text = as_text(column)
    digits = {cell: _digits(cell) for cell in text.unique()}
    marks = _decimal_marks(list(digits.values()))
    comma = "," in marks or (decimal_comma and not marks)
    plain = {cell: _plain(own, comma=comma, mixed=len(marks) > 1) for cell, own in digits.items()}
    values = pd.to_numeric(text.map(plain), errors="coerce").astype(float)
    values, percent = values.where(np.isfinite(values)), in_percent(text)
    if 0 < values[~percent].abs().max() <= 1:
        values = values.mask(percent, (values / 100).round(12))
    return values, values.isna() & ~text.map(str.lower).isin(BLANKS)


def in_percent(column: pd.Series) -> pd.Series:
    return as_text(column).map(lambda cell: "%" in cell or "％" in cell).astype(bool)


def _digits(cell: str) -> str:
    """The cell without what stands around its number, and without spaces between thousands."""
    if cell.replace(".", "").isdecimal() and cell.isascii():
        return cell
    bare = _TRIMMINGS.sub("", cell.translate(_NARROW)).rstrip("*").strip("% \xa0\u202f")
    return re.sub(r"[\s'’]", "", bare) if _SPACED.fullmatch(bare) else bare


def _decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that can only be decimal ones in these cells."""
    readings = {(bool(_WITH_POINT.fullmatch(cell)), bool(_WITH_COMMA.fullmatch(cell))) for cell in cells}
    return {"." if point else "," for point, comma in readings if point != comma}


def _plain(cell: str, *, comma: bool, mixed: bool) -> str:
    """A number as Python reads it. `comma` if that is the decimal mark, and `mixed` if both marks are."""
    if mixed and not ("," in cell and "." in cell):
        return cell.replace(",", ".")
    if comma and _WITH_COMMA.fullmatch(cell):
        return cell.replace(".", "").replace(",", ".")
    return cell.replace(",", "") if _WITH_POINT.fullmatch(cell) else cell


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column as floats if it holds only numbers and blanks, and else as text."""
    frame = frame.reset_index(drop=True)
    # A column of names says nothing of how numbers are written.
    texts = [as_text(own) for _, own in frame.items() if own.dtype.kind not in "iuf"]
    texts = texts if any("," in cell for own in texts for cell in own.unique()) else []
    cells = [_digits(cell) for own in texts if not as_numbers(own)[1].any() for cell in own.unique()]
    columns, decimal_comma = {}, _decimal_marks(cells) == {","}
    for name, column in frame.items():
        values, other = as_numbers(column, decimal_comma=decimal_comma)
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        columns[str(name)] = as_text(column) if categorical or other.any() else values
    return pd.DataFrame(columns)


def is_numeric(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "f")
