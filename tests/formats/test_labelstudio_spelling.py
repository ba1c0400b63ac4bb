"""Annotations as the results of a project's own controls."""

import json
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nerdiag
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.labelstudio.own_work import GOLD_ID, as_gold, is_own_gold, is_untouched_gold
from nerdiag.formats.labelstudio.setup import Setup, project_setup
from nerdiag.formats.labelstudio.spelling import task_results
from nerdiag.formats.labelstudio.texts import HyperText, Paragraphs
from tests.formats.exports import contents
from tests.formats.patching import read
from tests.formats.test_labelstudio_patch import other_media

EXPORTS = Path(__file__).parents[1] / "fixtures/tool-exports/labelstudio"
CONFIG = """<View>
  <Labels name="ner" toName="story"><Label value="Person" alias="PER"/><Label value="LOC"/></Labels>
  <Taxonomy name="firm" toName="story" labeling="true"><Choice value="Firm"><Choice value="A/S"/></Choice>
  </Taxonomy>
  <Rating name="sure" toName="story" perRegion="true"/>
  <Choices name="topic" toName="story"><Choice value="work"/></Choices>
  <Text name="story" value="$page.body"/>
</View>"""
TEXT = "🎉 Mira joined Tarn."
DATA = {"page": {"body": TEXT}, "title": "Mira"}


def test_results_name_the_controls_of_the_config():
    mira, tarn = Span.at(2, 6, "PER", attributes={"sure": "4", "mood": "glad"}), Span.at(14, 18, "Firm/A/S")
    work = Annotation([mira, tarn], [Link.relation("at", mira, tarn)], document_labels={"topic": "work"})
    setup, lost = project_setup([{"data": DATA}], CONFIG), Counter()
    first, second = {"start": 2, "end": 6, "text": "Mira"}, {"start": 14, "end": 18, "text": "Tarn"}

    def result(number, name, kind, value):
        return {"id": f"g{number}", "from_name": name, "to_name": "story", "type": kind, "value": value}

    assert task_results(setup, DATA, TEXT, work, "g", lost) == [
        result(1, "ner", "labels", first | {"labels": ["PER"]}),
        result(1, "sure", "rating", first | {"rating": 4}),
        result(2, "firm", "taxonomy", second | {"taxonomy": [["Firm", "A/S"]]}),
        {"type": "relation", "from_id": "g1", "to_id": "g2", "direction": "right", "labels": ["at"]},
        result(3, "topic", "choices", {"choices": ["work"]}),
    ]
    assert +lost == {"attributes": 1}
    assert task_results(setup, DATA, "Another text.", work, "g", lost) is None
    assert Setup.from_json(json.loads(json.dumps(setup.to_json()))) == setup


@pytest.mark.parametrize("start", [2, 3])
def test_offsets_count_as_those_of_the_project(start):
    value = {"start": start, "end": start + 4, "text": "Mira", "labels": ["PER"]}
    result = {"from_name": "ner", "to_name": "story", "type": "labels", "value": value}
    setup = project_setup([{"data": DATA, "annotations": [{"result": [result]}]}], CONFIG)
    work = Annotation([Span.at(2, 6, "PER")])
    assert task_results(setup, DATA, TEXT, work, "g", Counter()) == [{"id": "g1", **result}]


@pytest.mark.parametrize("name", ["default", "drawn", "nested", "perregion", "taxlabel"])
def test_without_a_config_the_results_of_an_export_show_the_controls(name):
    path = EXPORTS / f"{name}-json.json"
    tasks, lost = json.loads(path.read_bytes()), Counter()
    setup = project_setup(tasks, "")
    record = read(path, "labelstudio").records[0]
    made = task_results(
        setup, tasks[0]["data"], record.document.text, record.entries[0].annotation, "g", lost
    )

    def said(results):
        keys = "from_name", "to_name", "type", "value", "labels"
        return sorted(json.dumps([one.get(key) for key in keys], sort_keys=True) for one in results)

    assert said(made) == said(tasks[0]["annotations"][0]["result"])
    assert not +lost


@pytest.mark.parametrize(
    "view",
    [Paragraphs(["🎉 Hi Mira", "", "Bye"]), HyperText("<p>🎉 Hi <b>Mi</b>ra<br>&amp; co</p><p>Bye</p>")],
)
def test_every_range_of_paragraphs_and_html_is_found_again(view):
    edges = [at for at, letter in enumerate(view.text) if letter != "\n"]
    ranges = [(start, last + 1) for start in edges for last in edges if start <= last]
    assert [view.locate(view.place(*one)) for one in ranges] == ranges


def test_gold_is_known_when_empty_or_corrected_but_not_when_copied():
    gold = as_gold([{"id": f"{GOLD_ID}1"}])
    corrected = gold | {"lead_time": 4.2}
    assert is_own_gold(as_gold([]))
    assert is_own_gold(corrected)
    assert not is_untouched_gold(corrected)
    assert not is_own_gold(corrected | {"parent_annotation": 7})
    assert not is_own_gold(corrected | {"ground_truth": False})
    assert not is_own_gold({"ground_truth": True, "result": [{"id": "a"}]})


def _project(folder, results, data=DATA, config=None):
    works = [{"completed_by": user, "result": results} for user in (1, 2)]
    (folder / "in").mkdir()
    (folder / "in/export.json").write_text(json.dumps([{"id": 4, "data": data, "annotations": works}]))
    if config:
        (folder / "in/label_config.xml").write_text(config)
    return folder / "in/export.json"


def _region(control, label, start, end, words):
    value = {"start": start, "end": end, "text": words, "labels": [label]}
    return {"from_name": control, "to_name": "story", "type": "labels", "value": value}


def _written(corpus, folder):
    losses = nerdiag.save(corpus, folder / "out.json", "labelstudio")
    [task] = json.loads((folder / "out.json").read_bytes())
    return task, ElementTree.parse(folder / "out.config.xml").getroot(), {one.code for one in losses}


def test_gold_from_a_stored_project_fits_the_controls_field_and_unit_of_its_export(tmp_path):
    in_utf16 = _region("ner", "PER", 3, 7, "Mira")
    export = _project(tmp_path, [in_utf16])
    nerdiag.Project.create(tmp_path / "p.nerdiag", export).close()
    export.unlink()
    with nerdiag.Project.open(tmp_path / "p.nerdiag") as project:
        task, config, losses = _written(project.gold(origins=False), tmp_path)
    assert task["data"] == DATA | {"nerdiag_id": "4"}
    gold = {"annotator": "gold", "role": "gold"} | as_gold([{"id": f"{GOLD_ID}1", **in_utf16}])
    assert task["annotations"] == [gold]
    assert [one.attrib for one in config] == [
        {"name": "ner", "toName": "story"},
        {"name": "story", "value": "$page.body"},
    ]
    assert not losses


def test_the_projects_own_config_is_kept_and_gains_only_what_it_lacks(tmp_path):
    export = _project(tmp_path, [_region("ner", "PER", 2, 6, "Mira")], config=CONFIG)
    task, config, losses = _written(nerdiag.load(export), tmp_path)
    assert ElementTree.tostring(config) == ElementTree.tostring(ElementTree.fromstring(CONFIG))
    assert [one["ground_truth"] for one in task["annotations"]] == [False, False]
    assert losses == {"lost-annotators"}
    _, config, losses = _written(nerdiag.load(export, map={"PER": "HUMAN"}), tmp_path)
    assert [one.get("value") for one in config.iter("Label")] == ["Person", "LOC", "HUMAN"]
    assert "config-extended" in losses


@pytest.mark.parametrize("options", [{"accept": "label-fields"}, {"layers_apart": True}])
def test_each_label_returns_to_its_own_control(tmp_path, options):
    results = [_region("ner", "PER", 2, 6, "Mira"), _region("acts", "JOIN", 7, 13, "joined")]
    task, _, _ = _written(nerdiag.load(_project(tmp_path, results), **options), tmp_path)
    assert task["annotations"][0]["result"] == [{"id": f"r{n}", **one} for n, one in enumerate(results, 1)]


@pytest.mark.parametrize("kind", ["paragraphlabels", "hypertextlabels"])
def test_paragraphs_and_html_are_written_as_such(tmp_path, kind):
    other_media(tmp_path / "in.json", kind)
    corpus = nerdiag.load(tmp_path / "in.json")
    task, _, losses = _written(corpus, tmp_path)
    assert task["annotations"][0]["result"][0]["type"] == kind
    assert contents(nerdiag.load(tmp_path / "out.json")) == contents(corpus)
    assert losses - {"lost-annotators"} == {"lost-columns" if kind == "paragraphlabels" else "lost-markup"}
