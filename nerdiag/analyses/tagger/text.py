"""The words of a corpus, in the sentences that a tagger reads one at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, group_members, run_starts
from nerdiag.corpus.corpus import Corpus

LONGEST_SENTENCE = 500
"""Text without sentence breaks is cut after so many tokens, so that it can be sampled and held out."""


@dataclass(frozen=True, eq=False)
class Text:
    """A corpus as words in sentences, with one word for each row of `Corpus.tokens`.

    Sentence s holds `words[bounds[s]:bounds[s + 1]]` and lies in `document[s]`.
    """

    words: list[str]
    bounds: Ints
    document: Ints

    @classmethod
    def of(cls, corpus: Corpus) -> "Text":
        tokens, text = corpus.tokens, corpus.text
        words = [text[a:b] for a, b in zip(tokens.start.tolist(), tokens.end.tolist(), strict=True)]
        sentence = corpus.sentences.start.searchsorted(tokens.start, side="right")
        opens = run_starts(tokens.doc, sentence)
        # Each token's position in its sentence.
        position = np.arange(len(words)) - np.flatnonzero(opens)[np.cumsum(opens) - 1]
        first = np.flatnonzero(position % LONGEST_SENTENCE == 0)
        return cls(words, np.append(first, len(words)), tokens.doc[first])

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.document)

    def followed_by(self, other: "Text") -> "Text":
        return Text(
            self.words + other.words,
            np.concatenate((self.bounds[:-1], other.bounds + len(self.words))),
            np.concatenate((self.document, other.document + self.document.max(initial=-1) + 1)),
        )

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def sentence(self) -> Ints:
        """The sentence of each token."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def opens_sentence(self) -> Mask:
        return run_starts(self.sentence)

    def tokens_of(self, sentences: Ints) -> Ints:
        return group_members(self.bounds, sentences)[1]

    def words_of(self, sentence: int) -> list[str]:
        return self.words[self.bounds[sentence] : self.bounds[sentence + 1]]


def covered_sentences(corpus: Corpus, text: Text) -> Mask:
    """The sentences that some layer covers in full. Elsewhere, no span does not mean no entity."""
    first, last = text.bounds[:-1], text.bounds[1:] - 1
    shift = corpus.offsets[text.document]
    covered, _ = corpus.coverage.covering(
        text.document, corpus.tokens.start[first] - shift, corpus.tokens.end[last] - shift
    )
    return np.bincount(covered, minlength=len(text)) > 0
