"""Work out from the start of a column file which columns hold what."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from nerdiag.formats.common.tag_spelling import parse_tag
from nerdiag.formats.conll.column_kinds import (
    CONLLU_NAMES,
    HIPE_LEVELS,
    entity_columns,
    holds_tags,
    is_typed,
)
from nerdiag.formats.options import ReadOptions

MARKER = "-DOCSTART-"
KEYED_COMMENT = re.compile(r"#\s*(newdoc id|newpar id|[\w.:-]+) =(?: (.*)|$)")

# Enough lines to meet some entities, even where they are rare.
_SAMPLE_LINES = 300
_QUOTED_CELLS = ('""""\t', '\t"O"', '\t"B-')
_BARE_QUOTE = re.compile(r'"(?<![^\t\n]")\t')
_WORD_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_TOKEN_NAME = re.compile(r"(?:\w+[ _])?(?:tokens?|words?|form|text|wort)", re.IGNORECASE)
_TAG_NAME = re.compile(r"(?:\w+[ _])?(?:tags?|labels?|ner|ne|entity|bio|iob2?)", re.IGNORECASE)
_SENTENCE_NAME = re.compile(r"sent(?:ence)?[ _]?(?:#|id|idx|no|num|number)?", re.IGNORECASE)
_DOCUMENT_NAME = re.compile(r"(?:doc(?:ument)?|file)[ _]?(?:#|id|name)?", re.IGNORECASE)

_Rows = dict[int, list[str]]
"""The cells of each line that may be a row, by its number."""


@dataclass(frozen=True)
class Layout:
    """Which columns of a file hold what, and how they are separated. Columns and lines count from 0."""

    separator: str
    width: int
    token: int
    tags: tuple[int, ...]
    passed_over: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    preamble: tuple[int, ...] = ()
    numbered: bool = False
    sentence: int | None = None
    document: int | None = None

    @property
    def hipe(self) -> bool:
        return HIPE_LEVELS[0] in self.names

    @property
    def misc(self) -> int | None:
        return self.names.index("MISC") if "MISC" in self.names[: self.width] else None


def is_quoted(text: str, separator: str) -> bool:
    """Whether quotation marks wrap cells. Among tabs they are tokens, unless a spreadsheet saved the file."""
    if separator != "\t":
        return separator != " "
    return '"' in text and not _BARE_QUOTE.search(text) and any(cell in text for cell in _QUOTED_CELLS)


def split_row(line: str, separator: str, quoted: bool = False) -> list[str]:
    """The cells of a line, without empty ones at its end."""
    if separator == " ":
        cells = line.replace("\t", " ").split(" ")
        return list(filter(None, cells)) if "" in cells else cells
    cells = line.split(separator)
    if quoted and line.count('"') > 1 and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line.replace("\r", " ")], delimiter=separator))
    cells = [cell.replace("\t", " ").strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(head: str, options: ReadOptions) -> Layout | None:
    """The layout of a file that starts with `head`, or None if it has no tokens with tags."""
    sample = "\n".join(head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
    chosen = _Choices(options.token_column, options.tag_columns, options.tag_names)
    return _find_layout(sample, is_quoted(head, "\t"), chosen)


class _Choices(NamedTuple):
    token_column: int | None
    tag_columns: tuple[int, ...]
    tag_names: tuple[str, ...]


# Every file is asked twice: to detect its format, and to read it.
@lru_cache(1024)
def _find_layout(sample: str, tabs_quoted: bool, options: _Choices) -> Layout | None:
    lines = sample.split("\n")
    body = {
        number: line
        for number, line in enumerate(lines)
        if line.strip() and not line.startswith(MARKER) and not (line[0] == "#" and KEYED_COMMENT.match(line))
    }
    plain = {number: line for number, line in body.items() if line[0] != "#"} or body
    declared = next((line.split()[3:] for line in lines if line.startswith("# global.columns = ")), [])
    for separator in "\t;, |":
        divided = separator in sample and sum(separator in line for line in plain.values())
        if not divided or (divided * 2 < len(plain) and separator != "\t"):
            continue
        if separator in ";,|" and sum(line.startswith(f"{separator} ") for line in plain.values()) * 2 >= len(
            plain
        ):
            continue
        quoted = tabs_quoted if separator == "\t" else is_quoted(sample, separator)
        rows = {at: cells for at, line in plain.items() if (cells := split_row(line, separator, quoted))}
        if layout := _layout_of(rows, separator, tuple(declared), options):
            return layout
    return None


def _layout_of(rows: _Rows, separator: str, names: tuple[str, ...], options: _Choices) -> Layout | None:
    width = _usual_width(rows, separator)
    if width is None:
        return None
    header = _header(rows, width, separator)
    if header is not None:
        names = tuple(rows[header])
    full = [
        cells for line, cells in rows.items() if len(cells) == width and (header is None or line > header)
    ]
    columns = list(zip(*full, strict=True))
    if not columns:
        return None
    numbered = width > 2 and _counts_words(columns[0]) and not holds_tags(columns[1])
    if not names and numbered and width == len(CONLLU_NAMES) and separator == "\t":
        names = CONLLU_NAMES
    # Users count columns from 1, as the notices do, or back from -1.
    token = options.token_column
    token = _token_column(columns, names, numbered) + 1 if token is None else token
    if not all(0 < abs(column) <= width for column in (token, *options.tag_columns)):
        return None
    token, *chosen = ((column - (column > 0)) % width for column in (token, *options.tag_columns))
    tags, passed_over = tuple(chosen), tuple[int, ...]()
    if not tags:
        tags, passed_over = entity_columns(columns, token, names, options.tag_names)
    if not tags:
        return None
    return Layout(
        separator,
        width,
        token,
        tags,
        passed_over,
        names,
        preamble=_titles(rows, width) if header is None else tuple(line for line in rows if line <= header),
        numbered=numbered and token > 0,
        sentence=_named(names[:width], _SENTENCE_NAME),
        document=_named(names[:width], _DOCUMENT_NAME),
    )


def _usual_width(rows: _Rows, separator: str) -> int | None:
    """The commonest number of cells, or None if this separator makes no table of the lines."""
    widths = Counter(len(cells) for cells in rows.values() if len(cells) > 1)
    if not widths:
        return None
    width = max(widths, key=lambda size: (widths[size], -size if separator == " " else size))
    if widths[width] * 2 <= len(rows) and not any(
        len(cells) == width and (cells[-1] == "O" or is_typed(cells[-1])) for cells in rows.values()
    ):
        return None
    unsplit = sum(len(cells) == 1 and _ends_in_tag(cells[0]) for cells in rows.values())
    return None if unsplit * 2 > len(rows) else width


def _ends_in_tag(cell: str) -> bool:
    last = cell.rpartition(" ")[2]
    return last == "O" or is_typed(last)


def _header(rows: _Rows, width: int, separator: str) -> int | None:
    """The line among the first few that names the columns."""
    for line, cells in islice(rows.items(), 4):
        if any(map(_ends_in_tag, cells[1:] or cells)):
            return None
        if len(cells) < width or (len(cells) > width and separator == " "):
            continue
        if _named(cells, _TOKEN_NAME) is not None and not all(map(parse_tag, cells[1:])):
            return line
        below = [row for row in rows.values() if len(row) == width]
        prefixed = [column for column in range(1, width) if any(is_typed(row[column]) for row in below)]
        if _TAG_NAME.fullmatch(cells[-1]) or (prefixed and not any(parse_tag(cells[c]) for c in prefixed)):
            return line
    return None


def _titles(rows: _Rows, width: int) -> tuple[int, ...]:
    """The first lines, if they are not rows. Where many words lack a tag, a lone word is not a title."""
    short = sum(len(cells) < width for cells in rows.values())
    titles = []
    for line, cells in islice(rows.items(), 3):
        untagged_word = len(cells) == 1 and " " not in cells[0] and short > 3
        if len(cells) == width or untagged_word or any(map(parse_tag, cells[1:])) or _ends_in_tag(cells[-1]):
            break
        titles.append(line)
    return tuple(titles)


def _named(names: Sequence[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, name in enumerate(names) if pattern.fullmatch(name)), None)


def _counts_words(cells: Sequence[str]) -> bool:
    return sum(bool(_WORD_NUMBER.fullmatch(cell)) for cell in cells) >= 0.9 * len(cells)


def _token_column(columns: list[tuple[str, ...]], names: tuple[str, ...], numbered: bool) -> int:
    named = _named(names[: len(columns)], _TOKEN_NAME)
    if named is not None:
        return named
    if numbered:
        twice = len(columns) > 3 and len(columns[1]) > 5 and _counts_words(columns[1])
        return 2 if twice else 1
    tag_first = len(columns) == 2 and holds_tags(columns[0]) and not any(map(_ends_in_tag, columns[1]))
    return 1 if tag_first else 0
