"""How values and passages read as plain text, in every format."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from nerdiag.core.plain import plain
from nerdiag.core.wording import UNDEFINED, score

if TYPE_CHECKING:
    from nerdiag.reports.model import Figure, Format, Table

# What XML forbids or a terminal would obey: controls, lone surrogates and two non-characters.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BREAKS = str.maketrans("\n\r\t\u2028\u2029", "⏎  ⏎⏎")


def printable(text: str) -> str:
    """Swap each control character for a one-character stand-in, so that offsets still hold."""
    return _UNPRINTABLE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def one_line(text: str) -> str:
    """`text` with stand-ins for line breaks and control characters."""
    return text if text.isprintable() else printable(text).translate(_BREAKS)


def display(value: Any, format: "Format" = "auto") -> str:
    """A cell or a figure as text. An undefined value is a dash."""
    if isinstance(value, str):
        return value
    value = plain(value)
    if value is None:
        return UNDEFINED
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(display(item, format) for item in value)
    if isinstance(value, dict):
        return ", ".join(f"{key}: {display(item, format)}" for key, item in value.items())
    if format == "count" or (format == "auto" and isinstance(value, int)):
        return f"{value:,.0f}"
    if format == "integer":
        return f"{value:.0f}"
    if format == "percent":
        return f"{value:.1%}"
    return f"{value:,.2f}" if format == "number" else score(value)


def interval(figure: "Figure") -> str:
    """A figure's interval as `low to high`, or an empty string."""
    low, high = figure.low, figure.high
    if low is None or high is None or math.isnan(low) or math.isnan(high):
        return ""
    return f"{display(low, figure.format)} to {display(high, figure.format)}"


def rows(table: "Table", limit: int | None = None) -> Iterator[Sequence[Any]]:
    """The cells of the listed columns as Python values, with None for undefined."""
    return zip(*(plain(table.values(column.key, limit)) for column in table.columns), strict=True)


def shown_rows(table: "Table", limit: int | None = None) -> list[list[str]]:
    """The first `limit` rows of a table as text."""
    formats = [column.format for column in table.columns]
    return [list(map(display, row, formats)) for row in rows(table, limit)]


def numeric_columns(table: "Table") -> list[bool]:
    """Which columns are set flush right."""
    return [
        column.format != "auto" or (column.holds == "plain" and _is_numeric(table, column.key))
        for column in table.columns
    ]


def _is_numeric(table: "Table", key: str) -> bool:
    if not isinstance(table.cells, list):
        return table.cells[key].dtype.kind in "iuf"
    kinds = {type(value) for value in plain(table.values(key)) if value is not None}
    return bool(kinds) and kinds <= {int, float}
