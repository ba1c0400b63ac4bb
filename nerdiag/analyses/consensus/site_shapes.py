"""The options of one site. They follow from its shape alone, so sites of the same shape share them."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

MOST_OPTIONS = 24
"""A site keeps this many of the annotators' own versions, and this many mixtures of them."""
FEWEST_READERS = 3
"""With fewer, what most annotators cover is only what the two have in common."""

Option = tuple[int, ...]
"""Candidates, numbered from 0 within their site."""


class Outline(NamedTuple):
    """A span by the rank of its edges among those of the site, and its label code."""

    start: int
    end: int
    label: int


@lru_cache(maxsize=4096)
def options_of_site(
    given: tuple[Outline, ...], versions: tuple[Option, ...], readers: int
) -> tuple[list[Option], list[Outline]]:
    """No entity, the commonest versions, the mixtures with the most votes, and what most annotators cover.

    `given` are the candidates in text order, and `versions` those of each annotator who marked anything.
    Also returns the blends, which are numbered after `given`. With `readers` at 0 there are none.
    """
    votes = Counter(index for version in versions for index in version)
    # A beam search over sets of candidates that do not overlap, as (total votes, candidates).
    mixtures: list[tuple[int, Option]] = [(0, ())]
    for index, span in enumerate(given):
        mixtures += [
            (total + votes[index], (*chosen, index))
            for total, chosen in mixtures
            if not chosen or given[chosen[-1]].end <= span.start
        ]
        mixtures = [(0, ()), *sorted(mixtures[1:], reverse=True)[:MOST_OPTIONS]]
    own = sorted(dict.fromkeys(versions), key=versions.count, reverse=True)[:MOST_OPTIONS]
    options = [(), *own, *(chosen for _, chosen in mixtures)]
    number = {span: index for index, span in enumerate(given)}
    if readers >= FEWEST_READERS:
        marks = [given[index] for index in votes.elements()]
        # A majority of all, and of those who marked anything. A tie among those may go either way.
        for quorum in sorted({readers // 2 + 1, len(versions) // 2 + 1, (len(versions) + 1) // 2} - {1}):
            options.append(tuple(number.setdefault(span, len(number)) for span in _covered(marks, quorum)))
    return list(dict.fromkeys(options)), [span for span, index in number.items() if index >= len(given)]


def _covered(marks: list[Outline], quorum: int) -> list[Outline]:
    """The stretches that `quorum` marks run through, each with the label that most of its marks have."""
    stretches: list[tuple[int, int]] = []
    for edge in range(max(mark.end for mark in marks)):
        starts = [mark.start for mark in marks if mark.start <= edge < mark.end]
        if len(starts) >= quorum:
            goes_on = len(starts) - starts.count(edge) >= quorum
            stretches.append((stretches.pop()[0] if goes_on else edge, edge + 1))
    labels = (sorted(m.label for m in marks if m.start < end and start < m.end) for start, end in stretches)
    return [Outline(*edges, max(own, key=own.count)) for edges, own in zip(stretches, labels, strict=True)]
