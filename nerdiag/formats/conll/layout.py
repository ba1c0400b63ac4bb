"""Work out from the start of a column file which columns hold what."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nerdiag.formats.options import ReadOptions
from nerdiag.formats.tag_spelling import parse_tag

MARKER = "-DOCSTART-"
KEYED_COMMENT = re.compile(r"#\s*(newdoc id|newpar id|[\w.:-]+) =(?: (.*)|$)")
NUMBERED_CELL = re.compile(r"\d{1,9}(?::[^;]+)?(?:;\d{1,9}(?::[^;]+)?)*")
MISC_TAG = re.compile(r"(?:^|\|)(?:NER|NE|ner|name)=([^|]+)")

_SAMPLE_LINES = 300
_CONLLU = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_WORD_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")
_TOKEN_NAME = re.compile(r"(?:\w+[ _])?(?:tokens?|words?|form|text|wort)", re.IGNORECASE)
_TAG_NAME = re.compile(r"(?:\w+[ _])?(?:tags?|labels?|ner|ne|entity|bio|iob2?)", re.IGNORECASE)
_SENTENCE_NAME = re.compile(r"sent(?:ence)?[ _]?(?:#|id|idx|no|num|number)?", re.IGNORECASE)
_DOCUMENT_NAME = re.compile(r"(?:doc(?:ument)?|file)[ _]?(?:#|id|name)?", re.IGNORECASE)
_PHRASES = frozenset(
    {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "VC", "PC", "AP"}
)


@dataclass(frozen=True)
class Layout:
    """Columns count from 0. `preamble` lists the lines, from 0, that hold a title or the header."""

    separator: str
    width: int
    token: int
    tags: tuple[int, ...]
    names: tuple[str, ...] = ()
    preamble: tuple[int, ...] = ()
    numbered: bool = False
    sentence: int | None = None
    document: int | None = None

    @property
    def hipe(self) -> bool:
        return "NE-COARSE-LIT" in self.names

    @property
    def misc(self) -> int | None:
        return self.names.index("MISC") if "MISC" in self.names else None


def split_row(line: str, separator: str) -> list[str]:
    """The cells of a line, without empty ones at its end. Only commas and semicolons bring quoting."""
    if separator == " ":
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    cells = line.split(separator)
    if separator != "\t" and line.count('"') > 1 and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line.replace("\r", " ")], delimiter=separator))
    cells = [cell.replace("\t", " ").strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(head: str, options: ReadOptions) -> Layout | None:
    """The layout of a file that starts with `head`, or None if it has no tokens with tags."""
    lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    body = {
        number: line
        for number, line in enumerate(lines)
        if line.strip() and not line.startswith(MARKER) and not KEYED_COMMENT.match(line)
    }
    plain = {number: line for number, line in body.items() if line[0] != "#"} or body
    declared = next((line.split()[3:] for line in lines if line.startswith("# global.columns = ")), [])
    for separator in "\t;, ":
        if sum(separator in line for line in plain.values()) * 2 < len(plain) and separator != "\t":
            continue
        rows = {number: cells for number, line in plain.items() if (cells := split_row(line, separator))}
        if layout := _layout_of(rows, separator, tuple(declared), options):
            return layout
    return None


def _layout_of(
    rows: dict[int, list[str]], separator: str, names: tuple[str, ...], options: ReadOptions
) -> Layout | None:
    widths = Counter(len(cells) for cells in rows.values() if len(cells) > 1)
    if not widths:
        return None
    width = max(widths, key=lambda size: (widths[size], -size if separator == " " else size))
    full = [cells for cells in rows.values() if len(cells) == width]
    if widths[width] * 2 < widths.total() and not all(parse_tag(cells[-1]) for cells in full):
        return None
    if widths[width] * 2 < len(rows) and not any(_is_typed(cells[-1]) for cells in full):
        return None
    if sum(
        " " in cells[0] and bool(parse_tag(cells[0].split()[-1]))
        for cells in rows.values()
        if cells[0].strip()
    ) * 2 > len(rows):
        return None
    header = _header(rows, width, separator, full)
    if header is not None:
        names = tuple(rows[header])
        full = [cells for number, cells in rows.items() if number > header and len(cells) == width]
    columns = list(zip(*full, strict=True))
    if not columns:
        return None
    numbered = width > 2 and _counts_words(columns[0])
    if not names and numbered and width == len(_CONLLU) and separator == "\t":
        names = _CONLLU
    token = _token_column(columns, names, numbered) if options.token_column is None else options.token_column
    if not all(-width <= column < width for column in (token, *options.tag_columns)):
        return None
    token %= width
    tags = tuple(column % width for column in options.tag_columns) or _tag_columns(columns, token, names)
    if not tags:
        return None
    layout = Layout(separator, width, token, tags, names, numbered=numbered and token > 0)
    return replace(
        layout,
        preamble=_preamble(rows, header, layout),
        sentence=_named(names, _SENTENCE_NAME),
        document=_named(names, _DOCUMENT_NAME),
    )


def _header(rows: dict[int, list[str]], width: int, separator: str, full: list[list[str]]) -> int | None:
    """The line among the first few that names the columns."""
    for number, cells in list(rows.items())[:4]:
        if any(cell == "O" or _is_typed(cell) for cell in cells[1:]):
            return None
        if len(cells) < width or (len(cells) > width and separator == " "):
            continue
        if _named(cells, _TOKEN_NAME) is not None and not all(map(parse_tag, cells[1:])):
            return number
        below = [row for row in full if row is not cells]
        prefixed = [c for c in range(1, width) if any(_is_typed(row[c]) for row in below)]
        if _TAG_NAME.fullmatch(cells[-1]) or (prefixed and not any(parse_tag(cells[c]) for c in prefixed)):
            return number
    return None


def _preamble(rows: dict[int, list[str]], header: int | None, layout: Layout) -> tuple[int, ...]:
    if header is not None:
        return tuple(number for number in rows if number <= header)
    short = sum(len(cells) < layout.width for cells in rows.values())
    titles = []
    for number, cells in list(rows.items())[:3]:
        untagged_word = len(cells) == 1 and " " not in cells[0] and short > 3
        if len(cells) == layout.width or untagged_word or any(map(parse_tag, cells[1:] or cells)):
            break
        titles.append(number)
    return tuple(titles)


def _is_typed(cell: str) -> bool:
    tag = parse_tag(cell)
    return bool(tag and tag.label and len(cell) > 2)


def _named(names: Sequence[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, name in enumerate(names) if pattern.fullmatch(name)), None)


def _counts_words(cells: Sequence[str]) -> bool:
    return sum(bool(_WORD_NUMBER.fullmatch(cell)) for cell in cells) >= 0.9 * len(cells)


def _token_column(columns: list[tuple[str, ...]], names: tuple[str, ...], numbered: bool) -> int:
    named = _named(names[: len(columns)], _TOKEN_NAME)
    if named is not None:
        return named
    if numbered:
        return (
            next((c for c in range(1, len(columns) - 1) if not _counts_words(columns[c])), 1)
            if len(columns[0]) > 5
            else 1
        )
    return (
        1
        if len(columns) == 2 and "O" in columns[0] and _all_tags(columns[0]) and not _all_tags(columns[1])
        else 0
    )


def _all_tags(cells: Sequence[str]) -> bool:
    return all(map(parse_tag, set(cells)))


def _tag_columns(columns: list[tuple[str, ...]], token: int, names: tuple[str, ...]) -> tuple[int, ...]:
    if "NE-COARSE-LIT" in names:
        return tuple(
            c for c, name in enumerate(names[: len(columns)]) if name in ("NE-COARSE-LIT", "NE-NESTED")
        )
    others = range(token + 1, len(columns)) or range(token)
    if names[:1] == ("ID",):
        others = [c for c in others if c >= len(names) or names[c] not in _CONLLU[:-1]]  # type: ignore[assignment]
    kinds = {column: _kind(columns[column]) for column in others}
    found = [column for column, kind in kinds.items() if kind == "tags"]
    if found:
        return tuple(
            c
            for c, kind in kinds.items()
            if kind == "tags" or (kind == "unseen" and _may_be_annotator(c, found, columns, names))
        )
    for fallback in ("numbered", "misc", "bare", "phrases"):
        if found := [column for column, kind in kinds.items() if kind == fallback]:
            return tuple(found) if fallback == "bare" else (found[-1],)
    return ()


def _may_be_annotator(
    column: int, found: list[int], columns: list[tuple[str, ...]], names: tuple[str, ...]
) -> bool:
    """A column of `_` alone is filler, unless it stands among tag columns."""
    return (
        "?" in columns[column]
        or column > found[0]
        or all(_kind(cells) in ("tags", "unseen") for cells in columns[1:])
    )


def _kind(cells: Sequence[str]) -> str | None:
    uses = Counter(cells)
    if set(uses) <= {"?", "_"}:
        return "unseen"
    if any(MISC_TAG.search(cell) for cell in uses):
        return "misc"
    if any(":" in cell for cell in uses) and ("*" in uses or "1" in uses or len(cells) < 5):
        if all(cell in "*_" or NUMBERED_CELL.fullmatch(cell) for cell in uses):
            return "numbered"
    tags = {cell: tag for cell in uses if (tag := parse_tag(cell))}
    telling = sum(uses[cell] for cell in tags if cell not in ("?", "_", "-", "*", ""))
    strange = sum(uses[cell] for cell in uses if cell not in tags)
    typed = sum(uses[cell] for cell in tags if _is_typed(cell))
    outside = sum(
        uses[cell] for cell, tag in tags.items() if cell == "O" or (tag.mended == "O" and cell != "0")
    )
    if (
        telling
        and strange * 2 <= telling
        and (typed or outside or set(uses) & {"B", "I"})
        and strange <= max(typed, 0.02 * telling)
    ):
        labels = [tag.label for tag in tags.values() if tag.label]
        phrases = sum(label in _PHRASES for label in labels)
        return "phrases" if phrases * 2 > len(labels) else "tags"
    if outside * 4 >= outside + strange and outside and all(len(cell) < 60 for cell in uses):
        return "bare"
    return "numbered" if set(uses) <= {"*", "_"} else None
