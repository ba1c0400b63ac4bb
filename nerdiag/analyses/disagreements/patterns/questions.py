"""Merging findings that ask the same question."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nerdiag.analyses.disagreements.patterns.aspects import Aspect
from nerdiag.analyses.disagreements.patterns.candidates import ALL_LABELS, MIN_DISPUTES
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, Feature
from nerdiag.analyses.disagreements.patterns.lexicon import QUOTES, closed_group
from nerdiag.analyses.disagreements.patterns.significance import AcceptedCandidate
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.analyses.disagreements.wordforms import WHITESPACE, WORD_PART
from nerdiag.corpus.arrays import Ints, Mask

FIRM = 0.5
"""A condition speaks for all its mentions when this share of them is disputed."""
SHARED_WORDS = "words"
# More than this share of the annotators' choices counts as most of them.
CLEAR_MAJORITY = 0.6

# Words become a question across labels when no one label has this share of their disputes.
_MAIN_LABEL = 0.8
# Strings are set apart if the first share of their disputes runs one way, and at most the second of the rest.
_ONE_WAY, _NOT_THAT_WAY = 0.9, 0.6
# A question is divided only if each part has this share of its disputes.
_LEAST_PART = 0.1
_NEIGHBOURS = ("word before", "word after", "first word", "last word")


@dataclass(eq=False)
class Question:
    """The disputes that one answer would settle, by dimension, and the findings behind them.

    `group` names their words, where a word list knows them. `apart` are disputes that meet its conditions but
    were made a question of their own.
    """

    id: str
    group: str | None
    findings: list[AcceptedCandidate] = field(default_factory=list)
    claims: dict[Aspect, set[int]] = field(default_factory=lambda: defaultdict(set))
    apart: set[int] = field(default_factory=set)

    @cached_property
    def disputes(self) -> dict[Aspect, Ints]:
        return {aspect: np.array(sorted(own), dtype=np.int64) for aspect, own in self.claims.items()}


def merge_findings(
    findings: list[AcceptedCandidate], features: Mapping[Aspect, list[Feature]]
) -> list[Question]:
    """One question for each pair of labels, each label's marking, each group of edge words, and so on."""
    questions: dict[str, Question] = {}
    for aspect in dict.fromkeys(finding.aspect for finding in findings):
        own = [finding for finding in findings if finding.aspect is aspect and _explains_any(finding)]
        reach = [_disputes_of(finding) for finding in own]
        keys = _keys(aspect, own, reach)
        for finding, disputes in zip(own, reach, strict=True):
            for dispute in disputes:
                id, group = keys[dispute]
                question = questions.get(id) or questions.setdefault(id, Question(id, group))
                question.claims[aspect].add(dispute)
                if finding not in question.findings[-1:]:
                    question.findings.append(finding)
    return [part for question in questions.values() for part in _divided(question, features)]


def _divided(question: Question, features: Mapping[Aspect, list[Feature]]) -> list[Question]:
    """The question, or two if it is about marking one label and some strings need a different answer."""
    aspect = question.findings[0].aspect
    one_label = len(set(aspect.label[list(question.claims[aspect])].tolist())) == 1
    if aspect.name != "marking" or not one_label or any(map(_own_question_id, question.findings)):
        return [question]
    text = next(feature for feature in features[aspect] if feature.name == "text")
    for steady in (_marked_by_few(question, text), _running_one_way(question)):
        core = {int(dispute) for finding in steady for dispute in finding.claimed}
        rest = question.claims[aspect] - core
        others = [f for f in question.findings if not core.issuperset(_disputes_of(f))]
        fewest = max(2 * MIN_DISPUTES, _LEAST_PART * len(question.claims[aspect]))
        if others and min(len(core), len(rest)) >= fewest:
            return [
                Question(f"{question.id}:words", None, steady, {aspect: core}),
                Question(question.id, None, others, {aspect: rest}, core),
            ]
    return [question]


def marking_counts(aspect: Aspect, disputes: Ints) -> tuple[Ints, Ints]:
    """In each dispute about marking, how many annotators marked something and how many had a say."""
    site, size = aspect.mentions.seats.site[aspect.seat], len(aspect.mentions.sites)
    marked, voices = np.bincount(site[aspect.value == 0], minlength=size), np.bincount(site, minlength=size)
    return marked[aspect.site[disputes]], voices[aspect.site[disputes]]


def _marked_by_few(question: Question, text: Feature) -> list[AcceptedCandidate]:
    """The strings that a minority marks, if the other disputes are about what a minority skips."""
    lead = max(question.findings, key=lambda finding: len(finding.claimed))
    own = np.array(sorted(question.claims[lead.aspect]))
    string, (marked, voices) = text.of_dispute[own], marking_counts(lead.aspect, own)
    by_few = 2 * np.bincount(string, marked) < np.bincount(string, voices)
    extra = by_few[string]
    sides = ((voices - marked)[extra], voices[extra]), (marked[~extra], voices[~extra])
    if any(most.sum() <= CLEAR_MAJORITY * everyone.sum() for most, everyone in sides):
        return []
    label = int(lead.aspect.label[own[0]])
    lead = replace(lead, feature=text, label=label, other=label)
    return [_on_string(lead, value, own[string == value], 0.0) for value in np.flatnonzero(by_few).tolist()]


def _running_one_way(question: Question) -> list[AcceptedCandidate]:
    """The strings whose disputes all run one way, if the question's other disputes do not run that way.

    One annotator may mark every "his" and "her" while both waver over nouns: no one answer settles both.
    """
    strings = [f for f in question.findings if f.feature.name == "text" and f.significant and not f.pooled]
    if not strings:
        return []
    lead = max(strings, key=lambda finding: len(finding.claimed))
    aspect, seats = lead.aspect, lead.aspect.mentions.seats
    own = seats.layer[aspect.seat] == lead.who
    choice = np.full(len(aspect.mentions.sites), -1)
    choice[seats.site[aspect.seat[own]]] = aspect.value[own]
    along, against = (choice[aspect.site] == aspect.choices[side] for side in (lead.side, 1 - lead.side))
    steady = _one_way_strings(lead, np.array(sorted(question.claims[aspect])), along, against, strings)
    core = {int(dispute) for finding in steady for dispute in finding.claimed}
    rest = sorted(question.claims[aspect] - core)
    seen = int((along | against)[rest].sum())
    return steady if seen >= 2 * MIN_DISPUTES and along[rest].sum() <= _NOT_THAT_WAY * seen else []


def _one_way_strings(
    lead: AcceptedCandidate, own: Ints, along: Mask, against: Mask, known: list[AcceptedCandidate]
) -> list[AcceptedCandidate]:
    """A finding for each recurring string whose disputes run the way of the leading one."""
    string = lead.feature.of_dispute[own]
    forth, back = np.bincount(string, along[own]), np.bincount(string, against[own])
    shares = {finding.value: finding.share for finding in known}
    steady = np.flatnonzero((forth >= MIN_DISPUTES) & (forth >= _ONE_WAY * (forth + back))).tolist()
    return [_on_string(lead, value, own[string == value], shares.get(value, 0.0)) for value in steady]


def _on_string(lead: AcceptedCandidate, value: int, disputes: Ints, share: float) -> AcceptedCandidate:
    """A finding for one string, made from the leading one, with its share of that one's slips."""
    slips = lead.slips * len(disputes) / max(len(lead.claimed), 1)
    return replace(lead, value=value, share=share, slips=slips, disputes=disputes, claimed=disputes)


def _explains_any(finding: AcceptedCandidate) -> bool:
    return len(finding.claimed) > 0 or _own_question_id(finding) is not None


def _own_question_id(finding: AcceptedCandidate) -> str | None:
    """The question id of a finding about nesting or a sigil such as @, which holds for every label."""
    if finding.aspect.name != "marking" or finding.share < FIRM:
        return None
    if finding.feature.name == "nested":
        return "nesting"
    return f"marking:{finding.words}" if finding.feature.name == "shape" and len(finding.words) == 1 else None


def in_scope(finding: AcceptedCandidate) -> Ints:
    """Every dispute that meets a finding's condition, whoever takes which side."""
    aspect = finding.aspect
    meets = finding.feature.of_dispute == finding.value
    if aspect.name == "label":
        meets &= (aspect.choices[0] == finding.label) & (aspect.choices[1] == finding.other)
    elif finding.label != ALL_LABELS:
        meets &= aspect.label == finding.label
    return np.flatnonzero(meets)


def _disputes_of(finding: AcceptedCandidate) -> list[int]:
    """The disputes that a finding brings to its question. If it names the words, all that have them."""
    if finding.feature.name in SPECIFIC and finding.words and len(finding.disputes) >= MIN_DISPUTES:
        return [int(dispute) for dispute in in_scope(finding)]
    return [int(dispute) for dispute in (finding.disputes if _own_question_id(finding) else finding.claimed)]


def _keys(
    aspect: Aspect, findings: list[AcceptedCandidate], reach: list[list[int]]
) -> dict[int, tuple[str, str | None]]:
    """The id and the word group of the question that each dispute belongs to."""
    labels, disputes = aspect.mentions.sites.corpus.labels, sorted({d for own in reach for d in own})
    if aspect.name == "label":
        first, second = aspect.choices
        return {d: (f"label:{labels[first[d]]}/{labels[second[d]]}", None) for d in disputes}
    keys: dict[int, tuple[str, str | None]] = {
        d: (f"{aspect.name}:{labels[aspect.label[d]]}", None) for d in disputes
    }
    if aspect.name == "fragments":
        return dict.fromkeys(disputes, ("fragments", None))
    if aspect.name == "marking":
        for name in _NEIGHBOURS:
            id = f"marking:{name.replace(' ', '-')}"
            keys |= dict.fromkeys(_across_labels(aspect, findings, reach, (name,)), (id, None))
    for finding, own in zip(findings, reach, strict=True):
        if class_id := _own_question_id(finding):
            keys |= dict.fromkeys(own, (class_id, None))
        elif finding.feature.name == "phrase shape" and finding.words == WORD_PART:
            keys |= dict.fromkeys(own, (f"{aspect.name}:word-part", WORD_PART))
    if aspect.name != "marking":
        keys |= dict.fromkeys(_across_labels(aspect, findings, reach), (f"{aspect.name}:words", SHARED_WORDS))
    if aspect.name in ("left", "right"):
        stakes = slices(aspect.mentions.sites.corpus.text, *(edge[disputes] for edge in aspect.stakes))
        groups = [closed_group(stake, aspect.name) for stake in stakes]
        sizes = Counter(groups)
        for dispute, group in zip(disputes, groups, strict=True):
            if group and sizes[group] >= MIN_DISPUTES:
                keys[dispute] = f"{'edge' if group in (QUOTES, WHITESPACE) else aspect.name}:{group}", group
    return keys


def _across_labels(
    aspect: Aspect,
    findings: list[AcceptedCandidate],
    reach: list[list[int]],
    names: tuple[str, ...] = SPECIFIC,
) -> Iterator[int]:
    """The disputes about words that raise the same question under several labels."""
    by_words: dict[str, set[int]] = defaultdict(set)
    for finding, own in zip(findings, reach, strict=True):
        if finding.feature.name in names and finding.words:
            by_words[finding.words].update(own)
    for disputes in by_words.values():
        main = np.bincount(aspect.label[list(disputes)]).max(initial=0)
        # A separator asks the same under a rare label as under a common one.
        elsewhere = aspect.name == "split" and len(disputes) - main >= MIN_DISPUTES
        if elsewhere or (len(disputes) >= MIN_DISPUTES and main < _MAIN_LABEL * len(disputes)):
            yield from disputes
