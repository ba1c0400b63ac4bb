"""The audit as a report."""

import pandas as pd

from nerdiag.analyses.audit.fingerprints import fingerprints
from nerdiag.analyses.audit.result import Audit
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import count
from nerdiag.reports.content import audit_parts as parts
from nerdiag.reports.model import (
    Block,
    Column,
    Paragraph,
    Passages,
    Report,
    Section,
    Table,
    Takeaway,
    Takeaways,
)

# With more layers, as in a crowd, only the main one gets charts and tables of its own.
_LAYERS_IN_DETAIL = 6


def audit_report(result: Audit) -> Report:
    """The report of an audit: findings, statistics, metrics and every location."""
    findings = result.findings
    listed = [
        Takeaway(
            f.check.severity,
            Message("{}. {} {}{}", f.check.title, f.message, f.check.why, " (Accepted.)" * f.accepted),
            "locations" if f.locations else None,
            lead=f"{f.check.title}.",
            kind=f.check.name,
        )
        for f in findings
    ]
    passages = [
        parts.location_passage(result.corpus, at, finding.check.name)
        for finding in findings
        for at in finding.locations
    ]
    titles = {finding.check.name: finding.check.title for finding in findings}
    outcomes = [(check.group, check.title, "Passed") for check in result.passed]
    outcomes += [(check.group, check.title, f"Not run: needs {check.needs}") for check in result.skipped]
    others = pd.DataFrame(outcomes, columns=["group", "check", "outcome"])
    other_columns = [Column(name, name.capitalize()) for name in others.columns]
    baseline = [Paragraph(result.baseline.in_words)] if result.baseline else []
    is_placed = any(at.file for finding in findings for at in finding.locations)
    columns = [Column("place", "File")] * is_placed
    sections = [
        Section("findings", "Findings", [Paragraph(result.conclusion), *baseline, Takeaways(listed)]),
        Section(
            "statistics",
            "Statistics",
            [
                Table("Size", result.summary, parts.SUMMARY_COLUMNS, latex=True),
                # Splits that were given as such are the rows of the table above.
                *parts.split_tables(result)[list(result.splits) == list(result.main.splits) :],
                Table("Structure", result.summary, [parts.SUMMARY_COLUMNS[0], *parts.SHAPE_COLUMNS]),
            ],
        ),
        Section("labels", "Labels, lengths and nesting", _layer_blocks(result), in_summary=False),
        Section("metrics", "Dataset metrics", [parts.metrics_table(result)]),
        Section("attributes", "Attributes", parts.attribute_charts(result), in_summary=False),
        Section("passed", "Other checks", [Table("Other checks", others, other_columns)]),
        Section(
            "locations",
            "Locations",
            [Passages("Locations", passages, browse=True, columns=columns, kinds=titles, csv=True)],
            in_summary=False,
        ),
    ]
    corpus = result.corpus
    return Report(
        "Dataset audit",
        sections,
        subtitle=f"{count(len(corpus.documents), 'document')}, {count(len(corpus.spans), 'span')}",
        data=result.to_json(),
        notices=corpus.notices,
        labels=corpus.labels,
        annotators=corpus.names("annotator"),
        subjects=parts.audit_subjects(result),
    )


def places_report(result: Audit) -> Report:
    """Only the data that SARIF needs: the findings, with titles and fingerprints."""
    data = result.to_json()["findings"]
    for finding, own in zip(result.findings, data, strict=True):
        own["title"] = finding.check.title
        prints = fingerprints(result.corpus, finding.check, finding.locations)
        for example, one in zip(own["examples"], prints, strict=True):
            example["fingerprint"] = one.digest
    return Report("Dataset audit", [], data={"findings": data}, subjects=parts.audit_subjects(result))


def _layer_blocks(result: Audit) -> list[Block]:
    blocks: list[Block] = []
    names = list(result.splits) if len(result.splits) <= _LAYERS_IN_DETAIL else [result.main.name]
    for name in names:
        statistics, labels = result.splits[name], result.corpus.labels
        blocks += [Paragraph(named(name), "heading"), Paragraph(parts.structure_sentence(statistics))]
        if statistics.spans:
            charts: list[Block] = [parts.label_chart(statistics, labels), parts.length_chart(statistics)]
            tables = [
                Table(Message("Labels of {}", named(name)), statistics.labels, parts.LABEL_COLUMNS),
                Table(Message("Lengths of {}", named(name)), statistics.lengths, parts.LENGTH_COLUMNS),
            ]
            blocks += [*charts, *tables] if len(statistics.lengths) else [charts[0], tables[0]]
        if len(statistics.nesting):
            blocks.append(parts.nesting_graph(statistics, labels))
        if len(statistics.inconsistent):
            blocks.append(
                Table(
                    Message("Strings with several labels in {}", named(name)),
                    statistics.inconsistent,
                    parts.STRING_COLUMNS,
                )
            )
    return blocks
