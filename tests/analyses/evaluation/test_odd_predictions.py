"""Predictions that do not line up with gold must never score better for it."""

import json

import pytest

from tests.support import run

TEXT = "Ines works at San Remo Labs in Oslo"


def record(text, **labels):
    places = [(text.index(words), words, label) for label, words in labels.items()]
    spans = [{"start": at, "end": at + len(words), "label": label} for at, words, label in places]
    return json.dumps({"id": "d1", "text": text, "spans": spans})


def columns(*sentences):
    return "\n\n".join("\n".join(row.replace("/", " ") for row in each.split()) for each in sentences) + "\n"


@pytest.fixture
def system(tmp_path):
    def system(gold, predicted, *flags):
        paths = [tmp_path / "truth.txt", tmp_path / ("truth.txt" if predicted is gold else "run.txt")]
        for path, text in zip(paths, (gold, predicted), strict=True):
            path.write_text(text, encoding="utf-8")
        result = run("evaluate", *paths, "--json", "--bootstrap", 0, *flags)
        assert result.exit_code == 0, result.stderr
        (only,) = json.loads(result.stdout)["systems"]
        return only

    return system


def counts(scores):
    return scores["tp"], scores["fp"], scores["fn"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Ada/B-PER/O left/O/O Oslo/B-LOC/O", (0, 0, 2)),
        ("Ada/B-PER/O left/O/B-ORG Oslo/B-LOC/O", (0, 1, 2)),
        ("Bank/B-ORG/O of/I-ORG/O Oslo/I-ORG/B-LOC", (2, 0, 0)),
    ],
)
def test_a_poor_models_column_is_not_gold_but_a_nesting_level_is(system, rows, expected):
    both = columns(rows)
    assert counts(system(both, both)) == expected


def test_a_span_on_words_that_gold_lacks_is_false(system):
    gold = record(TEXT, PER="Ines", LOC="Oslo")
    invented = record(TEXT.replace(" in", " with Kurt in"), PER="Ines", NAME="Kurt")
    assert counts(system(gold, invented)) == counts(system(gold, invented, "--task", "ie")) == (1, 1, 1)
    assert counts(system(gold, invented, "--labels", "PER")) == (1, 0, 0)
    assert counts(system(gold, invented, "--labels", "PER", "--map", "NAME=PER")) == (1, 1, 0)
    assert counts(system(gold, record(f"{TEXT} Norway", LOC="Oslo Norway"))) == (0, 1, 2)


def test_a_span_across_two_of_golds_documents_is_false(system):
    gold = columns("Ada/B-PER left/O Oslo/B-LOC", "Bo/B-PER stayed/O")
    assert counts(system(gold, columns("Ada/B-PER left/O Oslo/B-LOC Bo/I-LOC stayed/O"))) == (1, 1, 2)


def test_gold_shuffled_by_sentence_meets_predictions_on_whole_documents(system):
    sentences = [f"{name}/B-PER won/O" for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")]
    start = "-DOCSTART-/O"
    predicted = columns(start, *sentences[:3], start, *sentences[3:])
    assert counts(system(columns(*(sentences[i] for i in (4, 0, 2, 5, 1, 3))), predicted)) == (6, 0, 0)


@pytest.mark.parametrize("running", [False, True])
def test_gold_that_is_a_shuffled_sample_meets_predictions_on_whole_documents(system, running):
    names = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")
    sentences = [f"{name}/B-PER won/O ./O" for name in names]
    start, text = "-DOCSTART-/O", " ".join(f"{name} won." for name in names)
    predicted = columns(start, *sentences[:4], start, *sentences[4:])
    if running:
        spans = [[text.index(name), text.index(name) + len(name), "PER"] for name in names]
        predicted = json.dumps({"text": text, "spans": spans})
    assert counts(system(columns(*(sentences[i] for i in (6, 0, 5, 2))), predicted)) == (4, 0, 0)


def test_each_bucket_has_its_own_errors_as_examples(system):
    scores = system(record(TEXT, PER="Ines", ORG="San Remo Labs"), record(TEXT, PER="Ines", ORG="Remo Labs"))
    one, two, three, longer = (bucket["examples"] for bucket in scores["buckets"]["eLen"])
    assert one == longer == []
    assert two == three
    assert [(e["kind"], e["start"], e["gold_text"], e["predicted_text"]) for e in two] == [
        ("boundary", 14, "San Remo Labs", "Remo Labs")
    ]


def test_a_file_with_gold_and_a_model_given_twice_is_one_system(system):
    both = {"doc_key": "d", "sentences": [["Ada", "left"]], "ner": [[[0, 0, "PER"]]]}
    text = json.dumps({**both, "predicted_ner": [[[1, 1, "PER", 1.0, 0.9]]]})
    assert counts(system(text, text, "--task", "ie")) == (0, 1, 1)


def test_the_reference_beside_an_answer_is_not_taken_for_it(tmp_path):
    (tmp_path / "truth.jsonl").write_text(record(TEXT, PER="Ines"))
    answer = {"id": "d1", "input": TEXT, "output": "PER: Ines", "prediction": "PER: Oslo"}
    (tmp_path / "chat.jsonl").write_text(json.dumps(answer))
    result = run("evaluate", tmp_path / "truth.jsonl", "--llm", tmp_path / "chat.jsonl", "--json")
    assert counts(json.loads(result.stdout)["systems"][0]) == (0, 1, 1)
