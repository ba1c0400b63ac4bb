"""Changing the rows of one document in a span table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Entry, Record
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.common.table_drafts import RowDraft, TableDraft
from nerdiag.formats.span_sheet.listed_spans import relisted, with_labels_renamed
from nerdiag.formats.span_sheet.reader import occurrences
from nerdiag.formats.span_sheet.rows import Row
from nerdiag.formats.span_sheet.sharing import RowSharing
from nerdiag.formats.span_sheet.span_cells import Cells, SpanCells

_PLACE = ("start", "end", "quote", "fragments")


@dataclass(eq=False)
class _Work:
    """One person's rows. `name` is theirs in the table, and `columns` have their labels or ticks."""

    entry: Entry | None
    edit: EntryEdit | None
    name: str | None
    columns: list[int] = field(default_factory=list)
    rows: list[RowDraft] = field(default_factory=list)
    starts: dict[RowDraft, int] = field(default_factory=dict)
    empty: list[RowDraft] = field(default_factory=list)


@dataclass(eq=False)
class _Claim:
    """One person's span in a row. It is to get a `label`, or None if it goes, and other `cells`."""

    work: _Work
    row: Row
    label: str | None
    cells: Cells
    start: int = 0

    @property
    def outcome(self) -> tuple[str | None, Cells]:
        return self.label, self.cells

    @property
    def is_changed(self) -> bool:
        return self.label != self.row["label"] or bool(self.cells)


class RecordEdits:
    """A span that is alone in its row changes there. One that shares it leaves for another if it must."""

    def __init__(self, draft: TableDraft, cells: SpanCells, sharing: RowSharing, record: Record) -> None:
        self.draft, self.cells, self.sharing, self.record = draft, cells, sharing, record
        self.table, self.columns, self.text = cells.table, cells.columns, record.document.text
        self.moving: list[tuple[_Work, str, Cells, int]] = []

    def apply(self, edits: Sequence[EntryEdit], renamed: Mapping[str, str], gold: str) -> None:
        by_entry = {id(one.entry): one for one in edits}
        works = [self._work(entry, by_entry.get(id(entry))) for entry in self.record.entries]
        works += [_Work(None, one, gold) for one in edits if one.entry is None]
        lines: dict[int, list[_Claim]] = defaultdict(list)
        for claim in (claim for work in works for claim in self._claims(work, renamed)):
            lines[claim.row.line].append(claim)
        for line, claims in lines.items():
            if any(claim.is_changed for claim in claims):
                self._change(self.draft.rows[line], claims)
        for work, label, cells, start in sorted(self.moving, key=lambda one: one[3]):
            self._put(work, label, cells, start)
        for work in works:
            if work.edit:
                self._keep_read(work)
                self._label_document(work, work.edit)
                self._part_tags(work)

    def _work(self, entry: Entry, edit: EntryEdit | None) -> _Work:
        rows: list[Row] = [row for row, _ in entry.place]
        name = entry.annotator if self.table.shares == "names" else self.draft.rows[rows[0].line].person
        columns = [*dict.fromkeys(row.column for row in rows if row.column is not None)]
        own = [self.draft.rows[line] for line in dict.fromkeys(n for r in rows for n in (r.line, *r.more))]
        filled = {row.line for row in rows if not row.is_empty}
        empty = [self.draft.rows[row.line] for row in rows if row.line not in filled]
        return _Work(entry, edit, name, columns, own, empty=empty)

    def _claims(self, work: _Work, renamed: Mapping[str, str]) -> Iterator[_Claim]:
        entry, edit = work.entry, work.edit
        convention = next((one.convention for one in (entry, *self.record.entries) if one), None)
        pinned = self._misplaced_quotes(work)
        # Copies of a span have one successor, whose details are those of the last.
        last = {span: span for span in entry.annotation.spans} if entry else {}
        for row, at in entry.place if entry else ():
            span = None if at is None or entry is None else entry.placed[at]
            if span is None:
                if not row.is_empty:
                    yield _Claim(work, row, renamed.get(row["label"], row["label"]), {})
                continue
            for line in (row.line, *row.more):
                work.starts[self.draft.rows[line]] = span.start
            if (new := edit.successors.get(span, span) if edit else span) is None:
                yield _Claim(work, row, None, {})
                continue
            cells = self.cells.details(new, last[span], self.draft.rows[row.line].cells)
            is_misplaced = edit is not None and span in edit.misplaced
            if is_misplaced or new.fragments != span.fragments or (new in pinned and not row["start"]):
                cells |= self.cells.place(new, self.text, convention) or {}
            yield _Claim(work, row, row["label"] if new.label == span.label else new.label, cells, new.start)
        for span in edit.added if edit else ():
            if place := self.cells.place(span, self.text, convention):
                self.moving.append((work, span.label, place | self.cells.details(span, None), span.start))

    def _misplaced_quotes(self, work: _Work) -> set[Span]:
        """Without offsets, rows with the same words and label stand for the first of their occurrences."""
        is_placed = not work.entry or all(row["start"] or row.is_empty for row, _ in work.entry.place)
        if not work.edit or (self.cells.has_offsets and is_placed):
            return set()
        alike: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for span in sorted(set(work.edit.wanted.spans)):
            alike[self.text[span.start : span.end], span.label].append(span)
        found = set()
        for (words, _), spans in alike.items():
            places = occurrences(words.strip(), self.text)
            if len(places) > 1 and self.cells.has_offsets:
                found.update(spans)
            elif not self.cells.has_offsets:
                self.cells.lost["offsets"] += len({(s.start, s.end) for s in spans} - {*places[: len(spans)]})
        return found

    def _change(self, row: RowDraft, claims: list[_Claim]) -> None:
        people: dict[tuple[_Work, int | None], list[_Claim]] = defaultdict(list)
        for claim in claims:
            people[claim.work, claim.row.column].append(claim)
        groups = list(people.values())
        has_own_label = self.table.shares in ("annotators", "levels")

        def wish(own: list[_Claim]) -> object:
            return [(one.label is None, one.cells) if has_own_label else one.outcome for one in own]

        left = [own for own in groups if any(claim.label is not None for claim in own)]
        staying = min(
            left,
            key=lambda own: any(claim.cells for claim in own) + any(c.is_changed for c in own),
            default=None,
        )
        stay = [own for own in left if staying and wish(own) == wish(staying)]
        for own in groups:
            if own not in stay:
                self._leave(row, own, is_last=not stay)
        for own in stay if has_own_label else stay[:1]:
            if not self._rewrite(row, own):
                for one in stay:
                    self._leave(row, one, is_last=True)

    def _whole(self, claim: _Claim) -> Cells:
        """All that a row of its own would say about a span, but for the label."""
        given = self.draft.given[claim.row.line]
        kept = {at: given[at] for at in self.cells.blank if at not in self.table.labels}
        own = {self.columns[key]: self.cells.spelt(claim.row[key]) for key in _PLACE if key in self.columns}
        return kept | own | claim.cells

    def _leave(self, row: RowDraft, claims: list[_Claim], *, is_last: bool) -> None:
        work = claims[0].work
        self.moving += [
            (work, one.label, self._whole(one), one.start) for one in claims if one.label is not None
        ]
        self.sharing.remove(row, work.name, claims[0].row.column, is_last=is_last)
        if not work.columns:
            work.starts.pop(row, None)
        for own in self._token_rows(claims[0]) if is_last else ():
            if self.cells.is_tagged and any(one["label"] == "O" for one in self.table.rows):
                own.cells[self.table.labels[0]] = "O"
                work.empty.append(own)
            else:
                own.dropped = True

    def _token_rows(self, claim: _Claim) -> list[RowDraft]:
        return [self.draft.rows[line] for line in (claim.row.line, *claim.row.more)]

    def _rewrite(self, row: RowDraft, claims: list[_Claim]) -> bool:
        """Change the spans where they stand, if the row can say them."""
        claim, column = claims[0], self.table.labels[0]
        if len(claims) > 1 or claim.row["quote"] != self._written_quote(row, claim):
            changes = self._relisted(row, claims)
            self._update(row, changes or {})
            return changes is not None
        if self.cells.is_tagged and any(self.columns.get(key) in claim.cells for key in _PLACE):
            return False
        for own in self._token_rows(claim):
            self._update(own, claim.cells)
            if claim.label is not None and claim.label != claim.row["label"]:
                prefix = own.cells[column].strip()[:2] * self.cells.is_tagged
                self._update(own, self.sharing.label_cells(prefix + claim.label, claim.row.column))
        return True

    def _written_quote(self, row: RowDraft, claim: _Claim) -> str:
        """A row without offsets may have a label beside its one quote."""
        is_bare = "quote" in self.columns and not claim.row["start"] and not self.table.ours
        return row.cells[self.columns["quote"]] if is_bare else claim.row["quote"]

    def _relisted(self, row: RowDraft, claims: list[_Claim]) -> Cells | None:
        label, keys = self.table.labels[0], [key for key in _PLACE if key in self.columns]
        old = [
            {self.columns[key]: one.row[key] for key in keys} | {label: one.row["label"]} for one in claims
        ]
        kept = [(one, cells) for one, cells in zip(claims, old, strict=True) if one.label is not None]
        if any(one.cells.keys() - cells.keys() for one, cells in kept):
            return None
        lead = self.columns["start" if claims[0].row["start"] else "quote"]
        new = [cells | one.cells | {label: one.label or ""} for one, cells in kept]
        if len(self.table.labels) == 1 and (found := relisted(row.cells, old, new, lead)) is not None:
            return found
        renamed = {one.row["label"]: one.label for one in claims if one.label and not one.cells}
        if any(one.cells or renamed.get(one.row["label"]) != one.label for one in claims) or len(kept) < len(
            old
        ):
            return None
        column = claims[0].row.column if self.table.shares in ("annotators", "levels") else label
        if column is not None and row.cells[column].strip():
            return {column: with_labels_renamed(row.cells[column], [], renamed)}
        return {lead: with_labels_renamed(row.cells[lead], [one.row["quote"] for one in claims], renamed)}

    def _rows(self) -> list[RowDraft]:
        return list(self.draft.kept(self.record.positions))

    def _put(self, work: _Work, label: str, cells: Cells, start: int) -> None:
        if self.cells.is_tagged:
            if self._tag_tokens(work, label, cells):
                return
            label = f"B-{label}"
        hosts = self._rows() if self.table.shares else []
        for row in (
            row
            for row in hosts
            if all(row.cells[at].strip() == cell.strip() for at, cell in cells.items() if cell)
        ):
            if self.sharing.join(row, work.name, work.columns, label):
                work.starts[row] = start
                return
        free = [row for row in work.empty if not self.table.shares and row.cells[self.table.labels[0]] != "O"]
        row = free[0] if free else self._new_row(work, start)
        work.empty = [one for one in work.empty if one is not row]
        column = work.columns[0] if work.columns else None
        self._update(row, cells | self.sharing.label_cells(label, column))
        self.sharing.tick(row, column)
        work.starts[row] = start
        if self.table.shares == "names":
            self._drop_empty_rows(work)

    def _drop_empty_rows(self, work: _Work) -> None:
        for row in work.empty:
            row.dropped = not self.sharing.remove(row, work.name, None, is_last=False)
        work.empty = []

    def _tag_tokens(self, work: _Work, label: str, cells: Cells) -> bool:
        """Where there are rows with O for just the tokens of a span, they take its tags."""
        if not self.cells.has_offsets:
            return False
        first, last = self.columns["start"], self.columns["end"]
        start, end = _number(cells[first]), _number(cells[last])
        rows = [
            row
            for row in work.empty
            if start <= _number(row.cells[first]) and 0 <= _number(row.cells[last]) <= end
        ]
        rows.sort(key=lambda row: _number(row.cells[first]))
        if not rows or (_number(rows[0].cells[first]), _number(rows[-1].cells[last])) != (start, end):
            return False
        if any(_number(b.cells[first]) - _number(a.cells[last]) > 2 for a, b in pairwise(rows)):
            return False
        details = {at: cell for at, cell in cells.items() if at not in map(self.columns.get, _PLACE)}
        for row in rows:
            self._update(row, details | {self.table.labels[0]: f"{'B' if row is rows[0] else 'I'}-{label}"})
            work.empty.remove(row)
        return True

    def _part_tags(self, work: _Work) -> None:
        """A span that opens with I- must not come to continue the one before."""
        if not (self.cells.is_tagged and work.entry and work.edit):
            return
        ends = {(span.end + gap, span.label) for span in work.edit.wanted.spans for gap in range(3)}
        for row, at in work.entry.place:
            span = None if at is None else work.entry.placed[at]
            new, cells = span and work.edit.successors.get(span), self.draft.rows[row.line].cells
            if new and new.fragments == (span and span.fragments) and (new.start, new.label) in ends:
                cells[self.table.labels[0]] = re.sub(r"^(\s*)I-", r"\1B-", cells[self.table.labels[0]])

    def _new_row(self, work: _Work, start: int) -> RowDraft:
        """Among the person's rows in the order of the text, or else at the end of the document."""
        known = list(work.starts.items())
        earlier = max(
            (one for one in reversed(known) if one[1] <= start), key=lambda one: one[1], default=None
        )
        last = work.rows[-1] if work.rows else self._rows_or_dropped()[-1]
        beside = earlier[0] if earlier else known[0][0] if known else last
        row = self.draft.add(beside, work.name, before=bool(known) and not earlier)
        model = work.rows[-1].cells if work.rows else None
        for at in self.cells.of_work if model else ():
            row.cells[at] = next((one.cells[at] for one in work.rows if one.cells[at]), "")
        if not work.entry and self.cells.has_roles:
            row.cells[self.columns["role"]] = "gold"
        self.sharing.start_row(row)
        work.rows.append(row)
        return row

    def _rows_or_dropped(self) -> list[RowDraft]:
        return self._rows() or [self.draft.rows[self.record.positions[-1]]]

    def _keep_read(self, work: _Work) -> None:
        """Without a row, the document would count as not read."""
        rows = self._rows() if self.table.shares else work.rows
        if any(not row.dropped and self.sharing.speaks_for(row, work.name) for row in rows):
            return
        blank = [row for row in rows if all(not row.cells[at].strip() for at in self.cells.blank)]
        if self.table.shares == "names" and blank:
            self.sharing.join(blank[0], work.name, (), "")
            return
        row = next((row for row in work.rows if row.dropped and row.person == work.name), None)
        row = row or self._new_row(work, 0)
        row.dropped = False
        self._update(row, self.cells.blank)
        self.draft.spell_out(row, "annotator")
        if not "".join(row.cells).strip():
            self.draft.spell_out(row, "document")
            self.draft.spell_out(row, "text")
        if not "".join(row.cells).strip():
            row.cells[self.table.labels[0]] = "-"

    def _label_document(self, work: _Work, edit: EntryEdit) -> None:
        given = (work.entry and work.entry.annotation.document_labels) or {}
        lost = self.cells.lost["document-labels"]
        for row in (row for row in work.rows if not row.dropped):
            wanted = edit.wanted.document_labels or {}
            self._update(
                row, self.cells.values(given, wanted, "document_labels", row.cells, lost_as="document-labels")
            )
        self.cells.lost["document-labels"] = min(self.cells.lost["document-labels"], lost + 1)

    def _update(self, row: RowDraft, cells: Cells) -> None:
        """Spaces around a value stay. Those around a quote are part of it."""
        for at, cell in cells.items():
            old = row.cells[at]
            is_exact = not (cell and old.strip()) or cell != cell.strip() or at == self.columns.get("quote")
            row.cells[at] = cell if is_exact else old.replace(old.strip(), cell, 1)


def _number(cell: str) -> int:
    found = re.fullmatch(r"\s*([0-9]{1,9})(?:\.0)?\s*", cell)
    return int(found[1]) if found else -1
