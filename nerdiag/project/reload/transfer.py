"""Keeping decisions, remarks and rules when the inputs under them change."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.corpus.span import Span, Spans, bare, ordered
from nerdiag.corpus.stand_ins import known_words
from nerdiag.loading.alignment.letters import Letters
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.ledger import K, Ledger, V
from nerdiag.project.records import AgendaItem, CorpusConfig, Decision, Place, Remark, Rule, Step, Versions
from nerdiag.project.reload.agenda_transfer import transferred_item
from nerdiag.project.reload.finished_transfer import still_finished
from nerdiag.project.reload.link_transfer import LinkBridge
from nerdiag.project.reload.opinion_transfer import moved_opinions, with_opinion
from nerdiag.project.reload.remap import Remap
from nerdiag.project.reload.value_transfer import ValueBridge, combined_values
from nerdiag.project.rules import rule_id, under_rule
from nerdiag.project.state import AdjudicationState

_MARK: Literal[True] = True


@dataclass(frozen=True)
class TransferredWork:
    """The decisions, remarks and rules as they stand on new inputs, and what was lost on the way.

    `gone` decisions and `gone_remarks` were about text or labels that no longer exist, and `gone_rules` about
    such labels. `restated` rules now name other labels. `by_rule` places are new and were settled by a
    standing rule. `finished` has the documents that stay so, by their new ids, and `reopened` the others.
    """

    decisions: dict[Place, Decision]
    remarks: dict[Place, Remark]
    rules: dict[str, Rule]
    gone: int
    gone_remarks: dict[Place, Remark]
    gone_rules: list[Rule]
    restated: list[Rule]
    by_rule: int
    agenda: dict[str, AgendaItem]
    finished: dict[str, Literal[True]]
    reopened: list[str]

    @property
    def changed(self) -> int:
        """The decisions that stand, but want another look."""
        return sum(decision.changed for decision in self.decisions.values())

    def step(self, old: Ledger, action: str, summary: str, config: CorpusConfig) -> Step:
        """The step that sets the values which differ from the ledger's."""
        decisions = _differences(old.decisions, self.decisions)
        for place, made in self.decisions.items():
            if place not in decisions and _attributes(made) != _attributes(old.decisions[place]):
                decisions[place] = made
        remarks, rules = _differences(old.remarks, self.remarks), _differences(old.rules, self.rules)
        agenda, finished = _differences(old.agenda, self.agenda), _differences(old.finished, self.finished)
        return Step(action, summary, decisions, remarks, rules, config, agenda, finished)


def transfer_work(
    adjudication: AdjudicationState,
    new: IndexedInputs,
    remap: Remap,
    *,
    extend_rules: bool = True,
    progress: Progress = silent,
) -> TransferredWork:
    """Move the work onto `new` inputs, whose ids, offsets and labels `remap` gives.

    With `extend_rules`, the standing rules also settle the places that are new.
    """
    old, bridge = adjudication.ledger, _Bridge(adjudication, new, remap)
    rules, renamed = _transferred_rules(adjudication, bridge)
    decisions: dict[Place, Decision] = {}
    gone = 0
    for place, decision in tracked(old.decisions.items(), portion(progress, 0, 0.5), "Keeping decisions"):
        landed = bridge.land(place, replace(decision, rule=renamed.get(decision.rule or "")))
        gone += not landed
        for target, moved in landed.items():
            combined = combined_values if target.subject == "attribute" else _combined
            decisions[target] = combined(decisions[target], moved) if target in decisions else moved
    decisions = bridge.links.rescued() | decisions
    remarks: dict[Place, Remark] = {}
    gone_remarks = {}
    for place, remark in old.remarks.items():
        if not (targets := bridge.targets(place)):
            gone_remarks[place] = remark
            continue
        if (own := replace(remark, opinions=())) != Remark():
            remarks[targets[0]] = remarks.get(targets[0], Remark()).joined(own)
        for target, opinion in moved_opinions(adjudication.inputs, remap, bridge.land, place, remark):
            remarks[target] = with_opinion(remarks.get(target, Remark()), opinion)
    gone_rules = [rule for identifier, rule in old.rules.items() if identifier not in renamed]
    restated = [rule for identifier, rule in rules.items() if identifier not in old.rules]
    finished = dict.fromkeys(sorted(still_finished(adjudication, new, remap, decisions)), _MARK)
    final = {place: made for place, made in decisions.items() if place.document in finished}
    by_rule = _apply_rules(rules, decisions, bridge, portion(progress, 0.5, 1)) if extend_rules else 0
    by_rule += bridge.values.apply_rules(rules, decisions) if extend_rules else 0
    # A merge of labels can make a span break a rule, which must not reach into a finished document.
    for place in [place for place in decisions if place.document in finished and place not in final]:
        del decisions[place]
        by_rule -= 1
    decisions |= final
    reopened = [now for now in map(remap.document, old.finished) if now not in finished]
    agenda = {id: transferred_item(item, remap) for id, item in old.agenda.items()}
    return TransferredWork(
        decisions,
        remarks,
        rules,
        gone,
        gone_remarks,
        gone_rules,
        restated,
        by_rule,
        agenda,
        finished,
        reopened,
    )


def _differences(old: Mapping[K, V], new: Mapping[K, V]) -> dict[K, V | None]:
    return {key: new.get(key) for key in {**old, **new} if new.get(key) != old.get(key)}


def _attributes(decision: Decision) -> list[object]:
    """The attributes of a decision's spans. They reach gold, although spans compare equal without them."""
    return [
        span.attributes or None for spans in (decision.spans, *decision.inputs.values()) for span in spans
    ]


class _Bridge:
    """Finds where a place of the old inputs went in the new ones."""

    def __init__(self, adjudication: AdjudicationState, new: IndexedInputs, remap: Remap) -> None:
        self.adjudication, self.new, self.remap = adjudication, new, remap
        self.links = LinkBridge(adjudication, new, remap)
        self.values = ValueBridge(adjudication, new, remap)
        self._known: dict[str, dict[Span, int]] = {}

    def known_spans(self, document: str) -> dict[Span, int]:
        """The old spans of a document, where they are now, with their old rows."""
        if document not in self._known:
            old = self.adjudication.inputs
            rows = old.spans.rows_in(old.doc(document))
            moved = (self.remap.span(document, span) for span in old.spans.spans(rows))
            self._known[document] = {span: row for row, span in enumerate(moved, rows.start) if span}
        return self._known[document]

    def targets(self, place: Place, results: Spans = ()) -> list[Place]:
        """The new places that hold this one's spans, or spans that annotators put in their stead."""
        if place.subject == "attribute":
            return self.values.targets(place)
        if place.subject != "spans":
            return self.links.targets(place)
        moved, new = self.remap.place(place), self.new
        if moved is None:
            return []
        at_stake = moved.spans + results
        rows = new.rows_near(moved.document, min(s.start for s in at_stake), max(s.end for s in at_stake))
        near = list(zip(rows.tolist(), new.spans.layer[rows].tolist(), new.spans.spans(rows), strict=True))
        schema = new.corpus.schema
        near = [one for one in near if any(schema.compares(one[2].label, own.label) for own in at_stake)]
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
        if place.subject == "attribute":
            return self.values.land(place, decision)
        if place.subject != "spans":
            return self.links.land(place, decision)
        moved = self.remap.decision(place.document, decision)
        targets = self.targets(place, moved.spans)
        if not targets and moved.spans:
            targets = [self.new.place_of(self.remap.document(place.document), moved.spans[0])]
        if not targets:
            return {}
        versions = {target: self.new.versions(target) for target in targets}
        reworded = self._reworded(place, decision)
        changed = reworded or _pooled(*versions.values()) != _pooled(moved.inputs)
        results: dict[Place, list[Span]] = {target: self._already_gold(place, target) for target in targets}
        for span in moved.spans:
            results[max(targets, key=lambda target: _closeness(span, target))].append(span)
        landed = {}
        for target, result in results.items():
            spans, now = ordered(result), versions[target]
            # Nothing is left to look at where everyone has come round, or has gone back to what they said.
            agreed = set(now.values()) == {spans}
            reverted = decision.changed and not reworded and _pooled(now) == _pooled(moved.inputs)
            if changed and not agreed and not reverted:
                landed[target] = replace(moved, spans=spans, changed=True)
            else:
                spans = tuple(_latest_copy(span, moved.inputs, now) for span in spans)
                landed[target] = replace(moved, spans=spans, inputs=now, changed=False)
        return landed

    def _reworded(self, place: Place, decision: Decision) -> bool:
        """Whether an edit of the text, now or earlier, has deleted or respelled the decided words."""
        document, inputs = place.document, self.adjudication.inputs
        # A decision does not record why it is marked. If the annotators' spans give no cause, the text did.
        if decision.changed and _pooled(inputs.versions(place)) == _pooled(decision.inputs):
            return True
        if document not in self.remap.texts:
            return False
        old, new = inputs.text(document), self.new.text(self.remap.document(document))
        return len(self.remap.spans(document, decision.spans)) < len(decision.spans) or any(
            Letters(span.text_in(old)).key != Letters(moved.text_in(new)).key
            for span in place.spans + decision.spans
            if (moved := self.remap.span(document, span)) and known_words(old, span.fragments)
        )

    def _already_gold(self, place: Place, target: Place) -> list[Span]:
        """Spans that were gold without a decision, and that a grown site has taken in."""
        known, old = self.known_spans(place.document), self.adjudication.inputs
        own = self.remap.spans(place.document, place.spans)
        return [
            span
            for span in target.spans
            if span in known
            and span not in own
            and old.sites.site_of_row[known[span]] < 0
            and not self.adjudication.decision(old.row_place(known[span]))
        ]

    def takes_a_neighbour(self, target: Place, decision: Decision, result: Spans) -> bool:
        """Whether a rule would drop what it settled for a span that only a regrouping of sites brought in."""
        if set(decision.spans) <= set(result):
            return False
        former = {now: before for before, now in self.remap.documents.items()}
        known = self.known_spans(former.get(target.document, target.document))
        settled, taken = (
            {self.adjudication.inputs.row_place(known[span]) for span in spans if span in known}
            for spans in (decision.spans, result)
        )
        return bool(settled and taken - settled)

    def unseen_places(self, progress: Progress) -> list[Place]:
        """The new places that the old inputs did not have, or that have come into or out of dispute."""
        old = tracked(_all_places(self.adjudication.inputs), progress, "Looking for new sites")
        seen = {(self.remap.place(place), disputed) for place, disputed in old}
        return [place for place, disputed in _all_places(self.new) if (place, disputed) not in seen]


def _all_places(inputs: IndexedInputs) -> list[tuple[Place, bool]]:
    """Each place, and whether it is a site."""
    documents, rows = inputs.corpus.documents, inputs.undisputed_rows
    undisputed = zip(inputs.spans.doc[rows].tolist(), inputs.spans.spans(rows), strict=True)
    return [(inputs.site_place(site), True) for site in range(len(inputs.sites))] + [
        (Place(documents[doc].id, bare([span])), False) for doc, span in undisputed
    ]


def _closeness(span: Span, place: Place) -> tuple[bool, float]:
    shares = (span.shared_length(other) / max(span.length, other.length) for other in place.spans)
    return span in place.spans, max(shares)


def _latest_copy(span: Span, before: Versions, now: Versions) -> Span:
    """A chosen span, with the attributes that the annotator from whom it was taken gives it now."""
    for name, given in before.items():
        if any(copy == span and copy.attributes == span.attributes for copy in given):
            return next((copy for copy in now.get(name, ()) if copy == span), span)
    return span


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


def _transferred_rules(
    adjudication: AdjudicationState, bridge: _Bridge
) -> tuple[dict[str, Rule], dict[str, str]]:
    """The rules that still make sense, and each one's new id."""
    rules: dict[str, Rule] = {}
    renamed = {}
    for identifier, rule in adjudication.ledger.rules.items():
        if answer := rule.answer.relabelled(bridge.remap.labels):
            exceptions = {target for place in rule.exceptions for target in bridge.targets(place)}
            moved = replace(rule, answer=answer, exceptions=tuple(sorted(exceptions)))
            renamed[identifier] = name = rule_id(answer)
            # Merging two labels can make two rules one.
            rules[name] = rules[name].joined(moved) if name in rules else moved
    return rules, renamed


def _apply_rules(
    rules: dict[str, Rule], decisions: dict[Place, Decision], bridge: _Bridge, progress: Progress
) -> int:
    """Settle new places by the standing rules, and settle again those of a rule whose inputs changed."""
    if not rules:
        return 0
    new, settled = bridge.new, bridge.links.apply_rules(rules, decisions)
    for place, decision in decisions.items():
        if decision.changed and decision.rule in rules and place.subject == "spans":
            versions = new.versions(place)
            spans = under_rule(rules[decision.rule].answer, new, place, versions)
            if spans is not None and not bridge.takes_a_neighbour(place, decision, spans):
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
