"""Settling disputes about links and boxes, with the same keys as spans."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from PySide6.QtCore import Signal

from nerdiag.adjudication import actions
from nerdiag.adjudication.linking import decide_links, decide_regions, open_link_places
from nerdiag.adjudication.records import Place, Step
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.wording import listing
from nerdiag.disputes.links import LinkSite
from nerdiag.reports.model import Column
from nerdiag_ui.project.desk import Desk
from nerdiag_ui.widgets.link_browser import LinkBrowser
from nerdiag_ui.widgets.parts import Clickable, Elided, label, row
from nerdiag_ui.widgets.text_view.lanes import Lane


class LinkStage(LinkBrowser):
    columns = (*LinkBrowser.columns, Column("status", "Status"))
    changed = Signal()

    def __init__(self, desk: Desk, bench: Callable[[], Workbench], blind: Callable[[], bool]) -> None:
        super().__init__(desk.context.tasks)
        self._desk, self._bench, self._blind = desk, bench, blind
        self._places: list[Place] = []
        self._frame = pd.DataFrame()
        self._options: list[Sequence[str]] = []
        self.waiting: list[int] = []

    def start(self, frame: pd.DataFrame) -> None:
        self._places, self._frame = list(self._bench().inputs.link_sites), frame
        self.fill(self._bench().inputs.link_disputes, self._with_status())
        self._go_on(-1)

    def follow(self, effect: Step) -> None:
        """Show the new state, at the dispute that the step was about if it was about one."""
        if self._places:
            current = next(
                (self._places.index(p) for p in effect.places if p in self._places), self.table.current_row()
            )
            self.table.set_frame(self._with_status(), self.columns)
            self.table.select_row(current)
            self.show_site(current)
            self.changed.emit()

    def choose(self, digit: int) -> None:
        """0 is no link or no box."""
        if digit <= len(self._options):
            self._take(self._options[digit - 1][:1] if digit else [])

    def keep_all(self) -> None:
        self._take([names[0] for names in self._options])

    def reopen(self) -> None:
        if (number := self.table.current_row()) >= 0 and self._bench().decision(
            place := self._places[number]
        ):
            self._desk.take(lambda bench: actions.reopen(bench, [place]))

    def lanes(self, site: LinkSite, given: list[Lane]) -> list[Lane]:
        given = super().lanes(site, given)
        if self._blind():
            random.shuffle(given)
            given = [replace(lane, name=f"hidden {number}") for number, lane in enumerate(given, 1)]
        made = self._bench().decision(self._places[self.table.current_row()])
        return [*given, Lane("decided", made.spans, apart=True, links=made.links)] if made else given

    def list_versions(self, versions: Mapping[str, Sequence[str]]) -> None:
        listed = [(words, names) for words, names in sorted(versions.items()) if not words.startswith("no ")]
        nobody = next((names for words, names in versions.items() if words.startswith("no ")), [])
        self._options = [names for _, names in listed]
        rows = [
            (str(digit), words, names, partial(self.choose, digit))
            for digit, (words, names) in enumerate(listed, 1)
        ]
        rows.append(("0", "none", nobody, partial(self.choose, 0)))
        rows += [("A", "all of them", [], partial(self.keep_all))] if len(listed) > 1 else []
        for key, words, names, run in rows:
            who = Elided("" if self._blind() else listing(names, 3), "muted")
            self.versions.addWidget(
                Clickable(
                    f"Choose {key}",
                    row(label(key, "strong"), (Elided(words), 4), (who, 1), gap=12, margin=4),
                    run,
                    "row",
                )
            )

    def _take(self, names: Sequence[str]) -> None:
        if (number := self.table.current_row()) < 0:
            return
        place = self._places[number]
        site = self._bench().inputs.link_sites[place]

        def make(bench: Workbench) -> Step:
            if place.subject == "links":
                return decide_links(bench, place, (link for name in names for link in site.links[name]))
            return decide_regions(
                bench, place, dict.fromkeys(box for name in names for box in site.spans[name][0].regions)
            )

        self._desk.take(make, lambda effect: self._go_on(number))

    def _go_on(self, after: int) -> None:
        if self.waiting:
            self.table.select_row(
                next((number for number in self.waiting if number > after), self.waiting[0])
            )

    def _with_status(self) -> pd.DataFrame:
        bench, statuses = self._bench(), []
        undecided = set(open_link_places(bench))
        for place in self._places:
            made = bench.decision(place)
            statuses.append(
                ("changed" if made.changed else "settled")
                if made
                else "open"
                if place in undecided
                else "span removed"
            )
        self.waiting = [number for number, status in enumerate(statuses) if status in ("open", "changed")]
        return self._frame.assign(status=statuses)
