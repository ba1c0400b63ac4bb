"""What the keys do to the attribute in view. The screen moves on only once the step is on disk."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog

from nerdiag.corpus.attributes import compared
from nerdiag.project import actions
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.actions import as_given, decide_value
from nerdiag.project.values.choices import typed_value, value_warnings
from nerdiag.project.values.rules import rules_giving
from nerdiag_ui.pages.adjudicate.bulk_actions import outcome_in_words
from nerdiag_ui.pages.adjudicate.rule_dialog import RuleDialog, RuleList
from nerdiag_ui.pages.adjudicate.value_bulk_dialog import ValueBulkDialog
from nerdiag_ui.pages.adjudicate.value_view import ValueView
from nerdiag_ui.project.controller import Maker, ProjectController
from nerdiag_ui.widgets.key_names import native


class ValueDecider:
    """`keys` has what the page's commands do here. `tell` takes a sentence, and whether it warns.

    `guard` watches a dialog's first key.
    """

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        view: ValueView,
        blind: Callable[[], bool],
        tell: Callable[[str, bool], None],
        guard: Callable[[QDialog, str], None],
    ) -> None:
        self._controller, self._adjudication, self._view = controller, adjudication, view
        self._pane, self._blind, self._tell, self._guard = view.pane, blind, tell, guard
        at_a_place: Mapping[str, Callable[[Place], object]] = {
            "confirm": self._confirm,
            "defer": self._defer,
            "flag": self._flag,
            "note": self._note,
            "reopen": self._reopen,
            "rule": self._make_rule,
            "edit": self._type,
            "label": self._type,
        }
        self.keys: Mapping[str, Callable[[], object]] = {
            **{name: partial(self._at_place, run) for name, run in at_a_place.items()},
            "first": partial(self.choose, 1),
            "none": partial(self.choose, 0),
            "down": partial(self._pane.options.step, 1),
            "up": partial(self._pane.options.step, -1),
            "next": partial(view.step, 1),
            "previous": partial(view.step, -1),
            "after": partial(view.visit_neighbour, 1),
            "before": partial(view.visit_neighbour, -1),
            "values": view.look_around,
            "rules": lambda: self._open(RuleList(controller, adjudication(), self._take_many), "R"),
            "bulk": self._accept_many,
        }

    def choose(self, digit: int) -> None:
        pane = self._pane
        if pane.answer:
            pane.entry.setFocus()
        elif pane.place and pane.ticked:
            self._tell("You are ticking values. Enter accepts them; Esc drops them.", True)
        elif pane.place and (option := next((one for one in pane.offered if one.key == str(digit)), None)):
            self._settle(pane.place, option.value)
        elif pane.place:
            self._tell(f"There is no value {digit} here. E types one.", True)

    def begin_value(self, typed: str) -> None:
        """Open the field for a value, with its first letters in it."""
        pane = self._pane
        if pane.place and not pane.answer:
            self._type(pane.place)
            pane.entry.setText(typed)
        pane.entry.setFocus()

    def cancel(self) -> None:
        if self._pane.answer:
            self._pane.close_entry()
        elif self._pane.ticked:
            self._view.step(0)
        else:
            self._view.go_back()

    def _at_place(self, run: Callable[[Place], object]) -> None:
        if self._pane.place:
            run(self._pane.place)

    def _confirm(self, place: Place) -> None:
        if answer := self._pane.answer:
            self._pane.close_entry()
            answer(self._pane.entry.text().strip())
        else:
            self._settle(place, self._pane.chosen)

    def _type(self, place: Place) -> None:
        def answer(typed: str) -> None:
            if typed:
                self._settle(place, typed_value(self._adjudication(), place, typed))

        hint = "Values, with commas between them" if self._pane.takes_several else "A value"
        self._pane.ask(f"{hint}: Enter accepts it", answer, ", ".join(compared(self._pane.chosen)))

    def _settle(self, place: Place, value: Any) -> None:
        warnings = value_warnings(self._adjudication(), place, value)

        def move_on(effect: Step) -> None:
            decided = f"{effect.summary.replace('Decide', 'Decided', 1)}."
            self._tell(
                " ".join([decided, *warnings, native("Ctrl+Z undoes it.") * bool(warnings)]).strip(),
                bool(warnings),
            )
            self._view.move_on()

        self._controller.take(partial(decide_value, place=place, value=value), move_on)

    def _defer(self, place: Place) -> None:
        if self._adjudication().decision(place):
            self._tell("This one is settled. O reopens it.", True)
        elif self._adjudication().remark(place).deferred:
            self._view.step(1)
        else:
            self._remark(place, "Deferred.", self._view.move_on, deferred=True)

    def _flag(self, place: Place) -> None:
        flagged = not self._adjudication().remark(place).flagged
        self._remark(place, "Flagged." if flagged else "Flag removed.", flagged=flagged)

    def _note(self, place: Place) -> None:
        before = self._adjudication().remark(place).note

        def answer(note: str) -> None:
            if note != before:
                self._remark(place, "Note saved." if note else "Note removed.", note=note)

        self._pane.ask("Note: Enter saves it", answer, before)
        self._pane.entry.end(False)

    def _reopen(self, place: Place) -> None:
        if self._adjudication().decision(place):
            self._controller.take(
                partial(actions.reopen, places=[place]), lambda _: self._tell("Reopened.", False)
            )
        elif self._adjudication().remark(place).deferred:
            self._remark(place, "No longer deferred.", deferred=False)

    def _remark(
        self, place: Place, told: str, then: Callable[[], None] | None = None, **changes: Any
    ) -> None:
        cursor, ticked = self._pane.options.current, self._pane.ticked

        def done(effect: Step) -> None:
            self._tell(told, False)
            self._pane.ticked = ticked
            self._pane.options.select(cursor)
            if then:
                then()

        self._controller.take(partial(actions.set_remark, place=place, **changes), done)

    def _make_rule(self, place: Place) -> None:
        adjudication = self._adjudication()
        value = as_given(adjudication.inputs.values, place, self._pane.chosen)
        if answers := rules_giving(adjudication, place, value):
            self._open(RuleDialog(self._controller, adjudication, answers, (), self._take_many), "r")
        else:
            self._tell("A rule settles disputes, and there is none here. Decide it singly, with Enter.", True)

    def _accept_many(self) -> None:
        places = self._view.filtered.places
        dialog = ValueBulkDialog(
            self._controller, self._adjudication(), places, self._blind(), self._take_many
        )
        self._open(dialog, "A")

    def _open(self, dialog: QDialog, key: str) -> None:
        self._guard(dialog, key)
        dialog.open()

    def _take_many(self, make: Maker) -> None:
        def done(effect: Step) -> None:
            self._tell(outcome_in_words(effect), False)
            self._view.move_on(stay=True)

        self._controller.take(make, done, many=True)
