"""The small file in which answers come back. `questions.js` writes it, and this reads it."""

import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from nerdiag.core.answers_mark import MARK, decoded
from nerdiag.core.errors import InputError
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.json_form import link_from_json, link_to_json, span_from_json, span_to_json
from nerdiag.corpus.span import Link, Span, Spans, ordered
from nerdiag.project.records import Opinion, Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.choices import typed_value

Json = dict[str, Any]

VERSION = 1
_START = re.compile(rf'\{{\s*"{MARK}"')
_AGAIN = "Ask for the answers again: the page that they were given in still has them."


@dataclass(frozen=True)
class Answers:
    """One person's answers as their file has them. `source` names the file in a message."""

    source: str
    edition: str
    author: str
    entries: list[Json]

    def opinions(self, asked: AdjudicationState) -> dict[Place, Opinion]:
        """By the places of the edition that they were `asked` on."""
        try:
            return dict(self._opinion(entry, asked) for entry in self.entries)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise _damaged(self.source) from None

    def _opinion(self, entry: Json, asked: AdjudicationState) -> tuple[Place, Opinion]:
        where, answer = entry["place"], entry["answer"]
        document = asked.corpus.documents[where["document"]]
        spans, links = _read_spans(where, document.text), _read_links(where, document.text)
        place = Place(document.id, spans, where["subject"], links, _text(where["attribute"]))
        if place.subject not in ("spans", "links", "attribute") or not (spans or place.attribute):
            raise ValueError(place)
        datetime.fromisoformat(entry["time"])
        opinion = Opinion(self.author, None, _text(entry["comment"]).strip(), time=entry["time"])
        if answer is None:
            return place, opinion
        value = typed_value(asked, place, answer["typed"]) if "typed" in answer else answer.get("value")
        spans, links = _read_spans(answer, document.text), _read_links(answer, document.text)
        return place, replace(opinion, spans=spans, links=links, value=compared(value))


def place_json(place: Place, doc: int) -> Json:
    """With the document's position, since its id may be someone's name."""
    return {
        "document": doc,
        "subject": place.subject,
        "attribute": place.attribute,
        **answer_json(Opinion("", place.spans, links=place.links)),
    }


def answer_json(opinion: Opinion) -> Json:
    def plain(span: Span) -> Span:
        return Span(span.fragments, span.label)

    links = (replace(link, id=None, attributes=None).map_spans(plain) for link in opinion.links)
    parts = {
        "spans": [span_to_json(plain(span)) for span in opinion.spans or ()],
        "links": [link_to_json(link) for link in links if link],
        "value": list(opinion.value),
    }
    return {key: part for key, part in parts.items() if part}


def checksum(content: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(content, separators=(",", ":")).encode())


def read_answers(path: Path) -> Answers:
    try:
        content = path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read this file: {cause}.", file=str(path), code="unreadable") from error
    return parse_answers(decoded(content), str(path))


def parse_answers(text: str, source: str) -> Answers:
    """`text` is a saved file, or a message into which the answers were pasted."""
    if not (start := _START.search(text)):
        is_page = text.lstrip().lower().startswith("<!doctype html")
        raise InputError(
            "This is a web page, which holds no answers. Ask for the file that its button Save answers gives."
            if is_page
            else "There are no answers here. Give what the page of questions saves or copies.",
            file=source,
            code="not-answers",
        )
    # Copied answers have no whitespace of their own, so any that they now hold is a mail program's.
    for candidate in (text[start.start() :], "".join(text[start.start() :].split())):
        try:
            content, _ = json.JSONDecoder().raw_decode(candidate)
        except (ValueError, RecursionError):
            continue
        if isinstance(content[MARK], int) and content[MARK] > VERSION:
            message = "These answers are for a newer nerdiag. Update it to read them."
            raise InputError(message, file=source, code="newer-format")
        if content.pop("checksum", None) == checksum(content):
            edition, author, entries = (content.get(key) for key in ("edition", "author", "answers"))
            if isinstance(author, str) and author.strip() and isinstance(entries, list):
                return Answers(source, str(edition), " ".join(author.split()), entries)
    raise _damaged(source)


def _damaged(source: str) -> InputError:
    message = f"These answers were edited or damaged after they were saved, so none was taken. {_AGAIN}"
    return InputError(message, file=source, code="damaged-answers")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _checked(span: Span, text: str) -> Span:
    if not all(type(a) is type(b) is int and 0 <= a <= b <= len(text) for a, b in span.fragments):
        raise ValueError(span)
    return Span(span.fragments, _text(span.label))


def _read_spans(value: Json, text: str) -> Spans:
    return ordered(_checked(span_from_json(span), text) for span in value.get("spans", ()))


def _read_links(value: Json, text: str) -> tuple[Link, ...]:
    links = (link_from_json(link).map_spans(lambda s: _checked(s, text)) for link in value.get("links", ()))
    return tuple(sorted(filter(None, links)))
