"""The steps on a whole document: accepting for all its open sites, and marking it as finished."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.corpus.span import Spans, ordered
from nerdiag.project.documents.progress import waiting_in
from nerdiag.project.ledger import Ledger
from nerdiag.project.link_choices import link_options
from nerdiag.project.records import Basis, Decision, Place, Step
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.values.rules import preview_values

Source = str | Sequence[Spans] | None
"""What to accept: an annotator's name, the suggested spans of every site, or None for marking nothing."""


@dataclass(frozen=True)
class Accepted:
    """The `decisions` that a source gives in a document, and the number of places that would be `left`."""

    document: str
    title: str
    decisions: dict[Place, Decision]
    left: int

    def step(self, *, finish: bool = False) -> Step:
        """With `finish`, the same step marks the document as finished, unless anything is left."""
        finishes = finish and not self.left
        summary = f"{self.title} in {self.document} ({count(len(self.decisions), 'place')})"
        summary += ", and finish it" * finishes
        return Step("bulk", summary, self.decisions, finished={self.document: True} if finishes else {})


def accept_in(adjudication: AdjudicationState, document: str, source: Source) -> Accepted:
    """Settle a document's open sites from one source. Deferred sites and earlier decisions stay as they are.

    So do the sites of a check sample: whoever has seen the suggestion there can no longer judge it.
    No model suggests links and attributes, so with suggestions those go to the majority, where there is one.
    """
    name = source if isinstance(source, str) else None
    title = "Mark nothing" if source is None else f"Accept {name or 'the suggestions'}"
    # Each kind is settled on what the one before has left standing, so the decisions go into a copy.
    trial, decisions = _copy_for(adjudication, document), dict[Place, Decision]()
    for settle in (_spans, _links, _values):
        places = [at for at in waiting_in(trial, document) if trial.status_of(at) == Status.OPEN]
        places = [at for at in places if not adjudication.ledger.awaits_check(at)]
        basis: Basis = "model" if settle is _spans and source is not None and name is None else "rule"
        made = {at: replace(one, basis=basis, reason=title) for at, one in settle(trial, places, source)}
        trial.apply(Step("bulk", title, made))
        decisions |= made
    return Accepted(document, title, decisions, len(waiting_in(trial, document)))


def finish(adjudication: AdjudicationState, document: str) -> Step:
    """A document in which anything waits cannot be finished: its gold would lack those sites unseen."""
    if waiting := waiting_in(adjudication, document):
        raise InputError(
            f"Document {document} still has {count(len(waiting), 'open site')}. Decide them, or accept the "
            "suggestions or one annotator's version for the document.",
            code="open-sites",
        )
    return Step("finish", f"Finish {document}", finished={document: True})


def unfinish(document: str) -> Step:
    return Step("finish", f"Reopen {document}", finished={document: None})


def _copy_for(adjudication: AdjudicationState, document: str) -> AdjudicationState:
    ledger, own = adjudication.ledger, Ledger()
    own.decisions = {at: made for at, made in ledger.decisions.items() if at.document == document}
    own.remarks = {at: remark for at, remark in ledger.remarks.items() if at.document == document}
    return AdjudicationState(adjudication.inputs, own)


_Settled = Iterable[tuple[Place, Decision]]


def _spans(adjudication: AdjudicationState, places: Sequence[Place], source: Source) -> _Settled:
    inputs = adjudication.inputs
    for place in places:
        if (site := inputs.site_of(place)) is not None:
            versions = inputs.versions(place)
            spans = (
                versions.get(source) if isinstance(source, str) else () if source is None else source[site]
            )
            if spans is not None:
                yield place, Decision(ordered(spans), versions)


def _links(adjudication: AdjudicationState, places: Sequence[Place], source: Source) -> _Settled:
    for place in places:
        if place.subject in ("links", "regions"):
            options = link_options(adjudication, place)
            voters = sum(len(option.names) for option in options)
            if isinstance(source, str):
                chosen = [option for option in options if source in option.names]
            else:
                chosen = options[-1:] if source is None else [o for o in options if 2 * len(o.names) > voters]
            for option in chosen[:1]:
                if made := option.step(adjudication, place).decisions[place]:
                    yield place, made


def _values(adjudication: AdjudicationState, places: Sequence[Place], source: Source) -> _Settled:
    own, values = [at for at in places if at.subject == "attribute"], adjudication.inputs.values
    if source is None:
        return [(place, Decision((), {}, value_inputs=values.values(place))) for place in own]
    preview = preview_values(adjudication, own, source if isinstance(source, str) else None)
    return [(change.place, change.decision("rule", "", None)) for change in preview.changes]
