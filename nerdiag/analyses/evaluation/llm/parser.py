"""From a language model's answer to the entities that it names."""

import html
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from rapidfuzz import fuzz

from nerdiag.analyses.evaluation.answer_terms import EXTRACTIONS
from nerdiag.analyses.evaluation.llm.embedded_json import json_in, looks_like_json
from nerdiag.analyses.evaluation.llm.entities import (
    END_KEYS,
    LABEL_KEYS,
    NOTHING,
    REMARK_KEYS,
    SCORE_KEYS,
    START_KEYS,
    TEXT_KEYS,
    Clues,
    Form,
    NamedEntity,
    ParsedAnswer,
)
from nerdiag.analyses.evaluation.llm.langextract import as_record, yaml_extractions
from nerdiag.analyses.evaluation.llm.lists import listed, may_be_type
from nerdiag.formats.common.standoff import as_score
from nerdiag.formats.inline.markup import attempts, parse_markup

# Tags that format an answer, and mark no entity unless gold has such a label.
_LAYOUT_TAGS = frozenset(
    {"answer", "b", "body", "br", "code", "div", "em", "head", "html", "i", "output", "p", "pre", "strong"}
)

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*$", re.MULTILINE)
# `[Ada](PER)` or `[Ada | PER]`.
_BRACKET_MARKUP = re.compile(r"\[([^\[\]\n]+)\]\(([\w .-]+)\)|\[([^\[\]|\n]+)\|([\w .-]+)\]")
# `PER: [Ada, Bo]`, whose brackets are no JSON of their own.
_LIST_IN_BRACKETS = re.compile(r"^([-*\d. ]*\w[\w -]*\**:\** *)\[([^\[\]{}\n]*)\][,.]? *$", re.MULTILINE)
# How alike, in percent, an answer and its source are when the answer is a copy, and when it is a rewording.
_COPY, _REWORDING = 95, 60


def parse_answer(answer: str, labels: Collection[str], source: str = "") -> ParsedAnswer:
    """Read JSON, inline markup, lists or tables. This never fails; see `ParsedAnswer.problem`.

    `labels` tell a type from a text where the answer does not. A copy of `source` marks nothing.
    """
    known = {label.casefold() for label in labels}
    answer = _FENCE.sub("", _THINKING.sub("", answer)).strip()
    if marked := _markup(answer, labels, source):
        return marked
    likeness = fuzz.ratio("".join(answer.split()), "".join(source.split())) if source else 0
    if (extractions := yaml_extractions(answer)) is not None:
        return _structured("yaml", {EXTRACTIONS: extractions}, known)
    answer = _LIST_IN_BRACKETS.sub(lambda found: _unwrapped(found, known), answer)
    items = listed(answer, Clues(known, source))
    # A copy that names types has marked entities, in some way that was not understood.
    may_be_copy = not items and not _names_types(answer, labels, source)
    if likeness >= _COPY and may_be_copy:
        return ParsedAnswer("markup", copy=answer)
    value, repaired = json_in(answer)
    if value is not None and (value or not items):
        return _structured("json", value, known, repaired=repaired)
    if looks_like_json(answer) and not looks_like_json(source):
        return ParsedAnswer("unreadable", problem="The JSON is broken or cut off.")
    if items:
        return items
    if NOTHING.fullmatch(answer):
        return ParsedAnswer("nothing")
    if likeness >= _REWORDING and may_be_copy:
        return ParsedAnswer("markup", copy=answer)
    return ParsedAnswer("unreadable", problem="It is not JSON, markup, a table or a list of entities.")


def _unwrapped(found: re.Match[str], known: Collection[str]) -> str:
    """Under a title such as `Entities:`, the brackets may hold pairs of words and types."""
    name = found[1].strip("-*.: 0123456789")
    return found[1] + found[2] if name.casefold() in known or may_be_type(name) else found[0]


def _names_types(answer: str, labels: Collection[str], source: str) -> bool:
    """Whether a type stands apart from the prose, as in `Ada/PER`, more often than in the source."""
    for label in filter(None, labels):
        word = re.escape(label)
        apart = re.compile(rf"(?<![^\W_]){word}\b" if label.isupper() else rf"(?i)[-/_(\[{{:|#@]\s?{word}\b")
        if len(apart.findall(answer)) > len(apart.findall(source)):
            return True
    return False


def _structured(form: Form, value: Any, known: Collection[str], *, repaired: bool = False) -> ParsedAnswer:
    problems: list[str] = []
    mentions = list(_mentions_in(value, None, known, problems))
    return ParsedAnswer(form, mentions, problems[0] if problems else None, repaired=repaired)


def _markup(answer: str, labels: Collection[str], source: str) -> ParsedAnswer | None:
    """The answer read as inline tags or brackets, or None if it has none that could mark an entity."""

    def as_tags(found: re.Match[str]) -> str:
        words, label = (found[1] or found[3]).strip(), (found[2] or found[4]).strip()
        return found[0] if found[0] in source else f'<span class="{html.escape(label)}">{words}</span>'

    answer = _BRACKET_MARKUP.sub(as_tags, answer)
    spaced = any(" " in label and f"<{label}>".casefold() in answer.casefold() for label in labels)
    markup = parse_markup(answer, labels=labels if spaced else None)

    def is_entity(name: str) -> bool:
        return name in labels or not (name.casefold() in _LAYOUT_TAGS or f"<{name}" in source)

    spans = [element.span() for element in markup.elements if is_entity(element.name)]
    problems = [problem for problem in markup.problems if is_entity(problem.name)]
    if not spans and not problems:
        return None
    trimmed = [span.trimmed(markup.text) for span in spans if span.text_in(markup.text).strip()]
    mentions = [NamedEntity(span.text_in(markup.text), span.label, span.start, span.end) for span in trimmed]
    mentions += [NamedEntity(None, element.span().label) for element in attempts(problems)]
    return ParsedAnswer("markup", mentions, problems[0].message if problems else None, markup.text)


def _mentions_in(
    value: Any, label: str | None, known: Collection[str], problems: list[str]
) -> Iterator[NamedEntity]:
    """The entities in any JSON value. `label` is the key above it, which may be their type."""
    if isinstance(value, Mapping):
        yield from _mentions_in_object(value, label, known, problems)
    elif isinstance(value, list | tuple):
        is_typed = label is not None and label.casefold() in known
        if not is_typed and (mention := _row(value, known, label is not None)):
            yield mention
        else:
            for item in value:
                yield from _mentions_in(item, label, known, problems)
    elif label is not None and isinstance(value, str | int | float):
        if str(value).strip():
            yield NamedEntity(str(value), label)
    elif value is not None:
        problems.append("An item of the JSON is not an entity with a text and a type.")
        if isinstance(value, str) and not NOTHING.fullmatch(value):
            yield NamedEntity(value, "")


def _mentions_in_object(
    value: Mapping[Any, Any], label: str | None, known: Collection[str], problems: list[str]
) -> Iterator[NamedEntity]:
    """The entities in a JSON object: one record, or `{"PER": ["Ada"]}`, or `{"Ada": "PER"}`."""
    value = as_record(value, label, known)
    fields = {str(key).casefold(): item for key, item in value.items()}
    text_key = next((key for key in TEXT_KEYS if isinstance(fields.get(key), str)), None)
    label_key = next((k for k in LABEL_KEYS if k != text_key and isinstance(fields.get(k), str)), None)
    start, end = (
        next((fields[key] for key in keys if type(fields.get(key)) is int), None)
        for keys in (START_KEYS, END_KEYS)
    )
    holds_more = any(isinstance(item, list | dict) for item in value.values())
    typed = fields[label_key] if label_key else label if label and label.casefold() in known else None
    if typed and (text_key or (start is not None and end is not None)) and (label_key or not holds_more):
        score = next((as_score(fields[key]) for key in SCORE_KEYS if key in fields), None)
        yield NamedEntity(fields[text_key] if text_key else None, typed.strip(), start, end, score)
        return
    if not holds_more and any(key and key not in known for key in (text_key, label_key)):
        problems.append("An entity in the JSON lacks its text or its type.")
        yield NamedEntity(fields[text_key] if text_key else None, (typed or "").strip(), start, end)
        return
    type_first = any(key in known for key in fields)
    for key, item in value.items():
        name = str(key)
        if (
            name.casefold() in REMARK_KEYS
            and name.casefold() not in known
            and not isinstance(item, list | dict)
        ):
            continue
        if isinstance(item, str) and (item.casefold() in known or not type_first):
            yield NamedEntity(name, item.strip())
        else:
            yield from _mentions_in(item, name, known, problems)


def _row(value: Sequence[Any], known: Collection[str], under_key: bool) -> NamedEntity | None:
    """`["Ada", "PER"]`, `["PER", "Ada"]` or `[0, 3, "PER"]`, with or without offsets."""
    strings = [item for item in value if isinstance(item, str)]
    numbers = [item for item in value if type(item) is int]
    shape = len(strings), len(numbers)
    if sum(shape) < len(value) or shape not in ((2, 0), (2, 2), (1, 2)):
        return None
    if under_key and not numbers and not any(string.casefold() in known for string in strings):
        return None
    if strings[0].casefold() in known and strings[-1].casefold() not in known:
        strings.reverse()
    return NamedEntity(strings[0] if len(strings) == 2 else None, strings[-1], *numbers)
