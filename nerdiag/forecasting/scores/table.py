"""A table of results, as people save it, with its numbers recognised."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nerdiag.base.errors import InputError
from nerdiag.base.notices import Notice
from nerdiag.corpus.document import Origin
from nerdiag.formats.decoding import is_encoding
from nerdiag.formats.sheets import sheets
from nerdiag.formats.source import Source

_BLANKS = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "tbd"})
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@dataclass(frozen=True, eq=False)
class ResultsTable:
    """The cells as text, with the files that they came from."""

    frame: pd.DataFrame
    origins: tuple[Origin, ...]
    notices: tuple[Notice, ...]


def read_tables(paths: Sequence[str | Path], encoding: str | None = None) -> ResultsTable:
    """CSV, TSV or XLSX files, one below the other. Columns are matched by name."""
    if encoding and not is_encoding(encoding):
        raise InputError(f"There is no encoding {encoding}. Try utf-8 or cp1252.", code="usage")
    sources = [Source(Path(path), encoding) for path in paths]
    frames = [_read(source) for source in sources]
    return ResultsTable(
        pd.concat(frames, ignore_index=True).fillna(""),
        tuple(source.origin("table") for source in sources),
        tuple(notice for source in sources for notice in source.notices),
    )


def _read(source: Source) -> pd.DataFrame:
    found = _tables(source)
    if not found:
        message = "This is no table. Give a CSV or XLSX file with a header and one result in each row."
        raise InputError(message, file=source.name, code="no-table")
    # A workbook may open with notes; the results are the longest sheet.
    name, header, rows = max(found, key=lambda table: len(table[2]))
    if len(found) > 1:
        source.notices.append(Notice("info", "sheet-chosen", f"Read the longest sheet, {name}.", source.name))
    if repeated := [title for title, times in Counter(filter(None, header)).items() if times > 1]:
        message = f"Two columns are called {repeated[0]}. Rename one."
        raise InputError(message, file=source.name, code="repeated-column")
    for line, cells in rows:
        if "".join(cells[len(header) :]).strip():
            message = (
                f"This row has {len(cells)} cells and the header {len(header)}. Quote cells with commas."
            )
            raise InputError(message, file=source.name, line=line, code="long-row")
    return pd.DataFrame(
        {title: [cells[place].strip() for _, cells in rows] for place, title in enumerate(header) if title},
        dtype=object,
    )


def _tables(source: Source) -> list[tuple[str | None, list[str], list[tuple[int, list[str]]]]]:
    # With semicolons and decimal commas, a data row also splits at commas; it then holds semicolons.
    def is_header(cells: Sequence[str]) -> bool:
        return sum(map(bool, cells)) > 1 and not any(";" in cell or "\t" in cell for cell in cells)

    return [(sheet.name, sheet.header, list(sheet.rows)) for sheet in sheets(source, is_header)]


def as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).where(column.notna(), "").map(str).astype(object).map(str.strip)


def as_numbers(column: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The finite numbers in a column, NaN elsewhere, and which cells hold something other than a blank.

    A percent sign is dropped, unless the other cells are fractions. Commas group thousands if they do so
    throughout, and else mark decimals.
    """
    if column.dtype.kind in "iuf":
        values = column.astype(float)
        return values.where(np.isfinite(values)), pd.Series(np.isinf(values))
    text = as_text(column)
    distinct = {cell: cell.removesuffix("%").strip().replace("−", "-") for cell in text.unique()}
    commas = [cell for cell in distinct.values() if "," in cell]
    if all(map(_THOUSANDS.fullmatch, commas)):
        distinct = {key: cell.replace(",", "") for key, cell in distinct.items()}
    elif all(map(_DECIMAL_COMMA.fullmatch, commas)):
        distinct = {key: cell.replace(",", ".") for key, cell in distinct.items()}
    values = pd.to_numeric(text.map(distinct), errors="coerce").astype(float)
    values, percent = (
        values.where(np.isfinite(values)),
        text.map(lambda cell: cell.endswith("%")).astype(bool),
    )
    if values[~percent].abs().max() <= 1 < values[percent].abs().max():
        values = values.mask(percent, values / 100)
    return values, values.isna() & ~text.map(str.lower).isin(_BLANKS)


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column as floats if it holds only numbers and blanks, and else as text."""
    columns = {}
    for name, column in frame.reset_index(drop=True).items():
        values, other = as_numbers(column)
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        columns[str(name)] = as_text(column) if categorical or other.any() else values
    return pd.DataFrame(columns)


def is_numeric(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "f")
