"""The Adjudicate page: the queue beside the place in view."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QStackedWidget

from nerdiag.api import adjudication as jobs
from nerdiag.project.cursor import View
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.queue import place_of_site
from nerdiag_ui.pages.adjudicate.bookmark import Bookmark
from nerdiag_ui.pages.adjudicate.bulk_actions import BulkActions
from nerdiag_ui.pages.adjudicate.check_line import CheckLine
from nerdiag_ui.pages.adjudicate.decider import Decider
from nerdiag_ui.pages.adjudicate.document_view import DocumentView
from nerdiag_ui.pages.adjudicate.editor import Editor
from nerdiag_ui.pages.adjudicate.empty_queue import what_next, why_empty
from nerdiag_ui.pages.adjudicate.foot import Hints, Told
from nerdiag_ui.pages.adjudicate.key_gate import KeyGate
from nerdiag_ui.pages.adjudicate.keys import REPEATING, add_digit_keys, page_commands
from nerdiag_ui.pages.adjudicate.links import LinkView
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.progress import QueueProgress
from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.pages.adjudicate.top_bar import TopBar
from nerdiag_ui.pages.adjudicate.typed_labels import TypedLabels
from nerdiag_ui.pages.adjudicate.value_decider import ValueDecider
from nerdiag_ui.pages.adjudicate.value_view import ValueView
from nerdiag_ui.pages.adjudicate.values_switch import ValuesSwitch
from nerdiag_ui.pages.adjudicate.view_switch import ViewSwitch
from nerdiag_ui.pages.adjudicate.views import Views
from nerdiag_ui.pages.page import Page
from nerdiag_ui.project.controller import controller_of, with_manual_kinds
from nerdiag_ui.project.gold_dialog import export_gold
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.actions import Command, KeysDialog
from nerdiag_ui.widgets.parts import column, panel, row, split
from nerdiag_ui.widgets.states import EmptyState, Need
from nerdiag_ui.worker.client import Job


class AdjudicatePage(Page[jobs.FoundSites]):
    _adjudication: AdjudicationState

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controller = controller_of(context)
        self.site_view, self.told = SiteView(self.adjudication), Told()
        self.tell = self.told.say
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
        self.views = Views(*parts, self.documents)
        self.checks = CheckLine(self.controller, self.adjudication, self._show_spans, self.tell)
        self.values_switch = ValuesSwitch()
        queue = panel(column(self.views.filters, (self.navigator.list, 1), gap=4))
        foot = panel(column(self.values_switch, self.checks, gap=6))
        self._left = ViewSwitch(queue, self.documents, foot, lambda: self._commands["view"].run())
        spans = split("adjudicate", (self._left, 3), (self._right, 8))
        self.sides = Sides(self.adjudication, spans, self.site_view, self.links, self.values, self.tell)
        self.gate = KeyGate(self, self.controller, self.site_view, self.sides, self.tell)
        self.editor = Editor(
            self.site_view, self.adjudication, self.navigator.visit, partial(self.tell, warning=True)
        )
        self.decider = Decider(
            self.controller, self.adjudication, self.site_view, self.navigator, self.tell, self._lead_on
        )
        self.value_decider = ValueDecider(
            self.controller, self.adjudication, self.values, lambda: self.site_view.blind, self.tell, guard
        )
        begin = self.links.editor.begin_type, self.value_decider.begin_value
        typing = TypedLabels(self.site_view, self.editor, self.sides, self.gate.run, *begin)
        typing.watch(self, self.site_view.options, self.site_view.excerpt.view, self.navigator.list)
        self._commands = page_commands(self)
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self.content.removeWidget(self.conclusion)
        self._tally = QueueProgress(self.conclusion, partial(self.views.show, {}))
        self._top = TopBar(self._tally, self.sides, self._commands, partial(export_gold, self.controller))
        self._hints = Hints(self._commands, self._show_keys)
        self._right.addWidget(self.site_view)
        self._right.addWidget(self._nothing)
        self.content.setSpacing(6)
        self.content.addWidget(self._top)
        self.content.addWidget(self.sides, 1)
        self.content.addLayout(column(row((self.told, 1), self._tally.asides), self._hints, gap=0))

    def _connect(self) -> None:
        self.views.check_asked.connect(self.checks.open)
        self.navigator.moved.connect(self._on_moved)
        self.sides.turned.connect(self._on_moved)
        for side in (self.links, self.values):
            side.moved.connect(self._show_progress)
            side.pane.redrawn.connect(self._show_hints)
            side.pane.options.doubleClicked.connect(lambda: self._commands["confirm"].run())
        self.documents.pressed.connect(lambda name: self._commands[name].run())
        self.documents.labels.picked.connect(
            lambda place: self.gate.run(
                partial(self.sides.show_values, [place], ends_itself=True), needs_place=False
            )
        )
        self.site_view.redrawn.connect(self._show_hints)
        self.site_view.alike.asked.connect(self._commands["alike"].run)
        self.site_view.picked.connect(lambda: self.gate.run(self.decider.confirm))
        self.suggester.arrived.connect(self._on_suggestions)
        self.session.corpus_changed.connect(self.suggester.stop)
        self.session.corpus_changed.connect(lambda: self.tell("", False))
        self.session.opened.connect(self._start_afresh)
        self.session.project_changed.connect(self._on_project)
        self.controller.stepped.connect(self._on_stepped)
        self.controller.kinds_changed.connect(self._on_kinds)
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
        self.views.filters.offer(result.found)
        self.suggester.stop()
        self.suggester.refresh()
        self.checks.start()
        self.links.start()
        self.values.start()

    def state(self) -> Mapping[str, Any]:
        visit, side = self.values.visit, self.sides.side
        sides = {"links": side == "links", "values": side == "values" and not (visit and visit.to_spans)}
        return {
            **self.views.queue,
            **self.navigator.view,
            "blind": self.site_view.blind,
            "at": self.views.at,
            **sides,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        given = (state or self._bookmark.read()).items()
        view = {name: value for name, value in given if value is not None and value != ""}
        at, site = view.pop("at", None), view.pop("site", None)
        self.site_view.blind = self.controller.blind = view.pop("blind", self.site_view.blind)
        self._top.blind.setChecked(self.site_view.blind)
        disputed = view.pop("attribute_site", None)
        spans_done = not (view or site is not None or len(self.adjudication().open_sites))
        on_links = view.pop("links", spans_done) and bool(self.links.places)
        on_values = view.pop("values", spans_done and not on_links) and bool(self.values.every.places)
        reading = view.pop("reading", None)
        self.views.show(view, at)
        if reading is not None:
            self.views.show({"reading": reading}, at)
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

    def _show_spans(self, view: View) -> None:
        self.sides.show_spans()
        self.views.show(view)

    def _lead_on(self, place: Place, was_checked: bool) -> None:
        if self.values_switch.is_on and not was_checked:
            self.sides.lead_on(place)

    # Commands

    def cancel(self) -> None:
        if self.gate.halted:
            self.gate.resume()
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
        self._top.blind.setChecked(self.site_view.blind)
        self.views.follow_blind()
        if self.sides.side == "links":
            self.links.redraw()
        elif self.sides.side == "values" and self.values.pane.place:
            self.values.step(0)
        self._bookmark.move(self.state())
        self.context.refresh()

    def _show_keys(self) -> None:
        KeysDialog({"Adjudicate": self._commands.values()}, self).show()

    # Following what happens

    def _on_moved(self) -> None:
        self._left.show_side(documents=self.documents.document is not None)
        self.documents.refresh()
        if self.site_view.document is None:
            self._nothing.show_need(self._after_spans())
        self._right.setCurrentWidget(self._nothing if self.site_view.document is None else self.site_view)
        self._show_progress()

    def _after_spans(self) -> Need:
        view, parts = self.navigator.view, (self.controller, self.adjudication(), self.sides)
        if len(self.navigator.cursor):
            return what_next(*parts, view, self._show_spans, partial(self.sides.show_side, "values"))
        return why_empty(self.context, view, self._show_spans, compared=self.navigator.found is not None)

    def _after_values(self) -> Need:
        if not self.values.every.places:
            text = "You can still set any value, with V on a span."
            return Need("No attribute is in dispute", text, {"Set a value": self.values.look_around})
        everything = self.values.show_all if self.values.filter.value() else None
        return what_next(self.controller, self.adjudication(), self.sides, {}, self._show_spans, everything)

    def _show_progress(self) -> None:
        self._top.show_state(self.adjudication(), self.navigator.cursor, self.documents)
        self.checks.show_view(self.navigator.view)
        self.values_switch.show_view(self.navigator.view, disputed=bool(self.values.every.places))
        self._show_hints()
        self._bookmark.move(self.state())

    def _show_hints(self) -> None:
        self._hints.show_for(self.sides, self.site_view, self.navigator.view)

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
            self.views.show(self.navigator.view)
        elif effect.action == "merge":
            self.links.refill()
            self.views.show(self.navigator.view, self.views.at)
            self.sides.show_side(self.sides.side)
        elif effect.action == "bulk" and self.documents.document is not None and self.sides.side == "spans":
            self.links.refill()  # A step on a whole document is about every side, and turns to none.
        else:
            self.sides.follow(effect)

    def _on_kinds(self) -> None:
        if self.result is not None:
            self.navigator.found = self.result.found and with_manual_kinds(self.session, self.result.found)

    def _on_suggestions(self) -> None:
        if self.result is not None:
            self.views.follow_suggestions()

    def _start_afresh(self) -> None:
        self.gate.resume()
        self.site_view.clear()
