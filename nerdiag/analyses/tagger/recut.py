"""The words and sentences that models read. They follow from the text and spans, whatever a file declared."""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
import regex

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.segments import Segments
from nerdiag.corpus.tokenizer import UNSPACED_SCRIPTS, split_sentences, tokenize

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"
# Marks that belong to a word. In pieces, a date or an abbreviation would crowd out a word's context.
_JOINS_BOTH = regex.compile(rf"(?V1)[-.&](?<={_LETTER}.)(?={_LETTER})|[,:/](?<=\d.)(?=\d)")
_JOINS_LEFT = regex.compile(rf"(?V1)\.(?<={_LETTER}\.)(?!\.)")
_JOINS_RIGHT = regex.compile(r"['’](?=(?i:s|t|d|m|ll|re|ve)\b)|([-.])(?=\1)|[.+](?<!\S.)(?=\d)")
_LINE_END = regex.compile("\n")
# Anything shorter, such as a list's number or a closing quote, stays with its neighbour in the line.
_SHORTEST_SENTENCE = 4


@dataclass(frozen=True, eq=False, repr=False)
class _Recut(Corpus):
    cuts: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))

    @cached_property
    def tokens(self) -> Segments:
        text, (row, start, end) = self.text, self.spans.pieces
        shift = self.offsets[self.spans.doc[row]]
        cuts = np.concatenate((start + shift, end + shift, self.cuts, self._coverage_edges))
        start, end = tokenize(text, cuts).T
        both, left, right = (_places(marks, text) for marks in (_JOINS_BOTH, _JOINS_LEFT, _JOINS_RIGHT))
        # `joined[i]` says that no token starts or ends just before character i.
        joined = np.zeros(len(text) + 1, dtype=np.bool_)
        joined[np.concatenate((both, both + 1, left[~np.isin(left + 1, self.sentences.end)], right + 1))] = (
            True
        )
        joined[np.concatenate((cuts, self.sentences.start))] = False
        return Segments(start[~joined[start]], end[~joined[end]], self.offsets)

    @cached_property
    def sentences(self) -> Segments:
        """The splitter's, which also end where a document does, or the text that someone read."""
        start, end = self.span_edges
        breaks = np.concatenate((self.offsets, self._coverage_edges))
        start, end = split_sentences(self.text, start, end, breaks).T
        stops, short = np.union1d(breaks, _places(_LINE_END, self.text)), end - start < _SHORTEST_SENTENCE
        same_line = stops.searchsorted(end[:-1]) == stops.searchsorted(start[1:], side="right")
        joined = np.flatnonzero(same_line & (short[:-1] | short[1:]))
        return Segments(np.delete(start, joined + 1), np.delete(end, joined), self.offsets)

    @property
    def _coverage_edges(self) -> Ints:
        shift = self.offsets[self.coverage.doc]
        return np.unique(np.concatenate((self.coverage.start + shift, self.coverage.end + shift)))


def _places(marks: regex.Pattern[str], text: str) -> Ints:
    return np.array([found.start() for found in marks.finditer(text)], dtype=np.int64)


def recut(corpus: Corpus, cuts: Ints | None = None) -> Corpus:
    """The corpus with the models' `tokens` and `sentences`. Tokens also part at `cuts`, in `Corpus.text`."""
    own = {one.name: getattr(corpus, one.name) for one in fields(Corpus)}
    return _Recut(**own) if cuts is None else _Recut(**own, cuts=cuts)
