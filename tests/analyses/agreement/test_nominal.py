"""Kappas and nominal alphas against published vectors and peer libraries."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import cohen_kappa_score

from nerdiag import agree
from nerdiag.analyses.agreement.measures import nominal, pairwise
from nerdiag.analyses.disagreements.sites import find_sites
from tests.analyses.agreement.oracles import HALF, rated, token_items
from tests.support import corpora, corpus_of

FLEISS = """444444 222555 233335 555555 222444 113333 333355 113334 114444 555555
144444 124444 222333 144444 224445 333335 111455 111112 224444 133555
555555 244444 224555 114444 144445 222224 111155 224444 133333 555555""".split()  # noqa: SIM905
FLEISS_ROWS = ["".join(row) for row in zip(*FLEISS, strict=True)]


def values(corpus):
    return {name: estimate.value for name, estimate in agree(corpus, bootstrap=0).measures.items()}


def exactly(value):
    return pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize(
    ("table", "observed", "kappa"),
    [
        ([[88, 14, 18], [10, 40, 10], [2, 6, 12]], 0.70, 29 / 59),
        ([[25, 12, 3], [13, 2, 15], [12, 16, 2]], 0.29, -6 / 65),
        ([[98, 1], [1, 0]], 0.98, -1 / 99),
        ([[99, 1], [0, 0]], 0.99, 0),
    ],
)
def test_cohens_kappa(table, observed, kappa):
    items = [("OXY"[j], "OXY"[k]) for j, row in enumerate(table) for k, n in enumerate(row) for _ in range(n)]
    found = values(rated(*zip(*items, strict=True)))
    assert (found["token_agreement"], found["cohen_kappa"]) == exactly((observed, kappa))


def test_fleiss_kappa_overall_and_by_label():
    result = agree(rated(*FLEISS_ROWS))
    assert result.measures["token_agreement"].value == exactly(5 / 9)
    assert result.measures["fleiss_kappa"].value == exactly(5437 / 12637)
    by_label = [0.244755, 0.244755, 0.520000, 0.471127, 0.566118]
    assert result.labels["fleiss_kappa"].tolist() == pytest.approx(by_label, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "observed", "alpha"),
    [
        (["123321412...", "1233224125.3", ".3332342251.", "12332441251."], 1 / 5, 113 / 152),
        (["0100000010", "1110010000"], 2 / 5, 2 / 21),
        (["aabbdcccedda", "babbbccceddd"], 1 / 4, 155 / 224),
        (FLEISS_ROWS, 4 / 9, 5477 / 12637),
    ],
)
def test_nominal_alpha(rows, observed, alpha):
    found = values(rated(*rows))
    assert 1 - found["token_agreement"] == exactly(observed)
    assert [found[name] for name in ("alpha_token", "alpha_token_entity", "alpha_mention")] == exactly(
        [alpha] * 3
    )


def test_fleiss_kappa_needs_the_same_number_of_ratings():
    estimate = agree(rated("XOX", "XOO", "X..")).measures["fleiss_kappa"]
    assert estimate.value is None and "different numbers" in estimate.reason


def test_one_category_is_undefined_beside_full_raw_agreement():
    for row in ("OOO", "XXX"):
        measures = agree(rated(row, row)).measures
        assert measures["token_agreement"].value == 1
        for name in ("cohen_kappa", "fleiss_kappa", "alpha_token"):
            assert measures[name].value is None and "only one label" in measures[name].reason


def test_one_slip_gives_zero_with_an_explanation():
    result = agree(rated("OOOOO", "OOOOP"))
    found = [result.measures[name].value for name in ("alpha_token", "cohen_kappa", "token_agreement")]
    assert found == exactly([0, 0, 0.8])
    assert "80% of tokens" in next(note for note in result.notes if note.code == "skewed-labels").message


def test_negative_values_are_not_clipped():
    found = values(rated("PLO", "LOP"))
    assert (found["alpha_token"], found["cohen_kappa"]) == exactly((-0.25, -0.5))


def test_text_not_read_is_not_a_label():
    result = agree(rated("POLO", "PO..", "..LO"))
    assert [result.measures[n].value for n in ("alpha_token", "cohen_kappa", "f1_exact_pair_mean")] == [
        1,
        1,
        1,
    ]
    assert np.isnan(result.pair_matrix().loc["r1", "r2"])
    assert "2 of 3 pairs" in next(note for note in result.notes if note.code == "pairs-left-out").message


def test_a_token_takes_the_set_of_its_labels_and_a_mention_their_list():
    split = corpus_of("a b c d", A=[(0, 3, "X"), (6, 7, "X")], B=[(0, 1, "X"), (2, 3, "X"), (6, 7, "X")])
    assert (values(split)["alpha_token"], values(split)["alpha_mention"]) == exactly((1, 0))
    stacked = corpus_of("a b", A=[(0, 1, "X"), (0, 1, "Y")], B=[(0, 1, "X")])
    assert values(stacked)["token_agreement"] == 0.5


def peer_alpha(items):
    domain = sorted({value for item in items for value in item.values()})
    if len(domain) < 2:
        return None
    counts = [[list(item.values()).count(value) for value in domain] for item in items]
    return krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")


def peer_kappa(items, layers):
    kappas = []
    for a, b in combinations(range(layers), 2):
        both = [(item[a], item[b]) for item in items if a in item and b in item]
        if len({value for pair in both for value in pair}) > 1:
            kappas.append(cohen_kappa_score(*zip(*both, strict=True)))
    return np.mean(kappas) if kappas else None


@HALF
@given(corpora(ranges=True))
def test_token_measures_equal_the_peers_under_partial_coverage(corpus):
    result, everything = agree(corpus, bootstrap=0), token_items(corpus)
    for suffix, items in (("", everything), ("_entity", [item for item in everything if any(item.values())])):
        alpha, kappa, fleiss = (
            result.measures[n + suffix].value for n in ("alpha_token", "cohen_kappa", "fleiss_kappa")
        )
        assert alpha == exactly(peer_alpha(items))
        assert kappa == exactly(peer_kappa(items, len(corpus.layers)))
        if alpha is None or len(set(map(len, items))) > 1:
            assert fleiss is None
        else:
            n = sum(map(len, items))
            assert 1 - alpha == exactly((1 - fleiss) * (n - 1) / n)
    for label, alpha in zip(result.labels["label"], result.labels["alpha_token"], strict=True):
        binary = [{layer: label in value.split("+") for layer, value in item.items()} for item in everything]
        assert (None if np.isnan(alpha) else alpha) == exactly(peer_alpha(binary))


@HALF
@given(corpora(ranges=True))
def test_mention_alpha_from_our_own_tables_equals_the_peer(corpus):
    sites = find_sites(corpus)
    items = [
        {name: tuple(sorted(s.label for s in spans)) for name, spans in v.items()}
        for v in sites.all_versions()
    ]
    spans = sites.corpus.spans
    for identity in set(spans.identity[sites.site_of_row == -1]):
        rows = np.flatnonzero(spans.identity == identity)
        items.append({row: (spans.labels[spans.label[row]],) for row in rows})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nominal, "_LIBRARY_CELLS", 0)
        assert values(corpus)["alpha_mention"] == exactly(
            peer_alpha([item for item in items if len(item) > 1])
        )


def test_a_pair_left_out_of_the_kappa_on_marked_tokens_is_noted():
    notes = agree(rated("XXO", "XXO", "XYO")).notes
    assert [note.message for note in notes if note.code == "pairs-left-out"] == [
        "The mean of Cohen's κ on marked tokens leaves out 1 pair for which it is undefined."
    ]


def test_kappas_are_the_same_in_batches(monkeypatch):
    whole = agree(rated(*FLEISS_ROWS), bootstrap=0).pairs
    monkeypatch.setattr(pairwise, "_ROWS_AT_ONCE", 40)
    assert agree(rated(*FLEISS_ROWS), bootstrap=0).pairs.equals(whole)
