"""Sentences that repeat each other, exactly or nearly, found in near-linear time."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nerdiag.corpus.arrays import Floats, Ints, connected, expand_ranges, group_bounds, run_starts, sort_order
from nerdiag.corpus.words import Words, numbered

SHORTEST_NEAR_DUPLICATE = 6
"""In tokens. Shorter sentences, such as datelines, resemble each other by chance."""

# MinHash in 20 bands of 3 makes two sentences with a similarity of 0.7 meet with probability 0.9998.
_BANDS, _ROWS = 20, 3
_SENTENCES_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Sentences:
    words: Words
    similarity: float

    @cached_property
    def text(self) -> Ints:
        """A number shared by the sentences with the same tokens, case and all."""
        form, edges = self.words.form.astype(np.int32), (edge.tolist() for edge in self.words.sentence_range)
        return numbered(form[first:stop].tobytes() for first, stop in zip(*edges, strict=True))[0]

    @cached_property
    def instance(self) -> Ints:
        """A number shared by the sentences with the same tokens and the same spans on them."""
        words, (row, token) = self.words, self.words.span_tokens
        sentence = words.span_sentence[row]
        position = token - words.sentence_range[0][sentence]
        tags = np.column_stack((position, words.corpus.spans.label[row], run_starts(row))).astype(np.int32)
        bounds = pairwise(group_bounds(sentence, len(self.text)).tolist())
        return numbered(
            (text, tags[a:b].tobytes()) for text, (a, b) in zip(self.text.tolist(), bounds, strict=True)
        )[0]

    @cached_property
    def worded(self) -> Ints:
        """How many of each sentence's tokens have a letter."""
        has_letter = np.array([any(map(str.isalpha, form)) for form in self.words.forms], dtype=np.bool_)
        return self.words.in_each_sentence(has_letter[self.words.form])

    @cached_property
    def original(self) -> Ints:
        """For each value of `text`, the first sentence that has it."""
        return np.unique(self.text, return_index=True)[1]

    @cached_property
    def near_pairs(self) -> list[tuple[int, int]]:
        """Values of `text` that differ, but whose lower-cased word pairs are mostly the same.

        Within a MinHash bucket each sentence is compared with the one before it, which links a cluster
        without trying all its pairs.
        """
        texts = np.flatnonzero(self.words.sentence_length[self.original] >= SHORTEST_NEAR_DUPLICATE)
        if len(texts) < 2:
            return []
        chunks = [
            texts[first : first + _SENTENCES_AT_ONCE] for first in range(0, len(texts), _SENTENCES_AT_ONCE)
        ]
        bands = np.concatenate([self._bands(chunk) for chunk in chunks], axis=1)
        found = []
        for band in bands:
            order = np.argsort(band, kind="stable")
            same = np.flatnonzero(band[order][1:] == band[order][:-1])
            found.append(order[same] * len(texts) + order[same + 1])
        a, b = np.divmod(np.unique(np.concatenate(found)), len(texts))
        pairs = np.column_stack((texts[a], texts[b]))
        batches = np.split(pairs, range(_SENTENCES_AT_ONCE, len(pairs), _SENTENCES_AT_ONCE))
        alike = np.concatenate([self._jaccard(batch) for batch in batches]) >= self.similarity
        return [(first, second) for first, second in pairs[alike].tolist()]

    @cached_property
    def family(self) -> Ints:
        """A number shared by the sentences that a chain of exact and near duplicates connects."""
        a, b = np.array(self.near_pairs, dtype=np.int64).reshape(-1, 2).T
        return connected(a, b, len(self.original))[self.text]

    def _word_pairs(self, texts: Ints) -> tuple[Ints, Ints]:
        """Every two neighbouring words, as (index of their text, a number for the two in lower case)."""
        first, stop = (edge[self.original[texts]] for edge in self.words.sentence_range)
        owner, token = expand_ranges(first, stop - 1)
        lower, form = self.words.lowered[0], self.words.form
        return owner, lower[form[token]] * len(lower) + lower[form[token + 1]] + 1

    def _bands(self, texts: Ints) -> NDArray[np.uint64]:
        """The MinHash signatures, as bands × texts. Texts with an equal key in any band are compared."""
        owner, numbers = self._word_pairs(texts)
        pairs = numbers.astype(np.uint64)
        pairs *= np.uint64(0x9E3779B97F4A7C15)
        pairs ^= pairs >> np.uint64(29)
        starts = np.flatnonzero(run_starts(owner))
        # Each odd factor permutes the 64-bit numbers, and so is one hash function.
        factors = np.random.default_rng(0).integers(2**63, size=(_BANDS, _ROWS), dtype=np.uint64) * 2 + 1
        least = [[np.minimum.reduceat(pairs * factor, starts) for factor in band] for band in factors]
        keys: NDArray[np.uint64] = np.bitwise_xor.reduce(np.array(least), axis=1)
        return keys

    def _jaccard(self, pairs: Ints) -> Floats:
        """For each two texts, the share of their distinct word pairs that both have."""
        owner, number = self._word_pairs(pairs.ravel())
        order = sort_order(owner // 2, number)
        owner, number = owner[order], number[order]
        # Pair p has the owners 2p and 2p + 1. The intersection is the sum of their sizes less the union.
        own, either = run_starts(owner, number), run_starts(owner // 2, number)
        total, union = (np.bincount(owner[rows] // 2, minlength=len(pairs)) for rows in (own, either))
        return (total - union) / union
