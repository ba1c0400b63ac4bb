"""Adding to a table the rows that one wants predicted."""

import math
from collections.abc import Sequence

import pandas as pd

from nerdiag.analyses.forecasting.scores.columns import SYSTEM, named, require
from nerdiag.analyses.forecasting.scores.design import Design
from nerdiag.analyses.forecasting.scores.table import as_text, is_numeric
from nerdiag.core.errors import InputError


def with_new(
    frame: pd.DataFrame, target: str, features: Sequence[str], column: str, name: str
) -> pd.DataFrame:
    """The table with empty rows for a new system, dataset or other value, in each cell of the others."""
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
    """The table with an empty row wherever a system lacks a cell that another system has."""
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
    """The table with `rows` added, and their other features filled in where the table determines them.

    A feature is copied if one of the rows' columns determines it, or all of them but the system do. A
    bucket's size, for example, is the same for every system.
    """
    keys = list(rows.columns)
    system = named(keys, SYSTEM)
    key_sets = [[key] for key in keys] + [[key for key in keys if key != system]]
    for name in features:
        if name in rows:
            continue
        for key_set in filter(None, key_sets):
            groups = frame.groupby(key_set, dropna=False)[name]
            if groups.ngroups < len(frame) and groups.nunique().max() == 1:
                rows = rows.merge(groups.first().reset_index(), how="left", on=key_set)
                break
    joined = pd.concat([frame, rows], ignore_index=True)
    return joined.assign(**{name: as_text(joined[name]) for name in frame if not is_numeric(frame[name])})
