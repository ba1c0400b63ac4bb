"""A pattern: one question for a guideline meeting, with its evidence."""

from dataclasses import dataclass
from typing import Any, Literal

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.span import Span

Reason = Literal["label-set", "policy", "ambiguous"]
Advice = Literal["guideline", "person"]
Topic = Literal["label-set", "label", "marking", "nesting", "edge", "split", "fragments"]


@dataclass(frozen=True, slots=True)
class Example:
    """One annotator's version of a site. `spans` is empty where they marked nothing.

    `rival` is a colleague's version that differs in just what is asked, if there is one.
    """

    site: int
    annotator: str
    spans: tuple[Span, ...]
    rival: tuple[Span, ...] | None = None


@dataclass(frozen=True, slots=True)
class Stance:
    """How often an annotator took each of a pattern's two sides."""

    annotator: str
    first: int
    second: int


@dataclass(frozen=True, eq=False)
class Pattern:
    """`description` is the question, and `sides` names the two ways in which annotators answered it.

    `id` depends only on the question, so it is the same in another round, and holds no document text.
    A site belongs to one pattern. `examples` has a tuple for each side. `stances` says who does what, from
    the keenest on the first side to the keenest on the second. `conditions` says where the question was
    found to arise. `answers` starts with one for each side. `f1_if_settled` is the pooled exact F1 if, in
    each of its sites, those who lose on this question had given the winners' version.

    `majority` is the index in `answers`, and in `sides`, of what most annotators do. `people` are the few who
    stand against a team that agrees; it is empty if the team is split or wavers. `evidence` is in plain
    words, and `detail` has the statistics behind it.

    A pattern `is_broad` if it is a habit that no one crisp question covers. Its `description` is then a
    statement of what happens. So is one that only repeats the larger question that it `goes_with`.
    """

    id: str
    topic: Topic
    description: str
    reason: Reason
    evidence: str
    labels: tuple[str, ...]
    sites: Ints
    documents: int
    sides: tuple[str, str]
    stances: tuple[Stance, ...]
    examples: tuple[tuple[Example, ...], tuple[Example, ...]]
    conditions: tuple[str, ...]
    answers: tuple[Answer, ...]
    f1_if_settled: float
    majority: int
    people: tuple[str, ...]
    detail: str
    is_broad: bool = False
    goes_with: str | None = None

    @property
    def rank(self) -> tuple[bool, bool, int, str]:
        """A sort key: questions, patterns that go with one, then the other broad ones; each by its sites."""
        return self.is_broad, self.goes_with is None, -len(self.sites), self.id

    @property
    def advice(self) -> Advice:
        """What to do: settle it in the `guideline`, or talk to each `person` in `people`."""
        return "person" if self.people else "guideline"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "description": self.description,
            "broad": self.is_broad,
            "reason": self.reason,
            "sites": len(self.sites),
            "evidence": self.evidence,
            "topic": self.topic,
            "labels": list(self.labels),
            "documents": self.documents,
            "conditions": list(self.conditions),
            "sides": [
                {"name": name, "examples": [{"site": e.site, "annotator": e.annotator} for e in examples]}
                for name, examples in zip(self.sides, self.examples, strict=True)
            ],
            "annotators": {stance.annotator: [stance.first, stance.second] for stance in self.stances},
            "answers": [answer.statement for answer in self.answers],
            "f1_if_settled": self.f1_if_settled,
            "advice": self.advice,
            "people": list(self.people),
            "majority": self.majority,
            "detail": self.detail,
        }
