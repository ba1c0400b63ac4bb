"""A string that is marked in one place of a document and not in another."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote

_LEAST_MARKED_SHARE = 0.5


def find(data: Dataset) -> Hits:
    return Hits(
        [
            data.at_range(
                bare.start,
                bare.end,
                Message("{} is marked elsewhere in this document", quote(bare.string)),
                bare.label,
            )
            for bare in data.unmarked.mostly_marked(_LEAST_MARKED_SHARE, in_document=True)
        ]
    )


CHECK = Check(
    name="unmarked-in-document",
    title="Unmarked repeats in a document",
    group="Consistency",
    severity="warning",
    noun="mention",
    claim="left unmarked in a document that marks the same string",
    why="Annotators tire of repeats. Each one left out teaches a model that the name is not an entity, "
    "and costs it precision in testing.",
    find=find,
)
