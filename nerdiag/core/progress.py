"""Progress reporting. A callback cancels the work by raising `Cancelled`."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, float], None]
"""Called with what is being done and the share that is finished, from 0 to 1."""

# Often enough for a smooth bar and a prompt Cancel, and too seldom to slow a tight loop.
_REPORTS_PER_LOOP = 200


def silent(stage: str, done: float) -> None:
    """The default callback, for callers that do not watch."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that takes the stretch from `start` to `end` of the whole."""
    return lambda stage, done: progress(stage, start + (end - start) * done)


def tracked(items: Collection[T], progress: Progress, stage: str) -> Iterator[T]:
    """Iterate over `items`, reporting now and then."""
    step = max(1, len(items) // _REPORTS_PER_LOOP)
    for index, item in enumerate(items):
        if index % step == 0:
            progress(stage, index / len(items))
        yield item
