"""A bare mention of a known string, where the context may well excuse it."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.checks.unmarked_in_corpus import bare_mentions
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits:
    return Hits(bare_mentions(data, ~data.misses.likely))


CHECK = Check(
    name="sometimes-unmarked",
    title="Strings not always marked",
    group="Consistency",
    severity="info",
    noun="bare mention",
    claim="of a string that is mostly marked, which the context may justify",
    why="Many are another sense of the word, or part of a longer phrase. Any misses are likeliest among "
    "the first.",
    find=find,
)
