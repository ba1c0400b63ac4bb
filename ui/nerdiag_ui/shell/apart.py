"""Work in a process of its own.

CRFsuite holds Python's global lock for a whole round of training, and so does a regular expression on a
whole report. On a thread, either would stall the window.
"""

import multiprocessing
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

from nerdiag.core.errors import NerdiagError
from nerdiag.core.garbage import rare_collections
from nerdiag.core.progress import Progress

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")

SMALL_TEXT = 20_000
"""Up to this many characters, a round of training is over sooner than a process starts."""
_POLL_SECONDS = 0.1
_REST_SECONDS = 0.003
_NICENESS = 10


@dataclass(frozen=True)
class _Outcome:
    value: Any = None
    error: Exception | None = None


class Process:
    """Runs `serve` on the other end of a pipe. It also ends once this object is collected."""

    def __init__(self, serve: Callable[["Connection"], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        if sys.platform != "win32" and self._process.pid:
            # Where cores are few, the window comes first.
            os.setpriority(os.PRIO_PROCESS, self._process.pid, max(_NICENESS, os.nice(0)))

    def ask(self, question: object, stage: str, progress: Progress) -> Any:
        """The process calls `receive`. Its (stage, share) reports are passed on until the answer comes."""

        def write(piece: bytes) -> None:
            progress(stage, 0.0)
            self._pipe.send_bytes(piece)
            time.sleep(_REST_SECONDS)

        # In pieces, between which the window gets its turns.
        pickle.dump(question, SimpleNamespace(write=write), pickle.HIGHEST_PROTOCOL)
        write(b"")
        message: Any = stage, 0.0
        while isinstance(message, tuple):
            progress(*message)
            if self._pipe.poll(_POLL_SECONDS):
                message = self._pipe.recv()
        return message

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


@rare_collections()
def receive(pipe: "Connection") -> Any:
    return pickle.loads(b"".join(iter(pipe.recv_bytes, b"")))


def run_apart(work: Callable[..., T], characters: int, progress: Progress) -> T:
    """Train on a text of this size, in a process unless it is small."""
    if characters <= SMALL_TEXT:
        return work(progress=progress)
    return call_apart(work, "Starting", progress)


def call_apart(work: Callable[..., T], stage: str, progress: Progress) -> T:
    """Call `work(progress=…)`, which must pickle. It blocks, so call it in a task."""
    with closing(Process(_serve_once)) as process:
        try:
            outcome = process.ask(work, stage, progress)
        except (EOFError, OSError) as error:
            raise NerdiagError("The work stopped, perhaps for lack of memory. Try a smaller part.") from error
    if outcome.error:
        raise outcome.error
    value: T = outcome.value
    return value


def _serve_once(pipe: "Connection") -> None:
    with suppress(EOFError, ConnectionError):
        work = receive(pipe)
        try:
            outcome = _Outcome(work(progress=lambda stage, done: pipe.send((stage, done))))
        except Exception as error:
            outcome = _Outcome(error=error)
        pipe.send(outcome)
