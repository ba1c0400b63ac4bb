from nerdiag.corpus.span import Annotation, Span
from nerdiag.project import actions
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.state import AdjudicationState
from tests.project.support import gold_of, reloaded
from tests.support import corpus_of

TEXT = "Ada left Oslo Bank"


def ada(label="PER", **attributes):
    return Span.at(0, 3, label, attributes=attributes or None)


def attributes_in_gold(adjudication, **options):
    (span,) = derive_gold(adjudication, **options).corpus.annotation(0, 0).spans
    return span.attributes


def test_a_decided_span_has_the_attributes_that_the_annotator_gives_now():
    adjudication = AdjudicationState.of(corpus_of(TEXT, A=[ada(role="agent", note="Unsure")], B=[]))
    adjudication.apply(
        actions.decide(
            adjudication, adjudication.inputs.site_place(0), adjudication.inputs.sites.versions(0)["A"]
        )
    )
    adjudication = reloaded(adjudication, corpus_of(TEXT, A=[ada(role="patient")], B=[]))
    assert attributes_in_gold(adjudication) == {"role": "patient"}


def test_an_edited_span_keeps_the_adjudicators_own_value_but_wins_no_tie_for_an_annotators():
    adjudication = AdjudicationState.of(corpus_of(TEXT, A=[ada(role="agent")], B=[ada("ORG", note="A firm")]))
    for role, kept in (("agent", {}), ("owner", {"role": "owner"})):
        adjudication.apply(
            actions.decide(adjudication, adjudication.inputs.site_place(0), [ada("ORG", role=role)])
        )
        assert attributes_in_gold(adjudication) == {**kept, "note": "A firm"}


def test_an_open_site_that_is_filled_has_the_majoritys_attributes_and_every_note():
    adjudication = AdjudicationState.of(
        corpus_of(TEXT, A=[ada(role="agent")], B=[ada(note="A name")], C=[ada(role="agent")], D=[])
    )
    for options in ({"open_sites": "vote"}, {"open_sites": "consensus", "suggested": [(ada(),)]}):
        assert attributes_in_gold(adjudication, **options) == {"role": "agent", "note": "A name"}


def test_a_span_that_no_colleague_read_in_full_is_left_out_with_the_single_text():
    halves = Annotation(covered=[(0, 11)]), Annotation(covered=[(11, 18)])
    adjudication = AdjudicationState.of(corpus_of(TEXT, A=[(9, 18, "ORG")], B=halves[0], C=halves[1]))
    assert (gold_of(adjudication), gold_of(adjudication, single=False)) == ([(9, 18, "ORG")], [])
    adjudication.apply(actions.edit(adjudication, "d1", add=[ada()]))
    assert feedback(FeedbackReference.of(adjudication), "A").scores.loc[0, ["marked", "gold"]].tolist() == [
        0,
        1,
    ]
