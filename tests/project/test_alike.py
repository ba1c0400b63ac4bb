import random

import pytest

import nerdiag
from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.disputes import dispute_numbers
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import stand_in
from nerdiag.project import actions
from nerdiag.project.alike import alike_sites, singled_out, with_alike
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.records import CheckSample, Rule, Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import training_decisions
from tests.project.support import spans
from tests.support import corpus_of


def banks(*texts, agreed=()):
    """A marks each "Bank" and B none. Both mark the `agreed` words."""

    def found(text, words, label):
        return [(at, at + len(words), label) for at in range(len(text)) if text.startswith(words, at)]

    both = [[span for words in agreed for span in found(text, words, "MISC")] for text in texts]
    own = [shared + found(text, "Bank", "ORG") for text, shared in zip(texts, both, strict=True)]
    return corpus_of(list(texts), A=own, B=both)


def decided(state, site, *answer):
    """By site, what the step for one answer puts there."""
    step = with_alike(state, actions.decide(state, state.inputs.site_place(site), answer))
    return {state.inputs.site_of(place): made.spans for place, made in step.decisions.items()}


def test_disputes_are_those_of_a_brute_force_comparison():
    chance = random.Random(0)
    shapes = [((0, 1),), ((0, 3),), ((2, 3),), ((0, 1), (4, 5))]
    texts = [chance.choice(["", "x ", "yy "]) + chance.choice(["a b c", "a b d"]) for _ in range(400)]

    def work(text):
        at = text.index("a")
        picked = chance.sample(shapes, chance.choice([0, 1, 1, 2]))
        return [Span(tuple((a + at, b + at) for a, b in shape), chance.choice("PPQ")) for shape in picked]

    sites = find_sites(corpus_of(texts, **{name: [work(text) for text in texts] for name in "ABC"}))
    numbers, expected = {}, []
    for site in range(len(sites)):
        start, end = sites.start[site], sites.end[site]
        versions = frozenset(
            frozenset((span.label, *((a - start, b - start) for a, b in span.fragments)) for span in version)
            for version in sites.versions(site).values()
        )
        expected.append(numbers.setdefault((sites.text_of(site)[start:end], versions), len(numbers)))
    assert dispute_numbers(sites).tolist() == expected and 20 < len(numbers) < len(sites) - 20


def test_there_are_no_disputes_without_sites_and_none_recurs_without_text():
    assert len(dispute_numbers(find_sites(banks("nothing")))) == 0
    text = stand_in(9, [(0, "Bank"), (5, "Bank")])
    assert dispute_numbers(find_sites(banks(text))).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "numbers"), [("___ __ ___\n_", [0, 1]), ("xxx xx xxx", [0, 1]), ("___ or ___", [0, 0])]
)
def test_masked_words_are_not_alike(text, numbers):
    corpus = corpus_of([text], A=[[(0, 3, "PER"), (7, 10, "PER")]], B=[[]])
    assert dispute_numbers(find_sites(corpus)).tolist() == numbers


def test_the_answer_moves_to_each_site_and_teaches_once():
    state = AdjudicationState.of(banks("Bank and Bank", "The Bank"))
    state.apply(with_alike(state, actions.decide(state, state.inputs.site_place(1), spans((9, 13, "LOC")))))
    trace = derive_gold(state).trace
    assert trace[["start", "label", "origin"]].values.tolist() == [
        [0, "LOC", "rule"],
        [9, "LOC", "decided"],
        [4, "LOC", "rule"],
    ]
    assert trace["reason"][0].startswith("The same dispute as “Bank” at 9–13 in ")
    assert list(training_decisions(state.inputs, state.ledger.decisions)) == [1]


@pytest.mark.parametrize(
    ("other", "fits"),
    [
        ("To the Bank", True),
        ("Bank", False),
        ("one Bank", False),
        ("bathe Bank", False),
        ("(the Bank)", True),
    ],
)
def test_an_answer_that_reaches_outside_needs_the_same_words_there(other, fits):
    state = AdjudicationState.of(banks("the Bank", other))
    assert (1 in decided(state, 0, Span.at(0, 8, "ORG"))) == fits


def test_an_answer_never_runs_past_the_end_of_a_text():
    state = AdjudicationState.of(banks("Bank Ltd", "Bank L", "Bank"))
    assert list(decided(state, 0, Span.at(0, 8, "ORG"))) == [0]


@pytest.mark.parametrize("by_b", [[(0, 3, "MISC")], []], ids=["gold", "an open site"])
def test_an_answer_does_not_reach_into_a_neighbour(by_b):
    corpus = corpus_of(["Big Bank"] * 2, A=[[(4, 8, "ORG")], [(0, 3, "MISC"), (4, 8, "ORG")]], B=[[], by_b])
    assert list(decided(AdjudicationState.of(corpus), 0, Span.at(0, 8, "ORG"))) == [0]


def test_a_version_does_not_overlap_what_was_decided_beside_it():
    state = AdjudicationState.of(banks("Bank", "Big Bank"))
    state.apply(actions.edit(state, state.corpus.documents[1].id, add=spans((0, 8, "LOC"))))
    assert list(decided(state, 0, Span.at(0, 4, "ORG"))) == [0]
    assert decided(state, 0) == {0: (), 1: ()}


def test_the_places_of_one_step_do_not_overlap_each_other():
    state = AdjudicationState.of(banks("x Bank x", "x Bank x Bank x"))
    assert sorted(decided(state, 0, Span.at(0, 8, "ORG"))) == [0, 1]


def test_a_span_is_carried_into_one_that_its_annotator_nested_it_in():
    state = AdjudicationState.of(banks("Bank", "Bank holiday", agreed=["Bank holiday"]))
    assert decided(state, 0, Span.at(0, 4, "ORG"))[1] == spans((0, 4, "ORG"))


def test_each_place_keeps_its_own_attributes():
    own = [[Span.at(0, 4, "ORG", attributes={"kb_id": name})] for name in ("Q1", "Q2")]
    state = AdjudicationState.of(corpus_of(["Bank"] * 2, A=own, B=[[], []]))
    assert decided(state, 0, *own[0])[1][0].attributes == {"kb_id": "Q2"}
    assert not decided(state, 0, Span.at(0, 4, "LOC", attributes={"kb_id": "Q1"}))[1][0].attributes


def test_decided_deferred_sampled_and_finished_sites_are_left_alone():
    state = AdjudicationState.of(banks(*["Bank"] * 7))
    places = [state.inputs.site_place(site) for site in range(7)]
    state.apply(actions.decide(state, places[1], ()))
    state.apply(actions.set_remark(state, places[2], deferred=True))
    sample = CheckSample({places[3]: ()}, 7)
    state.apply(Step("test", "", samples={"sites": sample}, finished={places[4].document: True}))
    assert sorted(decided(state, 0)) == [0, 5, 6]
    assert list(decided(state, 3)) == [3]
    assert with_alike(state, actions.decide(state, places[0], ()), [3, 4, 6]).places == [places[6], places[0]]


def test_flagged_sites_and_the_exceptions_of_a_rule_are_singled_out():
    state = AdjudicationState.of(banks(*["Bank"] * 4))
    places = [state.inputs.site_place(site) for site in range(4)]
    state.apply(actions.set_remark(state, places[1], flagged=True))
    state.apply(
        Step("rule", "", rules={"r": Rule(Answer("relabel", (), "", "ORG"), exceptions=(places[3],))})
    )
    assert singled_out(state, alike_sites(state, places[0])).tolist() == [True, False, True]
    assert with_alike(state, actions.decide(state, places[0], ())).places == [places[2], places[0]]


def test_a_script_decides_alike_only_on_request_and_undoes_it_at_once(tmp_path):
    with nerdiag.Project.create(tmp_path / "work.nerdiag", banks("Bank", "A Bank", "My Bank")) as project:
        site = project.next_site()
        project.decide(site, site.spans["A"])
        assert "1 of 3" in repr(project)
        project.decide(site, site.spans["A"], alike=True)
    with nerdiag.Project.open(tmp_path / "work.nerdiag") as project:
        assert project.gold().span_texts == ["Bank"] * 3
        assert "here and in 2 more places with the same dispute" in str(nerdiag.log(project).to_json())
        assert project.undo() and "1 of 3" in repr(project)
