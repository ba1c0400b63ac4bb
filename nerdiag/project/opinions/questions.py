"""What a colleague is asked about each flagged place: a passage and the versions, with no names or votes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from nerdiag.analyses.attribute_items import bare_link
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import compared, shown
from nerdiag.corpus.span import Fragment, Spans, bare, merge_ranges
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.corpus.tokenizer import tokenize
from nerdiag.project.link_choices import link_options
from nerdiag.project.records import Opinion, Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.actions import describe_owner
from nerdiag.project.values.choices import value_options

CONTEXT = 300
"""The characters shown on either side of a span."""
# A document label has no span, so the document's opening stands for it.
_OPENING = 5 * CONTEXT
_NOUNS = {"spans": "site", "links": "link", "attribute": "attribute"}


@dataclass(frozen=True)
class Version:
    """One answer on offer, as the opinion that it would be. Spans are drawn, and need no `words`."""

    opinion: Opinion
    words: str = ""


@dataclass(frozen=True)
class Question:
    """`passages` are the ranges of the document that are shown. `labels` are for a span of one's own."""

    place: Place
    heading: str
    passages: tuple[Fragment, ...]
    versions: tuple[Version, ...]
    labels: tuple[str, ...]
    note: str


@dataclass(frozen=True)
class Questionnaire:
    """The questions in text order, and the numbers of flagged places that cannot be asked."""

    questions: list[Question]
    boxes: int
    without_text: int

    @property
    def contents(self) -> str:
        subjects = Counter[str](question.place.subject for question in self.questions)
        return listing([count(subjects[name], noun) for name, noun in _NOUNS.items() if name in subjects])

    @property
    def left_out(self) -> list[str]:
        reasons = (
            (self.boxes, "about boxes, since the page holds no images"),
            (self.without_text, "in documents without their text"),
        )
        return [f"Left out: {count(n, 'flagged place')} {reason}." for n, reason in reasons if n]


def questionnaire(adjudication: AdjudicationState) -> Questionnaire:
    inputs = adjudication.inputs
    flagged = [place for place, remark in adjudication.ledger.remarks.items() if remark.flagged]
    in_words = [place for place in flagged if place.subject != "regions"]
    asked = [place for place in in_words if not is_stand_in(inputs.text(place.document))]
    asked.sort(key=lambda place: (inputs.doc(place.document), place.start, place.subject != "spans", place))
    questions = [_question(adjudication, place) for place in asked]
    return Questionnaire(questions, len(flagged) - len(in_words), len(in_words) - len(asked))


def _question(adjudication: AdjudicationState, place: Place) -> Question:
    text, schema, labels = adjudication.inputs.text(place.document), adjudication.corpus.schema, list[str]()
    if place.subject == "spans":
        heading, versions = "What should be marked here?", _span_versions(adjudication, place)
        labels = [
            label
            for label in dict.fromkeys([*schema.labels, *(span.label for span in place.spans)])
            if label and any(schema.compares(label, span.label) for span in place.spans)
        ]
    elif place.subject == "links":
        heading, versions = "How are these linked?", _link_versions(adjudication, place)
    else:
        # A document's id may be someone's name.
        owner = describe_owner(place, text) if place.spans else "this document"
        heading, versions = f"What is the {place.attribute} of {owner}?", _value_versions(adjudication, place)
    opinions = [version.opinion for version in versions]
    spans = [*place.spans, *(span for one in opinions for span in one.spans or ())]
    spans += [argument.span for one in opinions for link in one.links for argument in link.arguments]
    passages = _passages(text, [fragment for span in spans for fragment in span.fragments])
    return Question(place, heading, passages, tuple(versions), tuple(labels), adjudication.remark(place).note)


def _span_versions(adjudication: AdjudicationState, place: Place) -> list[Version]:
    """In text order, since an order by votes would lead the reader."""
    made = adjudication.decision(place)
    given: list[Spans] = [*adjudication.inputs.versions(place).values(), *([made.spans] if made else [])]
    distinct = sorted({bare(spans) for spans in given if spans} or {place.spans})
    return [*(Version(Opinion("", spans)) for spans in distinct), Version(Opinion("", ()), "No entity")]


def _link_versions(adjudication: AdjudicationState, place: Place) -> list[Version]:
    options = link_options(adjudication, place, advised=False)
    return [
        Version(
            Opinion("", (), links=tuple(map(bare_link, option.links))),
            option.words.capitalize() if option.key in ("A", "0") else option.words,
        )
        for option in sorted(options, key=lambda one: (one.key == "0", one.key == "A", one.words))
    ]


def _value_versions(adjudication: AdjudicationState, place: Place) -> list[Version]:
    options = value_options(adjudication, place, advised=False)
    values = [compared(option.value) for option in options if compared(option.value)]
    if adjudication.inputs.values.attribute(place).kind != "scale":
        values.sort()
    return [
        Version(Opinion("", (), value=value), shown(value) if value else "No value")
        for value in (*values, ())
    ]


def _passages(text: str, fragments: Iterable[Fragment]) -> tuple[Fragment, ...]:
    """The text around each fragment, in whole words. What lies between far arguments is left out."""
    wanted = [(start - CONTEXT, end + CONTEXT) for start, end in fragments] or [(0, _OPENING)]
    return merge_ranges((_in_whole_words(text, start, end) for start, end in wanted), text)


def _in_whole_words(text: str, start: int, end: int) -> Fragment:
    """Without the first and last token, which the cut may have broken, unless they are very long."""
    start, end = max(start, 0), min(end, len(text))
    tokens = (tokenize(text[start:end]) + start).tolist()
    if start and len(tokens) > 1 and tokens[1][0] - start < CONTEXT // 2:
        start = tokens[1][0]
    if end < len(text) and len(tokens) > 1 and end - tokens[-2][1] < CONTEXT // 2:
        end = tokens[-2][1]
    return start, end
