"""The result of `evaluate`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.analyses.bootstrap import summarise
from nerdiag.analyses.evaluation.spans.breakdown import Breakdown, Row, table_of
from nerdiag.analyses.evaluation.spans.counts import Counts
from nerdiag.analyses.evaluation.spans.errors import (
    GoldSuspect,
    error_table,
    examples_of,
    find_suspects,
    proposal_of,
    suspect_row,
)
from nerdiag.analyses.evaluation.spans.outcomes import Outcome
from nerdiag.analyses.evaluation.spans.scope import Scope
from nerdiag.analyses.evaluation.spans.scores import MATCHING_RULE, REPAIRS
from nerdiag.analyses.evaluation.spans.slices import SLICES
from nerdiag.analyses.evaluation.spans.statistics import paired_p
from nerdiag.analyses.evaluation.spans.thresholds import OPTIMISM, POINT_COLUMNS, THRESHOLD_COLUMNS, Curve
from nerdiag.analyses.evaluation.spans.values.result import (
    CONFUSION_COLUMNS,
    DOCUMENT_COLUMNS,
    VALUE_COLUMNS,
    ValueScores,
    WrongValue,
)
from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, score
from nerdiag.corpus.corpus import Corpus

if TYPE_CHECKING:
    import pandas as pd

_PAIR_COLUMNS = ("a", "b", "difference", "low", "high", "p")
_DIFFERENCE_COLUMNS = ("attribute", "bucket", "support", "f1_a", "f1_b", "difference", "low", "high", "p")
_SUSPECT_COLUMNS = (
    "document", "start", "end", "gold_text", "gold_label", "predicted_text", "predicted_label", "votes",
    "reason",
)  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """System `a` against `b`. `overall` has the paired difference in F1, with `low`, `high` and `p`."""

    a: str
    b: str
    overall: Row
    bucket_rows: list[Row]
    diagnosis_rows: list[Row]

    def __repr__(self) -> str:
        difference, low, high, p = (score(self.overall[key]) for key in _PAIR_COLUMNS[2:])
        test = "" if math.isnan(self.overall["p"]) else f" (likely {low} to {high}, p = {p})"
        return f"<Comparison: F1 of {self.a} less {self.b} is {difference}{test}>"

    @cached_property
    def buckets(self) -> "pd.DataFrame":
        return table_of(self.bucket_rows, _DIFFERENCE_COLUMNS)

    @cached_property
    def diagnosis(self) -> "pd.DataFrame":
        """For each attribute, the bucket in which `a` is furthest ahead, and that where it is furthest
        behind.
        """
        return table_of(self.diagnosis_rows)

    def to_json(self) -> dict[str, Any]:
        return dict(plain({**self.overall, "buckets": self.bucket_rows, "diagnosis": self.diagnosis_rows}))


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`corpus` holds gold and then the systems.

    The tables are made when first used: `systems`, `labels`, `buckets`, `diagnoses`, `profile`, `pairs`,
    `errors`, `suspects` and `failures`. The `_rows` hold the same for those who should not wait for pandas.
    Attributes, linking ids and document labels are in `value_scores`, `document_label_scores`,
    `value_confusions` and `value_errors`. Predictions with scores give `thresholds` and `threshold_curves`.
    """

    scope: Scope
    total: Counts
    outcomes: Sequence[Outcome]
    scores: Sequence[Row]
    breakdowns: Mapping[str, Breakdown]
    dataset: Row
    critical: tuple[str, ...]
    repair: str
    notices: tuple[Notice, ...]
    values: ValueScores
    curves: Sequence[Curve]

    def __repr__(self) -> str:
        documents = count(self.dataset["documents"], "document")
        return f"<Evaluation: {count(len(self.scores), 'system')} on {documents}>"

    @property
    def corpus(self) -> Corpus:
        return self.scope.corpus

    @property
    def names(self) -> list[str]:
        """The systems, in the order given."""
        return self.scope.systems

    @property
    def ranking(self) -> list[str]:
        """The systems, from the highest F1 down."""
        f1 = np.nan_to_num(self.total.f1[:, 0, 0], nan=-1)
        return [self.names[system] for system in np.argsort(-f1, kind="stable").tolist()]

    @property
    def rules(self) -> str:
        return f"{MATCHING_RULE} {REPAIRS[self.repair]}"

    @property
    def replicates(self) -> int:
        return int(self.total.gold.shape[-1]) - 1

    def position(self, system: str) -> int:
        if system not in self.names:
            message = f"There is no system named '{system}'. Choose from: {listing(self.names, 12)}."
            raise InputError(message, code="unknown-layer")
        return self.names.index(system)

    @cached_property
    def system_rows(self) -> list[Row]:
        variants = ("macro", "overlap", "untyped")
        return [
            {key: value for key, value in row.items() if not isinstance(value, dict | list)}
            | {f"f1_{name}": row[name]["f1"] for name in variants}
            | row["errors"]
            for row in self.scores
        ]

    @cached_property
    def systems(self) -> "pd.DataFrame":
        return table_of(self.system_rows)

    @cached_property
    def label_rows(self) -> list[Row]:
        return [{"system": row["name"], **label} for row in self.scores for label in row["labels"]]

    @cached_property
    def labels(self) -> "pd.DataFrame":
        return table_of(
            self.label_rows, ("system", "label", "tp", "fp", "fn", "support", "precision", "recall", "f1")
        )

    @cached_property
    def failures(self) -> "pd.DataFrame":
        """Each system's failure rates, if any system is a language model's grounded answers."""
        rows = [
            {"system": row["name"], "failure": name, **failure}
            for row in self.scores
            for name, failure in row.get("failures", {}).items()
        ]
        return table_of(rows, ("system", "failure", "count", "of", "rate", "reason"))

    @cached_property
    def thresholds(self) -> "pd.DataFrame":
        """The threshold with the best F1 on this data, for all labels together (no `label`) and for each."""
        return table_of([curve.row() for curve in self.curves], THRESHOLD_COLUMNS)

    @cached_property
    def threshold_curves(self) -> "pd.DataFrame":
        """The scores at every distinct threshold."""
        rows = [
            {"system": curve.system, "label": curve.label, **point}
            for curve in self.curves
            for point in curve.at(np.arange(len(curve.points.score)))
        ]
        return table_of(rows, ("system", "label", *POINT_COLUMNS))

    @cached_property
    def value_scores(self) -> "pd.DataFrame":
        """The attributes and linking ids of spans and links, by `setting`: `given_span` or `end_to_end`."""
        return table_of(self.values.attribute_rows(), VALUE_COLUMNS)

    @cached_property
    def document_label_scores(self) -> "pd.DataFrame":
        """`f1` is the micro score."""
        return table_of(self.values.document_rows(), DOCUMENT_COLUMNS)

    @cached_property
    def value_confusions(self) -> "pd.DataFrame":
        return table_of(plain(self.values.confusion_rows()), CONFUSION_COLUMNS)

    @cached_property
    def value_errors(self) -> "pd.DataFrame":
        """Each document, and each exactly matched span or link, with another value than gold's."""
        return table_of([error._asdict() for error in self.values.errors], WrongValue._fields)

    @cached_property
    def _cells(self) -> list[dict[str, list[Row]]]:
        return [{name: b.cells(s) for name, b in self.breakdowns.items()} for s in range(len(self.names))]

    @cached_property
    def buckets(self) -> "pd.DataFrame":
        """`from` and `to` are the edges of an ordered bucket, and NaN for a category."""
        no_edges = {"from": math.nan, "to": math.nan}
        return table_of(
            [
                {"system": system, "attribute": attribute, **cell}
                | (no_edges if isinstance(cell["from"], str) else {})
                for system, cells in zip(self.names, self._cells, strict=True)
                for attribute, own in cells.items()
                for cell in own
            ]
        )

    @cached_property
    def diagnoses(self) -> "pd.DataFrame":
        return table_of(
            [
                {"system": name, **row}
                for system, name in enumerate(self.names)
                for row in self.diagnosis_rows(system)
            ]
        )

    def diagnosis_rows(self, system: int) -> list[Row]:
        return [{"attribute": name, **b.diagnosis(system)} for name, b in self.breakdowns.items()]

    @cached_property
    def profile_rows(self) -> list[Row]:
        return [breakdown.profile() for breakdown in self.breakdowns.values()]

    @cached_property
    def profile(self) -> "pd.DataFrame":
        return table_of(self.profile_rows)

    def pair(self, a: str, b: str) -> Row:
        """The paired difference in F1, as in `pairs`."""
        return self._pair(self.position(a), self.position(b))

    def candidate(self, baseline: str | None) -> str:
        """The best system other than the baseline."""
        return next(name for name in self.ranking if name != baseline)

    def _pair(self, a: int, b: int) -> Row:
        series = self.total.f1[a, 0] - self.total.f1[b, 0]
        values = (column[0] for column in summarise(series, self.scope.units))
        return dict(
            zip(_PAIR_COLUMNS, (self.names[a], self.names[b], *values, paired_p(series)), strict=True)
        )

    @cached_property
    def pair_rows(self) -> list[Row]:
        return [self._pair(a, b) for a, b in combinations(map(self.position, self.ranking), 2)]

    @cached_property
    def pairs(self) -> "pd.DataFrame":
        """The paired bootstrap of every two systems, the better first. `p` is not adjusted for their
        number.
        """
        return table_of(self.pair_rows, _PAIR_COLUMNS)

    def compare(self, a: str, b: str) -> Comparison:
        first, second = self.position(a), self.position(b)
        breakdowns = self.breakdowns.values()
        return Comparison(
            a,
            b,
            self._pair(first, second),
            [row for breakdown in breakdowns for row in breakdown.differences(first, second)],
            [breakdown.contrast(first, second) for breakdown in breakdowns],
        )

    @cached_property
    def errors(self) -> "pd.DataFrame":
        return error_table(self.scope, self.outcomes, self.critical)

    def errors_in(self, attribute: str, bucket: str) -> "pd.DataFrame":
        """The errors whose gold span or prediction lies in a bucket."""
        breakdown, errors = self.breakdowns[attribute], self.errors
        rows = breakdown.rows_in([each.name for each in breakdown.division.buckets].index(bucket))
        return errors[errors[["gold_row", "predicted_row", "unplaced_item"]].isin(rows).any(axis=1)]

    @cached_property
    def _suspects(self) -> list[GoldSuspect]:
        return find_suspects(self.scope, self.outcomes)

    @cached_property
    def suspect_rows(self) -> list[Row]:
        return [suspect_row(self.scope, suspect) for suspect in self._suspects]

    @cached_property
    def suspects(self) -> "pd.DataFrame":
        """Suspected label errors: the places where most systems agree against gold."""
        return table_of(self.suspect_rows, _SUSPECT_COLUMNS)

    def proposals(self) -> list[Proposal]:
        """One for each row of `suspects`, for the adjudication queue."""
        return [proposal_of(self.scope, suspect) for suspect in self._suspects]

    def _with_examples(self, system: int, attribute: str) -> list[Row]:
        breakdown, outcome = self.breakdowns[attribute], self.outcomes[system]
        rows, cell = breakdown.items.row, breakdown.division.cell
        return [
            {**row, "examples": examples_of(self.scope, system + 1, outcome, rows.compress(cell == bucket))}
            for bucket, row in enumerate(self._cells[system][attribute])
        ]

    def to_json(self) -> dict[str, Any]:
        systems = [
            {
                **row,
                "buckets": {n: self._with_examples(system, n) for n in cells if n not in SLICES},
                "slices": {n: self._with_examples(system, n) for n in cells if n in SLICES},
                "diagnosis": self.diagnosis_rows(system),
                "subtasks": {},
                **self.values.json_of(row["name"]),
            }
            for system, (row, cells) in enumerate(zip(self.scores, self._cells, strict=True))
        ]
        value = {
            **self.dataset,
            "matching": MATCHING_RULE,
            "repair": self.repair,
            "critical": self.critical,
            "bootstrap": {"unit": self.scope.unit_name, "n": self.replicates},
            "systems": systems,
            "attributes": self.profile_rows,
            "pairs": self.pair_rows,
            "suspects": self.suspect_rows,
            "thresholds": [curve.row() | {"curve": curve.outline()} for curve in self.curves],
            **({"caveat": OPTIMISM} if self.curves else {}),
            "notices": self.notices,
        }
        return dict(plain(value))
