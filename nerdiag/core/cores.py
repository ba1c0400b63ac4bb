"""Running one function on many items in other processes, where there are cores for that."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each takes some 50 MB, and with more of them the one process that receives the results is the limit.
_MOST_PROCESSES = 8


def on_all_cores(function: Callable[[Item], Result], items: Sequence[Item], *, most: int) -> list[Result]:
    """The results of the first items, in order: of all, unless processes are not to be had or one fails.

    The caller does the rest itself, and so meets any error in its usual place. At `most` so many items are
    worked on at once.
    """
    import multiprocessing

    from joblib import cpu_count

    results: list[Result] = []
    if (processes := min(cpu_count(), len(items), most, _MOST_PROCESSES)) < 2:
        return results
    with suppress(Exception):
        lifeline, held = multiprocessing.Pipe(duplex=False)
        if pool := _pool(max_workers=processes, initializer=_follow, initargs=(lifeline,)):
            with lifeline, held, pool:
                results.extend(pool.map(function, items))
    return results


def _pool(**options: Any) -> Executor | None:
    """None in a program that embeds Python, which would itself be started again."""
    program = Path(sys.executable or "").stem.lower()
    if getattr(sys, "frozen", False):
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        # loky cannot start a bundle. nerdiag's own calls `freeze_support`.
        is_ours = program in ("nerdiag", "nerdiag-app")
        return ProcessPoolExecutor(mp_context=get_context("spawn"), **options) if is_ours else None
    # Unlike the standard library's, its processes do not run the user's script again.
    from joblib.externals import loky

    return loky.ProcessPoolExecutor(**options) if program.startswith("python") else None


def _follow(lifeline: Any) -> None:
    """Leave Ctrl+C to the parent, and end with it even if it is killed."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
