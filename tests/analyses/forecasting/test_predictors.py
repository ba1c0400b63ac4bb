from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from nerdiag.analyses.forecasting.scores.design import Design
from nerdiag.analyses.forecasting.scores.intervals import (
    LEVELS,
    Calibration,
    HeldOutPredictions,
    conformal_quantiles,
    few_groups_factor,
    group_shifts,
)
from nerdiag.analyses.forecasting.scores.predictors.random_effects import fit_variances, posterior_mean
from nerdiag.analyses.forecasting.scores.predictors.registry import METHODS, predict
from nerdiag.analyses.forecasting.scores.table import typed
from nerdiag.analyses.forecasting.scores.validation import blend_weights
from tests.analyses.forecasting.tables import grid


@pytest.mark.parametrize("name", [name for name in METHODS if name != "mean"])
def test_every_predictor_beats_the_mean_without_seeing_the_answers(name):
    if extra := METHODS[name].extra:
        pytest.importorskip(extra)
    design = Design.of(typed(grid()), "f1", ["system", "dataset", "bucket"])
    held = np.arange(len(design)) % 7 == 0
    known, asked, truth = design.take(~held), design.take(held), design.y[held]
    asked.y[:] = np.nan
    assert np.std(predict(name, known, asked, 0) - truth) < 0.7 * truth.std()


def test_random_effects_agree_with_a_dense_gaussian_process():
    random = np.random.default_rng(0)
    terms = [np.eye(8)[np.arange(60) % 8], np.eye(6)[np.arange(60) // 10]]
    y = (sum(z @ random.normal(0, 0.6, z.shape[1]) for z in terms) + random.normal(0, 0.4, 60))[:55]

    def covariance(v):
        return 1 + v[0] * terms[0] @ terms[0].T + v[1] * terms[1] @ terms[1].T + v[2] * np.eye(60)

    best = optimize.minimize(
        lambda v: -stats.multivariate_normal(cov=covariance(np.exp(v))[:55, :55]).logpdf(y), np.zeros(3)
    )
    variances = fit_variances(terms, y, [np.arange(55)])
    assert variances == pytest.approx(np.exp(best.x), rel=0.01)
    full = covariance(variances)
    exact = full[55:, :55] @ np.linalg.solve(full[:55, :55], y)
    assert posterior_mean(terms, variances, y, 5) == pytest.approx(exact, abs=2e-3)


@given(st.lists(st.floats(0, 100), min_size=21, max_size=60), st.sampled_from([0.5, 0.8, 0.95]))
def test_conformal_quantiles_cover_a_left_out_score_often_enough(scores, level):
    scores = np.array(scores)
    inside = [
        s <= conformal_quantiles(np.delete(scores, i), np.array([level]))[0] for i, s in enumerate(scores)
    ]
    assert np.mean(inside) >= level


def test_intervals_widen_only_where_the_groups_differ():
    fold, level = np.repeat(np.arange(4), 10), np.array([0.95])
    assert few_groups_factor(np.ones(40), fold, level) == pytest.approx(1)
    # One group holds all the error, which leaves two degrees of freedom.
    assert few_groups_factor((fold == 0) * 1.0, fold, level) == pytest.approx(4.303 / 1.960, abs=1e-3)


@pytest.mark.parametrize(("datasets", "spread"), [(3, 3), (5, 3), (5, 1), (5, 0), (25, 3)])
def test_intervals_cover_datasets_that_were_never_seen(datasets, spread):
    """Datasets lie `spread` times as far apart as their rows do, and the mean of the others predicts each."""
    table = typed(grid(1, datasets, 20).assign(f1=-1.0))
    rows, group = Design.of(table, "f1", ["bucket"]), np.repeat(np.arange(datasets), 20)
    random, held = np.random.default_rng(0), []
    for _ in range(120):
        y = random.normal(0, spread, (datasets + 100, 1)) + random.normal(size=(datasets + 100, 20))
        known, new = y[:datasets], y[datasets:]
        others = (known.mean(1).sum() - known.mean(1)) / (datasets - 1)
        errors = HeldOutPredictions(replace(rows, y=known.ravel()), others[group], group, group[None])
        low, high = errors.conformal(rows.take(group == 0), np.full(20, known.mean()), np.array([0.95]))
        held.append(np.mean((low <= new) & (new <= high)))
    assert 0.935 <= np.mean(held) <= 0.985


def test_a_shift_is_a_t_interval_on_the_groups_means():
    errors, group = np.array([0.0, 2.0, -3.0, -1.0, 2.0]), np.array([[0, 0, 2, 2, 5]])
    shift, rest = group_shifts(errors, group, np.array([0.95]))
    assert shift == pytest.approx(4.303 * np.sqrt((1 + 4 + 4) / 3), abs=1e-3)
    assert rest.tolist() == [-1, 1, -1, 1, 0]


def test_calibration_counts_ends_and_averages_the_gap():
    low = np.zeros((len(LEVELS) + 1, 4))
    found = Calibration.of(np.array([0.0, 2.0, 3.0, -1.0]), (low, low + 2))
    assert (found.coverage, found.width, found.error) == (0.5, 2, pytest.approx(5.5 / 21))


def test_the_blend_cancels_opposite_errors():
    truth, miss = np.random.default_rng(0).normal(size=(2, 500))
    table = np.column_stack([truth * 0, truth + 3 * miss + 1, truth + miss, truth - miss, truth + 2])
    weights = blend_weights(table, truth, 3)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert np.sqrt(np.mean((table @ weights - truth) ** 2)) < 0.05
