"""JSON for writers."""

import json
from collections.abc import Iterable
from typing import Any

from nerdiag.core.plain import plain


def json_lines(values: Iterable[Any]) -> bytes:
    content = "".join(f"{json.dumps(value, ensure_ascii=False, default=plain)}\n" for value in values)
    # Many programs split lines at these characters too.
    for separator in "\x85\u2028\u2029":
        content = content.replace(separator, f"\\u{ord(separator):04x}")
    return content.encode("utf-8", "backslashreplace")


def json_array(values: Iterable[Any]) -> bytes:
    """A JSON array with one item on each line."""
    return b"[\n" + json_lines(values).rstrip(b"\n").replace(b"\n", b",\n") + b"\n]\n"
