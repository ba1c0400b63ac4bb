"""The report that compares two rounds of annotation."""

from nerdiag.analyses.agreement.diagnosis.changes import MeasureChanges
from nerdiag.analyses.agreement.diagnosis.rounds import Rounds
from nerdiag.analyses.agreement.glossary import MEASURES
from nerdiag.core.wording import count
from nerdiag.reports.charts.specs import GroupedBarChart, Series
from nerdiag.reports.model import Column, Report, Section, Table, Takeaway, Takeaways
from nerdiag.reports.subjects import Subjects


def rounds_report(rounds: Rounds) -> Report:
    """The report that compares two rounds."""
    before, after, changes = rounds.before, rounds.after, rounds.changes
    fell = changes.measures["f1_exact"].verdict == "lower"
    findings = [
        Takeaway("warning" if fell else "info", changes.summary, "measures"),
        Takeaway("info", rounds.pattern_summary, "patterns"),
        Takeaway("info", rounds.precision.summary),
    ]
    labels = [
        Column("label", "Label", holds="label"),
        Column("spans_before", "Spans before", "count"),
        Column("spans_after", "Spans after", "count"),
        Column("f1_exact_before", "F1 before", "score"),
        Column("f1_exact_after", "F1 after", "score"),
        Column("change", "Change", "score"),
    ]
    patterns = [
        Column("status", "Status", explanation="Gone: no longer frequent enough to be found."),
        Column("sites_before", "Sites before", "count"),
        Column("sites_after", "Sites after", "count"),
        Column("description", "Question"),
    ]
    measures = changes_table("Measures", changes, main=True)
    return Report(
        "Two rounds compared",
        [
            Section("findings", "Findings", [Takeaways(findings)]),
            Section("measures", "Measures", [_chart(changes), measures]),
            Section("labels", "Labels", [Table("Labels", rounds.labels, labels)]),
            Section("patterns", "Patterns", [Table("Patterns", rounds.patterns, patterns)]),
        ],
        subtitle=f"{count(before.shared_documents, 'shared document')} before and {after.shared_documents:,} "
        f"after, {changes.common_documents:,} in common",
        data=rounds.to_json(),
        notices=rounds.notices,
        labels=sorted({*before.corpus.labels, *after.corpus.labels}),
        annotators=list(dict.fromkeys([*before.annotators, *after.annotators])),
        subjects=Subjects.of(before.corpus) + Subjects.of(after.corpus),
    )


def changes_table(title: str, changes: MeasureChanges, *, main: bool = False) -> Table:
    """Every measure before and after. The `main` table is the one that a CSV or LaTeX file holds."""
    frame, used = changes.table, changes.bootstrap
    columns = [Column("measure", "Measure")]
    keys = ["before", "after", "change", *(["low", "high"] if used.n else [])]
    columns += [Column(key, key.capitalize(), "score") for key in keys]
    note = ""
    if used.n:
        columns.append(Column("verdict", "Verdict"))
        note = (
            f"Low and High bound the change: a 95% interval from {count(used.n, 'paired replicate')} over "
            f"{count(used.units, used.unit)}."
        )
    titled = frame.assign(measure=[MEASURES[name].title for name in frame["measure"]])
    return Table(title, titled, columns, note=note, csv=main, latex=main)


def _chart(changes: MeasureChanges) -> GroupedBarChart:
    shown = {name: change for name, change in changes.measures.items() if change.difference.value is not None}
    sides = {"Before": [c.before for c in shown.values()], "After": [c.after for c in shown.values()]}
    series = [
        Series(name, [e.value for e in side], [e.low for e in side], [e.high for e in side])
        for name, side in sides.items()
    ]
    return GroupedBarChart(
        "Before and after", [MEASURES[name].title for name in shown], series, format="score"
    )
