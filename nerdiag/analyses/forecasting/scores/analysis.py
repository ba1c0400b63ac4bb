"""Predicting the empty cells of a table of results, after Ye, Liu, Fu and Neubig (2021)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from nerdiag.analyses.forecasting.scores.audits import with_audits
from nerdiag.analyses.forecasting.scores.cell_checks import check_numbers, check_scores
from nerdiag.analyses.forecasting.scores.cleanup import cleaned, drop_unscorable
from nerdiag.analyses.forecasting.scores.columns import (
    check_target,
    choose_features,
    default_target,
    require,
    resolve_column,
)
from nerdiag.analyses.forecasting.scores.design import Design
from nerdiag.analyses.forecasting.scores.intervals import too_few
from nerdiag.analyses.forecasting.scores.new_rows import completed, with_new
from nerdiag.analyses.forecasting.scores.predictors.registry import BLENDED, DEFAULT, METHODS
from nerdiag.analyses.forecasting.scores.questions import (
    FEWEST_GROUPS,
    FOLDS,
    ForecastQuestion,
    folds_of,
    questions_of,
)
from nerdiag.analyses.forecasting.scores.result import Forecast, Validation
from nerdiag.analyses.forecasting.scores.validation import CrossValidation, ForecastSetup
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Ints

if TYPE_CHECKING:
    from nerdiag.analyses.audit.result import Audit

# Measured coverage that falls this far below the level gets a warning.
_SHORTFALL = 0.05


def forecast(
    table: pd.DataFrame,
    *,
    target: str | None = None,
    features: Sequence[str] | None = None,
    new: Mapping[str, str] | None = None,
    complete: bool = False,
    audits: "Mapping[str, Audit | Mapping[str, Any]] | None" = None,
    method: str = DEFAULT,
    compare: Sequence[str] = (),
    hold_out: Sequence[str] | None = None,
    level: float = 0.95,
    bootstrap: int = 0,
    seed: int = 0,
    progress: Progress = silent,
) -> Forecast:
    """Predict the rows whose `target` is empty, each with an interval whose coverage is measured.

    Totals, notes and buckets with no spans are left out, with a notice; the other rows keep their numbers.

    More empty rows are appended by `new`, such as `{"system": "ours"}`, and by `complete`, for the cells
    that only some systems have. `audits` gives each dataset's audit, or its JSON, by name: the statistics
    become features, and a name that the table lacks is a new dataset.

    Validation holds out what is new about the rows to predict, or else the `hold_out` columns; an empty
    list means single cells. `compare` adds methods to it. Intervals are conformal, or percentiles of
    `bootstrap` refits of `method`, for which gradient boosting stands in for the default.
    """
    setup = _setup(method, compare, level, bootstrap, seed)
    results = cleaned(table)
    frame = results.frame()
    target = resolve_column(frame, target) if target else default_target(frame)
    if target is None:
        raise InputError("No column holds only numbers, so there is no score to predict.", code="no-target")
    require(frame, [target])
    drop_unscorable(results, target)
    frame = frame if len(frame) == len(results.cells) else results.frame()
    check_scores(results, frame, target)
    check_target(frame, target)
    chosen, notices = choose_features(
        frame, target, features and [resolve_column(frame, name) for name in features]
    )
    check_numbers(results, frame, chosen)
    frame, notices = frame.reset_index(drop=True), results.notices + notices
    frame = completed(frame, target, chosen) if complete else frame
    for given, name in (new or {}).items():
        column = resolve_column(frame, given)
        frame = with_new(frame, target, chosen, column, name)
        chosen = list(dict.fromkeys([*chosen, column]))
    if audits:
        plain = {name: own if isinstance(own, Mapping) else own.to_json() for name, own in audits.items()}
        frame, statistics = with_audits(frame, target, chosen, plain)
        chosen += statistics
    design = Design.of(frame, target, chosen)
    questions = questions_of(design, hold_out and [resolve_column(frame, name) for name in hold_out])
    # One thread is fastest on matrices this small, and gives the same sums on every run.
    with threadpool_limits(1):
        answers = [
            _predict_rows(
                design,
                *entry,
                setup,
                notices,
                portion(progress, n / len(questions), (n + 1) / len(questions)),
            )
            for n, entry in enumerate(questions.items())
        ]
    # Rows keep their numbers in the given table, and added ones follow it.
    numbers = np.append(results.cells.index, len(table) + np.arange(len(frame) - len(results.cells)))

    def renumbered(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(row=numbers[rows["row"]])

    validations = tuple(replace(own, cells=renumbered(own.cells)) for _, own in answers if own)
    if not validations:
        raise InputError(notices[-1].message, code="too-few-groups")
    predictions = pd.concat([renumbered(rows) for rows, _ in answers]).sort_values("row", ignore_index=True)
    if predictions.empty:
        message = (
            f"No {target} is empty, so the methods were only validated. Add a row for each run to predict."
        )
        notices.append(Notice("info", "nothing-to-predict", message))
    return Forecast(
        frame.set_axis(numbers),
        target,
        tuple(chosen),
        setup.method,
        level,
        predictions,
        validations,
        tuple(notices),
    )


def _setup(method: str, compare: Sequence[str], level: float, bootstrap: int, seed: int) -> ForecastSetup:
    """The options that validation needs, once they are checked."""
    for name in (method, *compare):
        if name != DEFAULT and name not in METHODS:
            message = f"There is no method {name}. Choose among {listing([DEFAULT, *METHODS], 12)}."
            raise InputError(message, code="usage")
    if not 0 < level < 1:
        raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level:g}.", code="usage")
    compared = tuple(name for name in METHODS if name in (*BLENDED, *compare, method))
    return ForecastSetup(
        "boosting" if bootstrap and method == DEFAULT else method, compared, level, bootstrap, seed % 2**32
    )


def _predict_rows(
    design: Design,
    question: ForecastQuestion,
    rows: Ints,
    setup: ForecastSetup,
    notices: list[Notice],
    progress: Progress,
) -> tuple[pd.DataFrame, Validation | None]:
    """Validate one question and predict its `rows`. With too few groups there is no validation."""
    known = np.flatnonzero(np.isfinite(design.y))
    folds = folds_of(design.take(known), question, setup.seed)
    table = pd.DataFrame({"row": rows, "value": np.nan, "low": np.nan, "high": np.nan})
    table = table.assign(question=question.title, coverage=np.nan, reason=None)
    if len(folds) < 2 or (question.group_count(design.take(known)) or FEWEST_GROUPS) < FEWEST_GROUPS:
        reason = f"Nothing can be said of {question.title}: that takes results for at least three others."
        notices.append(Notice("error", "too-few-groups", reason))
        return table.assign(reason=reason), None
    design = _usable_features(design, rows, question, notices)
    split = 0.15 if setup.bootstrap else 0.8
    held_out = CrossValidation(design.take(known), question, folds, setup, portion(progress, 0, split))
    validation = held_out.validation(len(rows), portion(progress, split, 0.85))
    validation = replace(validation, cells=validation.cells.assign(row=known[validation.cells["row"]]))
    notices += _interval_warnings(validation, setup)
    if len(rows):
        table["value"], table["low"], table["high"] = held_out.forecast(
            design.take(rows), portion(progress, 0.85, 1)
        )
    return table.assign(coverage=validation.figures(setup.method)["coverage"]), validation


def _usable_features(design: Design, rows: Ints, question: ForecastQuestion, notices: list[Notice]) -> Design:
    """The design without the features that the rows to predict mostly lack.

    Validating with those would promise too much. This also warns of numbers beyond the known range.
    """
    lacks = design.gaps[rows].sum(axis=0) > len(rows) / 2
    rare = design.gaps[np.isfinite(design.y)].mean(axis=0) < 0.5
    # A blank category that is common among the known rows is a value like any other.
    blank = [
        name
        for name, unknown in zip(design.factors, lacks & rare, strict=True)
        if unknown and name not in (*question.columns, *design.numeric)
    ]
    beyond = []
    for name, values in zip(design.numeric, design.numbers.T, strict=True):
        seen, asked = values[np.isfinite(design.y) & np.isfinite(values)], values[rows]
        if not len(seen) or 2 * np.isnan(asked).sum() > len(asked):
            blank.append(name)
        elif np.any(np.abs(asked - asked.clip(seen.min(), seen.max())) > 0.1 * np.ptp(seen)):
            beyond.append(name)
    if blank:
        message = f"For {question.title}, {listing(blank)} is left out: the rows to predict mostly lack it."
        notices.append(Notice("info", "feature-unknown", message))
    if beyond:
        message = (
            f"Some rows to predict lie outside the known range of {listing(beyond)}. "
            "Their ranges may be too narrow."
        )
        notices.append(Notice("warning", "extrapolation", message))
    return design.without(blank)


def _interval_warnings(validation: Validation, setup: ForecastSetup) -> list[Notice]:
    """Warnings that the intervals rest on too few rows or groups, or are too narrow."""
    tested, coverage = len(validation.cells), validation.figures(setup.method)["coverage"]
    doubts = {}
    if too_few(tested, setup.level) and not setup.bootstrap:
        doubts["few-rows"] = (
            f"{count(tested, 'result')} are too few to measure how wide the ranges must be. "
            "They assume a bell curve of errors, and how often they hold is itself a rough figure."
        )
    if validation.held_out and validation.folds < FOLDS:
        doubts["few-groups"] = (
            f"The figures for {validation.question} rest on {validation.folds} held-out groups. "
            "The next may be unlike them."
        )
    if coverage < setup.level - _SHORTFALL:
        doubts["low-coverage"] = (
            f"For {validation.question}, the ranges are too narrow: they held only {coverage:.1%} "
            f"of the held-out results, not {100 * setup.level:g}%."
        )
    return [Notice("warning", code, message) for code, message in doubts.items()]
