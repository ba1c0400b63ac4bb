"""Queues: which places an adjudicator goes through, and in which order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from nerdiag.analyses.proposals import Proposal
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.suggestions import SiteSuggestions

Order = Literal["document", "most-useful", "least-certain", "settles-most"]
StatusFilter = Literal["all", "open", "deferred", "changed", "settled", "flagged", "answered"]


@dataclass(frozen=True, eq=False)
class Queue:
    """Site numbers, followed by other places. A queue of proposed fixes has the `proposals` for each."""

    sites: Ints
    places: Sequence[Place] = ()
    proposals: Mapping[Place, Sequence[Proposal]] = field(default_factory=dict)
    is_check: bool = False
    """In a check sample, what a rule or a bulk step has settled is still to be decided."""

    def __len__(self) -> int:
        return len(self.sites) + len(self.places)

    def place(self, adjudication: AdjudicationState, position: int) -> Place:
        if position < len(self.sites):
            return adjudication.inputs.site_place(int(self.sites[position]))
        return self.places[position - len(self.sites)]

    def status_of(self, adjudication: AdjudicationState, place: Place) -> Status:
        """A place that was decided on other grounds is open again while a proposal for it still applies."""
        if self.is_check and adjudication.ledger.awaits_check(place):
            return Status.DEFERRED if adjudication.remark(place).deferred else Status.OPEN
        decision, proposals = adjudication.decision(place), self.proposals.get(place, ())
        if decision is None or any(decision.reason.endswith(item.reason) for item in proposals):
            return adjudication.status_of(place)
        if any(applies(adjudication, place, item) for item in proposals):
            return Status.DEFERRED if adjudication.remark(place).deferred else Status.OPEN
        return adjudication.status_of(place)


def first_waiting(status: Ints, after: int) -> int | None:
    """The next position that is open or whose inputs changed, going round at the end."""
    waiting = np.flatnonzero((status == Status.OPEN) | (status == Status.CHANGED))
    return int(waiting[waiting.searchsorted(after, side="right") % len(waiting)]) if len(waiting) else None


def site_queue(
    adjudication: AdjudicationState,
    sites: Ints | None = None,
    *,
    status: StatusFilter = "all",
    order: Order = "document",
    suggestions: SiteSuggestions | None = None,
    patterns: Sequence[str | None] | None = None,
) -> Queue:
    """Some sites, or with None all of them and then every other place that has a decision or a remark.

    The orders other than by document need the `suggestions`, or each site's name among the `patterns`.
    """
    chosen = np.arange(len(adjudication.status)) if sites is None else np.sort(sites)
    marked = adjudication.answered if status == "answered" else adjudication.flagged
    chosen = chosen[_has_status(adjudication.status[chosen], marked[chosen], status)]
    if order == "most-useful" and suggestions:
        chosen = chosen[
            np.lexsort((-suggestions.usefulness[chosen], adjudication.status[chosen] < Status.SETTLED))
        ]
    elif order == "least-certain" and suggestions:
        chosen = chosen[np.argsort(suggestions.confidence[chosen], kind="stable")]
    elif order == "settles-most" and patterns is not None:
        chosen = _by_reach(adjudication, chosen, patterns)
    others = sorted(
        adjudication.other_places if sites is None else (),
        key=lambda p: (adjudication.inputs.doc(p.document), p),
    )
    states = np.array([adjudication.status_of(place) for place in others], dtype=np.int8)
    remarks = map(adjudication.remark, others)
    marks = [bool(one.opinions) if status == "answered" else one.flagged for one in remarks]
    wanted = _has_status(states, np.array(marks, dtype=np.bool_), status)
    return Queue(chosen, [place for place, keep in zip(others, wanted, strict=True) if keep])


def sample_queue(adjudication: AdjudicationState, of: str) -> Queue:
    """The places of a check sample, in the order of the draw."""
    return Queue(np.empty(0, dtype=np.int64), list(adjudication.ledger.samples[of].expected), is_check=True)


def proposal_queue(adjudication: AdjudicationState, proposals: Sequence[Proposal]) -> Queue:
    """One entry for each place, in the order of the proposals. Those for one place are its alternatives."""
    by_place: dict[Place, list[Proposal]] = {}
    for proposal in proposals:
        span = next(filter(None, (*proposal.remove, *proposal.add, proposal.focus)))
        find = (
            adjudication.place_lacking if proposal.add and not proposal.remove else adjudication.place_holding
        )
        by_place.setdefault(find(proposal.document, span), []).append(proposal)
    return Queue(np.empty(0, dtype=np.int64), list(by_place), by_place)


def applies(adjudication: AdjudicationState, place: Place, proposal: Proposal) -> bool:
    """Whether a decision at the proposal's place has left something for it to change or to look at."""
    decision = adjudication.decision(place)
    if decision is None:
        return True
    if proposal.add and not proposal.remove:
        # Nobody has looked at a place that a rule or a majority left empty.
        return not decision.spans and decision.basis != "decided"
    own = [span for span in proposal.remove if span in place.spans + decision.spans]
    return bool(own) and all(span in decision.spans for span in own)


def fixes_at(adjudication: AdjudicationState, place: Place, proposals: Sequence[Proposal]) -> list[Proposal]:
    """The proposals that would still change something. The others only ask for a look."""
    return [p for p in proposals if set(p.add) != set(p.remove) and applies(adjudication, place, p)]


def _has_status(
    states: "np.ndarray[tuple[int, ...], np.dtype[np.int8]]", marked: Mask, wanted: StatusFilter
) -> Mask:
    if wanted == "all":
        return np.ones(len(states), dtype=np.bool_)
    return marked if wanted in ("flagged", "answered") else np.equal(states, Status[wanted.upper()])


def _by_reach(adjudication: AdjudicationState, sites: Ints, patterns: Sequence[str | None]) -> Ints:
    """Sites of the pattern with the most open sites first, each pattern's together."""
    names = np.array([name if isinstance(name, str) else "" for name in patterns], dtype=np.str_)
    # `group` (sites,) numbers the patterns, and `reach` (patterns,) counts each one's open sites.
    _, group = np.unique(names, return_inverse=True)
    reach = np.bincount(group, weights=(adjudication.status < Status.CHANGED) & (names != ""))
    return sites[np.lexsort((group[sites], -reach[group[sites]]))]
