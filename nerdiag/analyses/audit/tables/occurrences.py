"""Where the strings that a layer marks also stand with no span on them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, among, run_starts, sort_order
from nerdiag.corpus.span_table import CONTIGUOUS
from nerdiag.corpus.words import Words

# Unmarked occurrences are sought for strings of up to this many tokens.
_LONGEST = 8
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NO_STRING = -1


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Every bare occurrence, in text order. `marked`, `bare` and the usual `label` are by string.

    These stay columns, since one stray span on "the" gives every other "the" a row.
    """

    words: Words
    strings: list[str]
    start: Ints
    end: Ints
    string: Ints
    marked_in_document: Mask
    marked: Ints
    bare: Ints
    label: Ints

    @classmethod
    def of(cls, words: Words, string_of_span: Ints, strings: list[str], blank: Mask) -> "Occurrences":
        """Longest matches first; those that overlap, or lie in unread or `blank` text, are left out."""
        corpus, size = words.corpus, len(strings)
        codes = {string: code for code, string in enumerate(strings) if any(map(str.isalnum, string))}
        first, length, string = longest_matches(words, codes)
        start, end = corpus.tokens.start[first], corpus.tokens.end[first + length - 1]
        doc = corpus.tokens.doc[first]
        read, _ = corpus.coverage.covering(doc, start - corpus.offsets[doc], end - corpus.offsets[doc])
        read = read[~blank[corpus.sentences.holding(start[read])]]
        start, end, doc, string = start[read], end[read], doc[read], string[read]
        marked, bare = (np.bincount(column, minlength=size) for column in (string_of_span, string))
        in_document = among(doc * size + string, corpus.spans.doc * size + string_of_span)
        label = _usual_labels(string_of_span, corpus.spans.label, len(corpus.labels))
        return cls(words, strings, start, end, string, in_document, marked, bare, label)


def _usual_labels(string: Ints, label: Ints, labels: int) -> Ints:
    """Each string's most common label, and of equally common ones the first to appear."""
    _, first, times = np.unique(string * labels + label, return_index=True, return_counts=True)
    rows = first[sort_order(string[first], -times, first)]
    return label[rows[run_starts(string[rows])]]


def longest_matches(words: Words, codes: Mapping[str, int]) -> tuple[Ints, Ints, Ints]:
    """(first token, tokens, string) of matches that do not overlap. Of equally long ones the later wins."""
    text, tokens = words.corpus.text, words.corpus.tokens
    string, length = np.full(len(tokens), _NO_STRING), np.zeros(len(tokens), dtype=np.int8)
    taken = np.zeros(len(tokens), dtype=np.bool_)
    single, *longer = _token_matches(words)
    for size, at in reversed(list(enumerate(longer, 2))):
        at = at[~np.logical_or.reduce([taken[at + step] for step in range(size)])][::-1].copy()
        limit, found = len(tokens), np.full(len(at), _NO_STRING)
        places = zip(at.data, tokens.start[at].data, tokens.end[at + size - 1].data, strict=True)
        for index, (first, start, end) in enumerate(places):
            if first + size <= limit and (code := codes.get(text[start:end])) is not None:
                limit, found[index] = first, code
        string[at], at = found, at[found != _NO_STRING]
        length[at] = size
        for step in range(size):
            taken[at + step] = True
    single = single[~taken[single]]
    of_form = np.array([codes.get(form, _NO_STRING) for form in words.forms], dtype=np.int64)
    string[single], length[single] = of_form[words.form[single]], 1
    kept = np.flatnonzero(string != _NO_STRING)
    return kept, length[kept].astype(np.int64), string[kept]


def _token_matches(words: Words) -> list[Ints]:
    """For each length from 1, the first tokens of the unmarked runs that hash like some span's tokens.

    Rolling hashes of the runs (`hashes`) and the spans (`wanted`) grow by a token in each pass, and a run is
    dropped once it begins no span. The caller checks the text itself.
    """
    first, stop = words.span_range
    form, free = words.form.view(np.uint64), np.append(~words.annotated, False)
    whole = (words.corpus.spans.shape == CONTIGUOUS) & (stop > first)
    first, length = first[whole], (stop - first)[whole]
    opens = np.bincount(words.form[first], minlength=len(words.forms)) > 0
    at = np.flatnonzero(free[:-1] & opens[words.form])
    hashes, wanted = np.ones(len(at), dtype=np.uint64), np.ones(len(first), dtype=np.uint64)
    matches = []
    for size in range(1, _LONGEST + 1):
        first, length, wanted = first[length >= size], length[length >= size], wanted[length >= size]
        wanted = wanted * _MULTIPLIER + form[first + size - 1]
        at, hashes = at[free[at + size - 1]], hashes[free[at + size - 1]]
        hashes = hashes * _MULTIPLIER + form[at + size - 1]
        matches.append(at[among(hashes, wanted[length == size])])
        going_on = among(hashes, wanted[length > size])
        at, hashes = at[going_on], hashes[going_on]
    return matches
