"""A pattern before its sites are final, and the wording that all kinds of pattern share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.patterns.pattern import Reason, Stance, Topic
from nerdiag.core.messages import Message, joined, user_value
from nerdiag.corpus.arrays import Ints, Mask

_NAMED_ANNOTATORS = 5


@dataclass(frozen=True, eq=False)
class PatternDraft:
    """`response` lists the responses that take a side in its disputes, and `first_side` says which.

    `eligible` has the words in question at the sites that meet what the description says, or is None if all
    do. Examples come from the `typical` ones among them, and start with one for each of the `featured` words.
    `pieces` are the label of a whole span and the one that a split adds, which is empty if it varies.
    `statement` is the description for when the pattern turns out to be broad.
    """

    id: str
    topic: Topic
    description: str
    reason: Reason
    evidence: str
    labels: tuple[str, ...]
    sides: tuple[str, str]
    stances: tuple[Stance, ...]
    conditions: tuple[str, ...]
    answers: tuple[Answer, ...]
    response: Ints
    first_side: Mask
    detail: str = ""
    eligible: Mapping[int, str] | None = None
    typical: frozenset[int] = frozenset()
    is_broad: bool = False
    featured: tuple[str, ...] = ()
    pieces: tuple[str, str] | None = None
    statement: str = ""

    def as_broad(self, why: str) -> "PatternDraft":
        evidence = Message("{} {}", self.evidence, why)
        return replace(self, description=self.statement, evidence=evidence, is_broad=True)


def stances_of(names: Sequence[str], layer: Ints, first_side: Mask) -> tuple[Stance, ...]:
    """From the keenest on the first side to the keenest on the second. Few cases count as lukewarm."""
    first = np.bincount(layer[first_side], minlength=len(names))
    second = np.bincount(layer, minlength=len(names)) - first
    stances = [
        Stance(*row) for row in zip(names, first.tolist(), second.tolist(), strict=True) if any(row[1:])
    ]
    return tuple(sorted(stances, key=lambda s: (-(s.first + 1) / (s.first + s.second + 2), s.annotator)))


def who_does_what(stances: Sequence[Stance], does: str) -> str:
    """`A includes it 48 of 50 times, B 2 of 47`. Of a crowd, it names the two at each extreme."""
    crowd = len(stances) > _NAMED_ANNOTATORS
    listed = [*stances[:2], *stances[-2:]] if crowd else list(stances)
    names: list[str] = [_before_count(s.annotator, ":" if index else "") for index, s in enumerate(listed)]
    if crowd:
        middle = stances[2:-2]
        names.append(f"the other {len(middle)} annotators")
        listed.append(Stance("", sum(s.first for s in middle), sum(s.second for s in middle)))
    shares = [f"{s.first:,} of {s.first + s.second:,}" for s in listed]
    shares[0] = f"{does} {shares[0]} times"
    return joined(", ", (Message("{} {}", *pair) for pair in zip(names, shares, strict=True)))


def _before_count(name: str, separator: str) -> Message:
    """A name that ends in a number, as every pseudonym does, would run into the count beside it."""
    shown = ("no. " if name.isdigit() else "") + name + (separator if name[-1:].isdigit() else "")
    return user_value("name", name, shown, "{}" + separator)
