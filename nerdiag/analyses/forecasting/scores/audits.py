"""Each dataset's audit as features, by which a score on a new dataset can be predicted."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.forecasting.scores.columns import DATASET, named
from nerdiag.analyses.forecasting.scores.new_rows import with_new
from nerdiag.analyses.forecasting.scores.table import is_numeric
from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.corpus.document import Origin
from nerdiag.formats.common.source import Source

_METRICS = ("unseen_entities", "ambiguity", "entity_density", "imbalance", "null_rate")


def read_audit(path: str | Path) -> tuple[Mapping[str, Any], Origin]:
    """The JSON that `nerdiag audit` wrote, and the record of its file for a report's provenance."""
    source = Source(Path(path))
    try:
        audit: Mapping[str, Any] = json.loads(source.text)
        dataset_statistics(audit)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        message = "This is no audit. Make one with: nerdiag audit --train TRAIN --test TEST -o NAME.json"
        raise InputError(message, file=source.name, code="no-audit") from error
    return audit, source.origin("audit")


def dataset_statistics(audit: Mapping[str, Any]) -> dict[str, float]:
    """A dataset's features, from its audit's JSON.

    Size, label count and label consistency are the training split's. The metrics are those of all splits
    together, and the attribute means those of test, if there is one.
    """
    splits = audit["splits"]
    train = splits.get("train") or max(splits.values(), key=lambda split: split["spans"])
    found = {
        "log_train_spans": math.log10(max(train["spans"], 1)),
        "label_count": len(train["labels"]),
        "label_consistency": train["label_consistency"],
    }
    found |= {
        m["metric"]: m["value"] for m in audit["metrics"] if m["split"] == "all" and m["metric"] in _METRICS
    }
    described = "test" if any(row["split"] == "test" for row in audit["attributes"]) else None
    found |= {
        f"mean_{row['attribute']}": row["mean"]
        for row in audit["attributes"]
        if described in (None, row["split"])
    }
    return {name: np.nan if value is None else float(value) for name, value in found.items()}


def with_audits(
    frame: pd.DataFrame, target: str, features: Sequence[str], audits: Mapping[str, Mapping[str, Any]]
) -> tuple[pd.DataFrame, list[str]]:
    """The table with audit statistics as new columns and empty rows for new datasets, and those columns.

    Only statistics that every audit has, and that vary, are added.
    """
    column = named(frame.columns, DATASET)
    if column is None or is_numeric(frame[column]):
        raise InputError("Audits are joined by a column of names called dataset. Add one.", code="usage")
    if lacking := sorted(set(frame[column]) - set(audits)):
        message = f"There is no audit of {listing(lacking)}. Give one for every {column}, under its name."
        raise InputError(message, code="missing-audit")
    for name in sorted(set(audits) - set(frame[column])):
        frame = with_new(frame, target, features, column, name)
    statistics = pd.DataFrame({name: dataset_statistics(audit) for name, audit in audits.items()}).T.dropna(
        axis=1
    )
    names = [name for name in statistics if name not in frame and statistics[name].nunique() > 1]
    return frame.join(statistics[names], on=column), names
