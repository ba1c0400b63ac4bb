"""From a chart's spec to SVG or PNG."""

import io
import re
import threading
import warnings

from nerdiag.reports import palette
from nerdiag.reports.charts.specs import Chart

# matplotlib's settings are global, so one chart is drawn at a time.
_DRAWING = threading.Lock()


def render_svg(chart: Chart, *, dark: bool = False, width: int = 720, title: bool = True) -> str:
    """SVG on a transparent ground, `width` units wide and as tall as it needs. Text stays text.

    The element with each id of `chart.marks()` is that mark. Safe to call from any thread.
    """
    svg = _render(chart, "svg", dark, width, title).decode()
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    # QtSvg reads a list of families as one name, so give it the generic family alone.
    svg = svg.replace("'DejaVu Sans', sans-serif", "sans-serif")
    return re.sub(r'(width|height)="([\d.]+)pt"', r'\1="\2"', svg, count=2)


def render_png(chart: Chart, *, dark: bool = False, width: int = 720, description: str = "") -> bytes:
    """PNG on the theme's paper, at three pixels to a unit, which is enough for print."""
    return _render(chart, "png", dark, width, title=True, description=description)


def _render(
    chart: Chart, extension: str, dark: bool, width: int, title: bool, description: str = ""
) -> bytes:
    import matplotlib

    from nerdiag.reports.charts import canvas, plots

    theme = palette.theme(dark)
    output = io.BytesIO()
    with _DRAWING, matplotlib.rc_context(canvas.style(theme, extension)), warnings.catch_warnings():
        if extension == "svg":
            # The viewer's fonts draw the text, so a gap in matplotlib's does no harm.
            warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not")
        figure = plots.draw(chart, canvas.Canvas(theme, max(width, 280), chart.title if title else ""))
        if extension == "svg":
            figure.savefig(output, format="svg", transparent=True, metadata={"Date": None})
        else:
            about = {"Description": description or None}
            figure.savefig(output, format="png", dpi=216, facecolor=theme.paper, metadata=about)
    return output.getvalue()
