"""Settling disputes about links and boxes, with the same keys as spans."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.core.wording import listing
from nerdiag.project import actions
from nerdiag.project.link_choices import LinkOption, link_options, link_statuses
from nerdiag.project.queue import first_waiting
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.reports.content.links import versions_in_words
from nerdiag_ui.pages.adjudicate.queue_list import FLAG, ICONS
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.parts import Elided, column, panel, split
from nerdiag_ui.widgets.rows import Row, Rows, Run
from nerdiag_ui.widgets.text_view.lanes import SparseLane, lanes_of
from nerdiag_ui.widgets.text_view.view import TextView

_OPTIONS_SHOWN = 5


class LinkView(QWidget):
    """The list of disputed links and boxes, beside the one in view.

    `finished` is set past the last dispute, where a key decides nothing.
    """

    moved = Signal()

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        blind: Callable[[], bool],
        tell: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._controller, self._adjudication, self._blind, self._tell = controller, adjudication, blind, tell
        self.places: list[Place] = []
        self.status = np.zeros(0, np.int64)
        self.position, self.finished = 0, False
        self._options: list[LinkOption] = []
        self.list, self.options, self.text = (
            Rows("Disputed links and boxes"),
            Rows("Link versions"),
            TextView(),
        )
        self._caption = Elided("", "muted")
        self.options.fit(_OPTIONS_SHOWN)
        right = panel(column(self._caption, (self.text, 1), self.options, gap=8))
        self.setLayout(column(split("adjudicate-links", (self.list, 1), (right, 3))))
        self.list.clicked_row.connect(self.go_to)

    def start(self) -> None:
        self.places, self.position = list(self._adjudication().inputs.link_sites), 0
        self.text.set_labels(self._adjudication().corpus.labels)
        self.status = np.zeros(len(self.places), np.int64)
        self.list.fill(len(self.places), self._queue_row)

    def enter(self) -> None:
        """Decisions on spans may have done away with some disputes since the last look."""
        self.status[:] = link_statuses(self._adjudication())
        waiting = first_waiting(self.status, self.position - 1)
        self.go_to(self.position if waiting is None else waiting)
        self.options.setFocus()

    def follow(self, place: Place) -> None:
        if place in self._adjudication().inputs.link_sites:
            position = self.places.index(place)
            self.status[position] = self._adjudication().status_of(place)
            self.go_to(position)

    def step(self, by: int) -> None:
        self.go_to(self.position + (0 if self.finished else by))

    def go_to(self, position: int) -> None:
        self.position, self.finished = min(max(position, 0), len(self.places) - 1), False
        self.list.lead_with(self.position)
        self.list.viewport().update()
        self._show()
        self.moved.emit()

    # Deciding

    def step_cursor(self, by: int) -> None:
        self.options.select(min(max(self.options.current + by, 0), len(self.options) - 1))

    def confirm(self) -> None:
        self._take(self._options[self.options.current])

    def choose(self, key: int | str) -> None:
        if option := next((option for option in self._options if option.key == str(key)), None):
            self._take(option)

    def reopen(self) -> None:
        if self._adjudication().decision(place := self.places[self.position]):
            self._controller.take(partial(actions.reopen, places=[place]))

    def flag(self) -> None:
        """Merging a colleague's copy flags its conflicts here too."""
        place = self.places[self.position]
        flagged = not self._adjudication().remark(place).flagged
        told = "Flagged." if flagged else "Flag removed."
        self._controller.take(
            partial(actions.set_remark, place=place, flagged=flagged), lambda _: self._tell(told)
        )

    def title(self) -> str:
        remarks, disputed = (
            self._adjudication().ledger.remarks.items(),
            self._adjudication().inputs.link_sites,
        )
        flagged = sum(
            remark.flagged for place, remark in remarks if place.subject != "spans" and place in disputed
        )
        return f"Links and boxes ({len(self.places):,}{f', {flagged:,} flagged' if flagged else ''})"

    def _take(self, option: LinkOption) -> None:
        if not self.finished:
            self._controller.take(partial(option.step, place=self.places[self.position]), self._move_on)

    def _move_on(self, effect: Step) -> None:
        waiting = first_waiting(self.status, self.position)
        if waiting is None:
            self.finished = True
            self._tell("That was the last dispute about a link or a box. K goes back to it.")
        else:
            self._tell(f"{effect.summary.replace('Decide', 'Decided', 1)}.")
            self.go_to(waiting)

    # Showing

    def _show(self) -> None:
        adjudication, place = self._adjudication(), self.places[self.position]
        site, corpus, made = (
            adjudication.inputs.link_sites[place],
            adjudication.inputs.sites.corpus,
            adjudication.decision(place),
        )
        document = corpus.documents[site.doc]
        # Only the links in dispute, which would be lost among the others.
        lanes = [replace(lane, links=site.links.get(lane.name, ())) for lane in lanes_of(corpus, site.doc)]
        if self._blind():
            random.shuffle(lanes)
            lanes = [replace(lane, name=f"hidden {number}") for number, lane in enumerate(lanes, 1)]
        lanes += [SparseLane("decided", made.spans, (), apart=True, links=made.links)] if made else []
        self.text.show_text(document.text, lanes, document.meta)
        self.text.highlight(*site.extent)
        gone = not made and self.status[self.position] == Status.SETTLED
        state = "its span is no longer in gold" if gone else Status(self.status[self.position]).name.lower()
        remark = adjudication.remark(place)
        remarks = ["flagged", " ".join(remark.note.split())] if remark.flagged else []
        self._caption.setText(
            "  ·  ".join(filter(None, [document.id, f"kind: {site.kind}", state, *remarks]))
        )
        self._options = link_options(site, versions_in_words(site, document.text))
        decided = [n for n, option in enumerate(self._options) if option.is_decided(adjudication, place)]
        most_given = max(range(len(self._options)), key=lambda number: len(self._options[number].names))
        self.options.fill(
            len(self._options), partial(self._option_row, decided[:1]), [*decided, most_given][0]
        )

    def _option_row(self, decided: list[int], number: int) -> Row:
        option, everyone = self._options[number], sum(len(other.names) for other in self._options)
        who = (
            f"{len(option.names)} of {everyone}"
            if self._blind() and option.names
            else listing(option.names, 3)
        )
        tags = [Run("decided", "good")] * (number in decided)
        words = Run(option.words, "words" if option.names and option.sources else "muted")
        return Row([Run(option.key, "key"), words], [*tags, Run(who, "muted")])

    def _queue_row(self, position: int) -> Row:
        inputs, place = self._adjudication().inputs, self.places[position]
        words = " · ".join(span.text_in(inputs.text(place.document)) for span in place.spans)
        status = Status(self.status[position])
        shown = Run(words, "muted" if status == Status.SETTLED else "text")
        return Row([ICONS[status], shown], [FLAG] * self._adjudication().remark(place).flagged)
