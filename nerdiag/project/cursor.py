"""The queue that a set of filters stands for, and the adjudicator's position in it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nerdiag.analyses.disagreements.analysis import Disagreements
from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.corpus.arrays import Ints
from nerdiag.project.queue import Queue, first_waiting, fixes_at, proposal_queue, sample_queue, site_queue
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.suggestions import SiteSuggestions

SITE_FILTERS = ("kind", "surface", "label", "label_pair", "annotator", "pair", "pattern", "document", "text")
View = Mapping[str, Any]
"""What a queue holds: any of SITE_FILTERS, `status` and `order`; or `sample`, what a check is drawn from;
or `proposals`, with their `title`; or `reading`, the id of the document that is being read."""

MODEL_ORDERS = {"most-useful": "most useful", "least-certain": "least certain"}
"""The orders that need the suggestions, and the sites that each puts first."""

# Someone who lists these wants to see each in turn, although none of them is waiting for a decision.
_TAKEN_IN_TURN = ("deferred", "flagged", "answered", "settled")
# Characters searched on each side for the next place in the text.
_NEIGHBOURHOOD = 3000


def _queue_for(
    view: View,
    adjudication: AdjudicationState,
    found: Disagreements | None,
    suggestions: SiteSuggestions | None,
) -> Queue:
    if "reading" in view:
        return Queue(adjudication.inputs.sites_in(view["reading"]))
    if "proposals" in view:
        return proposal_queue(adjudication, view["proposals"])
    if "sample" in view:
        return sample_queue(adjudication, view["sample"])
    filters = {name: view[name] for name in SITE_FILTERS if name in view}
    return site_queue(
        adjudication,
        found.select(**filters) if found and filters else None,
        status=view.get("status", "all"),
        order=view.get("order", "document"),
        suggestions=suggestions,
        patterns=found.sites["pattern"].tolist() if found else None,
    )


def _valid_view(view: View, found: Disagreements | None) -> dict[str, Any]:
    """The view without its filters on a label, a name or a pattern that is no longer there."""
    kept = dict(view)
    for name in set(view) & set(SITE_FILTERS):
        try:
            if found is None:
                del kept[name]
            else:
                found.select(**{name: view[name]})
        except InputError:
            del kept[name]
    return kept


class QueueCursor:
    """A position in the queue of a view. It starts at the first entry that waits for a decision.

    The queue keeps its entries, however many get settled. Only `rerank` and `resume_at` change their order.
    """

    def __init__(
        self,
        adjudication: AdjudicationState,
        view: View,
        found: Disagreements | None,
        suggestions: SiteSuggestions | None,
    ) -> None:
        self.view = _valid_view(view, found)
        if self.view.get("sample") not in adjudication.ledger.samples:
            self.view.pop("sample", None)
        self.queue = queue = _queue_for(self.view, adjudication, found, suggestions)
        self._positions = {place: len(queue.sites) + index for index, place in enumerate(queue.places)}
        self._place_status = np.array(
            [queue.status_of(adjudication, place) for place in queue.places], np.int8
        )
        self.position = first_waiting(self.statuses(adjudication), -1) or 0

    def __len__(self) -> int:
        return len(self.queue)

    def statuses(self, adjudication: AdjudicationState) -> Ints:
        return np.concatenate((adjudication.status[self.queue.sites], self._place_status))

    def status_at(self, adjudication: AdjudicationState, position: int) -> Status:
        sites = self.queue.sites
        return Status(
            adjudication.status[sites[position]]
            if position < len(sites)
            else self._place_status[position - len(sites)]
        )

    def follow(self, adjudication: AdjudicationState, effect: Step) -> None:
        """Keep the statuses in line with a step that was just taken."""
        for place in effect.places if self._positions else ():
            if (position := self._positions.get(place)) is not None:
                self._place_status[position - len(self.queue.sites)] = self.queue.status_of(
                    adjudication, place
                )

    def rerank(self, adjudication: AdjudicationState, suggestions: SiteSuggestions) -> None:
        """If the most useful come first, sort the open sites that are still ahead. No other entry moves."""
        if self.view.get("order") == "most-useful":
            sites = self.queue.sites.copy()
            ahead = np.flatnonzero(adjudication.status[sites] == Status.OPEN)
            ahead = ahead[ahead > self.position]
            sites[ahead] = sites[ahead][np.lexsort((sites[ahead], -suggestions.usefulness[sites[ahead]]))]
            self.queue = replace(self.queue, sites=sites)

    def resume_at(self, position: int | None) -> int:
        """Where to go on with an entry. It moves up, if going to it would skip more useful ones."""
        if position is None:
            return self.position
        if self.view.get("order") == "most-useful" and self.position < position < len(self.queue.sites):
            sites, jumped = self.queue.sites.copy(), slice(self.position, position + 1)
            sites[jumped] = np.roll(sites[jumped], 1)
            self.queue = replace(self.queue, sites=sites)
            return self.position
        return position

    def advance(self, adjudication: AdjudicationState, *, stay: bool, reviewing: bool) -> bool:
        """Move on after a step, and say whether there was anywhere to go.

        That is the next entry that waits, going round at the end. With `stay`, the present one will do.
        Someone who is `reviewing` decisions goes on to the very next entry once none waits.
        """
        in_turn = self.view.get("status") in _TAKEN_IN_TURN
        waiting = None if in_turn else first_waiting(self.statuses(adjudication), self.position - stay)
        if waiting is not None:
            self.position = waiting
        elif (in_turn or reviewing) and not stay and self.position + 1 < len(self):
            self.position += 1
        else:
            return in_turn and stay and len(self) > 0
        return True

    def open_fixes(self, adjudication: AdjudicationState) -> tuple[dict[Place, Proposal], int]:
        """The first proposed fix at each open place, and the number of open places that have none."""
        places, fixes = self.queue.places, dict[Place, Proposal]()
        waiting = [places[n] for n in np.flatnonzero(self._place_status == Status.OPEN).tolist()]
        for place in (place for place in waiting if not adjudication.is_finished(place)):
            for proposal in fixes_at(adjudication, place, self.queue.proposals[place]):
                fixes.setdefault(place, proposal)
        return fixes, len(waiting) - len(fixes)

    def position_of(self, adjudication: AdjudicationState, place: Place) -> int | None:
        if place in self._positions:
            return self._positions[place]
        site = adjudication.inputs.site_of(place)
        return None if site is None else next(iter(np.flatnonzero(self.queue.sites == site).tolist()), None)

    def position_at(self, adjudication: AdjudicationState, document: str, start: int, end: int) -> int | None:
        """The entry with these offsets, else a site that overlaps them. Offsets outlast a restart."""
        for place, position in self._positions.items():
            if place.document == document and (place.start, place.end) == (start, end):
                return position
        sites, own = adjudication.inputs.sites, self.queue.sites
        inside = sites.doc[own] == adjudication.corpus.document_index.get(document, -1)
        first, last = sites.start[own], sites.end[own]
        for match in ((first == start) & (last == end), (first < end) & (last > start)):
            for position in np.flatnonzero(inside & match).tolist():
                return int(position)
        return None


def neighbour(adjudication: AdjudicationState, here: Place, by: int) -> Place | None:
    """The next place in the text, disputed or not, or with `by=-1` the one before."""
    inputs, near = (
        adjudication.inputs,
        (here.document, here.start - _NEIGHBOURHOOD, here.end + _NEIGHBOURHOOD),
    )
    places = {inputs.row_place(row) for row in inputs.rows_near(*near).tolist()}
    ordered = sorted({here, *places, *(place for place, _ in adjudication.decided_near(*near))})
    return ordered[index] if 0 <= (index := ordered.index(here) + by) < len(ordered) else None
