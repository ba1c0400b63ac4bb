"""What a result shows in a notebook, and the data that it takes from one."""

import re
from pathlib import Path

import pytest

import nerdiag
from nerdiag.core.errors import InputError
from tests.support import run

GOLD = [["B-PER", "O", "B-LOC"]] * 30
WORSE = [["B-PER", "O", "O"]] * 30


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.conll").write_text("Ada B-PER\nwrote O\n\nin O\nOslo B-LOC\n\nAda B-LOC\nwrote O\n")
    Path("poor.conll").write_text("Ada B-PER\nwrote B-LOC\n\nin O\nOslo O\n\nAda B-LOC\nwrote O\n")


@pytest.mark.parametrize(
    ("job", "gate", "title", "cause"),
    [
        ("evaluate", {"min": {"f1": 0.9}}, "Gate failed", "misses the minimum of 0.9"),
        ("evaluate", {"min": {"f1": 0.1}}, "Gate passed", "meets the minimum"),
        ("agree", {"min": {"f1_exact": 0.9}}, "Gate not checked", "nothing to measure"),
        (
            "agree",
            {"min": {"f1_exact": 0.9}, "as_annotator": "gold"},
            "Gate failed",
            "misses the minimum of 0.9",
        ),
        ("audit", {"fail_on": "info"}, "Gate failed", ")."),
    ],
)
def test_the_verdict_leads_wherever_a_result_is_shown(job, gate, title, cause):
    inputs = ["gold.conll"] if job == "audit" else ["gold.conll", "poor.conll"]
    result = getattr(nerdiag, job)(*inputs, **gate)
    assert repr(result).startswith(f"<{title}. ")
    first = result._repr_html_().split("<h4")[1]
    assert title in first
    assert cause in first
    result.write("report.md")
    assert re.findall("^## (.*)", Path("report.md").read_text(), re.MULTILINE)[0] == title
    ungated = getattr(nerdiag, job)(*inputs)
    assert "Gate" not in repr(ungated) + ungated._repr_html_()


def test_a_private_report_hides_the_file_that_kept_a_gate_from_being_checked():
    Path("secret").mkdir()
    Path("secret/a.jsonl").write_text('{"text": "Ada wrote", "spans": []}\n{"text": \n')
    result = nerdiag.evaluate("gold.conll", "secret/a.jsonl", min={"recall": 0})
    assert "secret" in result.verdict.refusal.message
    result.write("report.md", anonymise=True)
    assert "secret" not in Path("report.md").read_text()


def test_errors_have_their_sentence_and_golds_line():
    result = nerdiag.evaluate("gold.conll", "poor.conll")
    assert result.errors[["kind", "sentence", "file", "line"]].to_numpy().tolist() == [
        ["spurious", "Ada wrote", "gold.conll", 2],
        ["missed", "in Oslo", "gold.conll", 5],
    ]
    assert "file" not in nerdiag.evaluate(GOLD, WORSE).errors
    result, perfect = (nerdiag.evaluate("gold.conll", name) for name in ("poor.conll", "gold.conll"))
    assert perfect.errors.empty
    Path("gold.conll").unlink()
    assert result.errors["line"].isna().all()


@pytest.mark.parametrize(("baseline", "name"), [(GOLD, "baseline"), ({"old": GOLD}, "old")])
def test_a_baseline_may_be_in_memory(baseline, name):
    result = nerdiag.evaluate(GOLD, WORSE, baseline=baseline)
    assert [(gate.system, gate.baseline, gate.passed) for gate in result.gates] == [
        ("predicted", name, False)
    ]
    assert repr(result.compare(name, "predicted")) == (
        f"<Comparison: F1 of {name} less predicted is 0.333 (likely 0.333 to 0.333, p = 0.002)>"
    )
    with pytest.raises(InputError, match="one system"):
        nerdiag.evaluate(GOLD, WORSE, baseline={"a": GOLD, "b": GOLD})


def test_with_a_baseline_the_report_is_about_the_candidate():
    result = nerdiag.evaluate(GOLD, {"new": WORSE}, baseline={"old": GOLD})
    result.write("report.html")
    for page in (result._repr_html_(), Path("report.html").read_text(encoding="utf-8")):
        assert all(said in page for said in ("new scores F1 0.667", "It trails old", ">Diagnosis of new<"))


def test_suspects_have_lines_and_shared_misses_do_not_blame_gold():
    result = nerdiag.evaluate("gold.conll", "a=poor.conll", "b=poor.conll")
    assert sorted(result.suspects[["file", "line"]].to_numpy().tolist()) == [
        ["gold.conll", 2],
        ["gold.conll", 5],
    ]
    assert "At 1 place, most systems mark" in result._repr_html_()
    assert "Check the labels" not in nerdiag.evaluate(GOLD, {"a": WORSE, "b": WORSE})._repr_html_()


def test_every_table_can_be_saved_as_parquet():
    result = nerdiag.evaluate("gold.conll", "a=poor.conll", "b=poor.conll", bootstrap=0)
    tables = {name: own for name in dir(result) if hasattr(own := getattr(result, name), "to_parquet")}
    assert {"buckets", "errors", "suspects"} <= tables.keys()
    for table in tables.values():
        table.to_parquet("table.parquet")


def test_two_systems_get_their_labels_in_the_terminal():
    shown = run("evaluate", "gold.conll", "poor.conll", "good=gold.conll").stdout
    assert re.findall(r"^(good|poor) +(LOC|PER) ", shown, re.MULTILINE) == [
        (system, label) for label in ("LOC", "PER") for system in ("good", "poor")
    ]
    assert shown.count("Missed") == 1
