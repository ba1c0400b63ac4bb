from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

from nerdiag.analyses.consensus import text_model
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.core.errors import Cancelled
from nerdiag.corpus.span import Span
from tests.benchmarks.crowds import right_answers
from tests.newsroom import articles, sloppy
from tests.support import corpora, corpus_of

TEXTS, TRUTH = articles(30)
TRUE_SPANS = {(doc, span) for doc, spans in enumerate(TRUTH) for span in spans}


def rightness(sites, suggestions):
    answers = right_answers(sites, TRUE_SPANS)
    return np.array([spans == answer for spans, answer in zip(suggestions.spans, answers, strict=True)])


def crowd(**others):
    layers = {f"poor{seed}": sloppy(TRUTH, 0.45, 0.3, seed) for seed in range(3)}
    roles = {name: name for name in others}
    return find_sites(corpus_of(TEXTS, roles, **others, good=sloppy(TRUTH, 0.05, 0.05, 9), **layers))


@cache
def plain_crowd():
    sites = crowd()
    return sites, suggest(sites)


def test_it_beats_the_majority_and_is_less_sure_of_its_mistakes():
    sites, suggestions = plain_crowd()
    right = rightness(sites, suggestions)
    versions = [list(sites.versions(site).values()) for site in range(len(sites))]
    answers = right_answers(sites, TRUE_SPANS)
    majority = np.mean([given.count(answer) > 2 for given, answer in zip(versions, answers, strict=True)])
    assert majority < 0.6
    assert 0.93 < right.mean() < 1
    assert suggestions.confidence[~right].mean() < suggestions.confidence[right].mean() - 0.1


def test_gold_model_and_excluded_layers_change_nothing():
    _, alone = plain_crowd()
    odd = [[(1, 4, "OTHER")]] * len(TEXTS)
    beside = suggest(crowd(gold=TRUTH, model=odd, excluded=sloppy(TRUTH, 0.1, 0.9, 5)))
    assert beside.spans == alone.spans
    assert beside.confidence.tolist() == alone.confidence.tolist()


def test_the_text_settles_ties_between_two_annotators():
    sites = find_sites(corpus_of(TEXTS, A=sloppy(TRUTH, 0, 0.25, 1), B=sloppy(TRUTH, 0, 0.25, 2)))
    assert len(sites) > 30
    assert rightness(sites, suggest(sites)).mean() > 0.8


def test_it_learns_whose_side_the_adjudicator_takes():
    renamed = [[Span(s.fragments, "GPE") if s.label == "LOC" else s for s in spans] for spans in TRUTH]
    sites = find_sites(corpus_of(TEXTS, A=TRUTH, B=renamed))
    first = suggest(sites)
    for name in "AB":
        wanted = [sites.versions(site)[name] for site in range(len(sites))]
        settled = dict(enumerate(wanted[:15]))
        learnt = first.refreshed(settled)
        assert learnt.spans == wanted
        assert learnt.confidence[15:].mean() > 0.8
    assert suggest(sites, settled=settled).confidence.tolist() == learnt.confidence.tolist()
    assert learnt.refreshed({}).confidence.tolist() == first.confidence.tolist()


def test_confidence_falls_when_the_adjudicator_writes_their_own_answers():
    _, first = plain_crowd()
    learnt = first.refreshed({site: (Span.at(0, 1, "NEW"),) for site in range(40)})
    assert learnt.spans == first.spans
    assert learnt.confidence.mean() < first.confidence.mean() - 0.3


@pytest.mark.parametrize(("marking", "others"), [(2, 1), (1, 3), (3, 2), (1, 6)])
def test_with_next_to_nothing_to_learn_from_it_follows_the_majority(marking, others):
    ada, oslo = Span.at(0, 3, "PER"), Span.at(9, 13, "LOC")
    layers = {f"w{k}": [[ada, oslo] if k < marking else [ada], [ada]] for k in range(marking + others)}
    suggestions = suggest(find_sites(corpus_of(["Ada left Oslo", "Ada came back"], **layers)))
    assert suggestions.spans == [(oslo,) if marking > others else ()]


def test_nested_spans_are_decided_apart():
    text, outer, inner = "the Oslo Bank rose", Span.at(4, 13, "ORG"), Span.at(4, 8, "LOC")
    layers = {name: [[outer, inner]] * 12 for name in "ABC"}
    layers["A"][0], layers["B"][0], layers["C"][1] = [outer], [inner], [outer, inner, (14, 18, "LOC")]
    assert suggest(find_sites(corpus_of([text] * 12, **layers))).spans == [(inner,), (outer,), ()]


def test_hundreds_of_annotators_with_a_few_documents_each():
    layers = {
        f"w{worker}": [
            spans if doc in (worker % 30, worker * 7 % 29) else None
            for doc, spans in enumerate(sloppy(TRUTH, 0.3, 0.4, worker))
        ]
        for worker in range(200)
    }
    sites = find_sites(corpus_of(TEXTS, **layers))
    assert rightness(sites, suggest(sites)).mean() > 0.97


def test_sites_beyond_the_reading_budget_still_get_a_suggestion(monkeypatch):
    monkeypatch.setattr(text_model, "PREDICTED_TOKENS", 50)
    sites, full = plain_crowd()
    partial = suggest(sites)
    assert partial.confidence.tolist() != full.confidence.tolist()
    assert rightness(sites, partial).mean() > 0.8


@given(corpora(ranges=True))
def test_a_suggestion_has_given_edges_and_labels_and_its_spans_do_not_overlap(corpus):
    sites = find_sites(corpus)
    suggestions = suggest(sites, settled={0: ()} if len(sites) else None)
    assert len(suggestions.spans) == len(suggestions.confidence) == len(sites)
    assert ((suggestions.confidence > 0) & (suggestions.confidence < 1)).all()
    for site, spans in enumerate(suggestions.spans):
        versions = sites.versions(site).values()
        marks = [span for version in versions for span in version]
        for blend in set(spans) - set(marks):
            assert len(versions) > 2
            for part in ("start", "end", "label"):
                assert getattr(blend, part) in [getattr(mark, part) for mark in marks]
        assert list(spans) == sorted(spans)
        assert not any(a.shared_length(b) for a, b in combinations(spans, 2))


@pytest.mark.parametrize("texts", [["   "], ["Ada  ", "  "], ["  ", "Ada  left"]])
def test_spans_on_whitespace(texts):
    ends = [[(len(text) - 1, len(text), "X")] for text in texts]
    sites = find_sites(corpus_of(texts, A=ends, B=[[] for _ in texts]))
    assert len(suggest(sites).spans) == len(texts)


def test_progress_only_rises_and_can_cancel():
    seen = []

    def cancel_late(stage, done):
        seen.append(done)
        if done > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        suggest(plain_crowd()[0], progress=cancel_late)
    assert (np.diff(seen) > -1e-9).all()
