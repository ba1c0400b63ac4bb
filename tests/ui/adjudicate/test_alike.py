from PySide6.QtCore import QPoint

from nerdiag.project import actions
from nerdiag_ui.pages.adjudicate import decider
from tests.ui.adjudicate.adjudicator import listed, marked


def jordans():
    lines = ["in {} today", "to {} and back", "Air {} shoes", "from {} with love"]
    ann, bob = ([line.format(f"[Jordan {label}]") for line in lines] for label in ("LOC", "PER"))
    return marked(Ann=[*ann, "[Ulm LOC] fell"], Bob=[*bob, "Ulm fell"])


def highlight(judge, words):
    options = judge.page.site_view.options
    options.select(next(number for number, option in enumerate(judge.options) if words in option))


def test_the_others_are_shown_and_one_key_settles_them_as_one_step(judge):
    page = judge.start(jordans())
    alike = page.site_view.alike
    assert alike.isVisible() and alike.title.text() == "The same dispute in 3 more places"
    assert listed(alike.rows) == ["✓ to Jordan and back", "✓ Air Jordan shoes", "✓ from Jordan with love"]
    highlight(judge, "PER")
    judge.press("Shift+Return")
    assert judge.gold() == ["Jordan PER"] * 4
    assert page.told.text() == "Decided “Jordan” PER, here and in 3 more places. Ctrl+Z undoes it."
    assert (judge.in_view, alike.isVisible(), page.conclusion.text()) == ("Ulm", False, "4 of 5 settled")
    judge.press("Ctrl+Z")
    assert (judge.gold(), page.navigator.cursor.position, len(alike.rows)) == ([], 0, 3)
    judge.press("Ctrl+Shift+Z")
    assert (judge.gold(), judge.in_view) == (["Jordan PER"] * 4, "Ulm")


def test_enter_and_the_digits_settle_one_site_also_from_the_list(judge):
    page = judge.start(jordans())
    judge.press("1", "Tab", "Return")
    assert page.conclusion.text() == "2 of 5 settled" and page.site_view.options.hasFocus()
    assert page.site_view.alike.settle.text() == "Shift+Enter  settles 1 too"


def test_a_place_that_is_unticked_by_key_stays_open_and_unticked(judge):
    page = judge.start(jordans())
    alike = page.site_view.alike
    highlight(judge, "LOC")
    judge.press("Tab", "Down", "Space")
    assert alike.settle.text() == "Shift+Enter  settles 2 too"
    judge.press("Shift+Return")
    assert judge.gold() == ["Jordan LOC"] * 3 and page.site_view.choices.text == "Air Jordan shoes"
    judge.press("Ctrl+Z")
    assert alike.ticked == [1, 3]
    judge.press("Tab", "Ctrl+A")
    assert alike.ticked == [1, 2, 3]
    judge.press("Ctrl+A", "Esc")
    assert alike.ticked == [] and page.site_view.options.hasFocus()
    judge.press("Shift+Return")
    assert len(judge.gold()) == 1


def test_the_mouse_unticks_and_settles(judge):
    alike = judge.start(jordans()).site_view.alike
    judge.click(alike.rows.viewport(), QPoint(16, 10))
    judge.click(alike.settle)
    assert judge.page.adjudication().open_sites.tolist() == [1, 4]


def test_a_flagged_place_starts_unticked_and_a_deferred_one_is_not_listed(judge):
    page = judge.start(jordans())
    judge.press("J", "F", "J", "D")
    page.navigator.go_to(0)
    assert listed(page.site_view.alike.rows) == ["to Jordan and back ⚑", "✓ from Jordan with love"]


def test_an_edited_answer_says_where_it_did_not_fit(judge):
    texts = ["the {} rose", "the {} fell", "a {} fell"]
    page = judge.start(
        marked(Ann=[t.format("[Bank ORG]") for t in texts], Bob=[t.format("Bank") for t in texts])
    )
    highlight(judge, "ORG")
    judge.press("Shift+Left", "Shift+Return")
    assert judge.gold() == ["the Bank ORG"] * 2
    assert "here and in 1 more place. Left open, since it does not fit there: 1 ticked" in page.told.text()


def test_shift_held_at_the_end_of_a_typed_label_settles_nothing(judge):
    page = judge.start(jordans())
    judge.press("L", "Shift+P", "Shift+Return")
    assert page.site_view.draft and not page.adjudication().ledger.decisions


def test_many_places_are_saved_off_the_ui_thread(judge, monkeypatch):
    monkeypatch.setattr(decider, "_ALIKE_AT_ONCE", 1)
    page = judge.start(jordans())
    judge.press("Shift+Return")
    assert (judge.in_view, page.conclusion.text()) == ("Ulm", "4 of 5 settled")
    assert "3 more places" in actions.undo(page.adjudication()).summary
