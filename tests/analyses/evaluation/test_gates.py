"""`evaluate --min` and `--baseline`."""

import json

import numpy as np
import pytest
from scipy import stats

import nerdiag
from nerdiag.analyses.evaluation.spans.drops import drop_of, holm, score_of
from tests.benchmarks.drop_alarms import alarm_rate, simulated
from tests.support import run


def tagged(wrong=(), label="PER", size=40):
    """Each document has a PER and a LOC, and the first two an ORG. Those in `wrong` miss `label`."""
    rows = [[(f"P{n}", "PER"), (f"L{n}", "LOC"), *[(f"G{n}", "ORG")] * (n < 2)] for n in range(size)]
    return "".join(
        "-DOCSTART- O\n\n"
        + "".join(f"{word} {'O' if n in wrong and own == label else 'B-' + own}\n" for word, own in row)
        + "end O\n\n"
        for n, row in enumerate(rows)
    )


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wrong = {"gold": (), "old": range(1), "slip": range(3), "worse": range(20), "blind": range(40)}
    for name, own in wrong.items():
        (tmp_path / f"{name}.conll").write_text(tagged(own))
    (tmp_path / "half.conll").write_text(tagged(size=20))


def gate(*arguments):
    return run("evaluate", "gold.conll", *arguments, "--bootstrap", 0)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("worse.conll --min recall.PER=0.5", 0, "passed: recall.PER of worse is 0.5, which meets"),
        ("worse.conll --min recall.PER=0.51 --min f1=0.1", 1, "failed: recall.PER of worse is 0.5"),
        ("worse.conll --min f1.*=0.9", 1, "failed: f1.PER"),
        ("worse.conll --min f1.PER=0.6 --min f1.*=0.9", 0, "passed: f1.ORG"),
        ("old.conll --baseline worse.conll --min f1=0.95", 0, "no drop"),
        ("slip.conll --baseline old.conll", 0, "not significant (p = 0.25). The test may well miss"),
        ("worse.conll --baseline old.conll", 1, "failed: f1 of worse"),
        ("worse.conll old.conll --baseline old", 1, "for old: a drop"),
        ("worse.conll a=old.conll --baseline ./old.conll", 1, "for a: a drop"),
        ("worse.conll --baseline old.conll --no-drop f1.LOC,precision", 0, "passed: f1.LOC"),
        ("worse.conll --baseline old.conll --no-drop f1.*", 1, "at least 6 documents: f1.ORG"),
        ("blind.conll --min f1.PER=0.1", 1, "f1.PER of blind is 0,"),
        ("blind.conll --min precision.PER=0.1", 2, "nothing to measure: precision.PER is undefined"),
        ("worse.conll --baseline old.conll --no-drop f1.ORG", 2, "there are fewer for f1.ORG"),
        ("worse.conll --baseline half.conll", 2, "half has no prediction for 20 gold documents"),
        ("worse.conll --min f1.per=0.1", 2, "Gold has no span labelled 'per'"),
        ("worse.conll --baseline old.conll --no-drop f1.MISC", 2, "Gold has no span labelled 'MISC'"),
        ("worse.conll --baseline lost.conll", 2, "neither one system nor the path of one"),
        ("worse.conll --baseline worse", 2, "The baseline is the only system"),
        ("worse.conll --min f1=0.99 --min f1=0.1", 2, "f1 is given twice"),
        ("worse.conll --min f1=80", 2, "from 0 to 1"),
        ("worse.conll --min accuracy=0.8", 2, "no measure named"),
        ("worse.conll --no-drop f1", 2, "Give --baseline"),
        ("worse.conll --min f1=0.1 --task ie", 2, "only to --task ner"),
    ],
)
def test_the_exit_status_is_the_verdict(arguments, status, said):
    result = gate(*arguments.split())
    assert (result.exit_code, said in " ".join(result.stderr.split())) == (status, True), result.stderr


def test_two_files_of_one_name_are_not_mixed_up(tmp_path):
    for folder, wrong in (("new", range(20)), ("main", ())):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "pred.conll").write_text(tagged(wrong))
    assert gate("new/pred.conll", "--baseline", "main/pred.conll").exit_code == 1
    assert gate("main/pred.conll", "--baseline", "new/pred.conll").exit_code == 0


def test_a_file_left_out_or_gold_without_spans_gives_no_verdict(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "good.conll").write_text(tagged())
    (tmp_path / "runs" / "cut.jsonl").write_text('{"text": "P0", "spans": [{"start"')
    result = gate("runs", "--min", "f1=0.5", "--json")
    assert result.exit_code == 2
    assert "cut.jsonl" in result.stderr
    assert [each["passed"] for each in json.loads(result.stdout)["gates"]] == [False]
    empty = nerdiag.evaluate([["O"]], [["B-PER"]], min={"f1": 0})
    assert empty.verdict.refusal.code == "gate-nothing-measured"


@pytest.mark.parametrize("odd", [{"start": 40, "end": 44}, {"start": 2, "end": 1}, {"start": "x", "end": 1}])
def test_a_span_with_no_place_counts_against_a_system_but_in_gold_stops_the_gate(odd, tmp_path):
    for name, spans in (("sound", []), ("odd", [odd])):
        spans = [span | {"label": "PER"} for span in ({"start": 0, "end": 2}, *spans)]
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": "a", "text": "Bo left", "spans": spans}))
    result = nerdiag.evaluate("sound.jsonl", "odd.jsonl", min={"precision": 0.5})
    assert (result.verdict.passed, result.gates[0].value) == (True, 0.5)
    result = nerdiag.evaluate("odd.jsonl", "sound.jsonl", min={"precision": 0.5})
    assert result.verdict.refusal.code == "gate-record-left-out"


def test_python_and_json_agree_and_p_is_adjusted_for_the_labels(tmp_path):
    result = nerdiag.evaluate("gold.conll", "slip.conll", baseline="old.conll", no_drop=["f1.PER", "f1.LOC"])
    printed = gate("slip.conll", "--baseline", "old.conll", "--no-drop", "f1.PER,f1.LOC", "--json")
    assert result.to_json()["gates"] == json.loads(printed.stdout)["gates"]
    assert result.verdict.passed
    assert [(each.value, each.baseline_value, each.p) for each in result.gates] == [
        (74 / 77, 78 / 79, 2 * 0.25),
        (1, 1, 1),
    ]
    result.write(tmp_path / "private.md", anonymise=True)
    private = (tmp_path / "private.md").read_text()
    assert "f1.PER of" in private
    assert "old.conll" not in private


@pytest.mark.parametrize("measure", ["f1", "precision", "recall"])
@pytest.mark.parametrize("documents", [10, 16])
def test_p_is_that_of_scipys_exact_permutation_test(measure, documents):
    gold, system, baseline = (
        each[0] for each in simulated(np.random.default_rng(documents), documents, [6], (0.7, 0.5))
    )
    both = np.concatenate((system, baseline))

    def drop(ours, theirs, axis):
        scores = [score_of(measure, both[side].sum(axis=-2), gold.sum()) for side in (ours, theirs)]
        return scores[1] - scores[0]

    rows = np.arange(2 * documents).reshape(2, -1)
    exact = stats.permutation_test(
        rows, drop, permutation_type="samples", n_resamples=np.inf, alternative="greater", vectorized=True
    )
    found = drop_of(measure, system, baseline, gold.sum(), 1, 0)
    assert found.p == pytest.approx(exact.pvalue, abs=1e-9 if documents == 10 else 0.015)


def test_holm_is_as_worked_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_false_alarms_are_rare_and_a_real_drop_is_caught():
    random = np.random.default_rng(0)
    assert alarm_rate(lambda: simulated(random, 30, [2, 1, 0.5]), 60) <= 0.1
    assert alarm_rate(lambda: simulated(random, 100, [2, 1, 0.5], (0.55, 0.5)), 10) == 1
