import json

import pytest
from PySide6.QtWidgets import QApplication

from nerdiag import load
from nerdiag.loading.options import LoadOptions
from nerdiag.project.project import create_project
from tests.support import spans_of


@pytest.fixture
def team(tmp_path):
    folder = tmp_path / "team"
    folder.mkdir()
    work = {"ann": [(0, 3, "PER"), (9, 13, "LOC")], "bo": [(0, 4, "per")], "cy": [(0, 3, "PER")]}
    for name, spans in work.items():
        spans = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
        (folder / f"{name}.jsonl").write_text(
            json.dumps({"id": "d", "text": "Ada left Oslo", "spans": spans})
        )
    return folder


def tick(user, grid, row, column):
    user.click_cell(grid, row, column)
    user.press("Space")


def edit(user, grid, row, column, text):
    user.click_cell(grid, row, column)
    user.press("F2", "Ctrl+A")
    user.type(text)
    user.press("Return")


def test_nothing_is_merged_unless_ticked(user, team):
    user.drop(team)
    assert "3 annotators, 1 document and 3 labels." in user.words()
    assert user.window.opener.previewer.labels.cell(2, 2).text() == "PER"
    user.press("Return")
    assert user.window.session.corpus.labels == ("LOC", "PER", "per")


def test_every_choice_is_applied_remembered_and_has_its_flag(user, team):
    user.drop(team)
    preview = user.window.opener.previewer
    edit(user, preview.layers, 0, 0, "Ann Lee")
    user.pick("Role of cy", "Gold")
    tick(user, preview.labels, 2, 2)
    tick(user, preview.labels, 0, 0)
    user.click_tab("Options")
    user.click("Trim whitespace from the edges of spans")
    user.click("Copy as a command")
    command = QApplication.clipboard().text().replace('"', "'")
    assert "--gold cy --rename 'ann=Ann Lee' --map per=PER --labels PER --no-trim" in command
    user.click("Open")
    user.press("Ctrl+W")
    user.click("team")
    corpus = user.window.session.corpus
    assert (corpus.names("annotator"), corpus.names("gold")) == (["Ann Lee", "bo"], ["cy"])
    assert [spans_of(corpus, name) for name in ("Ann Lee", "bo")] == [[(0, 3, "PER")], [(0, 4, "PER")]]
    user.press("Ctrl+I")
    assert preview.options().loading == user.window.session.options


def test_a_name_taken_twice_is_refused_and_the_choices_stay(user, team):
    user.drop(team)
    edit(user, user.window.opener.previewer.layers, 0, 0, "bo")
    user.click("Open")
    assert "Two layers would be named 'bo'" in user.words()
    assert user.window.session.corpus is None and user.find("Open").isEnabled()


def test_tag_columns_can_be_switched(user, tmp_path):
    (tmp_path / "two.conll").write_text("Ada B-PER B-PER\nleft O O\nOslo B-LOC B-ORG\n\nKim B-PER B-PER\n")
    user.drop(tmp_path / "two.conll")
    assert "2 annotators" in user.words()
    user.click("Read them as nesting levels")
    assert "1 annotator," in user.words()


def test_the_schema_is_edited_saved_and_used(user, team, choose, tmp_path):
    user.drop(team)
    user.click_tab("Schema")
    edit(user, user.window.opener.previewer.schema.form.grid, 0, 1, "A place")
    user.click("Spans may nest")
    choose(tmp_path / "schema.toml")
    user.click("Save and use…")
    user.click("Open")
    schema = user.window.session.corpus.schema
    assert (schema.labels["LOC"], schema.nesting, schema.inferred) == ("A place", False, False)


def test_bad_input_gets_its_cause_and_place_and_what_was_open_stays(user, team, tmp_path):
    user.open(team)
    user.open(tmp_path / "absent.jsonl")
    assert "absent.jsonl" in user.words() and not user.find("Open").isEnabled()
    assert user.click("Discard").result is not None
    bad = {"id": "e", "text": "Ulm", "spans": [{"start": 0, "end": 99, "label": "LOC"}]}
    with (team / "bo.jsonl").open("a") as file:
        file.write("\n" + json.dumps(bad))
    user.drop(team)
    user.click_tab("Notices")
    assert "bo.jsonl, line 2" in user.words()


def test_an_export_never_replaces_an_input(user, choose, tmp_path):
    source = tmp_path / "work.json"
    lines = [{"id": "d", "annotator": name, "text": "Ada", "spans": []} for name in "ab"]
    source.write_text(before := "\n".join(map(json.dumps, lines)))
    user.open(source)
    choose(source)
    choose(tmp_path / "report.json")
    user.click("Export…")
    user.pick("Format", "JSON")
    user.click("Save…")
    assert source.read_text() == before and (tmp_path / "report.json").exists()


def test_a_project_opens_and_a_damaged_one_gets_a_message(user, team, tmp_path):
    (tmp_path / "broken.nerdiag").write_text("not a project")
    user.drop(tmp_path / "broken.nerdiag")
    assert "broken.nerdiag" in user.window.banner.message.text()
    create_project(tmp_path / "work.nerdiag", load(team), [team], LoadOptions())
    user.drop(tmp_path / "work.nerdiag")
    assert user.window.session.project and user.window.session.corpus.names() == ["ann", "bo", "cy"]


def test_a_role_is_set_far_down_a_crowd(user, tmp_path):
    (tmp_path / "crowd").mkdir()
    for number in range(60):
        (tmp_path / "crowd" / f"w{number:02}.conll").write_text("Ada B-PER\nleft O\n")
    user.drop(tmp_path / "crowd")
    layers = user.window.opener.previewer.layers
    assert layers.cellWidget(59, 1) is None
    layers.scrollToBottom()
    user.pick("Role of w59", "Gold")
    user.click("Open")
    assert user.window.session.corpus.names("gold") == ["w59"]
