"""The look that all charts share. Lengths are in points, which are the SVG's units."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from nerdiag.reports.charts.specs import ChartFormat
from nerdiag.reports.display import one_line
from nerdiag.reports.palette import Theme

_PNG_FONTS = ("Noto Sans CJK JP", "WenQuanYi Micro Hei", "PingFang SC", "Microsoft YaHei", "Nirmala UI")


def style(theme: Theme, extension: str) -> dict[Any, Any]:
    """matplotlib's settings for a theme and an image format."""
    installed = font_manager.get_font_names() if extension == "png" else []
    return {
        "svg.fonttype": "none",
        "svg.hashsalt": "nerdiag",
        "text.parse_math": False,
        "font.family": ["sans-serif", *(name for name in _PNG_FONTS if name in installed)],
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": 12,
        # The fallback fonts of a PNG often have no bold face.
        "figure.titleweight": "bold" if extension == "svg" else "normal",
        "text.color": theme.ink,
        "axes.labelcolor": theme.muted,
        "axes.axisbelow": True,
        "grid.color": theme.rule,
        **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
        **{f"{axis}tick.major.size": 0 for axis in "xy"},
        **{f"{axis}tick.major.pad": 7 for axis in "xy"},
        **{f"{axis}tick.labelcolor": theme.muted for axis in "xy"},
    }


def text_width(text: str) -> float:
    """An estimate, since the viewer chooses the font."""
    return sum(
        12.5 if unicodedata.east_asian_width(char) in "WF" else 8.3 if char.isupper() else 6.6
        for char in text
    )


def fitted(text: str, room: float) -> str:
    """`text` on one line, cut with an ellipsis to fit `room` points."""
    text = one_line(text)
    if text_width(text) <= room:
        return text
    text = text[: int(room / 6)]
    while text and text_width(text) > room - 8:
        text = text[:-1]
    return text + "…"


def label_ticks(axis: Axis, format: ChartFormat) -> None:
    """Give an axis about five round ticks, written in `format`."""
    axis.set_major_locator(MaxNLocator(5, integer=format == "count", steps=[1, 2, 2.5, 5, 10]))
    scale, unit = (100, "%") if format == "percent" else (1, "")
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value * scale, 9):,.10g}{unit}"))


@dataclass
class Canvas:
    """The theme, width and title of one chart, from which its axes are laid out."""

    theme: Theme
    width: int
    title: str

    def axes(
        self, height: float, left: float, right: float, bottom: float, legend: Sequence[tuple[str, str]] = ()
    ) -> Axes:
        """A plot `height` tall inside these margins, under the title and a legend of names and colours."""
        lines = textwrap.wrap(one_line(self.title), int(self.width / 8))
        top = 19.0 * len(lines) + 10
        places, x = [], self.width * 1.0
        for name, _ in legend:
            if x + 16 + text_width(name) > self.width:
                x, top = 2, top + 20
            places.append((x, top - 14))
            x += 32 + text_width(name)
        total = top + height + bottom
        figure = Figure(figsize=(self.width / 72, total / 72), dpi=72)
        for index, line in enumerate(lines):
            figure.text(
                2 / self.width,
                1 - (15 + 19 * index) / total,
                line,
                size=13,
                weight=rcParams["figure.titleweight"],
            )
        for (name, color), (x, y) in zip(legend, places, strict=True):
            corner = (x / self.width, 1 - (y + 5) / total)
            figure.add_artist(Rectangle(corner, 10 / self.width, 10 / total, color=color, lw=0))
            figure.text((x + 15) / self.width, 1 - (y + 4) / total, fitted(name, self.width - 20))
        plot = max(self.width - left - right, 40)
        return figure.add_axes((left / self.width, bottom / total, plot / self.width, height / total))
