"""Predictions for sentences by a tagger that has not seen their document's labels."""

import numpy as np

from nerdiag.base.progress import Progress, portion, silent
from nerdiag.corpus.arrays import Floats, Ints, Mask
from nerdiag.tagger.crf import Tagger
from nerdiag.tagger.text import Text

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


def held_out_marginals(
    tagger: Tagger,
    tags: Ints,
    *,
    teach: Mask,
    ask: Mask,
    folds: int,
    budget: int,
    seed: int = 0,
    progress: Progress = silent,
) -> Floats:
    """Cross-validate by document: the tag probabilities of each token in the sentences to `ask` about.

    The tagger learns from the sentences to `teach`, and only from `budget` tokens of them in each fold
    (fewer if there are many tags). Rows that were not asked for, or had nothing to learn from, are NaN.
    """
    text = tagger.text
    asked_documents = np.isin(text.document, text.document[ask])
    fold = assign_folds(text, asked_documents & (teach | ask), folds, seed)
    limit = affordable_tokens(budget, len(np.unique(tags)))
    marginals = np.full((len(text.words), tagger.tag_count), np.nan, dtype=np.float32)
    for number in range(folds):
        step = portion(progress, number / folds, (number + 1) / folds)
        asked, lessons = np.flatnonzero(ask & (fold == number)), np.flatnonzero(teach & (fold != number))
        if len(asked) and len(lessons):
            tagger.learn(sample_sentences(text, lessons, limit, seed + number), tags, portion(step, 0, 0.9))
            marginals[text.tokens_of(asked)] = tagger.marginals(asked, portion(step, 0.9, 1))
    return marginals
