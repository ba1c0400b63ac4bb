"""The list of documents, with its filter and its search."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from nerdiag.api.adjudication import search_documents
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.project.documents.progress import DocumentProgress
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.pages.adjudicate.queue_list import ICONS
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.parts import Choice, column, is_enter, row
from nerdiag_ui.widgets.rows import Row, Rows, Run
from nerdiag_ui.worker.client import Latest

_FILTERS = {"All": "all", "With open sites": "open", "Not finished": "unfinished", "Finished": "finished"}
_TYPING_PAUSE_MS = 250
_OPENING = 60
_IDS_SAMPLED, _SHORT_ID = 50, 10
# Three letters in a row, not all of which could be digits of a hash.
_WORD = re.compile(r"(?![a-fA-F]{3})[^\W\d_]{3}")


class _Search(QLineEdit):
    """Enter and Esc are its own. As the page's keys, they would decide the site in view."""

    escaped = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and (is_enter(event) or event.key() == Qt.Key.Key_Escape):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and not is_enter(event):
                self.escaped.emit()
                return True
        return super().event(event)


class DocumentList(QWidget):
    """`listed` numbers the documents that passed when the filter or the search last changed."""

    picked = Signal(int)
    narrowed = Signal()
    entered = Signal()
    """Enter in the search, once its answer is there."""
    left = Signal()

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        progress: Callable[[], DocumentProgress],
    ) -> None:
        super().__init__()
        self._controller, self._adjudication, self._progress = controller, adjudication, progress
        self.listed: Ints = np.zeros(0, dtype=np.int64)
        self.words = ""
        """What the list has been searched for."""
        self._ids_tell = True
        self._found: Mask | None = None
        self._job, self._awaits_answer = Latest(controller.worker), False
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.search, self.filter = _Search(), Choice("Which documents", _FILTERS.items(), letters=7)
        self.search.setPlaceholderText("Search  /")
        self.search.setAccessibleName("Search ids and texts")
        self.search.setClearButtonEnabled(True)
        self.rows = Rows("Documents", "No document matches.")
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(row((self.search, 1), self.filter, gap=4), (self.rows, 1), gap=4))
        self.rows.clicked_row.connect(lambda number: self.picked.emit(int(self.listed[number])))
        self.filter.activated.connect(self._on_filter)
        self.search.textChanged.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self._on_enter)
        self.search.escaped.connect(self._on_escape)
        self._pause.timeout.connect(self._ask)

    def forget(self) -> None:
        """Before other inputs come, whose documents have other numbers."""
        self.search.clear()
        self._pause.stop()
        self._job.drop()
        self.listed, self.words, self._found, self._awaits_answer = self.listed[:0], "", None, False
        self.rows.fill(0, self._row)

    def refill(self) -> None:
        ids = list(islice(self._adjudication().corpus.document_index, _IDS_SAMPLED))
        self._ids_tell = 2 * sum(bool(_WORD.search(id)) for id in ids) > len(ids)
        passing = self._progress().passing(self.filter.value())
        self.listed = np.flatnonzero(passing if self._found is None else passing & self._found)
        self.rows.fill(len(self.listed), self._row, -1)

    def mark(self, doc: int) -> None:
        position = int(self.listed.searchsorted(doc))
        if doc in self.listed[position : position + 1]:
            self.rows.lead_with(position)
            self.rows.redraw_row(position)
        else:
            self.rows.select(-1)

    def beside(self, doc: int, by: int) -> int | None:
        """The next listed document, or with -1 the one before."""
        position = self.listed.searchsorted(doc, "right") if by > 0 else self.listed.searchsorted(doc) - 1
        return int(self.listed[position]) if 0 <= position < len(self.listed) else None

    def next_unfinished(self, doc: int) -> int | None:
        """Going round at the end."""
        own = self.listed[~self._progress().finished[self.listed]]
        return int(own[own.searchsorted(doc, "right") % len(own)]) if len(own) else None

    def _on_filter(self) -> None:
        self.refill()
        self.narrowed.emit()
        self.left.emit()

    def _on_enter(self) -> None:
        self._awaits_answer = True
        self._ask()

    def _on_escape(self) -> None:
        self.search.clear()
        self._ask()
        self.left.emit()

    def _ask(self) -> None:
        self._pause.stop()
        self._job.drop()
        words = self.search.text().strip()
        if words and words != self.words:
            job = partial(search_documents, self._controller.session.inputs, words)
            self._job.run("Searching", job, partial(self._on_found, words), self._controller.report)
        else:
            self._on_found(words, self._found if words else None)

    def _on_found(self, words: str, found: Mask | None) -> None:
        is_new, entered = words != self.words, self._awaits_answer
        self.words, self._found, self._awaits_answer = words, found, False
        if is_new:
            self.refill()
            self.narrowed.emit()
        if entered:
            self.entered.emit()

    def _row(self, number: int) -> Row:
        doc, progress, documents = (
            int(self.listed[number]),
            self._progress(),
            self._adjudication().corpus.documents,
        )
        if doc >= len(documents):  # A reload has replaced them, and the page is about to follow.
            return Row(())
        document, waiting = documents[doc], int(progress.waiting[doc])
        icon = ICONS[Status.SETTLED if progress.finished[doc] else Status.OPEN]
        # A number or a hash says nothing of a document, so its first words stand beside it or in its place.
        name, opening = Run(document.id, "words"), document.text[:_OPENING].strip()
        if self._ids_tell or not opening:
            title = [name]
        else:
            title = [name, Run(opening, "muted")] if len(document.id) <= _SHORT_ID else [Run(opening)]
        left = (
            [Run(f"{waiting:,}", "accent")] if waiting else [Run("–", "muted")] * (not progress.finished[doc])
        )
        return Row([icon, *title], left)
