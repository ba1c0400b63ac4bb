import json

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import InputError, agree, disagreements
from nerdiag.analyses.agreement.diagnosis.coverage_grid import coverage_grid
from nerdiag.analyses.agreement.diagnosis.label_families import label_families
from nerdiag.analyses.agreement.diagnosis.overview import overview
from nerdiag.analyses.agreement.diagnosis.precision import documents_needed
from nerdiag.corpus.span import Annotation
from tests.analyses.agreement.oracles import HALF, rated
from tests.analyses.agreement.simulation import Habit, simulate
from tests.support import corpora, corpus_of


def test_families_are_the_labels_that_get_confused():
    a = "A" * 20 + "B" * 20 + "C" * 20 + "D" * 20 + "E" * 20
    b = "A" * 10 + "B" * 30 + "C" * 15 + "D" * 25 + "E" * 19 + "A"
    found = label_families(agree(rated(a, b)))
    assert [(f.labels, f.confusions, f.f1_if_merged) for f in found.families] == [
        (("A", "B"), 10, 0.94),
        (("C", "D"), 5, 0.89),
    ]
    assert not found.edges.set_index(["a", "b"]).loc[("A", "E"), "strong"]


def test_one_odd_span_seen_by_many_colleagues_makes_no_family():
    assert label_families(agree(rated("AAB", *["AAA"] * 6))).families == ()


def test_careless_labelling_makes_no_family():
    assert label_families(agree(simulate(150, [Habit(relabel=0.3)] * 3))).families == ()


def test_groups_that_share_no_text_are_named():
    marked = [(0, 1, "X")]
    corpus = corpus_of(
        ["a b c", "d e", "f"],
        A=[marked, None, None],
        B=[Annotation(covered=[(0, 1)]), None, None],
        C=[None, marked, None],
        D=[None, marked, None],
    )
    grid = coverage_grid(agree(corpus))
    assert (grid.groups, grid.depth) == ((("A", "B"), ("C", "D")), {0: 1, 2: 2})
    assert "(A and B) and (C and D)" in grid.warning
    assert grid.matrix().loc["B"].tolist() == [0.2, 0, 0]
    assert grid.matrix(2).loc["C"].to_dict() == {"d1": 0, "d2 to d3": 0.5}
    assert overview(agree(corpus)).findings[1].code == "disconnected"


def test_the_estimated_documents_give_the_width_asked_for():
    needed = documents_needed(agree(simulate(100, [Habit()] * 2)), 0.03)
    f1 = agree(simulate(100 + needed.more_documents, [Habit()] * 2, seed=1)).measures["f1_exact"]
    assert f1.high - f1.low == pytest.approx(0.03, rel=0.2)


def test_documents_needed_is_undefined_without_an_interval():
    agreement = agree(simulate(5, [Habit()] * 2), bootstrap=0)
    assert documents_needed(agreement).more_documents is None
    with pytest.raises(InputError, match="width"):
        documents_needed(agreement, 5)


def test_findings_lead_to_their_sites():
    corpus = simulate(60, [Habit(), Habit(), Habit(relabel=0.5)])
    disputes = disagreements(corpus)
    findings = overview(agree(corpus), disputes).findings
    assert findings[0].code == "agreement"
    assert {"annotator": "a2"} in [finding.sites for finding in findings]
    assert all(len(disputes.select(**finding.sites)) for finding in findings)


def test_the_methods_paragraph_names_what_was_used():
    agreement = agree(simulate(25, [Habit()] * 2, sentences=(1, 1)), bootstrap=300, seed=7, gamma=True)
    methods = overview(agreement).methods
    assert "300 bootstrap replicates over 25 documents (seed 7)" in methods
    assert all(f"{e.value:.3f} [{e.low:.3f}, {e.high:.3f}]" in methods for e in agreement.measures.values())


@HALF
@given(corpora(ranges=True))
def test_any_corpus_gets_three_to_five_findings_or_the_reason(corpus):
    result = overview(agree(corpus, bootstrap=10), disagreements(corpus))
    json.dumps(result.to_json(), allow_nan=False)
    assert len(result.findings) in (
        (1,) if result.agreement.measures["f1_exact"].value is None else (3, 4, 5)
    )


@pytest.mark.parametrize("odd", ["A", "Z"])
def test_one_odd_span_makes_no_family_whatever_its_label_is_called(odd):
    colleagues = {f"c{end}": [(0, end, "M")] for end in (1, 3, 5)}
    assert label_families(agree(corpus_of("a b c", odd=[(0, 5, odd)], **colleagues))).families == ()


@HALF
@given(st.lists(st.lists(st.integers(0, 7), min_size=2, max_size=2, unique=True), min_size=1, max_size=7))
def test_groups_are_the_annotators_whom_shared_text_connects(pairs):
    work = {str(person): [[] if person in pair else None for pair in pairs] for person in range(8)}
    graph = nx.empty_graph(8)
    graph.add_edges_from(pairs)
    groups = coverage_grid(agree(corpus_of(["a"] * len(pairs), **work), bootstrap=0)).groups
    assert {frozenset(map(int, group)) for group in groups} == set(
        map(frozenset, nx.connected_components(graph))
    )


def test_unread_documents_are_named_however_little_someone_read():
    one = [(0, 1, "X")]
    corpus = corpus_of(["a", "b", "c"], kim=[one] * 3, lee=[one, one, None], max=[None, None, one])
    table = coverage_grid(agree(corpus, bootstrap=0)).by_annotator()
    assert table["first_unread"].tolist() == ["", "d3", "d1, d2"]
