"""Work out from the start of a column file which columns hold what."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse, islice, pairwise
from typing import NamedTuple

from nerdiag.formats.common.tag_spelling import parse_tag
from nerdiag.formats.conll import headers
from nerdiag.formats.conll.column_kinds import (
    CONLLU_NAMES,
    HIPE_LEVELS,
    MISC_TAG,
    TagColumns,
    entity_columns,
    holds_tags,
    is_typed,
    joined_tags,
)
from nerdiag.formats.conll.other_columns import NO_ENTRY, is_id, worth_a_look
from nerdiag.formats.options import ReadOptions

MARKER = "-DOCSTART-"
KEYED_COMMENT = re.compile(r"#\s*(newdoc id|newpar id|[\w.:-]+) =(?: (.*)|$)")

# Enough lines to meet some entities, even where they are rare.
_SAMPLE_LINES = 300
_QUOTED_CELLS = ('""""\t', '\t"O"', '\t"B-')
_BARE_QUOTE = re.compile(r'"(?<![^\t\n]")\t')
# Where an empty cell is O, the first tag may be further down than that.
_EMPTY_ENDS = re.compile(r"\A(?i:.*\b(?:token|word)s?\b.*)\n(?:.*[\t,;]\n){9}")
_WORD_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
# How far down a header is looked for, below titles and instructions.
_TITLE_ROWS = 30
# A spreadsheet gives every row the same number of separators. Only quoted cells add some.
_EVEN_ROWS = 0.8
# An id stays the same for most neighbouring rows, which words never do.
_REPEATED_IDS = 0.6

# With no O and no prefix to go by, it takes a sentence or so, and labels in capitals.
_FEWEST_RAGGED_ROWS = 10
_CLASS = re.compile(r"[A-Z][A-Z_-]+")

_Rows = dict[int, list[str]]
"""The cells of each line that may be a row, by its number."""


@dataclass(frozen=True)
class Layout:
    """Which columns of a file hold what, and how they are separated. Columns and lines count from 0.

    In a `padded` file, rows may end in empty cells. In a `ragged` one, only the rows of entities reach the
    tag column, and what follows it is not read. It is `evident` if it could hardly be prose or another
    kind of table. For `passed_over`, `doubtful` and `empty`, see `TagColumns`. The `others` may hold
    linking ids, or something else that is no syntax.
    """

    separator: str
    width: int
    token: int
    tags: tuple[int, ...]
    passed_over: tuple[int, ...] = ()
    doubtful: tuple[int, ...] = ()
    empty: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    preamble: tuple[int, ...] = ()
    numbered: bool = False
    sentence: int | None = None
    document: int | None = None
    annotator: int | None = None
    padded: bool = False
    ragged: bool = False
    evident: bool = True
    others: tuple[int, ...] = ()
    aida: bool = False

    def name(self, column: int) -> str:
        return "".join(self.names[column : column + 1])

    @property
    def uner(self) -> bool:
        """Its last two columns say where a tag came from."""
        return self.numbered and not self.names and (self.width, self.tags) == (5, (2,))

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
    if quoted or separator != "\t" or " " in line:
        cells = [cell.replace("\t", " ").strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(head: str, options: ReadOptions) -> Layout | None:
    """The layout of a file that starts with `head`, or None if it has no tokens with tags."""
    sample = "\n".join(head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
    chosen = _Choices(options.token_column, options.tag_columns, options.tag_names)
    layout = _find_layout(sample, is_quoted(head, "\t"), chosen)
    if layout is None and _EMPTY_ENDS.search(sample):
        return _find_layout(head, is_quoted(head, "\t"), chosen)
    return layout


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
    plain = {at: line for at, line in body.items() if line[0] != "#" or _heads_numbers(line)} or body
    declared = next((line.split()[3:] for line in lines if line.startswith("# global.columns = ")), [])
    if "\tB\t" in sample and (layout := _aida_layout(plain.values(), options)):
        return layout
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
        even = 0
        if separator != " ":
            usual, times = Counter(line.count(separator) for line in plain.values()).most_common(1)[0]
            even = usual + 1 if times >= _EVEN_ROWS * len(plain) else 0
        if layout := _layout_of(rows, separator, even, tuple(declared), options):
            return layout
        if separator in "\t " and (layout := _ragged_layout(list(rows.values()), separator, options)):
            return layout
    return None


def _aida_layout(lines: Iterable[str], options: _Choices) -> Layout | None:
    """Only the tokens of mentions have more cells: B or I, the mention, its entry, and other names for it."""
    rows = [cells for line in lines if len(cells := split_row(line, "\t")) > 1]
    if options.token_column not in (None, 1) or options.tag_columns not in ((), (2,)):
        return None
    if not rows or not all(
        len(cells) > 3 and cells[1] in ("B", "I") and cells[0] in cells[2] for cells in rows[:5]
    ):
        return None
    if sum(cells[-1] in NO_ENTRY or any(map(is_id, cells[3:])) for cells in rows) * 2 <= len(rows):
        return None
    return Layout("\t", 4, 0, (1,), padded=True, ragged=True, others=(3,), aida=True)


def _ragged_layout(rows: list[list[str]], separator: str, options: _Choices) -> Layout | None:
    """Rows of one width without a tag, to which those of entities add a label and perhaps more."""
    width = min(map(len, rows), default=0)
    labels = [cells[width] for cells in rows if len(cells) > width]
    if width < 2 or options.tag_columns not in ((), (width + 1,)):
        return None
    columns = list(zip(*rows, strict=False))
    numbered = width > 2 and _counts_words(columns[0])
    # One more column, since the token may be the last of these.
    token = options.token_column or _token_column([*columns, ("",)], (), numbered) + 1
    if not 0 < token <= width:
        return None
    words = columns[token - 1]
    evident = (
        len(rows) >= _FEWEST_RAGGED_ROWS
        and 1 < len(labels) < len(rows) / 2
        and all(map(_CLASS.fullmatch, labels))
        # A token with a space in it pushes the last cell along.
        and set(labels).isdisjoint(columns[-1])
        and sum(map(str.isalpha, words)) * 2 > len(words)
        and not _groups_rows(words)
    )
    if not evident and not (options.tag_columns and labels):
        return None
    return Layout(
        separator, width + 1, token - 1, (width,), numbered=numbered and token > 1, padded=True, ragged=True
    )


def _heads_numbers(line: str) -> bool:
    """A header whose first column is called `#`."""
    cells = re.split("[\t,;]", line)
    return cells[0] == "#" and headers.token_column(cells, surely=True) is not None


def _layout_of(
    rows: _Rows, separator: str, even: int, names: tuple[str, ...], options: _Choices
) -> Layout | None:
    """`even` is the number of cells that nearly every line has, counting empty ones, or else 0."""
    usual = _usual_width(rows, separator) or 0
    wider = (len(cells) for cells in rows.values() if usual < len(cells) <= even and _is_tag(cells[-1]))
    width = max(wider, default=usual) if even > usual else usual
    header = _named_header(rows, usual, even) if separator != " " else None
    padded = header is not None or bool(even and any(len(cells) < width for cells in rows.values()))
    if header is None:
        header = _header(rows, width, separator) if width else None
    else:
        width = max(width, len(rows[header]))
    longer = (cells for cells in rows.values() if 2 < len(cells) == width + 1)
    if any(is_typed(cells[-2]) and is_id(cells[-1]) for cells in longer):
        # Only the rows of entities have a cell for their id.
        width, padded = width + 1, True
    if header is not None:
        names = _names(rows, header, width)
    body = [cells for line, cells in rows.items() if header is None or line > header]
    full = [
        cells if len(cells) == width else cells + [""] * (width - len(cells))
        for cells in body
        if len(cells) == width or (padded and len(cells) < width)
    ]
    columns = list(zip(*full, strict=True))
    if len(columns) < 2:
        return None
    numbered = width > 2 and _counts_words(columns[0]) and not holds_tags(columns[1])
    if not names and numbered and width == len(CONLLU_NAMES) and separator == "\t":
        names = CONLLU_NAMES
    # Users count columns from 1, as the notices do, or back from -1.
    token = options.token_column
    token = _token_column(columns, names, numbered) + 1 if token is None else token
    # The deeper levels of nesting may be on only a few rows.
    while width in options.tag_columns and width + 1 in options.tag_columns:
        width += 1
    if not all(0 < abs(column) <= width for column in (token, *options.tag_columns)):
        return None
    token, *chosen = ((column - (column > 0)) % width for column in (token, *options.tag_columns))
    found = TagColumns(tuple(chosen)) if chosen else entity_columns(columns, token, names, options.tag_names)
    if not found.read or token >= len(columns):
        return None
    free = ["" if column in (token, *found.read) else name for column, name in enumerate(names[:width])]
    sentence, document = (
        headers.named(free, name) for name in (headers.SENTENCE_NAME, headers.DOCUMENT_NAME)
    )
    annotator = headers.annotator_column(free)
    ids = [
        c for c in range(token) if c not in (document, annotator, *found.read) and _groups_rows(columns[c])
    ]
    known = {token, *found.read, *found.passed_over, *ids, *[0] * numbered}
    known |= {c for c, name in enumerate(names) if name in CONLLU_NAMES or headers.places_rows(name)}
    return Layout(
        separator,
        width,
        token,
        *found,
        names,
        preamble=_titles(rows, width, padded) if header is None else tuple(n for n in rows if n <= header),
        numbered=numbered and token > 0,
        sentence=ids[-1] if sentence is None and ids else sentence,
        document=document,
        annotator=annotator,
        padded=padded and token < width - 1,
        evident=_is_evident(body, columns, token, found.read, separator),
        others=tuple(worth_a_look(columns, names, known)),
    )


def _is_evident(
    rows: list[list[str]], columns: list[tuple[str, ...]], token: int, tags: tuple[int, ...], separator: str
) -> bool:
    """Prose has a word such as `B-12` in some column, and other tables have a text beside a label."""
    if separator != " " and sum(" " in word for word in columns[token]) * 2 > len(columns[token]):
        return False
    if _counts_words(columns[token]) and _groups_rows(columns[token]):
        return False
    if separator != " " and len(rows) > 1:
        return True
    tabular = sum(len(cells) == 1 or len(cells) == len(columns) or _is_tag(cells[-1]) for cells in rows)
    only_tags = len(tags) == len(columns) - 1
    outside = any("O" in columns[column] for column in tags if column < len(columns))
    # One line shows no column, unless it ends like a row.
    repeated = len(columns[0]) > 2 or (outside and _is_tag(rows[-1][-1]))
    return tabular * 2 > len(rows) and (only_tags or repeated or (separator == "\t" and _is_tag(rows[0][-1])))


@lru_cache(8192)
def _is_tag(cell: str) -> bool:
    return cell == "O" or is_typed(cell) or len(joined_tags(cell)) > 1


def _named_header(rows: _Rows, usual: int, even: int) -> int | None:
    """The line above the first tag that names the column of tokens, and is as wide as the rows."""
    for line, cells in islice(rows.items(), _TITLE_ROWS):
        if any(map(_is_tag, cells[1:])):
            break
        token = headers.token_column(cells, surely=True)
        if token is None or any(map(str.isdigit, cells[:token])):
            continue
        # A lone name must be the first line, or it could be a word whose tag is empty.
        if (len(cells) > 1 and len(cells) >= min(usual, token + 2)) or (even and line == min(rows)):
            return line
    return None


def _names(rows: _Rows, header: int, width: int) -> tuple[str, ...]:
    """Where columns are headed alike, or not at all, the row above may tell them apart."""
    names, above = ([*rows.get(line, ()), *[""] * width][:width] for line in (header, header - 1))
    unclear = [column for column in range(1, width) if not names[column] or names.count(names[column]) > 1]
    if len({above[column] for column in unclear} - {""}) > 1:
        return tuple(above[column] if column in unclear else name for column, name in enumerate(names))
    return tuple(names)


def _usual_width(rows: _Rows, separator: str) -> int | None:
    """The commonest number of cells, or None if this separator makes no table of the lines."""
    widths = Counter(map(len, rows.values()))
    lone = widths.pop(1, 0)
    if not widths:
        return None
    width = max(widths, key=lambda size: (widths[size], -size if separator == " " else size))
    if widths[width] * 2 <= len(rows) and not any(
        len(cells) == width and _is_tag(cells[-1]) for cells in rows.values()
    ):
        return None
    if lone * 2 <= len(rows):
        return width
    unsplit = sum(len(cells) == 1 and _ends_in_tag(cells[0]) for cells in rows.values())
    return None if unsplit * 2 > len(rows) else width


def _ends_in_tag(cell: str) -> bool:
    return _is_tag(cell.rpartition(" ")[2])


def _header(rows: _Rows, width: int, separator: str) -> int | None:
    """The line among the first few that names the columns."""
    for line, cells in islice(rows.items(), 4):
        if any(map(_ends_in_tag, cells[1:] or cells)) or MISC_TAG.search(cells[-1]):
            return None
        if len(cells) < width or (len(cells) > width and separator == " "):
            continue
        if headers.token_column(cells) is not None and not all(map(parse_tag, cells[1:])):
            return line
        below = [row for row in rows.values() if len(row) == width]
        prefixed = [column for column in range(1, width) if _has_prefixes([row[column] for row in below])]
        if headers.TAG_NAME.fullmatch(cells[-1]) or (
            prefixed and not any(parse_tag(cells[c]) for c in prefixed)
        ):
            return line
    return None


def _has_prefixes(cells: Sequence[str]) -> bool:
    """Among words, U-Bahn is no tag, and among bare labels a B is the exception."""
    others = sum(bool(cell.strip("_-?*")) and not parse_tag(cell) for cell in cells[1:])
    return sum(map(is_typed, cells)) >= max(others, 1)


def _titles(rows: _Rows, width: int, padded: bool) -> tuple[int, ...]:
    """The first lines, if they are not rows. Where many words lack a tag, a lone word is not a title."""
    if len(next(iter(rows.values()))) == width:
        return ()
    short = sum(len(cells) < width for cells in rows.values())
    titles = []
    for line, cells in islice(rows.items(), 3):
        untagged_word = len(cells) == 1 and " " not in cells[0] and short > 3
        untagged_word |= padded and " " not in cells[-1] and short > 3
        if len(cells) == width or untagged_word or any(map(parse_tag, cells[1:])) or _ends_in_tag(cells[-1]):
            break
        titles.append(line)
    return tuple(titles)


def _groups_rows(cells: Sequence[str]) -> bool:
    """Whether a column holds the ids of sentences: on each of their rows, or only on the first."""
    repeats = sum(below in (above, "") for above, below in pairwise(cells))
    return bool(cells[0]) and repeats > _REPEATED_IDS * len(cells)


def _counts_words(cells: Sequence[str]) -> bool:
    allowed = len(cells) - math.ceil(0.9 * len(cells))
    return next(islice(filterfalse(_WORD_NUMBER.fullmatch, cells), allowed, None), None) is None


def _token_column(columns: list[tuple[str, ...]], names: tuple[str, ...], numbered: bool) -> int:
    if (named := headers.token_column(names[: len(columns)])) is not None:
        return named
    # Ids and word numbers come before the token.
    first = int(numbered)
    while first < len(columns) - 2 and not holds_tags(columns[first + 1]):
        if not (_groups_rows(columns[first]) or (len(columns[first]) > 5 and _counts_words(columns[first]))):
            break
        first += 1
    if first:
        return first
    tag_first = len(columns) == 2 and holds_tags(columns[0]) and not any(map(_ends_in_tag, columns[1]))
    return 1 if tag_first else 0
