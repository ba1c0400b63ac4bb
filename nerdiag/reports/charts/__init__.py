"""Charts for the reports and the app. matplotlib is imported when the first one is drawn."""

from nerdiag.reports.charts.images import render_png, render_svg
from nerdiag.reports.charts.specs import (
    Bar,
    BarChart,
    Chart,
    Edge,
    Graph,
    GroupedBarChart,
    HeatMap,
    Line,
    LineChart,
    Node,
    Series,
)

__all__ = [
    "Bar",
    "BarChart",
    "Chart",
    "Edge",
    "Graph",
    "GroupedBarChart",
    "HeatMap",
    "Line",
    "LineChart",
    "Node",
    "Series",
    "render_png",
    "render_svg",
]
