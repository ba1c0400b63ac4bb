"""Cleaning a table of results of what people add to it: notes, totals and variant spellings."""

import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nerdiag.analyses.forecasting.scores.columns import DATASET, SYSTEM
from nerdiag.analyses.forecasting.scores.table import BLANKS, as_numbers, as_text, folded, place_of, typed
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Level, Notice
from nerdiag.core.wording import count, listing

# Columns that list things, where a word such as `mean` is a summary and not a setting.
_LISTS = (
    *SYSTEM,
    *DATASET,
    "label",
    "class",
    "entity",
    "type",
    "language",
    "lang",
    "domain",
    "column 1",
    "unnamed: 0",
)
# Columns that count a row's gold spans.
_SUPPORT = ("support", "gold", "spans", "gold spans", "gold_spans", "n_spans")
# What summary rows are called. The words of _EXTREME count only with other evidence.
_WHOLE = r"(?:sub ?)?totals?|average|avg|mean"
_SUMMARY = re.compile(
    rf"(?:.+ )?(?:{_WHOLE})(?: f1| scores?)?|(?:{_WHOLE}) (?:of|over|across|for) .+"
    r"|(?:micro|macro)(?: f1)?|overall|accuracy|sum|median|std(?: ?dev)?|sd"
    r"|summe|gesamt|mittelwert|moyenne|promedio"
)
_EXTREME = re.compile(r"all(?: \w+)?|min|max|minimum|maximum|best|weighted")
_LETTER = re.compile("[a-z]")
_NOTE = re.compile(r"[*†‡#]|(notes?|sources?):")


@dataclass
class CleanedTable:
    """A table as it is being cleaned. `cells` are indexed by their row's place in the `given` table."""

    given: pd.DataFrame
    cells: pd.DataFrame
    notices: list[Notice] = field(default_factory=list)

    def error(self, row: int, column: str, code: str, problem: str, remedy: str) -> InputError:
        file, line = place_of(self.given, row)
        cell = as_text(self.cells[column])[row]
        message = f"{problem} in data row {row} (from 0): {cell!r}. {remedy}"
        return InputError(message, file=file, line=line, code=code)

    def leave_out(self, rows: pd.Series, level: Level, code: str, why: str) -> None:
        if not rows.any():
            return
        numbers = self.cells.index[rows].tolist()
        message = (
            f"Left out {count(len(numbers), 'row')} {why}: data {'rows' if numbers[1:] else 'row'} "
            f"{listing([str(number) for number in numbers], 8)} (from 0)."
        )
        self.notices.append(Notice(level, code, message, *place_of(self.given, numbers[0])))
        self.cells = self.cells[~rows]

    def frame(self) -> pd.DataFrame:
        return typed(self.cells).set_axis(self.cells.index)


def cleaned(table: pd.DataFrame) -> CleanedTable:
    """The table without notes, repeated headers and summaries, and with one spelling for each name."""
    results = CleanedTable(table, table.reset_index(drop=True).rename(columns=lambda name: str(name).strip()))
    if results.cells.columns.has_duplicates:
        name = results.cells.columns[results.cells.columns.duplicated()][0]
        raise InputError(f"Two columns are called {name}. Rename one.", code="repeated-column")
    if table.empty:
        return results
    text = pd.DataFrame({name: as_text(own).map(folded) for name, own in results.cells.items()})
    text = text.mask(text.isin(BLANKS - {"none"}), "")
    numbers = pd.DataFrame({name: as_numbers(own)[0] for name, own in results.cells.items()})
    results.leave_out(_notes(text, numbers), "info", "not-results", "with a note, a heading or nothing")
    text, numbers = text.loc[results.cells.index], numbers.loc[results.cells.index]
    # The columns that mostly hold words.
    names = [name for name in text if (text[name] != "").sum() > 2 * numbers[name].notna().sum()]
    summaries = _summaries(text, numbers.drop(columns=names), names)
    results.leave_out(summaries, "warning", "summary-rows", "with a total or average of others")
    for name in names:
        _fill_down(results, name)
        _respell(results, name, names)
    return results


def drop_unscorable(results: CleanedTable, target: str) -> None:
    """Leave out rows that have no score: buckets with no spans, and a precision with nothing predicted."""
    for name in results.cells:
        if folded(name) in _SUPPORT or (folded(name), folded(target)) == ("predicted", "precision"):
            scores, odd = as_numbers(results.cells[target])
            empty = (as_numbers(results.cells[name])[0] == 0) & ~odd
            # Scorers write 0 or 1 for an undefined score. Any other shows that the column counts otherwise.
            if name != target and scores[empty].dropna().isin([0, 1, 100]).all():
                results.leave_out(empty, "info", "empty-buckets", f"with no spans ({name} is 0)")


def _notes(text: pd.DataFrame, numbers: pd.DataFrame) -> pd.Series:
    """True for the rows that are empty, repeat the header, or hold only a heading or a footnote."""
    filled = (text != "").sum(axis=1)
    header = (text == [folded(name) for name in text]).sum(axis=1)
    # In a narrow table, a name by itself may be a run to predict.
    words = text.map(lambda cell: len(cell.split())).max(axis=1)
    longest = words[filled > 1].max()
    lone = (filled == 1) & ((text.shape[1] > 3) | (words > longest + 2 * (text.shape[1] < 3)))
    marked = text.astype(object).sum(axis=1).map(lambda row: bool(_NOTE.match(row))).astype(bool)
    marked &= words > 1
    return (filled == 0) | (2 * header > filled) | ((lone | marked) & numbers.isna().all(axis=1))


def _summaries(text: pd.DataFrame, numbers: pd.DataFrame, names: list[str]) -> pd.Series:
    """True for the rows that hold a total or an average of other rows.

    A word such as `mean` may be a setting. So outside a list of systems or the like, the row must also lack a
    name that most rows have, or hold the others' sum or mean.
    """
    blank = text[names] == ""
    usual = [name for name in names if blank[name].mean() < 0.3]
    # A row of numbers with no name at all.
    found = blank[usual].all(axis=1) & any(folded(name) in _LISTS for name in usual)
    found &= numbers.notna().all(axis=1)
    bucketed = "bucket" in map(folded, text)
    for name in text:
        # Among buckets, `overall` is a result, and TOTAL may be a label.
        if bucketed and folded(name) not in (*SYSTEM, *DATASET):
            continue
        words = {
            cell: " ".join(re.findall(r"[^\W_]+", cell)) for cell in set(text[name]) if _LETTER.search(cell)
        }
        plain = {cell for cell, own in words.items() if _SUMMARY.fullmatch(own)}
        suspects = plain | {cell for cell, own in words.items() if _EXTREME.fullmatch(own)}
        for cell in suspects if len(suspects) < text[name].nunique() else ():
            rows = text[name] == cell
            is_list = folded(name) in _LISTS or name not in names
            # `bert-mean` is a system; `bert mean` beside `bert` is its summary.
            rest = re.sub(_WHOLE, "", words[cell]).split()
            is_word = not rest or not re.search(r"\w[-_+]\w", cell) or rest[0] in ("micro", "macro", "sub")
            if (
                (cell in plain and is_list and is_word)
                or blank.loc[rows, usual].any(axis=1).all()
                or _is_computed(text, numbers, rows, ~text[name].isin(suspects), [*{*names} - {name}])
            ):
                found |= rows
    return found


def _is_computed(
    text: pd.DataFrame, numbers: pd.DataFrame, rows: pd.Series, peers: pd.Series, keys: list[str]
) -> bool:
    """Whether, in some column, each row has the sum or mean of the peers that share its other names."""
    group = text.groupby(keys).ngroup() if keys else pd.Series(0, text.index)
    groups, own = numbers[peers].groupby(group[peers]), numbers[rows].to_numpy()
    sums, means, spread = (groups.agg(how).reindex(group[rows]).to_numpy() for how in ("sum", "mean", "std"))
    close = (np.abs(own - sums) <= spread / 100) | (np.abs(own - means) <= spread / 100)
    return bool((close & (spread > 0)).all(axis=0).any())


def _fill_down(results: CleanedTable, name: str) -> None:
    """Fill a mostly empty column of systems or datasets from above: merged cells are saved that way."""
    own = as_text(results.cells[name])
    blank = own == ""
    if folded(name) in (*SYSTEM, *DATASET) and blank.mean() >= 0.5 and not blank.iloc[0]:
        results.cells = results.cells.assign(**{name: own.mask(blank).ffill()})
        message = f"{count(int(blank.sum()), 'empty cell')} of {name} were read as the name above."
        results.notices.append(Notice("info", "filled-down", message))


def _respell(results: CleanedTable, name: str, names: list[str]) -> None:
    """Unify names that differ in case, spacing or a footnote mark, unless only that tells rows apart."""
    own = as_text(results.cells[name])
    keys = {cell: folded(unicodedata.normalize("NFKC", cell)).rstrip("*†‡.") or cell for cell in own.unique()}
    usual: dict[str, str] = {}
    for cell in own.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        usual.setdefault(keys[cell], cell)
    changes = {cell: usual[key] for cell, key in keys.items() if cell != usual[key]}
    if not changes:
        return
    respelt = results.cells.assign(**{name: own.replace(changes)})
    if results.cells.duplicated(names).any() or not respelt.duplicated(names).any():
        results.cells = respelt
        rows = own.index[own.isin(list(changes))]
        message = (
            f"In {count(len(rows), 'row')}, {name} was read as a name that differs only in case, spacing "
            f"or a footnote mark. The first is data row {rows[0]} (from 0)."
        )
        results.notices.append(Notice("info", "names-joined", message, *place_of(results.given, rows[0])))
