import json

import numpy as np
import pandas as pd
import pytest

from nerdiag import InputError, audit, load
from nerdiag.analyses.forecasting.scores.analysis import forecast
from nerdiag.analyses.forecasting.scores.audits import dataset_statistics
from nerdiag.analyses.forecasting.scores.columns import choose_features
from nerdiag.analyses.forecasting.scores.design import Design
from nerdiag.analyses.forecasting.scores.new_rows import completed, with_new
from nerdiag.analyses.forecasting.scores.questions import ForecastQuestion, folds_of, questions_of
from nerdiag.analyses.forecasting.scores.table import read_tables, typed
from nerdiag_resources import demo_folder
from tests.analyses.forecasting.tables import NOISE, audit_of, blanked, grid, smooth

FEATURES = ["system", "dataset", "bucket"]


def codes(result):
    return {notice.code for notice in result.notices}


def design_of(table):
    return Design.of(typed(table), "f1", FEATURES)


def test_missing_cells_are_predicted_to_within_the_noise():
    table = grid()
    result = forecast(blanked(table, table.index % 7 == 0))
    found, truth = result.predictions, table["f1"][::7].to_numpy()
    assert found["row"].tolist() == list(range(0, 120, 7))
    assert np.sqrt(np.mean((found["value"] - truth) ** 2)) < 1.6 * NOISE
    assert ((found["low"] <= truth) & (truth <= found["high"])).mean() > 0.8
    assert {"mean", "additive"} < set(result.methods["name"])
    json.dumps(result.to_json(), allow_nan=False)


def test_numeric_features_are_learnt():
    table = smooth()
    result = forecast(blanked(table, table.index >= 120, "score"))
    assert np.sqrt(np.mean((result.predictions["value"] - table["score"][120:].to_numpy()) ** 2)) < 1.4


@pytest.mark.parametrize(
    ("rows", "title"),
    [
        ("index % 7 == 0", "missing cells"),
        ("system == 's1'", "a new system"),
        ("dataset == 'd1'", "a new dataset"),
        ("system == 's1' and dataset == 'd1'", "a new combination of system and dataset"),
    ],
)
def test_the_question_follows_from_the_empty_rows(rows, title):
    table = grid()
    assert [q.title for q in questions_of(design_of(blanked(table, table.eval(rows))), None)] == [title]


def test_each_empty_row_gets_its_own_question():
    table = grid()
    questions = questions_of(design_of(blanked(table, table.eval("system == 's1' or dataset == 'd1'"))), None)
    assert {question.title: len(rows) for question, rows in questions.items()} == {
        "a new dataset": 24,
        "a new system": 18,
        "a new system and a new dataset": 6,
    }


def test_no_fold_learns_from_what_it_holds_out():
    table = grid()
    folds = folds_of(design_of(table), ForecastQuestion((("system",), ("dataset",))), 0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(table.index)
    for learn, test in folds:
        for column in ("system", "dataset"):
            assert not set(table[column][learn]) & set(table[column][test])


def test_a_new_system_gets_wider_intervals_than_a_missing_cell():
    table = grid()
    found = forecast(blanked(table, table.index == 0), new={"system": "ours"}).predictions
    width = (found["high"] - found["low"]).groupby(found["question"]).mean()
    assert width["a new system"] > 2 * width["missing cells"]


def test_a_new_dataset_is_predicted_from_its_audit():
    unseen = dict(zip("abcdefg", np.linspace(0.1, 0.9, 7), strict=True))
    rows = [(s, d, 0.95 - 0.5 * u - 0.02 * n) for n, s in enumerate("xyz") for d, u in unseen.items()]
    table = pd.DataFrame(rows, columns=["system", "dataset", "f1"])
    result = forecast(table[table["dataset"] != "f"], audits={d: audit_of(500, u) for d, u in unseen.items()})
    assert result.predictions["value"].tolist() == pytest.approx(
        table.query("dataset == 'f'")["f1"], abs=0.03
    )
    assert result.validations[0].held_out == ("dataset",)


def test_a_real_audit_gives_statistics():
    found = dataset_statistics(audit(load(demo_folder() / "reference")).to_json())
    assert found["log_train_spans"] > 2 and 0 < found["entity_density"] < 1 and found["mean_eLen"] > 1


def test_added_rows_keep_what_describes_a_system_or_a_bucket():
    table = grid().assign(encoder=lambda t: np.where(t["system"] < "s2", "bert", "lstm"))
    table = typed(table.assign(support=100 + table.index % 24))
    features = [*FEATURES, "encoder", "support"]
    added = with_new(table, "f1", features, "system", "ours")[120:]
    assert added["support"].tolist() == list(range(100, 124)) and set(added["encoder"]) == {""}
    added = completed(table[6:], "f1", features)[114:].reset_index(drop=True)
    pd.testing.assert_frame_equal(added[features], table[:6][features])


def test_a_feature_that_the_empty_rows_lack_is_not_validated_with():
    table = grid(4, 3, 4)
    table["dev"] = (table["f1"] + np.random.default_rng(1).normal(0, 0.005, 48)).mask(table["system"] == "s0")
    asked = blanked(table, table["system"] == "s0")
    result = forecast(asked)
    assert "feature-unknown" in codes(result)
    pd.testing.assert_frame_equal(result.predictions, forecast(asked, features=FEATURES).predictions)


@pytest.mark.parametrize("datasets", [1, 2])
def test_too_few_known_datasets_say_nothing_of_another(datasets):
    with pytest.raises(InputError, match="at least three others"):
        forecast(grid(datasets=datasets), new={"dataset": "other"})


def test_the_result_says_which_ranges_allow_for_few_groups():
    table = grid(3, 3, 4)
    result = forecast(blanked(table, table.index == 0), new={"dataset": "other"})
    found = {own.question: (own.to_json()["groups"], result.verdict(own)) for own in result.validations}
    assert found["a new dataset"][0] == 3 and "unlike the 3" in found["a new dataset"][1]
    assert found["missing cells"][0] is None and "unlike" not in found["missing cells"][1]


def test_bootstrap_intervals_are_shown_to_be_too_narrow():
    table = smooth(40).assign(score=np.random.default_rng(0).normal(size=40))
    result = forecast(table, method="additive", bootstrap=30)
    assert result.validations[0].figures("additive")["coverage"] < 0.8 and "low-coverage" in codes(result)


def test_a_small_table_gets_intervals_with_a_warning():
    table = smooth(10)
    result = forecast(blanked(table, table.index == 0, "score"))
    assert "few-rows" in codes(result) and (result.predictions["low"] < result.predictions["high"]).all()


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda t: t[:5], {}, "Too few rows"),
        (lambda t: t.assign(f1=0.5), {}, "constant"),
        (lambda t: t, {"target": "system"}, "not a number"),
        (lambda t: t, {"target": "f2"}, "no column f2"),
        (lambda t: t, {"features": ["system", "f1"]}, "gives the answer away"),
        (lambda t: t.assign(pct=100 * t["f1"]), {"features": ["pct"]}, "gives the target away"),
        (lambda t: t, {"method": "magic"}, "no method magic"),
        (lambda t: t, {"level": 95}, "between 0 and 1"),
        (lambda t: t, {"new": {"system": "s1"}}, "already has"),
        (lambda t: t, {"audits": {"d0": audit_of(5, 0.5)}}, "no audit of d1"),
    ],
)
def test_what_cannot_be_forecast_gets_a_plain_message(change, options, words):
    with pytest.raises(InputError, match=words):
        forecast(change(grid()), **options)


def test_a_cause_that_is_linear_in_the_target_is_kept_with_a_warning():
    sizes = np.arange(100, 2100, 100)
    table = pd.DataFrame({"size": sizes, "f1": 50 + sizes / 100})
    features, notices = choose_features(typed(table), "f1", ["size"])
    assert (features, [notice.code for notice in notices]) == (["size"], ["possible-leak"])


def test_features_that_give_the_target_away_are_left_out():
    table = grid()
    p = table["f1"] * np.random.default_rng(0).uniform(0.85, 1.15, len(table))
    table = table.assign(
        p=p,
        r=table["f1"] * p / (2 * p - table["f1"]),
        error=(100 - 100 * table["f1"]).round(1),
        place=table.groupby("dataset")["f1"].rank(),
    )
    features, notices = choose_features(typed(table), "f1", None)
    assert features == FEATURES
    assert sorted(notice.message.split()[0] for notice in notices) == ["error", "p", "place", "r"]


@pytest.mark.parametrize(
    "text",
    [
        "system,size,f1\na,1200,91.5\nb,300,\n",
        "\ufeffResults\n\nsystem;size;f1\r\na;1200;91,5\r\nb;300;n/a\r\n",
        "system\tsize\tf1\na\t1,200\t91.5%\nb\t300\t-\n",
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8", newline="")
    table = typed(read_tables([tmp_path / "t.csv"]).frame)
    assert table.fillna(-1).to_numpy().tolist() == [["a", 1200, 91.5], ["b", 300, -1]]


@pytest.mark.parametrize(
    ("text", "words"), [("", "no table"), ("a,a\n1,2\n", "Two columns"), ("a,b\n1,2\n1,2,3\n", "line 3")]
)
def test_a_broken_table_is_refused(tmp_path, text, words):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        read_tables([tmp_path / "t.csv"])


def test_percentages_among_fractions_are_fractions():
    table = typed(pd.DataFrame({"mixed": ["87%", "0.86", ""], "percent": ["87%", "86", "0.5%"]}))
    assert table["mixed"].dropna().tolist() == [0.87, 0.86] and table["percent"].tolist() == [87, 86, 0.5]
