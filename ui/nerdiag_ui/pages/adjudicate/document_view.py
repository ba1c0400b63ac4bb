"""The document view: one document at a time, read from start to finish."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSlider, QDialog, QWidget

from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.span import Span
from nerdiag.project.cursor import neighbour
from nerdiag.project.documents import actions
from nerdiag.project.documents.progress import DocumentProgress, waiting_in
from nerdiag.project.documents.search import next_match
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.values.queue import places_around
from nerdiag_ui.pages.adjudicate.document_dialog import DocumentDialog
from nerdiag_ui.pages.adjudicate.document_labels import DocumentLabels
from nerdiag_ui.pages.adjudicate.document_list import DocumentList
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.sides import EDITING, Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import button, column

_NOUNS = {"links": "link", "regions": "box dispute", "attribute": "value", "spans": "changed decision"}
_BY_HAND = "Click a span to change it, or drag over words to add one."


class DocumentView(QWidget):
    """The list of documents and the labels of `document`, which the site view shows whole.

    Within a document the navigator's queue is that document's sites, so every deciding key works as ever.
    `document` is None while the queue is in view. `guard` watches a dialog's first key.
    """

    pressed = Signal(str)
    """A button asks for the command of this name."""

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
        super().__init__()
        self._controller, self._adjudication, self._tell = controller, adjudication, tell
        self._site_view, self._navigator, self._suggester = site_view, navigator, suggester
        self._guard = guard
        self._progress: DocumentProgress | None = None
        self._labelled: object = None
        self.list, self.labels = DocumentList(controller, adjudication, self.progress), DocumentLabels()
        self.setLayout(column((self.list, 1), self.labels, gap=4))
        tip = native("Show gold as it stands, without the annotators' versions (Ctrl+G)")
        self._gold = button("Gold alone", partial(self.pressed.emit, "gold"), "chip", tip=tip)
        self._gold.setCheckable(True)
        tip = native("Mark this document as finished, or take the mark off (Ctrl+Enter)")
        self._finish = button("Finish", partial(self.pressed.emit, "finish"), "chip", tip=tip)
        self._finish.setCheckable(True)
        for tool in (self._gold, self._finish):
            site_view.tools.addWidget(tool)
            tool.hide()
        controller.session.corpus_changed.connect(self.list.forget)
        self.list.picked.connect(self._go_to)
        self.list.narrowed.connect(self._on_narrowed)
        self.list.entered.connect(self._on_entered)
        self.list.left.connect(site_view.options.setFocus)

    @property
    def document(self) -> str | None:
        document: str | None = self._navigator.view.get("reading")
        return document

    @property
    def _id(self) -> str:
        assert self.document is not None
        return self.document

    @property
    def doc(self) -> int:
        return self._adjudication().inputs.doc(self._id)

    def progress(self) -> DocumentProgress:
        """It is counted when it is first wanted, which the queue never does."""
        if self._progress is None:
            self._progress = DocumentProgress(self._adjudication())
        return self._progress

    def start(self) -> None:
        """For new inputs."""
        self._progress = self._labelled = None
        self._navigator.view = {}
        self.list.forget()

    # Moving

    def open(self, document: str | None, at: Sequence[Any] | None = None) -> None:
        """At the site with these offsets, or else the first that waits. None is the first unfinished one."""
        adjudication, navigator = self._adjudication(), self._navigator
        if self.document is None:
            self.list.refill()
        if document is None or document not in adjudication.corpus.document_index:
            document = adjudication.corpus.documents[self.list.next_unfinished(-1) or 0].id
        navigator.set_view({"reading": document})
        position = navigator.cursor.position_at(adjudication, *at) if at else None
        if position is None:
            navigator.move_on(stay=True)
        else:
            navigator.go_to(position)

    def step(self, by: int) -> None:
        if (doc := self.list.beside(self.doc, by)) is None:
            self._tell(f"This is the {'last' if by > 0 else 'first'} document in the list.", False)
        else:
            self._go_to(doc)

    def _go_to(self, doc: int) -> None:
        self._tell("", False)
        self.open(self._adjudication().corpus.documents[doc].id)
        self._show_match(0)
        if not self.list.search.hasFocus():
            self._site_view.options.setFocus()

    def turn_page(self, by: int) -> None:
        moves = QAbstractSlider.SliderAction
        bar = self._site_view.excerpt.view.verticalScrollBar()
        bar.triggerAction(moves.SliderPageStepAdd if by > 0 else moves.SliderPageStepSub)

    def visit_span(self, by: int) -> None:
        """With no place in view: the first span from the top of the screen on, or the one before it."""
        top = self._site_view.excerpt.view.first_in_view
        if place := neighbour(self._adjudication(), Place(self._id, (Span.at(top, top, ""),)), by):
            self._navigator.seek(place)

    def go_on(self, sides: Sides) -> None:
        """With no place in view: to whatever still waits in the document. It decides nothing."""
        self._navigator.move_on(stay=True)
        if self._site_view.choices:
            return
        waiting = waiting_in(self._adjudication(), self._id)
        # What was deferred comes last, or it would bar the way to the rest.
        waiting.sort(key=lambda place: self._adjudication().status_of(place) == Status.DEFERRED)
        if waiting and waiting[0].subject == "spans":
            self._navigator.seek(waiting[0])
        elif waiting:
            sides.go_through(waiting)

    def visit_labels(self, sides: Sides) -> None:
        if places := places_around(self._adjudication(), self._id, ()):
            sides.show_values(places)
        else:
            self._tell("There is no document label to set. A schema can declare one.", True)

    # Searching

    def search(self) -> None:
        self.list.search.setFocus()
        self.list.search.selectAll()

    def find_next(self) -> None:
        """The next place with the words that were searched for: in this document, or else in the next."""
        marked = self._site_view.excerpt.view.highlighted
        if not self._show_match(marked[0] + 1 if marked else 0) and len(self.list.listed):
            following = self.list.beside(self.doc, 1)
            self._go_to(int(self.list.listed[0]) if following is None else following)

    def _show_match(self, after: int) -> bool:
        found = next_match(self._adjudication().inputs.text(self._id), self.list.words, after)
        if not found:
            return False
        self._navigator.look_at(found[0])
        self._site_view.excerpt.view.highlight(*found)
        return True

    def _on_narrowed(self) -> None:
        listed, words = self.list.listed, self.list.words
        if self.document is None:
            return
        if len(listed) and (words or self.doc not in listed):
            self._go_to(self.doc if self.doc in listed else int(listed[0]))
        self.list.mark(self.doc)
        said = f"{quote(words)} is in {count(len(listed), 'document')}."
        said += " F3 finds the next." * bool(len(listed))
        self._tell(said * bool(words), False)

    def _on_entered(self) -> None:
        if len(self.list.listed):
            self._site_view.options.setFocus()

    # Steps

    def toggle_finished(self) -> None:
        document, progress = self._id, self.progress()
        self._finish.setChecked(bool(progress.finished[self.doc]))
        if self._site_view.draft or self._site_view.prompt:
            self._tell(EDITING, True)
        elif progress.finished[self.doc]:
            self._take(actions.unfinish(document))
        elif progress.waiting[self.doc]:
            self._ask(finish=True)
        else:
            self._controller.take(partial(actions.finish, document=document), self._on_taken)

    def accept(self) -> None:
        if self.progress().waiting[self.doc]:
            self._ask(finish=False)
        else:
            self._tell("Nothing is open in this document.", False)

    def _ask(self, *, finish: bool) -> None:
        waiting = int(self.progress().waiting[self.doc])
        dialog = DocumentDialog(
            self._controller,
            self._adjudication(),
            self._id,
            waiting,
            self._suggester,
            self._take,
            finish=finish,
        )
        if not finish:
            self._guard(dialog, "A")
        dialog.open()

    def _take(self, step: Step) -> None:
        self._controller.take(lambda _: step, self._on_taken)

    def _on_taken(self, effect: Step) -> None:
        document, finished = self._id, any(effect.finished.values())
        following = self.list.next_unfinished(self.doc) if finished else None
        if following is None:
            self._navigator.move_on(stay=True)
        else:
            self._go_to(following)
        said = [f"Settled {count(len(effect.decisions), 'place')}."] * bool(effect.decisions)
        said += [f"{'Finished' if finished else 'Reopened'} {document}."] * bool(effect.finished)
        self._tell(" ".join([*said, native("Ctrl+Z undoes it.")]), False)

    def follow(self, effect: Step) -> None:
        """Keep the counts in line with a step. To undo one on another whole document turns to that one."""
        if self._progress:
            self._progress.follow(self._adjudication(), effect)
        touched = {place.document for place in effect.places}.union(effect.finished)
        if any(place.subject == "attribute" for place in effect.places):
            self._labelled = None
        if self.document is not None and touched - {self.document}:
            self.list.rows.viewport().update()
            if len(touched) == 1 and effect.action in ("bulk", "finish"):
                self.open(touched.pop())

    # Showing

    def toggle_gold(self) -> None:
        excerpt = self._site_view.excerpt
        excerpt.gold_alone = not excerpt.gold_alone
        self._gold.setChecked(excerpt.gold_alone)
        self._site_view.redraw()

    def refresh(self) -> None:
        """After the navigator has moved, in either view."""
        for tool in (self._gold, self._finish):
            tool.setVisible(self.document is not None)
        if self.document is None:
            return
        adjudication, site_view, progress, doc = (
            self._adjudication(),
            self._site_view,
            self.progress(),
            self.doc,
        )
        self.list.mark(doc)
        self._finish.setChecked(bool(progress.finished[doc]))
        self._finish.setText("✓ Finished" if progress.finished[doc] else "Finish")
        if self._labelled != (self._id, site_view.blind):
            self._labelled = self._id, site_view.blind
            self.labels.show_document(adjudication, self._id, blind=site_view.blind)
        if site_view.choices is None:
            readers = len(adjudication.inputs.sites.corpus.coverage.layers_in(doc))
            caption = f"{self._id}  ·  read by {count(readers, 'annotator') if readers else 'nobody'}"
            site_view.show_document(self._id, caption, self._what_next(), [(_BY_HAND, "muted")])

    def _what_next(self) -> str:
        progress, doc = self.progress(), self.doc
        others = progress.others_in(self._id)
        parts = [count(others[subject], noun) for subject, noun in _NOUNS.items() if others[subject]]
        if spans := int(progress.waiting[doc]) - others.total():
            parts.insert(0, count(spans, "site"))
        if parts:
            return f"Still open here: {listing(parts)}. Enter goes there."
        if progress.finished.all():
            return native("Every document is finished. Ctrl+Shift+E exports gold.")
        if progress.finished[doc]:
            return native("This document is finished. Ctrl+↓ goes to the next.")
        return native("Nothing is open here. Ctrl+Enter finishes this document.")
