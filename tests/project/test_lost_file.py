"""A sync folder, a backup or a person replaces, moves or deletes the file of an open project."""

import shutil
from pathlib import Path

import pytest

from nerdiag import load
from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Span
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.output import save
from nerdiag.project import actions
from nerdiag.project.project import ProjectFile, create_project
from tests.support import corpus_of

TEXT = "a b c d e f g h"
EIGHT_SITES = corpus_of(TEXT, A=[(at, at + 1, "X") for at in range(0, 16, 2)], B=[])


def decide(project, site, label="OURS"):
    place = project.adjudication.inputs.site_place(site)
    project.commit(actions.decide(project.adjudication, place, [Span.at(place.start, place.end, label)]))


def labels_in(path):
    with ProjectFile.open(path, read_only=True) as project:
        return [made.spans[0].label for made in project.adjudication.ledger.decisions.values()]


def overwritten_by(steps):
    """A copy from after the first decision, which has since gone its own way for some steps."""

    def spoil(path, backup):
        with ProjectFile.open(backup) as theirs:
            for site in range(1, 1 + steps):
                decide(theirs, site, "THEM")
        path.write_bytes(backup.read_bytes())

    return spoil


MISHAPS = {
    "older backup": overwritten_by(0),
    "shorter fork": overwritten_by(1),
    "fork of the same length": overwritten_by(2),
    "longer fork": overwritten_by(5),
    "backup renamed into place": lambda path, backup: backup.replace(path),
    "moved": lambda path, backup: path.rename(path.with_name("elsewhere.nerdiag")),
    "deleted": lambda path, backup: path.unlink(),
    "emptied": lambda path, backup: path.write_bytes(b""),
    "half copied": lambda path, backup: path.write_bytes(path.read_bytes()[:6000]),
    "another kind of file": lambda path, backup: path.write_text("shopping list " * 99),
}


@pytest.fixture
def worked_on(new_project, tmp_path):
    project = new_project(EIGHT_SITES)
    decide(project, 0)
    backup = Path(shutil.copy(project.path, tmp_path / "backup.nerdiag"))
    decide(project, 1)
    decide(project, 2)
    return project, backup


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("then", [lambda p: decide(p, 3), ProjectFile.close], ids=["decide", "close"])
def test_all_work_is_recovered_and_the_other_file_is_left_alone(worked_on, mishap, then):
    project, backup = worked_on
    path = project.path
    MISHAPS[mishap](path, backup)
    found = path.exists() and path.read_bytes()
    with pytest.raises(OutputError, match="all your work is now in"):
        then(project)
    assert project.path.name == "work0-recovered.nerdiag"
    assert labels_in(project.path) == ["OURS"] * 3
    decide(project, 3)
    assert labels_in(project.path) == ["OURS"] * 4
    assert (path.exists() and path.read_bytes()) == found


def test_a_bookmark_is_not_written_into_the_other_file(worked_on):
    project, backup = worked_on
    path = Path(shutil.copy(backup, project.path))
    with pytest.raises(OutputError):
        project.remember("at", 3)
    assert path.read_bytes() == backup.read_bytes()
    project.save_as(path)


def test_an_identical_copy_in_its_place_changes_nothing(worked_on):
    project, backup = worked_on
    path = Path(shutil.copy(project.path, backup)).replace(project.path)
    decide(project, 3)
    assert (project.path, labels_in(path)) == (path, ["OURS"] * 4)


def test_with_its_folder_gone_the_work_goes_to_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    create_project(path := tmp_path / "team" / "work.nerdiag", EIGHT_SITES, [], LoadOptions())
    with ProjectFile.open(path) as project:
        decide(project, 0)
        shutil.rmtree(path.parent)
        with pytest.raises(OutputError, match="moved or deleted"):
            decide(project, 1)
    assert labels_in(tmp_path / "work-recovered.nerdiag") == ["OURS"]


def test_save_as_replaces_an_older_copy_and_removes_the_recovered_one(worked_on):
    project, backup = worked_on
    path = Path(shutil.copy(backup, project.path))
    with pytest.raises(OutputError):
        project.check_file()
    recovered = project.path
    project.save_as(path)
    assert (labels_in(path), recovered.exists()) == (["OURS"] * 3, False)


def test_save_as_never_replaces_other_work(worked_on):
    project, backup = worked_on
    with ProjectFile.open(backup) as theirs:
        decide(theirs, 5, "THEM")
    with pytest.raises(OutputError, match="holds work that this project lacks"):
        project.save_as(backup)
    assert labels_in(backup) == ["OURS", "THEM"]


def test_a_copy_in_another_folder_finds_its_sources_and_undoes_a_reload(tmp_path):
    source = tmp_path / "team.jsonl"
    save(EIGHT_SITES, source, "jsonl")
    create_project(tmp_path / "work.nerdiag", load(source), [source], LoadOptions())
    with ProjectFile.open(tmp_path / "work.nerdiag") as project:
        decide(project, 0)
        save(corpus_of(TEXT, A=[(0, 1, "X")], B=[]), source, "jsonl")
        project.revise(project.plan_reload())
        project.save_as(copy := tmp_path / "deep" / "down" / "copy.nerdiag")
    with ProjectFile.open(copy) as project:
        project.commit(actions.undo(project.adjudication))
        assert (len(project.adjudication.inputs.sites), project.plan_reload().sites) == (8, (8, 1))
