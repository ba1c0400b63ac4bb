"""Private reports from the real commands, on files in which every word and name can be searched for."""

import json
import pickle
import re
from dataclasses import replace

import pytest

import nerdiag
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import quote
from nerdiag.project.actions import undo
from nerdiag.project.project import ProjectFile
from nerdiag.project.rules import apply_preview, preview_annotator
from nerdiag.reports.model import Report
from nerdiag.reports.privacy import Privacy, redacted
from nerdiag.reports.provenance import CitedFile, Provenance
from nerdiag.reports.subjects import Subjects
from tests.reports.planted import (
    LOGIN,
    NAMES,
    NUMBERS,
    WORDS,
    content_of,
    every_format,
    write_models,
    write_project,
    write_team,
)
from tests.support import run

QUICK = "--bootstrap 10"
PEOPLE = (*NAMES, LOGIN, "Newcomer")
DIGITS = (str(NUMBERS)[:7], f"{NUMBERS:,}"[:9], f"{NUMBERS:.2e}"[:5])
FORMATS = (".html", ".xlsx", ".csv", ".json", ".md", ".tex", ".svg")
COMMANDS = {
    "agree": f"agree TEAM --if-without wojciech {QUICK}",
    "disagreements": "disagreements TEAM --text quenvik --document=okrult-1 --pair marguerite,wojciech",
    "compare": f"compare TEAM TEAM {QUICK}",
    "rounds by a field": f"compare TEAM --by checker {QUICK}",
    "rounds by path": f"compare TEAM PROJECT TEAM/../okrult_marguerite {QUICK}",
    "audit": "audit TEAM/marguerite.jsonl --card OUT/card.md",
    "diff": "diff TEAM/marguerite.jsonl TEAM/wojciech.jsonl --predictions new=TEAM/bartholomew.jsonl",
    "diff of layers": "diff TEAM/marguerite.jsonl PROJECT",
    "suspects": "suspects TEAM --layer wojciech",
    "agenda": "agenda AGENDA",
    "guideline": "guideline PROJECT --notes",
    "renamed": f"agree TEAM --rename wojciech=Newcomer --gold marguerite --gamma {QUICK}",
    "two systems": f"evaluate TEAM/marguerite.jsonl a=TEAM/wojciech.jsonl "
    f"b=TEAM/bartholomew.jsonl --by ward {QUICK}",
    "people as systems": f"evaluate TEAM/marguerite.jsonl wojciech_v2=TEAM/wojciech.jsonl "
    f"--annotators TEAM {QUICK}",
    "layers": "audit TEAM",
    "log": "log PROJECT",
    "evaluate": f"evaluate TEAM/marguerite.jsonl new=TEAM/wojciech.jsonl --train TEAM/wojciech.jsonl {QUICK}",
    "tuples": f"evaluate TEAM/marguerite.jsonl new=TEAM/wojciech.jsonl --task ie {QUICK}",
    "metadata": f"evaluate TEAM/marguerite.jsonl new=TEAM/wojciech.jsonl "
    f"--by title,checker,record,ward {QUICK}",
    "gmner": f"evaluate MODELS/txt/posts.txt MODELS/seen.json --task gmner --boxes MODELS/xml {QUICK}",
    "manifest": f"evaluate MODELS/runs.toml --group size {QUICK}",
    "answers": f"evaluate TEAM/marguerite.jsonl --llm MODELS/chat.jsonl {QUICK}",
    "splits": "audit --train TEAM/marguerite.jsonl --test TEAM/wojciech.jsonl",
    "subwords": "subwords TEAM/marguerite.jsonl --tokenizer MODELS/pieces.json --max-length 3",
}


# Keys whose values go although they may hold no whole marker.
HIDDEN_KEYS = ("line", "notices", "text", "gold_text", "predicted_text", "word", "piece", "from", "to")
# Drawing and workbooks are slow. These commands have every chart that shows a user's value.
DRAWN = ("agree", "rounds by a field", "disagreements", "audit", "gmner", "two systems", "manifest")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("planted")
    team = write_team(root / "okrult_marguerite")
    project, models = write_project(team, root / "wojciech.nerdiag"), write_models(root / "models", team)
    with nerdiag.Project.create(root / "meeting.nerdiag", team) as meeting:
        for question in meeting.agenda.questions():
            meeting.agenda.add(question)
    return {"TEAM": team, "PROJECT": project, "AGENDA": meeting.path, "MODELS": models}


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    places = []
    for names in (("7", "K", "Z"), ("Ana7Lind", "Bo", "Cyprian")):
        root = tmp_path_factory.mktemp(names[0])
        team = write_team(root / "team", names)
        places.append({"TEAM": team, "PROJECT": write_project(team, root / "p.nerdiag", f"Ask {names[1]}")})
    return places


def found(words, text):
    return [text[max(0, hit.start() - 60) : hit.end()] for hit in re.finditer("|".join(words), text, re.I)]


def ran(command, places, *more):
    words = [re.sub("|".join(places), lambda name: str(places[name[0]]), word) for word in command.split()]
    result = run(*words, *more)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("name", COMMANDS)
def test_no_word_and_no_name_is_in_any_format(name, files, tmp_path, monkeypatch):
    contents = every_format(monkeypatch, FORMATS if name in DRAWN else FORMATS[2:-1])
    result = ran(
        COMMANDS[name], files | {"OUT": tmp_path}, "--no-text", "--anonymise", "-o", tmp_path / "r.md"
    )
    assert len(contents) >= 4
    # What was written is told to the user, who gave that path.
    told = result.stderr.replace(str(tmp_path), "")
    assert (
        found([*WORDS, *PEOPLE, *map(re.escape, DIGITS)], "\n".join([*contents, result.stdout, told])) == []
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_figures_and_own_words_come_through(name, files, tmp_path):
    whole, bare = (
        json.loads(ran(COMMANDS[name], files | {"OUT": tmp_path}, "--json", *flags).stdout)
        for flags in ((), ("--no-text", "--anonymise"))
    )
    users = [*WORDS, *PEOPLE, *map(re.escape, DIGITS), "“", "/", "^dataset$"]
    changed = list(differences(whole, bare))
    assert [
        each
        for each in changed
        if each[0] not in HIDDEN_KEYS and each[2] != "…" and not found(users, str(each[1]))
    ] == []
    assert [each for each in changed if each[2] == "…" and each[0] != "note"] == []


def differences(old, new, key=""):
    """(key, old value, new value) wherever two JSON values differ. The keys of objects may be renamed."""
    if isinstance(old, dict) and isinstance(new, dict) and key != "notices":
        for (name, before), after in zip(old.items(), new.values(), strict=True):
            yield from differences(before, after, name)
    elif isinstance(old, list) and isinstance(new, list):
        for before, after in zip(old, new, strict=True):
            yield from differences(before, after, key)
    elif old != new:
        yield key, old, new


@pytest.mark.parametrize(
    "command", [f"agree TEAM {QUICK}", "disagreements TEAM", "audit TEAM", "log PROJECT", "guideline PROJECT"]
)
def test_an_anonymised_report_does_not_depend_on_the_names(command, teams, tmp_path):
    """Short and numeric names cannot be searched for, so two teams that differ only in names are compared."""
    reports = []
    for places in teams:
        ran(command, places, "--anonymise", "-o", tmp_path / "r.md")
        reports.append(re.sub(r"SHA-256 \w+|\d{4}-\d\d-\d\d [\d\\:]+", "", content_of(tmp_path / "r.md")))
    assert reports[0] == reports[1]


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
    assert data["provenance"]["command"].replace('"', "'") == (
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
    command = ["nerdiag", "agree", "eve=work/eve", "--rename", "alice=A", "--exclude=bob", "--new-flag=alice"]
    report = Report(
        "", [], provenance=Provenance([CitedFile("work/eve/1.ann", "")], {"rename": {"alice": "A"}}, command)
    )
    hidden = redacted(
        replace(report, subjects=Subjects(people=("A", "bob", "eve"))), Privacy(anonymise=True)
    ).provenance
    assert hidden.command[2:] == [
        *("Annotator 3=folder", "--rename", "NAME=Annotator 1", "--exclude=Annotator 2", "--new-flag=file")
    ]
    assert hidden.settings["rename"] == {"NAME": "Annotator 1"}


def test_the_addendum_keeps_its_rules_and_leaves_out_notes_whole(files, tmp_path):
    ran("guideline PROJECT --anonymise --notes", files, "-o", tmp_path / "g.md")
    addendum = content_of(tmp_path / "g.md")
    assert "Use ORG, not LOC" in addendum and "“…”" in addendum and "mean" not in addendum


def test_rework_notes_name_no_colleague_and_keep_the_documents_ids(files, tmp_path):
    ran("rework PROJECT", files, "-o", tmp_path)
    page = content_of(tmp_path / "marguerite" / "notes.html")
    assert "okrult-1" in page and found(["bartholomew", "wojciech", LOGIN], page) == []


def test_a_sentence_that_has_lost_its_parts_is_left_out():
    typed = Message("{} marks {}.", named("kim"), quote("Oslo"))
    report = Report(
        pickle.loads(pickle.dumps(typed)), [], subtitle=f"{typed}!", subjects=Subjects(people=("kim",))
    )
    private = redacted(report, Privacy(anonymise=True, no_text=True))
    assert (private.title, private.subtitle) == ("Annotator 1 marks “…”.", "…")


@pytest.mark.parametrize("suffix", ["html", "json", "md", "xlsx"])
def test_a_feedback_sheet_has_no_colleague_and_no_word(files, tmp_path, suffix):
    ran("feedback PROJECT --no-text", files, "--to", suffix, "-o", tmp_path)
    sheet = content_of(tmp_path / f"bartholomew.{suffix}")
    assert "bartholomew" in sheet and found([*WORDS, "marguerite", "wojciech", LOGIN], sheet) == []
