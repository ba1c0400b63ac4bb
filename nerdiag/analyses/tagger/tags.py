"""Spans as numbered BIO tags. O is 0; label k begins with 2k + 1 and continues with 2k + 2."""

from dataclasses import dataclass

import numpy as np

from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges, overlapping_pairs
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span_table import SpanTable

OUTSIDE = 0


@dataclass(frozen=True, eq=False)
class TokenSpans:
    """Spans over the tokens `[first, stop)` of a corpus, with label codes."""

    first: Ints
    stop: Ints
    label: Ints

    @classmethod
    def of(cls, corpus: Corpus, spans: SpanTable | None = None) -> "TokenSpans":
        """The spans, by default the corpus's, by their outer edges. One on no token takes a neighbour."""
        spans = corpus.spans if spans is None else spans
        shift = corpus.offsets[spans.doc]
        first, stop = corpus.tokens.touched(spans.start + shift, spans.end + shift)
        first = np.where(stop > first, first, corpus.tokens.holding(spans.start + shift)).clip(0)
        return cls(first, np.maximum(stop, first + 1), spans.label)

    @classmethod
    def from_tags(cls, tags: Ints, opens_sentence: Mask) -> "TokenSpans":
        """Decode BIO tags. An I- tag that has nothing to continue begins a span."""
        label = label_of(tags)
        continues = (tags % 2 == 0) & (tags != OUTSIDE) & (label == np.roll(label, 1)) & ~opens_sentence
        continues[:1] = False
        edges = np.append(np.flatnonzero(~continues), len(tags))
        marked = tags[edges[:-1]] != OUTSIDE
        return cls(edges[:-1][marked], edges[1:][marked], label[edges[:-1]][marked])

    def __len__(self) -> int:
        return len(self.first)

    def take(self, rows: Ints | Mask) -> "TokenSpans":
        return TokenSpans(self.first[rows], self.stop[rows], self.label[rows])

    def tagged(self) -> tuple[Ints, Ints, Ints]:
        """Every token of every span, as (span, token, tag)."""
        span, token = expand_ranges(self.first, self.stop)
        return span, token, 2 * self.label[span] + 1 + (token > self.first[span])

    def tags(self, size: int) -> Ints:
        """One tag for each of `size` tokens. The spans must not overlap."""
        tags = np.zeros(size, dtype=np.int64)
        _, token, tag = self.tagged()
        tags[token] = tag
        return tags


def label_of(tags: Ints) -> Ints:
    """The label code of each tag, and -1 for O."""
    return (tags - 1) // 2


def tag_count(labels: int) -> int:
    return 2 * labels + 1


def nesting_levels(first: Ints, stop: Ints) -> Ints:
    """A level for each range, so that those on one level never overlap. The longest lie on level 0."""
    order = np.argsort(first, kind="stable")
    left, right = (order[side] for side in overlapping_pairs(first[order], stop[order]))
    swap = (stop - first)[right] > (stop - first)[left]
    outer, inner = np.where(swap, right, left), np.where(swap, left, right)
    # Greedy colouring, longest first: a range takes the lowest level that no longer overlapping one has.
    above: dict[int, list[int]] = {}
    for item, holder in zip(inner.tolist(), outer.tolist(), strict=True):
        above.setdefault(item, []).append(holder)
    level = np.zeros(len(first), dtype=np.int64)
    for item in sorted(above, key=lambda item: (first[item] - stop[item], first[item], item)):
        taken = set(level[above[item]].tolist())
        level[item] = min(set(range(len(taken) + 1)) - taken)
    return level


def span_probability(marginals: Floats, spans: TokenSpans) -> Floats:
    """Each span's probability: the least of its tags' marginals and of the chance that it does not go on.

    `marginals` is tokens × tags. They fix only this upper bound, which is close, since neighbouring tags go
    together.
    """
    span, token, tag = spans.tagged()
    after = np.minimum(spans.stop, len(marginals) - 1)
    chance: Floats = np.where(after < spans.stop, 1.0, 1.0 - marginals[after, 2 * spans.label + 2])
    chance = np.minimum(
        chance, np.minimum.reduceat(marginals[token, tag], span.searchsorted(np.arange(len(spans))))
    )
    return chance.clip(0.0, 1.0).astype(np.float64)
