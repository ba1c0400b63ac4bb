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


def test_mentions_that_both_marked_stay_by_default_and_a_vote_lists_them(tmp_path):
    first, second = [(14, 27, "ORG"), (32, 35, "LOC")], [(18, 27, "ORG"), (32, 35, "ORG")]
    corpus = corpus_of(
        "Ada Berg left the Oslo Bank for Ulm", a=[(0, 8, "PER"), *first], b=[(0, 8, "PER"), *second]
    )
    source, out, project = tmp_path / "in.jsonl", tmp_path / "out.jsonl", tmp_path / "p.nerdiag"
    nerdiag.save(corpus, source)
    run("convert", source, "-o", project)
    assert len(nerdiag.merge(corpus).spans) == 3
    for arguments in ([source], [project, "--open-sites", "consensus"]):
        assert json.loads(run("merge", *arguments, "-o", out, "--json").stdout)["spans"] == 3
    for arguments in ([source, "--method", "vote"], [project, "--open-sites", "vote"]):
        dropped = json.loads(run("merge", *arguments, "-o", out, "--json").stdout)["dropped"]
        assert [(d["start"], d["end"], d["label"], d["votes"], d["readers"]) for d in dropped] == [
            (*span, 1, 2) for span in sorted(first + second)
        ]
        said = run("merge", *arguments, "-o", out)
        assert "dropped 4 spans" in said.stdout and "“the Oslo Bank” ORG" in said.stderr


def test_brat_attributes_and_linking_ids_that_tie_are_left_unset_and_listed(tmp_path):
    for name, certainty, place in (("kim", "High", 1), ("lee", "Low", 2)):
        (folder := tmp_path / "in" / name).mkdir(parents=True)
        (folder / "d1.txt").write_text("Ada left Oslo")
        (folder / "d1.ann").write_text(
            f"T1\tPER 0 3\tAda\nT2\tLOC 9 13\tOslo\nA1\tCertainty T1 {certainty}\n"
            f"N1\tReference T2 Places:{place}\tOslo\n"
        )
    result = json.loads(run("merge", tmp_path / "in", "-o", tmp_path / "g.jsonl", "--json").stdout)
    assert [tie["text"] for tie in result["attribute_ties"]] == ["Ada", "Oslo"]
    assert result["attribute_ties"][0]["values"] == ["High", "Low"]
    assert "attributes" not in (tmp_path / "g.jsonl").read_text()
