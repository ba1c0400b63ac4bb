"""The consensus model's suggestions, worked out in the background and refreshed in pauses."""

from PySide6.QtCore import QObject, QTimer, Signal

from nerdiag.core.errors import Cancelled
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import training_decisions
from nerdiag_ui.project.consensus import Advice, Model
from nerdiag_ui.shell.tasks import Latest, Tasks

_PAUSE_MS = 1500


class Suggester(QObject):
    """`latest` is None until the first are there. After Cancel or a failure, no more come until `resume`."""

    arrived = Signal()

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: Advice | None = None
        self._adjudication: AdjudicationState | None = None
        self._model: Model | None = None
        self._job, self._tasks = Latest(tasks), tasks
        self._running = self._given_up = False
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.pause.timeout.connect(self._run)

    def start(self, adjudication: AdjudicationState, model: Model) -> None:
        self.stop()
        self._adjudication, self._model = adjudication, model
        self._run()

    def stop(self) -> None:
        self._job.drop()
        self.pause.stop()
        self.latest = self._model = self._adjudication = None
        self._running = self._given_up = False

    def resume(self) -> None:
        if self._given_up:
            self._given_up = False
            self._run()

    def learn(self, adjudication: AdjudicationState) -> None:
        self._adjudication = adjudication
        self.pause.start()

    def _run(self) -> None:
        adjudication, model = self._adjudication, self._model
        if self._running:
            self.pause.start()
        elif adjudication and model and len(adjudication.inputs.sites) and not self._given_up:
            self._running, decisions = True, dict(adjudication.ledger.decisions)
            self._job.run(
                "Working out suggestions",
                lambda progress: model.advise(training_decisions(adjudication.inputs, decisions), progress),
                self._on_done,
                self._on_error,
            )

    def _on_done(self, advice: Advice) -> None:
        self._running, self.latest = False, advice
        self.arrived.emit()

    def _on_error(self, error: BaseException) -> None:
        self._running, self._given_up = False, True
        if not isinstance(error, Cancelled):
            self._tasks.failed.emit(error)
