"""Templates, line-ups and short sentences that resemble one in an earlier split."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.checks.near_leakage import resembling
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits | None:
    return Hits(resembling(data, real=False)) if len(data.splits) > 1 else None


CHECK = Check(
    name="similar-lines",
    title="Similar lines in several splits",
    group="Splits",
    severity="info",
    noun="sentence",
    claim="like one of an earlier split, but short, formulaic or with other names",
    why="Templates and line-ups recur in new text too, so they hardly inflate a score.",
    needs="two splits",
    on_text=True,
    find=find,
)
