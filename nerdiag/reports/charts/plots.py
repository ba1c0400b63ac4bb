"""Drawing each kind of chart with matplotlib."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle
from matplotlib.transforms import ScaledTranslation

from nerdiag.reports.charts import specs
from nerdiag.reports.charts.canvas import Canvas, fitted, label_ticks, text_width
from nerdiag.reports.charts.specs import mark_id
from nerdiag.reports.display import display, one_line
from nerdiag.reports.palette import NEUTRAL, SERIES, mix, series_color

# The height of a bar or a row of cells, in points.
_ROW = 28


def draw(chart: specs.Chart, canvas: Canvas) -> Any:
    """Draw any kind of chart on a canvas."""
    if not chart.marks():
        axes = canvas.axes(40, 0, 0, 0)
        axes.set_axis_off()
        axes.text(0.5, 0.5, "Nothing to show", ha="center", color=canvas.theme.muted)
        return axes.figure
    drawers: dict[type, Any] = {
        specs.BarChart: _bars,
        specs.GroupedBarChart: _grouped_bars,
        specs.HeatMap: _heat_map,
        specs.LineChart: _lines,
        specs.Graph: _graph,
    }
    return drawers[type(chart)](chart, canvas).figure


def _floats(values: specs.Values | None, size: int = 0) -> Any:
    return np.full(size, np.nan) if values is None else np.array(values, dtype=float)


def _colors(series: Sequence[specs.Series | specs.Line]) -> list[tuple[str, str]]:
    return [(each.name, each.color or series_color(index)) for index, each in enumerate(series)]


def _dot(axes: Axes, x: float, y: float, size: float, color: str, mark: str) -> None:
    # Not a marker: QtSvg gives a marker's bounds as if they began at the picture's corner.
    place = axes.figure.dpi_scale_trans + ScaledTranslation(x, y, axes.transData)  # type: ignore[arg-type]
    axes.add_artist(
        Circle((0, 0), size / 144, fc=color, transform=place, gid=mark, clip_on=False, zorder=2.5)
    )


def _bar_axes(
    chart: specs.BarChart | specs.GroupedBarChart,
    canvas: Canvas,
    names: Sequence[str],
    row: float,
    legend: Sequence[tuple[str, str]],
) -> Axes:
    names = [fitted(name, canvas.width * 0.38) for name in names]
    axes = canvas.axes(
        row * len(names), max(map(text_width, names)) + 16, 64, 46 if chart.axis else 26, legend
    )
    axes.set_yticks(range(len(names)), names, color=canvas.theme.ink)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel(one_line(chart.axis))
    axes.grid(axis="x")
    label_ticks(axes.xaxis, chart.format)
    if chart.limits:
        axes.set_xlim(chart.limits)
    return axes


def _annotate_bar(
    axes: Axes, y: float, bar: Any, format: specs.ChartFormat, ink: str, line: float = np.nan
) -> None:
    value, low, high = bar
    if np.isfinite([low, high]).all():
        axes.plot([low, high], [y, y], color=ink, lw=1.1, marker="|", ms=6, clip_on=False)
    end = min(np.nanmax([0, value, high]), axes.get_xlim()[1] if not axes.get_autoscalex_on() else np.inf)
    if 0 < line - end < 0.1 * np.ptp(axes.get_xlim()):
        end = line  # The reference line would strike the number out.
    axes.annotate(
        display(value, format), (end, y), (6, 0), textcoords="offset points", va="center", size=11,
        annotation_clip=False,
    )  # fmt: skip


def _bars(chart: specs.BarChart, canvas: Canvas) -> Axes:
    legend = (
        [(f"{chart.reference[0]} {display(chart.reference[1], chart.format)}", NEUTRAL)]
        if chart.reference
        else []
    )
    axes = _bar_axes(chart, canvas, [bar.label for bar in chart.bars], _ROW, legend)
    for i, bar in enumerate(chart.bars):
        numbers = _floats([bar.value, bar.low, bar.high])
        axes.barh(i, np.nan_to_num(numbers[0]), 0.62, color=bar.color or SERIES[0], gid=mark_id(i))
        line = chart.reference[1] if chart.reference else np.nan
        _annotate_bar(axes, i, numbers, chart.format, canvas.theme.ink, line)
    if chart.reference:
        axes.axvline(chart.reference[1], color=NEUTRAL, lw=1.4, ls="--")
    return axes


def _grouped_bars(chart: specs.GroupedBarChart, canvas: Canvas) -> Axes:
    size, legend = len(chart.categories), _colors(chart.series)
    across = 1 if chart.stacked else len(chart.series)
    axes = _bar_axes(chart, canvas, chart.categories, 14 * across + 12, legend)
    thickness, reached = 0.62 if chart.stacked else 14 / (14 * across + 12), np.zeros(size)
    for j, series in enumerate(chart.series):
        bars = np.column_stack([_floats(each, size) for each in (series.values, series.low, series.high)])
        for i, bar in enumerate(bars):
            y = i if chart.stacked else i + (j - (across - 1) / 2) * thickness
            length = np.nan_to_num(bar[0])
            axes.barh(y, length, thickness * 0.92, reached[i], color=legend[j][1], gid=mark_id(i, j))
            if chart.stacked:
                reached[i] += length
            else:
                _annotate_bar(axes, y, bar, chart.format, canvas.theme.ink)
    for i, total in enumerate(reached if chart.stacked else []):
        _annotate_bar(axes, i, (total, np.nan, np.nan), chart.format, canvas.theme.ink)
    return axes


def _heat_map(chart: specs.HeatMap, canvas: Canvas) -> Axes:
    values = np.array(chart.values, dtype=float)
    defined = values[np.isfinite(values)]
    low, high = chart.limits or (defined.min(initial=0), defined.max(initial=0))
    if chart.diverging:
        high = max(abs(low), abs(high))
        low = -high

    def strength(value: float) -> float:
        zero = 0 if chart.diverging else low
        return float(np.clip((abs(value) if chart.diverging else value - zero) / (high - zero or 1), 0, 1))

    def color(value: float) -> str:
        hue = SERIES[5] if chart.diverging and value < 0 else SERIES[0]
        return mix(hue, canvas.theme.paper, 0.1 + 0.9 * strength(value))

    scale = {display(value, chart.format): color(value) for value in np.linspace(low, high, 3)}
    axes, room = _grid_axes(chart, canvas, list(scale.items()))
    for i, j in np.argwhere(np.isfinite(values)).tolist():
        value = values[i, j]
        cell = Rectangle((j - 0.48, i - 0.46), 0.96, 0.92, fc=color(value), gid=mark_id(i, j), clip_on=False)
        axes.add_artist(cell)
        if text_width(shown := display(value, chart.format)) < room:
            ink = "white" if strength(value) > 0.78 else canvas.theme.ink
            axes.text(j, i, shown, ha="center", va="center", size=11, color=ink)
    return axes


def _grid_axes(chart: specs.HeatMap, canvas: Canvas, legend: list[tuple[str, str]]) -> tuple[Axes, float]:
    """The named rows and columns, and the width that a cell has for its number."""
    rows = [fitted(name, canvas.width * 0.25) for name in chart.rows]
    columns = [fitted(name, 120) for name in chart.columns]
    # An upright title would overrun a short grid, so there it lies flat beside the rows.
    flat = text_width(chart.row_axis) > 24 * len(rows)
    left = max(map(text_width, rows)) + 16 + (100 if flat else 22 if chart.row_axis else 0)
    cell = max(1, min(88, (canvas.width - left - 8) / len(columns)))
    tall, widest = min(32, max(cell, 13)), max(map(text_width, columns))
    turned = widest > cell - 6
    bottom = (widest * 1.1 + 14 if turned else 26) + (22 if chart.column_axis else 0)
    axes = canvas.axes(tall * len(rows), left, canvas.width - left - cell * len(columns), bottom, legend)
    axes.set(
        xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), xlabel=one_line(chart.column_axis)
    )
    if flat:
        axes.set_ylabel(
            textwrap.fill(one_line(chart.row_axis), 13), rotation=0, ha="right", va="center", labelpad=10
        )
    else:
        axes.set_ylabel(one_line(chart.row_axis))
    ink = canvas.theme.ink
    axes.set_xticks(range(len(columns)), columns, rotation=90 * turned, size=min(12, cell * 0.9), color=ink)
    axes.set_yticks(range(len(rows)), rows, size=min(12, tall * 0.8), color=ink)
    return axes, cell - 2 if tall > 18 else 0


def _lines(chart: specs.LineChart, canvas: Canvas) -> Axes:
    colors = _colors(chart.lines)
    legend = [*colors, *([(chart.reference[0], NEUTRAL)] if chart.reference else [])]
    axes = canvas.axes(240, 68, 24, 46 if chart.x_axis else 26, legend if len(legend) > 1 else ())
    if chart.reference:
        axes.axvline(chart.reference[1], color=NEUTRAL, lw=1.4, ls="--")
    for i, (line, (_, color)) in enumerate(zip(chart.lines, colors, strict=True)):
        x, y = _floats(line.x), _floats(line.y)
        if line.low is not None and line.high is not None:
            axes.fill_between(x, _floats(line.low), _floats(line.high), color=color, alpha=0.16, lw=0)
        axes.plot(x, y, color=color, lw=2, ls="--" if line.dashed else "-")
        for j in np.flatnonzero(np.isfinite(y)).tolist():
            _dot(axes, x[j], y[j], 7 if len(x) < 40 else 4, color, mark_id(i, j))
    if chart.diagonal:
        ends = axes.dataLim.get_points()
        reach = chart.limits or (ends.min(), ends.max())
        axes.plot(reach, reach, color=NEUTRAL, lw=1, ls="--", zorder=1)
    axes.set(
        xlabel=one_line(chart.x_axis), ylabel=one_line(chart.y_axis), xlim=chart.x_limits, ylim=chart.limits
    )
    axes.grid(axis="y")
    label_ticks(axes.xaxis, chart.x_format)
    label_ticks(axes.yaxis, chart.format)
    if chart.ticks:
        room = (canvas.width - 92) / len(chart.ticks)
        axes.set_xticks(range(len(chart.ticks)), [fitted(tick, room) for tick in chart.ticks])
    return axes


def _graph(chart: specs.Graph, canvas: Canvas) -> Axes:
    """Nodes on an ellipse, connected ones next to each other, so that no two labels collide."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from(node.name for node in chart.nodes)
    graph.add_edges_from((edge.source, edge.target) for edge in chart.edges)
    angles = np.pi - 2 * np.pi * np.arange(len(graph)) / len(graph)
    places = dict(zip(nx.dfs_preorder_nodes(graph), np.c_[np.cos(angles), np.sin(angles)], strict=True))
    margin = min(canvas.width * 0.24, 150)
    axes = canvas.axes(min(160 + 16 * len(graph), 640), margin, margin, 8)
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.2, 1.2))
    axes.set_axis_off()
    theme, heaviest = canvas.theme, max((edge.weight for edge in chart.edges), default=0) or 1
    for i, edge in enumerate(chart.edges):
        source, target = places[edge.source], places[edge.target]
        look = {"arrowstyle": "-|>" if chart.directed else "-", "shrinkA": 13, "shrinkB": 13}
        color, weight = NEUTRAL, 0.8 + 4.5 * edge.weight / heaviest
        axes.annotate(
            "", target, source, arrowprops={**look, "lw": weight, "alpha": 0.55, "color": color}, zorder=1
        )
        x, y = source + (target - source) * 0.42 + (0, 0.15 * (edge.source == edge.target))
        _dot(axes, x, y, 16 if edge.label else 8, color, mark_id(1, i))
        tag = {"boxstyle": "round,pad=0.35", "fc": theme.paper, "ec": theme.rule}
        axes.text(x, y, fitted(edge.label, 90), ha="center", va="center", size=11, bbox=tag)
    largest = max(node.size for node in chart.nodes) or 1
    for i, node in enumerate(chart.nodes):
        (x, y), size = places[node.name], 10 + 16 * (node.size / largest) ** 0.5
        _dot(axes, x, y, size, node.color or SERIES[0], mark_id(0, i))
        side = 1 if x > -1e-9 else -1
        axes.annotate(
            fitted(node.name, margin - 16), (x, y), (side * (size / 2 + 5), 6 * y),
            textcoords="offset points", ha="left" if side > 0 else "right", va="center",
        )  # fmt: skip
    return axes
