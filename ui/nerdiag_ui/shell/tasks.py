"""Work that runs off the UI thread, with progress and Cancel."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from nerdiag.base.errors import Cancelled
from nerdiag.base.progress import Progress

T = TypeVar("T")

_THREADS = 4


@dataclass(eq=False)
class Task:
    """`stage` and `share` hold the latest progress report."""

    stage: str
    on_done: Callable[[Any], object]
    on_error: Callable[[BaseException], object] | None
    share: float = 0.0
    cancelled: bool = False
    dropped: bool = False

    def cancel(self) -> None:
        """Stop at the next progress report. `on_error` then receives `Cancelled`."""
        self.cancelled = True

    def drop(self) -> None:
        """Cancel, and call nobody back: the result is no longer wanted."""
        self.cancelled = self.dropped = True

    def report(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")
        self.stage, self.share = stage, done


class Tasks(QObject):
    """`tasks.run("Counting", lambda progress: count(corpus, progress=progress), self._show)`.

    The work must touch no widget. Callbacks run on the UI thread. A failure goes to `on_error`, or
    without one to `failed`, which the window shows.
    """

    changed = Signal()
    failed = Signal(object)
    announced = Signal(str)
    """A short confirmation for the window to show, such as "Saved report.html"."""
    warned = Signal(str)
    """Something the user should read, which stays until dismissed."""
    _ended = Signal(object, object)

    _everywhere: ClassVar[set[Task]] = set()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Task] = []
        self._pool = ThreadPoolExecutor(_THREADS, "nerdiag")
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> Task:
        task = Task(title, on_done, on_error)
        if self._closed:
            return task
        # A sweep on a worker would destroy unreachable widgets there, and Qt would crash.
        gc.disable()
        self._everywhere.add(task)
        self.running.append(task)

        def start() -> T:
            task.report(title, 0.0)
            return work(task.report)

        self._pool.submit(start).add_done_callback(lambda future: self._ended.emit(task, future))
        self.changed.emit()
        return task

    def cancel_all(self) -> None:
        for task in self.running:
            task.cancel()

    def close(self) -> None:
        """Stop everything and wait for it, so that no file is left half written."""
        self._closed = True
        for task in self.running:
            task.drop()
        self._pool.shutdown()
        for task in list(self.running):
            self._forget(task)

    def _forget(self, task: Task) -> None:
        self.running.remove(task)
        self._everywhere.discard(task)
        if not self._everywhere:
            # Age what the tasks made without looking at it, or the next sweep would stall the window.
            gc.freeze()
            gc.unfreeze()
            gc.enable()

    def _deliver(self, task: Task, future: Future[Any]) -> None:
        if self._closed:
            return
        self._forget(task)
        error = future.exception()
        try:
            if task.dropped:
                return
            if error is None:
                task.on_done(future.result())
            elif task.on_error:
                task.on_error(error)
            else:
                self.failed.emit(error)
        finally:
            self.changed.emit()


class Latest:
    """Runs tasks of which only the newest matters, such as the answer to a filter that keeps changing."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self.task: Task | None = None

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> None:
        self.drop()
        self.task = self._tasks.run(title, work, on_done, on_error)

    def drop(self) -> None:
        if self.task:
            self.task.drop()
