"""Work that runs off the UI thread, with progress and Cancel."""

import importlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Lock
from types import ModuleType
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from nerdiag.core.errors import Cancelled
from nerdiag.core.progress import Progress
from nerdiag_ui.shell import sweeping
from nerdiag_ui.worker import client

T = TypeVar("T")

_THREADS = 4
_WAIT_SECONDS = 0.1


@contextmanager
def holding(lock: Lock, progress: Progress, stage: str) -> Iterator[None]:
    """Like `with lock`, but a task that waits for it can still be cancelled."""
    while not lock.acquire(timeout=_WAIT_SECONDS):
        progress(stage, 0.0)
    try:
        yield
    finally:
        lock.release()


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

    def __init__(self, worker: client.Worker, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = worker
        self.running: list[Any] = worker.running
        for name in ("changed", "failed", "announced", "warned"):
            getattr(worker, name).connect(getattr(self, name))
        self._pool = ThreadPoolExecutor(_THREADS, "nerdiag")
        self._closed = False
        self._waiting: deque[Callable[[], object]] = deque()
        self._turn = QTimer(self, singleShot=True, interval=1)
        self._turn.timeout.connect(self._take_turn)
        self._ended.connect(self._on_ended, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> Task:
        task = Task(title, on_done, on_error)
        if not self._closed:
            sweeping.hold(task)
            self.running.append(task)
            self._in_turn(partial(self._submit, task, work))
            self.changed.emit()
        return task

    def close(self) -> None:
        """Stop everything and wait for it, so that no file is left half written."""
        self._closed = True
        self._waiting.clear()
        own = [task for task in self.running if isinstance(task, Task)]
        for task in own:
            task.drop()
        self._pool.shutdown()
        for task in own:
            self.running.remove(task)
            sweeping.release(task)

    def _in_turn(self, step: Callable[[], object]) -> None:
        """Tasks start and end one at a time, so that the window takes input between any two."""
        self._waiting.append(step)
        self._turn.start()

    def _take_turn(self) -> None:
        if self._waiting:
            self._turn.start()
            self._waiting.popleft()()

    def _submit(self, task: Task, work: Callable[[Progress], Any]) -> None:
        def start() -> Any:
            task.report(task.stage, 0.0)
            return work(task.report)

        self._pool.submit(start).add_done_callback(lambda future: self._ended.emit(task, future))

    def _on_ended(self, task: Task, future: Future[Any]) -> None:
        if not self._closed:
            self._in_turn(partial(self._deliver, task, future))

    def _deliver(self, task: Task, future: Future[Any]) -> None:
        self.running.remove(task)
        sweeping.release(task)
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

    def __init__(self, tasks: Tasks | client.Worker) -> None:
        self._tasks = tasks
        self.task: Task | client.Task | None = None

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> None:
        self.drop()
        self.task = self._tasks.run(title, work, on_done, on_error)

    def load(self, module: str, then: Callable[[ModuleType], object]) -> None:
        """Import a module. With the libraries behind it, that can take a second."""
        self.run("Getting ready", lambda progress: importlib.import_module(module), then)

    def later(self, then: Callable[[], object]) -> None:
        """Go on after the window has had a turn. This cuts long work on widgets in two."""
        self.run("Getting ready", lambda progress: None, lambda _: then(), lambda _: then())

    def drop(self) -> None:
        if self.task:
            self.task.drop()
