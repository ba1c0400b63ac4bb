"""The export dialog and the reports for the team, by clicks."""

import json
import re

import openpyxl
import pytest

from nerdiag.analyses.agreement.glossary import MEASURES
from nerdiag_ui.export.dialog import ExportDialog
from nerdiag_ui.export.preview import ReportPreview
from nerdiag_ui.shell.settings import settings
from tests.reports.planted import NAMES, WORDS, content_of, write_project, write_team
from tests.support import arguments_of, run


@pytest.fixture
def save(user, choose, tmp_path):
    def in_format(title, name):
        user.pick("Format", title)
        choose(tmp_path / name)
        user.click("Save…")
        assert not user.window.findChild(ExportDialog), user.words()
        return tmp_path / name

    return in_format


def rerun(path):
    """The JSON report, and what its own command writes."""
    made = json.loads(path.read_text(encoding="utf-8"))
    path.unlink()
    assert run(*arguments_of(made["provenance"]["command"])).exit_code == 0
    again = json.loads(path.read_text(encoding="utf-8"))
    for source in (*made["provenance"]["inputs"], *again["provenance"]["inputs"]):
        if source["path"].endswith(".nerdiag"):
            # The open project may note the place in view between the two.
            assert len(source.pop("sha256")) == 64
    return made, again


def trigger(user, name):
    user.window.commands[f"export {name}"].trigger()
    user.settle()


def test_the_same_figures_are_in_the_app_the_json_the_html_and_the_xlsx(user, save, tmp_path):
    user.open(write_team(tmp_path / "team"))
    on_screen, files = user.words(), {}
    user.visit("Agreement")
    settings().setValue("report format", ".json")
    for title, name in (("JSON", "r.json"), ("Web page", "r.html"), ("Excel", "r.xlsx")):
        user.click("Export…")
        files[name] = save(title, name)
    data, again = rerun(files["r.json"])
    assert data["measures"] == again["measures"] and data["provenance"] == again["provenance"]
    page, book = files["r.html"].read_text(encoding="utf-8"), openpyxl.load_workbook(files["r.xlsx"])
    in_page = json.loads(re.search(r'id="section-measures".*?json">(.*?)</script>', page, re.S)[1])["rows"]
    in_book = {row[0]: row[1:4] for row in book["Agreement"].values}
    for (name, measure), row in zip(data["measures"].items(), in_page, strict=True):
        exact = [measure[key] for key in ("value", "low", "high")]
        assert list(in_book[MEASURES[name].title]) == pytest.approx(exact, abs=1e-12)
        assert row[1:4] == ["–" if number is None else f"{number:.3f}" for number in exact]
        if name in ("f1_exact", "f1_overlap", "alpha_token"):
            assert f"{row[1]}\n{row[2]} to {row[3]}" in on_screen
    assert {"Summary", "Pairs", "Labels", "Patterns", "Sites"} <= set(book.sheetnames)
    assert all(f'id="section-{key}"' in page for key in ("findings", "evidence", "sites")) and "<svg" in page


def test_a_filter_is_recorded_as_a_command_and_can_be_lifted(user, save, tmp_path):
    user.open(write_team(tmp_path / "team"), trim=True)
    user.window.context.go("disagreements", surface="missing", pair=NAMES[::2])
    page = user.settle()
    user.click("Export…")
    made, again = rerun(save("JSON", "some.json"))
    assert made == again and 0 < len(made["sites"]) == len(page.sites.table.shown_rows())
    user.click("Export…")
    user.click("Only what is filtered now")
    whole, again = rerun(save("JSON", "all.json"))
    assert whole == again and len(whole["sites"]) == len(page.result.sites) > len(made["sites"])


def test_sections_narrow_the_preview_and_the_file(user, save, tmp_path):
    user.open(write_team(tmp_path / "team"))
    user.visit("Disagreements")
    user.click_tab("Sites")
    user.click("Export…")
    dialog = user.window.findChild(ExportDialog)
    assert "Sites in context" in dialog.preview.toPlainText()
    user.click("None")
    assert not dialog.action.isEnabled() and "Tick at least one" in user.words()
    user.click_cell(dialog.sections, 0)
    assert "Sites in context" not in dialog.preview.toPlainText()
    user.pick("Format", "PNG")
    assert not dialog.action.isEnabled() and "has no chart" in user.words()
    text = save("Markdown", "r.md").read_text(encoding="utf-8")
    assert "by kind" in text and "Sites in context" not in text and "--sections kinds" in text


@pytest.mark.parametrize(
    ("page", "state"), [("overview", {}), ("disagreements", {"annotator": "A"}), ("audit", {})]
)
def test_short_names_are_anonymised_as_on_the_command_line(user, save, tmp_path, page, state):
    team = write_team(tmp_path / "team", ("A", "1", "B"))
    user.open(team)
    user.window.context.go(page, **state)
    user.settle()
    settings().setValue("report format", ".md")
    user.click("Export…")
    user.click("Anonymise annotators")
    user.click("Leave out all text")
    assert not re.search("|".join(WORDS), user.window.findChild(ExportDialog).preview.toPlainText())
    made = json.loads(save("JSON", "r.json").read_text(encoding="utf-8"))
    command = ["agree" if page == "overview" else page, team, *(["--annotator", "A"] if state else [])]
    expected = json.loads(run(*command, "--anonymise", "--no-text", "--json").stdout)
    assert not re.search(r'"[AB1]"|' + "|".join(WORDS), json.dumps(made, ensure_ascii=False))
    assert made.pop("provenance") and made == {key: expected[key] for key in made}


def test_a_dataset_named_after_the_golds_author_is_anonymised(user, save, tmp_path):
    user.open(write_team(tmp_path / "by_marguerite"), gold=["marguerite"], model=["wojciech"])
    user.visit("Models")
    settings().setValue("report format", ".md")
    user.click("Export…")
    user.click("Anonymise annotators")
    text = save("Markdown", "r.md").read_text(encoding="utf-8")
    assert "wojciech" in text and "marguerite" not in text and "bartholomew" not in text


def test_a_failed_export_keeps_the_old_file_and_the_dialog(user, choose, tmp_path):
    (old := tmp_path / "r.json").write_text("old")
    user.open(write_team(tmp_path / "team"))
    user.visit("Disagreements")
    user.click("Export…")
    user.pick("Format", "JSON")
    choose(old / "inside.json")
    user.click("Save…")
    assert old.read_text() == "old" and "Cannot write" in user.words()
    assert user.find("Save…").isEnabled()


def test_without_a_project_each_report_says_what_it_needs(user, tmp_path):
    user.open(write_team(tmp_path / "team"))
    for name, need in (("guideline", "a project"), ("rework", "a project"), ("log", "a project")):
        trigger(user, name)
        assert f"needs {need}" in user.words()
        user.click("Close")
    trigger(user, "feedback")
    assert "Feedback needs gold" in user.words()
    assert user.click("Go to Adjudicate") is user.window.pages["adjudicate"]


def test_the_teams_reports_come_from_a_project(user, choose, save, tmp_path):
    user.open(write_project(write_team(tmp_path / "team"), tmp_path / "work.nerdiag"))
    for name in ("feedback", "rework"):
        trigger(user, name)
        assert "for bartholomew" in user.find("Preview", kind=ReportPreview).toPlainText()
        choose(tmp_path)
        user.click("Save to a folder…")
    sheet = content_of(tmp_path / "feedback/wojciech.html")
    assert "Gives LOC where gold has ORG" in sheet and "marguerite" not in sheet
    assert "Use ORG, not LOC" in content_of(tmp_path / "rework/wojciech/wojciech.jsonl")
    trigger(user, "guideline")
    made, again = rerun(save("JSON", "rules.json"))
    assert made == again and made["rules"][0]["exceptions"] == 1
    user.window.commands["log"].trigger()
    user.settle()
    user.click("Export the log…")
    made, again = rerun(save("JSON", "log.json"))
    assert made == again and [step["action"] for step in made["steps"][:2]] == ["rule", "mark"]


@pytest.mark.parametrize("name", ["rework", "guideline"])
def test_notes_are_sent_only_once_their_box_is_ticked(user, choose, save, tmp_path, name):
    user.open(write_project(write_team(tmp_path / "team"), tmp_path / "work.nerdiag", note="Sloppy again"))
    trigger(user, name)
    preview = user.find("Preview", kind=ReportPreview)
    # The addendum has the rule's note, which was written for it.
    before = preview.toPlainText().count("Sloppy again")
    user.click("Include my notes on flagged places")
    assert (before, preview.toPlainText().count("Sloppy again")) == ((0, 1) if name == "rework" else (1, 2))
    if name == "rework":
        choose(tmp_path)
        user.click("Save to a folder…")
    written = content_of(
        tmp_path / "rework/wojciech/notes.html" if name == "rework" else save("Markdown", "g.md")
    )
    assert "Sloppy again" in written and "--notes" in written
