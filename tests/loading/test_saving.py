import json

import pytest
from hypothesis import given

from nerdiag import OutputError, load, save
from nerdiag.loading.output import writable_formats
from tests.support import corpora, corpus_of, run, spans_of


def everything(corpus):
    return {
        (corpus.documents[doc].id, corpus.layers[layer].name): (list(work.spans), work.covered)
        for doc, layer, work in corpus.annotations()
    }


@given(corpus=corpora(ranges=True, gaps=False))
def test_native_round_trip(tmp_path_factory, corpus):
    path = tmp_path_factory.mktemp("native") / "all.jsonl"
    assert save(corpus, path) == []
    assert everything(load(path)) == everything(corpus)


def test_native_keeps_every_optional_key(tmp_path):
    ada = {"start": 0, "end": 3, "label": "PER", "text": "Ada"}
    details = {"id": "T1", "score": 0.5, "attributes": {"note": "?"}, "regions": [{"box": [0, 0, 2, 2]}]}
    value = {
        **{"id": "d", "annotator": "m", "role": "model", "text": "Ada left", "spans": [ada | details]},
        "links": [{"kind": "relation", "label": "R", "arguments": [{"role": "head", **ada}]}],
        **{"covered": [[0, 3]], "tokens": [[0, 3], [4, 8]], "sentences": [[0, 8]], "meta": {"split": "dev"}},
        "annotation_meta": {"tags": ["B-PER O"]},
    }
    (tmp_path / "in.jsonl").write_text(json.dumps(value))
    assert run("convert", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "--to", "jsonl").exit_code == 0
    assert json.loads((tmp_path / "out.jsonl").read_text()) == value


@pytest.mark.parametrize("name", [candidate.name for candidate in writable_formats()])
def test_several_layers_come_back_from_every_format(tmp_path, name):
    if name == "spacy":
        pytest.importorskip("spacy")
    corpus = corpus_of(
        ["Ada left", "Ulm froze"], ann=[[(0, 3, "PER")], [(0, 3, "LOC")]], bob=[[], [(0, 3, "ORG")]]
    )
    target = tmp_path / ("out.csv" if name == "csv" else "out")
    save(corpus, target, name)
    again = load(target)
    assert [spans_of(again, layer, doc) for layer in ("ann", "bob") for doc in (0, 1)] == [
        spans_of(corpus, layer, doc) for layer in ("ann", "bob") for doc in (0, 1)
    ]


def test_an_input_is_never_replaced(tmp_path):
    save(corpus_of("Ada left", A=[]), tmp_path / "a.jsonl")
    with pytest.raises(OutputError, match="one of the inputs"):
        save(load(tmp_path / "a.jsonl"), tmp_path / "a.jsonl")


def test_convert_takes_flags_and_lists_losses(tmp_path):
    save(corpus_of("Ulm Bank", A=[(0, 8, "ORG"), (0, 3, "LOC")]), source := tmp_path / "a.jsonl")
    flags = "--to", "conll", "--scheme", "bioes", "--flat", "--map", "ORG=CO", "--json"
    result = run("convert", source, "-o", tmp_path / "a.txt", *flags)
    assert "E-CO" in (tmp_path / "a.txt").read_text()
    assert any(notice["level"] != "info" for notice in json.loads(result.stdout)["notices"])
    assert run("convert", source, "-o", tmp_path / "a.nerdiag", "--to", "project").exit_code == 0
    assert run("convert", tmp_path / "a.nerdiag", "-o", tmp_path / "b.jsonl").exit_code == 0
    assert load(tmp_path / "b.jsonl").span_texts == ["Ulm", "Ulm Bank"]
