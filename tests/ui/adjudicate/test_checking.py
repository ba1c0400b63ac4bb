"""Checking a random sample in the window."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nerdiag import Project
from nerdiag.corpus.edits import set_roles
from nerdiag.project.checks.sample import SIZES
from nerdiag.reports.content.gold_quality import in_words
from tests.ui.adjudicate.adjudicator import marked

CHECK = "Ctrl+Shift+K"


def towns(number):
    place, firm = ([f"[Ada PER] left [T{n} {label}]" for n in range(number)] for label in ("LOC", "ORG"))
    return marked(A=place, B=firm, C=place)


def foot(judge, words):
    for _ in range(600):
        if words in judge.page.checks.sentence.text():
            break
        QTest.qWait(50)
        judge.settle()
    return judge.page.checks.sentence.text()


def test_a_check_runs_by_keyboard_without_a_suggestion_and_its_figure_follows(judge, monkeypatch):
    monkeypatch.setitem(SIZES, "sites", 4)
    page = judge.start(towns(12))
    assert judge.find("Check 4 random sites") and "suggested" in " ".join(judge.options)
    judge.press(CHECK)
    assert len(judge.queue) == 4 and "suggested" not in " ".join(judge.options)
    assert page.site_view.options.current == -1
    judge.press("Return", "R", "Shift+A")
    assert not judge.dialog and foot(judge, "checked") == "0 of 4 random sites checked."
    judge.press("1", "2", "Down", "Return", "1")
    assert "The check is done" in judge.words()
    assert (
        foot(judge, "Gold is") == in_words(found := Project.open(judge.path).estimate()) and found.wrong == 1
    )
    judge.click(judge.find("Show the open sites"))
    judge.press("Return")
    assert foot(judge, "Gold is") == in_words(later := Project.open(judge.path).estimate()) and later != found
    judge.press("Ctrl+Shift+E")
    judge.dialog.open_sites.set_value("consensus")
    judge.dialog.open_sites.activated.emit(0)
    judge.settle()
    judge.click(judge.find("Copy"))
    assert f"an estimated {later.value:.1%} of all sites" in QApplication.clipboard().text()


def test_what_a_bulk_step_settled_is_checked_unseen_and_an_undo_ends_the_queue(judge):
    page = judge.start(towns(3))
    judge.press("Shift+A", "Return", CHECK)
    assert page.conclusion.text() == "0 of 3 settled" and "decided" not in " ".join(judge.options)
    assert "Settled in bulk" not in judge.words()
    judge.press("Ctrl+Z")
    assert page.conclusion.text() == "All 3 settled" and judge.find("Check 3 random sites")


def test_the_unanimous_sample_is_stored_and_enter_keeps_a_span(judge):
    page = judge.start(towns(3), sample=100)
    assert "sample" not in page.navigator.view
    judge.click(judge.find("Check 3 unanimous spans"))
    judge.press("Return", "0")
    assert "2 of 3 random unanimous spans checked." in foot(judge, "checked")
    assert len(Project.open(judge.path).unchecked_sites(of="unanimous")) == 1
    assert judge.gold() == ["Ada PER"] * 2 and not judge.find("Accept in bulk…").isEnabled()


def test_the_document_view_gives_away_nothing_about_a_site_of_the_check(judge):
    page = judge.start(towns(3))
    judge.press(CHECK, "Ctrl+D", "R")
    assert not judge.dialog
    judge.press("Ctrl+Return")
    assert "in the random check" in judge.dialog.summary.text() and not judge.dialog.action.isEnabled()
    judge.press("Esc", "Ctrl+Z", "Ctrl+D", "Shift+A", "Return", CHECK, "Ctrl+D", "Ctrl+G")
    assert len(page.adjudication().ledger.decisions) == 3
    assert [mark.span.label for mark, _ in page.site_view.excerpt.view.marks_in_view()] == ["PER"]


def test_gold_and_model_layers_are_hidden_at_a_site_of_the_check(judge):
    labels = {"A": "LOC", "B": "ORG", "old": "GPE", "tagger": "FAC"}
    corpus = marked(**{name: f"Ada left [Ulm {label}]" for name, label in labels.items()})
    page = judge.start(set_roles(corpus, {"old": "gold", "tagger": "model"}))

    def shown():
        return {mark.span.label for mark, _ in page.site_view.excerpt.view.marks_in_view()}

    assert shown() == set(labels.values())
    judge.press(CHECK)
    assert shown() == {"LOC", "ORG"}
    judge.press("Ctrl+D")
    assert shown() == {"LOC", "ORG"}


def test_a_rule_warns_that_it_outdates_a_check_which_is_then_not_gone_on_with(judge, monkeypatch):
    monkeypatch.setitem(SIZES, "sites", 2)
    page = judge.start(towns(6))
    judge.press(CHECK, "1")
    page.views.show({"status": "open"})
    if page.site_view.choices.is_checked:
        judge.press("J")
    judge.press("R")
    assert "puts the random check out of date" in judge.words()
    judge.press("Return")
    assert "a rule was made since" in foot(judge, "out of date")
    judge.click(judge.find("Check new sites"))
    assert foot(judge, "checked") == "0 of 2 random sites checked."
