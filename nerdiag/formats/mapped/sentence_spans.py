"""Spans that name one of their record's sentences by its number, and count from that sentence's start."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nerdiag.formats.mapped.names import suggests, words

_SENTENCES = ("sentences", "sents", "tokens")
_SENTENCE_NUMBER = re.compile(r"sent(ence)?( (id|idx|index|no|nr|num|number))?")
# Offsets that count through a whole document pass the end of their sentence far more often than slips do.
_WITHIN = 0.95


def group_by_sentence(trees: Sequence[Any]) -> None:
    """Make such spans a list for each sentence, so that the two line up: in all records, or in none."""
    holders = defaultdict(list)
    for tree in trees:
        for key, value in tree.items() if _sentences(tree) else ():
            if isinstance(value, list) and all(isinstance(span, dict) for span in value):
                holders[key].append(tree)
    for key, own in holders.items():
        spans = [(span, _sentences(tree)) for tree in own for span in tree[key]]
        name = next(
            (one for span, _ in spans[:1] for one in span if _SENTENCE_NUMBER.fullmatch(words(one))), ""
        )
        if (base := _first_number(spans, name)) is None:
            continue
        for tree in own:
            groups: list[list[Any]] = [[] for _ in _sentences(tree)]
            for span in tree[key]:
                groups[span.pop(name) - base].append(span)
            tree[key] = groups


def ungrouped(written: Sequence[Any], read: Sequence[Any], new: Sequence[Any]) -> list[Any] | None:
    """`new` as the one list that was `written` and `read` in groups. None if that had another order."""
    name = next((one for span in written[:1] for one in span if _SENTENCE_NUMBER.fullmatch(words(one))), None)
    numbers = [span[name] for span in written]
    if name is None or numbers != sorted(numbers):
        return None
    base = numbers[0] - next(at for at, group in enumerate(read) if group)
    return [span | {name: base + at} for at, group in enumerate(new) for span in group]


def _sentences(tree: Any) -> list[Any]:
    """Each is a text or a list of tokens."""
    if type(tree) is not dict or isinstance(tree.get("text"), str):
        return []
    key = next((key for key in _SENTENCES if isinstance(tree.get(key), list)), None)
    kinds = list if key == "tokens" else (list, str)
    return tree[key] if key and all(isinstance(one, kinds) for one in tree[key]) else []


def _first_number(spans: Sequence[tuple[dict[str, Any], list[Any]]], name: str) -> int | None:
    """0 or 1, if the spans lie within their sentences when those are numbered from it."""
    if not spans or any(type(span.get(name)) is not int for span, _ in spans):
        return None
    for base in (0, 1):
        if all(0 <= span[name] - base < len(sentences) for span, sentences in spans):
            within = sum(_ends_within(span, sentences[span[name] - base]) for span, sentences in spans)
            if within >= _WITHIN * len(spans):
                return base
    return None


def _ends_within(span: dict[str, Any], sentence: Sequence[Any]) -> bool:
    ends = [one for name, one in span.items() if type(one) is int and suggests(name, "end")]
    return bool(ends) and max(ends) <= len(sentence)
