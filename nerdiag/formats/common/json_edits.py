"""Changing the values of a JSON or JSON-lines text, so that every other character stays."""

import json
import marshal
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import spliced
from nerdiag.formats.common.json_input import after_space, decoded_at, placed_items
from nerdiag.formats.common.source import Source

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_MARKS = re.compile(rf"{_STRING}|([ \t]*+[,:][ \t]*+)(?![\r\n\]}}])", re.DOTALL)
_LINE_START = re.compile(r"\r?\n[ \t]*\Z")
_LINE_REST = re.compile(r"[ \t]*,?[ \t]*(\r*\n|\Z)?")
_ESCAPED_LETTER = re.compile(r"(?<!\\)(?:\\\\)*\\u(?!00[0-7])")
_ESCAPED_SLASH = re.compile(r"(?<!\\)(?:\\\\)*\\/")
_SAMPLE = 100_000
# How far apart an item and the one that it replaces may be. It keeps the search linear.
_REACH = 50

_Pairs = list[tuple[int | None, int]]
"""For each new item in order: the old one that it stems from, if any, and its own position."""


class JsonText:
    """The values of a file, in the order of `json_items`, and the text that edits make of them.

    `json[n]` is a value to change in place, and `json[n] = value` replaces it. `peek` is for looking only.
    Positions never shift: `drop` and `insert` show in `text()` alone. What is new looks like its neighbours.
    """

    def __init__(self, source: Source) -> None:
        self._text = source.text
        self._places = [
            (line, start, end) for line, _, start, end in placed_items(Reading(source), self._text)
        ]
        self._values: dict[int, Any] = {}
        self._closed: dict[int, str] = {}
        self._dropped: set[int] = set()
        self._inserted: dict[int, list[Any]] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, position: int) -> Any:
        if position not in self._values:
            self._values[position] = self.peek(position)
        return self._values[position]

    def __setitem__(self, position: int, value: Any) -> None:
        self._values[position] = value

    def peek(self, position: int) -> Any:
        """A fresh copy of a value as the file has it."""
        return decoded_at(self._piece(position), 0)[0]

    def line(self, position: int) -> int:
        return self._places[position][0]

    def holding(self, words: Sequence[str]) -> list[int]:
        """The positions of all values that may have one of these words in a string or as a number."""
        plain = [max(re.split(r"[^ !#-%(-.0-;?-\[\]-~]", word), key=len) for word in words]
        found = re.compile("|".join([*map(re.escape, plain), r"\\u00[2-7]"]))
        return [
            n
            for n, (_, start, end) in enumerate(self._places)
            if words and found.search(self._text, start, end)
        ]

    def close(self, position: int) -> None:
        """Keep only the text of a value that will not change again. As objects, it takes far more memory."""
        piece = self._piece(position)
        new = self._values.pop(position)
        if not _same(old := self.peek(position), new):
            self._closed[position] = _edited(piece, old, new, self._style.within(piece))

    @cached_property
    def _style(self) -> "_Style":
        return _Style.of(self._text, self._places[0][1])

    def drop(self, position: int) -> None:
        self._dropped.add(position)

    def insert(self, after: int, value: Any) -> None:
        """Add a value behind the one at that position, and behind those that were put there before."""
        self._inserted.setdefault(after, []).append(value)

    def text(self) -> str:
        touched = {*self._values, *self._closed, *self._dropped, *self._inserted}
        if not touched:
            return self._text
        pieces = {position: self._pieces(position) for position in touched}
        changes = [change for run in self._runs() for change in self._changes(run, pieces, self._style)]
        text = spliced(self._text, changes)
        if self._places[-1][2] == len(self._text) and pieces.get(len(self) - 1) == []:
            return text.removesuffix("\n").removesuffix("\r")
        return text

    def _piece(self, position: int) -> str:
        return self._text[slice(*self._places[position][1:])]

    def _pieces(self, position: int) -> list[str]:
        """What stands in the place of one value."""
        piece = self._piece(position)

        def spelt(value: Any) -> str:
            return _edited(piece, self.peek(position), value, self._style.within(piece))

        own = spelt(self._values[position]) if position in self._values else self._closed.get(position, piece)
        return [own] * (position not in self._dropped) + [*map(spelt, self._inserted.get(position, ()))]

    def _runs(self) -> Iterator[range]:
        """The values that commas join, as those of an array are. Each of JSON lines stands alone."""
        first = 0
        for position, (before, after) in enumerate(pairwise(self._places), 1):
            if self._text[before[2] : after[1]].strip() != ",":
                yield range(first, position)
                first = position
        yield range(first, len(self))

    def _changes(
        self, run: range, pieces: dict[int, list[str]], style: "_Style"
    ) -> Iterator[tuple[int, int, str]]:
        if not any(position in pieces for position in run):
            return
        text, places = self._text, [self._places[position][1:] for position in run]
        start, end = places[0][0], places[-1][1]
        opening = start
        while opening and text[opening - 1] in " \t\r\n":
            opening -= 1
        lead = text[opening:start]
        in_array = text[opening - 1 : opening] in ("[", ",") and not text.startswith(
            "{", after_space(text, 0)
        )
        if len(run) > 1:
            gap = text[places[0][1] : places[1][0]]
        elif in_array:
            gap = style.gap(lead)
        else:
            gap = style.newline
        parts = [
            (None if count else position - run.start, piece)
            for position in run
            for count, piece in enumerate(pieces[position] if position in pieces else [self._piece(position)])
        ]
        if parts:
            yield start, end, _joined(text, places, parts, gap)
        elif in_array:
            closing = after_space(text, end)
            yield opening, after_space(text, closing + 1) if text.startswith(",", closing) else closing, ""
        else:
            rest = _LINE_REST.match(text, end)
            assert rest
            if rest[1] is not None and (not opening or "\n" in lead):
                yield opening + len(lead.rstrip(" \t")), rest.end(), ""
            else:
                yield start, rest.end() - len(rest[1] or ""), ""


def edited_value(text: str, old: Any, new: Any) -> str:
    """The JSON of one value, such as a string or a cell may hold, changed from `old` to `new`."""
    return text.replace(text.strip(), _edited(text.strip(), old, new, _Style.of(text, 0)), 1)


@dataclass(frozen=True, slots=True)
class _Style:
    """How to spell what has no neighbour. `margin` starts the current line, where values take several."""

    comma: str = ", "
    colon: str = ": "
    newline: str = "\n"
    escapes: bool = True
    slashes: bool = False
    indent: str | None = None
    margin: str = ""

    @classmethod
    def of(cls, text: str, start: int) -> "_Style":
        sample = text[start : start + _SAMPLE]
        newline = "\r\n" if text.startswith("\r\n", text.find("\n") - 1) else "\n"
        # Where nothing shows, escapes are safe in any encoding.
        return cls(newline=newline, escapes=text.isascii()).within(sample)

    def within(self, piece: str) -> "_Style":
        marks: dict[str, str] = {}
        for found in _MARKS.finditer(piece, 0, _SAMPLE):
            if found[1] and marks.setdefault(found[1].strip(), found[1]) and len(marks) == 2:
                break
        colon = marks.get(":", self.colon)
        comma = marks.get(",", self.comma if colon == self.colon else "," + colon.partition(":")[2])
        return replace(self.spelling(piece), comma=comma, colon=colon)

    def spelling(self, piece: str) -> "_Style":
        escapes = piece.isascii() and (
            self.escapes or ("\\u" in piece and bool(_ESCAPED_LETTER.search(piece)))
        )
        slashes = "\\/" in piece and bool(_ESCAPED_SLASH.search(piece)) if "/" in piece else self.slashes
        return replace(self, escapes=escapes, slashes=slashes)

    def inside(self, lead: str, tail: str) -> "_Style":
        """The style inside a list or object, from the space before its first and after its last."""
        inner, outer = _LINE_START.search(lead), _LINE_START.search(tail)
        if not inner:
            return replace(self, indent=None)
        margin = inner[0].lstrip("\r\n")
        indent = margin.removeprefix(outer[0].lstrip("\r\n") if outer else self.margin)
        return replace(self, indent=indent, margin=margin)

    def gap(self, lead: str) -> str:
        return "," + found[0] if (found := _LINE_START.search(lead)) else self.comma

    def dumped(self, value: Any) -> str:
        separators = self.comma if self.indent is None else ",", self.colon
        text = json.dumps(value, ensure_ascii=self.escapes, indent=self.indent, separators=separators)
        text = re.sub("[\ud800-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", text)
        return (text.replace("/", "\\/") if self.slashes else text).replace("\n", self.newline + self.margin)


class _Child(NamedTuple):
    """An item of a list or object. There its key ends at `key_end` and its value starts at `middle`."""

    start: int
    key_end: int
    middle: int
    end: int
    key: str
    value: Any


def _children(piece: str) -> list[_Child]:
    found = []
    position = after_space(piece, 1)
    while piece[position] not in "]}":
        key, key_end, middle = "", position, position
        if piece[0] == "{":
            key, key_end, piece = decoded_at(piece, position)
            middle = after_space(piece, after_space(piece, key_end) + 1)
        value, end, piece = decoded_at(piece, middle)
        found.append(_Child(position, key_end, middle, end, key, value))
        position = after_space(piece, end)
        position = after_space(piece, position + piece.startswith(",", position))
    return found


def _same(old: Any, new: Any) -> bool:
    """Python holds True equal to 1, which JSON does not."""
    if old != new:
        return False
    if isinstance(old, list | dict):
        # This version of the format tells types apart, ignores identity, and is far quicker than `repr`.
        with suppress(ValueError):
            return marshal.dumps(old, 2) == marshal.dumps(new, 2)
        return False
    return isinstance(old, bool) == isinstance(new, bool)


def _edited(piece: str, old: Any, new: Any, style: _Style) -> str:
    """`piece`, which spells `old`, changed to spell `new`."""
    new = list(new) if isinstance(new, tuple) else new
    if _same(old, new):
        return piece
    if isinstance(old, str):
        return style.spelling(piece).dumped(new)
    if not (old and new and isinstance(old, list | dict) and isinstance(new, type(old))):
        return style.dumped(new)
    children = _children(piece)
    lead, tail = piece[1 : children[0].start], piece[children[-1].end : -1]
    style = style.inside(lead, tail)
    gap = piece[children[-2].end : children[-1].start] if len(children) > 1 else style.gap(lead)
    parts = (
        _members(piece, children, new, style)
        if isinstance(new, dict)
        else _items(piece, children, new, style)
    )
    body = _joined(piece, [(child.start, child.end) for child in children], list(parts), gap)
    return piece[0] + lead + body + tail + piece[-1]


def _joined(
    text: str, places: Sequence[tuple[int, int]], parts: Sequence[tuple[int | None, str]], gap: str
) -> str:
    """The parts, each behind the separator that it had. `gap` is for those that had none."""
    return parts[0][1] + "".join(
        (text[places[old - 1][1] : places[old][0]] if old else gap) + part for old, part in parts[1:]
    )


def _items(
    piece: str, children: list[_Child], new: list[Any], style: _Style
) -> Iterator[tuple[int | None, str]]:
    model = children[0]
    for old, position in _paired([child.value for child in children], new):
        model = model if old is None else children[old]
        yield old, _edited(piece[model.start : model.end], model.value, new[position], style)


def _members(
    piece: str, children: list[_Child], new: dict[str, Any], style: _Style
) -> Iterator[tuple[int | None, str]]:
    """Old keys keep their order. A new one follows the key before it, in the place of any that is gone."""
    last = {child.key: position for position, child in enumerate(children)}
    following: dict[int, list[str]] = {}
    anchor = -1
    for key in new:
        if key in last:
            anchor = last[key]
        else:
            following.setdefault(anchor, []).append(key)
    colon = piece[children[0].key_end : children[0].middle]
    waiting = following.get(-1, [])[::-1]
    for position, child in enumerate(children):
        value = piece[child.middle : child.end]
        if child.key in new:
            while waiting:
                yield None, style.dumped(key := waiting.pop()) + colon + style.dumped(new[key])
            if last[child.key] == position:
                value = _edited(value, child.value, new[child.key], style)
            yield position, piece[child.start : child.middle] + value
            waiting = following.get(position, [])[::-1]
        elif waiting:
            spelled = style.dumped(key := waiting.pop()) + piece[child.key_end : child.middle]
            yield position, spelled + _edited(value, child.value, new[key], style)
    for key in reversed(waiting):
        yield None, style.dumped(key) + colon + style.dumped(new[key])


def _paired(old: list[Any], new: list[Any]) -> _Pairs:
    """Equal items are found first. Between them, an item stems from the one that is most like it."""
    if len(old) == len(new) and not _has_moved(old, new):
        return [(position, position) for position in range(len(new))]
    pairs: _Pairs = []
    for _, start, end, first, last in SequenceMatcher(
        None, [*map(repr, old)], [*map(repr, new)]
    ).get_opcodes():
        while first < last:
            spare = (end - start) - (last - first)
            if start == end or (
                spare < 0
                and any(
                    _likeness(old[start], other) > _likeness(old[start], new[first])
                    for other in new[first + 1 : first + 1 + min(-spare, _REACH)]
                )
            ):
                pairs.append((None, first))
            else:
                if spare > 0:
                    scores = [
                        _likeness(item, new[first]) for item in old[start : start + 1 + min(spare, _REACH)]
                    ]
                    start += scores.index(max(scores))
                pairs.append((start, first))
                start += 1
            first += 1
    return pairs


def _has_moved(old: list[Any], new: list[Any]) -> bool:
    """Whether lists or objects may have changed places. Plain values, such as tags, are never followed."""
    differing = [
        (one, other)
        for one, other in zip(old, new, strict=True)
        if isinstance(one, list | dict) and one != other
    ]
    return len(differing) > _REACH or any(one == other for one, _ in differing for _, other in differing)


def _likeness(old: Any, new: Any) -> int:
    if isinstance(old, dict) and isinstance(new, dict):
        return sum(key in new and new[key] == value for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list | tuple):
        return sum(one == other for one, other in zip(old, new, strict=False))
    return int(old == new)
