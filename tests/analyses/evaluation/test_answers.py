"""Reading and grounding what a language model answered."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag.analyses.evaluation.llm.annotation import annotate
from nerdiag.formats.common.quoted_entities import unplaced

TEXT = "Ines called Ines Roth in Oslo"
LABELS = ["LOC", "PER"]
BOTH = [(12, 21, "PER"), (25, 29, "LOC")]


def read(answer, text=TEXT, policy="first"):
    work = annotate(text, answer, LABELS, policy)
    counts = {
        name: n for name, n in work.meta["llm"]["counts"].items() if name not in ("marked_up", "with_offsets")
    }
    return sorted((s.start, s.end, s.label) for s in work.spans), counts


@pytest.mark.parametrize(
    "answer",
    [
        '[{"text": "Ines Roth", "type": "PER"}, {"text": "Oslo", "type": "LOC"}]',
        'Sure [see below]:\n```json\n{"entities": [{"entity": "Ines Roth", "label": "PER"},\n'
        '{"name": "Oslo", "entity": "LOC"}]}\n```\nThat is all [1].',
        '<think>Maybe ["Roth", "LOC"]?</think>{"PER": ["Ines Roth"], "LOC": ["Oslo"]}',
        '{"PER": "Ines Roth", "LOC": "Oslo"}',
        '[{"Ines Roth": "PER"}, {"Oslo": "LOC"}]',
        '{"text": "Ines Roth", "type": "PER"}\n{"text": "Oslo", "type": "LOC"}',
        '{"text": "Ines called Ines Roth in Oslo", "spans": [[12, 21, "PER"], [25, 29, "LOC"]]}',
        '[["PER", "Ines Roth"], ["Oslo", "LOC"]]',
        "PER: Ines Roth; LOC: Oslo",
        "Here are the entities:\n1. **PER**: Ines Roth\n2. **LOC**: Oslo",
        "PER:\n- Ines Roth\nLOC:\n- Oslo",
        "Ines Roth: PER\nOslo: LOC",
        "Ines called <PER>Ines Roth</PER> in <LOC>Oslo</LOC>",
        '<p>Ines called <span class="PER">Ines Roth </span>in <span class="LOC">Oslo</span></p>',
        "Ines called [Ines Roth](PER) in [Oslo | LOC]",
    ],
)
def test_every_form_gives_the_same_spans_with_no_failure(answer):
    assert read(answer) == (BOTH, {})


@pytest.mark.parametrize(
    "answer", ["[]", "None", "There are no entities.", "", TEXT, '{"PER": []}', "PER: None"]
)
def test_finding_nothing_is_no_failure(answer):
    assert read(answer) == ([], {})


@pytest.mark.parametrize(
    ("answer", "spans", "failures"),
    [
        ('[{"text": "Oslo", "type": "LOC"}, {"text": "In', [], {"syntax": 1}),
        ("I cannot help with that.", [], {"syntax": 1}),
        ('[{"text": "Oslo"}]', [(25, 29, "(no type)")], {"syntax": 1, "unknown_type": 1}),
        ("Ines called <PER>Ines Roth in <LOC>Oslo</LOC>", BOTH[1:], {"syntax": 1}),
        ("[('Oslo', 'LOC'),]", BOTH[1:], {"repaired": 1}),
        ("{'Oslo': 'loc'}", BOTH[1:], {"repaired": 1, "recased": 1}),
        ("CITY: Oslo", [(25, 29, "CITY")], {"unknown_type": 1}),
        ("LOC: Oslo; CITY: Rome\nNote: that is all", BOTH[1:], {"unknown_type": 1, "not_in_source": 1}),
        ("LOC: Bergen", [], {"not_in_source": 1}),
        ("LOC: Oslo, Oslo", BOTH[1:], {"surplus": 1}),
        ("PER: Ines", [(0, 4, "PER")], {"ambiguous": 1}),
        ('{"PER": "Ines", "PER": "Ines"}', [(0, 4, "PER"), (12, 16, "PER")], {}),
        ('[{"text": "Ines", "type": "PER", "start": 12, "end": 16}]', [(12, 16, "PER")], {}),
        (
            '[{"text": "Ines", "type": "PER", "start": 11, "end": 15}]',
            [(12, 16, "PER")],
            {"offsets": 1, "ambiguous": 1},
        ),
        ("Ines phoned <PER>Ines</PER> Roth, in Oslo.", [(12, 16, "PER")], {"altered": 1}),
    ],
)
def test_each_failure_is_counted_apart(answer, spans, failures):
    assert read(answer) == (spans, failures)


def test_the_policy_decides_which_occurrences_a_string_marks():
    text, answer = "Ines Roth met Ines and Ines", "PER: Ines, Ines Roth"
    assert read(answer, text)[0] == [(0, 9, "PER"), (14, 18, "PER")]
    assert read(answer, text, "all")[0] == [(0, 9, "PER"), (14, 18, "PER"), (23, 27, "PER")]


def test_spacing_does_not_hide_a_string_and_a_copied_colon_is_not_a_list():
    assert read("LOC: Saint-Denis", "in Saint - Denis")[0] == [(3, 16, "LOC")]
    assert read("Loc : near Oslo .", "Loc : near Oslo .") == ([], {})


PIECES = [
    "[",
    "]",
    "{",
    "}",
    '"',
    ":",
    ",",
    "Ines",
    "PER",
    "<PER>",
    "</PER>",
    '"start"',
    '"end"',
    "-3",
    "\n",
    "'",
    '"\\ud800"',
]
VALUES = st.recursive(
    st.sampled_from([None, 0, 4, -1, 99, 1.5, "", "Ines", "PER", "text", "Oslo"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["text", "type", "start", "end", "PER", "Ines"]), inner)
    ),
    max_leaves=12,
)


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | VALUES.map(json.dumps))
def test_any_answer_is_read_and_nothing_that_it_names_is_lost(answer):
    work = annotate(TEXT, answer, LABELS)
    assert len(work.spans) + len(unplaced(work)) == len(work.meta["llm"]["strings"])
    assert all(0 <= span.start < span.end <= len(TEXT) and span.label for span in work.spans)
    json.dumps(work.meta, ensure_ascii=False).encode()
