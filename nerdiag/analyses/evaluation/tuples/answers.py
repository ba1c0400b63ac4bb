"""Tuples in generated text: InstructUIE's `type: words; …` answers, JSON, and whatever names entities."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nerdiag.analyses.evaluation.answer_terms import RECORD
from nerdiag.analyses.evaluation.llm.annotation import annotate
from nerdiag.analyses.evaluation.llm.embedded_json import json_in
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, LinkKind
from nerdiag.formats.common.quoted_entities import Part, Statement, occurrences, place_statements, polarity
from nerdiag.formats.common.rejections import unreadable
from nerdiag.formats.common.tag_spelling import UNTYPED

_NOTHING = ("none", "[]", "{}", "n/a", "na")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_LIST_KEYS = ("entities", "relations", "events", "triplets", "triples")
# Each comma is tried as the one between a relation's ends, so a runaway answer needs a limit.
_MOST_COMMAS = 50


@dataclass(frozen=True)
class Vocabulary:
    """The gold's types, which tell what kind of tuple an answer's `type: words` is."""

    entities: tuple[str, ...]
    links: Mapping[str, LinkKind]

    @classmethod
    def of(cls, corpus: Corpus) -> "Vocabulary":
        gold = corpus.with_role("gold") if corpus.names("gold") else corpus
        links = {link.label: link.kind for links in gold.links.values() for link in links}
        ends = ("aspect", "opinion") if "triplet" in links.values() else ()
        return cls(tuple(label for label in gold.labels if label not in ends), links)

    def kind_of(self, label: str) -> str | None:
        known = self.links.get(label) or self.links.get(polarity(label))
        return known or ("entity" if label in self.entities else None)


def annotation_from(answer: str, text: str, vocabulary: Vocabulary) -> Annotation:
    """The tuples in one generated answer about `text`, as an annotation.

    An answer that cannot be parsed predicts nothing, and is marked `unparsed`. A JSON record that is no
    tuple, beside others that are, is a wrong one of their commonest kind.
    """
    statements = _statements(answer, text, vocabulary)
    placed = place_statements(text, list(filter(None, statements or ())))
    kinds = Counter(one.kind for one in statements or () if one)
    rejected = [unreadable(kinds.most_common(1)[0][0], UNTYPED) for one in statements or () if one is None]
    return replace(placed, meta={**(placed.meta or {}), "unparsed": statements is None}, rejected=rejected)


def _statements(answer: str, text: str, vocabulary: Vocabulary) -> Sequence[Statement | None] | None:
    """An answer's tuples, with None for each unreadable record. None if the whole answer is unreadable."""
    if answer.strip().rstrip(".").lower() in _NOTHING:
        return []
    if vocabulary.links:
        answer = answer.rpartition("</think>")[2]
        value, _ = json_in(answer)
        if any(records := list(_from_json(value, vocabulary))):
            return records
        if found := list(_from_lines(answer, text, vocabulary)):
            return found
    record = (annotate(text, answer, vocabulary.entities).meta or {})[RECORD]
    if record["problem"] and not record["strings"]:
        return None
    return [Statement.entity(label, words) for words, label in record["strings"]]


def _relation(label: str, head: Part, tail: Part, vocabulary: Vocabulary) -> Statement:
    if vocabulary.kind_of(label) == "triplet" or set(vocabulary.links.values()) == {"triplet"}:
        return Statement.triplet(label, head.words, tail.words)
    return Statement("relation", label, (head, tail))


def _from_lines(answer: str, text: str, vocabulary: Vocabulary) -> Iterator[Statement]:
    """The tuples in `type: words; …`. An unknown type is of the kind that its words suggest."""
    kinds = set(vocabulary.links.values())
    if "<span" in answer:
        return
    for piece in re.split(r"[;\n]", answer):
        label, words = _labelled(_BULLET.sub("", piece.strip()), vocabulary)
        if not label or not words or label.startswith(("{", "[", '"')):
            continue
        ends, kind = _two_ends(words, text), vocabulary.kind_of(label)
        if kind in ("relation", "triplet") or (kind is None and ends and kinds - {"event"}):
            head, tail = ends or (words, "")
            yield _relation(label, Part("head", UNTYPED, head), Part("tail", UNTYPED, tail), vocabulary)
        elif kind == "event" or (kind is None and "event" in kinds):
            yield Statement("event", label, (Part("trigger", label, words),))
        else:
            yield Statement.entity(label, words)


def _labelled(piece: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """Split `type: words` in two. A type may hold a colon itself, as `per:title` does."""
    known = [name for name in (*vocabulary.links, *vocabulary.entities) if piece.startswith(f"{name}:")]
    label = max(known, key=len, default=piece.partition(": " if ": " in piece else ":")[0])
    return label.strip(), piece[len(label) + 1 :].strip()


def _two_ends(words: str, text: str) -> tuple[str, str] | None:
    """Split `head, tail` at the comma that leaves most of the two in the text. None without a comma."""
    commas = [found.start() for found in re.finditer(",", words)][:_MOST_COMMAS]
    splits = [(words[:at].strip(), words[at + 1 :].strip()) for at in commas]
    return max(splits, key=lambda ends: sum(bool(occurrences(text, end)) for end in ends), default=None)


def _from_json(value: Any, vocabulary: Vocabulary) -> Iterator[Statement | None]:
    if isinstance(value, dict):
        lists = [value[key] for key in _LIST_KEYS if isinstance(value.get(key), list)]
        value = [record for records in lists for record in records] if lists else [value]
    for record in value if isinstance(value, list | tuple) else ():
        if isinstance(record, list | tuple) and len(record) == 3 and all(isinstance(x, str) for x in record):
            yield _from_triple(list(record), vocabulary)
        else:
            yield _from_record(record, vocabulary) if isinstance(record, dict) else None


def _from_triple(values: list[str], vocabulary: Vocabulary) -> Statement:
    """A relation or triplet from three strings.

    The type is wherever a known one is; else it is last for sentiment, and in the middle for a relation.
    """
    usual = 2 if "triplet" in vocabulary.links.values() else 1
    at = next(
        (i for i in (usual, 1, 2, 0) if vocabulary.kind_of(values[i]) in ("relation", "triplet")), usual
    )
    label = values.pop(at)
    return _relation(label, Part("head", UNTYPED, values[0]), Part("tail", UNTYPED, values[1]), vocabulary)


def _field(record: Mapping[str, Any], *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), "")


def _part(role: str, value: Any) -> Part:
    if not isinstance(value, dict):
        return Part(role, UNTYPED, str(value))
    words = _field(value, "name", "text", "entity", "argument")
    return Part(role, str(_field(value, "type", "label") or UNTYPED), str(words))


def _from_record(record: Mapping[str, Any], vocabulary: Vocabulary) -> Statement | None:
    label = str(
        _field(record, "relation", "predicate", "event_type", "polarity", "sentiment", "type", "label")
    )
    if "aspect" in record:
        return Statement.triplet(label, str(record["aspect"]), str(_field(record, "opinion")))
    if "head" in record or "subject" in record:
        head, tail = _field(record, "head", "subject"), _field(record, "tail", "object")
        return _relation(label, _part("head", head), _part("tail", tail), vocabulary)
    if "trigger" in record:
        trigger = _part("trigger", record["trigger"])._replace(label=label)
        return Statement("event", label, (trigger, *_arguments(_field(record, "arguments", "args"))))
    words = _field(record, "name", "text", "entity")
    return Statement.entity(label, str(words)) if words and label else None


def _arguments(given: Any) -> Iterator[Part]:
    if isinstance(given, dict):
        for role, values in given.items():
            for value in values if isinstance(values, list) else filter(None, [values]):
                yield _part(str(role), value)
    for value in given if isinstance(given, list) else ():
        yield _part(str(_field(value, "role")) if isinstance(value, dict) else "", value)
