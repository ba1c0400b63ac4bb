"""The charts and table columns of an evaluation, which the reports and the app share."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.evaluation.answer_terms import FAILURES
from nerdiag.analyses.evaluation.spans.analysis import DESCRIPTIONS
from nerdiag.analyses.evaluation.spans.attributes import title_of
from nerdiag.analyses.evaluation.spans.breakdown import FEWEST_UNITS, Breakdown, Row, table_of
from nerdiag.analyses.evaluation.spans.buckets import Bucket, range_in_words
from nerdiag.analyses.evaluation.spans.outcomes import KINDS
from nerdiag.analyses.evaluation.spans.result import Comparison, Evaluation
from nerdiag.core.messages import Message, named, user_value
from nerdiag.reports.charts.specs import Bar, BarChart, GroupedBarChart, HeatMap, Series
from nerdiag.reports.model import Column
from nerdiag.reports.palette import KIND_COLORS, SERIES, series_color

if TYPE_CHECKING:
    import pandas as pd

ERROR_COLORS = {**KIND_COLORS, "missed": KIND_COLORS["missing"], "spurious": SERIES[5]}
_INTERVAL = "of the likely range, a 95% bootstrap interval"
_RANKED = f"Of the buckets in {FEWEST_UNITS} or more documents or sentences, if there are two."

SYSTEM = Column("system", "System", holds="annotator")
ATTRIBUTE = Column("attribute", "Attribute")
BUCKET = Column("bucket", "Bucket")
SUPPORT = Column("support", "Gold", "count", explanation="Gold spans; for attributes of words, their tokens.")
ENDS = [
    Column("low", "Low", "score", explanation=f"The lower end {_INTERVAL}."),
    Column("high", "High", "score", explanation=f"The upper end {_INTERVAL}."),
]
SCORES = [
    Column("precision", "Precision", "score", explanation="The share of predictions that are right."),
    Column("recall", "Recall", "score", explanation="The share of gold spans that were found."),
    Column("f1", "F1", "score", explanation="Their harmonic mean. A near miss counts against both."),
    *ENDS,
]
COUNTS = [
    Column("tp", "TP", "count", explanation="True positives: predictions that are right."),
    Column("fp", "FP", "count", explanation="False positives: spurious, or with wrong edges or type."),
    Column("fn", "FN", "count", explanation="False negatives: missed, or found with wrong edges or type."),
]
SYSTEM_COLUMNS = [Column("name", "System", holds="annotator"), *SCORES, *COUNTS]
VARIANT_COLUMNS = [
    Column(
        "f1_macro", "Macro F1", "score", explanation="The mean over the labels in gold or the predictions."
    ),
    Column("f1_overlap", "Overlap F1", "score", explanation="Any overlap with the same label, one to one."),
    Column("f1_untyped", "Untyped F1", "score", explanation="The same characters, whatever the label."),
    Column(
        "documents_right",
        "Documents right",
        "percent",
        explanation="Documents with no error; with critical labels, no error that involves one.",
    ),
    Column(
        "token_accuracy",
        "Token accuracy",
        "percent",
        explanation="Tokens with gold's labels. Most tokens are O, so read it beside the all-O baseline.",
    ),
    Column(
        "token_accuracy_all_o", "All-O baseline", "percent", explanation="What predicting nothing scores."
    ),
]
KIND_COLUMNS = [Column(kind, kind.capitalize(), "count") for kind in KINDS]
LABEL_COLUMNS = [SYSTEM, Column("label", "Label", holds="label"), SUPPORT, *SCORES, *COUNTS]
DIAGNOSIS_COLUMNS = [
    ATTRIBUTE,
    Column("worst", "Worst bucket", explanation=_RANKED),
    Column("worst_f1", "Worst F1", "score"),
    Column("best", "Best bucket", explanation=_RANKED),
    Column("best_f1", "Best F1", "score"),
    Column("gap", "Gap", "score", explanation="Best less worst. Small buckets make large gaps by chance."),
    Column("spearman", "Trend", "number", explanation="Spearman's: 1 if F1 rises with it, -1 if it falls."),
    Column("spread", "Spread", "score", explanation="The standard deviation of the buckets' F1."),
]
PROFILE_COLUMNS = [
    ATTRIBUTE,
    Column("zeta", "Mean (ζ)", "number", explanation="The attribute's mean over gold."),
    Column(
        "rho",
        "Steadiness (ρ)",
        "score",
        explanation="The systems' mean absolute Spearman: how steadily F1 follows it.",
    ),
    Column("friedman", "Friedman χ²", "number", explanation="Whether the systems rank the buckets alike."),
    Column("p", "p", "score", explanation="Below 0.05, the attribute matters on this dataset."),
    Column("description", "Meaning"),
]
_DIFFERENCE = [
    Column(
        "difference", "Difference", "score", explanation="In F1, with both systems on the same replicates."
    ),
    *ENDS,
    Column(
        "p", "p", "score", explanation="Paired bootstrap, two-sided, not adjusted for the number of tests."
    ),
]
PAIR_COLUMNS = [
    Column("a", "Better", holds="annotator"),
    Column("b", "Worse", holds="annotator"),
    *_DIFFERENCE,
]
CONTRAST_COLUMNS = [
    ATTRIBUTE,
    Column("ahead", "Furthest ahead at", explanation=_RANKED),
    Column("ahead_by", "Ahead by", "score"),
    Column("behind", "Furthest behind at", explanation=_RANKED),
    Column("behind_by", "Behind by", "score"),
]
FAILURE_COLUMNS = [
    SYSTEM,
    *(Column(key, title, "percent", explanation=f"{meaning}.") for key, (title, meaning) in FAILURES.items()),
]
STRING_COLUMNS = [
    SYSTEM,
    Column(
        "f1", "F1 on offsets", "score", explanation="After grounding. An unfound string is a false positive."
    ),
    Column("multiset", "F1 on strings", "score", explanation="Within each document, with repeats counted."),
    Column("set", "F1 on distinct strings", "score", explanation="Within each document, without repeats."),
    Column("grounding", "Grounding"),
]


def difference_columns(comparison: Comparison) -> list[Column]:
    """The columns of two systems' differences by bucket."""
    sides = [Column("f1_a", named(comparison.a), "score"), Column("f1_b", named(comparison.b), "score")]
    return [ATTRIBUTE, BUCKET, SUPPORT, *sides, *_DIFFERENCE]


def titled(table: "pd.DataFrame | list[Row]") -> Any:
    """A table whose attributes are in plain words."""
    if isinstance(table, list):
        return [row | {"attribute": title_of(row["attribute"])} for row in table]
    return table.assign(attribute=table["attribute"].map(title_of)) if len(table) else table


def defined(values: Iterable[Any]) -> list[float | None]:
    """Numbers as a chart takes them: None in place of NaN."""
    return [None if value is None or math.isnan(value) else float(value) for value in values]


def value_range(values: Iterable[Iterable[float | None]]) -> tuple[float, float]:
    """The lowest and highest value, for the shades of a heat map, since scores lie close together."""
    known = [value for row in values for value in row if value is not None]
    return (min(known), max(known)) if len(set(known)) > 1 else (0, 1)


def ranked_rows(result: Evaluation) -> list[Row]:
    """A row for each system, the best first."""
    return [result.system_rows[result.position(name)] for name in result.ranking]


def ranked(result: Evaluation) -> "pd.DataFrame":
    """A table of the systems, the best first."""
    return table_of(ranked_rows(result))


def failure_rates(result: Evaluation) -> "pd.DataFrame":
    """A row for each system, and a column for each kind of failure."""
    rates = result.failures.pivot(index="system", columns="failure", values="rate").astype(float)
    return rates.loc[result.ranking].reset_index()


def string_scores(result: Evaluation) -> "pd.DataFrame":
    """Each system's F1 on offsets and on strings."""
    rows = [result.scores[result.position(name)] for name in result.ranking]
    scores = {mode: [row["strings"][mode]["f1"] for row in rows] for mode in ("multiset", "set")}
    return ranked(result).assign(system=result.ranking, **scores)


def score_chart(result: Evaluation) -> BarChart:
    """Each system's F1, with its interval."""
    bars = [
        Bar(named(row["name"]), *defined((row["f1"], row["low"], row["high"]))) for row in ranked_rows(result)
    ]
    return BarChart("Exact-span F1", bars, limits=(0, 1))


def error_chart(result: Evaluation) -> GroupedBarChart:
    """Each system's errors by kind."""
    table = ranked(result)
    series = [Series(kind, table[kind].tolist(), color=ERROR_COLORS[kind]) for kind in KINDS]
    return GroupedBarChart("Errors by kind", list(map(named, result.ranking)), series, stacked=True)


def bucket_name(breakdown: Breakdown, bucket: Bucket, *, in_words: bool = False) -> str:
    """A bucket's name, marked as metadata if it is a value of a field of the documents."""
    if breakdown.name not in DESCRIPTIONS:
        return user_value("metadata", bucket.name)
    return range_in_words(bucket.name) if in_words else bucket.name


def bucket_labels(breakdown: Breakdown) -> dict[str, str]:
    """Each bucket's name with its gold count, as a chart shows it, mapped to the name."""
    sizes = breakdown.counts.gold[:, 0].tolist()
    return {
        Message("{}  (n={:,.0f})", bucket_name(breakdown, b, in_words=True), size): b.name
        for b, size in zip(breakdown.division.buckets, sizes, strict=True)
    }


def bucket_chart(result: Evaluation, attribute: str, systems: Sequence[str]) -> GroupedBarChart:
    """The F1 of `systems` in each bucket of an attribute. Keys are (one of `bucket_labels`, system)."""
    breakdown, series = result.breakdowns[attribute], []
    for index, name in enumerate(systems):
        cells = breakdown.cells(result.position(name))
        f1, low, high = (defined(cell[key] for cell in cells) for key in ("f1", "low", "high"))
        series.append(Series(named(name), f1, low, high, color=series_color(index)))
    title = f"F1 by {title_of(attribute)}: {breakdown.description.lower()}"
    return GroupedBarChart(
        title, list(bucket_labels(breakdown)), series, axis="F1", format="score", limits=(0, 1)
    )


def bucket_map(result: Evaluation, attribute: str) -> HeatMap:
    """Every system in every bucket. Keys are (system, bucket)."""
    breakdown = result.breakdowns[attribute]
    values = [defined(breakdown.counts.supported_f1[result.position(name), :, 0]) for name in result.ranking]
    names = [bucket_name(breakdown, bucket) for bucket in breakdown.division.buckets]
    axis, limits = breakdown.description, value_range(values)
    return HeatMap(
        f"F1 by {title_of(attribute)}",
        list(map(named, result.ranking)),
        names,
        values,
        column_axis=axis,
        limits=limits,
    )


def difference_map(result: Evaluation, comparison: Comparison) -> HeatMap:
    """One system's lead over another in each ordered bucket. Keys are (title, number from 1)."""
    lead = {(row["attribute"], row["bucket"]): row["difference"] for row in comparison.bucket_rows}
    ordered = {name: b.division.buckets for name, b in result.breakdowns.items() if b.division.ordered}
    width = max(map(len, ordered.values()), default=0)
    values = [
        defined([*(lead.get((name, bucket.name)) for bucket in buckets), *[None] * (width - len(buckets))])
        for name, buckets in ordered.items()
    ]
    return HeatMap(
        Message("F1 of {} less {}", named(comparison.a), named(comparison.b)),
        list(map(title_of, ordered)),
        [str(number + 1) for number in range(width)],
        values,
        column_axis="Bucket, from the lowest values to the highest",
        diverging=True,
    )
