"""A report's summary as a piece of HTML, which a notebook shows in its own colours."""

from collections.abc import Iterable
from html import escape

from nerdiag.reports.content.gates import GATES
from nerdiag.reports.display import display, interval, numeric_columns, printable, shown_rows
from nerdiag.reports.model import Block, Figures, Paragraph, Passage, Passages, Report, Table, Takeaways

# A cell's output should fit a screen or two; the result's tables have the rest.
_ROWS = 15
_PASSAGES = 5
_NOTICES = 5
_FAINT = "opacity:.7;font-size:.9em"


def notebook_html(report: Report) -> str:
    """A gate's verdict and the sections that a terminal shows, without charts. All text is escaped."""
    parts = [_tag("h3", report.title, "margin-bottom:0"), _tag("p", report.subtitle, _FAINT)]
    for section in report.sections:
        titles = [block.title for block in section.blocks if isinstance(block, Table)]
        with_titles = titles not in ([""], [section.title])
        is_shown = section.in_summary or section.key == GATES
        if is_shown and (blocks := "".join(_block(block, with_titles) for block in section.blocks)):
            parts += [_tag("h4", section.title, "margin-bottom:.3em"), blocks]
    if notices := [f"{notice.level}: {notice}" for notice in report.notices]:
        more = [f"and {len(notices) - _NOTICES:,} more in .notices"] * (len(notices) > _NOTICES)
        parts += [_tag("h4", "Notices", "margin-bottom:.3em"), _list(notices[:_NOTICES] + more)]
    return f'<div style="max-width:60em">{"".join(parts)}</div>'


def _block(block: Block, with_title: bool) -> str:
    if isinstance(block, Paragraph):
        return _tag("p", block.text, {"note": _FAINT, "heading": "font-weight:600"}.get(block.style, ""))
    if isinstance(block, Takeaways):
        return _list(item.text for item in block.items)
    if isinstance(block, Figures):
        cells = (
            _tag("div", each.name, _FAINT)
            + _tag("div", display(each.value, each.format), "font-size:1.5em")
            + _tag("div", interval(each) or (each.note if each.value is None else ""), _FAINT)
            for each in block.items
        )
        figures = "".join(f"<div>{cell}</div>" for cell in cells)
        return f'<div style="display:flex;flex-wrap:wrap;gap:.5em 2.5em">{figures}</div>'
    if isinstance(block, Passages):
        return f"<ul>{''.join(map(_passage, block.items[:_PASSAGES]))}</ul>"
    if isinstance(block, Table) and len(block.cells):
        return _tag("p", block.title, f"{_FAINT};margin:.8em 0 0") * with_title + _table(block)
    return ""


def _passage(passage: Passage) -> str:
    text = "".join(map(_tag, ("span", "b", "span"), passage.parts))
    return f"<li>{text}{_tag('div', f'{passage.document}: {passage.note or passage.kind}', _FAINT)}</li>"


def _table(table: Table) -> str:
    sides = [f"padding:.2em .7em;text-align:{'right' if each else 'left'}" for each in numeric_columns(table)]
    head = "".join(
        _tag("th", column.heading, side) for column, side in zip(table.columns, sides, strict=True)
    )
    rows = ("".join(map(_tag, ["td"] * len(sides), row, sides)) for row in shown_rows(table, _ROWS))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    more = _tag("p", f"The first {_ROWS} of {len(table.cells):,} rows.", _FAINT) * (len(table.cells) > _ROWS)
    grid = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div style="overflow-x:auto">{grid}</div>{more}'


def _list(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(_tag('li', text) for text in texts)}</ul>"


def _tag(name: str, text: str, style: str = "") -> str:
    # Notebooks take what stands between two dollar signs for mathematics, unless a tag lies between them.
    shown = escape(printable(text)).replace("$", "<span>$</span>")
    return f'<{name} style="{style}">{shown}</{name}>'
