"""One annotator's feedback sheet or rework notes, to preview before all are written."""

from nerdiag.api.inputs import Opened
from nerdiag.core.progress import Progress
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.rework import rework, tasks_by_annotator
from nerdiag.reports.content.feedback import feedback_report
from nerdiag.reports.content.rework import rework_notes
from nerdiag.reports.model import Report


def feedback_sheet(opened: Opened, name: str, progress: Progress) -> Report:
    return feedback_report(feedback(FeedbackReference.of(opened.adjudication()), name))


def who_has_rework(opened: Opened, progress: Progress) -> list[str]:
    return list(tasks_by_annotator(opened.adjudication(), progress))


def rework_page(opened: Opened, name: str, notes: bool, progress: Progress) -> Report:
    """With `notes`, it holds the adjudicator's notes on flagged places."""
    state = opened.adjudication()
    return rework_notes(state, rework(state, name, tasks_by_annotator(state, progress, notes=notes)[name]))
