"""How much of gold is right, judged by a check sample.

Each place of the sample is compared with what gold would hold there had it not been drawn. The model never
learns from the sample (`Ledger.teaching`), so that is as right as gold is at the places that were not drawn.

An open site that gets its spans from an accepted link is still judged by its suggestion.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Floats, Ints
from nerdiag.corpus.span import Spans, bare
from nerdiag.project.alike import carried
from nerdiag.project.checks.sample import NOUNS, Population, member_at, members, pool, unchecked
from nerdiag.project.records import CheckSample, Decision, Place
from nerdiag.project.state import AdjudicationState

# A sample is out of date once it says nothing about more than this share of all places,
_MOST_UNJUDGED = 0.02
# or once more than this share of the places that were not drawn has been decided one by one.
_MOST_DECIDED_SINCE = 0.5
_OFFERED = (40, 100, 200, 500, 1000, 2000, 5000, 10000)


class Suggested(Protocol):
    @property
    def spans(self) -> Sequence[Spans]: ...
    @property
    def confidence(self) -> Floats: ...


@dataclass(frozen=True, repr=False)
class Estimate:
    """The share of all sites, or of all unanimous spans, that gold has right.

    Attributes:
        of: "sites" or "unanimous".
        value: The likeliest share.
        low: The lower end of its 95% interval.
        high: The upper end.
        total: The number of sites or unanimous spans.
        decided: How many of them were decided one by one, the sample included. They count as right.
        checked: The size of the sample. It is 0 where all were decided one by one.
        wrong: At how many places of the sample gold would have been wrong.
        pool: The number of places that the sample was drawn from.
        seed: The seed that draws this sample again.
        draws: The number of samples drawn so far, of which this is the last.
    """

    of: Population
    value: float
    low: float
    high: float
    total: int
    decided: int
    checked: int = 0
    wrong: int = 0
    pool: int = 0
    seed: int | None = None
    draws: int = 0
    _chances: Floats = field(default_factory=lambda: np.zeros(0), compare=False)

    def after(self, decisions: int) -> float:
        """The share to expect after so many more decisions, at the least certain open sites."""
        return min(self.value + float(self._chances[: max(decisions, 0)].sum()) / self.total, 1)

    @property
    def outlook(self) -> tuple[int, float] | None:
        """A round number of further decisions that should add a point or more, and the share after them."""
        for number in (min(number, len(self._chances)) for number in _OFFERED):
            if (share := self.after(number)) >= self.value + 0.01:
                return number, share
        return None

    def to_json(self) -> dict[str, Any]:
        """What `nerdiag merge PROJECT --json` has under `estimates`."""
        keys = ("value", "low", "high", "total", "decided", "checked", "wrong", "pool", "seed", "draws")
        outlook = self.outlook and dict(zip(("decisions", "value"), self.outlook, strict=True))
        return {**{key: getattr(self, key) for key in keys}, "outlook": outlook}

    def __repr__(self) -> str:
        share = f"{self.value:.1%} of {count(self.total, NOUNS[self.of])} right"
        return f"<Estimate: {share} ({self.low:.1%} to {self.high:.1%})>"


@dataclass(frozen=True)
class NoEstimate:
    """Why there is no figure. `code` is no-sample, sample-unfinished, sample-outdated or other-gold."""

    of: Population
    code: str
    reason: str

    @classmethod
    def unsampled(cls, of: Population) -> "NoEstimate":
        return cls(of, "no-sample", f"No random sample of {NOUNS[of]}s has been checked.")

    def to_json(self) -> dict[str, Any]:
        return {"value": None, "low": None, "high": None, "reason": self.reason}


def estimate(
    adjudication: AdjudicationState, of: Population, suggest: Callable[[], Suggested]
) -> Estimate | NoEstimate:
    """Of gold with the consensus at its open sites. `suggest` gives that, and is called only if needed."""
    noun, total, rest = NOUNS[of], len(members(adjudication.inputs, of)), pool(adjudication, of)
    sample = adjudication.ledger.samples.get(of)
    if not total:
        return NoEstimate(of, "no-sample", f"There are no {noun}s.")
    if not len(rest):
        return Estimate(of, 1.0, 1.0, 1.0, total, total)
    if sample is None:
        return NoEstimate.unsampled(of)
    since = _Since(adjudication, of, rest)
    # Nobody should be sent to finish a check that can no longer give a figure.
    if not (cause := since.outdated(sample)) and (left := len(unchecked(adjudication, of))):
        reason = f"The sample of {count(len(sample.expected), noun)} has {left:,} left to check."
        return NoEstimate(of, "sample-unfinished", reason)
    if not cause:
        found = since.judge(sample, total, suggest() if of == "sites" else None)
        if found:
            return found
        cause = f"many {noun}s were since settled in bulk or reopened"
    return NoEstimate(of, "sample-outdated", f"The check of {noun}s is out of date: {cause}.")


class _Since:
    """What the steps since the draw did to the `rest`: the places that nobody has decided one by one."""

    def __init__(self, adjudication: AdjudicationState, of: Population, rest: Ints) -> None:
        self.adjudication, self.of, self.rest = adjudication, of, rest
        inputs, ledger = adjudication.inputs, adjudication.ledger
        self.now = {member_at(inputs, of, place): made for place, made in ledger.decisions.items()}
        self.alike: set[int] = set()
        self.leads: dict[int, tuple[Place, Spans]] = {}
        """By dispute, the first answer that was also given to the sites alike."""
        before: dict[int, tuple[Place, Decision | None]] = {}
        for step, replaced in ledger.steps_since_draw(of):
            own = [
                (at, made.spans) for at, made in step.decisions.items() if made and made.basis == "decided"
            ]
            for place, made in step.decisions.items():
                if (member := member_at(inputs, of, place)) is None:
                    continue
                before.setdefault(member, (place, replaced.decisions[place]))
                if step.action == "decide" and made and made.basis == "rule" and made is self.now.get(member):
                    self.alike.add(member)
                    self.leads.setdefault(int(inputs.disputes[member]), own[0])
        self.changed = {m: pair for m, pair in before.items() if pair[1] != self.now.get(m)}
        """Each place whose decision is not the one at the draw, with that one."""

    def outdated(self, sample: CheckSample) -> str:
        if any((made := self.now.get(member)) and made.rule for member in self.changed):
            return "a rule was made since, which may have been learnt from the sample"
        if len(self.rest) < (1 - _MOST_DECIDED_SINCE) * (sample.pool - len(sample.expected)):
            return f"most of the {NOUNS[self.of]}s that it stood for have since been decided"
        return ""

    def judge(self, sample: CheckSample, total: int, suggested: Suggested | None) -> Estimate | None:
        """None if the sample says nothing about too many places."""
        # Opening a project must not wait for SciPy.
        from nerdiag.project.checks.interval import errors_in_rest, shared_out, terms

        adjudication, drawn = self.adjudication, self._drawn(sample)
        unjudged, as_suggested, mended = self._sorted_changes(sample, suggested)
        if len(unjudged) > _MOST_UNJUDGED * total:
            return None
        wrong = 0
        for member, held in drawn.items():
            gold = suggested.spans[member] if held is None and suggested else held or ()
            wrong += set(gold) != set(self.now[member].spans)
        rest, chances = np.setdiff1d(self.rest, unjudged), np.zeros(0)
        if suggested:
            settled = np.isin(
                rest, [member for member in self.now.keys() - as_suggested if member is not None]
            )
            others = terms(suggested.confidence[rest], settled)
            own = terms(suggested.confidence[list(drawn)], np.array([s is not None for s in drawn.values()]))
            errors = errors_in_rest(wrong, own, others)
            is_open = np.isin(rest, adjudication.open_sites)
            chances = np.sort(shared_out(errors.value, others)[is_open])[::-1]
        else:
            # Nothing says which spans are likelier to be wrong, so the sample stands for all that could be
            # drawn, and the errors that were mended since are taken off.
            errors = errors_in_rest(wrong, np.zeros((len(drawn), 2)), np.zeros((len(rest) + len(mended), 2)))
        value, low, high = (
            1 - (min(max(number - sum(mended), 0), len(rest)) + doubtful * len(unjudged)) / total
            for number, doubtful in ((errors.value, 0.5), (errors.high, 1), (errors.low, 0))
        )
        about = len(drawn), wrong, sample.pool, sample.seed, adjudication.ledger.draws(self.of)
        return Estimate(self.of, value, low, high, total, total - len(self.rest), *about, chances)

    def _drawn(self, sample: CheckSample) -> dict[int, Spans | None]:
        """What gold would hold at each place of the sample. None stands for the suggestion."""
        inputs, drawn = self.adjudication.inputs, {}
        for place, held in sample.expected.items():
            member = member_at(inputs, self.of, place)
            assert member is not None
            if held is None and self.leads and (lead := self.leads.get(int(inputs.disputes[member]))):
                alike = carried(self.adjudication, *lead, [member]).get(place)
                held = alike.spans if alike else None
            drawn[member] = held
        return drawn

    def _sorted_changes(
        self, sample: CheckSample, suggested: Suggested | None
    ) -> tuple[list[int], set[int], list[bool]]:
        """The places that the sample says nothing about, and those that were given their suggestion in bulk.

        Last, for each unanimous span that was decided outside the sample, whether that changed it.
        """
        unjudged, as_suggested, mended = [], set(), []
        for member, (place, then) in self.changed.items():
            made = self.now.get(member)
            if made and made.basis == "decided":
                if not (suggested or place in sample.expected or (then and then.basis == "decided")):
                    mended.append(bare(made.spans) != bare(then.spans if then else place.spans))
            elif (made and then and bare(made.spans) == bare(then.spans) and then.basis != "decided") or (
                made and not then and suggested and member in self.alike
            ):
                continue
            elif made and not then and suggested and bare(made.spans) == bare(suggested.spans[member]):
                as_suggested.add(member)
            else:
                unjudged.append(member)
        return unjudged, as_suggested, mended
