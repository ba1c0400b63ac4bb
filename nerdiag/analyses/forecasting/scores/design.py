"""A table's features as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nerdiag.analyses.forecasting.scores.columns import DATASET, MOST_FACTOR_LEVELS, SCORES, SYSTEM, named
from nerdiag.analyses.forecasting.scores.table import is_numeric
from nerdiag.corpus.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Design:
    """A design matrix: the features and target of some rows of the table.

    A *factor* is a categorical feature. `codes` (rows × factors) has each value's place in sorted order, and
    `gaps` marks the codes that stand for empty text. `numbers` is rows × `numeric`. A column of numbers with
    a few repeated values, such as a bucket's position, is both a factor and a number.

    `y` is NaN in the rows to predict, and `limits` is the range to which predictions are clipped. Throughout
    this package the *known* rows are those to train on, and the *asked* rows those to predict.
    """

    factors: tuple[str, ...]
    codes: Ints
    gaps: Mask
    numeric: tuple[str, ...]
    numbers: Floats
    y: Floats
    limits: tuple[float, float]

    @classmethod
    def of(cls, frame: pd.DataFrame, target: str, features: Sequence[str]) -> "Design":
        numeric = [name for name in features if is_numeric(frame[name])]
        texts = [name for name in features if name not in numeric]
        factors = [name for name in features if name in texts or _is_factor(frame, name, texts)]
        codes = [pd.factorize(frame[name], sort=True, use_na_sentinel=False)[0] for name in factors]
        y = frame[target].to_numpy(dtype=float)
        return cls(
            tuple(factors),
            np.array(codes, dtype=np.int64).reshape(len(factors), len(frame)).T,
            (frame[factors] == "").to_numpy(dtype=bool),
            tuple(numeric),
            frame[numeric].to_numpy(dtype=float),
            y,
            _limits(target, y),
        )

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Mask) -> "Design":
        return replace(
            self, codes=self.codes[rows], gaps=self.gaps[rows], numbers=self.numbers[rows], y=self.y[rows]
        )

    def without(self, names: Sequence[str]) -> "Design":
        factors = [i for i, name in enumerate(self.factors) if name not in names]
        numeric = [i for i, name in enumerate(self.numeric) if name not in names]
        return replace(
            self,
            factors=tuple(self.factors[i] for i in factors),
            codes=self.codes[:, factors],
            gaps=self.gaps[:, factors],
            numeric=tuple(self.numeric[i] for i in numeric),
            numbers=self.numbers[:, numeric],
        )

    def factor_named(self, names: Sequence[str]) -> int | None:
        name = named(self.factors, names)
        return None if name is None else self.factors.index(name)


def groups_of(codes: Ints, factors: Sequence[int]) -> Ints:
    """A number, from 0, for each row's combination of these factors."""
    group = np.zeros(len(codes), dtype=np.int64)
    for factor in factors:
        group = np.unique(group * (codes[:, factor].max() + 1) + codes[:, factor], return_inverse=True)[1]
    return group


def shared_groups(known: Design, asked: Design, factors: Sequence[int]) -> tuple[Ints, Ints]:
    """The groups of the known rows and of the asked ones, numbered alike."""
    group = groups_of(np.concatenate((known.codes, asked.codes)), factors)
    return group[: len(known)], group[len(known) :]


def group_means(values: Floats, group: Ints, asked: Ints, prior: float = 0.0) -> tuple[Floats, Floats]:
    """The mean of `values` in each row's group: for the known rows, and for the asked ones.

    Each mean is shrunk as if its group held `prior` more zeros. A group with no known row gets 0.
    """
    size = int(max(group.max(), asked.max(initial=0))) + 1
    means = np.bincount(group, values, size) / np.maximum(np.bincount(group, minlength=size) + prior, 1)
    return means[group], means[asked]


def standardised(known: Design, asked: Design) -> Floats:
    """The numbers as z-scores by the known rows, with the asked rows below those. An empty cell is 0.

    Positive columns that span more than a factor of 20, such as sizes, are taken in logarithms. Columns that
    are constant among the known rows are left out.
    """
    columns = []
    for values in np.concatenate((known.numbers, asked.numbers)).T:
        seen = values[: len(known)][np.isfinite(values[: len(known)])]
        if not len(seen) or not np.ptp(seen):
            continue
        if np.nanmin(values) > 0 and seen.max() > 20 * seen.min():
            values, seen = np.log(values), np.log(seen)
        columns.append(np.nan_to_num((values - seen.mean()) / seen.std()).clip(-8, 8))
    return np.array(columns, dtype=float).reshape(len(columns), len(known) + len(asked)).T


def _is_factor(frame: pd.DataFrame, name: str, texts: Sequence[str]) -> bool:
    """Whether a column of numbers is also a factor: it has few values, and no text column determines it."""
    if name.lower() in (*SYSTEM, *DATASET, "bucket"):
        return True
    levels = frame[name].nunique()
    if not 1 < levels <= min(MOST_FACTOR_LEVELS, len(frame) / 3):
        return False
    return not any(frame[name].groupby(frame[other]).nunique().max() <= 1 for other in texts)


def _limits(target: str, y: Floats) -> tuple[float, float]:
    """Scores stay within 0 to 1, or 0 to 100; other values that were never negative stay so."""
    if np.nanmin(y) < 0:
        return -np.inf, np.inf
    top = float(np.nanmax(y))
    return 0.0, 1.0 if top <= 1 else 100.0 if top <= 100 and target.lower() in SCORES else np.inf
