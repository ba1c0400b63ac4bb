"""Narrowing a question to what its title can say. What is left over is a broad pattern."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from zlib import crc32

import numpy as np

from nerdiag.analyses.disagreements.patterns.candidates import MIN_DISPUTES
from nerdiag.analyses.disagreements.patterns.conditions import Explanation
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, FeatureSource
from nerdiag.analyses.disagreements.patterns.lexicon import closed_group, is_legible, stem
from nerdiag.analyses.disagreements.patterns.naming import plain_class
from nerdiag.analyses.disagreements.patterns.questions import SHARED_WORDS, Question
from nerdiag.analyses.disagreements.patterns.significance import found_by
from nerdiag.analyses.disagreements.patterns.words import slices
from nerdiag.analyses.disagreements.wordforms import fold, last_word, words_of
from nerdiag.corpus.arrays import Ints

_MOST_GROUPS = 3
# A group is the whole question if it has this share of the disputes.
_NEARLY_ALL = 0.85
# A group needs this share of the disputes, or findings that name its words.
_FAIR_PART = 0.2
# A group that is only a part of its question must lie in so many passages.
_FEWEST_PASSAGES = 3
# A word such as "of" or "und" makes up this share of the text, and makes no two phrases alike.
_COMMON_WORD = 0.005
# Nor does one that stands this many times in the text for each dispute that has it.
_MOSTLY_ELSEWHERE = 50
# A string in so many passages is a question, however many others are in dispute.
_WIDESPREAD = 8
# Where this many times more annotators leave words unmarked, the habit is to add them, and not to skip them.
_OUTNUMBERED = 1.5
# A phrase is most often named by its last word, so a shared first word must gather this many times more.
_FIRST_WORD = 1.5
# A longer string is a clause, which no one word names.
_LONGEST_PHRASE = 6
# An edge phrase is typical of the mentions that have this share of its disputes.
_TYPICAL = 0.25
# So few strings that are written alike, or end alike, are taken to be words of one kind.
_ONE_KIND = 30
_SPELLING = ("shape", "first word", "last word", "last 3 letters", "last 2 letters")

_Key = tuple[str, str]


def narrow(question: Question, explanation: Explanation, source: FeatureSource) -> list[Question]:
    """A question for each group of like strings, the largest first, and then the rest as a broad pattern."""
    facet, headline = question.facet, explanation.headline
    closed = question.group not in (None, SHARED_WORDS) or facet.name in ("split", "fragments")
    if closed or (headline and plain_class(headline)):
        return [question]
    strings, own = _Strings(question, source), question.disputes[facet]
    groups = strings.groups()
    marked, skipped = facet.votes[:, own].sum(axis=1)
    if explanation.at_large and _OUTNUMBERED * marked >= skipped:
        # Whoever seldom uses a label skips its frequent strings too, and that says nothing about those.
        groups = {
            name: rows
            for name, rows in groups.items()
            if 2 * len(rows) > len(own) and (marked <= skipped or strings.are_a_class(rows))
        }
    if any(len(rows) >= min(_NEARLY_ALL * len(own), len(own) - 1) for rows in groups.values()):
        return [question]
    alike = headline and headline.feature in _SPELLING and len(set(strings.texts)) <= _ONE_KIND
    if facet.name == "label" or (alike and len(groups) < 2):
        # These are of a kind already. Only a word that recurs in several phrases says more.
        groups = {name: rows for name, rows in list(groups.items())[:1] if strings.share_a_word(rows)}
        if all(len(own) - len(rows) < MIN_DISPUTES for rows in groups.values()):
            return [question]
    if not groups:
        return [replace(question, is_broad=True)]

    def part(name: str, disputes: Ints) -> Question:
        """The bulk keeps the id, so that a part which comes or goes takes no other's place."""
        id = question.id + f":{name}" * (2 * len(disputes) <= len(own))
        return replace(question.part(id, disputes), is_narrowed=True)

    parts = [part(name, own[rows]) for name, rows in groups.items()]
    rest = np.delete(own, [row for rows in groups.values() for row in rows])
    return parts + ([replace(part("rest", rest), is_broad=True)] if len(rest) >= MIN_DISPUTES else [])


@dataclass(frozen=True, eq=False)
class _Strings:
    """The words in question in each of a question's disputes. A group is a list of rows among those."""

    question: Question
    source: FeatureSource

    @property
    def _own(self) -> Ints:
        return self.question.disputes[self.question.facet]

    @cached_property
    def texts(self) -> list[str]:
        return [text.strip(" .,;:") or text for text in self._found]

    @cached_property
    def _found(self) -> list[str]:
        return list(map(fold, self.source.disputed_words(self.question.facet, self._own)))

    @cached_property
    def _classes(self) -> dict[str, str | None]:
        """The open class of each text. An initial is known by the full stop that its text has lost."""
        found = dict(zip(self.texts, self._found, strict=True))
        return {text: self.source.class_of(self.question.facet, words) for text, words in found.items()}

    def groups(self) -> dict[str, list[int]]:
        """Strings of one class, or with the same first or last word, or that stand in each other's place.

        The largest come first. Each is known by its class, or by a digest too short to give its word away.
        """
        members: dict[_Key, set[int]] = defaultdict(set)
        keys = {text: self._keys(text) for text in set(self.texts)}
        for row, text in enumerate(self.texts):
            for key in keys[text]:
                members[key].add(row)
        groups: dict[str, list[int]] = {}
        left = set(range(len(self.texts)))

        def order(key: _Key) -> tuple[float, _Key]:
            return -len(members[key]) / (_FIRST_WORD if key[0] == "first" else 1), key

        for key in sorted(members, key=order)[: 4 * _MOST_GROUPS]:
            rows = members[key] & left
            name = (
                key[1].replace(" ", "-")
                if key[0] == "class"
                else f"{crc32(key[1].encode(errors='replace')) % 4096:03x}"
            )
            if 2 * len(rows) <= len(members[key]) or name in groups:
                continue
            # Among many phrases, a few go with the same mentions by chance.
            wider = self._with_stand_ins(rows, left)
            rows = wider if len(wider) >= _FAIR_PART * len(self.texts) else rows
            if self._can_be_asked(sorted(rows)):
                groups[name] = sorted(rows)
                left -= rows
        widest = sorted(groups.items(), key=lambda group: -self._passages(group[1]))[:_MOST_GROUPS]
        return dict(sorted(widest, key=lambda group: -len(group[1])))

    def _passages(self, rows: list[int]) -> int:
        facet = self.question.facet
        return len(np.unique(facet.mentions.passage[facet.site[self._own[rows]]]))

    def are_a_class(self, rows: list[int]) -> bool:
        return all(self._classes[self.texts[row]] for row in rows)

    def share_a_word(self, rows: list[int]) -> bool:
        """Whether a group is a fair part of the question, and made of several phrases."""
        phrases = {self.texts[row] for row in rows if " " in self.texts[row]}
        return len(phrases) > 2 and len(rows) >= _FAIR_PART * len(self.texts)

    def _keys(self, text: str) -> list[_Key]:
        if name := self._classes[text]:
            return [("class", name)]
        words = [word for word in words_of(text) if is_legible(word)]
        if not words:
            return []
        if len(words) == 1:
            return [("last", stem(words[0])), ("first", stem(words[0]))]
        ends = (("last", words[-1]), ("first", words[0])) if len(words) <= _LONGEST_PHRASE else ()
        telling = [(end, stem(word)) for end, word in ends if len(word) > 2 and word not in self._common]
        return [*telling, ("whole", text)]

    @cached_property
    def _common(self) -> set[str]:
        words = self.source.words
        disputed = Counter(word for text in self.texts for word in set(words_of(text)))
        stems: Counter[str] = Counter()
        for word, size in disputed.items():
            stems[stem(word)] += size

        def is_common(word: str) -> bool:
            total = words.times(word)
            function_word = len(word) <= 4 and total >= _COMMON_WORD * len(words.form)
            return bool(
                function_word or closed_group(word, "left") or total > _MOSTLY_ELSEWHERE * stems[stem(word)]
            )

        return set(filter(is_common, disputed))

    @cached_property
    def _heads(self) -> list[str]:
        """For each dispute about an edge, the last word of the shorter version."""
        facet = self.question.facet
        responses, shorter = facet.mentions.responses, facet.example[1][self._own]
        cores = slices(self.source.words.text, responses.start[shorter], responses.end[shorter])
        return [stem(last_word(core.rstrip(" .,;:"))) for core in cores]

    def _with_stand_ins(self, rows: set[int], left: set[int]) -> set[int]:
        """With the edge phrases that go with the same mentions, as "nearly" and "over" go with "… years"."""
        if self.question.facet.name not in ("left", "right"):
            return rows
        heads = Counter(self._heads[row] for row in rows)
        typical = {head for head, times in heads.items() if times >= _TYPICAL * len(rows)}
        times = Counter(self.texts[row] for row in left)
        there = Counter(self.texts[row] for row in left if self._heads[row] in typical)
        # Phrases that occur once would blur a group that stands alone, and make one of any leftovers.
        least = 1 if len(left) == len(self.texts) and not self._can_be_asked(sorted(rows)) else 2
        stand_ins = {text for text, size in there.items() if size >= least and 2 * size > times[text]}
        return rows | {row for row in left if self.texts[row] in stand_ins}

    def _can_be_asked(self, rows: list[int]) -> bool:
        facet, own = self.question.facet, self._own[rows]
        sites, share = np.unique(facet.site[own]), len(rows) / len(self.texts)
        if share >= _NEARLY_ALL:
            return True
        passages = self._passages(rows)
        if len(sites) < MIN_DISPUTES or passages < _FEWEST_PASSAGES - (share > 0.5):
            return False
        if share >= _FAIR_PART or passages >= _WIDESPREAD or self.are_a_class(rows):
            return True
        named = [
            finding
            for finding in self.question.findings
            if finding.significant and finding.feature.name in (*SPECIFIC, "first word", "last word")
        ]
        return bool(found_by(named, own).mean() >= 0.5)
