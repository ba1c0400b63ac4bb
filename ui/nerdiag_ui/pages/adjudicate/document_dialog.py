"""Accepting one version for a whole document, which is also offered before it is finished."""

from collections.abc import Callable
from functools import partial

from nerdiag.api import adjudication as jobs
from nerdiag.core.wording import count
from nerdiag.project.documents.actions import Accepted
from nerdiag.project.records import Step
from nerdiag.project.rules import Change
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.pages.adjudicate.change_list import ChangeList
from nerdiag_ui.pages.adjudicate.suggester import Suggester
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.parts import Choice, label, row

_SUGGESTED = ("suggested",)


class DocumentDialog(ActionDialog):
    """With `finish`, the step also marks the document as finished, unless a site stays open."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        document: str,
        waiting: int,
        suggester: Suggester,
        take: Callable[[Step], None],
        *,
        finish: bool,
    ) -> None:
        title = "Finish this document" if finish else "Accept for this document"
        super().__init__(controller.window, controller.worker, title, "Accept")
        self._controller, self._suggester, self._take = controller, suggester, take
        self._document, self._finish = document, finish
        self._accepted: Accepted | None = None
        inputs = adjudication.inputs
        self._needs_model = bool((adjudication.status[inputs.sites_in(document)] == Status.OPEN).any())
        self.heading.setText(f"{count(waiting, 'site is', 'sites are')} still open in {document}")
        annotators = inputs.sites.corpus
        readers = [] if controller.blind else annotators.coverage.layers_in(inputs.doc(document))
        versions = [(f"The version of {name}", name) for name in (annotators.layers[n].name for n in readers)]
        options = [
            ("The suggestions", _SUGGESTED),
            *versions,
            ("Nothing: mark no entity, link or value", None),
        ]
        self.source = Choice("What to accept", options, letters=36)
        self.changes = ChangeList("Settles", adjudication, "", tickable=False)
        self.summary = label("", "muted", wrap=True)
        self.lay_out(
            row(label("Accept"), self.source, None), self.summary, (self.changes, 1), size=(920, 480)
        )
        self.source.setFocus()
        self.source.currentIndexChanged.connect(self._try)
        suggester.arrived.connect(self._on_suggestions)
        self._try()

    def _on_suggestions(self) -> None:
        if self._accepted is None:
            self._try()

    def _try(self) -> None:
        source, self._accepted = self.source.value(), None
        self.changes.list_changes(())
        self.withhold()
        self.summary.setText("")
        if source == _SUGGESTED:
            latest = self._suggester.latest
            source = () if not self._needs_model else latest.spans if latest else None
            if source is None:
                self.summary.setText("The suggestions are still being worked out.")
                return self._suggester.resume()
        job = partial(jobs.preview_document, self._controller.session.inputs, self._document, source)
        self.work_out("Listing sites", job, self._show)

    def _show(self, accepted: Accepted) -> None:
        self._accepted, settled, left = accepted, len(accepted.decisions), accepted.left
        self.changes.list_changes(
            [
                Change(place, {}, made.spans, made.links, value=made.value, value_inputs=made.value_inputs)
                for place, made in accepted.decisions.items()
            ]
        )
        said = "Your earlier decisions stay, and this is one step to undo. Cancel to decide them one by one."
        if left:
            stay, so = count(left, "site stays", "sites stay"), ", so it is not finished yet" * self._finish
            why = "in the random check, deferred, to look at again, tied, or not read by this annotator"
            said = f"{stay} open{so}: {why}."
        self.summary.setText(said)
        self.action.setText(f"Accept {settled:,}{' and finish' * (self._finish and not left)}")
        self.action.setEnabled(settled > 0)

    def act(self) -> None:
        assert self._accepted is not None
        step = self._accepted.step(finish=self._finish)
        self.accept()
        self._take(step)
