"""Held-out sentences that an earlier split has too, and which of them would lift a score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import regex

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
_FINAL_STOP = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\s\p{Pe}\p{Pi}\p{Pf}\"']*$")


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
        real &= ~_credits(sentences, real, real & ~mostly & (sentences.worded < _HEADLINE))
        for own in (docs[doc] for docs in splits.values()):
            stock = np.flatnonzero(own & scored & ~real & ~copied)
            once = stock[np.unique(text[stock], return_index=True)[1]]
            if spans[once].sum() >= _MOST_IN_STOCK_LINES * spans[own].sum():
                real |= own & scored
        return cls(source, spans, real | copied, copied)


def _credits(sentences: Sentences, real: Mask, short: Mask) -> Mask:
    """Those of the `short` repeats that are credits, signatures or pieces of a wrapped line.

    They have no final stop, in data whose sentences mostly do, and stand among other text each time.
    """
    if not short.any():
        return short
    corpus, text = sentences.words.corpus, sentences.text
    doc, edges = corpus.sentences.doc, (corpus.sentences.start.tolist(), corpus.sentences.end.tolist())
    stopped = np.array([bool(_FINAL_STOP.match(corpus.text[a:b])) for a, b in zip(*edges, strict=True)])
    if stopped[sentences.worded >= SHORTEST_NEAR_DUPLICATE].mean() <= 0.5:
        return np.zeros_like(short)
    together = real[:-1] & real[1:] & (doc[:-1] == doc[1:])
    in_a_passage = np.append(together, False) | np.append(False, together)
    ever_alone = np.bincount(text[np.bincount(doc)[doc] == 1], minlength=len(text))[text] > 0
    found: Mask = short & ~stopped & ~in_a_passage & ~ever_alone
    return found
