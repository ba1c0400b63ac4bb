"""A dataset's accuracy, which only a person can judge: a random sample of sentences and their verdicts."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.shares import wilson


@dataclass(frozen=True)
class Accuracy:
    right: int
    reviewed: int
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, verdicts: Collection[bool]) -> "Accuracy | None":
        """With the 95% Wilson score interval, which stays sound when nearly all are right."""
        if not verdicts:
            return None
        right, n = sum(verdicts), len(verdicts)
        low, high = wilson(right / n, n)
        return cls(right, n, right / n, float(low), float(high))


def review_sample(data: Dataset, size: int = 100, *, seed: int = 0) -> list[Location]:
    """Sentences that the layer read, with their spans, in random order: stopping early biases nothing."""
    corpus, read = data.corpus, np.flatnonzero(data.read_sentences & (not data.corpus.lacks_text))
    sample = []
    for sentence in np.random.default_rng(seed).permutation(read)[:size].tolist():
        first, stop = data.words.span_sentence.searchsorted((sentence, sentence + 1))
        sample.append(
            replace(data.at_sentence(sentence, ""), spans=tuple(corpus.spans.spans(slice(first, stop))))
        )
    return sample


def review_key(data: Dataset, sample: list[Location]) -> str:
    """A digest that changes with any sentence or span of the sample, and so outdates its verdicts."""
    corpus, digest = data.corpus, hashlib.sha256()
    for at in sample:
        text = corpus.documents[corpus.document_index[at.document or ""]].text[at.start : at.end]
        digest.update(ascii((text, [(span.fragments, span.label) for span in at.spans])).encode())
    return digest.hexdigest()[:24]
