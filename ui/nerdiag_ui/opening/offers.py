"""A notice's remedy as a button that applies it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFrame

from nerdiag.core.notices import Level, Notice
from nerdiag_ui.widgets.parts import button, label, panel, row

if TYPE_CHECKING:
    from nerdiag.loading.options import LoadOptions


_TITLES = {
    ("columns", "annotators"): "Read them as annotators",
    ("columns", "levels"): "Read them as nesting levels",
    ("document_unit", "sentence"): "Make each sentence a document",
    ("empty_unannotated", True): "Treat them as not annotated",
    ("drafts", True): "Include the drafts",
}


@dataclass(frozen=True)
class Offer:
    level: Level
    message: str
    title: str
    changes: Mapping[str, Any]

    def widget(self, accept: Callable[[Mapping[str, Any]], object]) -> QFrame:
        line = row(
            (label(self.message, wrap=True), 1), button(self.title, lambda: accept(self.changes), "link")
        )
        line.setContentsMargins(12, 4, 6, 4)
        return panel(line, "info" if self.level == "info" else "caution")


def offers(notices: Sequence[Notice], options: LoadOptions) -> list[Offer]:
    """One offer for each load option that a notice proposes, and that is not chosen yet."""
    found: dict[str, Offer] = {}
    for notice in notices:
        for name, value in notice.remedy.options.items() if notice.remedy else ():
            if (title := _TITLES.get((name, value))) and getattr(options, name) != value:
                found.setdefault(title, Offer(notice.level, notice.fact, title, {name: value}))
    return list(found.values())
