import random

import pytest

import nerdiag
from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.project import actions
from nerdiag.project.documents.actions import accept_in, finish
from nerdiag.project.documents.progress import DocumentProgress, waiting_in
from nerdiag.project.documents.search import documents_with, next_match
from nerdiag.project.link_actions import decide_links, open_link_places
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.reload.revisions import change_label, change_role, take_import
from nerdiag.project.rules import apply_preview, preview_rule, rule_id, withdraw_rule
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.actions import decide_value
from nerdiag.project.values.owners import Owners
from tests.project.support import LOC_IS_ORG, gold_of, reloaded, revised, spans
from tests.support import corpus_of

TEXTS = ["Ada met Ulm and Rom", "Bob saw Ulm and Rom", "Nothing here at all"]
ADA, ROM = (0, 3, "PER"), (16, 19, "LOC")


def places(**changes):
    """Ulm is in dispute in d1 and d2, and Rom is unanimous."""
    own = {name: [[ADA, (8, 11, label), ROM]] * 2 + [[]] for name, label in (("A", "LOC"), ("B", "ORG"))}
    return corpus_of(changes.pop("texts", TEXTS), **(own | changes))


def rich(mood="glad", topic="news", label="knows", documents=2):
    """Each document has a dispute about a span, about its attribute, about its link and about a label."""

    def work(kind, mood, topic, label):
        ada, ulm = Span.at(*ADA), Span.at(8, 11, kind, attributes={"mood": mood})
        return Annotation([ada, ulm], [Link.relation(label, ada, ulm)], document_labels={"topic": topic})

    first, other = work("LOC", mood, topic, label), work("ORG", "sad", "sport", "likes")
    return corpus_of(TEXTS[:documents], A=[first] * documents, B=[other] * documents)


def finished(corpus, *documents, name="B"):
    state = AdjudicationState.of(corpus)
    for document in documents:
        state.apply(accept_in(state, document, name).step(finish=True))
    return state


def test_the_counts_follow_any_steps_as_a_count_from_scratch_does():
    state, chance = AdjudicationState.of(rich()), random.Random(0)
    progress, inputs = DocumentProgress(state), state.inputs
    assert progress.sites.tolist() == progress.waiting.tolist() == [4, 4]
    for _ in range(150):
        site, link = inputs.site_place(chance.randrange(2)), chance.choice(list(inputs.link_sites))
        step = chance.choice(
            [
                actions.decide(state, site, site.spans[: chance.randrange(2)]),
                decide_links(state, link, ()),
                decide_value(state, chance.choice(list(inputs.values.sites)), None),
                actions.reopen(state, chance.sample(state.ledger.places, len(state.ledger.places) // 2)),
                actions.undo(state) or actions.reopen(state, []),
            ]
        )
        effect = state.ledger.effect_of(step)
        state.apply(step)
        progress.follow(state, effect)
        waiting = [*map(inputs.site_place, state.open_sites), *open_link_places(state)]
        waiting += Owners(state).open_sites()
        expected = [[place for place in waiting if place.document == name] for name in ("d1", "d2")]
        assert progress.waiting.tolist() == list(map(len, expected))
        assert [waiting_in(state, name) for name in ("d1", "d2")] == expected


def test_one_step_takes_a_persons_spans_links_and_values_in_one_document():
    state = finished(rich(), "d1", name="A")
    gold = derive_gold(state, finished=True).corpus
    work = gold.annotation(0, 0)
    assert [document.id for document in gold.documents] == ["d1"]
    assert [(span.label, span.attributes) for span in work.spans][1] == ("LOC", {"mood": "glad"})
    assert ([link.label for link in work.links], work.document_labels) == (["knows"], {"topic": "news"})
    assert DocumentProgress(state).waiting.tolist() == [0, 4]
    state.apply(actions.undo(state))
    assert not state.ledger.decisions and not state.ledger.finished


def test_ties_and_deferred_sites_stay_open_and_keep_a_document_from_being_finished():
    state = AdjudicationState.of(rich())
    suggested = accept_in(state, "d1", [spans((8, 11, "ORG"))] * 2)
    assert ([made.basis for made in suggested.decisions.values()], suggested.left) == (["model"], 3)
    assert not suggested.step(finish=True).finished
    # Without the span, its link and its attribute want no answer.
    nothing = accept_in(state, "d1", None)
    assert (len(nothing.decisions), nothing.left) == (2, 0)
    state.apply(actions.set_remark(state, state.inputs.site_place(0), deferred=True))
    assert accept_in(state, "d1", "A").left == 1
    with pytest.raises(InputError, match="d1 still has 4 open sites"):
        finish(state, "d1")


def test_reopening_a_decision_reopens_its_document():
    state = finished(places(), "d1", "d2")
    state.apply(actions.reopen(state, [state.inputs.site_place(0)]))
    assert list(state.ledger.finished) == ["d2"]


def test_rules_and_bulk_fixes_leave_a_finished_document_as_it_is():
    state = finished(places(), "d1")
    before, preview = gold_of(state, finished=True), preview_rule(state, LOC_IS_ORG)
    assert [[one.place.document for one in part] for part in (preview.breaches, preview.kept)] == [
        ["d2"],
        ["d1"],
    ]
    state.apply(apply_preview(state, preview, fix_breaches=True))
    state.apply(actions.accept(state, [Proposal(name, spans(ADA), (), "", "") for name in ("d1", "d2")]))
    assert (gold_of(state), gold_of(state, 1)) == (before, [(8, 11, "ORG"), (16, 19, "ORG")])


def test_withdrawing_a_rule_keeps_what_it_settled_in_a_finished_document():
    state = AdjudicationState.of(places())
    state.apply(apply_preview(state, preview_rule(state, LOC_IS_ORG)))
    state.apply(finish(state, "d1"))
    state.apply(withdraw_rule(state, rule_id(LOC_IS_ORG)))
    assert [(at.document, made.rule) for at, made in state.ledger.decisions.items()] == [("d1", None)]


@pytest.mark.parametrize(
    ("changed", "reopened"),
    [
        (places(), []),
        (places(A=[[ADA, (8, 11, "LOC"), ROM], [(8, 11, "LOC"), ROM], []]), ["d2"]),
        (places(C=[None, None, []]), ["d3"]),
        (places(texts=[TEXTS[0] + ".", *TEXTS[1:]]), ["d1"]),
    ],
)
def test_a_reload_reopens_only_the_documents_whose_inputs_changed(changed, reopened):
    state = finished(places(), "d1", "d2", "d3")
    revision = take_import(state, state.corpus, changed, 2)
    said = [line for line in revision.effect if "reopened" in line]
    assert said == [f"1 finished document is reopened, because the inputs changed: {n}." for n in reopened]
    assert {"d1", "d2", "d3"} - set(revised(state, revision).ledger.finished) == set(reopened)


@pytest.mark.parametrize("change", [{}, {"mood": "calm"}, {"topic": "art"}, {"label": "owns"}])
def test_attributes_links_and_labels_are_inputs_too(change):
    state = reloaded(finished(rich(documents=1), "d1"), rich(documents=1, **change))
    assert bool(state.ledger.finished) == (not change)


def test_the_mark_follows_a_changed_id_and_keeps_a_document_that_left_the_files():
    old = places()
    moved = Corpus.build(
        [Document("d2", TEXTS[0]), Document("d1", TEXTS[1])],
        old.layers,
        [entry for entry in old.annotations() if entry[0] < 2],
    )
    assert set(reloaded(finished(old, "d1", "d3"), moved).ledger.finished) == {"d2", "d3"}


def test_a_change_of_labels_is_no_change_of_inputs_and_one_of_roles_is():
    state = finished(places(), "d1")
    state.apply(apply_preview(state, preview_rule(state, LOC_IS_ORG), fix_breaches=True))
    snapshot = state.corpus
    assert change_role(state, snapshot, "A", "excluded").transferred.reopened == ["d1"]
    state = revised(state, change_label(state, snapshot, "PER", "NAME"))
    assert gold_of(state, finished=True) == [(0, 3, "NAME"), (8, 11, "ORG"), ROM]


def test_a_colleagues_marks_come_along_and_never_change_our_finished_documents_unasked():
    ours, theirs = finished(places(), "d1"), finished(places(), "d1", "d2", "d3")
    theirs.apply(actions.edit(theirs, "d1", remove=spans(ROM)))
    ours.apply(actions.edit(ours, "d3", add=spans((0, 7, "PER"))))
    theirs.apply(actions.decide(theirs, next(at for at in ours.ledger.places if at.document == "d3"), ()))
    comparison = compare_with(ours, theirs)
    assert [conflict.place.document for conflict in comparison.conflicts] == ["d1", "d3"]
    ours.apply(take_from(ours, comparison))
    assert set(ours.ledger.finished) == {"d1", "d2"}
    assert ROM in gold_of(ours)


def test_a_script_finishes_documents_and_exports_those_alone(tmp_path):
    with nerdiag.Project.create(tmp_path / "work.nerdiag", places()) as project:
        for wrong, message in (
            (lambda: project.gold(finished=True), "No document is finished"),
            (lambda: project.finish("d1"), "still has 1 open site"),
            (lambda: project.finish("d9"), "no document with the id 'd9'"),
            (lambda: project.accept("d1", "Z"), "no annotator 'Z'. Choose from: A and B"),
        ):
            with pytest.raises(InputError, match=message):
                wrong()
        assert project.accept("d1") == 0
        for document in ("d1", "d3"):
            project.finish(document)
        project.finish("d3", False)
        assert [(one.id, one.sites, one.open, one.finished) for one in project.documents()] == [
            ("d1", 1, 0, True),
            ("d2", 1, 1, False),
            ("d3", 0, 0, False),
        ]
        for gold in (project.gold(finished=True), nerdiag.merge(project, finished=True)):
            assert ([document.id for document in gold.documents], len(gold.spans)) == (["d1"], 3)


def test_search_finds_ids_and_words_whatever_their_case_and_spacing():
    corpus = places(texts=["Ada met Ulm\nand Rom", *TEXTS[1:]])
    found = [documents_with(corpus, words).tolist() for words in ("ULM AND", "D3", "(")]
    assert found == [[True, True, False], [False, False, True], [False] * 3]
    assert [next_match("a b A", "a", after) for after in (0, 1, 5)] == [(0, 1), (4, 5), None]
