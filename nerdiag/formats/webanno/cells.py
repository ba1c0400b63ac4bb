"""WebAnno TSV's two sets of escapes: one for feature values, and one for `#Text=` lines."""

import re

_VALUE_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r"}
_TEXT_ESCAPES = _VALUE_ESCAPES | {"\f": r"\f", "\b": r"\b"}
_MEANINGS = {escape[1]: character for character, escape in _TEXT_ESCAPES.items()}
_RESERVED_IN_VALUES = re.compile(r"[\\\[\]|_;*\t\n\r]|->")
_RESERVED_IN_TEXT = re.compile(r"[\\\x00-\x09\x0b-\x1f]")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_JAVA_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_NUMBER = re.compile(r"\[(\d{1,9})\]$")


def escape_value(value: str) -> str:
    return _RESERVED_IN_VALUES.sub(lambda found: _VALUE_ESCAPES.get(found[0], "\\" + found[0]), value)


def escape_text(text: str) -> str:
    return _RESERVED_IN_TEXT.sub(lambda found: _TEXT_ESCAPES.get(found[0], "\\" + found[0]), text)


def unescape(written: str) -> str:
    return (
        _ESCAPE.sub(lambda found: _MEANINGS.get(found[1], found[1]), written) if "\\" in written else written
    )


def unescape_java(written: str) -> str:
    """The escapes of versions up to 3.1, where `\\uXXXX` is a UTF-16 unit."""
    units = _JAVA_ESCAPE.sub(
        lambda found: chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _MEANINGS.get(found[1], found[1]),
        written,
    )
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def split_cell(cell: str, separator: str) -> list[str]:
    """Split at each separator that is not escaped. The parts keep their escapes."""
    if "\\" not in cell:
        return cell.split(separator)
    parts, start = [], 0
    for found in re.finditer(rf"\\.|{re.escape(separator)}", cell, re.DOTALL):
        if found[0] == separator:
            parts.append(cell[start : found.start()])
            start = found.end()
    return [*parts, cell[start:]]


def value_and_number(part: str) -> tuple[str | None, int]:
    """`ORG[2]` is ("ORG", 2). A value that is not set is None, and no number is 0."""
    found = _NUMBER.search(part)
    written = part[: found.start()] if found else part
    return (None if written in ("*", "_", "") else unescape(written)), int(found[1]) if found else 0
