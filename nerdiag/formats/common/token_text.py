"""Token lists in JSON: the text that they make, or where they lie in a text that is given."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.json_input import Malformed


def words_of(values: Sequence[Any]) -> list[str]:
    """Tokens as text. Spreadsheets and pandas turn the token 12 into a number, and `null` into nothing."""
    if {*map(type, values)} <= {str}:
        return list(values)
    if any(isinstance(value, list | dict) for value in values):
        raise Malformed("its tokens should be text.")
    return ["" if value is None else str(value) for value in values]


def join_words(words: Sequence[str]) -> tuple[str, list[Fragment]]:
    """The words with one space between them, and the range of each."""
    ranges, start = [], 0
    for word in words:
        ranges.append((start, start + len(word)))
        start += len(word) + 1
    return " ".join(words), ranges


def find_words(text: str, words: Sequence[str]) -> list[Fragment] | None:
    """The range of each word, if the text is these words and whitespace."""
    ranges, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(word)
        ranges.append((start, end))
    return None if text[end:].strip() else ranges


def touched(tokens: Sequence[Fragment], start: int, end: int) -> tuple[int, int, bool]:
    """The tokens `[first, stop)` that a range touches, and whether it lies on their edges."""
    first = bisect_right(tokens, start, key=lambda token: token[1])
    stop = bisect_left(tokens, end, key=lambda token: token[0])
    return first, stop, first < stop and (tokens[first][0], tokens[stop - 1][1]) == (start, end)


def as_segments(text: str, ranges: Iterable[Fragment]) -> Ints:
    """A document's tokens or sentences. Whitespace is neither."""
    kept = [edges for edges in ranges if text[edges[0] : edges[1]].strip()]
    return np.fromiter(chain.from_iterable(kept), np.int64, 2 * len(kept)).reshape(-1, 2)


def given_ranges(text: str, ranges: Sequence[tuple[Any, Any, Any]]) -> Ints | None:
    """Segments from a file's (start, end, words or None). None unless all are in order and match the text."""
    reached = 0
    for start, end, words in ranges:
        if type(start) is not int or type(end) is not int or not reached <= start <= end <= len(text):
            return None
        if words is not None and text[start:end] != words:
            return None
        reached = end
    return as_segments(text, [(start, end) for start, end, _ in ranges]) if ranges else None
