import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import InputError
from nerdiag.analyses.forecasting.curve.analysis import learning_curve
from nerdiag.analyses.forecasting.curve.power_law import extend
from nerdiag.analyses.forecasting.curve.runs import tally
from nerdiag.analyses.tagger.tags import TokenSpans
from tests.analyses.forecasting.tables import names_corpus
from tests.support import corpus_of

SIZES = 100 * 2.0 ** np.arange(5)
TAGS = st.lists(st.integers(0, 4), min_size=12, max_size=12)


def test_a_power_law_is_recovered():
    wanted = np.array([1600.0, 12800.0])
    assert extend(SIZES, 1 - 2 * SIZES**-0.3, wanted) == pytest.approx(1 - 2 * wanted**-0.3)


@given(st.lists(st.floats(0, 1), min_size=5, max_size=5))
def test_more_data_is_never_forecast_to_hurt(f1):
    values = extend(SIZES, np.array(f1), 1600 * np.array([1.0, 2.0, 50.0]))
    assert 0 <= values[0] <= values[1] <= values[2] <= 1


@given(TAGS, TAGS)
def test_counts_agree_with_sets(a, b):
    sides = [TokenSpans.from_tags(np.array(tags), np.zeros(12, dtype=bool)) for tags in (a, b)]
    gold, found = ({*zip(side.first, side.stop, side.label, strict=True)} for side in sides)
    counts = np.zeros((1, 2, 2))
    tally(counts, *sides, np.zeros(12, dtype=int))
    assert counts.sum(axis=(0, 1)).tolist() == [2 * len(gold & found), len(gold) + len(found)]


def test_the_curve_rises_where_names_must_be_learnt_by_heart():
    result = learning_curve(names_corpus(), times=[3])
    measured = result.points.query("label == ''")["f1"]
    now, more = result.forecasts.query("label == ''").itertuples()
    assert measured.iloc[-1] > measured.iloc[0] + 0.2
    assert more.tokens == 3 * now.tokens and more.low < more.f1 < more.high and more.gain_low > 0
    rare = result.forecasts.query("label == 'RARE'")
    assert rare["f1"].isna().all() and rare["reason"].str.contains("20 spans").all()
    assert result.omissions == ["No forecast for RARE: under 20 spans to learn or score."]


def test_a_given_test_set_is_not_learnt_from():
    result = learning_curve(names_corpus(), test=names_corpus(seed=1))
    assert result.points["f1"].max() < 0.75


def test_a_curve_still_on_the_floor_is_not_extended():
    texts = [f"we saw {'x' * (number + 1)}" for number in range(30)]
    unlike = corpus_of(texts, A=[[(0, 2, "PER")] for _ in texts])
    result = learning_curve(names_corpus(), test=unlike)
    assert result.forecasts["f1"].isna().all() and "barely begun" in result.conclusion


def test_a_tiny_corpus_gets_a_plain_message():
    with pytest.raises(InputError, match="at least 80 spans"):
        learning_curve(corpus_of("Ada left", A=[(0, 3, "PER")]))
