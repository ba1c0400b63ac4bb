"""From a UIMA document to a record: spans, relations, chains and slots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from nerdiag.core.notices import Notice
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Argument, Link, Rejected, Span
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.corpus.tokenizer import code_points
from nerdiag.formats.common.contract import Entry, Reading, Record, Status
from nerdiag.formats.common.offsets import RawSpan, Unit, place_all
from nerdiag.formats.common.offsets.units import PLAIN, OffsetConvention, TextTraits
from nerdiag.formats.common.rejections import piece, rejected_spans, unreadable
from nerdiag.formats.common.source import Place, Source
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.uima.cas import Cas, FeatureStructure, short_name
from nerdiag.formats.common.uima.cas_file import slots_of
from nerdiag.formats.common.uima.census import Census, take_census
from nerdiag.formats.common.uima.choice import LayerChoice, choose_layers
from nerdiag.formats.common.uima.features import document_labels
from nerdiag.formats.common.uima.layers import ENDS, LayeredText
from nerdiag.formats.common.uima.parsing import Parser, Preparer, layered, parse_ahead
from nerdiag.formats.common.uima.setup import setup_of

_PAIR = ("head", "tail")


class CasPlace(NamedTuple):
    """An entry's file, and how it was read."""

    path: Place
    choice: LayerChoice


@dataclass(frozen=True, slots=True)
class Tie:
    """A link without its arguments, the annotation that has it, and those that are its ends."""

    link: Link
    owner: FeatureStructure
    roles: Sequence[str]
    ends: list[FeatureStructure]


def read_documents(reading: Reading, parse: Parser, prepare: Preparer | None = None) -> Iterator[Record]:
    """One file's records. Its peers are parsed with it, since one choice of layers holds for them all."""
    waiting: dict[Source, tuple[list[LayeredText], list[Notice]]]
    waiting = reading.shared.setdefault("parsed files", {})  # type: ignore[assignment]
    parsed_before = reading.source in waiting
    documents, notices = waiting.pop(reading.source) if parsed_before else (layered(reading, parse), [])
    reading.notices += notices
    if "census" not in reading.shared:
        peers = [peer for peer in reading.peers if peer is not reading.source]
        parse_ahead(reading, [(peer, parse, prepare) for peer in peers])
        for peer in peers:
            other = replace(reading, source=peer, notices=[])
            # A bad file fails again when its turn comes, and is reported then.
            with suppress(Exception):
                waiting[peer] = layered(other, parse, prepare), other.notices
        others = (document for parsed, _ in waiting.values() for document in parsed)
        reading.shared["census"] = take_census(reading, [*documents, *others])
    choice = choose_layers(reading, cast(Census, reading.shared["census"]))
    key = f"setup {choice.label_field}"
    if key not in reading.shared:
        reading.shared[key] = setup_of(cast(Census, reading.shared["census"]), choice)
    reading.setup = cast("dict[str, Any]", reading.shared[key])
    records: list[Record] = []
    for document in documents:
        record = record_of(reading, document, choice)
        if document.cas.annotator and records and _is_same(records[-1].document, record.document):
            records[-1].entries.extend(record.entries)
        else:
            records.append(record)
    yield from records


def _is_same(one: Document, other: Document) -> bool:
    return (one.id, one.text) == (other.id, other.text)


def record_of(reading: Reading, document: LayeredText, choice: LayerChoice) -> Record:
    cas = document.cas
    tokens = _segments(reading, cas, "token", document.tokens)
    sentences = _segments(reading, cas, "sentence", document.sentences)
    entry = Interpreter(reading, document, choice).entry()
    return Record(Document(cas.id, cas.text, tokens, sentences), [entry])


def _segments(reading: Reading, cas: Cas, name: str, edges: Ints) -> Ints | None:
    """Tokens or sentences in code points, or None unless they are in the text and apart."""
    unit = cas.unit if cas.unit == "codepoints" else reading.options.offsets or cas.unit
    if not len(edges):
        return None
    if unit != "codepoints" and not cas.text.isascii():
        codes = code_points(cas.text)
        steps = (0x10000,) if unit == "utf16" else (0x80, 0x800, 0x10000)
        edges = np.append(0, np.cumsum(np.searchsorted(steps, codes, "right") + 1)).searchsorted(edges)
    if edges[0, 0] < 0 or edges.max() > len(cas.text) or (np.diff(edges.ravel()) < 0).any():
        message = f"Its {name}s overlap or lie outside the text, so the text was divided afresh."
        reading.note("warning", "bad-segments", message)
        return None
    return edges[edges[:, 0] < edges[:, 1]]


def _need_no_placing(text: str, members: list[FeatureStructure], unit: Unit) -> bool:
    """Whether their offsets are code points in the text, and no accents in it could have shifted them."""
    traits, length = TextTraits.of(text), len(text)
    is_plain = traits.nfc and OffsetConvention(unit).on(traits) == PLAIN and not is_stand_in(text)
    return is_plain and all(0 <= member.begin < member.end <= length for member in members)


class Interpreter:
    """Makes a document's entry. Then `owners` go with its raw spans, and `ties` with its links."""

    def __init__(self, reading: Reading, document: LayeredText, choice: LayerChoice) -> None:
        self.reading, self.cas, self.choice = reading, document.cas, choice
        self.layers, self.relations, self.chains = document.spans, document.relations, document.chains
        self.metadata = document.metadata
        self.labels: dict[str, set[str]] = defaultdict(set)
        self.rejected: list[Rejected] = []
        self.raws: list[RawSpan] = []
        self.placed: list[Span | None] = []
        self.owners: list[FeatureStructure] = []
        self.ties: list[Tie] = []
        self.convention = PLAIN

    def entry(self) -> Entry:
        members = [member for name in self.choice.layers for member in self.layers.get(name, ())]
        ties = [*self._relations(), *self._chains(), *self._slots(members)]
        ends = [end for tie in ties for end in tie.ends]
        placed = self._place(list(dict.fromkeys([*members, *ends])), set(members))
        links = []
        for tie in ties:
            link, arguments = tie.link, zip(tie.roles, tie.ends, strict=True)
            if all(placed[end] for end in tie.ends):
                links.append(
                    replace(link, arguments=tuple(Argument(r, placed[end][0]) for r, end in arguments))
                )
                self.ties.append(tie)
                continue
            pieces = (
                piece(role, self.cas.text, None, next(iter(placed[end]), None)) for role, end in arguments
            )
            self.rejected.append(Rejected(link.kind, link.label, tuple(pieces)))
        spans = [span for member in members for span in placed[member]]
        self._declare()
        labels = document_labels(self.metadata) or None
        annotation = Annotation(spans, links, rejected=self.rejected or (), document_labels=labels)
        status: Status = "done" if spans or links else "unknown"
        entry = Entry(annotation, self.cas.annotator, status=status, raws=self.raws, placed=self.placed)
        entry.place = CasPlace(self.reading.source.path, self.choice)
        return entry

    def _declare(self) -> None:
        """A layer's attributes are asked only of its own labels."""
        for name, labels in self.labels.items():
            if name in self.relations:
                found = self.choice.attributes[name].declared("link", labels, alone=len(self.relations) == 1)
            elif name in self.choice.layers:
                found = self.choice.attributes[name].declared(
                    "span", labels, alone=len(self.choice.layers) == 1
                )
            else:
                continue
            self.reading.attributes += found

    def _place(
        self, members: list[FeatureStructure], own: set[FeatureStructure]
    ) -> dict[FeatureStructure, list[Span]]:
        """A feature with several values gives a span for each."""
        owners, raws = [], []
        for member in members:
            labels, attributes = self._described(member)
            if layer := self.choice.span_layers.get(member.type):
                labels = [self.reading.in_span_layer(layer, label) for label in labels]
            self.labels[member.type].update(labels)
            for label in labels:
                owners.append(member)
                given = Span(((member.begin, member.end),), label, None, None, attributes)
                raws.append(RawSpan(given, None, member.line))
        # The unit is part of these formats, so it is never guessed.
        unit = (
            self.cas.unit if self.cas.unit == "codepoints" else self.reading.options.offsets or self.cas.unit
        )
        placed: dict[FeatureStructure, list[Span]] = {member: [] for member in members}
        spans: list[Span | None]
        if _need_no_placing(self.cas.text, members, unit):
            spans, self.convention = [raw.span for raw in raws], OffsetConvention(unit)
        else:
            apart = replace(self.reading.counting(unit), settled={}, questions=[])
            ((spans, self.convention),) = place_all(apart, [(self.cas.text, raws)], unit=unit)
            anchors = {index for index, owner in enumerate(owners) if owner not in own}
            self.rejected += rejected_spans(self.cas.text, raws, spans, anchors)
        self.raws, self.placed, self.owners = raws, spans, owners
        for owner, span in zip(owners, spans, strict=True):
            placed[owner] += [span] if span else []
        return placed

    def _described(self, member: FeatureStructure) -> tuple[list[str], dict[str, object] | None]:
        name = member.type
        feature = self.choice.features.get(name)
        value = member.values.get(feature) if feature else short_name(name)
        if type(value) is str and feature and len(member.values) == 1:
            return [value.strip() or UNTYPED], None
        values = value if isinstance(value, list) else [value]
        labels = [label for one in values if one is not None and (label := str(one).strip())]
        known = self.choice.attributes.get(name)
        names = known.names if known else {}
        attributes = {names.get(key, key): other for key, other in member.values.items() if key != feature}
        return labels or [UNTYPED], attributes or None

    def _relations(self) -> Iterator[Tie]:
        for name, members in self.relations.items():
            for member in members:
                head, tail = map(member.ref, ENDS)
                if head is None or tail is None:
                    message = (
                        f"A relation of the layer {short_name(name)} refers to a span that is not there."
                    )
                    self.reading.skip("dangling-relation", message, member.line)
                    self.rejected += [unreadable("relation", label) for label in self._described(member)[0]]
                    continue
                labels, attributes = self._described(member)
                self.labels[name].update(labels)
                for label in labels:
                    yield Tie(Link("relation", label, (), attributes=attributes), member, _PAIR, [head, tail])

    def _chains(self) -> Iterator[Tie]:
        for name in sorted(self.chains):
            for member in self.layers[name]:
                if following := member.ref("next"):
                    label = str(
                        member.values.get("referenceRelation") or short_name(name).removesuffix("Link")
                    )
                    yield Tie(Link("relation", label, ()), member, _PAIR, [member, following])

    def _slots(self, members: list[FeatureStructure]) -> Iterator[Tie]:
        for member in members:
            if member.refs and (filled := [said for *_, said in slots_of(member)]):
                roles, ends = zip(("trigger", member), *filled, strict=True)
                yield Tie(Link("event", self._described(member)[0][0], ()), member, roles, list(ends))
