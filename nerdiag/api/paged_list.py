"""A long list that is cheap to receive from another process."""

import pickle
from collections.abc import Sequence
from typing import Any, TypeVar

T = TypeVar("T")

# A page of this many sites is unpickled in a few milliseconds, and holds more than a screenful.
_PAGE = 200


class PagedList(Sequence[T]):
    """A list that is unpickled a page at a time, as its items are asked for.

    The window shows a few rows of a list that can have one for every site. Unpickling all would take seconds.
    """

    def __init__(self, items: Sequence[T]) -> None:
        self._length = len(items)
        self._pages: list[Any] = [pickle.dumps(items[n : n + _PAGE]) for n in range(0, len(items), _PAGE)]

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        page, row = divmod(index, _PAGE)
        if isinstance(self._pages[page], bytes):
            self._pages[page] = pickle.loads(self._pages[page])
        return self._pages[page][row]
