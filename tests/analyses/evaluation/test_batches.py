"""Answers go to the documents that their ids name, in the shapes that batch interfaces return."""

import json

import pytest

from tests.support import run

NAMES = {"d1": "Ada", "d2": "Bo", "d3": "Cy"}


def chat(name, message):
    body = {"id": "chatcmpl-1", "choices": [{"index": 0, "message": {"role": "assistant", **message}}]}
    return {"id": f"batch_req_{name}", "custom_id": name, "response": {"status_code": 200, "body": body}}


def claude(*blocks):
    return {"id": "msg_1", "type": "message", "role": "assistant", "content": list(blocks)}


def gemini(answer):
    parts = [
        {"text": '["Oslo", "PER"] perhaps?', "thought": True},
        {"text": answer[:5]},
        {"text": answer[5:]},
    ]
    return {"candidates": [{"content": {"role": "model", "parts": parts}}]}


def responses(answer):
    thinking = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "PER: Oslo"}]}
    said = {"type": "message", "content": [{"type": "output_text", "text": answer}]}
    return {"object": "response", "error": None, "output": [thinking, said], "text": {"format": {}}}


def text(answer):
    return {"type": "text", "text": answer}


def succeeded(name, *blocks):
    return {"custom_id": name, "result": {"type": "succeeded", "message": claude(*blocks)}}


def bedrock(name, output):
    return {"modelInput": {"prompt": "Find the names. " * 400}, "modelOutput": output, "recordId": name}


SHAPES = {
    "openai": lambda name, answer: chat(name, {"content": answer}),
    "openai call": lambda name, answer: chat(
        name, {"content": None, "tool_calls": [{"type": "function", "function": {"arguments": answer}}]}
    ),
    "openai responses": lambda name, answer: {"custom_id": name, "response": {"body": responses(answer)}},
    "mistral": lambda name, answer: chat(name, {"content": [text(answer)], "tool_calls": None}),
    "anthropic": lambda name, answer: succeeded(name, {"type": "thinking", "thinking": "Hm."}, text(answer)),
    "anthropic call": lambda name, answer: succeeded(
        name, text("Here they are."), {"type": "tool_use", "input": {"entities": json.loads(answer)}}
    ),
    "gemini": lambda name, answer: {"key": name, "response": gemini(answer)},
    "vertex": lambda name, answer: {"request": {"labels": {"doc": name}}, "response": gemini(answer)},
    "bedrock": lambda name, answer: bedrock(name, claude(text(answer))),
    "bedrock nova": lambda name, answer: bedrock(
        name, {"output": {"message": {"content": [{"text": answer}]}}}
    ),
    "bedrock titan": lambda name, answer: bedrock(name, {"results": [{"outputText": answer}]}),
    "row numbers": lambda name, answer: {"id": 7, "doc_id": name, "response": json.loads(answer)},
}


def answer(name):
    return json.dumps([{"text": name, "type": "PER"}])


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(records, *flags, ids=tuple(NAMES)):
        gold = [
            {"id": key, "text": f"{name} left Oslo.", "spans": [[0, len(name), "PER"]]}
            for key, name in zip(ids, NAMES.values(), strict=True)
        ]
        for name, lines in (("gold.jsonl", gold), ("batch.jsonl", records)):
            (tmp_path / name).write_text("\n".join(map(json.dumps, lines)))
        result = run("evaluate", tmp_path / "gold.jsonl", tmp_path / "batch.jsonl", "--json", *flags)
        if result.exit_code:
            return result.exit_code, result.stderr
        scores = json.loads(result.stdout)["systems"][0]
        return scores["tp"], scores["fp"], scores["fn"]

    return evaluate


@pytest.mark.parametrize("task", ["ner", "ie", "gmner"])
@pytest.mark.parametrize("shape", SHAPES)
def test_shuffled_answers_find_their_documents(evaluate, shape, task):
    records = [SHAPES[shape](key, answer(NAMES[key])) for key in ("d2", "d3", "d1")]
    assert evaluate(records, "--task", task) == (3, 0, 0)


@pytest.mark.parametrize(
    "failed",
    [
        {"custom_id": "d3", "response": None, "error": {"code": "batch_expired"}},
        {
            "custom_id": "d3",
            "response": {"status_code": 400, "body": {"error": {"message": "No", "type": "x"}}},
        },
        {"custom_id": "d3", "result": {"type": "errored", "error": {"type": "invalid_request"}}},
        {"custom_id": "d3", "result": {"type": "expired"}},
        chat("d3", {"content": None, "refusal": "No."}),
    ],
)
def test_a_failed_request_predicts_nothing_and_its_retry_counts(evaluate, failed):
    records = [chat(key, {"content": answer(name)}) for key, name in NAMES.items()]
    assert evaluate([failed, *records[:2]]) == (2, 0, 1)
    assert evaluate([failed, *records]) == (3, 0, 0)


def test_the_providers_own_id_is_not_golds(evaluate):
    records = [{**chat(key, {"content": answer(NAMES[name])}), "id": row} for row, (key, name) in
               enumerate([("1", "d2"), ("2", "d3"), ("0", "d1")])]  # fmt: skip
    assert evaluate(records, ids="012") == (3, 0, 0)


@pytest.mark.parametrize(
    ("names", "ids"),
    [(["x", "y", "z"], NAMES), (["request-2", "request-3", "request-1"], NAMES), ("012", "123")],
)
def test_ids_that_are_not_golds_are_refused(evaluate, names, ids):
    code, message = evaluate([chat(name, {"content": "None"}) for name in names], ids=ids)
    assert (code, "ids" in message) == (2, True)


def test_order_counts_only_where_nothing_else_can_be_meant(evaluate):
    assert evaluate([{"response": answer(name)} for name in NAMES.values()]) == (3, 0, 0)
    assert evaluate([{"response": None}, {"response": answer("Bo")}, {"response": answer("Cy")}]) == (2, 0, 1)
    assert evaluate([{"request": {}, "response": gemini(answer(name))} for name in NAMES.values()])[0] == 2
    numbered = [chat(f"request-{n}", {"content": answer(NAMES[f"d{n}"])}) for n in (2, 3, 1)]
    assert evaluate(numbered, ids=[""] * 3) == (3, 0, 0)
