"""A source that is missing at a reload must never look like a change of mind."""

import shutil

import pytest

from nerdiag import load
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Annotation, Span
from nerdiag.loading.output import save
from nerdiag.project.outcomes.gold import derive_gold
from tests.project.support import gold_of
from tests.support import corpus_of, spans_of

TEXTS = [f"Ada left {town} on day {number} ." for number, town in enumerate(["Oslo", "Bonn", "Rome", "Kiev"])]
ADA, TOWN = (0, 3, "PER"), (9, 13, "LOC")
TEAM = corpus_of(TEXTS, kim=[[ADA, TOWN]] * 4, lee=[[ADA]] * 4)
FORMATS = {"jsonl": ".jsonl", "conll": ".conll", "brat": "", "doccano": ".jsonl", "csv": ".csv"}


def team_project(new_project, folder, form="jsonl"):
    for name in TEAM.names():
        save(TEAM.select(layers=[name]), folder / f"{name}{FORMATS[form]}", form)
    return new_project(load(folder), [folder])


def state(project):
    gold = derive_gold(project.adjudication, open_sites="omit").corpus
    return project.adjudication.corpus.names(), len(project.adjudication.open_sites), gold.labels


UNCHANGED = (["kim", "lee"], 4, ("PER",))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["kim", "lee"])
def test_a_missing_annotator_keeps_their_say(new_project, tmp_path, form, name):
    project = team_project(new_project, tmp_path / "team", form)
    shutil.move(tmp_path / "team" / f"{name}{FORMATS[form]}", tmp_path)
    for _ in range(2):
        project.revise(revision := project.plan_reload())
        assert (sorted(state(project)[0]), *state(project)[1:]) == UNCHANGED
    assert revision.missing == f"{name} in 4 documents"


@pytest.mark.parametrize(
    "spoil",
    [lambda text: "", lambda text: text[: len(text) // 2], lambda text: "<html>Sign in</html>"],
    ids=["emptied", "cut short", "unreadable"],
)
def test_a_spoilt_file_keeps_its_say(new_project, tmp_path, spoil):
    project = team_project(new_project, tmp_path / "team")
    (tmp_path / "team/lee.jsonl").write_text(spoil((tmp_path / "team/lee.jsonl").read_text()))
    project.revise(project.plan_reload())
    assert state(project) == UNCHANGED


def test_one_missing_brat_file_keeps_its_say(new_project, tmp_path):
    project = team_project(new_project, tmp_path / "team", "brat")
    next((tmp_path / "team/lee").rglob("*.ann")).unlink()
    project.revise(project.plan_reload())
    assert state(project) == UNCHANGED


def test_a_span_that_can_no_longer_be_read_is_no_change_of_mind(new_project, tmp_path):
    project = team_project(new_project, tmp_path / "team", "brat")
    cut, edited = sorted((tmp_path / "team/kim").rglob("*.ann"))[:2]
    cut.write_text("T1\tPER 0 3\tAda\nT2\tLO")
    edited.write_text("T1\tPER 0 3\tAda\n")
    for _ in range(2):
        project.revise(revision := project.plan_reload())
        assert spans_of(project.adjudication.corpus, "kim", 0) == [ADA, TOWN]
        assert spans_of(project.adjudication.corpus, "kim", 1) == [ADA]
        assert revision.missing == "kim in 1 document"
    project.revise(project.plan_reload(missing="drop"))
    edited.write_text("")
    project.revise(project.plan_reload())
    assert [spans_of(project.adjudication.corpus, "kim", doc) for doc in (0, 1)] == [[ADA], []]


def test_documents_that_only_a_missing_file_had_stay(new_project, tmp_path):
    folder = tmp_path / "team"
    save(corpus_of(TEXTS[:2], kim=[[ADA], None]), folder / "kim.jsonl", "jsonl")
    save(corpus_of(TEXTS[:2], lee=[None, [ADA]]), folder / "lee.jsonl", "jsonl")
    project = new_project(load(folder), [folder])
    (folder / "lee.jsonl").unlink()
    for _ in range(2):
        project.revise(project.plan_reload())
        assert len(derive_gold(project.adjudication).corpus.spans) == 2


def test_the_unread_end_of_a_document_keeps_its_spans_where_the_text_has_moved(new_project):
    project = new_project(corpus_of(TEXTS[0], kim=[ADA], lee=[ADA, TOWN]))
    cut = Annotation([Span.at(3, 6, "ORG")], covered=[(0, 6)])
    project.revise(project.plan_import(corpus_of(f"So {TEXTS[0]}", kim=[(3, 6, "PER")], lee=cut)))
    assert spans_of(project.adjudication.corpus, "lee") == [(3, 6, "ORG"), (12, 16, "LOC")]
    assert gold_of(project.adjudication, open_sites="omit") == []


def test_withdrawn_work_is_dropped_on_request(new_project, tmp_path):
    project = team_project(new_project, tmp_path / "team")
    (tmp_path / "team/lee.jsonl").unlink()
    project.revise(project.plan_reload(missing="drop"))
    assert state(project) == (["kim"], 0, ("LOC", "PER"))


def test_work_that_may_have_been_renamed_is_neither_cloned_nor_dropped_unasked(new_project):
    project = new_project(TEAM)
    again = corpus_of(TEXTS, kim=[[ADA, TOWN]] * 4, lee2=[[TOWN]] * 4)
    with pytest.raises(InputError, match="no longer hold lee, and now hold lee2"):
        project.plan_import(again)
    assert project.plan_import(again, missing="keep").snapshot.names() == ["kim", "lee2", "lee"]
    assert project.plan_import(again, missing="drop").snapshot.names() == ["kim", "lee2"]
