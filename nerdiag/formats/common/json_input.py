"""JSON as people export it: an array, one object or one object a line, with faults confined to a record."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice
from typing import Any
from weakref import WeakKeyDictionary

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.limits import MAX_NESTING
from nerdiag.formats.common.source import Source

Item = tuple[int | None, Any]
"""A value, and the line on which it starts."""

# The first records may all be empty, so sniffers see a few dozen.
_SAMPLE_SIZE = 25
# No image is this many pixels wide, and larger numbers would make areas overflow.
_LARGEST_CORNER = 1e9
_REQUIRED: Any = object()
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPED_MARK = re.compile(rb'\\[\\"]')
_WHOLE_NUMBER = re.compile(r"\s*-?[0-9]{1,18}(\.0*)?\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_OBJECT_LINE = re.compile(r"^\ufeff?\{.*\},?[ \t\r]*$", re.MULTILINE)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*[\]}])')
_WRAPPING = re.compile(r"(?:\s*(?:```|//).*\n){1,20}")
_NOT_STRUCTURE = bytes(code for code in range(256) if code not in b'"[]{}')
_TOO_DEEP = f"Its JSON is nested more than {MAX_NESTING} levels deep."
_samples: WeakKeyDictionary[Source, list[dict[str, Any]]] = WeakKeyDictionary()
# A sound file of a few values is parsed once, for its sniffers and its reader.
_sampled_whole: WeakKeyDictionary[Source, list[Item]] = WeakKeyDictionary()


class Malformed(Exception):
    """A record or span is not shaped as its format requires. The message is a sentence giving the cause."""


def json_items(reading: Reading) -> Iterator[Item]:
    """Each (line, value) of a JSON array, a single JSON value or JSON lines.

    A bad line is skipped with a notice. A trailing comma is passed over. NaN and Infinity become None.
    """
    if items := _sampled_whole.pop(reading.source, None):
        # The reader may change these values, so they are no sample any more.
        del _samples[reading.source]
        return iter(items)
    return ((line, value) for line, value, _, _ in placed_items(reading, reading.source.text))


def placed_items(reading: Reading, whole: str) -> Iterator[tuple[int, Any, int, int]]:
    """What `json_items` gives of a text, with the offsets at which each value starts and ends."""
    text = _unwrapped(whole)
    if text is not whole:
        reading.note("info", "json-unwrapped", "A code fence or comment around the JSON was passed over.")
    start = after_space(text, 0)
    pieces = _array_items if text.startswith("[", start) else _values
    for line, value, piece, offset in pieces(reading, text, start):
        if _too_deep(piece):
            reading.skip("too-deep", _TOO_DEEP, line)
            continue
        if _ESCAPED_SURROGATE.search(piece) and (mended := _without_surrogates(value)) != value:
            message = "Half of a surrogate pair was replaced by U+FFFD. Offsets are unchanged."
            reading.note("warning", "lone-surrogate", message, line)
            value = mended
        yield line, value, offset, offset + len(piece)


def json_value(text: str) -> Any:
    """The one value of a file of settings, read as leniently as records are. None if it is not JSON."""
    text = _unwrapped(text)
    try:
        return decoded_at(text, after_space(text, 0))[0]
    except (ValueError, RecursionError):
        return None


def sample_items(source: Source) -> list[dict[str, Any]]:
    """The file's first objects, for sniffers. Empty if it is not JSON."""
    if source not in _samples:
        found: list[dict[str, Any]] = []
        try:
            if _looks_like_json(_unwrapped(source.head)):
                reading, items = Reading(source), []
                for item in islice(json_items(reading), _SAMPLE_SIZE):
                    items.append(item)
                    found += [item[1]] if isinstance(item[1], dict) else []
                if len(items) < _SAMPLE_SIZE and not reading.notices:
                    _sampled_whole[source] = items
        except InputError:
            pass
        _samples[source] = found
    return _samples[source]


def _unwrapped(text: str) -> str:
    """JSON without the fence or leading comments it was copied with. Lines and offsets stay."""
    if not (opening := _WRAPPING.match(text)):
        return text
    return ("\n" * opening[0].count("\n")).rjust(opening.end()) + text[opening.end() :].rstrip().removesuffix(
        "```"
    )


def _looks_like_json(head: str) -> bool:
    return bool(re.match(r'[\s\ufeff]*(\[\s*)?\{\s*"', head) or _OBJECT_LINE.search(head[:4096]))


def after_space(text: str, position: int) -> int:
    return match.end() if (match := _SPACE.match(text, position)) else position


def decoded_at(text: str, position: int) -> tuple[Any, int, str]:
    """The value there, its end, and the text to go on with, in which trailing commas have become spaces."""
    try:
        return *_DECODER.raw_decode(text, position), text
    except json.JSONDecodeError:
        mended = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or " ", text)
        return *_DECODER.raw_decode(mended, position), mended


def _array_items(reading: Reading, text: str, start: int) -> Iterator[tuple[int, Any, str, int]]:
    """Several arrays may follow one another, as when exports are concatenated."""
    line, counted = 1, 0
    position = start
    while text.startswith("[", position):
        position = after_space(text, position + 1)
        while not text.startswith("]", position):
            line, counted = line + text.count("\n", counted, position), position
            try:
                value, end, text = decoded_at(text, position)
            except (ValueError, RecursionError) as error:
                _broken_off(reading, error, line, first=position == after_space(text, start + 1))
                return
            yield line, value, text[position:end], position
            position = after_space(text, end)
            if text.startswith(",", position):
                position = after_space(text, position + 1)
        position = after_space(text, position + 1)
    if position < len(text):
        line += text.count("\n", counted, position)
        reading.skip("bad-json", "There is more text after the end of the JSON array.", line)


def _broken_off(reading: Reading, error: Exception, line: int, *, first: bool) -> None:
    line = getattr(error, "lineno", line)
    if first:
        raise reading.error("bad-json", f"{_cause(error)} Export the file again.", line) from error
    reading.skip("bad-json", f"{_cause(error)} The rest of the file cannot be read.", line)


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "A number in the JSON has too many digits."
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "The JSON breaks off before its end."
    return f"This is not valid JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})."


def _values(reading: Reading, text: str, start: int) -> Iterator[tuple[int, Any, str, int]]:
    first_line = text[start : end if (end := text.find("\n", start)) >= 0 else len(text)].rstrip()
    if first_line.startswith("{") and not first_line.endswith("}") and not _OBJECT_LINE.search(text):
        yield from _indented_values(reading, text, start)
        return
    offset = 0
    for number, line in enumerate(text.split("\n"), 1):
        position = after_space(line, 0)
        while position < len(line):
            try:
                value, end, line = decoded_at(line, position)
            except (ValueError, RecursionError) as error:
                reading.skip("bad-json", _cause(error), number)
                break
            yield number, value, line[position:end], offset + position
            position = end if end == len(line) else after_space(line, end + line.startswith(",", end))
        offset += len(line) + 1


def _indented_values(reading: Reading, text: str, start: int) -> Iterator[tuple[int, Any, str, int]]:
    line, counted, position = 1, 0, start
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, end, text = decoded_at(text, position)
        except (ValueError, RecursionError) as error:
            _broken_off(reading, error, line, first=position == start)
            return
        yield line, value, text[position:end], position
        position = after_space(text, end + text.startswith(",", end))


def _too_deep(piece: str) -> bool:
    if len(piece) <= 2 * MAX_NESTING or piece.count("[") + piece.count("{") <= MAX_NESTING:
        return False
    marks = piece.encode("ascii", "ignore")
    if b"\\" in marks:
        marks = _ESCAPED_MARK.sub(b"", marks)
    brackets = b"".join(marks.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])
    # Empty pairs add one level at most, and are nearly all that a real record has.
    brackets = brackets.replace(b"{}", b"").replace(b"[]", b"")
    return max(accumulate(1 if mark in b"[{" else -1 for mark in brackets), default=0) > MAX_NESTING


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_without_surrogates(item) for item in value]
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    return value


# A class, since a generator under `contextmanager` costs as much as reading a span.
class guarded:
    """Skip a record, or a span, whose shape is wrong. Do not yield from a generator inside the block."""

    def __init__(self, reading: Reading, line: int | None, what: str = "record") -> None:
        self.reading, self.line, self.what = reading, line, what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool | None:
        return None if error is None else self._skips(error)

    def _skips(self, error: BaseException) -> bool:
        if isinstance(error, Malformed):
            cause = str(error)
        elif isinstance(error, KeyError):
            cause = f"it has no {str(error)[:40]}."
        elif isinstance(error, TypeError | ValueError | AttributeError | IndexError | OverflowError):
            cause = "a value has the wrong type or size."
        else:
            return False
        self.reading.skip(f"bad-{self.what}", f"This {self.what} cannot be read: {cause}", self.line)
        return True


def _field(item: Any, key: str, kinds: tuple[type, ...], wanted: str, default: Any) -> Any:
    if type(item) is not dict and not isinstance(item, Mapping):
        raise Malformed(f"an object with '{key}' was expected, but there is {_kind_of(item)}.")
    value = item.get(key)
    if type(value) in kinds:
        return value
    if value is not None:
        raise Malformed(f"'{key}' should be {wanted}, but is {_kind_of(value)}.")
    if default is _REQUIRED:
        raise Malformed(f"it has no '{key}'.")
    return default


def _kind_of(value: Any) -> str:
    kinds = {str: "text", bool: "true or false", list: "a list", dict: "an object", type(None): "null"}
    return kinds.get(type(value), "a number")


def get_str(item: Any, key: str, default: Any = _REQUIRED) -> str:
    """A missing or null field gives `default`, or raises Malformed without one. So do all getters."""
    value: str = _field(item, key, (str,), "text", default)
    return value


def get_name(item: Any, key: str, default: Any = _REQUIRED) -> str:
    """An id, a label or an annotator, which tools write as text or as a number."""
    if type(item) is dict and type(plain := item.get(key)) is str:
        return plain
    value = _field(item, key, (str, int, float), "text or a number", default)
    name: str = value if value is default else str(value)
    return name


def get_int(item: Any, key: str, default: Any = _REQUIRED) -> int:
    if type(item) is dict and type(plain := item.get(key)) is int and abs(plain) < 2**62:
        return plain
    value = _field(item, key, (int, float, str), "a whole number", default)
    number: int = value if value is default else as_int(value, key)
    return number


def as_int(value: Any, name: str = "offset") -> int:
    """Spreadsheets and pandas turn 3 into "3" and 3.0; both are accepted."""
    if type(value) is str and _WHOLE_NUMBER.fullmatch(value):
        return int(value.partition(".")[0])
    if (type(value) is int or (type(value) is float and value.is_integer())) and abs(value) < 2**62:
        return int(value)
    raise Malformed(f"'{name}' should be a whole number of ordinary size.")


def get_float(item: Any, key: str, default: Any = _REQUIRED) -> float:
    value = _field(item, key, (int, float), "a number", default)
    if value is not default and not (abs(value) < 1e300 and math.isfinite(value)):
        raise Malformed(f"'{key}' is too large a number.")
    number: float = value if value is default else float(value)
    return number


def get_list(item: Any, key: str, default: Any = _REQUIRED) -> list[Any]:
    value: list[Any] = _field(item, key, (list,), "a list", default)
    return value


def listed(value: Any, key: str) -> list[Any]:
    """The list under a key, or an empty one where there is anything else."""
    return given if isinstance(value, dict) and isinstance(given := value.get(key), list) else []


def get_dict(item: Any, key: str, default: Any = _REQUIRED) -> dict[str, Any]:
    value: dict[str, Any] = _field(item, key, (dict,), "an object", default)
    return value


def box_of(values: Sequence[Any]) -> tuple[float, float, float, float]:
    """Four finite numbers. Whether they enclose anything is for the caller to judge."""
    try:
        left, top, right, bottom = numbers = [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        raise Malformed("a box should be four numbers: xmin, ymin, xmax and ymax.") from None
    if not all(math.isfinite(number) and abs(number) < _LARGEST_CORNER for number in numbers):
        raise Malformed("a box's corners should be numbers of ordinary size.")
    return left, top, right, bottom
