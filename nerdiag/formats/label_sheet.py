"""A table with one whole text and its label in each row, as CSV or in a workbook."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from nerdiag.core.wording import count
from nerdiag.corpus.attributes import Attribute, compared
from nerdiag.corpus.document import Document
from nerdiag.formats.common.contract import LABEL_TABLE, Entry, Format, Reading, Record
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.field_choice import offer_as_labels
from nerdiag.formats.common.linking import one_or_several
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.records import finish
from nerdiag.formats.common.sheets import (
    Row,
    Sheet,
    gold_name,
    has_header,
    plain_spelling,
    repeated_headings,
    require_text,
    sheets,
    usual_names,
)
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.table_drafts import RowDraft, TableDraft
from nerdiag.formats.common.typed_values import usual_headings
from nerdiag.formats.common.workbooks import WORKBOOK_SUFFIXES, is_workbook
from nerdiag.formats.span_sheet.columns import find_columns, plain_name

# Below every format that finds spans or tokens in the same table.
_RATING = 0.32
_SAMPLED_ROWS = 200
_QUESTIONS = ("sentiment", "topic", "intent", "stance", "emotion", "rating")
_NO_ANSWER = frozenset({"", "-", "–", "—", "#n/a", "nan"})
# A mention is seldom longer than this. Two characters of a script without spaces count as a word.
_MENTION_WORDS = 3
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s\u0e00-\u0eff\u3040-\u9fff]+")
_LONGEST_LABEL = 60
# Tags, the usual types of entity, and lists or offsets.
_ABOUT_SPANS = re.compile(
    r"O(?: O)*|(?:.* )?[BI][-_]\S.*|(?i:per|person|loc|location|org|gpe)|[\[{(].*|.*\d[\s,;:-]+\d.*", re.S
)
_PLACE_NAME = re.compile(r"(?i)start|begin|offset|span|position|token|mention|entit")
# Datasets have a few duplicates. In a table of spans, a text has a row for each.
_DISTINCT_TEXTS = 0.9
_LOSSES = {
    "spans": ("span", "will be left out, since the table labels whole texts"),
    "document-labels": ("annotation", "will lose document labels that have no column"),
}


def _columns(header: Sequence[str]) -> dict[str, int]:
    columns = find_columns(header)
    asked = [at for at, name in enumerate(header) if plain_name(name) in _QUESTIONS]
    return {"label": asked[0], **columns} if asked else columns


def _is_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and {"text", "label"} <= _columns(cells).keys()


def _sniff(source: Source) -> float:
    found = list(map(_labels_texts, sheets(source, _is_header))) if has_header(source, _is_header) else []
    return _RATING if found and all(found) else 0.0


def _labels_texts(sheet: Sheet) -> bool:
    """Whether nothing suggests that a row is a token or a span."""
    header, columns = sheet.header, _columns(sheet.header)
    text, label = columns["text"], columns["label"]
    rows = [cells for _, cells in islice(sheet.rows, _SAMPLED_ROWS) if cells[text].strip()]
    labels = [cell for row in rows if (cell := row[label].strip())]
    if not labels or columns.keys() & {"start", "end", "quote", "fragments"}:
        return False
    if any(map(_PLACE_NAME.search, header)) or repeated_headings(header):
        return False
    if sum(len(_WORD.findall(row[text])) > _MENTION_WORDS for row in rows) * 2 <= len(rows):
        return False
    if sum(len(one) > _LONGEST_LABEL or bool(_ABOUT_SPANS.fullmatch(one)) for one in labels) * 4 > len(
        labels
    ):
        return False
    for at in set(range(len(header))) - {text, columns.get("document"), columns.get("annotator")}:
        filled = [row for row in rows if len(row[at].strip()) > 1]
        if sum(row[at].strip() in row[text] for row in filled) * 2 > len(filled):
            return False
    works = {(_cell(row, columns, "annotator"), row[text]) for row in rows}
    ids = {(_cell(row, columns, "annotator"), _cell(row, columns, "document")) for row in rows}
    return min(len(works), len(ids if "document" in columns else works)) >= _DISTINCT_TEXTS * len(rows)


def _cell(row: Sequence[str], columns: Mapping[str, int], meaning: str) -> str:
    # pandas writes a column of whole numbers with a gap in it as 2.0.
    return re.sub(r"^(-?\d+)\.0+$", r"\1", row[columns[meaning]].strip()) if meaning in columns else ""


def _tables(reading: Reading) -> list[tuple[Sheet, dict[str, int], list[Row]]]:
    options = reading.options
    chosen = {role: options.fields.get(role) for role in ("document", "annotator", "text", "label")}
    chosen |= {"text": options.text_field or chosen["text"], "label": options.label_field or chosen["label"]}

    def columns_of(header: Sequence[str]) -> dict[str, int]:
        found = {role: at for role, at in _columns(header).items() if role in chosen and not chosen[role]}
        return found | {role: header.index(name) for role, name in chosen.items() if name and name in header}

    tables = [
        (sheet, columns_of(sheet.header), list(sheet.rows))
        for sheet in sheets(reading.source, lambda cells: {"text", "label"} <= columns_of(cells).keys())
    ]
    if not tables:
        message = "It has no columns text and label. Name them with --text-field and --label-field."
        raise reading.error("no-header", message)
    return tables


def _read(reading: Reading) -> list[Record]:
    tables = _tables(reading)
    texts = [{row[columns["text"]] for _, row in rows} for _, columns, rows in tables]
    # Sheets that share texts are one person's work each.
    by_sheet = sum(map(len, texts)) > len(set().union(*texts))
    records: dict[tuple[str, str], Record] = {}
    for sheet, columns, rows in tables:
        _add_rows(reading, records, sheet, columns, rows, sheet.name if by_sheet else None)
    several: dict[str, bool] = defaultdict(bool)
    for work in (work for record in records.values() for work in record.entries):
        for name, value in work.document_labels.items():
            several[name] |= isinstance(value, list)
    # Numbered classes are no steps of a scale.
    reading.attributes += [
        Attribute(name, "document", "multiple" if many else "single")
        for name, many in several.items()
        if name != "rating"
    ]
    return finish(reading, records.values())


def _add_rows(
    reading: Reading,
    records: dict[tuple[str, str], Record],
    sheet: Sheet,
    columns: Mapping[str, int],
    rows: Sequence[tuple[int, list[str]]],
    person: str | None,
) -> None:
    header, repeats = sheet.header, []
    name = header[columns["label"]].lower()
    usual = usual_names(reading, (_cell(row, columns, "annotator") for _, row in rows))
    others = {key: at for at, key in enumerate(header) if key and at not in columns.values()}
    others = usual_headings(reading, others)
    texts = {
        _cell(row, columns, "document"): text for _, row in rows if (text := row[columns["text"]].strip())
    }
    key = ("", "")
    for line, row in rows:
        if "".join(row[len(header) :]).strip():
            message = "This row has more cells than the header. Put quotation marks around its text."
            reading.skip("bad-record", message, line)
            continue
        document, above = _cell(row, columns, "document"), person
        person = usual[_cell(row, columns, "annotator")] or person
        text = row[columns["text"]].strip() or (texts.get(document, "") if document else "")
        # A text may be merged over the rows of several people.
        key = key if not text and not document and person != above else (document, text)
        if not key[1]:
            reading.skip("bad-record", "This row has no text.", line)
            continue
        record = records.setdefault(key, Record(Document(*key), [], line))
        record.positions += (line,)
        label = _cell(row, columns, "label")
        work = next((one for one in record.entries if one.annotator == person), None)
        if work is None:
            record.entries.append(work := Entry(annotator=person, status="skipped", line=line, place=[]))
            kept = offer_as_labels(reading, [work], {other: row[at].strip() for other, at in others.items()})
            record.document = replace(record.document, meta={**kept, **record.document.meta})
        work.place.append(line)
        if label.lower() not in _NO_ANSWER:
            label = _usual_label(reading, label, line)
            given = compared(work.document_labels.get(name))
            repeats += [line] * bool(given and label not in given)
            work.document_labels[name], work.status = one_or_several([*given, label]), "done"
    if repeats:
        message = (
            f"In {count(len(repeats), 'row')}, first here, someone labels a text again. "
            "Their labels are compared as a set."
        )
        reading.note("warning", "repeated-annotation", message, repeats[0])


def _usual_label(reading: Reading, label: str, line: int) -> str:
    """Labels are typed by hand. The first spelling in anyone's table stands for its slips."""
    usual: str = reading.memo.setdefault("typed labels", {}).setdefault(plain_spelling(label), label)
    if usual != label and reading.is_first(f"label {label}"):
        message = (
            "A label that differs from an earlier one only in case, spacing or a full stop was read as it."
        )
        reading.note("warning", "label-respelt", message, line)
    return usual


def _patch(edit: FileEdit) -> Patch:
    """Renamed labels are those of spans, so they change nothing here."""
    if not (edit.entries or edit.dropped):
        return Patch()
    reading = replace(edit.reading, notices=[])
    require_text(reading.source)
    [(sheet, columns, rows)] = _tables(reading)
    named = {line for record in edit.records for line in record.positions}
    draft, gold = TableDraft(reading.source, sheet, rows, columns, edit, named), gold_name(edit.records)
    name = sheet.header[columns["label"]].lower()
    others = {key: at for at, key in enumerate(sheet.header) if key and at not in columns.values()}
    others, lost = usual_headings(reading, others), Counter[str]()
    for one in edit.entries:
        last = draft.rows[edit.records[one.record].positions[-1]]
        own = [draft.rows[line] for line in one.entry.place] if one.entry else [draft.add(last, gold)]
        given = (one.entry and one.entry.annotation.document_labels) or {}
        wanted = dict(one.wanted.document_labels or {})
        if (labels := compared(wanted.pop(name, None))) != compared(given.get(name)):
            _set_labels(draft, own, columns["label"], labels)
        for key, value in wanted.items():
            if key in others:
                own[0].cells[others[key]] = ", ".join(compared(value))
        lost["document-labels"] += bool(wanted.keys() - others.keys())
        lost["spans"] += len(one.wanted.spans)
    return Patch(draft.texts(), losses=tallied_losses(lost, _LOSSES))


def _set_labels(draft: TableDraft, rows: list[RowDraft], column: int, labels: Sequence[str]) -> None:
    """Each label has a row. One that stays keeps its own, and its spelling."""
    missing = {plain_spelling(label): label for label in labels}
    spelt = {plain_spelling(label) for label in labels}
    said = {row: plain_spelling(_cell(row.cells, {"label": column}, "label")) for row in rows}
    for word in said.values():
        missing.pop(word, None)
    new = list(missing.values())
    for row in (row for row in rows if said[row] not in spelt):
        row.cells[column] = new.pop(0) if new else ""
        row.dropped = not row.cells[column] and (bool(labels) or row is not rows[0])
    for label in new:
        draft.add(rows[-1], rows[-1].person).cells[column] = label


def _has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    named = any(entry.annotator for record in records for entry in record.entries)
    return named and not is_workbook(reading.source)


FORMAT = Format(
    LABEL_TABLE,
    "Table of document labels",
    (".csv", ".tsv", *WORKBOOK_SUFFIXES),
    _sniff,
    _read,
    highest_rating=lambda _: _RATING,
    patch=_patch,
    has_room_for_gold=_has_room_for_gold,
)
