"""Choosing the few examples that a handout shows."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")
_EXAMPLES = 4


def spread(items: Sequence[T]) -> Sequence[T]:
    """Taken at even steps, so that they do not all come from the first document."""
    return items[:: max(len(items) // _EXAMPLES, 1)][:_EXAMPLES]
