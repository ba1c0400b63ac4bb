import json

import pytest

import nerdiag
from nerdiag.api import compare
from nerdiag.api.inputs import open_inputs
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.output import save
from tests.analyses.rounds.simulation import habit_round
from tests.support import corpus_of, run


def test_flags_may_name_a_layer_that_only_the_later_round_has(tmp_path):
    layers = {name: [(0, 3, "PER")] for name in "AB"}
    save(corpus_of("Ada left", **layers), tmp_path / "before.jsonl")
    save(corpus_of("Ada left", **layers, C=[]), tmp_path / "after.jsonl")
    rounds = "compare", tmp_path / "before.jsonl", tmp_path / "after.jsonl", "--rename", "C=final"
    assert run(*rounds, "--gold", "final").exit_code == 0
    assert run(*rounds, "--gold", "nobody").exit_code != 0


def trend(*words):
    done = run("compare", *words, "--bootstrap", 50, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)["trend"]


def names(found):
    return [own["round"] for own in found["rounds"]]


def figures(found):
    return [own["f1_exact"] for own in found["rounds"]]


@pytest.fixture
def folders(tmp_path):
    """Three rounds, a week apart, in which a habit fades."""
    days = {"pilot": "24/02/2025", "round2": "03/03/2025", "round10": "10/03/2025"}
    for seed, (name, day) in enumerate(days.items()):
        (tmp_path / name).mkdir()
        save(habit_round(10, 1 - seed / 2, seed, sent=day, mood="soon"), tmp_path / name / "work.jsonl")
    return [tmp_path / name for name in days]


def test_paths_folders_and_dates_give_the_same_rounds(folders, tmp_path):
    found = trend(*folders)
    assert names(found) == ["pilot", "round2", "round10"] and found["change"]["verdict"] == "better"
    assert trend(tmp_path, "--by", "folder") == found
    assert nerdiag.compare(*folders, bootstrap=50).to_json()["trend"] == found
    for by, first in (
        ("sent", "24/02/2025"),
        ("week:sent", "week of 2025-02-24"),
        ("date:sent", "2025-02-24"),
    ):
        divided = trend(tmp_path, "--by", by)
        assert (names(divided)[0], figures(divided)) == (first, figures(found))
    assert names(trend(tmp_path, "--by", "month:sent")) == ["2025-02", "2025-03"]


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("week", "do not say when the work was done"),
        ("week:mood", "'mood' holds 'soon', which is no date"),
        ("week:nothing", "a value in the field 'nothing'"),
        ("mood", "gives 1 round"),
        ("batch:x", "takes a number of documents"),
    ],
)
def test_a_division_that_fails_says_why(folders, tmp_path, by, cause):
    done = run("compare", tmp_path, "--by", by)
    assert done.exit_code != 0 and cause in " ".join(done.stderr.split())


def test_prodigy_says_when_the_work_was_done(tmp_path):
    tasks = [
        {"text": f"Ada {day}", "spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "accept"}
        | {
            "_input_hash": day,
            "_task_hash": day,
            "_annotator_id": name,
            "_timestamp": 1743412500 + 86400 * day,
        }
        for day in (1, 0)
        for name in ("ann", "bo")
    ]
    (tmp_path / "work.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    assert names(trend(tmp_path, "--by", "date")) == ["2025-03-31", "2025-04-01"]


def test_the_folders_of_an_open_corpus_are_offered_and_get_its_choices(tmp_path):
    for seed, name in enumerate(("round1", "round2")):
        corpus = habit_round(10, 1 - seed, seed)
        (tmp_path / "all" / name).mkdir(parents=True)
        for person in corpus.names():
            save(corpus.select(layers=[person]), tmp_path / "all" / name / f"{person}.jsonl")
    label = corpus.labels[0]
    opened = open_inputs(tmp_path / "all", LoadOptions(map={label: "RENAMED"}))
    assert "folder" in compare.ways_to_divide(opened)
    result = compare.run(opened, compare.CompareOptions(by="folder", bootstrap=0))
    assert list(result.trend.names) == ["round1", "round2"] and "RENAMED" in set(result.labels["label"])


def test_a_project_is_divided_by_the_folders_of_its_files_but_not_by_its_annotators(tmp_path):
    corpus = habit_round(20, 0.5, 0)
    for name, documents in (("main", range(10)), ("pilot", range(10, 20))):
        save(corpus.select(documents=documents), tmp_path / "all" / name, format="brat")
    nerdiag.Project.create(tmp_path / "work.nerdiag", tmp_path / "all").close()
    assert "folder" in compare.ways_to_divide(open_inputs(tmp_path / "work.nerdiag", LoadOptions()))
    assert names(trend(tmp_path / "work.nerdiag", "--by", "folder")) == ["pilot", "main"]
    assert "folder" not in compare.ways_to_divide(open_inputs(tmp_path / "all/main", LoadOptions()))


def test_a_round_that_contains_another_is_warned_of():
    whole = habit_round(20, 0.5, 0)
    first, second = (whole.select(documents=own) for own in (range(8), range(8, 20)))

    def overlaps(*rounds):
        return nerdiag.compare(*rounds, bootstrap=0).analysis.overlaps

    assert (
        "8 of the 20 documents of round 2 are the very same work as in round 1" in overlaps(first, whole)[0]
    )
    assert overlaps(first, second) == overlaps(whole, whole) == []
