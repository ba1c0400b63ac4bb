"""Write one layer as a brat collection: a text and an `.ann` for each document, and `annotation.conf`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nerdiag.corpus.attributes import KB_ID, NOTE, compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.repeats import Names, apart
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.corpus.stand_ins import is_stand_in, known_words
from nerdiag.formats.brat.configuration import configuration_files
from nerdiag.formats.brat.spelling import STORABLE, Spelling, is_equivalence, spelt_offsets
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.file_names import file_stems
from nerdiag.formats.common.linking import has_linking
from nerdiag.formats.common.losses import list_losses
from nerdiag.formats.common.plain_export import roles_and_attributes
from nerdiag.formats.common.role_orders import roles_of
from nerdiag.formats.options import WriteOptions


def write(corpus: Corpus, options: WriteOptions) -> Output:
    works = [(corpus.documents[doc], work) for doc, _, work in corpus.annotations()]
    stems, losses = file_stems([document.id for document, _ in works])
    known, taken = {one.key: one for one in corpus.attributes}, _names(corpus)
    flags = _flags(corpus, [work for _, work in works])
    spelling = Spelling(known, flags, lambda name: _storable(name, taken), is_linked=has_linking(corpus))
    for one in corpus.attributes:
        if one.values and one.target != "document" and one.name not in (KB_ID, NOTE):
            spelling.declare(one)
    spelling.types.entities.update(map(spelling.name, corpus.schema.labels))
    files = {}
    for stem, (document, work) in zip(stems, works, strict=True):
        if not is_stand_in(document.text):
            files[f"{stem}.txt"] = document.text
        files[f"{stem}.ann"] = "".join(f"{line}\n" for line in _Standoff(spelling, document.text).write(work))
    files |= configuration_files(spelling.types, spelling.respelt)
    losses += list_losses(
        corpus,
        "brat",
        holds=(
            "fragments",
            "relations",
            "implicit-ends",
            "tuples",
            "link-attributes",
            "attributes",
            "repeats",
        ),
    )
    encoded = {name: content.encode(errors="replace") for name, content in files.items()}
    return Output(encoded, [*losses, *spelling.losses()])


def _names(corpus: Corpus) -> set[str]:
    names = {*corpus.labels, *corpus.schema.labels, *(one.name for one in corpus.attributes)}
    for link in (link for own in corpus.links.values() for link in own):
        names.update(
            [link.label], roles_of(link) or (), *((end.role, end.span.label) for end in link.arguments)
        )
    return names


def _storable(name: str, taken: set[str]) -> str:
    """The name if brat allows it, or else one that no other has. A letter outside Latin gives its code."""
    if STORABLE.fullmatch(name):
        return name
    stored = "".join(map(_plain, unicodedata.normalize("NFC", name)))
    while stored in taken or not STORABLE.fullmatch(stored):
        stored += "_"
    taken.add(stored)
    return stored


def _plain(letter: str) -> str:
    if base := re.sub("[^A-Za-z0-9_-]", "", unicodedata.normalize("NFKD", letter)):
        return base
    return f"u{ord(letter):04X}_" if letter.isalnum() else "_"


def _flags(corpus: Corpus, works: list[Annotation]) -> set[str]:
    links = [link for work in works for link in work.links]
    owners: list[Span | Link] = [*(span for work in works for span in work.spans), *links]
    owners += [end.span for link in links for end in link.arguments]
    given: dict[str, set[str]] = defaultdict(set)
    for attribute in corpus.attributes:
        given[attribute.name].update(attribute.values)
    for name, value in (pair for owner in owners for pair in (owner.attributes or {}).items()):
        given[name].update(compared(value))
    return {name for name, values in given.items() if values == {"true"}}


class _Standoff:
    def __init__(self, spelling: Spelling, text: str) -> None:
        self.spelling, self.text = spelling, text
        self.types, self.name = spelling.types, spelling.name
        self.lines: list[str] = []
        self.counts: dict[str, int] = defaultdict(int)
        self.ids = Names()

    def write(self, work: Annotation) -> list[str]:
        for span in apart(work.spans):
            self._entity(span)
        events = [
            (link, trigger)
            for link in work.links
            if link.kind == "event" and (trigger := link.span("trigger"))
        ]
        for number, (_, trigger) in enumerate(events, 1):
            self.ids.add(trigger, f"E{number}")
        triggers: dict[Span, str | None] = {}
        for number, (link, trigger) in enumerate(events, 1):
            typed = replace(trigger, label=link.label)
            self.spelling.lost["trigger-labels"] += typed != trigger
            if typed not in triggers:
                triggers[typed] = name = self._text_bound(typed)
                if name:
                    self._attributes(name, typed, typed.attributes or {})
            self._event(f"E{number}", link, triggers[typed])
        relations = [link for link in work.links if link.is_pair]
        for link in relations:
            self._relation(link)
        self.spelling.lost["tuples"] += len(work.links) - len(events) - len(relations)
        return self.lines

    def _add(self, kind: str, body: str) -> str:
        self.counts[kind] += 1
        self.lines.append(f"{kind}{self.counts[kind]}\t{body}")
        return f"{kind}{self.counts[kind]}"

    def _text_bound(self, span: Span) -> str | None:
        if not (pieces := self.spelling.pieces(span, self.text)):
            return None
        words = known_words(self.text, pieces) or ""
        return self._add("T", f"{self.name(span.label)} {spelt_offsets(pieces)}\t{words}")

    def _entity(self, span: Span) -> None:
        self.types.entities.add(self.name(span.label))
        name = self._text_bound(span)
        self.ids.add(span, name or "")
        if name:
            self._attributes(name, span, span.attributes or {})

    def _end(self, span: Span) -> str | None:
        if span not in self.ids:
            self.spelling.lost["link-ends"] += 1
            self._entity(span)
        return self.ids[span]

    def _event(self, name: str, link: Link, trigger: str | None) -> None:
        roles = [
            (self.name(end.role), self._end(end.span)) for end in link.arguments if end.role != "trigger"
        ]
        if trigger:
            label = self.name(link.label)
            self.types.events[label].update(role for role, _ in roles)
            filled = [f"{role}:{target}" for role, target in roles if target]
            self.lines.append(f"{name}\t{' '.join([f'{label}:{trigger}', *filled])}")
            self._attributes(name, link, link.attributes or {})

    def _relation(self, link: Link) -> None:
        head, tail = (self._end(end.span) for end in link.arguments)
        label = self.name(link.label)
        if not (head and tail):
            return
        if is_equivalence(link):
            self.types.equivalences.add(label)
            self.lines.append(f"*\t{label} {head} {tail}")
            return
        roles, attributes = roles_and_attributes(link)
        first, second = map(self.name, roles or ("Arg1", "Arg2"))
        self.types.relations.add((label, first, second))
        self._attributes(self._add("R", f"{label} {first}:{head} {second}:{tail}"), link, attributes)

    def _attributes(self, target: str, owner: Span | Link, attributes: Mapping[str, Any]) -> None:
        for kind, body in self.spelling.attribute_lines(target, owner, attributes):
            self._add(kind, body)
