"""Decide whether several tag columns are annotators or the nesting levels of one annotation.

Headings such as `outer` or `coder 1` decide first. Then columns are annotators if they leave different
tokens unseen, or repeat each other's spans, or have few spans under headings that look like names.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.questions import Choice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.document import Role
from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.sheets import agreed_column
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.tags import TagColumn, decode
from nerdiag.formats.conll.headers import LEVEL_NAME, NEUTRAL_NAME, NO_NAME, PERSON_NAME
from nerdiag.formats.conll.table import TokenTable, read_tables

# Levels almost never repeat a span, and even a poor annotator repeats a good part of a colleague's.
_REPEATS_AMONG_ANNOTATORS = 0.1
# Up to this share, repeats may still be slips among levels, if most other spans nest.
_REPEATS_BEYOND_DOUBT = 0.25
# With fewer spans, a lack of repeats says less than headings that look like names.
_SPANS_TO_DOUBT_NAMES = 50
# Other files of the folder are sampled until there are this many spans, or files.
_ENOUGH_SPANS = 500
_ENOUGH_FILES = 100
# Two people can agree on fewer spans than this without copying.
_SPANS_TO_TELL_A_COPY = 10
_MEANINGS = {"annotators": "one annotator each", "levels": "the nesting levels of one annotation"}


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
    meaning = reading.options.columns or _assumed_meaning(reading, table)
    reading.settle(columns=meaning)
    if meaning == "levels":
        return [Author(numbers)]
    uses = Counter(table.names.values())
    names = {
        number: f"annotator{position}" if NO_NAME.fullmatch(name) or uses[name] > 1 else name
        for position, (number, name) in enumerate(table.names.items(), 1)
    }
    if len(set(names.values())) < len(names):
        names = {number: f"annotator{position}" for position, number in enumerate(numbers, 1)}
    return _with_copies_set_aside(reading, table, names)


def _assumed_meaning(reading: Reading, table: TokenTable) -> str:
    if table.grid.layout.hipe:
        return "levels"
    if "tag columns" not in reading.shared:
        meaning, reason, sure = _weigh(reading, table)
        other = "levels" if meaning == "annotators" else "annotators"
        told = _MEANINGS[meaning]
        if not sure:
            reading.ask(
                "annotators-or-levels",
                f"{reading.source.path.name} has {len(table.columns)} columns of tags, and {reason}. "
                "What are they?",
                *(Choice(_MEANINGS[one].capitalize(), {"columns": one}) for one in (meaning, other)),
            )
        reading.shared["tag columns"] = meaning
        message = f"The tag columns were read as {told}, because {reason}."
        notice = Notice("info", "columns-assumed", message, reading.source.name)
        reading.notices.append(notice.with_remedy(f"If that is wrong, use --columns {other}.", columns=other))
    return str(reading.shared["tag columns"])


def _weigh(reading: Reading, table: TokenTable) -> tuple[str, str, bool]:
    """The likelier meaning, the reason, and whether that leaves no doubt."""
    names = [name for name in table.names.values() if not NO_NAME.fullmatch(name)]
    headed = f"they are headed {listing(names)}"
    if any(map(LEVEL_NAME.search, names)):
        return "levels", headed, True
    if sum(bool(PERSON_NAME.search(name)) for name in names) > 1:
        return "annotators", headed, True
    if _differ_in_what_they_saw(list(table.columns.values())):
        return "annotators", "they leave different tokens unseen ('?' or '_')", True
    found = _compared(table)
    for peer in [peer for peer in reading.peers if peer.name != reading.source.name][:_ENOUGH_FILES]:
        if found["spans"] >= _ENOUGH_SPANS:
            break
        try:
            found = sum(map(_compared, read_tables(Reading(peer, reading.options))), found)
        except InputError:
            continue  # Its own reading reports that.
    repeats, spans = found["repeats"], found["spans"]
    evidence = f"{repeats:,} of {count(spans, 'span')} sampled from later columns repeat an earlier column"
    if not repeats and sum(bool(column.labels) for column in table.columns.values()) == 1:
        evidence = "only one of them has any span"
    people = bool(names) and not any(map(NEUTRAL_NAME.search, names))
    if repeats > _REPEATS_AMONG_ANNOTATORS * spans:
        sure = people or repeats > _REPEATS_BEYOND_DOUBT * spans or found["nested"] * 2 <= spans
        return "annotators", evidence, sure
    if people and spans and is_untyped(table):
        return "levels", f"{headed}, which may be labels", False
    if people and spans < _SPANS_TO_DOUBT_NAMES:
        return "annotators", headed, True
    # Levels nest, or have labels of their own. Rivals give the same words another of the same labels.
    rivals = found["rivals"] * 2 > spans or (people and found["alike"] * 2 > spans)
    return "annotators" if rivals else "levels", evidence, not rivals


def is_untyped(table: TokenTable) -> bool:
    """Whether its tags are only such as B and I."""
    return all(column.labels in ([], [UNTYPED]) for column in table.columns.values())


def _differ_in_what_they_saw(columns: list[TagColumn]) -> bool:
    """A column of nothing but `_` may just be unused."""
    used = [column for column in columns if column.written != ["_"]]
    return any((column.unseen != used[0].unseen).any() for column in used[1:])


def _compared(table: TokenTable) -> Counter[str]:
    """How many spans there are after the first column, and how they stand to those of earlier columns."""
    earlier: set[TokenSpan] = set()
    found: Counter[str] = Counter()
    covered = np.zeros(len(table.opens), dtype=np.bool_)
    for position, column in enumerate(table.columns.values()):
        spans = [(first, stop, label.casefold()) for first, stop, label in decode(column).spans]
        places, labels = {span[:2] for span in earlier}, {span[2] for span in earlier}
        for span in spans[:_ENOUGH_SPANS] if position else ():
            found["spans"] += 1
            found["repeats"] += span in earlier
            found["alike"] += span[:2] in places or span[2] in labels
            found["rivals"] += span[:2] in places and span[2] in labels
            found["nested"] += span[:2] not in places and bool(covered[span[0] : span[1]].any())
        earlier.update(spans)
        covered[column.marked.token] = True
    return found


def _with_copies_set_aside(reading: Reading, table: TokenTable, names: dict[int, str]) -> list[Author]:
    originals: dict[tuple[tuple[TokenSpan, ...], bytes], int] = {}
    copies = {}
    for number, column in table.columns.items():
        spans = tuple(decode(column).spans)
        if len(spans) >= _SPANS_TO_TELL_A_COPY:
            original = originals.setdefault((spans, np.packbits(column.unseen).tobytes()), number)
            if original != number:
                copies[number] = names[original], len(spans)
    # With nobody left to compare, the likeness is the finding, and the columns stay. So do named ones.
    authors, agreed = [], agreed_column(names.values())
    left = sum(number not in copies and name != agreed for number, name in names.items())
    set_aside = left > 1 and names != table.names
    for number, name in names.items():
        if number in copies and name != agreed:
            original_name, size = copies[number]
            outcome = "It was kept out of agreement." if set_aside else "Check that it is independent work."
            message = (
                f"The column of {name} has the same {size:,} spans as that of {original_name}. {outcome}"
            )
            reading.note("warning", "copied-column", message)
        if number in copies and set_aside and name != agreed:
            authors.append(Author((number,), f"{name} (copy)", "excluded"))
        else:
            authors.append(Author((number,), name, "gold" if name == agreed else None))
    return authors
