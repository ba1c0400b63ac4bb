"""The report of a learning curve. The app shows the same table and charts."""

from nerdiag.analyses.forecasting.curve.result import CAVEAT, LearningCurve
from nerdiag.core.messages import Message, named
from nerdiag.core.plain import plain
from nerdiag.core.wording import count
from nerdiag.reports.charts.specs import Line, LineChart
from nerdiag.reports.model import Column, Paragraph, Report, Section, Table
from nerdiag.reports.palette import NEUTRAL, label_colors, series_color
from nerdiag.reports.subjects import Subjects

ALL_LABELS = "All labels"
_RANGE_NOTE = (
    "Low and high are a likely range, from resampling the test text and the runs, with room for the "
    "curve to bend. Its coverage cannot be measured on one corpus."
)
# Each chart takes a while to draw, so only the commonest labels get one.
_MOST_CHARTS = 12


def curve_report(result: LearningCurve) -> Report:
    """The report of a learning curve."""
    extended = result.forecasts.dropna(subset="f1").sort_values("spans", ascending=False, kind="stable")
    labels = [label for label in extended["label"].unique() if label][:_MOST_CHARTS]
    points = result.points.assign(label=result.points["label"].replace("", ALL_LABELS))
    measured = Table(
        "Measured runs",
        points,
        [Column("label", "Label"), Column("tokens", "Tokens", "count"), Column("f1", "F1", "score")],
    )
    notes = [Paragraph(result.check_sentence), Paragraph(CAVEAT, "note")]
    return Report(
        "Learning curve",
        [
            Section("summary", "Summary", [Paragraph(result.conclusion), *notes, curve_chart(result)]),
            Section("forecasts", "Forecasts", [forecast_table(result)]),
            Section(
                "labels",
                "By label",
                [*(curve_chart(result, label) for label in labels), measured],
                in_summary=False,
            ),
        ],
        subtitle=Message("{}: {} to learn from", named(result.layer), count(result.tokens, "token")),
        data=result.to_json(),
        notices=result.notices,
        labels=result.corpus.labels,
        subjects=Subjects.of(result.corpus),
    )


def forecast_table(result: LearningCurve) -> Table:
    """The forecast F1 at each size, overall and by label."""
    frame = result.forecasts
    frame = frame[frame["reason"].isna() | (frame["times"] == 1)].reset_index(drop=True)
    columns = [
        Column("title", "Label"),
        Column("spans", "Spans today", "count"),
        Column("size", "Size"),
        Column("tokens", "Tokens", "count"),
        Column("f1", "F1", "score", explanation="Exact F1 of the CPU tagger, read from the fitted curve."),
        Column("low", "Low", "score", explanation=_RANGE_NOTE),
        Column("high", "High", "score", explanation=_RANGE_NOTE),
        Column("gain", "Gain", "score", explanation="The rise in F1 from today's size."),
    ]
    frame = frame.assign(
        title=frame["label"].replace("", ALL_LABELS),
        size=["today" if times == 1 else f"{times:g} ×" for times in frame["times"]],
    )
    return Table(
        "Forecasts", frame, columns, note=" ".join([_RANGE_NOTE, *result.omissions]), csv=True, latex=True
    )


def curve_chart(result: LearningCurve, label: str = "") -> LineChart:
    """The measured points and the forecast for one label, or for all."""
    points, ahead = (table[table["label"] == label] for table in (result.points, result.forecasts))
    colour, ahead = label_colors(result.corpus.labels).get(label, series_color(0)), ahead.dropna(subset="f1")
    lines = [Line("Measured", points["tokens"].tolist(), plain(points["f1"]), color=NEUTRAL)]
    if len(ahead):
        bounds = (plain(ahead[key]) for key in ("f1", "low", "high"))
        lines.append(
            Line(
                "Forecast, with its likely range",
                ahead["tokens"].tolist(),
                *bounds,
                color=colour,
                dashed=True,
            )
        )
    return LineChart(label or ALL_LABELS, lines, x_axis="Tokens learnt from", y_axis="F1", x_format="count")
