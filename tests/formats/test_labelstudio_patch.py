"""Label Studio's exports, written back."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.labelstudio.own_work import as_gold
from tests.formats.patching import changing, patched_texts, read, renaming
from tests.formats.random_edits import assert_reads_back, at_random

STUDIO = "labelstudio"
EXPORTS = Path(__file__).parents[1] / "fixtures/tool-exports/labelstudio"
READABLE = sorted(
    one.name for one in EXPORTS.iterdir() if one.suffix != ".conll" and "upload" not in one.name
)
TEXT = "🎉 Mira left Tarn for Oslo."


def region(name, start, end, label, control="ner", **more):
    value = {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}
    return {"id": name, "from_name": control, "to_name": "story", "type": "labels", "value": value} | more


def sure(name, start, end, choice):
    value = {"start": start, "end": end, "text": TEXT[start:end], "choices": [choice]}
    return {"id": name, "from_name": "sure", "to_name": "story", "type": "choices", "value": value}


def relation(head, tail, label):
    return {"type": "relation", "from_id": head, "to_id": tail, "direction": "right", "labels": [label]}


def export(*results, **more):
    works = [{"id": n, "completed_by": n, "result": own} for n, own in enumerate(results, 1)]
    return [{"id": 7, "data": {"body": TEXT}, "annotations": works, **more}]


def dumped(tasks):
    return json.dumps(tasks, indent="\t", ensure_ascii=False).replace("\n", "\r\n")


@pytest.fixture
def opened(tmp_path):
    def open_(tasks, **options):
        (tmp_path / "x.json").write_bytes(dumped(tasks).encode())
        return read(tmp_path / "x.json", STUDIO, **options)

    return open_


def first_changed(edit, **changes):
    entry = edit.records[0].entries[0]
    return replace(edit, entries=[EntryEdit(0, entry, replace(entry.annotation, **changes))])


MIRA, TARN = region("a", 2, 6, "PER", origin="manual"), region("b", 12, 16, "ORG")


def test_a_redrawn_span_keeps_its_id_answers_and_relations(opened):
    edit = opened(export([MIRA, sure("a", 2, 6, "yes"), TARN, relation("a", "b", "at")], [MIRA]))
    mira, tarn = edit.records[0].entries[0].annotation.spans
    mira, tarn = replace(mira, fragments=((2, 11),)), replace(tarn, label="LOC", attributes={"sure": "no"})
    oslo = Span.at(21, 25, "LOC")
    links = [Link.relation("at", mira, tarn), Link.relation("to", mira, oslo)]
    after = [
        *(region("a", 2, 11, "PER", origin="manual"), sure("a", 2, 11, "yes")),
        *(region("b", 12, 16, "LOC"), sure("b", 12, 16, "no")),
        region("nerdiag-1", 21, 25, "LOC"),
        *(relation("a", "b", "at"), relation("a", "nerdiag-1", "to")),
    ]
    edit = first_changed(edit, spans=[mira, tarn, oslo], links=links)
    assert patched_texts(edit, STUDIO) == {"x.json": dumped(export(after, [MIRA]))}


def test_a_removed_span_takes_its_answers_and_relations_along(opened):
    edit = opened(export([MIRA, sure("a", 2, 6, "yes"), TARN, relation("a", "b", "at")]))
    edit = first_changed(edit, spans=[Span.at(12, 16, "ORG")], links=[])
    assert patched_texts(edit, STUDIO) == {"x.json": dumped(export([TARN]))}


def test_a_label_goes_to_the_control_that_offers_it(opened):
    place = region("c", 21, 25, "CITY", "places")
    edit = first_changed(opened(export([TARN], [place])), spans=[Span.at(12, 16, "CITY")])
    assert patched_texts(edit, STUDIO) == {
        "x.json": dumped(export([region("b", 12, 16, "CITY", "places")], [place]))
    }


def test_a_label_of_a_control_that_was_not_read_stays_in_its_place(opened):
    other = region("b", 12, 16, "CITY", "places")
    edit = opened(export([TARN, other]), label_field="ner")
    edit = first_changed(edit, spans=[Span.at(12, 20, "ORG")])
    assert patched_texts(edit, STUDIO) == {
        "x.json": dumped(export([other, region("nerdiag-1", 12, 20, "ORG")]))
    }


def test_new_offsets_count_as_the_old_ones_do(opened):
    def in_utf16(result):
        value = result["value"]
        return result | {"value": value | {"start": value["start"] + 1, "end": value["end"] + 1}}

    edit = first_changed(opened(export([in_utf16(TARN)])), spans=[Span.at(7, 16, "ORG")])
    assert patched_texts(edit, STUDIO) == {"x.json": dumped(export([in_utf16(region("b", 7, 16, "ORG"))]))}


def test_a_rename_reaches_drafts_predictions_and_the_config_but_no_choice_or_text(opened, tmp_path):
    def everywhere(label):
        own = [region("a", 2, 6, label), sure("a", 2, 6, "PER")]
        tasks = export(own, drafts=[{"annotation": 1, "result": own}], predictions=[{"result": own}])
        tasks[0]["annotations"].append({"completed_by": 1, "result": own, "prediction": {"result": own}})
        tasks[0]["data"]["source"] = "PER"
        return tasks

    config = """<View><!-- <Label value="PER"/> -->
      <Labels name="ner" toName="story">
        <Label value='{}' hotkey="p"/>{}
        <Label value="Place" alias="{}"/>
        <Label value="ORG"/>
      </Labels>
      <Choices name="sure" toName="story" perRegion="true" whenLabelValue="ORG, {}">
        <Choice value="PER"/>
      </Choices>
      <Text name="story" value="$body"/>
    </View>"""
    (tmp_path / "label_config.xml").write_text(config.format("PER", '\n <Label value="FIRM"/>', "LOC", "PER"))
    edit = renaming(opened(everywhere("PER")), PER="R&D", FIRM="ORG", LOC="GPE")
    assert patched_texts(edit, STUDIO) == {
        "x.json": dumped(everywhere("R&D")),
        "label_config.xml": config.format("R&amp;D", "", "GPE", "R&amp;D"),
    }


def with_gold(tasks, *results):
    tasks[0]["annotations"].append({"id": 8, **as_gold(list(results))})
    return tasks


def test_gold_stands_beside_the_others_and_is_updated_in_its_place(opened):
    edit = opened(export([MIRA], [TARN]))
    edit = replace(edit, entries=[EntryEdit(0, None, Annotation([Span.at(2, 6, "PER")]))])
    once = with_gold(export([MIRA], [TARN]), region("nerdiag-gold-1", 2, 6, "PER"))
    assert patched_texts(edit, STUDIO) == {"x.json": dumped(once)}
    again = opened(once)
    gold = again.records[0].entries[-1]
    assert (gold.annotator, gold.role, len(again.records[0].entries)) == ("ground_truth", "gold", 3)
    again = replace(again, entries=[EntryEdit(0, gold, Annotation([Span.at(12, 16, "ORG")]))])
    twice = with_gold(export([MIRA], [TARN]), region("nerdiag-gold-1", 12, 16, "ORG"))
    assert patched_texts(again, STUDIO) == {"x.json": dumped(twice)}


def test_gold_never_changes_the_annotation_that_someone_starred(opened):
    def starred():
        tasks = export([MIRA], [TARN])
        tasks[0]["annotations"][0]["ground_truth"] = True
        return tasks

    edit = opened(starred())
    edit = replace(edit, entries=[EntryEdit(0, edit.records[0].entries[-1], Annotation())])
    assert patched_texts(edit, STUDIO) == {"x.json": dumped(with_gold(starred()))}


def test_a_csv_cell_changes_alone_and_gold_gets_a_row(tmp_path):
    def row(number, name, label, time):
        cell = f'"[{{""start"":0,""end"":4,""text"":""Mira"",""labels"":[""{label}""]}}]"'
        return f'{number},"{name}",1,{cell},{time},"Mira left."\r\n'

    header, path = '"annotation_id","annotator","id","ner","lead_time","text"\r\n', tmp_path / "x.csv"
    path.write_bytes((header + row(1, 1, "PER", 3.5) + row(2, 2, "ORG", 2)).encode())
    edit = first_changed(read(path, STUDIO), spans=[Span.at(0, 4, "LOC")])
    edit = replace(edit, entries=[*edit.entries, EntryEdit(0, None, Annotation([Span.at(0, 4, "PER")]))])
    rows = row(1, 1, "LOC", 3.5), row(2, 2, "ORG", 2), row(3, "ground_truth", "PER", 0.000731)
    assert patched_texts(edit, STUDIO) == {"x.csv": header + "".join(rows)}


def test_spans_that_came_with_the_data_change_there(opened):
    def with_spans(*spans):
        tasks = export([TARN])
        tasks[0]["data"]["given"] = [{"start": a, "end": b, "label": label} for a, b, label in spans]
        return tasks

    def change(_, work):
        return (
            work if work.spans[0].start == 12 else Annotation([Span.at(2, 11, "PER"), Span.at(21, 25, "LOC")])
        )

    edit = changing(opened(with_spans((2, 6, "PER")), fields={"spans": "data.given"}), change)
    assert patched_texts(edit, STUDIO) == {"x.json": dumped(with_spans((2, 11, "PER"), (21, 25, "LOC")))}


@pytest.mark.parametrize("name", READABLE)
def test_the_tools_own_files_differ_in_a_renamed_label_alone(name, tmp_path):
    path = Path(shutil.copy(EXPORTS / name, tmp_path))
    edit = read(path, STUDIO)
    assert patched_texts(edit, STUDIO) == {}
    old = "Person" if "taxlabel" in name else "PER"
    [text] = patched_texts(renaming(edit, **{old: "HUMAN"}), STUDIO).values()
    assert text == path.read_bytes().decode().replace(old, "HUMAN")


def other_media(path, kind):
    turns = [{"author": "a", "text": "🎉 Mira left Tarn"}, {"author": "b", "text": "for Oslo in May"}]
    value = {"start": "0", "end": "0", "startOffset": 3, "endOffset": 7, "text": "Mira"}
    data = {"talk": turns}
    if kind == "hypertextlabels":
        data = {"page": "<h1>🎉 Mira left</h1><p>Tarn <b>for Oslo</b> in<br>May</p>"}
        value |= dict.fromkeys(("start", "end"), "/h1[1]/text()[1]") | {
            "globalOffsets": {"start": 2, "end": 6}
        }
    result = {
        "id": "a",
        "from_name": "ner",
        "to_name": "story",
        "type": kind,
        "value": value | {kind: ["PER"]},
    }
    path.write_text(json.dumps([export([result], [result])[0] | {"data": data}]))


@pytest.mark.parametrize("name", [*READABLE, "paragraphlabels", "hypertextlabels"])
def test_random_edits_read_back(name, tmp_path):
    path = tmp_path / (name if name in READABLE else "x.json")
    for seed in range(8):
        shutil.copy(EXPORTS / name, path) if name in READABLE else other_media(path, name)
        edit = read(path, STUDIO)
        edit = at_random(random.Random(seed), edit, STUDIO, links=not edit.records[0].positions[0].rows)
        assert not assert_reads_back(edit, STUDIO, gold="ground_truth"), seed
