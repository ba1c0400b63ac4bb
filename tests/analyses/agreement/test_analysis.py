"""Span matching, breakdowns, intervals and undefined cases."""

import json
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given

import nerdiag
from nerdiag import agree
from nerdiag.analyses.agreement.diagnosis.methods import methods_paragraph
from nerdiag.analyses.agreement.measures import pairwise
from nerdiag.analyses.bootstrap import MAX_BUNDLES, Resampling, summarise
from nerdiag.corpus.edits import for_comparison, relabel
from nerdiag.corpus.span import Annotation, Span
from tests.analyses.agreement.oracles import HALF, MATCHES, pair_counts
from tests.analyses.agreement.simulation import Habit, simulate
from tests.support import corpora, corpus_of

KINDS = ["type", "missing", "boundary", "both"]


def values(corpus, *names):
    measures = agree(corpus, bootstrap=0).measures
    return [measures[name].value for name in names or measures]


def by_label(corpus, column):
    return agree(corpus).labels.set_index("label")[column].to_dict()


def test_a_span_overlapping_two_is_matched_once():
    whole, parts = [(0, 8, "PER")], [(0, 3, "PER"), (4, 8, "PER")]
    for a, b in ((whole, parts), (parts, whole)):
        assert values(corpus_of("Ada Berg", A=a, B=b), "f1_exact", "f1_overlap") == [0, 2 / 3]


def test_the_largest_matching_may_pass_over_an_exact_match():
    corpus = corpus_of("a b c", A=[(0, 5, "X"), (0, 1, "X")], B=[(0, 5, "X"), (4, 5, "X")])
    assert values(corpus, "f1_exact", "f1_overlap") == [0.5, 1]


def test_one_labels_score_does_not_depend_on_another():
    corpus = corpus_of("Ulm Bank", A=[(0, 3, "LOC")], B=[(0, 8, "ORG"), (0, 8, "LOC")])
    assert by_label(corpus, "f1_overlap") == {"LOC": 1, "ORG": 0}
    assert values(corpus, "f1_overlap") == [2 / 3]
    assert by_label(relabel(corpus, {}, drop=["ORG"]), "f1_overlap") == {"LOC": 1}


def test_an_extra_span_is_charged_to_its_own_label():
    corpus = corpus_of("Ada left Oslo", A=[(0, 3, "PER")], B=[(0, 3, "PER"), (9, 13, "LOC")])
    assert by_label(corpus, "f1_exact") == {"PER": 1, "LOC": 0}
    assert values(corpus, "f1_exact") == [2 / 3]


def test_stacked_spans_and_edge_spaces():
    stacked = [(0, 3, "NAME"), (0, 3, "FIRST")]
    assert values(corpus_of("Ada left", A=stacked, B=stacked[::-1]), "f1_exact") == [1]
    spaced = corpus_of("Ada left", A=stacked, B=[(0, 3, "FIRST"), (0, 4, "NAME")])
    assert values(for_comparison(spaced, False), "f1_exact") + values(spaced, "f1_exact") == [0.5, 1]


def test_an_overlapping_pair_is_one_boundary_difference():
    corpus = corpus_of("Dr Ada left Oslo", A=[(0, 6, "PER"), (12, 16, "LOC")], B=[(3, 6, "PER")])
    pair = agree(relabel(corpus, {}, drop=["LOC"])).pairs.iloc[0]
    assert pair[[*KINDS, "f1_exact", "f1_overlap"]].tolist() == [0, 0, 1, 0, 0, 1]


def test_a_note_is_no_disagreement():
    noted = Span.at(0, 3, "PER", attributes={"note": "unsure"})
    assert values(corpus_of("Ada left", A=[(0, 3, "PER")], B=[noted]), "f1_exact") == [1]


def test_only_annotators_count():
    roles = {"curator": "gold", "initial": "excluded", "model": "model"}
    work = {"A": [(0, 3, "PER")], "B": [(0, 3, "PER")], **dict.fromkeys(roles, ())}
    result = agree(corpus_of("Ada left", roles, **work))
    assert (result.annotators, result.measures["f1_exact"].value) == (["A", "B"], 1)


@pytest.mark.parametrize(
    ("layers", "reason", "place"),
    [
        (
            {"A": [[(0, 3, "X")], None], "B": [None, [(0, 3, "X")]]},
            "no shared documents",
            "B starts with document d2",
        ),
        ({"A": [[(0, 3, "X")], []]}, "needs two annotators", "only one, A"),
    ],
)
def test_nothing_to_compare_leaves_every_measure_undefined(layers, reason, place):
    result = agree(corpus_of(["Ada left", "Ulm froze"], **layers), gamma=True)
    assert {(estimate.value, estimate.reason) for estimate in result.measures.values()} == {(None, reason)}
    assert place in result.problem.message
    assert result.to_json()["pairs"] == []


def test_shared_text_without_spans():
    measures = agree(corpus_of("a b c", A=[], B=[])).measures
    for name in (*MATCHES, "f1_exact_pair_mean", "alpha_mention", "alpha_unitizing"):
        assert measures[name].value is None and "no spans" in measures[name].reason


def test_a_side_without_spans():
    pair = agree(corpus_of("in Ulm", A=[], B=[(3, 6, "LOC")])).to_json()["pairs"][0]
    assert [pair[key] for key in ("f1_exact", "missing", "a_found_by_b", "b_found_by_a")] == [0, 1, None, 0]


def test_overlap_with_labels_ignored_is_measured_and_named():
    result = agree(corpus_of("Ulm Bank", A=[(0, 3, "LOC")], B=[(0, 8, "ORG")]))
    assert result.measures["f1_overlap_untyped"].value == 1
    assert "1.000 with overlap matching and labels ignored" in methods_paragraph(result)


def test_a_span_in_text_that_a_colleague_skipped_is_not_missing():
    partly = Annotation([Span.at(0, 3, "PER")], covered=[(0, 8)])
    assert values(corpus_of("Ada left Oslo", A=[(0, 3, "PER"), (9, 13, "LOC")], B=partly), "f1_exact") == [1]


def test_confusion_tables():
    a = [(0, 1, "X"), (2, 3, "X"), (4, 7, "Y"), (8, 9, "Y")]
    result = agree(corpus_of("a b c d e f", A=a, B=[(0, 1, "X"), (2, 3, "Y"), (4, 5, "Y"), (10, 11, "X")]))
    assert result.confusion.to_numpy().tolist() == [[1, 1, 1], [1, 1, 1], [1, 1, 0]]
    assert result.pair_confusion("A", "B").to_numpy().tolist() == [[1, 1, 0], [0, 1, 1], [1, 0, 0]]
    assert result.confusion_shares.loc["X"].tolist() == [0.5, 0.25, 0.25]


@HALF
@given(corpora(ranges=True))
def test_f1_equals_brute_force_under_partial_coverage(corpus):
    result = agree(corpus, bootstrap=5)
    json.dumps(result.to_json(), allow_nan=False)
    matrices = {name: result.pair_matrix(name).to_numpy() for name in MATCHES}
    for name in reversed(MATCHES):
        counts = {pair: count for pair, count in pair_counts(corpus, name).items() if count[1]}
        pooled = np.divide(*np.sum(list(counts.values()), axis=0)) if counts else None
        assert result.measures[name].value == pytest.approx(pooled)
        assert [matrices[name][pair] for pair in counts] == pytest.approx([m / n for m, n in counts.values()])
    if counts:
        assert result.measures["f1_exact_pair_mean"].value == pytest.approx(
            np.mean([m / n for m, n in counts.values()])
        )


@HALF
@given(corpora(ranges=True))
def test_the_pairs_confusions_hold_their_spans_and_add_up_to_the_pooled_table(corpus):
    result = agree(corpus, bootstrap=0)
    pooled = np.zeros_like(result.confusion)
    for pair in result.pairs.itertuples():
        table = result.pair_confusion(pair.a, pair.b).to_numpy()
        assert (table[:-1].sum(), table[:, :-1].sum()) == (pair.spans_a, pair.spans_b)
        assert (result.pair_confusion(pair.b, pair.a).to_numpy() == table.T).all()
        pooled += table + table.T - np.diag(np.diag(table))
    assert (result.confusion.to_numpy() == pooled).all()


@HALF
@given(corpora(ranges=True))
def test_order_changes_nothing(corpus):
    turned = corpus.select(layers=corpus.names()[::-1], documents=range(len(corpus.documents))[::-1])
    one, other = agree(corpus, bootstrap=20), agree(turned, bootstrap=20)
    assert one.confusion.equals(other.confusion)
    # Unitizing alpha joins the documents in order, so its gaps depend on that order.
    for name in one.measures.keys() - {"alpha_unitizing"}:
        assert one.measures[name].to_json() == pytest.approx(other.measures[name].to_json(), abs=1e-9)
    assert values(corpus.select(layers=turned.names())) == pytest.approx(
        [e.value for e in one.measures.values()]
    )


@HALF
@given(corpora(layers=(1, 1), gaps=False))
def test_identical_layers_agree_fully(corpus):
    work = [corpus.annotation(doc, 0) for doc in range(len(corpus.documents))]
    copies = corpus_of([document.text for document in corpus.documents], A=work, B=work, C=work)
    assert all(value is None or value == pytest.approx(1) for value in values(copies))


def test_a_documents_row_is_that_document_measured_alone():
    corpus = simulate(6, [Habit()] * 4, each=3)
    names = ["f1_exact", "f1_overlap", "token_agreement", "alpha_token"]
    assert agree(corpus).documents.loc[4, names].tolist() == pytest.approx(
        values(corpus.select(documents=[4]), *names)
    )


def test_intervals_resample_documents_from_twenty_on():
    few, enough = (agree(simulate(n, [Habit()] * 3)) for n in (19, 20))
    assert (few.bootstrap.unit, enough.bootstrap.unit, enough.bootstrap.n) == ("sentence", "document", 1000)
    for estimate in (*few.measures.values(), *enough.measures.values()):
        assert estimate.low < estimate.value < estimate.high


def test_the_interval_is_the_percentile_of_redrawn_documents():
    result = agree(simulate(25, [Habit()] * 2), bootstrap=200, seed=3)
    spans, f1, weights = (
        result.documents["spans"],
        result.documents["f1_exact"],
        Resampling.of(25, 200, 3).weights,
    )
    redrawn = ((spans * f1).to_numpy() @ weights / (spans.to_numpy() @ weights))[1:]
    estimate = result.measures["f1_exact"]
    tail = NormalDist().cdf(-2.063899 * (25 / 24) ** 0.5)  # Student's t with 24 degrees of freedom
    assert [estimate.low, estimate.high] == pytest.approx(np.quantile(redrawn, [tail, 1 - tail]))
    assert agree(result.corpus, bootstrap=0).measures["f1_exact"].low is None


def test_bundles_keep_the_width_of_an_interval():
    amounts = np.random.default_rng(0).normal(size=5 * MAX_BUNDLES)
    _, low, high = summarise(
        Resampling.of(len(amounts), 1000, 0).total(np.arange(len(amounts)), amounts), len(amounts)
    )
    assert (high - low)[0] == pytest.approx(2 * 1.96 * np.sqrt(len(amounts)), rel=0.1)


def test_first_order_replicates_of_pair_means_are_close_to_recomputed_ones(monkeypatch):
    corpus = simulate(80, [Habit()] * 4, each=3)
    recomputed = agree(corpus).measures
    monkeypatch.setattr(pairwise, "MAX_RECOMPUTED_PAIRS", 0)
    for name, estimate in agree(corpus).measures.items():
        assert estimate.to_json() == pytest.approx(recomputed[name].to_json(), abs=0.004)


def test_a_crowd_lists_only_the_pairs_that_share_text():
    result = agree(simulate(40, [Habit()] * 500, each=5), bootstrap=50)
    assert len(result.pairs) <= 400
    assert result.to_json()["pairs_without_shared_text"] == 500 * 499 // 2 - len(result.pairs)


def test_bratiaa_example(shared_data):
    result = agree(nerdiag.load(shared_data / "bratiaa-example/example-files/example-project"))
    assert result.measures["f1_exact_pair_mean"].value == pytest.approx(0.8903, abs=1e-4)
    assert result.pair_matrix().loc["Maria", "Max"] == pytest.approx(0.8163, abs=5e-5)


@pytest.mark.parametrize(
    ("a", "b", "counts"),
    [
        ("en-conll2003-original", "en-conll2003-clean", [5135, 408, 115, 52, 34]),
        ("en-conll2003-conllpp", "en-conll2003-clean", [5256, 355, 70, 43, 24]),
        ("da-ddt-plank", "da-ddt-hvingelby", [452, 53, 54, 7, 4]),
    ],
)
def test_published_kinds_of_difference(shared_data, a, b, counts):
    folder = shared_data / "ner-disagreements/datasets"
    pair = agree(nerdiag.load(folder / a, folder / b), bootstrap=0).pairs.iloc[0]
    assert pair[["matches", *KINDS]].tolist() == counts
