"""Asking for a second opinion on the flagged places, and taking the answers back."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QApplication, QCheckBox, QPlainTextEdit

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.project.opinions.answers_file import Answers, parse_answers, read_answers
from nerdiag.project.opinions.questions import Questionnaire, questionnaire
from nerdiag.project.opinions.taking import TakenAnswers, take_answers
from nerdiag.project.records import Place
from nerdiag.reports.question_page import disclosure, write_question_page
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog, Wait
from nerdiag_ui.widgets.files import ask_files, ask_target
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import column, label

T = TypeVar("T")

_TITLE = "Ask for a second opinion"


def ask(controller: ProjectController) -> None:
    def show(asked: Questionnaire) -> None:
        if asked.questions:
            AskDialog(controller, asked).open()
        else:
            advice = "On the Adjudicate page, F flags a site, and N adds your question as a note."
            sheet = ActionDialog(controller.window, controller.worker, "Flag the sites to ask about first")
            sheet.lay_out(label(" ".join([*asked.left_out, advice]), wrap=True), None, size=(460, 170))
            sheet.open()

    if project := controller.session.project:
        _reading(
            controller, "Collecting the flagged sites", partial(questionnaire, project.adjudication), show
        )
    else:
        show(Questionnaire([], 0, 0))


class AskDialog(ActionDialog):
    def __init__(self, controller: ProjectController, asked: Questionnaire) -> None:
        super().__init__(controller.window, controller.worker, _TITLE, "Save the page…")
        self._controller = controller
        notes = sum(bool(question.note) for question in asked.questions)
        self.notes = QCheckBox(f"Show my {count(notes, 'note')} on these places, as written")
        self.message = QPlainTextEdit()
        self.message.setAccessibleName("Message")
        self.message.setPlaceholderText("A few words for the top of the page, if you like")
        self.message.setTabChangesFocus(True)
        self.holds = label("\n".join(disclosure(asked)), "warning", wrap=True)
        how = "Your colleague answers in any browser, and sends back a small file. Drop it on the window."
        self.lay_out(label(how, wrap=True), self.holds, (self.message, 1), self.notes, size=(560, 330))
        self.notes.setVisible(bool(notes))

    def act(self) -> None:
        controller, project = self._controller, self._controller.project
        if path := ask_target(self, _TITLE, f"{project.path.stem}-questions.html", {".html": "Web page"}):
            notes, message = self.notes.isChecked(), self.message.toPlainText()
            write = partial(write_question_page, project, path, notes=notes, message=message)
            self.accept()
            _reading(controller, "Writing", write, lambda _: controller.context.announce(f"Saved {path}"))


def choose_answers(controller: ProjectController) -> None:
    if paths := ask_files(controller.window, "The answers that came back", "Answers (*.json *.txt);;Any (*)"):
        take_files(controller, paths)


def take_files(controller: ProjectController, paths: Sequence[str]) -> None:
    _take(controller, lambda: [read_answers(Path(path)) for path in paths])


def paste_answers(controller: ProjectController) -> None:
    text = QApplication.clipboard().text()
    _take(controller, lambda: [parse_answers(text, "The clipboard")])


def _take(controller: ProjectController, read: Callable[[], list[Answers]]) -> None:
    if not (project := controller.session.project):
        message = "These are second opinions. Open the project that the questions came from, and try again."
        return controller.report(InputError(message, code="no-project"))

    def commit(taken: TakenAnswers) -> None:
        outcome = partial(AnswersDialog, controller, taken)
        if taken.step:
            controller.take(lambda _: taken.step, lambda _: outcome().open())
        else:
            outcome().open()

    _reading(controller, "Reading the answers", lambda: take_answers(project, read()), commit)


class AnswersDialog(ActionDialog):
    """What was taken. An answer that was not is shown here alone, so the text can be copied."""

    def __init__(self, controller: ProjectController, taken: TakenAnswers) -> None:
        title = "The answers are in" if taken.step else "No answer was added"
        super().__init__(controller.window, controller.worker, title, "Go through them" * bool(taken.places))
        self._context, self._places = controller.context, taken.places
        self.told = QPlainTextEdit("\n\n".join(taken.sentences))
        self.told.setAccessibleName("Outcome")
        self.told.setReadOnly(True)
        hint = label(
            native("Gold has not changed. Ctrl+Z on Adjudicate takes the answers out again."), "caption"
        )
        self.lay_out(
            column((self.told, 1), *[hint] * bool(taken.step), gap=6), size=(560, 260), close="Close"
        )
        self.action.setFocus()

    def act(self) -> None:
        self.accept()
        self._context.go("adjudicate", status="answered", **_side_of(self._places))


def _side_of(places: Sequence[Place]) -> dict[str, bool]:
    subjects = {place.subject for place in places}
    if "spans" in subjects:
        return {}
    return {"links": True} if "links" in subjects else {"values": True}


def _reading(
    controller: ProjectController, title: str, work: Callable[[], T], then: Callable[[T], object]
) -> None:
    """Work on the window's own project, behind a dialog that keeps every step out."""
    Wait(controller.window, controller.worker, title, work, then, controller.report, in_window=True).open()
