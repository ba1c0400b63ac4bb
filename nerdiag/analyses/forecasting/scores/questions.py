"""What is new about each row to predict, and cross-validation folds that hold out the same thing.

A *question* is such a kind of prediction: missing cells, a new system, a new dataset, and so on. A new
dataset is harder than a missing cell, so each question is validated by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from nerdiag.analyses.forecasting.scores.columns import DATASET, SYSTEM
from nerdiag.analyses.forecasting.scores.design import Design, groups_of
from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Ints, Mask

FOLDS = 5
FEWEST_GROUPS = 3
"""With two groups, each one's error mirrors the other's, so neither can check an interval."""
# Up to this many groups are held out one at a time. More are dealt into FOLDS folds.
_MOST_SINGLE_GROUPS = 12
# With two things new, each gets at most this many folds, since every pairing of them is run.
_CROSSED_FOLDS = 3
# Where cells are missing at random, a few small groups are empty by chance. So a missing combination is a
# question only if it has this many rows, or accounts for most of the rows that are left.
_LARGE_GROUP = 8

Fold = tuple[Ints, Ints]
"""Rows to learn from, and rows to predict."""


@dataclass(frozen=True)
class ForecastQuestion:
    """A kind of prediction. Each entry of `unseen` is columns whose combined value no known row has.

    With none, the rows are missing cells among known values.
    """

    unseen: tuple[tuple[str, ...], ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for names in self.unseen for name in names)

    @property
    def title(self) -> str:
        parts = [
            f"a new {names[0]}" if len(names) == 1 else f"a new combination of {listing(names)}"
            for names in self.unseen
        ]
        return listing(parts) or "missing cells"

    def groups(self, rows: Design) -> Ints:
        """Each row's group, numbered from 0, with a line for each entry of `unseen`."""
        lines = [groups_of(rows.codes, list(map(rows.factors.index, names))) for names in self.unseen]
        return np.array(lines, dtype=np.int64).reshape(len(lines), len(rows))

    def group_count(self, rows: Design) -> int | None:
        """How many groups can be held out: the lesser number if two things are new, and None for cells."""
        return min((int(group.max()) + 1 for group in self.groups(rows)), default=None)


def questions_of(design: Design, hold_out: Sequence[str] | None) -> dict[ForecastQuestion, Ints]:
    """The rows to predict under each question, the commonest question first. There is at least one."""
    asked = np.isnan(design.y)
    if hold_out is not None:
        if other := [name for name in hold_out if name not in design.factors]:
            message = f"Cannot hold out {other[0]}. Choose among {listing(design.factors, 12) or 'none'}."
            raise InputError(message, code="unknown-column")
        return {ForecastQuestion((tuple(hold_out),) if hold_out else ()): np.flatnonzero(asked)}
    found = _new_levels(design, asked)
    left = asked.copy()
    for rows in found.values():
        left[rows] = False
    for factors, group in _combinations(design, ~asked) if left.any() else ():
        new = left & ~np.isin(group, group[~asked])
        large = np.bincount(group)[group][new].max(initial=0) >= _LARGE_GROUP
        if new.any() and (large or 2 * new.sum() > left.sum()):
            found[ForecastQuestion((tuple(design.factors[i] for i in factors),))] = np.flatnonzero(new)
            left &= ~new
    if left.any() or not found:
        found[ForecastQuestion()] = np.flatnonzero(left)
    return dict(sorted(found.items(), key=lambda entry: -len(entry[1])))


def _new_levels(design: Design, asked: Mask) -> dict[ForecastQuestion, Ints]:
    """The asked rows in which some factor has a value that no known row has, by question."""
    leading = {design.factor_named(SYSTEM), design.factor_named(DATASET)}
    levels = [np.unique(column[~asked]) for column in design.codes.T]
    # A column that names each row is new in every row, and so in every fold.
    new = {i: ~np.isin(design.codes[:, i], own) for i, own in enumerate(levels) if len(own) < (~asked).sum()}
    rows: dict[ForecastQuestion, list[int]] = {}
    for row in np.flatnonzero(asked).tolist():
        factors = [i for i, unseen in new.items() if unseen[row]]
        # A new dataset brings new labels with it, and so does holding one out.
        chosen = [i for i in factors if i in leading] or sorted(factors, key=lambda i: len(levels[i]))[:2]
        if chosen:
            question = ForecastQuestion(tuple((design.factors[i],) for i in sorted(chosen)))
            rows.setdefault(question, []).append(row)
    return {question: np.array(own) for question, own in rows.items()}


def _combinations(design: Design, known: Mask) -> list[tuple[tuple[int, ...], Ints]]:
    """Sets of factors whose groups hold several rows, those with the largest groups first."""
    every = tuple(range(len(design.factors)))
    sets = {every, *combinations(every[:8], 2), *combinations(every[:8], 3)}
    found = [(factors, groups_of(design.codes, factors)) for factors in sorted(sets) if len(factors) > 1]
    found = [entry for entry in found if len(np.unique(entry[1][known])) * 1.5 <= known.sum()]
    return sorted(found, key=lambda entry: (int(entry[1].max()), len(entry[0])))


def folds_of(known: Design, question: ForecastQuestion, seed: int) -> list[Fold]:
    """Five shuffled folds of cells, or folds of whole groups: one each, for up to twelve groups.

    With two things new, a fold learns only from rows that share neither with the rows that it predicts.
    """
    from sklearn.model_selection import KFold

    if not question.unseen:
        return list(KFold(FOLDS, shuffle=True, random_state=seed).split(known.y))
    random, sides = np.random.default_rng(seed), []
    for group in question.groups(known):
        size = int(group.max()) + 1
        parts = size if size <= _MOST_SINGLE_GROUPS else FOLDS
        parts = min(parts, _CROSSED_FOLDS) if len(question.unseen) > 1 else parts
        fold = (random.permutation(size) % parts)[group]
        sides.append([fold == number for number in range(parts)])
    folds = [
        (np.flatnonzero(~np.any(held, axis=0)), np.flatnonzero(np.all(held, axis=0)))
        for held in product(*sides)
    ]
    return [(train, test) for train, test in folds if len(train) > 1 and len(test)]
