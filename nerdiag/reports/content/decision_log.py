"""Who decided what and when: the decisions in force, and every step that led there."""

import pandas as pd

from nerdiag.adjudication.outcomes.changes import list_changes
from nerdiag.base.plain import plain
from nerdiag.base.wording import count, quote
from nerdiag.project.project import Project
from nerdiag.reports.model import Column, Paragraph, Report, Section, Table

_WHEN = (Column("time", "Time (UTC)"), Column("author", "By", holds="annotator"))
_STEPS = (
    Column("number", "Step", "integer"),
    *_WHEN,
    Column("action", "Action"),
    Column("description", "What"),
    Column("places", "Places", "count"),
)
_DECISIONS = (
    Column("document", "Document", holds="document"),
    Column("start", "Start", "integer"),
    Column("end", "End", "integer"),
    Column("change", "Change"),
    Column("before", "Given"),
    Column("after", "Decided"),
    Column("basis", "Basis"),
    Column("reason", "Reason"),
    *_WHEN,
)


def decision_log(project: Project) -> Report:
    bench, changes = project.bench, list_changes(project.bench, cite=lambda words: quote(words, len(words)))
    steps = pd.DataFrame(
        [
            (entry.number, entry.time, entry.author, entry.action, entry.summary, len(step.places))
            for entry, step in project.history()
        ],
        columns=[column.key for column in _STEPS],
    )
    summary = (
        f"{count(len(steps), 'step')} led to {count(len(bench.ledger.decisions), 'decision')} and "
        f"{count(len(bench.ledger.rules), 'rule')}. {len(bench.open_sites):,} of "
        f"{count(len(bench.status), 'site')} are open."
    )
    sections = [
        Section("steps", "Steps", [Paragraph(summary), Table("Steps", _readable(steps), _STEPS)]),
        Section(
            "decisions",
            "Decisions in force",
            [Table("Decisions", _readable(changes), _DECISIONS, csv=True)],
            in_summary=False,
        ),
    ]
    people = [
        *bench.corpus.names("annotator"),
        *bench.corpus.names("excluded"),
        *steps["author"],
        *changes["author"],
    ]
    data = {"steps": plain(steps), "decisions": plain(changes), "notices": []}
    return Report(
        "Decision log",
        sections,
        data=data,
        labels=bench.corpus.labels,
        annotators=list(filter(None, dict.fromkeys(people))),
    )


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Times without the ISO punctuation; the heading says UTC."""
    return table.assign(time=[time.removesuffix("+00:00").replace("T", " ") for time in table["time"]])
