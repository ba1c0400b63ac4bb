"""Opening the dialogs that settle many places in one step."""

from collections.abc import Callable

from nerdiag.adjudication.records import Step
from nerdiag.adjudication.rules import under_rule
from nerdiag.adjudication.workbench import Workbench
from nerdiag.disputes.answers import Answer, candidate_answers
from nerdiag_ui.pages.adjudicate.bulk import BulkDialog, FixesDialog
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.rule_dialog import RuleDialog, RuleList
from nerdiag_ui.pages.adjudicate.stage import Stage
from nerdiag_ui.pages.adjudicate.suggesting import Suggester
from nerdiag_ui.project.desk import Desk, Maker


class Wholesale:
    def __init__(
        self,
        desk: Desk,
        bench: Callable[[], Workbench],
        stage: Stage,
        navigator: Navigator,
        suggester: Suggester,
        tell: Callable[[str, bool], None],
    ) -> None:
        self._desk, self._bench, self._stage, self._navigator = desk, bench, stage, navigator
        self._suggester, self._tell = suggester, tell

    def make_rule(self) -> None:
        if answers := self._answers():
            RuleDialog(self._desk, self._bench(), answers, self._take).open()
        else:
            self._tell("No rule would give this version. Decide it singly, with Enter.", True)

    def _answers(self) -> list[Answer]:
        """Those that give the highlighted version come first: the pattern's, then narrow to wide."""
        bench, case, draft = self._bench(), self._stage.case, self._stage.draft
        assert case is not None
        spans, pattern = draft.result if draft else case.chosen.spans, self._navigator.pattern_of(case)
        own = pattern.answers if pattern else ()
        fitting = [a for a in own if under_rule(a, bench.inputs, case.place, case.versions) == spans]
        candidates = candidate_answers(case.text, list(case.versions.values()), spans)
        # With nothing that gives the highlighted version, Enter would apply a rule that says otherwise.
        offered: dict[str, Answer] = {}
        for answer in (*fitting, *candidates, *own) if fitting or candidates else ():
            offered.setdefault(answer.statement, answer)
        return list(offered.values())

    def list_rules(self) -> None:
        RuleList(self._desk, self._bench(), self._take).open()

    def accept_many(self) -> None:
        desk, bench, walk = self._desk, self._bench(), self._navigator.walk
        if walk.queue.proposals:
            FixesDialog(desk, bench, walk, self._take).open()
        else:
            BulkDialog(desk, bench, walk.queue.sites, self._suggester, self._stage.blind, self._take).open()

    def _take(self, make: Maker) -> None:
        def done(effect: Step) -> None:
            self._tell(f"{effect.summary}. Ctrl+Z undoes it.", False)
            self._navigator.walk.advance(self._bench(), stay=True)
            self._navigator.go_to(self._navigator.walk.position)

        self._desk.take(make, done, many=True)
