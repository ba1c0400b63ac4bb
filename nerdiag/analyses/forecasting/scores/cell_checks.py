"""Checks for cells that do not fit their column. Each stops the forecast, since any reading is a guess."""

import re
from collections.abc import Iterable

import pandas as pd

from nerdiag.analyses.forecasting.scores.cleanup import CleanedTable
from nerdiag.analyses.forecasting.scores.columns import DATASET, SYSTEM
from nerdiag.analyses.forecasting.scores.table import as_numbers, as_text, folded, in_percent, is_numeric

# Column names: _IS_SHARE is surely from 0 to 1 or 100, as `test_f1` is, and _IS_SCORE may be.
_SHARE = r"f_?1|f[-_ ]?(score|measure)|acc(uracy)?|prec(ision)?|rec(all)?"
_KIND = r"(test|dev|val|eval|micro|macro|weighted|mean|avg|span|entity|overall|score|[\W_])*"
_IS_SHARE = re.compile(rf"{_KIND}({_SHARE}|[fpr]){_KIND}")
_IS_SCORE = re.compile(rf"{_SHARE}|score|bleu|result|metric|value|perf")
# Values such as `<5`, `4+` or `1-3`, which rightly stand among numbers.
_BUCKET = re.compile(r"[<>≤≥].*|.*\+|\d+ ?[-–] ?\d+")


def check_scores(results: CleanedTable, frame: pd.DataFrame, target: str) -> None:
    """Refuse a target with a cell of text, a share outside 0 to 100, or fractions among percentages."""
    y, odd = as_numbers(frame[target])
    if odd.any():
        remedy = "Choose a column of scores, and leave empty the cells to predict."
        problem = f"The target {target} is not a number"
        raise results.error(int(odd.idxmax()), target, "target-not-numeric", problem, remedy)
    is_share = bool(_IS_SHARE.fullmatch(folded(target)))
    if is_share and (outside := (y < 0) | (y > 100)).any():
        problem = f"{target} lies outside 0 to 100"
        remedy = "Correct it, or remove the row if it is no result."
        raise results.error(int(outside.idxmax()), target, "target-out-of-range", problem, remedy)
    if not (is_share or _IS_SCORE.search(folded(target))) or y.min() < 0 or y.max() > 100:
        return
    # True percentages under 1 are rarer than those from 1 to 10.
    signed = in_percent(results.cells[target])
    low, high, between = y.between(0.1, 1) & ~signed, y > 1, int(y.between(1, 10, "right").sum())
    if high.any() and between < (low.sum() if is_share else low.any()):
        rows = high if high.sum() <= low.sum() else low
        problem = f"{target} runs from 0 to {1 if rows is high else 100} in most rows, but not"
        remedy = (
            "Put all scores on one scale, or write % after the percentages. Remove a row that is no result."
        )
        raise results.error(int(rows.idxmax()), target, "mixed-scales", problem, remedy)


def check_numbers(results: CleanedTable, frame: pd.DataFrame, features: Iterable[str]) -> None:
    """Refuse a mistyped cell in a feature of numbers, which would turn the column into categories."""
    for name in features:
        if is_numeric(frame[name]):
            continue
        text = as_text(results.cells[name])
        values, odd = as_numbers(text)
        is_category = isinstance(results.cells[name].dtype, pd.CategoricalDtype)
        if is_category or folded(name) in (*SYSTEM, *DATASET, "bucket") or odd.sum() * 3 > values.count():
            continue
        for row, cell in text[odd].items():
            if not _BUCKET.fullmatch(cell) and (re.search(r"\d", cell) or (text == cell).sum() == 1):
                problem = f"{name} holds numbers, but not"
                remedy = "Write a plain number, or leave the cell empty."
                raise results.error(row, name, "mixed-column", problem, remedy)
