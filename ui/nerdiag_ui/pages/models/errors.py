"""Errors, each in its text."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.corpus.corpus import Corpus
from nerdiag.reports.content.evaluation_parts import ERROR_COLORS, KIND_COLUMNS, SYSTEM
from nerdiag.reports.model import Column
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Choice, button, row, split
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.lanes import lanes_of
from nerdiag_ui.widgets.text_view.view import TextView

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation


SIDES = [
    Column("gold_text", "Gold", holds="text"),
    Column("gold_label", "Gold label", holds="label"),
    Column("predicted_text", "Predicted", holds="text"),
    Column("predicted_label", "Predicted label", holds="label"),
]
DOCUMENT = Column("document", "Document", holds="document")
_KIND = Column(
    "kind",
    "Kind",
    holds="kind",
    explanation="Boundary: it overlaps gold's span with other edges. Type: the same edges, another label. "
    "Missed: only gold has it. Spurious: only the system has it.",
)


def show_place(view: TextView, corpus: Corpus, place: Any, layers: Collection[str] | None = None) -> None:
    """`place` is a row with `document`, `start` and `end`, or None."""
    if place is None:
        view.show_text("")
        return
    doc = corpus.document_index[place["document"]]
    view.show_text(corpus.documents[doc].text, lanes_of(corpus, doc, only=layers), corpus.documents[doc].meta)
    view.highlight(int(place["start"]), int(place["end"]))


class ErrorsTab(ModelTab):
    title = "Errors"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.system = Choice("System", letters=22)
        self.kind = Choice(
            "Kind", [("All kinds", None), *((kind.heading, kind.key) for kind in KIND_COLUMNS)]
        )
        for choice in (self.system, self.kind):
            choice.activated.connect(lambda: self._filter())
        self._bucket: tuple[str, str] | None = None
        self.chip = button("", self._drop_bucket, "chip", tip="Show the errors of all buckets.")
        self.table, self.text = (
            TableWidget(context.worker, "Errors", stretch="document", widest=150),
            TextView(),
        )
        self.table.model.colours["kind"] = ERROR_COLORS
        self.table.view.empty_text = "There is no such error."
        self.table.current_changed.connect(self._on_current)
        sides = split("models/errors", (self.table, 1), (self.text, 1), vertical=True)
        self.arrange(row(self.system, self.kind, self.chip, None), (sides, 1), scroll=False)

    def show_result(self, result: Evaluation) -> None:
        self.system.set_options([*((name, name) for name in result.ranking), ("All systems", "")])
        for view in (self.table, self.text):
            view.set_labels(result.scope.labels)
        critical = [Column("critical", "Critical")] if result.critical else []
        self.table.set_frame(result.errors, [_KIND, *critical, *SIDES, SYSTEM, DOCUMENT])

    def state(self) -> Mapping[str, Any]:
        attribute, bucket = self._bucket or (None, None)
        filters = {"system": self.system.value(), "kind": self.kind.value()}
        return {**filters, "attribute": attribute, "bucket": bucket, "row": self.table.current_row()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.system.set_value(state.get("system"))
        self.kind.set_value(state.get("kind"))
        breakdown = self.result.breakdowns.get(state.get("attribute", ""))
        exists = breakdown and any(each.name == state.get("bucket") for each in breakdown.division.buckets)
        self._bucket = (state["attribute"], state["bucket"]) if exists else None
        self._filter(state.get("row", -1))

    def _drop_bucket(self) -> None:
        self._bucket = None
        self._filter()

    def _filter(self, current: int = -1) -> None:
        errors = self.result.errors_in(*self._bucket) if self._bucket else self.result.errors
        rows = np.asarray(errors.index, dtype=np.int64)
        for key, choice in (("system", self.system), ("kind", self.kind)):
            if choice.value():
                rows = rows[(self.result.errors[key] == choice.value()).to_numpy(dtype=bool)[rows]]
        self.chip.setVisible(self._bucket is not None)
        self.chip.setText(f"{': '.join(self._bucket or ())}  ✕".replace("&", "&&"))
        self.table.set_rows(rows, current=current)
        self._on_current(self.table.current_row())

    def _on_current(self, at: int) -> None:
        error = self.result.errors.iloc[at] if 0 <= at < len(self.result.errors) else None
        layers = None if error is None else [self.result.dataset["gold"], error["system"]]
        show_place(self.text, self.result.corpus, error, layers)
