"""What a chart shows, with nothing of how it is drawn.

Each spec's `marks()` maps the SVG id of every clickable mark to its key. Keys stay out of the SVG.
A name or other value from the user's data must be given as a `Message`. None is an undefined value.
"""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

ChartFormat = Literal["count", "score", "percent", "number"]
Values = Sequence[float | None]
Limits = tuple[float, float]


def mark_id(*position: int) -> str:
    """The SVG id of the mark at a position in a chart."""
    return "-".join(["mark", *map(str, position)])


@dataclass(frozen=True, slots=True)
class Bar:
    """A bar with an optional interval. `key` identifies it when clicked, and defaults to the label."""

    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    color: str | None = None
    key: Hashable = None


@dataclass(frozen=True, slots=True)
class BarChart:
    """Horizontal bars, from the top down. `reference` is a named line, such as the overall score."""

    title: str
    bars: Sequence[Bar]
    _: KW_ONLY
    axis: str = ""
    format: ChartFormat = "score"
    limits: Limits | None = None
    reference: tuple[str, float] | None = None

    def marks(self) -> dict[str, Hashable]:
        return {mark_id(i): bar.label if bar.key is None else bar.key for i, bar in enumerate(self.bars)}


@dataclass(frozen=True, slots=True)
class Series:
    """A value, and optionally an interval, for each category."""

    name: str
    values: Values
    low: Values | None = None
    high: Values | None = None
    _: KW_ONLY
    color: str | None = None


@dataclass(frozen=True, slots=True)
class GroupedBarChart:
    """Horizontal bars for each category, side by side or stacked. Keys are `(category, series name)`."""

    title: str
    categories: Sequence[str]
    series: Sequence[Series]
    _: KW_ONLY
    stacked: bool = False
    axis: str = ""
    format: ChartFormat = "count"
    limits: Limits | None = None

    def marks(self) -> dict[str, Hashable]:
        return {
            mark_id(i, j): (category, series.name)
            for j, series in enumerate(self.series)
            for i, category in enumerate(self.categories)
            if series.values[i] is not None
        }


@dataclass(frozen=True, slots=True)
class HeatMap:
    """A grid of `values[row][column]`. Keys are `(row, column)`. A `diverging` scale is centred on zero."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Values]
    _: KW_ONLY
    row_axis: str = ""
    column_axis: str = ""
    format: ChartFormat = "score"
    limits: Limits | None = None
    diverging: bool = False

    def marks(self) -> dict[str, Hashable]:
        return {
            mark_id(i, j): (row, column)
            for i, row in enumerate(self.rows)
            for j, column in enumerate(self.columns)
            if self.values[i][j] is not None
        }


@dataclass(frozen=True, slots=True)
class Line:
    """A line through points. `low` and `high` make a band around it."""

    name: str
    x: Sequence[float]
    y: Values
    low: Values | None = None
    high: Values | None = None
    _: KW_ONLY
    color: str | None = None
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class LineChart:
    """Lines on shared axes. Keys are `(line name, point index)`. `ticks` name the x positions 0, 1, 2…

    `reference` is a named upright line.
    """

    title: str
    lines: Sequence[Line]
    _: KW_ONLY
    x_axis: str = ""
    y_axis: str = ""
    x_format: ChartFormat = "number"
    format: ChartFormat = "score"
    x_limits: Limits | None = None
    limits: Limits | None = None
    ticks: Sequence[str] = ()
    diagonal: bool = False
    reference: tuple[str, float] | None = None

    def marks(self) -> dict[str, Hashable]:
        return {
            mark_id(i, j): (line.name, j)
            for i, line in enumerate(self.lines)
            for j, y in enumerate(line.y)
            if y is not None
        }


@dataclass(frozen=True, slots=True)
class Node:
    """A node of a graph. `size` is relative to the other nodes."""

    name: str
    size: float = 1.0
    color: str | None = None


@dataclass(frozen=True, slots=True)
class Edge:
    """An edge between two named nodes. `weight` is relative to the other edges."""

    source: str
    target: str
    weight: float = 1.0
    label: str = ""


@dataclass(frozen=True, slots=True)
class Graph:
    """Nodes and edges. A node's key is its name, and an edge's `(source, target)`."""

    title: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    _: KW_ONLY
    directed: bool = False

    def marks(self) -> dict[str, Hashable]:
        nodes: dict[str, Hashable] = {mark_id(0, i): node.name for i, node in enumerate(self.nodes)}
        return nodes | {mark_id(1, i): (edge.source, edge.target) for i, edge in enumerate(self.edges)}


Chart = BarChart | GroupedBarChart | HeatMap | LineChart | Graph
