"""Which place is in view: the queue, the position in it, and detours to places outside it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nerdiag.project.choices import SiteChoices
from nerdiag.project.cursor import QueueCursor, View, neighbour
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.queue_list import kind_of, queue_row
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.widgets.rows import Rows

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.analyses.disagreements.patterns.pattern import Pattern


@dataclass(frozen=True)
class Detour:
    """A place outside the queue that is in view for the moment."""

    place: Place
    is_new: bool = False


class Navigator(QObject):
    """Puts the place at the queue's `cursor`, or a `detour`, into the site view."""

    moved = Signal()

    cursor: QueueCursor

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
        latest, self.detour = self._suggester.latest, None
        cursor = self.cursor = QueueCursor(self._adjudication(), view, self.found, latest)
        self.view = cursor.view
        self._site_view.excerpt.reading = "reading" in self.view
        self.list.fill(
            len(cursor), lambda position: queue_row(self._adjudication(), cursor, self.found, position)
        )

    def go_to(self, position: int) -> None:
        self.cursor.position, self.detour = min(max(position, 0), max(len(self.cursor) - 1, 0)), None
        self.show()

    def step(self, by: int) -> None:
        in_queue = self._site_view.choices and not self.detour
        self.go_to(self.cursor.position + (by if in_queue else 0))

    def move_on(self, *, stay: bool = False, reviewing: bool = False) -> None:
        """Show the next entry that waits. After a detour, or with `stay`, the present one will do.

        Past the last one nothing is in view, so that one key too many cannot overwrite a decision.
        """
        stay, self.detour = stay or self.detour is not None, None
        self.show(finished=not self.cursor.advance(self._adjudication(), stay=stay, reviewing=reviewing))

    def reorder(self) -> None:
        """Start the queue again in a new order, but leave the place that the user is looking at in view."""
        choices, detour = self._site_view.choices, self.detour
        self.set_view(self.view)
        self.detour = detour or (Detour(choices.place) if choices else None)
        self.list.select(self.cursor.position)

    def rerank(self) -> None:
        if latest := self._suggester.latest:
            self.cursor.rerank(self._adjudication(), latest)
            self.list.viewport().update()

    def visit(self, place: Place, is_new: bool = False) -> None:
        self._read_on(place.document, place.start)
        self.detour = Detour(place, is_new)
        self.show()

    def look_at(self, offset: int) -> None:
        """In the document view: put no place in view, and go on from this offset with the next key."""
        self._read_on(self.view["reading"], offset)
        self.detour = None
        self.show(finished=True)

    def _read_on(self, document: str, offset: int) -> None:
        """Someone who reads a document goes on from where they are, not from the last site."""
        if "reading" in self.view:
            if document != self.view["reading"]:
                self.set_view({"reading": document})
            starts = self._adjudication().inputs.sites.start[self.cursor.queue.sites]
            self.cursor.position = max(min(int(starts.searchsorted(offset)), len(starts) - 1), 0)

    def seek(self, place: Place) -> None:
        self._read_on(place.document, place.start)
        position = self.cursor.position_of(self._adjudication(), place)
        if position is None:
            self.visit(place)
        else:
            self.go_to(position)

    def visit_neighbour(self, by: int) -> None:
        """The next place in the text, disputed or not."""
        assert self._site_view.choices is not None
        if place := neighbour(self._adjudication(), self._site_view.choices.place, by):
            (self.seek if "reading" in self.view else self.visit)(place)

    def show(self, *, finished: bool = False) -> None:
        adjudication, cursor, detour = self._adjudication(), self.cursor, self.detour
        if detour or (len(cursor) and not finished):
            place = detour.place if detour else cursor.queue.place(adjudication, cursor.position)
            is_new = bool(detour and detour.is_new)
            choices = SiteChoices(
                adjudication, place, () if is_new else cursor.queue.proposals.get(place, ()), is_new=is_new
            )
            self.add_suggestion(choices, move=True)
            self._site_view.put(choices, self._caption(choices), self.pattern_of(choices))
        else:
            self._site_view.clear()
        self.list.lead_with(cursor.position)
        self.moved.emit()

    def add_suggestion(self, choices: SiteChoices, *, move: bool) -> None:
        if choices.site is not None and not choices.decision and (latest := self._suggester.latest):
            choices.suggest(latest.spans[choices.site], float(latest.confidence[choices.site]), move=move)

    def pattern_of(self, choices: SiteChoices) -> "Pattern | None":
        if self.found is None or choices.site is None:
            return None
        name = self.found.sites["pattern"].iat[choices.site]
        return self.found.pattern(name) if isinstance(name, str) else None

    def _caption(self, choices: SiteChoices) -> str:
        given = sum(map(bool, choices.versions.values()))
        if choices.is_new:
            what = "a new span"
        elif choices.site is not None:
            what = f"kind: {kind_of(self.found, choices.site)}"
        else:
            what = {0: "nobody gave this span", 1: "one annotator"}.get(given, "unanimous")
        remarks = {
            "flagged": choices.remark.flagged,
            "deferred": choices.remark.deferred and not choices.decision,
        }
        parts = [choices.place.document, what, *(name for name, is_set in remarks.items() if is_set)]
        way_back = "Esc leaves it" if "reading" in self.view else "Esc returns to the queue"
        return "  ·  ".join(parts + [way_back] * bool(self.detour))
