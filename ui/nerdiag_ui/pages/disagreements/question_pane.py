"""One question with its evidence, its answers, and all that the lead can do with it."""

from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from nerdiag.core.wording import count
from nerdiag.project.agenda import actions, answers
from nerdiag.project.agenda.entries import Entry
from nerdiag.project.agenda.questions import Question, where_of
from nerdiag.project.records import AgendaExample
from nerdiag_ui.pages.disagreements import evidence
from nerdiag_ui.pages.disagreements.agenda_dialogs import (
    AnswerDialog,
    ExamplesDialog,
    MergeQuestionsDialog,
    WordsDialog,
)
from nerdiag_ui.pages.disagreements.answer_box import IN_WORDS, AnswerBox
from nerdiag_ui.pages.disagreements.desk import Desk
from nerdiag_ui.widgets.names import short_names
from nerdiag_ui.widgets.parts import (
    Clickable,
    button,
    clear,
    column,
    label,
    panel,
    row,
    scrolling,
    selectable,
    set_look,
)

_GONE = "The annotators' work no longer raises this question. Its examples are as they were."


class QuestionPane(QFrame):
    """The commands do nothing where their button is not offered."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        set_look(self, "card")
        self._desk = desk
        self.entry: Entry | None = None
        self._details_open = False
        self._body, self.answers = column(gap=6), AnswerBox(desk)
        self.answers.changed.connect(self._name_action)
        self._area = scrolling(column(self._body, None))
        self.reword = button("Reword…", self._reword, "link", tip="Ask it in your own words (E)")
        self.examples = button("Examples…", self._examples, "link", tip="Choose its examples (Shift+E)")
        self.merge = button("Merge…", self._merge, "link", tip="Make one question of several (M)")
        self.pick = button("", self._pick)
        self.act = button("", self._act, "primary")
        footer = row(self.reword, self.examples, self.merge, None, self.pick, self.act, gap=6)
        self.setLayout(column((self._area, 1), self.answers, footer, gap=8, margin=14))

    def show_entry(self, entry: Entry | None) -> None:
        same = bool(entry and self.entry and entry.id == self.entry.id)
        self.entry = entry
        self.answers.show_entry(entry, same=same)
        clear(self._body)
        if entry is None:
            return
        if not same:
            self._area.verticalScrollBar().setValue(0)
        self._describe(entry)
        shown = (
            Clickable("Example", evidence.example_lines(one), partial(self._visit, one), "row")
            for one in entry.item.examples
        )
        self._body.addWidget(panel(column(*shown, gap=2)))
        for one in (self.reword, self.examples, self.pick):
            one.setVisible(not entry.item.dismissed)
        self.merge.setVisible(not entry.item.dismissed and bool(actions.mergeable(self._desk.agenda, entry)))
        self.pick.setText("Take off the agenda" if entry.item.position else "Add to agenda")
        self._name_action()

    def press(self, one: QPushButton) -> None:
        if self.entry and one.isVisible():
            one.click()

    def choose(self, number: int) -> None:
        self.answers.choose(number)

    def record(self) -> None:
        """Unlike its button, the key never withdraws an answer, which could reopen many places."""
        if self.entry and not self.entry.answer and not self.entry.item.dismissed:
            self._act()

    def dismiss_or_restore(self) -> None:
        if (entry := self.entry) and entry.item.dismissed:
            self._desk.take(partial(actions.restore, id=entry.id), "Restored.")
        elif entry and not entry.answer:
            self._desk.take(partial(actions.dismiss, id=entry.id), "Dismissed.")

    def _describe(self, entry: Entry) -> None:
        self._body.addWidget(selectable(label(entry.text, "heading", wrap=True)))
        if not entry.live:
            self._body.addWidget(label(_GONE, "muted", wrap=True))
        elif len(entry.item.asked) == 1:
            self._show_evidence(entry, entry.live[0])
        else:
            self._body.addWidget(label(f"{entry.figures}, merged from:", "muted"))
            for question in entry.live:
                self._body.addLayout(row((label(question.asked.text, wrap=True), 1), self._link_to(question)))

    def _link_to(self, question: Question) -> QPushButton:
        title = f"Show the {count(len(question.sites), 'place')}"
        return button(title, partial(self._desk.show_sites, question), "link")

    def _show_evidence(self, entry: Entry, question: Question) -> None:
        found = self._desk.found
        short = short_names(tuple(found.grouping.corpus.names()))
        details = button("Hide details" if self._details_open else "Details", self._toggle_details, "link")
        advice = label(evidence.advice(question, short), "strong", wrap=True)
        self._body.addLayout(row((advice, 1), self._link_to(question), details, gap=2))
        if question.evidence:
            self._body.addWidget(
                selectable(label(evidence.shortened(question.evidence, short), "muted", wrap=True))
            )
        if self._details_open:
            lines = [
                f"Found as: {question.asked.text}" * bool(entry.item.wording),
                evidence.shortened(question.detail, short),
            ]
            if question.f1:
                change = "agreement (exact F1) would go from {:.1%} to {:.1%}".format(*question.f1)
                lines.append(f"If everyone gave the same answer there, {change}.")
            self._body.addWidget(selectable(label(" ".join(filter(None, lines)), "muted", wrap=True)))
            self._body.addLayout(evidence.stances(question, short))

    def _toggle_details(self) -> None:
        self._details_open = not self._details_open
        self.show_entry(self.entry)

    def _name_action(self) -> None:
        if entry := self.entry:
            dismissing = self.answers.chosen == len(entry.options) + 1
            unanswered = "Dismiss" if dismissing else "Record the answer…"
            self.act.setText(
                "Restore" if entry.item.dismissed else "Withdraw the answer" if entry.answer else unanswered
            )
            set_look(self.act, "" if entry.answer else "primary")

    def _act(self) -> None:
        entry, desk, chosen = self.entry, self._desk, self.answers.chosen
        assert entry is not None
        options = entry.options
        if entry.item.dismissed or chosen > len(options):
            self.dismiss_or_restore()
        elif entry.answer:
            desk.take_on(
                partial(answers.withdraw, id=entry.id),
                lambda effect: f"Withdrawn, which reopened {count(len(effect.decisions), 'place')}.",
            )
        elif chosen == len(options):
            self._answer_in_words(entry)
        else:
            desk.controller.with_adjudication(lambda state: AnswerDialog(desk, state, entry, chosen).open())

    def _answer_in_words(self, entry: Entry) -> None:
        def record(words: str) -> None:
            self._desk.take(partial(answers.record_words, id=entry.id, words=words), "Recorded.")

        WordsDialog(self._desk, entry.text, IN_WORDS, "Record", "", record, needed=True).open()

    def _pick(self) -> None:
        assert self.entry is not None
        on = bool(self.entry.item.position)
        said = "Taken off the agenda." if on else "Added to the agenda."
        self._desk.take(partial(actions.remove if on else actions.add, id=self.entry.id), said)

    def _reword(self) -> None:
        entry, desk = self.entry, self._desk
        assert entry is not None

        def reword(words: str) -> None:
            desk.take(partial(actions.reword, id=entry.id, wording=words))

        hint = f"Left empty, it reads as it was found: {entry.item.asked[0].text}"
        WordsDialog(desk, "Reword the question", hint, "Reword", entry.text, reword, needed=False).open()

    def _examples(self) -> None:
        assert self.entry is not None
        ExamplesDialog(self._desk, self.entry).open()

    def _merge(self) -> None:
        assert self.entry is not None
        MergeQuestionsDialog(self._desk, self.entry).open()

    def _visit(self, example: AgendaExample) -> None:
        assert self.entry is not None
        for question in self.entry.live:
            for site in question.sites:
                if where_of(self._desk.found, question.subject, site) == example.where:
                    return self._desk.show_sites(question, site)
        self._desk.context.announce(
            "This example is from an earlier import, and is no longer among the sites."
        )
