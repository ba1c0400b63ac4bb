"""What the spans' side goes through: a queue, or a document."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from nerdiag.corpus.span import Span
from nerdiag.project.cursor import MODEL_ORDERS, View
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.document_view import DocumentView
from nerdiag_ui.pages.adjudicate.filters import Filters
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.sides import EDITING
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.project.controller import ProjectController

_NAMING = ("annotator", "pair")

Offsets = tuple[str, int, int]


class Views(QObject):
    """`queue` is the view of the last queue, which is kept while a document is read.

    `at` has the offsets of the entry in view.
    """

    check_asked = Signal(str)

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        site_view: SiteView,
        navigator: Navigator,
        suggester: Suggester,
        tell: Callable[[str, bool], None],
        documents: DocumentView,
    ) -> None:
        super().__init__(site_view)
        self._controller, self._adjudication, self._site_view = controller, adjudication, site_view
        self._navigator, self._suggester, self._tell, self._documents = navigator, suggester, tell, documents
        self.filters = Filters()
        self.queue: View = {}
        self.at: Offsets | None = None
        self._awaits_order = False
        self.filters.changed.connect(self.show)
        navigator.moved.connect(self._on_moved)
        site_view.excerpt.span_clicked.connect(self._on_span_clicked)

    def show(self, view: View, at: Sequence[Any] | None = None) -> None:
        """A queue, or with `reading` a document."""
        if "reading" in view:
            self._awaits_order = False
            self._documents.open(view["reading"], at)
        elif "check" in view:
            self.filters.show_view(self._navigator.view, blind=self._site_view.blind)
            self.check_asked.emit(view["check"])
        else:
            self._show_queue(view, at)
        self._site_view.options.setFocus()
        self._controller.context.refresh()

    def _show_queue(self, view: View, at: Sequence[Any] | None) -> None:
        navigator, blind = self._navigator, self._site_view.blind
        navigator.set_view({name: value for name, value in view.items() if not (blind and name in _NAMING)})
        self._awaits_order = view.get("order") in MODEL_ORDERS and self._suggester.latest is None
        if self._awaits_order:
            self._suggester.resume()
            self._tell("The queue will be put in order once the suggestions are ready.", False)
        self.queue = navigator.view
        self.filters.show_view(navigator.view, blind=blind)
        position = navigator.cursor.position_at(self._adjudication(), *at) if at else None
        navigator.go_to(navigator.cursor.resume_at(position))

    def switch(self) -> None:
        """From the queue to the document of the place in view, or back. The place stays, if it can."""
        site_view, choices = self._site_view, self._site_view.choices
        if site_view.draft or site_view.prompt:
            return self._tell(EDITING, True)
        is_queue = self._documents.document is None
        view = {"reading": site_view.document} if is_queue else self.queue
        self.show(view, _offsets(choices.place) if choices else None)
        if choices and is_queue:
            self._navigator.seek(choices.place)

    def follow_blind(self) -> None:
        if any(name in self._navigator.view for name in _NAMING):
            self.show(self._navigator.view, self.at)
        self.filters.show_view(self.queue, blind=self._site_view.blind)
        self._documents.refresh()
        self._site_view.redraw()

    def follow_suggestions(self) -> None:
        site_view, navigator, choices = self._site_view, self._navigator, self._site_view.choices
        if choices is None or self._controller.busy:
            return
        if self._awaits_order:
            self._awaits_order = False
            navigator.reorder()
            self._tell(
                f"The {MODEL_ORDERS[navigator.view['order']]} sites now come first, after this one.", False
            )
        else:
            navigator.rerank()
        if all(option.confidence is None for option in choices.options) and not site_view.prompt:
            navigator.add_suggestion(choices, move=False)
            site_view.redraw()

    def _on_moved(self) -> None:
        cursor = self._navigator.cursor
        is_at_entry = len(cursor) and (self._site_view.choices or self._documents.document is None)
        self.at = _offsets(cursor.queue.place(self._adjudication(), cursor.position)) if is_at_entry else None

    def _on_span_clicked(self, span: Span) -> None:
        site_view, choices, document = self._site_view, self._site_view.choices, self._site_view.document
        if document is None or site_view.draft or self._controller.busy:
            return
        if own := [n for n, option in enumerate(choices.options if choices else ()) if span in option.spans]:
            site_view.options.select(own[0])
        else:
            go_to = self._navigator.visit if self._documents.document is None else self._navigator.seek
            go_to(self._adjudication().place_holding(document, span))


def _offsets(place: Place) -> Offsets:
    return place.document, place.start, place.end
