"""Many systems on many datasets."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.evaluation.answer_terms import Policy
from nerdiag.analyses.evaluation.inputs.manifest import Field, read_manifest
from nerdiag.analyses.evaluation.inputs.systems import load_training, load_with_systems
from nerdiag.analyses.evaluation.spans.analysis import evaluate_spans
from nerdiag.analyses.evaluation.spans.breakdown import table_of
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import listing
from nerdiag.corpus.document import Origin
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    import pandas as pd

NO_GROUP = "(none)"
_CELL_COLUMNS = ("from", "to", "support", "predicted", "tp", "precision", "recall", "f1", "low", "high")


@dataclass(frozen=True, eq=False)
class Suite:
    """An evaluation for each dataset, and the same tables over all of them, with the systems' fields."""

    evaluations: Mapping[str, Evaluation]
    systems: Mapping[str, Mapping[str, Field]] = field(default_factory=dict)
    origins: Sequence[Origin] = ()

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for fields in self.systems.values() for name in fields))

    @property
    def notices(self) -> list[Notice]:
        notices = list(dict.fromkeys(n for result in self.evaluations.values() for n in result.notices))
        scored = {name for result in self.evaluations.values() for name in result.names}
        if idle := [name for name in self.systems if name not in scored]:
            message = f"The manifest describes {listing(idle)}, but no dataset has a system of that name."
            notices.append(Notice("warning", "system-not-scored", message))
        return notices

    def _stacked(self, table: Callable[[Evaluation], "pd.DataFrame"]) -> "pd.DataFrame":
        """One table from each dataset's, with a `dataset` column and the systems' fields."""
        import pandas as pd

        parts = {name: table(result) for name, result in self.evaluations.items()}
        stacked = pd.concat(parts, names=["dataset", None]).reset_index(level=0).reset_index(drop=True)
        if "system" in (stacked := stacked.rename(columns={"name": "system"})):
            stacked.insert(0, "system", stacked.pop("system"))
            for name in self.fields:
                values = [self.systems.get(system, {}).get(name) for system in stacked["system"]]
                stacked[f"system.{name}" if name in stacked else name] = pd.Series(values, dtype=object)
        return stacked

    @cached_property
    def scores(self) -> "pd.DataFrame":
        return self._stacked(lambda result: result.systems)

    @cached_property
    def buckets(self) -> "pd.DataFrame":
        """System × dataset × attribute × bucket. Each dataset has its own edges."""
        return self._stacked(lambda result: result.buckets)

    @cached_property
    def profile(self) -> "pd.DataFrame":
        return self._stacked(lambda result: result.profile)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """`buckets` for other programs, with each system's score on everything as the attribute `overall`.

        An ordered bucket is known by its position from 0, which means the same on every dataset.
        """
        return self._stacked(_numbered_buckets)

    def grouped(self, by: str, *, buckets: bool = False) -> "pd.DataFrame":
        """The mean, lowest and highest F1 of the systems that share a field's value, by dataset or bucket."""
        if by not in self.fields:
            known = f"Choose from: {listing(self.fields)}." if self.fields else "Add it under [systems.NAME]."
            raise InputError(f"No system in the manifest has the field '{by}'. {known}", code="unknown-field")
        table = self.buckets if buckets else self.scores
        groups = [str(self.systems.get(system, {}).get(by, NO_GROUP)) for system in table["system"]]
        keys = ["group", "dataset", *(["attribute", "bucket"] if buckets else [])]
        f1 = table.assign(group=groups, f1=table["f1"].astype(float)).groupby(keys, sort=False)["f1"]
        return f1.agg(systems="size", f1="mean", lowest="min", highest="max").reset_index()

    def to_json(self, group: str | None = None) -> dict[str, Any]:
        value = {
            "datasets": [{"name": name, **result.to_json()} for name, result in self.evaluations.items()],
            "fields": self.systems,
            "groups": self.grouped(group) if group else [],
            "notices": self.notices,
        }
        return dict(plain(value))


def _numbered_buckets(result: Evaluation) -> "pd.DataFrame":
    rows = []
    for system, score in enumerate(result.scores):
        overall = {**score, "bucket": "all", "from": None, "to": None, "predicted": score["tp"] + score["fp"]}
        cells = [("overall", 0, overall)] + [
            (name, position if breakdown.division.ordered else cell["bucket"], cell)
            for name, breakdown in result.breakdowns.items()
            for position, cell in enumerate(breakdown.cells(system))
        ]
        rows += [
            {"system": score["name"], "attribute": name, "bucket": bucket, "range": cell["bucket"]}
            | {key: cell[key] for key in _CELL_COLUMNS}
            for name, bucket, cell in cells
        ]
    return table_of(rows)


def evaluate_manifest(
    path: str | Path,
    *,
    options: LoadOptions | None = None,
    grounding: Policy = "first",
    critical: Sequence[str] = (),
    progress: Progress = silent,
    **settings: Any,
) -> Suite:
    """Load and evaluate every dataset of a manifest. The settings are those of `evaluate`.

    A critical label applies to the datasets that have it.
    """
    manifest, options = read_manifest(Path(path)), options or LoadOptions()
    origins = [Origin(str(path), "manifest", hashlib.sha256(manifest.source.data).hexdigest())]
    evaluations = {}
    for index, (name, dataset) in enumerate(manifest.datasets.items()):
        step = portion(progress, index / len(manifest.datasets), (index + 1) / len(manifest.datasets))
        corpus = load_with_systems(
            dataset.gold,
            dataset.predictions,
            options,
            portion(step, 0, 0.4),
            llm=dataset.llm,
            grounding=grounding,
        )
        train = load_training(dataset.train, options, portion(step, 0.4, 0.6)) if dataset.train else None
        origins += [*corpus.origins, *(train.origins if train else ())]
        own = [label for label in critical if label in corpus.labels]
        evaluations[name] = evaluate_spans(
            corpus,
            train=train,
            critical=own,
            repair=options.repair,
            progress=portion(step, 0.6, 1),
            **settings,
        )
    if unknown := [label for label in critical if all(label not in e.critical for e in evaluations.values())]:
        raise InputError(f"No dataset has the critical label {listing(unknown)}.", code="unknown-label")
    return Suite(evaluations, manifest.systems, origins)
