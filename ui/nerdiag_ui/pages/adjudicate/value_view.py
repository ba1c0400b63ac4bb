"""The queue of attributes and document labels, beside the one in view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from nerdiag.project.queue import first_waiting
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.values.queue import ValueQueue, places_around, places_beside, standing_spans
from nerdiag_ui.pages.adjudicate.opinion_tags import ANSWERED
from nerdiag_ui.pages.adjudicate.queue_list import FLAG, ICONS
from nerdiag_ui.pages.adjudicate.value_pane import ValuePane
from nerdiag_ui.widgets.parts import Choice, column, label, panel, split
from nerdiag_ui.widgets.rows import Row, Rows, Run
from nerdiag_ui.widgets.states import EmptyState, Need

_FLAGGED, _ANSWERED = ("flagged",), ("opinions",)
_UNDISPUTED = Run("=", "icon", "faint")
_SCOPE = "Values count here even where a span's edges or label differ. Disagreements leaves those out."


@dataclass(frozen=True)
class Visit:
    """A few places that stand in for the queue, until Esc returns to `position` or `to_spans`.

    One that `ends_itself` also returns once none of its places waits.
    """

    queue: ValueQueue
    position: int
    to_spans: bool
    ends_itself: bool


class ValueView(QWidget):
    """`every` has all places, and `filtered` those that pass `filter`. `need` is shown past the last."""

    moved = Signal()
    left = Signal()
    """A visit from the spans is over."""

    every: ValueQueue
    filtered: ValueQueue

    def __init__(
        self,
        adjudication: Callable[[], AdjudicationState],
        blind: Callable[[], bool],
        need: Callable[[], Need],
    ) -> None:
        super().__init__()
        self._adjudication, self._need = adjudication, need
        self.visit: Visit | None = None
        self.position, self._is_stale = 0, False
        self.list, self.pane = Rows("Attributes"), ValuePane(adjudication, blind)
        self.filter = Choice("Attribute", letters=12)
        self._nothing, self._right = EmptyState(), QStackedWidget()
        self._right.addWidget(self.pane)
        self._right.addWidget(self._nothing)
        queue = panel(column(self.filter, (self.list, 1), label(_SCOPE, "caption", wrap=True), gap=4))
        self.setLayout(column(split("adjudicate-values", (queue, 1), (self._right, 3))))
        self.list.clicked_row.connect(self.go_to)
        self.filter.activated.connect(self._on_filter)

    @property
    def queue(self) -> ValueQueue:
        return self.visit.queue if self.visit else self.filtered

    @property
    def has_any(self) -> bool:
        return bool(self.every.places or self._adjudication().inputs.values.attributes)

    @property
    def waiting(self) -> int:
        """The places that are open, deferred or to be looked at again."""
        return int((self.every.status != Status.SETTLED).sum())

    def title(self) -> str:
        return f"Attributes ({self.waiting:,} open)" if self.waiting else "Attributes"

    def start(self) -> None:
        adjudication, self.visit, self.position = self._adjudication(), None, 0
        adjudication.inputs.values.prepare()
        self.pane.put(None)
        self.pane.excerpt.view.set_labels(adjudication.corpus.labels)
        titles = {"span": "{}", "link": "{} (links)", "document": "{} (documents)"}
        own = [
            (titles[target].format(name), (target, name))
            for target, name in adjudication.inputs.values.attributes
        ]
        chosen = self.filter.value()
        self.filter.set_options(
            [("All attributes", None), *own, ("Flagged", _FLAGGED), ("Answered", _ANSWERED)]
        )
        self.filter.set_value(chosen)
        self._refill()

    def enter(self) -> None:
        """Show the first place that waits, from the present one on."""
        self.end_visit()
        if self._is_stale:
            self._refill()
        waiting = first_waiting(self.queue.status, self.position - 1)
        self.go_to(self.position if waiting is None else waiting)

    def follow(self, effect: Step) -> None:
        queues = (self.every, self.filtered, self.queue)
        for queue in {id(queue): queue for queue in queues}.values():
            queue.follow(self._adjudication(), effect)
        own = (place for place in effect.places if place.subject == "attribute")
        self._is_stale = self._is_stale or any(place not in self.every.positions for place in own)

    # Moving

    def start_visit(self, places: Sequence[Place], *, to_spans: bool, ends_itself: bool = False) -> None:
        position = self.visit.position if self.visit else self.position
        self.visit = Visit(ValueQueue(self._adjudication(), places), position, to_spans, ends_itself)
        self._fill()
        self.go_to(0)

    def end_visit(self) -> None:
        if self.visit:
            self.position, self.visit = self.visit.position, None
            self._fill()

    def go_back(self) -> None:
        if self.visit and self.visit.to_spans:
            self.end_visit()
            self.left.emit()
        elif self.visit:
            self.enter()

    def seek(self, place: Place, *, to_spans: bool = False) -> None:
        if place in self.queue.positions and not to_spans:
            self.go_to(self.queue.positions[place])
        else:
            self.start_visit([place], to_spans=to_spans, ends_itself=True)

    def step(self, by: int) -> None:
        self.go_to(self.position + (by if self.pane.place else 0))

    def go_to(self, position: int) -> None:
        places = self.queue.places
        self.position = max(min(position, len(places) - 1), 0)
        self._show(places[self.position] if places else None)

    def move_on(self, *, stay: bool = False) -> None:
        """Past the last place that waits nothing is in view, so that one key too many overwrites nothing."""
        in_turn = not self.visit.ends_itself if self.visit else self.filter.value() in (_FLAGGED, _ANSWERED)
        if in_turn:
            self.step(not stay)
        elif (waiting := first_waiting(self.queue.status, self.position - stay)) is not None:
            self.go_to(waiting)
        elif self.visit:
            self.go_back()
        else:
            self._show(None)

    def look_around(self) -> None:
        """Every attribute of what is in view, or with nothing in view of the first document."""
        adjudication, place = self._adjudication(), self.pane.place
        if place is None:
            table = adjudication.inputs.spans
            first = (
                adjudication.inputs.row_place(0)
                if len(table)
                else Place(adjudication.corpus.documents[0].id, ())
            )
            place = self.queue.places[self.position] if self.queue.places else first
        self._browse(places_around(adjudication, place.document, standing_spans(adjudication, place)))

    def visit_neighbour(self, by: int) -> None:
        if self.pane.place:
            self._browse(places_beside(self._adjudication(), self.pane.place, by))

    def _browse(self, places: Sequence[Place]) -> None:
        before = self.pane.place
        if places:
            self.start_visit(places, to_spans=bool(self.visit and self.visit.to_spans))
            alike = (
                n
                for n, at in enumerate(places)
                if before and (at.target, at.attribute) == (before.target, before.attribute)
            )
            self.go_to(next(alike, 0))

    # Showing

    def show_all(self) -> None:
        self.filter.set_value(None)
        self._on_filter()

    def _on_filter(self) -> None:
        self.visit, self.position = None, 0
        self._refill()
        self.enter()
        self.pane.options.setFocus()

    def _refill(self) -> None:
        adjudication, chosen = self._adjudication(), self.filter.value()
        self.every = self.filtered = ValueQueue.of(adjudication)
        if chosen in (_FLAGGED, _ANSWERED):
            self.filtered = ValueQueue(
                adjudication, [at for at in self.every.places if getattr(adjudication.remark(at), chosen[0])]
            )
        elif chosen:
            self.filtered = ValueQueue(
                adjudication, [at for at in self.every.places if (at.target, at.attribute) == chosen]
            )
        self._is_stale = False
        self._fill()

    def _fill(self) -> None:
        queue = self.queue
        self.list.fill(len(queue.places), lambda position: self._queue_row(queue, position))

    def _show(self, place: Place | None) -> None:
        way_back = f"Esc returns to the {'spans' if self.visit.to_spans else 'queue'}" if self.visit else ""
        self.pane.put(place, way_back)
        if place is None:
            self._nothing.show_need(self._need())
        self._right.setCurrentWidget(self.pane if place else self._nothing)
        self.list.lead_with(self.position)
        self.list.viewport().update()
        self.moved.emit()

    def _queue_row(self, queue: ValueQueue, position: int) -> Row:
        adjudication, place, status = (
            self._adjudication(),
            queue.places[position],
            Status(queue.status[position]),
        )
        text = adjudication.inputs.text(place.document)
        words = text[place.start : place.end] if place.spans else place.document
        if place.links:
            words = " · ".join(argument.span.text_in(text) for argument in place.links[0].arguments)
        is_quiet = status == Status.OPEN and place not in adjudication.inputs.values.sites
        shown = Run(words, "muted" if status == Status.SETTLED else "text")
        remark = adjudication.remark(place)
        flag = [FLAG] * remark.flagged + [ANSWERED] * bool(remark.opinions)
        return Row(
            [_UNDISPUTED if is_quiet else ICONS[status], shown], [*flag, Run(place.attribute, "muted")]
        )
