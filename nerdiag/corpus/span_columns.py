"""Spans on their way from a column file to a span table, without an object for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.span import Span


@dataclass(frozen=True, eq=False)
class SpanColumns:
    """Contiguous spans without details, each in its own document's offsets. `label` indexes `labels`."""

    start: Ints
    end: Ints
    label: Ints
    labels: Sequence[str]


class SpanRows(Sequence[Span]):
    """The rows `[first, stop)` of some columns. They become `Span`s only for code that looks at them."""

    __slots__ = ("columns", "first", "stop")

    def __init__(self, columns: SpanColumns, first: int, stop: int) -> None:
        self.columns, self.first, self.stop = columns, first, stop

    def __len__(self) -> int:
        return self.stop - self.first

    def __iter__(self) -> Iterator[Span]:
        own = self.columns
        rows = (column[self.first : self.stop].tolist() for column in (own.start, own.end, own.label))
        return (Span(((start, end),), own.labels[label]) for start, end, label in zip(*rows, strict=True))

    @overload
    def __getitem__(self, index: int) -> Span: ...

    @overload
    def __getitem__(self, index: slice) -> list[Span]: ...

    def __getitem__(self, index: int | slice) -> Span | list[Span]:
        if isinstance(index, slice):
            return list(self)[index]
        row = range(self.first, self.stop)[index]
        return next(iter(SpanRows(self.columns, row, row + 1)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
