"""Entering someone in a row of a span table, and taking them out: by a label, a tick or a name."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from nerdiag.formats.common.sheets import plain_spelling
from nerdiag.formats.common.table_drafts import RowDraft, TableDraft
from nerdiag.formats.span_sheet.columns import BLANKS
from nerdiag.formats.span_sheet.shared_rows import NAME, TICKS
from nerdiag.formats.span_sheet.span_cells import Cells, SpanCells


class RowSharing:
    """A person is given by their `name` in the column of annotators, and any columns of their own."""

    def __init__(self, draft: TableDraft, cells: SpanCells) -> None:
        self.draft, self.cells, self.table = draft, cells, cells.table
        self.has_own_labels = self.table.shares in ("annotators", "levels")
        self._new_rows = 0

    def label_cells(self, label: str, column: int | None) -> Cells:
        """Columns that only repeat the label get it too."""
        columns = [column] if self.has_own_labels and column is not None else self.table.labels
        return dict.fromkeys(columns, self.cells.spelt(label))

    def start_row(self, row: RowDraft) -> None:
        """A new row has nobody's mark yet, and an id of its own."""
        for column in self._own_columns:
            row.cells[column] = self._marks[False]
        if self.table.shares == "names":
            self.draft.spell_out(row, "annotator")
        if self.table.row_ids is not None:
            self._new_rows += 1
            stem, number = self._last_id
            row.cells[self.table.row_ids] = f"{stem}{number + self._new_rows}"

    def tick(self, row: RowDraft, column: int | None) -> None:
        if self.table.shares == "ticks" and column is not None:
            row.cells[column] = self._marks[True]

    def speaks_for(self, row: RowDraft, name: str | None) -> bool:
        """Whether a row says that this person read its document."""
        if self.table.shares != "names":
            return plain_spelling(row.person or "") == plain_spelling(name or "")
        return plain_spelling(name or "") in map(plain_spelling, NAME.findall(row.person or ""))

    def join(self, row: RowDraft, name: str | None, columns: Sequence[int], label: str) -> bool:
        """Enter someone in a row that has their span's place, if it has room for them and their label."""
        if not self.has_own_labels and row.cells[self.table.labels[0]].strip() != label:
            return False
        if self.table.shares == "names":
            if not self.speaks_for(row, name):
                self._list(row, [*NAME.findall(row.person or ""), name or ""])
            return True
        free = [at for at in columns if not self._is_marked(row.cells[at])]
        if not free or not self.speaks_for(row, name):
            return False
        row.cells[free[0]] = self.cells.spelt(label) if self.has_own_labels else self._marks[True]
        return True

    def remove(self, row: RowDraft, name: str | None, column: int | None, *, is_last: bool) -> bool:
        """Says whether anyone is left in a list of names. The last of those go with their row."""
        if column is not None:
            row.cells[column] = self._marks[False]
        if self.table.shares != "names" or is_last:
            return False
        others = [
            one for one in NAME.findall(row.person or "") if plain_spelling(one) != plain_spelling(name or "")
        ]
        if others:
            self._list(row, others)
        return bool(others)

    def _list(self, row: RowDraft, names: Sequence[str]) -> None:
        opening, separator, closing = self._list_style
        own = list(NAME.finditer(cell := row.person or ""))
        if len(own) > 1:
            separator = cell[own[0].end() : own[1].start()]
        row.person = row.cells[self.table.columns["annotator"]] = opening + separator.join(names) + closing

    @cached_property
    def _list_style(self) -> tuple[str, str, str]:
        cells = (cells[self.table.columns["annotator"]] for cells in self.draft.given.values())
        cell, names = next((cell, own) for cell in cells if len(own := list(NAME.finditer(cell))) > 1)
        return cell[: names[0].start()], cell[names[0].end() : names[1].start()], cell[names[-1].end() :]

    def _is_marked(self, cell: str) -> bool:
        word = cell.strip().lower()
        return word not in (*BLANKS, "o") if self.has_own_labels else word in TICKS

    @cached_property
    def _own_columns(self) -> set[int]:
        return {row.column for row in self.table.rows if row.column is not None}

    @cached_property
    def _marks(self) -> dict[bool, str]:
        """The commonest cell that marks a span, and the commonest that does not."""
        uses = Counter(cells[at] for cells in self.draft.given.values() for at in self._own_columns)
        return {False: ""} | {self._is_marked(cell): cell for cell, _ in reversed(uses.most_common())}

    @cached_property
    def _last_id(self) -> tuple[str, int]:
        ids = (cells[self.table.row_ids or 0] for cells in self.draft.given.values())
        found = [re.fullmatch(r"(.*?)([0-9]{1,18})", one.strip(), re.S) for one in ids]
        return max(((one[1], int(one[2])) for one in found if one), key=lambda one: one[1], default=("", 0))
