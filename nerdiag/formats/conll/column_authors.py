"""Decide whether several tag columns are annotators or the nesting levels of one annotation."""

import re
from dataclasses import dataclass

import numpy as np

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.document import Role
from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.tags import TagColumn, decode
from nerdiag.formats.conll.table import TokenTable, read_table

_LEVEL_NAME = re.compile(r"level|layer|inner|outer|nested|coarse|fine|depth", re.IGNORECASE)
_NEUTRAL_NAME = re.compile(r"(?:^|[\W_])(?:ner?|tags?|labels?|entity|bio|iob|col|column)(?:$|[\W_\d])", re.I)
# Levels almost never repeat a span, and even a poor annotator repeats a good part of a colleague's.
_REPEATS_AMONG_ANNOTATORS = 0.1
# Other files of the folder are sampled until there are this many spans, or files.
_ENOUGH_SPANS = 500
_ENOUGH_FILES = 100
# Two people can agree on fewer spans than this without copying.
_SPANS_TO_TELL_A_COPY = 10


@dataclass(frozen=True)
class Author:
    """An annotator, and the tag columns that hold their work."""

    columns: tuple[int, ...]
    name: str | None = None
    role: Role | None = None


def find_authors(reading: Reading, table: TokenTable) -> list[Author]:
    numbers = tuple(table.columns)
    if len(numbers) == 1:
        return [Author(numbers)]
    if (reading.options.columns or _assumed_meaning(reading, table)) == "levels":
        return [Author(numbers)]
    header = table.grid.layout.names
    names = [header[number] if number < len(header) else "" for number in numbers]
    if not all(names) or len(set(names)) < len(names):
        names = [f"annotator{position}" for position in range(1, len(numbers) + 1)]
    if blank := [
        name for name, column in zip(names, table.columns.values(), strict=True) if "" in column.written
    ]:
        message = f"Empty cells of {listing(blank)} were read as O. Put ? where someone did not see a token."
        reading.note("warning", "missing-tag", message)
    return _with_copies_set_aside(reading, table, dict(zip(numbers, names, strict=True)))


def _assumed_meaning(reading: Reading, table: TokenTable) -> str:
    if table.grid.layout.hipe:
        return "levels"
    if "tag columns" not in reading.shared:
        meaning, reason = _weigh(reading, table)
        other = "levels" if meaning == "annotators" else "annotators"
        told = "one annotator each" if meaning == "annotators" else "the nesting levels of one annotation"
        reading.shared["tag columns"] = meaning
        message = f"The tag columns were read as {told}, because {reason}."
        notice = Notice("info", "columns-assumed", message, reading.source.name)
        reading.notices.append(notice.with_remedy(f"If that is wrong, use --columns {other}.", columns=other))
    return str(reading.shared["tag columns"])


def _weigh(reading: Reading, table: TokenTable) -> tuple[str, str]:
    header = table.grid.layout.names
    names = [header[number] for number in table.columns if number < len(header)]
    if any(_LEVEL_NAME.search(name) for name in names):
        return "levels", f"they are headed {listing(names)}"
    if _differ_in_what_they_saw(list(table.columns.values())):
        return "annotators", "they leave different tokens unseen ('?' or '_')"
    repeats, spans = _repeats(table)
    for peer in [peer for peer in reading.peers if peer.name != reading.source.name][:_ENOUGH_FILES]:
        if spans >= _ENOUGH_SPANS:
            break
        try:
            other = read_table(Reading(peer, reading.options))
        except InputError:
            continue  # Its own reading reports that.
        if other:
            repeats, spans = (a + b for a, b in zip((repeats, spans), _repeats(other), strict=True))
    evidence = f"{repeats:,} of {count(spans, 'span')} sampled from later columns repeat an earlier column"
    if repeats > _REPEATS_AMONG_ANNOTATORS * spans:
        return "annotators", evidence
    if names and spans < 50 and not any(_NEUTRAL_NAME.search(name) or ":" in name for name in names):
        return "annotators", f"they are headed {listing(names)}"
    return "levels", evidence


def _differ_in_what_they_saw(columns: list[TagColumn]) -> bool:
    """A column of nothing but `_` may just be unused."""
    used = [column for column in columns if column.written != ["_"]]
    return any((column.unseen != used[0].unseen).any() for column in used[1:])


def _repeats(table: TokenTable) -> tuple[int, int]:
    """How many spans after the first column repeat one in an earlier column, and how many there are."""
    earlier: set[TokenSpan] = set()
    repeats = total = 0
    for position, column in enumerate(table.columns.values()):
        spans = decode(column).spans
        if position:
            repeats += len(earlier.intersection(spans))
            total += len(spans)
        earlier.update(spans)
    return repeats, total


def _with_copies_set_aside(reading: Reading, table: TokenTable, names: dict[int, str]) -> list[Author]:
    originals: dict[tuple[tuple[TokenSpan, ...], bytes], int] = {}
    copies = {}
    for number, column in table.columns.items():
        spans = tuple(decode(column).spans)
        if len(spans) >= _SPANS_TO_TELL_A_COPY:
            original = originals.setdefault((spans, np.packbits(column.unseen).tobytes()), number)
            if original != number:
                copies[number] = names[original], len(spans)
    # With nobody left to compare, the likeness is the finding, and the columns stay.
    set_aside = len(names) - len(copies) > 1
    authors = []
    for number, name in names.items():
        if number in copies:
            original_name, size = copies[number]
            outcome = "It was kept out of agreement." if set_aside else "Check that it is independent work."
            message = (
                f"The column of {name} has the same {size:,} spans as that of {original_name}. {outcome}"
            )
            reading.note("warning", "copied-column", message)
        if number in copies and set_aside:
            authors.append(Author((number,), f"{name} (copy)", "excluded"))
        else:
            authors.append(Author((number,), name))
    return authors
