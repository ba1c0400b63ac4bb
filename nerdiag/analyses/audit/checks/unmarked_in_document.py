"""A string that is marked in one place of a document and not in another."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.checks.unmarked_in_corpus import bare_mentions
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits:
    return Hits(bare_mentions(data, data.misses.likely & data.unmarked.marked_in_document[data.misses.rows]))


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
