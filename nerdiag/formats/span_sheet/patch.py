"""Writing a span table back, with only the rows of changed spans different."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.rounds import ROUND_NAME
from nerdiag.formats.common.sheets import Sheet, gold_name, require_text, sheets
from nerdiag.formats.common.table_drafts import TableDraft
from nerdiag.formats.common.workbooks import is_workbook
from nerdiag.formats.span_sheet.columns import is_header
from nerdiag.formats.span_sheet.record_edits import RecordEdits
from nerdiag.formats.span_sheet.rows import Table, read_table
from nerdiag.formats.span_sheet.sharing import RowSharing
from nerdiag.formats.span_sheet.span_cells import SpanCells

_LOSSES = {
    "token-edges": ("span", "will be widened to whole words, which the table's offsets count"),
    "offsets": ("span", "will read back at an earlier copy of the same words, as the table has no offsets"),
    "spans": ("new or changed span", "on no word will not be written"),
    "document-labels": ("annotation", "will lose document labels that have no column"),
}


def patch(edit: FileEdit) -> Patch:
    source = edit.reading.source
    if not (edit.entries or edit.dropped or (edit.renamed and not is_workbook(source))):
        return Patch()
    require_text(source)
    table, lost = _table(edit.reading), Counter[str]()
    sheet, named = _sheet(edit.reading), {row.line for row in table.rows if row["annotator"]}
    draft = TableDraft(source, sheet, sheet.rows, table.columns, edit, named)
    cells = SpanCells(edit.reading, table, edit.records, lost)
    sharing, gold = RowSharing(draft, cells), gold_name(edit.records)
    edits: dict[int, list[EntryEdit]] = defaultdict(list)
    for one in edit.entries:
        edits[one.record].append(one)
        lost["relations"] += len(one.wanted.links)
        lost["coverage"] += one.wanted.covered is not None
    for position, record in enumerate(edit.records):
        if position not in edit.dropped and (position in edits or edit.renamed):
            RecordEdits(draft, cells, sharing, record).apply(edits[position], edit.renamed, gold)
            _hand_on_rounds(draft, table, record)
    _rename_unread(draft, table, edit.records, edit.renamed)
    return Patch(draft.texts(), losses=tallied_losses(lost, _LOSSES))


def has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    """As further rows, where a column names the annotators."""
    if is_workbook(reading.source) or not any(one.annotator for record in records for one in record.entries):
        return False
    table = _table(reading)
    return "annotator" in table.columns and table.shares in (None, "names")


def _sheet(reading: Reading) -> Sheet:
    return next(sheets(reading.source, is_header))


def _table(reading: Reading) -> Table:
    """Read again with the same choices, and nothing said twice."""
    return read_table(replace(reading, notices=[], settled={}, questions=[]), _sheet(reading))


def _hand_on_rounds(draft: TableDraft, table: Table, record: Record) -> None:
    """An empty cell continues the person's round above, whose row may be gone."""
    for column in (at for name, at in table.others.items() if ROUND_NAME.fullmatch(name)):
        waiting: dict[str | None, str] = {}
        for row in map(draft.rows.__getitem__, record.positions):
            own, earlier = row.cells[column], waiting.pop(row.person, "")
            if row.dropped:
                waiting[row.person] = own or earlier
            else:
                row.cells[column] = own or earlier


def _rename_unread(
    draft: TableDraft, table: Table, records: Sequence[Record], renamed: Mapping[str, str]
) -> None:
    """In the rows of other rounds, and those that were left out."""
    entries = (entry for record in records for entry in record.entries)
    read = {line for entry in entries for row, _ in entry.place for line in (row.line, *row.more)}
    for line in draft.rows.keys() - read if renamed else ():
        cells = draft.rows[line].cells
        for column in table.labels:
            label = cells[column].strip()
            label = label if label in renamed else re.sub("^[BI]-", "", label)
            if label in renamed:
                cells[column] = renamed[label].join(cells[column].rsplit(label, 1))
