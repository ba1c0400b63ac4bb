"""Label Studio's JSON, JSON-MIN and CSV exports."""

from typing import Any

from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.json_input import json_items, sample_items
from nerdiag.formats.common.sheets import has_header
from nerdiag.formats.common.source import Source
from nerdiag.formats.labelstudio.flat import csv_rows, is_csv_header, is_flat_row, tasks_from_rows
from nerdiag.formats.labelstudio.tasks import read_tasks
from nerdiag.formats.labelstudio.writer import write


def _is_task(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and isinstance(item.get("data"), dict)
        and any(isinstance(item.get(key), list) for key in ("annotations", "completions", "predictions"))
    )


def sniff(source: Source) -> float:
    if any(_is_task(item) or is_flat_row(item) for item in sample_items(source)):
        return 0.95
    return 0.95 if has_header(source, is_csv_header) else 0.0


def read(reading: Reading) -> list[Record]:
    if has_header(reading.source, is_csv_header):
        return read_tasks(reading, tasks_from_rows(reading, csv_rows(reading)))
    items = list(json_items(reading))
    if any(isinstance(item, dict) and isinstance(item.get("data"), dict) for _, item in items):
        return read_tasks(reading, items)
    return read_tasks(reading, tasks_from_rows(reading, items))


FORMAT = Format(
    "labelstudio", "Label Studio", (".json", ".csv", ".tsv"), sniff, read, write, many_layers=True
)
