"""A question in words, with its conditions and its possible answers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np

from nerdiag.analyses.disagreements.answers.answer import (
    ANY,
    EDGE_NAMES,
    Action,
    Answer,
    Condition,
    Edge,
    answer_of,
    describe,
)
from nerdiag.analyses.disagreements.patterns.candidates import ALL_LABELS
from nerdiag.analyses.disagreements.patterns.drafts import PatternDraft, commonest, stances_of, who_does_what
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import RARE, SPECIFIC
from nerdiag.analyses.disagreements.patterns.lexicon import ARTICLE, POSSESSIVE, QUOTES, open_group
from nerdiag.analyses.disagreements.patterns.pattern import Topic
from nerdiag.analyses.disagreements.patterns.questions import (
    BINDING,
    CLEAR_MAJORITY,
    SHARED_WORDS,
    Question,
    marking_counts,
)
from nerdiag.analyses.disagreements.patterns.significance import AcceptedCandidate
from nerdiag.analyses.disagreements.patterns.stances import choices_made, reason_of, sides_taken
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.analyses.disagreements.wordforms import PUNCTUATION, WHITESPACE, WORD_PART, fold
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, listing, quote

_SIDES: dict[Topic, tuple[str, str, str]] = {
    "marking": ("marked", "not marked", "marks them"),
    "nesting": ("marked", "not marked", "marks them"),
    "edge": ("included", "left out", "includes this"),
    "split": ("split", "one span", "splits"),
    "fragments": ("in fragments", "in one piece", "uses fragments"),
}
_ACTIONS: dict[Topic, tuple[Action, Action]] = {
    "marking": ("mark", "omit"),
    "nesting": ("mark", "omit"),
    "edge": ("include", "exclude"),
    "split": ("split", "join"),
    "fragments": ("fragment", "unfragment"),
}
_GROUPS = {
    ARTICLE: "Does a leading article ({words}) belong in {labels} spans?",
    POSSESSIVE: "Does a possessive ending ({words}) belong in {labels} spans?",
    QUOTES: "Do quotation marks and brackets ({words}) belong in {labels} spans?",
    PUNCTUATION: "Does {edge} punctuation ({words}) belong in {labels} spans?",
    WHITESPACE: "Does whitespace at the edge belong in {labels} spans?",
    WORD_PART: "Do {labels} spans take whole words, or stop short of {edge} letters ({words})?",
    "titles": "Do {edge} titles ({words}) belong in {labels} spans?",
    "legal suffixes": "Do legal suffixes ({words}) belong in {labels} spans?",
    SHARED_WORDS: "Do {labels} spans include {edge} {words}, as in {example}?",
}
_CLASSES = (
    "nested",
    "shape",
    "last word",
    "first word",
    "nearest word",
    "last 3 letters",
    "last 2 letters",
    "word before",
    "word after",
    "length",
)
_HEADLINE_COVER, _HEADLINE_LIFT = 0.75, 1.5


@dataclass(frozen=True, eq=False)
class Phrasing:
    """`supporting` are all significant findings. One that explains nothing may describe it best."""

    question: Question
    supporting: list[AcceptedCandidate]

    def draft(self) -> PatternDraft:
        question, responses = self.question, self._aspect.mentions.responses
        names = self._aspect.mentions.sites.corpus.names()
        response, first_side = sides_taken(question.disputes)
        layer, first, counts_agreed = choices_made(question)
        stances = stances_of(names, layer, first)
        *sides, does = (
            (*self._labels, f"chooses {self._labels[0]}") if self._topic == "label" else _SIDES[self._topic]
        )
        disputes = len(np.unique(responses.site[response]))
        slips = sum(
            finding.slips
            * len(question.assigned[finding.facet].intersection(finding.explained.tolist()))
            / len(finding.explained)
            for finding in question.findings
            if len(finding.explained)
        )
        evidence = Message(
            "{}{}. They differ in {}; slips would explain {}.",
            "" if counts_agreed else "Where they differ, ",
            who_does_what(stances, does),
            count(disputes, "place"),
            "fewer than one" if slips < 1 else f"about {min(slips, disputes):,.0f}",
        )
        if self._varied and len(set(self._strings)) < 0.7 * len(self._strings):
            evidence = Message("{} Most often: {}.", evidence, commonest(self._strings, 7, counts=True))
        return PatternDraft(
            question.id,
            self._topic,
            self._description(),
            reason_of(question, stances_of(names, responses.layer[response], first_side)),
            evidence,
            self._labels,
            (sides[0], sides[1]),
            stances,
            tuple(dict.fromkeys(map(describe, self._conditions))),
            self._answers(),
            response,
            first_side,
        )

    @cached_property
    def _aspect(self) -> Facet:
        return self.question.findings[0].facet

    @cached_property
    def _topic(self) -> Topic:
        name = self._aspect.name
        return "nesting" if self.question.id == "nesting" else "edge" if name in ("left", "right") else name

    @cached_property
    def _labels(self) -> tuple[str, ...]:
        names, finding = self._aspect.mentions.sites.corpus.labels, self.question.findings[0]
        if self._topic == "label":
            return names[finding.label], names[finding.other]
        times = np.bincount(np.concatenate([a.label[own] for a, own in self.question.disputes.items()]))
        return tuple(names[code] for code in np.argsort(-times, kind="stable").tolist() if times[code])

    @cached_property
    def _strings(self) -> list[str]:
        """The words in question in each dispute: those at the disputed edge, or else the mention."""
        strings: list[str] = []
        for facet, own in self.question.disputes.items():
            mentions, site = facet.mentions, facet.site[own]
            if self._topic == "edge":
                start, end = facet.edge_range[0][own], facet.edge_range[1][own]
            elif self._topic in ("split", "fragments"):
                start, end = mentions.outer_start[site], mentions.outer_end[site]
            else:
                start, end = mentions.start[site], mentions.end[site]
            strings += slices(mentions.sites.corpus.text, start, end)
        return strings

    @cached_property
    def _varied(self) -> bool:
        """Whether there are more strings than a description names."""
        return len(set(map(fold, set(self._strings)))) > 4

    @cached_property
    def _headline(self) -> AcceptedCandidate | None:
        """A class of words that takes in most of the disputes, but far less of the label at large."""
        facet, own = self._aspect, self.question.disputes[self._aspect]
        if self.question.group or not self._varied:
            return None
        codes = {facet.mentions.sites.corpus.labels.index(label) for label in self._labels}
        usual = np.isin(facet.mentions.label, list(codes))
        fitting = []
        for finding in self.supporting:
            feature = finding.feature
            related = finding.label == ALL_LABELS or {finding.label, finding.other} <= codes
            if finding.facet is facet and related and feature.name in _CLASSES and finding.share >= 0.2:
                cover = float((feature.of_dispute[own] == finding.value).mean())
                if cover >= _HEADLINE_COVER:
                    reach = usual[feature.mention[feature.code == finding.value]].sum() / usual.sum()
                    if cover >= _HEADLINE_LIFT * reach * (1.5 if feature.name == "length" else 1):
                        fitting.append(
                            (-round(cover * cover / reach, 1), _CLASSES.index(feature.name), finding)
                        )
        return min(fitting, key=lambda entry: entry[:2])[2] if fitting else None

    @cached_property
    def _conditions(self) -> list[Condition]:
        """The strongest first. A closed group lists its words, so that its answer settles nothing else."""
        findings = sorted(self.question.findings, key=lambda finding: -len(finding.explained))
        if self.question.group not in (None, SHARED_WORDS, WORD_PART):
            return list(dict.fromkeys(self._group_conditions()))
        findings = [self._headline, *findings] if self._headline else findings
        return list(dict.fromkeys(c for finding in findings for c in self._conditions_of(finding)))

    def _group_conditions(self) -> Iterator[Condition]:
        if self.question.group == WHITESPACE:
            # No guideline treats whitespace by label or by edge.
            yield from (
                Condition(None, "phrase shape", WHITESPACE, edge, binding=True) for edge in get_args(Edge)
            )
            return
        edge_texts = iter(self._strings)
        for facet, own in self.question.disputes.items():
            for label in facet.label[own].tolist():
                name, words = facet.mentions.sites.corpus.labels[label], fold(next(edge_texts))
                feature = ("phrase", words) if words else ("phrase shape", WHITESPACE)
                yield Condition(name, *feature, _edge_of(facet), binding=True)

    def _conditions_of(self, finding: AcceptedCandidate) -> Iterator[Condition]:
        facet, name = finding.facet, finding.feature.name
        labels = facet.mentions.sites.corpus.labels
        for label in self._labels if finding.label == ALL_LABELS else [labels[finding.label]]:
            if name == RARE:
                yield Condition(label)
            else:
                telling = name in (*SPECIFIC, "nested", "shape", "last word", "first word")
                binding = telling and (finding.share >= BINDING or name == "phrase")
                yield Condition(label, name, finding.words, _edge_of(facet), binding)

    def _answers(self) -> tuple[Answer, ...]:
        if self._topic != "label":
            return tuple(answer_of(action, self._conditions) for action in _ACTIONS[self._topic])
        return tuple(
            answer_of("relabel", [replace(condition, label=wrong) for condition in self._conditions], right)
            for right, wrong in (self._labels, self._labels[::-1])
        )

    def _example(self) -> str:
        """The longer version of a span whose edge holds the most frequently disputed words."""
        mentions, own = self._aspect.mentions, self.question.disputes[self._aspect]
        site = self._aspect.site[own]
        whole = list(slices(mentions.sites.corpus.text, mentions.outer_start[site], mentions.outer_end[site]))
        edge_texts, spans = Counter(map(fold, self._strings)), Counter(whole)
        ranked = (
            (-edge_texts[fold(s)], -spans[w], len(w), w) for s, w in zip(self._strings, whole, strict=False)
        )
        return quote(min(ranked)[-1].strip())

    @property
    def _skipped_by_few(self) -> bool:
        """Whether a label is left out at large, not for some words, while most annotators mark it."""
        marked, voices = marking_counts(self._aspect, self.question.disputes[self._aspect])
        named = sum(len(f.explained) for f in self.question.findings if f.feature.name in SPECIFIC)
        general = 2 * named < len(marked)
        return general and len(self._labels) == 1 and bool(marked.sum() > CLEAR_MAJORITY * voices.sum())

    def _description(self) -> str:
        labels, words = listing(self._labels, 4), commonest(self._strings)
        edge = EDGE_NAMES.get(self._aspect.name, "")
        kind = describe(self._conditions[0]) if self._headline else None
        subject = Message("{} ({})", kind, words) if kind else words
        if self._topic == "label":
            return Message("{} or {} for {}?", *self._labels, subject)
        if self._topic == "nesting":
            return Message("Are {} mentions marked inside other spans ({})?", labels, words)
        if self._topic == "marking" and not kind and self._skipped_by_few:
            return Message("Must every {} mention be marked? A minority skips many ({}).", labels, words)
        if self._topic == "marking":
            return Message("Should {} be marked as {}?", subject, labels.replace(" and ", " or "))
        if self._topic == "edge":
            group = self.question.group or open_group(self._strings)
            if kind and not group:
                return Message("Do {} spans include {}?", labels, subject)
            return Message(
                _GROUPS[group or SHARED_WORDS], words=words, labels=labels, edge=edge, example=self._example()
            )
        marks = [quote(c.value) for c in self._conditions if c.feature != ANY and c.value]
        at = Message(" at {}", listing(list(dict.fromkeys(marks)), 3)) if marks else ""
        form = "one span or several" if self._topic == "split" else "one stretch or fragments"
        return Message(
            "Is {} {}{}, as in {}?", labels.replace(" and ", " or "), form, at, commonest(self._strings, 3)
        )


def _edge_of(facet: Facet) -> Edge | None:
    return facet.name if facet.name in ("left", "right") else None
