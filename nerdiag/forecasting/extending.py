"""Adding to a table the rows that one wants predicted, and the statistics of its datasets."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.base.errors import InputError
from nerdiag.base.wording import listing
from nerdiag.corpus.document import Origin
from nerdiag.forecasting.columns import DATASET, SYSTEM, named, require
from nerdiag.forecasting.design import Design
from nerdiag.forecasting.table import as_text, is_numeric
from nerdiag.formats.source import Source

_METRICS = ("unseen_entities", "ambiguity", "entity_density", "imbalance", "null_rate")


def with_new(
    frame: pd.DataFrame, target: str, features: Sequence[str], column: str, name: str
) -> pd.DataFrame:
    """With empty rows for a new system, dataset or other value: one for each cell that the others have."""
    require(frame, [column])
    if is_numeric(frame[column]):
        value = float(pd.to_numeric(name, errors="coerce"))
        if not math.isfinite(value):
            raise InputError(f"{column} holds numbers, and {name!r} is none.", code="usage")
    wanted = value if is_numeric(frame[column]) else name
    if (frame[column] == wanted).any():
        raise InputError(f"The table already has {column} {name}. Choose a new name.", code="usage")
    cells = _crossed_with(frame, column, Design.of(frame, target, features).factors)
    rows = frame[cells].drop_duplicates() if cells else pd.DataFrame(index=[0])
    return _appended(frame, rows.assign(**{column: wanted}), features)


def completed(frame: pd.DataFrame, target: str, features: Sequence[str]) -> pd.DataFrame:
    """With an empty row wherever a system lacks a cell that another system has."""
    factors = list(Design.of(frame, target, features).factors)
    if len(factors) < 2:
        raise InputError("Completing a table needs two categorical features or more.", code="usage")
    system = named(factors, SYSTEM) or factors[0]
    others = _crossed_with(frame, system, factors)
    if not others:
        return frame
    factors = [system, *others]
    grid = frame[[system]].drop_duplicates().merge(frame[others].drop_duplicates(), how="cross")
    grid = grid.merge(frame[factors].drop_duplicates(), how="left", indicator="_found")
    return _appended(frame, grid.loc[grid["_found"] == "left_only", factors], features)


def _crossed_with(frame: pd.DataFrame, column: str, factors: Sequence[str]) -> list[str]:
    """The factors that vary within a value of `column`. The rest describe it, as an encoder does a system."""
    return [name for name in factors if frame[name].groupby(frame[column]).nunique().max() > 1]


def _appended(frame: pd.DataFrame, rows: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
    """A number carries over where it does not depend on the system, as a bucket's size does not."""
    keys = list(rows.columns)
    system = named(keys, SYSTEM)
    ways = [[key] for key in keys] + [[key for key in keys if key != system]]
    for name in features:
        if name in rows:
            continue
        for way in filter(None, ways):
            groups = frame.groupby(way, dropna=False)[name]
            if groups.ngroups < len(frame) and groups.nunique().max() == 1:
                rows = rows.merge(groups.first().reset_index(), how="left", on=way)
                break
    joined = pd.concat([frame, rows], ignore_index=True)
    return joined.assign(**{name: as_text(joined[name]) for name in frame if not is_numeric(frame[name])})


def read_audit(path: str | Path) -> tuple[Mapping[str, Any], Origin]:
    source = Source(Path(path))
    try:
        audit: Mapping[str, Any] = json.loads(source.text)
        dataset_statistics(audit)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        message = "This is no audit. Make one with: nerdiag audit --train TRAIN --test TEST -o NAME.json"
        raise InputError(message, file=source.name, code="no-audit") from error
    return audit, source.origin("audit")


def dataset_statistics(audit: Mapping[str, Any]) -> dict[str, float]:
    """What an audit's JSON says of a dataset's difficulty: its training size, and the rest on test."""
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
    """With the statistics that all audits have as new columns, and empty rows for each new dataset."""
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
