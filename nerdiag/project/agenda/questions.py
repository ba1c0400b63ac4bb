"""The patterns of spans and of attributes, in the one form in which the agenda asks them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.effects import settle
from nerdiag.analyses.disagreements.attributes.patterns import AttributePattern, value_in_words
from nerdiag.analyses.disagreements.patterns.advice import majority_side, people_against
from nerdiag.analyses.disagreements.patterns.pattern import Pattern, Stance
from nerdiag.core.messages import Message
from nerdiag.core.wording import listing
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Spans, bare
from nerdiag.project.records import AgendaExample, Asked, Option, Reading, Subject

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements

_EXAMPLES, _READINGS = 4, 3
# Characters kept on each side of an example, and of the opening that stands for a whole document.
_MARGIN, _OPENING = 80, 240


@dataclass(frozen=True, eq=False)
class Question:
    """`sites` are numbers among the sites of its `subject`.

    `f1` is exact F1 now and if the question were settled, or None for values, which do not move it.
    `asked.options` has one for each of `sides` that a rule can give. `majority` is the side that most take.
    """

    asked: Asked
    subject: Subject
    sites: Sequence[int]
    f1: tuple[float, float] | None
    evidence: str
    detail: str
    sides: tuple[str, str]
    stances: tuple[Stance, ...]
    majority: int
    people: tuple[str, ...]
    examples: tuple[AgendaExample, ...]
    is_broad: bool = False


def questions_of(found: "Disagreements") -> list[Question]:
    """Those about spans and then those about attributes, each with most sites first."""
    return [
        *(_about_spans(found, pattern) for pattern in found.ranked),
        *(_about_values(found, pattern) for pattern in found.attributes.patterns),
    ]


def example_at(found: "Disagreements", question: Question, site: int) -> AgendaExample:
    if question.subject == "attribute":
        return _value_example(found, site)
    return _span_example(found, site, _rivals(found, site, _outcomes(found, question.asked.options, site)))


def where_of(found: "Disagreements", subject: Subject, site: int) -> tuple[str, int, int, str]:
    """The `where` of a site's example, without making that."""
    if subject == "attribute":
        disputes, one = found.attributes, found.attributes.sites[site]
        return disputes.corpus.documents[one.doc].id, *disputes.extent(site), one.attribute.name
    sites = found.grouping
    return sites.corpus.documents[sites.doc[site]].id, int(sites.start[site]), int(sites.end[site]), ""


def clear_cases(found: "Disagreements", pattern: Pattern) -> list[tuple[int, list[Spans]]]:
    """The sites that show a pattern best, each with the versions between which it asks."""
    options, shown = _options(pattern), dict[int, list[Spans]]()
    for example in filter(None, chain(*zip_longest(*pattern.examples))):
        pair = [] if example.rival is None else [bare(example.spans), bare(example.rival)]
        shown.setdefault(
            example.site, pair or _outcomes(found, options, example.site) or [bare(example.spans)]
        )
    clearest = sorted(shown, key=lambda site: -len(shown[site]))[:_EXAMPLES]
    return [(site, _rivals(found, site, shown[site])) for site in clearest]


def _options(pattern: Pattern) -> tuple[Option, ...]:
    titles = [*pattern.sides, *(answer.statement for answer in pattern.answers[2:])]
    return tuple(Option(title, (answer,)) for title, answer in zip(titles, pattern.answers, strict=False))


def _about_spans(found: "Disagreements", pattern: Pattern) -> Question:
    return Question(
        Asked(pattern.id, pattern.description, _options(pattern)),
        "spans",
        pattern.sites.tolist(),
        (found.f1_exact or 0, pattern.f1_if_settled),
        pattern.evidence,
        pattern.detail,
        pattern.sides,
        pattern.stances,
        pattern.majority,
        pattern.people,
        tuple(_span_example(found, *case) for case in clear_cases(found, pattern)),
        pattern.is_broad,
    )


def _about_values(found: "Disagreements", pattern: AttributePattern) -> Question:
    (first, second), majority = _value_sides(pattern), majority_side(pattern.stances)
    options = tuple(
        Option(title, rules) for title, rules in zip((first, second), pattern.answers, strict=True) if rules
    )
    return Question(
        Asked(pattern.id, pattern.question, options),
        "attribute",
        pattern.sites,
        None,
        "The team is split." if pattern.description.startswith(pattern.question) else pattern.description,
        pattern.evidence,
        (first, second),
        pattern.stances,
        majority,
        people_against(pattern.stances, pattern.stances),
        tuple(_value_example(found, site) for site in pattern.examples[:_EXAMPLES]),
    )


def _value_sides(pattern: AttributePattern) -> tuple[str, str]:
    fixed = {
        "unset": ("unset", "set"),
        "scale": ("the higher", "the lower"),
        "member": ("included", "left out"),
    }
    if pattern.topic in fixed:
        return fixed[pattern.topic]
    first, second = (
        listing(list(dict.fromkeys(value_in_words(rule.value) for rule in rules))) or Message("another value")
        for rules in pattern.answers
    )
    return first, second


def _outcomes(found: "Disagreements", options: Sequence[Option], site: int) -> list[Spans]:
    """The versions that the two sides lead to, if annotators gave both. Such a site is a clear case."""
    text, given = found.grouping.text_of(site), list(map(bare, found.grouping.versions(site).values()))
    rules = [rule for option in options[:2] for rule in option.rules if isinstance(rule, Answer)]
    results = {settle(rule, text, given) for rule in rules}
    return both if len(both := [spans for spans in dict.fromkeys(given) if spans in results]) == 2 else []


def _rivals(found: "Disagreements", site: int, sure: Sequence[Spans]) -> list[Spans]:
    """The versions in `sure`, which show the question. Unless those are two, the commonest are added."""
    votes = Counter(map(bare, found.grouping.versions(site).values()))
    ranked = sorted(votes, key=lambda spans: (spans not in sure, -votes[spans], spans))
    return ranked[: 2 if len(sure) == 2 else _READINGS]


def _span_example(found: "Disagreements", site: int, versions: Sequence[Spans]) -> AgendaExample:
    sites = found.grouping
    votes = Counter(map(bare, sites.versions(site).values()))
    readings = [Reading(votes[spans], spans) for spans in versions]
    document = sites.corpus.documents[sites.doc[site]]
    return _example(document, int(sites.start[site]), int(sites.end[site]), readings, votes.total())


def _value_example(found: "Disagreements", number: int) -> AgendaExample:
    disputes = found.attributes
    site, spans = disputes.sites[number], bare(disputes.spans(number))
    versions: Mapping[tuple[str, ...], list[str]] = disputes.versions(number)
    readings = [Reading(len(names), spans, value) for value, names in versions.items()][:_READINGS]
    document = disputes.corpus.documents[site.doc]
    return _example(document, *disputes.extent(number), readings, len(site.values), site.attribute.name)


def _example(
    document: Document, start: int, end: int, readings: list[Reading], readers: int, attribute: str = ""
) -> AgendaExample:
    first, last = max(start - _MARGIN, 0), end + (_MARGIN if end else _OPENING)
    readings.sort(key=lambda reading: -reading.votes)
    context = document.text[first:last]
    return AgendaExample(document.id, start, end, context, first, tuple(readings), readers, attribute)
