"""Opening the reports for the team, or saying what each still needs."""

from functools import partial

from nerdiag.core.progress import Progress
from nerdiag.project.outcomes.rework import ReworkItem, tasks_by_annotator
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.decision_log import decision_log
from nerdiag.reports.content.guideline import guideline_report
from nerdiag.reports.model import Report
from nerdiag_ui.export.handout_dialogs import FeedbackDialog, ReworkDialog
from nerdiag_ui.pages.analyses import disputes
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.shell.table_export import export_page
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.parts import button, label

_NO_PROJECT = "Nothing has been decided yet. "


def export_feedback(controller: ProjectController) -> None:
    def ask(adjudication: AdjudicationState) -> None:
        if not adjudication.corpus.names("annotator"):
            _lack(controller, "Feedback needs an annotator", "The open files hold only gold or models.", None)
        elif adjudication.ledger.decisions or adjudication.corpus.names("gold"):
            FeedbackDialog(controller, adjudication).open()
        else:
            text = "Each annotator is scored against gold. Settle some sites, or give a layer the gold role."
            _lack(controller, "Feedback needs gold", text)

    controller.with_adjudication(ask)


def export_guideline(controller: ProjectController) -> None:
    results, project = controller.session.results, controller.session.project
    if project is None or results is None:
        text = "The addendum lists your rules, with examples. Answer a question on Adjudicate to make one."
        return _lack(controller, "The addendum needs a project", _NO_PROJECT + text)

    def build(progress: Progress, notes: bool = False) -> Report:
        return guideline_report(project.adjudication, results.get(disputes, progress), notes=notes)

    offer = Export("Guideline addendum", build, command=["guideline"], with_notes=partial(build, notes=True))
    export_page(controller.window, controller.context, offer)


def export_rework(controller: ProjectController) -> None:
    text = "A package holds the documents that a rule or a flag touches. Make either on Adjudicate."
    if controller.session.project is None:
        return _lack(controller, "Rework needs a project", _NO_PROJECT + text)
    adjudication = controller.project.adjudication

    def ask(tasks: dict[str, list[ReworkItem]]) -> None:
        if tasks:
            ReworkDialog(controller, adjudication, tasks).open()
        else:
            _lack(controller, "Nobody has anything to redo", text)

    controller.wait_for("Finding what to redo", partial(tasks_by_annotator, adjudication), ask)


def export_log(controller: ProjectController) -> None:
    if (project := controller.session.project) is None:
        text = "The log starts with your first decision on Adjudicate."
        return _lack(controller, "The log needs a project", _NO_PROJECT + text)

    offer = Export("Decision log", lambda _: decision_log(project), command=["log"])
    export_page(controller.window, controller.context, offer)


def _lack(controller: ProjectController, title: str, text: str, page: str | None = "adjudicate") -> None:
    sheet = ActionDialog(controller.window, controller.context.tasks, title)

    def go(page: str) -> None:
        sheet.accept()
        controller.context.go(page)

    remedy = (button(f"Go to {page.capitalize()}", partial(go, page), "primary"),) if page else ()
    sheet.lay_out(label(text, wrap=True), None, size=(460, 180), extra=remedy)
    sheet.open()
