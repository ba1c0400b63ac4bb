"""A corpus as a DataFrame or a dataset, and back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerdiag
from nerdiag import InputError

TAGS = st.sampled_from(["O", "B-PER", "I-PER", "B-LOC"])
WORDS = st.sampled_from(["Kim", "=1", "'-", "nan", "None", "a,b", '"', "3.0", "東京", "😀"])
SENTENCES = st.lists(st.lists(st.tuples(WORDS, TAGS, TAGS), min_size=1, max_size=5), min_size=1, max_size=5)
NESTED = {
    "text": "Bank of Oslo",
    "spans": [
        [0, 12, "ORG"],
        {"start": 8, "end": 12, "label": "LOC", "score": 0.5, "attributes": {"n": [1]}},
    ],
}


def corpus_of(sentences):
    def layer(side):
        rows = [{"tokens": [t[0] for t in row], "tags": [t[side] for t in row]} for row in sentences]
        return {"train": rows, "validation": rows[:1]}

    return nerdiag.load({"kim": layer(1), "gold": layer(2)})


def content(corpus):
    return {
        (document.id, document.text, document.meta["split"], corpus.layers[layer], tuple(work.spans))
        for doc, layer, work in corpus.annotations()
        for document in [corpus.documents[doc]]
    }


@settings(max_examples=30, deadline=None)
@given(SENTENCES)
def test_a_dataframe_reads_back_as_the_same_annotations(sentences):
    corpus = corpus_of(sentences)
    assert content(nerdiag.load(corpus.to_dataframe())) == content(corpus)


@settings(max_examples=15, deadline=None)
@given(SENTENCES)
def test_a_dataset_reads_back_as_the_same_layer(sentences):
    pytest.importorskip("datasets")
    corpus = corpus_of(sentences)
    splits = corpus.to_dataset()
    assert {name: len(rows) for name, rows in splits.items()} == {"train": len(sentences), "validation": 1}
    assert content(nerdiag.load({"gold": splits})) == content(corpus.select(layers=["gold"]))


def test_a_dataframe_keeps_scores_and_attributes():
    span = nerdiag.load(nerdiag.load(NESTED).to_dataframe()).annotation(0, 0).spans[1]
    assert (span.score, span.attributes) == (0.5, {"n": [1]})


def test_a_dataset_has_class_labels_and_warns_of_what_it_loses():
    pytest.importorskip("datasets")
    with pytest.warns(UserWarning, match="1 span will lose attributes or a score"):
        dataset = nerdiag.load(NESTED).to_dataset()
    assert dataset.features["ner_tags"].feature.names == ["O", "B-LOC", "I-LOC", "B-ORG", "I-ORG"]
    assert (dataset[0]["ner_tags"], dataset[0]["ner_tags_2"]) == ([3, 4, 4], [0, 0, 1])
    assert len(nerdiag.load(dataset).spans) == 2


def test_a_dataset_takes_its_layer_and_tag_order_from_the_caller():
    pytest.importorskip("datasets")
    corpus = nerdiag.load({"kim": [["B-X", "O"]], "lee": [["O", "B-X"]]})
    assert corpus.to_dataset("lee", tag_names=["B-X", "O"])[0]["ner_tags"] == [1, 0]
    assert corpus.to_dataset("lee", tag_names={"O": 1, "B-X": 0})[0]["ner_tags"] == [1, 0]
    with pytest.raises(InputError, match="kim and lee"):
        corpus.to_dataset()
    with pytest.raises(InputError, match="lacks B-X"):
        corpus.to_dataset("kim", tag_names=["O"])


def test_the_notebook_summary_is_short_and_escaped():
    html = nerdiag.load({f"<b{n}>": [[f"B-<i{n}>"]] for n in range(50)})._repr_html_()
    assert "50 layers" in html and "&lt;b0&gt;" in html and "<i0>" not in html and len(html) < 2000
