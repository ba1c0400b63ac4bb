"""The other places with the dispute in view, each in its context and with a tick."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.project.alike import alike_sites, singled_out
from nerdiag.project.choices import SiteChoices
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.queue_list import FLAG
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import Elided, button, column, row
from nerdiag_ui.widgets.rows import Row, Rows, in_context, tick

_FEWEST_ROWS, _REACH = 3, 100
_OWN_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, Qt.Key.Key_Escape)
_HOW = native(
    "Gives the highlighted version here and at the ticked places, as one step. Enter and the digits settle "
    "only this site.\nTab goes to the list. There Space ticks or unticks a place, and Ctrl+A all of them."
)


class AlikeList(QWidget):
    """`sites` are those listed. All start ticked, but for those that the user has singled out before."""

    asked = Signal()
    """A click asks to settle the ticked ones."""
    left = Signal()

    def __init__(self, adjudication: Callable[[], AdjudicationState]) -> None:
        super().__init__()
        self._adjudication = adjudication
        self.sites: Ints = np.zeros(0, dtype=np.int64)
        self._ticks: Mask = np.zeros(0, dtype=np.bool_)
        # By document id and offsets, which outlast an undo and the making of the project.
        self._set_by_user: dict[tuple[str, int, int], bool] = {}
        self.title, self.rows = Elided(), Rows("Places with the same dispute")
        self.settle = button("", self.asked.emit, "link", tip=_HOW)
        self.settle.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setMinimumHeight(_FEWEST_ROWS * self.rows.verticalHeader().defaultSectionSize())
        self.setLayout(column(row((self.title, 1), self.settle), self.rows, gap=0))
        self.rows.toggled.connect(lambda number: self._tick(slice(number, number + 1)))
        self.rows.installEventFilter(self)

    @property
    def ticked(self) -> list[int]:
        return [int(site) for site in self.sites[self._ticks]]

    def list_for(self, choices: SiteChoices) -> None:
        """A proposed fix is about its own place alone."""
        adjudication = self._adjudication()
        if self.rows.hasFocus():
            self.left.emit()
        alone = choices.proposals or choices.is_new
        self.sites = self.sites[:0] if alone else alike_sites(adjudication, choices.place)
        self._ticks = ~singled_out(adjudication, self.sites)
        if self._set_by_user:
            self._ticks[:] = list(map(self._set_by_user.get, self._where(self.sites), self._ticks))
        self.rows.fill(len(self.sites), self._row, -1)
        self._write_heading()

    def _tick(self, rows: slice) -> None:
        self._ticks[rows] = to = not self._ticks[rows].all()
        self._set_by_user.update(dict.fromkeys(self._where(self.sites[rows]), to))
        self.rows.viewport().update()
        self._write_heading()

    def _where(self, numbers: Ints) -> list[tuple[str, int, int]]:
        sites = self._adjudication().inputs.sites
        ids = [sites.corpus.documents[doc].id for doc in sites.doc[numbers].tolist()]
        return list(zip(ids, sites.start[numbers].tolist(), sites.end[numbers].tolist(), strict=True))

    def _write_heading(self) -> None:
        listed, ticked = len(self.sites), int(self._ticks.sum())
        self.title.setText(f"The same dispute in {count(listed, 'more place')}")
        self.settle.setText(f"Shift+Enter  settles {ticked:,} too" if ticked else "None is ticked")
        self.settle.setEnabled(bool(ticked))

    def _row(self, number: int) -> Row:
        adjudication, site = self._adjudication(), int(self.sites[number])
        sites = adjudication.inputs.sites
        if site >= len(sites):  # A reload has replaced the sites, and the page is about to follow.
            return Row(())
        context = in_context(sites.text_of(site), int(sites.start[site]), int(sites.end[site]), _REACH)
        return Row([tick(bool(self._ticks[number])), *context], [FLAG] * bool(adjudication.flagged[site]))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.rows.select(-1)
        elif event.type() == QEvent.Type.FocusIn and self.rows.current < 0:
            self.rows.select(max(self.rows.rowAt(0), 0))
        if not isinstance(event, QKeyEvent):
            return False
        every = event.matches(QKeySequence.StandardKey.SelectAll)
        if event.type() == QEvent.Type.ShortcutOverride and (every or event.key() in _OWN_KEYS):
            event.accept()
        elif event.type() == QEvent.Type.KeyPress and every:
            self._tick(slice(None))
        elif event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            return False
        return True
