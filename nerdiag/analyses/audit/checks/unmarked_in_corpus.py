"""A string that other documents nearly always mark."""

from collections import Counter

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus.arrays import Mask

# A fix names a label, so the string must have that one nearly always.
_LEAST_SHARE_OF_LABEL = 0.8


def find(data: Dataset) -> Hits:
    return Hits(bare_mentions(data, data.misses.likely & ~data.unmarked.marked_in_document[data.misses.rows]))


def bare_mentions(data: Dataset, chosen: Mask) -> list[Location]:
    """At the chosen rows of `data.misses`. Only a likely one has a fix."""
    found, string, locations = data.unmarked, data.strings[0], []
    usual = np.bincount(string[data.corpus.spans.label == found.label[string]], minlength=len(found.marked))
    as_trigger = Counter(
        span.text_in(data.corpus.documents[doc].text)
        for (doc, _), own in data.corpus.triggers.items()
        for span in own
    )
    for row, likely in zip(data.misses.rows[chosen].tolist(), data.misses.likely[chosen], strict=True):
        code = found.string[row]
        marked, where = (
            int(found.marked[code]),
            ", also in this document" * bool(found.marked_in_document[row]),
        )
        note = Message(
            "{} is marked {:,} of {:,} times{}",
            quote(found.strings[code]),
            marked,
            marked + int(found.bare[code]),
            where,
        )
        uses = marked + as_trigger[found.strings[code]]
        clear = likely and usual[code] >= _LEAST_SHARE_OF_LABEL * uses
        label = data.corpus.labels[found.label[code]] if clear else None
        locations.append(data.at_range(found.start[row], found.end[row], note, label))
    return locations


CHECK = Check(
    name="unmarked-in-corpus",
    title="Unmarked known strings",
    group="Consistency",
    severity="warning",
    noun="mention",
    claim="left unmarked although other documents nearly always mark the string",
    why="These are likely misses. They act as wrong negative examples in training and as false positives "
    "in testing.",
    find=find,
)
