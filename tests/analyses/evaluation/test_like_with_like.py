"""Predictions meet the gold that they were made for, with their relations running the same way."""

import json
from itertools import permutations

import pytest

import nerdiag
from tests.formats.clinical_samples import links_of
from tests.formats.readback import save
from tests.formats.test_same_work import ENDS, TEXT, dtd, medtator_relation


def f1(gold, predicted, task="ie"):
    result = nerdiag.evaluate(nerdiag.load_systems(gold, predicted, task=task), task=task, bootstrap=0)
    return result.systems["f1"].item()


def medtator_folders(tmp_path, roles):
    save(tmp_path, "ann/task.dtd", dtd(roles))
    return [save(tmp_path, f"{name}/d.xml", medtator_relation(roles)).parent for name in ("ann", "bo")]


def brat_folders(tmp_path):
    spans = "".join(f"T{at}\tX {a} {b}\t{TEXT[a:b]}\n" for at, (a, b) in enumerate(ENDS.values()))
    for name, ends in (("ann", "Who:T0 Where:T1"), ("bo", "Where:T1 Who:T0")):
        save(tmp_path, f"{name}/d.txt", TEXT)
        save(tmp_path, f"{name}/d.ann", f"{spans}R1\tWORKS {ends}")
    return [tmp_path / "ann", tmp_path / "bo"]


@pytest.mark.parametrize("size", [2, 3])
def test_the_same_medtator_relations_score_1(tmp_path, size):
    for gold, predicted in permutations(medtator_folders(tmp_path, list(ENDS)[:size])):
        assert f1(gold, predicted) == 1


def test_the_same_brat_relations_score_1_even_when_converted(tmp_path):
    for gold, predicted in permutations(brat_folders(tmp_path)):
        copy = predicted.with_suffix(".jsonl")
        nerdiag.save(nerdiag.load(predicted), copy)
        assert f1(gold, predicted) == f1(gold, copy) == 1
        together = nerdiag.load(gold, copy)
        assert links_of(together, 0) == links_of(together, 1)


def test_ends_that_swap_their_roles_score_0(tmp_path):
    ann, bo = brat_folders(tmp_path)
    save(bo, "d.ann", (bo / "d.ann").read_text().replace("Where:T1 Who:T0", "Where:T0 Who:T1"))
    assert f1(ann, bo) == f1(bo, ann) == 0


@pytest.mark.parametrize("size", [2, 3])
def test_a_dtd_wins_in_any_order_of_paths(tmp_path, size):
    right = [("WORKS", "Ada", "Acme"), ("WORKS", "Ada", "now")][: size - 1]
    for given in permutations(medtator_folders(tmp_path, list(ENDS)[:size])):
        corpus = nerdiag.load(*given)
        assert links_of(corpus, 0) == links_of(corpus, 1) == right


def test_a_brat_configuration_wins_in_any_order_of_paths(tmp_path):
    save(tmp_path, "bo/annotation.conf", "[entities]\nX\n[relations]\nWORKS\tWho:X, Where:<ANY>\n")
    for given in permutations(brat_folders(tmp_path)):
        corpus = nerdiag.load(*given)
        assert links_of(corpus, 0) == links_of(corpus, 1) == [("WORKS", "Ada", "Acme")]


def sentence(name):
    entities = [{"type": "PER", "start": 0, "end": 1}, {"type": "ORG", "start": 2, "end": 3}]
    relations = [{"type": "works", "head": 0, "tail": 1}]
    return {"tokens": [name, "joined", f"{name}corp"], "entities": entities, "relations": relations}


@pytest.mark.parametrize("task", ["ner", "ie"])
@pytest.mark.parametrize(
    ("predicted", "right"), [("Ada Bo", 1), ("Ada", 2 / 3), ("Ada Bo Cy", 6 / 7), ("Bo Ed Cy Di Ada Bo", 1)]
)
def test_only_the_predicted_splits_are_scored(tmp_path, task, predicted, right):
    splits = {"train": ["Bo", "Ed"], "dev": ["Cy", "Di"], "test": ["Ada", "Bo"]}
    gold = save(tmp_path, "gold.json", json.dumps({k: [*map(sentence, own)] for k, own in splits.items()}))
    model = save(tmp_path, "model.json", json.dumps([*map(sentence, predicted.split())]))
    assert f1(gold, model, task) == pytest.approx(right)


@pytest.mark.parametrize("kind", ["jsonl", "conll"])
def test_converting_lists_the_spans_that_have_no_place(tmp_path, kind):
    line = {"text": TEXT, "spans": [[0, 3, "X"], [90, 95, "X"]]}
    corpus = nerdiag.load(save(tmp_path, "model.jsonl", json.dumps(line)))
    losses = {loss.code: loss.message for loss in nerdiag.save(corpus, tmp_path / f"copy.{kind}", kind)}
    assert losses["lost-unplaced"].startswith("1 annotation with no place")
