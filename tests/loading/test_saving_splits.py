"""No export passes train and test off as one split."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import nerdiag
from nerdiag.api.adjudication import preview_gold, write_gold
from nerdiag.api.inputs import open_project
from nerdiag.api.merge import MergeOptions
from nerdiag.core.progress import silent
from nerdiag.loading.output import writable_formats
from tests.support import corpus_of, run

TEXTS = {"train": "Ada met Bob in Rome", "test": "Cy left Oslo at dawn"}
FORMATS = [one.name for one in writable_formats()]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nerdiag.save(with_splits(A=[[(0, 3, "PER")], [(0, 2, "PER")]]), "all.jsonl")


def with_splits(splits=TEXTS, **layers):
    corpus = corpus_of(list(TEXTS.values()), **layers)
    named = (replace(one, meta={"split": name}) for one, name in zip(corpus.documents, splits, strict=True))
    return replace(corpus, documents=tuple(named))


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("layers", [["kim"], ["kim", "lee"]])
def test_a_folder_reads_back_with_its_splits(to, layers):
    corpus = with_splits(**{name: [[(0, 3, "PER")], [(0, 2, "PER")]] for name in layers})
    losses = nerdiag.save(corpus, "out/", to)
    assert not [loss for loss in losses if "split" in loss.message]
    assert all({"train", "test"} & {*name.replace(".", "/").split("/")} for name in files("out"))
    back = nerdiag.load("out")
    assert {one.meta["split"]: one.text for one in back.documents} == TEXTS
    assert len(back.spans) == 2 * len(back.layers) == 2 * len(layers)


@pytest.mark.parametrize("command", ["convert", "merge"])
@pytest.mark.parametrize("target", ["out", "out.v2/", "made.v1"])
def test_each_way_to_name_a_folder(command, target):
    Path("made.v1").mkdir()
    nerdiag.save(with_splits(**{name: [[(0, 3, "PER")], []] for name in "AB"}), "two.jsonl")
    assert run(command, "two.jsonl", "--to", "prodigy", "-o", target).exit_code == 0
    assert files(target) == ["test.jsonl", "train.jsonl"]


@pytest.mark.parametrize(("to", "name"), [("spacy", "x.spacy"), ("huggingface", "x.jsonl"), ("csv", "x.csv")])
def test_one_file_that_would_hide_the_splits_must_be_asked_for(to, name):
    done = run("convert", "all.jsonl", "--to", to, "-o", name)
    assert (done.exit_code, Path(name).exists()) == (2, False)
    assert "x/" in done.stderr
    assert run("convert", "all.jsonl", "--to", to, "-o", name, "--join-splits").exit_code == 0
    assert len(nerdiag.load(name).documents) == 2


def test_a_slash_makes_a_folder_of_one_file_too():
    nerdiag.save(with_splits(["test"] * 2, A=[[], []]), "one/", "conll")
    nerdiag.save(corpus_of("Ada", A=[]), "none/", "conll")
    assert (files("one"), files("none")) == (["test.conll"], ["A.conll"])


def test_documents_without_a_split_join_none():
    nerdiag.save(with_splits([None, "test"], A=[[], []]), "out", "conll")
    assert files("out") == ["no-split.conll", "test.conll"]


def test_every_split_has_the_same_tag_columns():
    corpus = with_splits(A=[[(0, 3, "PER"), (0, 7, "ORG")], [(0, 2, "PER")]])
    nerdiag.save(corpus, "rows", "huggingface")
    nerdiag.save(corpus, "columns", "conll")
    assert json.loads(Path("rows/test.jsonl").read_text())["ner_tags_2"] == ["O"] * 5
    assert Path("columns/test.conll").read_text().startswith("Cy\tB-PER\tO\n")


def test_the_window_asks_for_a_folder():
    nerdiag.convert("all.jsonl", output="p.nerdiag")
    opened, options = open_project("p.nerdiag"), MergeOptions(to="spacy")
    assert preview_gold(opened, options, silent).suffix is None
    write_gold(opened, options, Path("gold"), False, False, silent)
    assert files("gold") == ["test.spacy", "train.spacy"]
