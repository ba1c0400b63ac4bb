"""Where the strings that a layer marks also stand with no span on them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from nerdiag.checks.dataset import Dataset
from nerdiag.corpus.span_table import CONTIGUOUS

_LONGEST = 8
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class Unmarked:
    """A bare occurrence, as a range of the corpus text, with the string's record over the whole layer."""

    start: int
    end: int
    string: str
    label: str
    marked: int
    bare: int
    marked_in_document: bool

    @property
    def marked_share(self) -> float:
        return self.marked / (self.marked + self.bare)


def unmarked_occurrences(data: Dataset) -> list[Unmarked]:
    """Longest matches first; one that overlaps another, or lies in unread text, is left out."""
    corpus, tokens = data.corpus, data.corpus.tokens
    labels: dict[str, Counter[int]] = defaultdict(Counter)
    documents = set(zip(corpus.span_texts, corpus.spans.doc.tolist(), strict=True))
    for string, label in zip(corpus.span_texts, corpus.spans.label.tolist(), strict=True):
        labels[string][label] += 1
    taken, found = np.zeros(len(tokens), dtype=np.bool_), []
    for first, stop in reversed(_token_matches(data)):
        start, end, doc = int(tokens.start[first]), int(tokens.end[stop - 1]), int(tokens.doc[first])
        string = corpus.text[start:end]
        if string in labels and any(map(str.isalnum, string)) and not taken[first:stop].any():
            taken[first:stop] = True
            found.append((start, end, doc, string))
    starts, ends, docs = np.array([item[:3] for item in found], dtype=np.int64).reshape(-1, 3).T
    read, _ = corpus.coverage.covering(docs, starts - corpus.offsets[docs], ends - corpus.offsets[docs])
    found = sorted(found[index] for index in read.tolist())
    bare = Counter(string for *_, string in found)
    return [
        Unmarked(
            start,
            end,
            string,
            corpus.labels[labels[string].most_common(1)[0][0]],
            labels[string].total(),
            bare[string],
            (string, doc) in documents,
        )
        for start, end, doc, string in found
    ]


def _token_matches(data: Dataset) -> list[tuple[int, int]]:
    """Runs of unmarked tokens that hash like some span's tokens, by rising length."""
    words, (first, stop) = data.words, data.words.span_range
    form, free = words.form.view(np.uint64), np.append(~words.marked(), False)
    whole = (data.corpus.spans.shape == CONTIGUOUS) & (stop > first)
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
        matches += [(start, start + size) for start in at[np.isin(hashes, wanted[length == size])].tolist()]
        going_on = np.isin(hashes, wanted[length > size])
        at, hashes = at[going_on], hashes[going_on]
    return matches
