"""The worker process: it reads jobs from its standard input and runs each on a thread. It holds no Qt."""

import importlib
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import BinaryIO

from nerdiag.core import atomic
from nerdiag.core.errors import Cancelled, NerdiagError
from nerdiag_ui.worker.protocol import HEADER, JOURNAL, Codec, Kind

# What the first page needs. These are imported while the user is still choosing files.
_PRELOADED = ("nerdiag_ui.worker.jobs", "nerdiag.api.views.opening", "nerdiag.api.views.agreement")
# The window redraws its progress bar ten times a second.
_REPORT_SECONDS = 0.05
_NICENESS = 10


class _Server:
    def __init__(self, to_window: BinaryIO) -> None:
        self._to_window, self._codec, self._sending = to_window, Codec(-1), Lock()
        self._cancelled: dict[int, Event] = {}

    def serve(self, from_window: BinaryIO) -> None:
        """Returns when the window has ended, in whatever way."""
        self._send(Kind.READY, 0, None)
        while len(header := from_window.read(HEADER.size)) == HEADER.size:
            kind, job, length = HEADER.unpack(header)
            try:
                content = self._codec.decode(memoryview(bytearray(from_window.read(length))))
            except Exception as error:
                self._send(Kind.FAILED, job, _portable(error))
                continue
            if kind == Kind.RUN:
                self._cancelled[job] = Event()
                Thread(target=self._run, args=(job, content), daemon=True).start()
            elif kind == Kind.KEEP:
                self._codec.keep(content)
            elif cancelled := self._cancelled.get(job):
                cancelled.set()
            del content

    def _run(self, job: int, work: Callable[..., object]) -> None:
        cancelled, last_stage, last_time = self._cancelled[job], "", 0.0

        def progress(stage: str, done: float) -> None:
            nonlocal last_stage, last_time
            if cancelled.is_set():
                raise Cancelled("Cancelled.")
            if stage != last_stage or time.monotonic() > last_time + _REPORT_SECONDS:
                last_stage, last_time = stage, time.monotonic()
                self._send(Kind.PROGRESS, job, (stage, float(done)))

        try:
            self._send(Kind.DONE, job, work(progress=progress))
        except BaseException as error:
            self._send(Kind.FAILED, job, _portable(error))
        del self._cancelled[job]

    def _send(self, kind: Kind, job: int, content: object) -> None:
        # Encoded under the lock, so that no message names a shared value before the one that brings it.
        with self._sending:
            message = self._codec.encode(kind, job, content)
            with suppress(OSError):
                self._to_window.write(message)
                self._to_window.flush()


def _portable(error: BaseException) -> BaseException:
    """The error as it can cross the pipe. Tracebacks do not pickle, so a fault's is added as a note."""
    if isinstance(error, NerdiagError):
        return error
    note = "In the worker:\n" + "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(note)
    return error


def clean_up(folder: Path) -> None:
    """Remove a worker's temporary folder, and the files that it was in the middle of writing."""
    atomic.recover(folder / JOURNAL)
    shutil.rmtree(folder, ignore_errors=True)


def main() -> None:
    """The last argument is the folder for this process's temporary files."""
    folder = Path(sys.argv[-1])
    tempfile.tempdir, atomic.journal = str(folder), folder / JOURNAL
    # Ctrl+C in a terminal ends the window, and this process follows it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # Where cores are few, the window's keys come first.
        os.nice(_NICENESS)
    # Whatever a library prints must not get among the messages.
    to_window = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # On Windows, a library that looks at standard input as it loads would wait for our read of it to end.
    from_window = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for module in _PRELOADED:
        importlib.import_module(module)
    _Server(to_window).serve(from_window)
    clean_up(folder)
    os._exit(0)
