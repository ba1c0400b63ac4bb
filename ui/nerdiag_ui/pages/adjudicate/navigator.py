"""Which place is in view: the queue, the position in it, and detours to places outside it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from nerdiag.analyses.disagreements.analysis import Disagreements
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.case import Case
from nerdiag_ui.pages.adjudicate.queue_list import kind_of, queue_row
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.pages.adjudicate.walk import View, Walk, queue_for, still_valid
from nerdiag_ui.widgets.rows import Rows

_NEIGHBOURHOOD = 3000
_TAKEN_IN_TURN = ("deferred", "flagged", "settled")


@dataclass(frozen=True)
class Detour:
    place: Place
    fresh: bool = False


class Navigator(QObject):
    moved = Signal()

    walk: Walk

    def __init__(
        self, adjudication: Callable[[], AdjudicationState], site_view: SiteView, suggester: Suggester
    ) -> None:
        super().__init__(site_view)
        self._adjudication, self._site_view, self._suggester = adjudication, site_view, suggester
        self.found: Disagreements | None = None
        self.view: View = {}
        self.detour: Detour | None = None
        self.list = Rows("Queue")
        self.list.clicked_row.connect(self.go_to)

    def set_view(self, view: View) -> None:
        """Start at the first entry that waits. `show` follows."""
        adjudication, latest = self._adjudication(), self._suggester.latest
        self.view, self.detour = still_valid(view, self.found), None
        walk = self.walk = Walk(
            adjudication,
            queue_for(self.view, adjudication, self.found, latest.confidence if latest else None),
        )
        walk.advance(adjudication, stay=True)
        self.list.fill(
            len(walk), lambda position: queue_row(self._adjudication(), walk, self.found, position)
        )

    def go_to(self, position: int) -> None:
        self.walk.position, self.detour = min(max(position, 0), max(len(self.walk) - 1, 0)), None
        self.show()

    def step(self, by: int) -> None:
        in_queue = self._site_view.case and not self.detour
        self.go_to(self.walk.position + (by if in_queue else 0))

    def move_on(self, *, stay: bool = False, reviewing: bool = False) -> None:
        """After a detour, or with `stay`, the present entry will do if it waits.

        Past the last one nothing is in view, so that one key too many cannot overwrite a decision.
        """
        walk, stay = self.walk, stay or self.detour is not None
        in_turn = self.view.get("status") in _TAKEN_IN_TURN
        if (in_turn and stay and len(walk)) or (
            not in_turn and walk.advance(self._adjudication(), stay=stay)
        ):
            self.go_to(walk.position)
        elif (in_turn or reviewing) and not stay and walk.position + 1 < len(walk):
            self.go_to(walk.position + 1)
        else:
            self.detour = None
            self.show(finished=True)

    def reorder(self) -> None:
        """Start the queue again in a new order, but leave the place that the user is looking at in view."""
        case, detour = self._site_view.case, self.detour
        self.set_view(self.view)
        self.detour = detour or (Detour(case.place) if case else None)
        self.list.select(self.walk.position)

    def visit(self, place: Place, fresh: bool = False) -> None:
        self.detour = Detour(place, fresh)
        self.show()

    def seek(self, place: Place) -> None:
        position = self.walk.position_of(self._adjudication(), place)
        if position is None:
            self.visit(place)
        else:
            self.go_to(position)

    def visit_neighbour(self, by: int) -> None:
        """The next place in the text, disputed or not."""
        assert self._site_view.case is not None
        adjudication, here = self._adjudication(), self._site_view.case.place
        near = here.document, here.start - _NEIGHBOURHOOD, here.end + _NEIGHBOURHOOD
        places = {adjudication.inputs.row_place(row) for row in adjudication.inputs.rows_near(*near).tolist()}
        ordered = sorted({here, *places, *(place for place, _ in adjudication.decided_near(*near))})
        if 0 <= (index := ordered.index(here) + by) < len(ordered):
            self.visit(ordered[index])

    def show(self, *, finished: bool = False) -> None:
        adjudication, walk, detour = self._adjudication(), self.walk, self.detour
        if detour or (len(walk) and not finished):
            place = detour.place if detour else walk.queue.place(adjudication, walk.position)
            fresh = bool(detour and detour.fresh)
            case = Case(
                adjudication, place, () if fresh else walk.queue.proposals.get(place, ()), fresh=fresh
            )
            self.add_suggestion(case, move=True)
            self._site_view.put(case, self._caption(case), self.pattern_of(case))
        else:
            self._site_view.clear()
        self.list.lead_with(walk.position)
        self.moved.emit()

    def add_suggestion(self, case: Case, *, move: bool) -> None:
        if case.site is not None and not case.decision and (latest := self._suggester.latest):
            case.suggest(latest.spans[case.site], float(latest.confidence[case.site]), move=move)

    def pattern_of(self, case: Case) -> Pattern | None:
        if self.found is None or case.site is None:
            return None
        name = self.found.sites["pattern"].iat[case.site]
        return self.found.pattern(name) if isinstance(name, str) else None

    def _caption(self, case: Case) -> str:
        given = sum(map(bool, case.versions.values()))
        if case.fresh:
            what = "a new span"
        elif case.site is not None:
            what = f"kind: {kind_of(self.found, case.site)}"
        else:
            what = {0: "marked by nobody", 1: "one annotator"}.get(given, "unanimous")
        remarks = {"flagged": case.remark.flagged, "deferred": case.remark.deferred and not case.decision}
        parts = [case.place.document, what, *(name for name, is_set in remarks.items() if is_set)]
        return "  ·  ".join(parts + ["Esc returns to the queue"] * bool(self.detour))
