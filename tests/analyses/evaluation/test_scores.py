"""Scores and error classes, against worked cases and a brute-force count."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from nerdiag import InputError, evaluate
from nerdiag.analyses.evaluation.spans.buckets import divide, equal_count_edges
from nerdiag.analyses.evaluation.spans.statistics import friedman, spearman
from nerdiag.corpus.document import Document
from nerdiag.corpus.edits import set_roles
from nerdiag.corpus.span import Annotation, Span
from tests.support import corpora, corpus_of

TEXT = "Ines joined San Remo Labs in Oslo"
INES, LABS, REMO, OSLO = (0, 4, "PER"), (12, 25, "ORG"), (16, 25, "ORG"), (29, 33, "LOC")


def scored(texts, *, people=None, options=None, **layers):
    roles = {name: "gold" if name == "gold" else "model" for name in layers}
    return evaluate(
        corpus_of(texts, roles, **layers, **(people or {})), **{"bootstrap": 0, **(options or {})}
    )


def test_a_short_span_is_one_false_one_missed_and_one_boundary_error():
    result = scored(TEXT, gold=[INES, LABS, OSLO], m=[INES, REMO, OSLO])
    (system,) = result.to_json()["systems"]
    assert (system["tp"], system["fp"], system["fn"], round(system["f1"], 3)) == (2, 1, 1, 0.667)
    assert system["errors"] == {"boundary": 1, "type": 0, "missed": 0, "spurious": 0}
    assert (system["overlap"]["f1"], system["untyped"]["tp"], system["documents_right"]) == (1, 2, 0)
    assert (system["token_accuracy"], system["token_accuracy_all_o"]) == (6 / 7, 2 / 7)
    assert result.errors.loc[0, ["gold_text", "predicted_text"]].tolist() == ["San Remo Labs", "Remo Labs"]
    # The prediction counts under its own length.
    assert [(b["support"], b["predicted"], b["f1"]) for b in system["buckets"]["eLen"]] == [
        (2, 2, 1), (0, 1, None), (1, 0, 0), (0, 0, None),
    ]  # fmt: skip


def test_macro_f1_averages_the_labels_of_gold_and_of_that_system_alone():
    result = scored(TEXT, gold=[INES, OSLO], a=[INES, OSLO], b=[INES, OSLO, LABS])
    assert result.systems["f1_macro"].tolist() == [1, 2 / 3]


def test_undefined_scores_are_null_with_a_reason():
    silent, empty = scored(TEXT, gold=[INES], m=[]), scored(TEXT, gold=[], m=[], options={"bootstrap": 10})
    (first,), (second,) = (
        json.loads(json.dumps(r.to_json(), allow_nan=False))["systems"] for r in (silent, empty)
    )
    assert (first["precision"], first["f1"], first["reason"]) == (None, 0, "Nothing was predicted.")
    assert (second["f1"], second["macro"]["f1"], second["documents_right"]) == (None, None, 1)


def test_gold_alone_sets_the_coverage():
    half = Annotation([Span.at(*INES)], covered=[(0, 11)])
    result = scored([TEXT] * 3, gold=[[INES, OSLO], None, half], m=[None, [INES], [INES, OSLO]])
    assert result.systems.loc[0, ["tp", "fp", "fn"]].tolist() == [1, 0, 2]
    assert {"documents-not-predicted", "outside-gold"} <= {notice.code for notice in result.notices}


def test_critical_labels_come_first_and_define_a_right_document():
    layers = {"gold": [[INES, OSLO], [INES, OSLO]], "m": [[OSLO], [INES]]}
    result = scored([TEXT, TEXT], **layers, options={"critical": ["LOC"]})
    assert result.errors["gold_label"].tolist() == ["LOC", "PER"]
    assert result.scores[0]["documents_right"] == 0.5
    with pytest.raises(InputError, match="critical label Loc"):
        scored([TEXT, TEXT], **layers, options={"critical": ["Loc"]})


@given(corpora(layers=(2, 3), ranges=True))
def test_counts_match_set_arithmetic_and_every_breakdown_adds_up(corpus):
    names = corpus.names()
    corpus = set_roles(corpus, {"A": "gold", **dict.fromkeys(names[1:], "model")})
    result = evaluate(corpus, train=corpus.select(layers=["B"]), bootstrap=5)

    def spans(layer):
        return {
            (doc, span)
            for doc, at, work in corpus.annotations()
            for span in work.spans
            if at == layer
            and any(a <= span.start and span.end <= b for a, b in corpus.coverage.ranges(doc, 0))
        }

    for layer, system in enumerate(json.loads(json.dumps(result.to_json(), allow_nan=False))["systems"], 1):
        gold, said, errors = spans(0), spans(layer), system["errors"]
        assert (system["tp"], system["fp"], system["fn"]) == (
            len(gold & said),
            len(said - gold),
            len(gold - said),
        )
        assert system["fp"] == errors["boundary"] + errors["type"] + errors["spurious"]
        assert system["fn"] == errors["boundary"] + errors["type"] + errors["missed"]
        assert system["tp"] <= min(system["overlap"]["tp"], system["untyped"]["tp"])
        for name in ("eLen", "sLen", "eDen", "oDen", "eFre", "eCon", "tag"):
            totals = [
                sum(cell[key] for cell in system["buckets"][name]) for key in ("support", "predicted", "tp")
            ]
            assert totals == [len(gold), len(said), system["tp"]]
    assert len(result.errors) == sum(sum(row["errors"].values()) for row in result.scores)


def test_a_system_does_not_move_anothers_buckets():
    alone = scored(TEXT, gold=[INES, LABS], a=[INES])
    beside = scored(TEXT, gold=[INES, LABS], a=[INES], b=[(1, 2, "PER"), (13, 18, "ORG")])
    assert alone.to_json()["systems"][0]["buckets"] == beside.to_json()["systems"][0]["buckets"]


def test_a_bucket_closes_when_it_holds_more_than_its_share_and_ties_stay_together():
    assert equal_count_edges(np.arange(1.0, 9), 4) == [3, 6]
    assert equal_count_edges(np.array([1.0] * 7 + [2]), 4) == [1]


def test_rank_statistics_agree_with_scipy_where_there_are_ties():
    scores = np.random.default_rng(0).integers(4, size=(7, 4)).astype(float)
    assert friedman(scores) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    assert [spearman(row) for row in scores] == pytest.approx(
        [stats.spearmanr(row, range(4))[0] for row in scores]
    )


def test_the_paired_bootstrap_sees_a_small_steady_lead_that_separate_intervals_hide():
    hard = [[INES, OSLO] if doc % 2 else [] for doc in range(60)]
    better = [[INES] if doc in range(0, 16, 2) else spans for doc, spans in enumerate(hard)]
    result = scored(
        [TEXT] * 60, gold=[[INES, OSLO]] * 60, a=hard, b=better, c=hard, options={"bootstrap": 1000}
    )
    worse, best, _ = result.scores
    lead, tie = result.compare("b", "a"), result.compare("a", "c")
    assert worse["high"] > best["low"]
    assert lead.overall["low"] > 0
    assert (lead.overall["p"] < 0.01, tie.overall["p"]) == (True, 1)
    assert lead.diagnosis.set_index("attribute").loc["tag", "ahead"] == "PER"


def test_disputed_and_leaked_spans_are_scored_apart():
    texts = [TEXT, TEXT + " today"]
    people = {"A": [[INES, LABS], [INES]], "B": [[INES, REMO], None]}
    train = corpus_of(TEXT, T=[(0, 4, "ORG")])
    result = scored(
        texts, gold=[[INES, LABS], [INES]], m=[[INES, REMO], []], people=people, options={"train": train}
    )
    slices = {
        name: [(c["support"], c["f1"]) for c in cells]
        for name, cells in result.to_json()["systems"][0]["slices"].items()
    }
    assert slices["agreement"] == [(1, 1), (1, 0)]
    assert slices["leakage"] == [(1, 0), (2, 0.5)]
    assert slices["seen"] == [(1, 0), (2, 2 / 3), (0, None)]


def test_only_the_same_error_by_most_systems_that_read_the_text_is_a_suspect():
    result = scored(
        [TEXT, TEXT],
        gold=[[INES, LABS], [INES]],
        a=[[INES, REMO, OSLO], None],
        b=[[INES, REMO], None],
        c=[[LABS], [INES]],
    )
    (proposal,) = result.proposals()
    assert (proposal.document, proposal.remove, proposal.add) == ("d1", (Span.at(*LABS),), (Span.at(*REMO),))


def test_metadata_is_an_attribute():
    gold, said = [[INES]] * 12, [[INES]] * 6 + [[]] * 6
    corpus = corpus_of([TEXT] * 12, {"gold": "gold", "m": "model"}, gold=gold, m=said)
    documents = [Document(f"d{n}", TEXT, meta={"genre": "ab"[n // 6], "year": 2000 + n}) for n in range(12)]
    corpus = replace(corpus, documents=tuple(documents))
    buckets = evaluate(corpus, by=["genre", "year"], bootstrap=0).to_json()["systems"][0]["buckets"]
    assert [(cell["bucket"], cell["f1"]) for cell in buckets["genre"]] == [("a", 1), ("b", 0)]
    assert [cell["bucket"] for cell in buckets["year"]] == ["2000–2003", "2004–2007", "2008+"]
    with pytest.raises(InputError, match="genre and year"):
        evaluate(corpus, by=["topic"])


def test_buckets_with_close_edges_have_different_names():
    years = 2020.5 + np.arange(20) / 10
    names = [bucket.name for bucket in divide("", years, years, 4).buckets]
    assert names == ["≤ 2021", "(2021, 2021.6]", "(2021.6, 2022.2]", "> 2022.2"]
