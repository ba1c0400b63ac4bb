"""The report that follows agreement over rounds of annotation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nerdiag.analyses.agreement.diagnosis.changes import MeasureChanges
from nerdiag.analyses.agreement.glossary import MEASURES
from nerdiag.analyses.bootstrap import Estimate
from nerdiag.analyses.rounds.analysis import Rounds
from nerdiag.analyses.rounds.questions import Fate, Rate
from nerdiag.analyses.rounds.trend import Change, Course, Trend
from nerdiag.core.messages import Message, message_frame, named
from nerdiag.core.wording import UNDEFINED, count
from nerdiag.reports.charts.specs import Line, LineChart
from nerdiag.reports.model import Column, Holds, Paragraph, Report, Section, Table, Takeaway, Takeaways
from nerdiag.reports.palette import NEUTRAL, label_colors
from nerdiag.reports.subjects import Subjects

# A table shows the first round and the latest, up to this many in all. Charts and JSON have every one.
_MOST_COLUMNS = 5
_MOST_LINES = 6
_VERDICT = Column(
    "verdict",
    "Verdict",
    explanation="Better or worse: a real change. Harder, easier or other annotators: that explains it. "
    "Unclear: it may. Steady: within chance. Untested: too few documents.",
)
_CHANGE = Column("change", "Change", "score"), _VERDICT
COUNTING = (
    "A count such as 3 of 40 is 3 disputes in the 40 places where the question could arise. All rounds are "
    "counted alike, so it can differ from that round's own list of sites."
)


def rounds_report(rounds: Rounds) -> Report:
    """The report that follows agreement and the guideline's questions over rounds."""
    trend, corpora = rounds.trend, rounds.corpora
    labels = sorted({label for corpus in corpora for label in corpus.labels})
    said = [
        (trend.summary, "rounds"),
        (trend.explanation, "rounds"),
        (trend.latest, "rounds"),
        (trend.movers, "labels"),
        (rounds.rule_summary, "patterns"),
        (rounds.question_summary, "patterns"),
    ]
    findings = [Takeaway("info", text, section) for text, section in said if text]
    if trend.overall.verdict == "worse":
        findings[0] = replace(findings[0], severity="warning")
    findings[1:1] = [Takeaway("warning", text, "rounds") for text in rounds.overlaps]
    questions = [_rules(rounds.rules)] if rounds.rules else []
    questions.append(_fates("Questions", rounds.questions, trend))
    by_label = [_courses_chart("By label", trend.labels, trend, label_colors(labels))]
    people = [replace(course, name=named(course.name)) for course in trend.people]
    measures = changes_table("Measures", rounds.changes, main=len(corpora) == 2)
    courses = [Course("The team", trend.f1, trend.overall), *trend.labels, *people]
    return Report(
        "Two rounds compared" if len(corpora) == 2 else f"{len(corpora)} rounds compared",
        [
            Section("findings", "Findings", [Takeaways(findings)]),
            Section("rounds", "Round by round", [_team_chart(trend), _steps(trend)]),
            Section("patterns", "Questions", questions),
            Section("labels", "Labels", [*by_label, _courses("Labels", "label", trend.labels, trend)]),
            Section(
                "annotators",
                "Annotators",
                [
                    _courses_chart("By annotator", people, trend, {}),
                    _courses("Annotators", "annotator", trend.people, trend),
                ],
                # Each of two has the team's figure.
                in_summary=len(people) > 2,
            ),
            Section(
                "measures",
                "First round and last",
                [measures, Paragraph(rounds.precision.summary, "note")],
                in_summary=len(corpora) == 2,
            ),
            Section(
                "intervals", "Intervals", [_changes(courses), _intervals(courses, trend)], in_summary=False
            ),
        ],
        subtitle=f"{count(trend.documents[0], 'shared document')} in the first round and "
        f"{trend.documents[-1]:,} in the last, {rounds.changes.common_documents:,} in common",
        data=rounds.to_json(),
        notices=rounds.notices,
        labels=labels,
        annotators=list(dict.fromkeys(name for corpus in corpora for name in corpus.names("annotator"))),
        subjects=sum(map(Subjects.of, corpora), Subjects()),
    )


def course_chart(course: Course, trend: Trend) -> LineChart:
    """One label's or one person's agreement, with its interval."""
    return _chart(course.name, [_line(f"{course.name}, with its 95% interval", course.f1, band=True)], trend)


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


def _line(name: str, f1: Sequence[Estimate], *, band: bool, color: str | None = None) -> Line:
    """A figure from a few documents, which has no interval, would pull the eye and the axis."""
    x = [n for n, each in enumerate(f1) if each.low is not None]
    x = x if len(x) > 1 else list(range(len(f1)))
    low, high = ([f1[n].low for n in x], [f1[n].high for n in x]) if band else (None, None)
    return Line(name, x, [f1[n].value for n in x], low, high, color=color)


def _chart(title: str, lines: Sequence[Line], trend: Trend) -> LineChart:
    limits = -0.3, len(trend.names) - 0.7
    return LineChart(title, lines, y_axis="Exact F1", ticks=trend.names, x_limits=limits)


def _team_chart(trend: Trend) -> LineChart:
    lines = [_line("The team, with its 95% interval", trend.f1, band=True)]
    x: list[float] = []
    y: list[float | None] = []
    for step in trend.steps:
        if step and step.reasons:
            # A branch from the earlier round. The gap parts it from the next.
            x += [step.earlier, step.later, step.later]
            y += [trend.f1[step.earlier].value, trend.expected(step), None]
    if x:
        lines.append(Line("Expected of unchanged annotators", x, y, color=NEUTRAL, dashed=True))
    return _chart("The team", lines, trend)


def _courses_chart(title: str, courses: Sequence[Course], trend: Trend, colors: dict[str, str]) -> LineChart:
    """Of many, those that changed most clearly."""
    shown = sorted(courses, key=lambda own: -abs(own.change.score) if own.change else 1)[:_MOST_LINES]
    lines = [
        _line(own.name, own.f1, band=False, color=colors.get(own.name)) for own in courses if own in shown
    ]
    return _chart(title if len(shown) == len(courses) else f"{title}: the clearest changes", lines, trend)


def _range(estimate: Estimate, sign: str = "") -> str:
    return UNDEFINED if estimate.low is None else f"{estimate.low:{sign}z.3f} to {estimate.high:{sign}z.3f}"


def _change_cells(change: Change | None) -> dict[str, Any]:
    return {"change": change and change.difference.value, "verdict": change.verdict if change else UNDEFINED}


def _table(title: str, rows: list[dict[str, Any]], columns: Sequence[Column], **options: Any) -> Table:
    keys = [column.key for column in columns]
    return Table(title, message_frame(rows, keys, *{keys[0], "round"}.intersection(keys)), columns, **options)


def _steps(trend: Trend) -> Table:
    rows = [
        {"round": Message(name), "documents": size, "f1": f1.value, "interval": _range(f1)}
        | {"expected": trend.expected(step), **_change_cells(step)}
        for name, size, f1, step in zip(trend.names, trend.documents, trend.f1, trend.steps, strict=True)
    ]
    expected = "What the round before predicts for this one's labels, lengths, strings and annotators."
    columns = [
        Column("round", "Round"),
        Column("documents", "Documents", "count", explanation="Those that two or more annotators read."),
        Column("f1", "Exact F1", "score"),
        Column("interval", "95% interval"),
        Column("expected", "Expected", "score", explanation=expected),
        *_CHANGE,
    ]
    main = len(rows) > 2
    return _table(
        "Rounds", rows, columns, note=f"Expected: {expected[0].lower()}{expected[1:]}", csv=main, latex=main
    )


def _shown(trend: Trend) -> list[int]:
    return [0, *range(1, len(trend.names))[1 - _MOST_COLUMNS :]]


def _courses(title: str, holds: Holds, courses: Sequence[Course], trend: Trend) -> Table:
    rows = [
        {holds: own.name, **{f"f1_{n}": f1.value for n, f1 in enumerate(own.f1)}, **_change_cells(own.change)}
        for own in courses
    ]
    by_round = [Column(f"f1_{n}", trend.names[n], "score") for n in _shown(trend)]
    note = "Exact F1. The change is from the first round that has enough of its spans to the last."
    return _table(
        title, rows, [Column(holds, holds.capitalize(), holds=holds), *by_round, *_CHANGE], note=note
    )


def _changes(courses: Sequence[Course]) -> Table:
    rows = [
        {
            "name": own.name,
            "change": change.difference.value,
            "interval": _range(change.difference, "+"),
            "mix": change.mix.value,
            "like_for_like": change.like_for_like.value,
            "range": _range(change.like_for_like, "+"),
        }
        for own in courses
        if (change := own.change)
    ]
    columns = [
        Column("name", "Of"),
        _CHANGE[0],
        Column("interval", "95% interval"),
        Column("mix", "From the mix", "score", explanation="What unchanged annotators would have shown."),
        Column("like_for_like", "Like for like", "score", explanation="The change, less that from the mix."),
        Column("range", "Its 95% interval"),
    ]
    return _table("Changes in exact F1", rows, columns)


def _intervals(courses: Sequence[Course], trend: Trend) -> Table:
    rows = [
        {"name": own.name, "round": Message(name), "f1": f1.value, "low": f1.low, "high": f1.high}
        for own in courses
        for name, f1 in zip(trend.names, own.f1, strict=True)
        if f1.value is not None
    ]
    columns = [Column("name", "Of"), Column("round", "Round"), Column("f1", "Exact F1", "score")]
    columns += [Column(key, key.capitalize(), "score") for key in ("low", "high")]
    return _table("Exact F1 in every round", rows, columns, note="Low and High bound a 95% interval.")


def _of(rate: Rate) -> str:
    return f"{rate.disputes:,} of {rate.opportunities:,}" if rate.opportunities else UNDEFINED


def _fates(title: str, fates: Sequence[Fate], trend: Trend) -> Table:
    rows = [
        {"description": own.description, "status": own.status}
        | {f"round_{n}": _of(rate) for n, rate in enumerate(own.rounds)}
        | {side: _of(getattr(own, side)) if own.since_answer else "" for side in ("before", "after")}
        for own in fates
    ]
    by_round = [Column(f"round_{n}", trend.names[n], explanation=COUNTING) for n in _shown(trend)]
    columns = [Column("description", "Question"), Column("status", "Status"), *by_round]
    if any(own.since_answer for own in fates):
        sides = {"before": "Before its answer", "after": "Since"}
        columns[2:2] = [Column(key, title, explanation=COUNTING) for key, title in sides.items()]
    return _table(title, rows, columns, note=COUNTING)


def _rules(fates: Sequence[Fate]) -> Table:
    rows = [
        {
            "description": own.description,
            "status": own.status,
            "before": _of(own.before),
            "after": _of(own.after),
        }
        for own in fates
    ]
    columns = [
        Column("description", "Rule"),
        Column("status", "Its disputes"),
        Column("before", "Before the rule", explanation=COUNTING),
        Column("after", "Since the rule", explanation=COUNTING),
    ]
    return _table("Rules", rows, columns, note="In the annotators' own work, whatever was decided later.")
