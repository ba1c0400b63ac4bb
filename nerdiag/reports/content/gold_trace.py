"""Where each span of an exported gold standard comes from."""

from nerdiag.project.outcomes.gold import TRACE_COLUMNS, Gold
from nerdiag.reports.model import Column, Holds, Report, Section, Table

_HOLDS: dict[str, Holds] = {"document": "document", "label": "label", "text": "text", "author": "annotator"}


def trace_report(gold: Gold) -> Report:
    """A table of every gold span, with who or what decided it."""
    columns = [
        Column(key, key, "integer" if key in ("start", "end") else "auto", holds=_HOLDS.get(key, "plain"))
        for key in TRACE_COLUMNS
    ]
    return Report(
        "Origins of the gold spans",
        [Section("trace", "Spans", [Table("Spans", gold.trace, columns, csv=True)])],
        data={"spans": gold.trace},
        notices=gold.notices,
        labels=gold.corpus.labels,
    )
