"""JSON-MIN and CSV have one row for each annotation. Here the rows become tasks again."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import Item, Malformed, get_name, guarded
from nerdiag.formats.common.sheets import sheets

_WORK_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_SPAN_CELL = re.compile(r'\s*\[\s*\{\s*"(?:start|end|text|labels)"')


def _is_span_list(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and "start" in item for item in value)


def is_flat_row(item: dict[str, Any]) -> bool:
    return {"annotator", "annotation_id"} <= item.keys() or any(
        isinstance(span, dict) and "start" in span and isinstance(span.get("labels"), list)
        for value in item.values()
        if isinstance(value, list)
        for span in value[:1]
    )


def _field_name(cell: str) -> str:
    return cell.lower().replace(" ", "_")


def is_csv_header(cells: Sequence[str]) -> bool:
    names = set(map(_field_name, cells))
    return {"annotator", "annotation_id"} <= names and not {"start", "end"} <= names


def csv_rows(reading: Reading) -> Iterator[Item]:
    for sheet in sheets(reading.source, is_csv_header):
        header = [
            own if (own := _field_name(name)) in ("id", *_WORK_FIELDS) else name for name in sheet.header
        ]
        for line, cells in sheet.rows:
            row = None
            with guarded(reading, line):
                if "".join(cells[len(header) :]).strip():
                    raise Malformed("it has more cells than the header. Is a quotation mark missing?")
                row = {name: _cell(name, cell) for name, cell in zip(header, cells, strict=False)}
            if row is not None:
                yield line, row


def _cell(name: str, cell: str) -> Any:
    if name in ("id", *_WORK_FIELDS):
        # pandas writes a column of whole numbers with a gap in it as 2.0.
        return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip()) or None
    if not _SPAN_CELL.match(cell):
        return cell
    try:
        return json.loads(cell, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise Malformed(
            f"the spans in '{name}' are not valid JSON. Did a spreadsheet cut the cell short?"
        ) from error


def tasks_from_rows(reading: Reading, rows: Iterable[Item]) -> list[Item]:
    tasks: dict[object, Item] = {}
    rows = list(rows)
    controls = {key for _, row in rows if isinstance(row, dict) for key in row if _is_span_list(row[key])}
    for number, (line, row) in enumerate(rows):
        with guarded(reading, line):
            name = get_name(row, "id", None)
            spans = {key: value for key, value in row.items() if _is_span_list(value)}
            for key in sorted(controls - spans.keys()):
                if row.get(key) not in (None, "", [], "[]"):
                    raise Malformed(f"'{key}' should be a list of spans, as it is in other rows.")
            data = {key: value for key, value in row.items() if key not in ("id", *_WORK_FIELDS, *controls)}
            # Two projects joined in one file may reuse an id for another text.
            longest = max((value for value in data.values() if isinstance(value, str)), key=len, default="")
            if not longest:
                raise Malformed("it has no text.")
            task_key = number if name is None else (name, data.get("text") if "text" in data else longest)
            _, task = tasks.setdefault(task_key, (line, {"id": name, "data": data, "annotations": []}))
            if spans or row.get("annotator") or row.get("annotation_id") or "annotation_id" not in row:
                task["annotations"].append(_annotation(row, spans))
    return list(tasks.values())


def _annotation(row: dict[str, Any], spans: dict[str, list[Any]]) -> dict[str, Any]:
    return {
        **{key: row.get(key) for key in ("created_at", "updated_at", "lead_time")},
        "completed_by": row.get("annotator"),
        "result": [
            {"type": "labels", "from_name": control, "value": value}
            for control, values in spans.items()
            for value in values
        ],
    }
