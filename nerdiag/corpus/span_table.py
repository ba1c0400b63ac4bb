"""Every span of a corpus, one row each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nerdiag.corpus.arrays import Ints, Mask, expand_ranges, run_ids, run_starts, sort_order
from nerdiag.corpus.repeats import as_one
from nerdiag.corpus.span import Fragment, Span
from nerdiag.corpus.span_columns import SpanColumns, SpanRows

CONTIGUOUS = 0
NO_DETAILS = -1
_COLUMNS = ("doc", "layer", "start", "end", "shape", "label", "detail")


@dataclass(frozen=True, eq=False)
class SpanTable:
    """Spans as parallel columns of integers.

    Rows are distinct, and sorted by document, start, end, shape, label and layer.

    `start` and `end` are the outer edges within the document. `label` indexes the sorted `labels`, all of
    which are in use. `shape` is CONTIGUOUS or indexes `shapes`, the fragments of discontinuous spans.
    `detail` is NO_DETAILS or indexes `details`, spans kept for their id, score, attributes and regions.
    """

    doc: Ints
    layer: Ints
    start: Ints
    end: Ints
    shape: Ints
    label: Ints
    detail: Ints
    labels: tuple[str, ...]
    shapes: tuple[tuple[Fragment, ...], ...] = ((),)
    details: Sequence[Span] = ()

    @classmethod
    def of(cls, groups: Iterable[tuple[int, int, Sequence[Span]]]) -> "SpanTable":
        """Build from (document, layer, spans)."""
        owners: list[tuple[int, int, int]] = []
        spans: list[Span] = []
        slices: dict[SpanColumns, list[int]] = defaultdict(list)
        for doc, layer, group in groups:
            if type(group) is SpanRows:
                slices[group.columns] += doc, layer, group.first, group.stop
            else:
                owners.append((doc, layer, len(group)))
                spans += group
        tables = [cls._of_slices(columns, _column(own).reshape(-1, 4)) for columns, own in slices.items()]
        return cls.concatenate([cls._of_spans(owners, spans), *tables])

    @classmethod
    def _of_slices(cls, columns: SpanColumns, slices: Ints) -> "SpanTable":
        doc, layer, first, stop = slices.T
        owner, row = expand_ranges(first, stop)
        taken = SpanColumns(columns.start[row], columns.end[row], columns.label[row], columns.labels)
        return cls.of_columns(taken, doc[owner], layer[owner])

    @classmethod
    def of_columns(cls, columns: SpanColumns, doc: Ints, layer: Ints | int) -> "SpanTable":
        """A table of plain spans, not yet sorted: `concatenate` or `normalised` must follow."""
        layers, shape, detail = (np.full(len(doc), value) for value in (layer, CONTIGUOUS, NO_DETAILS))
        return cls(
            doc, layers, columns.start, columns.end, shape, columns.label, detail, tuple(columns.labels)
        )

    @classmethod
    def _of_spans(cls, owners: list[tuple[int, int, int]], spans: list[Span]) -> "SpanTable":
        docs, layers, sizes = np.array(owners, dtype=np.int64).reshape(-1, 3).T
        labels = {label: code for code, label in enumerate({span.label for span in spans})}
        shapes = ((), *sorted({span.fragments for span in spans if len(span.fragments) > 1}))
        shape_codes = {fragments: code for code, fragments in enumerate(shapes)}
        detailed = np.array([span.has_details for span in spans], dtype=np.bool_)
        return cls(
            doc=np.repeat(docs, sizes),
            layer=np.repeat(layers, sizes),
            start=_column([span.fragments[0][0] for span in spans]),
            end=_column([span.fragments[-1][1] for span in spans]),
            shape=_column([shape_codes.get(span.fragments, CONTIGUOUS) for span in spans])
            if len(shapes) > 1
            else np.zeros(len(spans), dtype=np.int64),
            label=_column([labels[span.label] for span in spans]),
            detail=np.where(detailed, np.cumsum(detailed) - 1, NO_DETAILS),
            labels=tuple(labels),
            shapes=shapes,
            details=[spans[row] for row in np.flatnonzero(detailed).tolist()],
        )

    @classmethod
    def concatenate(cls, tables: Sequence["SpanTable"]) -> "SpanTable":
        """The rows of several tables, whose document and layer numbers already refer to one corpus."""
        shapes = tuple(sorted({fragments for table in tables for fragments in table.shapes}))
        codes = {fragments: code for code, fragments in enumerate(shapes)}
        labels: list[str] = []
        details: list[Span] = []
        parts = []
        for table in tables:
            shape = _column([codes[fragments] for fragments in table.shapes])[table.shape]
            detail = np.where(table.detail == NO_DETAILS, NO_DETAILS, table.detail + len(details))
            parts.append(replace(table, shape=shape, label=table.label + len(labels), detail=detail))
            labels += table.labels
            details += table.details
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS}
        return cls(**columns, labels=tuple(labels), shapes=shapes, details=details).normalised()

    def normalised(self) -> "SpanTable":
        """This table with its rows sorted and distinct, and only the labels in use, sorted."""
        used = np.flatnonzero(np.bincount(self.label)).tolist()
        labels = tuple(sorted({self.labels[code] for code in used}))
        position = {label: code for code, label in enumerate(labels)}
        label = _column([position.get(name, -1) for name in self.labels])[self.label]
        order = sort_order(self.doc, self.start, self.end - self.start, self.shape, label, self.layer)
        return replace(self, label=label, labels=labels).take(order)._without_repeats()

    def _without_repeats(self) -> "SpanTable":
        first = run_starts(self.doc, self.start, self.end, self.shape, self.label, self.layer)
        if first.all():
            return self
        detail, details = self.detail.copy(), list(self.details)
        # For each row, the first row of its run of equal spans, which gathers the others' details.
        keeper = np.flatnonzero(first)[np.cumsum(first) - 1]
        runs: dict[int, list[Span]] = defaultdict(list)
        for row in np.flatnonzero((np.bincount(keeper)[keeper] > 1) & (detail != NO_DETAILS)).tolist():
            runs[int(keeper[row])].append(details[detail[row]])
        for row, same in runs.items():
            detail[row] = len(details)
            details.append(as_one(same))
        return replace(self, detail=detail, details=details).take(first)

    def take(self, rows: Ints | Mask) -> "SpanTable":
        """These rows, with the label codes unchanged."""
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def __len__(self) -> int:
        return len(self.doc)

    @cached_property
    def identity(self) -> Ints:
        """An ascending number shared by the rows that are the same span, given by different layers."""
        return run_ids(self.doc, self.start, self.end, self.shape, self.label)

    @cached_property
    def extent(self) -> Ints:
        """An ascending number shared by the rows with the same fragments, whatever their label."""
        return run_ids(self.doc, self.start, self.end, self.shape)

    @property
    def times(self) -> Ints:
        """For each row, how often its layer gave it with different attributes."""
        # The last is for NO_DETAILS.
        return _column([*(len(span.repeats) or 1 for span in self.details), 1])[self.detail]

    def rows_in(self, doc: int) -> slice:
        """The rows of one document."""
        first, stop = self.doc.searchsorted((doc, doc + 1)).tolist()
        return slice(first, stop)

    def fragments(self, row: int) -> tuple[Fragment, ...]:
        return self.shapes[self.shape[row]] or ((int(self.start[row]), int(self.end[row])),)

    def span(self, row: int) -> Span:
        return self.spans(slice(row, row + 1))[0]

    def spans(self, rows: Ints | Mask | slice) -> list[Span]:
        columns = (self.start, self.end, self.shape, self.label, self.detail)
        made = []
        for start, end, shape, label, detail in zip(*(c[rows].data for c in columns), strict=True):
            fragments, name = self.shapes[shape] or ((start, end),), self.labels[label]
            if detail == NO_DETAILS:
                made.append(Span(fragments, name))
            else:
                kept = self.details[detail]
                made.append(
                    Span(fragments, name, kept.id, kept.score, kept.attributes, kept.regions, kept.repeats)
                )
        return made

    @cached_property
    def pieces(self) -> tuple[Ints, Ints, Ints]:
        """Every fragment, as (row, start, end), in row order."""
        sizes = _column([len(fragments) or 1 for fragments in self.shapes])[self.shape]
        # Each fragment first gets its span's outer edges, which are right unless the span has gaps.
        row = np.repeat(np.arange(len(self)), sizes)
        start, end = self.start[row], self.end[row]
        broken = self.shape[self.shape != CONTIGUOUS].tolist()
        if broken:
            edges = np.array([fragment for shape in broken for fragment in self.shapes[shape]])
            split = self.shape[row] != CONTIGUOUS
            start[split], end[split] = edges[:, 0], edges[:, 1]
        return row, start, end


def _column(values: list[int]) -> Ints:
    return np.array(values, dtype=np.int64)
