"""The Adjudicate page: the queue beside the place in view."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QStackedWidget

from nerdiag.api import adjudication as jobs
from nerdiag.corpus.span import Span
from nerdiag.project.cursor import MODEL_ORDERS, View
from nerdiag.project.records import Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.queue import place_of_site
from nerdiag_ui.pages.adjudicate.bookmark import Bookmark
from nerdiag_ui.pages.adjudicate.bulk_actions import BulkActions
from nerdiag_ui.pages.adjudicate.check_line import CheckLine
from nerdiag_ui.pages.adjudicate.decider import Decider
from nerdiag_ui.pages.adjudicate.document_view import DocumentView
from nerdiag_ui.pages.adjudicate.editor import Editor
from nerdiag_ui.pages.adjudicate.empty_queue import what_next, why_empty
from nerdiag_ui.pages.adjudicate.filters import Filters
from nerdiag_ui.pages.adjudicate.keys import REPEATING, Hints, Run, add_digit_keys, page_commands
from nerdiag_ui.pages.adjudicate.links import LinkView
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.progress import QueueProgress
from nerdiag_ui.pages.adjudicate.sides import EDITING, Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.pages.adjudicate.top_bar import TopBar
from nerdiag_ui.pages.adjudicate.type_ahead import TypeAhead
from nerdiag_ui.pages.adjudicate.typed_labels import TypedLabels
from nerdiag_ui.pages.adjudicate.value_decider import ValueDecider
from nerdiag_ui.pages.adjudicate.value_view import ValueView
from nerdiag_ui.pages.adjudicate.view_switch import ViewSwitch
from nerdiag_ui.pages.page import Page
from nerdiag_ui.project.controller import controller_of, with_manual_kinds
from nerdiag_ui.project.gold_dialog import export_gold
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.actions import Command, KeysDialog
from nerdiag_ui.widgets.parts import Elided, column, panel, row, set_look, split, tooltip
from nerdiag_ui.widgets.states import EmptyState, Need
from nerdiag_ui.worker.client import Job

_HALTED = "That was not saved, so the keys are paused. Press Esc to carry on."
_NAMING = ("annotator", "pair")


class AdjudicatePage(Page[jobs.FoundSites]):
    _adjudication: AdjudicationState

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controller = controller_of(context)
        self.site_view, self.filters = SiteView(self.adjudication), Filters()
        self.suggester, self._bookmark = Suggester(self.controller, self), Bookmark(self.session, self)
        self.navigator = Navigator(self.adjudication, self.site_view, self.suggester)
        parts = self.controller, self.adjudication, self.site_view, self.navigator, self.suggester, self.tell

        def guard(dialog: QDialog, key: str) -> None:
            typing.guard(dialog, key)

        self.documents, self.bulk_actions = DocumentView(*parts, guard), BulkActions(*parts, guard)
        self.links = LinkView(
            self.controller, self.adjudication, lambda: self.site_view.blind, self.tell, guard
        )
        self.values = ValueView(self.adjudication, lambda: self.site_view.blind, self._after_values)
        self._nothing, self._right = EmptyState(), QStackedWidget()
        queue = panel(column(self.filters, (self.navigator.list, 1), gap=4))
        self._views = ViewSwitch(queue, self.documents, lambda: self._commands["view"].run())
        spans = split("adjudicate", (self._views, 1), (self._right, 3))
        self.sides = Sides(self.adjudication, spans, self.site_view, self.links, self.values, self.tell)
        self.editor = Editor(
            self.site_view, self.adjudication, self.navigator.visit, partial(self.tell, warning=True)
        )
        self.decider = Decider(
            self.controller, self.adjudication, self.site_view, self.navigator, self.tell, self.sides.lead_on
        )
        self.value_decider = ValueDecider(
            self.controller, self.adjudication, self.values, lambda: self.site_view.blind, self.tell, guard
        )
        begin = self.links.editor.begin_type, self.value_decider.begin_value
        typing = TypedLabels(self.site_view, self.editor, self.sides, self.on_key, *begin)
        typing.watch(self, self.site_view.options, self.site_view.excerpt.view, self.navigator.list)
        self.checks = CheckLine(self.controller, self.adjudication, self._show_spans, self.tell)
        self._commands = page_commands(self)
        self._halted = self._awaits_order = False
        self._at: tuple[str, int, int] | None = None
        self._queue_view: View = {}
        self._type_ahead = TypeAhead(self)
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self.told = Elided("", "muted")
        self.content.removeWidget(self.conclusion)
        self._tally = QueueProgress(self.conclusion, partial(self.show_view, {}))
        self._top = TopBar(self._tally, self.sides, self._commands, partial(export_gold, self.controller))
        self._hints = Hints(self._commands, self._show_keys)
        self._right.addWidget(self.site_view)
        self._right.addWidget(self._nothing)
        self.content.setSpacing(6)
        self.content.addWidget(self._top)
        self.content.addWidget(self.sides, 1)
        self.content.addLayout(row((self.told, 1), self._tally.asides))
        self.content.addWidget(self._hints)
        self.content.addWidget(self.checks)

    def _connect(self) -> None:
        self.filters.changed.connect(self.show_view)
        self.navigator.moved.connect(self._on_moved)
        self.sides.turned.connect(self._on_moved)
        for side in (self.links, self.values):
            side.moved.connect(self._show_progress)
            side.pane.redrawn.connect(self._show_hints)
            side.pane.options.doubleClicked.connect(lambda: self._commands["confirm"].run())
        self.documents.pressed.connect(lambda name: self._commands[name].run())
        self.documents.labels.picked.connect(
            lambda place: self.on_key(
                partial(self.sides.show_values, [place], ends_itself=True), needs_place=False
            )
        )
        self.site_view.redrawn.connect(self._show_hints)
        self.site_view.alike.asked.connect(self._commands["alike"].run)
        self.site_view.picked.connect(lambda: self.on_key(self.decider.confirm))
        self.site_view.excerpt.span_clicked.connect(self._on_span_clicked)
        self.suggester.arrived.connect(self._on_suggestions)
        self.session.corpus_changed.connect(self.suggester.stop)
        self.session.corpus_changed.connect(lambda: self.tell("", False))
        self.session.opened.connect(self._start_afresh)
        self.session.project_changed.connect(self._on_project)
        self.controller.stepped.connect(self._on_stepped)
        self.controller.kinds_changed.connect(self._on_kinds)
        self.controller.refused.connect(self._halt)
        self.controller.creating.connect(self._type_ahead.hold)
        self.controller.created.connect(lambda made: self._type_ahead.release(made and not self._halted))
        add_digit_keys(self, self)

    def adjudication(self) -> AdjudicationState:
        """The one that the queue was made from. A slow step replaces the project's while the page paints."""
        return self._adjudication

    # The page

    def work(self) -> Job[jobs.FoundSites]:
        return partial(jobs.find_sites, self.controller.session.inputs)

    def present(self, result: jobs.FoundSites) -> None:
        self._adjudication = self.controller.state_of(result.inputs)
        for view in (self.site_view.excerpt.view, self.site_view.options, self.navigator.list):
            view.set_labels(self.adjudication().corpus.labels)
        for action in self.actions():
            action.setAutoRepeat(action.shortcut().toString().split("+")[-1] in REPEATING)
        self.documents.start()
        self._on_kinds()
        self.filters.offer(result.found)
        self.suggester.stop()
        self.suggester.refresh()
        self.checks.start()
        self.links.start()
        self.values.start()

    def state(self) -> Mapping[str, Any]:
        visit, side = self.values.visit, self.sides.side
        sides = {"links": side == "links", "values": side == "values" and not (visit and visit.to_spans)}
        return {
            **self._queue_view,
            **self.navigator.view,
            "blind": self.site_view.blind,
            "at": self._at,
            **sides,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        given = (state or self._bookmark.read()).items()
        view = {name: value for name, value in given if value is not None and value != ""}
        at, site = view.pop("at", None), view.pop("site", None)
        self.site_view.blind = self.controller.blind = view.pop("blind", self.site_view.blind)
        disputed = view.pop("attribute_site", None)
        spans_done = not (view or site is not None or len(self.adjudication().open_sites))
        on_links = view.pop("links", spans_done) and bool(self.links.places)
        on_values = view.pop("values", spans_done and not on_links) and bool(self.values.every.places)
        reading = view.pop("reading", None)
        self.show_view(view, at)
        if reading is not None:
            self.show_view({"reading": reading}, at)
        self.sides.show_side(
            "values" if on_values or disputed is not None else "links" if on_links else "spans"
        )
        if disputed is not None and (found := self.navigator.found):
            self.values.seek(place_of_site(self.adjudication(), found.attributes.sites[disputed]))
        if site is not None:
            self.navigator.seek(self.adjudication().inputs.site_place(site))

    def commands(self) -> Sequence[Command]:
        return list(self._commands.values())

    def leave(self) -> None:
        super().leave()
        self._bookmark.write()

    def show_view(self, view: View, at: Sequence[Any] | None = None) -> None:
        """A queue, or with `reading` a document."""
        if "reading" in view:
            self._awaits_order = False
            self.documents.open(view["reading"], at)
        else:
            self._show_queue(view, at)
        self.site_view.options.setFocus()
        self.context.refresh()

    def _show_queue(self, view: View, at: Sequence[Any] | None) -> None:
        navigator, blind = self.navigator, self.site_view.blind
        if "check" in view:
            self.filters.show_view(navigator.view, blind=blind)
            return self.checks.open(view["check"])
        navigator.set_view({name: value for name, value in view.items() if not (blind and name in _NAMING)})
        self._awaits_order = view.get("order") in MODEL_ORDERS and self.suggester.latest is None
        if self._awaits_order:
            self.suggester.resume()
            self.tell("The queue will be put in order once the suggestions are ready.", False)
        self._queue_view = navigator.view
        self.filters.show_view(navigator.view, blind=blind)
        self._top.blind.setChecked(blind)
        position = navigator.cursor.position_at(self.adjudication(), *at) if at else None
        navigator.go_to(navigator.cursor.resume_at(position))

    def _show_spans(self, view: View) -> None:
        self.sides.show_spans()
        self.show_view(view)

    # Commands

    def on_key(
        self, spans: Run, links: Run | None = None, values: Run | None = None, *, needs_place: bool = True
    ) -> None:
        """Run what a key does on the side in view, unless the keys are paused."""
        if self.result is None or self._halted or self.controller.busy:
            return
        on_spans = spans if self.site_view.choices or not needs_place else None
        if run := {"spans": on_spans, "links": links, "values": values}[self.sides.side]:
            run()

    def switch_view(self) -> None:
        """From the queue to the document of the place in view, or back. The place stays, if it can."""
        choices = self.site_view.choices
        if self.site_view.draft or self.site_view.prompt:
            return self.tell(EDITING, True)
        at = (choices.place.document, choices.place.start, choices.place.end) if choices else None
        is_queue = self.documents.document is None
        self.show_view({"reading": self.site_view.document} if is_queue else self._queue_view, at)
        if choices and is_queue:
            self.navigator.seek(choices.place)

    def cancel(self) -> None:
        if self._halted:
            self._halted = False
            self.tell("", False)
        elif self.sides.side == "links":
            self.links.cancel()
        elif self.sides.side == "values":
            self.value_decider.cancel()
        elif self.site_view.prompt or (
            self.site_view.draft and self.site_view.choices and not self.site_view.choices.is_new
        ):
            self.site_view.cancel()
        elif self.navigator.detour and self.documents.document is not None:
            self.navigator.move_on()
        elif self.navigator.detour:
            self.navigator.step(0)

    def toggle_blind(self) -> None:
        self.site_view.blind = self.controller.blind = not self.site_view.blind
        self.tell("", False)
        if any(name in self.navigator.view for name in _NAMING):
            self.show_view(self.navigator.view, self._at)
        self._top.blind.setChecked(self.site_view.blind)
        self.filters.show_view(self._queue_view, blind=self.site_view.blind)
        self.documents.refresh()
        self.site_view.redraw()
        if self.sides.side == "links":
            self.links.redraw()
        elif self.sides.side == "values" and self.values.pane.place:
            self.values.step(0)
        self._bookmark.move(self.state())
        self.context.refresh()

    def tell(self, sentence: str, warning: bool) -> None:
        """What the last key did, in the line under the queue."""
        self.told.setText("⚠ " * warning + sentence)
        self.told.setToolTip(tooltip(sentence))
        if self.told.property("look") != (look := "warning" if warning else "muted"):
            set_look(self.told, look)

    def _show_keys(self) -> None:
        KeysDialog({"Adjudicate": self._commands.values()}, self).show()

    # Following what happens

    def _on_moved(self) -> None:
        cursor, adjudication = self.navigator.cursor, self.adjudication()
        reading = self.documents.document is not None
        is_at_entry = len(cursor) and (self.site_view.choices or not reading)
        place = cursor.queue.place(adjudication, cursor.position) if is_at_entry else None
        self._at = (place.document, place.start, place.end) if place else None
        self._views.show_side(documents=reading)
        self.documents.refresh()
        if self.site_view.document is None:
            self._nothing.show_need(
                what_next(
                    self.controller,
                    adjudication,
                    cursor.view,
                    self.show_view,
                    partial(self.sides.show_side, "links"),
                    self.values.waiting,
                    partial(self.sides.show_side, "values"),
                )
                if len(cursor)
                else why_empty(
                    self.context, cursor.view, self.show_view, compared=self.navigator.found is not None
                )
            )
        self._right.setCurrentWidget(self._nothing if self.site_view.document is None else self.site_view)
        self._show_progress()

    def _after_values(self) -> Need:
        if not self.values.every.places:
            text = "You can still set any value, with V on a span."
            return Need("No attribute is in dispute", text, {"Set a value": self.values.look_around})

        everything = self.values.show_all if self.values.filter.value() else None
        return what_next(
            self.controller,
            self.adjudication(),
            {},
            self._show_spans,
            partial(self.sides.show_side, "links"),
            self.values.waiting,
            everything,
        )

    def _show_progress(self) -> None:
        self._top.show_state(self.adjudication(), self.navigator.cursor, self.documents)
        self.checks.show_view(self.navigator.view)
        self._show_hints()
        self._bookmark.move(self.state())

    def _show_hints(self) -> None:
        site_view, side, view = self.site_view, self.sides.side, self.navigator.view
        if side != "spans":
            mode = self.links.mode if side == "links" else "prompt" if self.values.pane.answer else "values"
        elif site_view.prompt or site_view.draft:
            mode = "prompt" if site_view.prompt else "draft"
        elif view.get("sample") == "sites":
            mode = "check"
        elif "reading" in view:
            mode = "reading" if site_view.choices else "read"
        else:
            mode = "proposals" if "proposals" in view else "sites"
        self._hints.show_mode(mode)

    def _on_span_clicked(self, span: Span) -> None:
        choices, document = self.site_view.choices, self.site_view.document
        if document is None or self.site_view.draft or self.controller.busy:
            return
        if own := [n for n, option in enumerate(choices.options if choices else ()) if span in option.spans]:
            self.site_view.options.select(own[0])
        else:
            go_to = self.navigator.visit if self.documents.document is None else self.navigator.seek
            go_to(self.adjudication().place_holding(document, span))

    def _on_project(self) -> None:
        if self.session.project:
            self._adjudication = self.session.project.adjudication

    def _on_stepped(self, effect: Step) -> None:
        if self.result is None:
            return
        self.documents.follow(effect)
        self.navigator.cursor.follow(self.adjudication(), effect)
        if len(effect.places) == 1:
            self.navigator.list.redraw_row(
                self.navigator.cursor.position_of(self.adjudication(), effect.places[0])
            )
        else:
            self.navigator.list.viewport().update()
        self.values.follow(effect)
        if effect.samples or any(place.subject != "attribute" for place in effect.decisions):
            self.suggester.pause.start()
        if effect.samples and "sample" in self.navigator.view:
            self.show_view(self.navigator.view)
        elif effect.action == "merge":
            self.links.refill()
            self.show_view(self.navigator.view, self._at)
            self.sides.show_side(self.sides.side)
        elif effect.action == "bulk" and self.documents.document is not None and self.sides.side == "spans":
            self.links.refill()  # A step on a whole document is about every side, and turns to none.
        else:
            self.sides.follow(effect)

    def _on_kinds(self) -> None:
        if self.result is not None:
            self.navigator.found = self.result.found and with_manual_kinds(self.session, self.result.found)

    def _on_suggestions(self) -> None:
        choices = self.site_view.choices
        if self.result is None or choices is None or self.controller.busy:
            return
        if self._awaits_order:
            self._awaits_order = False
            self.navigator.reorder()
            first = MODEL_ORDERS[self.navigator.view["order"]]
            self.tell(f"The {first} sites now come first, after this one.", False)
        else:
            self.navigator.rerank()
        if all(option.confidence is None for option in choices.options) and not self.site_view.prompt:
            self.navigator.add_suggestion(choices, move=False)
            self.site_view.redraw()

    def _halt(self) -> None:
        """Keys already on their way were meant for later sites, and must not land on this one."""
        self._halted = self.isVisible()
        if self._halted:
            self.tell(_HALTED, True)

    def _start_afresh(self) -> None:
        self._halted = False
        self.site_view.clear()
        self.tell("", False)
