"""Predictions for sentences by a tagger that has not seen their document's labels."""

from collections.abc import Iterator

import numpy as np

from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.text import Text
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.arrays import Floats, Ints, Mask

# The work of learning from one token, in tag transitions: their square, and this much for its features.
_FEATURE_WORK = 400


def assign_folds(text: Text, sentences: Mask, folds: int, seed: int) -> Ints:
    """A fold for each of the chosen sentences, and -1 for the rest.

    A document stays whole. One that is larger than a fold is cut into consecutive stretches.
    """
    chosen = np.flatnonzero(sentences)
    document, sizes = text.document[chosen], text.sizes[chosen]
    order = np.argsort(
        np.random.default_rng(seed).permutation(int(document.max(initial=0)) + 1)[document], kind="stable"
    )
    document, sizes = document[order], sizes[order]
    before = np.cumsum(sizes) - sizes
    whole = np.bincount(document, sizes)[document]
    _, first, member = np.unique(document, return_index=True, return_inverse=True)
    middle = np.where(whole * folds > sizes.sum(), before + sizes / 2, before[first][member] + whole / 2)
    fold = np.full(len(text), -1, dtype=np.int64)
    fold[chosen[order]] = middle * folds // max(sizes.sum(), 1)
    return fold


def affordable_tokens(work: float, tags: int) -> int:
    """How many tokens can be learnt from for the work that `work` tokens take with nine tags."""
    return int(work * (_FEATURE_WORK + 81) / (_FEATURE_WORK + tags**2))


def sample_sentences(text: Text, sentences: Ints, tokens: int, seed: int) -> Ints:
    """A random choice of the sentences with about so many tokens in all, and at least one."""
    shuffled = np.random.default_rng(seed).permutation(sentences)
    sizes = text.sizes[shuffled]
    return np.sort(shuffled[np.cumsum(sizes) - sizes < max(tokens, 1)])


def splits(
    text: Text, *, teach: Mask, ask: Mask, folds: int, budget: int, seed: int
) -> list[tuple[Ints, Ints]]:
    """Cross-validation by document, as (sentences to learn from, sentences to predict).

    Each round learns from at most `budget` tokens of `teach`. Where fewer rounds than `folds` can fill
    that budget, fewer are made. A round with nothing to learn from is left out.
    """
    shared = np.isin(text.document, text.document[ask])
    inside, outside = text.sizes[teach & shared].sum(), text.sizes[teach & ~shared].sum()
    folds = next((k for k in range(2, folds) if outside + inside * (k - 1) / k >= budget), folds)
    fold = assign_folds(text, shared & (teach | ask), folds, seed)
    rounds = [(teach & (fold != k), ask & (fold == k)) for k in range(folds)]
    return [
        (sample_sentences(text, np.flatnonzero(lessons), budget, seed + k), np.flatnonzero(asked))
        for k, (lessons, asked) in enumerate(rounds)
        if lessons.any() and asked.any()
    ]


def held_out_marginals(
    tagger: Tagger, tags: Ints, rounds: list[tuple[Ints, Ints]], progress: Progress = silent
) -> Iterator[tuple[Ints, Floats]]:
    """For each round, the predicted tokens in order and their tag probabilities."""
    for number, (lessons, asked) in enumerate(rounds):
        step = portion(progress, number / len(rounds), (number + 1) / len(rounds))
        tagger.learn(lessons, tags, portion(step, 0, 0.85))
        yield tagger.text.tokens_of(asked), tagger.marginals(asked, portion(step, 0.85, 1))
