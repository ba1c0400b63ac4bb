"""The steps for single decisions and remarks. Each function builds one, and changes nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.core.wording import count, quote
from nerdiag.corpus.span import Span, Spans, ordered
from nerdiag.project.ledger import REDO, UNDO
from nerdiag.project.records import Basis, Decision, Place, Remark, Step
from nerdiag.project.state import AdjudicationState


def describe(spans: Sequence[Span], text: str) -> str:
    return ", ".join(f"{quote(span.text_in(text))} {span.label}" for span in spans) or "no entity"


def decide(
    adjudication: AdjudicationState,
    place: Place,
    spans: Iterable[Span],
    *,
    replacing: Iterable[Span] = (),
    reason: str = "",
) -> Step:
    """Settle a place with these spans. `replacing` are spans elsewhere that give way, as in a join."""
    builder = _StepBuilder(adjudication)
    chosen = _checked(adjudication, place.document, spans)
    for span in replacing:
        builder.remove(place.document, span, reason)
    builder.settle(place, chosen, reason)
    return builder.step("decide", f"Decide {describe(chosen, adjudication.inputs.text(place.document))}")


def edit(
    adjudication: AdjudicationState, document: str, *, remove: Iterable[Span] = (), add: Iterable[Span] = ()
) -> Step:
    """Change gold anywhere: add a span that nobody marked, or overrule one that everybody did."""
    proposal = Proposal(document, tuple(remove), tuple(add), "", "")
    verb, shown = ("Add", proposal.add) if proposal.add else ("Remove", proposal.remove)
    step = accept(adjudication, [proposal], by_hand=True)
    return replace(
        step, action="edit", summary=f"{verb} {describe(shown, adjudication.inputs.text(document))}"
    )


def accept(adjudication: AdjudicationState, proposals: Sequence[Proposal], *, by_hand: bool = False) -> Step:
    """Carry out proposed fixes as one step. A fix for a span that is no longer there is passed over.

    Several at once are a bulk choice, like accepting the majority, and leave finished documents alone.
    A span that is added `by_hand` stands alone, and settles no site that it overlaps.
    """
    home_of = adjudication.inputs.place_of if by_hand else adjudication.place_lacking
    builder, accepted = _StepBuilder(adjudication, "rule" if len(proposals) > 1 else "decided"), 0
    for proposal in proposals:
        document = proposal.document
        added = _checked(adjudication, document, proposal.add)
        if len(proposals) > 1 and document in adjudication.ledger.finished:
            continue
        if not all(builder.holders(document, span) for span in proposal.remove):
            continue
        accepted += 1
        homes = [builder.remove(document, span, proposal.reason) for span in proposal.remove]
        for span in added:
            # A replacement stays with the span it replaces, which lets links follow it.
            home = homes[0] if homes else home_of(document, span)
            builder.settle(home, ordered((*builder.result(home), span)), proposal.reason)
    return builder.step("fix", f"Accept {count(accepted, 'fix', 'fixes')}")


def reopen(adjudication: AdjudicationState, places: Sequence[Place]) -> Step:
    """A document with a decision reopened is no longer finished."""
    decided = dict.fromkeys(place for place in places if adjudication.decision(place))
    finished = dict.fromkeys(place.document for place in decided if adjudication.is_finished(place))
    return Step("reopen", f"Reopen {count(len(decided), 'decision')}", decided, finished=finished)


def set_remark(adjudication: AdjudicationState, place: Place, **changes: Any) -> Step:
    """Set any of `flagged`, `deferred`, `note` and `kind`."""
    remark = replace(adjudication.remark(place), **changes)
    return Step(
        "mark", f"Set {' and '.join(changes)}", remarks={place: None if remark == Remark() else remark}
    )


def undo(adjudication: AdjudicationState) -> Step | None:
    step = adjudication.ledger.undoable
    return step and Step(UNDO, f"Undo: {step.summary}")


def redo(adjudication: AdjudicationState) -> Step | None:
    step = adjudication.ledger.redoable
    return step and Step(REDO, f"Redo: {step.summary}")


def _checked(adjudication: AdjudicationState, document: str, spans: Iterable[Span]) -> Spans:
    text, chosen = adjudication.inputs.text(document), list(spans)
    for span in chosen:
        if not span.fragments or not all(0 <= start < end <= len(text) for start, end in span.fragments):
            raise InputError(f"A span must hold some of the text of document {document}. Move its edges.")
    return ordered(span.joined(text) for span in chosen)


class _StepBuilder:
    """Decisions that build on each other within one step."""

    def __init__(self, adjudication: AdjudicationState, basis: Basis = "decided") -> None:
        self._adjudication, self._basis = adjudication, basis
        self._decisions: dict[Place, Decision] = {}
        self._given_at: dict[tuple[str, Span], list[Place]] = {}

    def result(self, place: Place) -> Spans:
        """What a place contributes to gold so far."""
        if decision := self._decisions.get(place) or self._adjudication.decision(place):
            return decision.spans
        inputs = self._adjudication.inputs
        given = inputs.site_of(place) is None and inputs.rows_of(place.document, place.spans[0])
        return place.spans if given else ()

    def holders(self, document: str, span: Span) -> list[Place]:
        """The places that put a span into gold, or the open site where it is one of the versions."""
        adjudication, own = self._adjudication, self._adjudication.inputs.place_of(document, span)
        near = [place for place, _ in adjudication.decided_near(document, span.start, span.end)]
        candidates = dict.fromkeys([own, *near, *self._given_at.get((document, span), ())])
        found = [place for place in candidates if span in self.result(place)]
        undecided = own not in self._decisions and not adjudication.decision(own)
        return found or ([own] if undecided and adjudication.inputs.site_of(own) is not None else [])

    def remove(self, document: str, span: Span, reason: str) -> Place:
        places = self.holders(document, span)
        for place in places:
            self.settle(place, tuple(kept for kept in self.result(place) if kept != span), reason)
        return places[0] if places else self._adjudication.inputs.place_of(document, span)

    def settle(self, place: Place, spans: Spans, reason: str) -> None:
        self._decisions[place] = Decision(
            spans, self._adjudication.inputs.versions(place), self._basis, reason
        )
        for span in spans:
            self._given_at.setdefault((place.document, span), []).append(place)

    def step(self, action: str, summary: str) -> Step:
        return Step(action, summary, self._decisions)
