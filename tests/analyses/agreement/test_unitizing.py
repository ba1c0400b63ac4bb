"""Unitizing alpha against published studies, as dkpro-statistics computes them, and its definition."""

import numpy as np
import pytest
from hypothesis import given

from nerdiag import agree
from nerdiag.analyses.agreement.counts.shared_text import SharedText
from nerdiag.analyses.agreement.measures.unitizing_alpha import unitizing_alpha
from nerdiag.analyses.bootstrap import Resampling
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.span import Annotation, Span
from tests.analyses.agreement import oracles
from tests.analyses.agreement.simulation import Habit, simulate
from tests.support import corpora, corpus_of

U1 = {"c": "225-295 370-400 / 220-300 355-375 400-420", "k": "180-240 300-350 / 180-240 300-350"}
U2 = {
    "A": "2-10 14-20 / 4-8 15-17",
    "B": "0-18 / 0-2 2-3 3-4 4-5 5-6 6-9 9-10",
    "C": "2-8 10-12 14-18 20-22 / 0-2 4-8 10-14 16-18 20-22",
    "D": "0-2 2-10 10-14 14-20 20-24 / 0-4 4-8 8-15 15-17 17-24",
}
U7 = {"LOC": "30-34 / / 10-16 30-34", "ORG": "10-16 / 12-16 /", "PER": "0-4 / 0-4 / 0-2 50-53"}
U2_OBSERVED = [1 / 32, 653 / 288, 1 / 36, 223 / 576]


def study(labels, length, scale=1, begin=0):
    layers = {}
    for label, units in labels.items():
        for number, own in enumerate(units.split("/")):
            edges = [[int((int(edge) - begin) * scale) for edge in unit.split("-")] for unit in own.split()]
            layers.setdefault(f"r{number}", []).extend((start, end, label) for start, end in edges)
    return corpus_of("x" * int(length * scale), **layers)


def measured(corpus, resampling=None):
    sharing = SharedText.of(corpus)
    units = sharing.units("document")
    return unitizing_alpha(sharing, units, resampling or Resampling.of(len(units), 0, 0))


@pytest.mark.parametrize(
    ("arguments", "observed", "expected", "alphas", "joint"),
    [
        ((U1, 300, 1, 150), [13 / 900, 0], [0.053222, 0.048979], [0.728599, 1], 0.858665),
        (
            (U2, 24),
            U2_OBSERVED,
            [0.064471, 1.089513, 0.070031, 0.320796],
            [0.515288, -1.081079, 0.603348, -0.206849],
            -0.756553,
        ),
        (
            (U2, 24, 50_000),
            U2_OBSERVED,
            [0.069902, 1.175783, 0.090505, 0.414452],
            [0.552947, -0.928385, 0.693079, 0.065869],
            -0.550027,
        ),
        (({"C": U2["C"]}, 24, 0.5), [1 / 36], [0.054938], [0.494382], 0.494382),
        (({"A": "1-9 / 2-3 4-5 6-7"}, 10), [0.91], [0.535185], [-0.700346], -0.700346),
        (({"X": "0-1 / /"}, 20), [1 / 600], [1 / 600], [0], 0),
        (
            (U7, 60),
            [13 / 1350, 7 / 1350, 13 / 5400],
            [0.010326, 0.008119, 0.007505],
            [0.067403, 0.361385, 0.679221],
            0.336328,
        ),
    ],
)
def test_vectors(arguments, observed, expected, alphas, joint):
    found = measured(study(*arguments))
    assert found.observed[:, 0].tolist() == pytest.approx(observed, abs=1e-12)
    assert found.expected[:, 0].tolist() == pytest.approx(expected, abs=1e-6)
    assert [*found.by_label[:, 0], found.joint[0]] == pytest.approx([*alphas, joint], abs=1e-6)


def alpha(corpus):
    return agree(corpus, bootstrap=0).measures["alpha_unitizing"]


def test_unmarked_text_raises_it():
    assert alpha(study(U7, 600)).value == pytest.approx(0.427723, abs=1e-6)


@pytest.mark.parametrize(("end", "value"), [(602, 0.988671), (640, 0.481513)])
def test_long_spans_dominate(end, value):
    shared = [(10 * i, 10 * i + 2, "X") for i in range(50)]
    assert alpha(corpus_of("x" * 1000, A=shared, B=[*shared, (600, end, "X")])).value == pytest.approx(
        value, abs=1e-6
    )


def test_nested_spans_of_one_label_are_dropped_and_counted():
    kept = [(0, 6, "X"), (6, 9, "X")]
    result = agree(corpus_of("x" * 20, A=[*kept, (0, 2, "X"), (4, 8, "X")], B=kept))
    assert result.measures["alpha_unitizing"].value == 1
    assert "2 spans" in next(note for note in result.notes if note.code == "nested-spans-dropped").message


def test_no_variation_is_undefined():
    everything = [(0, 1, "X"), (1, 2, "X")]
    estimate = alpha(corpus_of("ab", A=everything, B=everything))
    assert estimate.value is None and "no variation" in estimate.reason


def test_a_label_unused_in_shared_text_is_undefined_and_changes_nothing():
    layers = {"A": [[(0, 4, "X")], [(0, 1, "Y")]], "B": [[(0, 3, "X")], None]}
    result = agree(corpus_of(["x" * 20, "y"], **layers))
    assert result.measures["alpha_unitizing"].value == pytest.approx(result.labels["alpha_unitizing"][0])
    assert result.to_json()["labels"][1]["alpha_unitizing"] is None
    assert "no spans" in result.labels["reason"][1]


def test_groups_of_documents_are_pooled_by_squared_length():
    a, b, c = [(0, 4), (9, 12)], [(0, 3), (9, 12)], [(5, 9)]
    first, second = oracles.unitizing_disagreements([a, b], 500), oracles.unitizing_disagreements([a, c], 20)
    pooled = 1 - (500**2 * first[0] + 20**2 * second[0]) / (500**2 * first[1] + 20**2 * second[1])
    a, b, c = ([(*edges, "X") for edges in spans] for spans in (a, b, c))
    result = agree(corpus_of(["x" * 500, "y" * 20], A=[a, a], B=[b, None], C=[None, c]))
    assert result.measures["alpha_unitizing"].value == pytest.approx(float(pooled))
    assert result.labels["alpha_unitizing"][0] == pytest.approx(float(pooled))


def test_one_document_of_a_third_annotator_decides_neither_the_value_nor_its_interval():
    same, texts = [[(0, 8, "X")]] * 100, [f"Ada Berg left on day {day}" for day in range(101)]
    corpus = corpus_of(texts, A=[*same, [(0, 8, "X")]], B=[*same, None], C=[*[None] * 100, [(9, 13, "X")]])
    found = agree(corpus).measures["alpha_unitizing"]
    assert 0.9 < found.low < found.value <= found.high and found.value > 0.98


def test_a_few_words_that_one_annotator_skipped_do_not_outweigh_the_rest():
    agreed = [Span.at(20 * i, 20 * i + 5, "X") for i in range(100)]
    skipping = Annotation(agreed, covered=[(0, 1990)])
    assert alpha(corpus_of("x" * 2000, A=[*agreed, (1992, 1998, "X")], B=agreed, C=skipping)).value > 0.98


@given(corpora(ranges=True))
def test_equals_the_definition_under_partial_coverage(corpus):
    assert alpha(corpus).value == pytest.approx(oracles.unitizing_alpha(corpus), abs=1e-9)


@pytest.mark.parametrize("absent", [0, 8])
def test_a_replicate_is_close_to_measuring_the_drawn_documents_again(absent):
    corpus = simulate(30, [Habit()] * 3)
    kept = (one for one in corpus.annotations() if one[1] or one[0] >= absent)
    corpus = rebuild(corpus, corpus.layers, kept)
    resampling = Resampling.of(30, 12, 0)
    drawn = [np.repeat(np.arange(30), weights.astype(int)) for weights in resampling.weights.T]
    again = [
        measured(
            corpus_of(
                [corpus.documents[doc].text for doc in docs],
                **{
                    name: [corpus.annotation(doc, layer) for doc in docs]
                    for layer, name in enumerate(corpus.names())
                },
            )
        ).joint[0]
        for docs in drawn
    ]
    assert np.abs(measured(corpus, resampling).joint - again).max() < 0.05 * np.std(again)
