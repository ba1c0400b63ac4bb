"""From a table of tokens and tags to documents and annotations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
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
from nerdiag.formats.common.tags import TagColumn, detect_scheme, read_column
from nerdiag.formats.conll.column_authors import Author, find_authors, is_untyped
from nerdiag.formats.conll.empty_cells import resolved
from nerdiag.formats.conll.headers import is_a_name
from nerdiag.formats.conll.table import TokenTable, is_label_studio, read_tables

_PARTIAL = re.compile(r"Partial-(\d{1,6}):(\d{1,6})")
# Fewer tokens of one letter each may be just that.
_FEWEST_CHARACTERS = 8


@dataclass(frozen=True, eq=False)
class JoinedTokens:
    """All tokens of a file, joined. `rows` gives each token's row; `bounds` each document's first token."""

    text: str
    rows: Ints
    start: Ints
    end: Ints
    opens: Mask
    bounds: Ints
    lines: Ints

    def token_at(self, rows: Ints) -> Ints:
        """The first token at or after each row."""
        if self.rows[-1] == len(self.rows) - 1:
            return np.minimum(rows, len(self.rows))
        return self.rows.searchsorted(rows)


@dataclass(frozen=True, eq=False)
class Part:
    """One table of a file, as it was read. Each layer of the `batch` has its tag columns in `columns`."""

    table: TokenTable
    text: JoinedTokens
    columns: list[dict[int, TagColumn]]
    batch: Batch


def read(reading: Reading) -> Sequence[Record]:
    parts = read_parts(reading)
    if not parts:
        reading.note("warning", "empty-file", "The file has no tokens.")
        return []
    batches = [part.batch for part in parts]
    schemes = {detect_scheme(column) for part in parts for column in part.table.columns.values()}
    if len(schemes) == 1:
        reading.settle(scheme=reading.options.scheme or schemes.pop())
    if share_documents(parts):
        return replace(batches[0], work=[layer for batch in batches for layer in batch.work])
    return _gathered(batches)


def share_documents(parts: Sequence[Part]) -> bool:
    """Whether they are different people's work on the same documents. Each is then a record as it stands."""
    names = [layer.annotator for part in parts for layer in part.batch.work]
    same = all(part.batch.documents is parts[0].batch.documents for part in parts)
    return same and len(set(names)) == len(names)


def read_parts(reading: Reading) -> list[Part]:
    tables = [(table, text) for table in read_tables(reading) if (text := join_tokens(reading, table))]
    by_sheet = _sheets_are_annotators(reading, tables)
    return [
        _part(reading, table, text, table.annotator or (table.sheet if by_sheet else None))
        for table, text in tables
    ]


def _part(reading: Reading, table: TokenTable, text: JoinedTokens, name: str | None) -> Part:
    documents, lines, columns = _documents(reading, table, text), table.grid.line, []
    # The corpus keeps each token's line, which is usually the same in a colleague's file.
    if np.array_equal(
        known := reading.memo.setdefault(("conll lines", len(text.lines)), text.lines), text.lines
    ):
        text = replace(text, lines=known)
    work, with_o = [], any("O" in column.written for column in table.columns.values())
    for author in find_authors(reading, table):
        author = replace(author, name="/".join(filter(None, (name, author.name))) or None)
        # The deeper levels of nesting are often left empty.
        first = author.columns[0]
        own = _labelled_by_heading(table) if len(author.columns) > 1 else table.columns
        own = own | {first: resolved(reading, own[first], lines, author.name, with_o=with_o)}
        work.append(_work(reading, replace(table, columns=own), text, documents.tokens, author))
        columns.append({number: own[number] for number in author.columns})
    report_rare_labels(reading, table)
    if is_label_studio(table.grid) and (repeats := len(documents.texts) - len(set(documents.texts))):
        message = (
            f"Label Studio's CoNLL export stacks everyone's work without names: {repeats:,} of its "
            f"{count(len(documents.texts), 'block')} repeat a text. To compare annotators, export as JSON."
        )
        reading.note("warning", "stacked-annotators", message)
    return Part(table, text, columns, Batch(documents, text.lines[text.bounds[:-1]], work))


def has_labels_as_headings(table: TokenTable) -> bool:
    """If one annotator's columns hold only B and I, each is for the label that heads it."""
    return is_untyped(table) and all(map(is_a_name, table.names.values()))


def _labelled_by_heading(table: TokenTable) -> dict[int, TagColumn]:
    if not has_labels_as_headings(table):
        return table.columns
    return {
        number: replace(
            old,
            written=[
                f"{cell}-{table.names[number]}" if tag and tag.label else cell
                for cell, tag in zip(old.written, old.meanings, strict=True)
            ],
        )
        for number, old in table.columns.items()
    }


def _sheets_are_annotators(reading: Reading, tables: list[tuple[TokenTable, JoinedTokens]]) -> bool:
    """They are if two have mostly the same words in the same order. Otherwise they are parts of one work."""
    if len({table.sheet for table, _ in tables}) < 2 or any(table.annotator for table, _ in tables):
        return False
    words = (text.text.split() for _, text in tables)
    phrases = [{tuple(own[at : at + 3]) for at in range(max(len(own) - 2, 1))} for own in words]
    if not any(len(a & b) * 2 > min(len(a), len(b)) for a, b in combinations(phrases, 2)):
        return False
    reading.note("info", "sheets-as-annotators", "Its sheets share text, so each was read as an annotator.")
    return True


def _gathered(batches: list[Batch]) -> list[Record]:
    """The records of several tables. Different people's copies of a document become one."""
    records: list[Record] = []
    copies: dict[tuple[str, str], list[Record]] = {}
    taken: Counter[tuple[object, ...]] = Counter()
    for batch in batches:
        names = tuple(layer.annotator for layer in batch.work)
        for record in batch:
            key = record.document.id, record.document.text
            known, copy = copies.setdefault(key, []), taken[key, names]
            taken[key, names] += 1
            if copy < len(known):
                known[copy].entries += record.entries
            else:
                known.append(record)
                records.append(record)
    return records


def join_tokens(reading: Reading, table: TokenTable) -> JoinedTokens | None:
    grid = table.grid
    start, size = grid.sized_cells(grid.layout.token)
    rows, opens = np.arange(len(size)) if size.all() else np.flatnonzero(size), table.opens
    characters = False
    if len(rows) < len(grid):
        characters = len(rows) >= _FEWEST_CHARACTERS and _is_spelt_out(grid.data, start[rows], size[rows])
        tagged = np.unique(np.concatenate([column.marked.token for column in table.columns.values()]))
        if len(lost := tagged[size[tagged] == 0]) and not characters:
            message = f"A tag with no token is not a span ({count(len(lost), 'row')}, first here)."
            reading.skip("tag-without-token", message, int(grid.line[lost[0]]))
        start, size = start[rows], size[rows]
        opens = np.zeros(len(rows), dtype=np.bool_)
        following = rows.searchsorted(np.flatnonzero(table.opens))
        opens[following[following < len(rows)]] = True
    if not len(rows):
        return None
    # Each token comes with the separator after it, which becomes a space or a newline.
    size += 1
    joined, edges = grid.copied(start, size), np.zeros(len(size) + 1, dtype=np.int64)
    start, stop, sentences = edges[:-1], np.cumsum(size, out=edges[1:]), np.flatnonzero(opens)
    end = np.subtract(stop, 1, out=size)
    joined[end] = ord(" ")
    joined[end[sentences - 1]] = ord("\n")
    text = str(joined.data, "utf-8")
    if len(text) < len(joined):
        further_bytes = np.flatnonzero(joined >> 6 == 0b10)
        stop -= np.cumsum(np.bincount(stop.searchsorted(further_bytes), minlength=len(stop)))
        end = stop - 1
    if characters:
        text, start = _as_characters(text, rows, opens)
        end = start + 1
    firsts: Any = [0]
    if table.documents:
        firsts = rows.searchsorted(list(table.documents))
    elif not reading.whole_file:
        firsts = sentences
    bounds = np.append(firsts, len(rows))
    lines = grid.line if len(rows) == len(grid) else grid.line[rows]
    return JoinedTokens(text, rows, start, end, opens, bounds[run_starts(bounds)], lines)


def _is_spelt_out(data: bytes, start: Ints, size: Ints) -> bool:
    return all(len(data[at : at + own].decode()) == 1 for at, own in zip(start, size, strict=True))


def _as_characters(spaced: str, rows: Ints, opens: Mask) -> tuple[str, Ints]:
    """The text of a table with a row for each character, even for spaces, and where each other one is."""
    gaps = np.where(opens, 1, np.diff(rows, prepend=0) - 1)
    gaps[0] = 0
    start = np.cumsum(gaps + 1) - 1
    letters = np.full(start[-1] + 1, " ", dtype=object)
    letters[start[opens][1:] - 1] = "\n"
    letters[start] = list(spaced[::2])
    return "".join(letters) + "\n", start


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
    earlier = len(reading.notices)
    levels = [_level(reading, table, text, tokens, number) for number in author.columns]
    if author.name:
        reading.notices[earlier:] = [replace(one, layers=(author.name,)) for one in reading.notices[earlier:]]
    unseen = unseen_rows([table.columns[number] for number in author.columns])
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
    return LayerColumns(author.name, author.role, levels, partial, rejected, text.lines)


def unseen_rows(levels: Sequence[TagColumn]) -> Mask:
    unseen: Mask = np.logical_and.reduce([column.unseen for column in levels])
    if len(levels) > 1 and not levels[0].unseen.all():
        unseen |= levels[0].unseen
    return unseen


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
        spans, first = numbered_spans(table.groups[number], text, tokens)
    else:
        decoded = read_column(reading, column, table.grid.line)
        first, stop = text.token_at(decoded.first), text.token_at(decoded.stop)
        kept = np.flatnonzero(stop > first)
        first, last = first[kept], stop[kept] - 1
        spans = SpanColumns(*span_edges(table, text, tokens, first, last), decoded.label[kept], decoded.names)
        if number in table.ids:
            spans = table.ids[number].linked(reading, spans, text.rows[first], text.rows[last])
    codes = column.codes.astype(np.min_scalar_type(len(column.written)))
    codes = codes if len(codes) == len(text.rows) else codes[text.rows]
    names = np.array([tag.replace(" ", "_") or "O" for tag in column.written], dtype=object)
    return TagLevel(spans, first.searchsorted(text.bounds), codes, names)


def numbered_spans(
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


def span_edges(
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
