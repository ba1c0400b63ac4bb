"""Comparing each split with train, and each source with the other sources."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.audit.check import Hits
from nerdiag.analyses.audit.dataset import TRAIN, Dataset
from nerdiag.core.messages import Message, joined, named
from nerdiag.core.wording import quote
from nerdiag.corpus.arrays import Ints, Mask

NEEDS = "a train split and another, or documents from several sources"
SIGNIFICANCE = 0.001
SHARES = "In {}, {:.0%} of the spans are {}, against {:.0%} in {}."
_MOST_SOURCES = 30


class SplitContrast(NamedTuple):
    name: str
    documents: Mask
    other_name: str
    other_documents: Mask


def find_shifts(data: Dataset, describe: Callable[[Dataset, SplitContrast], str | None]) -> Hits | None:
    """One location, its first sentence, for each split or source that `describe` has something to say of."""
    contrasts = [
        SplitContrast(named(name), docs, TRAIN, data.splits[TRAIN]) for name, docs in data.held_out.items()
    ]
    sources = data.groups("source")
    if 1 < len(sources) <= _MOST_SOURCES:
        contrasts += [
            SplitContrast(Message("source {}", quote(name, kind="metadata")), docs, "the rest", ~docs)
            for name, docs in sources.items()
        ]
    if not contrasts:
        return None
    locations = [
        data.at_sentence(int(np.argmax(contrast.documents[data.corpus.sentences.doc])), note)
        for contrast in contrasts
        if (note := describe(data, contrast))
    ]
    return Hits(locations, joined(" ", (location.note for location in locations[:3])))


def share_shift(data: Dataset, contrast: SplitContrast, classes: Ints, names: tuple[str, ...]) -> str | None:
    """Where the spans' classes differ in total variation, beyond chance by a chi-squared test."""
    from scipy.special import chdtrc

    doc = data.corpus.spans.doc
    sides = contrast.documents, contrast.other_documents
    table = np.array([np.bincount(classes[side[doc]], minlength=len(names)) for side in sides])
    if not table.sum(axis=1).all():
        return None
    own, other = table / table.sum(axis=1, keepdims=True)
    used = table[:, table.any(axis=0)]
    expected = np.outer(used.sum(axis=1), used.sum(axis=0)) / used.sum()
    by_chance = chdtrc(max(used.shape[1] - 1, 1), ((used - expected) ** 2 / expected).sum())
    if abs(own - other).sum() / 2 < data.thresholds.shift or by_chance >= SIGNIFICANCE:
        return None
    most = int(abs(own - other).argmax())
    return Message(SHARES, contrast.name, own[most], names[most], other[most], contrast.other_name)
