"""Suggested spans that nobody gave exactly."""

import numpy as np
import pytest

import nerdiag
from nerdiag.analyses.consensus.site_options import list_options
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.corpus.span import Annotation, Argument, Link, Span
from nerdiag.project.choices import SiteChoices
from nerdiag.project.state import AdjudicationState
from tests.benchmarks import consensus, crowds
from tests.support import corpus_of, run

WORDS = 16
TEXT = " ".join(f"w{number:02}" for number in range(WORDS))


def words(first, stop, label="X", **attributes):
    return Span(((4 * first, 4 * stop - 1),), label, attributes=attributes or None)


MIDDLE, TAIL = words(4, 10), words(15, 16, "Y")
LINK = Link("relation", "near", (Argument("head", MIDDLE), Argument("tail", TAIL)))
# Each of six annotators misses one edge, in another way.
RAGGED = [(1, 10), (2, 10), (6, 10), (4, 12), (4, 13), (4, 8)]


def ragged():
    """Everyone links the stretch to the last word, and all but two call it sure."""
    layers = {}
    for number in range(len(RAGGED)):
        own = (words(*RAGGED[(number + doc) % 6], sure="yes" if number > 1 else "no") for doc in range(12))
        layers[f"a{number}"] = [
            Annotation([span, TAIL], [LINK.map_spans({MIDDLE: span, TAIL: TAIL}.get)]) for span in own
        ]
    return corpus_of([TEXT] * 12, **layers)


def assert_whole(gold, sure="yes"):
    work = gold.annotation(0, 0)
    assert list(work.spans) == [MIDDLE, TAIL]
    assert work.spans[0].attributes["sure"] == sure
    assert list(work.links) == [LINK]


def test_merge_takes_what_most_cover_with_their_attributes_and_links():
    assert_whole(nerdiag.merge(ragged()))


def test_a_project_fills_traces_and_accepts_it(tmp_path):
    trace = tmp_path / "trace.csv"
    with nerdiag.Project.create(tmp_path / "work.nerdiag", ragged()) as project:
        assert project.next_site().suggestion == (MIDDLE,)
        assert_whole(project.gold("consensus"))
        run("merge", project.path, "-o", tmp_path / "gold.jsonl", "--method", "consensus", "--trace", trace)
        assert "nobody gave exactly" in trace.read_text(encoding="utf-8")
        assert project.accept("d1") == 0
        assert_whole(project.gold("consensus"))


def test_a_value_decided_at_the_open_site_goes_to_it(tmp_path):
    with nerdiag.Project.create(tmp_path / "work.nerdiag", ragged()) as project:
        project.decide_attribute("d1", "no", name="sure", owner=words(*RAGGED[0]))
        assert_whole(project.gold("consensus"), "no")


def test_the_queue_offers_it_beside_the_versions():
    state = AdjudicationState.of(ragged())
    choices = SiteChoices(state, state.inputs.site_place(0))
    choices.suggest(suggest(state.inputs.sites).spans[0], 0.5, move=True)
    assert (choices.chosen.spans, choices.chosen.names) == ((MIDDLE,), [])
    assert choices.key_of(choices.cursor) == "7"


@pytest.mark.parametrize(
    ("versions", "blends"),
    [
        ([[words(1, 6)], [words(3, 9)], [words(2, 12)]], [words(2, 9)]),
        ([[words(1, 6)], [words(3, 9)]], []),
        ([[words(1, 6, "Y")], [words(3, 9, "Y")], [words(3, 6)]], [words(3, 6, "Y")]),
        ([[words(1, 6), words(3, 6)], [words(3, 9), words(3, 6)], [words(3, 6)]], []),
    ],
    ids=["three", "two", "label", "unanimous-already"],
)
def test_which_blends_are_options(versions, blends):
    options = list_options(find_sites(corpus_of(TEXT, **dict(zip("ABC", versions, strict=False)))))
    assert options.spans.spans(options.votes == 0) == blends


def test_where_long_spans_are_ragged_it_is_no_worse_than_the_rivals():
    chance = np.random.default_rng(0)
    moved = chance.integers(-2, 3, (5, 120, 2))
    layers = {f"a{k}": [[words(4 + a, 10 + b)] for a, b in own.tolist()] for k, own in enumerate(moved)}
    corpus, truth = corpus_of([TEXT] * 120, **layers), {(doc, MIDDLE) for doc in range(120)}
    rivals = consensus.rivals(corpus, truth)
    assert crowds.f1(crowds.span_set(nerdiag.merge(corpus)), truth) >= rivals["token vote"] > 0.1
