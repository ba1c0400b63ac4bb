"""Private reports from the real commands, on files in which every word and name can be searched for."""

import json
import re

import pytest

from nerdiag.project.actions import undo
from nerdiag.project.project import ProjectFile
from nerdiag.project.rules import apply_preview, preview_annotator
from nerdiag.reports.model import Report
from nerdiag.reports.output import ExportOptions, prepared
from nerdiag.reports.provenance import CitedFile, Provenance
from tests.reports.planted import (
    NAMES,
    WORDS,
    content_of,
    every_format,
    write_models,
    write_project,
    write_team,
)
from tests.support import run

QUICK = "--bootstrap 10"
COMMANDS = {
    "agree": f"agree TEAM --if-without wojciech {QUICK}",
    "disagreements": "disagreements TEAM --text quenvik --document=okrult-1 --pair marguerite,wojciech",
    "compare": f"compare TEAM TEAM {QUICK}",
    "audit": "audit TEAM/marguerite.jsonl --card OUT/card.md",
    "suspects": "suspects TEAM --layer wojciech",
    "guideline": "guideline PROJECT",
    "log": "log PROJECT",
    "evaluate": f"evaluate TEAM/marguerite.jsonl new=TEAM/wojciech.jsonl --train TEAM/wojciech.jsonl {QUICK}",
    "tuples": f"evaluate TEAM/marguerite.jsonl new=TEAM/wojciech.jsonl --task ie {QUICK}",
    "metadata": f"evaluate TEAM/marguerite.jsonl new=TEAM/wojciech.jsonl --by title,checker {QUICK}",
    "gmner": f"evaluate MODELS/txt/posts.txt MODELS/seen.json --task gmner --boxes MODELS/xml {QUICK}",
    "manifest": f"evaluate MODELS/runs.toml --group size {QUICK}",
    "answers": f"evaluate TEAM/marguerite.jsonl --llm MODELS/chat.jsonl {QUICK}",
    "splits": "audit --train TEAM/marguerite.jsonl --test TEAM/wojciech.jsonl",
    "subwords": "subwords TEAM/marguerite.jsonl --tokenizer MODELS/pieces.json --max-length 3",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("planted")
    team = write_team(root / "okrult_marguerite")
    project, models = write_project(team, root / "wojciech.nerdiag"), write_models(root / "models", team)
    return {"TEAM": team, "PROJECT": project, "MODELS": models}


def found(words, text):
    return [text[max(0, hit.start() - 60) : hit.end()] for hit in re.finditer("|".join(words), text, re.I)]


def ran(command, places, *more):
    words = [re.sub("|".join(places), lambda name: str(places[name[0]]), word) for word in command.split()]
    result = run(*words, *more)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("name", COMMANDS)
def test_no_word_and_no_name_is_in_any_format(name, files, tmp_path, monkeypatch):
    # Drawing and workbooks are slow, and add no string of their own.
    slow = (".html", ".xlsx") if name in ("agree", "disagreements", "audit", "gmner") else ()
    contents = every_format(monkeypatch, (*slow, ".csv", ".json", ".md", ".tex"))
    result = ran(
        COMMANDS[name], files | {"OUT": tmp_path}, "--no-text", "--anonymise", "-o", tmp_path / "r.md"
    )
    assert len(contents) >= 4
    assert found([*WORDS, *NAMES], "\n".join([*contents, result.stdout])) == []


@pytest.mark.parametrize(
    ("flag", "gone", "kept"), [("--no-text", WORDS, NAMES), ("--anonymise", NAMES, WORDS)]
)
def test_each_option_removes_only_its_own(files, tmp_path, monkeypatch, flag, gone, kept):
    contents = every_format(monkeypatch, (".json", ".md"))
    ran("disagreements TEAM", files, flag, "-o", tmp_path / "r.md")
    for content in contents:
        assert found(gone, content) == [] and found(kept, content)


def test_without_text_the_figures_offsets_and_sentences_stay(files):
    whole, bare = (
        json.loads(ran("disagreements TEAM --json", files, *f).stdout) for f in ((), ["--no-text"])
    )
    facts = ("start", "end", "kind", "detail", "pattern")
    assert [[site[key] for key in facts] for site in bare["sites"]] == [
        [site[key] for key in facts] for site in whole["sites"]
    ]
    assert bare["f1_exact"] == whole["f1_exact"] and whole["patterns"]
    for private, public in zip(bare["patterns"], whole["patterns"], strict=True):
        assert private["id"] == public["id"]
        assert private["evidence"] == re.sub("“[^”]*”", "“…”", public["evidence"])


def test_a_document_keeps_its_number_under_a_filter(files):
    sites = json.loads(ran("disagreements TEAM --json --no-text --document okrult-4", files).stdout)["sites"]
    assert {site["document"] for site in sites} == {"document 5"}


def test_short_names_go_and_words_and_numbers_stay(tmp_path):
    team = write_team(tmp_path / "team", ("A", "1", "B"))
    flags = ["--gold", "B", "--seed", "1", "--bootstrap", "1", "--anonymise"]
    assert run("agree", team, *flags, "-o", tmp_path / "r.json").exit_code == 0
    data = json.loads((tmp_path / "r.json").read_text())
    assert data["provenance"]["command"] == (
        "nerdiag agree folder --gold 'Gold 1' --seed 1 --bootstrap 1 --anonymise -o file.json"
    )
    assert re.findall(r'"[AB1]"|\b[AB1]_okrult|(?<!input-)[AB1]\.jsonl', json.dumps(data)) == []
    assert [(pair["a"], pair["b"]) for pair in data["pairs"]] == [("Annotator 1", "Annotator 2")]


def test_short_names_go_from_the_log(tmp_path):
    team = write_team(tmp_path / "team", ("A", "1", "B"))
    assert run("convert", team, "--to", "project", "-o", tmp_path / "p.nerdiag").exit_code == 0
    with ProjectFile.open(tmp_path / "p.nerdiag") as project:
        for project.author, site in (("B", 0), ("Z", 1)):
            project.commit(
                apply_preview(project.adjudication, preview_annotator(project.adjudication, "1", [site]))
            )
        project.commit(undo(project.adjudication))
    log = json.loads(run("log", tmp_path / "p.nerdiag", "--anonymise", "--json").stdout)
    accepted = "Accept Annotator 1 (1 place)"
    assert [(step["author"], step["description"]) for step in log["steps"]] == [
        *(("Annotator 3", accepted), ("Annotator 4", accepted), ("Annotator 4", f"Undo: {accepted}"))
    ]
    assert [(row["author"], row["reason"]) for row in log["decisions"]] == [("Annotator 3", accepted[:18])]


def test_a_dataset_called_after_a_short_name_is_anonymised(tmp_path):
    team = write_team(tmp_path / "team", ("A", "B"))
    ran(f"evaluate T/A.jsonl new=T/B.jsonl --anonymise {QUICK}", {"T": team}, "-o", tmp_path / "r.csv")
    assert re.findall(r"\b[AB]\b", content_of(tmp_path / "r.csv")) == []


@pytest.mark.parametrize("flag", ["--no-text", "--anonymise"])
def test_each_dataset_of_a_manifest_has_private_notices(files, flag):
    data = json.loads(ran(COMMANDS["manifest"], files, flag, "--json").stdout)
    assert data["datasets"][0]["notices"] == data["notices"] != []


def test_a_name_from_before_a_renaming_is_hidden_too():
    command = ["nerdiag", "agree", "eve=work/eve", "--rename", "alice=A", "--exclude=bob", "-oalice.html"]
    report = Report(
        "", [], provenance=Provenance([CitedFile("work/eve/1.ann", "")], {"rename": {"alice": "A"}}, command)
    )
    names = {"A": "Annotator 1", "bob": "Annotator 2", "eve": "Annotator 3"}
    hidden = prepared(report, ExportOptions(renamed=names)).provenance
    assert hidden.command[2:] == [
        *("Annotator 3=folder", "--rename", "NAME=Annotator 1", "--exclude=Annotator 2", "-ofile.html")
    ]
    assert hidden.settings["rename"] == {"NAME": "Annotator 1"}


def test_a_name_in_a_note_is_anonymised_in_the_addendum(files, tmp_path):
    ran("guideline PROJECT --anonymise", files, "-o", tmp_path / "g.md")
    assert "Does Annotator 3 mean plimsor?" in content_of(tmp_path / "g.md")


@pytest.mark.parametrize("suffix", ["html", "json"])
def test_a_feedback_sheet_has_no_colleague_and_no_word(files, tmp_path, suffix):
    ran("feedback PROJECT --no-text", files, "--to", suffix, "-o", tmp_path)
    sheet = content_of(tmp_path / f"bartholomew.{suffix}")
    assert "bartholomew" in sheet and found([*WORDS, "marguerite", "wojciech"], sheet) == []
