"""The result of scoring tuples or grounded entities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.corpus.corpus import Corpus

Task = Literal["ie", "gmner"]
POOLED = "all"
ERROR_COLUMNS = ["system", "subtask", "document", "start", "end", "kind", "gold", "predicted", "text"]


@dataclass(frozen=True, eq=False, repr=False)
class TaskEvaluation:
    """The scores of systems on tuples or grounded entities, as tables with one row for each:

    - `systems`: system, with the scores of the `headline` subtask and how it was compared;
    - `subtasks`: system and subtask;
    - `labels`: system, subtask and type;
    - `groups`: system, subtask and group (seen or unseen, groundable or not, with or without search);
    - `gaps`: system and subtask, with the F1 on seen types less that on unseen ones;
    - `differences`: system after the first and subtask, with its F1 less the first system's;
    - `errors`: mistake, with the `spans` of the gold and the system for showing it.
    """

    corpus: Corpus
    task: Task
    headline: str
    systems: pd.DataFrame
    subtasks: pd.DataFrame
    labels: pd.DataFrame
    groups: pd.DataFrame
    gaps: pd.DataFrame
    differences: pd.DataFrame
    errors: pd.DataFrame
    documents: int
    settings: Mapping[str, Any]
    bootstrap: Mapping[str, Any]
    notices: tuple[Notice, ...]

    def __repr__(self) -> str:
        return f"<TaskEvaluation: {self.task}, {len(self.systems)} systems, {self.documents} documents>"

    @property
    def error_counts(self) -> pd.DataFrame:
        return self.errors.groupby(["system", "subtask", "kind"], sort=False).size().reset_index(name="count")

    def to_json(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "headline": self.headline,
            "documents": self.documents,
            "settings": plain(self.settings),
            "bootstrap": dict(self.bootstrap),
            "systems": [self._system(row) for row in plain(self.systems)],
            "notices": [notice.to_json() for notice in self.notices],
        }

    def _system(self, row: dict[str, Any]) -> dict[str, Any]:
        name = row.pop("system")

        def rows(table: pd.DataFrame, subtask: str) -> list[dict[str, Any]]:
            own = table[(table["system"] == name) & (table["subtask"] == subtask)]
            found: list[dict[str, Any]] = plain(own.drop(columns=["system", "subtask"]))
            return found

        counts = self.error_counts
        subtasks = {}
        for subtask in dict.fromkeys([*self.subtasks["subtask"], *self.groups["subtask"]]):
            subtasks[subtask] = {
                **next(iter(rows(self.subtasks, subtask)), {}),
                "labels": rows(self.labels, subtask),
                "groups": {group.pop("group"): group for group in rows(self.groups, subtask)},
                "gap": next(iter(rows(self.gaps, subtask)), None),
                "difference": next(iter(rows(self.differences, subtask)), None),
                "errors": {error["kind"]: error["count"] for error in rows(counts, subtask)},
            }
        pooled = subtasks.pop(POOLED, None)
        return {
            "name": name,
            **row,
            "labels": subtasks[self.headline]["labels"],
            "buckets": {},
            "subtasks": subtasks,
            **({"generalisation": {**pooled["groups"], "gap": pooled["gap"]}} if pooled else {}),
        }
