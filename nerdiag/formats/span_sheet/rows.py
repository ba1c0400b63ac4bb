"""The rows of a span table, each with one label and its annotator."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from nerdiag.core.messages import Message
from nerdiag.core.questions import Choice
from nerdiag.core.wording import listing, name_listing
from nerdiag.corpus.conversions import SPAN_COLUMNS
from nerdiag.corpus.document import ROLES
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.parallel_cells import one_span_each
from nerdiag.formats.common.rounds import ROUND_NAME
from nerdiag.formats.common.sheets import Sheet, agreed_column, plain_spelling, usual_names
from nerdiag.formats.common.typed_values import respelt, usual_headings
from nerdiag.formats.span_sheet.columns import BLANKS, find_columns, label_columns, restored
from nerdiag.formats.span_sheet.shared_rows import TICKS, listed_names, tick_columns

# A few slips do not turn a table of tags into one of labels.
_TAGGED_SHARE = 0.9
_VERBATIM = ("text", "quote")
_FIELD_ROLES = ("document", "annotator", "start", "end", "label", "quote", "text")
# Without offsets, the same words may be two places of one text.
_LISTED_ONCE = 0.9
_LABEL_WORD = re.compile(
    r"(?i)(?:^|[\W_]+)(?:entity[\W_]?)?(?:labels?|tags?|type|category)(?:[\W_]+|$|(?=\d))"
)
_NOT_A_PERSON = re.compile(
    r"(?i)[\d.]*|sub|alt\w*|second\w*|old|new|orig\w*|correct\w*|pred\w*|parent|Unnamed.*"
)


@dataclass(slots=True)
class Row:
    """`cells` by their meaning; `others` are the remaining columns, by name.

    Of a line that several share, it has only the `column` with its label or tick. If it joins the rows of
    tokens, it has `more` lines.
    """

    line: int
    cells: dict[str, str]
    others: dict[str, str]
    column: int | None = None
    more: tuple[int, ...] = ()

    def __getitem__(self, meaning: str) -> str:
        return self.cells.get(meaning, "")

    @property
    def is_empty(self) -> bool:
        """Whether it names no span."""
        blank = all(self[key].strip().lower() in BLANKS for key in ("start", "end", "quote"))
        return blank and self["label"].lower() in (*BLANKS, "o")


@dataclass(frozen=True)
class Table:
    """A sheet's rows, and the columns that they came from: by meaning, and the `others` by name.

    It is `ours` if nerdiag wrote it. `row_ids` is a column that only numbers the rows. Where rows are shared,
    `shares` says how: by columns of labels, one `levels` or `annotators` each; by `ticks`; or by `names`.
    """

    rows: list[Row]
    columns: dict[str, int] = field(default_factory=dict)
    others: dict[str, int] = field(default_factory=dict)
    labels: Sequence[int] = ()
    ours: bool = False
    row_ids: int | None = None
    shares: str | None = None


def settle_fields(reading: Reading, **fields: str) -> None:
    reading.settle(fields={**reading.options.fields, **reading.settled.get("fields", {}), **fields})


def is_tag(row: Row) -> bool:
    return row["label"] == "O" or row["label"][:2] in ("B-", "I-")


def has_tags(rows: Iterable[Row]) -> bool:
    """Whether a table's rows are tagged tokens. `B-2` beside `A-1`, or beside `B-1` alone, is a label."""
    filled = [row for row in rows if not row.is_empty]
    tags = [row["label"] for row in filled if is_tag(row)]
    if any(tag[0] != "B" for tag in tags):
        return len(tags) >= _TAGGED_SHARE * len(filled)
    return len(tags) == len(filled) and not all(tag[2:].isdecimal() for tag in tags)


def read_table(reading: Reading, sheet: Sheet) -> Table:
    header, options = sheet.header, reading.options
    columns, chosen = _columns(reading, header)
    ours = set(SPAN_COLUMNS) <= set(header)
    table = []
    for line, cells in sheet.rows:
        if sheet.name is None and "".join(cells[len(header) :]).strip():
            message = (
                "This row has more cells than the header. Put quotation marks around text with a separator."
            )
            reading.skip("bad-record", message, line)
        else:
            table.append((line, list(map(restored, cells)) if ours else cells))
    labels = (
        [] if ours or "label" in chosen else label_columns(header, columns, [cells for _, cells in table])
    )
    if not labels and "label" not in columns:
        return Table([])
    others = {name: at for at, name in enumerate(header) if name and at not in (*columns.values(), *labels)}
    for name, at in others.items():
        plain = respelt(name, [cells[at] for _, cells in table])
        for _, cells in table if plain else ():
            cells[at] = plain.get(cells[at], cells[at])
    rows = [
        Row(
            line,
            {
                key: cells[at] if ours or key in _VERBATIM else cells[at].strip()
                for key, at in columns.items()
            },
            {name: cells[at] for name, at in others.items() if cells[at].strip()},
        )
        for line, cells in table
    ]
    if not ours and len(labels) < 2:
        rows = [
            Row(row.line, cells, dict(row.others))
            for row in rows
            for cells in one_span_each(row.cells, "start", "end", ("label", "quote"))
        ]
    row_ids, shares = None, None
    if "text" in columns and "quote" not in columns and "text" not in chosen and _text_is_quote(rows):
        columns["quote"] = columns.pop("text")
        for row in rows:
            row.cells["quote"] = row.cells.pop("text")
    if "document" in columns and header[columns["document"]].lower() == "id" and _ids_number_rows(rows):
        reading.note("info", "row-ids", "Its ids differ on every row, so they were not taken for documents.")
        row_ids = columns.pop("document")
        for row in rows:
            del row.cells["document"]
    if len(labels) > 1:
        given = [[cells[at].strip() for at in labels] for _, cells in table]
        rows = _with_one_label_each(reading, rows, header, labels, given)
        shares = reading.settled.get("columns") if rows and rows[0].column is not None else None
    elif "annotator" not in (*columns, *options.fields):
        if ticked := tick_columns(others, [row.others for row in rows if not row.is_empty]):
            rows = _with_one_tick_each(reading, rows, {name: others[name] for name in ticked})
            shares = "ticks" if rows[0].column is not None else None
        elif person := _find_annotators(reading, rows):
            columns["annotator"] = others[person]
    if not ours and (apart := _with_one_name_each(rows)) is not rows:
        rows, shares = apart, shares or "names"
    names = {at: name for name, at in usual_headings(reading, others).items()}
    renamed = {name: names[at] for name, at in others.items() if names[at] != name}
    for row in rows:
        if renamed:
            row.others = {renamed.get(name, name): cell for name, cell in row.others.items()}
        if row["role"] and plain_spelling(row["role"]) in ROLES:
            row.cells["role"] = plain_spelling(row["role"])
    above, usual = "", {} if ours else usual_names(reading, (row["annotator"] for row in rows))
    for row in rows:
        if "annotator" in row.cells and (row["annotator"] or not row.is_empty):
            above = row.cells["annotator"] = usual.get(row["annotator"], row["annotator"]) or above
    taken = {*columns.values(), *(row.column for row in rows)}
    others = {name: at for at, name in names.items() if at not in taken}
    return Table(rows, columns, others, labels or [columns["label"]], ours, row_ids, shares)


def _columns(reading: Reading, header: list[str]) -> tuple[dict[str, int], set[str]]:
    """The position of each meaning, and the meanings that the user chose."""
    options, columns = reading.options, find_columns(header)
    chosen = {role: name for role, name in options.fields.items() if role in _FIELD_ROLES}
    chosen = {role: name for role, name in chosen.items() if name in (*header, "none")}
    for meaning, name in (("text", options.text_field), ("label", options.label_field)):
        if name is not None:
            if name not in header:
                raise reading.error("unknown-field", f"It has no column '{name}'.")
            chosen[meaning] = name
    for meaning, name in chosen.items():
        columns = {key: at for key, at in columns.items() if header[at] != name and key != meaning}
        if name in header:
            columns[meaning] = header.index(name)
    return columns, set(chosen)


def _text_is_quote(rows: list[Row]) -> bool:
    """A column named `text` holds the spans' own words if it is as long as they are, and ends too soon."""
    sizes = [
        (int(row["start"]), int(row["end"]), len(row["text"]))
        for row in rows
        if row["text"] and re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{row['start']} {row['end']}")
    ]
    fitting = sum(abs(end - start - length) <= 1 for start, end, length in sizes)
    return fitting * 2 > len(sizes) and any(end > length for _, end, length in sizes)


def _ids_number_rows(rows: list[Row]) -> bool:
    """An id that differs on every row counts rows, if the texts repeat or the spans follow one another."""
    texts = {row["text"] for row in rows}
    if len({row["document"] for row in rows}) < len(rows):
        return False
    if texts == {""}:
        starts = [int(row["start"]) for row in rows if row["start"].isdecimal()]
        return len(starts) > 1 and starts == sorted(set(starts))
    return "" not in texts and len(texts) < len(rows)


def _with_one_label_each(
    reading: Reading, rows: list[Row], header: list[str], columns: list[int], labels: list[list[str]]
) -> list[Row]:
    """A row for each cell of several label columns, which are annotators or one person's stacked labels."""
    headings = [header[at] for at in columns]
    names = [_LABEL_WORD.sub("", heading) for heading in headings]
    people = len(set(names)) == len(names) and not any(map(_NOT_A_PERSON.fullmatch, names))
    if not people and reading.options.columns is None and all(len(set(own)) == 1 for own in labels):
        return [
            replace(row, cells=row.cells | {"label": own[0]}) for row, own in zip(rows, labels, strict=True)
        ]
    if not people:
        distinct = len(set(headings)) == len(headings) and all(headings)
        names = headings if distinct else [f"annotator{number}" for number in range(1, len(names) + 1)]
    named = any(row["annotator"] for row in rows)
    meaning = reading.options.columns or ("levels" if named else "annotators")
    if reading.options.columns is None and (named or not people):
        choices = [
            Choice("One annotator each", {"columns": "annotators"}),
            Choice(f"Only the first, {headings[0]}, counts", {"fields": {"label": headings[0]}}),
            Choice("Several labels that one annotator gave", {"columns": "levels"}),
        ]
        reading.ask(
            "label-columns",
            f"{reading.source.path.name} has {len(names)} columns with the same labels: {listing(headings)}. "
            "What are they?",
            *(reversed(choices) if named else choices),
        )
    reading.settle(columns=meaning)
    found, agreed = [], agreed_column(names)
    for row, own in zip(rows, labels, strict=True):
        for name, label, column in zip(names, own, columns, strict=True):
            cells = row.cells | {"label": label}
            if label.lower() in (*BLANKS, "o"):
                cells |= dict.fromkeys(("start", "end", "quote"), "")
            if meaning == "annotators":
                cells["annotator"] = f"{row['annotator']}/{name}" if row["annotator"] else name
                cells["role"] = "gold" if name == agreed else row["role"]
            found.append(replace(row, cells=cells, column=column))
    return found


def _with_one_name_each(rows: list[Row]) -> list[Row]:
    """Where a row lists all who marked its span. If spans recur, `kim+lee` is their joint work instead."""
    if not (names := listed_names(row["annotator"] for row in rows)):
        return rows
    spans = {tuple(row[key] for key in _FIELD_ROLES if key != "annotator") for row in rows}
    if len(spans) < _LISTED_ONCE * len(rows):
        return rows
    return [
        replace(row, cells=row.cells | {"annotator": name})
        for row in rows
        for name in names[row["annotator"]] or [""]
    ]


def _with_one_tick_each(reading: Reading, rows: list[Row], headings: dict[str, int]) -> list[Row]:
    """A row for each person. Without a tick, they read the text and did not mark the span."""
    if reading.options.columns is None:
        reading.ask(
            "tick-columns",
            f"{reading.source.path.name} has ticks under {listing(list(headings))}. What are they?",
            Choice("Annotators, who marked the spans that they ticked", {"columns": "annotators"}),
            Choice("Properties of one annotator's spans", {"fields": {"annotator": "none"}}),
        )
    elif reading.options.columns != "annotators":
        return rows
    reading.settle(columns="annotators")
    blank = dict.fromkeys(("start", "end", "quote", "label"), "")
    found = []
    for row in rows:
        ticks = {name: row.others.pop(name, "").strip().lower() in TICKS for name in headings}
        for name, ticked in ticks.items():
            cells = row.cells | {"annotator": name} | ({} if ticked else blank)
            found.append(replace(row, cells=cells, column=headings[name]))
    return found


def _find_annotators(reading: Reading, rows: Sequence[Row]) -> str | None:
    """Take, and ask about, a column of another name whose few values each mark the same places."""
    places: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    document = ("", "")
    for row in rows:
        document = (row["document"], row["text"]) if row["document"] or row["text"] else document
        if row["start"] or row["quote"]:
            places[document[0] or document[1], row["start"] or row["quote"], row["end"]].append(row)
    repeated = [own for own in places.values() if len(own) > 1]
    # Stacked labels repeat a place now and then. Even poor annotators share a tenth of theirs.
    if len(repeated) * 10 < len(places) or not repeated:
        return None
    candidates = {}
    for name in filterfalse(ROUND_NAME.fullmatch, repeated[0][0].others):
        values = list(dict.fromkeys(row.others.get(name, "") for row in rows))
        apart = sum(len({row.others.get(name) for row in own}) > 1 for own in repeated)
        # A row number also tells the repeats apart.
        few = len(values) * 2 <= len(rows) or len(values) == max(map(len, repeated))
        if apart * 2 > len(repeated) and few:
            candidates[name] = list(filter(None, values))
    if not candidates:
        return None
    name = min(candidates, key=lambda one: len(candidates[one]))
    reading.ask(
        "annotator-column",
        Message(
            "In {}, the same places are marked again under other values of '{}': {}. Are these annotators?",
            reading.source.path.name,
            name,
            name_listing(candidates[name]),
        ),
        *(
            Choice(f"'{one}' names the annotator", {"fields": {"annotator": one}})
            for one in (name, *sorted(candidates.keys() - {name}))
        ),
        Choice("No: it is all one annotator's work", {"fields": {"annotator": "none"}}),
    )
    settle_fields(reading, annotator=name)
    for row in rows:
        row.cells["annotator"] = row.others.pop(name, "").strip()
    return name
