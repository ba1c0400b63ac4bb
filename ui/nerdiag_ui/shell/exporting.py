"""Saving a page's report, or one table, in the format of the chosen file's extension."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nerdiag.base.notices import Notice
from nerdiag.base.progress import Progress
from nerdiag.reports.model import Report, Section, Table
from nerdiag.reports.provenance import Input
from nerdiag.reports.writing import FORMATS, write_report
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.tasks import Tasks
from nerdiag_ui.widgets.files import ask_target

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.options import LoadOptions

_TABLE_FORMATS = {suffix: FORMATS[suffix] for suffix in (".csv", ".xlsx", ".md", ".tex")}


def export_page(parent: QWidget, context: Context, export: Export) -> None:
    title = f"Export {export.name}" + (f" ({export.filter})" if export.filter else "")
    cite = partial(with_provenance, corpus=context.session.corpus, options=context.session.options)
    _save(parent, context.tasks, title, export.name, FORMATS, lambda progress: cite(export.build(progress)))


def with_provenance(report: Report, corpus: "Corpus | None", options: "LoadOptions | None") -> Report:
    """The report with the open files and the choices of their preview, unless it cites its own."""
    if report.provenance.inputs or corpus is None:
        return report
    inputs = [Input(origin.path, origin.sha256) for origin in corpus.origins]
    settings = {**report.provenance.settings, **(options.to_json() if options else {})}
    return replace(report, provenance=replace(report.provenance, inputs=inputs, settings=settings))


def save_table(parent: QWidget, tasks: Tasks, table: Table) -> None:
    report = Report(table.title, [Section("table", table.title, [table])])
    _save(parent, tasks, "Export table", table.title, _TABLE_FORMATS, lambda progress: report)


def file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def _save(
    parent: QWidget,
    tasks: Tasks,
    title: str,
    name: str,
    formats: Mapping[str, str],
    build: Callable[[Progress], Report],
) -> None:
    if not (path := ask_target(parent, title, file_name(name), formats)):
        return

    def write(progress: Progress) -> list[Notice]:
        report = build(progress)
        progress(f"Writing {path.name}", 0.0)
        return write_report(report, path)

    tasks.run("Exporting", write, lambda notices: _confirm(tasks, path, notices))


def _confirm(tasks: Tasks, path: Path, notices: Sequence[Notice]) -> None:
    if notices:
        tasks.warned.emit(" ".join([f"Saved {path}.", *(notice.message for notice in notices)]))
    else:
        tasks.announced.emit(f"Saved {path}")
