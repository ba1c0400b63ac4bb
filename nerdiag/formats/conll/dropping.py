"""Leaving documents and sentences out of a column file, with their markers and comments."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from nerdiag.corpus.arrays import Mask
from nerdiag.formats.conll.row_edits import Rows, TokenRows
from nerdiag.formats.conll.table import DOCUMENT_KEY, filled_ids, is_label_studio


def drop_rows(rows: Rows, dropped: Mask, openings: Sequence[int] = ()) -> None:
    """`dropped` says it for each of the file's rows. `openings` are the first rows of documents that stay."""
    grid = rows.grid
    edges = np.flatnonzero(np.diff(dropped, prepend=False, append=False)).reshape(-1, 2)
    if isinstance(rows, TokenRows):
        starts = _Starts(rows)
        for first, stop in edges.tolist():
            rows.dropped.update(range(starts.of(first), starts.of(stop)))
        for row in openings:
            rows.dropped.difference_update(starts.heading(row) if dropped[row] else ())
    else:
        rows.dropped.update(grid.line[dropped].tolist())
    # An empty cell repeats the one above, which may now be gone.
    for column in {grid.layout.annotator, grid.layout.document, grid.layout.sentence} - {None}:
        if column is not None and (isinstance(rows, TokenRows) or column != grid.layout.sentence):
            (codes, values), (start, end) = filled_ids(grid, column), grid.cells(column)
            for first, row in edges[edges[:, 1] < len(grid)].tolist():
                if start[row] == end[row] and (first == 0 or codes[row] != codes[first - 1]):
                    rows.set(grid, row, column, values[codes[row]])


class _Starts:
    """The first line that belongs to each row: blank lines go with the row above, comments with the next."""

    def __init__(self, rows: TokenRows) -> None:
        self.lines, self.grid = rows.lines, rows.grid
        self.blanks = set(self.grid.blanks.tolist())
        self.keys = {line: key for line, key, _ in self.grid.comments}

    def of(self, row: int) -> int:
        """For the row past the last, the first line that belongs to none."""
        own = int(self.grid.line[row]) if row < len(self.grid) else len(self.lines) + 1
        if row == 0:
            return self._below_the_top(own)
        line = int(self.grid.line[row - 1]) + 1
        # CoNLL-U's rows such as 5.1 follow their word.
        while line < own and (self.keys.get(line) == "continued" or self.lines[line][:1].isdigit()):
            line += 1
        while line < own and line in self.blanks:
            line += 1
        return line

    def heading(self, row: int) -> Iterator[int]:
        """The lines above a document's first row, less the comments that are about its first sentence."""
        lines = range(self.of(row), int(self.grid.line[row]))
        return (line for line in lines if self.keys.get(line) not in self._sentence_keys)

    @cached_property
    def _sentence_keys(self) -> set[str]:
        """Those of comments that also stand above a sentence which opens no document."""
        opening = [*self.grid.markers, *(n for n, key in self.keys.items() if DOCUMENT_KEY.fullmatch(key))]
        firsts = {0, *self.grid.line.searchsorted(opening).tolist()}
        below = self.grid.line.searchsorted(list(self.keys)).tolist()
        return {key for key, row in zip(self.keys.values(), below, strict=True) if row not in firsts}

    def _below_the_top(self, first: int) -> int:
        """The header, and comments that stand apart from the first document, are about the whole file."""
        of_file = [line + 1 for line in self.grid.layout.preamble]
        of_file += [line for line, key in self.keys.items() if line < first and key.startswith("global.")]
        top = max(of_file, default=int(is_label_studio(self.grid))) + 1
        opening = [
            *self.grid.markers,
            *(line for line, key in self.keys.items() if DOCUMENT_KEY.fullmatch(key)),
        ]
        while first > top and first - 1 not in self.blanks:
            first -= 1
        return min([first, *(line for line in opening if line >= top)])
