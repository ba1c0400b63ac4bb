"""Dev and test sentences that differ only slightly from one in an earlier split."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.tables.sentences import SHORTEST_NEAR_DUPLICATE
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import quote


def find(data: Dataset) -> Hits | None:
    if len(data.splits) < 2:
        return None
    text, family, doc = data.sentences.text, data.sentences.family, data.corpus.sentences.doc
    earlier, found_at = np.zeros(len(text), dtype=np.bool_), []
    # Rows of a table resemble each other by their numbers, and a sentence with no span lifts no score.
    scored = (data.leaks.spans > 0) & (data.sentences.worded >= SHORTEST_NEAR_DUPLICATE)
    for name, docs in data.splits.items():
        found = docs[doc] & scored & np.isin(family, family[earlier]) & ~np.isin(text, text[earlier])
        example = dict(zip(family[earlier].tolist(), np.flatnonzero(earlier).tolist(), strict=True))
        for row in np.flatnonzero(found).tolist():
            similar = quote(data.sentence_text(example[family[row]]), 120)
            note = Message("This {} sentence resembles {}", named(name), similar)
            found_at.append((row, note))
        earlier |= docs[doc]
    found_at.sort(key=lambda one: -data.sentences.worded[one[0]])
    return Hits([data.at_sentence(row, note) for row, note in found_at])


CHECK = Check(
    name="near-leakage",
    title="Near copies between splits",
    group="Splits",
    severity="warning",
    noun="sentence",
    claim="nearly repeated from an earlier split",
    why="A retweet or an updated story is as easy to recall as an exact copy, and no exact check finds it.",
    needs="two splits",
    on_text=True,
    find=find,
)
