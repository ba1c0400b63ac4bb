"""Nested lists of tokens and tags, in the shapes that seqeval, NLTK and training scripts use."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from nerdiag.formats.common.json_input import Malformed
from nerdiag.formats.common.tag_spelling import parse_tag
from nerdiag.loading.memory.libraries import ACCEPTED, comes_from

Sentence = tuple[list[Any] | None, list[Any]]
"""Its tokens, if they are given, and its tags."""


def is_tag(value: object) -> bool:
    """Whether this is a number, `O`, or a tag with a prefix. A bare label cannot be told from a word."""
    if isinstance(value, str):
        return value == "O" or (value[1:2] in ("-", "_") and parse_tag(value) is not None)
    return isinstance(value, int | float)


def sentences_of(rows: list[Any], *, is_tuple: bool) -> list[Sentence]:
    """The sentences in rows that are not records. `is_tuple` says that they came as one, like a pair."""
    if any(comes_from(row, "datasets") or hasattr(row, "columns") for row in rows):
        raise Malformed(
            "it is a list of tables. Give a mapping, with each under its layer's or split's name."
        )
    if any(isinstance(row, list | tuple) and row and comes_from(row[0], "spacy") for row in rows):
        raise Malformed("it holds parts of spaCy Docs. Give the Docs themselves.")
    in_tuples = all(isinstance(row, tuple) and len(row) > 1 for row in rows)
    rows = _lists(rows)
    if _are_values(rows):
        rows = [rows]
    if not all(isinstance(row, list) for row in rows):
        raise Malformed("some of its items are lists and some are not.")
    if not all(map(_are_values, rows)):
        return _with_tokens(rows)
    if is_tuple and len(rows) == 2 and _are_words(rows[0]):
        return [(rows[0], rows[1])]
    if in_tuples and _are_words([row[0] for row in rows]):
        return _with_tokens([rows])
    if _are_words(list(chain.from_iterable(rows))):
        raise Malformed("it holds words, and no tag such as O or B-PER.")
    return [(None, row) for row in rows]


def _lists(value: Any) -> Any:
    """A copy in which tuples, arrays and iterators are lists."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | bytes | dict | set) or not hasattr(value, "__iter__"):
        return value
    return [one if type(one) is str else _lists(one) for one in value]


def _are_values(row: Sequence[Any]) -> bool:
    return all(one is None or isinstance(one, str | int | float) for one in row)


def _are_words(values: Sequence[Any]) -> bool:
    """Labels without a prefix are told by an `O` among them, or by being all in capitals."""
    if not values or "O" in values or all(str(value).isupper() for value in values):
        return False
    return 2 * sum(value is None or is_tag(value) for value in values) < len(values)


def _with_tokens(rows: list[list[Any]]) -> list[Sentence]:
    """Three shapes are this deep. Where they look alike, as with two sentences, the tags decide."""
    if not all(isinstance(part, list) and _are_values(part) for row in rows for part in row):
        raise Malformed(f"its lists hold something other than tokens and tags. {ACCEPTED}")
    shapes: list[list[Sentence]] = []
    if all(len(row) == 2 for row in rows):  # [(tokens, tags), …]
        shapes.append([(row[0], row[1]) for row in rows])
    if len(rows) == 2 and len(rows[0]) == len(rows[1]):  # (all the tokens, all the tags)
        shapes.append(list(zip(*rows, strict=True)))
    if all(2 <= len(part) == len(row[0]) for row in rows for part in row):  # [[(token, …, tag), …], …]
        shapes.append([([part[0] for part in row], [part[-1] for part in row]) for row in rows])
    shapes = [
        shape for shape in shapes if any(isinstance(word, str) for words, _ in shape for word in words or ())
    ]
    if not shapes:
        raise Malformed("its lists are neither (tokens, tags) pairs nor lists of (token, tag).")
    return max(shapes, key=_fit) if len(shapes) > 1 else shapes[0]


def _fit(sentences: list[Sentence]) -> float:
    """The share of tags among the tags, less their share among the tokens."""
    words = [word for tokens, _ in sentences for word in tokens or ()]
    tags = [tag for _, own in sentences for tag in own]
    return sum(map(is_tag, tags)) / max(len(tags), 1) - sum(map(is_tag, words)) / len(words)
