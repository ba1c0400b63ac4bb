from nerdiag.adjudication import actions
from nerdiag.adjudication.outcomes.feedback import Standard, feedback
from nerdiag.adjudication.outcomes.gold import derive_gold
from nerdiag.adjudication.workbench import Workbench
from nerdiag.corpus.span import Annotation, Span
from tests.adjudication.support import gold_of, reloaded
from tests.support import corpus_of

TEXT = "Ada left Oslo Bank"


def ada(label="PER", **attributes):
    return Span.at(0, 3, label, attributes=attributes or None)


def attributes_in_gold(bench, **options):
    (span,) = derive_gold(bench, **options).corpus.annotation(0, 0).spans
    return span.attributes


def test_a_decided_span_has_the_attributes_that_the_annotator_gives_now():
    bench = Workbench.of(corpus_of(TEXT, A=[ada(role="agent", note="Unsure")], B=[]))
    bench.apply(actions.decide(bench, bench.inputs.site_place(0), bench.inputs.sites.versions(0)["A"]))
    bench = reloaded(bench, corpus_of(TEXT, A=[ada(role="patient")], B=[]))
    assert attributes_in_gold(bench) == {"role": "patient"}


def test_an_edited_span_keeps_the_attributes_that_it_started_with():
    bench = Workbench.of(corpus_of(TEXT, A=[ada(role="agent")], B=[ada("ORG", note="A firm")]))
    bench.apply(actions.decide(bench, bench.inputs.site_place(0), [ada("ORG", role="agent")]))
    assert attributes_in_gold(bench) == {"role": "agent", "note": "A firm"}


def test_an_open_site_that_is_filled_has_the_majoritys_attributes_and_every_note():
    bench = Workbench.of(
        corpus_of(TEXT, A=[ada(role="agent")], B=[ada(note="A name")], C=[ada(role="agent")], D=[])
    )
    for options in ({"open_sites": "vote"}, {"open_sites": "consensus", "suggested": [(ada(),)]}):
        assert attributes_in_gold(bench, **options) == {"role": "agent", "note": "A name"}


def test_a_span_that_no_colleague_read_in_full_is_left_out_with_the_single_text():
    halves = Annotation(covered=[(0, 11)]), Annotation(covered=[(11, 18)])
    bench = Workbench.of(corpus_of(TEXT, A=[(9, 18, "ORG")], B=halves[0], C=halves[1]))
    assert (gold_of(bench), gold_of(bench, single=False)) == ([(9, 18, "ORG")], [])
    bench.apply(actions.edit(bench, "d1", add=[ada()]))
    assert feedback(Standard.of(bench), "A").scores.loc[0, ["marked", "gold"]].tolist() == [0, 1]
