"""Changing the spans of a column whose cells number them, such as `1:PER;2`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from nerdiag.corpus.span import Span
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.conll.column_kinds import NUMBERED_CELL
from nerdiag.formats.conll.layer_edits import touched
from nerdiag.formats.conll.reader import Part, numbered_spans
from nerdiag.formats.conll.table import numbered_rows

_Key = tuple[int, int, str]
"""A span's column, its sentence, and its number there."""


class NumberedEdits:
    """Takes the edits of one layer, and then sets the cells of its `columns`. A span keeps its number."""

    def __init__(
        self, part: Part, columns: Sequence[int], barred: str, renamed: Mapping[str, str], lost: Counter[str]
    ) -> None:
        self.part, self.columns, self.barred, self.renamed, self.lost = part, columns, barred, renamed, lost
        self.sentence = np.cumsum(part.table.opens)
        self.given = {
            (column, *key): group
            for column in columns
            for key, group in numbered_rows(part.table.columns[column]).items()
        }
        self.wanted: dict[_Key, tuple[list[int], str] | None] = {}
        self.of_document: dict[int, list[_Key]] = defaultdict(list)
        self.highest: Counter[int] = Counter()
        firsts = part.text.rows[part.text.bounds[:-1]]
        for key, (rows, _) in self.given.items():
            self.of_document[int(firsts.searchsorted(rows[0], "right")) - 1].append(key)
            self.highest[key[1]] = max(self.highest[key[1]], int(key[2]))

    def take(self, doc: int, edit: EntryEdit) -> None:
        for key in self.of_document.pop(doc, ()):
            for span in numbered_spans([self.given[key]], self.part.text, self.part.batch.documents.tokens)[
                0
            ]:
                new = edit.successors.get(span, span)
                if new is None or (new != span and self._add(doc, new, key)):
                    self.wanted.setdefault(key, None)
        for span in edit.added:
            self._add(doc, span, None)
        self.lost["attributes"] += sum(bool(span.attributes) for span in edit.wanted.spans)
        self.lost["coverage"] += edit.wanted.covered not in (
            None,
            edit.entry and edit.entry.annotation.covered,
        )

    def finish(self, cells: dict[tuple[int, int], str]) -> None:
        for key in (key for keys in self.of_document.values() for key in keys):
            rows, label = self.given[key]
            if label in self.renamed and self._holds(self.renamed[label]):
                self.wanted[key] = rows, self.renamed[label]
        given = {column: self.part.table.grid.values(column) for column in self.columns}
        for key, group in self.wanted.items():
            (column, _, number), (rows, label) = key, group or ([], "")
            codes, values = given[column]
            for row in {*rows, *self.given.get(key, ([], ""))[0]}:
                old = cells.get((row, column), values[codes[row]])
                parts = {part.partition(":")[0]: part for part in old.split(";") if part[:1].isdigit()}
                parts[number] = "" if row not in rows else f"{number}:{label}" if row == rows[0] else number
                outside = "_" if "_" in values and "*" not in values else "*"
                cells[row, column] = ";".join(filter(None, parts.values())) or outside

    def _holds(self, label: str) -> bool:
        return set(self.barred + ";").isdisjoint(label) and bool(NUMBERED_CELL.fullmatch(f"1:{label}"))

    def _add(self, doc: int, span: Span, old: _Key | None) -> bool:
        text, offsets = self.part.text, self.part.batch.documents.tokens.of_document(doc)
        ranges = [touched(self.part, doc, *fragment) for fragment in span.fragments]
        rows = sorted({int(text.rows[text.bounds[doc] + at]) for own in ranges for at in range(*own)})
        if not rows or not self._holds(span.label):
            self.lost["labels" if rows else "spans"] += 1
            return False
        edges = [(offsets[first, 0], offsets[stop - 1, 1]) for first, stop in ranges if first < stop]
        self.lost["token-edges"] += edges != list(span.fragments)
        sentences = dict.fromkeys(self.sentence[rows].tolist())
        self.lost["sentence-crossing"] += len(sentences) > 1
        for sentence in sentences:
            key = old
            if key is None or key[1] != sentence:
                self.highest[sentence] += 1
                key = self.columns[0], sentence, str(self.highest[sentence])
            self.wanted[key] = [row for row in rows if self.sentence[row] == sentence], span.label
        return True
