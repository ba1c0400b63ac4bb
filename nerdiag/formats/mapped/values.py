"""Numbers, ranges, masks and names, as home-made files spell them."""

import re
from collections.abc import Sequence
from typing import Any

from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.json_input import Malformed, as_int

_NUMBER = re.compile(r"[0-9]{1,9}")
_ONE_PAIR = re.compile(r"([0-9]{1,9})[,-]([0-9]{1,9})")
_PAIRS = re.compile(r"(\d+\s*[-–~:]\s*\d+[\s,;|]*)+")
_RANGES = re.compile(r"[\s(\[]*[0-9][0-9\s,;:~–_()\[\]|-]*")
_BITS = re.compile(r"[01]([\s,]+[01])*")
_LABEL, _PAIR = r"""['"]?(?P<label>[^\W\d][\w-]*)['"]?""", r"(?P<start>\d{1,9})\s*[-–:, ]\s*(?P<end>\d{1,9})"
_LABELLED_RANGES = (
    re.compile(rf"[(\[]?{_PAIR}[)\]]?[\s:,=/(]+{_LABEL}[)\]]?"),
    re.compile(rf"[(\[]?{_LABEL}[\s:,=(\[]+{_PAIR}[)\]]?"),
    re.compile(rf"[^;|\n(\[]{{1,200}}[(\[]{_PAIR}[)\]][\s:]*{_LABEL}"),
)
_TAG = re.compile(r"([BILESUM])(?:[-_](.+))?")
_BLANKS = ("", "-", "_", "nan", "none", "null", "n/a", "na", "{}", "[]")


def is_blank(value: Any) -> bool:
    """Whether a value stands for "no span"."""
    return value in (None, [], {}) or (isinstance(value, str) and value.strip().lower() in _BLANKS)


def number(value: Any) -> int | None:
    try:
        return as_int(value)
    except Malformed:
        return None


def name(value: Any) -> str | None:
    """An id, label or annotator."""
    if type(value) is str:
        return value.strip() or None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None or isinstance(value, list | dict) else str(value).strip() or None


def ranges(value: Any) -> list[Fragment]:
    """`3-7`, `0,3;9,13` or `[3, 7]`. A lone number is both start and end."""
    if isinstance(value, list) and value and all(isinstance(one, list) for one in value):
        return [fragment for one in value for fragment in ranges(one)]
    written = ",".join(map(str, value)) if isinstance(value, list) else (name(value) or "")
    if pair := _ONE_PAIR.fullmatch(written):
        start, end = sorted(map(int, pair.groups()))
        return [(start, end)]
    if not _RANGES.fullmatch(written):
        raise Malformed("its range should be numbers, such as 3-7.")
    if _PAIRS.fullmatch(written):
        parts = re.findall(r"\d+\s*[-–~:]\s*\d+", written)
    else:
        parts = re.split(r"[;|]|[)\]]\s*,", written)
    numbers = [list(map(int, _NUMBER.findall(part))) for part in parts]
    return [(min(own), max(own)) for own in numbers if own]


def labelled_ranges(value: Any) -> list[tuple[Fragment, str]]:
    """`0:8:PER; 14:18:LOC`, `PER 0-8` or `Ada [0:3] PER`. Empty unless the value has nothing else."""
    for pattern in _LABELLED_RANGES if isinstance(value, str) else ():
        if pattern.match(value.lstrip("[ ")) and not pattern.sub("", value).strip("[],;| \r\n"):
            return [((int(one["start"]), int(one["end"])), one["label"]) for one in pattern.finditer(value)]
    return []


def listed_numbers(value: Any) -> list[int]:
    """Those of a cell such as `0,1,5`. Empty for any other value."""
    plain = isinstance(value, str) and re.fullmatch(r"[0-9,\s]+", value)
    return list(map(int, _NUMBER.findall(value))) if plain else []


def as_mask(value: Any) -> Any:
    """A cell such as `0 1 1` as a list, and any other value as it is."""
    return listed_numbers(value) if isinstance(value, str) and _BITS.fullmatch(value.strip()) else value


def runs(value: Any) -> list[Fragment]:
    """The stretches that a list of positions covers, with exclusive ends."""
    listed = re.findall(r"[^\s,;]+", str(value)) if not isinstance(value, list) else value
    found: list[Fragment] = []
    for position in sorted({as_int(one, "position") for one in listed}):
        start = found.pop()[0] if found and found[-1][1] == position else position
        found.append((start, position + 1))
    return found


def is_mask(value: Any) -> bool:
    return isinstance(value := as_mask(value), list) and all(
        one in (0, 1, "0", "1", "O") or (isinstance(one, str) and _TAG.fullmatch(one)) for one in value
    )


def masked(mask: Sequence[Any]) -> list[tuple[Fragment, str | None]]:
    """The stretches of ones, or of tags with their label."""
    found: list[tuple[Fragment, str | None]] = []
    closed = True
    for at, value in enumerate(mask):
        if value in (0, "0", "O", None):
            closed = True
            continue
        tag = _TAG.fullmatch(value) if isinstance(value, str) else None
        place, label = tag.groups() if tag else ("I", None if value in (1, "1") else name(value))
        continues = not closed and place in "ILEM" and found[-1][1] == label
        found.append(((found.pop()[0][0] if continues else at, at + 1), label))
        closed = place in "LESU"
    return found
