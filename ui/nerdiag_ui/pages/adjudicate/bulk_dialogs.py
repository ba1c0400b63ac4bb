"""Accepting many versions, or many proposed fixes, in one step."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox

from nerdiag.api import adjudication as jobs
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.project import actions
from nerdiag.project.cursor import QueueCursor
from nerdiag.project.rules import (
    BulkPreview,
    Change,
    apply_preview,
)
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.pages.adjudicate.change_list import ChangeList
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.project.controller import Maker, ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.parts import Choice, label, row

_MAJORITY, _SUGGESTED = ("majority",), ("suggested",)
# From this level on, the model expects at most one in ten of its suggestions to be wrong.
_DEFAULT_CONFIDENCE = 0.9


class BulkDialog(ActionDialog):
    """Accepts the majority, one annotator or the confident suggestions at the queue's open sites."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        sites: Ints,
        suggester: Suggester,
        blind: bool,
        take: Callable[[Maker], None],
    ) -> None:
        super().__init__(controller.window, controller.worker, "Accept in bulk", "Accept")
        self._controller, self._suggester, self._take = controller, suggester, take
        self._sites = sites[adjudication.status[sites] == Status.OPEN]
        self._preview: BulkPreview | None = None
        names = [] if blind else adjudication.inputs.sites.corpus.names()
        options = [
            ("The majority's version", _MAJORITY),
            ("Suggestions with a confidence of at least", _SUGGESTED),
        ]
        self.source = Choice(
            "What to accept", [*options, *((f"The version of {n}", n) for n in names)], letters=32
        )
        self.minimum = QDoubleSpinBox(minimum=0.0, maximum=1.0, singleStep=0.05, value=_DEFAULT_CONFIDENCE)
        self.minimum.setAccessibleName("Confidence")
        self.changes, self._summary = ChangeList("Settles", adjudication, ""), label("", "muted", wrap=True)
        self.lay_out(row(self.source, self.minimum, None), self._summary, (self.changes, 1), size=(920, 560))
        for signal in (self.source.currentIndexChanged, self.minimum.valueChanged):
            signal.connect(self._try)
        suggester.arrived.connect(self._on_suggestions)
        self.changes.changed.connect(self._count)
        self._try()

    def _on_suggestions(self) -> None:
        if self._preview is None:
            self._try()

    def _try(self) -> None:
        source, latest = self.source.value(), self._suggester.latest
        self.minimum.setVisible(source == _SUGGESTED)
        self._preview = None
        self.changes.list_changes(())
        self.withhold()
        self._summary.setText(
            "The suggestions are still being worked out." * (source == _SUGGESTED and not latest)
        )
        if self._summary.text():
            return self._suggester.resume()
        accepted = {_MAJORITY: None, _SUGGESTED: latest}.get(source, source)
        job = partial(
            jobs.preview_bulk, self._controller.session.inputs, self._sites, accepted, self.minimum.value()
        )
        self.work_out("Listing sites", job, self._show)

    def _show(self, preview: BulkPreview) -> None:
        self._preview = preview
        self.changes.list_changes(preview.changes)
        self._summary.setText(
            f"This settles {len(preview.changes):,} of the queue's {count(len(self._sites), 'open site')}. "
            "Deferred sites, those of a random check and earlier decisions stay as they are. "
            "Untick a site to leave it open."
        )
        self._count()

    def _count(self) -> None:
        self.action.setText(f"Accept {self.changes.ticked:,}")
        self.action.setEnabled(self.changes.ticked > 0)

    def act(self) -> None:
        assert self._preview is not None
        make = partial(apply_preview, preview=self._preview, exceptions=self.changes.exceptions)
        self.accept()
        self._take(make)


class FixesDialog(ActionDialog):
    """Accepts the first proposed fix at each open place of the queue."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        cursor: QueueCursor,
        take: Callable[[Maker], None],
    ) -> None:
        super().__init__(controller.window, controller.worker, "Accept all proposed fixes", "Accept")
        self._take = take
        self._fixes, looks = cursor.open_fixes(adjudication)
        self.changes = ChangeList("Fixes", adjudication, "No open proposal has a fix.")
        self.changes.list_changes([Change(place, {}, item.add) for place, item in self._fixes.items()])
        summary = "Space unticks a fix, which stays in the queue."
        summary += (
            f" So {'does' if looks == 1 else 'do'} {count(looks, 'place')} with no fix to offer."
            * bool(looks)
        )
        self.lay_out(label(summary, "muted", wrap=True), (self.changes, 1), size=(920, 560))
        self.changes.changed.connect(self._count)
        self._count()

    def _count(self) -> None:
        self.action.setText(f"Accept {count(self.changes.ticked, 'fix', 'fixes')}")
        self.action.setEnabled(self.changes.ticked > 0)

    def act(self) -> None:
        left_out = set(self.changes.exceptions)
        proposals = [item for place, item in self._fixes.items() if place not in left_out]
        self.accept()
        self._take(partial(actions.accept, proposals=proposals))
