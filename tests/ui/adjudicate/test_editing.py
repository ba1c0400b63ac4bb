import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag.corpus.span import Span
from nerdiag.project.draft import Draft
from tests.support import corpus_of
from tests.ui.adjudicate.adjudicator import marked


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("Right Shift+Right", ["Bank for ORG"]),
        ("Ctrl+Left Ctrl+Shift+Right", ["slo Ban ORG"]),
        ("S L 3 Up L 2", ["Oslo LOC", "Bank ORG"]),
        ("S Del Left Left", ["left ORG"]),
        ("S M", ["Oslo Bank ORG"]),
        ("A Shift+Right", ["Oslo Bank ORG", "Ulm ORG"]),
        ("Left G", ["Oslo for ORG"]),
        ("Del", []),
    ],
)
def test_editing_by_keys(judge, keys, expected):
    judge.start()
    judge.rush("Up", "E", *keys.split(), "Return")
    assert judge.gold() == ["Ada Berg PER", *expected]
    assert judge.in_view == "Ulm"


def test_a_digit_does_not_discard_a_draft_but_escape_does(judge):
    judge.start()
    judge.press("Right", "2")
    assert judge.window.session.project is None
    judge.press("Esc", "2")
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank ORG"]


def test_an_overlap_is_warned_of_and_a_join_replaces_the_neighbour(judge):
    judge.start()
    judge.press("Up", "Shift+Left", "Shift+Left", "Shift+Left")
    assert "although no annotator has overlapping spans" in judge.words()
    judge.press("Esc", "M")
    assert "overlapping" not in judge.words()
    judge.press("Return")
    assert judge.gold() == ["Ada Berg left the Oslo Bank ORG"]


def test_by_keys_a_unanimous_span_is_overruled_and_a_new_one_added(judge):
    judge.start()
    judge.press("[", "L")
    judge.type("ROLE")
    judge.press("Return", "Return")
    assert judge.in_view == "the Oslo Bank"
    judge.rush("J", "J", "A", "Shift+Right", "L", "P", "Return", "Return")
    assert (judge.gold(), judge.in_view) == (["Ada Berg ROLE", "Zoë PER"], "May")
    judge.pick("Status", "Settled")
    assert judge.queue == ["✓ Ada Berg PER", "✓ Zoë PER"]


def test_the_mouse_sets_edges_adds_and_overrules(judge):
    judge.start()
    judge.drag_over("Oslo")
    judge.click_word("left")
    judge.drag_over("for", shift=True)
    judge.click("Enter  accept")
    judge.drag_over("Zoë")
    judge.press("Return")
    judge.click_span("Ada Berg")
    judge.press("0")
    assert (judge.gold(), judge.in_view) == (["left the Oslo for ORG", "Zoë LOC"], "Ulm")


def test_offsets_are_the_documents_own_in_an_excerpt_of_a_long_one(judge):
    filler = "🙂 word " * 2000
    judge.start(marked(A=f"{filler}[Ulm LOC] and Bonn {filler}", B=f"{filler}Ulm and Bonn {filler}"))
    view = judge.page.site_view.excerpt.view
    assert len(view.text) < len(filler)
    judge.drag_over("Bonn")
    judge.press("Return")
    assert judge.gold() == ["Bonn LOC"]
    judge.click("Show the whole document")
    assert len(view.text) > 2 * len(filler)


def test_a_character_step_does_not_cut_an_emoji_or_an_accent(judge):
    judge.start(corpus_of("Zoe\u0308👍🏽 ok", A=[(0, 2, "PER")], B=[(0, 1, "PER")]))
    judge.rush("Up", "Ctrl+Right", "Ctrl+Right")
    assert judge.page.site_view.draft.edges == (0, 4)
    judge.press("Ctrl+Right")
    assert judge.page.site_view.draft.edges == (0, 6)


EDITS = [
    Draft.split,
    Draft.add_fragment,
    Draft.remove,
    lambda draft: draft.join([Span.at(0, 3, "PER")]),
    lambda draft: draft.add(Span.at(4, 7, "ORG")),
    lambda draft: draft.stretch_to(9),
    lambda draft: setattr(draft, "cursor", 0),
    *(
        lambda draft, move=(edge, step), words=words: draft.move(*move, words=words)
        for edge in ("start", "end")
        for step in (-1, 1)
        for words in (True, False)
    ),
]


@given(st.lists(st.sampled_from(EDITS), max_size=30))
def test_any_edits_leave_spans_that_hold_text(edits):
    text = "Ada and  北京, of Ulm "
    draft = Draft(text, [Span.at(4, 11, "ORG")])
    for edit in edits:
        if draft.spans:
            edit(draft)
    assert draft.cursor < max(len(draft.pieces), 1)
    for span in draft.result:
        edges = [edge for fragment in span.fragments for edge in fragment]
        assert edges == sorted(set(edges)) and edges[0] >= 0 and edges[-1] <= len(text)
