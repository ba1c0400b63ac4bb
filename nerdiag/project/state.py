"""Where an adjudication stands: the annotators' spans together with the decisions in force."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np

from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Span, Spans, ordered
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.ledger import Ledger
from nerdiag.project.precedents import Precedents
from nerdiag.project.records import Decision, Place, Remark, Step, Subject

# Decisions are indexed by blocks of this many characters, about a screenful, so that finding those near
# a place costs the same in a novel as in a tweet.
_BLOCK = 4096


class Status(IntEnum):
    """Of a place. From CHANGED on it has a decision; CHANGED means that the spans under it have changed."""

    OPEN = 0
    DEFERRED = 1
    CHANGED = 2
    SETTLED = 3


class AdjudicationState:
    """The annotators' spans (`inputs`), the decisions in force (`ledger`), and indexes that follow each step.

    `status`, `flagged` and `answered` (by a second opinion) have one value for each site. `other_places` are
    those with a decision or a remark that are no site. `precedents` count every decision, and
    `own_precedents` those made one at a time.
    """

    def __init__(self, inputs: IndexedInputs, ledger: Ledger | None = None) -> None:
        self.inputs = inputs
        self.ledger = ledger or Ledger()
        self.status = np.zeros(len(inputs.sites), dtype=np.int8)
        self.flagged = np.zeros(len(inputs.sites), dtype=np.bool_)
        self.answered = np.zeros(len(inputs.sites), dtype=np.bool_)
        self.other_places: set[Place] = set()
        self.link_places: dict[str, set[Place]] = {}
        """By document, the places of links that have a decision or a remark."""
        self.precedents, self.own_precedents = Precedents(), Precedents()
        self._decided_by_block: dict[tuple[str, int], set[Place]] = defaultdict(set)
        self._others_by_block: dict[tuple[Subject, str, int], set[Place]] = defaultdict(set)
        for place in self.ledger.places:
            self._follow(place, None)

    @classmethod
    def of(cls, corpus: Corpus, sites: Sites | None = None) -> "AdjudicationState":
        """Nothing decided yet. Pass the corpus's `sites` if they are at hand."""
        return cls(IndexedInputs(corpus, sites))

    @property
    def corpus(self) -> Corpus:
        return self.inputs.corpus

    def apply(self, step: Step) -> None:
        """Take a step that leaves the corpus's config as it is."""
        replaced = self.ledger.apply(step)
        for place in replaced.places:
            self._follow(place, replaced.decisions.get(place))

    def _follow(self, place: Place, replaced: Decision | None) -> None:
        if place.subject == "links":
            own = self.link_places.setdefault(place.document, set())
            (own.add if self.decision(place) or place in self.ledger.remarks else own.discard)(place)
        if place.subject != "spans":
            for number in _block_numbers(place.spans):
                self._others_by_block[place.subject, place.document, number].add(place)
            return
        decision = self.decision(place)
        if replaced:
            for block in self._blocks(place, replaced):
                block.discard(place)
        self.precedents.forget(place)
        self.own_precedents.forget(place)
        site = self.inputs.site_of(place)
        if decision:
            for block in self._blocks(place, decision):
                block.add(place)
            text = self.inputs.text(place.document)
            undisputed = self.inputs.undisputed_label(place) if site is None else None
            self.precedents.record(place, decision.spans, text, undisputed)
            if decision.basis == "decided":
                self.own_precedents.record(place, decision.spans, text, None)
        if site is not None:
            self.status[site] = self.status_of(place)
            self.flagged[site] = self.remark(place).flagged
            self.answered[site] = bool(self.remark(place).opinions)
        elif decision or place in self.ledger.remarks:
            self.other_places.add(place)
        else:
            self.other_places.discard(place)

    def _blocks(self, place: Place, decision: Decision) -> list[set[Place]]:
        numbers = _block_numbers(place.spans + decision.spans)
        return [self._decided_by_block[place.document, number] for number in numbers]

    def decision(self, place: Place) -> Decision | None:
        return self.ledger.decisions.get(place)

    def remark(self, place: Place) -> Remark:
        return self.ledger.remarks.get(place) or Remark()

    def is_finished(self, place: Place) -> bool:
        """Whether it lies in a finished document, which only a decision at the place itself may change."""
        return place.document in self.ledger.finished

    def status_of(self, place: Place) -> Status:
        if decision := self.decision(place):
            return Status.CHANGED if decision.changed else Status.SETTLED
        return Status.DEFERRED if self.remark(place).deferred else Status.OPEN

    @property
    def open_sites(self) -> Ints:
        """The sites without a decision, deferred ones among them."""
        return np.flatnonzero(self.status < Status.CHANGED)

    def decided_near(self, document: str, start: int, end: int) -> list[tuple[Place, Decision]]:
        """The span decisions whose inputs or result overlap a range."""
        blocks = range(max(start, 0) // _BLOCK, end // _BLOCK + 1)
        places = {place for block in blocks for place in self._decided_by_block.get((document, block), ())}
        found = [(place, self.ledger.decisions[place]) for place in places]
        return sorted(
            (
                (place, decision)
                for place, decision in found
                if any(span.start < end and start < span.end for span in place.spans + decision.spans)
            ),
            key=lambda pair: pair[0],
        )

    def decided_on(self, subject: Subject, document: str, spans: Sequence[Span]) -> list[Place]:
        """The places with a decision on links, regions or an attribute, whose spans overlap one of these."""
        blocks = (
            self._others_by_block.get((subject, document, number), ()) for number in _block_numbers(spans)
        )
        return sorted(
            place
            for place in {place for block in blocks for place in block}
            if any(a.start < b.end and b.start < a.end for a in place.spans for b in spans)
            and self.decision(place)
        )

    def place_holding(self, document: str, span: Span) -> Place:
        """The place whose decision put a span into gold, or else the span's own place."""
        decided = self.decided_near(document, span.start, span.end)
        makers = (place for place, decision in decided if span in decision.spans)
        return next(makers, None) or self.inputs.place_of(document, span)

    def place_lacking(self, document: str, span: Span) -> Place:
        """Where a span that gold lacks belongs: at a site that holds none yet, if it is a version of that."""
        inputs = self.inputs
        if not inputs.rows_of(document, span):
            for row in inputs.rows_near(document, span.start, span.end).tolist():
                if inputs.sites.site_of_row[row] >= 0 and inputs.spans.span(row).label == span.label:
                    decision = self.decision(place := inputs.row_place(row))
                    if not (decision and decision.spans):
                        return place
        return self.place_holding(document, span)

    def gold_near(self, document: str, start: int, end: int, *, without: Place | None = None) -> Spans:
        """The gold spans so far that overlap a range, leaving out what one place contributes."""
        inputs = self.inputs
        rows = inputs.rows_near(document, start, end)
        undisputed = inputs.spans.spans(rows[inputs.distinct[rows] & (inputs.sites.site_of_row[rows] < 0)])
        decided = self.decided_near(document, start, end)
        claimed: set[Span] = {span for place, _ in decided for span in place.spans}
        claimed.update(without.spans if without else ())
        results = [span for place, decision in decided if place != without for span in decision.spans]
        spans = [span for span in undisputed if span not in claimed] + results
        return ordered(span for span in spans if span.start < end and start < span.end)

    def manual_kinds(self) -> dict[int, str]:
        """The kinds that the adjudicator set, by site number."""
        return {
            site: remark.kind
            for place, remark in self.ledger.remarks.items()
            if remark.kind and (site := self.inputs.site_of(place)) is not None
        }


def _block_numbers(spans: Iterable[Span]) -> set[int]:
    return {number for span in spans for number in range(span.start // _BLOCK, span.end // _BLOCK + 1)}
