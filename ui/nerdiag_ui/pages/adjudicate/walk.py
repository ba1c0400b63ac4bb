"""The queue that a view of the page stands for, and the user's position in it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nerdiag.analyses.disagreements.analysis import Disagreements
from nerdiag.core.errors import InputError
from nerdiag.corpus.arrays import Floats, Ints
from nerdiag.project.queue import Queue, first_waiting, proposal_queue, site_queue, unanimous_sample
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status

SITE_FILTERS = ("kind", "surface", "label", "label_pair", "annotator", "pair", "pattern", "document", "text")
View = Mapping[str, Any]
"""Any of SITE_FILTERS, `status` and `order`; or `sample`, a size; or `proposals` with their `title`."""


def queue_for(
    view: View, adjudication: AdjudicationState, found: Disagreements | None, confidence: Floats | None
) -> Queue:
    if "proposals" in view:
        return proposal_queue(adjudication, view["proposals"])
    if "sample" in view:
        return unanimous_sample(adjudication, view["sample"])
    filters = {name: view[name] for name in SITE_FILTERS if name in view}
    return site_queue(
        adjudication,
        found.select(**filters) if found and filters else None,
        status=view.get("status", "all"),
        order=view.get("order", "document"),
        confidence=confidence,
        patterns=found.sites["pattern"].tolist() if found else None,
    )


def still_valid(view: View, found: Disagreements | None) -> dict[str, Any]:
    """Without the filters on a label, a name or a pattern that is no longer there."""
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


class Walk:
    """The queue keeps its entries and their order until the view changes, however many get settled."""

    def __init__(self, adjudication: AdjudicationState, queue: Queue) -> None:
        self.queue = queue
        self.position = 0
        self._positions = {place: len(queue.sites) + index for index, place in enumerate(queue.places)}
        self._place_status = np.array(
            [queue.status_of(adjudication, place) for place in queue.places], np.int8
        )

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
        for place in effect.places if self._positions else ():
            if (position := self._positions.get(place)) is not None:
                self._place_status[position - len(self.queue.sites)] = self.queue.status_of(
                    adjudication, place
                )

    def advance(self, adjudication: AdjudicationState, *, stay: bool = False) -> bool:
        """To the next entry that waits, going round at the end. With `stay`, the present one will do."""
        position = first_waiting(self.statuses(adjudication), self.position - stay)
        self.position = self.position if position is None else position
        return position is not None

    def position_of(self, adjudication: AdjudicationState, place: Place) -> int | None:
        if place in self._positions:
            return self._positions[place]
        site = adjudication.inputs.site_of(place)
        return None if site is None else next(iter(np.flatnonzero(self.queue.sites == site).tolist()), None)

    def position_at(self, adjudication: AdjudicationState, document: str, start: int, end: int) -> int | None:
        """By offsets, which outlast a restart or a change of labels. Failing that, a site that overlaps."""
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
