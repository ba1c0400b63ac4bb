"""Keeping the garbage collector out of the way of work that only builds."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_collections(allocations: int = 20_000_000) -> Iterator[None]:
    """Reading makes millions of objects that hold no cycles; sweeping them often would double its time."""
    thresholds = gc.get_threshold()
    if thresholds[0] >= allocations:  # Another thread has raised it, and will put it back.
        yield
        return
    gc.set_threshold(allocations, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
