"""Changing rows of tags."""

import random
from itertools import pairwise

import pytest

from nerdiag.corpus.tag_rows import encode
from nerdiag.formats.common.tag_edits import TagStyle, retagged
from nerdiag.formats.common.tags import TagColumn, decode


def edited(row, wanted, rest="", **options):
    style = TagStyle.of(TagColumn.of([row.split(), rest.split()]), **options)
    return retagged(row.split(), wanted, style)


@pytest.mark.parametrize(
    ("row", "rest", "wanted", "expected"),
    [
        ("B-PER I-PER O I-LOC", "", [(0, 2, "ORG"), (3, 4, "LOC")], "B-ORG I-ORG O I-LOC"),
        ("B-PER O I-LOC", "", [(0, 1, "PER"), (2, 3, "ORG")], "B-PER O I-ORG"),
        ("B-PER I-LOC", "", [(0, 1, "LOC"), (1, 2, "LOC")], "B-LOC B-LOC"),
        ("I-PER I-LOC", "I-X B-X", [(0, 1, "LOC"), (1, 2, "LOC")], "I-LOC B-LOC"),
        ("I-PER B-PER", "", [(1, 2, "PER")], "O I-PER"),
        ("U-PER O O", "", [(0, 3, "PER")], "B-PER I-PER L-PER"),
        ("S-PER O O", "B-X M-X E-X", [(0, 3, "PER")], "B-PER M-PER E-PER"),
        ("PER-B PER-I O", "", [(0, 1, "PER"), (1, 3, "LOC")], "PER-B LOC-B LOC-I"),
        ("b-per o o", "", [(1, 3, "loc")], "o b-loc i-loc"),
        ("B_PER 0 0", "", [(1, 3, "LOC")], "0 B_LOC I_LOC"),
        ("PER PER O", "", [(1, 3, "LOC")], "O LOC LOC"),
        ("B I O", "", [(1, 3, "ENTITY")], "O B I"),
        ("B-PER ? oops", "B-X", [], "O ? oops"),
    ],
)
def test_tags_keep_the_style_of_their_file(row, rest, wanted, expected):
    assert edited(row, wanted, rest).tags == expected.split()


def test_an_io_row_says_that_it_needed_a_b():
    result = edited("I-PER I-LOC", [(0, 1, "LOC"), (1, 2, "LOC")])
    assert (result.tags, result.parted) == (["I-LOC", "B-LOC"], 1)


def test_the_span_that_was_there_wins_an_overlap():
    result = edited("O B-PER O", [(0, 2, "ORG"), (1, 2, "PER"), (2, 4, "LOC"), (2, 3, "")])
    assert result.tags == ["O", "B-PER", "O"]
    assert sorted(result.left_out) == [(0, 2, "ORG"), (2, 3, ""), (2, 4, "LOC")]


def test_a_discarded_span_stays_under_its_new_name():
    style = TagStyle(repair="discard")
    assert retagged(["B-A", "O", "I-A"], [(0, 1, "Z")], style, {"A": "Z"}).tags == ["B-Z", "O", "I-Z"]


def random_spans(chance, length):
    edges = sorted({0, length, *(chance.randrange(length) for _ in range(4))})
    pairs = pairwise(edges)
    return [(first, stop, chance.choice(["PER", "LOC"])) for first, stop in pairs if chance.random() < 0.6]


@pytest.mark.parametrize("repair", ["conlleval", "discard"])
@pytest.mark.parametrize("scheme", ["io", "iob1", "iob2", "bioes"])
def test_any_row_decodes_to_the_wanted_spans(scheme, repair):
    chance, style = random.Random(1), TagStyle(scheme, repair)
    cells = ["O", "O", "?", *(f"{letter}-{label}" for letter in "BIIES" for label in ("PER", "LOC"))]
    for _ in range(300):
        row = chance.choices(cells, k=8)
        given = decode(TagColumn.of([row]), scheme, repair).spans
        assert retagged(row, given, style).tags == row
        kept = [(a, b, chance.choice([label, "PER"])) for a, b, label in given if chance.random() < 0.7]
        new = [one for one in random_spans(chance, 8) if all(one[1] <= a or b <= one[0] for a, b, _ in kept)]
        result = retagged(row, kept + new, style)
        assert not result.left_out
        assert decode(TagColumn.of([result.tags]), scheme, repair).spans == sorted(kept + new)


@pytest.mark.parametrize("scheme", ["iob1", "iob2", "bioes"])
def test_a_valid_row_stays_valid(scheme):
    chance = random.Random(2)
    for _ in range(300):
        given, wanted = random_spans(chance, 8), random_spans(chance, 8)
        assert retagged(encode(given, 8, scheme), wanted, TagStyle(scheme)).tags == encode(wanted, 8, scheme)
