"""Keeping decisions, marks and rules when the inputs under them change."""

from collections import defaultdict
from dataclasses import dataclass, replace

from nerdiag.adjudication.inputs import Inputs
from nerdiag.adjudication.records import Decision, Mark, Place, Rule, Spans, Step, Versions, bare, ordered
from nerdiag.adjudication.revising.carrying_links import LinkBridge
from nerdiag.adjudication.revising.moving import Mover
from nerdiag.adjudication.rules import rule_id, under_rule
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.progress import Progress, portion, silent, tracked
from nerdiag.corpus.span import Span
from nerdiag.loading.letters import Letters


@dataclass(frozen=True)
class Carried:
    """A ledger's values on new inputs, the step that sets those that differ, and counts for the user.

    `changed` decisions stand but want another look; `gone` ones were about text or labels that no
    longer exist; `by_rule` places are new and were settled by a standing rule.
    """

    step: Step
    decisions: dict[Place, Decision]
    marks: dict[Place, Mark]
    rules: dict[str, Rule]
    changed: int
    gone: int
    by_rule: int


def carry(
    bench: Workbench, new: Inputs, mover: Mover, *, extend_rules: bool = True, progress: Progress = silent
) -> Carried:
    old, bridge = bench.ledger, _Bridge(bench, new, mover)
    rules, renamed = _carried_rules(bench, bridge)
    decisions: dict[Place, Decision] = {}
    gone = 0
    for place, decision in tracked(old.decisions.items(), portion(progress, 0, 0.5), "Keeping decisions"):
        landed = bridge.land(place, replace(decision, rule=renamed.get(decision.rule or "")))
        gone += not landed
        for target, moved in landed.items():
            decisions[target] = _combined(decisions[target], moved) if target in decisions else moved
    decisions = bridge.links.rescued() | decisions
    marks: dict[Place, Mark] = {}
    for place, mark in old.marks.items():
        for target in bridge.targets(place)[:1]:
            marks[target] = both_marks(marks[target], mark) if target in marks else mark
    by_rule = _apply_rules(rules, decisions, bridge, portion(progress, 0.5, 1)) if extend_rules else 0
    step = Step(
        "",
        "",
        {
            place: decisions.get(place)
            for place in old.decisions | decisions
            if decisions.get(place) != old.decisions.get(place)
        },
        {place: marks.get(place) for place in old.marks | marks if marks.get(place) != old.marks.get(place)},
        {name: rules.get(name) for name in old.rules | rules if rules.get(name) != old.rules.get(name)},
    )
    return Carried(
        step, decisions, marks, rules, sum(decision.changed for decision in decisions.values()), gone, by_rule
    )


class _Bridge:
    """Finds where a place of the old inputs went in the new ones."""

    def __init__(self, bench: Workbench, new: Inputs, mover: Mover) -> None:
        self.bench, self.new, self.mover = bench, new, mover
        self.links = LinkBridge(bench, new, mover)
        self._known: dict[str, dict[Span, int]] = {}

    def known_spans(self, document: str) -> dict[Span, int]:
        """The old spans of a document, where they are now, with their old rows."""
        if document not in self._known:
            old = self.bench.inputs
            rows = old.spans.rows_in(old.doc(document))
            moved = (self.mover.span(document, span) for span in old.spans.spans(rows))
            self._known[document] = {span: row for row, span in enumerate(moved, rows.start) if span}
        return self._known[document]

    def targets(self, place: Place, results: Spans = ()) -> list[Place]:
        """The new places that hold this one's spans, or spans that annotators put in their stead."""
        if place.subject != "spans":
            return self.links.targets(place)
        moved, new = self.mover.place(place), self.new
        if moved is None:
            return []
        at_stake = moved.spans + results
        rows = new.rows_near(moved.document, min(s.start for s in at_stake), max(s.end for s in at_stake))
        near = list(zip(rows.tolist(), new.spans.layer[rows].tolist(), new.spans.spans(rows), strict=True))
        remaining = [(layer, span) for _, layer, span in near if span in moved.spans]
        known = self.known_spans(place.document)
        # A span drawn inside or around one that its author kept is an addition, not a replacement.
        additions = {
            span
            for _, layer, span in near
            if any(by == layer and span.shared_length(kept) for by, kept in remaining)
        }
        found = {
            new.row_place(row)
            for row, _, span in near
            if span in moved.spans
            or (span not in known and span not in additions and any(map(span.shared_length, at_stake)))
        }
        return sorted(found) or [moved]

    def land(self, place: Place, decision: Decision) -> dict[Place, Decision]:
        if place.subject != "spans":
            return self.links.land(place, decision)
        moved = self.mover.decision(place.document, decision)
        targets = self.targets(place, moved.spans)
        if not targets and moved.spans:
            targets = [self.new.place_of(self.mover.document(place.document), moved.spans[0])]
        if not targets:
            return {}
        versions = {target: self.new.versions(target) for target in targets}
        changed = moved.changed or _pooled(*versions.values()) != _pooled(moved.inputs)
        changed = changed or self._reworded(place.document, place.spans + decision.spans)
        results: dict[Place, list[Span]] = {target: self._already_gold(place, target) for target in targets}
        for span in moved.spans:
            results[max(targets, key=lambda target: _closeness(span, target))].append(span)
        landed = {}
        for target, spans in results.items():
            # Where everyone has come round to the decision, there is nothing left to look at.
            disputed = changed and any(
                given != ordered(spans) for given in versions[target].values() or [None]
            )
            inputs = moved.inputs if disputed else versions[target]
            landed[target] = replace(moved, spans=ordered(spans), inputs=inputs, changed=disputed)
        return landed

    def _reworded(self, document: str, spans: Spans) -> bool:
        """Whether an edit of the text has left any of these spans on other letters."""
        if document not in self.mover.texts:
            return False
        old, new = self.bench.inputs.text(document), self.new.text(self.mover.document(document))
        return any(
            Letters(span.text_in(old)).key != Letters(moved.text_in(new)).key
            for span in spans
            if (moved := self.mover.span(document, span))
        )

    def _already_gold(self, place: Place, target: Place) -> list[Span]:
        """Spans that were gold without a decision, and that a grown site has taken in."""
        known, old = self.known_spans(place.document), self.bench.inputs
        own = self.mover.spans(place.document, place.spans)
        return [
            span
            for span in target.spans
            if span in known
            and span not in own
            and old.sites.site_of_row[known[span]] < 0
            and not self.bench.decision(old.row_place(known[span]))
        ]

    def unseen_places(self, progress: Progress) -> list[Place]:
        """The new places that the old inputs did not have, or that have come into or out of dispute."""
        old = tracked(_all_places(self.bench.inputs), progress, "Looking for new sites")
        seen = {(self.mover.place(place), disputed) for place, disputed in old}
        return [place for place, disputed in _all_places(self.new) if (place, disputed) not in seen]


def _all_places(inputs: Inputs) -> list[tuple[Place, bool]]:
    """Each place, and whether it is a site."""
    documents, rows = inputs.corpus.documents, inputs.undisputed_rows
    undisputed = zip(inputs.spans.doc[rows].tolist(), inputs.spans.spans(rows), strict=True)
    return [(inputs.site_place(site), True) for site in range(len(inputs.sites))] + [
        (Place(documents[doc].id, bare([span])), False) for doc, span in undisputed
    ]


def _closeness(span: Span, place: Place) -> tuple[bool, float]:
    shares = (span.shared_length(other) / max(span.length, other.length) for other in place.spans)
    return span in place.spans, max(shares)


def _pooled(*versions: Versions) -> dict[str, Spans]:
    spans: dict[str, list[Span]] = defaultdict(list)
    for given in versions:
        for name in given:
            spans[name] += given[name]
    return {name: ordered(given) for name, given in spans.items()}


def _combined(first: Decision, second: Decision) -> Decision:
    """Two decisions whose places have become one. A person's decision outranks a rule's."""
    lead = second if second.basis == "decided" != first.basis else first
    spans, inputs = ordered(first.spans + second.spans), _pooled(first.inputs, second.inputs)
    links = tuple(dict.fromkeys(first.links + second.links))
    return replace(lead, spans=spans, inputs=inputs, links=links, changed=first.changed or second.changed)


def both_marks(first: Mark, second: Mark) -> Mark:
    note = first.note if second.note in first.note else f"{first.note}\n{second.note}".strip()
    return Mark(
        first.flagged or second.flagged, first.deferred or second.deferred, note, first.kind or second.kind
    )


def _carried_rules(bench: Workbench, bridge: _Bridge) -> tuple[dict[str, Rule], dict[str, str]]:
    """The rules that still make sense, and each one's new id."""
    rules: dict[str, Rule] = {}
    renamed = {}
    for identifier, rule in bench.ledger.rules.items():
        answer = bridge.mover.answer(rule.answer)
        if answer is not None:
            exceptions = {target for place in rule.exceptions for target in bridge.targets(place)}
            renamed[identifier] = rule_id(answer)
            if twin := rules.get(rule_id(answer)):  # Merging two labels can make two rules one.
                exceptions.update(twin.exceptions)
                rule = replace(rule, note="\n".join(dict.fromkeys(filter(None, (twin.note, rule.note)))))
            rules[rule_id(answer)] = replace(rule, answer=answer, exceptions=tuple(sorted(exceptions)))
    return rules, renamed


def _apply_rules(
    rules: dict[str, Rule], decisions: dict[Place, Decision], bridge: _Bridge, progress: Progress
) -> int:
    """Settle new places by the standing rules, and settle again those of a rule whose inputs changed."""
    if not rules:
        return 0
    new, settled = bridge.new, 0
    for place, decision in decisions.items():
        if decision.changed and decision.rule in rules:
            versions = new.versions(place)
            if (spans := under_rule(rules[decision.rule].answer, new, place, versions)) is not None:
                decisions[place] = replace(decision, spans=spans, inputs=versions, changed=False)
    exceptions = {identifier: set(rule.exceptions) for identifier, rule in rules.items()}
    for place in bridge.unseen_places(progress):
        if place in decisions:
            continue
        versions, disputed = new.versions(place), new.site_of(place) is not None
        for identifier, rule in rules.items():
            applies = (disputed or rule.fixes_undisputed) and place not in exceptions[identifier]
            if applies and (spans := under_rule(rule.answer, new, place, versions)) is not None:
                decisions[place] = Decision(spans, versions, "rule", rule.answer.statement, identifier)
                settled += 1
                break
    return settled
