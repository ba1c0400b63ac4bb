"""How an option is spelt on the command line, in both directions."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, get_args, get_origin

from nerdiag.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class OptionFlag:
    """One option's flag, made from the field of an options record.

    The declared type and the `metavar` say how values are written: a tuple as `A,B`, as `A B` or by repeating
    the flag, and a mapping as `OLD=NEW`. Where that would garble a name, a JSON list stands in, as in
    `--map '["a", "b=c"]'`. A mapping's entries are cut at their last `=`, or else `at_first`.
    A `NAME=FILE` without a name is named after the file.
    """

    help: str
    metavar: str = ""
    name: str = ""
    limits: tuple[int, int | None] | None = None
    at_first: bool = False
    required: bool = False
    declared: Any = str
    default: Any = None

    @property
    def choices(self) -> tuple[str, ...]:
        return next((get_args(part) for part in _parts(self.declared) if get_origin(part) is Literal), ())

    def holds(self, kind: Any) -> bool:
        """Whether a type is part of the declared one, as `tuple` and `int` are of `tuple[int, ...]`."""
        return any(kind in (part, get_origin(part)) for part in _parts(self.declared))

    @property
    def is_nested(self) -> bool:
        """Whether each use of the flag gives a tuple of its own."""
        return sum(get_origin(part) is tuple for part in _parts(self.declared)) > 1

    @property
    def is_repeated(self) -> bool:
        return (self.holds(tuple) and " " not in self.metavar) or self.holds(Mapping)

    def read(self, given: Any) -> Any:
        """The option's value from what the parser found: for a repeated flag, one string for each use."""
        if self.holds(Mapping):
            pairs = [self._pair(text) for text in given]
            keys = [key for key, _ in pairs]
            if (self.at_first or self.holds(float)) and (
                twice := [key for key in keys if keys.count(key) > 1]
            ):
                raise InputError(f"{twice[0]} is given twice. Give it once.", code="usage")
            return dict(pairs)
        if "," not in self.metavar:
            return self._item(given)
        lists = [tuple(map(self._item, _json_list(text) or _split(text))) for text in given]
        return tuple(lists) if self.is_nested else sum(lists, ())

    def write(self, value: Any) -> list[str]:
        """The arguments that `read` turns into this value."""
        if isinstance(value, bool):
            return [self.name if value else f"--no-{self.name[2:]}"]
        if " " in self.metavar:
            return [self.name, *value]
        if isinstance(value, Mapping):
            texts = [self._spelt(f"{key}={_text(item)}", (key, item)) for key, item in value.items()]
        elif "," in self.metavar:
            lists = value if self.is_nested else [value]
            texts = [
                self._spelt(",".join(_text(i).replace(",", "\\,") for i in each), each) for each in lists
            ]
        else:
            texts = list(map(_text, value if isinstance(value, tuple) else [value]))
        return [
            w for text in texts for w in ([f"{self.name}={text}"] if text[:1] == "-" else [self.name, text])
        ]

    def _spelt(self, text: str, items: Sequence[Any]) -> str:
        """`text` if it reads back as the items, and else a JSON list."""
        with suppress(InputError):
            found = self._pair(text) if self.holds(Mapping) else _json_list(text) or _split(text)
            if [_text(item) for item in items] == list(found) and None not in items:
                return text
        return json.dumps([item if item is None else _text(item) for item in items], ensure_ascii=False)

    def _pair(self, text: str) -> tuple[str, Any]:
        if len(listed := _json_list(text)) == 2:
            return listed[0], listed[1]
        key, _, value = text.partition("=") if self.at_first else text.rpartition("=")
        if self.metavar == "NAME=FILE" and "=" not in text:
            return PurePath(text).stem, text
        if not (key and value):
            raise InputError(f"{self.name} takes {self.metavar}, not '{text}'.", code="bad-option")
        return key, value

    def _item(self, text: Any) -> Any:
        if not isinstance(text, str) or not (self.holds(int) or self.holds(float)):
            return text
        try:
            return float(text) if self.holds(float) else int(text)
        except ValueError:
            wanted = "numbers" if self.holds(float) else "column numbers"
            example = f", such as {self.write(self.default)[1]}" if self.default else ""
            raise InputError(
                f"{self.name} takes {wanted}{example}, not '{text}'.", code="bad-option"
            ) from None


def _parts(declared: Any) -> Iterator[Any]:
    yield declared
    for part in get_args(declared):
        yield from _parts(part)


def _text(item: Any) -> str:
    if isinstance(item, float):
        return repr(item).removesuffix(".0")
    return os.fspath(item) if isinstance(item, os.PathLike) else str(item)


def _split(text: str) -> list[str]:
    parts = (part.replace("\\,", ",").strip() for part in re.split(r"(?<!\\),", text))
    return [part for part in parts if part]


def _json_list(text: str) -> list[Any]:
    """Empty unless the text is a JSON list that holds a name, so that a label such as `[1]` stays one."""
    with suppress(ValueError, RecursionError):
        found = json.loads(text)
        if isinstance(found, list) and {str} <= set(map(type, found)) <= {str, type(None)}:
            return found
    return []
