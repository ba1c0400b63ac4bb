"""Gamma's alignment against pygamma-agreement's values and against trying every alignment."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from nerdiag import agree
from nerdiag.analyses.agreement.measures.alignment import SpansToAlign, _best_packing, disorders
from tests.analyses.agreement.oracles import least_disorder
from tests.analyses.agreement.simulation import Habit, simulate
from tests.support import corpus_of

G3 = [
    [(0, 4, "PER"), (10, 16, "ORG"), (30, 34, "LOC")],
    [(0, 4, "PER"), (12, 16, "ORG")],
    [(0, 2, "PER"), (50, 53, "PER"), (10, 16, "LOC"), (30, 34, "LOC")],
]


def measured(annotators, **options):
    layers = {f"r{number}": spans for number, spans in enumerate(annotators)}
    return agree(corpus_of("x" * 60, **layers), gamma=True, **options)


@pytest.mark.parametrize(
    ("annotators", "disorder"),
    [
        ([[(0, 4, "PER"), (10, 16, "ORG")], [(0, 4, "PER"), (12, 16, "ORG")]], 0.02),
        ([G3[0], [(0, 4, "PER"), (12, 16, "LOC")]], 0.816),
        (G3, 0.811358),
        ([[(0, 2, "X")], [(2, 4, "X")]], 1),
        ([[(0, 2, "X")], [(20, 22, "X")]], 2),
        ([[(0, 2, "X")], []], 2),
    ],
)
def test_vectors(annotators, disorder):
    assert measured(annotators).gamma.observed_disorder == pytest.approx(disorder, abs=1e-6)


def test_gamma_is_near_the_peers_and_follows_the_seed():
    first, again, other = (measured(G3, seed=seed).measures["gamma"].value for seed in (0, 0, 1))
    assert first == again != other
    assert 0.53 < min(first, other) < max(first, other) < 0.62


SPANS = st.tuples(st.integers(0, 25), st.integers(1, 8), st.sampled_from("XY")).map(
    lambda s: (s[0], s[0] + s[1], s[2])
)


@given(st.lists(st.lists(SPANS, max_size=3, unique=True), min_size=2, max_size=4).filter(any))
def test_pruning_loses_no_alignment(annotators):
    rows = [(number, *span) for number, own in enumerate(annotators) for span in own]
    layer, start, end, label = (np.array(column) for column in zip(*rows, strict=True))
    spans = SpansToAlign(0 * layer, 0 * layer + len(annotators), layer, start, end, (label == "X") * 1)
    assert disorders(spans).sum() == pytest.approx(least_disorder(annotators), abs=1e-9)


def test_an_odd_cycle_needs_the_integer_solver():
    members = sparse.csr_array(np.array([[1.0, 1, 0], [0, 1, 1], [1, 0, 1]]))
    assert _best_packing(members, np.array([1, 1.1, 1])).tolist() == [1]


def test_groups_do_not_cross_documents():
    corpus = corpus_of(["abcd", "efgh"], A=[[(0, 4, "X")], []], B=[[], [(0, 4, "X")]])
    assert agree(corpus, gamma=True).gamma.observed_disorder == 2


def test_a_crowd_is_aligned_pairwise_and_says_so():
    crowd = [*G3, *G3]
    result = measured(crowd)
    total = sum(least_disorder(pair) for pair in combinations(crowd, 2)) / 5
    assert result.gamma.observed_disorder == pytest.approx(total / (18 / 6))
    assert result.gamma.pairwise_spans == 18
    assert "gamma-pairwise" in [note.code for note in result.notes]


def test_no_spans_is_undefined_and_identical_layers_give_one():
    assert "no spans" in measured([[], []]).measures["gamma"].reason
    assert measured([G3[2]] * 3).measures["gamma"].value == 1


def test_gamma_has_intervals_overall_and_by_label():
    result = agree(simulate(20, [Habit()] * 2, sentences=(1, 2)), gamma=True)
    gamma, labels = result.measures["gamma"], result.labels
    assert 0.5 < gamma.low < gamma.value < gamma.high < 1
    assert ((labels["gamma_low"] <= labels["gamma"]) & (labels["gamma"] <= labels["gamma_high"])).all()
