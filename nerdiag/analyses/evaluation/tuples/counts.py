"""Counts for each resampling unit, and the micro-averaged scores and intervals that they give."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.bootstrap import MIN_DOCUMENTS, Resampling, ratio, summarise
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.corpus import Corpus

GOLD, PREDICTED, RIGHT = range(3)
SCORE_COLUMNS = ["gold", "predicted", "tp", "fp", "fn", "precision", "recall", "f1", "low", "high", "reason"]


class ResampledUnits:
    """What is resampled: the scored documents if there are enough, else their sentences."""

    def __init__(self, corpus: Corpus, docs: Sequence[int]) -> None:
        self.name = "document" if len(docs) >= MIN_DOCUMENTS else "sentence"
        self._first: dict[int, int] = {}
        self._starts: dict[int, list[int]] = {}
        self.size = 0
        gold = corpus.with_role("gold")
        for doc in docs:
            self._first[doc] = self.size
            if self.name == "sentence":
                self._starts[doc] = gold.sentences.in_document(doc)[1:, 0].tolist()
            self.size += 1 + len(self._starts.get(doc, ()))

    def at(self, doc: int, offset: int | None) -> int:
        """The unit that holds an offset of a document. No offset counts as the start."""
        return self._first[doc] + bisect_right(self._starts.get(doc, ()), offset or 0)


@dataclass
class TupleCounts:
    """Gold, predicted and right tuples, counted by cell and bootstrap unit.

    A cell is any key, such as ("subtask", system, subtask). Its F1 is 2·TP / (gold + predicted), which is
    undefined if both are 0. Add every count before reading any score.
    """

    resampling: Resampling
    _cells: dict[Hashable, int] = field(default_factory=dict)
    _units: list[int] = field(default_factory=list)
    _slots: list[int] = field(default_factory=list)
    _series: Floats | None = None

    def add(self, cell: Hashable, unit: int, side: int) -> None:
        self._units.append(unit)
        self._slots.append(3 * self._cells.setdefault(cell, len(self._cells)) + side)

    @property
    def cells(self) -> list[Any]:
        return list(self._cells)

    def _counts(self, cell: Hashable) -> Floats:
        """A cell's bootstrap series, as 3 × (1 + replicates): GOLD, PREDICTED and RIGHT."""
        if cell not in self._cells:
            return np.zeros((3, self.resampling.replicates + 1))
        if self._series is None:
            units, slots = (np.array(column, dtype=np.int64) for column in (self._units, self._slots))
            self._series = self.resampling.totals(units, slots, 1, 3 * len(self._cells))
        return self._series[3 * self._cells[cell] :][:3]

    def f1(self, cell: Hashable) -> Floats:
        counts = self._counts(cell)
        return ratio(2 * counts[RIGHT], counts[GOLD] + counts[PREDICTED])

    def interval(self, series: Floats) -> list[float]:
        """The value and the two ends of its interval, with NaN for undefined."""
        return [float(column[0]) for column in summarise(series, len(self.resampling.bundle))]

    def scores(self, cell: Hashable) -> list[Any]:
        """The values of `SCORE_COLUMNS`."""
        gold, predicted, right = (int(number) for number in self._counts(cell)[:, 0])
        absent = [side for side, number in (("in the gold", gold), ("predicted", predicted)) if not number]
        return [
            *(gold, predicted, right, predicted - right, gold - right),
            *ratio(right, [predicted, gold]).tolist(),
            *self.interval(self.f1(cell)),
            f"Nothing is {' or '.join(absent)}." if absent else None,
        ]

    def table(self, kind: str, keys: Sequence[str], rows: Sequence[tuple[str, ...]]) -> pd.DataFrame:
        """One row for each cell `(kind, *row)`."""
        values = [[*row, *self.scores((kind, *row))] for row in rows]
        return pd.DataFrame(values, columns=[*keys, *SCORE_COLUMNS])
