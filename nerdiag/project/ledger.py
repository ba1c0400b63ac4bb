"""The state that a log of steps adds up to."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Literal, TypeVar

from nerdiag.project.records import AgendaItem, CheckSample, CorpusConfig, Decision, Place, Remark, Rule, Step

K = TypeVar("K")
V = TypeVar("V")

UNDO, REDO = "undo", "redo"


class Ledger:
    """All that the steps have set and that is in force, and the steps to undo and redo."""

    def __init__(self) -> None:
        self.decisions: dict[Place, Decision] = {}
        self.remarks: dict[Place, Remark] = {}
        self.rules: dict[str, Rule] = {}
        self.agenda: dict[str, AgendaItem] = {}
        self.finished: dict[str, Literal[True]] = {}
        self.samples: dict[str, CheckSample] = {}
        self.config = CorpusConfig()
        self.entries = 0
        self._done: list[tuple[Step, Step]] = []
        self._undone: list[Step] = []

    @property
    def places(self) -> list[Place]:
        """The places with a decision or a remark."""
        return list({**self.decisions, **self.remarks})

    @property
    def documents(self) -> set[str]:
        """The ids of the documents that are finished, or have a decision, a remark or a rule's exception."""
        exceptions = [place for rule in self.rules.values() for place in rule.exceptions]
        return {place.document for place in self.places + exceptions}.union(self.finished)

    @property
    def teaching(self) -> Mapping[Place, Decision]:
        """The decisions that a model may learn from: all but those of a check sample, which judge it."""
        if not self.samples:
            return self.decisions
        drawn = {place for sample in self.samples.values() for place in sample.expected}
        return {place: made for place, made in self.decisions.items() if place not in drawn}

    def awaits_check(self, place: Place) -> bool:
        """Whether a place is in a check sample, and has yet to be decided one by one."""
        if not any(place in sample.expected for sample in self.samples.values()):
            return False
        return place not in self.decisions or self.decisions[place].basis != "decided"

    def draws(self, name: str) -> int:
        """How many such samples were drawn, and not undone."""
        return sum(bool(step.samples.get(name)) for step, _ in self._done)

    def steps_since_draw(self, name: str) -> list[tuple[Step, Step]]:
        """The steps in force that followed a sample's draw, each with the values that it replaced."""
        return list(takewhile(lambda pair: name not in pair[0].samples, reversed(self._done)))[::-1]

    def reloads(self) -> list[tuple[Step, Step]]:
        """The steps in force that brought another import, each with the values that it replaced."""
        return [
            (step, replaced)
            for step, replaced in self._done
            if step.config and replaced.config and step.config.snapshot != replaced.config.snapshot
        ]

    @property
    def undoable(self) -> Step | None:
        return self._done[-1][0] if self._done else None

    @property
    def redoable(self) -> Step | None:
        return self._undone[-1] if self._undone else None

    def effect_of(self, step: Step) -> Step:
        """The values that `step` would set. For an undo or a redo they come from the history."""
        if step.action == UNDO:
            return self._done[-1][1]
        return self._undone[-1] if step.action == REDO else step

    def apply(self, step: Step) -> Step:
        """Take one entry of the log. Returns the values that it replaced."""
        effect = self.effect_of(step)
        replaced = Step(
            effect.action,
            effect.summary,
            _assign(self.decisions, effect.decisions),
            _assign(self.remarks, effect.remarks),
            _assign(self.rules, effect.rules),
            self.config if effect.config else None,
            _assign(self.agenda, effect.agenda),
            _assign(self.finished, effect.finished),
            _assign(self.samples, effect.samples),
        )
        self.config = effect.config or self.config
        self.entries += 1
        if step.action == UNDO:
            self._undone.append(self._done.pop()[0])
        else:
            self._done.append((effect, replaced))
            del self._undone[-1 if step.action == REDO else 0 :]
        return replaced


def _assign(values: dict[K, V], changes: Mapping[K, V | None]) -> dict[K, V | None]:
    previous = {key: values.get(key) for key in changes}
    for key, value in changes.items():
        if value is None:
            values.pop(key, None)
        else:
            values[key] = value
    return previous
