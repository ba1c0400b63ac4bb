"""The questions and the agenda as they now stand, and the way from the page's buttons to a step."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from nerdiag.project import actions as history
from nerdiag.project.agenda.entries import Agenda
from nerdiag.project.agenda.questions import Question, questions_of
from nerdiag.project.records import Step
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.project.controller import Maker, controller_of
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.key_names import native

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements


class Desk:
    def __init__(self, context: Context) -> None:
        self.context, self.controller = context, controller_of(context)
        self.found: Disagreements
        self._questions: list[Question] = []
        self.agenda = Agenda(None, [])

    def fill(self, found: Disagreements) -> None:
        self.found, self._questions = found, questions_of(found)

    def refresh(self) -> None:
        project = self.context.session.project
        self.agenda = Agenda(project.adjudication.ledger if project else None, self._questions)

    def take(self, make: Callable[[Agenda], Step | None], said: str = "") -> None:
        """The first step asks where to keep the project."""
        self.take_on(lambda _, agenda: make(agenda), lambda _: said, many=False)

    def take_on(
        self,
        make: Callable[[AdjudicationState, Agenda], Step | None],
        said: Callable[[Step], str],
        *,
        many: bool = True,
    ) -> None:
        questions = self._questions

        def tell(effect: Step) -> None:
            if words := said(effect):
                self.context.announce(f"{words} {native('Ctrl+Z')} undoes it.")

        self.controller.take(lambda state: make(state, Agenda(state.ledger, questions)), tell, many=many)

    def undo(self) -> None:
        self._retrace(history.undo, "Undone")

    def redo(self) -> None:
        self._retrace(history.redo, "Redone")

    def _retrace(self, make: Maker, verb: str) -> None:
        self.controller.take(make, lambda effect: self.context.announce(f"{verb}: {effect.summary}"))

    def show_sites(self, question: Question, site: int = -1) -> None:
        tab = "attributes" if question.subject == "attribute" else "sites"
        self.context.go("disagreements", tab=tab, pattern=question.asked.id, site=site)
