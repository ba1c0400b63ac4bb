"""How the same words were labelled elsewhere, in their document and in all the data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.tagger.labelled_text import LabelledText

UNMARKED = -1
"""In place of a label code: the words lie outside every span."""
# Unmarked uses are sought for phrases of up to this many tokens.
_LONGEST = 12

Phrase = tuple[str, ...]


class TokenMention(NamedTuple):
    """The tokens `[first, stop)`, with a label code or UNMARKED."""

    first: int
    stop: int
    label: int


class Uses(NamedTuple):
    """How often a phrase has some label in other places."""

    in_document: int
    in_all: int


class PhraseCounts:
    """Counts each phrase that is a span, or that `also` names. Words in capitals match capitalised ones."""

    def __init__(self, data: LabelledText, also: Iterable[TokenMention]) -> None:
        text, spans = data.text, data.spans
        self._words = [word.capitalize() if word.isupper() else word for word in text.words]
        self._document = text.document[text.sentence].tolist()
        marked = list(map(TokenMention, spans.first.tolist(), spans.stop.tolist(), spans.label.tolist()))
        self._all = {*marked, *self._unmarked(data, {self._phrase(item) for item in (*marked, *also)})}
        self._labels: dict[Phrase, Counter[int]] = defaultdict(Counter)
        self._in_document: Counter[tuple[Phrase, int, int]] = Counter()
        for mention in self._all:
            self._labels[self._phrase(mention)][mention.label] += 1
            self._in_document[self._phrase(mention), mention.label, self._document[mention.first]] += 1

    def _phrase(self, mention: TokenMention) -> Phrase:
        return tuple(self._words[mention.first : mention.stop])

    def _unmarked(self, data: LabelledText, phrases: set[Phrase]) -> Iterator[TokenMention]:
        """The occurrences of the phrases within a labelled sentence that touch no span."""
        text, lengths = data.text, defaultdict(set)
        for phrase in phrases:
            if 0 < len(phrase) <= _LONGEST:
                lengths[phrase[0]].add(len(phrase))
        free = data.read[text.sentence]
        free[data.spans.tagged()[1]] = False
        free_before, ends = np.append(0, np.cumsum(free)).tolist(), text.bounds[text.sentence + 1].tolist()
        for first in np.flatnonzero(free).tolist():
            for length in lengths.get(self._words[first], ()):
                stop = first + length
                fits = stop <= ends[first] and free_before[stop] - free_before[first] == length
                if fits and tuple(self._words[first:stop]) in phrases:
                    yield TokenMention(first, stop, UNMARKED)

    def elsewhere(self, mention: TokenMention) -> Uses:
        """How often the mention's phrase has the mention's label, not counting the mention itself."""
        phrase, own = self._phrase(mention), mention in self._all
        return Uses(
            self._in_document[phrase, mention.label, self._document[mention.first]] - own,
            self._labels.get(phrase, Counter())[mention.label] - own,
        )

    def inconsistent(self, before: int) -> Iterator[tuple[TokenMention, int]]:
        """Each mention before token `before` whose phrase more often has another label, with that label."""
        for mention in sorted(item for item in self._all if item.first < before):
            labels = self._labels[self._phrase(mention)]
            for label in sorted(labels.keys() - {mention.label}):
                own, other = self.elsewhere(mention), self.elsewhere(mention._replace(label=label))
                if other.in_document > own.in_document or other.in_all > own.in_all:
                    yield mention, label
