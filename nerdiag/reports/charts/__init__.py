"""Charts for the reports and the app. matplotlib is imported when the first one is drawn."""

from nerdiag.reports.charts.images import render_png, render_svg
from nerdiag.reports.charts.specs import Chart

__all__ = ["Chart", "render_png", "render_svg"]
