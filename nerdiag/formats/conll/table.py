"""A column file as tokens, sentences and tag columns, with each dialect's conventions resolved."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.core.questions import Choice
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Ints, Mask, run_starts
from nerdiag.corpus.words import numbered as numbered_values
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.sheets import plain_spelling, usual_names
from nerdiag.formats.common.tag_spelling import END, INSIDE, UNTYPED
from nerdiag.formats.common.tags import TagColumn
from nerdiag.formats.conll.column_kinds import (
    JOINING_MARK,
    MISC_TAG,
    NOT_SEEN,
    NUMBERED_CELL,
    is_binary,
    is_typed,
    joined_tags,
    labels_of,
)
from nerdiag.formats.conll.grid import Grid, read_grid
from nerdiag.formats.conll.layout import Layout, find_layout
from nerdiag.formats.conll.linking import IdColumn, id_columns
from nerdiag.formats.conll.pages import SAMPLE_CHARACTERS, Page, pages, whole_lines, with_rows_unbroken
from nerdiag.formats.options import ReadOptions

DOCUMENT_KEY = re.compile(r"newdoc id|(?:\w+:)?doc(?:ument)?_id")


@dataclass(frozen=True, eq=False)
class TokenTable:
    """A file's tokens and tag columns. `opens` marks the first row of each sentence.

    `documents` maps the first row of each marked document to its id, which may be empty.

    `groups` holds the rows and label of each span, where cells number their spans instead of tagging them.
    The tags that one cell joins are `columns` of their own, numbered past the file's. `names` head them all.
    `ids` has the linking ids of the tag columns that have any.
    """

    grid: Grid
    opens: Mask
    documents: dict[int, str]
    columns: dict[int, TagColumn]
    groups: dict[int, list[tuple[list[int], str]]]
    names: dict[int, str]
    ids: dict[int, IdColumn]
    sheet: str | None = None
    annotator: str | None = None

    @property
    def breaks(self) -> Mask:
        """Those of `opens` into which no span can go on, which is all but HIPE's flagged ones."""
        return next(iter(self.columns.values())).opens


def layout_of(page: Page, options: ReadOptions) -> Layout | None:
    if page.lines is not None:
        # It was rewritten, with only the chosen columns of tags.
        names = page.text.partition("\n")[0].split("\t")
        token = names.index("token") + 1
        options = ReadOptions(token_column=token, tag_columns=tuple(range(token + 1, len(names) + 1)))
    return find_layout(whole_lines(page.text[:SAMPLE_CHARACTERS]), options)


def read_tables(reading: Reading) -> list[TokenTable]:
    """A table for each sheet, and for each name in a column of annotators. None for a file with no rows."""
    found = [(page, layout_of(page, reading.options)) for page in pages(reading)]
    usable = [(page, layout) for page, layout in found if layout and (layout.evident or page.sheet is None)]
    if not usable:
        lines = (line for page, _ in found for line in page.text.split("\n"))
        if all(not line.strip() or line.startswith(("-DOCSTART-", "# ")) for line in lines):
            return []
        raise reading.error(
            "no-tag-column",
            "No column of tags was found. Each line should hold a token and a tag such as O or B-PER. "
            "Name the columns with --token-column and --tag-columns, or numbered tags with --tag-names.",
        )
    read = {page.sheet for page, _ in usable}
    if others := [str(page.sheet) for page, _ in found if page.sheet not in read and page.text.strip()]:
        reading.note("warning", "sheet-not-read", f"No tokens with tags were found in {listing(others)}.")
    grids = [(page, grid) for page, layout in usable if len(grid := _grid(reading, page, layout))]
    chosen = {(grid.layout.token, grid.layout.tags) for _, grid in grids}
    if len(chosen) == 1 and all(page.lines is None for page, _ in grids):
        token, tags = chosen.pop()
        reading.settle(token_column=token + 1, tag_columns=[column + 1 for column in tags])
    return [
        _table(reading, part, page.sheet, annotator)
        for page, grid in grids
        for annotator, part in _by_annotator(reading, grid)
    ]


def _grid(reading: Reading, page: Page, layout: Layout) -> Grid:
    text = page.text
    if layout.names and layout.preamble and page.lines is None:
        # Joined exports repeat their header.
        header = text[:SAMPLE_CHARACTERS].split("\n")[layout.preamble[-1]]
        top, _, rest = text.partition(f"{header}\n")
        rest = with_rows_unbroken(rest.replace(f"\n{header}\n", "\n\n"), layout.separator)
        text = f"{top}{header}\n{rest}"
    if page.lines is not None:
        # Its header is not the file's, so there is nothing to say about it.
        grid = read_grid(replace(reading, notices=[]), text, layout)
        return replace(grid, line=np.array(page.lines, dtype=np.int64)[grid.line - 2], blanks=grid.blanks[:0])
    grid = _without_word_ranges(read_grid(reading, text, layout))
    if len(grid) and layout.empty:
        known = labels_of(cell for column in layout.tags for cell in grid.values(column)[1])
        late = [column for column in layout.empty if _is_tagged(grid.values(column)[1], known)]
        grid = replace(grid, layout=replace(grid.layout, tags=tuple(sorted({*grid.layout.tags, *late}))))
    _report_passed_over(reading, grid.layout)
    return grid


def _is_tagged(cells: list[str], labels: set[str]) -> bool:
    return sum(cell == "O" or is_typed(cell) or cell.casefold() in labels for cell in cells) * 2 >= len(cells)


def _by_annotator(reading: Reading, grid: Grid) -> Iterator[tuple[str | None, Grid]]:
    """Everyone's rows. A column that names someone only beside entities says who added them, not who read."""
    if (column := grid.layout.annotator) is not None:
        codes, names = grid.values(column)
        if names[codes[0]] and not {"-", "_"} & set(names):
            codes, usual = _filled_down(codes, names), usual_names(reading, names)
            for name in dict.fromkeys(filter(None, usual.values())):
                rows = np.flatnonzero(np.array([usual[one] == name for one in names])[codes])
                yield name, replace(grid, first=grid.first[rows], line=grid.line[rows], whole=(grid, rows))
            return
    yield None, grid


def _filled_down(codes: Ints, values: list[str]) -> Ints:
    """An empty cell repeats the one above."""
    filled = np.array([bool(value) for value in values])[codes]
    return codes[np.maximum.accumulate(np.arange(len(codes)) * filled)]


def filled_ids(grid: Grid, column: int) -> tuple[Ints, list[str]]:
    """Like `values`, but an empty cell repeats the one above it, even if that is on another person's row."""
    whole, rows = grid.whole or (grid, slice(None))
    codes, values = whole.values(column)
    return _filled_down(codes, values)[rows], values


def _table(reading: Reading, grid: Grid, sheet: str | None, annotator: str | None) -> TokenTable:
    layout, documents, opens = grid.layout, _documents(grid), _sentence_starts(grid)
    opens[list(documents)] = True
    columns, names = {}, {}
    for number in layout.tags:
        parts = _split(_column(reading, grid, number, opens))
        given = layout.name(number)
        own = [name.strip() for name in JOINING_MARK.split(given)] if len(parts) > 1 else [given]
        for position, part in enumerate(parts):
            columns[number + position * layout.width] = part
            names[number + position * layout.width] = own[position] if len(own) == len(parts) else ""
    groups = {
        number: list(numbered_rows(column).values())
        for number, column in columns.items()
        if _is_numbered(column)
    }
    if not groups:
        columns = _with_blanks_resolved(reading, columns)
    if layout.hipe and layout.misc is not None:
        opens = opens | _flagged_starts(grid, layout.misc, columns.values())
    ids = id_columns(reading, grid, plain_tags=not groups and len(columns) == len(layout.tags))
    return TokenTable(grid, opens, documents, columns, groups, names, ids, sheet, annotator)


def _split(column: TagColumn) -> list[TagColumn]:
    """A column for each place in cells such as `O|B-PER|O`."""
    cells = list(map(joined_tags, column.written))
    if (most := max(map(len, cells))) == 1:
        return [column]
    # Stacked spans need no second O. Where it is written, each place is a person, and some may be absent.
    missing = "?" if any(len(tags) > 1 and set(tags) == {"O"} for tags in cells) else "O"
    padded = [tags + ["O" if tags == ["O"] else missing] * (most - len(tags)) for tags in cells]
    parts = []
    for written in zip(*padded, strict=True):
        distinct, codes = np.unique(written, return_inverse=True)
        parts.append(TagColumn(codes[column.codes], distinct.tolist(), column.opens))
    return parts


def _report_passed_over(reading: Reading, layout: Layout) -> None:
    if not layout.passed_over or not (reading.is_first("columns passed over") or layout.doubtful):
        return

    def called(columns: tuple[int, ...]) -> str:
        return listing([layout.name(c) or f"column {c + 1}" for c in columns])

    read, others = called(layout.tags), called(layout.passed_over)
    if layout.doubtful:
        both = sorted((*layout.tags, *layout.doubtful))
        reading.ask(
            "tag-columns",
            f"In {reading.source.path.name}, the labels of {read} are also in {called(layout.doubtful)}, "
            "without B- or I- and not on the same tokens. Which columns count?",
            Choice(
                "All of them, as one annotator each",
                {"tag_columns": [column + 1 for column in both], "columns": "annotators"},
            ),
            Choice(f"Only {read}", {"tag_columns": [column + 1 for column in layout.tags]}),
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
        codes, ids = filled_ids(grid, layout.document)
        return {row: ids[codes[row]] for row in np.flatnonzero(_changes(grid, layout.document)).tolist()}
    marks = dict.fromkeys(grid.markers, "")
    if layout.hipe or is_label_studio(grid):
        marks |= dict.fromkeys(grid.blanks.tolist(), "")
    marks |= {line: value for line, key, value in grid.comments if DOCUMENT_KEY.fullmatch(key)}
    documents: dict[int, str] = {0: ""} if marks else {}
    for row, name in zip(grid.line.searchsorted(list(marks)).tolist(), marks.values(), strict=True):
        if row < len(grid):
            documents[row] = name or documents.get(row, "")
    return dict(sorted(documents.items()))


def is_label_studio(grid: Grid) -> bool:
    """Its export has one marker at the top, and then a block for each annotation."""
    return (
        grid.markers == [1] and grid.layout.width == 4 and grid.values(1)[1] == ["-X-"] and grid.line[0] == 2
    )


def _sentence_starts(grid: Grid) -> Mask:
    layout = grid.layout
    opens = grid.after(grid.blanks)
    if layout.sentence is not None:
        changes = _changes(grid, layout.sentence, without_strays=True)
        # Empty rows are slips, unless they divide more sentences on their own than the ids do.
        opens = changes if (changes & ~opens).sum() >= (opens & ~changes).sum() else opens | changes
    return opens


def _flagged_starts(grid: Grid, misc: int, columns: Iterable[TagColumn]) -> Mask:
    """The rows after HIPE's end of a sentence. A splitter set those flags, so none counts inside a span."""
    codes, flags = grid.values(misc)
    opens = np.zeros(len(grid), dtype=np.bool_)
    opens[1:] = np.array(["EndOfSentence" in flag or "PySBD" in flag for flag in flags])[codes[:-1]]
    for tagged in (column.marked for column in columns):
        opens[tagged.token[tagged.follows & np.isin(tagged.place, (INSIDE, END))]] = False
    return opens


def _changes(grid: Grid, column: int, *, without_strays: bool = False) -> Mask:
    """Where a column of ids takes a new value. A stray is on one row only, amid the rows of another."""
    codes, ids = filled_ids(grid, column)
    codes = numbered_values(map(plain_spelling, ids))[0][codes]
    if without_strays:
        strays = np.flatnonzero((codes[:-2] == codes[2:]) & (np.bincount(codes) == 1)[codes[1:-1]])
        codes[strays + 1] = codes[strays]
    changes = grid.after([])
    changes[run_starts(codes)] = True
    return changes


def _column(reading: Reading, grid: Grid, column: int, opens: Mask) -> TagColumn:
    codes, written = grid.values(column)
    if column == grid.layout.misc or any(MISC_TAG.search(cell) for cell in written[:50]):
        written = [found[1] if (found := MISC_TAG.search(cell)) else "O" for cell in written]
    if names := reading.options.tag_names or (("O", "I") if is_binary(written) else ()):
        numbered = {str(number): name for number, name in enumerate(names)}
        written = [numbered.get(cell, cell) for cell in written]
    return TagColumn(codes, ["_" if cell in NOT_SEEN else cell for cell in written], opens)


def _with_blanks_resolved(reading: Reading, columns: dict[int, TagColumn]) -> dict[int, TagColumn]:
    """`_` means "not annotated", except among the tags of someone who has no other way to say O."""
    lacking = [number for number, column in columns.items() if not {"O", "*"} & set(column.written)]
    mixed = []
    for number in lacking:
        column = columns[number]
        if "_" in column.written:
            sentence = np.cumsum(column.opens)
            mixed += [number] * bool(np.isin(sentence[column.unseen], sentence[column.marked.token]).any())
    if mixed:
        reading.note("info", "blank-tag", "Where a column has no O tag, '_' or 'None' was read as O.")
    for number in lacking if mixed and len(lacking) == len(columns) else mixed:
        old = columns[number]
        columns[number] = TagColumn(old.codes, ["O" if tag == "_" else tag for tag in old.written], old.opens)
    return columns


def _is_numbered(column: TagColumn) -> bool:
    cells = [cell for cell in column.written if cell not in ("*", "_", "")]
    return any(":" in cell for cell in cells) and all(map(NUMBERED_CELL.fullmatch, cells))


def numbered_rows(column: TagColumn) -> dict[tuple[int, str], tuple[list[int], str]]:
    """The rows and label of each span, by its sentence and number.

    In PARSEME's cells, `1:PER` opens span 1 of the sentence, `1` continues it, and `;` stacks.
    """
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
    return {key: (rows, labels.get(key, UNTYPED)) for key, rows in members.items()}
