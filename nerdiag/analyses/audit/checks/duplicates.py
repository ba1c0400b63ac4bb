"""Sentences that stand more than once within a split."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits:
    rows = data.repeats(data.sentences.text)
    copies = np.bincount(data.sentences.text)[data.sentences.text]
    return Hits(
        [
            data.at_sentence(row, f"It stands {copies[row]:,} times in the data")
            for row in np.flatnonzero(rows).tolist()
        ]
    )


CHECK = Check(
    name="duplicates",
    title="Duplicate sentences",
    group="Splits",
    severity="info",
    noun="sentence",
    claim="repeating an earlier one of the same split",
    why="Copies weigh more in training and in the score than the rest, and leak as soon as the data is "
    "split at random.",
    on_text=True,
    find=find,
)
