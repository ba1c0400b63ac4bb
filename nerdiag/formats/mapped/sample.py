"""Some records, and what can be asked about their fields."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse, groupby, islice
from typing import Any

from nerdiag.formats.mapped.extraction import Extraction, Work
from nerdiag.formats.mapped.names import suggests
from nerdiag.formats.mapped.outline import Alike, outline
from nerdiag.formats.mapped.paths import depth, is_within, matches, scope
from nerdiag.formats.mapped.roles import Fields

# Real files have a few odd values in any field.
NEARLY_ALL = 0.9
_TESTED_VALUES, _MOST_ITEMS, _MOST_KEYS = 60, 100, 400


def _shortened(node: Any, name: str) -> Any:
    """A copy with fewer items, since one record may hold a whole corpus. Tokens are all kept."""
    if isinstance(node, dict):
        fields = islice(node.items(), _MOST_KEYS)
        return type(node)(
            (key, _shortened(one, key) if isinstance(one, dict | list) else one) for key, one in fields
        )
    if isinstance(node, list) and any(isinstance(one, dict | list) for one in node[:_MOST_ITEMS]):
        return [_shortened(one, name) for one in (node if suggests(name, "tokens") else node[:_MOST_ITEMS])]
    return node


class Sample:
    """`trees` are shortened copies of the records."""

    def __init__(self, trees: Sequence[Any], alike: Alike | None = None) -> None:
        self.trees, self.alike = [_shortened(tree, "") for tree in trees], alike or {}
        self.outline = outline(self.trees, alike)
        self._places: dict[str, set[object]] = {}
        self._folded: dict[str, dict[int, str]] = {}

    def values(self, path: str) -> list[Any]:
        return list(self.outline.get(path, {}).values())

    def folded(self, path: str) -> dict[int, str]:
        """For each record that has a field, all its values there as one text, without capitals."""
        if path not in self._folded:
            records = groupby(self.outline[path].items(), key=lambda item: item[0][0])
            self._folded[path] = {at: " ".join(str(one) for _, one in own).casefold() for at, own in records}
        return self._folded[path]

    def paths(self, test: Callable[[Any], object], share: float = NEARLY_ALL) -> list[str]:
        """The fields whose values pass a test."""
        found = []
        for path, values in self._tested.items():
            spare = len(values) - math.ceil(share * len(values))
            # Most fields fail most tests, so a test stops at the first failure too many.
            if values and len(list(islice(filterfalse(test, values), spare + 1))) <= spare:
                found.append(path)
        return found

    @cached_property
    def _tested(self) -> dict[str, list[Any]]:
        return {
            path: [value for value in own.values() if value != []][:_TESTED_VALUES]
            for path, own in self.outline.items()
        }

    def works(self, fields: Fields) -> Iterator[Work]:
        return Extraction(fields).works((None, tree) for tree in self.trees)

    def goes_with(self, path: str, anchor: str, *, parallel: bool = False) -> bool:
        """Whether a field has a value for each match of `anchor`, from above or from a `parallel` list."""
        if is_within(anchor, scope(path)):
            return True
        if not parallel or depth(path) > depth(anchor):
            return False
        own, other = self._bindings(scope(path)), self._bindings(scope(anchor, depth(path)))
        return len(own & other) >= NEARLY_ALL * len(own | other)

    def _bindings(self, path: str) -> set[object]:
        if path not in self._places:
            trees = enumerate(self.trees)
            self._places[path] = {(at, keys) for at, tree in trees for keys, _ in matches(tree, path)}
        return self._places[path]
