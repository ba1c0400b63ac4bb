"""Markdown, for a wiki, a pull request or a dataset card. Charts are left to the other formats."""

import re
from collections.abc import Iterable
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.reports.display import display, interval, numeric_columns, one_line, shown_rows
from nerdiag.reports.model import (
    Block,
    Figure,
    Figures,
    Paragraph,
    Passage,
    Passages,
    Report,
    Table,
    Takeaways,
)
from nerdiag.reports.passages import describe_lanes, describe_values, place
from nerdiag.reports.writers.shared import Cleaner, closing_sections

# Markdown is read as one page, with no search or paging.
_LISTED = 500
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$&@]|:(?=//|\w+:)|^[-+=]")


def write(report: Report, path: Path) -> list[Notice]:
    parts, notices, clean = [f"# {_escaped(report.title)}", _escaped(report.subtitle)], [], Cleaner()
    for section in [*report.sections, *closing_sections(report)]:
        body = []
        for block in section.blocks:
            if isinstance(block, Table | Passages) and block.title not in ("", section.title):
                body.append(f"### {_escaped(block.title)}")
            body.append(_block(block))
            size = len(block.frame if isinstance(block, Table) else getattr(block, "items", ()))
            if isinstance(block, Table | Passages) and size > _LISTED:
                message = f"{block.title}: the first {_LISTED} of {count(size, 'row')}. XLSX holds them all."
                notices.append(Notice("info", "rows-cut", message))
                body.append(_escaped(message))
        if any(body):
            parts += [f"## {_escaped(section.title)}", *body]
    path.write_text(clean("\n\n".join(filter(None, parts))) + "\n", encoding="utf-8", newline="")
    return notices + clean.notices()


def _escaped(text: str) -> str:
    text = re.sub(r"[\r\n\t]", lambda found: one_line(found[0]), text)
    return re.sub(r"^( *\d+)([.)] )", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return ("### " if block.style == "heading" else "") + _escaped(block.text)
    if isinstance(block, Takeaways):
        return "\n".join(f"- **{each.marker.capitalize()}:** {_escaped(each.text)}" for each in block.items)
    if isinstance(block, Figures):
        return "\n".join(map(_figure, block.items))
    if isinstance(block, Table):
        rule = "|" + "|".join("---:" if numeric else "---" for numeric in numeric_columns(block)) + "|"
        lines = [
            _row(column.heading for column in block.columns),
            rule,
            *map(_row, shown_rows(block, _LISTED)),
        ]
        return "\n".join([*lines, "", _escaped(block.note)]).rstrip()
    if isinstance(block, Passages):
        return "\n".join(_passage(block.in_words(passage), block) for passage in block.items[:_LISTED])
    return ""


def _figure(figure: Figure) -> str:
    aside = f" ({interval(figure)})" if interval(figure) else ""
    note = f". {_escaped(figure.note)}" if figure.note else ""
    return f"- {_escaped(figure.name)}: **{_escaped(display(figure.value, figure.format))}**{aside}{note}"


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(_escaped, cells)) + " |"


def _passage(passage: Passage, block: Passages) -> str:
    before, words, after = map(_escaped, passage.parts)
    where = _escaped(", ".join(filter(None, [place(passage), passage.kind, passage.pattern])))
    # Asterisks would not close between punctuation and a letter, which is the rule in Chinese.
    marked = f"<b>{words}</b>" if words else ""
    head = f"{where}: {before}{marked}{after}" if passage.context else where
    details = filter(None, [*describe_lanes(passage), *describe_values(passage, block), passage.note])
    return "\n".join([f"- {head}", *(f"  - {_escaped(line)}" for line in details)])
