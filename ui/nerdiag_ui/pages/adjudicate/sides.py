"""The page's three sides: spans, links and attributes. One is in view, and the keys act on that one."""

from collections.abc import Callable, Sequence
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from nerdiag.project.document_links import links_at
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.queue import places_around, standing_spans
from nerdiag_ui.pages.adjudicate.links import LinkView
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.value_view import ValueView
from nerdiag_ui.widgets.key_names import native

Side = Literal["spans", "links", "values"]
EDITING = "You are editing. Enter accepts your version; Esc drops it."


class Sides(QStackedWidget):
    """`spans` is the widget that holds the site view. `tell` takes a sentence, and whether it warns."""

    turned = Signal()
    """`side` was set, perhaps to what it was."""

    def __init__(
        self,
        adjudication: Callable[[], AdjudicationState],
        spans: QWidget,
        site_view: SiteView,
        links: LinkView,
        values: ValueView,
        tell: Callable[[str, bool], None],
    ) -> None:
        super().__init__()
        self._adjudication, self._site_view, self._tell = adjudication, site_view, tell
        self.links, self.values = links, values
        self.side: Side = "spans"
        self._widgets: dict[Side, QWidget] = {"spans": spans, "links": links, "values": values}
        for widget in self._widgets.values():
            self.addWidget(widget)
        links.left.connect(self.show_spans)
        values.left.connect(self.show_spans)

    def show_spans(self) -> None:
        self._turn("spans")
        self._site_view.redraw()
        self._site_view.options.setFocus()
        self.turned.emit()

    def show_side(self, side: Side) -> None:
        """At the first place that waits. A side with nothing on it gives way to the spans."""
        if side == "spans" or not (view := self.links if side == "links" else self.values).has_any:
            return self.show_spans()
        self._turn(side)
        view.enter()
        self.turned.emit()

    def toggle(self, side: Side) -> None:
        self.show_side("spans" if self.side == side else side)

    def switch(self) -> None:
        """From the spans to the links, to the attributes, and back."""
        self.toggle("links" if self.side == "spans" and self.links.has_any else "values")

    def visit_values(self) -> None:
        """Every attribute of the spans in view, of their links and of the document."""
        choices, adjudication, to_spans = self._site_view.choices, self._adjudication(), self.side != "links"
        place = choices and choices.place if to_spans else self.links.pane.place
        if self._site_view.draft or self._site_view.prompt if to_spans else self.links.mode != "links":
            self._tell(EDITING, True)
        elif place and (
            places := places_around(adjudication, place.document, standing_spans(adjudication, place))
        ):
            self._turn("values")
            self.values.start_visit(
                sorted(places, key=lambda at: not (to_spans or at.links)), to_spans=to_spans
            )
        else:
            self._tell("There is no attribute to set here. A schema can declare one.", True)

    def lead_on(self, place: Place) -> None:
        """From a span that was just settled to those of its attributes that wait."""
        if waiting := self.values.every.waiting_at(place):
            self.show_values(waiting, ends_itself=True)

    def show_values(self, places: Sequence[Place], *, ends_itself: bool = False) -> None:
        """A visit from the spans."""
        self._turn("values")
        self.values.start_visit(places, to_spans=True, ends_itself=ends_itself)

    def go_through(self, places: Sequence[Place]) -> None:
        """Those of these places that are on the first one's side, each in turn, then back to the spans."""
        if places[0].subject == "attribute":
            self.show_values([place for place in places if place.subject == "attribute"], ends_itself=True)
        else:
            self.links.start_round([place for place in places if place.subject in ("links", "regions")])
            self.show_side("links")

    def add_link(self) -> None:
        choices = self._site_view.choices
        if choices and (self._site_view.draft or self._site_view.prompt):
            self._tell(EDITING, True)
        elif choices:
            spans = choices.chosen.spans or choices.place.spans
            self.links.start_at(Place(choices.place.document, spans, "links"))
            self.show_side("links")
            self.links.add()

    def visit_links(self) -> None:
        assert self._site_view.choices is not None
        if own := links_at(self._adjudication(), self._site_view.choices.place):
            self.links.start_at(own[0][0])
            self.show_side("links")
        else:
            self._tell(native("This span has no links. Ctrl+K adds one."), True)

    def follow(self, effect: Step) -> None:
        """Turn to the side that a step is about: an undo may be about another, and must not go unseen."""
        if not effect.places:
            return
        place = effect.places[0]
        if place.subject == "attribute":
            if self.side != "values" or len(effect.places) == 1 or effect.action == "value":
                to_spans = self.side == "spans"
                self._turn("values")
                self.values.seek(place, to_spans=to_spans)
            else:
                self.values.step(0)
        elif place.subject == "spans":
            if self.side != "spans":
                self.show_spans()
        else:
            if self.side != "links":
                self.links.refill()
                self.show_side("links")
            if self.side == "links":
                self.links.follow(effect)

    def _turn(self, side: Side) -> None:
        self.side = side
        self.setCurrentWidget(self._widgets[side])
        if side != "links":
            self.links.end_visit()
        if side == "values":
            self.values.pane.options.setFocus()
        else:
            self.values.end_visit()
