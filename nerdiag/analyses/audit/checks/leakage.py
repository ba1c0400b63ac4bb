"""Dev and test sentences with entities that a model has already seen."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.audit.tables.leaks import NOWHERE
from nerdiag.core.messages import Message, joined, named
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Mask


def find(data: Dataset) -> Hits | None:
    """An error if a document was copied, or if the leaks hold enough of a split's spans to move its score."""
    if len(data.splits) < 2:
        return None
    leaks, grave, tallies = data.leaks, bool(data.leaks.copied.any()), []
    for name, docs in data.splits.items():
        own = docs[data.corpus.sentences.doc]
        if (found := own & leaks.real).any():
            leaked, spans = int(leaks.spans[found].sum()), int(leaks.spans[own].sum())
            grave |= leaked >= data.thresholds.leak_share * spans
            tallies.append(Message("{:,} of {} in {}", leaked, count(spans, "span"), named(name)))
    detail = Message("They hold {}.", joined("; ", tallies))
    return Hits(repeated(data, leaks.real), detail, None if grave else "warning")


def repeated(data: Dataset, chosen: Mask) -> list[Location]:
    """At the chosen sentences that an earlier split has, the longest first."""
    rows = np.flatnonzero(chosen & (data.leaks.source != NOWHERE))
    names = list(data.splits)
    split = np.argmax([docs[data.corpus.sentences.doc[rows]] for docs in data.splits.values()], axis=0)
    note = "This {} sentence is also in {}"
    return [
        data.at_sentence(
            rows[at], Message(note, named(names[split[at]]), named(names[data.leaks.source[rows[at]]]))
        )
        for at in np.argsort(-data.sentences.worded[rows], kind="stable").tolist()
    ]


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
