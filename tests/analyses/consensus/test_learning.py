"""What the model takes from decisions, and which answer it asks for."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse

from nerdiag.analyses.consensus import usefulness
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.corpus.span import Span
from tests.newsroom import articles, sloppy
from tests.support import corpus_of

TEXTS, TRUTH = articles(24)
ADA, OSLO = Span.at(0, 3, "PER"), Span.at(9, 13, "LOC")
OSLO_ORG = Span.at(9, 13, "ORG")


@cache
def team(size):
    sites = find_sites(corpus_of(TEXTS, **{f"w{k}": sloppy(TRUTH, 0.25, 0.3, k) for k in range(size)}))
    return sites, suggest(sites)


@cache
def recurring():
    """Twelve sites of one dispute, in which four annotators outvote one."""
    layers = {name: [[ADA, OSLO]] * 12 for name in "ABCD"}
    return suggest(find_sites(corpus_of(["Ada left Oslo"] * 12, E=[[ADA, OSLO_ORG]] * 12, **layers)))


def ask(first, answers, times):
    settled, latest = {}, first
    for _ in range(times):
        site = int(latest.usefulness(np.setdiff1d(np.arange(len(answers)), list(settled))).argmax())
        settled[site] = answers[site]
        latest = first.refreshed(settled)
    return latest


def share_equal(spans, others):
    return np.mean([a == b for a, b in zip(spans, others, strict=True)])


@pytest.mark.parametrize("winner", ["w0", "w1"])
def test_a_person_who_always_wins_is_learnt_within_a_few_decisions(winner):
    sites, first = team(2)
    answers = [versions[winner] for versions in sites.all_versions()]
    assert share_equal(first.spans, answers) < 0.7
    assert share_equal(ask(first, answers, 8).spans, answers) > 0.95


def test_each_document_may_follow_someone_else():
    texts, truth = articles(4, sentences=20)
    sites = find_sites(corpus_of(texts, A=sloppy(truth, 0.3, 0.3, 1), B=sloppy(truth, 0.3, 0.3, 2)))
    answers = [versions["AB"[doc % 2]] for doc, versions in zip(sites.doc, sites.all_versions(), strict=True)]
    first = suggest(sites)
    assert len(sites) > 70 and share_equal(first.spans, answers) < 0.65
    assert share_equal(ask(first, answers, 24).spans, answers) > 0.9


def test_a_crowd_is_not_thrown_by_a_few_decisions():
    sites, first = team(7)
    own = [versions["w0"] for versions in sites.all_versions()]
    doubtful = [site for site in np.argsort(first.confidence).tolist() if own[site] != first.spans[site]]
    learnt = first.refreshed({site: own[site] for site in doubtful[:3]})
    assert share_equal(first.spans, own) < 0.7
    assert share_equal(learnt.spans, first.spans) > 0.9


def test_one_decision_overturns_its_dispute_and_yields_to_later_ones():
    first = recurring()
    assert first.spans == [(OSLO,)] * 12 and first.confidence.min() > 0.9
    assert first.refreshed({0: (OSLO_ORG,)}).spans == [(OSLO_ORG,)] * 12
    assert first.refreshed({0: (OSLO_ORG,), 1: (OSLO,), 2: (OSLO,)}).spans[3:] == [(OSLO,)] * 9


def test_an_answer_that_nobody_gave_carries_to_its_dispute():
    own = (Span.at(9, 13, "GPE"),)
    assert recurring().refreshed({0: own}).spans == [own] * 12
    assert recurring().refreshed({0: own, 1: (OSLO,), 2: (OSLO,)}).spans[3:] == [(OSLO,)] * 9


def test_an_answer_beyond_the_site_only_casts_doubt_on_its_dispute():
    learnt = recurring().refreshed({0: (Span.at(4, 13, "LOC"),)})
    assert learnt.spans == [(OSLO,)] * 12 and learnt.confidence.max() < 0.5


def test_spans_of_other_places_in_an_answer_are_passed_over():
    with_ada, alone = (recurring().refreshed({0: spans}) for spans in ((ADA, OSLO_ORG), (OSLO_ORG,)))
    assert (with_ada.spans, with_ada.confidence.tolist()) == (alone.spans, alone.confidence.tolist())


def test_a_recurring_dispute_is_asked_first_at_a_typical_site_and_only_once():
    texts = ["Ada left Bonn", "Ada left Kiel", *["Ada left Oslo"] * 8]
    marks, overlooks = [[ADA, OSLO]], [[ADA]]
    layers = {"A": marks * 2 + overlooks + marks * 7, "B": overlooks * 2 + marks + overlooks * 7}
    first = suggest(find_sites(corpus_of(texts, **layers)))
    order = np.argsort(-first.usefulness(np.arange(10)), kind="stable").tolist()
    assert order[0] > 2 and set(order[1:3]) == {0, 1}
    alone = first.usefulness(np.array([0, 1, order[0]]))
    assert alone[order[0]] < first.usefulness(np.arange(10))[order[0]] and np.count_nonzero(alone) == 3


def test_the_covariance_is_that_of_the_inverted_precision():
    sites, first = team(2)
    decided, others = np.arange(0, 20, 2), np.arange(1, 20, 2)
    model, belief, _ = first.refreshed({site: sites.versions(site)["w0"] for site in decided.tolist()})._fit
    both = sparse.vstack([usefulness._slopes(model.choice.listed, belief, s) for s in (decided, others)])
    told, asked = np.split(both.toarray()[:, np.unique(both.indices)], 2)
    right = belief.right[decided]
    precision = np.eye(told.shape[1]) + told.T * (right * (1 - right)) @ told
    expected = asked @ np.linalg.solve(precision, asked.T)
    assert usefulness._covariance(model.choice.listed, belief, decided, others) == pytest.approx(expected)
