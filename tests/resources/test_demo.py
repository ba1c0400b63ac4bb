import json
import tomllib
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import pytest

from nerdiag_resources import demo_folder, icon_path

LAYERS = {
    "A": ("annotators", "annotator"),
    "B": ("annotators", "annotator"),
    "C": ("annotators", "annotator"),
    "baseline": ("models", "model"),
    "improved": ("models", "model"),
    "gold": ("reference", "gold"),
}


def records(name):
    path = demo_folder() / LAYERS[name][0] / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def fragments(span):
    return tuple(map(tuple, span.get("fragments", [(span["start"], span["end"])])))


def mentions(name):
    return {(row["id"], fragments(span), span["label"]) for row in records(name) for span in row["spans"]}


def nested(spans):
    return {
        (doc, inner, label)
        for doc, inner, label in spans
        for other, outer, _ in spans
        if doc == other and inner != outer and len(outer) == 1
        if outer[0][0] <= inner[0][0] and inner[-1][1] <= outer[0][1]
    }


def discontinuous(spans):
    return {span for span in spans if len(span[1]) > 1}


def exact_f1(pairs):
    matches = total = 0
    for pair in pairs:
        shared = set.intersection(*({row["id"] for row in records(name)} for name in pair))
        first, second = ({span for span in mentions(name) if span[0] in shared} for name in pair)
        matches += len(first & second)
        total += len(first) + len(second)
    return 2 * matches / total


@pytest.mark.parametrize("name", LAYERS)
def test_every_span_quotes_its_slice_of_the_shared_text(name):
    texts = {row["id"]: row["text"] for row in records("gold")}
    for row in records(name):
        assert row["text"] == texts[row["id"]]
        for span in row["spans"]:
            parts = fragments(span)
            assert span["text"] == " ".join(row["text"][start:end] for start, end in parts)
            assert span["text"] == span["text"].strip() != ""
            assert (span["start"], span["end"]) == (parts[0][0], parts[-1][1])


@pytest.mark.parametrize("name", LAYERS)
def test_every_line_names_its_layer_and_its_origin(name):
    for row in records(name):
        assert (row["annotator"], row["role"]) == (name, LAYERS[name][1])
        assert row["meta"] == {"source": "synthetic", "labels": "model-labelled"}


@pytest.mark.parametrize("name", LAYERS)
def test_labels_are_those_of_the_schema(name):
    schema = tomllib.loads((demo_folder() / "schema.toml").read_text(encoding="utf-8"))
    assert {label for _, _, label in mentions(name)} == set(schema["labels"])


def test_only_c_leaves_documents_uncovered():
    assert {name: len(records(name)) for name in LAYERS} == dict.fromkeys(LAYERS, 30) | {"C": 28}


@pytest.mark.parametrize("structure", [nested, discontinuous])
def test_structured_spans_are_both_agreed_and_disputed(structure):
    shared = {row["id"] for row in records("C")}
    votes = Counter(span for name in "ABC" for span in structure(mentions(name)) if span[0] in shared)
    assert 3 in votes.values()
    assert min(votes.values()) < 3


def test_annotators_agree_on_most_spans():
    assert 0.75 <= exact_f1(combinations("ABC", 2)) <= 0.82


def test_models_have_scores_and_improved_beats_baseline():
    for name in ("baseline", "improved"):
        assert all(0 < span["score"] <= 1 for row in records(name) for span in row["spans"])
    assert exact_f1([("gold", "baseline")]) < exact_f1([("gold", "improved")]) < 1


def test_icon_is_a_square_svg():
    root = ElementTree.parse(icon_path()).getroot()
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert root.attrib["width"] == root.attrib["height"]
