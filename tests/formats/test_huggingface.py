import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import load
from nerdiag.core.errors import InputError
from tests.formats.exports import (
    awkward_corpora,
    codes,
    contents,
    fewer_examples,
    only,
    opened,
    reopened,
    written,
)
from tests.formats.mutation import damaged_bytes, opens_or_explains
from tests.support import corpus_of

WORDS, NAMES = ["Ada", "left", "Oslo"], ["O", "B-LOC", "B-PER"]
NUMBERED = [{"id": "0", "tokens": WORDS, "ner_tags": [2, 0, 1]}]
RIGHT = [("Ada", "PER"), ("Oslo", "LOC")]
CARD = """---
dataset_info:
  features:
  - name: pos_tags
    sequence:
      class_label:
        names:
          '0': NN
  - name: ner_tags
    sequence:
      class_label:
        names:
          '0': O
          '1': B-LOC
          '2': 'B-PER'
  - name: id
---
"""


@pytest.fixture(scope="module")
def datasets():
    return pytest.importorskip("datasets")


@pytest.mark.parametrize("tags", [["B-PER", "O", "B-LOC"], ["PER", "O", "LOC"], ["S-PER", "O", "S-LOC"]])
def test_string_tags(tmp_path, tags):
    assert only(opened(tmp_path, "a.jsonl", [{"words": WORDS, "labels": tags}])) == RIGHT


def test_numbered_tags_are_never_guessed(tmp_path):
    with pytest.raises(InputError, match="--tag-names"):
        opened(tmp_path, "a.jsonl", NUMBERED)
    assert only(opened(tmp_path, "a.jsonl", NUMBERED, tag_names=tuple(NAMES))) == RIGHT


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dataset_info.json", json.dumps({"features": {"ner_tags": {"feature": {"names": NAMES}}}})),
        ("README.md", CARD),
        ("label.json", '{"B-PER": 2, "O": 0, "B-LOC": 1}'),
    ],
)
def test_names_beside_the_data(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert only(opened(tmp_path, "a.jsonl", NUMBERED)) == RIGHT


def test_unlabelled_tokens_and_unequal_lists(tmp_path):
    rows = [{"tokens": WORDS, "ner_tags": [2, 0, -100]}, {"tokens": WORDS, "ner_tags": [2]}]
    corpus = opened(tmp_path, "a.jsonl", rows, tag_names=tuple(NAMES))
    assert corpus.annotation(0, 0).covered == [(0, 8)]
    assert [notice.line for notice in corpus.notices if "3 tokens but 1 tag" in notice.message] == [2]


def test_parquet_from_the_library_names_its_tags(tmp_path, datasets):
    table = datasets.Dataset.from_list(NUMBERED)
    table.cast_column("ner_tags", datasets.Sequence(datasets.ClassLabel(names=NAMES))).to_parquet(
        tmp_path / "a.parquet"
    )
    assert only(load(tmp_path / "a.parquet")) == RIGHT
    for content in damaged_bytes((tmp_path / "a.parquet").read_bytes(), 60):
        opens_or_explains(tmp_path, "b.parquet", content, "huggingface")


def test_output_loads_in_the_library(tmp_path, datasets):
    corpus = corpus_of(["Ada left. Bo too.", "Ulm Bank"], A=[[(0, 3, "PER")], [(0, 8, "ORG"), (0, 3, "LOC")]])
    (tmp_path / "a.jsonl").write_bytes(written(corpus, "huggingface").files[""])
    table = datasets.Dataset.from_json(str(tmp_path / "a.jsonl"), cache_dir=str(tmp_path))
    assert table[0]["tokens"] == ["Ada", "left", "."]
    assert (table[2]["ner_tags"], table[2]["ner_tags_2"]) == (["B-ORG", "I-ORG"], ["B-LOC", "O"])
    assert codes(written(corpus, "huggingface", flat=True).losses) == {"overlap-dropped", "lost-whitespace"}


@fewer_examples
@given(awkward_corpora(layers=1, trimmed=True), st.sampled_from(["iob2", "bioes", "bilou"]))
def test_round_trip_keeps_all_but_whitespace(tmp_path, corpus, scheme):
    def without_spaces(corpus):
        def solid(text):
            return "".join(text.split())

        return {
            key: (
                solid(text),
                [(len(solid(text[: s.start])), solid(s.text_in(text)), s.label) for s in spans],
            )
            for key, (text, spans, _) in contents(corpus, names=False).items()
        }

    assert without_spaces(reopened(tmp_path, corpus, "huggingface", scheme=scheme)) == without_spaces(corpus)
