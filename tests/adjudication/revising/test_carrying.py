"""What stays, what is marked and what ends when the inputs change."""

import pytest

from nerdiag.adjudication import actions, rules
from nerdiag.adjudication.linking import decide_links
from nerdiag.adjudication.revising.colleague import compare_with, take_from
from nerdiag.adjudication.revising.resubmissions import resubmissions
from nerdiag.adjudication.revising.revisions import change_label, take_import
from nerdiag.adjudication.workbench import Status, Workbench
from nerdiag.corpus.span import Annotation, Link
from nerdiag.disputes.answers.answer import Condition, answer_of
from tests.adjudication.support import gold_of, reloaded, revised, spans
from tests.support import corpus_of

TEXT = "Ada left Oslo on a cold morning in the middle of May"
ADA, OSLO = (0, 3, "PER"), (9, 13, "LOC")
MARK_BOTH = answer_of("mark", [Condition("PER"), Condition("LOC")])


def with_rule(corpus, except_sites=(), note=""):
    bench = Workbench.of(corpus)
    preview, exceptions = rules.preview_rule(bench, MARK_BOTH), map(bench.inputs.site_place, except_sites)
    bench.apply(rules.apply_preview(bench, preview, exceptions=list(exceptions), note=note))
    return bench


@pytest.mark.parametrize("meanwhile", [[(0, 8, "PER"), OSLO], [(0, 13, "PER")]], ids=["redrawn", "grown"])
def test_the_mark_goes_when_the_annotator_goes_back(meanwhile):
    first = corpus_of(TEXT, A=[ADA, OSLO], B=[OSLO])
    bench = Workbench.of(first)
    bench.apply(actions.decide(bench, bench.inputs.site_place(0), spans(ADA)))
    for _ in range(2):
        bench = reloaded(bench, corpus_of(TEXT, A=meanwhile, B=[OSLO]))
        assert bench.status.tolist() == [Status.CHANGED]
    bench = reloaded(bench, first)
    assert (bench.status.tolist(), gold_of(bench)) == ([Status.SETTLED], [ADA, OSLO])


def test_the_mark_on_a_link_goes_when_the_annotator_goes_back():
    ends = spans(ADA, OSLO)
    left, likes = (Annotation(ends, [Link.relation(label, *ends)]) for label in ("left", "likes"))
    first = corpus_of(TEXT, A=left, B=Annotation(ends))
    bench = Workbench.of(first)
    bench.apply(decide_links(bench, *bench.inputs.link_sites, left.links))
    for corpus, changed in ((corpus_of(TEXT, A=left, B=likes), True), (first, False)):
        bench = reloaded(bench, corpus)
        assert any(decision.changed for decision in bench.ledger.decisions.values()) == changed


def test_the_mark_for_respelled_words_outlasts_the_next_reload():
    bench = Workbench.of(corpus_of(TEXT, A=[OSLO], B=[]))
    bench.apply(actions.decide(bench, bench.inputs.site_place(0), ()))
    for _ in range(2):
        bench = reloaded(bench, corpus_of(TEXT.replace("Oslo", "Osla"), A=[OSLO], B=[]))
        assert bench.status.tolist() == [Status.CHANGED]


def test_a_note_on_deleted_words_is_counted_and_shown():
    bench = Workbench.of(corpus_of(TEXT, A=[ADA, OSLO], B=[]))
    bench.apply(actions.remark(bench, bench.inputs.site_place(0), note="Still here"))
    bench.apply(actions.remark(bench, bench.inputs.site_place(1), note="Ask about cities"))
    cut = corpus_of(TEXT.replace("Oslo ", ""), A=[ADA], B=[])
    assert take_import(bench, bench.corpus, cut, 2).effect[2:] == [
        "1 remark no longer in force, because the words or the label are gone.",
        "The note on “Oslo” in d1 was: Ask about cities",
    ]
    assert compare_with(Workbench.of(cut), bench).unplaced_marks == 1


def test_a_rule_outlives_one_of_its_labels_and_is_counted_when_it_ends():
    corpus = corpus_of(TEXT, A=[ADA, OSLO], B=[])
    bench = with_rule(corpus, note="Agreed in May")
    bench = revised(bench, change_label(bench, corpus, "PER", None))
    ((name, rule),) = bench.ledger.rules.items()
    assert (rule.answer.labels, rule.note) == ({"LOC"}, "Agreed in May")
    assert [decision.rule for decision in bench.ledger.decisions.values()] == [name]
    assert change_label(bench, corpus, "LOC", None).effect[-1] == f"This rule ends: {rule.answer.statement}"


def test_a_rule_that_a_merge_restates_is_shown():
    corpus = corpus_of(TEXT, A=[ADA, OSLO], B=[])
    assert change_label(with_rule(corpus), corpus, "PER", "LOC").effect[-1] == (
        "A rule now reads: Mark as LOC: any disputed mention."
    )


def test_a_new_document_is_no_resubmission():
    after = corpus_of([TEXT, "Ulm"], A=[[ADA], [(0, 3, "LOC")]], B=[[ADA], [(0, 3, "LOC")]])
    assert resubmissions(corpus_of(TEXT, A=[ADA], B=[]), after) == {"B": 1}


def test_an_exception_follows_a_document_that_was_edited_and_renumbered():
    bench = with_rule(corpus_of(TEXT, A=[OSLO], B=[]), except_sites=[0])
    bench = reloaded(bench, corpus_of(["Other news", f"So, {TEXT}"], A=[[], [(13, 17, "LOC")]], B=[[], []]))
    assert bench.status.tolist() == [Status.OPEN]


def test_a_colleagues_note_on_a_rule_that_we_have_too_comes_in():
    corpus = corpus_of(TEXT, A=[ADA, OSLO], B=[])
    ours, theirs = with_rule(corpus, [0], "Ours"), with_rule(corpus, [0], "Theirs")
    ours.apply(take_from(ours, compare_with(ours, theirs)))
    assert [rule.note for rule in ours.ledger.rules.values()] == ["Ours\nTheirs"]
    assert not compare_with(ours, theirs).rules
