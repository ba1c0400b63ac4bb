"""A plan reads exactly what it says, and is what the survey read."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import nerdiag
from nerdiag.loading.load import examine
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.output import writable_formats
from tests.support import assert_plan_repeats, content_of, corpus_of, run

TEXTS = {"d1": "Ada left Oslo", "d2": "Bo joined Acme in May"}


def write_brat(folder, name, label="PER"):
    folder.mkdir(parents=True, exist_ok=True)
    text = TEXTS.get(name, f"Cy saw {name}")
    (folder / f"{name}.txt").write_text(text)
    (folder / f"{name}.ann").write_text(f"T1\t{label} 0 {text.index(' ')}\t{text.split()[0]}\n")


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in TEXTS:
        write_brat(Path("in/kim"), name)
        write_brat(Path("in/lee"), name, "ORG")
    assert run("inspect", "in", "-o", "plan.toml").exit_code == 0
    return Path("plan.toml")


def edit(plan, old, new):
    assert old in plan.read_text()
    plan.write_text(plan.read_text().replace(old, new))


@pytest.mark.parametrize("format", [one.name for one in writable_formats()])
def test_a_plan_gives_the_corpus_of_its_survey(format, tmp_path):
    corpus = corpus_of(
        list(TEXTS.values()),
        kim=[[(0, 3, "PER")], [(10, 14, "ORG")]],
        lee=[[(9, 13, "LOC")], [(0, 2, "PER")]],
    )
    (tmp_path / "in").mkdir()
    nerdiag.save(corpus, tmp_path / "in" / {"csv": "team.csv"}.get(format, "team"), format)
    assert_plan_repeats(tmp_path, tmp_path / "in")


def test_a_plan_reaches_into_zips_inside_zips(team):
    shutil.make_archive("inner", "zip", "in")
    with zipfile.ZipFile("outer.zip", "w") as outer:
        outer.write("inner.zip", "round/inner.zip")
    assert_plan_repeats(Path(), "outer.zip")
    assert nerdiag.load(plan="plan.toml").names() == ["kim", "lee"]


def test_a_file_that_came_later_is_not_read(team):
    write_brat(Path("in/max"), "d1")
    assert nerdiag.load("in", plan=team).names() == nerdiag.load(plan=team).names() == ["kim", "lee"]
    assert nerdiag.load("in").names() == ["kim", "lee", "max"]


def test_a_missing_file_is_named(team):
    Path("in/lee/d2.ann").unlink()
    done = run("agree", "--plan", team)
    assert done.exit_code == 2
    assert "d2.ann: The plan names this file" in done.stderr


def test_paths_say_where_the_inputs_now_are(team):
    before = content_of(nerdiag.load("in"))
    Path("in").rename("moved")
    assert content_of(nerdiag.load("moved", plan=team)) == before
    assert "The plan is for 1 path" in run("agree", "moved/kim", "moved/lee", "--plan", team).stderr


def test_a_plan_holds_from_another_folder(team, monkeypatch):
    monkeypatch.chdir("in/kim")
    assert nerdiag.load(plan="../../plan.toml").names() == ["kim", "lee"]


def test_edits_and_flags_change_what_is_read(team):
    edit(team, 'annotator = "lee"', 'annotator = "Lee Roth"')
    done = run("agree", "--plan", team, "--map", "ORG=PER", "--json")
    assert json.loads(done.stdout)["measures"]["f1_exact"]["value"] == 1
    assert nerdiag.load(plan=team, gold="kim").names("annotator") == ["Lee Roth"]
    assert nerdiag.load(plan=team, skip="kim").names() == ["Lee Roth"]


def test_flags_given_to_inspect_are_kept(team):
    nerdiag.inspect("in", output=team, rename={"kim": "Kim"}, map={"ORG": "PER"}, skip="lee/d2.*")
    corpus = nerdiag.load(plan=team)
    assert (corpus.names(), list(corpus.labels), len(corpus.spans)) == (["Kim", "lee"], ["PER"], 3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("annotator =", "anotator =", "no key 'anotator'"),
        ('annotator = "lee"', "annotator = 2", "quotation marks"),
        ('format = "brat"', "", "'format' is missing"),
        ('format = "brat"', 'format = "brat"\noffsets = "words"', "cannot be 'words'"),
        ("plan = 1", "plan = 2", "newer nerdiag"),
        ("plan = 1", "plan = ", "line 3"),
        ("plan = 1", 'plan = 1\nopen_questions = ["Who?"]', "open question: Who?"),
    ],
)
def test_a_bad_plan_names_its_fault(team, old, new, cause):
    edit(team, old, new)
    done = run("agree", "--plan", team)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_a_lost_file_keeps_a_gate_shut_under_a_plan(team):
    Path("in/bo.jsonl").write_text('{"text": ')
    run("inspect", "in", "-o", team)
    assert "bo.jsonl" in run("agree", "--plan", team, "--min", "f1_exact=0").stderr.splitlines()[-1]


def test_new_files_join_the_layers_of_an_earlier_plan(team):
    edit(team, 'annotator = "lee"', 'annotator = "Lee Roth"')
    earlier = nerdiag.inspect(plan=team).plan
    write_brat(Path("in/lee"), "d3")
    corpus = examine(["in"], LoadOptions(), earlier=earlier).corpus
    assert (corpus.names(), len(corpus.documents)) == (["kim", "Lee Roth"], 3)


def test_what_is_set_beside_a_plan_gets_its_labels(team):
    nerdiag.inspect("in/kim", output=team, map={"PER": "NAME"})
    done = run("evaluate", "in/kim", "model=in/kim", "--plan", team, "--json", "--bootstrap", "0")
    assert json.loads(done.stdout)["systems"][0]["f1"] == 1
    assert list(nerdiag.load(plan=team, map={"NAME": "WHO"}).labels) == ["WHO"]


@pytest.mark.parametrize("unit", ["sentence", "file"])
@pytest.mark.parametrize("marker", ["", "-DOCSTART- O\n\n"])
def test_a_document_unit_that_does_not_apply_is_reported(tmp_path, unit, marker):
    (tmp_path / "a.conll").write_text(f"{marker}Ada B-PER\n\nleft O\n\n{marker}Bo B-PER\n")
    corpus = nerdiag.load(tmp_path / "a.conll", document_unit=unit)
    assert len(corpus.documents) == (2 if marker else 3 if unit == "sentence" else 1)
    assert ("document-unit-unused" in {notice.code for notice in corpus.notices}) == bool(marker)
