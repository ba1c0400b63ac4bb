from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from nerdiag.analyses.disagreements.sites import UNANIMOUS, find_sites
from nerdiag.corpus.span import Argument, Link, Span
from nerdiag_ui.widgets.text_view.blocks import Geometry, TextBlock, block_starts
from nerdiag_ui.widgets.text_view.lanes import Lane, LaneIndex, SettledLane, SparseLane, lanes_of, slivers
from nerdiag_ui.widgets.text_view.view import TextView
from tests.support import corpora

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(qtbot):
    made = TextView()
    qtbot.addWidget(made)
    made.resize(700, 400)
    made.show()
    return made


def span(text, words, label="ORG", **details):
    return Span.at(text.index(words), text.index(words) + len(words), label, **details)


def bars(view, wanted):
    return [bar for mark, bar in view.marks_in_view() if mark.span == wanted]


@given(corpora(documents=(1, 1), ranges=True))
def test_the_quiet_spans_are_the_unanimous_ones_and_none_is_lost(corpus):
    lanes, sites = lanes_of(corpus, 0), find_sites(corpus)
    tracks = LaneIndex(lanes).tracks(0, len(corpus.documents[0].text))
    quiet = {mark.span for track in tracks for mark in track.marks if mark.quiet}
    assert quiet == set(sites.corpus.spans.spans(sites.site_of_row == UNANIMOUS))
    drawn = sorted(author for track in tracks for mark in track.marks for author in mark.authors)
    assert drawn == sorted((lane.name, given) for lane in lanes for given in lane.spans)


def captions(lanes, start=0, end=9):
    return [[(m.span.label, m.caption) for m in track.marks] for track in LaneIndex(lanes).tracks(start, end)]


def test_each_version_is_drawn_once_with_those_who_gave_it():
    lanes = [Lane(f"w{n}", [Span.at(0, 3, "PER" if n < 45 else "LOC")]) for n in range(47)] + [Lane("idle")]
    assert captions(lanes) == [[("LOC", "w45, w46"), ("PER", "45 of 48")]]
    assert captions(lanes, 9, 20) == []
    assert captions([Lane("62", lanes[0].spans), Lane("7")]) == [[("PER", "no. 62")]]
    assert captions([replace(lane, hidden=True) for lane in lanes[44:]]) == [
        [("LOC", "2 of 4"), ("PER", "1 of 4")]
    ]


def test_unread_text_differs_from_text_with_nothing_found():
    index = LaneIndex(
        [Lane("A", [Span.at(0, 3, "PER")], [(0, 20)]), Lane("B", [], [(5, 20)]), Lane("C", [], [(0, 9)])]
    )
    shared, unseen = index.tracks(0, 9)
    assert shared.marks[0].against == ("C",) and (unseen.title, unseen.unread) == ("B", ((0, 5),))
    assert index.unread(0, 30) == ((20, 30),)


def test_a_lane_apart_does_not_break_unanimity():
    agreed, other = [Span.at(0, 3, "PER")], [Span.at(0, 3, "LOC")]
    lanes = [Lane("A", agreed), Lane("B", agreed), Lane("gold", agreed, apart=True)]
    assert captions(lanes) == [[("PER", "")]]
    lanes += [Lane("model", other, apart=True), SparseLane("yours", other, (), apart=True)]
    assert captions(lanes) == [[("LOC", "model"), ("PER", "not model")], [("LOC", "yours")]]


def test_without_two_annotators_each_lane_has_a_title():
    lanes = [Lane("gold", [Span.at(0, 3, "PER")], apart=True), Lane("model", apart=True)]
    assert [(t.title, len(t.marks)) for t in LaneIndex(lanes).tracks(0, 9)] == [("gold", 1), ("model", 0)]


def test_a_difference_of_one_character_is_marked_but_nesting_is_not(view):
    text = "They sued Acme Inc. in May"
    long, short = span(text, "Acme Inc."), span(text, "Acme Inc")
    assert slivers(LaneIndex([Lane("A", [long, short]), Lane("B")]).tracks(0, 26)) == []
    for own, kind in (([long, short], SparseLane), ([long], SettledLane)):
        lanes = [Lane("A", own), Lane("B", [long]), kind("decided", [short], (), apart=True)]
        assert slivers(LaneIndex(lanes).tracks(0, 26)) == []
    view.show_text(text, [Lane("A", [long]), Lane("B", [short])])
    (bar,), picture = bars(view, long), view.viewport().grab().toImage()
    end, middle = (
        picture.pixelColor(round(x), round(bar.top()) + 2) for x in (bar.right() - 2, bar.left() + 9)
    )
    assert end != middle and end.red() > end.green() + 40


@given(corpora(documents=(1, 1)))
def test_no_label_or_caption_covers_another_mark(qapp, corpus):
    text, lanes = corpus.documents[0].text, lanes_of(corpus, 0)
    block = TextBlock(text, 0, len(text), LaneIndex(lanes), Geometry(qapp.font(), qapp.font(), 12, 400))
    shapes = [shape for line in block.lines for row in line.rows for shape in row.shapes]
    for shape in shapes:
        assert (shape.caption is None) == (not shape.mark.caption)
    boxes = [[box.adjusted(1, 0, -1, 0) for box in (*s.bars, s.label, s.caption or s.label)] for s in shapes]
    assert not any(a.intersects(b) for one, other in combinations(boxes, 2) for a in one for b in other)


@given(st.text("a .\n。", max_size=30), st.integers(1, 900))
def test_blocks_cover_the_text_and_stay_short(piece, times):
    text = piece * times
    edges = [*block_starts(text), len(text)]
    assert edges[0] == 0
    assert all(0 < b - a <= 3000 for a, b in pairwise(edges)) or not text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("👩‍👩‍👧 🎉 𝒜da met the Oslo Bank today", "Oslo Bank"),
        ("我在北京大学读书", "北京大学"),
        ("زار الرئيس محمد علي مدينة القاهرة", "محمد علي"),
        ("श्री नरेंद्र मोदी ने कहा", "नरेंद्र मोदी"),
        ("one\r\n\r\ntwo\tthree four", "three"),
    ],
)
def test_dragging_above_a_bar_selects_exactly_its_words(qtbot, view, text, words):
    marked = span(text, words)
    view.show_text(text, [Lane("A", [marked]), Lane("B")])
    (bar,) = bars(view, marked)
    y = round(bar.top()) - 10
    with qtbot.waitSignal(view.text_selected) as selected:
        qtbot.mousePress(view.viewport(), LEFT, pos=QPoint(round(bar.left()) + 1, y))
        qtbot.mouseRelease(view.viewport(), LEFT, pos=QPoint(round(bar.right()) - 1, y))
    assert text[slice(*selected.args)] == words
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == words


@pytest.mark.parametrize(
    ("text", "over", "held", "taken"),
    [
        ("the Greenwold Trust's office", "wold Tru", Qt.KeyboardModifier.NoModifier, "Greenwold Trust"),
        ("the Greenwold Trust's office", " Greenwold ", Qt.KeyboardModifier.ShiftModifier, "Greenwold"),
        ("the Greenwold Trust's office", "wold Tru", Qt.KeyboardModifier.ControlModifier, "wold Tru"),
        ("زار الرئيس محمد علي", "ئيس مح", Qt.KeyboardModifier.NoModifier, "الرئيس محمد"),
        ("我在北京大学读书", "北京", Qt.KeyboardModifier.NoModifier, "北京"),
        ("we 👩‍👩‍👧 left", "👩‍👩‍👧", Qt.KeyboardModifier.AltModifier, "👩‍👩‍👧"),
    ],
)
def test_a_drag_takes_whole_words_unless_ctrl_or_alt_is_held(qtbot, view, text, over, held, taken):
    view.show_text(text)
    (box,) = view.boxes_of(*span(text, over).fragments[0])
    with qtbot.waitSignal(view.text_selected) as selected:
        qtbot.mousePress(view.viewport(), LEFT, held, QPoint(round(box.left()), round(box.center().y())))
        qtbot.mouseRelease(view.viewport(), LEFT, held, QPoint(round(box.right()), round(box.center().y())))
    assert text[slice(*selected.args)] == taken


def test_right_to_left_text_starts_at_the_right(view):
    view.show_text("زار الرئيس محمد")
    (first,), (last,) = view.boxes_of(0, 3), view.boxes_of(11, 15)
    assert view.width() / 2 < last.right() <= first.left()


def test_nested_spans_stack_and_a_click_names_the_span(qtbot, view):
    text = "the University of Oslo and Bergen"
    outer, inner = (
        span(text, "University of Oslo"),
        span(text, "Oslo", "LOC", attributes={"note": "<b>sure?"}),
    )
    view.show_text(text, [Lane("A", [outer, inner]), Lane("B")])
    (wide,), (narrow,) = bars(view, outer), bars(view, inner)
    assert narrow.bottom() <= wide.top() and narrow.right() == pytest.approx(wide.right())
    assert "A, note: <b>sure?" in view.explanation_at(narrow.center())
    with qtbot.waitSignal(view.span_clicked) as clicked:
        qtbot.mouseClick(view.viewport(), LEFT, pos=narrow.center().toPoint())
    assert clicked.args == [inner, ("A",)]


def test_fragments_get_a_bar_each_on_one_level(view):
    broken = Span(((0, 7), (18, 22)), "SYM")
    view.show_text("pain in hands and feet", [Lane("A", [broken]), Lane("B")])
    first, second = bars(view, broken)
    assert first.top() == second.top() and first.right() < second.left()


@pytest.mark.parametrize("joint", [" ", "\n"])
def test_a_book_is_laid_out_only_where_it_is_read(qtbot, view, joint):
    sentence = "Ada left the Oslo Bank in May and never once came back." + joint
    text, starts = sentence * 9000, range(0, len(sentence) * 9000, len(sentence))
    view.show_text(text, [Lane("A", [Span.at(s, s + 3, "PER") for s in starts]), Lane("B")])
    view.highlight(starts[7000], starts[7000] + 3)
    (box,) = view.boxes_of(starts[7000], starts[7000] + 3)
    assert 0 < box.top() < view.height() / 2
    qtbot.keyClick(view, Qt.Key.Key_Up)
    assert view.boxes_of(starts[7000], starts[7000] + 3)[0].top() == box.top() + 24
    qtbot.keyClick(view, Qt.Key.Key_End)
    assert view.boxes_of(len(text) - 3, len(text) - 1)[0].bottom() < view.height()
    assert len(view._scroller.blocks) < 60


def test_an_arc_runs_from_head_to_tail_and_its_halves_name_the_far_end(view):
    text = "Ada joined Acme.\nNothing here.\nIt lies in Oslo."
    ada, acme, oslo = (span(text, words) for words in ("Ada", "Acme", "Oslo"))
    owns, lies = Link.relation("owns", acme, ada), Link.relation("in", acme, oslo)
    spans = [ada, acme, oslo]
    view.show_text(text, [Lane("kim", spans, links=[owns, lies]), Lane("lee", spans, links=[lies])])
    arcs = {arc.words.replace("\u2068", "").replace("\u2069", ""): arc for arc, _ in view.arcs_in_view()}
    assert {words: arc.mark.names for words, arc in arcs.items()} == {
        "owns · kim": ("kim",),
        "in to Oslo ↓": ("kim", "lee"),
        "in from Acme ↑": ("kim", "lee"),
    }
    for x, end in (
        (arcs["owns · kim"].tail, acme),
        (arcs["owns · kim"].tip, ada),
        (arcs["in from Acme ↑"].tip, oslo),
    ):
        (box,) = view.boxes_of(end.start, end.end)
        assert box.left() < x < box.right()


def test_an_event_has_an_arc_for_each_role_and_no_name_covers_another(view):
    text = "Acme hired Ada in Oslo in May"
    roles = {"trigger": "hired", "employer": "Acme", "employee": "Ada", "place": "Oslo", "time": "May"}
    given = tuple(Argument(role, span(text, words, "Hire")) for role, words in roles.items())
    lanes = [
        Lane(name, links=[Link("event", "Hire", own)]) for name, own in (("a", given), ("b", given[::-1]))
    ]
    view.show_text(text, lanes)
    arcs = view.arcs_in_view()
    assert sorted(arc.words for arc, _ in arcs) == ["employee", "employer", "place", "time"]
    assert not any(a.intersects(b) for (_, a), (_, b) in combinations(arcs, 2))
    assert "trigger “hired”" in view.explanation_at(arcs[0][1].center())
    assert not view.grab().isNull()
