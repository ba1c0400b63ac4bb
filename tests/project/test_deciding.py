from itertools import permutations

import numpy as np
import pytest
from hypothesis import given

from nerdiag.analyses.proposals import Proposal
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.project import actions, queue, rules, warnings
from nerdiag.project.cursor import QueueCursor
from nerdiag.project.outcomes.gold import derive_gold, export_status
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.suggestions import SiteSuggestions, training_decisions
from tests.project.support import LOC_IS_ORG, gold_of, spans
from tests.support import corpora, corpus_of, spans_of


def bench_of(*texts, **layers):
    return AdjudicationState.of(corpus_of(*texts, **layers))


def settle(adjudication, site, *triples, **options):
    adjudication.apply(
        actions.decide(adjudication, adjudication.inputs.site_place(site), spans(*triples), **options)
    )


@pytest.fixture
def teams():
    """Three LOC-against-ORG sites, then a LOC that both gave."""
    words = [(0, 3), (4, 7), (8, 11), (12, 15)]
    return bench_of(
        "Ulm Ulm Ulm Ulm",
        A=[(*word, "LOC") for word in words],
        B=[*((*word, "ORG") for word in words[:3]), (12, 15, "LOC")],
    )


def test_open_sites_stop_the_export_until_the_user_chooses():
    texts = ["Ada left Oslo", "Bo"]
    agreed = [(0, 2, "PER")]
    adjudication = bench_of(texts, A=[[(0, 3, "PER")], agreed], B=[[(0, 3, "PER")], agreed], C=[[], agreed])
    with pytest.raises(InputError, match="1 site of 1 still open"):
        derive_gold(adjudication)
    assert gold_of(adjudication, open_sites="omit") == []
    assert gold_of(adjudication, open_sites="vote") == [(0, 3, "PER")]
    assert gold_of(adjudication, open_sites="consensus", suggested=[spans((0, 3, "ORG"))]) == [(0, 3, "ORG")]
    assert [
        document.id for document in derive_gold(adjudication, open_sites="skip-documents").corpus.documents
    ] == ["d2"]


def test_text_that_one_annotator_covers_goes_in_unless_left_out():
    adjudication = bench_of(["Ada", "Bo"], A=[[(0, 3, "PER")], [(0, 2, "PER")]], B=[[(0, 3, "PER")], None])
    assert derive_gold(adjudication).trace["origin"].tolist() == ["unanimous", "single"]
    assert (export_status(adjudication).single_spans, export_status(adjudication).single_documents) == (1, 1)
    assert len(derive_gold(adjudication, single=False).corpus.documents) == 1


@given(corpora(gaps=False))
def test_accepting_one_annotator_everywhere_gives_their_layer(corpus):
    adjudication = AdjudicationState.of(corpus)
    adjudication.apply(
        rules.apply_preview(
            adjudication, rules.preview_annotator(adjudication, "B", range(len(adjudication.status)))
        )
    )
    for doc in range(len(corpus.documents)):
        assert gold_of(adjudication, doc) == spans_of(corpus, "B", doc)


@pytest.mark.parametrize("order", list(permutations(range(2))))
def test_two_corrections_on_one_region_both_hold(order):
    adjudication = bench_of("Acme and Bolt", A=[(0, 13, "ORG")])
    changes = [{"remove": spans((0, 13, "ORG")), "add": spans((0, 4, "ORG"))}, {"add": spans((9, 13, "ORG"))}]
    for index in order:
        adjudication.apply(actions.edit(adjudication, "d1", **changes[index]))
    assert gold_of(adjudication) == [(0, 4, "ORG"), (9, 13, "ORG")]


def test_a_join_takes_in_a_unanimous_neighbour():
    adjudication = bench_of("Ada Berg", A=[(0, 3, "PER"), (4, 8, "PER")], B=[(0, 3, "PER")])
    settle(adjudication, 0, (0, 8, "PER"), replacing=spans((0, 3, "PER")))
    assert gold_of(adjudication) == [(0, 8, "PER")]
    adjudication.apply(actions.undo(adjudication))
    assert gold_of(adjudication, open_sites="omit") == [(0, 3, "PER")]


def test_a_fix_for_a_span_that_is_gone_is_passed_over():
    adjudication = bench_of("Ulm", A=[(0, 3, "LOC")])
    fixes = [
        Proposal("d1", spans((0, 3, "LOC")), spans((0, 3, label)), "why", "check") for label in ("ORG", "PER")
    ]
    step = actions.accept(adjudication, fixes)
    adjudication.apply(step)
    assert (step.summary, gold_of(adjudication)) == ("Accept 1 fix", [(0, 3, "ORG")])


@pytest.mark.parametrize(("label", "site", "left_open"), [("ORG", 0, 0), ("LOC", None, 1)])
def test_a_missing_span_that_is_a_version_of_an_open_site_is_queued_and_settled_there(label, site, left_open):
    adjudication = bench_of("the Oslo Bank rose", A=[(0, 13, "ORG")], B=[(4, 18, "ORG")])
    fix = Proposal("d1", (), spans((4, 13, label)), "Marked elsewhere", "")
    (place,) = queue.proposal_queue(adjudication, [fix]).places
    assert adjudication.inputs.site_of(place) == site
    adjudication.apply(actions.accept(adjudication, [fix]))
    assert adjudication.decision(place).spans == fix.add
    assert export_status(adjudication).open == left_open


def test_a_fix_for_an_edited_span_is_queued_at_the_decision_that_made_it():
    adjudication = bench_of("Ada Berg left", A=[(0, 3, "PER")], B=[])
    settle(adjudication, 0, (0, 8, "PER"))
    fix = Proposal("d1", spans((0, 8, "PER")), spans((0, 8, "ORG")), "Mostly ORG", "")
    fixes = queue.proposal_queue(adjudication, [fix])
    assert fixes.status_of(adjudication, fixes.places[0]) == Status.OPEN
    adjudication.apply(actions.decide(adjudication, fixes.places[0], ()))
    assert gold_of(adjudication) == []
    adjudication.apply(actions.undo(adjudication))
    adjudication.apply(actions.accept(adjudication, [fix]))
    assert fixes.status_of(adjudication, fixes.places[0]) == Status.SETTLED


def test_a_span_outside_the_text_is_refused():
    adjudication = bench_of("Ulm", A=[(0, 3, "LOC")], B=[])
    with pytest.raises(InputError, match="Move its edges"):
        settle(adjudication, 0, (2, 9, "LOC"))


def test_a_rule_spares_decisions_and_exceptions_and_is_one_step(teams):
    settle(teams, 0, (0, 3, "LOC"))
    preview = rules.preview_rule(teams, LOC_IS_ORG)
    assert (len(preview.changes), len(preview.breaches), len(preview.kept)) == (2, 1, 1)
    exception = teams.inputs.site_place(1)
    teams.apply(rules.apply_preview(teams, preview, exceptions=[exception], fix_breaches=True))
    assert gold_of(teams, open_sites="omit") == [(0, 3, "LOC"), (8, 11, "ORG"), (12, 15, "ORG")]
    assert [rule.exceptions for rule in teams.ledger.rules.values()] == [(exception,)]
    assert derive_gold(teams, open_sites="omit").trace["origin"].tolist() == ["decided", "rule", "rule"]
    teams.apply(actions.undo(teams))
    assert gold_of(teams, open_sites="omit") == [(0, 3, "LOC"), (12, 15, "LOC")]
    assert not teams.ledger.rules


def test_withdrawing_a_rule_reopens_only_its_sites(teams):
    settle(teams, 0, (0, 3, "ORG"))
    teams.apply(rules.apply_preview(teams, rules.preview_rule(teams, LOC_IS_ORG)))
    teams.apply(rules.withdraw_rule(teams, rules.rule_id(LOC_IS_ORG)))
    assert teams.open_sites.tolist() == [1, 2]


def test_bulk_choices_leave_ties_deferred_sites_and_doubtful_suggestions(teams):
    assert rules.preview_majority(teams, range(3)).changes == ()
    teams.apply(actions.set_remark(teams, teams.inputs.site_place(0), deferred=True))
    suggested = [teams.inputs.site_place(site).spans[:1] for site in range(3)]
    preview = rules.preview_suggestions(teams, suggested, np.array([0.9, 0.5, 0.9]), 0.8, range(3))
    teams.apply(rules.apply_preview(teams, preview))
    assert teams.status.tolist() == [Status.DEFERRED, Status.OPEN, Status.SETTLED]


def test_precedent_and_contradiction(teams):
    settle(teams, 0, (0, 3, "ORG"))
    place = teams.inputs.site_place(1)
    assert warnings.treatment_elsewhere(teams, place) == {"Ulm": {"LOC": 1, "ORG": 1}}
    assert warnings.contradictions(teams, place, spans((4, 7, "ORG"))) == []
    assert warnings.contradictions(teams, place, ()) == [
        "“Ulm” was decided as ORG 1 time; here it is no entity."
    ]
    teams.apply(actions.edit(teams, "d1", remove=spans((12, 15, "LOC"))))
    assert warnings.treatment_elsewhere(teams, place) == {"Ulm": {"no entity": 1, "ORG": 1}}


def fix_at(adjudication, site):
    place = adjudication.inputs.site_place(site)
    return Proposal(place.document, (), place.spans[-1:], "", "")


@pytest.mark.parametrize(
    "step",
    [
        lambda adjudication: rules.apply_preview(adjudication, rules.preview_rule(adjudication, LOC_IS_ORG)),
        lambda adjudication: rules.apply_preview(
            adjudication, rules.preview_annotator(adjudication, adjudication.corpus.names()[0], range(3))
        ),
        lambda adjudication: actions.accept(adjudication, [fix_at(adjudication, 0), fix_at(adjudication, 1)]),
    ],
    ids=["rule", "annotator", "fixes"],
)
def test_what_one_step_settled_wholesale_is_neither_a_lesson_nor_an_earlier_decision(teams, step):
    teams.apply(step(teams))
    place = teams.inputs.site_place(1)
    assert (
        teams.decision(teams.inputs.site_place(0))
        and training_decisions(teams.inputs, teams.ledger.decisions) == {}
    )
    assert not any("was decided" in warning for warning in warnings.contradictions(teams, place, ()))
    assert warnings.treatment_elsewhere(teams, place)["Ulm"].total() >= 2
    settle(teams, 0, (0, 3, "ORG"))
    assert 0 in training_decisions(teams.inputs, teams.ledger.decisions)
    assert "was decided as ORG 1 time" in warnings.contradictions(teams, place, ())[0]


def test_a_rule_never_teaches_more_sites_than_the_persons_own_decisions():
    adjudication = bench_of(["Ulm"] * 12, A=[[(0, 3, "LOC")]] * 12, B=[[(0, 3, "ORG")]] * 12)
    for site in (0, 1):
        settle(adjudication, site, (0, 3, "LOC"))
    adjudication.apply(rules.apply_preview(adjudication, rules.preview_rule(adjudication, LOC_IS_ORG)))
    taught = training_decisions(adjudication.inputs, adjudication.ledger.decisions)
    assert {site: made[0].label for site, made in taught.items()} == {0: "LOC", 1: "LOC", 2: "ORG", 7: "ORG"}


def test_a_flag_counts_on_any_link_but_not_on_a_box_that_is_no_longer_disputed(teams):
    ends = spans((0, 3, "LOC"), (4, 7, "LOC"))
    link = Place("d0", ends, "links", (Link.relation("near", *ends),))
    for place in (link, Place("d0", ends[:1], "regions"), teams.inputs.site_place(0)):
        teams.apply(actions.set_remark(teams, place, flagged=True))
    assert export_status(teams).flagged == 2


def test_an_overlap_in_flat_data_draws_a_warning(teams):
    place = teams.inputs.site_place(2)
    assert warnings.schema_breaches(teams, place, spans((8, 11, "ORG"))) == []
    assert "overlaps “Ulm” LOC" in warnings.schema_breaches(teams, place, spans((8, 15, "ORG")))[0]


def test_the_most_useful_order_changes_only_among_the_open_sites_ahead():
    state = AdjudicationState.of(corpus_of(["Oslo"] * 6, A=[[(0, 4, "LOC")]] * 6, B=[[]] * 6))

    def worth(*usefulness):
        return SiteSuggestions([()] * 6, np.zeros(6), np.array(usefulness))

    def decide(site):
        state.apply(actions.decide(state, state.inputs.site_place(site), []))

    decide(3)
    cursor = QueueCursor(state, {"order": "most-useful"}, None, worth(1, 2, 3, 0, 5, 4))
    assert (cursor.queue.sites.tolist(), cursor.position) == ([3, 4, 5, 2, 1, 0], 1)
    assert (cursor.resume_at(3), cursor.queue.sites.tolist()) == (1, [3, 2, 4, 5, 1, 0])
    decide(5)
    cursor.rerank(state, worth(9, 8, 0, 0, 1, 0))
    assert (cursor.queue.sites.tolist(), cursor.position) == ([3, 2, 0, 5, 1, 4], 1)
    by_document = QueueCursor(state, {}, None, None)
    by_document.rerank(state, worth(0, 1, 2, 3, 4, 5))
    assert (by_document.resume_at(4), by_document.queue.sites.tolist()) == (4, list(range(6)))


def test_queue_orders_filters_and_goes_round(teams):
    suggestions = SiteSuggestions([()] * 3, np.array([0.9, 0.2, 0.5]), np.zeros(3))
    by_doubt = queue.site_queue(teams, order="least-certain", suggestions=suggestions)
    assert by_doubt.sites.tolist() == [1, 2, 0]
    assert queue.site_queue(teams, order="settles-most", patterns=[None, "p", "p"]).sites.tolist() == [
        1,
        2,
        0,
    ]
    settle(teams, 1)
    assert queue.first_waiting(teams.status[by_doubt.sites], after=2) == 1
    assert queue.site_queue(teams, status="settled").sites.tolist() == [1]


def test_a_decision_on_a_span_carries_its_links():
    def work(head):
        tail = Span.at(14, 18, "LOC")
        return Annotation([head, tail], [Link.relation("from", head, tail)])

    adjudication = bench_of(
        "Ada Berg left Oslo",
        A=work(Span.at(0, 3, "PER")),
        B=work(Span.at(4, 8, "PER")),
        C=work(Span.at(0, 8, "PER")),
    )
    settle(adjudication, 0, (0, 8, "ORG"))
    assert derive_gold(adjudication).corpus.links[0, 0] == (
        Link.relation("from", *spans((0, 8, "ORG"), (14, 18, "LOC"))),
    )


def test_a_note_on_either_copy_reaches_gold():
    adjudication = bench_of(
        "Ada", A=[Span.at(0, 3, "PER", id="T1")], B=[Span.at(0, 3, "PER", attributes={"note": "sure"})]
    )
    (span,) = derive_gold(adjudication, with_origins=True).corpus.annotation(0, 0).spans
    assert (span.id, span.attributes) == (None, {"note": "sure", "origin": "unanimous"})
