"""WebAnno TSV, XMI and INCEpTION projects, written back."""

import io
import json
import zipfile
from dataclasses import replace
from random import Random

import pytest
from cassis import load_cas_from_json, load_cas_from_xmi, load_typesystem

import nerdiag
from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Annotation, Argument, Link, Span
from nerdiag.formats.registry import get_format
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
from tests.formats.uima_samples import LEGACY_JSON, TSV, TSV_WITH_LINKS, xmi

XMI = """<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///my.ecore">
  <cas:NULL xmi:id="0"/>
  <!-- <c:Thing xmi:id="99"/> -->
  <c:Thing xmi:id="7" sofa="1" begin="3" end="11" label='PER' note="a > b"/>
  <c:Thing xmi:id="8" sofa="1" begin="17" end="20" label="LOC"><tags>big</tags></c:Thing>
  <c:Rel xmi:id="9" sofa="1" begin="17" end="20" Governor="7" Dependent="8" label="sold"/>
  <c:Frame xmi:id="10" sofa="1" begin="12" end="16" label="Sale" args="11 12"/>
  <c:Slot xmi:id="11" role="seller" target="7"/>
  <c:Slot xmi:id="12" role="goods" target="8"/>
  <c:Meta xmi:id="13" sofa="1" topic="trade"/>
  <cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="&#128578; Ada Berg sold Ulm to ex-Oslo"/>
  <cas:View sofa="1" members="7 8 9 10 13"/>
</xmi:XMI>
"""
TYPES = {
    "Thing": {"label": "uima.cas.String", "note": "uima.cas.String", "tags": "uima.cas.StringArray"},
    "Rel": {"label": "uima.cas.String", "Governor": "my.Thing", "Dependent": "my.Thing"},
    "Frame": {"label": "uima.cas.String", "args": "uima.cas.FSArray"},
    "Slot": {"role": "uima.cas.String", "target": "my.Thing"},
    "Meta": {"topic": "uima.cas.String"},
}
PARENTS = {"Slot": "uima.cas.TOP", "Meta": "uima.cas.AnnotationBase"}
TYPE_SYSTEM = (
    '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types>'
    + "".join(
        f"<typeDescription><name>my.{name}</name>"
        f"<supertypeName>{PARENTS.get(name, 'uima.tcas.Annotation')}</supertypeName><features>"
        + "".join(
            f"<featureDescription><name>{feature}</name><rangeTypeName>{kind}</rangeTypeName></featureDescription>"
            for feature, kind in features.items()
        )
        + "</features></typeDescription>"
        for name, features in TYPES.items()
    )
    + "</types></typeSystemDescription>"
)


def same(_, span):
    return span


@pytest.fixture
def tsv(tmp_path):
    def opened(content=TSV, **options):
        (tmp_path / "d.tsv").write_bytes(content.replace("→", "\t").encode())
        return read(tmp_path / "d.tsv", "webanno", **options)

    return opened


@pytest.fixture
def cas(tmp_path):
    def opened(content=XMI, label_field="Thing.label", **options):
        (tmp_path / "d.xmi").write_bytes(content.encode())
        (tmp_path / "TypeSystem.xml").write_text(TYPE_SYSTEM)
        return read(tmp_path / "d.xmi", "xmi", label_field=label_field, **options)

    return opened


def rows(edit, sign="+"):
    return [line[2:].replace("\t", "→") for line in diff(edit, "webanno") if line[0] == sign]


def elements(edit, sign="+"):
    return [line[2:].strip() for line in diff(edit, "xmi") if line[0] == sign]


def test_a_stacked_span_changes_its_own_part_of_a_cell(tsv):
    edit = with_span(tsv(), "Oslo", label="A_B|C", attributes={"kb_id": "Q1"})
    assert rows(edit) == ["1-2→3-7→Oslo→*[1]|Q1[2]→ORG[1]|A\\_B\\|C[2]→"]
    assert rows(with_span(tsv(), "Oslo Bank")) == ["1-2→3-7→Oslo→*[2]→LOC[2]→", "1-3→8-12→Bank→_→_→"]


def test_rows_for_parts_of_tokens_come_and_go(tsv):
    edit = with_spans(tsv(), same, [Span.at(9, 14, "X")])
    assert rows(edit) == ["1-3.1→10-12→nk→*[3]→X[3]→", "1-4.2→13-15→ex→*[3]→X[3]→"]
    edit = with_span(tsv(TSV + "1-4.2→13-15→ex→*→X→\n"), "Ulm", fragments=((12, 18),))
    assert rows(edit) == ["1-4→13-19→ex-Ulm→*→LOC→", "1-4.1→13-15→ex→*→X→"]


def test_references_follow_a_span_to_its_new_row_and_number(tsv):
    edit = tsv(TSV_WITH_LINKS, label_field="Thing.kind")
    edit = with_spans(
        edit,
        lambda words, s: replace(s, fragments=((4, 8),)) if words == "Ada Berg" else s,
        [Span.at(14, 17, "LOC")],
    )
    assert rows(edit) == [
        "1-1→0-3→Ada→_→_→_→_→_→NNP→name[1]→same->1-1→_→_→",
        "1-3→9-13→sold→_→_→Sale→seller;goods→1-2[1];1-4[2]→VBD→_→_→_→_→",
        "1-4→14-17→Ulm→*[2]|*[3]→WORK\\_OF\\_ART[2]|LOC[3]→_→_→_→NNP→_→_→owns→1-2[1_2]→",
    ]


def test_a_removed_span_takes_its_relations_and_slots_along(tsv):
    edit = with_span(tsv(TSV_WITH_LINKS, label_field="Thing.kind"), "Ulm")
    assert rows(edit) == [
        "1-3→9-13→sold→_→_→Sale→seller→1-1[1]→VBD→_→_→_→_→",
        "1-4→14-17→Ulm→_→_→_→_→_→NNP→_→_→_→_→",
    ]


def test_a_layer_that_the_export_left_out_gets_its_columns(tsv):
    edit = tsv("#FORMAT=WebAnno TSV 3.3\r\n\r\n\r\n#Text=Ada left\r\n1-1→0-3→Ada→\r\n1-2→4-8→left→")
    text = patched_texts(with_spans(edit, same, [Span.at(0, 3, "PER")]), "webanno")["d.tsv"]
    assert text.replace("\t", "→").split("\r\n")[1:] == [
        TSV.split("\n")[1],
        *("", "", "#Text=Ada left", "1-1→0-3→Ada→*→PER→", "1-2→4-8→left→_→_→"),
    ]


def test_a_spreadsheet_keeps_its_commas(tsv):
    edit = with_span(tsv(TSV.replace("→", ",")), "Ulm", label="a,b")
    assert rows(edit) == ['1-4.1,16-19,Ulm,*,"a,b",']


def test_what_a_table_cannot_hold_is_listed(tsv):
    new = Span(((1, 3), (7, 11)), "X", attributes={"mood": "odd"})
    edit = with_spans(tsv(), same, [new], lambda _: [Link.relation("r", new, Span.at(2, 6, "LOC"))])
    assert written(edit, "webanno")[0] == {"lost-fragments", "lost-edges", "lost-attributes", "lost-links"}


def test_an_element_changes_only_the_attributes_concerned(cas):
    edit = with_span(cas(), "Ada Berg", label="it's", fragments=((6, 10),), attributes={"tags": ["a&", "b"]})
    assert elements(edit) == [
        """<c:Thing xmi:id="7" sofa="1" begin="7" end="11" label='it&apos;s'>"""
        "<tags>a&amp;</tags><tags>b</tags></c:Thing>"
    ]
    assert elements(with_span(cas(), "Ulm", fragments=((16, 18),))) == [
        '<c:Thing xmi:id="8" sofa="1" begin="17" end="19" label="LOC"><tags>big</tags></c:Thing>',
        '<c:Rel xmi:id="9" sofa="1" begin="17" end="19" Governor="7" Dependent="8" label="sold"/>',
    ]


def test_a_removed_element_leaves_no_reference(cas):
    edit = with_span(cas(), "Ulm")
    assert [line.split('"')[1] for line in elements(edit, "-")] == ["8", "9", "10", "12", "1"]
    assert elements(edit) == [
        '<c:Frame xmi:id="10" sofa="1" begin="12" end="16" label="Sale" args="11"/>',
        '<cas:View sofa="1" members="7 10 13"/>',
    ]


def test_one_that_an_unknown_feature_points_to_only_leaves_the_view(cas):
    edit = with_span(cas(XMI.replace('topic="trade"', 'about="8"')), "Ulm")
    assert [line.split('"')[1] for line in elements(edit, "-")] == ["9", "10", "12", "1"]


def test_new_elements_join_their_layer_and_the_view(cas):
    new = Span.at(26, 30, "LOC")

    def links(own):
        event = replace(own[1], arguments=(*own[1].arguments, Argument("buyer", new)))
        return own[0], event, Link.relation("in", Span.at(16, 19, "LOC"), new)

    edit = with_spans(cas(label_field="Thing.label,Frame.label"), same, [new], links)
    (change,) = edit.entries
    wanted = replace(change.wanted, document_labels={"Meta.topic": "towns"})
    assert elements(replace(edit, entries=[replace(change, wanted=wanted)])) == [
        '<c:Thing xmi:id="14" sofa="1" begin="27" end="31" label="LOC"/>',
        '<c:Rel xmi:id="15" sofa="1" begin="27" end="31" Governor="8" Dependent="14" label="in"/>',
        '<c:Frame xmi:id="10" sofa="1" begin="12" end="16" label="Sale" args="11 12 16"/>',
        '<c:Slot xmi:id="16" target="14" role="buyer"/>',
        '<c:Meta xmi:id="13" sofa="1" topic="towns"/>',
        '<cas:View sofa="1" members="7 8 9 10 13 14 15"/>',
    ]


def test_a_span_moves_to_the_layer_that_is_its_new_label(cas):
    spans = '<c:Per xmi:id="2" sofa="1" begin="3" end="6"/><c:Loc xmi:id="3" sofa="1" begin="0" end="2"/>'
    losses, wanted, found = written(with_span(cas(xmi(spans, "2 3"), None), "Ada", label="Loc"), "xmi")
    assert (losses, found) == (set(), wanted)
    assert written(with_span(cas(xmi(spans, "2 3"), None), "Ada", label="Org"), "xmi")[0] == {"lost-labels"}


def test_a_first_span_declares_its_namespace(cas):
    edit = changing(cas(xmi("", ""), None), lambda *_: Annotation([Span.at(2, 5, "PER")]))
    losses, wanted, found = written(edit, "xmi")
    assert (losses, found) == (set(), wanted)


def test_a_renaming_reaches_a_span_that_was_not_read(cas):
    content = XMI.replace('begin="3" end="11"', 'begin="300" end="311"')
    assert patched_texts(renaming(cas(content), PER="NAME"), "xmi") == {
        "d.xmi": content.replace("PER", "NAME")
    }


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_of_a_table_read_back(tsv, seed):
    edit = tsv(TSV_WITH_LINKS, label_field="Thing.kind")
    edit = at_random(Random(seed), edit, ["PER", "a|b", "*"], {"note": ["x;y", "[1]"]}, link="near")
    losses, wanted, found = written(edit, "webanno", label_field="Thing.kind")
    assert losses <= {"lost-chains"}
    assert found - wanted == {one for one in found - wanted if getattr(one, "label", "") == "same"}
    assert wanted <= found


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_of_xmi_read_back_and_load_in_cassis(cas, tmp_path, seed):
    values = {"note": ["x\n<y>"], "tags": ["big", ["a", "b"]]}
    edit = at_random(Random(seed), cas(), ["PER", 'a"b'], values, link="near")
    losses, wanted, found = written(edit, "xmi", label_field="Thing.label")
    assert (losses, found) == (set(), wanted)
    loaded = load_cas_from_xmi(tmp_path / "d.xmi", load_typesystem(TYPE_SYSTEM))
    assert {Span.at(one.begin, one.end, one.label) for one in loaded.select("my.Thing")} == set(
        edit.entries[0].wanted.spans
    )


@pytest.fixture
def cas_json(tmp_path):
    load_cas_from_xmi(XMI, load_typesystem(TYPE_SYSTEM)).to_json(tmp_path / "d.json", pretty_print=True)
    return read(tmp_path / "d.json", "cas-json", label_field="Thing.label")


def test_json_changes_only_the_values_concerned(cas_json):
    edit = with_span(cas_json, "Ada Berg", label="NAME", fragments=((6, 10),))
    assert {line[2:].strip(" ,\r") for line in diff(edit, "cas-json") if line[0] == "+"} == {
        '"begin": 7',
        '"label": "NAME"',
    }


def test_legacy_json_is_not_changed(tmp_path):
    (tmp_path / "d.json").write_text(LEGACY_JSON)
    with pytest.raises(OutputError, match="legacy JSON"):
        diff(with_span(read(tmp_path / "d.json", "cas-json"), "Ada"), "cas-json")


@pytest.mark.parametrize("seed", range(15))
def test_random_edits_of_json_read_back_and_load_in_cassis(cas_json, tmp_path, seed):
    edit = at_random(Random(seed), cas_json, ["PER", "X"], {"tags": ["big", ["a", "b"]]}, link="near")
    losses, wanted, found = written(edit, "cas-json", label_field="Thing.label")
    assert (losses, found) == (set(), wanted)
    loaded = load_cas_from_json((tmp_path / "d.json").read_text())
    spans = {Span.at(one.begin, one.end, one.label) for one in loaded.select("my.Thing")}
    assert spans == set(edit.entries[0].wanted.spans)


def zipped(files):
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return made.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def project(tmp_path, top="", **more):
    tags = [{"tag_name": name, "tag_description": name.lower()} for name in ("PER", "LOC", "CITY")]
    manifest = {
        "source_documents": [{"name": "a.txt", "state": "ANNOTATION_FINISHED"}],
        "annotation_documents": [
            {"name": "a.txt", "user": user, "state": "FINISHED"} for user in ("kim", "lee")
        ],
        "tag_sets": [{"name": "Kinds", "tags": tags}],
        "layers": [
            {"name": "webanno.custom.Span", "features": [{"name": "label", "tag_set": {"name": "Kinds"}}]}
        ],
    }
    span = '<c:Span xmi:id="7" sofa="1" begin="3" end="6" label="PER"/>'
    town = '<c:Span xmi:id="8" sofa="1" begin="7" end="10" label="CITY"/>'
    works = {"INITIAL_CAS": ("", ""), "kim": (span + town, "7 8"), "lee": (span + town, "7 8")}
    files = {
        "exportedproject.json": json.dumps(manifest, indent=2),
        "annotation_ser/a.txt/kim.ser": b"\xac\xed",
    }
    for user, own in works.items():
        inner = {f"{user}.xmi": xmi(*own, "&#128578; Ada Ulm"), "TypeSystem.xml": TYPE_SYSTEM}
        files[f"annotation/a.txt/{user}.zip"] = zipped(inner)
    (path := tmp_path / "p.zip").write_bytes(
        zipped({top + name: own for name, own in (files | more).items()})
    )
    return path


def spans_of(corpus, layer):
    return [(one.start, one.end, one.label) for one in corpus.annotation(0, corpus.layer_index(layer)).spans]


@pytest.mark.parametrize("top", ["", "export/"])
def test_gold_goes_into_the_curation_of_a_project(tmp_path, top):
    path = project(tmp_path, top)
    notices = nerdiag.save(nerdiag.merge(path), tmp_path / "out", "source", source=path)
    old, new = (unzipped(one.read_bytes()) for one in (path, tmp_path / "out/p.zip"))
    curation, manifest = f"{top}curation/a.txt/CURATION_USER.zip", f"{top}exportedproject.json"
    assert {name for name in new if new[name] != old.get(name)} == {curation, manifest}
    assert set(unzipped(new[curation])) == {"CURATION_USER.xmi", "TypeSystem.xml"}
    assert new[manifest] == old[manifest].replace(b"ANNOTATION_FINISHED", b"CURATION_FINISHED")
    assert spans_of(nerdiag.load(tmp_path / "out/p.zip"), "curation") == [(2, 5, "PER"), (6, 9, "CITY")]
    assert [one.code for one in notices] == ["serialised-unchanged"]


def test_gold_finishes_a_curation_that_was_begun(tmp_path):
    draft = xmi('<c:Span xmi:id="5" sofa="1" begin="3" end="6" label="LOC"/>', "5", "&#128578; Ada Ulm")
    nerdiag.merge(
        project(tmp_path, **{"curation/a.txt/CURATION_USER.xmi": draft}), output=tmp_path / "out", to="source"
    )
    new = unzipped((tmp_path / "out/p.zip").read_bytes())
    assert b'xmi:id="5" sofa="1" begin="3" end="6" label="PER"' in new["curation/a.txt/CURATION_USER.xmi"]
    assert spans_of(nerdiag.load(tmp_path / "out/p.zip"), "curation") == [(2, 5, "PER"), (6, 9, "CITY")]


def test_a_renaming_reaches_everyone_and_the_tag_set_of_an_unpacked_project(tmp_path):
    with zipfile.ZipFile(project(tmp_path)) as archive:
        archive.extractall(tmp_path / "in")
    nerdiag.convert(tmp_path / "in", output=tmp_path / "out", to="source", map={"PER": "NAME", "CITY": "LOC"})
    old, new = ((tmp_path / side / "exportedproject.json").read_text() for side in ("in", "out"))
    assert [tuple(tag.values()) for tag in json.loads(new)["tag_sets"][0]["tags"]] == [
        ("NAME", "per"),
        ("LOC", "loc"),
    ]
    assert len(differences(old, new)) == 6
    assert spans_of(nerdiag.load(tmp_path / "out"), "lee") == [(2, 5, "NAME"), (6, 9, "LOC")]


def test_a_new_label_joins_the_tag_set(tmp_path):
    edit = with_span(read(project(tmp_path), "inception"), "Ulm", label="ORG")
    tags = json.loads(patched_texts(edit, "inception")["exportedproject.json"])["tag_sets"][0]["tags"]
    assert tags[3:] == [{"tag_name": "ORG", "tag_description": None}]


def test_a_dropped_document_leaves_the_project(tmp_path):
    edit = replace(read(project(tmp_path, **{"source/a.txt": "x"}), "inception"), dropped=frozenset({0}))
    texts = patched_texts(edit, "inception")
    assert "a.txt" not in texts.pop("exportedproject.json")
    assert texts == dict.fromkeys(["INITIAL_CAS.zip", "kim.zip", "lee.zip", "kim.ser", "a.txt"])


def test_a_project_in_another_format_says_how_to_export_it(tmp_path):
    path = project(tmp_path, **{"annotation/b.txt/kim.conll": "Ada B-PER\n"})
    with pytest.raises(OutputError, match=r"kim\.conll would have to change"):
        get_format("inception").patch(renaming(read(path, "inception"), PER="NAME"))
