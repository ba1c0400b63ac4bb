"""Annotations as the results of a project's own controls."""

import json
from collections import Counter
from pathlib import Path

import pytest

from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.labelstudio.own_work import GOLD_ID, as_gold, is_own_gold, is_untouched_gold
from nerdiag.formats.labelstudio.setup import Setup, project_setup
from nerdiag.formats.labelstudio.spelling import task_results
from nerdiag.formats.labelstudio.texts import HyperText, Paragraphs
from tests.formats.patching import read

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
