"""What still waits in each document: sites of spans, links and attributes, and decisions to look at again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.project.link_actions import link_stands
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.values.owners import Owners

DocumentFilter = Literal["all", "open", "unfinished", "finished"]


def waiting_in(adjudication: AdjudicationState, document: str) -> list[Place]:
    """A document's places that are open, deferred or changed: spans first, then links, then attributes."""
    inputs = adjudication.inputs
    sites = inputs.sites_in(document)
    places = list(map(inputs.site_place, sites[adjudication.status[sites] != Status.SETTLED].tolist()))
    changed = (at for at, made in adjudication.ledger.decisions.items() if made.changed)
    own = sorted(at for at in changed if at.document == document)
    others = _waiting(adjudication, inputs.other_sites.get(document, ()))
    return sorted(dict.fromkeys([*places, *others, *own]), key=lambda at: _TURNS[at.subject])


_TURNS = {"spans": 0, "links": 1, "regions": 1, "attribute": 2}


def _waiting(adjudication: AdjudicationState, places: Iterable[Place]) -> Iterator[Place]:
    """A dispute about the link or the attribute of a span that was decided away wants no answer."""
    owners = Owners(adjudication)
    for place in places:
        if place.subject == "attribute":
            waits = owners.status(place) != Status.SETTLED
        elif made := adjudication.decision(place):
            waits = made.changed
        else:
            waits = place in adjudication.inputs.link_sites and link_stands(adjudication, place)
        if waits:
            yield place


class DocumentProgress:
    """For each document, its `sites`, how many places are `waiting`, and whether it is `finished`.

    `follow` keeps them in line with a step, at a cost that depends on the step alone.
    """

    def __init__(self, adjudication: AdjudicationState) -> None:
        inputs, ledger = adjudication.inputs, adjudication.ledger
        documents = len(inputs.corpus.documents)
        self.sites: Ints = np.bincount(inputs.sites.doc, minlength=documents)
        self.waiting: Ints = np.bincount(
            inputs.sites.doc[adjudication.status != Status.SETTLED], minlength=documents
        )
        self.finished: Mask = np.zeros(documents, dtype=np.bool_)
        self.finished[list(map(inputs.doc, ledger.finished))] = True
        self._others: dict[str, set[Place]] = {}
        self._edges: dict[str, Ints] = {}
        for document, places in inputs.other_sites.items():
            self.sites[inputs.doc(document)] += len(places)
        changed = [place for place, made in ledger.decisions.items() if made.changed]
        self._recount(adjudication, [*(at for own in inputs.other_sites.values() for at in own), *changed])

    def follow(self, adjudication: AdjudicationState, effect: Step) -> None:
        inputs, touched = adjudication.inputs, list(effect.decisions)
        for document, mark in effect.finished.items():
            self.finished[inputs.doc(document)] = bool(mark)
        for place in effect.decisions:
            if others := inputs.other_sites.get(place.document):
                if place.document not in self._edges:
                    self._edges[place.document] = np.array([(at.start, at.end) for at in others]).T
                start, end = self._edges[place.document]
                touched += [others[n] for n in np.flatnonzero((start < place.end) & (place.start < end))]
        self._recount(adjudication, touched)

    def others_in(self, document: str) -> Counter[str]:
        """The waiting places that are no sites of spans, counted by subject."""
        return Counter(place.subject for place in self._others.get(document, ()))

    def passing(self, wanted: DocumentFilter) -> Mask:
        if wanted == "open":
            return self.waiting > 0
        return np.ones_like(self.finished) if wanted == "all" else self.finished == (wanted == "finished")

    def _recount(self, adjudication: AdjudicationState, places: list[Place]) -> None:
        inputs = adjudication.inputs
        others = {place for place in places if inputs.site_of(place) is None}
        waiting = set(_waiting(adjudication, others))
        for place in others:
            own = self._others.setdefault(place.document, set())
            (own.add if place in waiting else own.discard)(place)
        for document in {place.document for place in places}:
            spans = np.count_nonzero(adjudication.status[inputs.sites_in(document)] != Status.SETTLED)
            self.waiting[inputs.doc(document)] = spans + len(self._others.get(document, ()))
