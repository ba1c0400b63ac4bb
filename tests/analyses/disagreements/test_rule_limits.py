"""A rule settles only the differences that it speaks of."""

from typing import get_args

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nerdiag.analyses.disagreements.answers.answer import Action, Condition, answer_of
from nerdiag.analyses.disagreements.answers.effects import settle
from nerdiag.analyses.disagreements.wordforms import WORD_PART
from nerdiag.corpus.span import Span

TEXT = "the FURTA reporter strain and mutants."
EITHER_EDGE = [Condition(edge="left"), Condition(edge="right")]
CUTS = {n for n in range(1, len(TEXT)) if TEXT[n - 1 : n + 1].isalpha()}


def version(*words, label="X"):
    return tuple(Span.at(TEXT.index(one), TEXT.index(one) + len(one), label) for one in words)


def settled(action, conditions, *versions):
    result = settle(answer_of(action, conditions), TEXT, [version(*one.split("|")) for one in versions])
    return result and "|".join(span.text_in(TEXT) for span in result)


@pytest.mark.parametrize(
    ("action", "conditions", "versions", "result"),
    [
        ("exclude", EITHER_EDGE, ["reporter strain", "FURTA reporter strai"], None),
        ("exclude", EITHER_EDGE, ["FURTA reporter", "eporter"], None),
        ("exclude", EITHER_EDGE, ["FURTA reporter", "reporter strain"], None),
        ("exclude", EITHER_EDGE, ["the FURTA reporter strain", "reporter"], "reporter"),
        ("include", EITHER_EDGE, ["FURTA reporter strain", "reporter strai"], "FURTA reporter strain"),
        ("include", [Condition(None, "nearest word", "and", "right")], ["strain", "strain and mut"], None),
        ("exclude", [Condition(None, "phrase", "s", "right")], ["mutants", "mutant"], "mutant"),
        ("exclude", [Condition(None, "phrase shape", WORD_PART, "right")], ["mutants", "mutant"], "mutant"),
        ("exclude", [Condition(None, "phrase shape", WORD_PART, "left")], ["the FURTA", "URTA"], None),
        (
            "exclude",
            [Condition(None, "phrase", "the", "left"), Condition(None, "phrase", "strain", "right")],
            ["the FURTA reporter", "FURTA reporter strain"],
            "FURTA reporter",
        ),
        ("split", [Condition()], ["strain and mutants", "strain|utants"], None),
        ("split", [Condition()], ["mutants", "mut|ants"], "mut|ants"),
        ("join", [Condition()], ["train and mutants", "strain|mutants"], None),
    ],
)  # fmt: skip
def test_a_word_is_cut_and_edges_are_mixed_only_by_a_rule_that_names_them(
    action, conditions, versions, result
):
    assert settled(action, conditions, *versions) == result


@st.composite
def versions(draw):
    """Nothing, a span, two spans or two fragments. Few edges, so that versions often share some."""
    edges = sorted(draw(st.sets(st.sampled_from([4, 9, 10, 11, 18, 19, 24, 25, 30, 37]), max_size=4)))
    pieces, label = tuple(zip(edges[::2], edges[1::2], strict=False)), draw(st.sampled_from("XY"))
    if pieces and draw(st.booleans()):
        return (Span(pieces, label),)
    return tuple(Span.at(*piece, label) for piece in pieces)


def edges_of(spans):
    return {edge for span in spans for fragment in span.fragments for edge in fragment}


@given(st.lists(versions(), min_size=2, max_size=3))
@example([version("reporter strai"), version("reporter strain", label="Y")])
def test_no_general_rule_invents_a_span_or_takes_a_disputed_cut(site):
    marked = [spans for spans in site if spans]
    for action in get_args(Action):
        conditions = EITHER_EDGE if action in ("include", "exclude") else [Condition()]
        result = settle(answer_of(action, conditions, "X"), TEXT, site) or ()
        assert {span.fragments for span in result} <= {span.fragments for spans in site for span in spans}
        # Where a span is to skip text is what a rule about fragments decides.
        taken = {edge for span in result for edge in (span.start, span.end)}
        cuts = CUTS & (taken if action == "fragment" else edges_of(result))
        assert all(cuts <= edges_of(spans) for spans in marked), action
