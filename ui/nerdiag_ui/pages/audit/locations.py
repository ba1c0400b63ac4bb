"""A list of places above the text of the one that is selected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd
from PySide6.QtWidgets import QWidget

from nerdiag.api.views.audit import list_locations, where_in_words
from nerdiag.corpus.corpus import Corpus
from nerdiag.reports.model import Column
from nerdiag_ui.widgets.parts import Elided, column, split
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.lanes import SparseLane, lanes_of
from nerdiag_ui.widgets.text_view.view import TextView
from nerdiag_ui.worker.client import Worker

if TYPE_CHECKING:
    from nerdiag.analyses.audit.dataset import Location


_LAYER = Column("layer", "Layer", holds="annotator")
_COLUMNS = (
    Column("text", "Text", holds="text"),
    Column("label", "Label", holds="label"),
    Column("note", "Why"),
)
_DOCUMENT = Column("document", "Document", holds="document")
_FILE = Column("place", "File", holds="document")


def show_location(view: TextView, corpus: Corpus, at: Location | None) -> None:
    """The location's layer in its document, with the proposed fix in a lane of its own."""
    if at is None or at.document is None:
        view.show_text(at.note if at else "")
        return
    doc = corpus.document_index[at.document]
    lanes = lanes_of(corpus, doc, only=[at.layer]) + (
        [SparseLane("proposed", at.fix, (), apart=True)] if at.fix else []
    )
    view.set_labels([*corpus.labels])
    view.show_text(corpus.documents[doc].text, lanes, corpus.documents[doc].meta)
    view.highlight(at.start, at.end)


class Locations(QWidget):
    def __init__(self, worker: Worker, title: str) -> None:
        super().__init__()
        self.items: Sequence[Location] = ()
        self._corpus: Corpus | None = None
        self.table, self.text = TableWidget(worker, title, stretch="note", widest=130), TextView()
        self.table.current_changed.connect(self._on_current)
        self.where = Elided(look="muted")
        sides = split(f"audit/{title}", (self.table, 1), (self.text, 1), vertical=True)
        self.setLayout(column((sides, 1), self.where, gap=4))

    def show_locations(
        self, corpus: Corpus, items: Sequence[Location], table: pd.DataFrame | None = None, search: str = ""
    ) -> None:
        """`table` is `list_locations` of the items, where the worker has made it already."""
        self._corpus, self.items = corpus, items
        self.table.set_labels(corpus.labels)
        table = list_locations(corpus, items) if table is None else table
        where = _FILE if table["place"].any() else _DOCUMENT
        self.table.set_frame(table, [*_COLUMNS, where, *[_LAYER] * (len(corpus.layers) > 1)])
        self.table.select_row(0)
        self.table.search.setText(search)
        self._on_current(self.table.current_row())

    def _on_current(self, row: int) -> None:
        if self._corpus is not None:
            at = self.items[row] if 0 <= row < len(self.items) else None
            show_location(self.text, self._corpus, at)
            self.where.setText(where_in_words(at) if at else "")
            self.where.setVisible(bool(self.where.text()))
