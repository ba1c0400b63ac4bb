"""Paths to the fields of a tree, such as `annotations.*.spans.*.start`.

A wildcard is `*` (every item or key), `ev*` (numbered fields) or `(kim|lee)`. The keys that a path's
wildcards take are a binding. Another path read with that binding gives its wildcards the same keys, in
order, so nested, parallel and keyed fields all line up.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

Binding = tuple[int | str, ...]

_WILDCARD = re.compile(r"(.*?)(\*|\(.*\))(.*)", re.DOTALL)
_RESERVED = str.maketrans(dict.fromkeys(".*()|+;=@", "_"))


class _Step(NamedTuple):
    before: str
    after: str = ""
    pattern: re.Pattern[str] | None = None


@lru_cache(maxsize=4096)
def spelt(key: int | str) -> str:
    """A key as a path spells it."""
    return str(key).translate(_RESERVED) or "_"


def child(path: str, step: str) -> str:
    return f"{path}.{step}" if path else step


@cache
def _steps(path: str) -> tuple[_Step, ...]:
    steps = []
    for step in path.split(".") if path else ():
        if found := _WILDCARD.fullmatch(step):
            before, wildcard, after = found.groups()
            names = "|".join(map(re.escape, wildcard[1:-1].split("|")))
            keys = names if wildcard != "*" else r"\d+" if before or after else ".*"
            pattern = re.compile(f"{re.escape(before)}({keys}){re.escape(after)}", re.DOTALL)
            steps.append(_Step(before, after, pattern))
        else:
            steps.append(_Step(step))
    return tuple(steps)


@cache
def depth(path: str) -> int:
    """How many wildcards must be bound to read it. `@2` is the key of the second."""
    if "+" in path:
        return max(map(depth, path.split("+")))
    return (
        int(path[1:].partition(":")[0])
        if is_key(path)
        else sum(step.pattern is not None for step in _steps(path))
    )


@cache
def is_key(path: str) -> bool:
    return path[:1] == "@" and bool(re.fullmatch(r"@\d+(:first|:last)?", path))


def key_part(key: str, part: str) -> str:
    """`kim` is the first part of `kim_PER`, and `PER` the last. With no `part`, the whole key."""
    found = re.fullmatch(r"(.+?)[\W_]+([^\W_]+)\W*", key) if part else None
    return found[1 + (part == "last")] if found else key


@cache
def scope(path: str, wildcards: int | None = None) -> str:
    """The path up to its last wildcard, or up to that many."""
    ends = [0, *(at for at, step in enumerate(_steps(path), 1) if step.pattern)]
    return ".".join(path.split(".")[: ends[-1 if wildcards is None else min(wildcards, len(ends) - 1)]])


def is_within(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith(f"{outer}.")


def _at(node: Any, key: int | str) -> Any:
    if isinstance(node, dict):
        if key in node:
            return node[key]
        respelt = isinstance(key, str) and "_" in key
        return next((value for name, value in node.items() if spelt(name) == key), None) if respelt else None
    if not isinstance(node, list):
        return None
    place = key if isinstance(key, int) else int(key) if key.isdecimal() else -1
    return node[place] if 0 <= place < len(node) else None


def _branches(node: Any, step: _Step) -> Iterator[tuple[int | str, Any]]:
    if isinstance(node, list):
        yield from enumerate(node)
    elif isinstance(node, dict) and step.pattern:
        yield from ((part, node[key]) for key, part in _taken(step.pattern, tuple(node)))


@lru_cache(maxsize=64)
def _taken(pattern: re.Pattern[str], keys: tuple[str, ...]) -> list[tuple[str, str]]:
    """The keys that a wildcard fits, each with the part that it takes. A table's rows all have the same."""
    found = ((key, pattern.fullmatch(spelt(key))) for key in keys)
    return [(key, key[one.start(1) : one.end(1)]) for key, one in found if one]


def matches(tree: Any, path: str, bound: Binding = ()) -> list[tuple[Binding, Any]]:
    """Every value at the path, with its binding. The first wildcards take the keys in `bound`."""
    found: list[tuple[Binding, Any]] = [((), tree)]
    level = 0
    for step in _steps(path):
        if not step.pattern:
            found = [(keys, _at(node, step.before)) for keys, node in found]
        elif level < len(bound):
            found = [(bound[: level + 1], _at(node, _key(step, bound[level]))) for _, node in found]
        else:
            found = [((*keys, key), value) for keys, node in found for key, value in _branches(node, step)]
        level += step.pattern is not None
    return [(keys, node) for keys, node in found if node is not None]


def _key(step: _Step, key: int | str) -> int | str:
    return f"{step.before}{key}{step.after}" if step.before or step.after else key


def value_at(tree: Any, path: str, binding: Binding) -> Any:
    """The value under a binding, or None. Wildcards that it leaves open give a list."""
    if depth(path) > len(binding):
        return [value for _, value in matches(tree, path, binding)]
    keys = iter(binding)
    for step in _steps(path):
        key = _key(step, next(keys)) if step.pattern else step.before
        tree = tree[key] if isinstance(tree, dict) and key in tree else _at(tree, key)
    return tree


def holder(tree: Any, path: str, binding: Binding) -> tuple[Any, int | str]:
    """The list or object that has the value at a path, and its key there. What is missing is made."""
    bound = iter(binding)
    keys = [_key(step, next(bound)) if step.pattern else step.before for step in _steps(path)]
    for at, key in enumerate(keys):
        if isinstance(tree, list):
            key = int(key)
            tree += [None] * (key + 1 - len(tree))
        else:
            key = str(key) if str(key) in tree else next((one for one in tree if spelt(one) == key), str(key))
        if at + 1 < len(keys):
            if not isinstance(_at(tree, key), list | dict):
                is_fixed_place = not _steps(path)[at + 1].pattern and str(keys[at + 1]).isdecimal()
                tree[key] = [] if isinstance(keys[at + 1], int) or is_fixed_place else {}
            tree = tree[key]
    return tree, key


def fresh_key(tree: Any, path: str, binding: Binding) -> int | str:
    """What a path's last wildcard takes for a further item: a place, a blank field, or the next number."""
    above, _, last = path.rpartition(".")
    node = value_at(tree, above, binding)
    if not isinstance(node, dict):
        return len(node) if isinstance(node, list) else 0
    taken = [str(key) for key, value in _branches(node, _steps(path)[-1]) if value not in ("", None)]
    numbered = [found for key in taken if (found := re.fullmatch(r"(.*?)(\d{1,9})", key))]
    prefix = numbered[0][1] if numbered and last == "*" else ""
    free = [str(key) for key, _ in _branches(node, _steps(path)[-1]) if key not in taken]
    return free[0] if free else f"{prefix}{max((int(one[2]) for one in numbered), default=0) + 1}"


def key_name(path: str, binding: Binding, number: int) -> str | None:
    """What the wildcard of that number stands for. Places in a list are numbered from 1."""
    if not 0 < number <= min(len(binding), depth(path)):
        return None
    key, step = binding[number - 1], [step for step in _steps(path) if step.pattern][number - 1]
    if isinstance(key, int):
        return str(key + 1)
    return f"{step.before}{key}" if key.isdecimal() else key
