"""Training the CPU tagger on growing shares of a corpus, and counting what it gets right."""

from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.cross_validation import affordable_tokens, assign_folds, sample_sentences
from nerdiag.analyses.tagger.labelled_text import LabelledText
from nerdiag.analyses.tagger.tags import TokenSpans, tag_count
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Floats, Ints, Mask

SHARES = 2.0 ** np.arange(-4, 1)
"""The training sizes, as shares of the largest."""

_FOLDS = 5
_MOST_ORDERS = 5
# Limits in tokens, which bound the time. The runs are repeated in as many random orders of the documents as
# _TOTAL_TRAINING allows, up to _MOST_ORDERS.
_LARGEST_TRAINING = 250_000
_LARGEST_TEST = 60_000
_TOTAL_TRAINING = 200_000
# With less than this, the corpus is refused.
_FEWEST_SPANS, _FEWEST_TEST_SPANS, _FEWEST_SENTENCES = 80, 20, 40
# The test text is counted in this many parts, which are the units that the bootstrap draws.
_STRETCHES = 100


@dataclass(frozen=True, eq=False)
class Runs:
    """The results of every training run.

    `counts` is runs × sizes × units × labels × 2, and holds twice the matches, and the gold plus the
    predicted spans. A unit is a stretch of test text that keeps short documents whole. `tokens` (runs ×
    sizes) is how many tokens were trained on.
    """

    tokens: Floats
    counts: Floats


def run_tagger(data: LabelledText, train: Mask, test: Mask | None, seed: int, progress: Progress) -> Runs:
    """Train and score the tagger at each size. Without `test`, each run holds out another fifth."""
    text, tags = data.text, data.tags(0)
    gold = data.spans.take(data.level == 0)
    _check_size(data, gold, train, test)
    kinds = tag_count(len(data.labels))
    largest = min(int(text.sizes[train].sum()), affordable_tokens(_LARGEST_TRAINING, kinds))
    orders = int(
        np.clip(affordable_tokens(_TOTAL_TRAINING, kinds) // (largest * SHARES.sum()), 1, _MOST_ORDERS)
    )
    fold = assign_folds(text, train, _FOLDS, seed)
    held_out = [test] * orders if test is not None else [fold == k for k in np.unique(fold[train])[:orders]]
    scored = [sample_sentences(text, np.flatnonzero(own), _LARGEST_TEST, seed) for own in held_out]
    unit = assign_folds(text, np.isin(np.arange(len(text)), np.concatenate(scored)), _STRETCHES, seed)
    tagger, random = Tagger(text, kinds), np.random.default_rng(seed)
    tokens = np.zeros((len(held_out), len(SHARES)))
    counts = np.zeros((*tokens.shape, _STRETCHES, len(data.labels), 2))
    # Where each training starts on the progress bar.
    work = np.tile(SHARES + 0.1, len(held_out))
    marks = np.append(0, np.cumsum(work)) / work.sum()
    for run, own in enumerate(held_out):
        order = _by_document(text.document, np.flatnonzero(train & ~own), random)
        total = np.cumsum(text.sizes[order])
        for size, share in enumerate(SHARES):
            step = portion(progress, *marks[run * len(SHARES) + size :][:2])
            last = int(total.searchsorted(share * min(total[-1], largest)))
            tagger.train(order[: last + 1], tags, portion(step, 0, 0.85))
            predicted = np.zeros_like(tags)
            predicted[text.tokens_of(scored[run])] = tagger.tags(scored[run], portion(step, 0.85, 1))
            truth = gold.take(np.isin(text.sentence[gold.first], scored[run]))
            found = TokenSpans.from_tags(predicted, text.opens_sentence)
            tally(counts[run, size], truth, found, unit[text.sentence])
            tokens[run, size] = total[last]
    return Runs(tokens, counts[:, :, np.unique(unit[unit >= 0])])


def _by_document(document: Ints, sentences: Ints, random: np.random.Generator) -> Ints:
    """The sentences with their documents shuffled, since more annotation comes a document at a time."""
    place = random.permutation(int(document.max()) + 1)
    return sentences[np.argsort(place[document[sentences]], kind="stable")]


def tally(counts: Floats, gold: TokenSpans, found: TokenSpans, unit_of_token: Ints) -> None:
    """Add the matches and spans to `counts`, which is units × labels × 2.

    Neither set of spans overlaps itself, so a span is known by its first token.
    """
    _, left, right = np.intersect1d(gold.first, found.first, return_indices=True)
    same = (gold.stop[left] == found.stop[right]) & (gold.label[left] == found.label[right])
    for spans, column, weight in ((gold.take(left[same]), 0, 2), (gold, 1, 1), (found, 1, 1)):
        np.add.at(counts[..., column], (unit_of_token[spans.first], spans.label), weight)


def _check_size(data: LabelledText, gold: TokenSpans, train: Mask, test: Mask | None) -> None:
    sentence = data.text.sentence[gold.first]
    spans, sentences = int(train[sentence].sum()), int(train.sum())
    if spans < _FEWEST_SPANS or sentences < _FEWEST_SENTENCES:
        raise InputError(
            f"A learning curve needs at least {_FEWEST_SPANS} spans in {_FEWEST_SENTENCES} sentences, and "
            f"this has {count(spans, 'span')} in {count(sentences, 'sentence')}. Annotate more first.",
            code="too-little-data",
        )
    if test is not None and (tested := int(test[sentence].sum())) < _FEWEST_TEST_SPANS:
        message = f"The test data has {count(tested, 'span')}. Give at least {_FEWEST_TEST_SPANS}."
        raise InputError(message, code="too-little-data")
