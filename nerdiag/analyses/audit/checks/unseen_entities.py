"""Dev and test entities whose string is no entity in train."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import TRAIN, Dataset
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import listing


def find(data: Dataset) -> Hits | None:
    if not data.held_out:
        return None
    (string, _), doc = data.strings, data.corpus.spans.doc
    unseen = ~np.isin(string, string[data.splits[TRAIN][doc]])
    locations, shares = [], []
    for name, docs in data.held_out.items():
        rows = np.flatnonzero(unseen & docs[doc]).tolist()
        if rows and len(rows) >= data.thresholds.unseen_share * docs[doc].sum():
            note = Message("In {}, and never an entity in train", named(name))
            locations += [data.at_span(row, note) for row in rows]
            shares.append(Message("{:.0%} of {}", len(rows) / docs[doc].sum(), named(name)))
    return Hits(locations, Message("That is {}.", listing(shares)))


CHECK = Check(
    name="unseen-entities",
    title="Unseen entities",
    group="Splits",
    severity="info",
    noun="held-out span",
    claim="with a string that is no entity in train",
    why="Models score far lower on unseen entities. This share, more than anything, explains why scores "
    "differ between datasets.",
    needs="a train split and another",
    on_text=True,
    find=find,
)
