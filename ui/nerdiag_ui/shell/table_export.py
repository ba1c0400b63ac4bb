"""Saving a page's report through the export dialog, or one table straight to a file."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nerdiag.core.notices import Notice
from nerdiag.reports.model import Report, Section, Table
from nerdiag.reports.output import FORMATS
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.tasks import Tasks
from nerdiag_ui.shell.writing import write_in_task
from nerdiag_ui.widgets.files import ask_target

_TABLE_FORMATS = {suffix: FORMATS[suffix] for suffix in (".csv", ".xlsx", ".md", ".tex")}


def export_page(parent: QWidget, context: Context, export: Export) -> None:
    from nerdiag_ui.export.dialog import ExportDialog

    ExportDialog(parent.window(), context, export).open()


def save_table(parent: QWidget, tasks: Tasks, table: Table) -> None:
    report = Report(table.title, [Section("table", table.title, [table])])
    if path := ask_target(parent, "Export table", file_name(table.title), _TABLE_FORMATS):
        tasks.run(
            "Exporting",
            lambda progress: write_in_task(report, path, progress=progress),
            partial(confirm, tasks, path),
        )


def file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def confirm(tasks: Tasks, path: Path, notices: Sequence[Notice]) -> None:
    if notices:
        tasks.warned.emit(" ".join([f"Saved {path}.", *dict.fromkeys(notice.message for notice in notices)]))
    else:
        tasks.announced.emit(f"Saved {path}")
