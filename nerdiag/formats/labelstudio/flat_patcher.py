"""Writing changes into JSON-MIN and CSV, which have a row for each annotation."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from nerdiag.corpus.attributes import compared
from nerdiag.formats.common.contract import ID_FIELD
from nerdiag.formats.common.delimited import TableEditor
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText, edited_value
from nerdiag.formats.common.json_patching import Change
from nerdiag.formats.common.sheets import dialect_of, require_text, sheets
from nerdiag.formats.labelstudio.flat import (
    WORK_FIELDS,
    csv_header,
    csv_rows,
    is_csv_header,
    region_cells,
    row_results,
)
from nerdiag.formats.labelstudio.own_work import GOLD_TIME
from nerdiag.formats.labelstudio.patcher import ExportPatcher
from nerdiag.formats.labelstudio.spelling import Result, value_of
from nerdiag.formats.labelstudio.tasks import GOLD

Row = dict[str, Any]


class _FlatPatcher(ExportPatcher, ABC):
    """`rows` are as the reader has them, and change in place."""

    rows: Sequence[Any]
    wording = ExportPatcher.wording | {
        "flat-relations": ("relation", "will be left out, as this kind of export holds none"),
        "flat-notes": ("note", "will be left out, as this kind of export holds none"),
    }

    @abstractmethod
    def text(self, added: dict[int, Row], dropped: set[int]) -> str:
        """The file with the rows as they now are, and with others added behind some."""

    @abstractmethod
    def has_column(self, name: str) -> bool: ...

    def patch(self) -> Patch:
        changes: dict[int, list[Change]] = defaultdict(list)
        added = {}
        for own in self.changes.values():
            for change in own:
                if not change.is_new:
                    changes[change.entry.place.row].append(change)
        for position in range(len(self.rows)) if self.edit.renamed else changes:
            if isinstance(self.rows[position], dict):
                self._change_row(self.rows[position], changes.get(position, []))
        for own in self.changes.values():
            if gold := [change for change in own if change.is_new]:
                added[gold[0].record.positions[0].rows[-1]] = self._gold_row(gold)
        return self.finished(self.text(added, {row for place in self.dropped for row in place.rows}))

    def _change_row(self, row: Row, changes: Sequence[Change]) -> None:
        cells = region_cells(row)
        before = deepcopy(cells)
        results = row_results(cells)
        editors = [self.editor(results, change) for change in changes]
        self.renaming.in_results(results)
        for editor in editors:
            editor.apply(self.edit.renamed, document_labels=False)
        self._put(row, results, before)
        for name, value in (label for change in changes for label in change.labels.items()):
            self._put_label(row, name, value)

    def _put(self, row: Row, results: list[Result], before: dict[str, list[Any]]) -> None:
        cells: dict[str, list[Any]] = {name: [] for name in before}
        for result in results:
            if result["type"] == "relation":
                self.lost["flat-relations"] += 1
            elif self.has_column(result["from_name"]):
                cells.setdefault(result["from_name"], []).append(result["value"])
                self.lost["flat-notes"] += "meta" in result
            else:
                self.lost["attributes"] += 1
        for name, values in cells.items():
            if values != before.get(name):
                row[name] = values[0] if isinstance(row.get(name), dict) and len(values) == 1 else values

    def _put_label(self, row: Row, name: str, value: Any) -> None:
        """The tool writes a lone choice or text bare, several in an object, and all else in a list."""
        control, items = self.setup.control(name, "document"), compared(value)
        if not items:
            row.pop(name, None)
        elif not self.has_column(name) or not (control or name in self._columns):
            self.lost["document-labels"] += 1
        elif not control or (control.type in ("choices", "textarea") and len(items) == 1):
            row[name] = value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
        elif said := value_of(control, value):
            row[name] = said if control.type in ("choices", "textarea") else [said]
        else:
            self.lost["document-labels"] += 1

    @cached_property
    def _columns(self) -> set[str]:
        return {name for one in self.edit.records for entry in one.entries for name in entry.columns or ()}

    def _gold_row(self, changes: Sequence[Change]) -> Row:
        """The task's data, and none of anyone's answers."""
        record = changes[0].record
        model = self.rows[record.positions[0].rows[0]]
        data = {record.positions[0].key.partition(".")[0], "id", *record.document.meta}
        data |= {one.key.partition(".")[0] for one in self.setup.texts} | {ID_FIELD}
        labelling = {one.name for one in self.setup.controls if one.asks == "label"}
        own = {"annotator": GOLD, "annotation_id": next(self._annotation_ids), "lead_time": GOLD_TIME}
        kept = data - self.own_answers(changes[0]) - {*WORK_FIELDS}
        row = {
            key: deepcopy(value) if key in kept else own.get(key, [])
            for key, value in model.items()
            if key in kept or key in own or key in labelling
        }
        self._put(row, self.gold_results([_without_labels(one) for one in changes]), {})
        for name, value in (label for change in changes for label in change.labels.items()):
            self._put_label(row, name, value)
        return {key: row[key] for key in row if key not in own} | {key: row[key] for key in own if key in row}

    @cached_property
    def _annotation_ids(self) -> Any:
        ids = (str(row.get("annotation_id")) for row in self.rows if isinstance(row, dict))
        return count(max((int(one) for one in ids if one.isdecimal()), default=0) + 1)


def _without_labels(change: Change) -> Change:
    return Change(EntryEdit(0, None, replace(change.wanted, document_labels=None)), change.record)


class MinPatcher(_FlatPatcher):
    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.json = JsonText(self.reading.source)
        self.rows = [self.json.peek(position) for position in range(len(self.json))]

    def has_column(self, name: str) -> bool:
        return True

    def text(self, added: dict[int, Row], dropped: set[int]) -> str:
        for position, row in enumerate(self.rows):
            if position in dropped:
                self.json.drop(position)
            elif row != self.json.peek(position):
                self.json[position] = row
        for position, row in added.items():
            self.json.insert(position, row)
        return self.json.text()


class CsvPatcher(_FlatPatcher):
    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        source = self.reading.source
        require_text(source)
        sheet = next(sheets(source, is_csv_header))
        self._header = csv_header(sheet.header)
        self._table = TableEditor(source.text, dialect_of(source.text, sheet.separator or ","))
        self._given = list(csv_rows(replace(self.reading, notices=[])))
        self.rows = [deepcopy(row) for _, row in self._given]

    def has_column(self, name: str) -> bool:
        return name in self._header

    def text(self, added: dict[int, Row], dropped: set[int]) -> str:
        for position, ((line, old), row) in enumerate(zip(self._given, self.rows, strict=True)):
            assert line is not None
            if position in dropped:
                self._table.drop(line)
            for column, name in enumerate(self._header if row != old else ()):
                if row.get(name) != old.get(name):
                    cell = self._table.get(line, column)
                    self._table.set(line, column, _cell(row.get(name), cell, old.get(name)))
            if position in added:
                self._table.add_after(line, self._new_row(added[position], old, line))
        return self._table.result()

    def _new_row(self, row: Row, model: Row, line: int) -> list[str]:
        cells = dict(zip(self._header, self._table.cells(line), strict=False))
        return [
            cells.get(name, "") if row.get(name) == model.get(name) else _cell(row.get(name))
            for name in self._header
        ]


def _cell(value: Any, cell: str = "", old: Any = None) -> str:
    """A cell that has been through pandas keeps Python's spelling."""
    if not isinstance(value, list | dict):
        return "" if value is None else str(value)
    if not value:
        return ""
    if not isinstance(old, list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    try:
        json.loads(cell)
    except ValueError:
        return repr(value)
    return edited_value(cell, old, value)
