"""Rules and bulk choices, which settle many sites in one step. Each is previewed, then applied."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.effects import correct, settle
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.span import Link, Spans, bare, ordered
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.records import Basis, Decision, LinkVersions, Place, Rule, RuleAnswer, Step, Versions
from nerdiag.project.state import AdjudicationState, Status


@dataclass(frozen=True, slots=True)
class Change:
    """What a bulk step would do at one place."""

    place: Place
    versions: Versions
    spans: Spans
    links: tuple[Link, ...] = ()
    link_versions: LinkVersions | None = None
    value: Any = None
    value_inputs: Mapping[str, Any] = field(default_factory=dict)

    def decision(self, basis: Basis, reason: str, rule: str | None) -> Decision:
        return Decision(
            self.spans,
            self.versions,
            basis,
            reason,
            rule,
            self.links,
            self.link_versions or {},
            value=self.value,
            value_inputs=self.value_inputs,
        )


@dataclass(frozen=True)
class BulkPreview:
    """Everything that a bulk step would settle. Places that already have a decision are never among it.

    `breaches` are unanimous and singly annotated spans that break the rule, and `kept` the decisions
    that say otherwise and stay as they are. What breaks it in a finished document is kept too.
    """

    title: str
    basis: Basis
    changes: Sequence[Change]
    answer: RuleAnswer | None = None
    breaches: Sequence[Change] = ()
    kept: Sequence[Change] = ()


def rule_id(answer: RuleAnswer) -> str:
    return "r" + hashlib.sha256(json.dumps(answer.to_json(), sort_keys=True).encode()).hexdigest()[:8]


def under_rule(answer: RuleAnswer, inputs: IndexedInputs, place: Place, versions: Versions) -> Spans | None:
    """What an answer makes of a place, or None where it has nothing to settle or to correct."""
    if not isinstance(answer, Answer) or place.subject != "spans":
        return None
    text, around = inputs.text(place.document), inputs.around(place)
    if inputs.site_of(place) is None:
        spans = correct(answer, text, place.spans[0], around=around) if any(versions.values()) else None
    else:
        spans = settle(answer, text, list(versions.values()), around=around)
    return None if spans is None else ordered(spans)


def settled_by(adjudication: AdjudicationState, answer: Answer, sites: Iterable[int]) -> list[Change]:
    """What an answer makes of those of these sites that it settles."""
    inputs, changes = adjudication.inputs, []
    for site in sites:
        versions = inputs.sites.versions(site)
        around = () if inputs.is_flat else inputs.around(inputs.site_place(site))
        spans = settle(answer, inputs.sites.text_of(site), list(versions.values()), around=around)
        if spans is not None:
            changes.append(Change(inputs.site_place(site), versions, ordered(spans)))
    return changes


def preview_rule(
    adjudication: AdjudicationState, answer: Answer, *, progress: Progress = silent
) -> BulkPreview:
    inputs = adjudication.inputs
    sites = tracked(range(len(inputs.sites)), portion(progress, 0, 0.7), "Trying the rule on each site")
    changes, kept = [], []
    for change in settled_by(adjudication, answer, sites):
        decision = adjudication.decision(change.place)
        if decision is None:
            changes.append(change)
        elif decision.spans != change.spans:
            kept.append(replace(change, spans=decision.spans))
    breaches = []
    rows = inputs.undisputed_rows
    spans = list(zip(inputs.spans.doc[rows].tolist(), inputs.spans.spans(rows), strict=True))
    for doc, span in tracked(spans, portion(progress, 0.7, 1), "Looking for spans that break the rule"):
        document = inputs.corpus.documents[doc]
        place = Place(document.id, bare([span]))
        corrected = correct(answer, document.text, span, around=inputs.around(place))
        if corrected is not None and not adjudication.decision(place):
            if adjudication.is_finished(place):
                kept.append(Change(place, inputs.versions(place), place.spans))
            else:
                breaches.append(Change(place, inputs.versions(place), ordered(corrected)))
    return BulkPreview(answer.statement, "rule", tuple(changes), answer, tuple(breaches), tuple(kept))


def preview_majority(adjudication: AdjudicationState, sites: Iterable[int]) -> BulkPreview:
    """Take the version that more than half of the covering annotators gave, where there is one."""

    def majority(site: int, versions: Versions) -> Spans | None:
        spans, votes = Counter(map(ordered, versions.values())).most_common(1)[0]
        return spans if 2 * votes > len(versions) else None

    return _preview_choice(adjudication, "Accept the majority", "rule", sites, majority)


def preview_annotator(adjudication: AdjudicationState, name: str, sites: Iterable[int]) -> BulkPreview:
    """Take one annotator's version, wherever they cover the site."""
    return _preview_choice(
        adjudication, f"Accept {name}", "rule", sites, lambda site, versions: versions.get(name)
    )


def preview_suggestions(
    adjudication: AdjudicationState,
    suggested: Sequence[Spans],
    confidence: Floats,
    minimum: float,
    sites: Iterable[int],
) -> BulkPreview:
    return _preview_choice(
        adjudication,
        f"Accept suggestions with a confidence of at least {minimum:.2f}",
        "model",
        (site for site in sites if confidence[site] >= minimum),
        lambda site, versions: suggested[site],
    )


def _preview_choice(
    adjudication: AdjudicationState,
    title: str,
    basis: Basis,
    sites: Iterable[int],
    choose: Callable[[int, Versions], Spans | None],
) -> BulkPreview:
    """Deferred sites and those of a check sample ask for a person's own look, and are passed over."""
    changes = []
    for site in sites:
        if adjudication.status[site] == Status.OPEN:
            versions = adjudication.inputs.sites.versions(site)
            if (spans := choose(site, versions)) is not None:
                place = adjudication.inputs.site_place(site)
                if not adjudication.ledger.awaits_check(place):
                    changes.append(Change(place, versions, ordered(spans)))
    return BulkPreview(title, basis, tuple(changes))


def apply_preview(
    adjudication: AdjudicationState,
    preview: BulkPreview,
    *,
    exceptions: Collection[Place] = (),
    fix_breaches: bool = False,
    note: str = "",
) -> Step:
    """One undoable step for a preview, less the places that were unticked."""
    unticked = set(exceptions)
    identifier = rule_id(preview.answer) if preview.answer else None
    decisions = {
        change.place: change.decision(preview.basis, preview.title, identifier)
        for change in (*preview.changes, *(preview.breaches if fix_breaches else ()))
        if change.place not in unticked
        and not (adjudication.decision(change.place) or adjudication.is_finished(change.place))
    }
    summary = f"{preview.title} ({count(len(decisions), 'place')})"
    if preview.answer is None or identifier is None:
        return Step("bulk", summary, decisions)
    earlier = adjudication.ledger.rules.get(identifier) or Rule(preview.answer)
    left_out = tuple(sorted((unticked | set(earlier.exceptions)) - set(decisions)))
    rule = Rule(preview.answer, note or earlier.note, fix_breaches or earlier.fixes_undisputed, left_out)
    return Step("rule", summary, decisions, rules={identifier: rule})


def withdraw_rule(adjudication: AdjudicationState, identifier: str) -> Step:
    """Remove a rule, and reopen what it settled. In finished documents that stays, as if chosen in bulk."""
    reopened = {
        place: replace(made, rule=None) if adjudication.is_finished(place) else None
        for place, made in adjudication.ledger.decisions.items()
        if made.rule == identifier
    }
    statement = adjudication.ledger.rules[identifier].answer.statement
    return Step("withdraw", f"Withdraw the rule: {statement}", reopened, rules={identifier: None})


def rule_outcomes(adjudication: AdjudicationState, identifier: str) -> tuple[list[Change], list[Change]]:
    """What a rule has settled, and what now stands at its exceptions."""
    decisions, known = adjudication.ledger.decisions, adjudication.corpus.document_index

    def standing(place: Place) -> Change:
        if made := decisions.get(place):
            return Change(place, {}, made.spans, made.links, value=made.value)
        return Change(place, {}, place.spans, place.links)

    settled = [standing(place) for place, made in decisions.items() if made.rule == identifier]
    return settled, [
        standing(place)
        for place in adjudication.ledger.rules[identifier].exceptions
        if place.document in known
    ]
