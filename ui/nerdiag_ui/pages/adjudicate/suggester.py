"""The consensus model's suggestions, worked out in the background and refreshed in pauses."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from nerdiag.api.adjudication import suggest
from nerdiag.core.errors import Cancelled
from nerdiag.project.suggestions import SiteSuggestions
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.worker.client import Latest

# Longer than the gap between two quick decisions, so that a refresh seldom competes with a key.
_PAUSE_MS = 1500


class Suggester(QObject):
    """Keeps the `latest` suggestions, or None. After Cancel or a failure, no more come until `resume`."""

    arrived = Signal()

    def __init__(self, controller: ProjectController, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: SiteSuggestions | None = None
        self._controller, self._job = controller, Latest(controller.worker)
        self._running = self._given_up = False
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        """Start it after a decision."""
        self.pause.timeout.connect(self.refresh)

    def stop(self) -> None:
        self._job.drop()
        self.pause.stop()
        self.latest, self._running, self._given_up = None, False, False

    def resume(self) -> None:
        if self._given_up:
            self._given_up = False
            self.refresh()

    def refresh(self) -> None:
        if self._running or self._controller.busy:
            self.pause.start()
        elif not self._given_up:
            self._running, job = True, partial(suggest, self._controller.session.inputs)
            self._job.run("Working out suggestions", job, self._on_done, self._on_error)

    def _on_done(self, suggestions: SiteSuggestions) -> None:
        self._running, self.latest = False, suggestions
        self.arrived.emit()

    def _on_error(self, error: BaseException) -> None:
        self._running, self._given_up = False, True
        if not isinstance(error, Cancelled):
            self._controller.context.fail(error)
