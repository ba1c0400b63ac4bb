"""The command that a report from the window records gives the same figures."""

import json

import pytest

from nerdiag.project.project import ProjectFile
from nerdiag.project.reload.revisions import change_label
from nerdiag_ui.export.dialog import ExportDialog
from tests.reports.planted import write_models, write_project, write_team
from tests.support import arguments_of, run


def made_twice(user):
    report = user.report()
    outcome = run(*report.provenance.command[1:], "--json")
    assert outcome.exit_code == 0, outcome.output
    return report.data, json.loads(outcome.stdout)


@pytest.fixture
def team(tmp_path):
    return write_team(tmp_path / "team")


@pytest.fixture
def merged(team, tmp_path):
    """A project in which LOC was merged into ORG."""
    with ProjectFile.open(write_project(team, tmp_path / "work.nerdiag")) as project:
        project.revise(change_label(project.adjudication, project.snapshot, "LOC", "ORG"))
    return tmp_path / "work.nerdiag"


def test_a_projects_label_merge_holds_for_predictions_and_in_their_command(user, tmp_path):
    for name in ("gold", "tagger"):
        (tmp_path / f"{name}.conll").write_text("Ada B-PER\nleft O\nUlm B-LOC\nfor O\nAcme B-ORG\n")
    run("convert", tmp_path / "gold.conll", "--to", "project", "-o", path := tmp_path / "p.nerdiag")
    with ProjectFile.open(path) as project:
        project.revise(change_label(project.adjudication, project.snapshot, "LOC", "ORG"))
    user.open(path)
    page = user.visit("Models")
    user.drop(tmp_path / "tagger.conll")
    assert page.conclusion.text().startswith("tagger scores F1 1.000")
    made, again = made_twice(user)
    assert made["systems"] == again["systems"]


def test_the_demos_comparison_has_a_command(user):
    user.window.opener.open_demo()
    user.settle()
    user.visit("Models")
    user.click_tab("Compare")
    made, again = made_twice(user)
    assert "agreement" in json.dumps(made["systems"]) and made == {key: again[key] for key in made}


def test_boxes_and_a_manifest_have_a_command(user, team, tmp_path):
    user.open(write_models(tmp_path, team) / "txt/posts.txt")
    user.visit("Models")
    user.drop(tmp_path / "seen.json")
    user.click_tab("Links and boxes")
    user.pick("Threshold", "IoU from")
    made, again = made_twice(user)
    assert made == again
    user.drop(tmp_path / "runs.toml")
    user.click_tab("Datasets")
    user.pick("Group", "Grouped by size")
    made, again = made_twice(user)
    assert made == again


def test_the_questions_are_exported_without_the_sites(user, team):
    user.open(team)
    user.visit("Disagreements")
    user.click_tab("Questions")
    user.click("Export…")
    shown = user.window.findChild(ExportDialog).preview.toPlainText()
    assert "The evidence for each question" in shown and "Sites in context" not in shown


def test_rounds_and_their_command_give_the_earlier_round_the_projects_merge(user, choose, team, merged):
    user.open(merged)
    user.visit("Agreement")
    user.click_tab("Rounds")
    choose(team)
    user.click("Earlier round's folder…")
    user.click("Export the comparison…")
    user.pick("Format", "JSON")
    choose(path := team.parent / "rounds.json")
    user.click("Save…")
    made = json.loads(path.read_text(encoding="utf-8"))
    assert run(*arguments_of(made.pop("provenance")["command"])).exit_code == 0
    again = json.loads(path.read_text(encoding="utf-8"))
    assert made == {key: again[key] for key in made} and "from 0.734 to 0.734" in user.words()


def test_an_audit_of_the_gold_so_far_has_a_command(user, team, merged):
    user.open(merged)
    user.visit("Audit")
    user.pick("What to audit", "The gold so far")
    made, again = made_twice(user)
    assert made == again and list(made["splits"]) == ["gold"]
    assert "needs one .nerdiag project" in run("audit", team, "--adjudicated").output
