"""A table with one span in each row, as CSV or in a workbook."""

import re
from collections.abc import Mapping
from itertools import islice

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.sheets import ANNOTATOR_NAME, Sheet, has_header, repeated_headings, sheets
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import WORKBOOK_SUFFIXES
from nerdiag.formats.span_sheet.columns import BLANKS, find_columns, is_header, label_columns
from nerdiag.formats.span_sheet.patch import has_room_for_gold, patch
from nerdiag.formats.span_sheet.reader import read
from nerdiag.formats.span_sheet.writer import write

# Enough rows to see what kind of table it is.
_SAMPLED_ROWS = 200
_ID_NAME = re.compile(
    r"(?i)(?:doc|file|text|sent|para|tweet|post|article|abstract|report|review|page|item|unit|record|pmc?id|url)"
)


def sniff(source: Source) -> float:
    found = has_header(source, is_header) and any(map(_holds_spans, sheets(source, is_header)))
    return 0.92 if found else 0.0


def _holds_spans(sheet: Sheet) -> bool:
    columns, rows = find_columns(sheet.header), [cells for _, cells in islice(sheet.rows, _SAMPLED_ROWS)]
    if not (labels := label_columns(sheet.header, columns, rows)):
        return False
    where = columns["start"] if "start" in columns else columns["quote"]
    if where in repeated_headings(sheet.header):  # A group of columns for each annotator needs a mapping.
        return False
    placed = [row for row in rows if row[where].strip()]
    # In a table with a row for each token, those outside spans have offsets too.
    outside = sum(all(row[at].strip().lower() in (*BLANKS, "o") for at in labels) for row in placed)
    words = (columns[key] for key in ("quote", "text") if key in columns)
    if outside * 4 > len(placed) and any(all(" " not in row[at].strip() for row in placed) for at in words):
        return False
    if "label" not in columns and "start" not in columns:
        return sum(row[where] in row[columns["text"]] for row in placed) * 2 > len(placed)
    # With no text to go by, dates and times must not pass for offsets.
    numbers = sum(row[where].strip().removesuffix(".0").isdecimal() for row in placed)
    texts = [row for row in placed if "text" in columns and row[columns["text"]]]
    if sum(len(row[columns["text"]]) >= _end(row, columns) for row in texts) * 2 > len(texts):
        return True
    others = [at for at in range(len(sheet.header)) if at not in (*columns.values(), *labels)]
    return not placed or (
        ("text" in columns or numbers * 2 >= len(placed))
        and not any(_places_spans(sheet.header[at], at, placed, columns) for at in others)
    )


def _places_spans(name: str, at: int, rows: list[list[str]], columns: Mapping[str, int]) -> bool:
    """Whether a column of another name holds the text, or says which. Such a table needs a mapping."""
    cells = [row[at] for row in rows]
    if _ID_NAME.search(name) and not ANNOTATOR_NAME.fullmatch(name):
        return len(set(cells)) > 1 and (len(set(cells)) < len(cells) or "document" not in columns)
    filled = [row for row in rows if row[at]]
    holding = sum(" " in row[at] and len(row[at]) >= _end(row, columns) for row in filled)
    return bool(cells[0]) and holding * 2 > len(filled)


def _end(row: list[str], columns: Mapping[str, int]) -> int:
    cell = row[columns["end"]].strip() if "end" in columns else ""
    return int(cell) if cell.isdecimal() else 0


FORMAT = Format(
    "csv",
    "Span table",
    (".csv", ".tsv", *WORKBOOK_SUFFIXES),
    sniff,
    read,
    write,
    many_layers=True,
    offsets_alone=True,
    patch=patch,
    mends_offsets=True,
    has_room_for_gold=has_room_for_gold,
)
