"""Held-out sentences that resemble one of an earlier split, and which of them are copies of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.audit.tables.context import is_character
from nerdiag.analyses.audit.tables.sentences import SHORTEST_NEAR_DUPLICATE, Sentences
from nerdiag.analyses.audit.tables.stock_lines import sentences_with_string, stock_lines
from nerdiag.corpus.arrays import Mask, group_bounds, run_starts

# A name is rare if it stands in this many different sentences or fewer, the two alike ones included.
_RARE = 4
# In words. Without a rare name, shorter sentences are alike by chance.
_LONG = 10
# A line-up has this many names or more, and they are most of its words.
_LINE_UP = 5
# An updated story corrects a number or two. Another day's table has other ones throughout.
_OTHER_NUMBERS = 3
_MOST_COMPARED = 20


class NearLeak(NamedTuple):
    """A `sentence` of `split` and the `earlier` one most like it. A `real` one is no mere template."""

    sentence: int
    split: str
    earlier: int
    real: bool


def near_leaks(sentences: Sentences, splits: Mapping[str, Mask]) -> list[NearLeak]:
    """The longest first. Rows of a table and sentences with no span lift no score, and are passed over."""
    words, text, family = sentences.words, sentences.text, sentences.family
    scored = (np.bincount(words.span_sentence, minlength=len(text)) > 0) & (
        sentences.worded >= SHORTEST_NEAR_DUPLICATE
    )
    earlier, asked = np.zeros(len(text), dtype=np.bool_), np.zeros(len(text), dtype=np.bool_)
    found: list[tuple[int, str, list[int]]] = []
    for name, docs in splits.items():
        own = docs[words.corpus.sentences.doc]
        alike = own & scored & np.isin(family, family[earlier]) & ~np.isin(text, text[earlier])
        kin: dict[int, dict[int, int]] = defaultdict(dict)
        for row in np.flatnonzero(earlier & np.isin(family, family[alike])).tolist():
            if len(kin[family[row]]) < _MOST_COMPARED:
                kin[family[row]].setdefault(text[row], row)
        found += [(row, name, [*kin[family[row]].values()]) for row in np.flatnonzero(alike).tolist()]
        earlier |= own
        asked |= alike
    if not found:
        return []
    judge, stock, leaks = _Judge(sentences), stock_lines(sentences, asked), []
    for row, name, others in sorted(found, key=lambda one: -sentences.worded[one[0]]):
        other = judge.closest(row, others)
        leaks.append(NearLeak(row, name, other, not stock[row] and judge.is_copy(row, other)))
    return leaks


class _Judge:
    def __init__(self, sentences: Sentences) -> None:
        self.words = words = sentences.words
        self.lower, self.holders = words.lowered[0][words.form], sentences_with_string(sentences)
        self.bounds = group_bounds(words.span_sentence, len(sentences.text))
        has_letter = np.array([any(map(str.isalpha, form)) for form in words.forms], dtype=np.bool_)
        characters = words.in_each_sentence(is_character(words))
        # A word of a script without spaces has about two characters.
        self.length = sentences.worded - characters / 2
        doc = words.corpus.sentences.doc
        self.headline = run_starts(doc) & (np.bincount(doc)[doc] > 1) & (self.length < _LONG)
        self.in_names = words.in_each_sentence(
            has_letter[words.form] & words.marked()
        ) / sentences.worded.clip(1)

    def closest(self, row: int, others: list[int]) -> int:
        own = self._forms(row)
        return min(others, key=lambda other: len(own ^ self._forms(other)))

    def is_copy(self, row: int, other: int) -> bool:
        """Whether the two tell of the same things, and are not one frame with other names or numbers."""
        own, theirs = self._forms(row), self._forms(other)
        names = self._names(row)
        shared = [holders for name, holders in names if name <= theirs]
        swapped = len(shared) < len(names) and any(not name <= own for name, _ in self._names(other))
        line_up = len(names) >= _LINE_UP and self.in_names[row] > 2 / 3
        if not shared or swapped or line_up or self.length[row] < SHORTEST_NEAR_DUPLICATE:
            return False
        ours, others = self._numbers(row), self._numbers(other)
        renumbered = min((ours - others).total(), (others - ours).total())
        if renumbered >= _OTHER_NUMBERS or (self.headline[row] and self.headline[other]):
            return False
        rare, long = min(shared) <= _RARE, bool(self.length[row] >= _LONG)
        return rare and long if renumbered else rare or long

    def _numbers(self, row: int) -> Counter[str]:
        """Digits in a row are one number, since some sources make a token of each."""
        first, stop = self.words.sentence_range
        forms = (self.words.forms[form] for form in self.words.form[first[row] : stop[row]].tolist())
        runs = groupby(forms, key=lambda form: form[:1].isdigit())
        return Counter("".join(run) for is_number, run in runs if is_number)

    def _forms(self, row: int) -> set[int]:
        first, stop = self.words.sentence_range
        return set(self.lower[first[row] : stop[row]].tolist())

    def _names(self, row: int) -> list[tuple[set[int], int]]:
        """Each span's words, and how many different sentences mark them."""
        first, stop = self.words.span_range
        return [
            (set(self.lower[first[span] : stop[span]].tolist()), int(self.holders[span]))
            for span in range(self.bounds[row], self.bounds[row + 1])
        ]
