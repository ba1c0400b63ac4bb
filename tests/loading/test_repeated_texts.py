"""A corpus may have one text under several names. That must not hide who the annotators are."""

import pytest

import nerdiag
from tests.loading.folders import write

PEOPLE = ["kim", "lee"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def corpus_with_repeats(pattern, repeats, documents=20):
    """The last `repeats` documents have the texts of the first, and are marked anew."""
    for person in PEOPLE:
        for number in range(documents):
            text = number % (documents - repeats)
            write(pattern.format(a=person, d=f"d{number}"), [f"t{text}"], f"{person}{number}")


@pytest.mark.parametrize("pattern", ["in/{a}/{d}.ann", "in/{d}/{a}.ann", "in/{d}_{a}.ann"])
@pytest.mark.parametrize("repeats", [1, 8])
def test_repeated_texts_are_documents_of_their_own(pattern, repeats):
    corpus_with_repeats(pattern, repeats)
    corpus = nerdiag.load("in")
    assert (corpus.names(), len(corpus.documents), len(corpus.spans)) == (PEOPLE, 20, 160)


def test_many_documents_of_which_most_have_no_copy_are_one_layer():
    for number in range(30):
        write(f"in/protocol_{number}.ann", [f"t{number % 24}"], f"kim{number}")
    corpus = nerdiag.load("in")
    assert (corpus.names(), len(corpus.documents)) == (["in"], 30)
    assert "one-layer" in [notice.code for notice in corpus.notices]


def test_where_nearly_half_repeat_it_asks_and_offers_the_team_first():
    corpus_with_repeats("in/{a}/{d}.ann", 9)
    (question,) = nerdiag.inspect("in").questions
    corpus = nerdiag.load("in", **question.choices[0].options)
    assert (corpus.names(), len(corpus.documents)) == (PEOPLE, 20)


def test_a_second_regular_part_of_the_paths_is_asked_about():
    for number in range(20):
        for batch in ("north", "south"):
            for person in PEOPLE if number < 10 else PEOPLE[:1]:
                write(f"in/{batch}/d{number}_{person}.ann", [f"t{number}"], person + batch)
    assert [question.code for question in nerdiag.inspect("in").questions] == ["layout"]
