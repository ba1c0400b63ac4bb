"""From a table of tokens and tags to documents and annotations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nerdiag.core.label_spelling import one_slip_apart, rare_enough
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints, Mask, run_starts
from nerdiag.corpus.document import Ranges
from nerdiag.corpus.span import Fragment, Rejected, Span
from nerdiag.corpus.span_columns import SpanColumns
from nerdiag.formats.common.batch import Batch, DocumentColumns, LayerColumns, TagLevel
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.rejections import unreadable
from nerdiag.formats.common.tags import TagColumn, read_column
from nerdiag.formats.conll.column_authors import Author, find_authors
from nerdiag.formats.conll.table import TokenTable, read_table

_PARTIAL = re.compile(r"Partial-(\d{1,6}):(\d{1,6})")


@dataclass(frozen=True, eq=False)
class JoinedTokens:
    """All tokens of a file, joined. `rows` gives each token's row; `bounds` each document's first token."""

    text: str
    rows: Ints
    start: Ints
    end: Ints
    opens: Mask
    bounds: Ints

    def token_at(self, rows: Ints) -> Ints:
        """The first token at or after each row."""
        if self.rows[-1] == len(self.rows) - 1:
            return np.minimum(rows, len(self.rows))
        return self.rows.searchsorted(rows)


def read(reading: Reading) -> Sequence[Record]:
    table = read_table(reading)
    text = join_tokens(reading, table) if table else None
    if table is None or text is None:
        reading.note("warning", "empty-file", "The file has no tokens.")
        return []
    documents = _documents(reading, table, text)
    work = [_work(reading, table, text, documents.tokens, author) for author in find_authors(reading, table)]
    report_rare_labels(reading, table)
    return Batch(documents, table.grid.line[text.rows[text.bounds[:-1]]], work)


def join_tokens(reading: Reading, table: TokenTable) -> JoinedTokens | None:
    grid = table.grid
    start, end = grid.cells(grid.layout.token)
    size = end - start
    rows, opens = np.flatnonzero(size), table.opens
    if len(rows) < len(grid):
        message = f"A tag with no token is not a span ({count(len(grid) - len(rows), 'row')}, first here)."
        reading.skip("tag-without-token", message, int(grid.line[np.argmin(size)]))
        start, size = start[rows], size[rows]
        opens = np.zeros(len(rows), dtype=np.bool_)
        following = rows.searchsorted(np.flatnonzero(table.opens))
        opens[following[following < len(rows)]] = True
    if not len(rows):
        return None
    # Each token comes with the separator after it, which becomes a space or a newline.
    size += 1
    joined, stop = grid.copied(start, size), np.cumsum(size)
    end, sentences = stop - 1, np.flatnonzero(opens)
    joined[end] = ord(" ")
    joined[end[sentences - 1]] = ord("\n")
    text = str(joined.data, "utf-8")
    if len(text) < len(joined):
        further_bytes = np.flatnonzero(joined >> 6 == 0b10)
        stop -= np.cumsum(np.bincount(stop.searchsorted(further_bytes), minlength=len(stop)))
        end = stop - 1
    firsts: Any = [0]
    if table.documents:
        firsts = rows.searchsorted(list(table.documents))
    elif not reading.whole_file:
        firsts = sentences
    bounds = np.append(firsts, len(rows))
    return JoinedTokens(text, rows, np.append(0, stop[:-1]), end, opens, bounds[run_starts(bounds)])


def _documents(reading: Reading, table: TokenTable, text: JoinedTokens) -> DocumentColumns:
    """Colleagues' files usually differ only in their tags, and then share their documents."""
    descriptions = _descriptions(reading, table, text)
    key = "conll", text.text, text.bounds.tobytes()
    ends, known = reading.memo.get(key, (None, None))
    if not known or (known.ids, known.meta) != descriptions or not np.array_equal(ends, text.end):
        known = DocumentColumns(*_cut(text), *descriptions)
        reading.memo[key] = text.end, known
    documents: DocumentColumns = known
    return documents


def _cut(text: JoinedTokens) -> tuple[list[str], Ranges, Ranges]:
    """The documents' texts, tokens and sentences."""
    start, end = text.start[text.bounds[:-1]], text.end[text.bounds[1:] - 1]
    texts = [text.text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)]
    shift, tokens = start.repeat(np.diff(text.bounds)), np.empty((len(text.start), 2), dtype=np.int64)
    np.subtract(text.start, shift, out=tokens[:, 0])
    np.subtract(text.end, shift, out=tokens[:, 1])
    first = np.flatnonzero(text.opens)
    sentences = np.column_stack((tokens[first, 0], tokens[np.append(first[1:], len(tokens)) - 1, 1]))
    return texts, Ranges(tokens, text.bounds), Ranges(sentences, first.searchsorted(text.bounds))


def _descriptions(
    reading: Reading, table: TokenTable, text: JoinedTokens
) -> tuple[dict[int, str], dict[int, dict[str, Any]]]:
    """The ids and the `# text =` comments of the documents that have them."""
    first_rows = text.rows[text.bounds[:-1]]
    ids = dict(
        zip(first_rows.searchsorted(list(table.documents)).tolist(), table.documents.values(), strict=True)
    )
    comments = table.grid.comments
    tokens = text.token_at(table.grid.line.searchsorted([line for line, _, _ in comments]))
    docs = text.bounds[:-1].searchsorted(tokens, "right") - 1
    meta: dict[int, dict[str, Any]] = {}
    for doc, (_, key, value) in zip(docs.tolist(), comments, strict=True):
        if key == "text":
            meta.setdefault(doc, {"sentence_texts": []})["sentence_texts"].append(value)
        elif key == "sent_id" and not table.documents and not reading.whole_file:
            ids[doc] = value
    return ids, meta


def _work(
    reading: Reading, table: TokenTable, text: JoinedTokens, tokens: Ranges, author: Author
) -> LayerColumns:
    levels = [_level(reading, table, text, tokens, number) for number in author.columns]
    columns = [table.columns[number] for number in author.columns]
    unseen = np.logical_and.reduce([column.unseen for column in columns])
    if len(columns) > 1 and not columns[0].unseen.all():
        unseen |= columns[0].unseen
    partial = {}
    if unseen.any():
        unseen, bounds = unseen[text.rows], text.bounds.tolist()
        for doc in np.flatnonzero(np.logical_or.reduceat(unseen, text.bounds[:-1])).tolist():
            partial[doc] = _runs(np.flatnonzero(~unseen[bounds[doc] : bounds[doc + 1]]) + bounds[doc], tokens)
    rejected: dict[int, list[Rejected]] = {}
    tagged = [table.columns[number] for number in author.columns if number not in table.groups]
    for token, one in unknown_tags(tagged, text):
        doc = int(text.bounds.searchsorted(token, side="right")) - 1
        rejected.setdefault(doc, []).append(one.claiming(tuple(tokens.offsets[token].tolist())))
    return LayerColumns(author.name, author.role, levels, partial, rejected)


def unknown_tags(columns: Iterable[TagColumn], text: JoinedTokens) -> Iterator[tuple[int, Rejected]]:
    """Each run of a word that is no tag, with its first token."""
    for column in columns:
        for run in column.unknown_runs():
            first, stop = text.token_at(np.array(run[:2])).tolist()
            if first < stop:
                yield first, unreadable("entity", run[2], text.text[text.start[first] : text.end[stop - 1]])


def _runs(chosen: Ints, tokens: Ranges) -> list[Fragment]:
    """The stretches of text that ascending tokens of one document make."""
    if not len(chosen):
        return []
    breaks = np.flatnonzero(np.diff(chosen) > 1)
    first, last = chosen[np.append(0, breaks + 1)], chosen[np.append(breaks, -1)]
    return list(zip(tokens.offsets[first, 0].tolist(), tokens.offsets[last, 1].tolist(), strict=True))


def _level(reading: Reading, table: TokenTable, text: JoinedTokens, tokens: Ranges, number: int) -> TagLevel:
    column = table.columns[number]
    spans: SpanColumns | list[Span]
    if number in table.groups:
        spans, first = _numbered_spans(table.groups[number], text, tokens)
    else:
        decoded = read_column(reading, column, table.grid.line)
        first, stop = text.token_at(decoded.first), text.token_at(decoded.stop)
        kept = np.flatnonzero(stop > first)
        first, last = first[kept], stop[kept] - 1
        spans = SpanColumns(*_edges(table, text, tokens, first, last), decoded.label[kept], decoded.names)
    codes = column.codes.astype(np.min_scalar_type(len(column.written)))[text.rows]
    names = np.array([tag.replace(" ", "_") or "O" for tag in column.written], dtype=object)
    return TagLevel(spans, first.searchsorted(text.bounds), codes, names)


def _numbered_spans(
    groups: list[tuple[list[int], str]], text: JoinedTokens, tokens: Ranges
) -> tuple[list[Span], Ints]:
    """The spans in order, and each one's first token."""
    spans, firsts = [], []
    for rows, label in groups:
        own = text.rows.searchsorted(rows)
        own = own[own < text.rows.searchsorted(rows, "right")]
        if len(own):
            spans.append(Span(tuple(_runs(own, tokens)), label))
            firsts.append(own[0])
    return [spans[at] for at in np.argsort(firsts, kind="stable")], np.sort(firsts)


def _edges(
    table: TokenTable, text: JoinedTokens, tokens: Ranges, first: Ints, last: Ints
) -> tuple[Ints, Ints]:
    """Where spans start and end. HIPE's `Partial-a:b` says that one covers only part of a token."""
    start, end = tokens.offsets[first, 0], tokens.offsets[last, 1]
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
    inner_end = np.minimum(end, tokens.offsets[last, 0] + parts[last, 1])
    sound = inner_start < inner_end
    return np.where(sound, inner_start, start), np.where(sound, inner_end, end)


def report_rare_labels(reading: Reading, table: TokenTable) -> None:
    """Point out a label that looks like a slip of the finger. Only the user may merge labels."""
    uses: Counter[str] = Counter()
    for column in table.columns.values():
        for tag, times in zip(column.meanings, column.uses, strict=True):
            if tag and tag.label:
                uses[tag.label] += times
    common = uses.most_common(50)
    for label in sorted(uses, key=uses.__getitem__)[:200]:
        for usual, times in common:
            if rare_enough(uses[label], times) and one_slip_apart(label, usual):
                reading.note(
                    "warning",
                    "label-typo",
                    f"The label {label} ({count(uses[label], 'tag')}) may be a typo for {usual}. "
                    f"It was kept; --map {label}={usual} merges the two.",
                )
                break
