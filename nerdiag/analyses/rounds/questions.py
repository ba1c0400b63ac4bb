"""What became of each question for the guideline, and of each rule's disputes.

A question's last round is set against the one where it was first found. A rule or an answer is judged by the
annotators' own work before it and since. A document counts as since if everyone's recorded time is later or,
without times, if it came in with a later reload or round.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import numpy as np

from nerdiag.analyses.bootstrap import Estimate
from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.analyses.rounds.occasions import Occasions, Tally
from nerdiag.analyses.shares import wilson
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, tracked
from nerdiag.corpus.arrays import Mask

Status = Literal["new", "more often", "still there", "less often", "too early to say", "went away"]
STATUSES: tuple[Status, ...] = (
    "new",
    "more often",
    "still there",
    "less often",
    "too early to say",
    "went away",
)

# A question is as good as absent at this share of its rate on the other side, and still there above the next.
_ABSENT, _PRESENT = 0.1, 0.5
# Rounds are pooled until each side of a comparison has this many opportunities.
_ENOUGH = 30


@dataclass(frozen=True, slots=True)
class Moment:
    """A `time` at which a project held these `documents`.

    `round` is the position of the project among the rounds, or None if they are all parts of it.
    """

    time: datetime
    documents: Collection[str]
    round: int | None


@dataclass(frozen=True, slots=True)
class DatedRule:
    """A project's rule. `pattern` is the id of the question that it answers on the agenda."""

    pattern: str | None
    answer: Answer
    made: Moment


@dataclass(frozen=True, slots=True)
class DatedQuestion:
    """A question that was answered on the agenda, with a rule or in words. `sides` are as it was asked."""

    pattern: str
    description: str
    sides: tuple[Answer, ...]
    made: Moment


@dataclass(frozen=True, slots=True)
class Rate:
    """`rate` is the chance that two annotators differ at an opportunity."""

    disputes: int
    opportunities: int
    rate: Estimate

    @classmethod
    def of(cls, tally: Tally) -> "Rate":
        """With Wilson's interval, on fewer trials where disputes come in clusters within documents."""
        trials, disputes = int(tally.opportunities.sum()), int(tally.disputes.sum())
        if not trials:
            return cls(0, 0, Estimate(None, reason="it did not come up"))
        rate, documents = float(tally.differing.sum() / trials), np.count_nonzero(tally.opportunities)
        scatter = (
            ((tally.differing - rate * tally.opportunities) ** 2).sum() * documents / max(documents - 1, 1)
        )
        # Where the rate is 0 or 1, or lies in one document, nothing shows how disputes cluster.
        blind = documents == 1 or not 0 < rate < 1
        size = (
            (trials * documents) ** 0.5 if blind else trials / max(1, scatter / (trials * rate * (1 - rate)))
        )
        low, high = wilson(rate, size)
        return cls(disputes, trials, Estimate(rate, float(low), float(high)))

    def to_json(self) -> dict[str, Any]:
        return {"disputes": self.disputes, "opportunities": self.opportunities, "rate": plain(self.rate)}


@dataclass(frozen=True, slots=True)
class Fate:
    """A question or a rule: its rate in each of the `rounds`, and the two rates behind its `status`.

    `pattern` is the question's id. A rule has that of the question that it answers, if one was found.
    If `since_answer`, the two rates are of the work before it was answered and since.
    """

    pattern: str | None
    description: str
    rounds: tuple[Rate, ...]
    before: Rate
    after: Rate
    since_answer: bool

    @property
    def status(self) -> Status:
        old, new = self.before.rate, self.after.rate
        if new.value is None or old.value is None:
            return "new" if self.after.disputes else "too early to say"
        # Newcombe's interval for the difference of two proportions.
        (was, old_low, old_high), (now, new_low, new_high) = (
            (e.value or 0, e.low or 0, e.high or 0) for e in (old, new)
        )
        # More or fewer readers change the rate too, so the counts that are shown must move the same way.
        shown = (
            self.after.disputes * self.before.opportunities - self.before.disputes * self.after.opportunities
        )
        if was - now > np.hypot(was - old_low, new_high - now):
            return "went away" if now <= _ABSENT * was else "less often" if shown < 0 else "still there"
        if now - was > np.hypot(old_high - was, now - new_low):
            return "new" if was <= _ABSENT * now else "more often" if shown > 0 else "still there"
        if now and not was:
            return "new"
        return "still there" if now > _PRESENT * was else "too early to say"

    def to_json(self) -> dict[str, Any]:
        keys = "pattern", "description", "status", "before", "after", "since_answer", "rounds"
        return {key: plain(getattr(self, key)) for key in keys}


def follow_questions(
    rounds: Sequence[Occasions],
    found: Sequence[Sequence[Pattern]],
    rules: Sequence[DatedRule],
    answered: Sequence[DatedQuestion],
    progress: Progress,
) -> tuple[Fate, ...]:
    """Each question that was answered, or `found` in a round or in the list after those, the whole corpus's.

    Its conditions from all rounds are pooled, so that every round is measured alike. The work since its
    answer is set against that before. Without such work, the last round is set against the one in which the
    question was first found, or else against the first.
    """
    seen: dict[str, list[tuple[int, Pattern]]] = defaultdict(list)
    for number, patterns in enumerate(found):
        for pattern in patterns:
            seen[pattern.id].append((number, pattern))
    dates: dict[str, list[Moment]] = defaultdict(list)
    unseen: dict[str, DatedQuestion] = {}
    for question in answered:
        id = _found_as(question.pattern, question.sides, found) or question.pattern
        dates[id].append(question.made)
        if id not in seen and question.sides:
            unseen[id] = question
    for rule in rules:
        if ruled := _found_as(rule.pattern, [rule.answer], found):
            dates[ruled].append(rule.made)
    fates = []
    for id in tracked([*seen, *unseen], progress, "Following questions"):
        if own := seen.get(id):
            answers = list(dict.fromkeys(answer for _, pattern in own for answer in pattern.answers[:2]))
            description, first = own[-1][1].description, own[0][0] if own[0][0] < len(rounds) - 1 else 0
        else:
            answers, description, first = list(unseen[id].sides), unseen[id].description, 0
        tallies = [occasions.tally(answers) for occasions in rounds]
        rates = tuple(map(Rate.of, tallies))
        if not any(rate.disputes for rate in rates):
            continue
        splits = (_around(made, rounds, tallies) for made in sorted(dates[id], key=lambda made: made.time))
        dated = next((both for both in splits if all(rate.opportunities for rate in both)), None)
        after = _pooled(tallies[:first:-1])
        before = _pooled(tallies[first : len(rounds) - len(after)])
        sides = dated or (Rate.of(Tally.of_all(before)), Rate.of(Tally.of_all(after)))
        fates.append(Fate(id, description, rates, *sides, since_answer=bool(dated)))
    return _ranked(fates)


def as_revised(fates: Sequence[Fate], revised: Mapping[str, str | None]) -> tuple[Fate, ...]:
    """In the lead's own wording, and without the questions that have None for it."""
    worded = ((fate, revised.get(fate.pattern or "", fate.description)) for fate in fates)
    return tuple(replace(fate, description=text) for fate, text in worded if text is not None)


def follow_rules(
    rules: Sequence[DatedRule], rounds: Sequence[Occasions], found: Sequence[Sequence[Pattern]]
) -> tuple[Fate, ...]:
    """Each rule's disputes in the work that was done before it, and in the work since."""
    fates = []
    for rule in rules:
        tallies = [occasions.tally([rule.answer]) for occasions in rounds]
        id, rates = _found_as(rule.pattern, [rule.answer], found), tuple(map(Rate.of, tallies))
        sides = _around(rule.made, rounds, tallies)
        fates.append(Fate(id or rule.pattern, rule.answer.message, rates, *sides, since_answer=True))
    return _ranked(fates)


def _around(moment: Moment, rounds: Sequence[Occasions], tallies: Sequence[Tally]) -> tuple[Rate, Rate]:
    """The rates before a moment and since."""
    since = [_since(moment, number, occasions) for number, occasions in enumerate(rounds)]
    before, after = (
        Rate.of(Tally.of_all([own.take(late == side) for own, late in zip(tallies, since, strict=True)]))
        for side in (False, True)
    )
    return before, after


def _since(moment: Moment, number: int, occasions: Occasions) -> Mask:
    """Which documents were annotated after a moment: by the tool's times, or else by when they came in."""
    own, later = moment.round in (None, number), moment.round is not None and number > moment.round
    started, known = occasions.started, moment.documents
    late = [
        started[doc] > moment.time if doc in started else later or (own and document.id not in known)
        for doc, document in enumerate(occasions.sites.corpus.documents)
    ]
    return np.array(late, dtype=np.bool_)


def _found_as(id: str | None, answers: Sequence[Answer], found: Sequence[Sequence[Pattern]]) -> str | None:
    """The id of the pattern that these answer. It differs from `id` where that names a renamed label."""
    patterns = [pattern for own in found for pattern in own]
    if any(pattern.id == id for pattern in patterns):
        return id
    alike = (p.id for p in patterns if any(_alike(own, other) for own in p.answers for other in answers))
    return next(alike, None)


def _alike(one: Answer, other: Answer) -> bool:
    ones, others = ({(c.label, c.feature, c.value) for c in own.conditions} for own in (one, other))
    return (one.action, one.label) == (other.action, other.label) and bool(ones & others)


def _pooled(tallies: Sequence[Tally]) -> Sequence[Tally]:
    """The first of them, and as many more as it takes to have enough opportunities."""
    so_far = np.cumsum([tally.opportunities.sum() for tally in tallies])
    return tallies[: int(so_far.searchsorted(_ENOUGH)) + 1]


def _ranked(fates: list[Fate]) -> tuple[Fate, ...]:
    """Those with most disputes left come first, and those that went away last."""
    return tuple(
        sorted(fates, key=lambda f: (f.status == "went away", -f.after.disputes, -f.before.disputes))
    )
