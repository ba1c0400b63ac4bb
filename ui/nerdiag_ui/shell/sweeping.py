"""When Python may sweep for cyclic garbage.

A sweep on a worker would destroy unreachable widgets there, and Qt would crash. A sweep of everything
holds the window up while it visits every object.
"""

import gc

from PySide6.QtCore import Qt

_NEVER = 2**31 - 1
_workers: set[object] = set()


def hold(worker: object) -> None:
    """No sweep until every worker has been released."""
    gc.disable()
    _workers.add(worker)


def release(worker: object) -> None:
    _workers.discard(worker)
    if not _workers:
        # Age what the workers made without looking at it. From then on, only the young are swept unasked.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(700, 10, _NEVER)
        gc.enable()


def sweep_unnoticed(state: Qt.ApplicationState) -> None:
    """The old are swept while the user is in another program."""
    if state != Qt.ApplicationState.ApplicationActive and not _workers:
        gc.collect()
