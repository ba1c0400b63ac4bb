"""What a new version does to each model's score."""

from dataclasses import dataclass
from typing import Any

from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.core.plain import plain

_FIGURES = ("tp", "fp", "fn", "precision", "recall", "f1")


@dataclass(frozen=True)
class ScoreChange:
    """One system against each version, as `evaluate` scores it. Each side has its `rank`, from 1."""

    name: str
    old: dict[str, Any]
    new: dict[str, Any]

    @property
    def change(self) -> float | None:
        """In F1."""
        return None if None in (self.old["f1"], self.new["f1"]) else self.new["f1"] - self.old["f1"]

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "old": self.old, "new": self.new, "change": self.change}


def score_changes(old: Evaluation, new: Evaluation) -> list[ScoreChange]:
    """Both evaluations have the same systems, in the same order."""
    return [ScoreChange(*each) for each in zip(new.names, _figures(old), _figures(new), strict=True)]


def _figures(found: Evaluation) -> list[dict[str, Any]]:
    rows = [{key: row[key] for key in _FIGURES} for row in plain(found.scores)]
    return [row | {"rank": 1 + sum((one["f1"] or 0) > (row["f1"] or 0) for one in rows)} for row in rows]
