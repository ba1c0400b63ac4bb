from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.cross_validation import held_out_marginals, splits
from nerdiag.analyses.tagger.tags import TokenSpans, nesting_levels, span_probability
from nerdiag.analyses.tagger.text import LONGEST_SENTENCE, Text, covered_sentences
from nerdiag.core.errors import Cancelled
from nerdiag.corpus.span import Annotation
from tests.newsroom import articles
from tests.support import corpus_of


def tagged(texts, spans):
    corpus = corpus_of(texts, A=spans)
    text = Text.of(corpus)
    return text, TokenSpans.of(corpus).tags(len(text.words))


def rounds_of(text, **options):
    everything = np.ones(len(text), dtype=bool)
    return splits(
        text, train=everything, predict=everything, **{"folds": 3, "budget": 10**6, "seed": 0, **options}
    )


@given(st.lists(st.integers(0, 4), max_size=12))
def test_tags_decode_as_seqeval_does(tags):
    spans = TokenSpans.from_tags(np.array(tags, dtype=np.int64), np.zeros(len(tags), dtype=bool))
    names = [["O", "B-0", "I-0", "B-1", "I-1"][tag] for tag in tags]
    found = zip(spans.label, spans.first, spans.stop, strict=True)
    assert [(str(label), first, stop - 1) for label, first, stop in found] == get_entities(names)


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 5)), max_size=8))
def test_ranges_on_one_level_never_overlap(ranges):
    first, length = np.array(ranges, dtype=np.int64).reshape(-1, 2).T
    level = nesting_levels(first, first + length)
    for a, b in combinations(range(len(first)), 2):
        assert level[a] != level[b] or first[a] + length[a] <= first[b] or first[b] + length[b] <= first[a]
    assert not ranges or level[length == length.max()].min() == 0


def test_span_probability_bounds_the_exact_one():
    paths = [
        path for path in product(range(3), repeat=3) if (0, 2) not in zip((0, *path), path, strict=False)
    ]
    weights = np.random.default_rng(0).dirichlet(np.full(len(paths), 0.2))
    marginals = sum(weight * np.eye(3)[list(path)] for path, weight in zip(paths, weights, strict=True))
    exact = sum(
        weight for path, weight in zip(paths, weights, strict=True) if path[:2] == (1, 2) and path[2] != 2
    )
    span = TokenSpans(np.array([0]), np.array([2]), np.array([0]))
    assert exact - 1e-9 <= span_probability(marginals, span)[0] < 1
    assert span_probability(np.eye(3)[[1, 2, 0]], span)[0] == 1
    assert span_probability(np.eye(3)[[1, 2, 2]], span)[0] == 0


def test_every_sentence_is_predicted_once_and_never_from_its_own_document():
    text, tags = tagged(*articles(30))
    rounds = rounds_of(text)
    assert sorted(np.concatenate([asked for _, asked in rounds])) == list(range(len(text)))
    for lessons, asked in rounds:
        assert set(text.document[lessons]).isdisjoint(text.document[asked])
    for tokens, marginals in held_out_marginals(Tagger(text, 7), tags, rounds):
        assert marginals.sum(1) == pytest.approx(1)
        assert (marginals.argmax(1) == tags[tokens]).mean() > 0.97


def test_a_single_document_is_cut_into_stretches_and_the_budget_holds():
    text, _ = tagged(*articles(1, sentences=60))
    rounds = rounds_of(text, budget=50)
    assert len(rounds) == 2
    for lessons, asked in rounds:
        assert set(lessons).isdisjoint(asked)
        assert 50 <= text.sizes[lessons].sum() < 50 + text.sizes.max()


def test_text_without_spaces_or_with_odd_characters_is_learnt():
    text, tags = tagged(["他去了北京。", "她爱北京\0\ud800。"] * 4, [[(3, 5, "LOC")], [(2, 4, "LOC")]] * 4)
    tagger = Tagger(text, 3)
    tagger.train(np.arange(2, len(text)), tags)
    assert tagger.tags(np.arange(2)).tolist() == tags[: text.bounds[2]].tolist()


def test_training_stops_when_cancelled():
    text, tags = tagged(*articles(5))
    seen = []

    def cancel_midway(stage, done):
        seen.append(done)
        if done > 0.25:
            raise Cancelled

    with pytest.raises(Cancelled):
        Tagger(text, 7).train(np.arange(len(text)), tags, cancel_midway)
    assert seen == sorted(seen)
    assert seen[-1] < 0.3


def test_only_covered_sentences_count_as_read_and_endless_ones_are_cut():
    corpus = corpus_of(["One here.\nTwo there.", "x " * 1200], A=[Annotation(covered=[(0, 12)]), None])
    text = Text.of(corpus)
    assert text.sizes.tolist() == [3, 3, LONGEST_SENTENCE, LONGEST_SENTENCE, 200]
    assert covered_sentences(corpus, text).tolist() == [True, False, False, False, False]
