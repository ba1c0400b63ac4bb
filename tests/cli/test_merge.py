import csv
import json

import pytest

import nerdiag
from tests.support import corpus_of, run, spans_of

ADA, OSLO = (0, 4, "PER"), (10, 14, "LOC")


@pytest.fixture
def source(tmp_path):
    texts = ["=Ada left Oslo", "=Ada came back"]
    corpus = corpus_of(texts, A=[[ADA, OSLO], [ADA]], B=[[ADA, OSLO], None], C=[[ADA], None])
    nerdiag.save(corpus, tmp_path / "in.jsonl")
    return tmp_path / "in.jsonl"


@pytest.fixture
def project(source):
    assert run("convert", source, "-o", source.with_suffix(".nerdiag")).exit_code == 0
    return source.with_suffix(".nerdiag")


@pytest.mark.parametrize("method", ["vote", "consensus"])
def test_files_merge_into_one_gold_layer(source, tmp_path, method):
    result = run("merge", source, "-o", tmp_path / "out.jsonl", "--method", method, "--json")
    assert json.loads(result.stdout)["spans"] == 3
    merged = nerdiag.load(tmp_path / "out.jsonl")
    assert merged.names("gold") == merged.names() == ["gold"]
    assert spans_of(merged, "gold") == [ADA, OSLO]


def test_the_format_follows_the_suffix(source, tmp_path):
    run("merge", source, "-o", tmp_path / "out.conll", "--scheme", "bioes")
    assert "S-LOC" in (tmp_path / "out.conll").read_text()


def test_open_sites_stop_a_projects_export(project, tmp_path):
    result = run("merge", project, "-o", tmp_path / "out.jsonl")
    assert (result.exit_code, (tmp_path / "out.jsonl").exists()) == (2, False)
    assert "--open-sites" in result.stderr


@pytest.mark.parametrize(
    ("flags", "origins"),
    [
        (["--open-sites", "omit"], ["unanimous", "single"]),
        (["--open-sites", "consensus", "--no-single"], ["unanimous", "model"]),
        (["--method", "vote"], ["unanimous", "model", "single"]),
    ],
)
def test_every_span_of_a_projects_gold_is_traced(project, tmp_path, flags, origins):
    before, out, trace = project.read_bytes(), tmp_path / "out.jsonl", tmp_path / "trace.csv"
    assert run("merge", project, "-o", out, "--trace", trace, *flags).exit_code == 0
    spans = [span for line in out.read_text().splitlines() for span in json.loads(line)["spans"]]
    assert [span["attributes"]["origin"] for span in spans] == origins
    rows = list(csv.DictReader(trace.read_text("utf-8-sig").splitlines()))
    assert [row["origin"] for row in rows] == origins
    assert rows[0]["text"] == "'=Ada"
    assert project.read_bytes() == before


def test_flags_that_cannot_apply_and_outputs_that_are_inputs_are_refused(source, project, tmp_path):
    out, before = tmp_path / "out.jsonl", source.read_bytes()
    for arguments in (
        [source, "-o", out, "--no-single"],
        [source, "-o", out, "--to", "nothing"],
        [source, "-o", source],
        [project, "-o", project, "--method", "vote"],
        [project, "-o", source, "--method", "vote"],
        [project, "-o", out, "--method", "vote", "--map", "PER=P"],
        [project, "-o", out, "--method", "vote", "--open-sites", "omit"],
    ):
        assert run("merge", *arguments).exit_code == 2, arguments
    assert (out.exists(), source.read_bytes()) == (False, before)
