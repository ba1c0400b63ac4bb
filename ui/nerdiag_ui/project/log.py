"""The project's log: every step ever taken, undos included, the latest first."""

import pandas as pd

from nerdiag.base.progress import Progress
from nerdiag.project.project import Project
from nerdiag.reports.model import Column
from nerdiag_ui.project.desk import Desk
from nerdiag_ui.project.dialog import Sheet
from nerdiag_ui.widgets.parts import Elided
from nerdiag_ui.widgets.table import Table

_COLUMNS = [
    Column("number", "Step", "integer"),
    Column("time", "Time (UTC)"),
    Column("author", "Who"),
    Column("summary", "What", holds="text"),
    Column("document", "Document", holds="document"),
]


def show_log(desk: Desk) -> None:
    sheet, project = Sheet(desk.window, desk.context.tasks, "Log"), desk.project
    table = Table(desk.context.tasks, "Log", stretch="summary")
    sheet.lay_out(Elided(str(project.path), "muted"), (table, 1), size=(940, 560))
    sheet.work_out(
        "Reading the log",
        lambda progress: _entries(project, progress),
        lambda frame: table.set_frame(frame, _COLUMNS),
    )
    sheet.open()


def _entries(project: Project, progress: Progress) -> pd.DataFrame:
    rows = []
    for entry, step in reversed(project.history()):
        documents = {place.document for place in step.places}
        time = entry.time[:19].replace("T", " ")
        rows.append(
            (entry.number, time, entry.author, entry.summary, documents.pop() if len(documents) == 1 else "")
        )
    return pd.DataFrame(rows, columns=[column.key for column in _COLUMNS])
