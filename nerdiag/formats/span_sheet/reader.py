"""Reading a span table."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from nerdiag.core.wording import count, quote
from nerdiag.corpus.document import ROLES, Document
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.bookkeeping import declare_bookkeeping
from nerdiag.formats.common.contract import Entry, Reading, Record
from nerdiag.formats.common.json_input import Malformed, as_int, guarded
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.offsets.evidence import odd_edges
from nerdiag.formats.common.quote_lists import listed_labels, listed_quotes
from nerdiag.formats.common.records import finish
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.rounds import ROUND_NAME, in_chosen_rounds
from nerdiag.formats.common.sheets import sheets
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.texts import document_for, find_text
from nerdiag.formats.span_sheet.columns import find_columns, is_header
from nerdiag.formats.span_sheet.rows import Row, has_tags, is_tag, read_table
from nerdiag.formats.span_sheet.token_offsets import count_in_characters

_GROUPED_DIGITS = re.compile(r"[1-9][0-9]{0,2}(?:[,.' \u00a0\u202f’](?!000$)[0-9]{3})+|[1-9][0-9]{0,2},000")
# What editors and spreadsheets change as a text is typed or pasted. Each keeps the offsets.
_PLAIN = str.maketrans("\u00a0\u202f\u2009\t\n‘’‚“”„–—", "     '''\"\"\"--")


@dataclass
class _Document:
    name: str
    text: str
    rows: list[Row] = field(default_factory=list)
    lines: tuple[int, ...] = ()


def read(reading: Reading) -> list[Record]:
    found = [(sheet, read_table(reading, sheet).rows) for sheet in sheets(reading.source, is_header)]
    tables = [(sheet.name, rows) for sheet, rows in found if rows or "label" in find_columns(sheet.header)]
    if not tables:
        raise reading.error(
            "no-header",
            "No header row was found. A span table needs the columns start, end and label.",
        )
    if len(tables) > 1:
        _name_by_sheet(reading, tables)
    documents = _documents(reading, [row for _, rows in tables for row in rows])
    _keep_chosen_rounds(reading, documents)
    some_text = any(document.text for document in documents)
    is_tagged = has_tags(row for _, rows in tables for row in rows)
    records, with_text = [], []
    for document in documents:
        with guarded(reading, document.rows[0].line):
            records.append(_record(reading, document, needs_text=some_text, is_tagged=is_tagged))
            with_text += records[-1:] * bool(document.text)
    declare_bookkeeping(reading, records, _shared_columns(tables))
    return finish(count_in_characters(reading, with_text), records)


def _shared_columns(tables: list[tuple[str | None, list[Row]]]) -> set[str]:
    """Where one row speaks for several people, its other cells are nobody's own answer."""
    return {
        name
        for _, rows in tables
        for row, after in pairwise(rows)
        if row.line == after.line and row["annotator"] != after["annotator"]
        for name in (*row.others, "role", "score")
    }


def _name_by_sheet(reading: Reading, tables: list[tuple[str | None, list[Row]]]) -> None:
    """Sheets that name no annotator and share documents are one person's work each."""
    if any(row["annotator"] for _, rows in tables for row in rows):
        return
    held = [{row["document"] or _plain(row["text"]) for row in rows} - {""} for _, rows in tables]
    if nameless := not any(held):
        held = [{f"{row['start']} {row['end']} {row['quote']}" for row in rows} for _, rows in tables]
    if sum(map(len, held)) == len(set().union(*held)):
        for name, rows in tables if nameless else ():
            rows[:] = [replace(row, cells=row.cells | {"document": name or ""}) for row in rows]
        return
    reading.note(
        "info", "sheets-as-annotators", "Its sheets share documents, so each was read as an annotator."
    )
    for name, rows in tables:
        for row in rows:
            row.cells["annotator"] = name or ""


def _documents(reading: Reading, rows: list[Row]) -> list[_Document]:
    """An id or text may stand on every row or only once. A row with neither continues the one above."""
    texts = {row["document"]: row["text"] for row in reversed(rows) if row["text"]}
    documents: dict[tuple[str, str], _Document] = {}
    named: set[str] = set()
    name = ""
    for row in rows:
        if row["document"] or row["text"]:
            name = row["document"]
        texts[name] = row["text"] or texts.get(name, "")
        key = (name, _plain(texts[name]))
        if name and key not in documents and name in named:
            message = f"Document '{name}' has another text here than above, so it was read as two documents."
            reading.note("warning", "differing-text", message, row.line)
        named.add(name)
        documents.setdefault(key, _Document(name, texts[name])).rows.append(row)
    for document in documents.values():
        document.lines = tuple(dict.fromkeys(row.line for row in document.rows))
    return list(documents.values())


def _keep_chosen_rounds(reading: Reading, documents: list[_Document]) -> None:
    headings = {name: None for document in documents for row in document.rows for name in row.others}
    if column := next(filter(ROUND_NAME.fullmatch, headings), None):
        rows = [
            ((at, row["annotator"]), row.others.get(column, "").strip())
            for at, document in enumerate(documents)
            for row in document.rows
        ]
        kept = iter(in_chosen_rounds(reading, rows))
        for document in documents:
            document.rows = [row for row in document.rows if next(kept)]


def _plain(text: str) -> str:
    return text.translate(_PLAIN).rstrip()


def _record(reading: Reading, document: _Document, *, needs_text: bool, is_tagged: bool) -> Record:
    """With `needs_text`, other rows have a text, so that one without may be a total or a remark."""
    name, rows = document.name, document.rows
    text = document.text
    if not text and (needs_text or any(row["quote"] and not row["start"] for row in rows)):
        quoted = [RawSpan(Span((), ""), row["quote"]) for row in rows if row["quote"]]
        text = find_text(reading, [name or reading.source.stem], quoted) or ""
        if not text and any(not row.is_empty or not row["annotator"] for row in rows):
            raise Malformed(f"no row gives the text of document '{name}'.")
    works: dict[str, Entry] = {}
    rows_of: dict[str, list[tuple[Row, int | None]]] = defaultdict(list)
    quotes: Counter[tuple[str, str, str]] = Counter()
    named = any(row["annotator"] for row in rows)
    joined = _with_tags_joined(rows) if is_tagged else rows
    for row in (one for own in joined for one in _with_one_quote_each(own, text)):
        with guarded(reading, row.line, "span"):
            if "annotator" in row.cells and not row["annotator"]:
                if row.is_empty:
                    continue
                if named:
                    raise Malformed("its annotator is empty.")
            role = next((role for role in ROLES if role == row["role"]), None)
            work = works.setdefault(row["annotator"], Entry(annotator=row["annotator"] or None, role=role))
            work.line = work.line or row.line
            work.document_labels |= _listed(row, "document_labels")
            rows_of[row["annotator"]].append((row, None))
            if not row.is_empty:
                with rejecting(reading, row.line, "span", {**row.cells, "text": row["quote"]}, work.rejected):
                    work.add(_span(reading, text, row, quotes))
                    rows_of[row["annotator"]][-1] = row, len(work.raws) - 1
    for annotator, place in rows_of.items():
        # Each row, with the position of its raw span if it has one.
        works[annotator].place, own = place, [row for row, _ in place]
        # A row without a span may be there only to give the text.
        works[annotator].columns = {
            key: [row.others.get(key) for row in own if key in row.others or not row.is_empty]
            for key in {key: None for row in own for key in row.others}
        }
    raws = [raw for work in works.values() for raw in work.raws]
    found = Document(name, text) if text or needs_text else document_for(reading, name, raws)
    return Record(found, list(works.values()), rows[0].line, document.lines)


def _with_one_quote_each(row: Row, text: str) -> list[Row]:
    """Without offsets, a cell may list several quotes, with one label for all or one for each."""
    quotes = [] if row["start"] or row["fragments"] else listed_quotes(row["quote"], text)
    if not quotes or quotes == [(row["quote"].strip(), None)]:
        return [row]
    labels = listed_labels(row["label"])
    labels = labels if len(labels) == len(quotes) else [row["label"]] * len(quotes)
    return [
        replace(row, cells=row.cells | {"quote": words, "label": label or own or ""})
        for (words, own), label in zip(quotes, labels, strict=True)
    ]


def _with_tags_joined(rows: list[Row]) -> list[Row]:
    """Where each row is a token with B- or I-, a row for each span."""
    if not all(row.is_empty or is_tag(row) for row in rows):
        return rows
    joined: list[Row] = []
    latest: dict[str, Row] = {}
    for row in rows:
        prefix, label, last = row["label"][:2], row["label"][2:], latest.pop(row["annotator"], None)
        if prefix == "I-" and last and last["label"] == label and _follows(row, last):
            last.cells |= {"end": row["end"], "quote": f"{last['quote']} {row['quote']}".strip()}
            last.more += (row.line,)
        else:
            cells = {"label": label} if label else dict.fromkeys(("label", "start", "end", "quote"), "")
            joined.append(last := replace(row, cells=row.cells | cells))
        latest[row["annotator"]] = last
    return joined


def _follows(row: Row, last: Row) -> bool:
    """At most a space lies between them, or also the last character where ends are inclusive."""
    start, end = row["start"], last["end"]
    return start.isdecimal() and end.isdecimal() and 0 <= int(start) - int(end) <= 2


def _span(reading: Reading, text: str, row: Row, quotes: Counter[tuple[str, str, str]]) -> RawSpan:
    if row["fragments"]:
        pairs = [piece.split("-") for piece in row["fragments"].split(";")]
        fragments = tuple((_offset(start, "fragments"), _offset(end, "fragments")) for start, end in pairs)
    elif row["start"] or row["end"] or not row["quote"].strip():
        fragments = ((_offset(row["start"], "start"), _offset(row["end"], "end")),)
    else:
        fragments = (_search(reading, text, row, quotes),)
    if not row["label"]:
        reading.note(
            "warning", "unlabelled-span", f"This span has no label, and was given {UNTYPED}.", row.line
        )
    attributes: dict[str, Any] = {**row.others, **_listed(row, "attributes")}
    if row["note"]:
        attributes["note"] = row["note"]
    if row["role"] and row["role"] not in ROLES:
        attributes["role"] = row["role"]
    score = None
    if re.fullmatch(r"-?[0-9]{1,18}([.,][0-9]+)?(e-[0-9]+)?", row["score"], re.IGNORECASE):
        score = float(row["score"].replace(",", "."))
    elif row["score"]:
        attributes["score"] = row["score"]
    span = Span(fragments, row["label"] or UNTYPED, None, score, attributes or None)
    return RawSpan(span, row["quote"] or None, row.line)


def _offset(cell: str, name: str) -> int:
    if cell.startswith("="):
        raise Malformed(f"'{name}' is a formula, and formulas are not calculated. Paste its value instead.")
    plain = re.sub("[^0-9]", "", cell) if _GROUPED_DIGITS.fullmatch(cell) else cell.replace(",", ".")
    try:
        return as_int(float(plain.removeprefix("'")), name)
    except (Malformed, ValueError):
        raise Malformed(f"'{name}' should be a whole number, but is '{cell[:20]}'.") from None


def _listed(row: Row, column: str) -> dict[str, Any]:
    """A cell that holds a JSON object, or else one value under the column's name."""
    if not (cell := row[column]):
        return {}
    try:
        value = json.loads(cell, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {column: cell}


def occurrences(words: str, text: str) -> list[Fragment]:
    """Those that cut no word, if there are any."""
    places = [match.span() for match in re.finditer(re.escape(words), text)]
    return [place for place in places if not odd_edges(text, *place)] or places


def _search(reading: Reading, text: str, row: Row, quotes: Counter[tuple[str, str, str]]) -> Fragment:
    """Without offsets, a person's k-th row with some words means their k-th place in the text."""
    words = row["quote"].strip()
    if not (places := occurrences(words, text)):
        raise Malformed(f"it has no offsets, and {quote(words)} is not in its text.")
    key = (row["annotator"], words, row["label"])
    chosen = places[min(quotes[key], len(places) - 1)]
    quotes[key] += 1
    if len(places) > 1:
        message = f"{quote(words)} occurs {count(len(places), 'time')} and the row has no offsets."
        reading.note("warning", "ambiguous-quote", f"{message} The one at {chosen[0]} was taken.", row.line)
    return chosen
