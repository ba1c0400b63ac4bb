import json

import pytest

import nerdiag
from tests.newsroom import articles
from tests.support import corpus_of, run


@pytest.fixture
def labels(tmp_path):
    nerdiag.save(corpus_of("It rained in Oslo all week .", A=[(13, 17, "PER")]), tmp_path / "test.jsonl")
    texts, truth = articles(15)
    nerdiag.save(corpus_of(texts, T=truth), tmp_path / "train.jsonl")
    return tmp_path / "test.jsonl"


def test_json_has_the_promised_keys(labels):
    (row,) = json.loads(run("suspects", labels, "--train", labels.with_stem("train"), "--json").stdout)[
        "suspects"
    ]
    place = {"start": 13, "end": 17, "text": "Oslo"}
    assert row.items() >= {"document": "d1", **place, "label": "PER"}.items()
    assert row["suggestion"] == {**place, "label": "LOC"}
    assert 0 < row["score"] < 1
    assert row["reason"].startswith("Wrong type")


def test_a_report_can_leave_out_the_text(labels, tmp_path):
    arguments = "suspects", labels, "--train", labels.with_stem("train"), "-o", tmp_path / "report.html"
    assert "Oslo" in run(*arguments).stdout
    assert "Oslo" in (tmp_path / "report.html").read_text()
    assert (
        "Oslo" not in run(*arguments, "--no-text", "--json").stdout + (tmp_path / "report.html").read_text()
    )


def test_a_file_of_probabilities_is_read_and_its_faults_have_a_line(labels, tmp_path):
    file = tmp_path / "p.tsv"
    file.write_text(
        "token\tO\tB-PER\n"
        + "".join(f"{word}\t0.99\t0.01\n" for word in ["It", "rained", "in", "Oslo", "all", "week", "."])
    )
    assert (
        json.loads(run("suspects", labels, "--probabilities", file, "--json").stdout)["counts"]["spurious"]
        == 1
    )
    file.write_text(file.read_text().replace("rained", "snowed"))
    result = run("suspects", labels, "--probabilities", file)
    assert result.exit_code == 2
    assert "p.tsv, line 3" in result.stderr


def test_each_suspect_has_its_file_and_line_unless_the_report_is_private(labels, tmp_path):
    path, table = tmp_path / "secret.conll", tmp_path / "s.csv"
    path.write_text("It O\nrained O\nin O\nOslo B-PER\nall O\nweek O\n. O\n")
    arguments = "suspects", path, "--train", labels.with_stem("train"), "-o", table
    (line,) = run(*arguments, "--list").stdout.splitlines()
    assert line.startswith(f"{path}:4: ")
    assert f"{path}:4" in table.read_text()
    (row,) = json.loads(run(*arguments, "--json").stdout)["suspects"]
    assert (row["file"], row["line"]) == (str(path), 4)
    assert "secret" not in run(*arguments, "--anonymise", "--json").stdout + table.read_text()
    assert run(*arguments, "--list", "--no-text").exit_code == 2
