"""Pushing gold and rework to Label Studio. What would be done is shown first."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from nerdiag.api import push as jobs
from nerdiag.project.outcomes.gold import OPEN_SITES, export_status
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.project.server_dialog import ServerDialog
from nerdiag_ui.widgets.parts import Choice, clear, column, label, panel, row, scrolling, selectable

_WHAT = [("Gold and rework", None), ("Gold alone", "gold"), ("Rework alone", "rework")]


def push(controller: ProjectController) -> None:
    PushDialog(controller).open()


class PushDialog(ServerDialog):
    def __init__(self, controller: ProjectController) -> None:
        super().__init__(controller, "Push to Label Studio", "Push")
        self._push: jobs.Push | None = None
        state = controller.project.adjudication
        status = export_status(state)
        self.only = Choice("What to push", _WHAT, letters=16)
        policies = [(OPEN_SITES[name], name) for name in ("skip-documents", "consensus", "vote")]
        self.open_sites = Choice("Open sites", policies, letters=42)
        self.single = QCheckBox("Gold also on tasks that only &one annotator did")
        self.single.setChecked(True)
        self.finished_only = QCheckBox("Gold only on &finished documents")
        self.incomplete = QCheckBox("Gold also on tasks that &wait for annotators")
        self.notes = QCheckBox("Send my &notes on flagged places with the rework")
        boxes = self.single, self.finished_only, self.incomplete, self.notes
        self._form = panel(column(row(self.only, self.open_sites, None), *boxes, gap=8))
        self.summary = column(gap=6)
        self._box = panel(column(scrolling(column(self.summary, None, gap=0)), margin=12), "card")
        promise = label(
            "Nobody's annotation is changed or deleted. Pushing twice adds nothing twice.", "caption"
        )
        self.lay_out(self._form, self.access, (self._box, 1), promise, size=(760, 540))
        self.open_sites.setVisible(bool(status.open))
        self.single.setVisible(bool(status.single_documents))
        self.finished_only.setVisible(bool(state.ledger.finished))
        self.notes.setVisible(any(one.flagged and one.note for one in state.ledger.remarks.values()))
        for choice in (self.only, self.open_sites):
            choice.activated.connect(self._plan)
        for box in boxes:
            box.toggled.connect(self._plan)
        self._plan()
        self.setFocus()

    def _plan(self) -> None:
        options = jobs.PushOptions(
            only=self.only.value(),
            open_sites=self.open_sites.value(),
            no_single=not self.single.isChecked(),
            finished=self.finished_only.isChecked(),
            incomplete=self.incomplete.isChecked(),
            notes=self.notes.isChecked(),
        )
        clear(self.summary)
        job = partial(jobs.plan, self._controller.session.inputs, options)
        self.ask_server("Comparing with the server", job, self._show)

    def _show(self, found: jobs.Push) -> None:
        self._push = found
        clear(self.summary)
        for one in found.projects:
            self._add([f"{'Pushed to' if one.is_done else 'To'} {one.heading}"], "strong")
            self._add(one.effects)
            self._add(one.refusals, "warning")
            self._add(list(one.notes), "muted")
        self._add(list(found.notes), "muted")
        self._add(["There is nothing to push."] * (not found.writes), "strong")
        self.action.setEnabled(found.writes)
        if found.is_done:
            self._form.hide()
            self.action.setText("Done")
            self.close_button.hide()

    def _add(self, sentences: list[str], look: str = "") -> None:
        for sentence in sentences:
            self.summary.addWidget(selectable(label(sentence, look, wrap=True)))

    def go(self) -> None:
        assert self._push is not None
        if self._push.is_done:
            return self.accept()
        self._form.setEnabled(False)
        return self.ask_server("Pushing", partial(jobs.send, self._push), self._show)
