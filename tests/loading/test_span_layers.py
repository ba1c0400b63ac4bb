"""Span layers, from reading to export."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerdiag
from nerdiag.analyses.agreement.analysis import agree
from nerdiag.analyses.audit.tables.structure import Structure
from nerdiag.analyses.disagreements.mentions import Mentions
from nerdiag.analyses.disagreements.sites import find_sites
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.loading.schema_file import parse_schema, schema_toml
from tests.formats.readback import save
from tests.formats.test_uima_layers import ADA, OSLO, team
from tests.support import answers, assert_plan_repeats, corpus_of, run, spans_of

TEXT = "Ada Berg left Oslo Bank in May"
LAYERS = {"PER": "entities", "LOC": "entities", "HEAD": "sections", "BODY": "sections"}
EDGES = [(0, 3), (0, 8), (4, 13), (14, 18), (14, 23), (0, 30)]
WORK = st.lists(st.tuples(st.sampled_from(EDGES), st.sampled_from(list(LAYERS))), max_size=6)


def layered(texts=TEXT, **work):
    return replace(corpus_of(texts, **work), declared_schema=Schema(inferred=True, span_layers=LAYERS))


def versions(corpus):
    return sorted(sorted(site.items()) for site in find_sites(corpus).all_versions())


@given(WORK, WORK, WORK)
def test_each_is_measured_and_disputed_as_if_alone(kim, lee, max_):
    both = [((0, 3), "PER"), ((0, 30), "BODY")]
    work = {"kim": kim + both, "lee": lee, "max": max_}
    whole = layered(**{name: [(*edges, label) for edges, label in own] for name, own in work.items()})
    parts = [
        corpus_of(
            TEXT,
            **{n: [(*at, label) for at, label in own if LAYERS[label] == layer] for n, own in work.items()},
        )
        for layer in ("entities", "sections")
    ]
    together, alone = agree(whole, bootstrap=0), [agree(part, bootstrap=0) for part in parts]
    assert [one.measures for one in together.span_layers] == [one.measures for one in alone]
    assert versions(whole) == sorted(versions(parts[0]) + versions(parts[1]))
    nested = [Mentions.of(find_sites(corpus)).nested.sum() for corpus in (whole, *parts)]
    assert nested[0] == nested[1] + nested[2]
    for name, counts in together.comparisons.by_span.items():
        assert counts.sum() == sum(one.comparisons.by_span[name].sum() for one in alone)
    assert not together.confusion.reindex(index=["PER", "LOC"], columns=["HEAD", "BODY"]).sum().sum()


def test_overlap_between_two_is_no_shape():
    structure = Structure.of(layered(kim=[(0, 3, "PER"), (0, 8, "PER"), (0, 30, "BODY"), (14, 18, "LOC")]))
    assert (structure.shapes["nested"].sum(), structure.lost_when_flat.sum()) == (1, 1)


def test_a_string_may_have_a_label_in_each():
    def found(corpus):
        return {one["check"] for one in nerdiag.audit(corpus).to_json()["findings"]}

    spans = [(0, 3, "PER"), (0, 3, "HEAD")]
    assert {"ambiguous-strings", "not-flat"} <= found(corpus_of(TEXT, kim=spans)) - found(layered(kim=spans))


def test_a_reload_moves_no_decision_to_another(tmp_path):
    body = f'Part {OSLO} label="BODY"'
    work = team(tmp_path, kim=[f'Name {ADA} label="PER"', body], lee=[body])
    with nerdiag.Project.create(tmp_path / "p.nerdiag", work, layers_apart=True) as project:
        project.decide(project.next_site(), [])
        team(tmp_path, lee=[f'Part {ADA} label="HEAD"', body])
        project.reload()
        site = project.next_site()
        project.decide(site, [Span.at(0, 3, "HEAD")])
        assert project.next_site() is None


def test_gamma_aligns_within_one():
    work = {"kim": [(0, 3, "PER")], "lee": [(0, 3, "HEAD")]}
    apart, pooled = (agree(make(TEXT, **work), bootstrap=0, gamma=True) for make in (layered, corpus_of))
    assert apart.gamma.observed_disorder > pooled.gamma.observed_disorder


@pytest.fixture
def folder(tmp_path):
    return team(
        tmp_path,
        kim=[f'Name {ADA} label="PER" mood="sure"', f'Name {OSLO} label="X"', f'Part {ADA} label="HEAD"'],
        lee=[f'Name {ADA} label="PER"', f'Part {OSLO} label="X"'],
    )


@pytest.mark.parametrize("apart", [False, True])
def test_only_a_shared_label_gets_a_prefix(tmp_path, folder, apart):
    paths = sorted(folder.iterdir()) if apart else [folder]
    corpus = nerdiag.load(*paths, layers_apart=True)
    assert corpus.schema.span_layers == {"PER": "Name", "Name:X": "Name", "HEAD": "Part", "Part:X": "Part"}
    assert [(one.name, sorted(one.labels)) for one in corpus.attributes] == [("mood", ["Name:X", "PER"])]
    assert_plan_repeats(tmp_path, *paths, layers_apart=True)


def test_one_is_kept(folder):
    assert nerdiag.load(folder, span_layer="Part").labels == ("HEAD", "Part:X")
    assert nerdiag.load(folder, span_layer="Part", map={"HEAD": "TOP"}).labels == ("Part:X", "TOP")
    with pytest.raises(nerdiag.InputError, match="Choose from: Name and Part"):
        nerdiag.load(folder, span_layer="Parts")


def test_predictions_follow_the_choice(folder):
    kim, lee = sorted(folder.iterdir())
    scored = json.loads(run("evaluate", kim, lee, "--span-layer", "Name", "--json").stdout)["systems"][0]
    assert (scored["precision"], scored["recall"]) == (1, 0.5)


def test_the_command_has_a_row_for_each(folder):
    rows = json.loads(run("agree", folder, "--layers-apart", "--json").stdout)["span_layers"]
    figures = [(row["name"], row["measures"]["f1_exact"]["value"]) for row in rows]
    assert figures == [("Name", pytest.approx(2 / 3)), ("Part", 0)]
    assert "Span layers" in run("agree", folder, "--layers-apart").stdout


def test_an_attribute_is_measured_in_its_own(tmp_path):
    both = [f'Part {ADA} label="HEAD"']
    work = team(
        tmp_path, kim=[*both, f'Name {ADA} label="PER" mood="sure"'], lee=[*both, f'Name {ADA} label="PER"']
    )
    (row,) = nerdiag.agree(work, layers_apart=True, bootstrap=0).to_json()["attributes"]
    assert (row["items"], row["agreement"]) == (1, 0)
    assert [row] == nerdiag.agree(work, span_layer="Name", bootstrap=0).to_json()["attributes"]


def test_a_project_keeps_them(tmp_path, folder):
    nerdiag.Project.create(tmp_path / "p.nerdiag", folder, layers_apart=True).close()
    assert len(nerdiag.agree(tmp_path / "p.nerdiag").to_json()["span_layers"]) == 2
    assert nerdiag.load(tmp_path / "p.nerdiag", span_layer="Part").labels == ("HEAD", "Part:X")
    merged = run(
        "merge", tmp_path / "p.nerdiag", "--to", "conll", "-o", tmp_path / "gold", "--open-sites", "consensus"
    )
    assert merged.exit_code == 0, merged.stderr
    assert sorted(path.stem for path in (tmp_path / "gold").glob("*.conll")) == ["Name", "Part"]


@pytest.mark.parametrize("name", ["jsonl", "xmi", "webanno"])
def test_formats_with_layers_hold_them(tmp_path, folder, name):
    corpus, target = nerdiag.load(folder, layers_apart=True), tmp_path / f"out.{name}"
    nerdiag.save(corpus, target, name)
    again = nerdiag.load(target, layers_apart=name != "jsonl")
    assert again.schema.span_layers == corpus.schema.span_layers
    assert [spans_of(again, who) for who in ("kim", "lee")] == [
        spans_of(corpus, who) for who in ("kim", "lee")
    ]


def test_other_formats_get_a_file_for_each(tmp_path, folder):
    nerdiag.save(nerdiag.load(folder, layers_apart=True), tmp_path / "out", "csv")
    assert nerdiag.load(tmp_path / "out/Part.csv").labels == ("HEAD", "X")


@pytest.mark.parametrize(("name", "lost"), [("brat", True), ("webanno", True), ("xmi", False)])
def test_a_link_between_two_is_kept_or_listed(tmp_path, name, lost):
    ada, body = Span.at(0, 3, "PER"), Span.at(0, 30, "BODY")
    corpus = layered(kim=Annotation([ada, body], [Link.relation("in", ada, body)]))
    codes = [loss.code for loss in nerdiag.save(corpus, tmp_path / "out", name)]
    assert ("lost-links-across-layers" in codes) is lost
    assert lost or nerdiag.load(tmp_path / "out", layers_apart=True).links == corpus.links


def test_a_schema_file_declares_them(tmp_path):
    schema = parse_schema('[span_layers]\n"the parts" = ["HEAD"]')
    assert parse_schema(schema_toml(schema)) == schema
    corpus = corpus_of(TEXT, kim=[(0, 3, "PER"), (0, 8, "HEAD")])
    path = save(tmp_path, "s.toml", schema_toml(schema))
    assert nerdiag.load(corpus, schema=path, span_layer="other").labels == ("PER",)


@pytest.mark.parametrize(
    "text", ['[span_layers]\na = ["X"]\nb = ["X"]', 'span_layers = ["a"]', "span_layers.a = 1"]
)
def test_bad_declarations_are_refused(text):
    with pytest.raises(nerdiag.InputError, match=r"span.layers"):
        parse_schema(text)


def test_label_studios_controls(tmp_path):
    results = [
        {
            "from_name": name,
            "to_name": "text",
            "type": "labels",
            "value": {"start": 0, "end": 3, "labels": [label]},
        }
        for name, label in [("names", "PER"), ("parts", "HEAD")]
    ]
    task = {"id": 1, "data": {"text": TEXT}, "annotations": [{"completed_by": 1, "result": results}]}
    corpus = answers(save(tmp_path, "export.json", json.dumps([task])))["--layers-apart"]
    assert corpus.schema.span_layers == {"PER": "names", "HEAD": "parts"}


def test_spacys_groups(tmp_path):
    groups = {
        "names": [{"start": 0, "end": 3, "label": "PER"}],
        "parts": [{"start": 0, "end": 8, "label": "HEAD"}],
    }
    path = save(tmp_path, "kim.json", json.dumps([{"text": TEXT, "spans": groups}]))
    corpus = nerdiag.load(path, layers_apart=True)
    assert (corpus.names(), corpus.schema.span_layers) == (["kim"], {"PER": "names", "HEAD": "parts"})
