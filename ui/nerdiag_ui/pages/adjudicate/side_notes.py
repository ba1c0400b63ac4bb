"""What is said beside the versions of a place: warnings first, then evidence and precedent."""

from typing import TYPE_CHECKING

from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.descriptions import describe_link
from nerdiag.corpus.span import Spans, ordered
from nerdiag.project.actions import describe
from nerdiag.project.choices import SiteChoices
from nerdiag.project.document_links import links_at
from nerdiag.project.records import Decision
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.warnings import treatment_elsewhere
from nerdiag_ui.pages.adjudicate.opinion_tags import opinion_lines
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.names import with_short_names

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.patterns.pattern import Pattern

Line = tuple[str, str]
"""A sentence and the look of its label."""

_STRINGS_SHOWN = _OUTCOMES_SHOWN = _CHANGES_SHOWN = _LINKS_SHOWN = 3


def briefing(
    adjudication: AdjudicationState, choices: SiteChoices, pattern: "Pattern | None", *, blind: bool
) -> list[Line]:
    lines = [(reason, "") for reason in dict.fromkeys(item.reason for item in choices.proposals) if reason]
    if choices.decision and choices.decision.changed:
        lines.append((_what_changed(choices, blind), "warning"))
    elif choices.decision:
        lines.append((how_decided(choices.decision, blind), "good"))
    lines += [(line, "") for line in opinion_lines(adjudication, choices.place, blind=blind)]
    if choices.remark.note:
        lines.append((f"Note: {choices.remark.note}", ""))
    if links := [describe_link(link, choices.text) for _, link in links_at(adjudication, choices.place)]:
        lines.append(
            (f"{count(len(links), 'link')} ({native('Ctrl+T')}): {listing(links, _LINKS_SHOWN)}", "")
        )
    if choices.is_checked:
        return [*lines, ("In the random check: no suggestion is shown, so that it cannot sway you.", "muted")]
    if pattern:
        still_open = int((adjudication.status[pattern.sites] < Status.CHANGED).sum()) - (
            choices.decision is None
        )
        reach = f" R makes a rule; {count(still_open, 'more site')} like this." if still_open else ""
        lines.append((pattern.description + reach, ""))
    if elsewhere := _elsewhere(adjudication, choices):
        lines.append((f"Elsewhere: {elsewhere}", "muted"))
    if pattern:
        evidence = with_short_names(pattern.evidence, tuple(adjudication.corpus.names()))
        lines.append((_sides(pattern) if blind else evidence, "muted"))
    return lines


def _sides(pattern: "Pattern") -> str:
    totals = (
        sum(stance.first for stance in pattern.stances),
        sum(stance.second for stance in pattern.stances),
    )
    return (
        "Chosen: "
        + "; ".join(f"{side} {count(n, 'time')}" for side, n in zip(pattern.sides, totals, strict=True))
        + "."
    )


def _elsewhere(adjudication: AdjudicationState, choices: SiteChoices) -> str:
    found = list(treatment_elsewhere(adjudication, choices.place).items())[:_STRINGS_SHOWN]
    return "; ".join(
        f"{quote(words, 40)} "
        + ", ".join(f"{was} ×{n:,}" for was, n in outcomes.most_common(_OUTCOMES_SHOWN))
        for words, outcomes in found
    )


def how_decided(made: Decision, blind: bool) -> str:
    if made.basis == "decided":
        return f"Decided{f' by {made.author}' if made.author else ''} on {made.time[:10]}. O reopens it."
    # A bulk choice may be named after an annotator.
    reason = "" if blind and not made.rule else f": {made.reason.rstrip('.')}"
    return f"Settled {'by a rule' if made.rule else 'in bulk'}{reason}. O reopens it."


def _what_changed(choices: SiteChoices, blind: bool) -> str:
    assert choices.decision is not None

    def said(spans: Spans | None) -> str:
        return "not covered" if spans is None else describe(spans, choices.text)

    changes = []
    for name in {**choices.decision.inputs, **choices.versions}:
        before, after = choices.decision.inputs.get(name), choices.versions.get(name)
        if (before and ordered(before)) != (after and ordered(after)):
            changes.append(f"{'someone' if blind else name} had {said(before)}, now {said(after)}")
    detail = listing(sorted(changes), _CHANGES_SHOWN) or "the text or the neighbouring spans are different"
    return f"Changed since you decided: {detail}. Choose again, or Enter to keep your decision."
