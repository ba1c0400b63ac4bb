"""What a build step asks of scores: that they reach a minimum, and have not dropped from a baseline's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.evaluation.gate_terms import EVERY_LABEL
from nerdiag.analyses.evaluation.spans.counts import Items
from nerdiag.analyses.evaluation.spans.drops import FALSE_ALARMS, drop_of, fewest_units, holm, score_of
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.spans.scope import GOLD, Scope
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, named
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Floats

# A value that misses its minimum only by floating-point error passes.
_ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Gate:
    """The outcome of holding one system's measure to a `minimum`, or else to a `baseline`.

    `p` is adjusted for all the run's tests. A drop of `detectable` would be caught about four times in five.
    """

    system: str
    measure: str
    value: float | None
    passed: bool
    message: str
    minimum: float | None = None
    baseline: str | None = None
    baseline_value: float | None = None
    p: float | None = None
    detectable: float | None = None

    def unchecked(self) -> "Gate":
        message = Message("{} of {} was not checked.", self.measure, named(self.system))
        return replace(self, passed=False, message=message)


@dataclass
class Gates:
    """`unmeasured` are the reasons why there can be no verdict."""

    gates: list[Gate] = field(default_factory=list)
    unmeasured: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


class _Target(NamedTuple):
    """A measure over all spans, or over those of one label."""

    key: str
    label: str | None

    def __str__(self) -> str:
        return self.key if self.label is None else f"{self.key}.{self.label}"


class _Tally:
    """Each layer's counts, by unit."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.items = scope, Items.spans(scope)
        self.labels = [scope.labels[code] for code in np.unique(scope.label[scope.is_gold]).tolist()]

    def of(self, system: str | None, label: str | None) -> Floats:
        """Units × (correct, predicted), for a system or else for gold."""
        scope, items = self.scope, self.items
        own = items.layer == (GOLD if system is None else scope.systems.index(system) + 1)
        if label is not None:
            own &= scope.item_label == scope.labels.index(label)
        columns = [
            np.bincount(items.unit[rows], minlength=scope.units) for rows in (own & items.in_gold, own)
        ]
        return np.column_stack(columns).astype(np.float64)

    def gold(self, label: str | None) -> Floats:
        return self.of(None, label)[:, 1]

    def value(self, system: str, target: _Target) -> float | None:
        counts, gold = self.of(system, target.label).sum(axis=0), self.gold(target.label).sum()
        return None if np.isnan(value := score_of(target.key, counts, gold)) else float(value)

    def targets(self, measure: str) -> list[_Target]:
        key, dot, label = measure.partition(".")
        if label == EVERY_LABEL:
            return [_Target(key, each) for each in self.labels]
        if dot and label not in self.labels:
            message = f"Gold has no span labelled '{label}', so {measure} cannot be checked."
            choices = f" Choose from: {listing(self.labels, 12)}." * bool(self.labels)
            raise InputError(message + choices, code="unknown-label")
        return [_Target(key, label if dot else None)]


def check_gates(
    result: Evaluation, minimums: Mapping[str, float], baseline: str | None, no_drop: Sequence[str], seed: int
) -> Gates:
    """Hold every system but the baseline to the minimums, and to no significant drop in `no_drop`."""
    tally, found = _Tally(result.scope), Gates()
    if baseline is not None:
        result.position(baseline)
    if not (systems := [name for name in result.names if name != baseline]):
        raise InputError("The baseline is the only system. Give the predictions to check.", code="no-systems")
    if not tally.labels:
        found.unmeasured.append("gold has no span")
    # A label's own minimum counts before the one for every label.
    ordered = sorted(minimums, key=lambda measure: not measure.endswith(f".{EVERY_LABEL}"))
    floors = {target: minimums[measure] for measure in ordered for target in tally.targets(measure)}
    found.gates += [_floor(tally, system, *floor) for system in systems for floor in floors.items()]
    if baseline is not None:
        found.unmeasured += _gaps(result.scope, baseline)
        targets = _testable(tally, no_drop, len(systems), found)
        found.gates += _drops(tally, [(s, target) for s in systems for target in targets], baseline, seed)
    for gate in found.gates:
        if gate.value is None or (gate.baseline is not None and gate.baseline_value is None):
            who = gate.system if gate.value is None else baseline
            found.unmeasured.append(f"{gate.measure} is undefined ({who} predicts no such span)")
    return found


def _floor(tally: _Tally, system: str, target: _Target, minimum: float) -> Gate:
    value = tally.value(system, target)
    passed = value is not None and value >= minimum - _ROUNDING
    outcome = f"{'meets' if passed else 'misses'} the minimum of {minimum:g}"
    message = Message("{} of {} is {}, which {}.", target, named(system), _shown(value), outcome)
    return Gate(system, str(target), value, passed, message, minimum)


def _gaps(scope: Scope, baseline: str) -> list[str]:
    """Where the baseline has no prediction it misses everything, which would hide a drop elsewhere."""
    docs, layers = scope.corpus.coverage.assignments
    lacking = scope.covered.copy()
    lacking[docs[layers == scope.systems.index(baseline) + 1]] = False
    if not lacking.any():
        return []
    return [f"{baseline} has no prediction for {count(int(lacking.sum()), 'gold document')} to compare with"]


def _testable(tally: _Tally, measures: Iterable[str], systems: int, found: Gates) -> list[_Target]:
    """The targets that gold has in enough units. A test that cannot fail must not be reported as passed."""
    asked = list(dict.fromkeys(target for measure in measures for target in tally.targets(measure)))
    fewest = fewest_units(max(len(asked), 1) * systems)
    rare = [target for target in asked if np.count_nonzero(tally.gold(target.label)) < fewest]
    why = f"a test needs gold spans in at least {fewest} {tally.scope.unit_name}s"
    if by_name := [str(target) for target in rare if str(target) in measures or rare == asked]:
        found.unmeasured.append(f"{why}, and there are fewer for {listing(by_name)}")
    elif rare:
        message = Message("Not tested for a drop, as {}: {}.", why, listing(list(map(str, rare)), 12))
        found.notices.append(Notice("warning", "too-rare-to-test", message))
    return [target for target in asked if target not in rare]


def _drops(tally: _Tally, tests: Sequence[tuple[str, _Target]], baseline: str, seed: int) -> list[Gate]:
    drops = [
        drop_of(key, tally.of(s, label), tally.of(baseline, label), tally.gold(label).sum(), len(tests), seed)
        for s, (key, label) in tests
    ]
    gates = []
    for (system, target), drop, p in zip(tests, drops, holm([drop.p for drop in drops]), strict=True):
        value, before = tally.value(system, target), tally.value(baseline, target)
        passed, fall = p > FALSE_ALARMS, (before or 0) - (value or 0)
        outcome = "no drop"
        if fall > _ROUNDING:
            outcome = f"a drop of {fall:.3g}, which is {'not ' * passed}significant (p = {p:.2g})"
        if passed and drop.detectable:
            outcome += f". The test may well miss a drop of less than {min(drop.detectable, 1):.2g}"
        sides = named(system), _shown(value), _shown(before), named(baseline)
        message = Message("{} of {} is {}, against {} for {}: {}.", target, *sides, outcome)
        gates.append(
            Gate(system, str(target), value, passed, message, None, baseline, before, p, drop.detectable)
        )
    return gates


def _shown(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.6g}"
