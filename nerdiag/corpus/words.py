"""A corpus's tokens as numbers, and its spans and sentences as ranges of tokens."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, expand_ranges
from nerdiag.corpus.corpus import Corpus

H = TypeVar("H", bound=Hashable)

# Only this many tokens exist as Python strings at one time.
_CHUNK = 100_000


def numbered(values: Iterable[H], codes: dict[H, int] | None = None) -> tuple[Ints, list[H]]:
    """Equal values get equal numbers, in order of first appearance. Also returns the distinct values."""
    codes = {} if codes is None else codes
    return np.array([codes.setdefault(value, len(codes)) for value in values], dtype=np.int64), list(codes)


@dataclass(frozen=True, eq=False)
class Words:
    """The vocabulary of a corpus. `form[t]` indexes `forms` for each row t of `corpus.tokens`."""

    corpus: Corpus
    form: Ints
    forms: list[str]

    @classmethod
    def of(cls, corpus: Corpus) -> "Words":
        text, tokens = corpus.text, corpus.tokens
        codes: dict[str, int] = {}
        form = np.empty(len(tokens), dtype=np.int64)
        for first in range(0, len(tokens), _CHUNK):
            rows = slice(first, first + _CHUNK)
            edges = zip(tokens.start[rows].tolist(), tokens.end[rows].tolist(), strict=True)
            form[rows] = numbered((text[start:end] for start, end in edges), codes)[0]
        return cls(corpus, form, list(codes))

    @cached_property
    def lowered(self) -> tuple[Ints, list[str]]:
        """For each of `forms`, its index among the distinct lower-cased forms, and those."""
        return numbered(form.lower() for form in self.forms)

    @cached_property
    def span_range(self) -> tuple[Ints, Ints]:
        """The tokens `[first, stop)` from each span's first to its last."""
        return self.corpus.tokens.touched(*self.corpus.span_edges)

    @cached_property
    def span_tokens(self) -> tuple[Ints, Ints]:
        """Every (span row, token) in which the token is part of the span, by row."""
        spans = self.corpus.spans
        row, start, end = spans.pieces
        shift = self.corpus.offsets[spans.doc[row]]
        piece, token = expand_ranges(*self.corpus.tokens.touched(start + shift, end + shift))
        return row[piece], token

    @cached_property
    def span_length(self) -> Ints:
        """The number of tokens in each span."""
        return np.bincount(self.span_tokens[0], minlength=len(self.corpus.spans))

    @cached_property
    def span_sentence(self) -> Ints:
        """The sentence in which each span starts."""
        return self.corpus.sentences.holding(self.corpus.span_edges[0])

    @cached_property
    def sentence_range(self) -> tuple[Ints, Ints]:
        """The tokens `[first, stop)` of each sentence."""
        tokens, sentences = self.corpus.tokens, self.corpus.sentences
        return tokens.start.searchsorted(sentences.start), tokens.start.searchsorted(sentences.end)

    @cached_property
    def sentence_length(self) -> Ints:
        return self.sentence_range[1] - self.sentence_range[0]

    def in_each_sentence(self, chosen: Mask) -> Ints:
        """How many of the chosen tokens each sentence has."""
        positions = np.flatnonzero(chosen)
        return positions.searchsorted(self.sentence_range[1]) - positions.searchsorted(self.sentence_range[0])

    @cached_property
    def annotated(self) -> Mask:
        """Whether each token is part of a span or of an event's trigger."""
        corpus, inside = self.corpus, self.marked()
        pieces = [
            (doc, *edges)
            for (doc, _), own in corpus.triggers.items()
            for one in own
            for edges in one.fragments
        ]
        doc, start, end = np.array(pieces, dtype=np.int64).reshape(-1, 3).T
        shift = corpus.offsets[doc]
        inside[expand_ranges(*corpus.tokens.touched(start + shift, end + shift))[1]] = True
        return inside

    def marked(self, rows: Mask | None = None) -> Mask:
        """Whether each token is part of a span, or of one of these rows."""
        row, token = self.span_tokens
        inside = np.zeros(len(self.form), dtype=np.bool_)
        inside[token if rows is None else token[rows[row]]] = True
        return inside
