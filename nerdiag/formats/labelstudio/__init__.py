"""Label Studio's JSON, JSON-MIN and CSV exports, and the replies of its API."""

from collections.abc import Sequence

from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_input import json_items, sample_items
from nerdiag.formats.common.sheets import has_header
from nerdiag.formats.common.source import Source
from nerdiag.formats.labelstudio.controls import configured
from nerdiag.formats.labelstudio.flat import csv_rows, is_csv_header, is_flat_row, tasks_from_rows
from nerdiag.formats.labelstudio.flat_patcher import CsvPatcher, MinPatcher
from nerdiag.formats.labelstudio.patcher import TaskPatcher
from nerdiag.formats.labelstudio.tasks import is_task, read_tasks, tasks_in
from nerdiag.formats.labelstudio.writer import write


def sniff(source: Source) -> float:
    if any(is_task(item) or tasks_in(item) or is_flat_row(item) for item in sample_items(source)):
        return 0.95
    return 0.95 if has_header(source, is_csv_header) else 0.0


def read(reading: Reading) -> list[Record]:
    config = configured(reading)
    if has_header(reading.source, is_csv_header):
        return read_tasks(reading, tasks_from_rows(reading, csv_rows(reading), config), config)
    given = list(json_items(reading))
    items = [(line, task) for line, item in given for task in tasks_in(item) or [item]]
    totals = [item.get("total", item.get("count")) for _, item in given if tasks_in(item)]
    if totals and type(totals[0]) is int and totals[0] > len(items) and len(reading.peers) < 2:
        message = (
            f"This page of the API's reply holds {len(items):,} of {totals[0]:,} tasks. Add the other pages."
        )
        reading.note("warning", "one-page", message)
    objects = [item for _, item in items if isinstance(item, dict)]
    if any(isinstance(item.get("data"), dict) and "annotation_id" not in item for item in objects):
        return read_tasks(reading, items, config)
    return read_tasks(reading, tasks_from_rows(reading, items, config), config)


def patch(edit: FileEdit) -> Patch:
    if has_header(edit.reading.source, is_csv_header):
        return CsvPatcher(edit).patch()
    return (MinPatcher if edit.records[0].positions[0].rows else TaskPatcher)(edit).patch()


def has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    """A flat export has it only where its rows say whose they are."""
    named = (entry.annotator for record in records for entry in record.entries)
    return not records[0].positions[0].rows or any(named)


FORMAT = Format(
    "labelstudio",
    "Label Studio",
    (".json", ".csv", ".tsv"),
    sniff,
    read,
    write,
    many_layers=True,
    span_layers=True,
    patch=patch,
    mends_offsets=True,
    has_room_for_gold=has_room_for_gold,
)
