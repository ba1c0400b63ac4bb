import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.analyses.suspects.analysis import suspects
from nerdiag.analyses.tagger.recut import recut
from nerdiag.analyses.tagger.text import Text, covered_sentences
from nerdiag.corpus.span import Annotation
from tests.newsroom import articles, sloppy
from tests.support import corpora, corpus_of


def with_tokens(corpus):
    """As from a file that declares tokens of three letters at most, and one sentence for each document."""
    documents = [
        replace(
            one,
            tokens=np.array([found.span() for found in re.finditer(r"\S{1,3}", one.text)]),
            sentences=np.array([[0, len(one.text)]]),
        )
        for one in corpus.documents
    ]
    return replace(corpus, documents=tuple(documents))


def cut(corpus):
    text = Text.of(recut(corpus))
    return ["|".join(text.words_of(sentence)) for sentence in range(len(text))]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("The U.S. paid 1,500.25 on 1996-08-22.", ["The|U.S.|paid|1,500.25|on|1996-08-22|."]),
        ("Acme Corp. rose. Ada's did not -- yet...", ["Acme|Corp.|rose|.", "Ada|'s|did|not|--|yet|..."]),
        ('1. Ada Lee\n" It is over . "\nNext', ["1.|Ada|Lee", '"|It|is|over|.|"', "Next"]),
        ("他去了北京-上海。她爱A股。", ["他|去|了|北|京|-|上|海|。", "她|爱|A|股|。"]),
    ],
)
def test_marks_within_a_word_stay_in_it(text, sentences):
    assert cut(corpus_of(text, A=[])) == sentences


def test_words_part_at_the_edges_of_spans_and_sentences_at_those_of_what_was_read():
    corpus = corpus_of("Oslo-based firms and others", A=Annotation([], covered=[(0, 16)]), B=None)
    assert cut(corpus) == ["Oslo-based|firms", "and|others"]
    assert covered_sentences(recut(corpus), Text.of(recut(corpus))).tolist() == [True, False]
    assert cut(corpus_of("Oslo-based firms", A=[(0, 4, "LOC")])) == ["Oslo|-based|firms"]


@settings(max_examples=15)
@given(corpora(ranges=True))
def test_declared_tokens_change_no_suggestion(corpus):
    plain, declared = (suggest(find_sites(one)) for one in (corpus, with_tokens(corpus)))
    assert plain.spans == declared.spans
    assert plain.confidence.tolist() == declared.confidence.tolist()


def test_declared_tokens_change_no_suspect_whichever_file_has_them():
    texts, truth = articles(16)
    corpus, train = corpus_of(texts[:8], A=sloppy(truth[:8], 0.1, 0.1, 0)), corpus_of(texts[8:], A=truth[8:])
    plain = suspects(corpus, train=train).items
    assert plain
    assert suspects(with_tokens(corpus), train=train).items == plain
    assert suspects(corpus, train=with_tokens(train)).items == plain
