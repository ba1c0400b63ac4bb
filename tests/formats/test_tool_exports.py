"""What holds for every annotation tool's format: it claims only its own files, and survives damage."""

import json
from itertools import islice

import pytest

from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import get_format
from tests.formats.mutation import damaged_bytes, damaged_values, opens_or_explains

TEXT, WORDS = "Ada 🙂", ["Ada", "🙂"]
SPAN = {"start": 0, "end": 3, "label": "PER"}
VALUE = {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}
RESULTS = [
    {
        "id": "a",
        "type": "labels",
        "from_name": "l",
        "to_name": "text",
        "value": VALUE,
        "meta": {"text": ["hm"]},
    },
    {"id": "a", "type": "taxonomy", "value": {"start": 0, "end": 3, "taxonomy": [["x"]]}},
    {"type": "relation", "from_id": "a", "to_id": "a", "labels": ["is"]},
]
WORK = {"completed_by": {"id": 1}, "ground_truth": True, "reviews": [{}], "role": None, "result": RESULTS}
ANSWER = {
    "text": TEXT,
    "tokens": [{"text": "Ada", "start": 0, "end": 3}],
    "spans": [SPAN | {"token_start": 0, "token_end": 0}],
    "relations": [{"head": 0, "child_span": SPAN, "label": "is"}],
    "_session_id": "a",
    "_timestamp": 1,
    "meta": {},
    "answer": "accept",
}
ENTITY = {"id": 1, "label": 2, "start_offset": 0, "end_offset": 3, "user": 1}
MENTION = {"id": "e", "start": 0, "end": 1, "entity_type": "PER", "text": "Ada"}
EVENT = {"event_type": "E", "trigger": {"start": 1, "end": 2}, "arguments": [{"entity_id": "e", "role": "r"}]}
JSON_SAMPLES = [
    ("labelstudio", {"id": 1, "data": {"text": TEXT}, "annotations": [WORK], "drafts": [{"user": "u"}]}),
    ("labelstudio", {"id": 1, "text": TEXT, "label": [VALUE], "annotator": 1, "annotation_id": 2}),
    (
        "doccano",
        {
            "id": 1,
            "text": TEXT,
            "entities": [ENTITY],
            "relations": [{"from_id": 1, "to_id": 1, "type": "is"}],
        },
    ),
    ("doccano", {"text": TEXT, "label": [[0, 3, "PER"]], "username": "a", "meta": {}}),
    ("prodigy", ANSWER),
    ("prodigy", {"text": TEXT, "_input_hash": 1, "versions": [{"sessions": ["a"], "spans": [SPAN]}]}),
    (
        "spacy-json",
        {"text": TEXT, "ents": [SPAN], "spans": {"k": [SPAN]}, "tokens": [{"start": 0, "end": 3}]},
    ),
    ("spacy-json", {"classes": ["PER"], "annotations": [[TEXT, {"entities": [[0, 3, "PER"]]}]]}),
    (
        "spacy-json",
        {"paragraphs": [{"raw": "Ada", "sentences": [{"tokens": [{"orth": "Ada", "ner": "U-X"}]}]}]},
    ),
    ("huggingface", {"id": 1, "doc_id": 1, "text": TEXT, "tokens": WORDS, "ner_tags": ["B-PER", "O"]}),
    ("token-spans", {"tokens": WORDS, "entity_mentions": [MENTION], "event_mentions": [EVENT]}),
    ("token-spans", {"sentence": WORDS, "ner": [{"index": [0], "type": "X"}, [0, 1, "Y"]]}),
]
SAMPLES = [
    *((name, "a.jsonl", json.dumps(value)) for name, value in JSON_SAMPLES),
    (
        "labelstudio",
        "a.csv",
        'annotation_id,annotator,id,label,text\n5,2,1,"[{""start"":0,""end"":3}]",Ada\n',
    ),
    (
        "csv",
        "a.csv",
        'id,annotator,start,end,label,quote,text,score,fragments\n1,a,0,3,PER,Ada,"Ada, Bo",1,0-1;2-3\n',
    ),
    ("inline", "a.xml", '<c><doc id="1"><s><term class="X">A <B>&#233;</B></term> left</s></doc></c>'),
]
NAMES = sorted({name for name, _, _ in SAMPLES} | {"spacy"})
FOREIGN = [
    {"id": "d", "annotator": "a", "text": TEXT, "spans": [SPAN], "tokens": [[0, 3]]},
    {"id": "d", "text": TEXT, "spans": []},
    {"id": "r", "fields": {"text": TEXT}, "responses": {"ents": [{"user_id": "u", "value": [SPAN]}]}},
    {"id": "r", "text": TEXT, "ents.responses": [[SPAN]], "ents.responses.users": ["u"]},
    {"documents": [{"id": "d", "passages": [{"offset": 0, "text": TEXT, "annotations": []}]}]},
    {"text": TEXT, "tokens": WORDS, "entity": [{"type": "per", "offset": [0]}], "relation": [], "event": []},
    {"doc_key": "d", "sentences": [WORDS], "ner": [[[0, 0, "PER"]]]},
    {"tokens": WORDS, "entities": [{"type": "Peop", "start": 0, "end": 1}], "relations": []},
    {"sentence": TEXT, "entities": [{"name": "Ada", "type": "person"}]},
    {"name": "d", "text": TEXT, "offset_type": "p", "annotation_sets": {}},
]
FOREIGN_XML = [
    "<collection><document><passage><text>Ada left</text></passage></document></collection>",
    '<annotations textSource="d"><annotation><annotator id="a">kim</annotator></annotation></annotations>',
    '<DEMO><TEXT><![CDATA[Ada left]]></TEXT><TAGS><PER spans="0~3"/></TAGS></DEMO>',
]


def claims(folder, file, content):
    (folder / file).write_bytes(content.encode())
    ratings = {name: get_format(name).sniff(Source(folder / file)) for name in NAMES}
    return {name for name, rating in ratings.items() if rating}


@pytest.mark.parametrize(("name", "file", "content"), SAMPLES)
def test_a_file_is_claimed_by_its_own_format_alone(tmp_path, name, file, content):
    assert claims(tmp_path, file, content) == {name}


def test_other_formats_are_not_claimed(tmp_path):
    files = [("a.json", json.dumps(value)) for value in FOREIGN] + [("a.xml", text) for text in FOREIGN_XML]
    assert [content for file, content in files if claims(tmp_path, file, content)] == []


@pytest.mark.parametrize(("name", "value"), JSON_SAMPLES)
def test_wrong_values_never_crash(tmp_path, name, value, request):
    step = 1 if request.config.getoption("hypothesis_profile") == "thorough" else 3
    for changed in islice(damaged_values(value), 0, None, step):
        opens_or_explains(tmp_path, "a.jsonl", f"{json.dumps(changed)}\n{json.dumps(value)}".encode(), name)


@pytest.mark.parametrize(("name", "file", "content"), SAMPLES)
def test_wrong_bytes_never_crash(tmp_path, name, file, content):
    for changed in damaged_bytes(content.encode(), 40 if file.endswith("jsonl") else 200):
        opens_or_explains(tmp_path, file, changed, name)
