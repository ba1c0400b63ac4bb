import json
import shutil
from dataclasses import replace

from hypothesis import given

from nerdiag import load
from nerdiag.corpus.edits import rename_layers
from nerdiag.corpus.span import Annotation, Span
from nerdiag.project import actions, rules
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.project import ProjectFile, read_stored
from nerdiag.project.reload import revisions
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.state import AdjudicationState, Status
from tests.project.support import LOC_IS_ORG, gold_of, spans
from tests.project.test_file import decide
from tests.support import corpora, corpus_of, spans_of

ADA, OSLO = (0, 3, "PER"), (9, 13, "LOC")


def reload(project, corpus):
    revision = project.plan_import(corpus)
    project.revise(revision)
    return revision.transferred


def test_a_decision_stands_and_new_agreement_joins_it(new_project):
    project = new_project(corpus_of("Ada left Oslo", A=[ADA], B=[]))
    decide(project, 0, ADA)
    assert reload(project, corpus_of("Ada left Oslo", A=[ADA, OSLO], B=[OSLO])).changed == 0
    assert gold_of(project.adjudication) == [ADA, OSLO]


def test_only_the_decision_whose_inputs_changed_is_flagged(new_project):
    project = new_project(corpus_of("Ada left Oslo", A=[ADA, OSLO], B=[]))
    decide(project, 0, ADA)
    decide(project, 1)
    reload(project, corpus_of("Ada left Oslo", A=[(0, 8, "PER"), OSLO], B=[]))
    assert project.adjudication.status.tolist() == [Status.CHANGED, Status.SETTLED]
    assert gold_of(project.adjudication) == [ADA]
    project.commit(actions.undo(project.adjudication))
    assert project.adjudication.inputs.site_place(0).spans == spans(ADA)


def test_a_span_added_inside_a_decided_one_is_a_new_matter(new_project):
    outer, inner = (0, 8, "ORG"), (0, 3, "LOC")
    project = new_project(corpus_of("Ulm Bank", A=[outer], B=[(0, 8, "LOC")]))
    decide(project, 0, outer)
    assert reload(project, corpus_of("Ulm Bank", A=[outer, inner], B=[(0, 8, "LOC"), inner])).changed == 0
    assert gold_of(project.adjudication) == [inner, outer]


def test_decisions_move_with_an_edited_text_and_a_new_id(new_project):
    text = "Ada left Oslo on a cold morning in the middle of May"
    project = new_project(corpus_of(text, A=[OSLO], B=[]))
    decide(project, 0, (9, 13, "ORG"))
    edited = corpus_of(["Other news", f"So, {text}"], A=[[], [(13, 17, "LOC")]], B=[[], []])
    assert reload(project, edited).changed == 0
    assert gold_of(project.adjudication, 1) == [(13, 17, "ORG")]


def test_a_decided_document_that_vanishes_is_kept(new_project):
    project = new_project(corpus_of("Ada left Oslo", A=[ADA], B=[]))
    decide(project, 0, ADA)
    reload(project, corpus_of("Something else", A=[], B=[]))
    assert (gold_of(project.adjudication, 0), gold_of(project.adjudication, 1)) == ([], [ADA])
    assert project.adjudication.corpus.notices[-1].code == "document-kept"


def test_renaming_an_annotator_changes_no_input(new_project):
    corpus = corpus_of("Ada left Oslo", A=[ADA], B=[])
    project = new_project(corpus)
    decide(project, 0)
    assert reload(project, rename_layers(corpus, {"A": "first"})).changed == 0


@given(corpora(ranges=True))
def test_importing_the_same_again_changes_nothing(corpus):
    adjudication = AdjudicationState.of(corpus)
    adjudication.apply(
        rules.apply_preview(
            adjudication, rules.preview_annotator(adjudication, "A", range(len(adjudication.status)))
        )
    )
    assert not revisions.take_import(adjudication, corpus, corpus, 2).step.decisions


@given(corpora(documents=(1, 1), gaps=False), corpora(documents=(1, 1), gaps=False))
def test_no_resubmission_takes_a_decided_span_out_of_gold(first, second):
    text = max(first.text, second.text, key=len)
    first, second = (replace(c, documents=(replace(c.documents[0], text=text),)) for c in (first, second))
    adjudication = AdjudicationState.of(first)
    adjudication.apply(
        rules.apply_preview(
            adjudication, rules.preview_annotator(adjudication, "A", range(len(adjudication.status)))
        )
    )
    decided = {span for decision in adjudication.ledger.decisions.values() for span in decision.spans}
    revision = revisions.take_import(adjudication, first, second, 2)
    adjudication.ledger.apply(revision.step)
    gold = derive_gold(AdjudicationState(revision.inputs, adjudication.ledger), open_sites="omit").corpus
    assert {span.joined(text) for span in decided} <= set(gold.annotation(0, 0).spans)


def test_a_label_change_shows_its_effect_and_carries_through_decisions_rules_and_reloads(new_project):
    first = corpus_of("Ada left Oslo", A=[ADA, OSLO], B=[(0, 3, "PERSON"), (9, 13, "ORG")])
    project = new_project(first)
    project.commit(
        rules.apply_preview(project.adjudication, rules.preview_rule(project.adjudication, LOC_IS_ORG))
    )
    merge = revisions.change_label(project.adjudication, project.snapshot, "PERSON", "PER")
    assert (merge.f1, merge.sites) == ((0, 0.5), (2, 1))
    project.revise(merge)
    project.revise(revisions.change_label(project.adjudication, project.snapshot, "ORG", "TEAM"))
    texts = ["Ada left Oslo", "Ulm"]
    again = corpus_of(
        texts, A=[[ADA, OSLO], [(0, 3, "LOC")]], B=[[(0, 3, "PERSON"), (9, 13, "ORG")], [(0, 3, "ORG")]]
    )
    assert reload(project, again).by_rule == 1
    with ProjectFile.open(project.path) as reopened:
        assert [gold_of(reopened.adjudication, doc) for doc in (0, 1)] == [
            [ADA, (9, 13, "TEAM")],
            [(0, 3, "TEAM")],
        ]
        for _ in range(3):
            reopened.commit(actions.undo(reopened.adjudication))
        assert gold_of(reopened.adjudication, open_sites="omit") == [(9, 13, "ORG")]


def test_dropping_a_label_and_changing_a_role(new_project):
    project = new_project(corpus_of("Ada left Oslo", A=[ADA, OSLO], B=[ADA], C=[]))
    decide(project, 1, OSLO)
    project.revise(revisions.change_label(project.adjudication, project.snapshot, "LOC", None))
    project.revise(revisions.change_role(project.adjudication, project.snapshot, "C", "model"))
    assert gold_of(project.adjudication) == [ADA]


def test_reload_finds_the_files_after_the_folder_has_moved(new_project, tmp_path, tmp_path_factory):
    def write(folder, name, *given):
        line = {
            "id": "d",
            "text": "Ada left",
            "spans": [{"start": a, "end": b, "label": c} for a, b, c in given],
        }
        (folder / f"{name}.jsonl").write_text(json.dumps(line))
        return f"{name.upper()}={folder / name}.jsonl"

    paths = [write(tmp_path, "a", ADA), write(tmp_path, "b")]
    new_project(load(*paths), paths).close()
    moved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved") / "here")
    write(moved, "b", ADA)
    with ProjectFile.open(moved / "work0.nerdiag") as project:
        project.revise(project.plan_reload())
        assert (project.adjudication.corpus.names(), gold_of(project.adjudication)) == (["A", "B"], [ADA])


def test_a_colleagues_decisions_come_in_and_conflicts_are_shown(new_project):
    corpus = corpus_of("Ada left Oslo", A=[ADA, OSLO], B=[])
    ours, theirs = new_project(corpus), new_project(corpus)
    theirs.author = "second"
    decide(ours, 0, ADA)
    decide(theirs, 0)
    decide(theirs, 1, OSLO)
    comparison = compare_with(ours.adjudication, theirs.adjudication)
    (conflict,) = comparison.conflicts
    ours.commit(take_from(ours.adjudication, comparison))
    assert (gold_of(ours.adjudication), ours.adjudication.remark(conflict.place).flagged) == (
        [ADA, OSLO],
        True,
    )
    assert derive_gold(ours.adjudication).trace["author"].tolist()[1] == "second"
    ours.commit(take_from(ours.adjudication, comparison, theirs_at=[conflict.place]))
    assert gold_of(ours.adjudication) == [OSLO]


def test_the_corpus_is_read_with_its_revisions_and_without_finding_sites(new_project, monkeypatch):
    project = new_project(corpus_of("Ada left Oslo", A=[ADA], B=[]))
    reload(project, corpus_of("Ada left Oslo", A=[ADA, OSLO], B=[]))
    project.revise(revisions.change_label(project.adjudication, project.snapshot, "LOC", "GPE"))
    monkeypatch.delattr("nerdiag.project.inputs.find_sites")
    assert spans_of(read_stored(project.path)[0], "A") == [ADA, (9, 13, "GPE")]


def test_a_label_change_gives_each_pages_count_of_disputed_values(new_project):
    work = {
        name: [Annotation([Span.at(0, 3, label, attributes={"sure": sure})])]
        for name, label, sure in (("Ann", "ORG", "yes"), ("Bob", "LOC", "no"))
    }
    project = new_project(corpus_of(["Ulm won"], **work))
    said = " ".join(revisions.change_label(project.adjudication, project.snapshot, "ORG", "LOC").effect)
    assert "from 0 to 1 on what was marked alike" in said and "from 1 to 1 with spans whose edges" in said
