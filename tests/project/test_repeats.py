"""A span that one annotator marked twice with different values, and linking ids that are decided."""

import pytest

import nerdiag
from nerdiag.corpus.repeats import apart
from nerdiag.project.file.snapshot import corpus_from_parts, corpus_to_parts
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.choices import value_options

TEXT = "Footprinting shows a box."
TWICE = """T1\tECO 0 12\tFootprinting
A1\tCategory T1 Site
T2\tECO 0 12\tFootprinting
A2\tCategory T2 Binding
N1\tReference T2 eco:96\tshift assay
T3\tTERM 21 24\tbox
R1\tShows Arg1:T2 Arg2:T3
"""
ONCE = "T1\tECO 0 12\tFootprinting\nA1\tCategory T1 Site\nN1\tReference T1 eco:18\tfootprint\n"
AS_GIVEN = [("Site", None), ("Binding", "eco:96")]


def team(tmp_path, **works):
    for name, work in works.items():
        (folder := tmp_path / "team" / name).mkdir(parents=True)
        (folder / "d.txt").write_text(TEXT)
        (folder / "d.ann").write_text(work)
    return tmp_path / "team"


def values(corpus, layer=0):
    spans = apart(corpus.annotation(0, layer).spans)
    return [(s.attributes.get("Category"), s.attributes.get("kb_id")) for s in spans if s.label == "ECO"]


def site_of(project, name):
    return next(site for site in project.attribute_sites() if site.name == name)


def test_it_counts_once_with_all_its_values_and_the_notices_tell_the_two_kinds_apart(tmp_path):
    corpus = nerdiag.load(team(tmp_path, ann=TWICE + "T4\tTERM 21 24\tbox\n"))
    span, _ = corpus.annotation(0, 0).spans
    assert span.attributes["Category"] == ["Site", "Binding"]
    assert {one.name: one.kind for one in corpus.attributes}["Category"] == "single"
    said = {one.code: one.message for one in corpus.notices}
    assert "leaves out 1 repeat (team 1)" in said["repeated-spans"]
    assert "concerns 1 repeat (team 1)" in said["repeated-with-values"]


def test_the_order_of_repeats_is_no_dispute_and_each_value_is_offered(tmp_path):
    turned = TWICE.replace("T1 Site", "T1 Binding").replace("T2 Binding", "T2 Site")
    corpus = nerdiag.load(team(tmp_path, ann=TWICE, bob=turned, cy=ONCE))
    assert not AdjudicationState.of(corpus.select(layers=["ann", "bob"])).inputs.values.sites
    state = AdjudicationState.of(corpus)
    (place,) = (one for one in state.inputs.values.sites if one.attribute == "Category")
    options = [(one.value, one.names, one.remark) for one in value_options(state, place)]
    assert options[0][:2] == (["Site", "Binding"], ["ann", "bob"])
    assert ("Binding", [], "in 2 of 3") in options


@pytest.mark.parametrize("name", ["brat", "jsonl", "labelstudio", "bioc", "medtator", "csv"])
def test_an_export_has_each_as_it_was_given(tmp_path, name):
    losses = nerdiag.save(nerdiag.load(team(tmp_path, ann=TWICE)), tmp_path / "out", name)
    assert "lost-repeats" not in [one.code for one in losses]
    again = nerdiag.load(tmp_path / "out", format=name)
    assert values(again) == AS_GIVEN
    for link in again.annotation(0, 0).links:
        assert link.span("head").attributes["Category"] == "Binding"


@pytest.mark.parametrize("name", ["conll", "prodigy", "xmi"])
def test_an_export_that_writes_it_once_says_so(tmp_path, name):
    losses = nerdiag.save(nerdiag.load(team(tmp_path, ann=TWICE)), tmp_path / "out", name)
    assert "lost-repeats" in [one.code for one in losses]


def test_rework_returns_each_with_the_decided_id_and_its_name(tmp_path):
    with nerdiag.Project.create(tmp_path / "p.nerdiag", team(tmp_path, ann=TWICE, bob=ONCE)) as project:
        project.flag(site_of(project, "Category"))
        nerdiag.rework(project, output=tmp_path / "first")
        project.decide_attribute(site_of(project, "kb_id"), "eco:18")
        nerdiag.rework(project, output=tmp_path / "second")
    assert values(nerdiag.load(tmp_path / "first/ann/ann")) == AS_GIVEN
    assert values(nerdiag.load(tmp_path / "second/ann/ann")) == [("Site", "eco:18"), ("Binding", "eco:18")]
    assert (tmp_path / "second/ann/ann/d.ann").read_text().count("eco:18\tfootprint\n") == 2


def test_gold_that_has_both_values_has_both_spans_also_in_a_copy_of_the_files(tmp_path):
    folder = team(tmp_path, ann=TWICE, bob=TWICE, cy=ONCE, di="", ed=TWICE)
    nerdiag.merge(folder, method="vote", to="brat", output=tmp_path / "gold")
    assert values(nerdiag.load(tmp_path / "gold")) == AS_GIVEN
    nerdiag.merge(folder, method="vote", to="source", output=tmp_path / "copy")
    assert (tmp_path / "copy/ann/d.ann").read_text() == TWICE
    copy = nerdiag.load(tmp_path / "copy")
    assert [values(copy, layer) for layer in range(5)] == [AS_GIVEN] * 5
    assert "eco:96\tshift assay" in (tmp_path / "copy/di/d.ann").read_text()


@pytest.mark.parametrize(("decided", "name"), [("eco:18", "footprint"), ("eco:7", "")])
def test_a_decided_id_is_written_back_with_the_name_that_anyone_gave_it(tmp_path, decided, name):
    folder = team(
        tmp_path, ann=ONCE.replace("18\tfootprint", "96\t"), bob=ONCE, cy=ONCE.replace("footprint\n", "\n")
    )
    with nerdiag.Project.create(tmp_path / "p.nerdiag", folder) as project:
        project.decide_attribute(site_of(project, "kb_id"), decided)
        nerdiag.merge(project, to="source", output=tmp_path / "copy")
        nerdiag.merge(project, to="brat", output=tmp_path / "gold")
    for path in ("copy/ann/d.ann", "gold/d.ann"):
        assert f"N1\tReference T1 {decided}\t{name}\n" in (tmp_path / path).read_text()


def test_an_older_project_opens_and_asks_for_a_reload(tmp_path):
    parts = corpus_to_parts(nerdiag.load(team(tmp_path, ann=TWICE + "T4\tTERM 21 24\tbox\n")))
    assert values(corpus_from_parts(parts)) == AS_GIVEN
    del parts["repeats"]
    assert corpus_from_parts(parts).notices[-1].code == "repeats-not-stored"


@pytest.mark.parametrize("name", ["jsonl", "csv", "labelstudio", "prodigy", "xmi", "webanno"])
@pytest.mark.parametrize("through", ["brat", "bioc"])
def test_other_formats_take_a_decided_id_beside_the_field_that_it_came_from(tmp_path, through, name):
    nerdiag.save(nerdiag.load(team(tmp_path, ann=TWICE, bob=ONCE)), tmp_path / "first", through)
    nerdiag.save(
        nerdiag.load(tmp_path / "first"), files := tmp_path / f"files{'.csv' * (name == 'csv')}", name
    )
    with nerdiag.Project.create(tmp_path / "p.nerdiag", files) as project:
        project.decide_attribute(site_of(project, "kb_id"), "eco:7")
        project.decide_attribute(site_of(project, "Category"), ["Site", "Binding"])
        nerdiag.merge(project, to="source", output=tmp_path / "copy", open_sites="vote")
    copy = nerdiag.load(tmp_path / "copy")
    assert {kb_id for _, kb_id in values(copy, len(copy.layers) - 1)} == {"eco:7"}
