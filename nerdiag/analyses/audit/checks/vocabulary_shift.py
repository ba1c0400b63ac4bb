"""A split or source with many more new words than more of the same text would have."""

import numpy as np

from nerdiag.analyses.audit import shift
from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message

_LEAST_TOKENS = 100


def find(data: Dataset) -> Hits | None:
    return shift.find_shifts(data, _describe)


def _describe(data: Dataset, contrast: shift.SplitContrast) -> str | None:
    """By Good-Turing, the share of new tokens to expect is the share of the other side's that occur once."""
    (lower, lowered), doc = data.words.lowered, data.corpus.tokens.doc
    own, other = (
        np.bincount(lower[data.words.form[side[doc]]], minlength=len(lowered))
        for side in (contrast.documents, contrast.other_documents)
    )
    if min(own.sum(), other.sum()) < _LEAST_TOKENS:
        return None
    new, expected = own[other == 0].sum() / own.sum(), (other == 1).sum() / other.sum()
    if new - expected < data.thresholds.shift:
        return None
    template = "In {}, {:.0%} of the tokens are not in {}; {:.0%} would be usual."
    return Message(template, contrast.name, new, contrast.other_name, expected)


CHECK = Check(
    name="vocabulary-shift",
    title="Shift in vocabulary",
    group="Splits",
    severity="warning",
    noun="split or source",
    plural="splits or sources",
    claim="with another vocabulary",
    why="It points to another domain or period, where the model's score will be lower than on its own.",
    needs=shift.NEEDS,
    on_text=True,
    find=find,
)
