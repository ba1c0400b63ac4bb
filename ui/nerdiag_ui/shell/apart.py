"""Training in a process of its own.

CRFsuite holds Python's global lock for a whole round of training, so on a thread it would stall the window.
"""

import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from nerdiag.base.errors import NerdiagError
from nerdiag.base.progress import Progress

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")

SMALL_TEXT = 20_000
"""Up to this many characters, a round of training is over sooner than a process starts."""
_POLL_SECONDS = 0.1
_NICENESS = 10


@dataclass(frozen=True)
class _Outcome:
    value: Any = None
    error: Exception | None = None


def start(serve: Callable[["Connection"], None]) -> "Connection":
    """Our end of a pipe to a new process, which ends by itself once that end is closed or collected."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(theirs,), daemon=True)
    process.start()
    if sys.platform != "win32" and process.pid:
        # Where cores are few, the window comes first.
        os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
    theirs.close()
    return ours


def await_answer(pipe: "Connection", stage: tuple[str, float], progress: Progress) -> Any:
    """Pass on the process's (stage, share) reports until something else arrives."""
    while True:
        progress(*stage)
        if pipe.poll(_POLL_SECONDS):
            message = pipe.recv()
            if not isinstance(message, tuple):
                return message
            stage = message


def run_apart(work: Callable[..., T], characters: int, progress: Progress) -> T:
    """Call `work(progress=…)`, which must pickle, on a text of this size. It blocks, so call it in a task."""
    if characters <= SMALL_TEXT:
        return work(progress=progress)
    with start(_serve_once) as pipe:
        try:
            pipe.send(work)
            outcome = await_answer(pipe, ("Starting", 0.0), progress)
        except (EOFError, OSError) as error:
            raise NerdiagError(
                "Training stopped, perhaps for lack of memory. Try a smaller corpus."
            ) from error
    if outcome.error:
        raise outcome.error
    value: T = outcome.value
    return value


def _serve_once(pipe: "Connection") -> None:
    with suppress(EOFError, ConnectionError):
        work = pipe.recv()
        try:
            outcome = _Outcome(work(progress=lambda stage, done: pipe.send((stage, done))))
        except Exception as error:
            outcome = _Outcome(error=error)
        pipe.send(outcome)
