"""A corpus and any extra training data, joined into one tagged text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.analyses.tagger.recut import recut
from nerdiag.analyses.tagger.tags import TokenSpans, nesting_levels
from nerdiag.analyses.tagger.text import Text, covered_sentences
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus


@dataclass(frozen=True, eq=False)
class LabelledText:
    """The text and spans of a one-layer `corpus`, followed by those of the extra data.

    `read` marks the sentences that are labelled in full, and `level` is each span's depth of nesting.
    """

    corpus: Corpus
    text: Text
    labels: tuple[str, ...]
    spans: TokenSpans
    read: Mask

    @classmethod
    def of(cls, corpus: Corpus, train: Corpus | None, cuts: Ints | None = None) -> "LabelledText":
        """Both are `recut` alike, and `corpus` also at `cuts`."""
        corpus, train = recut(corpus, cuts), train and recut(train)
        labels = tuple(sorted({*corpus.labels, *(train.labels if train else ())}))
        text = Text.of(corpus)
        spans, read = _recoded(corpus, labels), covered_sentences(corpus, text)
        if train:
            more_text, more, shift = Text.of(train), _recoded(train, labels), len(text.words)
            spans = TokenSpans(
                np.append(spans.first, more.first + shift),
                np.append(spans.stop, more.stop + shift),
                np.append(spans.label, more.label),
            )
            text, read = text.followed_by(more_text), np.append(read, covered_sentences(train, more_text))
        return cls(corpus, text, labels, spans, read)

    @property
    def size(self) -> int:
        """The number of tokens of `corpus`, which come first."""
        return len(self.corpus.tokens)

    @cached_property
    def examined(self) -> Mask:
        """The fully labelled sentences of `corpus`, without those of the extra data."""
        return self.read & (self.text.bounds[1:] <= self.size)

    @cached_property
    def level(self) -> Ints:
        return nesting_levels(self.spans.first, self.spans.stop)

    def tags(self, level: int) -> Ints:
        """Each token's tag, from the spans at one depth of nesting."""
        return self.spans.take(self.level == level).tags(len(self.text.words))


def _recoded(corpus: Corpus, labels: tuple[str, ...]) -> TokenSpans:
    """The corpus's spans, with label codes that index `labels`."""
    spans = TokenSpans.of(corpus)
    codes = np.array([labels.index(label) for label in corpus.labels], dtype=np.int64)
    return TokenSpans(spans.first, spans.stop, codes[spans.label])
