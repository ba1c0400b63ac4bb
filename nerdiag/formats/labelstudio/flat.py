"""JSON-MIN and CSV have one row for each annotation. Here the rows become tasks again."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from nerdiag.corpus.attributes import Attribute
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import Item, Malformed, get_name, guarded
from nerdiag.formats.common.sheets import sheets
from nerdiag.formats.labelstudio.flat_answers import CELLS, answer_columns, document_result
from nerdiag.formats.labelstudio.places import ROW, ROWS
from nerdiag.formats.labelstudio.results import LABEL_KINDS
from nerdiag.formats.labelstudio.texts import contents

WORK_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_SPAN_CELL = re.compile(r"""\s*(?:\[\s*)?\{\s*["'](?:start|end|text|labels)["']""")
_NESTED_CELL = re.compile(r"""\s*(?:(?:\[\s*)?\{\s*["']|\["[^\n]*", ?["{][^\n]*\]$)""")
_KINDS = (*LABEL_KINDS, "taxonomy", "choices", "rating", "number", "datetime")


def _regions(value: Any) -> list[Any]:
    """The regions in a cell. A sole answer about a region is written without its list."""
    values = value if isinstance(value, list) else [value]
    return values if any(_kind(one) for one in values) else []


def _kind(value: Any) -> str | None:
    """The type of control that a region's value comes from. Spans that came with the data have none."""
    if not isinstance(value, dict) or "start" not in value:
        return None
    if isinstance(value.get("text"), list):
        return "textarea"
    unlabelled = value.keys() <= {"start", "end", "text"}
    return next((kind for kind in _KINDS if kind in value), "labels" if unlabelled else None)


def is_flat_row(item: dict[str, Any]) -> bool:
    has_offsets = "start" in item and "end" in item
    return ({"annotator", "annotation_id"} <= item.keys() and not has_offsets) or any(
        isinstance(span, dict)
        and "start" in span
        and any(type(span.get(kind)) is list for kind in LABEL_KINDS)
        for value in item.values()
        if isinstance(value, list)
        for span in value[:1]
    )


def _field_name(cell: str) -> str:
    return cell.lower().replace(" ", "_")


def is_csv_header(cells: Sequence[str]) -> bool:
    names = set(map(_field_name, cells))
    return {"annotator", "annotation_id"} <= names and not {"start", "end"} <= names


def csv_header(cells: Sequence[str]) -> list[str]:
    return [own if (own := _field_name(name)) in ("id", *WORK_FIELDS) else name for name in cells]


def csv_rows(reading: Reading) -> Iterator[Item]:
    for sheet in sheets(reading.source, is_csv_header):
        header = csv_header(sheet.header)
        for line, cells in sheet.rows:
            row = None
            with guarded(reading, line):
                if "".join(cells[len(header) :]).strip():
                    raise Malformed("it has more cells than the header. Is a quotation mark missing?")
                row = {name: _cell(name, cell) for name, cell in zip(header, cells, strict=False)}
            if row is not None:
                yield line, row


def _cell(name: str, cell: str) -> Any:
    if name in ("id", *WORK_FIELDS):
        # pandas writes a column of whole numbers with a gap in it as 2.0.
        return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip()) or None
    if not _NESTED_CELL.match(cell):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell, strict=False, parse_constant=lambda _: None)
    # A table that has been through pandas holds Python's spelling.
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return json.loads(json.dumps(ast.literal_eval(cell.strip())))
    if _SPAN_CELL.match(cell):
        raise Malformed(f"the spans in '{name}' are not valid JSON. Did a spreadsheet cut the cell short?")
    return cell


def tasks_from_rows(reading: Reading, rows: Iterable[Item], config: list[Attribute]) -> list[Item]:
    tasks: dict[object, Item] = {}
    rows = list(rows)
    kinds = {
        (key, _kind(one))
        for _, row in rows
        if isinstance(row, dict)
        for key in row
        for one in _regions(row[key])[:1]
    }
    controls, labelling = {key for key, _ in kinds}, {key for key, kind in kinds if kind in LABEL_KINDS}
    objects = [row for _, row in rows if isinstance(row, dict)]
    answered, unplaced = answer_columns(reading, objects, config, (*WORK_FIELDS, "id", *labelling))
    controls |= answered | unplaced
    for number, (line, row) in enumerate(rows):
        with guarded(reading, line):
            name = get_name(row, "id", None)
            spans = {key: found for key, found in region_cells(row).items() if key not in unplaced}
            labels = [one for key in row if key in answered and (one := document_result(key, row[key]))]
            for key in sorted(labelling - spans.keys()):
                if row.get(key) not in (None, "", [], "[]"):
                    raise Malformed(f"'{key}' should be a list of spans, as it is in other rows.")
            data = {key: value for key, value in row.items() if key not in ("id", *WORK_FIELDS, *controls)}
            # Two projects joined in one file may reuse an id for another text.
            longest = max(
                (one if isinstance(one, str) else "".join(one) for one in contents(data).values()),
                key=len,
                default="",
            )
            if not longest:
                raise Malformed("it has no text.")
            task_key = number if name is None else (name, data.get("text") if "text" in data else longest)
            _, task = tasks.setdefault(task_key, (line, {"id": name, "data": data, "annotations": []}))
            task.setdefault(ROWS, []).append(number)
            if (
                spans
                or labels
                or row.get("annotator")
                or row.get("annotation_id")
                or "annotation_id" not in row
            ):
                task["annotations"].append(_annotation(row, spans, labels) | {CELLS: data, ROW: number})
    return list(tasks.values())


def region_cells(row: dict[str, Any]) -> dict[str, list[Any]]:
    return {key: found for key, value in row.items() if (found := _regions(value))}


def row_results(spans: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """The results that a row's regions were made of."""
    results = [
        {"type": _kind(value) or "labels", "from_name": control, "to_name": control, "value": value}
        for control, values in spans.items()
        for value in values
    ]
    # Rows do not say which text a control belongs to. An answer goes with the label that is in its place.
    labelled = {_place(one["value"]): one["to_name"] for one in results if one["type"] in LABEL_KINDS}
    for one in results:
        if one["type"] not in LABEL_KINDS:
            one["to_name"] = labelled.get(_place(one["value"]), one["to_name"])
    return results


def _annotation(row: dict[str, Any], spans: dict[str, list[Any]], labels: list[Any]) -> dict[str, Any]:
    return {
        **{key: row.get(key) for key in ("created_at", "updated_at", "lead_time")},
        "completed_by": row.get("annotator"),
        "result": row_results(spans) + labels,
    }


def _place(value: Any) -> str:
    return str([value.get(key) for key in ("start", "end", "startOffset")] if isinstance(value, dict) else "")
