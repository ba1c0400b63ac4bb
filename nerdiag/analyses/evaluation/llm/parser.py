"""From a language model's answer to the entities that it names."""

import html
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rapidfuzz import fuzz

from nerdiag.analyses.evaluation.llm.embedded_json import json_in, looks_like_json
from nerdiag.formats.inline.markup import attempts, parse_markup

Form = Literal["json", "list", "markup", "nothing", "unreadable"]

_TEXT_KEYS = ("text", "entity_text", "mention", "name", "entity_name", "word", "span", "value", "entity")
_LABEL_KEYS = ("label", "type", "entity_type", "entity_group", "category", "class", "tag", "entity")
_START_KEYS = ("start", "start_offset", "start_char", "start_index", "begin")
_END_KEYS = ("end", "end_offset", "end_char", "end_index")
_REMARK_KEYS = frozenset({"text", "sentence", "input", "reasoning", "explanation", "note", "notes", "id"})
# Tags that format an answer, and mark no entity unless gold has such a label.
_LAYOUT_TAGS = frozenset(
    {"answer", "b", "body", "br", "code", "div", "em", "head", "html", "i", "output", "p", "pre", "strong"}
)

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*$", re.MULTILINE)
# `[Ada](PER)` or `[Ada | PER]`.
_BRACKET_MARKUP = re.compile(r"\[([^\[\]\n]+)\]\(([\w .-]+)\)|\[([^\[\]|\n]+)\|([\w .-]+)\]")
_NOTHING = re.compile(
    r"\W*(?:none|null|n/?a|nothing|(?:there (?:are|is) )?no (?:named )?entit(?:y|ies)\b[^:]*)?\W*",
    re.IGNORECASE,
)
# `PER: Ada`, perhaps after a bullet or in bold.
_ITEM = re.compile(r"(?:[-*•]\s|\d+[.)]\s)?\s*\**([^:：\n*]{1,80})\**[:：]\**\s*(.*)")
# Limits that tell a line of `type: words` from a sentence with a colon, where the type is not known.
_LONGEST_LABEL_WORDS = 3
_LONGEST_INVENTED_WORDS = 5
# How alike, in percent, an answer and its source are when the answer is a copy, and when it is a rewording.
_COPY, _REWORDING = 95, 60


@dataclass(frozen=True, slots=True)
class NamedEntity:
    """An entity as an answer gives it, before it is grounded.

    `start` and `end` are the model's own offsets or, in markup, the place in its copy of the text.
    """

    text: str | None
    label: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, slots=True)
class ParsedAnswer:
    """The entities in an answer, and the form that it took.

    `problem` says what is wrong with the syntax. `copy` is the text that a marked-up answer repeats.
    """

    form: Form
    mentions: Sequence[NamedEntity] = field(default_factory=list)
    problem: str | None = None
    copy: str | None = None
    repaired: bool = False


def parse_answer(answer: str, labels: Collection[str], source: str = "") -> ParsedAnswer:
    """Read JSON, inline markup or `type: text` lines. This never fails; see `Parsed.problem`.

    `labels` tell a type from a text where the answer does not. A copy of `source` marks nothing.
    """
    known = {label.casefold() for label in labels}
    answer = _FENCE.sub("", _THINKING.sub("", answer)).strip()
    if marked := _markup(answer, labels, source):
        return marked
    likeness = fuzz.ratio("".join(answer.split()), "".join(source.split())) if source else 0
    listed = _listed(answer, known, source)
    if likeness >= _COPY and not listed:
        return ParsedAnswer("markup", copy=answer)
    value, repaired = json_in(answer)
    if value is not None and (value or not listed):
        problems: list[str] = []
        mentions = list(_mentions_in(value, None, known, problems))
        return ParsedAnswer("json", mentions, problems[0] if problems else None, repaired=repaired)
    if looks_like_json(answer) and not looks_like_json(source):
        return ParsedAnswer("unreadable", problem="The JSON is broken or cut off.")
    if listed:
        return listed
    if _NOTHING.fullmatch(answer):
        return ParsedAnswer("nothing")
    if likeness >= _REWORDING:
        return ParsedAnswer("markup", copy=answer)
    return ParsedAnswer("unreadable", problem="It is not JSON, markup or a list of 'type: text'.")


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


def _listed(answer: str, known: Collection[str], source: str) -> ParsedAnswer | None:
    """The answer read as `person: Ada; place: Oslo`, or one to a line, or None if it is no such list.

    A type may also head a bulleted list, or come second. Some line must have a known type, or words that are
    in the source.
    """
    mentions: list[NamedEntity] = []
    heading, sure = None, False
    for line in filter(None, (part.strip() for part in re.split(r"[\n;；]", answer))):
        item = _ITEM.fullmatch(line)
        if line in source and not (item and item[1].strip().casefold() in known and line != source.strip()):
            if heading:
                mentions.append(NamedEntity(line, heading))
            continue
        if not item:
            if heading and line[0] in "-*•":
                mentions += _several(line[1:].strip(), heading, source)
            continue
        label, words = item[1].strip(), item[2].strip()
        if label.casefold() not in known and words.casefold() in known:
            label, words = words, label
        is_known = label.casefold() in known
        may_be_type = bool(words) and len(label.split()) <= _LONGEST_LABEL_WORDS
        is_grounded = is_known or (may_be_type and words in source)
        if is_grounded or (may_be_type and _is_terse(label, words)):
            sure, heading = sure or is_known or (is_grounded and words != source.strip()), label
            if not _NOTHING.fullmatch(words) or words in source.split():
                mentions += _several(words, label, source)
    return ParsedAnswer("list", mentions) if sure else None


def _is_terse(label: str, words: str) -> bool:
    """Whether `label: words` looks like a prediction although neither is known, and not like a remark."""
    is_name = (label.isupper() or label.islower()) and label.casefold() not in _REMARK_KEYS
    return is_name and all(len(part.split()) <= _LONGEST_INVENTED_WORDS for part in words.split(","))


def _several(words: str, label: str, source: str) -> list[NamedEntity]:
    """The entities in a list of words. Commas separate them, unless the source has the whole string."""
    parts = [words] if words in source else [part.strip() for part in re.split(r",\s|[，、]", words)]
    return [NamedEntity(part if part in source else part.strip("\"'“”`*."), label) for part in parts if part]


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
        if isinstance(value, str) and not _NOTHING.fullmatch(value):
            yield NamedEntity(value, "")


def _mentions_in_object(
    value: Mapping[Any, Any], label: str | None, known: Collection[str], problems: list[str]
) -> Iterator[NamedEntity]:
    """The entities in a JSON object: one record, or `{"PER": ["Ada"]}`, or `{"Ada": "PER"}`."""
    fields = {str(key).casefold(): item for key, item in value.items()}
    text_key = next((key for key in _TEXT_KEYS if isinstance(fields.get(key), str)), None)
    label_key = next((k for k in _LABEL_KEYS if k != text_key and isinstance(fields.get(k), str)), None)
    start, end = (
        next((fields[key] for key in keys if type(fields.get(key)) is int), None)
        for keys in (_START_KEYS, _END_KEYS)
    )
    holds_more = any(isinstance(item, list | dict) for item in value.values())
    typed = fields[label_key] if label_key else label if label and label.casefold() in known else None
    if typed and (text_key or (start is not None and end is not None)) and (label_key or not holds_more):
        yield NamedEntity(fields[text_key] if text_key else None, typed.strip(), start, end)
        return
    if not holds_more and any(key and key not in known for key in (text_key, label_key)):
        problems.append("An entity in the JSON lacks its text or its type.")
        yield NamedEntity(fields[text_key] if text_key else None, (typed or "").strip(), start, end)
        return
    type_first = any(key in known for key in fields)
    for key, item in value.items():
        name = str(key)
        if (
            name.casefold() in _REMARK_KEYS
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
