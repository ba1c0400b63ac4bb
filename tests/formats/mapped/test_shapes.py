"""Home-made shapes of one piece of work: kim marks two names in a sentence, and lee the first."""

import csv
import io
import json

import openpyxl
import pytest

import nerdiag
from tests.support import answers, assert_plan_repeats, spans_of

TEXT = "Ada Berg left Oslo today"
WORDS = TEXT.split()
WORK = {"kim": [(0, 8, "PER"), (14, 18, "LOC")], "lee": [(0, 8, "PER")]}
IN_TOKENS = {"kim": [(0, 2, "PER"), (3, 4, "LOC")], "lee": [(0, 2, "PER")]}
UNLABELLED = {name: [(start, end, "ENTITY") for start, end, _ in spans] for name, spans in WORK.items()}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(*rows, delimiter=","):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows(rows)
    return written.getvalue()


def each(suffix, content, work=WORK):
    return {f"{name}{suffix}": content(spans) for name, spans in work.items()}


def objects(spans):
    return [{"begin": start, "stop": end, "tag": label} for start, end, label in spans]


def marked(spans, form):
    text = TEXT
    for start, end, label in reversed(spans):
        text = text[:start] + form.format(words=text[start:end], label=label) + text[end:]
    return text


def mask(spans):
    return [int(any(start <= at < end for start, end, _ in spans)) for at in range(len(WORDS))]


def write(folder, files):
    for name, content in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(content, encoding="utf-8", newline="")
    return folder / "in"


def work_of(corpus):
    return {layer.name: spans_of(corpus, layer.name) for layer in corpus.layers}


ROWS = [(name, *span) for name, spans in WORK.items() for span in spans]
LABELLED_SHAPES = {
    "an answer's JSON inside a string": {
        "all.json": lines(
            {
                "content": TEXT,
                "answers": [
                    {"workerId": n, "answer": {"data": json.dumps({"entities": objects(s)})}}
                    for n, s in WORK.items()
                ],
            }
        )
    },
    "a column of quotes for each annotator and label": {
        "all.csv": table(
            ["sentence", "kim_PER", "kim_LOC", "lee_PER", "lee_LOC"],
            [TEXT, "Ada Berg", "Oslo", "Ada Berg", ""],
        )
    },
    "nested fields": each(".json", lambda s: lines({"doc": {"body": TEXT}, "result": {"marks": objects(s)}})),
    "other names beside text and spans": each(".jsonl", lambda s: lines({"text": TEXT, "spans": objects(s)})),
    "a worker beside triples": {
        "all.jsonl": lines(*({"text": TEXT, "label": s, "worker_id": name} for name, s in WORK.items()))
    },
    "a list of annotators": {
        "all.json": lines(
            {"text": TEXT, "annotations": [{"coder": n, "entities": objects(s)} for n, s in WORK.items()]}
        )
    },
    "an annotator in each span": {
        "all.json": lines(
            {"content": TEXT, "marks": [{"from": a, "to": b, "type": c, "user": n} for n, a, b, c in ROWS]}
        )
    },
    "keyed by annotator": {
        "all.json": lines({"text": TEXT, "annotations": {n: objects(s) for n, s in WORK.items()}})
    },
    "keyed by annotator at the top": {
        "all.json": lines({n: [{"sentence": TEXT, "entities": s}] for n, s in WORK.items()})
    },
    "keyed by label": each(".json", lambda s: lines({"text": TEXT, "found": {c: [[a, b]] for a, b, c in s}})),
    "quotes keyed by label": each(
        ".json", lambda s: lines({"text": TEXT, **{c: [TEXT[a:b]] for a, b, c in s}})
    ),
    "keyed by document": each(".json", lambda s: lines({"d1": {"text": TEXT, "entities": objects(s)}})),
    "a field for each annotator": {"all.jsonl": lines({"text": TEXT, **WORK})},
    "a column of Python for each annotator": {
        "all.csv": table(["sentence", "kim_spans", "lee_spans"], [TEXT, *map(repr, WORK.values())])
    },
    "JSON in a cell": {
        "all.csv": table(
            ["WorkerId", "Input.text", "Answer.spans"],
            *([name, TEXT, json.dumps(objects(s))] for name, s in WORK.items()),
        )
    },
    "label first": each(".json", lambda s: lines({"text": TEXT, "labels": [[c, a, b] for a, b, c in s]})),
    "parallel lists": each(
        ".json",
        lambda s: lines(
            {"text": TEXT, **{k: [one[i] for one in s] for i, k in enumerate(["starts", "ends", "types"])}}
        ),
    ),
    "start and length": each(
        ".json",
        lambda s: lines(
            {"text": TEXT, "entities": [{"offset": a, "length": b - a, "category": c} for a, b, c in s]}
        ),
    ),
    "start and quote": each(
        ".json",
        lambda s: lines(
            {"text": TEXT, "marks": [{"start": a, "text": TEXT[a:b], "type": c} for a, b, c in s]}
        ),
    ),
    "quotes alone": each(
        ".json",
        lambda s: lines({"text": TEXT, "entities": [{"entity": TEXT[a:b], "type": c} for a, b, c in s]}),
    ),
    "inclusive ends": each(".json", lambda s: lines({"body": TEXT, "ner": [[a, b - 1, c] for a, b, c in s]})),
    "from one": each(".json", lambda s: lines({"body": TEXT, "ner": [[a + 1, b, c] for a, b, c in s]})),
    "words of a split text": each(
        ".json", lambda s: lines({"body": TEXT, "ner": [[a, b - 1, c] for a, b, c in s]}), IN_TOKENS
    ),
    "lists of token numbers": each(
        ".json",
        lambda s: lines({"toks": WORDS, "found": [{"indices": [*range(a, b)], "type": c} for a, b, c in s]}),
        IN_TOKENS,
    ),
    "tags keyed by annotator": {
        "all.json": lines(
            {
                "tokens": WORDS,
                "annotations": {
                    "kim": ["B-PER", "I-PER", "O", "B-LOC", "O"],
                    "lee": ["B-PER", "I-PER", *"OOO"],
                },
            }
        )
    },
    "tags in a cell": each(
        ".csv", lambda s: table(["id", "text"], [1, marked(s, "<{label}>{words}</{label}>")])
    ),
    "links in a column for each annotator": {
        "all.csv": table(["id", "kim", "lee"], [1, *(marked(s, "[{words}]({label})") for s in WORK.values())])
    },
    "labels listed beside the markup": each(
        ".tsv", lambda s: table([marked(s, "{{{{{words}}}}}"), ",".join(c for *_, c in s)], delimiter="\t")
    ),
    "no header": each(".tsv", lambda s: table(*([TEXT, *span] for span in s), delimiter="\t")),
    "numbered columns": {
        "all.csv": table(
            ["rater", "sentence", "span1", "span2", "type1", "type2"],
            ["kim", TEXT, "0-1", "3", "PER", "LOC"],
            ["lee", TEXT, "0-1", "", "PER", ""],
        )
    },
    "all who marked a span": {
        "all.json": lines(
            {
                "body": TEXT,
                "marks": [
                    {"start": 0, "end": 8, "tag": "PER", "annotated_by": ["kim", "lee"]},
                    {"start": 14, "end": 18, "tag": "LOC", "annotated_by": ["kim"]},
                ],
            }
        )
    },
    "keyed by label and quote": each(
        ".json", lambda s: lines({"text": TEXT, "label": {c: {TEXT[a:b]: [[a, b - 1]]} for a, b, c in s}})
    ),
    "a row of markup for each span": {
        "all.tsv": table(
            ["rater", "target", "category"],
            *([n, marked([span], "<v>{words}</v>"), span[2]] for n, *span in ROWS),
            delimiter="\t",
        )
    },
    "a column of offsets for each annotator": {
        "all.csv": table(
            ["text", *(f"{n}_{k}" for n in WORK for k in ("start", "end", "label"))],
            [TEXT, 0, 8, "PER", 0, 8, "PER"],
            [TEXT, 14, 18, "LOC", "", "", ""],
        )
    },
    "ranges in a column named span": {
        "all.csv": table(
            ["rater", "sentence", "span", "category"], *([n, TEXT, f"{a}-{b}", c] for n, a, b, c in ROWS)
        )
    },
    "spaces after the commas": each(".csv", lambda s: f'ID, TEXT, SPANS\n1, {TEXT}, "{s}"\n'),
    "XML with its text": each(
        ".xml",
        lambda s: (
            f"<doc><body>{TEXT}</body><marks>"
            + "".join(f'<{c} from="{a}" to="{b}"/>' for a, b, c in s)
            + "</marks></doc>"
        ),
    ),
    "XML with the text in a file": {
        "texts/d1.txt": TEXT,
        **{
            f"xml/demo_d1_{name}.xml": "<doc>"
            + "".join(
                f"<a><start>{a}</start><end>{b}</end><targetType>Name</targetType><label>{c}</label></a>"
                for a, b, c in s
            )
            + "</doc>"
            for name, s in WORK.items()
        },
    },
    "text through a third table": {
        "spans.csv": table(["job", "type", "start", "end"], *([n[0], c, a, b] for n, a, b, c in ROWS)),
        "jobs.csv": table(["job", "post_id", "worker"], ["k", 7, "kim"], ["l", 7, "lee"]),
        "posts.csv": table(["post_id", "post_text"], [7, TEXT]),
    },
    "text in another list": {
        "all.json": lines(
            {
                "documents": [{"id": 8, "text": "Nothing at all"}, {"id": 7, "text": TEXT}],
                "annotations": [
                    {"doc_id": 7, "rater": n, "start": a, "end": b, "label": c} for n, a, b, c in ROWS
                ],
            }
        )
    },
    "a table of tokens": {
        "tokens": table(
            ["# file", "word", "token"], *(["d1", *one] for one in enumerate(WORDS)), delimiter="\t"
        ),
        **each(
            ".tsv",
            lambda s: table(
                ["# file", "word", "expression", "annotation"],
                *(["d1", a, " ".join(WORDS[a:b]), c] for a, b, c in s),
                delimiter="\t",
            ),
            IN_TOKENS,
        ),
    },
}
UNLABELLED_SHAPES = {
    "pairs": each(".json", lambda s: lines({"text": TEXT, "highlights": [[a, b] for a, b, _ in s]})),
    "character positions": each(
        ".csv", lambda s: table(["spans", "text"], [[at for a, b, _ in s for at in range(a, b)], TEXT])
    ),
    "masks": {"all.json": lines({"tokens": WORDS, "rationales": {n: mask(s) for n, s in IN_TOKENS.items()}})},
    "braces": each(".jsonl", lambda s: lines({"sentence": marked(s, "{{{{{words}}}}}")})),
    "a column of quotes for each annotator": {
        "all.csv": table(["sentence", "kim", "lee"], [TEXT, "Ada Berg", "Ada Berg"], [TEXT, "Oslo", ""])
    },
    "quotes in a cell": {
        "all.csv": table(
            ["annotator", "text", "selected_text"],
            *([name, TEXT, "; ".join(TEXT[a:b] for a, b, _ in s)] for name, s in WORK.items()),
        )
    },
}


@pytest.mark.parametrize("shape", [*LABELLED_SHAPES, *UNLABELLED_SHAPES])
def test_a_shape_opens_with_no_question_and_its_plan_repeats(tmp_path, shape):
    folder = write(tmp_path, (LABELLED_SHAPES | UNLABELLED_SHAPES)[shape])
    found = nerdiag.inspect(folder)
    assert not found.questions
    assert work_of(found.analysis) == (WORK if shape in LABELLED_SHAPES else UNLABELLED)
    assert [document.text for document in found.analysis.documents] == [TEXT]
    assert {notice.code for notice in found.analysis.notices if notice.level != "info"} == set()
    assert_plan_repeats(tmp_path, folder)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("texts.jsonl", lines({"id": 1, "text": TEXT, "label": "news", "words": 5})),
        ("run.json", lines({"start": 0, "end": 100, "labels": ["PER", "LOC"], "seed": 4})),
        ("model.json", lines({"path": "a b", "evidence": {"norm": 1, "ratio": 1}, "pooling": "CLS"})),
        ("train.json", lines({"batch": 16, "epochs": 20, "bert_tokens": "True", "label": "x"})),
        ("server.json", lines({"start_server": 0, "max_length": 512, "pooling": "CLS"})),
        (
            "runs.csv",
            table(["system", "set", "size", "most"], *(["crf", "law", "1 000", n] for n in range(20))),
        ),
        ("sizes.csv", table(["system", "set", "low", "high"], *(["crf", "law", n, 99] for n in range(20)))),
        ("scores.csv", table(["label", "count", "f1"], ["PER", 3, 0.5], ["LOC", 12, 0.7])),
        ("talk.json", lines(*({"start": at, "end": at + 900, "text": TEXT} for at in (1000, 2000)))),
        ("pages.csv", table(["id", "text"], [1, f"<p>{TEXT}</p> and <b>more</b> [1]"])),
        ("encoded.jsonl", lines({"tokens": WORDS, "attention_mask": [1, 1, 1, 1, 1]})),
        (
            "split.json",
            lines({"text": "Ada left", "tokens": [{"start": 0, "end": 3}, {"start": 4, "end": 8}]}),
        ),
    ],
)
def test_files_without_spans_are_not_annotations(tmp_path, name, content):
    with pytest.raises(nerdiag.InputError) as refusal:
        nerdiag.load(write(tmp_path, {name: content}) / name)
    assert refusal.value.code == "unknown-format"


def test_two_label_fields_are_a_question(tmp_path):
    spans = [
        {"begin": 0, "stop": 8, "type": "PER", "category": "a"},
        {"begin": 14, "stop": 18, "type": "LOC", "category": "b"},
    ]
    spans += [{"begin": 19, "stop": 24, "type": "LOC", "category": "a"}]
    outcomes = answers(write(tmp_path, {"kim.json": lines({"body": TEXT, "marks": spans})}) / "kim.json")
    assert {flags: [span[2] for span in spans_of(corpus, "kim")] for flags, corpus in outcomes.items()} == {
        "--fields label=marks.*.type": ["PER", "LOC", "LOC"],
        "--fields label=marks.*.category": ["a", "b", "a"],
    }


def test_records_that_repeat_a_document_are_a_question(tmp_path):
    records = [{"body": TEXT, "marks": objects(spans), "name": name} for name, spans in WORK.items()]
    named, numbered, _ = answers(write(tmp_path, {"all.jsonl": lines(*records)})).values()
    assert work_of(named) == WORK
    assert work_of(numbered) == {"1": WORK["kim"], "2": WORK["lee"]}


@pytest.mark.parametrize(("documents", "asks"), [(9, True), (10, False)])
def test_a_rare_repeat_is_no_question(tmp_path, documents, asks):
    records = [
        {"body": f"{TEXT} {at % documents}", "marks": objects(WORK["kim"])} for at in range(documents + 1)
    ]
    codes = [one.code for one in nerdiag.inspect(write(tmp_path, {"all.jsonl": lines(*records)})).questions]
    assert ("annotator-field" in codes) is asks


def test_an_unnamed_id_without_text_is_a_question(tmp_path):
    records = [{"bericht": name, "marks": objects(WORK["kim"])} for name in ("a", "b")]
    found = nerdiag.inspect(path := write(tmp_path, {"kim.jsonl": lines(*records)}) / "kim.jsonl")
    assert (found.questions[0].code, len(answers(path))) == ("document-field", 2)
    assert [one.id for one in found.analysis.documents] == ["a", "b"]


def test_two_texts_that_fit_are_a_question(tmp_path):
    record = {"source": TEXT, "target": "Eva Lund left Rome today", "marks": objects(WORK["kim"])}
    outcomes = answers(write(tmp_path, {"kim.json": lines(record)}))
    assert [one.documents[0].text for one in outcomes.values()] == [TEXT, record["target"]]


def test_two_lists_of_spans_are_a_question(tmp_path):
    record = {"body": TEXT, "soft_labels": objects(WORK["kim"]), "hard_labels": WORK["lee"]}
    outcomes = answers(write(tmp_path, {"a.json": lines(record)}) / "a.json")
    assert [spans_of(one, "a") for one in outcomes.values()] == list(WORK.values())


@pytest.mark.parametrize(
    "record",
    [
        {"body": TEXT, "found": {name.upper(): [span[:2] for span in spans] for name, spans in WORK.items()}},
        {"body": TEXT, "marks": [{"begin": a, "stop": b, "name": n.upper()} for n, a, b, _ in ROWS]},
    ],
)
def test_names_in_capitals_are_not_taken_for_labels(tmp_path, record):
    outcomes = answers(write(tmp_path, {"all.json": lines(record)}))
    assert {"KIM": UNLABELLED["kim"], "LEE": UNLABELLED["lee"]} in map(work_of, outcomes.values())


def test_a_workbook_with_a_sheet_for_each_annotator(tmp_path):
    workbook = openpyxl.Workbook()
    for name, spans in WORK.items():
        sheet = workbook.create_sheet(name)
        for row in (["Round 1"], ["id", "sentence", "entities"], [1, TEXT, repr(spans)]):
            sheet.append(row)
    workbook.save(tmp_path / "team.xlsx")
    assert work_of(nerdiag.load(tmp_path / "team.xlsx")) == WORK


def test_masks_in_a_list_are_a_question(tmp_path):
    record = {"post_tokens": WORDS, "rationales": [mask(spans) for spans in IN_TOKENS.values()]}
    numbered, _ = answers(write(tmp_path, {"all.json": lines({"p1": record})})).values()
    assert work_of(numbered) == {"1": UNLABELLED["kim"], "2": UNLABELLED["lee"]}


def test_keys_that_may_be_people_or_labels_are_a_question(tmp_path):
    record = {"body": TEXT, "found": {"rose": [[0, 8]], "olive": [[14, 18]]}}
    labels, people, neither = answers(write(tmp_path, {"all.json": lines(record)}) / "all.json").values()
    assert work_of(labels) == {"all": [(0, 8, "rose"), (14, 18, "olive")]}
    assert work_of(people) == {"rose": [(0, 8, "ENTITY")], "olive": [(14, 18, "ENTITY")]}
    assert work_of(neither) == {"all": UNLABELLED["kim"]}


@pytest.mark.parametrize(("spans", "asks"), [(19, True), (20, False)])
def test_token_ends_without_evidence_are_a_question(tmp_path, spans, asks):
    records = [
        {"toks": [*WORDS, str(at)], "found": [{"start": 0, "end": 2, "type": "PER"}]} for at in range(spans)
    ]
    folder = write(tmp_path, {"kim.jsonl": lines(*records)}) / "kim.jsonl"
    if asks:
        assert [spans_of(one, "kim") for one in answers(folder).values()] == [
            [(0, 8, "PER")],
            [(0, 13, "PER")],
        ]
    else:
        assert spans_of(nerdiag.load(folder), "kim") == [(0, 8, "PER")]


@pytest.mark.parametrize(("marked_rows", "found"), [(3, True), (2, False)])
def test_markup_in_few_texts_is_prose(tmp_path, marked_rows, found):
    rows = [[at, f"{{{{Ada}}}} left {at}" if at < marked_rows else f"Ada left {at}"] for at in range(10)]
    assert is_recognised(write(tmp_path, {"kim.csv": table(["id", "text"], *rows)})) is found


@pytest.mark.parametrize(("fitting", "found"), [(5, True), (4, False)])
def test_half_of_the_named_offsets_must_fit(tmp_path, fitting, found):
    records = [
        {"body": f"{TEXT} {at}", "marks": objects([(0, 8, "PER") if at < fitting else (50, 58, "PER")])}
        for at in range(10)
    ]
    assert is_recognised(write(tmp_path, {"kim.jsonl": lines(*records)})) is found


@pytest.mark.parametrize(("listed", "joined"), [(8, True), (7, False)])
def test_a_table_with_most_of_the_ids_is_joined(tmp_path, listed, joined):
    files = {
        "kim.jsonl": lines(*({"post_id": at, "marks": objects(WORK["kim"])} for at in range(10))),
        "posts.csv": table(["post_id", "text"], *([at, f"{TEXT} {at}"] for at in range(listed))),
    }
    notices = nerdiag.inspect(write(tmp_path, files) / "kim.jsonl").analysis.notices
    assert any("join=posts.csv" in notice.message for notice in notices) is joined


def is_recognised(folder):
    try:
        return bool(nerdiag.inspect(folder).analysis.layers)
    except nerdiag.InputError:
        return False


def test_someone_who_found_nothing_has_read_the_text(tmp_path):
    files = LABELLED_SHAPES["text through a third table"]
    files = files | {"jobs.csv": files["jobs.csv"] + "m,7,max\r\n"}
    assert work_of(nerdiag.inspect(write(tmp_path, files)).analysis) == WORK | {"max": []}


def test_a_file_with_no_span_takes_the_mapping_of_the_others(tmp_path):
    files = each(".json", lambda s: lines({"body": TEXT, "entities": objects(s)}), WORK | {"max": []})
    assert work_of(nerdiag.inspect(write(tmp_path, files)).analysis) == WORK | {"max": []}


def test_given_fields_override_the_proposal_role_by_role(tmp_path):
    folder = write(tmp_path, LABELLED_SHAPES["nested fields"])
    assert work_of(nerdiag.load(folder, fields={"label": "none"})) == UNLABELLED


def test_given_fields_open_a_file_that_nothing_recognises(tmp_path):
    files = each(
        ".json",
        lambda s: lines({"satz": TEXT, "funde": [{"bis": b, "art": c.lower(), "von": a} for a, b, c in s]}),
    )
    corpus = nerdiag.load(write(tmp_path, files), fields={"start": "von", "end": "bis", "label": "art"})
    assert spans_of(corpus, "lee") == [(0, 8, "per")]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"label": "kind"}, "no field 'kind'"),
        ({"colour": "tag"}, "no role 'colour'"),
        ({"ends": "open"}, "exclusive, inclusive"),
        ({"join": "texts.csv"}, "is no join"),
    ],
)
def test_wrong_fields_are_refused(tmp_path, fields, said):
    with pytest.raises(nerdiag.InputError, match=said):
        nerdiag.load(write(tmp_path, LABELLED_SHAPES["nested fields"]), fields=fields)


def test_cells_of_quoted_phrases_with_labels(tmp_path):
    cells = [", ".join(f'"{TEXT[a:b]}" ({label})' for a, b, label in spans) for spans in WORK.values()]
    folder = write(tmp_path, {"all.csv": table(["sentence", "Coder 1", "Coder 2"], [TEXT, *cells])})
    assert list(work_of(nerdiag.load(folder)).values()) == list(WORK.values())


def test_a_colleagues_table_is_not_joined(tmp_path):
    rows = {"kim": [TEXT, "Ada Berg", "Oslo"], "lee": [TEXT, "Ada Berg", "Oslo"]}
    files = each(".csv", lambda row: table(["sentence", "Person", "Location"], row), rows)
    spans = [(0, 8, "Person"), (14, 18, "Location")]
    assert work_of(nerdiag.inspect(write(tmp_path, files)).analysis) == dict.fromkeys(rows, spans)


def test_two_levels_of_keys_without_text_are_a_question(tmp_path):
    record = {name: dict.fromkeys(("rain", "snow", "wind"), spans) for name, spans in WORK.items()}
    first, second, _ = answers(write(tmp_path, {"all.json": lines(record)})).values()
    assert (work_of(first), second.names()) == (WORK, ["rain", "snow", "wind"])


def test_offsets_that_count_an_accent_with_its_letter(tmp_path):
    record = {"body": "We met Rene\u0301. Then", "marks": objects([(7, 11, "PER")])}
    corpus = nerdiag.load(write(tmp_path, {"kim.json": lines(record)}) / "kim.json")
    assert spans_of(corpus, "kim") == [(7, 12, "PER")]


@pytest.mark.parametrize(("name", "asks"), [("entities", False), ("predicted", True)])
def test_only_a_plain_name_rules_out_another_list_of_spans(tmp_path, name, asks):
    record = {"body": TEXT, name: objects(WORK["lee"]), "final": WORK["kim"]}
    found = nerdiag.inspect(write(tmp_path, {"kim.json": lines(record)}) / "kim.json")
    assert [one.code for one in found.questions] == ["spans-field"] * asks


def test_an_id_that_one_person_has_twice_is_a_question(tmp_path):
    records = [
        {"job": f"{name}{query}", "worker": name, "passage_id": "p", "query": query, "body": TEXT}
        | {"marks": objects(spans if query == "who" else [])}
        for name, spans in WORK.items()
        for query in ("who", "when")
    ]
    outcomes = answers(write(tmp_path, {"all.jsonl": lines(*records)}))
    corpus = outcomes["--fields document=passage_id+query"]
    assert ([one.id for one in corpus.documents], work_of(corpus)) == (["p/who", "p/when"], WORK)


def test_quotes_that_contradict_each_other_show_a_missing_part_of_the_id(tmp_path):
    def record(name, table, word):
        found = [{"type": 0, "text": word, "start": 4, "words": [{"text": f"{word},", "start": 4}]}]
        return {"annotator_id": name, "session_id": f"s{name}", "table": table, "annotations": found}

    work = {"kim": (1, "Oslo"), "lee": (1, "Oslo"), "max": (2, "Rome"), "ida": (2, "Rome")}
    files = {f"{name}.jsonl": lines(record(name, *own)) for name, own in work.items()}
    corpus = answers(write(tmp_path, files))["--fields document=table"]
    assert [len(corpus.coverage.layers_in(doc)) for doc in range(2)] == [2, 2]


def test_a_spans_named_features_may_each_be_the_label(tmp_path):
    def span(start, end, kind, **features):
        named = "".join(f'<labels set_name="{k}"><label>{v}</label></labels>' for k, v in features.items())
        return f"<mark><start>{start}</start><end>{end}</end><unitType>{kind}</unitType>{named}</mark>"

    spans = span(0, 3, "a", role="x", mood="p") + span(4, 8, "a", role="y") + span(14, 18, "b")
    spans += span(19, 24, "b", role="y", mood="q")
    files = {"d1.xml": f"<doc>{spans}</doc>", "d1.txt": TEXT}
    outcomes = answers(write(tmp_path, files) / "d1.xml")
    labels = {" ".join(one[2] for one in spans_of(corpus, "d1")) for corpus in outcomes.values()}
    assert labels == {"a a b b", "x y y", "x y ENTITY y", "p q", "p ENTITY ENTITY q"}


@pytest.mark.parametrize(("name", "asks"), [("label", False), ("code", True)])
def test_only_a_plain_name_rules_out_another_label(tmp_path, name, asks):
    spans = [{"begin": a, "stop": b, name: label, "role": f"r{a % 2}"} for a, b, label in WORK["kim"]]
    spans += [{"begin": 19, "stop": 24, name: "LOC", "role": "r1"}]
    found = nerdiag.inspect(write(tmp_path, {"kim.json": lines({"body": TEXT, "marks": spans})}) / "kim.json")
    assert [one.code for one in found.questions] == ["label-field"] * asks


def test_spans_keyed_by_id_take_their_texts_from_an_object(tmp_path):
    files = each(".json", lambda s: lines({"d1": objects(s), "d2": []}))
    folder = write(tmp_path, files | {"texts.json": lines({"d1": TEXT, "d2": "Nobody came"})})
    corpus = nerdiag.load(folder)
    assert ([one.text for one in corpus.documents], work_of(corpus)) == ([TEXT, "Nobody came"], WORK)
    assert_plan_repeats(tmp_path, folder)


@pytest.mark.parametrize(("first", "ids"), [("Round two", ["d1"]), ("d0", ["d0", "d1"])])
def test_a_title_above_a_table_without_header_is_no_document(tmp_path, first, ids):
    rows = [[first], *(["d1", *span] for span in WORK["kim"])]
    corpus = nerdiag.load(write(tmp_path, {"kim.csv": table(*rows)}) / "kim.csv")
    assert [one.id for one in corpus.documents] == ids


def test_the_key_of_a_join_is_no_attribute(tmp_path):
    corpus = nerdiag.load(write(tmp_path, LABELLED_SHAPES["text through a third table"]))
    assert not corpus.attributes and not corpus.document_labels
