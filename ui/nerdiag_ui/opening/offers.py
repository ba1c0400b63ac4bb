"""Notices that name a flag become a one-click offer."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QFrame

from nerdiag.core.notices import Level
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.options import LoadOptions
from nerdiag_ui.widgets.parts import button, label, panel, row

_OFFERS: dict[str, tuple[str, dict[str, Any]]] = {
    "--columns annotators": ("Read them as annotators", {"columns": "annotators"}),
    "--columns levels": ("Read them as nesting levels", {"columns": "levels"}),
    "--document-unit sentence": ("Make each sentence a document", {"document_unit": "sentence"}),
    "--empty-unannotated": ("Treat them as not annotated", {"empty_unannotated": True}),
    "--include-drafts": ("Include the drafts", {"drafts": True}),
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


def offers(corpus: Corpus, options: LoadOptions) -> list[Offer]:
    found = []
    for flag, (title, changes) in _OFFERS.items():
        notice = next((notice for notice in corpus.notices if flag in notice.message), None)
        if notice and any(getattr(options, name) != value for name, value in changes.items()):
            facts = [part for part in re.split(r"[.;] ", notice.message) if flag not in part]
            found.append(
                Offer(notice.level, ". ".join(facts or [notice.message]).rstrip(".") + ".", title, changes)
            )
    return found
