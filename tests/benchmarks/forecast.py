"""Forecasts on the tables of Ye, Liu, Fu and Neubig (2021), and on made-up ones.

python -m tests.benchmarks.forecast [published] [unseen] [groups] [new_datasets] [codes] [bootstrap] [sizes]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from nerdiag.analyses.forecasting.scores.analysis import forecast
from nerdiag.analyses.forecasting.scores.design import Design
from nerdiag.analyses.forecasting.scores.predictors.registry import METHODS, predict
from nerdiag.analyses.forecasting.scores.questions import ForecastQuestion, folds_of
from nerdiag.analyses.forecasting.scores.table import typed
from tests.analyses.forecasting.tables import blanked, grid, smooth

FOLDER = Path(__file__).resolve().parents[3] / "shared/data/nlppp"
CELL = ["model", "dataset", "attribute", "bucket"]


def buckets(name):
    return pd.read_csv(FOLDER / f"{name}_buckets.csv")[[*CELL, "f1"]]


def show(title, table, **options):
    began = time.process_time()
    result = forecast(table, **options)
    print(f"\n{title}: {time.process_time() - began:.1f} CPU s")
    print(result.methods.round(4).to_string(index=False), flush=True)
    return result.validations[0].figures("default")


def published():
    for name, most in (("ner", 0.034), ("cws", 0.014)):
        default = show(name, buckets(name), compare=list(METHODS))
        assert default["rmse"] <= most and 0.92 <= default["coverage"] <= 0.98
        assert default["calibration_error"] < 0.03
    for name in ("data_wiki", "data_tsfpos"):
        show(name, pd.read_csv(FOLDER / f"{name}.csv").dropna())


def on_blanks(title, table, rows, target="f1"):
    """The whole procedure, judged on cells that it never saw."""
    began = time.process_time()
    found = forecast(blanked(table, rows, target)).predictions
    truth = table[target][rows].to_numpy()
    rmse, inside = (
        np.sqrt(np.mean((found["value"] - truth) ** 2)),
        (found["low"] <= truth) & (truth <= found["high"]),
    )
    seconds = time.process_time() - began
    print(f"{title}: RMSE {rmse:.4f}, coverage {inside.mean():.3f} of {len(truth)}, {seconds:.1f} CPU s")
    sys.stdout.flush()
    return inside.mean(), (found["high"] - found["low"]).mean()


def unseen():
    for name in ("ner", "cws"):
        table = buckets(name)
        on_blanks(name, table, np.random.default_rng(1).random(len(table)) < 0.2)


def groups():
    tables = {name: (buckets(name), ["dataset", "model"]) for name in ("ner", "cws")}
    for name, columns in (("data_wiki", ["Source", "Target"]), ("data_tsfpos", ["Task lang", "Aux lang"])):
        tables[name] = pd.read_csv(FOLDER / f"{name}.csv").dropna(), columns
    for name, (table, columns) in tables.items():
        for column in columns:
            default = show(f"{name}, holding out {column}", table, hold_out=[column])
            assert 0.92 <= default["coverage"] <= 0.98


def new_datasets():
    """Each dataset is blanked before the run, so that no model or interval has seen it."""
    for name in ("ner", "cws"):
        table = buckets(name)
        found = [
            on_blanks(f"{name}, {one}", table, table["dataset"] == one) for one in table["dataset"].unique()
        ]
        print("{}: coverage {:.3f}, width {:.3f}".format(name, *np.mean(found, axis=0)))


def codes():
    """XGBoost splits on integer codes, so its error depends on their arbitrary order."""
    table, errors = typed(buckets("cws")), []
    for seed in range(8):
        random = np.random.default_rng(seed)
        design = Design.of(table, "f1", CELL)
        for column in design.codes.T[:3]:
            column[:] = random.permutation(column.max() + 1)[column]
        folds = [(design.take(a), design.take(b)) for a, b in folds_of(design, ForecastQuestion(), seed)]
        errors.append(np.mean([np.sqrt(np.mean((predict("xgboost", a, b, 0) - b.y) ** 2)) for a, b in folds]))
    print("cws, XGBoost, shuffled codes:", np.sort(errors).round(4))


def bootstrap():
    show("ner, bootstrap", buckets("ner"), method="xgboost", bootstrap=50)


def sizes():
    for rows in (15, 40, 400, 20_000):
        on_blanks(
            f"{rows} rows of numbers, noise 1", smooth(rows + 500), np.arange(rows + 500) >= rows, "score"
        )
    table = grid(40, 25, 50)
    on_blanks("50,000 cells, noise 0.01", table, np.random.default_rng(0).random(len(table)) < 0.1)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["published", "unseen"]:
        globals()[part]()
