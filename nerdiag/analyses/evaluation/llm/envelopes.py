"""Extracting a model's answer from the response objects of chat and batch APIs."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

# OpenAI's and Mistral's, Anthropic's, Gemini's and Bedrock's, each from the outside in.
_WRAPPERS = (
    "body", "choices", "candidates", "results", "outputs", "generations", "output", "message", "tool_calls",
    "content", "parts", "outputText", "generation", "completion",
)  # fmt: skip
# Lists of alternative answers, of which only the first counts.
_ALTERNATIVES = ("choices", "candidates", "results", "outputs", "generations")
_CALLS = ("function", "functionCall", "function_call", "toolUse")
_ARGUMENTS = ("arguments", "args", "input")
_FAILED = ("errored", "canceled", "expired", "error")
_DEEPEST = 12


def content_of(value: Any) -> str | None:
    """The answer as a string, or None if the request failed. One stored already parsed is written as JSON."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        if value.get("type") in _FAILED or value.get("status_code", 200) != 200 or value.get("error"):
            return None
        if "promptFeedback" in value and not value.get("candidates"):
            return None
        if _is_wrapper(value):
            blocks = list(_blocks(value))
            calls = [words for is_call, words in blocks if is_call]
            return "\n".join(calls) or "".join(words for _, words in blocks) if blocks else None
    return json.dumps(value, ensure_ascii=False)


def _is_wrapper(value: Mapping[str, Any]) -> bool:
    """Whether the object is an API's response. `{"results": [...]}` may as well be the answer itself."""
    sure = ("body", "choices", "candidates", "message", "role", "outputText", "generation", "stop_reason")
    if any(key in value for key in sure) or value.get("object") == "response":
        return True
    return any(key in value for key in _WRAPPERS) and any(_blocks(value))


def _blocks(value: Any, depth: int = 0) -> Iterator[tuple[bool, str]]:
    """Each block of a response but its reasoning, as (whether it is a tool call, text or arguments)."""
    if isinstance(value, str):
        yield False, value
    elif isinstance(value, list) and depth < _DEEPEST:
        for block in value:
            yield from _blocks(block, depth + 1) if isinstance(block, Mapping) else ()
    elif isinstance(value, Mapping) and not value.get("thought") and value.get("type") != "reasoning":
        call = next((value[key] for key in _CALLS if isinstance(value.get(key), Mapping)), None)
        if call or value.get("type") in ("tool_use", "function_call"):
            given: Any = next(((call or value)[key] for key in _ARGUMENTS if key in (call or value)), {})
            yield True, given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        elif key := next((key for key in _WRAPPERS if value.get(key) not in (None, [])), None):
            first = key in _ALTERNATIVES and isinstance(value[key], list)
            yield from _blocks(value[key][0] if first else value[key], depth + 1)
        elif isinstance(value.get("text"), str) and _is_text_block(value):
            yield False, value["text"]


def _is_text_block(value: Mapping[str, Any]) -> bool:
    """Whether an object with a `text` is a block of the response, and not an entity in the answer."""
    return value.get("type", "text") in ("text", "output_text") and not {"label", "start"} & value.keys()
