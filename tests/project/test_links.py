"""Links and regions between annotators: agreement, disputes, decisions and gold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import merge
from nerdiag.analyses.agreement.links import link_agreement
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Annotation, Argument, Link, Region, Span
from nerdiag.project import actions
from nerdiag.project.file.step_json import step_from_json, step_to_json
from nerdiag.project.link_actions import decide_links, decide_regions, open_link_places
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.reload import revisions
from nerdiag.project.state import AdjudicationState
from tests.project.support import revised
from tests.support import corpus_of

TEXT = "Ada Berg joined Acme in Oslo"
ADA, ACME, OSLO = Span.at(0, 8, "PER"), Span.at(16, 20, "ORG"), Span.at(24, 28, "LOC")
WORKS = Link.relation("works", ADA, ACME)
BOX, NEAR, HALF = (Region(box) for box in ((0, 0, 10, 10), (0, 0, 10, 9), (0, 0, 10, 5)))


def work(*links, spans=(ADA, ACME, OSLO)):
    return Annotation(list(spans), links)


def hire(label="Hire", **roles):
    trigger = Argument("trigger", Span.at(9, 15, label))
    return Link("event", label, (trigger, *(Argument(role, span) for role, span in roles.items())))


def pictured(*regions):
    return [Span.at(0, 8, "PER", regions=regions)]


def bench_of(**layers):
    return AdjudicationState.of(corpus_of(TEXT, **layers))


def gold_links(adjudication, **options):
    return derive_gold(adjudication, **options).corpus.links.get((0, 0), ())


@pytest.mark.parametrize(
    ("first", "second", "kinds"),
    [
        (work(WORKS), work(WORKS), []),
        (work(WORKS), None, []),
        (work(WORKS), work(), ["missing link"]),
        (work(WORKS), work(Link.relation("owns", ADA, ACME)), ["link type"]),
        (work(WORKS), work(Link.relation("works", ACME, ADA)), ["direction"]),
        (work(WORKS), work(Link.relation("works", ADA, OSLO)), ["argument"]),
        (work(WORKS), work(Link.relation("in", ACME, OSLO)), ["missing link", "missing link"]),
        (work(hire(who=ADA, by=ACME)), work(hire(by=ACME, who=ADA)), []),
        (work(hire(who=ADA)), work(hire(who=ADA, by=ACME)), ["argument"]),
        (work(hire(who=ADA)), work(hire("Meet", who=ADA)), ["link type"]),
        (pictured(BOX), pictured(NEAR), []),
        (pictured(BOX), pictured(HALF), ["region"]),
        (pictured(BOX), pictured(), ["region"]),
        (pictured(BOX), [], []),
    ],
)
def test_kinds_of_dispute(first, second, kinds):
    for a, b in ((first, second), (second, first)):
        assert [site.kind for site in bench_of(A=a, B=b).inputs.link_sites.values()] == kinds


def test_a_dispute_about_a_span_lowers_only_the_overall_f1():
    short, place = Span.at(0, 3, "PER"), Link.relation("in", ACME, OSLO)
    other = work(Link.relation("works", short, ACME), place, spans=(short, ACME, OSLO))
    corpus = corpus_of(TEXT, A=work(WORKS, place), B=other)
    assert {name: found.value for name, found in link_agreement(corpus).measures.items()} == {
        "f1_links": 0.5,
        "f1_links_given_spans": 1,
    }
    assert not AdjudicationState.of(corpus).inputs.link_sites


def test_region_f1():
    measures = link_agreement(
        corpus_of(TEXT, A=[*pictured(BOX), Span.at(16, 20, "ORG", regions=(BOX,))], B=pictured(NEAR))
    ).measures
    assert (measures["f1_regions"].value, measures["f1_regions_given_spans"].value) == (2 / 3, 1)


RELATIONS = st.sets(
    st.builds(
        lambda label, pair: Link.relation(label, *pair[:2]),
        st.sampled_from("xy"),
        st.permutations([ADA, ACME, OSLO]),
    ),
    max_size=4,
)


@given(RELATIONS, RELATIONS, RELATIONS)
def test_f1_is_a_direct_count_and_following_one_annotator_gives_their_links(a, b, c):
    adjudication = bench_of(A=work(*a), B=work(*b), C=work(*c))
    if a or b or c:
        matches = len(a & b) + len(a & c) + len(b & c)
        assert link_agreement(adjudication.corpus, bootstrap=0).measures["f1_links"].value == matches / (
            len(a) + len(b) + len(c)
        )
    for place, site in adjudication.inputs.link_sites.items():
        adjudication.apply(decide_links(adjudication, place, site.links["B"]))
    assert set(gold_links(adjudication)) == b


def test_an_open_link_stops_the_export_unless_its_span_is_gone():
    adjudication = bench_of(A=work(WORKS), B=work(WORKS), C=work())
    with pytest.raises(InputError, match="1 site of 1 still open"):
        derive_gold(adjudication)
    assert (gold_links(adjudication, open_sites="vote"), gold_links(adjudication, open_sites="omit")) == (
        (WORKS,),
        (),
    )
    adjudication.apply(actions.edit(adjudication, "d1", remove=[ACME]))
    assert (open_link_places(adjudication), gold_links(adjudication)) == ([], ())


def test_links_that_count_as_the_same_share_their_votes():
    short = Span.at(0, 3, "PER")
    redrawn = work(Link.relation("works", short, ACME), spans=(short, ACME, OSLO))
    assert gold_links(bench_of(A=work(WORKS), B=redrawn, C=work()), open_sites="vote") == (WORKS,)
    adjudication = bench_of(A=work(hire(who=ADA, by=ACME)), B=work(hire(by=ACME, who=ADA)), C=work())
    assert [link.label for link in gold_links(adjudication, open_sites="vote")] == ["Hire"]


def test_a_decided_box_follows_its_span():
    adjudication = bench_of(A=pictured(BOX), B=pictured(HALF))
    step = decide_regions(adjudication, *adjudication.inputs.link_sites, [HALF])
    adjudication.apply(step_from_json(step.action, step.summary, step_to_json(step)))
    adjudication.apply(actions.edit(adjudication, "d1", remove=[ADA], add=[Span.at(0, 3, "PER")]))
    (span,) = derive_gold(adjudication).corpus.annotation(0, 0).spans
    assert (span.end, span.regions) == (3, (HALF,))


@pytest.mark.parametrize(
    ("resubmitted", "changed"),
    [(work(), False), (work(WORKS), False), (work(Link.relation("owns", ADA, ACME)), True)],
)
def test_a_link_decision_survives_a_reload(resubmitted, changed):
    adjudication = bench_of(A=work(WORKS), B=work())
    step = decide_links(adjudication, *adjudication.inputs.link_sites, [WORKS])
    adjudication.apply(step_from_json(step.action, step.summary, step_to_json(step)))
    revision = revisions.take_import(
        adjudication, adjudication.corpus, corpus_of(TEXT, A=work(WORKS), B=resubmitted), 2
    )
    adjudication.ledger.apply(revision.step)
    assert (
        gold_links(AdjudicationState(revision.inputs, adjudication.ledger)),
        revision.transferred.changed,
    ) == (
        (WORKS,),
        changed,
    )


def test_merging_files_votes_on_regions_and_counts_those_left_out():
    far = Region((50, 50, 60, 60))
    merged = merge(corpus_of(TEXT, A=pictured(BOX), B=pictured(NEAR), C=pictured(far)))
    assert merged.annotation(0, 0).spans[0].regions == (BOX,)
    assert [notice.message for notice in merged.notices] == [
        "1 image region left out, for want of a majority."
    ]


def test_merging_files_keeps_all_of_the_boxes_that_everyone_drew():
    merged = merge(corpus_of(TEXT, A=pictured(BOX, NEAR), B=pictured(BOX, NEAR)))
    assert (merged.annotation(0, 0).spans[0].regions, merged.notices) == ((BOX, NEAR), ())


def test_a_decided_link_follows_a_span_that_was_redrawn():
    short = Span.at(0, 3, "PER")
    adjudication = bench_of(A=work(WORKS), B=work())
    adjudication.apply(decide_links(adjudication, *adjudication.inputs.link_sites, [WORKS]))
    redrawn = Link.relation("works", short, ACME)
    again = corpus_of(TEXT, A=work(redrawn, spans=(short, ACME)), B=work(spans=(short, ACME)))
    assert gold_links(
        revised(adjudication, revisions.take_import(adjudication, adjudication.corpus, again, 2))
    ) == (redrawn,)


@pytest.mark.parametrize("both_link", [True, False])
def test_a_link_outlives_the_dropped_label_that_its_span_was_decided_not_to_have(both_link):
    firm = Span.at(16, 20, "FIRM")
    adjudication = bench_of(A=work(WORKS), B=work(WORKS) if both_link else work())
    corpus = adjudication.corpus
    adjudication.apply(actions.edit(adjudication, "d1", remove=[ACME], add=[firm]))
    for place in adjudication.inputs.link_sites:
        adjudication.apply(decide_links(adjudication, place, [WORKS]))
    adjudication = revised(adjudication, revisions.change_label(adjudication, corpus, "ORG", None))
    assert gold_links(adjudication) == (Link.relation("works", ADA, firm),)
    assert gold_links(
        revised(adjudication, revisions.take_import(adjudication, corpus, corpus, 2))
    ) == gold_links(adjudication)


def test_a_decided_box_outlives_the_dropped_label_of_another_version():
    adjudication = bench_of(A=[Span.at(0, 8, "ORG", regions=(HALF,))], B=pictured(BOX))
    adjudication.apply(actions.decide(adjudication, adjudication.inputs.site_place(0), [ADA]))
    adjudication.apply(decide_regions(adjudication, *adjudication.inputs.link_sites, [HALF]))
    adjudication = revised(
        adjudication, revisions.change_label(adjudication, adjudication.corpus, "ORG", None)
    )
    assert derive_gold(adjudication).corpus.annotation(0, 0).spans[0].regions == (HALF,)


def with_an_accepted_link():
    """Only A marked Acme, so its site is open."""
    adjudication = bench_of(A=work(WORKS), B=work(spans=(ADA, OSLO)))
    adjudication.apply(decide_links(adjudication, *adjudication.inputs.link_sites, [WORKS]))
    return adjudication


@pytest.mark.parametrize("policy", ["omit", "vote", "consensus"])
def test_an_accepted_link_brings_its_open_spans_into_gold(policy):
    gold = derive_gold(with_an_accepted_link(), open_sites=policy, suggested=[()])
    found = gold.corpus.annotation(0, 0)
    assert (list(found.spans), list(found.links)) == ([ADA, ACME, OSLO], [WORKS])
    assert gold.trace["origin"].tolist() == ["unanimous", "decided", "unanimous"]
    assert [notice.code for notice in gold.notices] == ["open-sites"]


def test_an_accepted_link_takes_the_voted_version_but_never_one_span_for_both_ends():
    firm = Span.at(16, 20, "FIRM")
    adjudication = bench_of(A=work(WORKS), **dict.fromkeys("BC", work(spans=(ADA, firm, OSLO))))
    adjudication.apply(decide_links(adjudication, *adjudication.inputs.link_sites, [WORKS]))
    assert gold_links(adjudication, open_sites="vote") == (Link.relation("works", ADA, firm),)
    inside = Link.relation("in", ACME, OSLO)
    adjudication = bench_of(A=work(inside), **dict.fromkeys("BC", work(spans=(ADA, Span.at(16, 28, "ORG")))))
    adjudication.apply(decide_links(adjudication, *adjudication.inputs.link_sites, [inside]))
    assert gold_links(adjudication, open_sites="vote") == (inside,)


def test_an_accepted_link_that_gold_cannot_have_is_named():
    adjudication = with_an_accepted_link()
    skipped = derive_gold(adjudication, open_sites="skip-documents")
    adjudication.apply(actions.decide(adjudication, adjudication.inputs.site_place(0), []))
    for gold in (skipped, derive_gold(adjudication)):
        (notice,) = (notice for notice in gold.notices if notice.code == "accepted-left-out")
        assert "“Ada Berg” –works→ “Acme”" in notice.message


def test_an_accepted_box_brings_its_open_span_or_is_named():
    adjudication = bench_of(A=pictured(BOX), B=[Span.at(0, 3, "PER", regions=(HALF,))])
    adjudication.apply(decide_regions(adjudication, *adjudication.inputs.link_sites, [BOX]))
    (span,) = derive_gold(adjudication, open_sites="omit").corpus.annotation(0, 0).spans
    assert (span, span.regions) == (ADA, (BOX,))
    adjudication.apply(actions.decide(adjudication, adjudication.inputs.site_place(0), []))
    assert [notice.code for notice in derive_gold(adjudication).notices] == ["accepted-left-out"]


def test_an_open_span_of_an_accepted_link_counts_against_nobody():
    standard = FeedbackReference.of(with_an_accepted_link())
    assert [feedback(standard, name).scores["f1"][0] for name in "AB"] == [1, 1]


@pytest.mark.parametrize("accepted", [True, False])
@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"argument_roles": ["where", "who"]}, {"argument_roles": ["who", "where"]}),
        ({"equivalence": True}, {"equivalence": True}),
        ({"direction": "bi"}, {"direction": "bi"}),
    ],
)
def test_a_decision_follows_a_relation_that_is_read_the_other_way_round(before, after, alone, accepted):
    old = Link.relation("works", ACME, ADA, attributes=before)
    new = Link.relation("works", ADA, ACME, attributes=after)
    other = work() if alone else work(new)
    adjudication = bench_of(A=other, B=work(old))
    for place in adjudication.inputs.link_sites:
        adjudication.apply(
            decide_links(adjudication, place, [old] if accepted and old in place.links else [])
        )
    revision = revisions.take_import(
        adjudication, adjudication.corpus, corpus_of(TEXT, A=other, B=work(new)), 2
    )
    adjudication = revised(adjudication, revision)
    assert gold_links(adjudication) == ((new,) if accepted else ())
    assert not open_link_places(adjudication)
    assert revision.transferred.changed == (not alone and not accepted)
