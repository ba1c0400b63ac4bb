"""What the deciding keys do. The screen moves on only once the step is on disk."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nerdiag.adjudication import actions
from nerdiag.adjudication.records import Spans, Step
from nerdiag.adjudication.workbench import Workbench
from nerdiag.corpus.span import Span
from nerdiag.disputes.surfaces import KINDS
from nerdiag.reports.palette import KIND_COLORS
from nerdiag_ui.pages.adjudicate.briefing import warnings_for
from nerdiag_ui.pages.adjudicate.case import Case
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.stage import Prompt, Stage
from nerdiag_ui.project.desk import Desk
from nerdiag_ui.widgets.rows import Row, Run


class Decider:
    """`tell` takes a sentence and whether it is a warning."""

    def __init__(
        self,
        desk: Desk,
        bench: Callable[[], Workbench],
        stage: Stage,
        navigator: Navigator,
        tell: Callable[[str, bool], None],
    ) -> None:
        self._desk, self._bench, self._stage, self._navigator = desk, bench, stage, navigator
        self._tell = tell

    @property
    def _case(self) -> Case:
        assert self._stage.case is not None
        return self._stage.case

    def confirm(self) -> None:
        stage = self._stage
        if stage.prompt:
            stage.answer(stage.options.current)
        elif stage.draft:
            self._settle(stage.draft.result, stage.draft.replacing)
        else:
            self._settle(self._case.chosen.spans)

    def choose(self, digit: int) -> None:
        if self._stage.prompt:
            self._stage.entry.setFocus()
        elif self._stage.draft:
            self._tell("You are editing. Enter accepts your version; Esc drops it.", True)
        elif option := self._case.under_key(digit):
            self._settle(option.spans)
        else:
            self._tell(f"There is no version {digit} here.", True)

    def dismiss(self) -> None:
        if keeping := next((option for option in self._case.options if option.keeps), None):
            self._settle(keeping.spans)
        else:
            self._tell("The annotators disagree here, so there is nothing to keep. Choose a version.", True)

    def _settle(self, spans: Spans, replacing: Sequence[Span] = ()) -> None:
        case = self._case
        if case.fresh and not spans:
            return self._navigator.step(0)
        warnings = warnings_for(self._bench(), case, spans, replacing)

        def move_on(effect: Step) -> None:
            decided = f"Decided {actions.describe(spans, case.text)}."
            self._tell(" ".join([decided, *warnings, "Ctrl+Z undoes it." * bool(warnings)]), bool(warnings))
            self._navigator.move_on(reviewing=case.decision is not None)

        self._desk.take(lambda bench: case.step(bench, spans, replacing), move_on)

    def defer(self) -> None:
        if self._case.decision:
            self._tell("This one is settled. O reopens it.", True)
        elif self._case.mark.deferred:
            self._navigator.step(1)
        else:
            self._remark("Deferred.", self._navigator.move_on, deferred=True)

    def flag(self) -> None:
        flagged = not self._case.mark.flagged
        self._remark("Flagged." if flagged else "Flag removed.", self._refresh, flagged=flagged)

    def note(self) -> None:
        def answer(note: str) -> None:
            if note != self._case.mark.note:
                self._remark("Note saved." if note else "Note removed.", self._refresh, note=note)

        self._stage.ask(Prompt("Note: Enter saves it", answer, text=self._case.mark.note))

    def classify(self) -> None:
        def kinds(typed: str) -> list[tuple[str, Row]]:
            listed = [(kind, Row([Run(kind, "dot", KIND_COLORS[kind])])) for kind in KINDS]
            listed.append(("", Row([Run("as nerdiag classed it", "muted")])))
            return [choice for choice in listed if typed.lower() in str(choice[1])]

        def answer(kind: str) -> None:
            self._remark(f"Kind set to {kind or 'its own'}.", self._refresh, kind=kind or None)

        if self._case.site is None:
            self._tell("Only a disagreement has a kind.", True)
        else:
            self._stage.ask(Prompt("Kind: press its number", answer, kinds))

    def reopen(self) -> None:
        case = self._case
        if case.decision:
            self._desk.take(partial(actions.reopen, places=[case.place]), self._reopened)
        elif case.mark.deferred:
            self._remark("No longer deferred.", self._navigator.show, deferred=False)

    def _reopened(self, effect: Step) -> None:
        self._tell("Reopened.", False)
        self._navigator.show()

    def undo(self) -> None:
        self._retrace(actions.undo, "Undone", self._navigator.show)

    def redo(self) -> None:
        self._retrace(actions.redo, "Redone", self._navigator.move_on)

    def _retrace(self, make: Callable[[Workbench], Step | None], verb: str, then: Callable[[], None]) -> None:
        def show(effect: Step) -> None:
            named = self._stage.blind and effect.action == "bulk"
            self._tell(f"{verb}." if named else f"{verb}: {effect.summary}", False)
            places = [place for place in effect.places if place.subject == "spans"]
            if len(places) == 1 or (places and effect.action not in ("rule", "bulk", "withdraw", "merge")):
                self._navigator.seek(places[-1])
            if effect.decisions and places:
                then()
            else:
                self._navigator.show()

        if self._desk.session.project and make(self._bench()):
            self._desk.take(make, show)
        else:
            self._tell(f"Nothing to be {verb.lower()}.", False)

    def _remark(self, told: str, then: Callable[[], None], **changes: Any) -> None:
        def done(effect: Step) -> None:
            self._tell(told, False)
            then()

        if self._case.fresh:
            self._tell("Add the span first, with Enter.", True)
        else:
            self._desk.take(partial(actions.remark, place=self._case.place, **changes), done)

    def _refresh(self) -> None:
        """A remark leaves the highlighted version and the draft as they were."""
        spans, draft = self._case.chosen.spans, self._stage.draft
        self._navigator.show()
        case, self._stage.draft = self._case, draft
        case.cursor = next((n for n, option in enumerate(case.options) if option.spans == spans), case.cursor)
        self._stage.redraw()
