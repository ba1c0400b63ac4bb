"""JSON as a language model writes it: among prose, in code fences, or as a Python literal."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

_OPENER = re.compile(r"[\[{]")
# A quoted string or one bracket, so that brackets within strings are not counted.
_PIECE = re.compile(r""""(?:[^"\\]|\\.)*+"|(?<=[\[{(,:\s])'(?:[^'\\\n]|\\.)*+'|[\[\]{}]""", re.DOTALL)
_LIKE_JSON = re.compile(r"""[\[{][\s\[{(]*["']""")
# Strings are matched too, as group 1, so that commas within them are kept.
_TRAILING_COMMA = re.compile(r"""("(?:[^"\\]|\\.)*+")|,\s*(?=[\]}])""")
_DEEPEST = 50


def json_in(answer: str) -> tuple[Any, bool]:
    """The longest JSON value in an answer, or None; and whether it needed repair.

    Repairs are single quotes, Python's constants and trailing commas. Objects that follow one another make a
    list. Nothing is salvaged from a value that is cut off or otherwise broken.
    """
    found = []
    for piece in _bracketed(answer):
        value, repaired = _value(piece)
        if value is not None or _LIKE_JSON.match(piece):
            found.append((len(piece), value, repaired))
    if len(found) > 1 and all(isinstance(value, dict) for _, value, _ in found):
        return [value for _, value, _ in found], any(repaired for _, _, repaired in found)
    _, value, repaired = max(found, key=lambda each: each[0], default=(0, None, False))
    return value, repaired


def looks_like_json(answer: str) -> bool:
    return bool(_LIKE_JSON.search(answer))


def _bracketed(answer: str) -> Iterator[str]:
    """Each outermost pair of brackets with its content, or the rest of the answer if JSON never closes."""
    position = 0
    while opener := _OPENER.search(answer, position):
        if not _LIKE_JSON.match(answer, opener.start()):
            empty = re.compile(r"\[\s*\]|\{\s*\}|\[\s*\[\s*\d").match(answer, opener.start())
            if not empty:
                position = opener.end()
                continue
        depth, position = 0, len(answer)
        for piece in _PIECE.finditer(answer, opener.start()):
            depth += (piece[0] in ("[", "{")) - (piece[0] in ("]", "}"))
            if depth > _DEEPEST:
                return
            if not depth:
                position = piece.end()
                break
        yield answer[opener.start() : position]


def _value(piece: str) -> tuple[Any, bool]:
    """The parsed JSON or Python literal, or None; and whether it needed repair."""
    for repaired, candidate in enumerate((piece, _TRAILING_COMMA.sub(lambda found: found[1] or "", piece))):
        try:
            return json.loads(candidate, strict=False, object_pairs_hook=_object), bool(repaired)
        except ValueError:
            continue
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(piece)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None, False
    return (value, True) if isinstance(value, list | dict) else (None, False)


def _object(pairs: list[tuple[str, Any]]) -> Any:
    """A JSON object as a dict. If it repeats a key, a list of one-key dicts, so that no value is lost."""
    merged = dict(pairs)
    return merged if len(merged) == len(pairs) else [{key: value} for key, value in pairs]
