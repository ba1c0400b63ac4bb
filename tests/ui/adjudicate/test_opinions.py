from PySide6.QtWidgets import QApplication

import nerdiag
from tests.project.answering import answer, page_data, span
from tests.project.test_opinions import linked
from tests.ui.adjudicate.adjudicator import listed


def sent(judge, choose, tmp_path):
    """Flags "Ulm" with a note, and "May", and saves the page."""
    judge.start()
    judge.press("J", "F", "N")
    judge.type("A town?")
    judge.press("Return", "J", "F")
    dialog = judge.run("ask")
    assert "2 sites, and holds text" in dialog.holds.text()
    judge.click(dialog.notes)
    choose(page := tmp_path / "questions.html")
    judge.click(dialog.action)
    return page


def test_from_flags_to_a_decision_by_a_second_opinion(judge, choose, tmp_path):
    page = sent(judge, choose, tmp_path)
    assert [question["note"] for question in page_data(page)["questions"]] == ["A town?", ""]
    before = judge.gold()
    judge.drop(answer(page, "Kim", span(32, 35, "PER"), comment="<b>A surname</b>"), answer(page, "Lee", 0))
    assert "1 answer from Kim: 1 new." in judge.dialog.told.toPlainText()
    judge.click(judge.dialog.action)
    assert (judge.in_view, len(judge.queue), judge.gold()) == ("Ulm", 1, before)
    assert [(row[0], "Kim" in row, "Lee" in row) for row in judge.options] == [
        ("1", False, True),
        ("2", False, False),
        ("3", True, False),
        ("0", False, False),
    ]
    assert "Kim: “Ulm” PER. “<b>A surname</b>”" in judge.words()
    judge.press("B")
    shown = f"{judge.words()} {judge.options}"
    assert ("A surname" in shown, "Kim" in shown, "Lee" in shown) == (True, False, False)
    judge.press("3")
    assert "Ulm PER" in judge.gold()
    judge.press("Ctrl+Z", "Ctrl+Z")
    assert nerdiag.log(judge.path).to_json()["opinions"] == []


def test_the_menu_takes_a_file_or_the_clipboard_and_says_what_is_wrong(judge, choose, tmp_path):
    file = answer(sent(judge, choose, tmp_path), "Kim", 0, None)
    QApplication.clipboard().setText(file.read_text().replace("Kim", "Jim"))
    judge.run("paste answers")
    assert "edited or damaged" in judge.words()
    QApplication.clipboard().setText(file.read_text())
    assert judge.run("paste answers").told.toPlainText() == "2 answers from Kim: 2 new."
    judge.press("Escape")
    choose(file)
    assert judge.run("answers").told.toPlainText() == "2 answers from Kim: 2 already here."


def test_with_nothing_flagged_it_says_how_to_flag(judge):
    judge.start()
    assert judge.run("ask").windowTitle() == "Flag the sites to ask about first"


def test_opinions_on_links_and_values_stand_beside_their_versions(judge, tmp_path):
    with nerdiag.Project.create(judge.path, linked()) as project:
        for site in (*project.link_sites(), *project.attribute_sites()):
            project.flag(site)
        project.ask(page := tmp_path / "q.html")
    judge.open(judge.path)
    judge.drop(answer(page, "Kim", {"typed": "middling"}, 1, comment="See page 4"))
    judge.click(judge.dialog.action)
    assert ["Kim" in row for row in listed(judge.page.links.pane.options)] == [False, True, False, False]
    assert "–visits→ “Ulm”. “See page 4”" in judge.words()
    judge.press("T")
    assert "middling ❝ Kim" in " ".join(listed(judge.page.values.pane.options)[2].replace("|", "").split())
    assert "Kim: middling. “See page 4”" in judge.words()
