import csv
import io
import json
from xml.etree import ElementTree

import pytest
from hypothesis import given

from nerdiag import load
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span
from tests.formats.exports import (
    awkward_corpora,
    codes,
    contents,
    fewer_examples,
    marked,
    only,
    opened,
    pair_f1,
    reopened,
    span_counts,
    written,
)
from tests.support import corpus_of, spans_of

TEXT = "Ada left Oslo"


def region(start, end, *labels, name=None, text=TEXT, **extra):
    value = {"start": start, "end": end, "text": text[start:end], "labels": list(labels)}
    return {"id": name, "type": "labels", "from_name": "label", "to_name": "text", "value": value, **extra}


def work(user, *results, **extra):
    return {"completed_by": user, "result": list(results), **extra}


def task(*annotations, data=None, **extra):
    return {"id": 1, "data": data or {"text": TEXT}, "annotations": list(annotations), **extra}


def test_an_empty_result_is_work_but_a_skip_or_draft_is_not(tmp_path):
    drafts = [
        {"user": "x@example.org", "created_username": " x@example.org, 5", "result": [region(0, 3, "PER")]}
    ]
    tasks = [task(work(2, region(0, 3, "PER")), work(3), work(4, was_cancelled=True), drafts=drafts)]
    corpus = opened(tmp_path, "a.json", tasks).with_role("annotator")
    assert {name for _, name in contents(corpus)} == {"2", "3"}
    assert spans_of(corpus, "3") == []
    assert marked(opened(tmp_path, "a.json", tasks, drafts=True))["5"] == [("Ada", "PER")]


def test_predictions_are_models_and_ground_truth_is_also_gold(tmp_path):
    predictions = [{"model_version": "v1", "result": [region(9, 13, "LOC", score=0.5)]}, 17]
    tasks = [task(work(2, region(0, 3, "PER"), ground_truth=True), work(3), predictions=predictions)]
    corpus = opened(tmp_path, "a.json", tasks)
    assert {layer.name: layer.role for layer in corpus.layers} == {
        "2": "annotator", "3": "annotator", "ground_truth": "gold", "v1": "model",
    }  # fmt: skip
    assert spans_of(corpus, "ground_truth") == spans_of(corpus, "2") == [(0, 3, "PER")]
    assert corpus.annotation(0, corpus.layer_index("v1")).spans[0].score == 0.5


def test_the_newest_of_a_users_annotations_is_kept(tmp_path):
    new, old = work(2, region(0, 3, "PER"), updated_at="2024-02"), work(2, updated_at="2024-01")
    corpus = opened(tmp_path, "a.json", [task(new, old, work(2, was_cancelled=True, updated_at="2024-03"))])
    assert only(corpus) == [("Ada", "PER")]
    assert "repeated-annotation" in codes(corpus)


def test_old_files_with_utf16_offsets(tmp_path):
    result = region(3, 6, "PER", text="🙂. Ada left")
    tasks = [{"data": {"text": "🙂 Ada left"}, "completions": [{"result": [result]}]}]
    corpus = opened(tmp_path, "a.json", tasks)
    assert only(corpus) == [("Ada", "PER")]
    assert "offset-drift" in codes(corpus)


def test_the_text_is_the_field_that_holds_the_quotes(tmp_path):
    data = {"text": "A much longer instruction", "body": TEXT}
    assert only(opened(tmp_path, "a.json", [task(work(2, region(9, 13, "LOC")), data=data)])) == [
        ("Oslo", "LOC")
    ]


def test_two_text_elements_are_two_documents(tmp_path):
    results = region(0, 3, "PER"), region(0, 3, "LOC", text="Ulm", to_name="head")
    corpus = opened(tmp_path, "a.json", [task(work(2, *results), data={"text": TEXT, "title": "Ulm"})])
    assert [document.id for document in corpus.documents] == ["1:text", "1:title"]
    assert only(corpus) == [("Ada", "PER"), ("Ulm", "LOC")]


def test_attributes_notes_and_relations_are_kept(tmp_path):
    choice = {
        "id": "a",
        "type": "choices",
        "from_name": "sure",
        "value": {"start": 0, "end": 3, "choices": ["no"]},
    }
    relation = {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["from"]}
    ada, oslo = region(0, 3, "PER", name="a", meta={"text": ["check"]}), region(9, 13, "LOC", "GPE", name="b")
    annotation = opened(tmp_path, "a.json", [task(work(2, relation, choice, ada, oslo))]).annotation(0, 0)
    assert [span.label for span in annotation.spans] == ["PER", "GPE", "LOC"]
    assert annotation.spans[0].attributes == {"sure": "no", "note": "check"}
    [link] = annotation.links
    assert (link.label, link.span("head").start, link.span("tail").start) == ("from", 0, 9)


def test_one_control_can_be_chosen(tmp_path):
    tasks = [task(work(2, region(0, 3, "PER"), region(4, 8, "VERB", from_name="pos")))]
    assert "several-label-fields" in codes(opened(tmp_path, "a.json", tasks))
    assert only(opened(tmp_path, "a.json", tasks, label_field="pos")) == [("left", "VERB")]


def test_html_tasks_are_refused(tmp_path):
    result = {"type": "hypertextlabels", "value": {"start": "/p[1]", "end": "/p[1]", "globalOffsets": {}}}
    with pytest.raises(InputError, match="HTML tasks"):
        opened(tmp_path, "a.json", [task(work(2, result))])


def test_a_text_given_by_address_is_asked_for(tmp_path):
    tasks = [task(work(2, region(0, 3, "PER")), data={"text": "/data/upload/3/0a1b2c3d-one.txt"})]
    with pytest.raises(InputError, match=r"one\.txt"):
        opened(tmp_path, "a.json", tasks)
    (tmp_path / "one.txt").write_text(TEXT)
    assert only(opened(tmp_path, "a.json", tasks)) == [("Ada", "PER")]


FLAT = [
    {"text": TEXT, "id": 1, "label": [region(0, 3, "PER")["value"]], "annotator": 2, "annotation_id": 5},
    {"text": TEXT, "id": 1, "annotator": 3, "annotation_id": 6},
    {"text": "Nobody\ndid this", "id": 2, "annotator": None, "annotation_id": None},
]


def flat_csv(separator):
    content = io.StringIO()
    table = csv.DictWriter(content, list(FLAT[0]), delimiter=separator)
    table.writeheader()
    for row in FLAT:
        table.writerow(
            row | {"label": json.dumps(row["label"]), "annotator": "2.0"} if "label" in row else row
        )
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", FLAT), ("a.csv", flat_csv(",")), ("a.tsv", flat_csv("\t"))]
)
def test_flat_exports(tmp_path, name, content):
    corpus = opened(tmp_path, name, content)
    assert marked(corpus) == {"2": [("Ada", "PER")], "3": []}
    assert set(contents(corpus)) == {("1", "2"), ("1", "3")}


@fewer_examples
@given(awkward_corpora())
def test_round_trip(tmp_path, corpus):
    assert contents(reopened(tmp_path, corpus, "labelstudio"), links=True) == contents(corpus, links=True)


def test_roles_and_details_return_and_the_config_declares_them(tmp_path):
    span = Span.at(0, 3, "A&B", score=0.25, attributes={"note": "why", "sure": "no"})
    corpus = corpus_of(TEXT, {"best": "gold", "bot": "model"}, kim=[span], best=[], bot=[(9, 13, "LOC")])
    back = reopened(tmp_path, corpus, "labelstudio")
    assert set(back.layers) == set(corpus.layers)
    [found] = back.annotation(0, back.layer_index("kim")).spans
    assert (found.score, found.attributes) == (span.score, span.attributes)
    config = ElementTree.fromstring(written(corpus, "labelstudio").files[".config.xml"])
    assert [label.get("value") for label in config.iter("Label")] == ["A&B", "LOC"]
    assert {element.get("name") for element in config} == {"label", "text", "sure"}


def test_leoka(shared_data):
    corpus = load(shared_data / "leoka-labelstudio/3_annotations/annotations/LEOKA_team_1.json")
    people = corpus.with_role("annotator")
    assert (len(corpus.documents), corpus.names("gold")) == (130, ["ground_truth"])
    assert sorted(span_counts(people).values()) == [930, 1143, 1184]
    assert list(pair_f1(people).values()) == [0.2626, 0.3464, 0.5461]


def test_hindi(shared_data):
    corpus = load(shared_data / "labelstudio-hindi-a")
    assert list(span_counts(corpus).values()) == [463, 463]
    assert list(pair_f1(corpus).values()) == [0.8596]


def test_an_overwritten_span_cell_is_not_taken_for_nothing_found(tmp_path):
    corpus = opened(tmp_path, "a.json", [FLAT[0], FLAT[1] | {"label": "see e-mail"}])
    assert (corpus.names(), "bad-record" in codes(corpus)) == (["2"], True)
