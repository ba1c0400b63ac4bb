"""The report of scores on tuples, and the parts that the report on grounded entities shares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from nerdiag.analyses.evaluation.grounded import matching
from nerdiag.analyses.evaluation.tuples.items import SUBTASKS
from nerdiag.analyses.evaluation.tuples.result import POOLED, TaskEvaluation
from nerdiag.core.messages import Message, free_text, joined, named
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, name_listing
from nerdiag.reports.charts.specs import GroupedBarChart, Series
from nerdiag.reports.model import (
    Block,
    Column,
    Figure,
    Figures,
    Paragraph,
    Passage,
    Passages,
    Report,
    Section,
    Table,
    lane_of,
    passage_in,
)
from nerdiag.reports.subjects import Subjects

TITLES = {name: about.title for name, about in SUBTASKS.items()}
TITLES |= {name: needs.title for name, needs in matching.SUBTASKS.items()} | {POOLED: "All tuples"}

SYSTEM, SUBTASK = Column("system", "System", holds="annotator"), Column("subtask", "Subtask")
INTERVAL = [
    Column("low", "Low", "score", explanation="The lower end of the 95% interval"),
    Column("high", "High", "score", explanation="The upper end of the 95% interval"),
]
SCORES = [
    Column("gold", "Gold", "count"),
    Column("predicted", "Predicted", "count"),
    Column("tp", "TP", "count", explanation="True positives: predictions that are right"),
    Column("precision", "P", "score", explanation="Precision: right, of those predicted"),
    Column("recall", "R", "score", explanation="Recall: right, of those in the gold"),
    Column("f1", "F1", "score", explanation="Twice the right ones, over gold and predicted together"),
    *INTERVAL,
]
MISTAKE_COLUMNS = [
    Column("text", "Words", holds="text"),
    Column("gold", "Gold"),
    Column("predicted", "Predicted"),
]
_RULES = {
    "multiset": "each gold tuple can be found once",
    "set": "repeats are removed on both sides",
    "multi-match": "every prediction that is in the gold is right, however often it is made",
}


def tuples_report(result: TaskEvaluation, dataset: str = "") -> Report:
    """The report of scores on tuples."""
    return task_report(result, "Information extraction scores", dataset, tuples_sections(result))


def tuples_sections(result: TaskEvaluation) -> list[Section]:
    """That report's sections, which the app shows too."""
    compared = {name: about.compares for name, about in SUBTASKS.items()}
    rule = f"Duplicates ({result.settings['duplicates']}): {_RULES[result.settings['duplicates']]}."
    if "triplet" in set(result.subtasks["subtask"]):
        rule += " The parts of triplets are always sets."
    if symmetric := result.settings["symmetric"]:
        rule += f" Without direction: {listing(symmetric, 12)}."
    return [
        summary_section(result, compared, rule),
        *_generalisation(result),
        types_section(result),
        errors_section(result),
    ]


def task_report(result: TaskEvaluation, title: str, dataset: str, sections: Sequence[Section]) -> Report:
    """A report of `sections`, followed by every mistake."""
    scope = f"{count(len(result.systems), 'system')} on {count(result.documents, 'document')}"
    report = Report(
        title,
        [*sections, Section("mistakes", "Every mistake", [mistakes(result)], in_summary=False)],
        subtitle=Message("{}: {}", free_text(dataset), scope) if dataset else scope,
        data=result.to_json(),
        notices=result.notices,
        labels=sorted({*result.corpus.labels, *result.labels["label"]}),
        subjects=Subjects.of(result.corpus),
    )
    return replace(report, provenance=replace(report.provenance, settings=result.settings))


def titled(frame: pd.DataFrame) -> pd.DataFrame:
    """A table with its subtasks and groups under the names that people read."""
    shown = frame.assign(subtask=frame["subtask"].map(TITLES))
    return shown.assign(group=frame["group"].str.replace("_", " ")) if "group" in frame else shown


def score_table(result: TaskEvaluation, title: str, frame: pd.DataFrame, *keys: Column, **more: Any) -> Table:
    """Precision, recall and F1 for each system, subtask and further key."""
    system = [SYSTEM] if len(result.systems) > 1 else []
    return Table(title, titled(frame), [*system, SUBTASK, *keys, *SCORES], **more)


def summary_section(result: TaskEvaluation, compared: Mapping[str, str], rule: str) -> Section:
    """The headline scores. `compared` says what each subtask compares, and `rule` how matches count."""
    name = (
        f"F1, {TITLES[result.headline]}"
        if result.task == "gmner"
        else f"F1, {TITLES[result.headline].lower()}"
    )
    figures = [
        Figure(
            named(row["system"]),
            row["f1"],
            row["low"],
            row["high"],
            format="score",
            note=f"{name}, by {row['mode']}",
        )
        for row in plain(result.systems)
    ]
    subtasks = list(dict.fromkeys(result.subtasks["subtask"]))
    meanings = " ".join(f"{TITLES[one]}: {compared[one]}." for one in subtasks)
    by_mode = result.systems.groupby("mode", sort=False)["system"].agg(list).to_dict()
    each = [
        Message("{} ({})", m, name_listing(s)) if len(by_mode) > 1 else str(m) for m, s in by_mode.items()
    ]
    compared_by = Message("Compared by {}. {}", joined(" and by ", each), meanings)
    blocks: list[Block] = [
        Figures(figures),
        score_table(result, "Scores", result.subtasks, note=compared_by, csv=True, latex=True),
        f1_chart("F1 by subtask", titled(result.subtasks), "subtask", "system"),
    ]
    if len(result.differences):
        columns = [SYSTEM, SUBTASK, Column("value", "Difference in F1", "score"), *INTERVAL]
        title = Message("Against {}", named(result.systems["system"].iloc[0]))
        note = "Where Low is below 0 and High above it, the difference may be chance."
        blocks.append(Table(title, titled(result.differences), columns, note=note))
    replicates, unit = result.bootstrap["n"], result.bootstrap["unit"]
    intervals = (
        f" Intervals are 95%, from {count(replicates, 'replicate')} over {unit}s." if replicates else ""
    )
    return Section("scores", "Scores", [*blocks, Paragraph(f"Micro-averaged. {rule}{intervals}", "detail")])


def f1_chart(title: str, frame: pd.DataFrame, category: str, series: str) -> GroupedBarChart:
    """F1 with intervals, grouped by the column `category` and coloured by the column `series`."""
    categories = list(dict.fromkeys(frame[category]))
    bars = []
    for name, rows in frame.groupby(series, sort=False):
        own = rows.set_index(category).reindex(categories)
        bars.append(
            Series(
                named(str(name)) if series == "system" else str(name),
                *(plain(own[key].tolist()) for key in ("f1", "low", "high")),
            )
        )
    shown = list(map(named, categories)) if category == "system" else categories
    return GroupedBarChart(title, shown, bars, axis="F1", format="score", limits=(0, 1))


def _generalisation(result: TaskEvaluation) -> Iterable[Section]:
    if not len(result.gaps):
        return
    group = Column("group", "Types")
    columns = [SYSTEM, SUBTASK, Column("value", "Gap", "score"), *INTERVAL]
    note = f"Unseen: {listing(result.settings['unseen'], 30)}."
    pooled = result.groups[result.groups["subtask"] == POOLED]
    blocks: list[Block] = [
        Table(
            "Generalisation gap",
            titled(result.gaps),
            columns,
            note="F1 on seen types less F1 on unseen ones.",
        ),
        score_table(result, "Seen and unseen types", result.groups, group, note=note),
        f1_chart("F1 on all tuples", pooled, "system", "group"),
    ]
    yield Section("generalisation", "Seen and unseen", blocks)


def types_section(result: TaskEvaluation) -> Section:
    """The scores by type."""
    table = score_table(result, "Scores by type", result.labels, Column("label", "Type"))
    return Section("types", "Types", [table], in_summary=False)


def errors_section(result: TaskEvaluation, note: str = "") -> Section:
    """The number of mistakes of each kind."""
    counts = result.error_counts.sort_values("count", ascending=False, kind="stable")
    order = {name: index for index, name in enumerate([*result.systems["system"], *TITLES])}
    counts = counts.sort_values(["system", "subtask"], key=lambda column: column.map(order), kind="stable")
    note = note or "A miss and a false alarm on the same spans are one mistake, of type or of direction."
    columns = [SYSTEM, SUBTASK, Column("kind", "Mistake"), Column("count", "Count", "count")]
    block = (
        Table("Mistakes by kind", titled(counts), columns, note=note)
        if len(counts)
        else Paragraph("There are none.")
    )
    return Section("errors", "Mistakes", [block])


def mistakes(result: TaskEvaluation) -> Passages:
    """A passage for every mistake."""
    gold = result.corpus.names("gold")[0]
    items = [_passage(result, gold, row) for row in result.errors.to_dict("records")]
    return Passages("Every mistake", items, browse=True, columns=[SUBTASK, *MISTAKE_COLUMNS])


def _passage(result: TaskEvaluation, gold: str, row: Mapping[Any, Any]) -> Passage:
    corpus = result.corpus
    return passage_in(
        corpus.documents[corpus.document_index[row["document"]]].text,
        row["document"],
        row["start"],
        row["end"],
        [lane_of(name, spans) for name, spans in zip((gold, row["system"]), row["spans"], strict=True)],
        kind=row["kind"],
        values=plain([TITLES[row["subtask"]], row["text"], row["gold"], row["predicted"]]),
    )
