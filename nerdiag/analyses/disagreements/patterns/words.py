"""The corpus text as numbered words, and a search for phrases at given places."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from nerdiag.analyses.disagreements.mentions import Mentions
from nerdiag.analyses.disagreements.wordforms import LINE_EDGE, fold
from nerdiag.corpus.arrays import Ints, Mask, distinct, find, run_starts
from nerdiag.corpus.letters import Letters
from nerdiag.corpus.tokenizer import code_points, tokenize

# In characters. `WordIndex.find` takes a step for each character of the longest phrase.
LONGEST_PHRASE = 32
NO_CODE = -1


def encode(values: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct values, sorted, and the position of each given value among them."""
    seen: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(seen.__getitem__, values), dtype=np.int64)
    ordered = sorted(seen)
    rank = np.empty(len(seen), dtype=np.int64)
    rank[np.fromiter(map(seen.__getitem__, ordered), dtype=np.int64)] = np.arange(len(seen))
    return ordered, rank[codes]


def encode_ranges(letters: Letters, start: Ints, end: Ints) -> tuple[list[str], Ints]:
    """`encode` for the strings at these ranges."""
    number, strings = letters.numbered(start, end)
    values, codes = encode(strings)
    return values, codes[number]


def slices(text: str, start: Ints, end: Ints) -> Iterable[str]:
    return (text[a:b] for a, b in zip(start.data, end.data, strict=True))


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Words as the tokenizer finds them, whatever the spans. `form` indexes the case-sensitive `vocabulary`.

    An empty word stands at each end of the text, so that every word has two neighbours.
    """

    mentions: Mentions
    text: str
    letters: Letters
    start: Ints
    end: Ints
    line: Ints
    form: Ints
    vocabulary: list[str]

    @classmethod
    def of(cls, mentions: Mentions) -> "WordIndex":
        text = mentions.sites.corpus.text
        tokens, letters = tokenize(text), Letters.of(text)
        start, end = (np.concatenate(([0], edge, [len(text)])) for edge in tokens.T)
        line = np.cumsum(np.bincount(start.searchsorted(letters.places("\n"), "right"), minlength=len(start)))
        line = line[: len(start)]
        line[0] = -1
        vocabulary, form = encode_ranges(letters, start, end)
        return cls(mentions, text, letters, start, end, line, form, vocabulary)

    def touched(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """The words `[first, stop)` that share a character with each range."""
        return self.end.searchsorted(start, side="right"), self.start.searchsorted(end)

    @cached_property
    def folded(self) -> tuple[list[str], Ints]:
        """The distinct words in lower case, LINE_EDGE first, and the code of each word of the text."""
        values, codes = encode(self.folded_vocabulary)
        return values, codes[self.form]

    @cached_property
    def folded_vocabulary(self) -> list[str]:
        return list(map(fold, self.vocabulary))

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
        distinct_rows = run_starts(*corpus.span_edges)
        first, stop = self.touched(*(edge[distinct_rows] for edge in corpus.span_edges))
        size = len(self.form)
        depth = np.cumsum(np.bincount(first, minlength=size) - np.bincount(stop, minlength=size))
        shared = np.bincount(corpus.coverage.assignments[0], minlength=len(corpus.offsets)) > 1
        shared = shared.repeat(np.diff(self.start.searchsorted(corpus.offsets), append=size))
        return np.flatnonzero((depth == 0) & shared & (self.end > self.start))

    @cached_property
    def times_unmarked(self) -> Ints:
        """For each entry of the vocabulary."""
        return np.bincount(self.form[self.unmarked], minlength=len(self.vocabulary))

    def inside_word(self, position: Ints) -> Mask:
        return self._inside.take(position, mode="clip")

    @cached_property
    def _inside(self) -> Mask:
        """Whether each position of the text has part of one word on either side."""
        change = np.zeros(len(self.text) + 2, dtype=np.int8)
        change[self.start[1:-1] + 1] = 1
        change[self.end[1:-1]] -= 1
        return np.cumsum(change, dtype=np.int8).view(np.bool_)

    def skip_space(self, position: Ints, step: int) -> Ints:
        """Each position, moved forwards (1) or backwards (-1) over any whitespace."""
        if step > 0:
            word = np.minimum(self.end.searchsorted(position, side="right"), len(self.end) - 1)
            return np.maximum(position, self.start[word])
        return np.minimum(position, self.end[np.maximum(self.start.searchsorted(position) - 1, 0)])

    def find(
        self, phrases: list[str], position: Ints, step: int, *, whole: bool = False
    ) -> tuple[Ints, Ints, Ints]:
        """Where folded phrases start (step 1) or end (step -1) at the positions, or only `whole` words.

        Gives (index of the position, index of the phrase, the phrase's other end). All positions walk down a
        trie of the phrases together, so the cost hardly grows with their number.
        """
        alphabet, folded = self._folded_letters
        sizes = np.array(list(map(len, phrases)), dtype=np.int64)
        spelling = find(alphabet, code_points("".join(phrase[::step] for phrase in phrases)).astype(np.int64))
        # A letter that the text lacks gets a number that no position has.
        base, first = len(alphabet) + 1, np.cumsum(sizes) - sizes
        spelling %= base
        # The phrases and the positions that are still walking, and the node at which each stands.
        phrase, own = np.arange(len(phrases)), 0 * sizes
        index, node = np.arange(len(position)), 0 * position
        found = [(index[:0], phrase[:0])]
        for depth in range(int(sizes.max(initial=0))):
            phrase, own = phrase[sizes[phrase] > depth], own[sizes[phrase] > depth]
            keys = own * base + spelling[first[phrase] + depth]
            branches, own = distinct(keys, int(keys.max()) + 1)
            letter = folded.take(position[index] + (step * depth + min(step, 0)), mode="clip")
            node = find(branches, node * base + letter)
            going = np.flatnonzero(node >= 0)
            index, node = index[going], node[going]
            ending = np.full(len(branches), NO_CODE)
            ending[own[sizes[phrase] == depth + 1]] = phrase[sizes[phrase] == depth + 1]
            hit = np.flatnonzero((ending != NO_CODE)[node])
            if whole:
                hit = hit[~self.inside_word(position[index[hit]] + step * (depth + 1))]
            found.append((index[hit], ending[node[hit]]))
        index, phrase = (np.concatenate(column) for column in zip(*found, strict=True))
        return index, phrase, position[index] + step * sizes[phrase]

    @cached_property
    def _folded_letters(self) -> tuple[Ints, NDArray[np.unsignedinteger]]:
        """The code points that the text's characters fold to, and the number of each character's."""
        folded = [ord(fold(letter)[:1] or " ") for letter in self.letters.alphabet]
        alphabet, number = np.unique(np.array(folded, dtype=np.int64), return_inverse=True)
        return alphabet, number.astype(self.letters.codes.dtype)[self.letters.codes]
