"""Settling and editing links and boxes, with the same keys as spans."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from nerdiag.core.errors import InputError
from nerdiag.project import actions
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.link_actions import decide_links, edit_links
from nerdiag.project.link_choices import LinkOption, link_queue, neighbouring_link
from nerdiag.project.link_rules import rules_giving
from nerdiag.project.queue import first_waiting
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.pages.adjudicate.bulk_actions import outcome_in_words
from nerdiag_ui.pages.adjudicate.link_editor import LinkEditor
from nerdiag_ui.pages.adjudicate.link_pane import LinkPane
from nerdiag_ui.pages.adjudicate.opinion_tags import ANSWERED
from nerdiag_ui.pages.adjudicate.queue_list import FLAG, ICONS
from nerdiag_ui.pages.adjudicate.rule_dialog import RuleDialog
from nerdiag_ui.pages.adjudicate.site_view import Prompt
from nerdiag_ui.project.controller import Maker, ProjectController
from nerdiag_ui.widgets.parts import column, split
from nerdiag_ui.widgets.rows import Row, Rows, Run

_NO_QUEUE = "No link is in dispute. ] and [ go through them all."


class LinkView(QWidget):
    """The queue of links and boxes, beside the one in view. That may be a detour to a link outside the queue.

    `finished` is set past the last dispute, where a key decides nothing.
    `guard` watches a dialog's first key.
    """

    moved = Signal()
    left = Signal()
    """There is nothing to show, or a visit that began at a span is over."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        blind: Callable[[], bool],
        tell: Callable[[str, bool], None],
        guard: Callable[[QDialog, str], None],
    ) -> None:
        super().__init__()
        self._controller, self._adjudication, self._tell = controller, adjudication, tell
        self._guard = guard
        self.places: list[Place] = []
        self.status = np.zeros(0, np.int64)
        self.position, self.finished = 0, False
        self._detour: Place | None = None
        self._from_span = False
        self._round: Sequence[Place] = ()
        self.list, self.pane = Rows("Links and boxes", _NO_QUEUE), LinkPane(adjudication, blind)
        self.editor = LinkEditor(self.pane, adjudication, lambda sentence: tell(sentence, True))
        self.setLayout(column(split("adjudicate-links", (self.list, 1), (self.pane, 3))))
        self.list.clicked_row.connect(self.go_to)

    @property
    def has_any(self) -> bool:
        return bool(self.places or self._detour or self._adjudication().inputs.sites.corpus.links)

    @property
    def mode(self) -> str:
        return "prompt" if self.pane.question else "link draft" if self.pane.draft else "links"

    def start(self) -> None:
        self.position, self._detour, self._from_span = 0, None, False
        for view in (self.pane.text, self.pane.options):
            view.set_labels(self._adjudication().corpus.labels)
        self.refill()

    def refill(self) -> None:
        queue = link_queue(self._adjudication())
        self.places, self.status = list(queue), np.array(list(queue.values()), np.int64)
        self.list.fill(len(self.places), self._queue_row)

    def enter(self) -> None:
        """Decisions on spans may have done away with some disputes since the last look."""
        self.refill()
        if self._from_span and self._detour:
            self.show_place(self._detour)
        else:
            waiting = first_waiting(self.status, self.position - 1)
            self.go_to(self.position if waiting is None else waiting)
        self.pane.options.setFocus()

    def end_visit(self) -> None:
        self._detour, self._from_span, self._round = None, False, ()

    def start_at(self, place: Place) -> None:
        """Have `enter` show this place, from which Esc leads back to the spans."""
        self._detour, self._from_span = place, True

    def start_round(self, places: Sequence[Place]) -> None:
        """As `start_at`, but each decision leads to the next of these places, and the last to the spans."""
        self._round = places
        self.start_at(places[0])

    def follow(self, effect: Step) -> None:
        """Keep the queue in line with a step, and show its place if it has just one."""
        adjudication = self._adjudication()
        places = [place for place in effect.places if place.subject in ("links", "regions")]
        if len(places) != 1 or places[0] not in adjudication.inputs.link_sites:
            self.refill()
        elif effect.decisions:
            self.status[self.places.index(places[0])] = adjudication.status_of(places[0])
        place = places[0] if len(places) == 1 else self.pane.place
        if place in self.places or place in adjudication.inputs.links_given(place.document):
            self.show_place(place)
        else:
            self.go_to(self.position)

    # Moving

    def step(self, by: int) -> None:
        self.go_to(self.position + (0 if self.finished or self._detour else by))

    def go_to(self, position: int) -> None:
        documents = self._adjudication().inputs.linked_documents if not self.places else []
        if self.places:
            self.position = min(max(position, 0), len(self.places) - 1)
            self.show_place(self.places[self.position], self.position)
        elif documents:
            self.show_place(DocumentLinks(self._adjudication(), documents[0]).places[0])
        else:
            self.left.emit()

    def visit_neighbour(self, by: int) -> None:
        if place := neighbouring_link(self._adjudication(), self.pane.place, by):
            self.show_place(place)

    def show_place(self, place: Place, position: int | None = None) -> None:
        if position is None and place in self.places:
            position = self.places.index(place)
        self._detour, self.finished = place if position is None else None, False
        self.position = self.position if position is None else position
        self.list.lead_with(self.position)
        self.list.viewport().update()
        self.pane.put(place, self._caption(place))
        self.moved.emit()

    def redraw(self) -> None:
        self.show_place(self.pane.place)

    def cancel(self) -> None:
        pane = self.pane
        if pane.cancel() and not (pane.is_new and not pane.draft):
            return
        if self._from_span:
            self.left.emit()
        elif self._detour:
            self.go_to(self.position)

    # Deciding

    def confirm(self) -> None:
        pane = self.pane
        if pane.question:
            pane.answer(pane.options.current)
        elif pane.draft and pane.is_new:
            self._settle(partial(edit_links, document=pane.place.document, add=pane.draft.links))
        elif pane.draft:
            self._settle(partial(decide_links, place=pane.place, links=pane.draft.links))
        else:
            self._take(pane.chosen)

    def choose(self, key: int | str) -> None:
        if self.pane.question:
            self.pane.entry.setFocus()
        elif self.pane.draft:
            self._tell("You are editing. Enter accepts your version; Esc drops it.", True)
        elif option := next((option for option in self.pane.versions if option.key == str(key)), None):
            self._take(option)

    def add(self) -> None:
        """Within a draft, one more link of this place. Otherwise a link of its own."""
        pane = self.pane
        if not pane.question:
            if not pane.draft:
                self.show_place(Place(pane.place.document, pane.place.spans, "links"))
            self.editor.add()

    def reopen(self) -> None:
        if self._adjudication().decision(self.pane.place):
            reopen = partial(actions.reopen, places=[self.pane.place])
            self._controller.take(reopen, lambda _: self._tell("Reopened.", False))

    def flag(self) -> None:
        flagged = not self._adjudication().remark(self.pane.place).flagged
        self._remark("Flagged." if flagged else "Flag removed.", flagged=flagged)

    def note(self) -> None:
        written = self._adjudication().remark(self.pane.place).note

        def answer(note: str) -> None:
            if note != written:
                self._remark("Note saved." if note else "Note removed.", note=note)

        self.pane.ask(Prompt("Note: Enter saves it", answer, text=written))

    def make_rule(self) -> None:
        pane, adjudication = self.pane, self._adjudication()

        def done(effect: Step) -> None:
            self._go_on(outcome_in_words(effect), self.position - 1)

        if answers := rules_giving(adjudication, pane.place, (pane.draft or pane.chosen).links):
            take = partial(self._controller.take, then=done, many=True)
            self._guard(dialog := RuleDialog(self._controller, adjudication, answers, [], take), "r")
            dialog.open()
        else:
            self._tell("No rule would give this version. Decide it singly, with Enter.", True)

    def _remark(self, told: str, **changes: Any) -> None:
        pane, draft, row = self.pane, self.pane.draft, self.pane.options.current

        def done(effect: Step) -> None:
            pane.draft = draft
            pane.redraw()
            pane.options.select(row)
            self._tell(told, False)

        if pane.is_new:
            self._tell("Add the link first, with Enter.", True)
        else:
            self._controller.take(partial(actions.set_remark, place=pane.place, **changes), done)

    def _take(self, option: LinkOption) -> None:
        if self.pane.is_new:
            self.cancel()
        elif not self.finished:
            self._settle(partial(option.step, place=self.pane.place))

    def _settle(self, make: Maker) -> None:
        is_new, in_turn = self.pane.is_new, self.pane.place in self._adjudication().inputs.link_sites
        try:
            make(self._adjudication())
        except InputError as unsound:
            return self._tell(str(unsound), True)

        def done(effect: Step) -> None:
            verb, _, what = effect.summary.partition(" ")
            told = f"{verb.removesuffix('e')}ed {what}."
            if in_turn and not self._from_span:
                return self._go_on(told, self.position)
            self._tell(told, False)
            waiting = (at for at in self._round if self._adjudication().status_of(at) != Status.SETTLED)
            if following := next(waiting, None):
                self.show_place(following)
            elif self._round or (is_new and self._from_span):
                self.left.emit()

        self._controller.take(make, done)

    def _go_on(self, told: str, after: int) -> None:
        if (waiting := first_waiting(self.status, after)) is not None:
            self.go_to(waiting)
        elif self.pane.place in self._adjudication().inputs.link_sites:
            self.finished = True
            told += " That was the last dispute about a link or a box. K goes back to it."
        self._tell(told, False)

    # Showing

    def title(self) -> str:
        remarks = self._adjudication().ledger.remarks.items()
        flagged = sum(remark.flagged for place, remark in remarks if place.subject in ("links", "regions"))
        counts = f" ({len(self.places):,}{f', {flagged:,} flagged' if flagged else ''})"
        return "Links and boxes" + counts * bool(self.places)

    def _caption(self, place: Place) -> str:
        adjudication, here = self._adjudication(), DocumentLinks(self._adjudication(), place.document)
        site, made = adjudication.inputs.link_sites.get(place), adjudication.decision(place)
        given = {0: "given by nobody", 1: "one annotator"}.get(len(here.given.get(place, ())), "unanimous")
        parts = [place.document, f"kind: {site.kind}" if site else given if place.links else "a new link"]
        if made:
            parts.append(
                "changed since you decided"
                if made.changed
                else "settled by a rule"
                if made.rule
                else "settled"
            )
        gone = here.candidates(place) and not here.standing(place)
        if gone or (site and not made and self.status[self.position] == Status.SETTLED):
            parts.append("its span is no longer in gold")
        remark = adjudication.remark(place)
        parts += ["flagged"] * remark.flagged + [f"Note: {' '.join(remark.note.split())}"] * bool(remark.note)
        way_back = "the span" if self._from_span else "the queue" * bool(self._detour and self.places)
        return "  ·  ".join(parts + [f"Esc returns to {way_back}"] * bool(way_back))

    def _queue_row(self, position: int) -> Row:
        inputs, place = self._adjudication().inputs, self.places[position]
        words = " · ".join(span.text_in(inputs.text(place.document)) for span in place.spans)
        status = Status(self.status[position])
        shown = Run(words, "muted" if status == Status.SETTLED else "text")
        remark = self._adjudication().remark(place)
        return Row([ICONS[status], shown], [FLAG] * remark.flagged + [ANSWERED] * bool(remark.opinions))
