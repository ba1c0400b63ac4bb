"""The versions that an adjudicator can choose from at one place, and the step that each leads to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.candidates import candidate_answers
from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span, Spans, ordered
from nerdiag.project import actions
from nerdiag.project.draft import Draft
from nerdiag.project.queue import fixes_at
from nerdiag.project.records import Place, Step
from nerdiag.project.rules import under_rule
from nerdiag.project.state import AdjudicationState
from nerdiag.project.warnings import contradictions, lost_links, schema_breaches, treatment_elsewhere

LAST_DIGIT = 9
"""Options past the ninth have no key."""


@dataclass
class SpanOption:
    """One way to settle a place.

    `names` are the annotators who gave it, and `proposal` the fix that it carries out. `keeps` marks the
    option that turns the proposed fixes down. `confidence` is set on the consensus model's suggestion.
    """

    spans: Spans
    names: list[str] = field(default_factory=list)
    proposal: Proposal | None = None
    keeps: bool = False
    confidence: float | None = None
    advisers: list[str] = field(default_factory=list)
    """Those who gave it as a second opinion."""


class SiteChoices:
    """The options at one place, with `cursor` on the highlighted one.

    They are ordered by votes and then by text, so their keys depend on neither names nor suggestions.
    `is_new` says that the place is a span that is only now being added. A site that `is_checked` belongs
    to a check sample, and shows neither a suggestion nor what a rule or a bulk step made of it. Its `cursor`
    counts only once the adjudicator `has_picked` it.
    """

    def __init__(
        self,
        adjudication: AdjudicationState,
        place: Place,
        proposals: Sequence[Proposal] = (),
        *,
        is_new: bool = False,
    ) -> None:
        self.place, self.proposals, self.is_new = place, proposals, is_new
        self.site = adjudication.inputs.site_of(place)
        self.text = adjudication.inputs.text(place.document)
        self.versions = adjudication.inputs.versions(place)
        self.decision, self.remark = adjudication.decision(place), adjudication.remark(place)
        self.is_checked = self.site is not None and not proposals and adjudication.ledger.awaits_check(place)
        self.decision, self.has_picked = None if self.is_checked else self.decision, not self.is_checked
        fixes = fixes_at(adjudication, place, proposals)
        self.options = [SpanOption(self._after(proposal), proposal=proposal) for proposal in fixes]
        given: dict[Spans, list[str]] = {}
        for name, spans in self.versions.items():
            given.setdefault(ordered(spans), []).append(name)
        for spans in sorted(given, key=lambda spans: (not spans, -len(given[spans]), spans)):
            self._option(spans).names = given[spans]
        # Deciding for a second opinion must not change its key.
        answered = [opinion.spans for opinion in self.remark.opinions]
        if self.decision and self.decision.spans not in answered:
            self._option(self.decision.spans)
        for opinion in self.remark.opinions:
            if opinion.spans is not None:
                self._option(opinion.spans).advisers.append(opinion.author)
        if proposals and (self.decision or self.site is None):
            self._option(self.in_gold).keeps = True
        if proposals and len(self.in_gold) == 1 and not any(option.proposal for option in self.options):
            self._offer_labels_used_elsewhere(adjudication)
        self._option(())
        self.cursor = self._first_choice()
        self._offered = self.chosen

    @property
    def in_gold(self) -> Spans:
        """What gold holds here at present."""
        if self.decision:
            return self.decision.spans
        return self.place.spans if self.site is None and any(self.versions.values()) else ()

    @property
    def chosen(self) -> SpanOption:
        return self.options[self.cursor]

    @property
    def is_untouched(self) -> bool:
        """Whether nothing is decided here, and the highlight is where the program put it."""
        return self.decision is None and self.chosen is self._offered

    def key_of(self, index: int) -> str:
        if not self.options[index].spans and not self.options[index].proposal:
            return "0"
        return str(index + 1) if index < LAST_DIGIT else ""

    def under_key(self, digit: int) -> SpanOption | None:
        if not digit:
            return self._option(())
        return next((option for n, option in enumerate(self.options) if self.key_of(n) == str(digit)), None)

    def suggest(self, spans: Spans, confidence: float, *, move: bool) -> None:
        """Without `move`, the highlight stays on what the user is already looking at."""
        if self.is_checked:
            return
        looked_at, option = self.chosen, self._option(ordered(spans))
        option.confidence = confidence
        self.cursor = self.options.index(option if move and not self.proposals else looked_at)
        if self.chosen is not looked_at:
            self._offered = self.chosen

    def step(self, adjudication: AdjudicationState, spans: Spans, replacing: Sequence[Span] = ()) -> Step:
        if self.is_new:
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

    def warnings(
        self, adjudication: AdjudicationState, spans: Spans, replacing: Sequence[Span] = ()
    ) -> list[str]:
        """What speaks against these spans: the schema, a rule, earlier decisions or lost links."""
        breaches = schema_breaches(adjudication, self.place, spans, replacing)
        return (
            breaches
            + contradictions(adjudication, self.place, spans)
            + lost_links(adjudication, self.place, spans)
        )

    def rules_giving(
        self, adjudication: AdjudicationState, spans: Spans, of_pattern: Sequence[Answer]
    ) -> list[Answer]:
        """The rules that would give these spans here: those of the site's pattern, then narrow to wide."""
        inputs, by_statement = adjudication.inputs, dict[str, Answer]()
        fitting = [a for a in of_pattern if under_rule(a, inputs, self.place, self.versions) == spans]
        for answer in (*fitting, *candidate_answers(self.text, list(self.versions.values()), spans)):
            by_statement.setdefault(answer.statement, answer)
        return list(by_statement.values())

    def draft(self, adjudication: AdjudicationState) -> Draft:
        """The highlighted option, for editing. "No entity" starts as the place's first span."""
        first = Span(self.place.spans[0].fragments, usual_label(adjudication, self.place.spans))
        draft = Draft(self.text, self.chosen.spans or [first])
        if proposal := self.chosen.proposal:
            draft.replacing = [span for span in proposal.remove if span not in self.place.spans]
        return draft

    def _offer_labels_used_elsewhere(self, adjudication: AdjudicationState) -> None:
        """A finding may have no fix to propose, and yet the likely answers deserve a key."""
        (span,) = self.in_gold
        outcomes = treatment_elsewhere(adjudication, self.place).get(span.text_in(self.text), Counter())
        for label, _ in outcomes.most_common():
            if label in adjudication.corpus.labels:
                self._option((replace(span, label=label),))

    def _after(self, proposal: Proposal) -> Spans:
        return ordered([*(span for span in self.in_gold if span not in proposal.remove), *proposal.add])

    def _option(self, spans: Spans) -> SpanOption:
        """The option with these spans, which is added if it is new. "No entity" stays last."""
        for option in self.options:
            if option.spans == spans:
                return option
        last = self.options[-1] if self.options else None
        before_last = bool(last and not last.spans and not last.proposal)
        self.options.insert(len(self.options) - before_last, made := SpanOption(spans))
        return made

    def _first_choice(self) -> int:
        def rank(index: int) -> tuple[bool, bool, int]:
            option = self.options[index]
            decided = bool(self.decision and self.decision.spans == option.spans)
            return option.proposal is not None, decided or option.keeps, len(option.names)

        return max(range(len(self.options)), key=rank)


def usual_label(adjudication: AdjudicationState, near: Spans) -> str:
    """The label that a span drawn by hand starts with."""
    labels = (span.label for span in near if span.label)
    return next(labels, None) or next(iter(adjudication.corpus.schema.labels), "ENTITY")
