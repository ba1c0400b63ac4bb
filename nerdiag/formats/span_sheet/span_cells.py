"""The cells that say a span, as one table spells them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from nerdiag.core.plain import plain
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.document import ROLES
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import known_words
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.losses import in_one_piece
from nerdiag.formats.common.offsets.units import PLAIN, OffsetConvention, OffsetMap
from nerdiag.formats.common.rounds import ROUND_NAME
from nerdiag.formats.span_sheet.columns import defused
from nerdiag.formats.span_sheet.rows import Table, has_tags
from nerdiag.formats.span_sheet.token_offsets import in_words

Cells = dict[int, str]
"""Values by their column."""

_OF_A_SPAN = ("start", "end", "quote", "fragments", "score", "attributes", "note")


class SpanCells:
    """Labels are not among these cells, since they may be each person's own. What has no cell is `lost`."""

    def __init__(self, reading: Reading, table: Table, records: Sequence[Record], lost: Counter[str]) -> None:
        self.reading, self.table, self.records, self.lost = reading, table, records, lost
        self.columns = table.columns
        filled = [row for row in table.rows if not row.is_empty]
        self._quotes = not filled or any(row["quote"] for row in filled)
        # pandas writes whole numbers so, in a column with gaps.
        self._decimals = ".0" * any(row["start"].endswith(".0") for row in filled[:1])
        self.is_tagged = has_tags(filled)
        self.has_offsets = {"start", "end"} <= self.columns.keys()

    def spelt(self, value: str) -> str:
        return defused(value) if self.table.ours else value

    def place(self, span: Span, text: str, convention: OffsetConvention | None) -> Cells | None:
        """Its offsets and quote, or None if the table can say neither."""
        if len(span.fragments) > 1 and "fragments" not in self.columns:
            self.lost["fragments"] += 1
            span = in_one_piece(span)
        if words := in_words(self.reading, text, span):
            self.lost["token-edges"] += words[0] != span
            span, offsets = words
        else:
            offsets = OffsetMap(text, convention or PLAIN).offsets(span.fragments)
        quote = (known_words(text, span.fragments) if self._quotes else None) or ""
        if not offsets or not (self.has_offsets or quote.strip()):
            self.lost["spans"] += 1
            return None
        values = {
            "start": f"{offsets[0][0]}{self._decimals}",
            "end": f"{offsets[-1][1]}{self._decimals}",
            "fragments": ";".join(f"{start}-{end}" for start, end in offsets) * (len(offsets) > 1),
            "quote": self.spelt(quote),
        }
        return {self.columns[key]: value for key, value in values.items() if key in self.columns}

    def details(self, span: Span, old: Span | None, cells: Sequence[str] = ()) -> Cells:
        """The attributes and score in which it differs from an `old` span, whose row has these `cells`."""
        given = (old and old.attributes) or {}
        found = self.values(given, span.attributes or {}, "attributes", cells, lost_as="attributes")
        if span.score is not None and span.score != (old and old.score):
            self.lost["scores"] += "score" not in self.columns
            found |= {self.columns["score"]: str(float(span.score))} if "score" in self.columns else {}
        return found

    def values(
        self, old: Mapping[str, Any], new: Mapping[str, Any], rest: str, cells: Sequence[str], *, lost_as: str
    ) -> Cells:
        """The values that differ: each in its own column, or else in the JSON of the column `rest`."""
        changed = {
            key: new.get(key) for key in {**old, **new} if compared(old.get(key)) != compared(new.get(key))
        }
        own = {
            key: at
            for key, at in self.columns.items()
            if key in ("note", "role", "score") and rest == "attributes"
        }
        own = {key: at for key, at in own.items() if key == "note" or not self.table.ours} | self.table.others
        listed = _as_object(cells[self.columns[rest]]) if cells and rest in self.columns else {}
        found = {
            own[key]: self.spelt(", ".join(compared(value)))
            for key, value in changed.items()
            if key in own and key not in listed
        }
        if others := {key: value for key, value in changed.items() if key not in own or key in listed}:
            if rest in self.columns:
                kept = {key: value for key, value in (listed | others).items() if value is not None}
                found[self.columns[rest]] = json.dumps(plain(kept), ensure_ascii=False) if kept else ""
            else:
                self.lost[lost_as] += 1
        return found

    @cached_property
    def of_work(self) -> set[int]:
        """The columns that are about someone's work on a document: they never vary among its rows."""
        same: dict[str, bool] = {}
        for entry in (entry for record in self.records for entry in record.entries):
            for name, cells in (entry.columns or {}).items():
                if len(cells) > 1 or not entry.raws:
                    same[name] = same.get(name, True) and len(set(cells)) == 1
        found = {at for name, at in self.table.others.items() if same.get(name) or ROUND_NAME.fullmatch(name)}
        keys = ["document_labels", *["role"] * self.has_roles]
        return found | {self.columns[key] for key in keys if key in self.columns}

    @cached_property
    def has_roles(self) -> bool:
        """Whether a column has the roles of annotators, and not of spans."""
        return "role" in self.columns and all(row["role"] in ("", *ROLES) for row in self.table.rows)

    @cached_property
    def blank(self) -> Cells:
        """What makes a row say that nothing was found."""
        own: Iterable[int] = (self.columns[key] for key in _OF_A_SPAN if key in self.columns)
        others = set(self.table.others.values()) - self.of_work
        return dict.fromkeys([*own, *self.table.labels, *others], "")


def _as_object(cell: str) -> dict[str, Any]:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
