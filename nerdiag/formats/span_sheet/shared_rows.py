"""Tables that have each span once, and say who marked it: by a list of names, or by columns of ticks."""

import re
from collections.abc import Iterable, Mapping, Sequence

from nerdiag.formats.span_sheet.columns import BLANKS

TICKS = frozenset({"1", "1.0", "x", "y", "yes", "true", "✓", "✔"})
NAME = re.compile(r"[^\s,;|&+'\"\[\]][^,;|&+'\"\[\]]*(?<!\s)")
"""One name in a list of them."""
_MARKS = TICKS | BLANKS | {"0", "0.0", "n", "no", "false"}
# Somebody marked each span, but few spans have every property. A reviewer may have added some rows.
_TICKED_ROWS = 0.9


def tick_columns(headings: Iterable[str], rows: Sequence[Mapping[str, str]]) -> list[str]:
    """Several columns that each say whether one person marked a row's span, or none."""
    cells = {name: [row.get(name, "").strip().lower() for row in rows] for name in headings}
    found = [name for name, own in cells.items() if _MARKS.issuperset(own) and not TICKS.isdisjoint(own)]
    ticks = [sum(cell in TICKS for cell in own) for own in zip(*map(cells.get, found), strict=True)]
    # One tick in every row is a choice among classes.
    return found if max(ticks, default=0) > 1 and sum(map(bool, ticks)) >= _TICKED_ROWS * len(rows) else []


def listed_names(cells: Iterable[str]) -> dict[str, list[str]]:
    """The names in each cell, if one cell has only some of another's. `Berg, Ada` is one name."""
    names = {cell: NAME.findall(cell) for cell in set(cells)}
    several = [set(own) for own in names.values() if len(own) > 1]
    return names if any(set(own) < other for other in several for own in names.values() if own) else {}
