"""Opening the dialogs that settle many places in one step."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog

from nerdiag.core.wording import count
from nerdiag.project.records import Step
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.bulk_dialogs import BulkDialog, FixesDialog
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.rule_dialog import RuleDialog, RuleList
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.project.controller import Maker, ProjectController
from nerdiag_ui.widgets.key_names import native


def outcome_in_words(effect: Step) -> str:
    """What a rule, its withdrawal or a bulk choice did."""
    if effect.action != "withdraw":
        return native(f"Settled {count(len(effect.decisions), 'place')}. Ctrl+Z undoes it.")
    kept = sum(map(bool, effect.decisions.values()))
    finished = f", and kept {kept:,} in finished documents" * bool(kept)
    return native(f"Reopened {count(len(effect.decisions) - kept, 'place')}{finished}. Ctrl+Z undoes it.")


class BulkActions:
    """Opens the dialogs for the place or the queue in view. `guard` watches a dialog's first key."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        site_view: SiteView,
        navigator: Navigator,
        suggester: Suggester,
        tell: Callable[[str, bool], None],
        guard: Callable[[QDialog, str], None],
    ) -> None:
        self._controller, self._adjudication, self._site_view, self._navigator = (
            controller,
            adjudication,
            site_view,
            navigator,
        )
        self._suggester, self._tell, self._guard = suggester, tell, guard

    def make_rule(self) -> None:
        choices, draft = self._site_view.choices, self._site_view.draft
        assert choices is not None
        if choices.is_checked or self._navigator.view.get("sample") == "sites":
            return self._tell("This site is in the random check, which a rule would put out of date.", True)
        pattern = self._navigator.pattern_of(choices)
        own = pattern.answers if pattern else ()
        answers = choices.rules_giving(
            self._adjudication(), draft.result if draft else choices.chosen.spans, own
        )
        others = [answer for answer in own if answer not in answers]
        if answers or others:
            usual = own[pattern.majority] if pattern and not draft and choices.is_untouched else None
            dialog = RuleDialog(self._controller, self._adjudication(), answers, others, self._take, usual)
            self._open(dialog, "r")
        else:
            self._tell("No rule would give this version. Decide it singly, with Enter.", True)

    def list_rules(self) -> None:
        self._open(RuleList(self._controller, self._adjudication(), self._take), "R")

    def accept_many(self) -> None:
        controller, adjudication, cursor = self._controller, self._adjudication(), self._navigator.cursor
        if cursor.queue.proposals:
            self._open(FixesDialog(controller, adjudication, cursor, self._take), "A")
        elif "sample" in self._navigator.view:
            self._tell("A check sample is for deciding one by one.", True)
        else:
            blind = self._site_view.blind
            self._open(
                BulkDialog(controller, adjudication, cursor.queue.sites, self._suggester, blind, self._take),
                "A",
            )

    def _open(self, dialog: QDialog, key: str) -> None:
        self._guard(dialog, key)
        dialog.open()

    def _take(self, make: Maker) -> None:
        def done(effect: Step) -> None:
            self._tell(outcome_in_words(effect), False)
            self._navigator.move_on(stay=True)

        self._controller.take(make, done, many=True)
