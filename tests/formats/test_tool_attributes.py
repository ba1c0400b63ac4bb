"""Attributes and document labels in Label Studio, doccano, Prodigy, Argilla, spaCy and tables."""

import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import nerdiag
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Annotation, Span
from tests.formats.clinical_samples import ARGILLA_NESTED
from tests.formats.exports import codes, opened, written
from tests.formats.test_labelstudio import TEXT, region, task, work
from tests.support import assert_plan_repeats

ADA = {"start": 0, "end": 3, "label": "PER"}
OSLO = {"start": 9, "end": 13, "label": "LOC"}


def labels(corpus):
    """Each layer's document labels, in the order of the documents."""
    found = {}
    for _, layer, own in corpus.annotations():
        found.setdefault(corpus.layers[layer].name, []).append(own.document_labels)
    return found


def kinds(corpus):
    return {f"{one.target} {one.name}": one.kind for one in corpus.attributes}


def attributes(corpus):
    return [span.attributes for _, _, own in corpus.annotations() for span in own.spans]


def said(name, kind, value, **place):
    key = "text" if kind == "textarea" else kind
    return {"id": "a", "from_name": name, "to_name": "text", "type": kind, "value": {key: value, **place}}


def test_label_studio_controls_are_known_by_their_type(tmp_path):
    results = [
        region(0, 3, "PER", name="a"),
        said("score", "rating", 4, start=0, end=3),
        said("kb_id", "textarea", ["Q7259"], start=0, end=3),
        said("user", "choices", ["new"]),
        said("topic", "taxonomy", [["news", "travel"], ["people"]]),
        said("age", "number", 0),
        said("why", "textarea", ["short"]),
        said("blurred", "choices", ["yes"], x=1, y=2),
        said("unanswered", "choices", []),
    ]
    corpus = opened(tmp_path, "a.json", [task(work(2, *results))])
    assert labels(corpus)["2"] == [
        {"user": "new", "topic": ["news/travel", "people"], "age": 0, "why": "short"}
    ]
    assert kinds(corpus) == {
        "span score": "scale", "span kb_id": "single", "document user": "single",
        "document topic": "multiple", "document age": "scale", "document why": "text",
    }  # fmt: skip


def test_label_studio_labels_go_to_one_of_two_texts(tmp_path):
    results = [
        region(0, 3, "PER"),
        region(0, 3, "LOC", text="Ulm", to_name="head"),
        said("topic", "choices", ["news"]),
        said("picture", "choices", ["cat"]) | {"to_name": "image"},
    ]
    tasks = [task(work(2, *results), data={"text": TEXT, "title": "Ulm"})]
    corpus = opened(tmp_path, "a.json", tasks, accept=["text-fields"])
    assert labels(corpus)["2"] == [{"topic": "news", "picture": "cat"}, None]


CONFIG = """<View><Labels name="label" toName="text"><Label value="PER"/></Labels>
<View visibleWhen="region-selected" whenLabelValue="PER, ORG">
<Choices name="sure" toName="text" perRegion="true" required="true">
<Choice value="Yes" alias="y"/><Choice value="no"/></Choices></View>
<Taxonomy name="topic" toName="text"><Choice value="a"><Choice value="b"/></Choice></Taxonomy>
<Rating name="stars" toName="text" maxRating="3"/></View>"""


def test_the_labeling_config_declares_them(tmp_path):
    (tmp_path / "label_config.xml").write_text(CONFIG)
    corpus = opened(tmp_path, "a.json", [task(work(2, region(0, 3, "PER"), said("stars", "rating", 2)))])
    assert corpus.attributes == (
        Attribute("sure", "span", "single", ("y", "no"), ("PER", "ORG"), required=True),
        Attribute("topic", "document", "multiple", ("a", "a/b")),
        Attribute("stars", "document", "scale", ("1", "2", "3")),
    )
    assert nerdiag.load(tmp_path).attributes == corpus.attributes
    assert_plan_repeats(tmp_path, tmp_path / "a.json")
    (tmp_path / "label_config.xml").write_text(CONFIG[:-3])
    assert "bad-config" in codes(nerdiag.load(tmp_path / "a.json"))


def test_the_written_config_asks_as_the_first_did(tmp_path):
    (tmp_path / "label_config.xml").write_text(CONFIG)
    answers = said("sure", "choices", ["y"], start=0, end=3), said("stars", "rating", 2)
    corpus = opened(tmp_path, "a.json", [task(work(2, region(0, 3, "PER", name="a"), *answers))])
    config = ElementTree.fromstring(written(replace(corpus, origins=()), "labelstudio").files[".config.xml"])
    sure = config.find("View[@whenLabelValue='PER,ORG']/Choices[@perRegion='true']")
    assert [one.get("value") for one in sure] == ["y", "no"]
    assert (config.find("Rating").get("maxRating"), config.find("Choices").get("choice")) == ("3", "multiple")


def flat(annotator, number=1, **cells):
    row = {"text": f"{TEXT} {number}", "source": "web", "id": number, "label": [region(0, 3, "PER")["value"]]}
    return row | cells | {"annotator": annotator, "annotation_id": 1}


def as_csv(rows):
    content = io.StringIO()
    table = csv.DictWriter(content, sorted({key for row in rows for key in row}))
    table.writeheader()
    table.writerows({k: v if isinstance(v, str) else json.dumps(v) for k, v in row.items()} for row in rows)
    return content.getvalue()


@pytest.mark.parametrize(("name", "form"), [("a.json", list), ("a.csv", as_csv)])
def test_flat_exports_tell_answers_from_data(tmp_path, name, form):
    rows = [
        flat(2, topic="news", stars=[{"rating": 4}], sure=["yes", "no"]),
        flat(3, topic={"choices": ["news", "sport"]}, stars=[{"rating": 4}], sure="yes"),
    ]
    corpus = opened(tmp_path, name, form(rows))
    assert labels(corpus) == {
        "2": [{"topic": "news", "stars": 4}],
        "3": [{"topic": ["news", "sport"], "stars": 4}],
    }
    assert (corpus.documents[0].meta, codes(corpus)) == ({"source": "web"}, {"answers-not-placed"})


def test_a_csv_export_for_each_person(tmp_path):
    for name, topics in (("kim", ["news", "news"]), ("lee", ["news", "sport"])):
        (tmp_path / f"{name}.csv").write_text(as_csv([flat(1, n, topic=one) for n, one in enumerate(topics)]))
    corpus = nerdiag.load(tmp_path)
    assert labels(corpus)["lee"] == [{"topic": "news"}, {"topic": "sport"}]
    assert corpus.documents[0].meta == {"source": "web"}


def test_doccano_categories_count_as_work(tmp_path):
    lines = [
        {"id": 1, "text": TEXT, "entities": [[0, 3, "PER"]], "cats": ["a=b", "c"], "Comments": []},
        {"id": 2, "text": "Hello", "entities": [], "cats": ["c"], "Comments": []},
        {"id": 3, "text": "Untouched", "entities": [], "cats": [], "Comments": []},
    ]
    corpus = opened(tmp_path, "kim.jsonl", lines, empty_unannotated=True)
    assert labels(corpus) == {"kim": [{"cats": ["a=b", "c"]}, {"cats": "c"}]}


def answered(view, time=0, **fields):
    base = {"text": TEXT, "_input_hash": 1, "_annotator_id": "kim", "answer": "accept"}
    return base | {"_view_id": view, "_timestamp": time} | fields


def test_prodigy_choices_join_the_spans_of_another_task(tmp_path):
    options = [{"id": "news"}, {"id": "sport"}]
    lines = [
        answered("ner_manual", 1, spans=[ADA | {"source": "en_core_web_sm", "type": "span"}, OSLO]),
        answered("choice", 2, options=options, accept=["news"], user_input="odd"),
        answered("classification", 3, label="URGENT", answer="reject"),
    ]
    corpus = opened(tmp_path, "a.jsonl", lines)
    assert labels(corpus) == {"kim": [{"accept": "news", "user_input": "odd", "URGENT": False}]}
    assert (len(corpus.annotation(0, 0).spans), codes(corpus)) == (2, set())
    assert [one for one in corpus.attributes if one.is_compared] == [
        Attribute("accept", "document", "single", ("news", "sport")),
        Attribute("URGENT", "document"),
    ]


def test_prodigy_keeps_a_teams_own_keys(tmp_path):
    lines = [
        line | {"_annotator_id": name, "desk": "abroad", "score": len(mood)}
        for name, mood in (("kim", "calm"), ("lee", "tense"))
        for line in (answered("ner_manual", 2, spans=[ADA]), answered("text_input", 1, mood=mood))
    ]
    corpus = opened(tmp_path, "a.jsonl", lines)
    assert labels(corpus) == {"kim": [{"mood": "calm"}], "lee": [{"mood": "tense"}]}
    assert corpus.documents[0].meta == {"desk": "abroad"}


def test_prodigy_says_that_it_skips_an_unknown_answer(tmp_path):
    lines = [
        answered("ner_manual", spans=[ADA]),
        answered("ner_manual", _annotator_id="lee", answer="Accept"),
    ]
    assert "unknown-answer" in codes(opened(tmp_path, "a.jsonl", lines))


def test_values_in_tables_that_different_programs_saved(tmp_path):
    given = {
        "kim": ("stars,negated,kb_id,icd_code", "2,true,Q1,250.0,annotator"),
        "lee": ("Stars,NEGATED,Kb Id,icd_code", "2.0,TRUE,Q1,250.0,Annotator"),
    }
    for name, (header, cells) in given.items():
        content = f"text,start,end,label,{header},role\n{TEXT},0,3,PER,{cells}\n"
        (tmp_path / f"{name}.csv").write_text(content, encoding="utf-8")
    corpus = nerdiag.load(tmp_path / "kim.csv", tmp_path / "lee.csv")
    assert attributes(corpus) == [{"stars": "2", "negated": "true", "kb_id": "Q1", "icd_code": "250.0"}] * 2


def test_prodigy_asks_one_text_several_things(tmp_path):
    given = [("ab", "a"), ("cd", "c"), ("ba", "b")]
    lines = [
        answered("choice", time, options=[{"id": one} for one in options], accept=[chosen])
        for time, (options, chosen) in enumerate(given)
    ]
    corpus = opened(tmp_path, "a.jsonl", lines)
    assert (labels(corpus), kinds(corpus)) == (
        {"kim": [{"accept": ["b", "c"]}]},
        {"document accept": "multiple"},
    )


def test_prodigy_choices_among_ids_link_the_span(tmp_path):
    lines = [
        answered("choice", spans=[span], options=[{"id": chosen}, {"id": "NIL"}], accept=[chosen])
        for span, chosen in ((ADA, "Q7259"), (OSLO, "Q585"))
    ]
    corpus = opened(tmp_path, "a.jsonl", lines)
    assert attributes(corpus) == [{"kb_id": "Q7259"}, {"kb_id": "Q585"}]
    assert (corpus.annotation(0, 0).covered, corpus.document_labels) == ([(0, 3), (9, 13)], {})


def test_argilla_questions_and_their_settings(tmp_path):
    def question(name, kind, *values):
        options = [{"value": one} for one in values]
        return {"name": name, "required": kind == "rating", "settings": {"type": kind, "options": options}}

    questions = [
        question("stars", "rating", 1, 2),
        question("best", "ranking", "a", "b"),
        question("why", "text"),
    ]
    (tmp_path / ".argilla").mkdir()
    (tmp_path / ".argilla/settings.json").write_text(json.dumps({"questions": questions}))
    given = {"stars": 2, "best": ["b", "a"], "why": "so"}
    responses = ARGILLA_NESTED["responses"] | {k: [{"user_id": "u1", "value": v}] for k, v in given.items()}
    corpus = opened(tmp_path, "a.json", [ARGILLA_NESTED | {"responses": responses}])
    assert labels(corpus)["u1"] == [{"stars": 2, "best": "b > a", "why": "so"}]
    assert corpus.attributes == (
        Attribute("stars", "document", "scale", ("1", "2"), required=True),
        Attribute("best", "document"),
        Attribute("why", "document", "text"),
    )


@pytest.mark.parametrize(
    ("cats", "chosen"),
    [
        ({"a": 1, "b": 0}, "a"),
        ({"a": 0.9, "b": 0.6}, ["a", "b"]),
        ({"a": 0.3, "b": 0.4, "c": 0.3}, "b"),
        ({"a": 0.2}, None),
        ({"a": "1.0", "b": "0.0"}, "a"),
        ({"a": True, "b": False}, "a"),
    ],
)
def test_spacy_cats_and_ids(tmp_path, cats, chosen):
    expected = [chosen and {"cats": chosen}], [{"kb_id": "Q7259"}]
    line = {"text": TEXT, "ents": [ADA | {"kb_id": "Q7259"}], "spans": {"sc": [ADA]}, "cats": cats}
    corpus = opened(tmp_path, "kim.jsonl", [line])
    assert (labels(corpus)["kim"], attributes(corpus)) == expected
    spacy = pytest.importorskip("spacy")
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), words=TEXT.split())
    doc.ents, doc.cats = [spacy.tokens.Span(doc, 0, 1, "PER", kb_id="Q7259")], cats
    doc.spans["sc"] = [spacy.tokens.Span(doc, 0, 1, "PER")]
    corpus = nerdiag.load({"kim": [doc]})
    assert (labels(corpus)["kim"], attributes(corpus)) == expected


def test_cats_in_spacy_2_training_files(tmp_path):
    paragraph = {
        "sentences": [{"tokens": [{"orth": "Ada", "ner": "U-PER"}]}],
        "cats": [{"label": "a", "value": 1}],
    }
    assert labels(opened(tmp_path, "kim.json", [{"paragraphs": [paragraph]}])) == {"kim": [{"cats": "a"}]}


def table(name):
    """`topic` is a document label, `sure` an attribute, and the other columns are no annotation."""
    return [
        {"text": f"{TEXT} {doc}", "annotator": name, **span}
        | {"topic": "sport" if (name, doc) == ("lee", 0) else "news", "sure": "no" if span is ADA else "yes"}
        | {"genre": f"genre {doc}", "team": f"team of {name}", "seconds": str(doc * 7 + ord(name[0]))}
        for doc in range(3)
        for span in (ADA, OSLO)
    ]


@pytest.mark.parametrize("route", ["one file", "a file each", "frame", "mapped"])
def test_extra_columns(tmp_path, route):
    rows = table("kim") + table("lee")
    if route == "frame":
        corpus = nerdiag.load(pytest.importorskip("pandas").DataFrame(rows))
    elif route == "a file each":
        for name in ("kim", "lee"):
            (tmp_path / f"{name}.csv").write_text(as_csv(table(name)))
        corpus = nerdiag.load(tmp_path)
    elif route == "mapped":
        corpus = opened(tmp_path, "a.jsonl", rows)
        assert corpus.origins[0].format == "mapped"
    else:
        corpus = opened(tmp_path, "a.csv", as_csv(rows))
        assert_plan_repeats(tmp_path, tmp_path / "a.csv")
    assert {one.key for one in corpus.attributes if one.is_compared} == {
        ("span", "sure"),
        ("document", "topic"),
    }
    assert labels(corpus)["lee"] == [{"topic": "sport"}, {"topic": "news"}, {"topic": "news"}]
    assert not any("topic" in own for own in attributes(corpus))


def test_two_documents_with_one_text_do_not_make_a_label(tmp_path):
    people = [("a", "kim"), ("a", "lee"), ("b", "kim"), ("b", "bo")]
    rows = [
        {"document": doc, "text": TEXT, "annotator": name, "system": f"system {doc}", **span}
        for doc, name in people
        for span in (ADA, OSLO)
    ]
    assert kinds(opened(tmp_path, "a.csv", as_csv(rows))) == {"span system": "bookkeeping"}


def test_beside_lone_spans_a_column_stays_their_attribute(tmp_path):
    rows = [row for row in table("kim") + table("lee") if row["label"] == "PER"]
    corpus = opened(tmp_path, "a.csv", as_csv(rows))
    assert (kinds(corpus)["span topic"], corpus.document_labels) == ("single", {})


def test_a_row_that_people_share_holds_nobodys_attribute(tmp_path):
    content = f"text,start,end,label_kim,label_lee,sure\n{TEXT},0,3,PER,PER,no\n{TEXT},9,13,LOC,LOC,yes\n"
    assert kinds(opened(tmp_path, "a.csv", content)) == {"span sure": "bookkeeping"}


def test_a_field_beside_a_list_of_spans(tmp_path):
    lines = [
        {"body": TEXT, "coder": name, "mood": mood, "found": [ADA | {"kb_id": "Q7259", "row_id": 4}, OSLO]}
        for name, mood in (("kim", "calm"), ("lee", "tense"))
    ]
    corpus = opened(tmp_path, "a.jsonl", lines)
    assert labels(corpus) == {"kim": [{"mood": "calm"}], "lee": [{"mood": "tense"}]}
    assert attributes(corpus)[0] == {"kb_id": "Q7259"}


def test_a_data_frame_holds_document_labels():
    pytest.importorskip("pandas")
    works = [
        Annotation([Span.at(0, 3, "PER")], document_labels={"topic": ["a", "b"]}),
        Annotation(document_labels={"n": 2}),
    ]
    corpus = Corpus.build(
        [Document("d", TEXT)], [Layer("kim"), Layer("lee")], [(0, n, one) for n, one in enumerate(works)]
    )
    assert labels(nerdiag.load(corpus.to_dataframe())) == labels(corpus)


def test_people_who_were_given_their_spans_are_no_copies(tmp_path):
    for name, place in (("kim", "Q585"), ("lee", "Q1")):
        spans = [ADA | {"kb_id": "Q7259"}, OSLO | {"kb_id": place}]
        lines = [{"text": f"{TEXT} {number}", "ents": spans} for number in range(30)]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = nerdiag.inspect(tmp_path)
    assert (found.analysis.names("annotator"), list(found.questions)) == (["kim", "lee"], [])


def test_a_fact_that_varies_by_accident_and_running_ids_are_not_compared(tmp_path):
    rows = [
        {"text": f"{TEXT} {doc}", **span, "system": f"s{(doc + odd) % 3}", "negated": "yes" if odd else "no"}
        | {"eventid": f"e{doc}{span['end']}", "qid": f"Q{span['end']}"}
        for doc in range(50)
        for span in (ADA, OSLO)
        for odd in [not doc and span is ADA]
    ]
    corpus = opened(tmp_path, "a.csv", as_csv(rows))
    assert [one.name for one in corpus.attributes if one.is_compared] == ["negated", "qid"]


def team_files(folder, line):
    """Two people's JSON lines. `line` makes one from a document's number and whether they differ on it."""
    for name in ("kim", "lee"):
        lines = (
            {"id": f"d{n}", "text": f"Ada left Oslo on day {n}", **line(n, (name, n) == ("lee", 0))}
            for n in range(3)
        )
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return folder


def agreements(folder, **options):
    result = nerdiag.agree(folder, bootstrap=0, **options).to_json()
    keys = ("attributes", "link_attributes", "document_labels")
    return {(key, row["name"]): round(row["agreement"], 2) for key in keys for row in result.get(key, ())}


@pytest.mark.parametrize("key", ["spans", "entities"])
def test_a_teams_own_keys_in_json_lines_are_compared_or_kept(tmp_path, key):
    def line(n, differs):
        span = {**ADA, "kb_id": "Q2" if differs else "Q1", "mood": "calm"}
        tags = ["B-PER", "O", "B-LOC" if differs else "O", "O", "O", "O"]
        return {key: [span], "mood": "sad" if differs else "glad", "url": f"u{n}", "tags": tags}

    corpus = nerdiag.load(team_files(tmp_path, line))
    assert [document.meta for document in corpus.documents] == [{"url": f"u{n}"} for n in range(3)]
    assert agreements(tmp_path) == {
        ("attributes", "kb_id"): 0.67,
        ("attributes", "mood"): 1,
        ("document_labels", "mood"): 0.67,
    }


def test_a_links_own_keys_are_its_attributes(tmp_path):
    def line(n, differs):
        ends = [{"role": "head", **ADA}, {"role": "tail", **OSLO}]
        return {"spans": [ADA, OSLO], "links": [{"label": "left", "arguments": ends, "negated": differs}]}

    assert agreements(team_files(tmp_path, line)) == {("link_attributes", "negated"): 0.67}


def test_a_doccano_classification_project(tmp_path):
    team_files(tmp_path, lambda n, differs: {"label": ["sport" if differs else "news"], "Comments": []})
    assert agreements(tmp_path) == {("document_labels", "cats"): 0.67}


@pytest.mark.parametrize("key", ["spans", "mentions"])
@pytest.mark.parametrize(("name", "ids"), [("entity_id", ("Q1", "Q2")), ("snomed_id", (22298006, 38341003))])
def test_linking_ids_under_a_teams_own_name_are_compared_and_audited(tmp_path, key, name, ids):
    team_files(tmp_path, lambda n, differs: {key: [{**ADA, name: ids[differs]}]})
    options = {"fields": {"label": "mentions.*.label"}} if key == "mentions" else {}
    assert agreements(tmp_path, **options) == {("attributes", name): 0.67}
    findings = nerdiag.audit(tmp_path / "lee.jsonl", **options).to_json()["findings"]
    assert [one["count"] for one in findings if one["check"] == "several-ids"] == [1]


@pytest.mark.parametrize(
    "spans",
    [
        {"tokens": ["Ada", "left", "Oslo"], "ner_tags": ["B-PER", "O", "O"]},
        {
            "tokens": ["Ada", "left", "Oslo"],
            "entities": [{"start": 0, "end": 1, "type": "PER", "text": "Ada"}],
        },
        {"label": [[0, 3, "PER"]]},
    ],
)
def test_a_field_on_which_annotators_differ_is_a_document_label(tmp_path, spans):
    team_files(
        tmp_path, lambda n, differs: {**spans, "intent": "ask" if differs else "tell", "source": "web"}
    )
    assert agreements(tmp_path) == {("document_labels", "intent"): 0.67}
    assert nerdiag.load(tmp_path).documents[0].meta == {"source": "web"}
    assert nerdiag.load(tmp_path / "kim.jsonl").documents[0].meta == {"intent": "tell", "source": "web"}


def test_a_documents_source_stays_metadata_where_files_differ_on_it(tmp_path):
    team_files(tmp_path, lambda n, differs: {"spans": [ADA], "source": "news" if differs else "web"})
    assert (agreements(tmp_path), nerdiag.load(tmp_path).documents[0].meta) == ({}, {"source": "web"})


def test_further_keys_of_a_span_in_doccanos_shape_are_attributes(tmp_path):
    span = {"start_offset": 0, "end_offset": 3, "label": "PER", "created_at": "then", "document": 1}
    team_files(tmp_path, lambda n, differs: {"entities": [{**span, "negated": differs}]})
    assert agreements(tmp_path) == {("attributes", "negated"): 0.67}


def test_an_xmi_export_reads_back_beside_an_attribute_named_somewhat_like_a_label(tmp_path):
    spans = [{**ADA, "span_layer": "people", "subtype": "real"}, {**OSLO, "span_layer": "places"}]
    corpus = nerdiag.load(team_files(tmp_path, lambda n, differs: {"spans": spans}) / "kim.jsonl")
    nerdiag.save(corpus, tmp_path / "out", "xmi")
    back = nerdiag.load(tmp_path / "out", layers_apart=True).annotation(0, 0).spans
    assert [(span.label, span.attributes) for span in back] == [("PER", {"subtype": "real"}), ("LOC", None)]


@pytest.mark.parametrize(("label", "is_lost"), [("PER", False), ("Move", True)])
def test_brat_says_that_a_trigger_takes_its_events_type(tmp_path, label, is_lost):
    event = {"kind": "event", "label": label, "arguments": [{"role": "trigger", **ADA}]}
    corpus = nerdiag.load(team_files(tmp_path, lambda *_: {"spans": [ADA], "links": [event]}) / "kim.jsonl")
    losses = nerdiag.save(corpus, tmp_path / "out", "brat")
    assert ("lost-trigger-labels" in {one.code for one in losses}) == is_lost
