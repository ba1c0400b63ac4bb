"""A learning curve, as measured and as extended."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, score
from nerdiag.corpus.corpus import Corpus

CAVEAT = (
    "This speaks for nerdiag's CPU tagger, a CRF with no pretraining, and for more text of the same kind. "
    "A pretrained model starts higher and usually gains less."
)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """`points` are measured, and `forecasts` are at `times` the `tokens` there are to learn from.

    In both, `label` is empty for all labels together. `gain` is over the forecast for today's size.
    `low` and `high` are a likely range, whose coverage one corpus cannot measure. `check` tries the
    method on this corpus: the largest run, as forecast from the runs up to a quarter of its size.
    """

    corpus: Corpus
    layer: str
    tokens: int
    points: pd.DataFrame
    forecasts: pd.DataFrame
    check: dict[str, float]
    notices: tuple[Notice, ...]

    @property
    def conclusion(self) -> str:
        overall = self.forecasts[self.forecasts["label"] == ""]
        now, more = overall.iloc[0], overall.iloc[min(1, len(overall) - 1)]
        if math.isnan(now["f1"]):
            return f"From {count(self.tokens, 'token')}, the curve cannot be extended: {now['reason']}."
        return (
            f"From {count(self.tokens, 'token')}, the CPU tagger should reach an F1 of {score(now['f1'])}. "
            f"With {more['times']:g} times as much, expect {score(more['f1'])}: "
            f"{100 * more['gain']:.1f} points more, likely {100 * more['gain_low']:.1f} "
            f"to {100 * more['gain_high']:.1f}."
        )

    @property
    def check_sentence(self) -> str:
        return (
            f"As a check, the runs up to a quarter of the largest forecast {score(self.check['forecast'])} "
            f"for it, and it scored {score(self.check['measured'])}."
        )

    @property
    def omissions(self) -> list[str]:
        """Which labels have no forecast, and why."""
        labels = self.forecasts["label"].replace("", "all labels").groupby(self.forecasts["reason"])
        return [f"No forecast for {listing(own.unique().tolist())}: {reason}." for reason, own in labels]

    def to_json(self) -> dict[str, Any]:
        return {
            "layer": self.layer,
            "tokens": self.tokens,
            "caveat": CAVEAT,
            "points": plain(self.points),
            "forecasts": plain(self.forecasts),
            "check": plain(self.check),
            "notices": [notice.to_json() for notice in self.notices],
        }
