"""Keeping the garbage collector out of the way of work that only builds, and freeing what it built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def rare_collections(allocations: int = 20_000_000) -> Iterator[None]:
    """Reading makes millions of objects that hold no cycles; sweeping them often would double its time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(allocations, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def free_gradually(*lists: list[Any]) -> None:
    """Empty these lists one item at a time, so that a window's thread gets its turns."""
    for items in lists:
        while items:
            items.pop()
