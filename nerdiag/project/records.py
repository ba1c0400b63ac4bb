"""The records of an adjudication: decisions, remarks, rules and the agenda, and the steps that set them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.link_answer import LinkAnswer
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.corpus.attributes import Target, Value, compared
from nerdiag.corpus.document import Role
from nerdiag.corpus.span import Link, Spans, bare

Versions = Mapping[str, Spans]
"""What each covering annotator gave at one place."""
LinkVersions = Mapping[str, tuple[Link, ...]]

RuleAnswer = Answer | ValueAnswer | LinkAnswer
"""What a rule says. Each kind has a `statement`, a `message`, `relabelled` and a JSON form."""

Subject = Literal["spans", "links", "regions", "attribute"]
Basis = Literal["decided", "rule", "model"]
"""How a decision came about: one at a time, by a rule or a bulk choice, or by accepting suggestions."""


@dataclass(frozen=True, slots=True, order=True)
class Place:
    """What one decision is about, by document id and offsets.

    For spans, that is the distinct spans of a site, one undisputed span, or one span that nobody gave.
    For links it is the competing links, the copies of an undisputed one, or one that nobody gave.
    For regions it is the span whose boxes are in dispute.
    For an `attribute` it is the versions of one mention, or those of one link with their spans, or
    neither for a document label.
    """

    document: str
    spans: Spans
    subject: Subject = "spans"
    links: tuple[Link, ...] = ()
    attribute: str = ""

    @classmethod
    def of_links(cls, document: str, links: Iterable[Link]) -> "Place":
        distinct = tuple(sorted(dict.fromkeys(links)))
        return cls(document, bare(a.span for link in distinct for a in link.arguments), "links", distinct)

    @property
    def start(self) -> int:
        return min((span.start for span in self.spans), default=0)

    @property
    def end(self) -> int:
        return max((span.end for span in self.spans), default=0)

    @property
    def target(self) -> Target:
        """What the attribute belongs to."""
        return "link" if self.links else "span" if self.spans else "document"


@dataclass(frozen=True, slots=True)
class Decision:
    """What gold holds at a place. `inputs` is what the annotators had there when it was decided.

    `changed` asks for another look because they now say something else; the decision stands meanwhile.
    An attribute's `value` is None for unset, and `value_inputs` has each annotator's.
    """

    spans: Spans
    inputs: Versions
    basis: Basis = "decided"
    reason: str = ""
    rule: str | None = None
    links: tuple[Link, ...] = ()
    link_inputs: LinkVersions = field(default_factory=dict)
    changed: bool = False
    author: str = ""
    time: str = ""
    value: Any = None
    value_inputs: Mapping[str, Any] = field(default_factory=dict)

    def same_result(self, other: "Decision") -> bool:
        """Whether both put the same spans, links, image regions and value into gold."""
        regions = [span.regions for span in self.spans] == [span.regions for span in other.spans]
        value = compared(self.value) == compared(other.value)
        return regions and value and (self.spans, self.links) == (other.spans, other.links)


@dataclass(frozen=True, slots=True)
class Opinion:
    """What someone who was asked about a place answered, and when.

    `spans` is None where they were not sure or only commented. At a link they answer with `links`, and at
    an attribute with a `value`. `changed` says that the annotations or the text there have changed since.
    """

    author: str
    spans: Spans | None
    comment: str = ""
    links: tuple[Link, ...] = ()
    value: Value = ()
    time: str = ""
    changed: bool = False

    @property
    def person(self) -> str:
        return self.author.casefold()


@dataclass(frozen=True, slots=True)
class Remark:
    """Remarks on a place, which leave gold as it is. `kind` overrules the site's classification."""

    flagged: bool = False
    deferred: bool = False
    note: str = ""
    kind: str | None = None
    opinions: tuple[Opinion, ...] = ()

    def joined(self, other: "Remark") -> "Remark":
        flagged, deferred = self.flagged or other.flagged, self.deferred or other.deferred
        note, latest = _both_notes(self.note, other.note), dict[str, Opinion]()
        for one in self.opinions + other.opinions:
            latest[one.person] = max(latest.get(one.person, one), one, key=lambda each: each.time)
        return Remark(flagged, deferred, note, self.kind or other.kind, tuple(latest.values()))


@dataclass(frozen=True, slots=True)
class Rule:
    """One answer to a pattern, which also holds for later imports.

    `fixes_undisputed` extends it to unanimous and singly annotated spans. `exceptions` are the places
    that the adjudicator left out: the guideline's counterexamples.
    """

    answer: RuleAnswer
    note: str = ""
    fixes_undisputed: bool = False
    exceptions: tuple[Place, ...] = ()

    def joined(self, other: "Rule") -> "Rule":
        """This rule, with the note and the exceptions of another that has the same answer."""
        exceptions = tuple(sorted({*self.exceptions, *other.exceptions}))
        return replace(self, note=_both_notes(self.note, other.note), exceptions=exceptions)


@dataclass(frozen=True, slots=True)
class Option:
    """One answer to a question, with the rules that it makes. Without any, it is the lead's own words."""

    title: str
    rules: tuple[RuleAnswer, ...] = ()


@dataclass(frozen=True, slots=True)
class Asked:
    """A pattern's id, question and answers, as they stood when it was last seen."""

    id: str
    text: str
    options: tuple[Option, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    """One version of an example, and how many gave it. `value` is that of an attribute of the spans."""

    votes: int
    spans: Spans
    value: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class AgendaExample:
    """A site as it stood when it was chosen. `context` is the document's text from `context_start` on."""

    document: str
    start: int
    end: int
    context: str
    context_start: int
    readings: tuple[Reading, ...]
    readers: int
    attribute: str = ""

    @property
    def where(self) -> tuple[str, int, int, str]:
        return self.document, self.start, self.end, self.attribute


@dataclass(frozen=True, slots=True)
class AgendaItem:
    """What the lead has made of a question, or of several that were merged. `position` is 0 off the agenda.

    It holds all that it shows, since its patterns may be gone after a reload.
    """

    asked: tuple[Asked, ...]
    examples: tuple[AgendaExample, ...]
    position: int = 0
    wording: str = ""
    answer: Option | None = None
    dismissed: bool = False


@dataclass(frozen=True, slots=True)
class CheckSample:
    """Places drawn at random, each with what gold held there at the time, or None at an open site.

    `pool` counts all that could be drawn.
    """

    expected: Mapping[Place, Spans | None]
    pool: int
    seed: int = 0


@dataclass(frozen=True, slots=True)
class CorpusConfig:
    """Which import is being adjudicated, and what was changed about its labels and layers.

    `label_changes` apply in order; each renames a label, or drops it where the new name is None.
    `schema` replaces the imported one.
    """

    snapshot: int = 1
    label_changes: tuple[tuple[str, str | None], ...] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    schema: Mapping[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """One undoable action, as the values it sets. None removes a value.

    A step carries its full effect, so replaying a log never depends on how a later version would
    have worked that effect out. `finished` is by document id, and `samples` by what they were drawn from.
    """

    action: str
    summary: str
    decisions: Mapping[Place, Decision | None] = field(default_factory=dict)
    remarks: Mapping[Place, Remark | None] = field(default_factory=dict)
    rules: Mapping[str, Rule | None] = field(default_factory=dict)
    config: CorpusConfig | None = None
    agenda: Mapping[str, AgendaItem | None] = field(default_factory=dict)
    finished: Mapping[str, Literal[True] | None] = field(default_factory=dict)
    samples: Mapping[str, CheckSample | None] = field(default_factory=dict)

    @property
    def places(self) -> list[Place]:
        return list({**self.decisions, **self.remarks})


def subject_of(answer: RuleAnswer) -> Subject:
    """That of the places which an answer settles."""
    return (
        "links"
        if isinstance(answer, LinkAnswer)
        else "attribute"
        if isinstance(answer, ValueAnswer)
        else "spans"
    )


def _both_notes(first: str, second: str) -> str:
    return first if second in first else f"{first}\n{second}".strip()
