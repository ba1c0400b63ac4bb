"""Scores against a threshold on the systems' confidence, for the reports and the app."""

from collections.abc import Sequence

from nerdiag.analyses.evaluation.spans.breakdown import Row
from nerdiag.analyses.evaluation.spans.thresholds import OPTIMISM, Curve
from nerdiag.core.messages import Message, named
from nerdiag.reports.charts.specs import Line, LineChart
from nerdiag.reports.content.evaluation_parts import SUPPORT, SYSTEM
from nerdiag.reports.model import Block, Column, Paragraph, Section, Table

ALL_LABELS = "All labels"
THRESHOLD_COLUMNS = [
    SYSTEM,
    Column("label", "Label", holds="label"),
    Column("threshold", "Threshold", explanation="Keep the predictions with this score or more."),
    Column("precision", "Precision", "score"),
    Column("recall", "Recall", "score"),
    Column("f1", "F1", "score", explanation="At the best threshold, which was chosen on this very data."),
    Column("f1_held_out", "Held-out F1", "score", explanation="With thresholds chosen on other documents."),
    Column("f1_all", "Uncut F1", "score", explanation="With no threshold."),
    SUPPORT,
]
# More charts than this would bury the rest of a report. The table has every label.
_MOST_CHARTS = 12


def threshold_rows(curves: Sequence[Curve]) -> list[Row]:
    """A threshold is text, since three decimals of 0.9996 would be another one."""
    return [
        row | {"label": row["label"] or ALL_LABELS, "threshold": _shown(row["threshold"])}
        for row in map(Curve.row, curves)
    ]


def _shown(threshold: float | None) -> str | None:
    return (
        None
        if threshold is None
        else f"{threshold:.2f}"
        if round(threshold, 2) == threshold
        else str(threshold)
    )


def threshold_note(curves: Sequence[Curve]) -> str:
    unscored = " Predictions without a score, or with no place in the text, are always kept."
    return OPTIMISM + unscored * any(curve.unscored for curve in curves)


def threshold_chart(curve: Curve) -> LineChart:
    points, best = curve.outline(), curve.row()
    x = [point["threshold"] for point in points]
    names = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    return LineChart(
        Message("{}: {}", named(curve.system), curve.label or ALL_LABELS.lower()),
        [Line(name, x, [point[key] for point in points]) for key, name in names.items()],
        x_axis="Lowest score that is kept",
        limits=(0, 1),
        reference=None
        if best["threshold"] is None
        else (f"Best: {_shown(best['threshold'])}", best["threshold"]),
    )


def thresholds_section(curves: Sequence[Curve], ranking: Sequence[str]) -> Section:
    """Charts of every system's whole curve, and then of the best one's commonest labels."""
    ranked = sorted(curves, key=lambda curve: ranking.index(curve.system))
    drawn = sorted(ranked, key=lambda c: (c.label is not None, ranking.index(c.system), -c.support))
    drawn = [curve for curve in drawn if curve.label is None or curve.system == ranked[0].system]
    blocks: list[Block] = [
        Table("Best thresholds", threshold_rows(ranked), THRESHOLD_COLUMNS),
        Paragraph(threshold_note(curves)),
        *map(threshold_chart, drawn[:_MOST_CHARTS]),
    ]
    return Section("thresholds", "Thresholds", blocks)
