"""Answers about sentences, or other excerpts of gold's documents."""

import json
from pathlib import Path

import pytest

import nerdiag
from nerdiag.core.errors import InputError

DOCUMENTS = [
    ["Ada/B-PER wrote .", "Thanks , Ines/B-PER .", "Oslo/B-LOC met Ada/B-PER ."],
    ["Rome/B-LOC slept .", "Thanks , Ines/B-PER ."],
]
TEXTS = ["Ada wrote.", "Thanks, Ines.", "Oslo met Ada.", "Rome slept.", "Thanks, Ines."]
SAID = ["PER: Ada", "PER: Ines", "LOC: Oslo\nPER: Ada", "LOC: Rome", "PER: Ines"]


@pytest.fixture(autouse=True)
def gold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = []
    for document in DOCUMENTS:
        lines += ["-DOCSTART- O", ""]
        for sentence in document:
            lines += [word.replace("/", " ") if "/" in word else f"{word} O" for word in sentence.split()]
            lines.append("")
    Path("gold.conll").write_text("\n".join(lines))


def written(records, name="llm.jsonl"):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def by_text(*numbers):
    return [{"text": TEXTS[n], "response": SAID[n]} for n in numbers]


def counts(result):
    return tuple(result.scores[0][key] for key in ("tp", "fp", "fn"))


def codes(result):
    return {notice.code for notice in result.notices if notice.level != "info"}


def missed(result):
    return list(zip(result.errors["doc"], result.errors["gold_text"], strict=True))


def test_answers_for_every_sentence_fit_in_any_order():
    result = nerdiag.evaluate("gold.conll", llm=written(by_text(4, 2, 0, 3, 1)))
    assert (counts(result), codes(result)) == ((6, 0, 0), set())


def test_a_sentence_without_an_answer_counts_as_for_other_predictions():
    spans = [{"start": 0, "end": 4, "label": "LOC"}, {"start": 9, "end": 12, "label": "PER"}]
    plain = nerdiag.evaluate("gold.conll", written([{"text": TEXTS[2], "spans": spans}], "plain.jsonl"))
    result = nerdiag.evaluate("gold.conll", llm=written(by_text(2)))
    assert counts(result) == counts(plain) == (2, 0, 4)
    assert result.errors["start"].tolist() == plain.errors["start"].tolist()
    assert codes(result) == {"sentences-not-answered", "documents-not-predicted"}


def test_a_recurring_sentence_follows_its_neighbour_with_a_warning_or_else_its_id():
    result = nerdiag.evaluate("gold.conll", llm=written(by_text(0, 2, 3, 4)))
    assert missed(result) == [(0, "Ines")]
    assert "answer-text-recurs" in codes(result)
    records = by_text(0, 4, 2, 3)
    records[1]["document_id"] = result.corpus.documents[1].id
    result = nerdiag.evaluate("gold.conll", llm=written(records))
    assert missed(result) == [(0, "Ines")]
    assert "answer-text-recurs" not in codes(result)


def test_a_recurring_document_gets_the_warning_too():
    gold = written([{"id": name, "text": "Ada wrote.", "spans": [[0, 3, "PER"]]} for name in "ab"], "g.jsonl")
    assert "answer-text-recurs" in codes(nerdiag.evaluate(gold, llm=written(by_text(0))))


def test_an_excerpt_need_not_be_one_of_golds_sentences():
    records = [
        {"text": "Thanks, Ines. Oslo met Ada.", "response": "PER: Ines, Ada\nLOC: Oslo"},
        {"text": "Rome sle", "response": "LOC: Rome"},
        *by_text(2),
    ]
    result = nerdiag.evaluate("gold.conll", llm=written(records))
    assert counts(result) == (3, 0, 3)
    assert any("Left out: 2 answers" in notice.message for notice in result.notices)


def test_the_ids_of_exported_rows_hold_when_rows_are_removed():
    nerdiag.convert("gold.conll", output="rows.jsonl", to="huggingface")
    rows = [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]
    answers = written({"custom_id": rows[n]["id"], "response": SAID[n]} for n in (4, 2, 3))
    result = nerdiag.evaluate(written(rows[1:], "rows.jsonl"), llm=answers)
    assert missed(result) == [(0, "Ines")]
    assert "answer-text-recurs" not in codes(result)
    with pytest.raises(InputError, match="count from 1 and gold's from 0"):
        shifted = written({"id": n, "response": said} for n, said in enumerate(SAID, 1))
        nerdiag.evaluate(written(rows, "rows.jsonl"), llm=shifted)


def test_failures_are_counted_by_answer_and_stay_in_their_sentence():
    records = by_text(0, 1, 2, 3, 4)
    records[0]["response"] = records[1]["response"] = "I cannot help with that."
    records[2]["response"] += "\nLOC: Bergen"
    result = nerdiag.evaluate("gold.conll", llm=written(records))
    syntax = result.scores[0]["failures"]["syntax"]
    assert (syntax["count"], syntax["of"], counts(result)) == (2, 5, (4, 1, 2))
    assert result.scope.unplaced_sentence.tolist() == [2]


def test_an_unreadable_answer_is_named_by_its_own_id_and_line():
    records = [one | {"id": f"q{n}", "document_id": "d"} for n, one in enumerate(by_text(0, 2, 3))]
    records[1]["response"] = "I cannot help with that."
    result = nerdiag.evaluate("gold.conll", llm=written(records))
    (notice,) = (one for one in result.notices if one.code == "answer-syntax")
    assert str(notice).startswith("llm.jsonl, line 2: llm has 1 answer with bad syntax (id “q1”).")


def test_relations_move_to_their_sentence():
    Path("g.txt").write_text("Ada wrote. Oslo met Ada.")
    Path("g.ann").write_text("T1\tLOC 11 15\tOslo\nT2\tPER 20 23\tAda\nR1\tmet Arg1:T1 Arg2:T2\n")
    answer = {"text": TEXTS[2], "response": '[{"head": "Oslo", "relation": "met", "tail": "Ada"}]'}
    result = nerdiag.evaluate("g.ann", llm=written([answer]), task="ie", mode="offsets")
    assert result.subtasks.set_index("subtask")["f1"]["relation_boundary"] == 1


@pytest.mark.parametrize("llm", [by_text(0, 1, 2, 3, 4), {"gpt": SAID}])
def test_answers_may_be_in_memory(llm):
    result = nerdiag.evaluate("gold.conll", llm=llm)
    assert counts(result) == (6, 0, 0)
    assert ("answers-by-order" in codes(result)) == isinstance(llm, dict)


@pytest.mark.parametrize(
    ("llm", "said"),
    [
        ([{"text": "Find the names: Ada wrote.", "response": "PER: Ada"}], "is not in gold"),
        ({"gpt": SAID[1:]}, "4 answers for gold's 5 sentences in 2 documents"),
        ({"gpt": [{"said": "PER: Ada"}] * 2}, "has no answer"),
        ({"gpt": 3}, "must be a list"),
        ({"gpt": [object()]}, "what JSON can hold"),
    ],
)
def test_answers_that_fit_nowhere_are_refused_with_the_cause(llm, said):
    with pytest.raises(InputError, match=said):
        nerdiag.evaluate("gold.conll", llm=llm)
