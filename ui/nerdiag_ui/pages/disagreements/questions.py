"""The two lists of questions, each beside the question in view: all that arise, and the agenda."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QStackedWidget

from nerdiag.project.agenda import actions
from nerdiag.project.agenda.entries import Entry
from nerdiag_ui.pages.disagreements.desk import Desk
from nerdiag_ui.pages.disagreements.question_pane import QuestionPane
from nerdiag_ui.pages.disagreements.wrapped_list import WrappedList
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import button, column, panel, row, split
from nerdiag_ui.widgets.states import EmptyState, Need


class QuestionList(QStackedWidget):
    """It is filled only while it is in view, since showing a question starts work in the background."""

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__()
        self.desk = desk
        self.questions, self.pane, self._empty = WrappedList(name), QuestionPane(desk), EmptyState()
        self.tools: QBoxLayout = row(gap=6)
        self._entries: Sequence[Entry] = ()
        self.questions.currentRowChanged.connect(self._show_current)
        self.questions.itemActivated.connect(self._show_sites)
        left = panel(column((self.questions, 1), self.tools, gap=6))
        self.addWidget(split(name.lower(), (left, 32), (self.pane, 68)))
        self.addWidget(self._empty)
        self.setContentsMargins(0, 10, 0, 0)

    def entries(self) -> Sequence[Entry]:
        raise NotImplementedError

    def need(self) -> Need:
        raise NotImplementedError

    def row_of(self, number: int, entry: Entry) -> tuple[str, str, str]:
        raise NotImplementedError

    def current_id(self) -> str | None:
        return self.pane.entry.id if self.pane.entry else None

    def select(self, id: str | None, otherwise: int = 0) -> None:
        self._entries = entries = self.entries()
        wanted = self.desk.agenda.find(id)
        current = entries.index(wanted) if wanted in entries else otherwise
        self.questions.fill((self.row_of(n, entry) for n, entry in enumerate(entries, 1)), current)
        if not entries:
            self._empty.show_need(self.need())
        self.setCurrentIndex(0 if entries else 1)
        self._show_current()

    def open(self, id: str | None) -> None:
        self.select(id)

    def refill(self) -> None:
        """Stay on the question in view or, if it has left the list, in its row."""
        self.select(self.current_id(), self.questions.currentRow())

    def _show_current(self) -> None:
        number = self.questions.currentRow()
        self.pane.show_entry(self._entries[number] if number >= 0 else None)

    def _show_sites(self) -> None:
        if self.pane.entry and self.pane.entry.live:
            self.desk.show_sites(self.pane.entry.live[0])


class QuestionsTab(QuestionList):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Questions")
        self._dismissed = button("", self._switch, "link")
        self._on_dismissed = False
        self.tools.addWidget(self._dismissed)

    def entries(self) -> Sequence[Entry]:
        agenda = self.desk.agenda
        self._on_dismissed &= bool(agenda.dismissed)
        title = "‹ Back to the questions" if self._on_dismissed else f"Dismissed ({len(agenda.dismissed):,})"
        self._dismissed.setText(title)
        self._dismissed.setVisible(bool(agenda.dismissed))
        return agenda.dismissed if self._on_dismissed else agenda.listed

    def open(self, id: str | None) -> None:
        entry = self.desk.agenda.find(id)
        self._on_dismissed = bool(entry and entry.item.dismissed)
        self.select(id)

    def need(self) -> Need:
        if self.desk.agenda.dismissed:
            return Need("Every question is dismissed", "", {"Show the dismissed ones": self._switch})
        text = "No dispute recurs often enough to point at the guideline. The sites look like separate slips."
        return Need("No recurring question", text)

    def row_of(self, number: int, entry: Entry) -> tuple[str, str, str]:
        merged = f"{len(entry.item.asked)} merged" * (len(entry.item.asked) > 1)
        status = merged or "on the agenda" * bool(entry.item.position)
        return (
            entry.text,
            entry.figures,
            "dismissed" if entry.item.dismissed else "✓ answered" if entry.answer else status,
        )

    def _switch(self) -> None:
        self._on_dismissed = not self._on_dismissed
        self.select(None)
        self.questions.setFocus()


class AgendaTab(QuestionList):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Agenda")
        self._up = button("Move up", partial(self.move_by, -1), tip=native("Ctrl+Up"))
        self._down = button("Move down", partial(self.move_by, 1), tip=native("Ctrl+Down"))
        export = partial(desk.controller.launch, "nerdiag_ui.export.handouts", "export_agenda")
        tip = "One page for the meeting, with no annotator named"
        self.tools.addLayout(
            row(self._up, self._down, None, button("Save as a page…", export, tip=tip), gap=6)
        )

    def entries(self) -> Sequence[Entry]:
        return self.desk.agenda.picked

    def need(self) -> Need:
        text = (
            "Pick the questions for the next meeting. The agenda is kept in a project, with your decisions."
        )
        show = partial(self.desk.context.go, "disagreements", tab="patterns")
        return Need("Nothing is on the agenda", text, {"Show the questions": show})

    def row_of(self, number: int, entry: Entry) -> tuple[str, str, str]:
        return f"{number}. {entry.text}", entry.figures, "✓ answered" * bool(entry.answer)

    def move_by(self, by: int) -> None:
        if entry := self.pane.entry:
            self.desk.take(partial(actions.move, id=entry.id, position=self.questions.currentRow() + 1 + by))

    def _show_current(self) -> None:
        super()._show_current()
        self._up.setEnabled(self.questions.currentRow() > 0)
        self._down.setEnabled(self.questions.currentRow() < self.questions.count() - 1)
