"""Tag probabilities for the examined tokens, from models that never saw their document's labels."""

import numpy as np

from nerdiag.analyses.suspects.encoder import Encoder
from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.cross_validation import affordable_tokens, held_out_marginals, splits
from nerdiag.analyses.tagger.labelled_text import LabelledText
from nerdiag.analyses.tagger.tags import tag_count
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.arrays import Floats, Mask

FOLDS = 5
TRAINING_TOKENS = 600_000
"""What the tagger may learn from over all folds. A large corpus gets fewer folds, and then a sample."""
ENCODER_TOKENS = 50_000
"""How much of the extra training data the encoder reads. Its head learns from twice as much at the most."""
LEVELS = 2


def tagger_marginals(data: LabelledText, seed: int, progress: Progress) -> list[Floats]:
    """The CRF's held-out probabilities as tokens × tags, for each level of nesting. NaN is unknown."""
    text, tags = data.text, tag_count(len(data.labels))
    tagger = Tagger(text, tags)
    levels = min(int(data.level.max()) + 1, LEVELS)
    budget = affordable_tokens(TRAINING_TOKENS / levels, tags)
    examined, extra = text.sizes[data.examined].sum(), text.sizes[data.read & ~data.examined].sum()
    # As many folds as the budget can fill: k folds train on about k · (examined + extra) − examined tokens.
    folds = int(np.clip((budget + examined) // max(examined + extra, 1), 2, FOLDS))
    rounds = splits(
        text, train=data.read, predict=data.examined, folds=folds, budget=budget // folds, seed=seed
    )
    tables = []
    for level in range(levels):
        table = np.full((data.size, tags), np.nan)
        step = portion(progress, level / levels, (level + 1) / levels)
        for tokens, marginals in held_out_marginals(tagger, data.tags(level), rounds, step):
            table[tokens] = marginals
        tables.append(table)
    return tables


def encoder_marginals(data: LabelledText, encoder: Encoder, seed: int, progress: Progress) -> Floats:
    """The encoder's held-out probabilities as tokens × tags, for the outermost spans."""
    text, tags = data.text, data.tags(0)
    used = data.examined | _sample_documents(data, seed)
    tokens = text.tokens_of(np.flatnonzero(used))
    vectors = encoder.vectors(text, np.flatnonzero(used), portion(progress, 0.0, 0.9))
    table = np.full((data.size, tag_count(len(data.labels))), np.nan)
    rounds = splits(
        text, train=used, predict=data.examined, folds=FOLDS, budget=2 * ENCODER_TOKENS, seed=seed
    )
    for number, (training, predicted) in enumerate(rounds):
        step = portion(portion(progress, 0.9, 1.0), number / len(rounds), (number + 1) / len(rounds))
        seen, wanted = text.tokens_of(training), text.tokens_of(predicted)
        head = encoder.train_head(vectors[tokens.searchsorted(seen)], tags[seen], table.shape[1], seed, step)
        table[wanted] = head(vectors[tokens.searchsorted(wanted)])
    return table


def _sample_documents(data: LabelledText, seed: int) -> Mask:
    """A sample of the extra data by whole documents, since the encoder reads sentences in context."""
    text = data.text
    extra = np.flatnonzero(data.read & ~data.examined)
    documents, document = np.unique(text.document[extra], return_inverse=True)
    turn = np.argsort(np.random.default_rng(seed).permutation(len(documents)))
    extra = extra[np.argsort(turn[document], kind="stable")]
    return np.bincount(extra[np.cumsum(text.sizes[extra]) <= ENCODER_TOKENS], minlength=len(text)) > 0


def pooled(tagger: Floats, encoder: Floats) -> Floats:
    """The normalised geometric mean of two models' probabilities. Where one has none, the other's."""
    first, second = np.where(np.isnan(tagger), encoder, tagger), np.where(np.isnan(encoder), tagger, encoder)
    product = np.sqrt(first * second) + 1e-12
    shares: Floats = product / product.sum(1, keepdims=True)
    return shares
