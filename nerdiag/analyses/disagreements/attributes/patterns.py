"""The patterns of a corpus's attribute sites, each in words and with the answers that would settle it."""

import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nerdiag.analyses.attribute_items import AttributeSite, Item, Owner, shared_links
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.analyses.disagreements.attributes.chance import Clash, Values, independent, leans
from nerdiag.analyses.disagreements.attributes.search import FEWEST, Finding, Search, Topic
from nerdiag.analyses.disagreements.patterns.pattern import Stance
from nerdiag.core.messages import Message, ValueKind, joined
from nerdiag.core.wording import count, person, person_listing, quote
from nerdiag.corpus.attributes import KB_ID, UNSET, Attribute, Target, Value, compared, shown
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Span

# The chance allowed to each kind of test, over all attributes, of a pattern where there are only slips.
_LEVEL = 0.01
# The same words within so many characters are taken for one decision.
_PASSAGE = 2000
_EXAMPLES = 3
_LEAVES_UNSET = "leave{s} {name} unset"
# The question, what each side does, and how the sentence about one side ends.
_WORDING: Mapping[Topic, tuple[str, tuple[str, str], str]] = {
    "values": (
        "When is {name} {second}, and when {first}?",
        ("mark{s} {name} {value}", "mark{s} {name} {value}"),
        "where {theirs} {other}",
    ),
    "unset": ("When must {name} be set?", (_LEAVES_UNSET, "set{s} {name}"), "where {theirs} {other}"),
    "scale": (
        "What does each step of {name} mean?",
        ("rate{s} {name} higher", "rate{s} {name} lower"),
        "than {theirs}",
    ),
    "member": (
        "When does {first} belong in {name}?",
        ("include{s} {value} in {name}", "leave{s} {value} out of {name}"),
        "more often than {theirs}",
    ),
}


@dataclass(frozen=True, eq=False)
class AttributePattern:
    """A recurring dispute about an attribute. `description` says who does what, and `question` names nobody.

    `sites`, `examples` and `settled` are numbers among the attribute sites. `answers` has, for each side, an
    answer for each pair of values. Together they settle exactly `settled`, which is all the sites but those
    where the values also differ in something else.
    """

    id: str
    attribute: Attribute
    topic: Topic
    question: str
    description: str
    evidence: str
    sites: tuple[int, ...]
    documents: int
    examples: tuple[int, ...]
    stances: tuple[Stance, ...]
    answers: tuple[tuple[ValueAnswer, ...], tuple[ValueAnswer, ...]]
    settled: tuple[int, ...]


def value_in_words(value: Any, kind: ValueKind = "metadata") -> str:
    """A private report numbers the values, or with the kind `free` keeps them within the team."""
    # Never cut short, or two values could look alike.
    return quote(shown(value), sys.maxsize, kind) if compared(value) else "unset"


def find_attribute_patterns(
    corpus: Corpus, sites: Sequence[AttributeSite], answered: Mapping[Target, Sequence[Item]]
) -> tuple[AttributePattern, ...]:
    """The one with most sites first. `answered` has the `answered_items` of each target that has sites."""
    clashes: dict[Attribute, list[Clash]] = defaultdict(list)
    for number, site in enumerate(sites):
        values = {name: compared(value) for name, value in site.values.items()}
        label, words, distinct = _label(site.owner), _words(corpus, site), tuple(sorted(set(values.values())))
        place = site.owner.start // _PASSAGE if isinstance(site.owner, Span) and words else site.owner
        occasion = (site.doc, place, words, distinct)
        clashes[site.attribute].append(Clash(number, label, words, values, distinct, occasion))
    items = {target: Counter(_all_items(corpus, target)) for target in answered}
    patterns = []
    for attribute, own in clashes.items():
        use = _use(attribute, answered[attribute.target], items[attribute.target])
        search = Search(attribute, own, use, items[attribute.target], _LEVEL / len(clashes))
        patterns += [_pattern(attribute, finding, sites) for finding in search.findings()]
    return tuple(sorted(patterns, key=lambda pattern: (-len(pattern.sites), pattern.id)))


def _label(owner: Owner) -> str:
    return "" if owner is None else owner.label


def _words(corpus: Corpus, site: AttributeSite) -> str:
    if not isinstance(site.owner, Span) or corpus.lacks_text:
        return ""
    return site.owner.text_in(corpus.documents[site.doc].text).casefold()


def _all_items(corpus: Corpus, target: Target) -> Iterator[tuple[str, str]]:
    """The label and words of everything that is compared, also where nobody set anything."""
    if target == "link":
        yield from ((_label(item.owner), "") for item in shared_links(corpus))
    elif target == "document":
        yield from [("", "")] * int((np.bincount(corpus.coverage.assignments[0]) > 1).sum())
    else:
        table, texts = corpus.spans, corpus.span_texts
        _, first, copies = np.unique(table.identity, return_index=True, return_counts=True)
        rows = first[copies > 1]
        for row, label in zip(rows.tolist(), table.label[rows].tolist(), strict=True):
            yield table.labels[label], texts[row].casefold()


def _use(
    attribute: Attribute, answered: Sequence[Item], items: Counter[tuple[str, str]]
) -> dict[str, Counter[Value]]:
    """For each label that has the attribute, the items with each value. A disputed item is shared out."""
    use: dict[str, Any] = defaultdict(Counter)
    all_unset: Counter[str] = Counter()
    for (label, _), number in items.items():
        all_unset[label] += number
    for item in answered:
        values = [compared(given.get(attribute.name)) for given in item.given.values()]
        if any(values):
            all_unset[_label(item.owner)] -= 1
            for value in values:
                use[_label(item.owner)][value] += 1 / len(values)
    return {label: own + Counter({UNSET: all_unset[label]}) for label, own in use.items()}


def _pattern(attribute: Attribute, finding: Finding, sites: Sequence[AttributeSite]) -> AttributePattern:
    clashes = finding.clashes
    labels, texts = {clash.label for clash in clashes}, {clash.words for clash in clashes}
    label, words = (min(own) or None if len(own) == 1 else None for own in (labels, texts))
    # Where values differ in more than the one thing, to take a side is not yet to choose a value.
    plain = [clash for clash in clashes if _is_plain(clash, finding.member)]
    answers: tuple[dict[Values, ValueAnswer], ...] = ({}, {})
    for clash in {clash.distinct: clash for clash in plain}.values():
        for name, side in clash.sides.items():
            value = sites[clash.site].values[name] if clash.values[name] else None
            answers[side][clash.distinct] = ValueAnswer(*attribute.key, value, clash.distinct, label, words)
    taken = Counter(choice for clash in clashes for choice in clash.sides.items())
    stances = [Stance(name, taken[name, 0], taken[name, 1]) for name in sorted({name for name, _ in taken})]
    side, camp = _camp(finding)
    rest = [one.annotator for one in stances if one.annotator not in camp]
    documents = len({sites[clash.site].doc for clash in clashes})
    evidence = [f"It comes up at {count(len(clashes), 'site')} in {count(documents, 'document')}."]
    typical = [clash for clash in clashes if not camp or clash.sides.get(camp[0]) == side]
    if camp:
        read = taken[camp[0], 0] + taken[camp[0], 1]
        evidence.append(Message("{} takes that side at {:,} of {:,}.", person(camp[0]), len(typical), read))
    if len(plain) < len(clashes):
        rest_of = f"At {len(clashes) - len(plain):,} the values also differ in something else"
        evidence.append(f"{rest_of}, which an answer to this question leaves open.")
    about = (clashes[0].distinct, words) if finding.topic == "values" else finding.member
    return AttributePattern(
        f"{finding.topic}:{hashlib.sha256(repr((attribute.key, about)).encode()).hexdigest()[:8]}",
        attribute,
        finding.topic,
        *_wording(attribute, finding, words, side, camp, rest),
        joined(" ", evidence),
        tuple(clash.site for clash in clashes),
        documents,
        tuple(clash.site for clash in typical[:: max(len(typical) // _EXAMPLES, 1)][:_EXAMPLES]),
        tuple(stances),
        (tuple(answers[0].values()), tuple(answers[1].values())),
        tuple(clash.site for clash in plain),
    )


def _is_plain(clash: Clash, member: str) -> bool:
    """There are two values, which differ in nothing but the `member`, if one is named."""
    first, second, *more = clash.distinct
    return not more and (not member or len(set(first) ^ set(second)) == 1)


def _camp(finding: Finding) -> tuple[int, list[str]]:
    """The side with the strongest lean, and who keeps to it. Nobody does where the team is split."""
    trials = independent(finding.clashes)
    camps = [
        [
            lean
            for lean in leans(trials, side)
            if lean.p <= _LEVEL or (lean.taken == len(trials) and len(trials) >= FEWEST)
        ]
        for side in (0, 1)
    ]
    side = min((0, 1), key=lambda number: camps[number][0].p if camps[number] else 1)
    return side, [lean.annotator for lean in camps[side]]


def _wording(
    attribute: Attribute, finding: Finding, words: str | None, side: int, camp: list[str], rest: list[str]
) -> tuple[str, str]:
    """The question, and who does what."""
    name = Message("{} of links", attribute.cited) if attribute.target == "link" else attribute.cited
    pair = finding.clashes[0].distinct[:2]
    values = [value_in_words(finding.member or value) for value in pair]
    asked, deeds, ending = _WORDING[finding.topic]
    if finding.topic == "values" and not pair[0]:
        deeds = (_LEAVES_UNSET, deeds[1])
    where = Message("On {}: ", quote(words)) if words else ""
    question = Message("{}{}", where, Message(asked, name=name, first=values[0], second=values[1]))
    if not camp and finding.topic != "values":
        return question, Message("{} The team is split.", question)
    if not camp:
        return question, Message("{}The team is split between {} and {} for {}.", where, *values, name)
    ours, theirs = person_listing(camp, 3), person(rest[0]) if len(rest) == 1 else "the others"
    if attribute.name == KB_ID and words and finding.topic == "values" and all(pair):
        linked = "{} is linked to {} by {} and to {} by {}."
        return question, Message(linked, quote(words), values[side], ours, values[1 - side], theirs)
    own = Message(deeds[side], s="s" * (len(camp) == 1), name=name, value=values[side])
    other = Message(deeds[1 - side], s="s" * (len(rest) == 1), name="it", value=values[1 - side])
    return question, Message("{}{} {} {}.", where, ours, own, Message(ending, theirs=theirs, other=other))
