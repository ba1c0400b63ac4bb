"""Disputes about attributes and document labels: their patterns, and the list beside the text."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.attributes import shown
from nerdiag.corpus.span import Link
from nerdiag.reports.model import Column
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.names import short_names
from nerdiag_ui.widgets.parts import (
    Choice,
    Clickable,
    Elided,
    button,
    clear,
    column,
    label,
    panel,
    row,
    split,
    tooltip,
)
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.lanes import SparseLane
from nerdiag_ui.widgets.text_view.view import TextView

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.attributes.disputes import AttributeDisputes

_COLUMNS = (Column("name", "Attribute"), Column("text", "Text", holds="text"), Column("values", "Values"))
# More would leave the text no room.
_VERSIONS_SHOWN, _NOTES_SHOWN = 6, 3
_SCOPE = (
    "Values are compared where annotators marked exactly the same. "
    "Adjudicate counts more, since it also compares spans whose edges or label differ."
)


class AttributesTab(QWidget):
    """`chosen` has the filters, as arguments of `AttributeDisputes.narrowed`."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._disputes: AttributeDisputes
        self.chosen: dict[str, Any] = {}
        self._options: dict[str, dict[str, str]] = {}
        self.choices = {key: Choice(key.capitalize()) for key in ("pattern", "attribute", "annotator")}
        self.choices["annotator"].setToolTip(tooltip("Sites where this annotator is not with the majority."))
        for choice in self.choices.values():
            choice.activated.connect(self._on_choice)
        self.table = TableWidget(
            context.worker, "Disputed attributes", stretch="text", tools=False, widest=120
        )
        self.table.view.empty_text = "No dispute passes these filters."
        self.table.current_changed.connect(self._show_site)
        self.table.activated.connect(lambda _: self.decide())
        self.text, self._evidence = TextView(), label("", "muted", wrap=True)
        self._title, self._place, self._lines = Elided("", "strong"), Elided("", "muted"), column(gap=2)
        self._place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        head = row((self._title, 3), (self._place, 2), button("Decide…", self.decide, "link"))
        self._card = panel(column(head, self._lines, gap=3, margin=10), "card")
        filters = row(*zip(self.choices.values(), (4, 1, 1), strict=True), gap=6)
        right = panel(column((self.text, 1), self._card, gap=8))
        body = split("attributes", (self.table, 42), (right, 58))
        self.setLayout(column(filters, self._evidence, (body, 1), gap=8))
        self.setContentsMargins(0, 10, 0, 0)

    def fill(self, disputes: AttributeDisputes, frame: pd.DataFrame, labels: tuple[str, ...]) -> None:
        """`frame` is the `attribute_site_table` of `disputes`, and `labels` are all the corpus's."""
        self._disputes, patterns = disputes, disputes.patterns
        self._options = {
            "pattern": {one.id: f"{one.description}  ({len(one.sites):,})" for one in patterns},
            "attribute": {name: name for name in sorted(set(frame["name"]))},
            "annotator": {name: name for name in disputes.corpus.names()},
        }
        everything = (
            f"All disputes, or pick from {count(len(patterns), 'question')}" if patterns else "No question"
        )
        for key, choice in self.choices.items():
            first = (everything if key == "pattern" else f"Any {key}", None)
            choice.set_options([first, *((title, value) for value, title in self._options[key].items())])
        self.choices["pattern"].setEnabled(bool(patterns))
        self.text.set_labels(labels)
        self.table.set_frame(frame, _COLUMNS)

    def show_sites(self, filters: Mapping[str, Any], site: int = -1) -> None:
        """A filter that names something which has no dispute, as it may after a reload, is dropped."""
        self.chosen = {key: filters[key] for key, own in self._options.items() if filters.get(key) in own}
        for key, choice in self.choices.items():
            choice.set_value(self.chosen.get(key))
        pattern = next((one for one in self._disputes.patterns if one.id == self.chosen.get("pattern")), None)
        self._evidence.setText(f"{pattern.question} {pattern.evidence}" if pattern else _SCOPE)
        passing = self._disputes.narrowed(**self.chosen) if self.chosen else self._disputes
        self.table.set_rows(np.array(passing.chosen, dtype=np.int64), current=site)

    def in_words(self) -> str:
        described = {one.id: one.question for one in self._disputes.patterns}
        return ", ".join(described[v] if key == "pattern" else f"{key} {v}" for key, v in self.chosen.items())

    def decide(self) -> None:
        if (site := self.table.current_row()) >= 0:
            self._context.go("adjudicate", attribute_site=site)

    def _on_choice(self) -> None:
        self.show_sites({key: one.value() for key, one in self.choices.items()}, self.table.current_row())

    def _show_site(self, number: int) -> None:
        self._card.setVisible(number >= 0)
        clear(self._lines)
        if number < 0:
            self.text.show_text("")
            return
        disputes, site = self._disputes, self._disputes.sites[number]
        document, owner, (start, end) = (
            disputes.corpus.documents[site.doc],
            site.owner,
            disputes.extent(number),
        )
        # Only what the dispute is about, which would be lost among the other spans.
        spans, links = disputes.spans(number), [owner] if isinstance(owner, Link) else []
        lane = SparseLane("in dispute", spans, apart=True, links=links)
        self.text.show_text(document.text, [lane] if spans else (), document.meta)
        self.text.highlight(start, end)
        what = f"{quote(disputes.words(number), 22)} {owner.label}" if owner else "the document"
        self._title.setText(f"{site.attribute.name} of {what}")
        self._place.setText(f"{document.id}, {start}–{end}" if owner else document.id)
        self._list_values(number)

    def _list_values(self, number: int) -> None:
        disputes = self._disputes
        short, versions = short_names(tuple(disputes.corpus.names())), disputes.versions(number)
        # Long sets are told apart by what not all of them have.
        shared = sorted(set.intersection(*map(set, versions)))
        if shared:
            self._lines.addWidget(Elided(f"Everyone gives {', '.join(shared)}, and besides:", "muted"))
        for value, names in list(versions.items())[:_VERSIONS_SHOWN]:
            own = [one for one in value if one not in shared]
            words = "nothing more" if shared and not own else shown(own)
            who = Elided(listing([short[name] for name in names], 3), "muted")
            line = panel(row((Elided(words, "" if own else "muted"), 5), (who, 2)))
            line.setToolTip(tooltip(f"{shown(value)}\n{listing(names, 40)}"))
            self._lines.addWidget(line)
        if len(versions) > _VERSIONS_SHOWN:
            rest = [
                f"{shown(value)}: {listing(names)}"
                for value, names in list(versions.items())[_VERSIONS_SHOWN:]
            ]
            self._lines.addWidget(
                label(f"and {count(len(rest), 'more value')}", "caption", tip="\n".join(rest))
            )
        notes = [f"{short[who]}, {name}: {text}" for who, name, text in disputes.notes[number]]
        for note in notes[:_NOTES_SHOWN]:
            self._lines.addWidget(Elided(" ".join(note.split()), "caption"))
        if rest := notes[_NOTES_SHOWN:]:
            self._lines.addWidget(
                label(f"and {count(len(rest), 'more note')}", "caption", tip="\n".join(rest))
            )
        if "pattern" not in self.chosen:
            for pattern in disputes.patterns_at(number)[:1]:
                show = partial(self.show_sites, {"pattern": pattern.id}, number)
                link = row((Elided(f"{pattern.description}  ›", "accent"), 1), margin=2)
                self._lines.addWidget(Clickable("Show the pattern", link, show, "row"))
