"""The report's first chart, as SVG or PNG."""

from pathlib import Path

from nerdiag.base.errors import OutputError
from nerdiag.base.notices import Notice
from nerdiag.reports.charts import Chart, render_png, render_svg
from nerdiag.reports.model import Report


def write(report: Report, path: Path) -> list[Notice]:
    charts = [block for section in report.sections for block in section.blocks if isinstance(block, Chart)]
    if not charts:
        raise OutputError("This report has no chart. Write it as .html, or include more sections.")
    path.write_bytes(
        render_png(charts[0]) if path.suffix.lower() == ".png" else render_svg(charts[0]).encode()
    )
    message = (
        f"Wrote the first of {len(charts)} charts. Choose a section for another, or write .html for all."
    )
    return [Notice("info", "first-chart", message)] if len(charts) > 1 else []
