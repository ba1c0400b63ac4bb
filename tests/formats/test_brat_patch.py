"""brat collections, written back."""

from dataclasses import replace
from random import Random

import pytest

import nerdiag
from nerdiag.corpus.span import Argument, Link, Span
from nerdiag.formats.brat import FORMAT
from tests.formats.patching import changing, patched_texts, read
from tests.formats.standoff_edits import (
    at_random,
    diff,
    differences,
    renaming,
    with_span,
    with_spans,
    written,
)

TEXT = "Ada Berg left Oslo for Ulm.\nShe sold red and blue cars."
ANN = """T7\tPER 0 8\tAda Berg
#1\tAnnotatorNotes T7\tsure
T2\tLOC 14 18\tOslo
N1\tReference T2 Wiki:Q585\tOslo
A3\tCertainty T2 low
T3\tLOC 23 26\tUlm

T4\tPER 28 31\tShe
T5\tTHING 37 40;50 54\tred cars
T6\tMove 9 13\tleft
E1\tMove:T6 Agent:T7 To:T3
A1\tNegated E1
R1\tBorn Arg2:T2 Arg1:T7\t
A2\tNegated R1
*\tEquiv T4 T7
"""
CONF = """# Types
[entities]
<PLACE>=LOC|CITY
PER
!Places
\tLOC\t<NORM>:Wiki
\t\tRIVER
\tCITY
THING

[relations]
<PLACE>=LOC|CITY
Born\tArg1:PER, Arg2:<PLACE>
Equiv\tArg1:PER, Arg2:PER, <REL-TYPE>:symmetric-transitive
[events]
Move\tAgent:PER, To?:LOC|CITY
[attributes]
<LEVELS>=low|high|LOC
Certainty\tArg:LOC, Value:<LEVELS>
Negated\tArg:<ANY>
"""
VISUAL = "[labels]\nLOC | LOC | Place\nCITY | City\n[drawing]\nLOC\tbgColor:red\nPER\tbgColor:blue\n"


@pytest.fixture
def opened(tmp_path):
    def opened(ann=ANN, text=TEXT, conf=CONF, **others):
        files = {"d.ann": ann, "d.txt": text, "annotation.conf": conf}
        for name, content in (files | {f"{name}.conf": own for name, own in others.items()}).items():
            (tmp_path / name).write_bytes(content.encode())
        return read(tmp_path / "d.ann", "brat")

    return opened


def test_a_relabelled_or_resized_span_changes_its_own_line_alone(opened):
    assert diff(with_span(opened(), "Oslo", label="CITY"), "brat") == [
        "- T2\tLOC 14 18\tOslo",
        "+ T2\tCITY 14 18\tOslo",
    ]
    assert diff(with_span(opened(), "Ada Berg", fragments=((4, 8),)), "brat") == [
        "- T7\tPER 0 8\tAda Berg",
        "+ T7\tPER 4 8\tBerg",
    ]


def test_a_quote_that_wraps_is_changed_or_removed_as_a_whole(opened):
    edit = opened("T1\tLOC 23 31\tUlm.\nShe\nT2\tPER 0 3\tAda\n")
    gone = ["- T1\tLOC 23 31\tUlm.", "- She"]
    assert diff(with_span(edit, "Ada", label="LOC"), "brat") == ["- T2\tPER 0 3\tAda", "+ T2\tLOC 0 3\tAda"]
    assert diff(with_span(edit, "Ulm.\nShe"), "brat") == gone
    shortened = diff(with_span(edit, "Ulm.\nShe", fragments=((23, 26),)), "brat")
    assert set(shortened) == {*gone, "+ T1\tLOC 23 26\tUlm"}


def test_a_removed_span_takes_along_what_refers_to_it(opened):
    assert diff(with_span(opened(), "Ada Berg"), "brat") == [
        f"- {line}"
        for line in ANN.split("\n")
        if line.split("\t")[0] in ("T7", "#1", "T6", "E1", "A1", "R1", "A2", "*")
    ]


def test_what_is_new_gets_fresh_ids_and_is_declared(opened):
    new = Span.at(23, 31, "ODD", attributes={"Negated": True, "kb_id": "Wiki:Q1", "note": "hm"})
    link = Link.relation("Near", new, Span.at(14, 18, "LOC"))
    edit = with_spans(
        opened(ANN + "A9\tNegated T11\n"), lambda _, span: span, [new], lambda own: [*own, link]
    )
    assert diff(edit, "brat") == [
        "+ T12\tODD 23 27;28 31\tUlm. She",
        "+ A10\tNegated T12",
        "+ N2\tReference T12 Wiki:Q1\t",
        "+ #2\tAnnotatorNotes T12\thm",
        "+ R2\tNear Arg1:T12 Arg2:T2",
        "+ ODD",
        "+ Near\tArg1:<ANY>, Arg2:<ANY>",
    ]
    assert "THING\nODD\n\n[relations]" in patched_texts(edit, "brat")["annotation.conf"]


def test_a_changed_value_keeps_its_line(opened):
    names = [{"type": "Reference", "id": "Wiki:Q2", "name": "Bergen"}]
    edit = with_span(
        opened(), "Oslo", attributes={"Certainty": "odd", "kb_id": "Wiki:Q2", "normalisations": names}
    )
    assert [line for line in diff(edit, "brat") if line[0] == "+"] == [
        "+ N1\tReference T2 Wiki:Q2\tBergen",
        "+ A3\tCertainty T2 odd",
    ]
    assert [one.code for one in FORMAT.patch(edit).notices] == ["brat-values"]


def test_links_keep_their_ids_and_the_order_of_their_roles(opened):
    def changed(links):
        event, relation, equivalence = links
        trigger = Argument("trigger", replace(event.arguments[0].span, label="Flee"))
        return (
            replace(event, label="Flee", arguments=(trigger, event.arguments[1])),
            replace(relation, label="Lived"),
            equivalence,
        )

    assert [
        line for line in diff(with_spans(opened(), lambda _, s: s, links=changed), "brat") if line[0] == "+"
    ] == [
        "+ T6\tFlee 9 13\tleft",
        "+ E1\tFlee:T6 Agent:T7",
        "+ R1\tLived Arg2:T2 Arg1:T7\t",
        "+ Lived\tArg1:<ANY>, Arg2:<ANY>",
        "+ Flee\tAgent*:<ANY>",
    ]


def test_an_event_that_goes_takes_along_the_events_about_it(opened):
    edit = with_span(opened(ANN + "T8\tSell 32 36\tsold\nE2\tSell:T8 Cause:E1\n"), "Ulm")
    losses, _, found = written(edit, "brat")
    assert losses == {"lost-loose-links"}
    assert {one.label for one in found if isinstance(one, Span | Link)} == {
        "PER",
        "LOC",
        "THING",
        "Born",
        "Equiv",
    }


def test_line_ends_and_the_way_that_offsets_count_stay(opened):
    edit = opened("T1\tPER 3 6\tAda\r\nT2\tLOC 7 11\tOslo", "🙂 Ada\r\nOslo or Ulm")
    edit = with_spans(edit, lambda _, span: span, [Span.at(15, 18, "LOC")])
    assert (
        patched_texts(edit, "brat")["d.ann"] == "T1\tPER 3 6\tAda\r\nT2\tLOC 7 11\tOslo\r\nT3\tLOC 15 18\tUlm"
    )


def test_a_renaming_reaches_the_configuration_and_spans_that_were_not_read(opened):
    edit = opened(
        ANN + "T9\tLOC 900 904\tRome\n",
        visual=VISUAL,
        kb_shortcuts="L LOC\nP\tPER\n",
        tools="[search]\nLOC\t<URL>:x\n",
    )
    texts = patched_texts(renaming(edit, LOC="GPE"), "brat")
    assert texts == {
        "d.ann": (ANN + "T9\tLOC 900 904\tRome\n").replace("LOC", "GPE"),
        "annotation.conf": CONF.replace("LOC", "GPE").replace("high|GPE", "high|LOC"),
        "visual.conf": VISUAL.replace("LOC", "GPE"),
        "kb_shortcuts.conf": "L GPE\nP\tPER\n",
    }


def test_merged_labels_are_declared_once(opened):
    texts = patched_texts(renaming(opened(visual=VISUAL), LOC="CITY"), "brat")
    assert "PER\n!Places\n\tRIVER\n\tCITY\t<NORM>:Wiki\nTHING\n" in texts["annotation.conf"]
    assert "<PLACE>=CITY\n" in texts["annotation.conf"]
    assert "To?:CITY\n" in texts["annotation.conf"]
    assert texts["visual.conf"] == "[labels]\nCITY | City\n[drawing]\nCITY\tbgColor:red\nPER\tbgColor:blue\n"


def test_spans_that_a_renaming_makes_equal_keep_their_lines(opened):
    ann = "T1\tA 0 3\tAda\nT2\tB 0 3\tAda\nA1\tNegated T1\n"
    assert patched_texts(renaming(opened(ann), A="B"), "brat")["d.ann"] == ann.replace("\tA ", "\tB ")


def test_entities_go_into_a1_and_the_rest_into_a2(tmp_path):
    for name, content in {
        "d.txt": TEXT,
        "d.a1": "T1\tPER 0 8\tAda Berg\n",
        "d.a2": "T2\tMove 9 13\tleft\nE1\tMove:T2 Agent:T1\n",
    }.items():
        (tmp_path / name).write_text(content)
    new = Span.at(14, 18, "LOC")
    link = Link.relation("In", Span.at(0, 8, "PER"), new)
    edit = with_spans(read(tmp_path / "d.a1", "brat"), lambda _, span: span, [new], lambda own: [*own, link])
    texts = patched_texts(edit, "brat")
    assert texts["d.a1"].endswith("Berg\nT3\tLOC 14 18\tOslo\n")
    assert texts["d.a2"].endswith("Agent:T1\nR1\tIn Arg1:T1 Arg2:T3\n")


def test_a_dropped_document_goes_with_its_text(opened):
    texts = patched_texts(replace(opened(), dropped=frozenset({0})), "brat")
    assert {name for name, text in texts.items() if text is None} == {"d.ann", "d.txt"}


def test_names_that_brat_does_not_allow_are_stood_for(tmp_path):
    labels = ["PER.NAM", "PER_NAM", "人名", "Cité"]
    spans = [[at, at + 1, label] for at, label in enumerate(labels)]
    nerdiag.save(nerdiag.load({"kim": [{"id": "d", "text": "abcd", "spans": spans}]}), tmp_path, "brat")
    ann = (tmp_path / "d.ann").read_text()
    assert [line.split()[1] for line in ann.splitlines()] == ["PER_NAM_", "PER_NAM", "u4EBA_u540D_", "Cite"]
    assert "u4EBA_u540D_ | 人名" in (tmp_path / "visual.conf").read_text()
    edit = read(tmp_path / "d.ann", "brat")
    assert [span.label for span in edit.records[0].entries[0].annotation.spans] == labels
    assert set(edit.reading.schema.labels) == set(labels)
    new = patched_texts(renaming(edit, **{"PER.NAM": "人名"}), "brat")
    assert differences(ann, new["d.ann"]) == ["- T1\tPER_NAM_ 0 1\ta", "+ T1\tu4EBA_u540D_ 0 1\ta"]
    assert "PER_NAM_" not in new["annotation.conf"]


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_read_back(opened, seed):
    values = {
        "Certainty": ["low", "high", ["low", "high"]],
        "Negated": [True],
        "note": ["a\nb", "c"],
        "kb_id": ["Q1"],
    }
    edit = at_random(Random(seed), opened(), ["PER", "LOC", "NEW"], values, link="Near")
    losses, wanted, found = written(edit, "brat")
    assert losses <= {"lost-id-fields"}
    assert found == wanted


def test_tabs_between_all_fields_are_read_and_kept(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.ann").write_text("T1\tPER\t0\t8\tAda Berg\nT2\tLevel 2\t14\t18\tOslo\n")
    edit = read(tmp_path / "a.ann", "brat")
    assert edit.records[0].entries[0].annotation.spans == [Span.at(0, 8, "PER"), Span.at(14, 18, "Level 2")]
    shorter = [Span.at(0, 3, "PER"), Span.at(14, 18, "Level 2")]
    texts = patched_texts(changing(edit, lambda _, work: replace(work, spans=shorter)), "brat")
    assert texts == {"a.ann": "T1\tPER\t0\t3\tAda\nT2\tLevel 2\t14\t18\tOslo\n"}
