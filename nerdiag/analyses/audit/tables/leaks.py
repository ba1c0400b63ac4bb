"""Held-out sentences that an earlier split has too, and which of them would lift a score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.audit.tables.sentences import SHORTEST_NEAR_DUPLICATE, Sentences
from nerdiag.analyses.audit.tables.stock_lines import stock_lines
from nerdiag.corpus.arrays import Ints, Mask, run_starts, sums, unique

NOWHERE = -1
# A line that stands in this many earlier documents is a formula of the genre.
_FORMULA = 4
# In words. A longer first sentence is a lead, which is written for one story.
_HEADLINE = 10
# Datelines and headings are no longer harmless once they hold this share of a split's spans.
_MOST_IN_STOCK_LINES = 0.05


@dataclass(frozen=True, eq=False)
class Leaks:
    """By sentence: the first earlier split that has it, or NOWHERE, and its number of `spans`.

    A `real` leak has spans, and is no stock line such as a dateline, a sign-off or a row of a table.
    `copied` ones are those of a document with several real ones that is mostly a copy.
    """

    source: Ints
    spans: Ints
    real: Mask
    copied: Mask

    @classmethod
    def of(cls, sentences: Sentences, splits: Mapping[str, Mask]) -> "Leaks":
        words, text = sentences.words, sentences.text
        doc, documents = words.corpus.sentences.doc, len(words.corpus.documents)
        source, homes = np.full(len(text), NOWHERE), np.zeros(len(text), dtype=np.int64)
        holders, first_split = np.zeros(len(text), dtype=np.int64), np.full(len(text), NOWHERE)
        for number, docs in enumerate(splits.values()):
            rows = np.flatnonzero(docs[doc])
            source[rows], homes[rows] = first_split[text[rows]], holders[text[rows]]
            first_split[text[rows[source[rows] == NOWHERE]]] = number
            holders += np.bincount(
                unique(text[rows] * documents + doc[rows]) // documents, minlength=len(text)
            )
        spans = np.bincount(words.span_sentence, minlength=len(text))
        scored, length = (source != NOWHERE) & (spans > 0) & (sentences.worded > 0), words.sentence_length
        mostly = (2 * sums(doc, length * (source != NOWHERE), documents) > sums(doc, length, documents))[doc]
        real = scored & (sentences.worded >= SHORTEST_NEAR_DUPLICATE) & (mostly | (homes < _FORMULA))
        copied = scored & mostly & (sums(doc, real, documents)[doc] > 1)
        real &= ~stock_lines(sentences, real)
        # A headline recurs over other stories: each copy opens a document that goes on.
        opens = run_starts(doc) & (np.bincount(doc)[doc] > 1)
        always = np.bincount(text[~opens], minlength=len(text))[text] == 0
        real &= ~(always & ~mostly & (sentences.worded < _HEADLINE))
        for own in (docs[doc] for docs in splits.values()):
            stock = np.flatnonzero(own & scored & ~real & ~copied)
            once = stock[np.unique(text[stock], return_index=True)[1]]
            if spans[once].sum() >= _MOST_IN_STOCK_LINES * spans[own].sum():
                real |= own & scored
        return cls(source, spans, real | copied, copied)
