"""What the deciding keys do. The screen moves on only once the step is on disk."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nerdiag.core.wording import count
from nerdiag.corpus.span import Span, Spans
from nerdiag.project import actions
from nerdiag.project.alike import with_alike
from nerdiag.project.choices import SiteChoices
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.warnings import lost_links
from nerdiag.reports.palette import KIND_COLORS
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.sides import EDITING
from nerdiag_ui.pages.adjudicate.site_view import Prompt, SiteView
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.rows import Row, Run

# With more places than this, a step is made off the UI thread.
_ALIKE_AT_ONCE = 300


class Decider:
    """Takes the steps for the place in view. `tell` takes a sentence, and whether it is a warning.

    `lead_on` is called with each place that was settled, once the next is in view, and whether it was drawn
    for a check.
    """

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        site_view: SiteView,
        navigator: Navigator,
        tell: Callable[[str, bool], None],
        lead_on: Callable[[Place, bool], None],
    ) -> None:
        self._controller, self._adjudication, self._site_view, self._navigator = (
            controller,
            adjudication,
            site_view,
            navigator,
        )
        self._tell, self._lead_on = tell, lead_on

    @property
    def _choices(self) -> SiteChoices:
        assert self._site_view.choices is not None
        return self._site_view.choices

    def confirm(self, alike: bool = False) -> None:
        """With `alike`, the ticked places with the same dispute are settled too."""
        site_view = self._site_view
        ticked = site_view.alike.ticked if alike else []
        if site_view.prompt:
            site_view.answer(site_view.options.current)
        elif site_view.draft:
            self._settle(site_view.draft.result, site_view.draft.replacing, ticked)
        elif not self._choices.has_picked:
            self._tell("Nothing is highlighted in a check. Choose a version by its number.", True)
        else:
            self._settle(self._choices.chosen.spans, (), ticked)

    def choose(self, digit: int) -> None:
        if self._site_view.prompt:
            self._site_view.entry.setFocus()
        elif self._site_view.draft:
            self._tell(EDITING, True)
        elif option := self._choices.under_key(digit):
            self._settle(option.spans)
        else:
            self._tell(f"There is no version {digit} here.", True)

    def dismiss(self) -> None:
        if keeping := next((option for option in self._choices.options if option.keeps), None):
            self._settle(keeping.spans)
        elif self._choices.proposals:
            self._tell("The annotators disagree here, so there is nothing to keep. Choose a version.", True)

    def _settle(self, spans: Spans, replacing: Sequence[Span] = (), alike: Sequence[int] = ()) -> None:
        choices = self._choices
        if choices.is_new and not spans:
            return self._navigator.step(0)
        warnings = choices.warnings(self._adjudication(), spans, replacing)

        others: list[Place] = []

        def make(adjudication: AdjudicationState) -> Step:
            single = choices.step(adjudication, spans, replacing)
            step = with_alike(adjudication, single, alike) if alike else single
            others.extend(step.decisions.keys() - single.decisions.keys())
            if unfit := len(alike) - len(others):
                warnings.append(f"Left open, since it does not fit there: {count(unfit, 'ticked place')}.")
            made = [(place, decision) for place in others if (decision := step.decisions[place])]
            if losing := sum(bool(lost_links(adjudication, place, each.spans)) for place, each in made):
                warnings.append(f"Gold loses links in {count(losing, 'other place')}.")
            return step

        def move_on(effect: Step) -> None:
            where = f", here and in {count(len(others), 'more place')}" * bool(others)
            decided = f"Decided {actions.describe(spans, choices.text)}{where}."
            undo = native("Ctrl+Z undoes it.") * bool(warnings or others)
            self._tell(" ".join([decided, *warnings, undo]), bool(warnings))
            self._navigator.move_on(reviewing=choices.decision is not None)
            self._lead_on(choices.place, choices.is_checked)

        self._controller.take(make, move_on, many=len(alike) > _ALIKE_AT_ONCE)

    def defer(self) -> None:
        if self._choices.decision:
            self._tell("This one is settled. O reopens it.", True)
        elif self._choices.remark.deferred:
            self._navigator.step(1)
        else:
            self._remark("Deferred.", self._navigator.move_on, deferred=True)

    def flag(self) -> None:
        flagged = not self._choices.remark.flagged
        self._remark("Flagged." if flagged else "Flag removed.", self._refresh, flagged=flagged)

    def note(self) -> None:
        def answer(note: str) -> None:
            if note != self._choices.remark.note:
                self._remark("Note saved." if note else "Note removed.", self._refresh, note=note)

        self._site_view.ask(Prompt("Note: Enter saves it", answer, text=self._choices.remark.note))

    def classify(self) -> None:
        def kinds(typed: str) -> list[tuple[str, Row]]:
            listed = [(kind, Row([Run(kind, "dot", KIND_COLORS[kind])])) for kind in KIND_COLORS]
            listed.append(("", Row([Run("as nerdiag classed it", "muted")])))
            return [choice for choice in listed if typed.lower() in str(choice[1])]

        def answer(kind: str) -> None:
            self._remark(f"Kind set to {kind or 'its own'}.", self._refresh, kind=kind or None)

        if self._choices.site is None:
            self._tell("Only a disagreement has a kind.", True)
        else:
            self._site_view.ask(Prompt("Kind: press its number", answer, kinds))

    def reopen(self) -> None:
        choices = self._choices
        if choices.decision:
            self._controller.take(partial(actions.reopen, places=[choices.place]), self._reopened)
        elif choices.remark.deferred:
            self._remark("No longer deferred.", self._navigator.show, deferred=False)

    def _reopened(self, effect: Step) -> None:
        self._tell("Reopened.", False)
        self._navigator.show()

    def undo(self) -> None:
        self._retrace(actions.undo, "Undone", self._navigator.show)

    def redo(self) -> None:
        self._retrace(actions.redo, "Redone", self._navigator.move_on)

    def _retrace(
        self, make: Callable[[AdjudicationState], Step | None], verb: str, then: Callable[[], None]
    ) -> None:
        def show(effect: Step) -> None:
            named = self._site_view.blind and effect.action in ("bulk", "opinions")
            self._tell(f"{verb}." if named else f"{verb}: {effect.summary}", False)
            places = [place for place in effect.places if place.subject == "spans"]
            if len(places) == 1 or (places and effect.action not in ("rule", "bulk", "withdraw", "merge")):
                self._navigator.seek(places[-1])
            if effect.decisions and places:
                then()
            elif effect.finished:
                self._navigator.move_on(stay=True)
            else:
                self._navigator.show()

        if self._controller.session.project and make(self._adjudication()):
            self._controller.take(make, show)
        else:
            self._tell(f"Nothing to be {verb.lower()}.", False)

    def _remark(self, told: str, then: Callable[[], None], **changes: Any) -> None:
        def done(effect: Step) -> None:
            self._tell(told, False)
            then()

        if self._choices.is_new:
            self._tell("Add the span first, with Enter.", True)
        else:
            self._controller.take(partial(actions.set_remark, place=self._choices.place, **changes), done)

    def _refresh(self) -> None:
        """A remark leaves the highlighted version and the draft as they were."""
        spans, draft = self._choices.chosen.spans, self._site_view.draft
        self._navigator.show()
        choices, self._site_view.draft = self._choices, draft
        choices.cursor = next(
            (n for n, option in enumerate(choices.options) if option.spans == spans), choices.cursor
        )
        self._site_view.redraw()
