"""A word that is typed without opening the field first."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from nerdiag.corpus.link_edits import reversed_link
from tests.project.test_links import TEXT, WORKS, work
from tests.support import corpus_of
from tests.ui.adjudicate.test_values import clinic, decided
from tests.ui.driver import PLAIN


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


def type_at_pace(judge, word, pause_ms):
    """QTest's keys carry no time, as a keyboard's do. Qt offers each key as a shortcut first."""
    for number, letter in enumerate(word, 1):
        for kind in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            event = QKeyEvent(kind, ord(letter.upper()), PLAIN, letter)
            event.setTimestamp(number * pause_ms)
            QApplication.sendEvent(QApplication.focusWidget(), event)
        judge.settle()


@pytest.mark.parametrize(
    ("word", "pause_ms", "is_word"), [("for", 150, True), ("fr", 900, False), ("kr", 150, False)]
)
def test_enter_after_a_word_that_ends_in_r_makes_no_rule(judge, word, pause_ms, is_word):
    page = judge.start()
    judge.press("F", "F")
    type_at_pace(judge, word, pause_ms)
    judge.press("Return")
    assert bool(page.adjudication().ledger.rules) != is_word
    assert not is_word or page.site_view.entry.text() == word
