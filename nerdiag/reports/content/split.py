"""A proposed split as a report."""

import pandas as pd

from nerdiag.analyses.audit.split import Split
from nerdiag.reports.model import Block, Column, Paragraph, Report, Section, Table


def split_table(split: Split) -> Table:
    """The size and labels of each part of a proposed split."""
    labels = pd.DataFrame(split.table["labels"].tolist())
    columns = [
        Column("split", "Split"),
        Column("documents", "Documents", "count"),
        Column("tokens", "Tokens", "count"),
        Column("share", "Share", "percent"),
        *(Column(f"label:{label}", label, "count") for label in labels.columns),
    ]
    return Table("Split", split.table.join(labels.add_prefix("label:")), columns, csv=True, latex=True)


def split_report(split: Split) -> Report:
    """The report of a proposed split."""
    blocks: list[Block] = [split_table(split), *(Paragraph(note, "note") for note in split.notes)]
    return Report("Train, dev and test", [Section("split", "Split", blocks)], data=split.to_json())
