"""A pattern's description: a question that names one decision, or a statement if the pattern is broad."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.analyses.disagreements.answers.answer import ANY, EDGE_NAMES, Condition
from nerdiag.analyses.disagreements.patterns.conditions import Explanation
from nerdiag.analyses.disagreements.patterns.features import FeatureSource
from nerdiag.analyses.disagreements.patterns.lexicon import (
    ARTICLE,
    DATES,
    INITIALS,
    POSSESSIVE,
    QUOTES,
    are_dates,
    is_legible,
    open_group,
)
from nerdiag.analyses.disagreements.patterns.naming import Names, plain_class
from nerdiag.analyses.disagreements.patterns.pattern import Topic
from nerdiag.analyses.disagreements.patterns.questions import Question
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.analyses.disagreements.wordforms import ABBREVIATION, PUNCTUATION, WHITESPACE, WORD_PART, fold
from nerdiag.core.messages import Message, joined
from nerdiag.core.wording import label_name, listing, quote
from nerdiag.corpus.arrays import Ints, Mask

_GROUPS = {
    ARTICLE: "Does a leading article ({words}) belong in {spans}?",
    POSSESSIVE: "Does a possessive ending ({words}) belong in {spans}?",
    QUOTES: "Do quotation marks and brackets belong in {spans}?",
    PUNCTUATION: "Does {edge} punctuation ({words}) belong in {spans}?",
    ABBREVIATION: "Does the full stop of an abbreviation ({words}) belong in {spans}?",
    WHITESPACE: "Does whitespace at the edge belong in {spans}?",
    WORD_PART: "Do {spans} take whole words, or stop short of {edge} letters ({words})?",
    "titles": "Do {edge} titles ({words}) belong in {spans}?",
    INITIALS: "Do leading initials ({words}) belong in {spans}?",
    "legal suffixes": "Do legal suffixes ({words}) belong in {spans}?",
}
# More than this share of the annotators' choices counts as most of them.
_CLEAR_MAJORITY = 0.6
# Among so many annotators, a few who stand against the rest are simply wrong, and a few sites are chance.
_CROWD, _FEWEST_IN_CROWD = 8, 10
# A word is part of a question about labels if this share of the disputes has it.
_NEARLY_ALL = 0.7
_FEWEST_ELSEWHERE, _LONGEST_WORD = 3, 40


@dataclass(frozen=True, eq=False)
class Title:
    """`labels` are those to name, and `names` has the words of the `typical` disputes.

    `few_dissent` says that a few people stand against a team that agrees.
    """

    question: Question
    explanation: Explanation
    source: FeatureSource
    topic: Topic
    labels: Sequence[str]
    typical: Ints
    names: Names
    few_dissent: bool

    @cached_property
    def is_broad(self) -> bool:
        question = self.question
        if question.is_broad or len(question.facet.mentions.sites.corpus.layers) < _CROWD:
            return question.is_broad
        if len(question.sites) < _FEWEST_IN_CROWD and not self._open_class:
            return True
        if self.topic == "marking":
            return self._usual_side == 0 and self.few_dissent and not self._class
        if self.topic == "split":
            return self.few_dissent
        # Next to a split of the team, a second question on the same labels would ask the same.
        return self.topic == "label" and (self.few_dissent or question.id.endswith(":words"))

    @cached_property
    def _labels(self) -> list[str]:
        return list(map(label_name, self.labels))

    @property
    def text(self) -> str:
        if self.is_broad:
            return self.statement
        if self.topic == "edge":
            return self._about_edge()
        if self.topic == "label":
            return self._about_label()
        names, labels = self.names, " or ".join(self._labels)
        if self.topic == "nesting":
            mentions = f"{listing(self._labels)} mentions".strip()
            return Message("Are {} marked inside other spans ({})?", mentions, names.few)
        if self.topic == "marking":
            how = f"as {labels}" if len(self.labels) == 1 else "at all"
            return Message("Should {} be marked {}?", self._subject, how)
        if self.pieces:
            label, other = label_name(self.pieces[0]), label_name(self.pieces[1]) or "another label"
            template = "Should phrases such as {} be one {} span, or be split into {} and {}?"
            return Message(template, names.few, label, label, other)
        marks = sorted({condition.value for condition in self.separators})
        at = Message(" at {}", listing(list(map(quote, marks)), 3)) if marks else ""
        subject = f"{listing(self._labels)} mentions".strip()
        return Message("Are {} {}{}, as in {}?", subject, self._form, at, names.few)

    @property
    def aside(self) -> str:
        """What else a reader should know, which in the question would be a second thing to answer."""
        if self.is_broad:
            return ""
        notes = [self._edge_word()] if self.topic == "label" else []
        if self.topic == "label" and self.question.id.endswith(":words") and self._usual_side is None:
            notes.append("The annotators swap sides here, compared with the other question on these labels.")
        if self.topic == "marking" and len(self.labels) > 1:
            notes.append(f"Those who mark them use {' or '.join(self._labels)}.")
        if self.topic == "label" and (word := self._word_before) and (others := self._not_after(word)):
            notes.append(Message("An answer also covers {:,} without {}.", others, quote(word)))
        return joined(" ", filter(None, notes))

    @cached_property
    def separators(self) -> list[Condition]:
        """The conditions on a gap that the text names."""
        named = self.topic in ("split", "fragments") and not self.pieces
        return [c for c in self.explanation.conditions if named and c.feature != ANY and c.value]

    @cached_property
    def meets(self) -> Mask:
        """The typical disputes that have the class, the words and the context that the text states."""
        names, facet = self.names, self.question.facet
        if self._members:
            meets = np.array([key in self._members for key in names.keys])
        elif self._class or self.topic in ("split", "fragments", "nesting") or self.question.is_confusion:
            meets = np.ones(len(names.keys), dtype=np.bool_)
        elif names.are_complete:
            meets = self._named
        else:
            meets = np.array([not names.shared_word or key in names.shared_word.keys for key in names.keys])
        if self.topic == "label" and self._word_before:
            meets = meets & (np.array(self._words_before(facet.site[self.typical])) == self._word_before)
        elif self.topic == "label" and self._side_elsewhere is not None:
            meets = meets & self._have_elsewhere[self._side_elsewhere]
        return meets

    @property
    def shows(self) -> Mask:
        """The typical disputes that are of the class which the text names, or else on its strings."""
        unnamed = self.is_broad or not self.names.recur or self.topic in ("split", "fragments")
        return self._named | bool(self._class or unnamed)

    @cached_property
    def _named(self) -> Mask:
        return np.array([key in self.names.named for key in self.names.keys])

    @cached_property
    def _classes(self) -> dict[str, str | None]:
        return {key: self.source.class_of(self.question.facet, key) for key in self.names.spread}

    @cached_property
    def _members(self) -> set[str]:
        """The strings that are of the open class, if the text names one."""
        if self._class == DATES:
            return {key for key in self._classes if are_dates([key])}
        return {
            key for key, name in self._classes.items() if name and name == self._open_class == self._class
        }

    @property
    def _of_class(self) -> str:
        return (self.names.only(self._members) if self._members else self.names).few

    @cached_property
    def _open_class(self) -> str | None:
        keys = self.names.keys
        name = open_group(keys, [self._classes[key] for key in keys], self.question.facet.name)
        # One letter may stand for anything, while one title is still a title.
        return name if len(self.names.spread) > 1 or (self.topic == "edge" and name != INITIALS) else None

    @cached_property
    def _class(self) -> str | None:
        if self.question.group in _GROUPS:
            return self.question.group
        headline = self.explanation.headline
        return self._open_class or (plain_class(headline) if headline else None)

    @property
    def _subject(self) -> str:
        names = self.names
        if self._class:
            return Message("{} ({})", self._class, self._of_class)
        if names.are_complete:
            return names.few
        if shared := names.shared_word:
            return shared.name if self.topic == "edge" else Message("{} ({})", shared.name, names.few)
        return Message("{} such as {}", "words" if self.topic == "edge" else "mentions", names.few)

    @property
    def _form(self) -> str:
        return "one span or several" if self.topic == "split" else "one stretch or fragments"

    @cached_property
    def _usual_side(self) -> int | None:
        """The side that most annotators take in the disputes, if there is one."""
        votes = self.question.facet.votes[:, self.question.disputes[self.question.facet]].sum(axis=1)
        return int(votes.argmax()) if votes.max() > _CLEAR_MAJORITY * votes.sum() else None

    @property
    def statement(self) -> str:
        few, labels = self.names.few, " or ".join(self._labels)
        as_label = f" as {labels}" if labels else ""
        if self.topic == "edge":
            spans, ends = f"{listing(self._labels)} spans".strip(), self.question.facet.name == "right"
            template = "Annotators differ on where {} {}, over various words such as {}."
            return Message(template, spans, "end" if ends else "start", few)
        if self.topic in ("split", "fragments"):
            return Message("Annotators differ on whether a mention is {}, as in {}.", self._form, few)
        if self.topic == "label" and self._usual_side is not None:
            usual, other = self._labels[self._usual_side], self._labels[1 - self._usual_side]
            return Message("Some give {} to mentions that most label {}, such as {}.", other, usual, few)
        if self.topic == "label":
            where = few if self.names.are_complete else Message("various mentions, such as {}", few)
            return Message("Annotators differ between {} and {} on {}.", *self._labels, where)
        if self.explanation.at_large and labels and self._usual_side != 1:
            return f"Some leave out much of what their colleagues mark as {labels}, whatever the words."
        if self._usual_side == 0:
            return Message(
                "Some leave out various mentions that colleagues mark{}, such as {}.", as_label, few
            )
        return Message("Some mark{} various words that colleagues leave unmarked, such as {}.", as_label, few)

    def _about_label(self) -> str:
        labels, subject = self._labels, self._subject
        if self.question.is_confusion:
            cases = Message(", as for {}", self.names.few) if self.names.recur else ""
            return Message("Where both {} and {} fit{}, which one wins?", *labels, cases)
        if self._word_before:
            subject = Message("{} after {}", subject, quote(self._word_before))
        elif (side := self._side_elsewhere) is not None:
            template = "Should {} always be labelled {}, or {} in some contexts?"
            return Message(template, subject, labels[side], labels[1 - side])
        # Its sister asks about the same two labels, and what sets this one apart is who takes which side.
        if self.question.id.endswith(":words") and (side := self._usual_side) is not None:
            template = "As an exception, should {} be labelled {} and not {}?"
            return Message(template, subject, labels[side], labels[1 - side])
        return Message("Should {} be labelled {} or {}?", subject, *labels)

    @cached_property
    def _have_elsewhere(self) -> list[Mask]:
        """For each label, the typical disputes whose string mostly has it where the team agrees."""
        facet, string = self.question.facet, self.source.string_code
        mentions, own = facet.mentions, string[facet.site[self.typical]]
        agreed = ~facet.disputed & (np.bincount(facet.present[0], minlength=len(mentions)) > 1)
        first, second = (
            np.bincount(string[agreed & (mentions.label == label)], minlength=len(string))[own]
            for label in facet.labels_in(self.typical)
        )
        return [first > 2 * second, second > 2 * first]

    @cached_property
    def _side_elsewhere(self) -> int | None:
        """The label that the named strings, and most others, have where the team agrees on them."""
        for side, has in enumerate(() if self.question.is_confusion else self._have_elsewhere):
            if has.mean() > 0.5 and has[self._named].all():
                return side
        return None

    @cached_property
    def pieces(self) -> tuple[str, str] | None:
        """The label of the whole span, and the one that a piece of it gets, if nearly all splits are such."""
        if self.topic != "split":
            return None
        facet = self.question.facet
        responses, corpus = facet.mentions.responses, facet.mentions.sites.corpus
        wholes, others = [], []
        for divided, whole in zip(
            *(example[self.typical].tolist() for example in facet.example), strict=True
        ):
            pieces, own = ({*corpus.spans.label[responses.rows_of(one)].tolist()} for one in (divided, whole))
            differs = len(own) == 1 and own < pieces
            wholes.append(corpus.labels[min(own)] if differs else "")
            others += [corpus.labels[min(pieces - own)]] if differs else []
        if not (label := _usual(wholes)):
            return None
        return label, _usual(others)

    def _edge_word(self) -> str:
        """A sentence about the word that nearly always comes with one of the two labels."""
        facet = self.question.facet
        responses, text = facet.mentions.responses, self.source.words.text
        for side, label in enumerate(self._labels):
            own, other = facet.example[side][self.typical], facet.example[1 - side][self.typical]
            for edge, ranges in (
                ("leading", (responses.start[own], responses.start[other])),
                ("trailing", (responses.end[other], responses.end[own])),
            ):
                if word := _usual([fold(words) for words in slices(text, *ranges)]):
                    return Message("Those who choose {} also include {} {}.", label, edge, quote(word))
        return ""

    def _not_after(self, word: str) -> int:
        return sum(before != word for before in self._words_before(self.question.sites))

    def _words_before(self, mention: Ints) -> list[str]:
        start = self.question.facet.mentions.outer_start[mention]
        before = slices(self.source.words.text, np.maximum(start - _LONGEST_WORD, 0), start)
        return [fold(words).rpartition(" ")[2] for words in before]

    @cached_property
    def _word_before(self) -> str:
        """The word that precedes nearly all of the disputes, and seldom the same strings elsewhere."""
        site, string = self.question.facet.site[self.typical], self.source.string_code
        word = _usual(self._words_before(site))
        if self._class or self.question.is_confusion or not is_legible(word):
            return ""
        elsewhere = self._words_before(np.setdiff1d(np.flatnonzero(np.isin(string, string[site])), site))
        telling = len(elsewhere) >= max(_FEWEST_ELSEWHERE, 3 * elsewhere.count(word))
        return word if telling else ""

    def _about_edge(self) -> str:
        names, facet = self.names, self.question.facet
        spans, edge = f"{listing(self._labels)} spans".strip(), EDGE_NAMES[facet.name]
        if self._class in _GROUPS:
            return Message(_GROUPS[self._class], words=self._of_class, spans=spans, edge=edge)
        if self._class:
            return Message("Do {} include {}, such as {}?", spans, self._class, self._of_class)
        # Any one span would be named by chance. Only a lone phrase needs one to be understood.
        if len(names.named) > 1 and (names.are_complete or not names.shared_word):
            return Message("Do {} include {} {}?", spans, edge, self._subject)
        longer, responses = facet.example[0][self.typical[self._named]], facet.mentions.responses
        wholes = slices(self.source.words.text, responses.start[longer], responses.end[longer])
        times = Counter(" ".join(whole.split()) for whole in wholes)
        example = min(times, key=lambda whole: (-times[whole], len(whole), whole))
        return Message("Do {} include {} {}, as in {}?", spans, edge, self._subject, quote(example))


def _usual(words: list[str]) -> str:
    """The one of these words that nearly all are, or an empty string."""
    ((word, times),) = Counter(words).most_common(1)
    return word if times >= _NEARLY_ALL * len(words) else ""
