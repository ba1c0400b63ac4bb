from collections import Counter
from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given

from nerdiag import InputError, disagreements
from nerdiag.analyses.disagreements.sites import SINGLE, UNANIMOUS, find_sites
from nerdiag.corpus.span import Annotation, Span
from tests.support import corpora, corpus_of

INES = "Ines joined San Remo Labs."
LABS, REMO = (12, 25, "ORG"), (12, 20, "LOC")


def summary(corpus):
    sites = disagreements(corpus, trim=False).sites
    return list(sites[["surface", "differences", "detail", "words"]].itertuples(index=False, name=None))


def boundary(detail, *words):
    return "boundary", ("boundary",), detail, words


TYPE, MISSING, NESTED = (
    ("type", ("type",), "", ()),
    ("missing", ("missing",), "", ()),
    ("missing", ("missing",), "nested", ()),
)


@pytest.mark.parametrize(
    ("text", "a", "b", "expected"),
    [
        (INES, [LABS], [(16, 25, "ORG")], [boundary("left edge", "San")]),
        (INES, [LABS], [(12, 25, "LOC")], [TYPE]),
        (INES, [(0, 4, "PER")], [], [MISSING]),
        (INES, [(0, 4, "PER")], None, []),
        (INES, [LABS], [REMO], [("type", ("boundary", "type"), "right edge", ("Labs",))]),
        (INES, [LABS], [(12, 20, "ORG"), (21, 25, "ORG")], [boundary("split or merge")]),
        (INES, [LABS, REMO], [LABS], [NESTED]),
        (INES, [LABS, REMO], [(12, 26, "ORG")], [NESTED, boundary("right edge", ".")]),
        (INES, [LABS], [(16, 26, "ORG")], [boundary("both edges", "San", ".")]),
        (
            "pain in hands and feet",
            [([(0, 7), (18, 22)], "SYM")],
            [(0, 22, "SYM")],
            [boundary("fragments", "hands and")],
        ),
        ("Acme\n  Ltd", [([(0, 4), (5, 10)], "ORG")], [([(0, 4), (7, 10)], "ORG")], []),
        ("Ada Berg", [(0, 8, "PER")], [(0, 3, "PER"), (4, 8, "PER")], [boundary("split or merge")]),
        ("Ada", [(0, 3, "home-city")], [(0, 3, "work-city")], [TYPE]),
        (
            "Ada left",
            [(0, 3, "NAME"), (0, 3, "FIRST")],
            [(0, 3, "FIRST"), (0, 4, "NAME")],
            [boundary("whitespace only")],
        ),
        ("Dr Ada left", [(0, 6, "PER")], [(3, 6, "PER")], [boundary("left edge", "Dr")]),
        ("Ada left", [(0, 3, "PER")], [Span.at(0, 3, "PER", attributes={"note": "sure"})], []),
    ],
)
def test_worked_examples_either_way_round(text, a, b, expected):
    assert summary(corpus_of(text, A=a, B=b)) == expected
    assert summary(corpus_of(text, A=b, B=a)) == expected


def test_an_outer_dispute_does_not_swallow_an_inner_one():
    sites = find_sites(corpus_of(INES, A=[LABS, REMO], B=[(12, 26, "ORG")], C=[(16, 20, "LOC")]))
    assert list(sites.all_versions()) == [
        {"A": (Span.at(*REMO),), "B": (), "C": (Span.at(16, 20, "LOC"),)},
        {"A": (Span.at(*LABS),), "B": (Span.at(12, 26, "ORG"),), "C": ()},
    ]


def test_nobody_misses_text_that_they_did_not_read():
    partly = Annotation([], covered=[(0, 15)])
    sites = find_sites(corpus_of(INES, A=[(0, 4, "PER"), LABS], B=partly))
    assert sites.site_of_row.tolist() == [0, SINGLE]
    sites = find_sites(corpus_of(INES, A=[LABS], B=partly, C=[(16, 25, "ORG")]))
    assert list(sites.versions(0)) == ["A", "C"]


def test_gold_is_no_annotator():
    layers = {"A": [LABS], "B": [LABS], "curator": []}
    assert summary(corpus_of(INES, roles={"curator": "gold"}, **layers)) == []
    with pytest.raises(InputError, match="two annotators"):
        disagreements(corpus_of(INES, roles={"curator": "gold", "B": "model"}, **layers))


def test_without_shared_documents_there_is_a_warning_and_no_score():
    result = disagreements(
        corpus_of(["Ada left", "Ulm froze"], A=[[(0, 3, "X")], None], B=[None, [(0, 3, "X")]])
    )
    assert (len(result.sites), result.unanimous, result.f1_exact) == (0, 0, None)
    assert [notice.code for notice in result.notices] == ["no-shared-documents"]
    assert "nothing to compare" in result.conclusion


def brute_force(corpus):
    """{(document, span): UNANIMOUS, SINGLE or the spans of its site}, from the definitions."""
    found = {}
    for doc in range(len(corpus.documents)):
        layers = corpus.coverage.layers_in(doc)
        work = {layer: set(corpus.annotation(doc, layer).spans) for layer in layers}
        authors = {span: {n for n in layers if span in work[n]} for own in work.values() for span in own}
        site = {}
        for span in sorted(authors, key=place):
            ranges = {n: corpus.coverage.ranges(doc, n) for n in layers}
            readers = {n for n in layers if any(a <= span.start and span.end <= b for a, b in ranges[n])}
            if readers <= authors[span]:
                found[doc, span] = UNANIMOUS if len(authors[span]) > 1 else SINGLE
            else:
                site[span] = frozenset([span])
        pairs = [(a, b) for a, b in combinations(site, 2) if a.shared_length(b)]
        for a, b in sorted(pairs, key=closeness):
            joined = site[a] | site[b]
            if not any(x.shared_length(y) and authors[x] & authors[y] for x, y in combinations(joined, 2)):
                site |= dict.fromkeys(joined, joined)
        found |= {(doc, span): group for span, group in site.items()}
    return found


def place(span):
    return span.start, span.end, len(span.fragments) > 1, span.fragments, span.label


def closeness(pair):
    a, b = pair
    shared = a.shared_length(b)
    return -shared / (a.length + b.length - shared), a.label != b.label, place(a), place(b)


def grouping(corpus):
    sites, table = find_sites(corpus), corpus.spans
    members = [frozenset(table.spans(sites.rows_of(site))) for site in range(len(sites))]
    return {
        (int(table.doc[row]), table.span(row)): site if site < 0 else members[site]
        for row, site in enumerate(sites.site_of_row.tolist())
    }


@given(corpora(ranges=True))
def test_each_span_is_unanimous_single_or_in_the_site_that_the_definition_gives(corpus):
    assert grouping(corpus) == brute_force(corpus)


@given(corpora(flat=True))
def test_flat_sites_are_connected_groups(corpus):
    groups = {key: group for key, group in grouping(corpus).items() if isinstance(group, frozenset)}
    graph = nx.Graph((a, b) for a in groups for b in groups if a[0] == b[0] and a[1].shared_length(b[1]))
    for component in nx.connected_components(graph):
        assert {groups[key] for key in component} == {frozenset(span for _, span in component)}


@given(corpora(ranges=True))
def test_surfaces_equal_a_vote_of_all_pairs(corpus):
    result = disagreements(corpus)
    for site, versions in enumerate(result.grouping.all_versions()):
        votes = Counter()
        for a, b in combinations(map(set, versions.values()), 2):
            a, b = a - b, b - a
            votes["missing"] += bool(a) != bool(b)
            if a and b:
                redrawn = {s.fragments for s in a} != {s.fragments for s in b}
                votes["boundary"] += redrawn
                votes["type"] += {s.label for s in a} != {s.label for s in b} or not redrawn
        assert set(result.sites["differences"][site]) == set(+votes) != set()
        assert result.sites["surface"][site] == max(("type", "boundary", "missing"), key=votes.__getitem__)


@given(corpora(ranges=True))
def test_the_order_of_annotators_changes_nothing(corpus):
    turned = corpus.select(layers=corpus.names()[::-1])
    assert disagreements(turned).to_json()["sites"] == disagreements(corpus).to_json()["sites"]


def test_annotators_who_gave_one_span_each_have_their_own_in_json():
    corpus = corpus_of(INES, A=[LABS], B=[LABS], C=[REMO])
    (site,) = disagreements(corpus).to_json()["sites"]
    site["spans"]["A"][0]["label"] = "LOC"
    assert site["spans"]["B"][0]["label"] == "ORG"


def test_filters():
    corpus = corpus_of(
        [INES, "Ada left"],
        A=[[(0, 4, "PER"), LABS], [(0, 3, "PER")]],
        B=[[(0, 4, "PER"), (12, 25, "LOC")], []],
        C=[[LABS], None],
    )
    result = disagreements(corpus)
    for filters, expected in [
        ({}, [0, 1, 2]),
        ({"kind": "missing"}, [0, 2]),
        ({"label": "LOC"}, [1]),
        ({"label_pair": ("ORG", "LOC")}, [1]),
        ({"label_pair": (None, "PER")}, [0, 2]),
        ({"annotator": "A"}, [2]),
        ({"annotator": "B"}, [1, 2]),
        ({"pair": ("A", "C")}, [0]),
        ({"document": "d2"}, [2]),
        ({"text": "REMO", "pair": ("B", "C")}, [1]),
    ]:
        assert result.select(**filters).tolist() == expected, filters
    with pytest.raises(InputError, match="Choose from: LOC, ORG and PER"):
        result.select(label="per")
