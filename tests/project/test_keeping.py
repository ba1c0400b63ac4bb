"""Ways in which a decision could be lost or misplaced, or a wrong span reach gold."""

import subprocess
import sys

import pytest

from nerdiag.analyses.disagreements.answers.answer import Answer, Condition, answer_of
from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Region, Span
from nerdiag.project import actions, rules
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.project import ProjectFile
from nerdiag.project.reload import revisions
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.state import Status
from tests.project.support import gold_of
from tests.project.test_file import decide
from tests.project.test_revising import ADA, OSLO, reload
from tests.support import corpus_of

TEXT = "Ada left Oslo on a cold morning in the middle of May"


def test_a_rule_settles_a_span_that_a_later_annotator_puts_in_dispute(new_project):
    project = new_project(corpus_of([TEXT, "Bob left Bonn"], A=[[OSLO], [OSLO]], B=[[], None]))
    answer = Answer("mark", (Condition("LOC", binding=True),), "Mark places.")
    project.commit(
        rules.apply_preview(project.adjudication, rules.preview_rule(project.adjudication, answer))
    )
    assert reload(project, corpus_of([TEXT, "Bob left Bonn"], A=[[OSLO], [OSLO]], B=[[], []])).by_rule == 1
    assert gold_of(project.adjudication, 1) == [OSLO]


def test_a_decision_whose_words_were_respelled_wants_another_look(new_project):
    project = new_project(corpus_of(TEXT, A=[ADA, OSLO], B=[]))
    decide(project, 0, ADA)
    decide(project, 1)
    reload(project, corpus_of(TEXT.replace("Oslo", "Osla"), A=[ADA, OSLO], B=[]))
    assert project.adjudication.status.tolist() == [Status.SETTLED, Status.CHANGED]


@pytest.mark.parametrize(
    "grown", [f"{TEXT}. {'It rained all day. ' * 4}", f"{'It rained all day. ' * 4}{TEXT}"]
)
def test_a_document_that_grew_is_the_same_document(new_project, grown):
    project = new_project(corpus_of(TEXT, A=[OSLO], B=[]))
    decide(project, 0, (9, 13, "ORG"))
    at = grown.index("Oslo")
    assert reload(project, corpus_of(grown, A=[(at, at + 4, "LOC")], B=[])).changed == 0
    assert len(project.adjudication.corpus.documents) == 1
    assert gold_of(project.adjudication) == [(at, at + 4, "ORG")]


def test_a_reload_planned_before_the_last_decision_is_refused(new_project):
    project = new_project(corpus_of(TEXT, A=[OSLO], B=[]))
    planned = project.plan_import(corpus_of(f"So, {TEXT}", A=[(13, 17, "LOC")], B=[]))
    decide(project, 0, OSLO)
    with pytest.raises(OutputError, match="changed since"):
        project.revise(planned)
    assert gold_of(project.adjudication) == [OSLO]


@pytest.mark.parametrize("label", ["PER", "ORG"])
@pytest.mark.parametrize("now", [(Region((20, 20, 30, 30)),), ()])
def test_gold_has_the_box_that_the_annotator_gives_now(new_project, label, now):
    def drawn(*regions):
        return corpus_of(TEXT, A=[Span.at(0, 3, "PER", regions=regions)], B=[])

    before = Region((0, 0, 10, 10))
    project = new_project(drawn(before))
    project.commit(
        actions.decide(
            project.adjudication,
            project.adjudication.inputs.site_place(0),
            [Span.at(0, 3, label, regions=(before,))],
        )
    )
    reload(project, drawn(*now))
    assert derive_gold(project.adjudication).corpus.annotation(0, 0).spans[0].regions == now


def test_a_colleagues_own_name_for_a_label_does_not_come_in(new_project):
    corpus = corpus_of(TEXT, A=[OSLO], B=[])
    ours, theirs = new_project(corpus), new_project(corpus)
    for old, new in (("LOC", "PLACE"), ("PLACE", "GPE")):
        theirs.revise(revisions.change_label(theirs.adjudication, theirs.snapshot, old, new))
    ours.revise(revisions.change_label(ours.adjudication, ours.snapshot, "LOC", "CITY"))
    decide(theirs, 0, (9, 13, "GPE"))
    ours.commit(take_from(ours.adjudication, compare_with(ours.adjudication, theirs.adjudication)))
    assert (gold_of(ours.adjudication), ours.adjudication.status.tolist()) == (
        [(9, 13, "CITY")],
        [Status.SETTLED],
    )


FILL_THE_DISK = """
import resource, sys
from pathlib import Path
from nerdiag.project import actions
from nerdiag.core.errors import OutputError
from nerdiag.project.project import ProjectFile

path, limit = Path(sys.argv[1]), resource.getrlimit(resource.RLIMIT_FSIZE)
with ProjectFile.open(path) as project:
    def decide(site):
        place = project.adjudication.inputs.site_place(site)
        project.commit(actions.decide(project.adjudication, place, place.spans, reason="x" * 1500))

    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 6000, limit[1]))
    for site in range(20):
        try:
            decide(site)
        except OutputError as error:
            print(site, len(project.adjudication.ledger.decisions), error)
            break
    resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    decide(site)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_file_that_cannot_grow_refuses_the_step_and_takes_it_later(new_project):
    path = new_project(corpus_of([TEXT] * 20, A=[[OSLO]] * 20, B=[[]] * 20)).path
    said = subprocess.run(
        [sys.executable, "-c", FILL_THE_DISK, path], capture_output=True, text=True, check=True
    )
    tried, held, message = said.stdout.split(" ", 2)
    assert 0 < int(tried) == int(held)
    assert "This step was not taken" in message
    with ProjectFile.open(path) as reopened:
        assert len(reopened.adjudication.ledger.decisions) == int(held) + 1


def test_two_rules_that_become_one_keep_the_exceptions_and_notes_of_both(new_project):
    project = new_project(corpus_of(TEXT, A=[ADA, OSLO], B=[]))
    for site, label in enumerate(["PER", "LOC"]):
        preview = rules.preview_rule(project.adjudication, answer_of("mark", [Condition(label)]))
        left_out = [project.adjudication.inputs.site_place(site)]
        project.commit(rules.apply_preview(project.adjudication, preview, exceptions=left_out, note=label))
    project.revise(revisions.change_label(project.adjudication, project.snapshot, "PER", "LOC"))
    (rule,) = project.adjudication.ledger.rules.values()
    assert (len(rule.exceptions), rule.note) == (2, "PER\nLOC")
