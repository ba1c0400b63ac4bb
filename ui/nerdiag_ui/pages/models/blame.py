"""Whether the labels or the model are at fault: disputed spans, leaked sentences, and outvoted gold."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from nerdiag.api.views.models import proposals_for
from nerdiag.core.errors import NerdiagError
from nerdiag.reports.model import Column
from nerdiag_ui.pages.models.errors import DOCUMENT, SIDES, show_place
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import button, clear, column, label, row, selectable, split
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.view import TextView
from nerdiag_ui.worker.client import Latest

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation
    from nerdiag.analyses.proposals import Proposal


_LACKING = {
    "agreement": "Open the annotators' files to score the spans that they disputed apart from the rest.",
    "leakage": "Add training data to see the score without leaked sentences.",
}
_FINE = {
    "agreement": "The annotators' disputes do not divide gold.",
    "leakage": "No sentence also occurs in training.",
}


class BlameTab(ModelTab):
    title = "Labels or model"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._job = Latest(context.worker)
        context.session.corpus_changed.connect(self._job.drop)
        self._slices = column(gap=2)
        self.table = TableWidget(
            context.worker, "Suspected label errors", titled=True, stretch="document", widest=200
        )
        self.text = TextView()
        self.table.current_changed.connect(self._on_current)
        self.send = button(
            "Send to the queue", self._send, "primary", tip="Decide each one on the Adjudicate page."
        )
        note = label(
            "Where more than half of the systems make the very same error, gold may be wrong.", "muted"
        )
        sides = split("models/suspects", (self.table, 1), (self.text, 1), vertical=True)
        self.arrange(self._slices, row(note, None, self.send), (sides, 1), scroll=False)

    def show_result(self, result: Evaluation) -> None:
        clear(self._slices)
        said = {found.attribute: found.text for found in self.view.conclusions}
        for name, lacking in _LACKING.items():
            if name not in result.breakdowns:
                self._slices.addWidget(label(lacking, "muted", wrap=True))
                continue
            link = button("All systems ›", lambda name=name: self.go("Buckets", attribute=name), "link")  # type: ignore[misc]
            self._slices.addLayout(row((selectable(label(said.get(name, _FINE[name]), wrap=True)), 1), link))
        for view in (self.table, self.text):
            view.set_labels(result.scope.labels)
        alone = len(result.names) < 2
        self.table.view.empty_text = "This needs two systems." if alone else "The systems never outvote gold."
        self.table.set_frame(result.suspects, [Column("votes", "Systems", "count"), *SIDES, DOCUMENT])
        self.table.select_row(0)
        self._on_current(self.table.current_row())
        self.send.setEnabled(len(result.suspects) > 0)

    def _on_current(self, at: int) -> None:
        suspects = self.result.suspects
        show_place(self.text, self.result.corpus, suspects.iloc[at] if 0 <= at < len(suspects) else None)

    def _send(self) -> None:
        if (corpus := self.context.session.corpus) is None:
            return self._open_queue([])
        job = partial(proposals_for, self.models, self.dataset, corpus)
        self._job.run("Listing", job, self._open_queue)

    def _open_queue(self, proposals: list[Proposal]) -> None:
        everything = self.result.suspects
        if not proposals:
            message = (
                "The queue corrects the files that are open. Open the gold with File > Open, and add the "
                "predictions again."
            )
            self.context.fail(NerdiagError(message))
            return
        self.context.go("adjudicate", proposals=proposals, title="Where the systems outvote gold")
        if len(proposals) < len(everything):
            self.context.announce(
                f"Sent {len(proposals):,} of {len(everything):,}. The others' documents are not open."
            )
