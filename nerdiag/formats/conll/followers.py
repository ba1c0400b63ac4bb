"""The columns that follow a span: its linking ids, its words, and a repeat of its label."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nerdiag.corpus.attributes import KB_ID, compared
from nerdiag.formats.common.tags import TagColumn, decode
from nerdiag.formats.conll.column_kinds import labels_of
from nerdiag.formats.conll.grid import Grid
from nerdiag.formats.conll.linking import IdColumn
from nerdiag.formats.conll.other_columns import BLANK, NIL
from nerdiag.formats.conll.row_edits import Rows, TokenRows
from nerdiag.formats.conll.runs import Run

_PREFIX = re.compile("^[BI]-")
_AIDA_MENTION, _AIDA_NIL = 2, "--NME--"


class IdCells:
    """How a column writes the linking ids of the spans in `tags`."""

    def __init__(self, rows: Rows, grid: Grid, ids: IdColumn, tags: TagColumn) -> None:
        self.rows, self.grid, self.ids, self.tags = rows, grid, ids, tags
        self.cells = grid.values(ids.column)[1]
        uses = np.bincount(ids.codes, minlength=len(self.cells)).tolist()
        by_use = sorted(zip(uses, self.cells, ids.ids, strict=True))
        self.blank = next((cell for _, cell, _ in reversed(by_use) if cell in BLANK), "_")
        self.spellings = {compared(own): _PREFIX.sub("", cell) for _, cell, own in by_use if own}
        filled = [cell for cell in self.cells if cell not in BLANK]
        self.prefixed = sum(bool(_PREFIX.match(cell)) for cell in filled) * 2 > len(filled)

    def of(self, run: Run) -> tuple[str, ...]:
        """The ids that the file has beside these rows."""
        return compared([one for code in self.ids.codes[run.first : run.stop] for one in self.ids.ids[code]])

    def clear(self, run: Run) -> None:
        for row in range(run.first, run.stop):
            if self.cells[self.ids.codes[row]] not in BLANK:
                self.rows.set(self.grid, row, self.ids.column, self.blank)

    def write(self, run: Run, ids: tuple[str, ...]) -> None:
        if not ids and not self.grid.layout.aida:
            return self.clear(run)
        cell = self.spellings.get(ids or (NIL,)) or "|".join(ids) or _AIDA_NIL
        for row in range(run.first, run.first + 1 if self._first_only else run.stop):
            prefix = ("B-" if row == run.first else "I-") * self.prefixed
            self.rows.set(self.grid, row, self.ids.column, prefix + cell)

    @cached_property
    def _first_only(self) -> bool:
        spans, filled = decode(self.tags), np.array(list(map(bool, self.ids.ids)))[self.ids.codes]
        first = spans.first[(spans.stop - spans.first > 1) & filled[spans.first]]
        return int(filled[first + 1].sum()) * 2 < len(first)


def move_ids(columns: dict[int, IdCells], gone: Sequence[Run], come: Sequence[Run]) -> list[tuple[Run, bool]]:
    """Let the ids of each level follow its runs. Says of each new run whether it has its old one's ids."""
    given = {run: columns[run.level].of(run) if run.level in columns else () for run in gone}
    wanted = [
        (run, compared((run.span.attributes or {}).get(KB_ID)) if run.span else given[run.old or run])
        for run in come
    ]
    same = {run for run, ids in wanted if run.old and given.get(run.old) == ids}
    still = {run.old for run in same if run.old and _place(run.old) == _place(run)}
    for run in gone:
        if run.level in columns and run not in still:
            columns[run.level].clear(run)
    for run, ids in wanted:
        if run.level in columns and run.old not in still:
            columns[run.level].write(run, ids)
    return [(run, run in same) for run in come]


def _place(run: Run) -> tuple[int, int, int]:
    return run.level, run.first, run.stop


def move_tails(rows: TokenRows, grid: Grid, gone: Sequence[Run], come: Sequence[tuple[Run, bool]]) -> None:
    """In a ragged file, all that follows a tag is about its span. AIDA has the span's words there."""
    for row in (row for run in gone if grid.layout.aida for row in range(run.first, run.stop)):
        rows.set(grid, row, _AIDA_MENTION, "")
    for run, is_same in come:
        old = run.old if is_same else None
        tail = rows.tail(int(grid.line[old.first])) if old else ""
        for row in range(run.first, run.stop):
            if not (old and old.first <= row < old.stop):
                rows.tails[int(grid.line[row])] = tail
            if grid.layout.aida:
                rows.set(grid, row, _AIDA_MENTION, _words(grid, run))


def _words(grid: Grid, run: Run) -> str:
    edges = (grid.edges[grid.first[run.first : run.stop] + grid.layout.token + side] for side in (0, 1))
    return " ".join(grid.data[start + 1 : end].decode() for start, end in zip(*edges, strict=True))


def label_repeats(grid: Grid, tags: TagColumn) -> dict[int, dict[str, str]]:
    """The columns that only repeat the labels of `tags`, each with its cell for a label, or for none."""
    found = {}
    for column in grid.layout.passed_over:
        codes, cells = grid.values(column)
        pairs, uses = np.unique(tags.codes * len(cells) + codes, return_counts=True)
        met: Counter[tuple[str, str]] = Counter()
        for pair, times in zip(pairs.tolist(), uses.tolist(), strict=True):
            tag = tags.meanings[pair // len(cells)]
            met[tag.label if tag else "", cells[pair % len(cells)]] += times
        if all(
            cell.casefold() == label.casefold() if label else not labels_of([cell]) for label, cell in met
        ):
            found[column] = dict(pair for pair, _ in reversed(met.most_common()))
    return found
