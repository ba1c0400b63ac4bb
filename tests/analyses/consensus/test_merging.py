import pytest
from hypothesis import given

from nerdiag import load, merge
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.core.errors import InputError
from nerdiag.core.progress import silent
from nerdiag.corpus.span import Annotation, Argument, Link, Span
from nerdiag.project.outcomes.automatic_gold import merge_with_omissions
from nerdiag_resources import demo_folder
from tests.benchmarks import crowds
from tests.newsroom import articles, sloppy
from tests.support import corpora, corpus_of, spans_of

TEXT = "Ada left Oslo today"
ADA, OSLO = Span.at(0, 3, "PER"), Span.at(9, 13, "LOC")


@given(corpora(ranges=True))
def test_vote_is_a_strict_majority_of_those_who_read_the_span(corpus):
    expected = set()
    for doc, span in crowds.span_set(corpus):
        works = list(filter(None, (corpus.annotation(doc, layer) for layer in range(len(corpus.layers)))))
        readers = [
            work
            for work in works
            if work.covered is None or any(a <= span.start and span.end <= b for a, b in work.covered)
        ]
        if 2 * sum(span in work.spans for work in readers) > len(readers):
            expected.add((doc, span))
    merged, omissions = merge_with_omissions(corpus, "vote", 0, silent)
    assert crowds.span_set(merged) == expected
    dropped = [(corpus.document_index[document.id], span) for document, span, _, _ in omissions.dropped]
    assert dropped == sorted(crowds.span_set(corpus) - expected, key=dropped.index)
    assert set(merged.coverage.doc) == set(corpus.coverage.doc)


@pytest.mark.parametrize(("name", "expected"), [("mturk-15", 0.5779), ("crowd-oei", 0.2838)])
def test_vote_gives_the_known_figures(shared_data, name, expected):
    # With its four repeated reference spans counted twice, crowd-oei gives 0.2832.
    corpus = crowds.CROWDS[name](shared_data)
    found = crowds.f1(
        crowds.span_set(merge(corpus, method="vote", trim=False)), crowds.span_set(corpus.with_role("gold"))
    )
    assert found == pytest.approx(expected, abs=5e-4)


def test_consensus_keeps_undisputed_spans_and_recovers_what_the_vote_loses():
    texts, truth = articles(20)
    layers = {name: sloppy(truth, 0.25, 0, seed) for seed, name in enumerate("AB")}
    layers["B"][0] = None
    corpus = corpus_of(texts, **layers)
    assert crowds.span_set(merge(corpus, method="consensus")) == crowds.span_set(corpus)
    assert len(merge(corpus, method="vote").spans) < 0.8 * len(crowds.span_set(corpus))


def test_one_careful_annotators_habit_does_not_outweigh_the_others():
    corpus = load(demo_folder() / "annotators", demo_folder() / "reference")
    merged = merge(corpus, method="consensus")
    assert crowds.f1(crowds.span_set(merged), crowds.span_set(corpus.with_role("gold"))) > 0.98


def test_other_roles_do_not_vote_and_unread_documents_stay_unread():
    roles = {"gold": "gold", "m": "model"}
    corpus = corpus_of([TEXT, TEXT], roles, A=[[ADA], None], B=[[], None], gold=[[ADA], [ADA]], m=[[ADA], []])
    merged = merge(corpus, method="vote")
    assert [(layer.name, layer.role) for layer in merged.layers] == [("gold", "gold")]
    assert (spans_of(merged, "gold", 0), spans_of(merged, "gold", 1)) == ([], None)
    assert [notice.code for notice in merged.notices] == [
        "layers-not-merged",
        "not-annotated",
        "dropped-by-vote",
    ]


def test_ids_and_scores_are_dropped():
    given = Span.at(0, 3, "PER", id="T1", score=0.2, attributes={"a": 1})
    span = merge(corpus_of(TEXT, A=[given], B=[given])).spans.span(0)
    assert (span.id, span.score, span.attributes) == (None, None, {"a": 1})


@given(corpora(ranges=True))
def test_a_mention_that_everyone_marked_is_suggested_even_after_decisions_for_nothing(corpus):
    sites = find_sites(corpus)
    first = suggest(sites)
    for suggestions in (first, first.refreshed(dict.fromkeys(range(len(sites)), ()))):
        for versions, suggested in zip(sites.all_versions(), suggestions.spans, strict=True):
            assert suggested or not all(versions.values())
            for span in (span for version in versions.values() for span in version):
                if all(any(map(span.shared_length, version)) for version in versions.values()):
                    assert any(map(span.shared_length, suggested))


def test_a_crowd_that_agrees_on_no_version_keeps_every_mention_of_a_site():
    layers = {f"two{n}": [(0, 3, f"A{n}"), (9, 13, f"B{n}")] for n in range(4)}
    merged = spans_of(merge(corpus_of(TEXT, whole=[(0, 13, "C")], **layers)), "gold")
    assert (merged[0][0], merged[-1][1]) == (0, 13)


@pytest.mark.parametrize(
    ("text", "layers", "spans"),
    [
        ("", {"A": [], "B": []}, 0),
        ("A", {"A": [(0, 1, "X")], "B": [(0, 1, "Y")]}, 1),
        ("  ", {"A": [(0, 1, "X")], "B": [(0, 2, "X")]}, 1),
        ("Ada  ", {"A": [(3, 4, "X")], "B": [(3, 5, "X")]}, 1),
        (TEXT, {"A": [ADA, OSLO]}, 2),
    ],
)
def test_tiny_inputs_merge(text, layers, spans):
    assert len(merge(corpus_of(text, **layers)).spans) == spans


def test_a_link_that_everyone_gave_follows_the_version_that_was_chosen():
    longer = Span.at(9, 19, "LOC")
    works = {
        name: Annotation([ADA, place], [Link.relation("left", ADA, place)])
        for name, place in (("A", OSLO), ("B", longer))
    }
    merged = merge(corpus_of(TEXT, **works))
    work = merged.annotation(0, 0)
    assert (list(work.links), merged.notices) == ([Link.relation("left", *work.spans)], ())


def test_edge_whitespace_is_trimmed_unless_told_not_to():
    corpus = corpus_of(TEXT, A=[ADA], B=[(0, 4, "PER")])
    assert spans_of(merge(corpus, method="vote"), "gold") == [(0, 3, "PER")]
    assert spans_of(merge(corpus, method="vote", trim=False), "gold") == []


def test_a_link_needs_a_majority_but_its_trigger_need_not_be_a_span():
    left, born = Link.relation("left", ADA, OSLO, id="R1"), Link.relation("born", ADA, OSLO)
    event = Link("event", "Move", (Argument("trigger", Span.at(4, 8, "Move")), Argument("who", ADA)))
    links = {"A": [left, born, event], "B": [left, event], "C": []}
    merged = merge(corpus_of(TEXT, **{name: Annotation([ADA, OSLO], own) for name, own in links.items()}))
    assert merged.links[0, 0] == (event, left)
    assert [notice.code for notice in merged.notices] == ["links-left-out"]


def test_bad_requests_get_a_message():
    with pytest.raises(InputError, match="cannot be 'best'"):
        merge(corpus_of(TEXT, A=[]), method="best")
    with pytest.raises(InputError, match="no annotator"):
        merge(corpus_of(TEXT, {"gold": "gold"}, gold=[ADA]))
