"""Dev and test sentences that a model has already seen."""

from itertools import combinations

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message, joined, named


def find(data: Dataset) -> Hits | None:
    """Dev is held against train, and test against both. Sentences are compared by their tokens."""
    if len(data.splits) < 2:
        return None
    text, doc = data.sentences.text, data.corpus.sentences.doc
    leaked = np.zeros(len(text), dtype=np.bool_)
    locations, tallies = [], []
    for (earlier, seen), (name, docs) in combinations(data.splits.items(), 2):
        found = docs[doc] & np.isin(text, text[seen[doc]]) & ~leaked
        leaked |= found
        note = Message("This {} sentence is also in {}", named(name), named(earlier))
        locations += [data.at_sentence(row, note) for row in np.flatnonzero(found).tolist()]
        if found.any():
            tallies.append(
                Message(
                    "{:,} of {:,} in {} are in {}", found.sum(), docs[doc].sum(), named(name), named(earlier)
                )
            )
    return Hits(locations, Message("{}.", joined("; ", tallies)))


CHECK = Check(
    name="leakage",
    title="Leakage between splits",
    group="Splits",
    severity="error",
    noun="sentence",
    claim="repeated from an earlier split",
    why="A model can recall these rather than solve them, which inflates its score.",
    needs="two splits",
    on_text=True,
    find=find,
)
