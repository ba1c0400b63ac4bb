"""Answering a pattern once, and other ways to settle many sites in one step."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from nerdiag.adjudication.inputs import Inputs
from nerdiag.adjudication.records import Basis, Decision, Place, Rule, Spans, Step, Versions, bare, ordered
from nerdiag.adjudication.workbench import Status, Workbench
from nerdiag.base.progress import Progress, portion, silent, tracked
from nerdiag.base.wording import count
from nerdiag.corpus.arrays import Floats
from nerdiag.disputes.answers.answer import Answer
from nerdiag.disputes.answers.applying import correct, settle


@dataclass(frozen=True, slots=True)
class Change:
    """What a bulk step would do at one place."""

    place: Place
    versions: Versions
    spans: Spans


@dataclass(frozen=True)
class Preview:
    """Everything that a bulk step would settle. Places that already have a decision are never among it.

    `breaches` are unanimous and singly annotated spans that break the rule, and `kept` the decisions
    that say otherwise and stay as they are.
    """

    title: str
    basis: Basis
    changes: tuple[Change, ...]
    answer: Answer | None = None
    breaches: tuple[Change, ...] = ()
    kept: tuple[Change, ...] = ()


def rule_id(answer: Answer) -> str:
    return "r" + hashlib.sha256(json.dumps(answer.to_json(), sort_keys=True).encode()).hexdigest()[:8]


def under_rule(answer: Answer, inputs: Inputs, place: Place, versions: Versions) -> Spans | None:
    """What an answer makes of a place, or None where it has nothing to settle or to correct."""
    text, around = inputs.text(place.document), inputs.around(place)
    if inputs.site_of(place) is None:
        spans = correct(answer, text, place.spans[0], around=around) if any(versions.values()) else None
    else:
        spans = settle(answer, text, list(versions.values()), around=around)
    return None if spans is None else ordered(spans)


def settled_by(bench: Workbench, answer: Answer, sites: Iterable[int]) -> list[Change]:
    """What an answer makes of those of these sites that it settles."""
    inputs, changes = bench.inputs, []
    for site in sites:
        versions = inputs.sites.versions(site)
        around = () if inputs.is_flat else inputs.around(inputs.site_place(site))
        spans = settle(answer, inputs.sites.text_of(site), list(versions.values()), around=around)
        if spans is not None:
            changes.append(Change(inputs.site_place(site), versions, ordered(spans)))
    return changes


def preview_rule(bench: Workbench, answer: Answer, *, progress: Progress = silent) -> Preview:
    inputs = bench.inputs
    sites = tracked(range(len(inputs.sites)), portion(progress, 0, 0.7), "Trying the rule on each site")
    changes, kept = [], []
    for change in settled_by(bench, answer, sites):
        decision = bench.decision(change.place)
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
        if corrected is not None and not bench.decision(place):
            breaches.append(Change(place, inputs.versions(place), ordered(corrected)))
    return Preview(answer.statement, "rule", tuple(changes), answer, tuple(breaches), tuple(kept))


def preview_majority(bench: Workbench, sites: Iterable[int]) -> Preview:
    """Take the version that more than half of the covering annotators gave, where there is one."""

    def majority(site: int, versions: Versions) -> Spans | None:
        spans, votes = Counter(map(ordered, versions.values())).most_common(1)[0]
        return spans if 2 * votes > len(versions) else None

    return _preview_choice(bench, "Accept the majority", "rule", sites, majority)


def preview_annotator(bench: Workbench, name: str, sites: Iterable[int]) -> Preview:
    """Take one annotator's version, wherever they cover the site."""
    return _preview_choice(bench, f"Accept {name}", "rule", sites, lambda site, versions: versions.get(name))


def preview_suggestions(
    bench: Workbench, suggested: Sequence[Spans], confidence: Floats, minimum: float, sites: Iterable[int]
) -> Preview:
    return _preview_choice(
        bench,
        f"Accept suggestions with a confidence of at least {minimum:.2f}",
        "model",
        (site for site in sites if confidence[site] >= minimum),
        lambda site, versions: suggested[site],
    )


def _preview_choice(
    bench: Workbench,
    title: str,
    basis: Basis,
    sites: Iterable[int],
    choose: Callable[[int, Versions], Spans | None],
) -> Preview:
    changes = []
    for site in sites:
        # Deferring asks for a person's look, so a wholesale choice passes those sites over.
        if bench.status[site] == Status.OPEN:
            versions = bench.inputs.sites.versions(site)
            if (spans := choose(site, versions)) is not None:
                changes.append(Change(bench.inputs.site_place(site), versions, ordered(spans)))
    return Preview(title, basis, tuple(changes))


def apply_preview(
    bench: Workbench,
    preview: Preview,
    *,
    exceptions: Collection[Place] = (),
    fix_breaches: bool = False,
    note: str = "",
) -> Step:
    """One undoable step for a preview, less the places that were unticked."""
    unticked = set(exceptions)
    identifier = rule_id(preview.answer) if preview.answer else None
    decisions = {
        change.place: Decision(change.spans, change.versions, preview.basis, preview.title, identifier)
        for change in preview.changes + (preview.breaches if fix_breaches else ())
        if change.place not in unticked and not bench.decision(change.place)
    }
    summary = f"{preview.title} ({count(len(decisions), 'place')})"
    if preview.answer is None or identifier is None:
        return Step("bulk", summary, decisions)
    earlier = bench.ledger.rules.get(identifier) or Rule(preview.answer)
    left_out = tuple(sorted((unticked | set(earlier.exceptions)) - set(decisions)))
    rule = Rule(preview.answer, note or earlier.note, fix_breaches or earlier.fixes_undisputed, left_out)
    return Step("rule", summary, decisions, rules={identifier: rule})


def withdraw_rule(bench: Workbench, identifier: str) -> Step:
    """Remove a rule, and reopen what it settled."""
    reopened = dict.fromkeys(
        place for place, made in bench.ledger.decisions.items() if made.rule == identifier
    )
    statement = bench.ledger.rules[identifier].answer.statement
    return Step("withdraw", f"Withdraw the rule: {statement}", reopened, rules={identifier: None})
