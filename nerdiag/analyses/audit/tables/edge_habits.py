"""How each label treats a word at the edge of its spans."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from nerdiag.analyses.audit.tables.context import NOTHING, is_character, neighbour
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.words import Words

# Particles follow any word, and form none with it.
_PARTICLE = regex.compile(r"\p{Hiragana}")


@dataclass(frozen=True, eq=False)
class EdgeHabits:
    """A `step` is -1 for the left edge of a span, and 1 for the right."""

    words: Words
    string: Ints

    def of_neighbour(self, row: int, step: int) -> tuple[int, int]:
        """How many other strings of its label take in the word beside a span, and how many do not.

        The span's own string and its longer form must both be marked somewhere. Neither counts.
        """
        word, taken, left_out = self._sides[step]
        key = int(self.words.corpus.spans.label[row]), int(word[row])
        return max(taken[key] - 1, 0), max(left_out[key] - 1, 0)

    def begins_another_word(self, row: int, step: int, long: list[int]) -> bool:
        """Whether the character beside a span may form a word with the one beyond, as 市 does in 札幌市長.

        It does not if spans often end between the two, or if one of the `long` spans, which take it in,
        stands beside that one too.
        """
        words, edge = self.words, self._edges[step]
        extra, beyond = edge[row] + step, edge[row] + 2 * step
        if not (0 <= beyond < len(words.form) and self._characters[extra] and self._characters[beyond]):
            return False
        pair = words.form[min(extra, beyond)] * len(words.forms) + words.form[max(extra, beyond)]
        uses, parted = (np.ptp(pairs.searchsorted([pair, pair + 1])) for pairs in self._pairs)
        beside_long = words.form[(edge[long] + step).clip(0, len(words.form) - 1)]
        return bool(
            2 * parted < uses
            and not _PARTICLE.match(words.forms[words.form[beyond]])
            and words.form[beyond] not in beside_long
        )

    def may_modify_a_noun(self, row: int) -> bool:
        """Whether the word before a span may belong to the word after it, as in "the [library] steps".

        It does not if that word also follows a span which opens with the one before.
        """
        words, before, after = self.words, self._edges[-1][row] - 1, self._edges[1][row] + 1
        if after >= words.sentence_range[1][words.span_sentence[row]]:
            return False
        opener, follower = (words.forms[words.form[token]] for token in (before, after))
        return opener.islower() and follower.islower() and (opener, follower) not in self._followers

    @cached_property
    def _followers(self) -> set[tuple[str, str]]:
        """Each span's first word in lower case, with the word after the span."""
        words = self.words
        rows = (words.span_length > 1) & (words.span_range[1] < len(words.form))
        pairs = zip(*(words.form[edge[rows]].tolist() for edge in words.span_range), strict=True)
        return {(words.forms[first].lower(), words.forms[after]) for first, after in pairs}

    @cached_property
    def _edges(self) -> dict[int, Ints]:
        return {-1: self.words.span_range[0], 1: self.words.span_range[1] - 1}

    @cached_property
    def _characters(self) -> Mask:
        return is_character(self.words)

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        """Every two characters in a row, and those with a span's edge between them, both sorted."""
        form, both = self.words.form, self._characters[:-1] & self._characters[1:]
        pairs, edge = form[:-1] * len(self.words.forms) + form[1:], np.zeros(len(form) + 1, dtype=np.bool_)
        edge[np.concatenate(self.words.span_range)] = True
        return np.sort(pairs[both]), np.sort(pairs[both & edge[1:-1]])

    @cached_property
    def _sides(self) -> dict[int, tuple[Ints, Counter[tuple[int, int]], Counter[tuple[int, int]]]]:
        """By step: the word beside each span, and by label and word the strings with it and beside it."""
        words, sides = self.words, {}
        for step in (-1, 1):
            edge = self._edges[step].clip(0, len(words.form) - 1)
            beside = (edge + step).clip(0, len(words.form) - 1)
            inner, outer = words.form[edge], words.form[beside]
            bare = ~words.marked()[beside] & (neighbour(words, edge, step) != NOTHING)
            sides[step] = outer, self._strings(inner, words.span_length > 1), self._strings(outer, bare)
        return sides

    def _strings(self, word: Ints, chosen: Mask) -> Counter[tuple[int, int]]:
        columns = self.words.corpus.spans.label, word, self.string
        return Counter(
            one[:2] for one in set(zip(*(column[chosen].tolist() for column in columns), strict=True))
        )
