"""Link F1 by pair."""

from nerdiag import agree
from nerdiag.corpus.span import Annotation, Link, Span
from tests.support import corpus_of

ADA, ACME, OSLO = Span.at(0, 3, "PER"), Span.at(4, 8, "ORG"), Span.at(9, 13, "LOC")
WORKS, LIES = Link.relation("works", ADA, ACME), Link.relation("lies", ACME, OSLO)


def test_each_pair_has_its_own_link_f1():
    corpus = corpus_of(
        "Ada Acme Oslo",
        A=Annotation([ADA, ACME, OSLO], [WORKS, LIES]),
        B=Annotation([ADA, ACME], [WORKS]),
        C=Annotation([OSLO]),
    )
    assert [list(row.values()) for row in agree(corpus).links.to_json()["pairs"]] == [
        ["A", "B", 2 / 3, 1],
        ["A", "C", 0, None],
        ["B", "C", 0, None],
    ]


def test_links_without_shared_text_have_no_pairs():
    corpus = corpus_of(["Ada Acme Oslo", "Ulm"], A=[Annotation([ADA, ACME], [WORKS]), None], B=[None, []])
    assert agree(corpus).links.to_json()["pairs"] == []
