import random

from PySide6.QtTest import QTest

from nerdiag.corpus.span import Span
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.project import ProjectFile
from nerdiag_ui.project.gold_dialog import export_gold
from nerdiag_ui.widgets.text_view.lanes import Lane
from nerdiag_ui.widgets.text_view.view import TextView
from tests.project.test_documents import rich
from tests.ui.adjudicate.adjudicator import listed, marked


def reports():
    return marked(
        Ann=[
            "[Ada PER] left [Ulm LOC] in [May DATE].",
            "Bo saw Zoë.",
            "Cy met [Rom LOC].",
            "Di saw [Pau LOC].",
        ],
        Bob=["[Ada PER] left [Ulm ORG] in May.", "Bo saw Zoë.", "Cy met [Rom ORG].", "Di saw Pau."],
    )


def finished(judge):
    with ProjectFile.open(judge.path, read_only=True) as project:
        return sorted(project.adjudication.ledger.finished)


def drawn(judge):
    view = judge.page.site_view.excerpt.view
    return [(m.span.text_in(view.text), m.span.label, *m.names) for m, _ in view.marks_in_view()]


def test_a_document_is_read_settled_and_finished_with_the_queues_keys(judge):
    page = judge.start(reports())
    judge.press("Ctrl+D")
    assert (judge.in_view, page.conclusion.text()) == ("Ulm", "2 of 2 open  ·  0 of 4 finished")
    assert [row.split()[-1] for row in listed(page.documents.list.rows)] == ["2", "–", "1", "1"]
    judge.press("1", "0", "1")
    # It stays in the document, where a key too many decides nothing and settled sites show their result.
    assert (judge.in_view, page.documents.document) == (None, "d1")
    assert sorted(drawn(judge)) == [("Ada", "PER", "Ann", "Bob"), ("Ulm", "LOC", "settled")]
    judge.press("Ctrl+G")
    assert drawn(judge) == [("Ada", "PER", "gold"), ("Ulm", "LOC", "gold")]
    judge.press("Ctrl+Return")
    assert (finished(judge), page.documents.document) == (["d1"], "d2")
    judge.press("Ctrl+Down", "Ctrl+Down", "Ctrl+Up")
    assert judge.in_view == "Rom"
    judge.press("Ctrl+Z")
    assert (finished(judge), page.documents.document) == ([], "d1")
    judge.press("Ctrl+D")
    assert (judge.in_view, page.conclusion.text()) == ("Rom", "2 of 4 settled")


def test_spans_are_added_and_changed_in_a_document_without_a_site(judge):
    judge.start(reports(), reading="d2")
    judge.drag_over("Zoë")
    judge.press("P", "Return", "Return")
    judge.press("A", "Return")
    assert judge.gold() == ["Ada PER", "Bo DATE", "Zoë PER"]
    judge.click_span("Bo")
    judge.press("0", "]", "]")
    assert (judge.gold(), judge.in_view) == (["Ada PER", "Zoë PER"], "Zoë")


def test_finishing_with_open_sites_says_so_and_offers_versions(judge):
    page = judge.start(reports(), reading="d1")
    judge.press("Ctrl+Return")
    assert judge.dialog.heading.text() == "2 sites are still open in d1"
    assert judge.dialog.action.text() == "Accept 2 and finish"
    judge.press("Esc")
    assert not judge.path.exists()
    judge.press("Ctrl+Return", "Down", "Down", "Return")
    assert (judge.gold(), finished(judge)) == (["Ada PER", "Ulm ORG"], ["d1"])
    judge.press("Ctrl+Down", "Shift+A", "Down", "Return")
    assert (judge.gold()[-1], finished(judge), page.documents.document) == ("Rom LOC", ["d1"], "d3")
    export_gold(page.controller)
    judge.settle()
    assert not judge.dialog.action.isEnabled()
    judge.dialog.only_finished.click()
    judge.settle()
    assert judge.dialog.summary.itemAt(0).widget().text().startswith("2 spans in 1 document")
    judge.dialog.reject()


def test_links_attributes_and_labels_are_reached_before_a_document_is_done(judge):
    page = judge.start(rich(), reading="d2")
    assert listed(page.documents.labels) == ["○ topic", "news A", "sport B"]
    judge.press("1")
    assert page.site_view.options.empty_text == "Still open here: 1 link and 2 values. Enter goes there."
    judge.press("Return", "1", "Return", "2", "1")
    assert listed(page.documents.labels) == ["✓ topic: sport"]
    judge.press("Ctrl+Return")
    assert (finished(judge), page.documents.document) == (["d2"], "d1")
    # Accepting for a document whose spans are settled does not turn to its links.
    judge.press("1", "Ctrl+Return", "Down", "Return")
    assert (finished(judge), page.sides.side) == (["d1", "d2"], "spans")


def test_search_narrows_the_list_and_its_keys_decide_nothing(judge):
    page = judge.start(reports(), reading="d1")
    documents, text = page.documents, page.site_view.excerpt.view
    judge.press("/")
    QTest.keyClicks(documents.list.search, "SAW")
    judge.press("Return")
    assert (len(documents.list.rows), documents.document, text.highlighted) == (2, "d2", (3, 6))
    judge.press("F3")
    assert documents.document == "d4"
    judge.press("/", "Esc")
    assert len(documents.list.rows) == 4 and not judge.path.exists()


def test_a_project_reopens_at_the_document_and_site_where_it_was_left(judge):
    page = judge.start(reports(), reading="d3")
    judge.press("1", "Ctrl+Up", "Ctrl+Up", "J")
    page.leave()
    page.views.show({})
    page.restore({})
    assert (page.documents.document, judge.in_view) == ("d1", "May")


def test_a_key_in_a_long_document_lays_out_only_the_paragraphs_that_changed(judge):
    page = judge.start(marked(A="[Ada PER] left.\n" * 3000, B="Ada left.\n" * 3000), reading="d1")
    view = page.site_view.excerpt.view
    judge.press("1")
    before = dict(view._scroller.blocks)
    judge.press("1")
    assert len(view.text) == 30_000 and len(before) < 40
    assert [n for n, block in before.items() if view._scroller.blocks.get(n, block) is not block] == [1]
    judge.press("PgDown", "PgDown")
    top = view.first_in_view
    judge.press("Ctrl+G")
    # A top line of which only the bars showed is gone with them.
    assert top > 100 and view.first_in_view in (top, top + len("Ada left.\n"))


def test_lanes_from_a_changing_source_are_drawn_as_if_all_were_given_at_once(qtbot):
    text, chance, given = "Ada left Ulm for Rom.\n" * 400, random.Random(0), {"A": set(), "B": set()}

    def lanes(start=0, end=10**6):
        return [
            Lane(name, [s for s in own if s.start < end and start < s.end]) for name, own in given.items()
        ]

    lazy, whole = TextView(), TextView()
    for view, shown in ((lazy, lanes), (whole, lanes())):
        qtbot.addWidget(view)
        view.show()
        view.show_text(text, shown)
    for _ in range(60):
        # Around the edge between two stretches, and across paragraphs.
        start = chance.randrange(1850, 2150)
        given[chance.choice("AB")] ^= {Span.at(start, start + chance.randrange(1, 40), "PER")}
        for view, shown in ((lazy, lanes), (whole, lanes())):
            view.set_lanes(shown)
            view.highlight(start, start + 1)
        assert lazy.marks_in_view() == whole.marks_in_view() != []


def test_gold_alone_has_the_links_near_the_text_in_view_as_the_whole_document_has_them(judge):
    page = judge.start(rich(), reading="d2")
    for keys in ([], ["1", "1", "Return", "1"]):
        judge.press(*keys)
        here = DocumentLinks(page.adjudication(), "d2")
        every = [link for at in here.places if not here.is_open(at) for link in here.standing(at)]
        assert here.gold_near(0, 1000) == every and not here.gold_near(1000, 2000)
    judge.press("Ctrl+G")
    assert len(page.site_view.excerpt.view.arcs_in_view()) == len(every) == 1
