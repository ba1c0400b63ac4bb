"""Data in memory opens as the same corpus that its files would."""

import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerdiag
from nerdiag import InputError, Span

TOKENS = [["Kim", "Lee", "left"], ["Paris", "sleeps"], ["Nothing", "here", "."]]
TAGS = [["B-PER", "I-PER", "O"], ["B-LOC", "O"], ["O", "O", "O"]]
OTHER = [["B-PER", "O", "O"], ["B-LOC", "O"], ["O", "O", "O"]]
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
IDS = [[NAMES.index(tag) for tag in tags] for tags in TAGS]
TEXTS = [" ".join(words) for words in TOKENS]
OFFSETS = [[(0, 7, "PER")], [(0, 5, "LOC")], []]
PAIRS = list(zip(TOKENS, TAGS, strict=True))
ROWS = [{"tokens": words, "ner_tags": tags} for words, tags in PAIRS]
NATIVE = [{"text": text, "spans": spans} for text, spans in zip(TEXTS, OFFSETS, strict=True)]
FOUND = [(0, "Kim Lee", "PER"), (1, "Paris", "LOC")]


def found(corpus, layer=0):
    return [
        (doc, span.text_in(corpus.documents[doc].text), span.label)
        for doc, own, work in corpus.annotations()
        if own == layer
        for span in work.spans
    ]


def dataset(ids=IDS):
    datasets = pytest.importorskip("datasets")
    plain = datasets.Dataset.from_dict({"id": ["0", "1", "2"], "tokens": TOKENS, "ner_tags": ids})
    return plain.cast_column("ner_tags", datasets.Sequence(datasets.ClassLabel(names=NAMES)))


def docs():
    spacy = pytest.importorskip("spacy")
    vocab = spacy.vocab.Vocab()
    return [
        spacy.tokens.Doc(vocab, words, [True] * (len(words) - 1) + [False], ents=tags)
        for words, tags in PAIRS
    ]


def token_frame():
    cells = [(n, *pair) for n, (words, tags) in enumerate(PAIRS) for pair in zip(words, tags, strict=True)]
    return pd.DataFrame(cells, columns=["Sentence #", "Word", "Tag"])


def span_frame():
    cells = [(row["text"], *span) for row in NATIVE for span in row["spans"] or [(None, None, None)]]
    return pd.DataFrame(cells, columns=["text", "start", "end", "label"])


SHAPES = {
    "pairs": lambda: PAIRS,
    "zip": lambda: zip(TOKENS, TAGS, strict=True),
    "one pair": lambda: (TOKENS, TAGS),
    "token and tag": lambda: [list(zip(*pair, strict=True)) for pair in PAIRS],
    "token, pos and tag": lambda: [[(w, "NN", t) for w, t in zip(*pair, strict=True)] for pair in PAIRS],
    "rows": lambda: ROWS,
    "generator": lambda: (row for row in ROWS),
    "columns": lambda: {"tokens": TOKENS, "tags": TAGS},
    "native": lambda: NATIVE,
    "Span objects": lambda: [{**row, "spans": [Span.at(*span) for span in row["spans"]]} for row in NATIVE],
    "doccano": lambda: [{"text": row["text"], "label": row["spans"]} for row in NATIVE],
    "spaCy examples": lambda: [(row["text"], {"entities": row["spans"]}) for row in NATIVE],
    "frame of sentences": lambda: pd.DataFrame(ROWS).map(np.array),
    "frame of records": lambda: pd.DataFrame(NATIVE),
    "frame of tokens": token_frame,
    "frame of spans": span_frame,
    "Dataset": dataset,
    "formatted Dataset": lambda: dataset().with_format("numpy"),
    "IterableDataset": lambda: dataset().to_iterable_dataset(),
    "Docs": docs,
    "DocBin": lambda: pytest.importorskip("spacy").tokens.DocBin(docs=docs()),
    "Corpus": lambda: nerdiag.load(PAIRS),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_opens_alone_and_beside_another_layer(shape):
    alone = nerdiag.load(SHAPES[shape]())
    assert ([document.text for document in alone.documents], found(alone)) == (TEXTS, FOUND)
    both = nerdiag.load({"kim": SHAPES[shape](), "lee": ROWS})
    assert (both.names(), len(both.documents)) == (["kim", "lee"], 3)
    assert found(both, 0) == found(both, 1) == FOUND
    assert [notice for notice in both.notices if notice.level != "info"] == []


@pytest.mark.parametrize("shape", ["pairs", "frame of tokens", "Dataset", "Docs", "Corpus"])
def test_tags_alone_take_the_tokens_of_another_layer(shape):
    corpus = nerdiag.load({"model": OTHER, "gold": SHAPES[shape]()})
    assert (corpus.names(), corpus.names("gold")) == (["model", "gold"], ["gold"])
    assert (found(corpus, 0), found(corpus, 1)) == ([(0, "Kim", "PER"), (1, "Paris", "LOC")], FOUND)


def test_tags_alone_line_up_with_the_sentences_of_a_file(tmp_path):
    lines = ["\n".join(map(" ".join, zip(*pair, strict=True))) for pair in PAIRS]
    (tmp_path / "test.conll").write_text("-DOCSTART- O\n\n" + "\n\n".join(lines) + "\n")
    corpus = nerdiag.load({"gold": tmp_path / "test.conll", "model": TAGS})
    assert len(corpus.documents) == 1
    assert found(corpus, 0) == found(corpus, 1) == [(0, "Kim Lee", "PER"), (0, "Paris", "LOC")]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"kim": TAGS, "lee": TAGS[:2]}, "lee has 2 sentences, but kim has 3"),
        ({"kim": TAGS, "lee": [TAGS[0], ["O"], TAGS[2]]}, r"Sentence 2 \(index 1\) has 1 tag in lee"),
        ({"kim": [(["a", "b", "c"], ["O"])]}, r"Sentence 1 \(index 0\) of kim has 3 tokens but 1 tag"),
        ({"kim": NATIVE, "lee": TAGS}, "no other layer has tokens"),
        ({"kim": IDS}, "tag_names"),
        ({"kim": TOKENS}, "holds words"),
        ({"kim": []}, "empty"),
        ({"kim": None}, "NoneType"),
        ({"kim": {"a": TAGS}}, "not splits"),
        ({"kim": [["O"], "O"]}, "some are not"),
        ({}, "empty"),
        ({"tokens": None}, "no known format"),
        ([pd.DataFrame(ROWS)] * 2, "list of tables"),
        (pd.DataFrame(ROWS).astype(str), "several tags as one text"),
        (pd.DataFrame(ROWS).map(" ".join), "several tags as one text"),
        (3, "int"),
        (np.zeros((2, 3, 4)), "neither"),
        (pd.DataFrame({"a": [1], "b": [2]}), "a and b"),
    ],
)
def test_bad_data_is_refused_with_the_reason(data, words):
    with pytest.raises(InputError, match=words):
        nerdiag.load(data)


def test_padded_arrays_lose_the_positions_that_any_layer_ignores():
    labels = np.array([[-100, 1, -100, 2, 0, -100]])
    corpus = nerdiag.load({"gold": labels, "model": np.array([[3, 1, 0, 2, 0, 3]])}, tag_names=NAMES)
    assert found(corpus, 0) == found(corpus, 1) == [(0, "w0000000 w0000001", "PER")]


def test_a_dataset_and_predicted_tags_get_seqevals_f1():
    f1_score = pytest.importorskip("seqeval.metrics").f1_score
    scores = nerdiag.evaluate(dataset(), OTHER).to_json()["systems"][0]
    assert scores["f1"] == pytest.approx(f1_score(TAGS, OTHER))


def test_a_token_with_the_ignore_index_is_not_covered():
    corpus = nerdiag.load(dataset([IDS[0], [3, -100], IDS[2]]))
    assert corpus.annotation(1, 0).covered == [(0, 5)]


@pytest.mark.parametrize(
    "data",
    [
        [(["Kim", "left"], ["B-PER", "O"]), (["Oslo", "won"], ["B-LOC", "O"])],
        [[("Kim", "B-PER"), ("left", "O")], [("Oslo", "B-LOC"), ("won", "O")]],
        ([["Kim", "left"], ["Oslo", "won"]], [["B-PER", "O"], ["B-LOC", "O"]]),
    ],
)
def test_two_sentences_of_two_tokens_are_read_by_where_the_tags_are(data):
    assert found(nerdiag.load(data)) == [(0, "Kim", "PER"), (1, "Oslo", "LOC")]


def test_duplicates_empty_sentences_and_identical_layers_stay():
    rows = [{"id": "a", **ROWS[0]}, {"tokens": [], "ner_tags": []}, {"id": "a", **ROWS[0]}]
    named = [{**row, "annotator": name} for row in rows for name in ("kim", "lee")]
    for data in ({"kim": rows, "lee": [row["ner_tags"] for row in rows]}, named):
        corpus = nerdiag.load(data)
        assert [document.text for document in corpus.documents] == [TEXTS[0], "", TEXTS[0]]
        assert corpus.names("annotator") == ["kim", "lee"]
        assert len(list(corpus.annotations())) == 6


def test_a_dataset_dict_and_its_saved_folder_give_splits(tmp_path):
    datasets = pytest.importorskip("datasets")
    splits = datasets.DatasetDict(train=dataset(), test=dataset().select([1]))
    splits.save_to_disk(tmp_path / "both", num_shards={"train": 2})
    dataset().save_to_disk(tmp_path / "one")
    datasets.load_from_disk(tmp_path / "one").map(lambda row: {"length": len(row["tokens"])})
    for data in (splits, dict(splits), tmp_path / "both"):
        corpus = nerdiag.load(data)
        assert len(corpus.layers) == 1
        assert sorted(document.meta["split"] for document in corpus.documents) == ["test"] + ["train"] * 3
        assert [notice for notice in corpus.notices if notice.level != "info"] == []
    assert found(nerdiag.load(tmp_path / "one")) == FOUND


def test_tags_count_a_docs_whitespace_tokens():
    doc = pytest.importorskip("spacy").blank("en")("in  Oslo")
    doc.ents = []
    assert found(nerdiag.load({"model": [["O", "O", "B-LOC"]], "gold": [doc]})) == [(0, "Oslo", "LOC")]


def test_class_labels_inside_spans_get_their_names():
    datasets = pytest.importorskip("datasets")
    number = datasets.Value("int32")
    spans = [{"start": number, "end": number, "label": datasets.ClassLabel(names=["PER"])}]
    rows = [{"text": "Kim left", "spans": [{"start": 0, "end": 3, "label": 0}]}]
    features = datasets.Features({"text": datasets.Value("string"), "spans": spans})
    assert found(nerdiag.load(datasets.Dataset.from_list(rows, features))) == [(0, "Kim", "PER")]


def test_a_field_is_chosen_by_name_and_must_exist():
    frame = pd.DataFrame({"tokens": TOKENS, "tags": OTHER, "gold": TAGS})
    assert found(nerdiag.load(frame, label_field="gold")) == FOUND
    with pytest.raises(InputError, match="no field 'god'"):
        nerdiag.load(frame, label_field="god")


def test_span_groups_are_layers():
    given = docs()
    for doc in given:
        doc.spans["kim"], doc.spans["lee"] = list(doc.ents), [doc.char_span(0, len(doc[0]), "X")]
        doc.user_data["model"] = object()
    assert set(nerdiag.load(given).names()) == {"data", "kim", "lee"}
    assert found(nerdiag.load({"kim": [doc.spans["kim"] for doc in given]})) == FOUND


def test_the_callers_objects_are_unchanged():
    data = {"kim": [{**row, "meta": {"topic": ["news"]}} for row in NATIVE], "lee": ROWS, "ann": TAGS}
    before = copy.deepcopy(data)
    nerdiag.load(data, map={"PER": "PERSON"}).documents[0].meta["topic"].clear()
    assert data == before


def test_lists_import_no_other_library():
    code = "import nerdiag, sys; nerdiag.load([['B-X']]); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pandas", "spacy", "datasets"}.isdisjoint(imported)


tag = st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])


@settings(max_examples=40, deadline=None)
@given(st.lists(st.lists(st.tuples(tag, tag), max_size=6), min_size=1, max_size=6))
def test_tag_lists_give_the_spans_that_seqeval_finds(sentences):
    get_entities = pytest.importorskip("seqeval.metrics.sequence_labeling").get_entities
    layers = {name: [[pair[side] for pair in row] for row in sentences] for side, name in enumerate("ab")}
    corpus = nerdiag.load(layers)
    assert len(corpus.documents) == len(sentences)
    for doc, layer, work in corpus.annotations():
        # A placeholder and its space are nine characters.
        ours = [(span.label, span.start // 9, span.end // 9) for span in work.spans]
        assert ours == get_entities(layers["ab"[layer]][doc])
