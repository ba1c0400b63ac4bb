"""The text of a column file, and other tables of tokens and tags rewritten as such text."""

import ast
import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from nerdiag.core.wording import count
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.delimited import Dialect
from nerdiag.formats.common.tag_spelling import parse_tag
from nerdiag.formats.common.workbooks import Merged, Row, is_workbook, worksheets
from nerdiag.formats.conll import headers
from nerdiag.formats.conll.column_kinds import is_typed
from nerdiag.formats.conll.grid import unix_lines

# The layout is decided on as much of the file as sniffers see.
SAMPLE_CHARACTERS = 65_536
# Enough sentences to meet some entities.
_SAMPLE_ROWS = 50
# The first is only quicker, as it starts at rarer characters.
_TAG_AFTER_A_TAG = re.compile(r"""[ ,]["']*(?:O\b|[BI]-)""")
_TAGS_IN_A_CELL = re.compile(r"""[\t,;]["\[']*(?:O|[BI]-[\w.-]+)(?:['"]*, ?['"]*| )(?:O\b|[BI]-)""")
_TAB_OR_BREAK = re.compile(r"[\t\r\n]")


@dataclass(frozen=True)
class Page:
    """A file or a worksheet with a token on each line.

    Where the file has a sentence in each row, `lines` gives each token's line in it, and `columns` the
    file's column for each of the page's after the first. A text file of that kind has a `dialect`.
    """

    text: str
    sheet: str | None = None
    lines: list[int] | None = None
    columns: tuple[int, ...] = ()
    dialect: Dialect | None = None


def whole_lines(head: str) -> str:
    """The start of a file without the line at which it was cut."""
    return unix_lines(head if len(head) < SAMPLE_CHARACTERS // 4 else head[: head.rfind("\n") + 1] or head)


def pages(reading: Reading, *, only_start: bool = False) -> Iterator[Page]:
    source = reading.source
    if is_workbook(source):
        for name, rows in worksheets(source).items():
            rows = rows[: SAMPLE_CHARACTERS // 16] if only_start else rows
            text = "\n".join("\t".join(map(_cell, cells)) for _, cells in rows)
            yield _sentence_rows(reading, rows, name) or Page(text, name)
        return
    text = whole_lines(source.head) if only_start else unix_lines(source.text)
    start = text[: SAMPLE_CHARACTERS // 8]
    if _TAG_AFTER_A_TAG.search(start) and _TAGS_IN_A_CELL.search(start):
        # Among tabs, a quotation mark may be a word like any other.
        for separator, quoted in (("\t", '\t"' in start), (",", True), (";", True)):
            if separator in start and _sentence_columns(list(islice(_rows(start, separator, quoted), 99))):
                page = _sentence_rows(reading, list(_rows(text, separator, quoted)), None)
                yield replace(page, dialect=Dialect(separator, quoted)) if page else Page(text)
                return
    yield Page(text)


def _cell(cell: str) -> str:
    """A tag that is merged over several tokens opens one span."""
    if isinstance(cell, Merged) and cell.startswith("B-"):
        return f"I{cell[1:]}"
    return cell if cell.isprintable() else _TAB_OR_BREAK.sub(" ", cell)


def _rows(text: str, separator: str, quoted: bool) -> Iterator[Row]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    )
    line = 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def items_in(cell: str) -> list[str]:
    """The words of a cell, or the members of a list that Python wrote into it."""
    if cell.startswith(("['", '["')) and cell.endswith("]"):
        try:
            return [_cell(str(item)) for item in ast.literal_eval(cell)]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    return cell.split()


def _tags(cell: str) -> list[str]:
    return [tag for item in items_in(cell) for tag in item.split(",") if tag]


def _is_tagging(cell: str) -> bool:
    tags = _tags(cell)
    return len(tags) > 1 and sum(tag == "O" or is_typed(tag) for tag in tags) * 2 > len(tags)


def _sentence_columns(rows: Sequence[Row]) -> tuple[int, int, list[int]] | None:
    """The first row of sentences, the column of their words, and the columns with a tag for each word."""
    tagged = {
        at: found
        for at, (_, cells) in enumerate(rows[:_SAMPLE_ROWS])
        if (found := [column for column, cell in enumerate(cells) if _is_tagging(cell)])
    }
    fitting = [
        column
        for at, found in tagged.items()
        for column, cell in enumerate(rows[at][1])
        if column not in found
        and len(items_in(cell)) == len(_tags(rows[at][1][found[0]]))
        and not all(map(parse_tag, items_in(cell)))
    ]
    words = max(sorted(set(fitting)), key=fitting.count, default=None)
    if words is None or fitting.count(words) * 2 <= len(tagged):
        return None
    columns = sorted({column for found in tagged.values() for column in found} - {words})
    first = next(
        at
        for at, (_, cells) in enumerate(rows)
        if at in tagged or any(c < len(cells) and (cells[c] == "O" or is_typed(cells[c])) for c in columns)
    )
    filled = sum(any(cells) for _, cells in rows[first:_SAMPLE_ROWS])
    return (first, words, columns) if len(tagged) * 2 > filled else None


def _sentence_rows(reading: Reading, rows: Sequence[Row], sheet: str | None) -> Page | None:
    """A table with a sentence and its tags in each row. An empty cell of tags was not annotated."""
    if (found := _sentence_columns(rows)) is None:
        return None
    first, words, columns = found
    columns = [number - (number > 0) for number in reading.options.tag_columns] or columns
    width = max(*(len(cells) for _, cells in rows), max(columns) + 1, -min(columns))
    above = next((cells for _, cells in reversed(rows[:first]) if any(cells[1:])), [])
    names = [_cell(name).strip() for name in (*above, *[""] * width)][:width]
    kept = {
        "document": headers.named(names, headers.DOCUMENT_NAME),
        "annotator": headers.annotator_column(names),
    }
    others = {name: column for name, column in kept.items() if column not in (None, words, *columns)}
    written = ["\t".join(["sentence", *others, "token", *(names[c] or "Unnamed: 0" for c in columns)])]
    lines = []
    for line, given in rows[first:]:
        cells = [*given, *[""] * (width - len(given))]
        tokens, taggings = items_in(cells[words]), [_tags(cells[column]) for column in columns]
        for tags in taggings:
            if len(tags) != len(tokens):
                if tags:
                    message = f"This row has {count(len(tokens), 'word')} but {count(len(tags), 'tag')}."
                    reading.skip("bad-record", message, line)
                tags[:] = "?" * len(tokens)
        lead = [str(line), *(_cell(cells[column or 0]) for column in others.values())]
        own = ["\t".join((*lead, *row)) for row in zip(tokens, *taggings, strict=True) if row[0].strip()]
        written += own
        lines += [line] * len(own)
    taken = (*others.values(), words, *columns)
    return Page("\n".join(written), sheet, lines, tuple((column or 0) % width for column in taken))


def with_rows_unbroken(text: str, separator: str) -> str:
    """CSV in which no cell holds a line break. Comments stand in for the lines lost, to keep the numbers."""
    if separator not in ",;" or '"' not in text:
        return text

    def joined(cell: re.Match[str]) -> str:
        # Where nothing is quoted, the token `"` is followed by the separator.
        return cell[0] if cell[0][1] == separator else cell[0].replace("\n", "\0")

    text = re.sub(rf'"(?<![^\n{separator}]")(?:[^"]|"")*+"(?![^\n{separator}])', joined, text)
    if "\0" not in text:
        return text
    return "\n".join(
        line.replace("\0", " ") + "\n# continued =" * line.count("\0") for line in text.split("\n")
    )
