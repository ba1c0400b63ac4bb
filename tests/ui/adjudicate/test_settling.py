from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from nerdiag import Project
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.corpus.span import Span
from nerdiag.loading.output import save
from nerdiag.project.actions import decide
from nerdiag.project.project import ProjectFile
from nerdiag_ui.window.main_window import Window
from tests.newsroom import articles, sloppy
from tests.project.disk import disk_with
from tests.support import corpus_of
from tests.ui.adjudicate.adjudicator import marked, three_sites
from tests.ui.driver import PLAIN, Driver


def test_one_key_settles_a_site_on_disk_and_moves_on(judge):
    page = judge.start()
    assert [option.split(" suggested")[0] for option in judge.options] == [
        "1 Oslo Bank ORG",
        "2 the Oslo Bank ORG Ann",
        "0 no entity",
    ]
    judge.press("2")
    assert (judge.in_view, page.conclusion.text()) == ("Ulm", "1 of 3 settled")
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank ORG"]
    judge.press("7")
    assert (judge.in_view, page.told.text()) == ("Ulm", "⚠ There is no version 7 here.")
    judge.press("Down", "Return", "0")
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank ORG", "Ulm ORG"]
    assert "Every site is settled" in judge.words()


def test_keys_typed_while_the_project_is_created_wait_for_it(judge):
    judge.start()
    judge.rush("2", "L", "D", "Return", "Return", "1")
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank ORG", "Ulm DATE", "May DATE"]


def test_a_held_key_or_one_too_many_settles_nothing(judge):
    judge.start()
    judge.press("1")
    for key, text in ((Qt.Key.Key_1, "1"), (Qt.Key.Key_2, "2"), (Qt.Key.Key_Return, "\r")):
        held = QKeyEvent(QEvent.Type.KeyPress, key, PLAIN, text, autorep=True)
        QApplication.sendEvent(QApplication.focusWidget(), held)
    assert judge.in_view == "Ulm"
    judge.rush("1", "1", "0")
    assert judge.gold()[-1] == "May DATE"


def test_the_project_is_offered_beside_the_inputs_and_declining_decides_nothing(user, tmp_path, monkeypatch):
    save(three_sites(), tmp_path / "round.jsonl")
    (tmp_path / "round.nerdiag").write_text("taken")
    offered = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: (offered.append(asked[2]) or "", ""))
    user.open(tmp_path / "round.jsonl")
    user.visit("Adjudicate")
    page = user.press("1")
    assert list(map(Path, offered)) == [tmp_path / "round-2.nerdiag"]
    assert (page.conclusion.text(), user.window.session.project) == ("0 of 3 settled", None)


def test_an_existing_file_is_not_replaced_and_the_waiting_keys_are_dropped(judge):
    judge.path.write_text("days of work")
    page = judge.start()
    judge.rush("1", "2")
    assert "already exists" in judge.window.banner.message.text()
    assert (judge.path.read_text(), page.conclusion.text()) == ("days of work", "0 of 3 settled")


def test_after_a_failed_write_the_screen_stays_and_later_keys_do_not_land_on_it(judge):
    page = judge.start()
    judge.press("1")
    with disk_with("query_only = 1"):
        judge.press("2")
    assert "Cannot write" in judge.window.banner.message.text()
    judge.press("0")
    assert (judge.in_view, page.conclusion.text()) == ("Ulm", "1 of 3 settled")
    judge.press("Esc", "2")
    assert judge.gold()[-1] == "Ulm ORG"


def test_a_change_by_another_window_is_shown_and_not_overwritten(judge):

    page = judge.start()
    judge.press("1")
    with ProjectFile.open(judge.path) as other:
        other.commit(decide(other.adjudication, other.adjudication.inputs.site_place(1), ()))
    judge.press("2")
    assert "Another window" in judge.window.banner.message.text()
    assert (judge.in_view, page.conclusion.text()) == ("Ulm", "2 of 3 settled")
    assert judge.options[-1] == "0 no entity decided"


def test_undo_returns_to_the_site_and_redo_moves_on(judge):
    judge.start()
    judge.press("Ctrl+Z", "2", "2", "Ctrl+Z", "Ctrl+Z")
    assert (judge.in_view, judge.gold()) == ("the Oslo Bank", ["Ada Berg PER"])
    judge.press("Ctrl+Shift+Z")
    assert (judge.in_view, judge.gold()) == ("Ulm", ["Ada Berg PER", "the Oslo Bank ORG"])


def test_a_restart_resumes_the_view_the_site_and_the_undo(judge):
    judge.start()
    judge.press("2")
    judge.pick("Label", "ORG")
    judge.press("K", "B")
    judge.window.close()
    window = Window()
    window.show()
    again = Driver(window)
    again.settle()
    page = again.click("work.nerdiag")
    assert page.navigator.view == {"label": "ORG"} and page.site_view.blind
    assert (page.navigator.cursor.position, page.conclusion.text()) == (0, "1 of 2 settled")
    again.press("Ctrl+Z")
    window.close()
    window.deleteLater()
    assert judge.gold() == ["Ada Berg PER"]


def test_flag_note_defer_and_reopen(judge):
    page = judge.start()
    judge.press("F", "N")
    judge.type("ask 1 <b>Jo</b>")
    judge.press("Return")
    assert "Note: ask 1 <b>Jo</b>" in judge.words() and "⚑" in judge.queue[0]
    judge.press("D", "1", "0")
    assert page.conclusion.text() == "2 of 3 settled, 1 deferred"
    judge.click("Show the deferred sites")
    assert judge.in_view == "the Oslo Bank" and len(judge.queue) == 1
    judge.pick("Status", "Settled")
    judge.press("O")
    assert judge.gold() == ["Ada Berg PER"]
    judge.pick("Status", "Flagged")
    assert judge.in_view == "the Oslo Bank" and len(judge.queue) == 1


def test_a_kind_set_by_hand_shows_on_the_other_pages(judge):
    judge.start()
    assert judge.visit("Disagreements").result.counts["schema"] == 0
    judge.visit("Adjudicate")
    judge.press("C", "4")
    assert judge.queue[0].endswith("schema")
    assert judge.visit("Disagreements").result.counts["schema"] == 1
    judge.visit("Adjudicate")
    judge.press("Ctrl+Z")
    assert judge.visit("Disagreements").result.counts["schema"] == 0


def test_precedent_is_shown_and_a_contradiction_is_pointed_out(judge):
    page = judge.start(
        marked(Ann="[Ulm LOC], [Ulm LOC] and [Ulm LOC]", Bob="[Ulm ORG], [Ulm ORG] and [Ulm LOC]")
    )
    judge.press("1")
    assert "Elsewhere: “Ulm” LOC ×2" in judge.words()
    judge.press("Up", "Down")
    assert "⚠ “Ulm” was decided as LOC 1 time; here it is ORG." in judge.words()
    judge.press("2")
    assert "was decided as LOC" in page.told.text()


def test_filters_and_orders(judge):
    page = judge.start()
    for box, title, expected in (
        ("Kind", "Type", "Ulm"),
        ("Label", "DATE", "May"),
        ("Annotator", "Bob", "Ulm"),
    ):
        judge.pick(box, title)
        assert (len(judge.queue), judge.in_view) == (1, expected)
        judge.pick(box, "All")
    judge.pick("Order", "Least certain")
    confidence = page.suggester.latest.confidence[page.navigator.cursor.queue.sites].tolist()
    assert confidence == sorted(confidence) and len(confidence) == 3
    judge.pick("Status", "Deferred")
    assert "Nothing matches" in judge.words()
    judge.pick("Status", "Unanimous")
    assert judge.queue == ["○ Ada Berg PER"]
    judge.press("0")
    assert judge.gold() == []


def test_the_most_useful_order_follows_the_model_and_leaves_the_site_in_view(judge):
    texts, truth = articles(8)
    page = judge.start(corpus_of(texts, A=sloppy(truth, 0.2, 0.4, 1), B=sloppy(truth, 0.2, 0.4, 2)))
    judge.pick("Order", "Most useful")
    judge.press("2", "2", "2")
    page.suggester.pause.stop()
    cursor, place, options = page.navigator.cursor, page.site_view.choices.place, judge.options
    before = cursor.queue.sites.tolist()
    page.suggester.refresh()
    judge.settle()
    after = cursor.queue.sites.tolist()
    assert after[:4] == before[:4] and after[4:] != before[4:]
    assert (page.site_view.choices.place, judge.options) == (place, options)
    assert (np.diff(page.suggester.latest.usefulness[after[4:]]) <= 0).all()
    with Project.open(judge.path) as script:
        assert page.adjudication().inputs.site_of(script.next_site()._place) in after[3:5]


def test_other_pages_lead_to_a_site_or_a_selection(judge):
    judge.start(site=2)
    assert judge.in_view == "May"
    judge.window.context.go("adjudicate", label_pair=("LOC", "ORG"))
    assert len(judge.queue) == 1 and "Only LOC against ORG" in judge.words()
    judge.click("Show all sites")
    judge.click_cell(judge.page.navigator.list, 1)
    assert (len(judge.queue), judge.in_view) == (3, "Ulm")


def test_suggestions_learn_without_moving_the_highlight_or_the_keys(judge):
    page = judge.start()
    judge.press("2", "Down")
    shown, first = (judge.options, page.site_view.choices.cursor), page.suggester.latest
    page.suggester.pause.start(0)
    judge.settle()
    assert page.suggester.latest.confidence[0] != first.confidence[0]
    assert (judge.options, page.site_view.choices.cursor) == shown


def test_killing_the_worker_loses_no_decision_and_the_suggestions_stay_the_same(judge):
    page = judge.start()
    judge.press("2")
    judge.window.worker.process.kill()
    judge.press("0")
    page.suggester.pause.start(0)
    judge.settle()
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank ORG"]
    expected = suggest(find_sites(three_sites()), settled={0: (Span.at(14, 27, "ORG"),), 1: ()})
    assert list(page.suggester.latest.spans) == expected.spans
    assert page.suggester.latest.confidence.tolist() == expected.confidence.tolist()


def test_blind_mode_shows_no_name_and_shuffles_the_lanes(judge):
    page = judge.start(marked(Annika=["[the Bank ORG] shut"] * 30, Bobby=["the [Bank ORG] shut"] * 30))
    assert "Annika" in judge.words()
    judge.pick("Annotator", "Annika")
    judge.press("B")
    view, first_lanes = page.site_view.excerpt.view, set()
    for _ in range(29):
        judge.rush("J")
        first_lanes.add(view.lanes[0].spans[0])
    judge.press("Shift+A")
    sources = [judge.dialog.source.itemText(n) for n in range(judge.dialog.source.count())]
    shown = " ".join([judge.words(), *judge.options, *sources, *(lane.name for lane in view.lanes)])
    assert "Annika" not in shown and "Bobby" not in shown and "1 of 2" in shown
    assert len(first_lanes) == 2 and not page.views.filters.choices["annotator"].isVisible()


def test_arrows_reach_versions_past_nine(judge):
    judge.start(marked(**{name: f"[Ulm {name}] is old" for name in "ABCDEFGHIJK"}))
    judge.rush(*["Down"] * 11, "Up", "Return")
    assert judge.gold() == ["Ulm K"]


def test_the_list_of_keys(judge):
    judge.start()
    judge.press("?")
    assert "Make it a rule" in judge.words()


def test_the_tally_says_why_the_queue_is_longer_than_the_list_of_disputes(judge):
    page = judge.start()
    assert "undisputed" not in judge.words()
    judge.press("[", "0")
    page.views.show({})
    assert page.conclusion.text() == "1 of 4 settled"
    assert "includes 1 undisputed" in judge.words()
