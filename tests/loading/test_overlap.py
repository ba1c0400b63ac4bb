"""How much two files must have in common to be different people's work, on either side of each limit."""

import json
import random
from pathlib import Path

import pytest

import nerdiag
from tests.loading.folders import team, write

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()


def letters(seed, size):
    return "".join(random.Random(seed).choices("abcdefghijklmnopqrstuvwxyz", k=size))


def layers_of(kim, lee):
    for name, texts in {"kim": kim, "lee": lee}.items():
        with Path(f"in/{name}.jsonl").open("w") as file:
            file.writelines(json.dumps({"text": text, "spans": []}) + "\n" for text in texts)
    return len(nerdiag.inspect("in").analysis.layers)


@pytest.mark.parametrize(
    ("shared", "each", "own", "layers"),
    [
        # 400 letters in common,
        (5, 80, 5_000, 2),
        (5, 79, 5_000, 1),
        # in documents of 60 letters or more,
        (10, 60, 5_000, 2),
        (10, 59, 5_000, 1),
        # that are 4% of the smaller file.
        (10, 100, 23_900, 2),
        (10, 100, 24_100, 1),
    ],
)
def test_files_overlap_by_their_shared_documents(shared, each, own, layers):
    common = [letters(number, each) for number in range(shared)]
    assert layers_of([*common, letters("kim", own)], [*common, letters("lee", own)]) == layers


@pytest.mark.parametrize(("size", "step", "layers"), [(100, 4, 2), (100, 3, 1), (999, 5, 2), (1000, 5, 1)])
def test_short_texts_overlap_if_three_quarters_are_alike(size, step, layers):
    text = letters(0, size)
    edited = "".join("7" if index % step == 0 else letter for index, letter in enumerate(text))
    assert layers_of([text], [edited]) == layers


@pytest.mark.parametrize(
    ("files", "twice", "is_one"), [(5, 1, True), (4, 1, False), (19, 2, False), (20, 4, True), (20, 5, False)]
)
def test_under_half_of_one_persons_many_files_may_share_a_text(files, twice, is_one):
    for number in range(files):
        write(f"in/{letters(number, 5)}.ann", [f"d{number % (files - twice)}"], str(number))
    found = nerdiag.inspect("in")
    assert (len(found.analysis.layers) == 1) == is_one
    assert is_one or {"one_annotator": True} in [choice.options for choice in found.questions[0].choices]


@pytest.mark.parametrize(("shared", "codes"), [(5, []), (6, ["layout"])])
def test_different_documents_may_share_five_sentences(shared, codes):
    common = [f"s{number}" for number in range(shared)]
    for name, own in {"x": ["x"], "y": ["y"]}.items():
        team(f"in/{name}_{{a}}.conll", docs=[*common, *own])
    assert [question.code for question in nerdiag.inspect("in").questions] == codes


@pytest.mark.parametrize(("twice", "is_offered"), [(2, True), (3, False)])
def test_a_layout_is_offered_if_few_of_its_files_repeat_a_text(twice, is_offered):
    docs = [f"d{number}" for number in range(10)]
    team("in/a/{a}/{d}.ann", docs=docs)
    team("in/b/{a}/{d}.ann", docs=docs, version="b")
    team("in/a/{a}/again{d}.ann", ["kim"], docs[:twice], version="2")
    layouts = [choice.options.get("layout") for choice in nerdiag.inspect("in").questions[0].choices]
    assert ("a/{annotator}/{document}.ann" in layouts) == is_offered
