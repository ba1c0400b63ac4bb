"""A string that other documents nearly always mark."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote


def find(data: Dataset) -> Hits:
    return Hits(
        [
            data.at_range(
                bare.start,
                bare.end,
                Message(
                    "{} is marked {:,} of {:,} times",
                    quote(bare.string),
                    bare.marked,
                    bare.marked + bare.bare,
                ),
                bare.label,
            )
            for bare in data.unmarked.mostly_marked(data.thresholds.marked_share, in_document=False)
        ]
    )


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
