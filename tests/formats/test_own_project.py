"""The UIMA and doccano writers fit the project that a corpus came from."""

import json

import pytest
from cassis import load_cas_from_xmi, load_typesystem

import nerdiag
from nerdiag.loading.output import render
from tests.formats.readback import save
from tests.formats.uima_samples import TSV_WITH_LINKS, xmi

THINGS = (
    '<c:Thing xmi:id="2" sofa="1" begin="0" end="3" kind="PER" comment="sure" concept="http://kb/1"/>'
    '<c:Thing xmi:id="3" sofa="1" begin="4" end="7" kind="LOC"/>'
    '<c:Tie xmi:id="4" sofa="1" begin="4" end="7" Governor="2" Dependent="3" how="near"/>'
)


def own_xmi(elements, members):
    return xmi(elements, members, "Ada Ulm").replace("webanno/custom", "org/team")


def test_gold_from_a_stored_project_is_on_the_layers_that_it_came_from(tmp_path):
    for name in ("kim", "lee"):
        save(tmp_path, f"in/{name}/d.xmi", own_xmi(THINGS, "2 3 4"))
    nerdiag.Project.create(tmp_path / "p.nerdiag", tmp_path / "in").close()
    with nerdiag.Project.open(tmp_path / "p.nerdiag") as project:
        gold = project.gold()
    table, output = render(gold, "webanno"), render(gold, "xmi")
    assert table.files["d.tsv"].decode().split("\n")[1:3] == [
        "#T_SP=org.team.Thing|concept|comment|kind",
        "#T_RL=org.team.Tie|how|BT_org.team.Thing",
    ]
    cas = load_cas_from_xmi(
        output.files["d.xmi"].decode(), load_typesystem(output.files["TypeSystem.xml"].decode())
    )
    (tie,) = cas.select("org.team.Tie")
    assert (tie.how, tie.Governor.kind, tie.Governor.concept, tie.Dependent.kind) == (
        "near",
        "PER",
        "http://kb/1",
        "LOC",
    )
    assert "layer-needed" not in [one.code for one in output.losses]


@pytest.mark.parametrize("format", ["xmi", "webanno"])
def test_a_layer_for_each_label_stays_so(tmp_path, format):
    spans = '<c:Per xmi:id="2" sofa="1" begin="0" end="3"/><c:Loc xmi:id="3" sofa="1" begin="4" end="7"/>'
    path = save(tmp_path, "d.xmi", own_xmi(spans, "2 3"))
    nerdiag.save(nerdiag.load(path, label_field="Per.-,Loc.-"), tmp_path / "out", format)
    again = nerdiag.load(tmp_path / "out", label_field="org.team.Per.-,org.team.Loc.-")
    assert [(span.start, span.label) for span in again.annotation(0, 0).spans] == [(0, "Per"), (4, "Loc")]


@pytest.mark.parametrize("layers_apart", [False, True])
def test_each_label_goes_back_to_its_layer(tmp_path, layers_apart):
    path = save(tmp_path, "d.tsv", TSV_WITH_LINKS)
    corpus = nerdiag.load(path, label_field="Thing.kind,Frame.label", layers_apart=layers_apart)
    text = render(corpus, "xmi").files["d.xmi"].decode()
    assert '<custom:Frame xmi:id="12" sofa="1" begin="9" end="13" label="Sale"' in text
    assert 'begin="14" end="17" kind="WORK_OF_ART"' in text


def doccano_lines(corpus):
    output = render(corpus, "doccano")
    return list(map(json.loads, output.files[""].splitlines())), [one.code for one in output.losses]


def test_doccano_counts_graphemes_where_its_project_did(tmp_path):
    line = {"id": 1, "text": "👩‍🔬 Pavo Lind joined.", "label": [[2, 11, "PER"]], "Comments": []}
    corpus = nerdiag.load(save(tmp_path, "kim.jsonl", json.dumps(line)), offsets="graphemes")
    lines, codes = doccano_lines(corpus)
    assert (lines[0]["label"], codes) == ([[2, 11, "PER"]], ["graphemes-needed"])
    again = nerdiag.load(save(tmp_path, "lee.jsonl", json.dumps(lines[0])))
    assert again.annotation(0, 0).spans == corpus.annotation(0, 0).spans


def test_every_doccano_line_has_every_field():
    records = [
        {"id": "a", "text": "Mira left.", "meta": {"page": 3, "filename": "a.pdf"}, "spans": []},
        {"id": "b", "text": "Pavo stayed.", "spans": [[0, 4, "PER"]]},
    ]
    lines, codes = doccano_lines(nerdiag.load({"kim": records}))
    assert [(line["page"], line["meta_filename"]) for line in lines] == [(3, "a.pdf"), ("", "")]
    assert codes == ["lost-metadata"]


def test_doccano_must_allow_spans_that_overlap():
    record = {"id": "a", "text": "Labs of Dovely", "spans": [[0, 14, "ORG"], [8, 14, "LOC"]]}
    assert doccano_lines(nerdiag.load({"kim": [record]}))[1] == ["overlaps-needed"]
