"""Merging findings that ask the same question."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nerdiag.analyses.disagreements.patterns.candidates import ALL_LABELS, MIN_DISPUTES
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, Feature
from nerdiag.analyses.disagreements.patterns.lexicon import QUOTES, closed_group
from nerdiag.analyses.disagreements.patterns.significance import AcceptedCandidate
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.analyses.disagreements.wordforms import WHITESPACE, WORD_PART
from nerdiag.corpus.arrays import Ints, Mask

BINDING = 0.5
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
    """The disputes that one answer would settle (`assigned`, by facet), and the findings behind them.

    `group` names their words, where a word list knows them. `split_off` are disputes that meet its conditions
    but were made a question of their own.
    """

    id: str
    group: str | None
    findings: list[AcceptedCandidate] = field(default_factory=list)
    assigned: dict[Facet, set[int]] = field(default_factory=lambda: defaultdict(set))
    split_off: set[int] = field(default_factory=set)

    @cached_property
    def disputes(self) -> dict[Facet, Ints]:
        return {facet: np.array(sorted(own), dtype=np.int64) for facet, own in self.assigned.items()}


def merge_findings(
    findings: list[AcceptedCandidate], features: Mapping[Facet, list[Feature]]
) -> list[Question]:
    """One question for each pair of labels, each label's marking, each group of edge words, and so on."""
    questions: dict[str, Question] = {}
    for facet in dict.fromkeys(finding.facet for finding in findings):
        own = [finding for finding in findings if finding.facet is facet and _explains_any(finding)]
        reach = [_disputes_of(finding) for finding in own]
        keys = _keys(facet, own, reach)
        for finding, disputes in zip(own, reach, strict=True):
            for dispute in disputes:
                id, group = keys[dispute]
                question = questions.get(id) or questions.setdefault(id, Question(id, group))
                question.assigned[facet].add(dispute)
                if finding not in question.findings[-1:]:
                    question.findings.append(finding)
    return [part for question in questions.values() for part in _divided(question, features)]


def _divided(question: Question, features: Mapping[Facet, list[Feature]]) -> list[Question]:
    """The question, or two if it is about marking one label and some strings need a different answer."""
    facet = question.findings[0].facet
    one_label = len(set(facet.label[list(question.assigned[facet])].tolist())) == 1
    if facet.name != "marking" or not one_label or any(map(_own_question_id, question.findings)):
        return [question]
    text = next(feature for feature in features[facet] if feature.name == "text")
    for steady in (_marked_by_few(question, text), _running_one_way(question)):
        core = {int(dispute) for finding in steady for dispute in finding.explained}
        rest = question.assigned[facet] - core
        others = [f for f in question.findings if not core.issuperset(_disputes_of(f))]
        fewest = max(2 * MIN_DISPUTES, _LEAST_PART * len(question.assigned[facet]))
        if others and min(len(core), len(rest)) >= fewest:
            return [
                Question(f"{question.id}:words", None, steady, {facet: core}),
                Question(question.id, None, others, {facet: rest}, core),
            ]
    return [question]


def marking_counts(facet: Facet, disputes: Ints) -> tuple[Ints, Ints]:
    """In each dispute about marking, how many annotators marked something and how many had a say."""
    site, size = facet.mentions.responses.site[facet.response], len(facet.mentions.sites)
    marked, voices = (np.bincount(own, minlength=size) for own in (site[facet.value == 0], site))
    return marked[facet.site[disputes]], voices[facet.site[disputes]]


def _marked_by_few(question: Question, text: Feature) -> list[AcceptedCandidate]:
    """The strings that a minority marks, if the other disputes are about what a minority skips."""
    lead = max(question.findings, key=lambda finding: len(finding.explained))
    own = np.array(sorted(question.assigned[lead.facet]))
    string, (marked, voices) = text.of_dispute[own], marking_counts(lead.facet, own)
    by_few = 2 * np.bincount(string, marked) < np.bincount(string, voices)
    extra = by_few[string]
    sides = ((voices - marked)[extra], voices[extra]), (marked[~extra], voices[~extra])
    if any(most.sum() <= CLEAR_MAJORITY * everyone.sum() for most, everyone in sides):
        return []
    label = int(lead.facet.label[own[0]])
    lead = replace(lead, feature=text, label=label, other=label)
    return [_on_string(lead, value, own[string == value], 0.0) for value in np.flatnonzero(by_few).tolist()]


def _running_one_way(question: Question) -> list[AcceptedCandidate]:
    """The strings whose disputes all run one way, if the question's other disputes do not run that way.

    One annotator may mark every "his" and "her" while both waver over nouns: no one answer settles both.
    """
    strings = [f for f in question.findings if f.feature.name == "text" and f.significant and not f.pooled]
    if not strings:
        return []
    lead = max(strings, key=lambda finding: len(finding.explained))
    facet, responses = lead.facet, lead.facet.mentions.responses
    own = responses.layer[facet.response] == lead.who
    choice = np.full(len(facet.mentions.sites), -1)
    choice[responses.site[facet.response[own]]] = facet.value[own]
    along, against = (choice[facet.site] == facet.choices[side] for side in (lead.side, 1 - lead.side))
    steady = _one_way_strings(lead, np.array(sorted(question.assigned[facet])), along, against, strings)
    core = {int(dispute) for finding in steady for dispute in finding.explained}
    rest = sorted(question.assigned[facet] - core)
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
    slips = lead.slips * len(disputes) / max(len(lead.explained), 1)
    return replace(lead, value=value, share=share, slips=slips, disputes=disputes, explained=disputes)


def _explains_any(finding: AcceptedCandidate) -> bool:
    return len(finding.explained) > 0 or _own_question_id(finding) is not None


def _own_question_id(finding: AcceptedCandidate) -> str | None:
    """The question id of a finding about nesting or a sigil such as @, which holds for every label."""
    if finding.facet.name != "marking" or finding.share < BINDING:
        return None
    if finding.feature.name == "nested":
        return "nesting"
    return f"marking:{finding.words}" if finding.feature.name == "shape" and len(finding.words) == 1 else None


def in_scope(finding: AcceptedCandidate) -> Ints:
    """Every dispute that meets a finding's condition, whoever takes which side."""
    facet = finding.facet
    meets = finding.feature.of_dispute == finding.value
    if facet.name == "label":
        meets &= (facet.choices[0] == finding.label) & (facet.choices[1] == finding.other)
    elif finding.label != ALL_LABELS:
        meets &= facet.label == finding.label
    return np.flatnonzero(meets)


def _disputes_of(finding: AcceptedCandidate) -> list[int]:
    """The disputes that a finding brings to its question. If it names the words, all that have them."""
    if finding.feature.name in SPECIFIC and finding.words and len(finding.disputes) >= MIN_DISPUTES:
        return [int(dispute) for dispute in in_scope(finding)]
    return list(map(int, finding.disputes if _own_question_id(finding) else finding.explained))


def _keys(
    facet: Facet, findings: list[AcceptedCandidate], reach: list[list[int]]
) -> dict[int, tuple[str, str | None]]:
    """The id and the word group of the question that each dispute belongs to."""
    labels, disputes = facet.mentions.sites.corpus.labels, sorted({d for own in reach for d in own})
    if facet.name == "label":
        first, second = facet.choices
        return {d: (f"label:{labels[first[d]]}/{labels[second[d]]}", None) for d in disputes}
    keys: dict[int, tuple[str, str | None]] = {
        d: (f"{facet.name}:{labels[facet.label[d]]}", None) for d in disputes
    }
    if facet.name == "fragments":
        return dict.fromkeys(disputes, ("fragments", None))
    if facet.name == "marking":
        for name in _NEIGHBOURS:
            id = f"marking:{name.replace(' ', '-')}"
            keys |= dict.fromkeys(_across_labels(facet, findings, reach, (name,)), (id, None))
    for finding, own in zip(findings, reach, strict=True):
        if class_id := _own_question_id(finding):
            keys |= dict.fromkeys(own, (class_id, None))
        elif finding.feature.name == "phrase shape" and finding.words == WORD_PART:
            keys |= dict.fromkeys(own, (f"{facet.name}:word-part", WORD_PART))
    if facet.name != "marking":
        keys |= dict.fromkeys(_across_labels(facet, findings, reach), (f"{facet.name}:words", SHARED_WORDS))
    if facet.name in ("left", "right"):
        edge_texts = slices(facet.mentions.sites.corpus.text, *(edge[disputes] for edge in facet.edge_range))
        groups = [closed_group(edge_text, facet.name) for edge_text in edge_texts]
        sizes = Counter(groups)
        for dispute, group in zip(disputes, groups, strict=True):
            if group and sizes[group] >= MIN_DISPUTES:
                keys[dispute] = (f"{'edge' if group in (QUOTES, WHITESPACE) else facet.name}:{group}", group)
    return keys


def _across_labels(
    facet: Facet, findings: list[AcceptedCandidate], reach: list[list[int]], names: tuple[str, ...] = SPECIFIC
) -> Iterator[int]:
    """The disputes about words that raise the same question under several labels."""
    by_words: dict[str, set[int]] = defaultdict(set)
    for finding, own in zip(findings, reach, strict=True):
        if finding.feature.name in names and finding.words:
            by_words[finding.words].update(own)
    for disputes in by_words.values():
        main = np.bincount(facet.label[list(disputes)]).max(initial=0)
        # A separator asks the same under a rare label as under a common one.
        elsewhere = facet.name == "split" and len(disputes) - main >= MIN_DISPUTES
        if elsewhere or (len(disputes) >= MIN_DISPUTES and main < _MAIN_LABEL * len(disputes)):
            yield from disputes
