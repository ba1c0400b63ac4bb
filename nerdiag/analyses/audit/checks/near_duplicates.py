"""Sentences that differ only slightly from another within a split."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote


def find(data: Dataset) -> Hits:
    sentences = data.sentences
    rows = np.flatnonzero(data.repeats(sentences.family) & ~data.repeats(sentences.text)).tolist()
    first = sentences.original[sentences.family]
    return Hits(
        [
            data.at_sentence(row, Message("It resembles {}", quote(data.sentence_text(first[row]), 120)))
            for row in rows
        ]
    )


CHECK = Check(
    name="near-duplicates",
    title="Near-duplicate sentences",
    group="Splits",
    severity="info",
    noun="sentence",
    claim="nearly repeating an earlier one of the same split",
    why="They make the dataset look larger and more varied than it is.",
    on_text=True,
    find=find,
)
