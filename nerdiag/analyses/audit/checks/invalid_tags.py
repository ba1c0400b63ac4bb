"""Tag sequences that break their scheme, as the reader reported them."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits:
    return Hits(data.at_notices("invalid-tag-sequence"))


CHECK = Check(
    name="invalid-tags",
    title="Invalid tag sequences",
    group="Validity",
    severity="warning",
    noun="invalid tag sequence",
    claim="repaired on reading",
    why="Scorers repair these in different ways, so the same predictions get different scores.",
    on_text=True,
    find=find,
)
