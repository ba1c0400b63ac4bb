"""Passing every string of a report through a function that knows what the string holds."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.reports.model import Block, Column, Holds, Passage, PassageLane, Passages, Report, Table

Reword = Callable[[str, Holds], str]

DOCUMENT_KEYS = frozenset({"document", "documents", "document_id"})
"""The keys of the JSON that hold document ids."""

# Fields that steer the writers and are never shown.
_UNSHOWN = {"key", "section", "severity", "style", "format", "x_format", "holds", "color"}


def reworded(report: Report, reword: Reword) -> Report:
    """Covers the titles and sections; the data, provenance and notices need rules of their own."""
    sections = [
        replace(
            section,
            title=reword(section.title, "plain"),
            blocks=[_block(block, reword) for block in section.blocks],
        )
        for section in report.sections
    ]
    title, subtitle = reword(report.title, "plain"), reword(report.subtitle, "plain")
    return replace(report, title=title, subtitle=subtitle, sections=sections)


def kind_only(notice: Notice) -> Notice:
    return Notice(notice.level, notice.code, notice.code.replace("-", " ").capitalize() + ".")


def with_notices(report: Report, hide: Callable[[Notice], Notice]) -> Report:
    """The JSON of several datasets has a list of notices for each, besides the report's own."""

    def hidden(value: Any, key: str) -> Any:
        if key == "notices":
            return [plain(hide(Notice(**notice))) for notice in value]
        if isinstance(value, dict):
            return {name: hidden(item, name) for name, item in value.items()}
        return [hidden(item, key) for item in value] if key == "datasets" else value

    data = hidden(plain({**report.data, "notices": report.notices}), "")
    return replace(report, notices=list(map(hide, report.notices)), data=data)


def _block(block: Block, reword: Reword) -> Block:
    if not isinstance(block, Table | Passages):
        changed: Block = _value(block, reword)
        return changed
    title, columns = reword(block.title, "plain"), _value(block.columns, reword)
    if isinstance(block, Passages):
        items = [_passage(passage, block.columns, reword) for passage in block.items]
        return replace(
            block, title=title, columns=columns, items=items, patterns=_value(block.patterns, reword)
        )
    frame = block.frame[list(dict.fromkeys(column.key for column in block.columns))].copy()
    for column in block.columns:
        if column.holds != "plain" or frame[column.key].dtype.kind not in "iufb":
            frame[column.key] = [
                _value(cell, reword, column.holds) for cell in plain(block.frame[column.key])
            ]
    return replace(block, title=title, columns=columns, cells=frame, note=reword(block.note, "plain"))


def _passage(passage: Passage, columns: Sequence[Column], reword: Reword) -> Passage:
    return passage._replace(
        document=reword(passage.document, "document"),
        context=reword(passage.context, "text"),
        lanes=[PassageLane(reword(name, "annotator"), marks) for name, marks in passage.lanes],
        kind=reword(passage.kind, "plain"),
        pattern=reword(passage.pattern, "plain"),
        note=reword(passage.note, "plain"),
        values=[
            _value(value, reword, column.holds)
            for column, value in zip(columns, passage.values, strict=False)
        ],
    )


def _value(value: Any, reword: Reword, holds: Holds = "plain") -> Any:
    if isinstance(value, str):
        return reword(value, holds)
    if isinstance(value, int | float | None):
        return reword(str(value), holds) if value is not None and holds in ("text", "document") else value
    if isinstance(value, dict):
        return {reword(str(key), holds): _value(item, reword, holds) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_value(item, reword, holds) for item in value]
    if is_dataclass(value) and not isinstance(value, type):
        shown = (field.name for field in fields(value) if field.name not in _UNSHOWN)
        return replace(value, **{name: _value(getattr(value, name), reword) for name in shown})
    return _value(plain(value), reword, holds)
