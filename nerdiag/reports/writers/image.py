"""The report's first chart, as SVG or PNG, with the provenance as the picture's description."""

from html import escape
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag.reports.charts import render_png, render_svg
from nerdiag.reports.display import one_line
from nerdiag.reports.model import Report
from nerdiag.reports.writers.shared import charts_of, main_chart, provenance_rows


def write(report: Report, path: Path) -> list[Notice]:
    chart, charts = main_chart(report), len(charts_of(report))
    about = "\n".join(one_line(f"{item}: {value}") for item, value in provenance_rows(report))
    if path.suffix.lower() == ".png":
        path.write_bytes(render_png(chart, description=about))
    else:
        path.write_bytes(render_svg(chart).replace(">", f"><desc>{escape(about)}</desc>", 1).encode())
    message = f"Wrote the first of {charts} charts. Choose a section for another, or write .html for all."
    return [Notice("info", "first-chart", message)] if charts > 1 else []
