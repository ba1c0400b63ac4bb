"""The user's own model: a table with a `token` column and one column of probabilities for each tag."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from nerdiag.analyses.tagger.labelled_text import LabelledText
from nerdiag.analyses.tagger.tags import OUTSIDE, tag_count
from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing, quote
from nerdiag.corpus.arrays import Floats, Ints
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.sheets import sheets
from nerdiag.formats.common.source import Source

_SHAPE = "The probabilities need a column `token`, a column `O` and one for each other tag, such as B-PER."
_PREFIXED = re.compile(r"([BSUIELM])[-_](.+)")
_SUM_TOLERANCE = 0.05


def read_probabilities(path: Path) -> pd.DataFrame:
    """The table in a CSV, TSV or XLSX file. The index holds line numbers, which errors cite."""
    source = Source(path)
    sheet = next(sheets(source, lambda header: {"token", "O"} <= set(header)), None)
    if sheet is None:
        raise InputError(_SHAPE, file=source.name, code="bad-probabilities")
    rows = {line: cells[: len(sheet.header)] for line, cells in sheet.rows}
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=sheet.header, dtype=object)
    table.attrs["file"] = source.name
    return table


def relabelled(table: pd.DataFrame, label: Callable[[str], str | None]) -> pd.DataFrame:
    """The table after the data's changes of labels. Merged columns add up, and a dropped label is O."""

    def tag(name: str) -> str:
        prefixed = _PREFIXED.fullmatch(name)
        old = prefixed[2] if prefixed and label(name) in (name, None) else name
        new = label(old)
        return "O" if new is None else name.removesuffix(old) + new

    tags = {name: tag(name) for name in table.columns if name not in ("token", "O") and name.strip()}
    if all(old == new for old, new in tags.items()) or table.columns.has_duplicates:
        return table
    changed = table[["token", "O"]].copy()
    for old, new in tags.items():
        parts = [table[old], changed[new]] if new in changed else [table[old]]
        changed[new] = sum(pd.to_numeric(part, errors="coerce") for part in parts)
    return changed


def row_starts(table: pd.DataFrame, corpus: Corpus) -> Ints:
    """Where the table's tokens start in the corpus's text, if they spell it. No word may join two rows."""
    words = [str(token) for token in table.get("token", ()) if token != "-DOCSTART-"]
    before = np.cumsum([0, *(len("".join(word.split())) for word in words)])
    letters = np.flatnonzero([not character.isspace() for character in corpus.text])
    starts: Ints = letters[before[before < len(letters)]]
    return starts


def given_marginals(table: pd.DataFrame, data: LabelledText) -> Floats:
    """The table's probabilities as the corpus's tokens × BIO tags.

    The table must spell the same text, but may split it into other tokens.
    """
    if not {"token", "O"} <= set(table.columns) or table.columns.has_duplicates:
        raise _error(table, _SHAPE)
    table = table[table["token"] != "-DOCSTART-"]
    names = [name for name in table.columns if name != "token" and str(name).strip()]
    columns = [_tag(table, str(name), data.labels) for name in names]
    if absent := set(data.corpus.labels) - {data.labels[label] for _, label in columns if label >= 0}:
        raise _error(table, f"No column has the probabilities of {listing(sorted(absent))}. Add them.")
    values = _numbers(table, names)
    row, splits_row = _align(table, data)
    marginals = np.zeros((data.size, tag_count(len(data.labels))))
    given = data.tags(0)[: data.size]
    for (prefix, label), chance in zip(columns, values[row].T, strict=True):
        if label < 0:
            marginals[:, OUTSIDE] += chance
            continue
        if prefix:
            begins = np.full(data.size, float(prefix in "BSU"))
        else:
            # A bare label cannot say where neighbouring entities part, so the given edges stand.
            opens = data.text.opens_sentence[: data.size] | (given == 2 * label + 1)
            begins = np.where(opens & (given != 2 * label + 2), 1.0, 1 - np.roll(chance, 1))
        begins[splits_row] = 0
        marginals[:, 2 * label + 1] += chance * begins
        marginals[:, 2 * label + 2] += chance * (1 - begins)
    return marginals


def _tag(table: pd.DataFrame, name: str, labels: tuple[str, ...]) -> tuple[str, int]:
    """A column's prefix, if it has one, and its label code, or -1 for O."""
    if name == "O":
        return "", -1
    prefixed = None if name in labels else _PREFIXED.fullmatch(name)
    prefix, label = prefixed.groups() if prefixed else ("", name)
    if label not in labels:
        known = listing(labels, 12)
        raise _error(
            table, f"The column '{name}' is not a tag of these labels: {known}. Rename or remove it."
        )
    return prefix, labels.index(label)


def _numbers(table: pd.DataFrame, names: list[str]) -> Floats:
    values = table[names].apply(pd.to_numeric, errors="coerce").to_numpy(np.float64).reshape(-1, len(names))
    total = values.sum(1, keepdims=True)
    for row in np.flatnonzero(~((values >= 0).all(1) & (abs(total[:, 0] - 1) <= _SUM_TOLERANCE)))[:1]:
        message = "These are not probabilities that add up to 1. If they are logits, apply softmax first."
        raise _error(table, message, int(row))
    scaled: Floats = values / total
    return scaled


def _align(table: pd.DataFrame, data: LabelledText) -> tuple[Ints, Ints]:
    """The row that holds each token's first character, and the tokens that begin inside their row."""
    theirs = ["".join(str(token).split()) for token in table["token"]]
    ours = ["".join(word.split()) for word in data.text.words[: data.size]]
    their_edges, our_edges = (np.cumsum([0, *map(len, words)]) for words in (theirs, ours))
    spelt, text = "".join(theirs), "".join(ours)
    if spelt != text or not theirs:
        pairs = enumerate(zip(spelt, text, strict=False))
        place = next((index for index, (a, b) in pairs if a != b), min(len(spelt), len(text)))
        row, token = (int(edges.searchsorted(place, "right")) - 1 for edges in (their_edges, our_edges))
        has = f"have {quote(theirs[row])}" if row < len(theirs) else "end"
        wants = f"has {quote(ours[token])}" if token < len(ours) else "ends"
        message = f"The probabilities {has} where the text {wants}. Give one row for each token, in order."
        raise _error(table, message, row if row < len(theirs) else None)
    rows = np.minimum(their_edges.searchsorted(our_edges[:-1], "right") - 1, len(theirs) - 1)
    return rows, np.flatnonzero(their_edges[rows] != our_edges[:-1])


def _error(table: pd.DataFrame, message: str, row: int | None = None) -> InputError:
    file = table.attrs.get("file")
    if file is None and row is not None:
        message = f"Row {table.index[row]}: {message}"
    line = int(table.index[row]) if file and row is not None else None
    return InputError(message, file=file, line=line, code="bad-probabilities")
