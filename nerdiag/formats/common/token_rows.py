"""Rows of tokens with spans over them, gathered into documents."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, compress, groupby
from typing import Any

import numpy as np

from nerdiag.core.wording import count
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Argument, Fragment, Link, Rejected, Span, merge_ranges
from nerdiag.formats.common.contract import Entry, Reading, Record
from nerdiag.formats.common.field_choice import offer_as_labels
from nerdiag.formats.common.json_input import Malformed, as_int, get_name
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.rejections import piece, rejected_spans, unreadable
from nerdiag.formats.common.tags import TagColumn, read_column
from nerdiag.formats.common.token_text import as_segments, find_words, join_words

_DOCUMENT_KEYS = ("document_id", "doc_id", "doc_key")
_TEXT_KEYS = ("text", "sentence")
_NOT_META = (*_DOCUMENT_KEYS, *_TEXT_KEYS, "id", "sent_id", "annotator")


@dataclass(slots=True)
class TokenRow:
    """One sentence of a token dataset.

    The fragments of its spans count tokens. `seen` is None if every token was annotated.

    `quotes` has the words of the spans that cover other words than they name.
    """

    line: int | None
    words: list[str]
    name: str = ""
    document: str | None = None
    annotator: str | None = None
    text: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    seen: Sequence[bool] | None = None
    quotes: dict[Span, str] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    position: int = 0
    """Among the file's rows. An entry's `place` has those of its own."""

    @classmethod
    def of(cls, line: int | None, item: Mapping[str, Any], words: list[str]) -> "TokenRow":
        return cls(
            line,
            words,
            get_name(item, "id", None) or get_name(item, "sent_id", ""),
            next((get_name(item, key) for key in _DOCUMENT_KEYS if item.get(key) is not None), None),
            get_name(item, "annotator", None),
            next((item[key] for key in _TEXT_KEYS if isinstance(item.get(key), str)), None),
            {key: value for key, value in item.items() if type(value) in (str, int) and key not in _NOT_META},
        )


def add_tags(reading: Reading, rows: list[TokenRow], tags: list[list[str]], *, sets_coverage: bool) -> None:
    """Add to each row the spans that its tags spell. All rows together decide the scheme.

    With `sets_coverage`, a token whose tag is `?` or `_` counts as unread.
    """
    column = TagColumn.of(tags)
    lengths = [len(row.words) for row in rows]
    starts = [0, *accumulate(lengths)]
    lines = np.repeat(np.array([row.line or 0 for row in rows], dtype=np.int64), lengths)
    for first, stop, label in read_column(reading, column, lines).spans:
        index = bisect_right(starts, first) - 1
        rows[index].spans.append(Span.at(first - starts[index], stop - starts[index], label))
    for first, stop, label in column.unknown_runs():
        index = bisect_right(starts, first) - 1
        words = rows[index].words[first - starts[index] : stop - starts[index]]
        rows[index].rejected.append(unreadable("entity", label, " ".join(words)))
    if sets_coverage and column.unseen.any():
        for row, start in zip(rows, starts, strict=False):
            row.seen = (~column.unseen[start : start + len(row.words)]).tolist()


def gather(reading: Reading, rows: Iterable[TokenRow]) -> list[Record]:
    """The rows as records.

    Neighbouring rows that name one document are its sentences; any other row is a document.
    """
    records: list[Record] = []
    named: dict[tuple[str, str], Record] = {}
    for _, group in groupby(rows, lambda row: (row.document or object(), row.annotator)):
        record = document_record(reading, own := list(group))
        if own[0].meta and len(own) == 1:
            offer_as_labels(reading, record.entries, own[0].meta)
        key = (record.document.id, record.document.text)
        earlier = named.get(key)
        authors = {entry.annotator for entry in earlier.entries} if earlier else set()
        if earlier and all(entry.annotator and entry.annotator not in authors for entry in record.entries):
            earlier.entries += record.entries
            earlier.positions += record.positions
        else:
            records.append(named.setdefault(key, record) if earlier is None else record)
    return records


def document_record(reading: Reading, rows: Sequence[TokenRow], raw: str | None = None) -> Record:
    """The rows as the sentences of one document. Its text is `raw` if that holds the same words."""
    found = find_words(raw, [word for row in rows for word in row.words]) if raw else None
    text, tokens = (raw, found) if raw and found else rebuilt(rows)
    sentences: list[Fragment] = []
    spans: list[Span] = []
    links: list[Link] = []
    seen: list[bool] = []
    rejected: list[Rejected] = []
    for row in rows:
        ranges = tokens[len(seen) : len(seen) + len(row.words)]
        sentences += [(ranges[0][0], ranges[-1][1])] if ranges else []
        seen += [True] * len(ranges) if row.seen is None else row.seen
        own = list(_placed(reading, row, ranges))
        spans += filter(None, own)
        rejected += row.rejected
        if row.quotes or not all(own):
            rejected += rejected_spans(text, (_raw(row, ranges, span) for span in row.spans), own)
        for link in row.links:
            if placed := link.map_spans(partial(in_characters, ranges)):
                links.append(placed)
            else:
                reading.skip(
                    "dangling-relation", f"The link '{link.label}' is outside its row's tokens.", row.line
                )
                pieces = (
                    piece(one.role, text, _raw(row, ranges, one.span), in_characters(ranges, one.span))
                    for one in link.arguments
                )
                rejected.append(Rejected(link.kind, link.label, tuple(pieces)))
    first = rows[0]
    name = first.document or first.name
    document = Document(name, text, as_segments(text, tokens), as_segments(text, sentences), first.meta)
    covered = None if all(seen) else merge_ranges(compress(tokens, seen), text)
    positions = tuple(row.position for row in rows)
    entry = Entry(
        Annotation(spans, links, covered, rejected=rejected or ()), first.annotator, place=positions
    )
    if first.line != rows[-1].line:
        lines = (row.line or 1 for row in rows if row.words)
        entry.row_lines = [(start, line) for (start, _), line in zip(sentences, lines, strict=True)]
    return Record(document, [] if covered == () else [entry], first.line, positions)


def rebuilt(rows: Sequence[TokenRow]) -> tuple[str, list[Fragment]]:
    """One line for each row: its own text where that holds its words, else the words and spaces."""
    lines: list[str] = []
    tokens: list[Fragment] = []
    shift = 0
    for row in rows:
        found = find_words(row.text, row.words) if row.text else None
        line, ranges = (row.text, found) if row.text and found else join_words(row.words)
        lines.append(line)
        tokens += [(start + shift, end + shift) for start, end in ranges]
        shift += len(line) + 1
    return "\n".join(lines), tokens


def _placed(reading: Reading, row: TokenRow, ranges: Sequence[Fragment]) -> Iterator[Span | None]:
    for span in row.spans:
        if not (placed := in_characters(ranges, span)):
            where = f"{span.label} on tokens {span.start}-{span.end}" if span.fragments else span.label
            message = f"The span {where} is empty, or outside the row's {count(len(ranges), 'token')}."
            reading.skip("offset-outside-text", message, row.line)
        yield placed


def _raw(row: TokenRow, ranges: Sequence[Fragment], span: Span) -> RawSpan:
    """A span in tokens as it is rejected: with its quote or its numbers, on the nearest token of its row."""
    if in_characters(ranges, span):
        return RawSpan(span, row.quotes.get(span))
    numbers = ";".join(f"{first}-{stop}" for first, stop in span.fragments)
    nearest = (ranges[min(max(span.start, 0), len(ranges) - 1)],) if ranges and span.fragments else ()
    return RawSpan(replace(span, fragments=nearest), f"[tokens:{numbers}]")


def in_characters(ranges: Sequence[Fragment], span: Span) -> Span | None:
    fragments = []
    for first, stop in span.fragments:
        inside = [(start, end) for start, end in ranges[first:stop] if start < end]
        if not inside or first < 0 or not first < stop <= len(ranges):
            return None
        fragments.append((inside[0][0], inside[-1][1]))
    return replace(span, fragments=tuple(fragments)) if fragments else None


def token_span(indices: Sequence[Any], label: str) -> Span:
    """A span in tokens, with one fragment for each run of indices."""
    fragments: list[tuple[int, int]] = []
    for index in sorted({as_int(value, "a token index") for value in indices}):
        start = fragments.pop()[0] if fragments and fragments[-1][1] == index else index
        fragments.append((start, index + 1))
    if not fragments:
        raise Malformed("it lists no token.")
    return Span(tuple(fragments), label)


def event_of(trigger: Span, roles: Sequence[tuple[str, Span]], entities: Sequence[Span]) -> Link:
    """The event that has its trigger's label. An argument is the entity at its place, if there is one."""
    arguments = [Argument(role, entity_at(span, entities)) for role, span in roles]
    return Link("event", trigger.label, (Argument("trigger", trigger), *arguments))


def entity_at(span: Span, entities: Sequence[Span]) -> Span:
    return next((entity for entity in entities if entity.fragments == span.fragments), span)
