"""The row at the top of the page: the count, the chips of the other sides, and the bulk steps."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from nerdiag.core.wording import count
from nerdiag.project.cursor import QueueCursor
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.pages.adjudicate.document_view import DocumentView
from nerdiag_ui.pages.adjudicate.progress import QueueProgress
from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.widgets.actions import Command
from nerdiag_ui.widgets.parts import button, row, set_look


class TopBar(QWidget):
    def __init__(
        self,
        progress: QueueProgress,
        sides: Sides,
        commands: Mapping[str, Command],
        export: Callable[[], object],
    ) -> None:
        super().__init__()
        self._progress, self._sides = progress, sides
        self.blind = button("Blind", commands["blind"].run, "chip", tip="Hide the annotators' names (B)")
        tip = "Switch between spans and these (T)"
        self._links = button("", partial(sides.toggle, "links"), "chip", tip=tip)
        tip = "Switch between spans and the values of attributes and document labels (T)"
        self._values = button("", partial(sides.toggle, "values"), "chip", tip=tip)
        chips = self._links, self._values, self.blind
        for chip in chips:
            chip.setCheckable(True)
        self._rules = button("Rules…", commands["rules"].run)
        self._bulk = button("Accept in bulk…", commands["bulk"].run)
        self._export = button("Export gold…", export)
        self.setLayout(row((progress, 1), *chips, self._rules, self._bulk, self._export, gap=6))

    def show_state(
        self, adjudication: AdjudicationState, cursor: QueueCursor, documents: DocumentView
    ) -> None:
        side, links, values = self._sides.side, self._sides.links, self._sides.values
        reading = side == "spans" and documents.document is not None
        if reading:
            self._progress.show_documents(documents.progress(), documents.doc)
        elif side == "spans":
            self._progress.show_queue(adjudication, cursor)
        else:
            self._progress.show_statuses(links.status if side == "links" else values.filtered.status)
        for chip, own, name in ((self._links, links, "links"), (self._values, values, "values")):
            chip.setText(own.title())
            chip.setVisible(own.has_any)
            chip.setChecked(side == name)
        view = {} if side == "values" else cursor.view
        self._bulk.setVisible(side != "links")
        what = "for this document" if reading else "all" if "proposals" in view else "in bulk"
        self._bulk.setText(f"Accept {what}…")
        self._bulk.setEnabled("sample" not in view)
        rules = len(adjudication.ledger.rules)
        self._rules.setText(f"{count(rules, 'rule')}…" if rules else "Rules…")
        waiting = len(adjudication.open_sites) or (links.status != Status.SETTLED).any() or values.waiting
        if self._export.property("look") != (look := "" if waiting else "primary"):
            set_look(self._export, look)
