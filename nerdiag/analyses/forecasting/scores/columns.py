"""Which column is the target, which may serve as features, and which would give the target away."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from nerdiag.analyses.forecasting.scores.table import as_numbers, folded, is_numeric
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing

FEWEST_ROWS = 8
MOST_FACTOR_LEVELS = 12
"""A column of numbers with more values than this is a measurement, and not a category."""
# The names by which a column's role is recognised, in order of preference.
SYSTEM = ("system", "model", "method")
DATASET = ("dataset", "corpus", "data")
SCORES = ("f1", "f1_score", "f-score", "f1-score", "score", "accuracy", "acc", "bleu")
# Known only once the run has been scored.
_OUTCOMES = frozenset(
    {*SCORES, "precision", "recall", "tp", "fp", "fn", "correct", "predicted", "low", "high", "rank"}
)
# Columns of an exported bucket table that describe a row, and are not features.
_EDGES = frozenset({"from", "to", "range", "reason"})
# The absolute correlation from which two columns count as the same.
_SAME = 0.9995
# The tests on ranks are made only from this many rows on.
_ROWS_FOR_RANKS = 100


def named(columns: Iterable[str], names: Sequence[str]) -> str | None:
    """The column that has the first of these names, in any case."""
    lower = {column.lower(): column for column in columns}
    return next((lower[name] for name in names if name in lower), None)


def resolve_column(frame: pd.DataFrame, name: str) -> str:
    """The column that has this name, whatever its case and spacing, or else the name as given."""
    return name if name in frame else next((own for own in frame if folded(own) == folded(name)), name)


def require(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame:
            message = f"There is no column {name}. The table has {listing(list(frame.columns), 30)}."
            raise InputError(message, code="unknown-column")


def default_target(frame: pd.DataFrame) -> str | None:
    """A column with a score's name, or else the last one of numbers, preferring one with gaps."""
    numeric = [name for name in frame if _mostly_numbers(frame[name])]
    gaps = [name for name in numeric if as_numbers(frame[name])[0].isna().any()]
    return named(frame.columns, SCORES) or next(reversed(gaps or numeric), None)


def _mostly_numbers(column: pd.Series) -> bool:
    """A mistyped cell must not hide a column, or it would never be reported."""
    values, other = as_numbers(column)
    return bool(values.count() > 3 * other.sum())


def check_target(frame: pd.DataFrame, target: str) -> None:
    column = frame[target]
    if (known := int(column.notna().sum())) < FEWEST_ROWS:
        raise InputError(
            f"Too few rows: {target} is filled in {count(known, 'row')}, and a forecast needs "
            f"at least {FEWEST_ROWS}. Add more results.",
            code="too-few-rows",
        )
    if column.nunique() == 1:
        raise InputError(
            f"The target {target} is constant: {column.max():g} in every row. There is nothing to learn; "
            "choose another column.",
            code="constant-target",
        )


def default_features(frame: pd.DataFrame, target: str) -> list[str]:
    """Every column but other outcomes of the run, bucket edges, constants and row names."""
    return [
        name
        for name in frame
        if name != target
        and name.lower() not in _OUTCOMES | _EDGES
        and frame[name].nunique() > 1
        and (is_numeric(frame[name]) or not frame[name].is_unique or _mostly_numbers(frame[name]))
    ]


def choose_features(
    frame: pd.DataFrame, target: str, wanted: Sequence[str] | None
) -> tuple[list[str], list[Notice]]:
    """The `wanted` or default features, without those that leak the target, and warnings about them."""
    features = default_features(frame, target) if wanted is None else list(dict.fromkeys(wanted))
    require(frame, features)
    if target in features:
        message = f"{target} is the target, so as a feature it gives the answer away. Leave it out."
        raise InputError(message, code="target-leak")
    known = frame[frame[target].notna()]
    leaks = _leaks(known, target, features)
    notices = [
        Notice("warning", "target-leak", f"{name} gives the target away and is left out: {why}.")
        for name, why in leaks.items()
    ]
    features = [name for name in features if name not in leaks]
    if not features:
        causes = " ".join(notice.message for notice in notices)
        message = f"{causes} No column is left to predict {target} from. Add some that describe each run."
        raise InputError(message.strip(), code="no-features")
    close = [name for name in features if is_numeric(known[name]) and _correlated(known[name], known[target])]
    if late := [name for name in features if name.lower() in _OUTCOMES or name in close]:
        message = f"{listing(late)} may give the target away: use only what is known before a run is scored."
        notices.append(Notice("warning", "possible-leak", message))
    for name in features:
        if not is_numeric(frame[name]) and name != "bucket":
            values, other = as_numbers(frame[name])
            if other.any() and values.notna().mean() > 0.9:
                row = int(other.idxmax())
                message = f"{name} is read as categories, since data row {row} holds {frame[name][row]!r}."
                notices.append(Notice("warning", "mixed-column", message))
    return features, notices


def _leaks(known: pd.DataFrame, target: str, features: Sequence[str]) -> dict[str, str]:
    """The features that give the target away, each with the reason."""
    numeric = [name for name in features if is_numeric(known[name])]
    groups = [name for name in features if name not in numeric]
    y, found = known[target], {}
    coded = [name for name in numeric if known[name].nunique() <= MOST_FACTOR_LEVELS]
    ranks = {name: y.groupby(known[name]).rank(pct=True) for name in groups}
    for name in numeric:
        # A training size also orders the scores, but it is needed to tell the rows apart.
        keys = [key for key in groups + coded if key != name]
        redundant = bool(keys) and len(known) >= _ROWS_FOR_RANKS and not known.duplicated(keys).any()
        if _correlated(known[name], y) and _rescaled(known[name], y):
            found[name] = f"it is {target} again, or on another scale"
        elif redundant and _correlated(known[name].rank(), y.rank()):
            found[name] = f"it puts the rows in the order of {target}"
        for group, order in ranks.items() if redundant else ():
            # A rank within groups, tested where the groups average ten rows or more.
            if known[group].nunique() * 10 <= len(known) and _correlated(
                known[name].groupby(known[group]).rank(pct=True), order, 0.995
            ):
                found.setdefault(name, f"within each {group}, it puts the rows in the order of {target}")
    # Precision and recall under other names. Only the first 40 columns are tried, two at a time.
    for a, b in combinations([name for name in numeric if name not in found][:40], 2):
        if _correlated(known[a] * known[b] / (known[a] + known[b]), y):
            found |= dict.fromkeys((a, b), f"{target} is the harmonic mean of {a} and {b}")
    for name in groups:
        if known[name].nunique() * 2 <= len(known) and y.groupby(known[name]).nunique().max() == 1:
            found[name] = f"each of its values goes with one value of {target}"
    return found


def _rescaled(x: pd.Series, y: pd.Series) -> bool:
    """Whether `x` is `y` or its error, as a fraction or in percent. A true cause may be linear too."""
    scaled = (x * factor for factor in (0.01, 1, 100))
    return any((guess - y).abs().mean() <= y.std() / 10 for s in scaled for guess in (s, 1 - s, 100 - s))


def _correlated(a: pd.Series, b: pd.Series, least: float = _SAME) -> bool:
    """Whether two columns correlate by at least `least`. Not if `a` is mostly empty or one is constant."""
    both = np.isfinite(a.to_numpy())
    x, y = a.to_numpy()[both], b.to_numpy()[both]
    if len(x) < max(FEWEST_ROWS, len(both) / 2) or not np.ptp(x) or not np.ptp(y):
        return False
    return bool(abs(np.corrcoef(x, y)[0, 1]) >= least)
