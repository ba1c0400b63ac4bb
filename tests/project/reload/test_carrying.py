"""What stays, what is marked and what ends when the inputs change."""

import pytest

from nerdiag.analyses.disagreements.answers.answer import Condition, answer_of
from nerdiag.corpus.span import Annotation, Link
from nerdiag.project import actions, rules
from nerdiag.project.link_actions import decide_links
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.reload.revisions import change_label, take_import
from nerdiag.project.reload.summary import resubmissions
from nerdiag.project.state import AdjudicationState, Status
from tests.project.support import gold_of, reloaded, revised, spans
from tests.support import corpus_of

TEXT = "Ada left Oslo on a cold morning in the middle of May"
ADA, OSLO = (0, 3, "PER"), (9, 13, "LOC")
MARK_BOTH = answer_of("mark", [Condition("PER"), Condition("LOC")])


def with_rule(corpus, except_sites=(), note=""):
    adjudication = AdjudicationState.of(corpus)
    preview, exceptions = (
        rules.preview_rule(adjudication, MARK_BOTH),
        map(adjudication.inputs.site_place, except_sites),
    )
    adjudication.apply(rules.apply_preview(adjudication, preview, exceptions=list(exceptions), note=note))
    return adjudication


@pytest.mark.parametrize("meanwhile", [[(0, 8, "PER"), OSLO], [(0, 13, "PER")]], ids=["redrawn", "grown"])
def test_the_mark_goes_when_the_annotator_goes_back(meanwhile):
    first = corpus_of(TEXT, A=[ADA, OSLO], B=[OSLO])
    adjudication = AdjudicationState.of(first)
    adjudication.apply(actions.decide(adjudication, adjudication.inputs.site_place(0), spans(ADA)))
    for _ in range(2):
        adjudication = reloaded(adjudication, corpus_of(TEXT, A=meanwhile, B=[OSLO]))
        assert adjudication.status.tolist() == [Status.CHANGED]
    adjudication = reloaded(adjudication, first)
    assert (adjudication.status.tolist(), gold_of(adjudication)) == ([Status.SETTLED], [ADA, OSLO])


def test_the_mark_on_a_link_goes_when_the_annotator_goes_back():
    ends = spans(ADA, OSLO)
    left, likes = (Annotation(ends, [Link.relation(label, *ends)]) for label in ("left", "likes"))
    first = corpus_of(TEXT, A=left, B=Annotation(ends))
    adjudication = AdjudicationState.of(first)
    adjudication.apply(decide_links(adjudication, *adjudication.inputs.link_sites, left.links))
    for corpus, changed in ((corpus_of(TEXT, A=left, B=likes), True), (first, False)):
        adjudication = reloaded(adjudication, corpus)
        assert any(decision.changed for decision in adjudication.ledger.decisions.values()) == changed


def test_the_mark_for_respelled_words_outlasts_the_next_reload():
    adjudication = AdjudicationState.of(corpus_of(TEXT, A=[OSLO], B=[]))
    adjudication.apply(actions.decide(adjudication, adjudication.inputs.site_place(0), ()))
    for _ in range(2):
        adjudication = reloaded(adjudication, corpus_of(TEXT.replace("Oslo", "Osla"), A=[OSLO], B=[]))
        assert adjudication.status.tolist() == [Status.CHANGED]


def test_a_note_on_deleted_words_is_counted_and_shown():
    adjudication = AdjudicationState.of(corpus_of(TEXT, A=[ADA, OSLO], B=[]))
    adjudication.apply(actions.set_remark(adjudication, adjudication.inputs.site_place(0), note="Still here"))
    adjudication.apply(
        actions.set_remark(adjudication, adjudication.inputs.site_place(1), note="Ask about cities")
    )
    cut = corpus_of(TEXT.replace("Oslo ", ""), A=[ADA], B=[])
    assert take_import(adjudication, adjudication.corpus, cut, 2).effect[2:] == [
        "1 remark no longer in force, because the words or the label are gone.",
        "The note on “Oslo” in d1 was: Ask about cities",
    ]
    assert compare_with(AdjudicationState.of(cut), adjudication).unplaced_remarks == 1


def test_a_rule_outlives_one_of_its_labels_and_is_counted_when_it_ends():
    corpus = corpus_of(TEXT, A=[ADA, OSLO], B=[])
    adjudication = with_rule(corpus, note="Agreed in May")
    adjudication = revised(adjudication, change_label(adjudication, corpus, "PER", None))
    ((name, rule),) = adjudication.ledger.rules.items()
    assert (rule.answer.labels, rule.note) == ({"LOC"}, "Agreed in May")
    assert [decision.rule for decision in adjudication.ledger.decisions.values()] == [name]
    assert (
        change_label(adjudication, corpus, "LOC", None).effect[-1]
        == f"This rule ends: {rule.answer.statement}"
    )


def test_a_rule_that_a_merge_restates_is_shown():
    corpus = corpus_of(TEXT, A=[ADA, OSLO], B=[])
    assert change_label(with_rule(corpus), corpus, "PER", "LOC").effect[-1] == (
        "A rule now reads: Mark as LOC: any disputed mention."
    )


def test_a_new_document_is_no_resubmission():
    after = corpus_of([TEXT, "Ulm"], A=[[ADA], [(0, 3, "LOC")]], B=[[ADA], [(0, 3, "LOC")]])
    assert resubmissions(corpus_of(TEXT, A=[ADA], B=[]), after) == {"B": 1}


def test_an_exception_follows_a_document_that_was_edited_and_renumbered():
    adjudication = with_rule(corpus_of(TEXT, A=[OSLO], B=[]), except_sites=[0])
    adjudication = reloaded(
        adjudication, corpus_of(["Other news", f"So, {TEXT}"], A=[[], [(13, 17, "LOC")]], B=[[], []])
    )
    assert adjudication.status.tolist() == [Status.OPEN]


def test_a_colleagues_note_on_a_rule_that_we_have_too_comes_in():
    corpus = corpus_of(TEXT, A=[ADA, OSLO], B=[])
    ours, theirs = with_rule(corpus, [0], "Ours"), with_rule(corpus, [0], "Theirs")
    ours.apply(take_from(ours, compare_with(ours, theirs)))
    assert [rule.note for rule in ours.ledger.rules.values()] == ["Ours\nTheirs"]
    assert not compare_with(ours, theirs).rules
