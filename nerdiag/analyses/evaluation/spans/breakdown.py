"""Scores bucket by bucket (Fu, Liu and Neubig 2020), and the diagnoses drawn from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.analyses.bootstrap import summarise
from nerdiag.analyses.evaluation.spans.buckets import Division
from nerdiag.analyses.evaluation.spans.counts import NO_CELL, Counts, Items
from nerdiag.analyses.evaluation.spans.scope import GOLD
from nerdiag.analyses.evaluation.spans.statistics import friedman, paired_p, spearman
from nerdiag.corpus.arrays import Floats, Ints, distinct, unique

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

FEWEST_UNITS = 5
"""A bucket in fewer documents or sentences scores much the same in every resample, and so looks certain."""

_DIAGNOSIS_KEYS = (
    "worst", "worst_f1", "worst_support", "best", "best_f1", "best_support", "gap", "gap_low", "gap_high",
    "spearman", "spread",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Every system's scores in the buckets of one attribute.

    `units` is, for each bucket, how many bootstrap units hold gold items.
    """

    name: str
    description: str
    division: Division
    items: Items
    counts: Counts
    units: Ints

    @cached_property
    def supported(self) -> Ints:
        """The buckets that hold gold items. No summary uses the others."""
        return np.flatnonzero(self.counts.gold[:, 0] > 0)

    @cached_property
    def scores(self) -> Floats:
        """Systems × supported buckets."""
        return self.counts.f1[:, self.supported, 0]

    @cached_property
    def ranked(self) -> Ints:
        """Which supported buckets may be called worst or best: the larger ones, if there are two."""
        large = np.flatnonzero(self.units[self.supported] >= FEWEST_UNITS)
        return large if len(large) > 1 else np.arange(len(self.supported))

    def rows_in(self, bucket: int) -> Ints:
        """The scope's items that are, or have a token, in a bucket."""
        return unique(self.items.row[self.division.cell == bucket])

    def cells(self, system: int) -> list[Row]:
        counts = self.counts
        f1, low, high = summarise(counts.supported_f1[system], self.units)
        precision, recall = counts.precision[system, :, 0], counts.recall[system, :, 0]
        return [
            {
                "bucket": bucket.name,
                "from": bucket.low,
                "to": bucket.high,
                "support": int(counts.gold[k, 0]),
                "predicted": int(counts.predicted[system, k, 0]),
                "tp": int(counts.correct[system, k, 0]),
                "precision": precision[k],
                "recall": recall[k],
                "f1": f1[k],
                "low": low[k],
                "high": high[k],
                "reason": None if counts.gold[k, 0] else "No gold item is in this bucket.",
            }
            for k, bucket in enumerate(self.division.buckets)
        ]

    def trend(self, system: int) -> float:
        return spearman(self.scores[system]) if self.division.ordered else math.nan

    def diagnosis(self, system: int) -> Row:
        """Self-diagnosis: the worst and best buckets, the first winning a tie. Spread is a population SD."""
        scores, series = self.scores[system], self.counts.f1[system, self.supported]
        if len(scores) < 2:
            return {**dict.fromkeys(_DIAGNOSIS_KEYS), "reason": "Fewer than two buckets hold gold items."}
        worst, best = self.ranked[[scores[self.ranked].argmin(), scores[self.ranked].argmax()]].tolist()
        units = self.units[self.supported[[worst, best]]].min(keepdims=True)
        gaps = _untested_if_small(series[[best]] - series[[worst]], units)
        gap, low, high = (column[0] for column in summarise(gaps, units))
        trend = self.trend(system)
        no_trend = "All buckets score the same." if self.division.ordered else "The buckets have no order."
        return {
            "worst": self._name(worst),
            "worst_f1": scores[worst],
            "worst_support": self._support(worst),
            "best": self._name(best),
            "best_f1": scores[best],
            "best_support": self._support(best),
            "gap": gap,
            "gap_low": low,
            "gap_high": high,
            "spearman": trend,
            "spread": scores.std(),
            "reason": no_trend if math.isnan(trend) else None,
        }

    def profile(self) -> Row:
        """ζ is the attribute's mean over gold, and ρ the systems' mean absolute Spearman, where defined."""
        trends = [abs(t) for t in map(self.trend, range(len(self.scores))) if not math.isnan(t)]
        statistic, p = friedman(self.scores)
        reasons = [
            "" if trends else "ρ needs ordered buckets whose scores differ.",
            "The Friedman test needs two systems, and buckets whose scores differ." if math.isnan(p) else "",
        ]
        return {
            "attribute": self.name,
            "description": self.description,
            "zeta": self.division.mean,
            "rho": float(np.mean(trends)) if trends else None,
            "friedman": statistic,
            "degrees_of_freedom": max(len(self.supported) - 1, 0),
            "p": p,
            "reason": " ".join(filter(None, reasons)) or None,
        }

    def differences(self, a: int, b: int) -> list[Row]:
        """F1 of system `a` less that of `b` in each supported bucket, on the same replicates."""
        series = self.counts.f1[a, self.supported] - self.counts.f1[b, self.supported]
        series = _untested_if_small(series, self.units[self.supported])
        difference, low, high = summarise(series, self.units[self.supported])
        return [
            {
                "attribute": self.name,
                "bucket": self._name(k),
                "support": self._support(k),
                "f1_a": self.scores[a, k],
                "f1_b": self.scores[b, k],
                "difference": difference[k],
                "low": low[k],
                "high": high[k],
                "p": paired_p(series[k]),
            }
            for k in range(len(self.supported))
        ]

    def contrast(self, a: int, b: int) -> Row:
        """Comparative diagnosis: where `a` is furthest ahead of `b` and furthest behind, if anywhere."""
        difference = (self.scores[a] - self.scores[b])[self.ranked]
        row: Row = {"attribute": self.name, **dict.fromkeys(("ahead", "ahead_by", "behind", "behind_by"))}
        for side, lead in (("ahead", difference), ("behind", -difference)):
            if lead.max(initial=0) > 0:
                row |= {side: self._name(int(self.ranked[lead.argmax()])), f"{side}_by": lead.max()}
        return row

    def _name(self, supported: int) -> str:
        return self.division.buckets[int(self.supported[supported])].name

    def _support(self, supported: int) -> int:
        return int(self.counts.gold[self.supported[supported], 0])


def _untested_if_small(series: Floats, units: Ints) -> Floats:
    """Differences × series, without the replicates of those that rest on too few units."""
    is_replicate = np.arange(series.shape[1]) > 0
    return np.where((units < FEWEST_UNITS)[:, None] & is_replicate, np.nan, series)


def units_with_gold(items: Items, cell: Ints, cells: int, units: int) -> Ints:
    gold = (items.layer == GOLD) & (cell != NO_CELL)
    pairs = distinct((cell * units + items.unit).compress(gold), cells * units)[0]
    return np.bincount(pairs // units, minlength=cells)


def table_of(rows: Sequence[Row], columns: Sequence[str] = ()) -> "pd.DataFrame":
    """pandas is imported here, so that a run which prints JSON never waits for it."""
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(rows[0]) if rows else list(columns))
