"""Making a rule, with everything that it would change in view, and the list of rules."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QTabWidget

from nerdiag.api import adjudication as jobs
from nerdiag.core.wording import count
from nerdiag.project.choices import LAST_DIGIT
from nerdiag.project.records import RuleAnswer, Subject, subject_of
from nerdiag.project.rules import (
    BulkPreview,
    apply_preview,
    rule_outcomes,
    withdraw_rule,
)
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.change_list import ChangeList
from nerdiag_ui.project.controller import Maker, ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.parts import button, label
from nerdiag_ui.widgets.rows import Row, Rows, Run

_ANSWERS_SHOWN = 4
_TABS = ("Settles", "Undisputed {}s that break it", "Decided otherwise")
_IF_EMPTY = (
    "It settles no open site.",
    "No unanimous or singly annotated {} breaks it.",
    "No earlier decision says otherwise.",
)
_UNCHOSEN = "Press a rule's number to see what it would change."
_OUTDATES = "⚠ A rule that settles sites puts the random check out of date. Its decisions stay."


class PreviewDialog(ActionDialog):
    """Rules to choose from, each a row, above all that the chosen one would change."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        title: str,
        subject: Subject,
        rows: Sequence[Row],
    ) -> None:
        super().__init__(controller.window, controller.worker, title, "Apply")
        self._rows = rows
        self._preview: BulkPreview | None = None
        self._noun = "link" if subject == "links" else "span"
        self._titles = [title.format(self._noun) for title in _TABS]
        self.answers = Rows("Rules to choose from")
        self.answers.fit(min(len(rows), _ANSWERS_SHOWN))
        self.sites = ChangeList(_TABS[0], adjudication, "")
        self.breaches = ChangeList(self._titles[1], adjudication, "")
        self.kept = ChangeList(_TABS[2], adjudication, "", tickable=False)
        self.summary = label(wrap=True)
        self.tabs, self.fix = QTabWidget(), QCheckBox()
        for title, changes in zip(self._titles, (self.sites, self.breaches, self.kept), strict=True):
            self.tabs.addTab(changes, title)
            changes.changed.connect(self._count)
        self.note = QLineEdit(placeholderText="A note for the guideline (optional)")
        self.note.setAccessibleName("Note")
        hint = "Space unticks an exception, which stays open. Earlier decisions stay as they are."
        is_checked = subject == "spans" and "sites" in adjudication.ledger.samples
        self.lay_out(
            *([label(_OUTDATES, "warning", wrap=True)] if is_checked else []),
            self.answers,
            self.summary,
            (self.tabs, 1),
            label(hint, "caption"),
            self.fix,
            self.note,
            size=(920, 600),
        )
        if subject == "attribute":
            # It speaks only of disputes.
            self.tabs.setTabVisible(1, False)
            self.fix.hide()
        self.fix.toggled.connect(self._count)
        self.answers.moved.connect(self._try)

    def begin(self, start: int) -> None:
        self.answers.fill(len(self._rows), self._answer_row, start)
        self.sites.setFocus()

    def try_rule(self, number: int) -> None:
        """Work out a row's preview, for `show_preview`."""
        raise NotImplementedError

    @property
    def choices(self) -> dict[str, Any]:
        """What was unticked, ticked and noted, as keywords of `apply_preview`."""
        return {
            "exceptions": self.sites.exceptions + self.breaches.exceptions,
            "fix_breaches": self.fix.isChecked(),
            "note": self.note.text().strip(),
        }

    def _answer_row(self, number: int) -> Row:
        key = Run(str(number + 1) * (number < LAST_DIGIT), "key")
        return Row([key, *self._rows[number].left], self._rows[number].right)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in map(str, range(1, min(len(self._rows), LAST_DIGIT) + 1)):
            self.answers.select(int(event.text()) - 1)
        else:
            super().keyPressEvent(event)

    def _try(self, number: int) -> None:
        self.show_preview(None)
        if number >= 0:
            self.try_rule(number)

    def show_preview(self, preview: BulkPreview | None, summary: str = "") -> None:
        self.summary.setText(summary)
        self.summary.setVisible(bool(summary))
        self._preview = preview
        lists = (preview.changes, preview.breaches, preview.kept) if preview else ((), (), ())
        for index, changes in enumerate((self.sites, self.breaches, self.kept)):
            changes.empty_text = (
                _IF_EMPTY[index].format(self._noun) if preview else _UNCHOSEN * (self.answers.current < 0)
            )
            changes.list_changes(lists[index])
            self.tabs.setTabText(index, self._titles[index] + f" ({len(lists[index]):,})" * bool(preview))
        if preview:
            self.tabs.setCurrentIndex(int(bool(preview.breaches) and not preview.changes))
        self._count()

    def _count(self) -> None:
        breaches = self.breaches.ticked
        what = f"undisputed {self._noun}"
        also = f"the {count(breaches, what)}" if breaches else f"{what}s in later imports"
        self.fix.setText(f"Also &fix {also} that break{'s' * (breaches == 1)} it")
        self.action.setText(f"Apply to {count(self.sites.ticked + breaches * self.fix.isChecked(), 'place')}")
        self.action.setEnabled(self._preview is not None)


class RuleDialog(PreviewDialog):
    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        answers: Sequence[RuleAnswer],
        others: Sequence[RuleAnswer],
        take: Callable[[Maker], None],
        majority: RuleAnswer | None = None,
    ) -> None:
        self._controller, self._answers, self._take = controller, [*answers, *others], take
        rows = [
            Row([Run(answer.statement)], [Run("does not give this version" * (n >= len(answers)), "muted")])
            for n, answer in enumerate(self._answers)
        ]
        super().__init__(controller, adjudication, "Make a rule", subject_of(self._answers[0]), rows)
        # Enter must not apply, unasked, a rule that goes against a version that the user chose.
        start = self._answers.index(majority) if majority else 0 if answers else -1
        self.begin(start)
        if start < 0:
            self.heading.setText("No rule gives the highlighted version. Choose one for the other sites.")
            self.show_preview(None)

    def try_rule(self, number: int) -> None:
        job = partial(jobs.preview_rule, self._controller.session.inputs, self._answers[number])
        self.work_out("Trying the rule", job, self.show_preview)

    def act(self) -> None:
        assert self._preview is not None
        make = partial(apply_preview, preview=self._preview, **self.choices)
        self.accept()
        self._take(make)


class RuleList(ActionDialog):
    def __init__(
        self, controller: ProjectController, adjudication: AdjudicationState, take: Callable[[Maker], None]
    ) -> None:
        super().__init__(controller.window, controller.worker, "Rules")
        self._adjudication, self._take, self._names = adjudication, take, list(adjudication.ledger.rules)
        self._settled = Counter(decision.rule for decision in adjudication.ledger.decisions.values())
        self.rules = Rows("Rules", "No rules yet. Highlight a version of a site and press R.")
        self._note, self.tabs = label("", "muted", wrap=True), QTabWidget()
        self._examples = ChangeList("Examples", adjudication, "", tickable=False)
        self._exceptions = ChangeList("Exceptions", adjudication, "", tickable=False)
        self.tabs.addTab(self._examples, "What it settled")
        self.tabs.addTab(self._exceptions, "Exceptions")
        tip = "Remove the rule and reopen what it settled. This can be undone."
        withdraw = button("Withdraw", self._withdraw, tip=tip)
        self.lay_out((self.rules, 2), self._note, (self.tabs, 3), size=(920, 560), extra=(withdraw,))
        for part in (withdraw, self.tabs):
            part.setVisible(bool(self._names))
        self.rules.moved.connect(self._show)
        self.rules.fill(len(self._names), self._rule_row)

    def _rule_row(self, number: int) -> Row:
        name = self._names[number]
        rule = self._adjudication.ledger.rules[name]
        exceptions = f", {count(len(rule.exceptions), 'exception')}" * bool(rule.exceptions)
        return Row(
            [Run(rule.answer.statement)], [Run(count(self._settled[name], "place") + exceptions, "muted")]
        )

    def _show(self, number: int) -> None:
        name = self._names[number]
        rule = self._adjudication.ledger.rules[name]
        scope = f"It also fixes undisputed {subject_of(rule.answer)}." * rule.fixes_undisputed
        self._note.setText(" ".join(filter(None, [rule.note and f"Note: {rule.note}", scope])))
        settled, exceptions = rule_outcomes(self._adjudication, name)
        self._examples.list_changes(settled)
        self._exceptions.list_changes(exceptions)

    def _withdraw(self) -> None:
        make = partial(withdraw_rule, identifier=self._names[self.rules.current])
        self.accept()
        self._take(make)
