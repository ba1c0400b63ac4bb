"""Answering a question: what its rules would settle, and the one step that records it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.core.wording import count
from nerdiag.project.agenda.actions import if_needed, on_agenda, refuse_answered
from nerdiag.project.agenda.entries import Agenda
from nerdiag.project.records import Decision, Option, Place, Rule, Step, Subject
from nerdiag.project.rules import (
    BulkPreview,
    Change,
    apply_preview,
    preview_rule,
    rule_id,
    settled_by,
    withdraw_rule,
)
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.queue import place_of_site
from nerdiag.project.values.rules import preview_value_rule

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements


@dataclass(frozen=True, slots=True)
class Reach:
    """What an answer does with a question's places: it `settles` some, and some are `decided` already.

    The rest stay open. It also settles places `elsewhere`, which are not counted under the question.
    """

    places: int
    settles: int
    decided: int
    elsewhere: int

    @property
    def left(self) -> int:
        return self.places - self.settles - self.decided

    def __str__(self) -> str:
        if not self.places:
            return f"Settles {count(self.elsewhere, 'open place')}, and holds for later imports."
        share = f"{self.settles:,} of the {count(self.places, 'place')}"
        if self.settles == self.places:
            share = f"all {self.places:,} places" if self.places > 1 else "the one place"
        sentences = [
            f"Settles {share}{f', and {self.elsewhere:,} outside this question' * bool(self.elsewhere)}."
        ]
        if self.decided:
            sentences.append(f"{count(self.decided, 'is', 'are')} decided already.")
        if self.left:
            sentences.append(f"{count(self.left, 'differs', 'differ')} in a way that it does not cover.")
        return " ".join(sentences)


@dataclass(frozen=True)
class AnswerPreview:
    """`parts` has a preview for each of the option's rules. No place is in two of them."""

    option: Option
    parts: Sequence[BulkPreview]
    reach: Reach

    @property
    def whole(self) -> BulkPreview:
        if len(self.parts) == 1:
            return self.parts[0]
        return BulkPreview(
            self.option.title,
            "rule",
            [change for part in self.parts for change in part.changes],
            breaches=[change for part in self.parts for change in part.breaches],
            kept=[change for part in self.parts for change in part.kept],
        )


def places_of(
    adjudication: AdjudicationState, found: "Disagreements", subject: Subject, sites: Iterable[int]
) -> list[Place]:
    if subject == "attribute":
        return [place_of_site(adjudication, found.attributes.sites[site]) for site in sites]
    return list(map(adjudication.inputs.site_place, sites))


def reach_of(
    adjudication: AdjudicationState, option: Option, places: Sequence[Place], progress: Progress = silent
) -> Reach:
    """As in `preview_answer`, without the search for undisputed spans that break the rules."""
    changes: list[Change] = []
    for rule in option.rules:
        if isinstance(rule, Answer):
            sites = tracked(adjudication.open_sites.tolist(), progress, "Trying the answers")
            changes += settled_by(adjudication, rule, sites)
        elif isinstance(rule, ValueAnswer):
            changes += preview_value_rule(adjudication, rule, progress=progress).changes
    return _reach(adjudication, places, changes)


def preview_answer(
    adjudication: AdjudicationState, option: Option, places: Sequence[Place], progress: Progress = silent
) -> AnswerPreview:
    parts, seen = [], set[Place]()

    def unseen(changes: Sequence[Change]) -> list[Change]:
        new = [change for change in changes if change.place not in seen]
        seen.update(change.place for change in new)
        return new

    for number, rule in enumerate(option.rules):
        own = portion(progress, number / len(option.rules), (number + 1) / len(option.rules))
        if isinstance(rule, ValueAnswer):
            part = preview_value_rule(adjudication, rule, progress=own)
        else:
            assert isinstance(rule, Answer)
            part = preview_rule(adjudication, rule, progress=own)
        changes, breaches, kept = map(unseen, (part.changes, part.breaches, part.kept))
        parts.append(replace(part, changes=changes, breaches=breaches, kept=kept))
    settled = (change for part in parts for change in part.changes)
    return AnswerPreview(option, parts, _reach(adjudication, places, settled))


def _reach(adjudication: AdjudicationState, places: Sequence[Place], changes: Iterable[Change]) -> Reach:
    settled = {change.place for change in changes}
    decided = sum(adjudication.decision(place) is not None for place in places)
    own = sum(place in settled for place in places)
    return Reach(len(places), own, decided, len(settled.difference(places)))


def record(
    adjudication: AdjudicationState,
    agenda: Agenda,
    id: str,
    preview: AnswerPreview,
    *,
    exceptions: Collection[Place] = (),
    fix_breaches: bool = False,
    note: str = "",
) -> Step:
    """The rules, what they settle and the answer on the agenda, as one step."""
    entry = agenda[id]
    refuse_answered(entry)
    decisions: dict[Place, Decision | None] = {}
    rules: dict[str, Rule | None] = {}
    for part in preview.parts:
        own = {change.place for change in (*part.changes, *part.breaches)}.intersection(exceptions)
        step = apply_preview(adjudication, part, exceptions=own, fix_breaches=fix_breaches, note=note)
        decisions |= step.decisions
        rules |= step.rules
    summary = f"{preview.whole.title} ({count(len(decisions), 'place')})"
    if len(preview.parts) > 1:
        summary = f"{entry.text} {summary}"
    item = replace(on_agenda(agenda, entry), answer=preview.option)
    return Step("rule", summary, decisions, rules=rules, agenda={entry.id: item})


def record_words(agenda: Agenda, id: str, words: str) -> Step:
    """An answer that no rule can apply. It is a line of the addendum, and settles nothing."""
    entry = agenda[id]
    refuse_answered(entry)
    if not words.strip():
        raise InputError("Write the answer, as it should stand in the guideline.", code="bad-option")
    item = replace(on_agenda(agenda, entry), answer=Option(words.strip()))
    return Step("agenda", f"Answer: {entry.text}", agenda={entry.id: item})


def withdraw(adjudication: AdjudicationState, agenda: Agenda, id: str) -> Step | None:
    """Take back the answer with its rules, and reopen what they settled."""
    entry = agenda[id]
    if not entry.answer:
        return None
    names = [name for name in map(rule_id, entry.answer.rules) if name in agenda.rules]
    reopened = {at: now for name in names for at, now in withdraw_rule(adjudication, name).decisions.items()}
    return Step(
        "withdraw",
        f"Withdraw the answer to: {entry.text}",
        reopened,
        rules=dict.fromkeys(names),
        agenda={entry.id: if_needed(replace(entry.item, answer=None))},
    )
