"""A prediction that cannot be placed is false: in every format, by every route, in every table."""

import json
import random

import pytest

import nerdiag
from nerdiag.loading.options import LoadOptions
from nerdiag.project.file.snapshot import corpus_from_parts, corpus_to_parts
from nerdiag.project.project import create_project
from tests.support import run

TEXT = "Ada Berg left Oslo"
WORDS = TEXT.split()
RIGHT = [[0, 8, "PER"], [14, 18, "LOC"]]


def line(spans=RIGHT, text=TEXT, **more):
    return json.dumps({"id": "d", "text": text, "spans": spans, **more}) + "\n"


def counts(scores):
    return scores["tp"], scores["fp"], scores["fn"]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return tmp_path / name

    return write


def scored(*arguments):
    result = run("evaluate", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["systems"][0]


BAD = {
    "beyond": [30, 35, "ORG"],
    "across the end": [14, 35, "ORG"],
    "reversed": [13, 9, "ORG"],
    "negative": [-1, 5, "ORG"],
    "empty": [9, 9, "ORG"],
    "no offsets": {"start": None, "end": None, "label": "ORG", "text": "Google"},
    "invented": {"start": 5, "end": 11, "label": "ORG", "text": "Google"},
}


@pytest.mark.parametrize("task", ["ner", "ie", "gmner"])
@pytest.mark.parametrize("fault", BAD)
def test_each_kind_is_false_under_its_label(write, fault, task):
    scores = scored(write("g.jsonl", line()), write("m.jsonl", line([*RIGHT, BAD[fault]])), "--task", task)
    assert (counts(scores), scores["f1"]) == ((2, 1, 0), pytest.approx(0.8))
    assert [counts(row) for row in scores["labels"] if row["label"] == "ORG"] == [(0, 1, 0)]


@pytest.mark.parametrize("task", ["ner", "ie"])
@pytest.mark.parametrize(("words", "expected"), [("Google", (1, 1, 1)), ("Oslö", (2, 0, 0))])
def test_golds_offsets_do_not_save_a_quote_that_is_not_there(write, task, words, expected):
    spans = [RIGHT[0], {"start": 14, "end": 18, "label": "LOC", "text": words}]
    for text in (TEXT, f"{TEXT} \n"):
        predicted = write("m.jsonl", line(spans, text))
        assert counts(scored(write("g.jsonl", line()), predicted, "--task", task)) == expected


def formats(start, end):
    spans = [*RIGHT, [start, end, "ORG"]]
    named = [{"start": a, "end": b, "label": label} for a, b, label in spans]
    tokens = [{"start": a, "end": b, "type": n} for a, b, n in ([0, 2, "PER"], [3, 4, "LOC"], spans[2])]
    quotes = ["Ada Berg", "Oslo", "Google"]
    rows = [(*span, words) for span, words in zip(spans, quotes, strict=True)]
    results = [{"type": "labels", "value": {"start": a, "end": b, "labels": [n]}} for a, b, n in spans]
    marks = [
        {"id": w, "infons": {"type": n}, "text": w, "locations": [{"offset": a, "length": len(w)}]}
        for a, _, n, w in rows
    ]
    passages = [{"offset": 0, "text": TEXT, "annotations": marks}]
    sets = {"": {"annotations": [{"start": a, "end": b, "type": n} for a, b, n in spans]}}
    tags = "".join(f'<{n} id="{w}" spans="{a}~{b}" text="{w}"/>' for a, b, n, w in rows)
    return {
        "doccano.jsonl": {"text": TEXT, "label": spans},
        "spacy.json": {"text": TEXT, "ents": named},
        "prodigy.jsonl": {"text": TEXT, "spans": named, "_input_hash": 1, "answer": "accept"},
        "studio.json": [{"id": 1, "data": {"text": TEXT}, "annotations": [{"result": results}]}],
        "bioc.json": {"source": "", "documents": [{"id": "d", "passages": passages}]},
        "gate.bdocjs": {"text": TEXT, "annotation_sets": sets, "offset_type": "p"},
        "spert.json": [{"tokens": WORDS, "entities": tokens, "relations": []}],
        "oneie.jsonl": {"tokens": WORDS, "entity_mentions": tokens},
        "dygie.jsonl": {
            "doc_key": "d",
            "sentences": [WORDS],
            "ner": [[[0, 1, "PER"], [3, 3, "LOC"], spans[2]]],
        },
        "sheet.csv": "text,start,end,label\n" + "".join(f"{TEXT},{a},{b},{n}\n" for a, b, n in spans),
        "pub.txt": f"1|t|{TEXT}\n" + "".join(f"1\t{a}\t{b}\t{w}\t{n}\tX\n" for a, b, n, w in rows),
        "d.ann": "".join(f"T{i}\t{n} {a} {b}\t{w}\n" for i, (a, b, n, w) in enumerate(rows, 1)),
        "mae.xml": f"<Task><TEXT><![CDATA[{TEXT}]]></TEXT><TAGS>{tags}</TAGS></Task>",
    }


@pytest.mark.parametrize("edges", [(30, 36), ("x", "y")])
@pytest.mark.parametrize("name", formats(0, 0))
def test_every_reader_of_offsets(write, name, edges):
    write("d.txt", TEXT)
    scores = scored(write("g.jsonl", line()), write(name, formats(*edges)[name]))
    assert [counts(row) for row in scores["labels"]] == [(1, 0, 0), (0, 1, 0), (1, 0, 0)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.conll", "Ada B-PER\nBerg I-PER\nleft ORG\nOslo B-LOC\n"),
        ("m.conll", "ada B-PER\nberg I-PER\nleft ORG\noslo B-LOC\n"),
        ("m.conll", "Ada B-PER\nBerg I-PER\nleft ORG\nOslo B-LOC\n. O\n"),
        ("m.jsonl", {"tokens": WORDS, "ner_tags": ["B-PER", "I-PER", "ORG", "B-LOC"]}),
        ("m.xml", "<PER>Ada Berg</PER> <ORG>left <LOC>Oslo</LOC>\n"),
        ("m.xml", "<PER>Ada Berg</PER> <ORG>left</MISC> <LOC>Oslo</LOC>\n" + "<PER>Bo</PER> ran\n" * 5),
    ],
)
def test_tags_that_make_no_span(write, name, content):
    scores = scored(write("g.jsonl", line()), write(name, content))
    assert [counts(row) for row in scores["labels"]] == [(1, 0, 0), (0, 1, 0), (1, 0, 0)]


@pytest.mark.parametrize(
    "answer",
    [
        "<PER>Ada Berg</PER> <ORG>left <LOC>Oslo</LOC>",
        '[["Ada Berg", "PER"], ["Oslo", "LOC"], {"type": "ORG"}]',
        '[["Ada Berg", "PER"], ["Oslo", "LOC"], {"text": "left"}]',
        '[["Ada Berg", "PER"], ["Oslo", "LOC"], [14, 99, "LOC"]]',
    ],
)
def test_what_an_answer_half_says(write, answer):
    answers = write("a.jsonl", {"id": "d", "response": answer})
    assert counts(scored(write("g.jsonl", line()), answers)) == (2, 1, 0)


LONGER = f"{TEXT} Norway"
MODELS = {
    "beyond": (line([*RIGHT, [30, 35, "ORG"], [40, 44, "PER"]], annotator="m"), (2, 2, 0)),
    "other words": (line([*RIGHT, [19, 25, "LOC"]], LONGER, annotator="m"), (2, 1, 0)),
    "cut down": (line([RIGHT[0], [14, 25, "LOC"]], LONGER, annotator="m"), (1, 1, 1)),
}


@pytest.mark.parametrize("case", MODELS)
def test_every_route(write, tmp_path, case):
    predicted, expected = MODELS[case]
    gold, model = write("g.jsonl", line(annotator="gold")), write("m.jsonl", predicted)
    both = write("both.jsonl", line(annotator="gold") + predicted)
    create_project(tmp_path / "both.nerdiag", nerdiag.load(both), [both], LoadOptions())
    create_project(tmp_path / "gold.nerdiag", nerdiag.load(gold), [gold], LoadOptions())
    named = write("named.jsonl", predicted + line(annotator="zoe"))
    results = [
        scored(gold, model),
        scored(both, "--model", "m"),
        scored(named, "--model", "m", "--gold", "zoe"),
        scored(tmp_path / "both.nerdiag", "--model", "m"),
        scored(tmp_path / "gold.nerdiag", model),
        nerdiag.evaluate(nerdiag.load_systems(gold, model)).scores[0],
        nerdiag.evaluate(nerdiag.load(both, model=["m"])).scores[0],
        nerdiag.evaluate(nerdiag.load(both), systems=["m"], task="ie").to_json()["systems"][0],
    ]
    assert [counts(each) for each in results] == [expected] * len(results)


def test_a_project_stored_without_them_asks_for_a_reload(write):
    both = write("both.jsonl", line(annotator="gold") + MODELS["beyond"][0])
    parts = corpus_to_parts(nerdiag.load(both, model=["m"]))
    assert "unread-not-scored" not in [notice.code for notice in corpus_from_parts(parts).notices]
    del parts["rejected"]
    assert "unread-not-scored" in [
        notice.code for notice in nerdiag.evaluate(corpus_from_parts(parts)).notices
    ]


def test_label_choices_reach_it(write):
    gold = write("g.jsonl", line(annotator="gold"))
    model = write("m.jsonl", line([*RIGHT, [30, 35, "NAME"]], annotator="m"))
    assert counts(scored(gold, model, "--labels", "PER")) == (1, 0, 0)
    assert counts(scored(gold, model, "--labels", "PER", "--map", "NAME=PER")) == (1, 1, 0)
    corpus = nerdiag.load(gold, model, model=["m"], map={"NAME": "PER"}, labels=["PER"])
    assert counts(nerdiag.evaluate(corpus).scores[0]) == (1, 1, 0)


@pytest.mark.parametrize("task", ["ner", "ie"])
def test_golds_own_faults_and_text_that_it_did_not_read_are_not_scored(write, task):
    gold = line([RIGHT[0], [50, 60, "PER"]], covered=[[0, 8]]) + line([], "Bo stayed", id="e", covered=[])
    unread = {"start": 10, "end": 16, "label": "ORG", "text": "Google"}
    model = line([*RIGHT, unread, [30, 35, "ORG"]]) + line([[30, 35, "ORG"]], "Bo stayed", id="e")
    assert counts(scored(write("g.jsonl", gold), write("m.jsonl", model), "--task", task)) == (1, 1, 0)


def test_it_counts_once_however_the_text_is_cut(write):
    first, second = "Ada Berg left Oslo in the early morning.", "Bo Lind stayed at home for the whole week."
    apart = line(text=first) + line([[0, 7, "PER"], [90, 95, "ORG"]], second, id="e")
    whole = line([*RIGHT, [41, 48, "PER"], [190, 195, "ORG"]], f"{first}\n{second}", id="")
    assert counts(scored(write("g.jsonl", apart), write("m.jsonl", whole))) == (3, 1, 0)
    assert counts(scored(write("g.jsonl", whole), write("m.jsonl", apart))) == (3, 1, 0)
    stated = [{"sentence": text, "entities": [{"name": "Zed", "type": "PER"}]} for text in (first, second)]
    assert counts(scored(write("g.jsonl", whole), write("m.json", stated))) == (0, 2, 3)


def test_it_is_in_each_bucket_interval_and_list_of_errors(write):
    rng, gold, far, near = random.Random(1), "", "", ""
    for doc in range(30):
        text, more = f"{TEXT} on day {doc}", {"id": f"d{doc}", "meta": {"genre": "ab"[doc % 2]}}
        wrong = rng.random() < 0.4
        gold += line(RIGHT, text, **more)
        far += line(RIGHT + [[90, 95, "ORG"]] * wrong, text, **more)
        near += line(RIGHT + [[9, 13, "ORG"]] * wrong, text, **more)
    corpus = nerdiag.load_systems(write("g.jsonl", gold), write("far.jsonl", far), write("near.jsonl", near))
    result = nerdiag.evaluate(corpus, by=["genre"], train=nerdiag.load(write("t.jsonl", line())))
    table = result.buckets[~result.buckets["attribute"].isin(["tFre", "tCon"])].set_index("system")
    assert table.loc["far"].reset_index(drop=True).equals(table.loc["near"].reset_index(drop=True))
    assert result.scores[0]["low"] == result.scores[1]["low"] < 1
    listed = result.errors_in("genre", "a")["system"].value_counts()
    assert listed["far"] == listed["near"] > 0
    (example, *_) = result.to_json()["systems"][0]["buckets"]["eLen"][0]["examples"]
    assert (example["kind"], example["predicted_text"]) == ("spurious", "[90-95]")


def relation(*ends):
    arguments = [
        {"role": role, "start": a, "end": b, "label": label}
        for role, (a, b, label) in zip(("head", "tail"), ends, strict=True)
    ]
    return {"label": "left", "arguments": arguments}


ENTITIES = [{"start": 0, "end": 2, "type": "PER"}, {"start": 3, "end": 4, "type": "LOC"}]
BRAT = "T1\tPER 0 8\tAda Berg\nT2\tLOC 14 18\tOslo\nR1\tleft Arg1:T1 Arg2:T2\n"
RELATIONS = {
    "m.jsonl": line(links=[relation(*RIGHT), relation(RIGHT[0], [30, 35, "LOC"])]),
    "spert.json": [
        {
            "tokens": WORDS,
            "entities": ENTITIES,
            "relations": [{"type": "left", "head": 0, "tail": tail} for tail in (1, 7)],
        }
    ],
    "dygie.jsonl": {
        "doc_key": "d",
        "sentences": [WORDS],
        "ner": [[[0, 1, "PER"], [3, 3, "LOC"]]],
        "relations": [[[0, 1, 3, 3, "left"], [0, 1, 8, 9, "left"]]],
    },
    "doccano.jsonl": {
        "text": TEXT,
        "entities": [{"id": a, "start_offset": a, "end_offset": b, "label": n} for a, b, n in RIGHT],
        "relations": [{"from_id": 0, "to_id": tail, "type": "left"} for tail in (14, 99)],
    },
    "uie.jsonl": {
        "relation": {
            "offset": [["left", "PER", [0, 1], "LOC", tail] for tail in ([3], [9])],
            "string": [["left", "PER", "Ada Berg", "LOC", tail] for tail in ("Oslo", "Rome")],
        }
    },
    "d.ann": f"{BRAT}R2\tleft Arg1:T1 Arg2:T9\n",
}


@pytest.mark.parametrize("name", RELATIONS)
def test_a_relation_with_an_end_that_is_nowhere(write, name):
    write("d.txt", TEXT)
    gold = write("g.jsonl", line(links=[relation(*RIGHT)]))
    assert counts(scored(gold, write(name, RELATIONS[name]), "--task", "ie")) == (1, 1, 0)


def test_a_document_with_no_answer_is_not_right(write):
    gold = write("g.jsonl", "".join(line([], f"Day {name} was calm.", id=name) for name in "abcd"))
    answers = [{"id": "a", "response": "None"}, {"id": "b", "response": '[{"text": "Da'}]
    assert scored(gold, write("a.json", answers))["documents_right"] == 0.25


@pytest.mark.parametrize("task", ["ner", "ie", "gmner"])
def test_edge_whitespace_is_trimmed_on_both_sides(write, task):
    gold = write("g.jsonl", line([[0, 9, "PER"], RIGHT[1]]))
    model = write("m.jsonl", line([RIGHT[0], [13, 18, "LOC"]]))
    assert counts(scored(gold, model, "--task", task)) == (2, 0, 0)
    assert counts(scored(gold, model, "--task", task, "--no-trim")) == (0, 2, 2)
    result = nerdiag.evaluate(nerdiag.load_systems(gold, model, task=task), task=task)
    assert [n.message for n in result.notices if n.code == "trimmed"] == [
        "Whitespace was trimmed from 2 spans."
    ]
    for loading, scoring in (({"trim": False}, {}), ({}, {"trim": False})):
        result = nerdiag.evaluate(
            nerdiag.load_systems(gold, model, task=task, **loading), task=task, **scoring
        )
        assert result.to_json()["systems"][0]["f1"] == 0


@pytest.mark.parametrize(
    ("trim", "flag", "expected"), [(None, "--no-trim", (1, 0.5)), (False, "--trim", (0.5, 1))]
)
def test_a_project_follows_its_choice_to_trim_unless_told(write, tmp_path, trim, flag, expected):
    gold, model = write("g.jsonl", line()), write("m.jsonl", line([RIGHT[0], [13, 18, "LOC"]]))
    create_project(tmp_path / "p.nerdiag", nerdiag.load(gold, trim=trim), [gold], LoadOptions(trim=trim))
    assert tuple(scored(tmp_path / "p.nerdiag", model, *flags)["f1"] for flags in ([], [flag])) == expected
