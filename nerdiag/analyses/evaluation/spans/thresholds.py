"""Precision and recall when a system keeps only the predictions whose score reaches a threshold."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.bootstrap import ratio
from nerdiag.analyses.evaluation.spans.breakdown import Row
from nerdiag.analyses.evaluation.spans.counts import Items
from nerdiag.analyses.evaluation.spans.scope import GOLD, Scope
from nerdiag.corpus.arrays import Floats, Ints, Mask
from nerdiag.corpus.span_table import NO_DETAILS

FOLDS = 5
OPTIMISM = (
    "These thresholds were chosen on this data, so their scores are optimistic. Choose them on development "
    f"data, or go by the held-out F1, which scores each of {FOLDS} parts at the best threshold of the rest."
)
THRESHOLD_COLUMNS = (
    "system", "label", "support", "threshold", "precision", "recall", "f1", "f1_all", "f1_held_out",
    "unscored",
)  # fmt: skip
POINT_COLUMNS = ("threshold", "precision", "recall", "f1")
# Enough for a smooth line, and few enough for JSON.
_POINTS = 40


class _Points(NamedTuple):
    """At each distinct score, from the lowest up: the predictions that reach it, and the right ones."""

    score: Floats
    kept: Ints
    correct: Ints

    @classmethod
    def of(cls, score: Floats, right: Mask) -> "_Points":
        """A prediction without a score has an infinite one here, so it is always kept."""
        distinct, at = np.unique(score, return_inverse=True)
        kept, correct = (
            np.bincount(own, minlength=len(distinct))[::-1].cumsum()[::-1] for own in (at, at[right])
        )
        finite = np.isfinite(distinct)
        return cls(distinct[finite], kept[finite], correct[finite])

    def f1(self, gold: int) -> Floats:
        return ratio(2 * self.correct, self.kept + gold)

    def best(self, gold: int) -> int:
        """Of equally good thresholds, the lowest."""
        return int(self.f1(gold).argmax())

    def cut(self, at: int) -> float:
        """The shortest decimal that keeps the same predictions as the score at this position."""
        score = float(self.score[at])
        below = float(self.score[at - 1]) if at else -math.inf
        rounded = (
            math.floor(score * 10**places) / 10**places for places in range(2, 16) if abs(score) < 1e15
        )
        return next((value for value in rounded if below < value <= score), score)


@dataclass(frozen=True, eq=False)
class Curve:
    """One system's scores against the threshold, for one label or, with None, for all at one threshold."""

    system: str
    label: str | None
    support: int
    unscored: int
    points: _Points
    f1_held_out: float

    def at(self, positions: Ints) -> list[Row]:
        points = _Points._make(column[positions] for column in self.points)
        rates = ratio(points.correct, points.kept), ratio(points.correct, self.support)
        columns = (column.tolist() for column in (points.score, *rates, points.f1(self.support)))
        return [dict(zip(POINT_COLUMNS, values, strict=True)) for values in zip(*columns, strict=True)]

    def outline(self) -> list[Row]:
        """Some of the points, with the best: spread over the range of scores, and over the predictions."""
        score = self.points.score
        if len(score) <= _POINTS:
            return self.at(np.arange(len(score)))
        spread = score.searchsorted(np.linspace(score[0], score[-1], _POINTS * 3 // 4))
        ranked = np.linspace(0, len(score) - 1, _POINTS // 4).astype(np.int64)
        return self.at(np.unique([*spread, *ranked, self.points.best(self.support)]))

    def row(self) -> Row:
        """The best threshold. There is none where no prediction is right."""
        best = self.points.best(self.support)
        lowest, chosen = self.at(np.array([0, best]))
        is_known = bool(self.points.correct[0])
        return {
            "system": self.system,
            "label": self.label,
            "support": self.support,
            **chosen,
            "threshold": self.points.cut(best) if is_known else None,
            "f1_all": lowest["f1"],
            "f1_held_out": self.f1_held_out,
            "unscored": self.unscored,
            "reason": "No prediction is right."
            if not is_known
            else "There is too little to hold out."
            if math.isnan(self.f1_held_out)
            else None,
        }


def threshold_curves(scope: Scope, seed: int) -> list[Curve]:
    """For each system whose scores differ: a curve for all labels, and one for each of gold's."""
    spans = scope.corpus.spans
    given = np.array(
        [math.nan if one.score is None else one.score for one in spans.details], dtype=np.float64
    )
    if not np.isfinite(given).any():
        return []
    items, has_details = Items.spans(scope), np.flatnonzero(spans.detail != NO_DETAILS)
    score = np.full(len(items.layer), math.inf)
    score[has_details] = np.where(np.isfinite(given), given, math.inf)[spans.detail[has_details]]
    fold = (np.random.default_rng(seed).permutation(scope.units) % FOLDS)[items.unit]
    is_gold, curves = items.layer == GOLD, []
    groups: dict[str | None, Mask] = {None: np.ones_like(is_gold)}
    groups |= {scope.labels[code]: scope.item_label == code for code in np.unique(scope.item_label[is_gold])}
    for layer, system in enumerate(scope.systems, 1):
        if not is_gold.any() or len(np.unique(score[(items.layer == layer) & np.isfinite(score)])) < 2:
            continue
        for label, group in groups.items():
            own, gold = group & (items.layer == layer), np.bincount(fold[group & is_gold], minlength=FOLDS)
            if len((points := _Points.of(score[own], items.in_gold[own])).score):
                held_out = _held_out(score[own], items.in_gold[own], fold[own], gold)
                unscored = int(np.isinf(score[own]).sum())
                curves.append(Curve(system, label, int(gold.sum()), unscored, points, held_out))
    return curves


def _held_out(score: Floats, right: Mask, fold: Ints, gold: Ints) -> float:
    """F1 when each fold is cut at the best threshold of the others. `gold` counts each fold's spans."""
    if np.count_nonzero(gold) < 2:
        return math.nan
    kept = np.ones(len(score), dtype=np.bool_)
    for held in range(FOLDS):
        own = fold == held
        points = _Points.of(score[~own], right[~own])
        # Where the others are best with everything kept, so is this fold.
        if len(points.score) and (best := points.best(int(gold.sum() - gold[held]))):
            kept[own] = score[own] >= points.cut(best)
    return float(2 * (kept & right).sum() / (kept.sum() + gold.sum()))
