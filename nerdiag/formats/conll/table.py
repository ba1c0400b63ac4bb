"""A column file as tokens, sentences and tag columns, with each dialect's conventions resolved."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Mask, run_starts
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.tags import TagColumn
from nerdiag.formats.conll.column_kinds import MISC_TAG, NUMBERED_CELL
from nerdiag.formats.conll.grid import Grid, read_grid, unix_lines
from nerdiag.formats.conll.layout import Layout, find_layout

# The layout is decided on as much of the file as sniffers see.
SAMPLE_CHARACTERS = 65_536
_DOCUMENT_KEY = re.compile(r"newdoc id|(?:\w+:)?doc(?:ument)?_id")


@dataclass(frozen=True, eq=False)
class TokenTable:
    """A file's tokens and tag columns. `opens` marks the first row of each sentence.

    `documents` maps the first row of each marked document to its id, which may be empty.

    `groups` holds the rows and label of each span, where cells number their spans instead of tagging them.
    """

    grid: Grid
    opens: Mask
    documents: dict[int, str]
    columns: dict[int, TagColumn]
    groups: dict[int, list[tuple[list[int], str]]]


def whole_lines(head: str) -> str:
    """The start of a file without the line at which it was cut."""
    return unix_lines(head if len(head) < SAMPLE_CHARACTERS // 4 else head[: head.rfind("\n") + 1] or head)


def read_table(reading: Reading) -> TokenTable | None:
    """None for a file with no rows."""
    text = unix_lines(reading.source.text)
    layout = find_layout(whole_lines(text[:SAMPLE_CHARACTERS]), reading.options)
    if layout is None:
        if all(not line.strip() or line.startswith(("-DOCSTART-", "# ")) for line in text.split("\n")):
            return None
        raise reading.error(
            "no-tag-column",
            "No column of tags was found. Each line should hold a token and a tag such as O or B-PER. "
            "Name the columns with --token-column and --tag-columns, or numbered tags with --tag-names.",
        )
    grid = _without_word_ranges(read_grid(reading, text, layout))
    if not len(grid):
        return None
    _report_passed_over(reading, layout)
    documents = _documents(grid)
    opens = _sentence_starts(grid)
    opens[list(documents)] = True
    columns = {column: _column(reading, grid, column, opens) for column in grid.layout.tags}
    groups = {number: _groups(column) for number, column in columns.items() if _is_numbered(column)}
    if not groups:
        columns = _with_blanks_resolved(reading, columns)
    return TokenTable(grid, opens, documents, columns, groups)


def _report_passed_over(reading: Reading, layout: Layout) -> None:
    if not layout.passed_over or not reading.is_first("columns passed over"):
        return
    read, others = (
        listing([layout.names[c] if c < len(layout.names) else f"column {c + 1}" for c in columns])
        for columns in (layout.tags, layout.passed_over)
    )
    kind = "other views of the entities" if layout.hipe else "chunks or other tags"
    message = (
        f"Entities were read from {read}, and {others} taken for {kind}. --tag-columns chooses otherwise."
    )
    reading.note("info", "tag-column-assumed", message)


def _without_word_ranges(grid: Grid) -> Grid:
    """CoNLL-U's rows `3-4` and `5.1` stand beside the words, which carry the tags."""
    if not grid.layout.numbered or grid.layout.names[:1] != ("ID",):
        return grid
    codes, ids = grid.values(0)
    words = np.array([name.isdigit() for name in ids], dtype=np.bool_)[codes]
    return replace(grid, first=grid.first[words], line=grid.line[words])


def _documents(grid: Grid) -> dict[int, str]:
    layout = grid.layout
    if layout.document is not None:
        codes, ids = grid.values(layout.document)
        return {row: ids[codes[row]] for row in np.flatnonzero(_changes(grid, layout.document)).tolist()}
    marks = dict.fromkeys(grid.markers, "")
    if layout.hipe or _is_label_studio(grid):
        marks |= dict.fromkeys(grid.blanks.tolist(), "")
    marks |= {line: value for line, key, value in grid.comments if _DOCUMENT_KEY.fullmatch(key)}
    documents: dict[int, str] = {0: ""} if marks else {}
    for row, name in zip(grid.line.searchsorted(list(marks)).tolist(), marks.values(), strict=True):
        if row < len(grid):
            documents[row] = name or documents.get(row, "")
    return dict(sorted(documents.items()))


def _is_label_studio(grid: Grid) -> bool:
    """Its export has one marker at the top, and then a block for each annotation."""
    return (
        grid.markers == [1] and grid.layout.width == 4 and grid.values(1)[1] == ["-X-"] and grid.line[0] == 2
    )


def _sentence_starts(grid: Grid) -> Mask:
    layout = grid.layout
    opens = grid.after(grid.blanks)
    if layout.sentence is not None:
        opens |= _changes(grid, layout.sentence)
    if layout.hipe and layout.misc is not None:
        codes, flags = grid.values(layout.misc)
        opens[1:] |= np.array(["EndOfSentence" in flag or "PySBD" in flag for flag in flags])[codes[:-1]]
    return opens


def _changes(grid: Grid, column: int) -> Mask:
    """Where a column takes a new value. An empty cell repeats the one above."""
    codes, values = grid.values(column)
    filled = np.flatnonzero(np.array([bool(value) for value in values])[codes])
    changes = grid.after([])
    changes[filled[run_starts(codes[filled])]] = True
    return changes


def _column(reading: Reading, grid: Grid, column: int, opens: Mask) -> TagColumn:
    codes, written = grid.values(column)
    if column == grid.layout.misc or any(MISC_TAG.search(cell) for cell in written[:50]):
        written = [found[1] if (found := MISC_TAG.search(cell)) else "O" for cell in written]
    if names := reading.options.tag_names:
        numbered = {str(number): name for number, name in enumerate(names)}
        written = [numbered.get(cell, cell) for cell in written]
    return TagColumn(codes, written, opens)


def _with_blanks_resolved(reading: Reading, columns: dict[int, TagColumn]) -> dict[int, TagColumn]:
    """`_` means "not annotated", except in a file that has no other way to say O."""
    if any("O" in column.written or "*" in column.written for column in columns.values()):
        return columns
    for column in columns.values():
        sentence = np.cumsum(column.opens)
        if "_" in column.written and np.isin(sentence[column.unseen], sentence[column.marked.token]).any():
            reading.note("info", "blank-tag", "The file has no O tag, so '_' was read as O.")
            return {
                number: TagColumn(old.codes, ["O" if tag == "_" else tag for tag in old.written], old.opens)
                for number, old in columns.items()
            }
    return columns


def _is_numbered(column: TagColumn) -> bool:
    cells = [cell for cell in column.written if cell not in ("*", "_", "")]
    return any(":" in cell for cell in cells) and all(map(NUMBERED_CELL.fullmatch, cells))


def _groups(column: TagColumn) -> list[tuple[list[int], str]]:
    """PARSEME's cells: `1:PER` opens span 1 of the sentence, `1` continues it, and `;` stacks."""
    sentence = np.cumsum(column.opens)
    members: dict[tuple[int, str], list[int]] = defaultdict(list)
    labels = {}
    for row in np.flatnonzero(
        np.array([cell[:1].isdigit() for cell in column.written])[column.codes]
    ).tolist():
        for part in column.written[column.codes[row]].split(";"):
            number, _, label = part.partition(":")
            members[sentence[row], number].append(row)
            if label:
                labels[sentence[row], number] = label
    return [(rows, labels.get(key, UNTYPED)) for key, rows in members.items()]
