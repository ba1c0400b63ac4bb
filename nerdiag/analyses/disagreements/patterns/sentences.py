"""A question in words, with its evidence and its possible answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from string import digits

import numpy as np

from nerdiag.analyses.disagreements.answers.answer import Action, Answer, answer_of, describe
from nerdiag.analyses.disagreements.patterns.advice import dissenters_anywhere, majority_side
from nerdiag.analyses.disagreements.patterns.conditions import Explanation, covered_by, explain
from nerdiag.analyses.disagreements.patterns.division import directions, running_against
from nerdiag.analyses.disagreements.patterns.drafts import PatternDraft, stances_of, who_does_what
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import Feature, FeatureSource
from nerdiag.analyses.disagreements.patterns.naming import Names
from nerdiag.analyses.disagreements.patterns.pattern import Topic
from nerdiag.analyses.disagreements.patterns.questions import Question
from nerdiag.analyses.disagreements.patterns.reach import reach_in_words
from nerdiag.analyses.disagreements.patterns.stances import choices_made, reason_of, sides_taken
from nerdiag.analyses.disagreements.patterns.titles import Title
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.analyses.disagreements.wordforms import ABBREVIATION
from nerdiag.core.messages import Message, joined
from nerdiag.core.wording import count, label_name
from nerdiag.corpus.arrays import Ints, Mask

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
# The labels that a question names have this share of its disputes.
_NAMED_SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Phrasing:
    """The wording holds no count, and no order by frequency, so that it outlasts a change of input."""

    question: Question
    features: Mapping[Facet, list[Feature]]
    source: FeatureSource

    def draft(self) -> PatternDraft:
        question, responses = self.question, self._facet.mentions.responses
        names = self._facet.mentions.sites.corpus.names()
        response, first_side = sides_taken(question.disputes)
        layer, first, counts_agreed = choices_made(question, self.explanation.scopes)
        stances = stances_of(names, layer, first)
        in_disputes = stances_of(names, responses.layer[response], first_side)
        *sides, does = (
            (*self._labels, f"chooses {label_name(self._labels[0])}")
            if self._topic == "label"
            else _SIDES[self._topic]
        )
        answers = self._answers()
        evidence: str = Message(
            "{}{}. They differ in {}.",
            "" if counts_agreed else "Where they differ, ",
            who_does_what(stances, does),
            count(len(question.sites), "place"),
        )
        reach = reach_in_words(question, self._covered(), answers[majority_side(stances)], self.features)
        if self._names.recur:
            evidence = Message("{} Most often: {}.", evidence, self._names.with_counts())
        title = Title(
            question,
            self.explanation,
            self.source,
            self._topic,
            self._title_labels,
            self._typical,
            self._names,
            bool(dissenters_anywhere(stances, in_disputes)),
        )
        evidence = joined(" ", filter(None, (evidence, title.aside)))
        eligible = self._eligible(title)
        return PatternDraft(
            question.id,
            self._topic,
            title.text,
            reason_of(question, in_disputes),
            evidence,
            self._labels,
            (sides[0], sides[1]),
            stances,
            tuple(dict.fromkeys(map(describe, self.explanation.conditions))),
            answers,
            response,
            first_side,
            self._detail() + reach,
            eligible,
            self._usual_sites(title),
            title.is_broad,
            self._names.featured,
            title.pieces,
            title.statement,
        )

    @property
    def _facet(self) -> Facet:
        return self.question.facet

    @cached_property
    def explanation(self) -> Explanation:
        return explain(self.question, self.features[self._facet], self.source)

    @cached_property
    def _topic(self) -> Topic:
        name = self._facet.name
        return "nesting" if self.question.id == "nesting" else "edge" if name in ("left", "right") else name

    @cached_property
    def _times(self) -> Ints:
        """How many disputes each label has."""
        return np.bincount(np.concatenate([a.label[own] for a, own in self.question.disputes.items()]))

    @cached_property
    def _labels(self) -> tuple[str, ...]:
        names, own = self._facet.mentions.sites.corpus.labels, self.question.disputes[self._facet]
        if self._topic == "label":
            return tuple(names[code] for code in self._facet.labels_in(own))
        order = np.argsort(-self._times, kind="stable").tolist()
        return tuple(names[code] for code in order if self._times[code])

    @cached_property
    def _main_labels(self) -> list[str]:
        """The label that has nearly all of the disputes, or else the two that have. Empty if neither."""
        for size in (1, 2):
            if np.sort(self._times)[-size:].sum() >= _NAMED_SHARE * self._times.sum():
                return sorted(self._labels[:size])
        return []

    @property
    def _title_labels(self) -> Sequence[str]:
        return self._labels if self._topic == "label" else self._main_labels

    @cached_property
    def _typical(self) -> Ints:
        """The disputes that have the words and the labels that the question names, and run its usual way."""
        own = self.explanation.meeting
        usual = own[~running_against(self._facet, own, self.source)]
        own = usual if len(usual) else own
        labels = [self._facet.mentions.sites.corpus.labels.index(name) for name in self._title_labels]
        named = own[np.isin(self._facet.label[own], labels)]
        own = named if len(named) and self._topic != "label" else own
        return own[::-1][np.unique(self._facet.site[own[::-1]], return_index=True)[1]]

    def _eligible(self, title: Title) -> dict[int, str]:
        """The words at the sites that meet all that the title says."""
        facet, own, meets = self._facet, self._typical, title.meets
        if title.separators:
            meets = meets & np.isin(
                own, covered_by(title.separators, facet, self.features[facet], self.source)
            )
        # Of several disputes at one site, the last one gives the two sides.
        last, disputes = np.zeros(len(facet.mentions.sites), dtype=np.int64), self.question.disputes[facet]
        last[facet.site[disputes]] = disputes
        meets = (meets & (last[facet.site[own]] == own)) | title.is_broad
        return dict(compress(zip(facet.site[own].tolist(), self._names.keys, strict=True), meets.tolist()))

    def _usual_sites(self, title: Title) -> frozenset[int]:
        """The sites of the strings that the title names: if there are enough, only its most usual ones."""
        facet, own = self._facet, self._typical
        keys = np.array(self._names.keys, dtype=object)
        featured = [keys == key for key in self._names.featured]
        clear = np.any([title.shows, *featured], axis=0)
        for better in (directions(facet, own) >= 0, np.isin(own, self.question.core)):
            # A featured string keeps its sites if it has no better ones.
            kept = np.any(
                [better, *(sites for sites in featured if not (sites & clear & better).any())], axis=0
            )
            clear = clear & kept if (clear & better).sum() > 1 else clear
        return frozenset(facet.site[own[clear]].tolist())

    @cached_property
    def _names(self) -> Names:
        facet, own = self._facet, self._typical
        words = self.source.disputed_words(facet, own)
        if self.question.group == ABBREVIATION:
            ranges = facet.mentions.outer_start[facet.site[own]], facet.edge_range[1][own]
            words = [
                whole.split()[-1].lstrip(digits + ":") for whole in slices(self.source.words.text, *ranges)
            ]
        passage, plain = facet.mentions.passage[facet.site[own]], self._plain
        parts = (np.isin(own, part) for part in self.question.parts)
        names = (Names.of(list(compress(words, at)), passage[at], plain[at]) for at in parts if at.any())
        return replace(Names.of(words, passage, plain), parts=tuple(names))

    @property
    def _plain(self) -> Mask:
        """The typical disputes whose two sides differ in nothing else."""
        responses = self._facet.mentions.responses
        first, second = (example[self._typical] for example in self._facet.example)
        columns = (responses.start, responses.end, responses.label, responses.size)
        differences = np.sum([column[first] != column[second] for column in columns], axis=0)
        plain: Mask = (differences <= 1) | (self._topic not in ("label", "edge"))
        return plain

    def _covered(self) -> Ints:
        facet, conditions = self._facet, self.explanation.conditions
        if self._topic != "label":
            return covered_by(conditions, facet, self.features[facet], self.source)
        anywhere = [replace(condition, label=None) for condition in conditions]
        covered = covered_by(anywhere, facet, self.features[facet], self.source)
        return covered[facet.under_same_labels(self.question.disputes[facet])[covered]]

    def _detail(self) -> str:
        if self.question.is_confusion:
            return "The two labels are mixed up far more often than slips would explain, on various words."
        if not self.question.findings:
            return "It was split off a larger question, and has no test of its own."
        held = {a: np.bincount(own, minlength=len(a.site)) > 0 for a, own in self.question.disputes.items()}
        slips = sum(
            finding.slips * held[finding.facet][finding.explained].mean()
            for finding in self.question.findings
            if len(finding.explained) and finding.facet in held
        )
        size = len(self.question.sites)
        few = "fewer than one" if slips < 1 else f"about {min(slips, size):,.0f}"
        return f"Slips would explain {few} of the {count(size, 'place')}."

    def _answers(self) -> tuple[Answer, ...]:
        conditions = self.explanation.conditions
        if self._topic != "label":
            return tuple(answer_of(action, conditions) for action in _ACTIONS[self._topic])
        return tuple(
            answer_of("relabel", list(dict.fromkeys(replace(c, label=wrong) for c in conditions)), right)
            for right, wrong in (self._labels, self._labels[::-1])
        )
