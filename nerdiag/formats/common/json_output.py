"""JSON for writers."""

import json
from collections.abc import Iterable
from typing import Any

from nerdiag.core.plain import plain

_encode = json.JSONEncoder(ensure_ascii=False, default=plain).encode


class EncodedList:
    """A list whose items are JSON already, as a field of a line. An object for each token is slow."""

    def __init__(self, items: Iterable[str]) -> None:
        self.json = f"[{', '.join(items)}]"


def _line(value: Any) -> str:
    if not isinstance(value, dict) or EncodedList not in map(type, value.values()):
        return _encode(value) + "\n"
    fields = (
        f"{_encode(key)}: {own.json if isinstance(own, EncodedList) else _encode(own)}"
        for key, own in value.items()
    )
    return f"{{{', '.join(fields)}}}\n"


def json_lines(values: Iterable[Any]) -> bytes:
    content = "".join(map(_line, values))
    # Many programs split lines at these characters too.
    for separator in "\x85\u2028\u2029":
        content = content.replace(separator, f"\\u{ord(separator):04x}")
    return content.encode("utf-8", "backslashreplace")


def json_array(values: Iterable[Any]) -> bytes:
    """A JSON array with one item on each line."""
    return b"[\n" + json_lines(values).rstrip(b"\n").replace(b"\n", b",\n") + b"\n]\n"
