"""One place as it is put before the adjudicator: the versions to choose from, and the step for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span, Spans, ordered
from nerdiag.project import actions
from nerdiag.project.queue import applies
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.warnings import treatment_elsewhere

LAST_DIGIT = 9


@dataclass
class Option:
    """`names` are the annotators who gave it. `keeps` turns the proposals down."""

    spans: Spans
    names: list[str] = field(default_factory=list)
    proposal: Proposal | None = None
    keeps: bool = False
    confidence: float | None = None


class Case:
    """Options are ordered by votes and then by text, so their keys depend on neither names nor suggestions.

    A `fresh` place is a span that is only now being added.
    """

    def __init__(
        self,
        adjudication: AdjudicationState,
        place: Place,
        proposals: Sequence[Proposal] = (),
        *,
        fresh: bool = False,
    ) -> None:
        self.place, self.proposals, self.fresh = place, proposals, fresh
        self.site = adjudication.inputs.site_of(place)
        self.text = adjudication.inputs.text(place.document)
        self.versions = adjudication.inputs.versions(place)
        self.decision, self.remark = adjudication.decision(place), adjudication.remark(place)
        self.options = [
            Option(self._after(proposal), proposal=proposal)
            for proposal in proposals
            if set(proposal.add) != set(proposal.remove) and applies(adjudication, place, proposal)
        ]
        given: dict[Spans, list[str]] = {}
        for name, spans in self.versions.items():
            given.setdefault(ordered(spans), []).append(name)
        for spans in sorted(given, key=lambda spans: (not spans, -len(given[spans]), spans)):
            self._option(spans).names = given[spans]
        if self.decision:
            self._option(self.decision.spans)
        if proposals and (self.decision or self.site is None):
            self._option(self.standing).keeps = True
        if proposals and len(self.standing) == 1 and not any(option.proposal for option in self.options):
            self._offer_labels_used_elsewhere(adjudication)
        self._option(())
        self.cursor = self._first_choice()

    @property
    def standing(self) -> Spans:
        """What gold holds here at present."""
        if self.decision:
            return self.decision.spans
        return self.place.spans if self.site is None and any(self.versions.values()) else ()

    @property
    def chosen(self) -> Option:
        return self.options[self.cursor]

    def key_of(self, index: int) -> str:
        if not self.options[index].spans and not self.options[index].proposal:
            return "0"
        return str(index + 1) if index < LAST_DIGIT else ""

    def under_key(self, digit: int) -> Option | None:
        if not digit:
            return self._option(())
        return next((option for n, option in enumerate(self.options) if self.key_of(n) == str(digit)), None)

    def suggest(self, spans: Spans, confidence: float, *, move: bool) -> None:
        """Without `move`, the highlight stays on what the user is already looking at."""
        looked_at, option = self.chosen, self._option(ordered(spans))
        option.confidence = confidence
        self.cursor = self.options.index(option if move and not self.proposals else looked_at)

    def step(self, adjudication: AdjudicationState, spans: Spans, replacing: Sequence[Span] = ()) -> Step:
        if self.fresh:
            return actions.edit(adjudication, self.place.document, remove=replacing, add=spans)
        option = next((option for option in self.options if option.spans == spans and not replacing), None)
        if option and option.proposal:
            step = actions.accept(adjudication, [option.proposal])
            if not step.decisions:
                raise InputError(
                    "This fix is for a span that is not in the gold being made here. Edit or dismiss it."
                )
            return step
        if option and option.keeps:
            return actions.decide(
                adjudication, self.place, spans, reason=f"Dismissed: {self.proposals[0].reason}"
            )
        reason = f"Edited: {self.proposals[0].reason}" if self.proposals else ""
        return actions.decide(adjudication, self.place, spans, replacing=replacing, reason=reason)

    def _offer_labels_used_elsewhere(self, adjudication: AdjudicationState) -> None:
        """A finding may have no fix to propose, and yet the likely answers deserve a key."""
        (span,) = self.standing
        outcomes = treatment_elsewhere(adjudication, self.place).get(span.text_in(self.text), Counter())
        for label, _ in outcomes.most_common():
            if label in adjudication.corpus.labels:
                self._option((replace(span, label=label),))

    def _after(self, proposal: Proposal) -> Spans:
        return ordered([*(span for span in self.standing if span not in proposal.remove), *proposal.add])

    def _option(self, spans: Spans) -> Option:
        """The option with these spans, which is added if it is new. "No entity" stays last."""
        for option in self.options:
            if option.spans == spans:
                return option
        last = self.options[-1] if self.options else None
        before_last = bool(last and not last.spans and not last.proposal)
        self.options.insert(len(self.options) - before_last, made := Option(spans))
        return made

    def _first_choice(self) -> int:
        def rank(index: int) -> tuple[bool, bool, int]:
            option = self.options[index]
            decided = bool(self.decision and self.decision.spans == option.spans)
            return option.proposal is not None, decided or option.keeps, len(option.names)

        return max(range(len(self.options)), key=rank)
