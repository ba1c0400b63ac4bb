"""A string with several labels, where the context may well decide."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.checks.several_labels import off_label
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits:
    return Hits(off_label(data, likely=False))


CHECK = Check(
    name="ambiguous-strings",
    title="Ambiguous strings",
    group="Consistency",
    severity="info",
    noun="span",
    claim="with a less usual label for the string, which the context may justify",
    why="Most are real ambiguity, such as a town and its team. Any slips are likeliest among the first.",
    reads="quotes",
    find=find,
)
