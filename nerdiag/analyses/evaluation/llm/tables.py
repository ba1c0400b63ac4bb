"""Markdown tables in an answer."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, zip_longest

from nerdiag.analyses.evaluation.llm.entities import (
    END_KEYS,
    LABEL_KEYS,
    SCORE_KEYS,
    START_KEYS,
    TEXT_KEYS,
    Clues,
    NamedEntity,
)

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_BREAK = re.compile(r"<br\s*/?>|[;；]")
_NUMBER = re.compile(r"[0-9]{0,12}\.?[0-9]{1,18}")


def blocks_of(answer: str, source: str) -> list[tuple[bool, list[str]]]:
    """The answer's runs of lines, each with whether it is a table."""
    blocks = []
    for has_bars, run in groupby(answer.splitlines(), key=lambda line: "|" in line):
        lines = list(run)
        is_drawn = any(map(_RULE.fullmatch, lines)) or lines[0].lstrip().startswith("|")
        blocks.append((has_bars and is_drawn and not all(line.strip() in source for line in lines), lines))
    return blocks


def table_entities(lines: Sequence[str], clues: Clues, heading: str) -> list[NamedEntity]:
    """One to a row, or a column for each type. Without a column of types, the `heading` above gives it.

    An entity that lacks its words or its type is given without them.
    """
    rows = [_cells(line) for line in lines if not _RULE.fullmatch(line)]
    if not rows:
        return []
    names = [re.sub(r"[\s_]+", "_", clues.plain(cell).casefold()) for cell in rows[0]]
    types = [clues.type_in(cell) for cell in rows[0]]
    is_data = any(types) and any(
        clues.has(cell) and not own for cell, own in zip(rows[0], types, strict=True)
    )
    is_ruled = len(lines) > 1 and _RULE.fullmatch(lines[1])
    if (is_ruled and not is_data) or set(names) <= {*TEXT_KEYS, *LABEL_KEYS}:
        header, rows = rows[0], rows[1:]
    else:
        header, names = [], []
    columns = list(zip_longest(*rows, fillvalue=""))

    def named(keys: Sequence[str], taken: int | None = None) -> int | None:
        return next(
            (at for key in keys for at, name in enumerate(names) if name == key and at != taken), None
        )

    def fullest(test: Callable[[str], object], taken: int | None = None) -> int | None:
        hits = [sum(map(bool, map(test, cells))) * (at != taken) for at, cells in enumerate(columns)]
        return hits.index(max(hits)) if any(hits) else None

    label = _first(named(LABEL_KEYS[:-1]), fullest(lambda cell: not clues.has(cell) and clues.type_in(cell)))
    if header and label is None and any(types):
        return [
            entity
            for name, own, cells in zip(header, types, columns, strict=False)
            if own or not all(map(_NUMBER.fullmatch, cells))
            for cell in cells
            for entity in _in_cell(cell, own or clues.plain(name), clues)
        ]
    # A column named "Text" may hold the sentence, so "Entity" comes first.
    words = _first(
        named(("entity", *TEXT_KEYS), label),
        fullest(lambda cell: not cell.isdecimal() and clues.has(re.split(r"[,，、;<]", cell)[0]), label),
        fullest(lambda cell: cell and not cell.isdecimal(), label),
    )
    if label is None and not heading and len(columns) == 2:
        label = fullest(lambda cell: cell and not cell.isdecimal(), words)
    places = words, label, named(START_KEYS), named(END_KEYS), named(SCORE_KEYS)
    entities = []
    for row in rows:
        text, given, *numbers = (row[at] if at is not None and at < len(row) else "" for at in places)
        own = heading if label is None else clues.type_in(given) or clues.plain(given)
        if own == "O" and "o" not in clues.known:
            continue
        found = _in_cell(text, own, clues)
        if len(found) == 1:
            start, end, score = (float(cell) if _NUMBER.fullmatch(cell) else None for cell in numbers)
            offsets = (None, None) if start is None or end is None else (int(start), int(end))
            found = [NamedEntity(found[0].text, own, offsets[0], offsets[1], score)]
        # A row that ends before its words was cut off; an empty cell only says that there are none.
        entities += found or [NamedEntity(None, own)] * (words is not None and words >= len(row))
    return entities


def _cells(line: str) -> list[str]:
    return [
        cell.replace("\\|", "|").strip()
        for cell in _BAR.split(line.strip().removeprefix("|").removesuffix("|"))
    ]


def _in_cell(cell: str, label: str, clues: Clues) -> list[NamedEntity]:
    parts = [cell] if clues.has(cell) else clues.parted(cell, _BREAK)
    return [entity for part in parts for entity in clues.entities(part, label, likely_one=True)]


def _first(*columns: int | None) -> int | None:
    return next((column for column in columns if column is not None), None)
