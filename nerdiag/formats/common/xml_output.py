"""XML written straight as text, which is several times faster than through a tree of elements."""

import re
from collections.abc import Mapping, Sequence

_ESCAPES = {
    **{"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"},
    **{"\t": "&#09;", "\n": "&#10;", "\r": "&#13;"},
}
_IN_VALUES = re.compile('[&<>"\t\n\r]')
# A parser would turn a literal carriage return into a line feed.
_IN_TEXT = re.compile("[&<>\r]")
_INDENT = "  "


def _escape(found: re.Match[str]) -> str:
    return _ESCAPES[found[0]]


def _opening(tag: str, attributes: Mapping[str, str]) -> str:
    for name, value in attributes.items():
        tag += f' {name}="{_IN_VALUES.sub(_escape, value)}"'
    return tag


def leaf(tag: str, attributes: Mapping[str, str], text: str = "") -> str:
    """An element without children."""
    opening = _opening(tag, attributes)
    return f"<{opening}>{_IN_TEXT.sub(_escape, text)}</{tag}>" if text else f"<{opening} />"


def parent(tag: str, attributes: Mapping[str, str], children: Sequence[str], depth: int) -> str:
    """An element that is `depth` levels below the root, with each child on a line of its own."""
    if not children:
        return leaf(tag, attributes)
    own = "\n" + _INDENT * depth
    inner = own + _INDENT
    return f"<{_opening(tag, attributes)}>{inner}{inner.join(children)}{own}</{tag}>"
