"""Opening the reports for the team, or saying what each still needs."""

from functools import partial

from nerdiag.adjudication.outcomes.rework import Task, tasks_by_annotator
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.progress import Progress
from nerdiag.reports.content.decision_log import decision_log
from nerdiag.reports.content.guideline import guideline_report
from nerdiag.reports.model import Report
from nerdiag.reports.privacy.aliases import Aliases
from nerdiag_ui.export.handout_dialogs import FeedbackDialog, ReworkDialog
from nerdiag_ui.pages.analyses import disputes
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.desk import Desk
from nerdiag_ui.shell.exporting import export_page
from nerdiag_ui.widgets.dialog import Sheet
from nerdiag_ui.widgets.parts import button, label

_NO_PROJECT = "Nothing has been decided yet. "


def export_feedback(desk: Desk) -> None:
    def ask(bench: Workbench) -> None:
        if not bench.corpus.names("annotator"):
            _lack(desk, "Feedback needs an annotator", "The open files hold only gold or models.", None)
        elif bench.ledger.decisions or bench.corpus.names("gold"):
            FeedbackDialog(desk, bench).open()
        else:
            text = "Each annotator is scored against gold. Settle some sites, or give a layer the gold role."
            _lack(desk, "Feedback needs gold", text)

    desk.with_bench(ask)


def export_guideline(desk: Desk) -> None:
    results, project = desk.session.results, desk.session.project
    if project is None or results is None:
        text = "The addendum lists your rules, with examples. Answer a question on Adjudicate to make one."
        return _lack(desk, "The addendum needs a project", _NO_PROJECT + text)

    def build(progress: Progress, notes: bool = False) -> Report:
        return guideline_report(project.bench, results.get(disputes, progress), notes=notes)

    offer = Export("Guideline addendum", build, command=["guideline"], with_notes=partial(build, notes=True))
    export_page(desk.window, desk.context, offer)


def export_rework(desk: Desk) -> None:
    text = "A package holds the documents that a rule or a flag touches. Make either on Adjudicate."
    if desk.session.project is None:
        return _lack(desk, "Rework needs a project", _NO_PROJECT + text)
    bench = desk.project.bench

    def ask(tasks: dict[str, list[Task]]) -> None:
        if tasks:
            ReworkDialog(desk, bench, tasks).open()
        else:
            _lack(desk, "Nobody has anything to redo", text)

    desk.wait_for("Finding what to redo", partial(tasks_by_annotator, bench), ask)


def export_log(desk: Desk) -> None:
    if (project := desk.session.project) is None:
        text = "The log starts with your first decision on Adjudicate."
        return _lack(desk, "The log needs a project", _NO_PROJECT + text)

    def offer(aliases: Aliases | None) -> Export:
        return Export("Decision log", lambda _: decision_log(project, aliases), command=["log"], again=offer)

    export_page(desk.window, desk.context, offer(None))


def _lack(desk: Desk, title: str, text: str, page: str | None = "adjudicate") -> None:
    sheet = Sheet(desk.window, desk.context.tasks, title)

    def go(page: str) -> None:
        sheet.accept()
        desk.context.go(page)

    remedy = (button(f"Go to {page.capitalize()}", partial(go, page), "primary"),) if page else ()
    sheet.lay_out(label(text, wrap=True), None, size=(460, 180), extra=remedy)
    sheet.open()
