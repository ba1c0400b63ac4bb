"""The rows of a table while they change. An id, text or name that stands only once outlives its row."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from nerdiag.formats.common.delimited import TableEditor
from nerdiag.formats.common.edits import FileEdit
from nerdiag.formats.common.sheets import Row, Sheet, dialect_of
from nerdiag.formats.common.source import Source

_REPEATED = ("document", "text", "annotator")


@dataclass(eq=False)
class RowDraft:
    """A row of the record at position `record`. `person` is its annotator's cell, filled down.

    A new row has no `line`, and stands `before` or `after` one that has.
    """

    line: int | None
    cells: list[str]
    record: int | None
    person: str | None = None
    dropped: bool = False
    before: list["RowDraft"] = field(default_factory=list)
    after: list["RowDraft"] = field(default_factory=list)


class TableDraft:
    """The `rows` of a delimited file by their lines, with those of dropped records dropped.

    `columns` has the positions of `document`, `text` and `annotator`. `named` are the lines with a person.
    """

    def __init__(
        self,
        source: Source,
        sheet: Sheet,
        rows: Iterable[Row],
        columns: Mapping[str, int],
        edit: FileEdit,
        named: Collection[int],
    ) -> None:
        self.source, self.sheet, self.columns, self.given = source, sheet, columns, dict(rows)
        records = {line: at for at, record in enumerate(edit.records) for line in record.positions}
        self.rows: dict[int, RowDraft] = {}
        self._known: dict[int | None, dict[str, str]] = defaultdict(dict)
        person = None
        for line, cells in self.given.items():
            row = self.rows[line] = RowDraft(line, list(cells), records.get(line))
            person = self._cell(row, "annotator") or person
            row.person, row.dropped = person if line in named else None, row.record in edit.dropped
            for meaning in filter(columns.__contains__, ("document", "text")):
                if self._cell(row, meaning):
                    self._known[row.record].setdefault(meaning, cells[columns[meaning]])
        own = [row for row in self.rows.values() if row.record is not None]
        self._repeated = {key for key in _REPEATED if all(self._cell(row, key) for row in own)}

    def add(self, beside: RowDraft, person: str | None, *, before: bool = False) -> RowDraft:
        """A row of the same record that says whose it is and no more, as far as the table repeats that."""
        row = RowDraft(None, [""] * len(self.sheet.header), beside.record, person)
        (beside.before if before else beside.after).append(row)
        for meaning in self._repeated:
            self.spell_out(row, meaning)
        return row

    def spell_out(self, row: RowDraft, meaning: str) -> None:
        """Fill in a cell that would otherwise be taken from above."""
        value = row.person if meaning == "annotator" else self._known[row.record].get(meaning)
        if value and meaning in self.columns and not self._cell(row, meaning):
            row.cells[self.columns[meaning]] = value
            if meaning == "text":
                self.spell_out(row, "document")

    def kept(self, lines: Iterable[int]) -> Iterator[RowDraft]:
        """The rows that there will be at these lines, in order."""

        def around(row: RowDraft) -> Iterator[RowDraft]:
            yield from (one for other in row.before for one in around(other))
            yield from [row] * (not row.dropped)
            yield from (one for other in row.after for one in around(other))

        return (row for line in lines for row in around(self.rows[line]))

    def texts(self) -> dict[Source, str | None]:
        """The file's new text, if it differs."""
        self._fill_in([row for row in self.kept(self.rows) if row.record is not None])
        text = self.source.text
        editor = TableEditor(text, dialect_of(text, self.sheet.separator or ","))
        for line, own in self.rows.items():
            add = editor.add_before
            for row in self.kept([line]) if own.before or own.after else ():
                if row is own:
                    add = editor.add_after
                else:
                    add(line, row.cells)
            if own.dropped:
                editor.drop(line)
            elif own.cells != self.given[line]:
                for column, cell in enumerate(own.cells):
                    editor.set(line, column, cell)
        return {self.source: new} if (new := editor.result()) != text else {}

    def _cell(self, row: RowDraft, meaning: str) -> str:
        return row.cells[self.columns[meaning]].strip() if meaning in self.columns else ""

    def _fill_in(self, rows: list[RowDraft]) -> None:
        with_text = {row.record for row in rows if self._cell(row, "text")}
        record, person = None, None
        for row in rows:
            if row.record not in with_text:
                self.spell_out(row, "text")
                with_text.add(row.record)
            if row.record != record and not (self._cell(row, "document") or self._cell(row, "text")):
                self.spell_out(row, "document" if "document" in self._known[row.record] else "text")
            if row.person != person:
                self.spell_out(row, "annotator")
            record, person = row.record, self._cell(row, "annotator") or person
