"""A file's records while they are changed. Nothing moves until the end, so that every binding stays true."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from nerdiag.formats.mapped.paths import Binding, holder, matches, value_at


class Unwritable(Exception):
    """A change that this shape cannot take. The message completes "It cannot be written back:"."""


class Draft:
    """`given` are the records as they were read. A new one gets the next row."""

    def __init__(self, given: Sequence[Any]) -> None:
        self.given = given
        self.trees: dict[int, Any] = {}
        self.dropped: set[int] = set()
        self.after: dict[int, int] = {}
        """For each new row, the given one that it follows."""
        self._copies: dict[int, Any] = {}
        self._holders: dict[int, Any] = {}
        self._gone: dict[int, set[Any]] = defaultdict(set)
        self._ranks: dict[int, dict[Any, float]] = defaultdict(dict)

    def __getitem__(self, row: int) -> Any:
        if row not in self.trees:
            if row >= len(self.given):
                raise Unwritable("work that only another table names has no record to change")
            self.trees[row] = deepcopy(self.given[row], self._copies)
        return self.trees[row]

    def successor(self, node: Any) -> Any:
        """The list or object that stands for a given one, wherever it has moved."""
        return self._copies.get(id(node))

    def moved(self, node: Any) -> Any:
        """A copy of a given node that takes over from it."""
        self._copies[id(node)] = deepcopy(node)
        return self.successor(node)

    def get(self, row: int, path: str, binding: Binding) -> Any:
        return value_at(self[row], path, binding)

    def put(self, row: int, path: str, binding: Binding, value: Any) -> None:
        if value is not None or self.get(row, path, binding) is not None:
            node, key = holder(self[row], path, binding)
            node[key] = value

    def add_row(self, tree: Any, after: int) -> int:
        row = len(self.given) + len(self.after)
        self.trees[row], self.after[row] = tree, self.after.get(after, after)
        return row

    def rank(self, row: int, path: str, binding: Binding, rank: float) -> None:
        """An item of a list will stand where its rank falls among the positions of the others."""
        node, key = holder(self[row], path, binding)
        self._holders[id(node)], self._ranks[id(node)][key] = node, rank

    def remove(self, row: int, path: str, binding: Binding) -> None:
        if not path:
            self.dropped.add(row)
        elif self.get(row, path, binding) is not None or isinstance(binding[-1], int):
            node, key = holder(self[row], path, binding)
            self._holders[id(node)] = node
            self._gone[id(node)].add(key)

    def clear(self, row: int, path: str, binding: Binding) -> None:
        """Take out at once all that a path's next wildcard finds, in a node that is new."""
        for found, _ in reversed(matches(self[row], path, binding)):
            node, key = holder(self[row], path, found)
            del node[key]

    def left(self, row: int, path: str, binding: Binding) -> Iterator[Binding]:
        """What a path's next wildcard finds, besides what was removed."""
        for found, _ in matches(self[row], path, binding):
            node, key = holder(self[row], path, found)
            if key not in self._gone[id(node)]:
                yield found

    def finish(self) -> None:
        for name, node in self._holders.items():
            gone, ranks = self._gone[name], self._ranks[name]
            if isinstance(node, dict):
                for key in gone:
                    del node[key]
            else:
                order = sorted(range(len(node)), key=lambda at: ranks.get(at, at))
                node[:] = [node[at] for at in order if at not in gone]
