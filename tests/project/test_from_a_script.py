"""`nerdiag.Project`: adjudicating from a script."""

import shutil

import numpy as np
import pytest

import nerdiag
from nerdiag import InputError, OutputError, Project, Span
from nerdiag.api.inputs import open_inputs
from nerdiag.project import actions
from nerdiag.project.project import ProjectFile
from nerdiag_resources import demo_folder
from tests.support import corpus_of, run

TEXT = "Ada left Oslo for Ulm."
ADA, OSLO, ULM = (0, 3, "PER"), (9, 13, "LOC"), (18, 21, "LOC")
BAD = [(9, 99, "X"), (-1, 3, "X"), (9, 9, "X"), (9.0, 13, "X"), (9, 13, " "), (9, 13, 1)]


@pytest.fixture
def project(tmp_path):
    corpus = corpus_of([TEXT], A=[[ADA, OSLO, ULM]], B=[[ADA, (9, 13, "ORG")]], C=[[ADA, OSLO]])
    with Project.create(tmp_path / "work.nerdiag", corpus) as made:
        yield made


def spans_in(gold):
    return [(span.start, span.end, span.label) for span in gold.annotation(0, 0).spans]


def test_a_loop_settles_every_site_and_steps_can_be_taken_back(project):
    with pytest.raises(InputError, match="2 sites of 2 still open"):
        project.gold()
    first = project.next_site()
    assert not project.undo() and (first.document, first.text) == ("d1", TEXT)
    while site := project.next_site():
        project.decide(site, site.spans["A"])
    assert spans_in(project.gold()) == [ADA, OSLO, ULM]
    assert repr(project) == "<Project work.nerdiag: 3 annotators, 2 of 2 sites decided>"
    assert project.undo() and project.undo() and project.next_site() == first
    assert project.redo() and project.redo() and not project.redo() and project.next_site() is None


def test_offsets_from_numpy_are_stored_and_a_second_decision_replaces_the_first(project):
    site = project.next_site()
    project.decide(site, site.spans["A"])
    project.decide(site, iter([Span.at(np.int64(site.start), np.int32(site.end), "GPE")]))
    assert spans_in(Project.open(project.path).gold("omit")) == [ADA, (site.start, site.end, "GPE")]


@pytest.mark.parametrize(
    "spans",
    [None, "LOC", Span.at(*OSLO), [OSLO], {"A": []}, [Span((), "LOC")], *([Span.at(*b)] for b in BAD)],
)
def test_bad_spans_are_refused_and_nothing_is_written(project, spans):
    before = project.path.read_bytes()
    with pytest.raises(InputError, match="span"):
        project.decide(project.next_site(), spans)
    assert project.path.read_bytes() == before


def test_bad_arguments_are_refused(project, tmp_path):
    with pytest.raises(InputError, match="next_site"):
        project.decide(None, [])
    with pytest.raises(InputError, match="Choose from"):
        project.gold("majority")
    with pytest.raises(InputError, match="not made from files"):
        project.reload()
    with pytest.raises(InputError, match="keep or drop"):
        project.reload(corpus_of([TEXT], A=[[]]), missing="ignore")
    with pytest.raises(InputError, match=r"\.nerdiag"):
        Project.create(demo_folder())
    with pytest.raises(InputError, match="Cannot read"):
        Project.open(tmp_path / "absent.nerdiag")
    with pytest.raises(OutputError, match="already exists"):
        Project.create(project.path, corpus_of([TEXT], A=[[]]))


def test_a_site_from_before_a_reload_is_refused_if_its_spans_have_changed(tmp_path):
    def tags(second):
        return {"kim": [["B-PER", "O"]], "lee": [[second, "O"]]}

    project = Project.create(tmp_path / "work.nerdiag", tags("O"))
    site = project.next_site()
    assert project.reload(tags("O"))[0] == "Nobody has changed a span."
    assert project.reload(tags("B-ORG"))[0] == "Changed: lee in 1 document."
    with pytest.raises(InputError, match="has changed since"):
        project.decide(site, [])
    project.undo()
    project.decide(site, [])
    assert project.next_site() is None


def test_the_open_sites_are_listed_in_order(project):
    first, second = project.open_sites()
    assert (first.start, second.start) == (9, 18) and project.next_site() in (first, second)
    project.decide(first, [])
    assert [site.start for site in project.open_sites()] == [18]


def test_what_another_program_did_in_between_is_taken_in(project):
    first = project.next_site()
    with ProjectFile.open(project.path) as window:
        place = window.adjudication.inputs.place_of("d1", first.spans["A"][0])
        window.commit(actions.set_remark(window.adjudication, place, deferred=True))
    second = project.next_site()
    assert second.start != first.start
    Project.open(project.path).decide(second, [])
    assert project.next_site().start == first.start
    project.decide(first, [])
    assert spans_in(project.gold()) == [ADA]


def test_a_script_and_the_commands_give_the_same_from_the_same_files(tmp_path):
    folder = shutil.copytree(demo_folder() / "annotators", tmp_path / "annotators")
    project = Project.create(tmp_path / "work.nerdiag", folder)
    for _ in range(19):
        site = project.next_site()
        project.decide(site, min(site.spans.values()))
    assert Project.open(project.path).next_site() == project.next_site()
    assert project.reload()[0] == "Nobody has changed a span."
    nerdiag.save(project.gold(open_sites="consensus"), tmp_path / "script.jsonl", "jsonl")
    run("merge", project.path, "--open-sites", "consensus", "-o", tmp_path / "command.jsonl")
    assert (tmp_path / "script.jsonl").read_bytes() == (tmp_path / "command.jsonl").read_bytes()
    assert nerdiag.agree(project, bootstrap=0).to_json() == nerdiag.agree(project.path, bootstrap=0).to_json()
    assert repr(nerdiag.audit(project)) == repr(nerdiag.audit(project.path))
    assert nerdiag.load(project).names() == nerdiag.load(folder).names()


def test_a_job_on_a_corpus_that_another_program_has_replaced_is_refused(project):
    opened = open_inputs(project)
    project.reload(corpus_of([TEXT], A=[[ADA]], B=[[]], C=[[]]))
    with pytest.raises(InputError, match="Open it again"):
        opened.adjudication()
