"""A word that is typed among links or attributes, without opening the field first."""

import pytest

from nerdiag.corpus.link_edits import reversed_link
from tests.project.test_links import TEXT, WORKS, work
from tests.support import corpus_of
from tests.ui.adjudicate.test_values import clinic, decided


def keys(word):
    return [f"Shift+{letter}" if letter.isupper() else letter for letter in word]


@pytest.mark.parametrize("word", ["rare", "Absent", "Rare", "major", "poor"])
def test_among_attributes_it_is_a_value(judge, word):
    page = judge.start(clinic(), values=True)
    judge.press("J", *keys(word), "Return")
    assert not page.adjudication().ledger.rules
    assert decided(judge) == [("sure", word)]


@pytest.mark.parametrize("word", ["runs", "Runs", "partner"])
@pytest.mark.parametrize("moves", [[], ["Down", "Down", "Down"]], ids=["a link", "no link"])
def test_among_links_it_is_a_type(judge, word, moves):
    texts = [f"{TEXT} {n}" for n in range(3)]
    page = judge.start(corpus_of(texts, A=[work(WORKS)] * 3, B=[work(reversed_link(WORKS))] * 3))
    judge.press(*moves, *keys(word), "Return")
    assert not page.adjudication().ledger.decisions
    assert [link.label for link in page.links.pane.draft.links] == [word]
