"""The consensus model's suggestions, worked out in the background and refreshed in pauses."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from nerdiag.adjudication.advice import lessons
from nerdiag.adjudication.consensus.suggest import Suggestions, suggest
from nerdiag.adjudication.inputs import Inputs
from nerdiag.adjudication.records import Decision, Place, Spans
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.progress import Progress
from nerdiag_ui.shell.tasks import Latest, Tasks

PAUSE_MS = 1500
_Learnt = tuple[Suggestions, Suggestions, Collection[int]]


class Suggester(QObject):
    """`latest` is None until the first are there."""

    arrived = Signal()

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: Suggestions | None = None
        self._first: Suggestions | None = None
        self._taught: Collection[int] = ()
        self._bench: Workbench | None = None
        self._job, self._tasks = Latest(tasks), tasks
        self.pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self.pause.timeout.connect(self._run)

    def start(self, bench: Workbench) -> None:
        self.stop()
        self._bench = bench
        self._run()

    def stop(self) -> None:
        self._job.drop()
        self.pause.stop()
        self.latest = self._first = self._bench = None

    def learn(self, bench: Workbench) -> None:
        self._bench = bench
        self.pause.start()

    def at(self, site: int) -> tuple[Spans, float] | None:
        # A site that was reopened since would otherwise be told its own withdrawn decision, with certainty.
        source = self._first if site in self._taught else self.latest
        return source and (source.spans[site], float(source.confidence[site]))

    def _run(self) -> None:
        if self._job.task in self._tasks.running and not self._job.task.dropped:
            self.pause.start()
        elif self._bench and len(self._bench.inputs.sites):
            work = partial(_suggest, self._bench.inputs, dict(self._bench.ledger.decisions), self._first)
            self._job.run("Working out suggestions", work, self._on_done)

    def _on_done(self, learnt: _Learnt) -> None:
        self._first, self.latest, self._taught = learnt
        self.arrived.emit()


def _suggest(
    inputs: Inputs, decisions: dict[Place, Decision], first: Suggestions | None, progress: Progress
) -> _Learnt:
    first = first or suggest(inputs.sites, progress=progress)
    settled = lessons(inputs, decisions)
    return first, first.refreshed(settled) if settled else first, set(settled)
