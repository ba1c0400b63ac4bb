"""Identical sentences with different spans."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.messages import Message, joined, user_value
from nerdiag.core.wording import count, quote
from nerdiag.corpus.arrays import Ints, Mask, group_bounds

# In log odds. A span is more often forgotten than made up, and no one string decides for a whole sentence.
_FOR_A_SPAN, _MOST = 0.5, 1.5
_NAMED = 3


class _Mark(NamedTuple):
    """A span by its tokens, counted from the start of its sentence."""

    first: int
    stop: int
    label: str
    text: str


class _Version(NamedTuple):
    """One way to mark a sentence, and its first copy. The likelier of two is the greater."""

    votes: int
    support: float
    copies: int
    marks: list[_Mark]
    sentence: int
    rows: slice


def find(data: Dataset) -> Hits:
    """One place for each version of a sentence but its likeliest, the surest faults first.

    Sentences that the layer read only in part are left out, and so are single words: their context decides.
    """
    by_text = _conflicts(data, np.flatnonzero(data.read_sentences & (data.sentences.worded > 1)))
    if not by_text:
        return Hits([])
    pairs = [(one, best) for *others, best in map(sorted, by_text) for one in others]
    pairs.sort(key=lambda pair: (pair[0].votes / pair[1].votes, pair[0].support - pair[1].support))
    return Hits(
        [_at(data, *pair) for pair in pairs], f"They are copies of {count(len(by_text), 'sentence')}."
    )


def likelihood(data: Dataset) -> dict[int, tuple[int, float]]:
    """For each `instance` of a sentence whose copies differ: the greater, the likelier it is right.

    A copy that the layer read only in part has none.
    """
    sentences = data.sentences
    versions = _conflicts(data, np.flatnonzero(data.read_sentences))
    return {int(sentences.instance[one.sentence]): one[:2] for own in versions for one in own}


def _conflicts(data: Dataset, rows: Ints) -> list[list[_Version]]:
    """The versions of each of these sentences that has several."""
    sentences = data.sentences
    _, first, copies = np.unique(sentences.instance[rows], return_index=True, return_counts=True)
    in_conflict = np.bincount(sentences.text[rows[first]], minlength=len(sentences.text))[sentences.text] > 1
    kept = in_conflict[rows[first]]
    return (
        _versions(data, rows[first][kept], copies[kept], _support(data, ~in_conflict)) if kept.any() else []
    )


def _versions(
    data: Dataset, sentences: Ints, copies: Ints, support: Callable[[_Mark], float]
) -> list[list[_Version]]:
    words, corpus = data.words, data.corpus
    bounds, (first, stop) = group_bounds(words.span_sentence, len(corpus.sentences)), words.span_range
    by_text: dict[int, list[_Version]] = defaultdict(list)
    for sentence, times in zip(sentences.tolist(), copies.tolist(), strict=True):
        rows, shift = slice(bounds[sentence], bounds[sentence + 1]), words.sentence_range[0][sentence]
        marks = sorted(
            _Mark(first[row] - shift, stop[row] - shift, corpus.labels[code], corpus.span_texts[row])
            for row, code in enumerate(corpus.spans.label[rows].tolist(), rows.start)
        )
        # Copies without any span were often skipped, so their number says little.
        version = _Version(
            times if marks else 1, math.fsum(map(support, marks)), times, marks, sentence, rows
        )
        by_text[data.sentences.text[sentence]].append(version)
    return list(by_text.values())


def _support(data: Dataset, settled: Mask) -> Callable[[_Mark], float]:
    """How much the `settled` sentences speak for a span: by its string with that label, another or none."""
    corpus, (string, strings), bare = data.corpus, data.strings, data.unmarked
    rows = np.flatnonzero(settled[data.words.span_sentence]).tolist()
    marked = Counter((corpus.span_texts[row], corpus.labels[corpus.spans.label[row]]) for row in rows)
    mentions = np.append(string[rows], bare.string[settled[corpus.sentences.holding(bare.start)]])
    seen = dict(zip(strings, np.bincount(mentions, minlength=len(strings)).tolist(), strict=True))

    def support(mark: _Mark) -> float:
        alike = marked[mark.text, mark.label]
        odds = math.log((alike + 0.5) / (seen[mark.text] - alike + 0.5)) + _FOR_A_SPAN
        return (mark.stop - mark.first) * max(-_MOST, min(odds, _MOST))

    return support


def _at(data: Dataset, one: _Version, best: _Version) -> Location:
    here, other = (
        replace(data.at_sentence(sentence, ""), spans=tuple(data.corpus.spans.spans(rows)))
        for *_, sentence, rows in (one, best)
    )
    note = Message(
        "{}{}, against {} in {} {}",
        _only_in(one, best) or ("No such span" if one.marks else "No span"),
        " here" if one.copies == 1 else f" here and in {count(one.copies - 1, 'more copy', 'more copies')}",
        _only_in(best, one) or ("no such span" if best.marks else "no span"),
        "the copy in" if best.copies == 1 else f"{best.copies:,} copies, first in",
        user_value("document", other.document or ""),
    )
    return replace(here, note=note, other=other)


def _only_in(one: _Version, other: _Version) -> str:
    own = sorted(set(one.marks) - set(other.marks))
    told: list[str] = [
        Message("{} {}", quote(mark.text, len(mark.text)), mark.label) for mark in own[:_NAMED]
    ]
    if len(own) > _NAMED:
        told.append(f"{len(own) - _NAMED:,} more")
    return joined(", ", told)


CHECK = Check(
    name="conflicting-duplicates",
    title="Copies with different spans",
    group="Splits",
    severity="warning",
    noun="sentence",
    claim="annotated differently from an identical one",
    why="Unless the surrounding text decides, one of the copies is wrong, and no model can get both right.",
    find=find,
)
