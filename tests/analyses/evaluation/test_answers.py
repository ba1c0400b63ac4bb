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
        "- Ines Roth (PER)\n- Oslo (LOC)",
        "Sure! Here are the entities (PER, LOC):\n\n1. **Ines Roth** (PER)\n2) `Oslo` [LOC]\n\nAsk on.",
        "* **Ines Roth (PER)**: the one who is called; a woman\n* Oslo (LOC) - a city (in Norway)",
        "The entities are: Ines Roth (PER) and Oslo (LOC).",
        "Ines Roth (PER), Oslo (LOC)",
        "- Oslo (LOC)\nInes Roth is a PER",
        "Ines Roth is a PER, and Oslo is a LOC.",
        "Oslo is a LOC because it is a city.\n- Ines Roth (PER)\n- Oslo (LOC)\nThere is no ORG.",
        "Ines called **Ines Roth** (PER) in **Oslo** (LOC).",
        '- "Ines Roth" - PER\n- Oslo → LOC (a city)',
        "• Ines Roth — **PER**\n  - She is called.\n• Oslo — **LOC**",
        "Ines Roth\tPER\nOslo, LOC",
        "Ines Roth PER\nOslo | LOC",
        "PER: [Ines Roth]\nLOC: [Oslo]\nORG: []",
        'PER: ["Ines Roth"]\nLOC: ["Oslo"]',
        "[PER] Ines Roth\n[LOC] Oslo",
        "(Ines Roth, PER), (Oslo, LOC)",
        "- **PER:** Ines Roth.\n- **LOC:** Oslo (a city)\n- **ORG:** None",
        "**Persons (PER):** Ines Roth\n**Places (LOC):** Oslo",
        "## Entities\n### PER\n1. Ines Roth\n\n**Locations (LOC)**\n- Oslo - the capital",
        "1. PER entities\n   - Ines Roth\n2. Places (LOC)\n   - Oslo",
        "PER: Ines Roth\nLOC: Oslo\n\nExplanation:\n- Oslo (LOC) is a city.\n- Nothing else is a name.",
        "Text: Ines called Ines Roth in Oslo\nEntities:\n- Ines Roth: PER\n- Oslo: LOC",
        "1. Entity: Ines Roth, Type: PER\n2. Entity: Oslo, Type: LOC, Reason: a city",
        "- **Type**: PER\n  **Text**: Ines Roth\n- **Type**: LOC\n  **Text**: Oslo",
        "Found:\n\n| Entity | Type |\n|---|---|\n| Ines Roth | PER |\n| Oslo | LOC |\n\nThat is all.",
        "| # | Entity Type | Entity | Why |\n|:-|:-:|-|-|\n"
        "| 1 | **PER** | **Ines Roth** | called |\n| 2 | LOC | Oslo | in |",
        "Art | Wörter\n--- | ---\nPER | Ines Roth\nLOC | Oslo\nORG | -",
        "| Ines Roth | PER |\n|---|---|\n| called | O |\n| Oslo | LOC |",
        "| PER | LOC |\n|---|---|\n| Ines Roth | |\n| | Oslo |",
        "### PER\n| Name |\n|---|\n| Ines Roth |\n### LOC\n| Name | Note |\n|---|---|\n| Oslo | a city |",
        "| Text | Label | Start | End |\n|-|-|-|-|\n| Ines Roth | PER | 12 | 21 |\n| Oslo | LOC | 25 | 29 |",
        '{"extractions": [{"PER": "Ines Roth", "PER_attributes": {"role": "friend"}, "PER_index": 1},'
        ' {"LOC": "Oslo", "LOC_attributes": {}}]}',
        "```yaml\nextractions:\n- PER: Ines Roth\n  PER_attributes:\n    role: friend\n- LOC: Oslo\n```",
        '[{"extraction_class": "PER", "extraction_text": "Ines Roth", "char_interval": null},'
        ' {"extraction_class": "LOC", "extraction_text": "oslo", "alignment_status": "match_fuzzy",'
        ' "char_interval": {"start_pos": 25, "end_pos": 29}}]',
        "Ines called <PER>Ines Roth</PER> in <LOC>Oslo</LOC>",
        '<p>Ines called <span class="PER">Ines Roth </span>in <span class="LOC">Oslo</span></p>',
        "Ines called [Ines Roth](PER) in [Oslo | LOC]",
    ],
)
def test_every_form_gives_the_same_spans_with_no_failure(answer):
    assert read(answer) == (BOTH, {})


@pytest.mark.parametrize("line", ["I would tag Ines Roth as PER", "Bob is a PER"])
def test_a_line_of_prose_that_may_name_an_entity_is_counted(line):
    assert read(f"- Oslo (LOC)\n{line}")[1] == {"syntax": 1}


@pytest.mark.parametrize(
    "answer",
    [
        "[]",
        "None",
        "There are no entities.",
        "",
        TEXT,
        '{"PER": []}',
        "PER: None",
        "- None",
        "| Entity | Type |\n|-|-|",
        "extractions: []",
    ],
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
        ("- Oslo (CITY)", [(25, 29, "CITY")], {"unknown_type": 1}),
        ("Roth (Name), Oslo (City)", [(17, 21, "Name"), (25, 29, "City")], {"unknown_type": 2}),
        ("Roth (PER), Oslo (City)", [(17, 21, "PER"), (25, 29, "City")], {"unknown_type": 1}),
        ("LOC: Bergen and Oslo", BOTH[1:], {"not_in_source": 1}),
        ("Oslo: City", [(25, 29, "City")], {"unknown_type": 1}),
        ("**Cities:**\n- Oslo", [(25, 29, "Cities")], {"unknown_type": 1}),
        ("| Entity | Type |\n|-|-|\n| Oslo | City |", [(25, 29, "City")], {"unknown_type": 1}),
        ('{"extractions": [{"city": "Oslo"}]}', [(25, 29, "city")], {"unknown_type": 1}),
        ("- Bergen (LOC)\n- Oslo (LOC)", BOTH[1:], {"not_in_source": 1}),
        ("Athens (LOC)\nOslo (LOC)", BOTH[1:], {"not_in_source": 1}),
        ("- Oslo (LOC)\n- Ines Roth", [(12, 21, "(no type)"), BOTH[1]], {"syntax": 1, "unknown_type": 1}),
        ("Entities: Oslo", [(25, 29, "(no type)")], {"syntax": 1, "unknown_type": 1}),
        ("| Type | Entity |\n|-|-|\n| LOC | Oslo |\n| PER", BOTH[1:], {"syntax": 1}),
        ("Ines called Ines Roth (PER) in Oslo (LOC)", [], {"syntax": 1}),
        ("Ines called Ines Roth{PER} in Oslo{LOC}", [], {"syntax": 1}),
        ("Ines O\ncalled O\nInes B-PER\nRoth I-PER\nin O\nOslo B-LOC", [], {"syntax": 1}),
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


@pytest.mark.parametrize(
    "answer",
    [
        "- Bonn, Germany (LOC)\n- Ada (PER)\n- Li (Bo) (PER)",
        "PER: Ada, Li (Bo)\nLOC: Bonn, Germany",
        "| Type | Entities |\n|-|-|\n| PER | Ada<br>Li (Bo) |\n| LOC | Bonn, Germany |",
    ],
)
def test_the_source_says_which_commas_and_brackets_belong_to_a_name(answer):
    spans = [(0, 3, "PER"), (8, 15, "PER"), (19, 32, "LOC")]
    assert read(answer, "Ada met Li (Bo) in Bonn, Germany") == (spans, {})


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
    *("|", "---", "- ", "(", ")", "**", " ", "Entity", "extractions:"),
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
