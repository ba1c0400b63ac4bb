"""The main table, as Excel expects it: UTF-8 with a byte-order mark, and CRLF."""

import csv
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.reports.display import display, rows
from nerdiag.reports.model import Report
from nerdiag.reports.writers.shared import Cleaner, main_table


def write(report: Report, path: Path) -> list[Notice]:
    table, clean, guarded = main_table(report, "csv"), Cleaner(), 0

    def cell(value: object) -> object:
        nonlocal guarded
        if value is None or type(value) in (int, float):
            return value
        text = clean(display(value))
        if text.lstrip().startswith(("=", "+", "-", "@")):
            guarded += 1
            return f"'{text}"
        return text

    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(cell(column.heading) for column in table.columns)
        writer.writerows(map(cell, row) for row in rows(table))
    message = (
        f"An apostrophe was put before {count(guarded, 'cell')} that a spreadsheet would run as a formula."
    )
    return clean.notices() + ([Notice("info", "formula-guarded", message)] if guarded else [])
