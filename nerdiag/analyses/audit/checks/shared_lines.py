"""Headings, datelines and sentences without entities that stand in several splits."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.checks.leakage import repeated
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits | None:
    return Hits(repeated(data, ~data.leaks.real)) if len(data.splits) > 1 else None


CHECK = Check(
    name="shared-lines",
    title="Stock lines in several splits",
    group="Splits",
    severity="info",
    noun="sentence",
    claim="repeated from an earlier split, but short, formulaic or without entities",
    why="Headings and datelines recur in new text too, so they hardly inflate a score.",
    needs="two splits",
    on_text=True,
    find=find,
)
