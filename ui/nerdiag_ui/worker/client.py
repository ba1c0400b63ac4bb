"""The window's handle on its worker process.

    worker.run("Counting", partial(count, session.inputs, options), self._show)

A job is a module-level function, with its arguments bound by `functools.partial`. It is pickled, and
called in the worker as `job(progress=…)`, on a thread of its own. Its module must not import Qt. Its
result or its error is pickled back, and the callbacks run on the UI thread.

Arguments and results are copies. A `Corpus`, an `Opened`, a job's `Result`, and whatever is marked with
`protocol.shared` (`partial(advise, shared(inputs), settled)`) cross only once, at any depth: the worker
keeps its copy, with whatever that has cached, for as long as the window keeps its own. A job may be run
twice, since the jobs in hand are sent again to a new worker when one is killed or dies.

`Latest(worker)` runs jobs of which only the newest matters. `worker.run_in_window` is for slow writes to
the open project, which belongs to the window's process.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Qt, QTimer, Signal

from nerdiag.core.errors import Cancelled, NerdiagError
from nerdiag_ui.worker.process import clean_up
from nerdiag_ui.worker.protocol import HEADER, Codec, Kind

T = TypeVar("T")
Job = Callable[..., T]
OnError = Callable[[BaseException], object]

# How long a cancelled job has to stop by itself. Killing the worker costs its imports and its caches.
_GRACE_MS = 500
_RESTARTED = "The background process stopped, and another has been started. Nothing was lost."
_STOPPED = "The work stopped twice, perhaps for lack of memory. Your files and decisions are unchanged."


@dataclass(eq=False)
class Task:
    """A job in hand. `stage` and `share` hold its latest progress report."""

    worker: "Worker"
    number: int
    stage: str
    job: Job[Any]
    on_done: Callable[[Any], object]
    on_error: OnError | None
    share: float = 0.0
    cancelled: bool = False
    crashed: bool = False

    def report(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")
        self.stage, self.share = stage, done

    def cancel(self) -> None:
        """End the job within a second. `on_error` then receives `Cancelled`, unless it has just finished."""
        self.worker.cancel(self)

    def drop(self) -> None:
        """The result is no longer wanted: stop at the next progress report, and call nobody back."""
        self.worker.drop(self)


class Worker(QObject):
    """Starts the process, and another whenever it ends. `running` lists the tasks that are awaited."""

    changed = Signal()
    failed = Signal(object)
    """The error of a task that has no `on_error`, which the window shows."""
    announced = Signal(str)
    """A short confirmation for the window to show, such as "Saved report.html"."""
    warned = Signal(str)
    """Something the user should read, which stays until dismissed."""
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Task] = []
        self._sent: dict[int, Task] = {}
        """The tasks that the process has yet to answer, dropped ones included."""
        self._numbers = count(1)
        self._writer = ThreadPoolExecutor(1, "nerdiag-writer")
        self.process = QProcess(self)
        self.process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self.process.readyReadStandardOutput.connect(self._read)
        self.process.finished.connect(self._on_exit)
        self.process.errorOccurred.connect(self._on_process_error)
        # Queued, so that a callback never runs inside `run` or in the middle of reading.
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._closed = False
        self._start()

    def run(
        self, title: str, job: Job[T], on_done: Callable[[T], object], on_error: OnError | None = None
    ) -> Task:
        """Run `job(progress=…)` in the worker. `title` shows until the job reports a stage."""
        task = self._add(title, job, on_done, on_error)
        if self.process.state() == QProcess.ProcessState.NotRunning and not self._closed:
            self._start()
        self._send(task)
        return task

    def run_alone(
        self, title: str, job: Job[T], on_done: Callable[[T], object], on_error: OnError | None = None
    ) -> Task:
        """As `run`, in a worker that lasts only for this job.

        CRFsuite holds the interpreter's lock for a whole round of training, which would starve other jobs.
        """
        own = Worker(self)
        own.running = self.running
        own.failed.connect(self.failed)
        own.warned.connect(self.warned)
        task = own.run(title, job, on_done, on_error)

        def on_change() -> None:
            self.changed.emit()
            if task not in self.running:
                own._end_process()
                own.deleteLater()

        own.changed.connect(on_change)
        self.changed.emit()
        return task

    def run_in_window(
        self,
        title: str,
        write: Job[T],
        on_done: Callable[[T], object],
        on_error: OnError | None,
        *,
        reports: bool = False,
    ) -> Task:
        """Run `write()` on this process's one other thread. It must touch no Qt object.

        Only one that `reports`, and so is called with `progress`, can be cancelled.
        """
        task = self._add(title, write, on_done, on_error)
        call = partial(write, progress=task.report) if reports else write
        self._writer.submit(call).add_done_callback(lambda outcome: self._ended.emit(task, outcome))
        return task

    def cancel(self, task: Task) -> None:
        if self._ask_to_stop(task):
            QTimer.singleShot(_GRACE_MS, self, partial(self._kill_unless_ended, task))

    def drop(self, task: Task) -> None:
        if task in self.running:
            self.running.remove(task)
            self._ask_to_stop(task)
            self.changed.emit()

    def drop_all(self) -> None:
        """Drop every task, and wait for a write to the project that has begun."""
        for task in list(self.running):
            task.drop()
        self._writer.submit(bool).result()

    def close(self) -> None:
        """End the process for good. A file that it was writing is left as it was before."""
        self.drop_all()
        self._end_process()

    def _end_process(self) -> None:
        self._closed = True
        self._kill()
        self.process.waitForFinished()

    # The process

    def _start(self) -> None:
        self._codec, self._received = Codec(1), bytearray()
        self._ready = self._killed = False
        self._folder = Path(tempfile.mkdtemp(prefix="nerdiag-"))
        if getattr(sys, "frozen", False):
            arguments = ["--worker"]  # See packaging/launch.py.
        else:
            # The worker imports from where this process does. -P keeps the current folder out of that.
            arguments = ["-P", "-m", "nerdiag_ui.worker"]
            environment = QProcessEnvironment.systemEnvironment()
            environment.insert("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))
            self.process.setProcessEnvironment(environment)
        self.process.start(sys.executable, [*arguments, str(self._folder)])

    def _kill(self) -> None:
        self._killed = True
        self.process.kill()

    def _kill_unless_ended(self, task: Task) -> None:
        if task.number in self._sent:
            self._kill()

    def _on_process_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            QTimer.singleShot(0, self, self._on_exit)

    def _on_exit(self) -> None:
        clean_up(self._folder)
        died, unanswered, self._sent = not self._killed, self._sent, {}
        again = []
        for task in unanswered.values():
            if task.cancelled:
                self._end(task, error=Cancelled("Cancelled."))
            elif died and task.crashed:
                self._end(task, error=NerdiagError(_STOPPED))
            else:
                task.crashed |= died
                again.append(task)
        # One that died while starting would do so for ever, so the next is started only for a job.
        if self._closed or (died and not self._ready and not again):
            return
        if died:
            self.warned.emit(_RESTARTED)
        self._start()
        for task in again:
            self._send(task)

    # Messages

    def _write(self, kind: Kind, number: int, content: object = None) -> None:
        self.process.write(self._codec.encode(kind, number, content))

    def _send(self, task: Task) -> None:
        self._release_unused()
        try:
            self._write(Kind.RUN, task.number, task.job)
        except Exception as error:
            return self._end(task, error=error)
        self._sent[task.number] = task

    def _ask_to_stop(self, task: Task) -> bool:
        task.cancelled = True
        if task.number not in self._sent:
            return False
        self._write(Kind.CANCEL, task.number)
        return True

    def _release_unused(self) -> None:
        """Both ends forget the shared values that the window has dropped.

        This waits until no job is out, since an answer on its way could name one of them.
        """
        if not self._sent:
            self._codec.loosen()
            self._codec.keep(set(self._codec.values))
            self._write(Kind.KEEP, 0, set(self._codec.values))

    def _read(self) -> None:
        self._received += self.process.readAllStandardOutput().data()
        while len(self._received) >= HEADER.size:
            kind, number, length = HEADER.unpack_from(self._received)
            if len(self._received) < (end := HEADER.size + length):
                return
            payload, self._received = memoryview(self._received)[HEADER.size : end], self._received[end:]
            try:
                content = self._codec.decode(payload)
            except Exception as error:
                kind, content = Kind.FAILED, error
            self._receive(kind, number, content)

    def _receive(self, kind: int, number: int, content: Any) -> None:
        if kind == Kind.READY:
            self._ready = True
        elif kind == Kind.PROGRESS:
            self._sent[number].stage, self._sent[number].share = content
        elif kind == Kind.DONE:
            self._end(self._sent.pop(number), content)
        else:
            self._end(self._sent.pop(number), error=content)
        if not self._sent:
            self._codec.loosen()

    # Tasks

    def _add(self, title: str, job: Job[T], on_done: Callable[[T], object], on_error: OnError | None) -> Task:
        task = Task(self, next(self._numbers), title, job, on_done, on_error)
        self.running.append(task)
        self.changed.emit()
        return task

    def _end(self, task: Task, result: object = None, error: BaseException | None = None) -> None:
        outcome: Future[object] = Future()
        outcome.set_exception(error) if error else outcome.set_result(result)
        self._ended.emit(task, outcome)

    def _deliver(self, task: Task, outcome: Future[object]) -> None:
        if task not in self.running:
            return
        self.running.remove(task)
        # Whoever keeps the finished task should not keep its arguments alive.
        task.job = bool
        try:
            if error := outcome.exception():
                (task.on_error or self.failed.emit)(error)
            else:
                task.on_done(outcome.result())
        finally:
            self.changed.emit()


class Latest:
    """Runs jobs of which only the newest matters, such as the answer to a filter that keeps changing."""

    def __init__(self, worker: Worker, *, alone: bool = False) -> None:
        self._run = worker.run_alone if alone else worker.run
        self.task: Task | None = None

    def run(
        self, title: str, job: Job[T], on_done: Callable[[T], object], on_error: OnError | None = None
    ) -> None:
        self.drop()
        self.task = self._run(title, job, on_done, on_error)

    def drop(self) -> None:
        if self.task:
            self.task.drop()
