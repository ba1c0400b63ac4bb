"""Cross-validation by document: each sentence is predicted by a tagger that has not seen its labels."""

from collections.abc import Iterator

import numpy as np

from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.text import Text
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.arrays import Floats, Ints, Mask

# Training on one token costs about tags² for the transitions, plus this much for its features.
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
    # Lay the shuffled documents end to end and cut the tokens into equal folds. A sentence goes by the middle
    # of its document or, if that is too large, by its own middle.
    before = np.cumsum(sizes) - sizes
    whole = np.bincount(document, sizes)[document]
    _, first, member = np.unique(document, return_index=True, return_inverse=True)
    middle = np.where(whole * folds > sizes.sum(), before + sizes / 2, before[first][member] + whole / 2)
    fold = np.full(len(text), -1, dtype=np.int64)
    fold[chosen[order]] = middle * folds // max(sizes.sum(), 1)
    return fold


def affordable_tokens(work: float, tags: int) -> int:
    """How many tokens can be trained on with `tags` tags, in the time that `work` tokens take with nine."""
    return int(work * (_FEATURE_WORK + 81) / (_FEATURE_WORK + tags**2))


def sample_sentences(text: Text, sentences: Ints, tokens: int, seed: int) -> Ints:
    """A random choice of the sentences with about so many tokens in all, and at least one."""
    shuffled = np.random.default_rng(seed).permutation(sentences)
    sizes = text.sizes[shuffled]
    return np.sort(shuffled[np.cumsum(sizes) - sizes < max(tokens, 1)])


def splits(
    text: Text, *, train: Mask, predict: Mask, folds: int, budget: int, seed: int
) -> list[tuple[Ints, Ints]]:
    """The rounds of a cross-validation by document, as (sentences to train on, sentences to predict).

    Each round trains on at most `budget` tokens of `train`. Where fewer rounds than `folds` can fill that
    budget, fewer are made. A round with nothing to train on is left out.
    """
    # Documents with nothing to predict need no fold: every round may train on them.
    shared = np.isin(text.document, text.document[predict])
    inside, outside = text.sizes[train & shared].sum(), text.sizes[train & ~shared].sum()
    folds = next((k for k in range(2, folds) if outside + inside * (k - 1) / k >= budget), folds)
    fold = assign_folds(text, shared & (train | predict), folds, seed)
    rounds = [(train & (fold != k), predict & (fold == k)) for k in range(folds)]
    return [
        (sample_sentences(text, np.flatnonzero(training), budget, seed + k), np.flatnonzero(wanted))
        for k, (training, wanted) in enumerate(rounds)
        if training.any() and wanted.any()
    ]


def held_out_marginals(
    tagger: Tagger, tags: Ints, rounds: list[tuple[Ints, Ints]], progress: Progress = silent
) -> Iterator[tuple[Ints, Floats]]:
    """For each round, the predicted tokens in order and their tag probabilities."""
    for number, (training, wanted) in enumerate(rounds):
        step = portion(progress, number / len(rounds), (number + 1) / len(rounds))
        tagger.train(training, tags, portion(step, 0, 0.85))
        yield tagger.text.tokens_of(wanted), tagger.marginals(wanted, portion(step, 0.85, 1))
