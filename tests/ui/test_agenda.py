"""Preparing and holding a guideline meeting on the Disagreements page, by clicks and keys."""

import re
import shutil
from functools import partial

import pytest
from PySide6.QtWidgets import QApplication

import nerdiag
from nerdiag.reports.privacy import Privacy
from nerdiag_resources import demo_folder
from tests.support import corpus_of
from tests.ui.test_attribute_disputes import team


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.nerdiag"


@pytest.fixture
def page(user):
    return user.use(nerdiag.load(demo_folder() / "annotators"), "disagreements")


def rows(tab):
    return [tab.questions.item(number).text() for number in range(tab.questions.count())]


def on_disk(path):
    return [(one.text, one.answer) for one in nerdiag.Project.open(path).agenda.items()]


def decided(user):
    return len(user.window.session.project.adjudication.ledger.decisions)


def test_the_page_opens_on_a_question_with_one_number_for_its_places(user, page, choose, path):
    pattern = page.result.ranked[0]
    places, words = len(pattern.sites), user.words()
    assert pattern.description in words and pattern.evidence in words and "Talk to A" in words
    assert f"{pattern.answers[pattern.majority].statement} Settles all {places} places." in words
    assert not [one.id for one in page.result.ranked if one.id in words]
    assert "(exact F1) would go from" not in words
    user.click("Details")
    assert "(exact F1) would go from" in user.words() and pattern.detail in user.words()
    user.click(f"Show the {places} places")
    assert len(page.sites.table.shown_rows()) == places
    user.click(user.window.header.back)
    user.press("R")
    dialog = QApplication.activeModalWidget()
    assert (dialog.answers.current, dialog.action.text()) == (pattern.majority, f"Apply to {places} places")
    choose(path)
    user.press("Return")
    assert decided(user) == places and on_disk(path) == [(pattern.description, "left out")]
    assert f"Of its {places} places, none is still open." in user.words()
    user.press("R", "X")
    assert decided(user) == places and len(rows(page.patterns)) == 3
    user.press("Ctrl+Z")
    assert decided(user) == 0 and on_disk(path) == [] and "Answer:" not in user.words()
    user.press("Ctrl+Shift+Z")
    user.click("Withdraw the answer")
    assert decided(user) == 0 and on_disk(path) == [(pattern.description, None)]


def test_the_first_change_asks_for_a_project_and_does_nothing_without_one(user, page, choose, path):
    user.click("Add to agenda")
    assert user.window.session.project is None and not page.desk.agenda.picked
    choose(path)
    user.click("Add to agenda")
    assert on_disk(path) == [(page.result.ranked[0].description, None)]


def test_questions_are_picked_ordered_reworded_and_saved_as_a_page(user, page, choose, path, tmp_path):
    first, _, third = rows(page.patterns)
    choose(path)
    user.press("A", "J", "J", "A")
    user.click_tab("Agenda (2)")
    user.press("J", "Ctrl+Up")
    assert rows(page.agenda) == [f"1. {third}", f"2. {first}"]
    user.press("E")
    user.type("Are towns places?")
    user.press("Return", "Shift+E")
    dialog = QApplication.activeModalWidget()
    user.press("Space")
    user.click_cell(dialog.rows, 7)
    user.click_cell(dialog.rows, 8)
    user.click("Show 5 examples")
    user.press("3", "R")
    user.type("ORG when they play.")
    user.press("Return")
    assert on_disk(path) == [("Are towns places?", "ORG when they play."), (first, None)]
    assert len(nerdiag.Project.open(path).agenda.items()[0].examples) == 5
    choose(tmp_path / "agenda.html")
    user.click("Save as a page…")
    user.click("Save…")
    saved = (tmp_path / "agenda.html").read_text(encoding="utf-8")
    assert re.search(r"1\. Are towns places\?.*ORG when they play\..*2\. ", saved, re.S)
    user.click("Take off the agenda")
    assert rows(page.agenda) == [f"1. {first}"]


def test_merged_questions_are_one_and_a_dismissed_one_can_be_restored(user, page, choose, path):
    first, second, third = rows(page.patterns)
    places = sum(len(pattern.sites) for pattern in page.result.ranked[:2])
    choose(path)
    user.press("M", "Space", "Return")
    assert rows(page.patterns) == [first, third] and second in user.words()
    assert f"Settles all {places} places." in user.words()
    user.press("J")
    user.click("not a guideline matter")
    user.click("Dismiss")
    assert rows(page.patterns) == [first]
    user.click("Dismissed (1)")
    assert rows(page.patterns) == [third]
    user.click("Restore")
    assert rows(page.patterns) == [first, third]


def test_a_rule_made_or_undone_on_adjudicate_shows_here(user, page, choose, path):
    choose(path)
    user.window.context.go("adjudicate", pattern=page.result.ranked[0].id)
    user.settle()
    user.press("R", "Return")
    user.visit("Disagreements")
    assert "Answer: In ORG spans, leave out" in user.words()
    user.press("Ctrl+Z")
    assert decided(user) == 0 and "Answer:" not in user.words()


def test_a_question_about_an_attribute_is_answered_here_too(user, choose, path):
    page = user.use(team(), "disagreements")
    user.click("Show the 12 places")
    assert len(page.attributes.table.shown_rows()) == 12
    user.click_tab("Questions")
    choose(path)
    user.press("R", "Return")
    assert decided(user) == 12 and on_disk(path)[0][1] == "“negated”"


def test_lapses_are_shown_as_one_persons_feedback(user):
    names = [f"{a}{b}n" for a in ("Ka", "Lo", "Mi", "Ru", "Te", "Vo") for b in "aeiouy"]
    everyone = [[(0, 4, "PER")]] * len(names)
    forgetful = [[] if number % 7 == 0 else spans for number, spans in enumerate(everyone)]
    corpus = corpus_of([f"{name} left" for name in names], kim=forgetful, lee=everyone, bo=everyone)
    page = user.use(corpus, "disagreements")
    user.click_tab("Feedback for one person (1)")
    assert "kim's feedback" in user.words() and len(page.lapses.places) == 6
    user.click_cell(page.lapses.places, 1)
    assert page.sites.isVisible() and page.sites.text.text == f"{names[7]} left"


def test_one_unanimous_span_is_singular(user):
    page = user.use(corpus_of("Ada left", A=[(0, 3, "PER")], B=[(0, 3, "PER")]), "disagreements")
    assert page.conclusion.text().endswith("1 is unanimous.")


def test_a_colleagues_copy_with_only_an_agenda_can_be_merged(user, page, choose, path, tmp_path):
    first, _, third = rows(page.patterns)
    choose(path)
    user.press("A")
    theirs = nerdiag.Project.open(shutil.copy(path, tmp_path / "theirs.nerdiag")).agenda
    theirs.add(theirs.questions()[2])
    choose(tmp_path / "theirs.nerdiag")
    page.desk.controller.launch("nerdiag_ui.project.merge_dialog", "merge_copy")
    user.settle()
    assert "New to you: 1 question." in user.words()
    user.click("Merge")
    user.click_tab("Agenda (2)")
    assert rows(page.agenda) == [f"1. {first}", f"2. {third}"]


def test_a_tie_has_no_majority_and_the_agenda_never_replaces_an_input(user, choose, path, tmp_path):
    spans = [
        f"d{n},{who},We met the Oak Trust {n},{start},20,ORG\n"
        for n in range(12)
        for who, start in (("kim", 7), ("lee", 11))
    ]
    (source := tmp_path / "spans.csv").write_text(
        table := "".join(["document,annotator,text,start,end,label\n", *spans])
    )
    user.open(source)
    user.visit("Disagreements")
    assert user.find("included") and user.find("left out")
    choose(path)
    user.press("A")
    user.click_tab("Agenda")
    user.click("Save as a page…")
    refused = []
    report = QApplication.activeModalWidget()._report()
    user.window.worker.run(
        "Writing", partial(report.write, (), Privacy(), source, "-o"), print, refused.append
    )
    user.settle()
    assert "input" in str(refused[0]) and source.read_text() == table


def test_the_headline_and_the_overview_follow_the_agenda(user, page, choose, path):
    def steps():
        return [step.sites.get("pattern") for step in user.visit("Overview").result.next_steps]

    first, *others = page.result.ranked
    assert first.id in steps()
    user.visit("Disagreements")
    choose(path)
    user.press("X")
    assert first.id not in steps()
    user.visit("Disagreements")
    assert f"of which {sum(len(one.sites) for one in others)} (" in page.conclusion.text()
    assert "2 questions for the guideline." in page.conclusion.text()
    user.press("Ctrl+Z")
    assert "3 questions for the guideline." in page.conclusion.text()
    user.press("R")
    user.press("Return")
    assert "3 questions for the guideline, 1 answered." in page.conclusion.text()
