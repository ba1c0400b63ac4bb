"""Patterns in the label set itself: other spellings, undeclared labels, and labels never used."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nerdiag.analyses.disagreements.answers.answer import Answer, Condition, answer_of
from nerdiag.analyses.disagreements.mentions import MIXED, NOTHING, Mentions
from nerdiag.analyses.disagreements.patterns.candidates import MIN_DISPUTES
from nerdiag.analyses.disagreements.patterns.drafts import PatternDraft, stances_of, who_does_what
from nerdiag.analyses.disagreements.patterns.lexicon import is_legible
from nerdiag.analyses.disagreements.patterns.significance import LEVEL
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, label_name, listing, person_listing
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.loading.labels import proposed_merges

_OUTNUMBERED = 2


@dataclass(frozen=True, eq=False)
class LabelSet:
    mentions: Mentions

    def drafts(self) -> Iterator[PatternDraft]:
        corpus = self.mentions.sites.corpus
        labels = corpus.labels
        uses = dict(zip(labels, self._uses.sum(axis=0).tolist(), strict=True))
        merges = proposed_merges(uses, corpus.schema)
        spellings = [(labels.index(a), labels.index(b)) for a, b in sorted(merges.items()) if b in labels]
        for variant, usual in spellings:
            yield from self._spelling(variant, usual)
        for code, label in enumerate(labels):
            if not corpus.schema.knows(label):
                yield from self._undeclared(code)
            elif not any(code in pair for pair in spellings):
                yield from self._unused(code)

    @cached_property
    def _uses(self) -> Ints:
        """Spans by annotator and label."""
        corpus = self.mentions.sites.corpus
        shape = len(corpus.layers), len(corpus.labels)
        cells = corpus.spans.layer * shape[1] + corpus.spans.label
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    @cached_property
    def _given(self) -> tuple[Ints, Ints]:
        """(response, label) for every disputed span."""
        responses = self.mentions.responses
        return np.repeat(
            np.arange(len(responses.size)), responses.size
        ), self.mentions.sites.corpus.spans.label[responses.rows]

    def _giving(self, label: int) -> Mask:
        response, labels = self._given
        return np.bincount(response[labels == label], minlength=len(self.mentions.responses.site)) > 0

    def _alongside(self, chosen: Mask) -> Ints:
        """For each response, how many of the chosen ones share its site."""
        site = self.mentions.responses.site
        return np.bincount(site[chosen], minlength=len(self.mentions.sites))[site]

    def _spelling(self, variant: int, usual: int) -> Iterator[PatternDraft]:
        odd, common = (self.mentions.sites.corpus.labels[code] for code in (variant, usual))
        first, second = self._giving(usual), self._giving(variant)
        response = np.flatnonzero(
            (first | second) & (self._alongside(first) > 0) & (self._alongside(second) > 0)
        )
        if not len(response):
            return
        corpus = self.mentions.sites.corpus
        either = np.isin(corpus.spans.label, (variant, usual))
        stances = stances_of(corpus.names(), corpus.spans.layer[either], corpus.spans.label[either] == usual)
        yield PatternDraft(
            f"spelling:{common}/{odd}",
            "label-set",
            f"Are {label_name(common)} and {label_name(odd)} the same label?",
            "label-set",
            Message("The two names look alike. {}.", who_does_what(stances, f"writes {label_name(common)}")),
            (common, odd),
            (common, odd),
            stances,
            (),
            (_rename(odd, common), _rename(common, odd)),
            response,
            first[response],
        )

    def _undeclared(self, label: int) -> Iterator[PatternDraft]:
        gives, name = self._giving(label), self.mentions.sites.corpus.labels[label]
        response = np.flatnonzero(self._alongside(gives) > 0)
        if len(response):
            name = label_name(name)
            description = f"{name} is not in the schema. Should it be added, or replaced?"
            yield self._draft(
                label, response, gives[response], description, f"The schema does not declare {name}."
            )

    def _unused(self, label: int) -> Iterator[PatternDraft]:
        """Someone never gives a label in places where most of those who do use it agree on it."""
        responses, sites = self.mentions.responses, self.mentions.sites
        gives, stranger = self._giving(label), self._uses[responses.layer, label] == 0
        due = (self._alongside(gives) > 0) & (self._alongside(gives) >= self._alongside(~gives & ~stranger))
        chances = np.bincount(responses.layer[due & stranger], minlength=len(self._uses))
        abstainers = []
        for layer in np.flatnonzero(chances >= MIN_DISPUTES).tolist():
            own = responses.layer == layer
            agreed = int(
                (self.mentions.agreed[1] == layer).sum()
                + (own & (responses.support > 1) & (responses.size > 0)).sum()
            )
            missed = int((own & ~due & ((responses.support == 1) | (responses.size == 0))).sum())
            miss_rate = (missed + 1) / (missed + agreed + 2)
            recurs = len(set(self.mentions.passage[responses.site[own & due]].tolist())) > 1
            if recurs and miss_rate ** chances[layer] < LEVEL / self._uses.size / 10:
                abstainers.append(layer)
        if not abstainers:
            return
        response = np.flatnonzero(due & (self._alongside(np.isin(responses.layer, abstainers)) > 0))
        name = label_name(sites.corpus.labels[label])
        names = sorted(sites.corpus.layers[a].name for a in abstainers)
        opening = Message(
            "{} never {} {}.", person_listing(names, 4), "uses" if len(names) == 1 else "use", name
        )
        there = np.unique(responses.site[response])
        words = slices(sites.corpus.text, self.mentions.start[there], self.mentions.end[there])
        # A meeting needs a case for each side that it can read.
        masked = not sites.corpus.lacks_text and sum(map(is_legible, words)) < 2
        # Nobody would give up a label that nearly everyone uses.
        broad = masked or int(np.count_nonzero(self._uses[:, label])) > _OUTNUMBERED * len(abstainers)
        description = (
            f"Some never use {name}." if broad else f"Should {name} stay a label? Some never use it."
        )
        yield replace(self._draft(label, response, gives[response], description, opening), is_broad=broad)

    def _draft(self, label: int, response: Ints, gives: Mask, description: str, opening: str) -> PatternDraft:
        corpus, responses = self.mentions.sites.corpus, self.mentions.responses
        name, stances = corpus.labels[label], stances_of(corpus.names(), responses.layer[response], gives)
        instead = Counter(code for code in responses.label[response[~gives]].tolist() if code != MIXED)
        usual = sorted(instead, key=lambda code: (-instead[code], code))[:2]
        others = [
            f"{'no span' if code == NOTHING else label_name(corpus.labels[code])} "
            f"({count(instead[code], 'time')})"
            for code in usual
        ]
        evidence = Message("{} Where it is in dispute, {}.", opening, who_does_what(stances, "gives it"))
        everywhere = [Condition(name, binding=True)]
        alternatives = [
            answer_of("omit", everywhere) if code == NOTHING else _rename(name, corpus.labels[code])
            for code in dict.fromkeys([*usual, NOTHING])
        ]
        return PatternDraft(
            f"label-set:{name}",
            "label-set",
            description,
            "label-set",
            Message("{} In its place: {}.", evidence, listing(others)) if others else evidence,
            (name,),
            (name, f"not {name}"),
            stances,
            (),
            (answer_of("prefer", [Condition(name)], name), *alternatives),
            response,
            gives,
        )


def _rename(old: str, new: str) -> Answer:
    return answer_of("relabel", [Condition(old, binding=True)], new)
