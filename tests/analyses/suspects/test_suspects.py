import json
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from nerdiag.analyses.suspects import analysis
from nerdiag.analyses.suspects.analysis import suspects
from nerdiag.analyses.tagger.text import Text
from nerdiag.core.errors import InputError, NerdiagError
from nerdiag.corpus.span import Span
from tests.newsroom import articles
from tests.support import corpora, corpus_of, without_text

TEXTS, TRUTH = articles(40)


@cache
def planted():
    """One fault of each kind, each in its own document."""
    labels = [list(spans) for spans in TRUTH]
    first = labels[0][0]
    labels[0][0] = Span(first.fragments, "ORG" if first.label != "ORG" else "LOC")
    del labels[1][0]
    labels[2][0] = Span.at(0, labels[2][0].end, labels[2][0].label)
    labels[3].append(Span.at(0, TEXTS[3].index(" "), "PER"))
    return labels, suspects(corpus_of(TEXTS, A=labels))


def test_planted_faults_come_first_and_their_fixes_restore_the_truth():
    labels, result = planted()
    assert {(item.document, item.kind) for item in result.items} == {
        ("d1", "type"),
        ("d2", "missed"),
        ("d3", "edge"),
        ("d4", "spurious"),
    }
    for fix in result.proposals():
        doc = result.corpus.document_index[fix.document]
        assert set(labels[doc]).difference(fix.remove).union(fix.add) == set(TRUTH[doc])


def test_json_marks_missed_and_spurious_with_null():
    _, result = planted()
    rows = {row["kind"]: row for row in json.loads(json.dumps(result.to_json(), allow_nan=False))["suspects"]}
    assert rows["missed"]["label"] is None
    assert rows["missed"]["suggestion"]["text"] == rows["missed"]["text"]
    assert (rows["spurious"]["label"], rows["spurious"]["suggestion"]) == ("PER", None)
    assert result.table["score"].is_monotonic_decreasing
    assert all(row["text"] not in without_text(row["reason"]) for row in result.to_json()["suspects"])


def test_clean_labels_and_unread_documents_raise_no_suspicion():
    result = suspects(corpus_of(TEXTS, A=[None, *TRUTH[1:]]))
    assert result.items == ()
    assert "not-examined" in [notice.code for notice in result.notices]


def test_training_data_teaches_but_is_not_examined():
    one = corpus_of("It rained in Oslo all week .", A=[(13, 17, "PER")])
    assert suspects(one).items == ()
    (found,) = suspects(one, train=corpus_of(TEXTS, T=planted()[0])).items
    assert found.add == (Span.at(13, 17, "LOC"),)


def test_a_label_too_rare_to_learn_ranks_below_a_real_fault():
    labels = [list(spans) for spans in planted()[0]]
    for doc, word in zip(range(10, 40), ["rained", "week", "board", "fell", "flew", "met"] * 5, strict=True):
        if doc < 22 and (start := TEXTS[doc].find(word)) >= 0:
            labels[doc].append(Span.at(start, start + len(word), "RARE"))
    mentions = [item.span.label == "RARE" for item in suspects(corpus_of(TEXTS, A=labels)).items]
    assert any(mentions)
    assert not any(mentions[:2])


def test_a_missed_inner_span_is_found():
    outer, inner = Span.at(4, 13, "ORG"), Span.at(4, 8, "LOC")
    (found,) = suspects(corpus_of(["the Oslo Bank rose"] * 12, A=[[outer]] + [[outer, inner]] * 11)).items
    assert (found.document, found.remove, found.add) == ("d1", (), (inner,))


def test_gold_is_examined_unless_another_layer_is_named():
    corpus = corpus_of("Ada", {"gold": "gold"}, A=[], B=[], gold=[])
    assert suspects(corpus).corpus.names() == ["gold"]
    assert suspects(corpus, layer="B").corpus.names() == ["B"]
    with pytest.raises(InputError, match="--layer"):
        suspects(corpus.with_role("annotator"))


@settings(max_examples=25)
@given(corpora(layers=(1, 1), documents=(2, 5), ranges=True))
def test_every_fix_applies_to_the_labels_as_they_are(corpus):
    for item in suspects(corpus).items:
        given_spans = set(corpus.annotation(corpus.document_index[item.document], 0).spans)
        assert set(item.remove) <= given_spans
        assert given_spans.isdisjoint(item.add)
        assert 0 < item.score < 1


SENTENCE = corpus_of("Ada Berg left Oslo", A=[(0, 8, "PER"), (14, 18, "PER")])


def table(tokens, tags, columns):
    rows = [
        [0.97 if column == tag else 0.03 / (len(columns) - 1) for column in columns] for tag in tags.split()
    ]
    return pd.DataFrame(rows, columns=columns).assign(token=tokens.split())


def test_a_common_name_is_no_evidence_against_a_longer_one():
    corpus = corpus_of(["York City won", *["York won"] * 9], A=[[(0, 9, "ORG")], *[[(0, 4, "ORG")]] * 9])
    chances = table("York City won" + " York won" * 9, "B-ORG O O" + " B-ORG O" * 9, ["O", "B-ORG", "I-ORG"])
    chances.loc[1, ["O", "B-ORG", "I-ORG"]] = 0.6, 0.0, 0.4
    (found,) = suspects(corpus, probabilities=chances).items
    # Barely over the score of no evidence at all.
    assert found.kind == "edge" and found.score < 0.06


def test_a_missed_span_ranks_the_same_however_well_its_label_is_recognised():
    corpus = corpus_of("Ada left Oslo", A=[(0, 3, "LOC")])
    scores = [
        item.score
        for tags in ("B-LOC O B-LOC", "O O B-LOC")
        for item in suspects(
            corpus, probabilities=table("Ada left Oslo", tags, ["O", "B-LOC", "I-LOC"])
        ).items
        if item.kind == "missed"
    ]
    assert len(scores) == 2 and scores[0] == scores[1]


@pytest.mark.parametrize(
    "probabilities",
    [
        table("Ada Berg left Oslo", "B-PER I-PER O O", ["O", "B-PER", "I-PER"]),
        table("-DOCSTART- Ada Berg left Oslo", "O B-PER E-PER O O", ["B-PER", "E-PER", "S-PER", "O"]),
        table("Ada Berg left Oslo", "PER PER O O", ["O", "PER"]),
        table("AdaBerg le ft Os lo", "B-PER O O O O", ["O", "B-PER", "I-PER"]),
    ],
)
def test_own_probabilities_in_any_scheme_and_tokenisation(probabilities):
    (found,) = suspects(SENTENCE, probabilities=probabilities).items
    assert (found.kind, found.remove) == ("spurious", (Span.at(14, 18, "PER"),))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="token"), "need a column `token`"),
        (lambda t: t.assign(O=-3.0), "softmax"),
        (lambda t: t.assign(O="many"), "softmax"),
        (lambda t: t.rename(columns={"PER": "B-PERSON"}), "'B-PERSON' is not a tag"),
        (lambda t: t.drop(columns="PER"), "probabilities of PER"),
        (lambda t: t.drop(index=1), "Row 2: The probabilities have “left” where the text has “Berg”"),
        (lambda t: t[:3], "end where the text has “Oslo”"),
        (lambda t: t[:0], "end where the text has “Ada”"),
    ],
)
def test_bad_probabilities_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        suspects(SENTENCE, probabilities=change(table("Ada Berg left Oslo", "PER PER O O", ["O", "PER"])))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(NerdiagError, match=r"\[transformers\]"):
        suspects(SENTENCE, encoder="some/model")


class WordTable:
    """Stands in for an encoder: a word's vector is its number, and the head counts its tags."""

    def __init__(self, name):
        self.numbers = {}

    def vectors(self, text: Text, sentences, progress):
        words = [text.words[token] for token in text.tokens_of(sentences)]
        return np.array([self.numbers.setdefault(word, len(self.numbers)) for word in words])

    def train_head(self, vectors, tags, tag_count, seed, progress):
        counts = np.full((len(self.numbers), tag_count), 0.01)
        np.add.at(counts, (vectors, tags), 1)
        return lambda others: (counts / counts.sum(1, keepdims=True))[others]


def test_an_encoders_rows_line_up_with_the_tokens(monkeypatch):
    monkeypatch.setattr(analysis, "Encoder", WordTable)
    labels = planted()[0]
    corpus, train = corpus_of(TEXTS[:6], A=[*labels[:4], None, labels[5]]), corpus_of(TEXTS[6:], T=TRUTH[6:])
    result = suspects(corpus, train=train, encoder="table")
    assert sorted(item.document for item in result.items) == ["d1", "d2", "d3", "d4"]
