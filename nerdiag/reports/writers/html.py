"""One web page that needs no other file and no network.

Prose, figures and charts are written here. Tables and passages travel as JSON and are drawn a page
at a time by the page's script, which is what keeps 50,000 of them quick.
"""

import json
import re
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from nerdiag.core.notices import Notice
from nerdiag.reports import palette
from nerdiag.reports.charts import render_svg
from nerdiag.reports.charts.specs import Chart, HeatMap
from nerdiag.reports.display import display, interval, numeric_columns, shown_rows
from nerdiag.reports.model import Passage, Passages, Report, Table
from nerdiag.reports.passages import describe_values, versions
from nerdiag.reports.writers.shared import Cleaner, closing_sections

# In points, to fit the page's column of text.
_CHART_WIDTH = 760


def write(report: Report, path: Path) -> list[Notice]:
    clean, chart_numbers = Cleaner(), count()
    templates = files("nerdiag_resources") / "templates"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (templates / name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        report=report,
        sections=[*report.sections, *closing_sections(report)],
        palette=palette,
        colors=_script_data(_colors(report)),
        annotators=_script_data(list(report.annotators)),
        kind_of=lambda block: "Chart" if isinstance(block, Chart) else type(block).__name__,
        display=display,
        interval=interval,
        svg=lambda chart: _inline_svg(chart, next(chart_numbers)),
        table_data=lambda table: _script_data(_table(table, clean)),
        passage_data=lambda block: _script_data(_passages(block, clean)),
    )
    path.write_text(clean(page), encoding="utf-8", newline="")
    return clean.notices()


def _script_data(value: Any) -> Markup:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=int)
    return Markup(text.replace("<", "\\u003c"))


def _colors(report: Report) -> dict[str, Any]:
    passages = (item for block in report.blocks(Passages) for item in block.items)
    labels = report.labels or [mark.label for item in passages for lane in item.lanes for mark in lane.marks]
    maps = {
        "label": palette.label_colors(labels),
        "kind": palette.KIND_COLORS,
        "severity": palette.SEVERITY_COLORS,
    }
    return {holds: list(colors.items()) for holds, colors in maps.items()}


def _table(table: Table, clean: Cleaner) -> dict[str, Any]:
    columns = zip(table.columns, numeric_columns(table), strict=True)
    return {
        "columns": [
            [column.heading, column.explanation, column.holds, numeric] for column, numeric in columns
        ],
        "rows": [list(map(clean, row)) for row in shown_rows(table)],
    }


def _passages(block: Passages, clean: Cleaner) -> dict[str, Any]:
    rows = [_passage(item, block, clean) for item in block.items]
    return {"rows": rows, "patterns": list(block.patterns.items()), "kinds": list(block.kinds.items())}


def _passage(passage: Passage, block: Passages, clean: Cleaner) -> list[Any]:
    return [
        *(passage.document, passage.start, passage.end, clean(passage.context), passage.context_start),
        *(versions(passage), passage.kind, passage.pattern, passage.note, describe_values(passage, block)),
    ]


def _inline_svg(chart: Chart, number: int) -> Markup:
    """Drawn once, with its ids made unique in the page. The style sheet recolours it for the dark theme."""
    svg = render_svg(chart, width=_CHART_WIDTH, title=False)
    svg = re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.DOTALL)

    def themed(tag: re.Match[str]) -> str:
        text = re.sub(r'( id="|url\(#|href="#)', rf"\1chart{number}-", tag[0])
        for name in ("paper", "ink", "muted", "rule"):
            if not (name == "paper" and text.startswith("<text")):
                text = text.replace(getattr(palette.LIGHT, name), f"var(--{name})")
        # A heat map's tints are mixed with the paper, so they must be mixed again for another paper.
        return re.sub(r"fill: (#[0-9a-f]{6})", _tint, text) if isinstance(chart, HeatMap) else text

    return Markup(re.sub(r"<[a-z][^>]*>", themed, svg))


def _tint(fill: re.Match[str]) -> str:
    red, _, blue = bytes.fromhex(fill[1][1:])
    if red == blue:
        return fill[0]
    hue = palette.SERIES[0 if blue > red else 5]
    share = (255 - min(red, blue)) / (255 - min(bytes.fromhex(hue[1:])))
    return f"fill: {hue}; fill-opacity: {share:.2f}"
