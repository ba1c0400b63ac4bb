"""Changing a row whose cells list several spans, such as `0;9`, `3;13` and `PER;LOC`."""

import re
from collections.abc import Mapping, Sequence

from nerdiag.formats.span_sheet.span_cells import Cells


def relisted(cells: Sequence[str], old: Sequence[Cells], new: Sequence[Cells], lead: int) -> Cells | None:
    """The cells that list the `new` spans as they listed the `old`, or None if they cannot.

    The column `lead` is one that is surely a list. Another may have one value for all.
    """
    if (usual := _separator(cells[lead], [one[lead] for one in old])) is None:
        return None
    found = {}
    for column in old[0]:
        before, after = [one[column] for one in old], [one[column] for one in new]
        is_shared = column != lead and set(before) == {cells[column].strip()}
        separator = usual if is_shared else _separator(cells[column], before)
        if before == after:
            continue
        if is_shared and (len(set(after)) == 1 or not before[0]):
            found[column] = before[0] and after[0]
        elif separator is None or any((separator.strip() or separator) in value for value in after):
            return None
        else:
            found[column] = separator.join(after)
    return found


def _separator(cell: str, values: Sequence[str]) -> str | None:
    found = len(values) > 1 and re.match(
        rf"{re.escape(values[0])}(.+?){re.escape(values[1])}", cell.strip(), re.S
    )
    return found[1] if found and found[1].join(values) == cell.strip() else None


def with_labels_renamed(cell: str, words: Sequence[str], renamed: Mapping[str, str]) -> str:
    """A cell such as `Ada (PER), Oslo (LOC)`. A label that is one of the quoted `words` stays."""
    names = sorted({*words, *renamed}, key=len, reverse=True)
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"
    return re.sub(pattern, lambda found: found[0] if found[0] in words else renamed[found[0]], cell)
