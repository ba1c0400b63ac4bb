"""Attributes, linking ids and boxes in gold."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import merge
from nerdiag.corpus.span import Annotation, Link, Region, Span
from nerdiag.loading.output import render
from nerdiag.project import actions, rules
from nerdiag.project.link_actions import decide_links
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.state import AdjudicationState
from tests.project.support import LOC_IS_ORG
from tests.support import corpus_of

TEXT = "Ada left Oslo Bank"
ADA, OSLO = Span.at(0, 3, "PER"), Span.at(9, 13, "LOC")


def oslo(kb_id, label="LOC", end=13):
    return Span.at(9, end, label, attributes=None if kb_id is None else {"kb_id": kb_id})


def team(*works):
    return corpus_of(TEXT, **dict(zip("ABCD", works, strict=False)))


@pytest.mark.parametrize(
    ("values", "expected", "origin", "ties"),
    [
        (["Q1", "Q1"], "Q1", "unanimous", 0),
        (["Q1", "Q2", "Q2"], "Q2", "attributes-differ", 0),
        (["Q1", None, None], None, "attributes-differ", 0),
        (["Q1", None], None, "attributes-differ", 1),
        (["Q1", "Q1", "Q2", "Q3"], None, "attributes-differ", 1),
        ([["b", "a"], ["a", "b"]], ["a", "b"], "unanimous", 0),
        (
            [[{"id": "1", "name": "b"}], [{"id": "1", "name": "a"}]],
            [{"id": "1", "name": "a"}],
            "unanimous",
            0,
        ),
    ],
)
def test_a_value_needs_a_majority(values, expected, origin, ties):
    for order in permutations(values):
        corpus = team(*([oslo(value)] for value in order))
        gold = derive_gold(AdjudicationState.of(corpus))
        assert gold.trace["origin"].tolist() == [origin]
        for made in (gold.corpus, merge(corpus), merge(corpus, method="vote")):
            assert made.spans.span(0).attributes == oslo(expected).attributes
            assert [notice.code for notice in made.notices].count("attribute-ties") == ties


def test_a_chosen_version_does_not_bring_its_first_authors_value():
    adjudication = AdjudicationState.of(team([oslo("Q1")], [oslo("Q2")], [oslo("Q2")], []))
    adjudication.apply(actions.decide(adjudication, adjudication.inputs.site_place(0), [oslo("Q1")]))
    gold = derive_gold(adjudication)
    assert (gold.corpus.spans.span(0).attributes, "kb_id differs" in gold.trace["reason"][0]) == (
        {"kb_id": "Q2"},
        True,
    )


@pytest.mark.parametrize("first", ["Q1", None])
def test_a_span_that_a_rule_made_has_the_values_of_those_it_replaces(first):
    adjudication = AdjudicationState.of(team([oslo(first)], [oslo("Q2")], [oslo("Q2")]))
    adjudication.apply(
        rules.apply_preview(adjudication, rules.preview_rule(adjudication, LOC_IS_ORG), fix_breaches=True)
    )
    span = derive_gold(adjudication).corpus.spans.span(0)
    assert (span.label, span.attributes) == ("ORG", {"kb_id": "Q2"})


def test_a_links_attributes_need_a_majority_whether_it_is_undisputed_or_accepted():
    works = [
        Annotation([ADA, OSLO], [Link.relation("left", ADA, OSLO, attributes={"sure": sure})])
        for sure in ("no", "yes", "yes")
    ]
    adjudication = AdjudicationState.of(team(*works, [ADA, OSLO]))
    adjudication.apply(decide_links(adjudication, *adjudication.inputs.link_sites, works[0].links))
    for gold in (
        merge(team(*works)),
        derive_gold(AdjudicationState.of(team(*works))).corpus,
        derive_gold(adjudication).corpus,
    ):
        assert [link.attributes for link in gold.links[0, 0]] == [{"sure": "yes"}]


VALUES = st.dictionaries(st.sampled_from(["kb_id", "sure", "note"]), st.sampled_from("xy"))
BOXES = st.sets(st.sampled_from([Region((0, 0, 10, 10)), Region((0, 0, 10, 9)), Region((50, 50, 60, 60))]))


@st.composite
def works(draw):
    ada = Span.at(0, 3, "PER", attributes=draw(VALUES), regions=tuple(sorted(draw(BOXES), key=str)))
    place = Span.at(9, draw(st.sampled_from([13, 18])), draw(st.sampled_from("LO")), attributes=draw(VALUES))
    links = [
        Link.relation(label, ada, place, attributes=draw(VALUES)) for label in draw(st.sets(st.just("r")))
    ]
    return Annotation([ada, place], links)


@given(st.lists(works(), min_size=2, max_size=3))
def test_the_order_of_the_layers_changes_no_byte_of_gold(given):
    written = set()
    for order in permutations(zip("ABC", given, strict=False)):
        corpus = corpus_of(TEXT, **dict(order))
        gold = derive_gold(AdjudicationState.of(corpus), open_sites="vote", with_origins=True).corpus
        made = (gold, merge(corpus), merge(corpus, method="vote"))
        written.add(tuple(render(each, "jsonl").files[""] for each in made))
    assert len(written) == 1
