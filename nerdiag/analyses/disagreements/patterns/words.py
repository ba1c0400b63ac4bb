"""The corpus text as numbered words, and a search for phrases at given places."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from nerdiag.analyses.disagreements.mentions import Mentions
from nerdiag.analyses.disagreements.wordforms import LINE_EDGE, fold
from nerdiag.corpus.arrays import Ints, Mask, expand_ranges
from nerdiag.corpus.tokenizer import code_points, tokenize

# In characters. `WordIndex.find` builds an array that is as wide as the longest phrase.
LONGEST_PHRASE = 32
NO_CODE = -1


def encode(values: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct values, sorted, and the position of each given value among them."""
    seen: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(seen.__getitem__, values), dtype=np.int64)
    distinct = sorted(seen)
    return distinct, np.argsort(np.array([seen[value] for value in distinct], dtype=np.int64))[codes]


def slices(text: str, start: Ints, end: Ints) -> Iterable[str]:
    return (text[a:b] for a, b in zip(start.data, end.data, strict=True))


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Words as the tokenizer finds them, whatever the spans. `form` indexes the case-sensitive `vocabulary`.

    An empty word stands at each end of the text, so that every word has two neighbours.
    """

    mentions: Mentions
    text: str
    start: Ints
    end: Ints
    line: Ints
    form: Ints
    vocabulary: list[str]

    @classmethod
    def of(cls, mentions: Mentions) -> "WordIndex":
        text = mentions.sites.corpus.text
        start, end = np.concatenate(([[0, 0]], tokenize(text), [[len(text), len(text)]])).T.copy()
        line = np.flatnonzero(code_points(text) == ord("\n")).searchsorted(start)
        line[0] = -1
        vocabulary, form = encode(slices(text, start, end))
        return cls(mentions, text, start, end, line, form, vocabulary)

    def touched(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """The words `[first, stop)` that share a character with each range."""
        return self.end.searchsorted(start, side="right"), self.start.searchsorted(end)

    @cached_property
    def folded(self) -> tuple[list[str], Ints]:
        """The distinct words in lower case, LINE_EDGE first, and the code of each word of the text."""
        values, codes = encode(map(fold, self.vocabulary))
        return values, codes[self.form]

    def times(self, word: str) -> int:
        """How often a word in lower case stands in the text, in any case."""
        values = self.folded[0]
        code = bisect_left(values, word)
        return int(self._times[code]) if values[code : code + 1] == [word] else 0

    @cached_property
    def _times(self) -> Ints:
        return np.bincount(self.folded[1])

    def is_acronym(self, word: str) -> bool:
        """Whether a word in lower case is always written in capitals, and also beside words that are not."""
        return word in self._acronyms

    @cached_property
    def _acronyms(self) -> set[str]:
        values, codes = self.folded
        capitals = np.array([len(word) > 1 and word.isupper() for word in self.vocabulary])[self.form]
        lower = np.array([word.islower() for word in self.vocabulary])[self.form]
        # A heading or a dateline has no word in lower case on its line.
        in_prose = np.isin(self.line, self.line[lower])
        return {values[code] for code in np.setdiff1d(codes[capitals & in_prose], codes[~capitals]).tolist()}

    def neighbour(self, word: Ints, step: int) -> Ints:
        """The folded code of the word before (-1) or after (1) each word, on the same line."""
        values, codes = self.folded
        other = np.clip(word + step, 0, len(codes) - 1)
        return np.where(self.line[other] == self.line[word], codes[other], values.index(LINE_EDGE))

    @cached_property
    def unmarked(self) -> Ints:
        """The words of shared documents that nobody marked."""
        corpus = self.mentions.sites.corpus
        first, stop = self.touched(*corpus.span_edges)
        size = len(self.form)
        depth = np.cumsum(np.bincount(first, minlength=size) - np.bincount(stop, minlength=size))
        shared = np.bincount(corpus.coverage.assignments[0], minlength=len(corpus.offsets)) > 1
        doc = corpus.offsets.searchsorted(self.start, side="right") - 1
        return np.flatnonzero((depth == 0) & shared[doc] & (self.end > self.start))

    def inside_word(self, position: Ints) -> Mask:
        word = np.minimum(self.end.searchsorted(position, side="right"), len(self.end) - 1)
        return self.start[word] < position

    def skip_space(self, position: Ints, step: int) -> Ints:
        """Each position, moved forwards (1) or backwards (-1) over any whitespace."""
        if step > 0:
            word = np.minimum(self.end.searchsorted(position, side="right"), len(self.end) - 1)
            return np.maximum(position, self.start[word])
        return np.minimum(position, self.end[np.maximum(self.start.searchsorted(position) - 1, 0)])

    def find(self, phrases: list[str], position: Ints, step: int) -> tuple[Ints, Ints, Ints]:
        """Where folded phrases start (step 1) or end (step -1) at the positions.

        Gives (index of the position, index of the phrase, the phrase's other end). Sorting the text that
        follows each position makes every phrase one range, so the cost hardly grows with their number.
        """
        width = max(map(len, phrases), default=1)
        codes, table = self._characters
        # Positions × width: the folded characters from each position on, viewed as one string for each row.
        window = np.empty((len(position), width), dtype=np.uint32)
        for offset in range(width):
            window[:, offset] = table[codes.take(position + step * offset + min(step, 0), mode="clip")]
        following = window.view(f"U{width}").ravel()
        order = np.argsort(following, kind="stable")
        sought = [phrase[::step] for phrase in phrases]
        following = following[order]
        first = following.searchsorted(np.array(sought, dtype=following.dtype))
        last = np.array([phrase.ljust(width, chr(0x10FFFF)) for phrase in sought], dtype=following.dtype)
        phrase, found = expand_ranges(first, following.searchsorted(last, side="right"))
        far = position[order[found]] + step * np.array(list(map(len, phrases)), dtype=np.int64)[phrase]
        return order[found], phrase, far

    @cached_property
    def _characters(self) -> tuple["np.ndarray[tuple[int, ...], np.dtype[np.uint32]]", Ints]:
        """The text's code points, and what each one folds to."""
        codes = code_points(self.text)
        table = np.full(int(codes.max()) + 1, ord(" "))
        for character in {character for word in self.vocabulary for character in word}:
            table[ord(character)] = ord(fold(character)[:1] or " ")
        return codes, table
