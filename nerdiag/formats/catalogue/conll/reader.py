"""From a table of tokens and tags to documents and annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import OSA

from nerdiag.base.wording import count
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.corpus.span_columns import SpanColumns, SpanRows
from nerdiag.formats.catalogue.conll.roles import Author, find_authors
from nerdiag.formats.catalogue.conll.table import Table, read_table
from nerdiag.formats.contract import Entry, Reading, Record
from nerdiag.formats.tags import TagColumn, read_column

_PARTIAL = re.compile(r"Partial-(\d{1,6}):(\d{1,6})")


@dataclass(frozen=True, eq=False)
class Text:
    """All tokens of a file, joined. `rows` gives each token's row; `bounds` each document's first token."""

    text: str
    rows: Ints
    start: Ints
    end: Ints
    opens: Mask
    bounds: Ints

    @cached_property
    def offsets(self) -> Ints:
        """(n, 2) offsets of the tokens, each within its own document."""
        shift = np.repeat(self.start[self.bounds[:-1]], np.diff(self.bounds))
        return np.column_stack((self.start - shift, self.end - shift))


def read(reading: Reading) -> Iterator[Record]:
    table = read_table(reading)
    text = join_tokens(reading, table) if table else None
    if table is None or text is None:
        reading.note("warning", "empty-file", "The file has no tokens.")
        return
    entries: list[list[Entry]] = [[] for _ in range(len(text.bounds) - 1)]
    for author in find_authors(reading, table):
        for doc, annotation in _annotations(reading, table, text, author):
            entries[doc].append(Entry(annotation, author.name, author.role))
    report_rare_labels(reading, table)
    lines = table.grid.line[text.rows[text.bounds[:-1]]].tolist()
    yield from map(Record, documents_of(reading, table, text), entries, lines)


def join_tokens(reading: Reading, table: Table) -> Text | None:
    grid = table.grid
    start, end = grid.cells(grid.layout.token)
    rows = np.flatnonzero(end > start)
    if len(rows) < len(grid):
        message = f"A tag with no token is not a span ({count(len(grid) - len(rows), 'row')}, first here)."
        reading.skip("tag-without-token", message, int(grid.line[np.argmax(end == start)]))
        start, end = start[rows], end[rows]
    if not len(rows):
        return None
    opens = np.zeros(len(rows) + 1, dtype=np.bool_)
    opens[rows.searchsorted(np.flatnonzero(table.opens))] = True
    size = end - start + 1
    stop = np.cumsum(size)
    steps = np.ones(stop[-1], dtype=np.int32 if len(grid.data) < 2**31 else np.int64)
    steps[stop - size] = start - np.append(0, end[:-1])
    joined = np.frombuffer(grid.data, np.uint8)[np.cumsum(steps, out=steps)]
    joined[stop - 1] = np.where(opens[1:], ord("\n"), ord(" "))
    text = joined.tobytes().decode()
    if len(text) < len(joined):
        stop = stop - np.flatnonzero(joined >> 6 == 0b10).searchsorted(stop)
    firsts: Any = [0]
    if table.documents:
        firsts = rows.searchsorted(list(table.documents))
    elif not reading.whole_file:
        firsts = np.flatnonzero(opens)
    bounds = np.unique(np.append(firsts, len(rows)))
    return Text(text, rows, np.append(0, stop[:-1]), stop - 1, opens[:-1], bounds)


def documents_of(reading: Reading, table: Table, text: Text) -> list[Document]:
    """Colleagues' files usually differ only in their tags, and then share their documents."""
    descriptions = _descriptions(reading, table, text)
    key = "conll", text.text, text.bounds.tobytes()
    ends, described, documents = reading.memo.get(key, (None, None, []))
    if described != descriptions or not np.array_equal(ends, text.end):
        documents = list(_new_documents(text, *descriptions))
        reading.memo[key] = text.end, descriptions, documents
    return list(documents)


def _new_documents(text: Text, ids: dict[int, str], meta: dict[int, dict[str, Any]]) -> Iterator[Document]:
    offsets, bounds = text.offsets, text.bounds
    first = np.flatnonzero(text.opens)
    sentences = np.column_stack((offsets[first, 0], offsets[np.append(first[1:], len(offsets)) - 1, 1]))
    for doc, (tokens, rows, start, end) in enumerate(
        zip(
            pairwise(bounds.tolist()),
            pairwise(first.searchsorted(bounds).tolist()),
            text.start[bounds[:-1]].tolist(),
            text.end[bounds[1:] - 1].tolist(),
            strict=True,
        )
    ):
        words = text.text[start:end]
        yield Document(
            ids.get(doc, ""), words, offsets[slice(*tokens)], sentences[slice(*rows)], meta.get(doc, {})
        )


def _descriptions(
    reading: Reading, table: Table, text: Text
) -> tuple[dict[int, str], dict[int, dict[str, Any]]]:
    """The ids and the `# text =` comments of the documents that have them."""
    first_rows = text.rows[text.bounds[:-1]]
    ids = dict(
        zip(first_rows.searchsorted(list(table.documents)).tolist(), table.documents.values(), strict=True)
    )
    comments = table.grid.comments
    rows = table.grid.line.searchsorted([line for line, _, _ in comments])
    meta: dict[int, dict[str, Any]] = {}
    for doc, (_, key, value) in zip(
        (first_rows.searchsorted(rows, "right") - 1).tolist(), comments, strict=True
    ):
        if key == "text":
            meta.setdefault(doc, {"sentence_texts": []})["sentence_texts"].append(value)
        elif key == "sent_id" and not table.documents and not reading.whole_file:
            ids[doc] = value
    return ids, meta


def _annotations(
    reading: Reading, table: Table, text: Text, author: Author
) -> Iterator[tuple[int, Annotation]]:
    columns = [table.columns[number] for number in author.columns]
    levels = [_spans(reading, table, text, number) for number in author.columns]
    written = list(zip(*(_as_written(column, text) for column in columns), strict=True))
    seen = ~np.logical_and.reduce([column.unseen for column in columns])[text.rows]
    if len(columns) > 1 and not columns[0].unseen.all():
        seen &= ~columns[0].unseen[text.rows]
    bounds = text.bounds.tolist()
    seen_count = np.add.reduceat(seen, text.bounds[:-1], dtype=np.int64)
    partial = set(np.flatnonzero(seen_count < np.diff(text.bounds)).tolist())
    for doc in np.flatnonzero(seen_count).tolist():
        spans = levels[0][doc] if len(levels) == 1 else [span for level in levels for span in level[doc]]
        covered = None
        if doc in partial:
            covered = _runs(np.flatnonzero(seen[bounds[doc] : bounds[doc + 1]]) + bounds[doc], text)
        yield doc, Annotation(spans, (), covered, {"tags": list(written[doc])})


def _as_written(column: TagColumn, text: Text) -> list[str]:
    """Each document's tags, joined by spaces."""
    names = [tag.replace(" ", "_") or "O" for tag in column.written]
    codes = column.codes[text.rows]
    joined = " ".join(np.array(names, dtype=object)[codes].tolist())
    sizes = np.add.reduceat(np.array([len(name) + 1 for name in names])[codes], text.bounds[:-1])
    return [joined[start : stop - 1] for start, stop in pairwise([0, *np.cumsum(sizes).tolist()])]


def _runs(tokens: Ints, text: Text) -> list[Fragment]:
    """The stretches of text that ascending tokens of one document make."""
    breaks = np.flatnonzero(np.diff(tokens) > 1)
    first, last = tokens[np.append(0, breaks + 1)], tokens[np.append(breaks, -1)]
    return list(zip(text.offsets[first, 0].tolist(), text.offsets[last, 1].tolist(), strict=True))


def _spans(reading: Reading, table: Table, text: Text, number: int) -> list[Sequence[Span]]:
    """Each document's spans in one column, in order."""
    if number in table.groups:
        return _numbered_spans(table.groups[number], text)
    decoded = read_column(reading, table.columns[number], table.grid.line)
    first, stop = text.rows.searchsorted(decoded.first), text.rows.searchsorted(decoded.stop)
    kept = np.flatnonzero(stop > first)
    first, last = first[kept], stop[kept] - 1
    start, end = _edges(table, text, first, last)
    columns = SpanColumns(start, end, decoded.label[kept], decoded.names)
    return [SpanRows(columns, a, b) for a, b in pairwise(first.searchsorted(text.bounds).tolist())]


def _numbered_spans(groups: list[tuple[list[int], str]], text: Text) -> list[Sequence[Span]]:
    spans, firsts = [], []
    for rows, label in groups:
        tokens = text.rows.searchsorted(rows)
        tokens = tokens[tokens < text.rows.searchsorted(rows, "right")]
        if len(tokens):
            spans.append(Span(tuple(_runs(tokens, text)), label))
            firsts.append(tokens[0])
    order = np.argsort(firsts, kind="stable")
    bounds = np.sort(firsts).searchsorted(text.bounds).tolist()
    return [[spans[at] for at in order[first:stop]] for first, stop in pairwise(bounds)]


def _edges(table: Table, text: Text, first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Where spans start and end. HIPE's `Partial-a:b` says that one covers only part of a token."""
    start, end = text.offsets[first, 0], text.offsets[last, 1]
    layout = table.grid.layout
    if not layout.hipe or layout.misc is None:
        return start, end
    codes, flags = table.grid.values(layout.misc)
    parts = np.array(
        [
            [int(n) for n in found.groups()] if (found := _PARTIAL.search(flag)) else [0, 2**31]
            for flag in flags
        ]
    )
    parts = parts[codes[text.rows]]
    inner_start = start + parts[first, 0]
    inner_end = np.minimum(end, text.offsets[last, 0] + parts[last, 1])
    sound = inner_start < inner_end
    return np.where(sound, inner_start, start), np.where(sound, inner_end, end)


def report_rare_labels(reading: Reading, table: Table) -> None:
    """Point out a label that looks like a slip of the finger. Only the user may merge labels."""
    uses: Counter[str] = Counter()
    for column in table.columns.values():
        for tag, times in zip(column.meanings, column.uses, strict=True):
            if tag and tag.label:
                uses[tag.label] += times
    common = uses.most_common(50)
    for label in [label for label, times in uses.items() if times <= 3 and len(label) > 3][:200]:
        for usual, times in common:
            if (
                times >= 3 * uses[label]
                and OSA.distance(label, usual, score_cutoff=1) == 1
                and not label[-1].isdigit()
            ):
                reading.note(
                    "warning",
                    "label-typo",
                    f"The label {label} ({count(uses[label], 'tag')}) may be a typo for {usual}. "
                    f"It was kept; --map {label}={usual} merges the two.",
                )
                break
