"""From a UIMA document to a record: spans, relations, chains and slots."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Argument, Link, Rejected, Span
from nerdiag.corpus.tokenizer import code_points
from nerdiag.formats.common.contract import Entry, Reading, Record, Status
from nerdiag.formats.common.offsets import RawSpan, place
from nerdiag.formats.common.rejections import piece, rejected_spans, unreadable
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.uima.cas import SENTENCE, TOKEN, Cas, FeatureStructure, short_name
from nerdiag.formats.common.uima.layers import (
    is_linguistic,
    is_machinery,
    is_note,
    label_feature,
    span_layers,
    used_layers,
)

_ENDS = ("Governor", "Dependent")


def record_of(reading: Reading, cas: Cas) -> Record:
    layers: dict[str, list[FeatureStructure]] = defaultdict(list)
    for member in cas.annotations:
        layers[member.type].append(member)
    tokens, sentences = (_segments(reading, cas, layers.get(name, [])) for name in (TOKEN, SENTENCE))
    annotation = _Interpreter(reading, cas, layers).annotation()
    status: Status = "done" if annotation.spans or annotation.links else "unknown"
    return Record(Document("", cas.text, tokens, sentences), [Entry(annotation, status=status)])


def _segments(reading: Reading, cas: Cas, members: list[FeatureStructure]) -> Ints | None:
    """Tokens or sentences in code points, or None unless they are in the text and apart."""
    edges = np.array(sorted({(m.begin, m.end) for m in members if m.begin < m.end}), dtype=np.int64)
    unit = cas.unit if cas.unit == "codepoints" else reading.options.offsets or cas.unit
    if not len(edges):
        return None
    if unit != "codepoints" and not cas.text.isascii():
        codes = code_points(cas.text)
        steps = (0x10000,) if unit == "utf16" else (0x80, 0x800, 0x10000)
        edges = np.append(0, np.cumsum(np.searchsorted(steps, codes, "right") + 1)).searchsorted(edges)
    if edges[0, 0] < 0 or edges.max() > len(cas.text) or (np.diff(edges.ravel()) < 0).any():
        name = short_name(members[0].type).lower()
        message = f"Its {name}s overlap or lie outside the text, so the text was divided afresh."
        reading.note("warning", "bad-segments", message)
        return None
    return edges[edges[:, 0] < edges[:, 1]]


class _Interpreter:
    def __init__(self, reading: Reading, cas: Cas, layers: dict[str, list[FeatureStructure]]) -> None:
        self.reading, self.cas = reading, cas
        layers = {name: members for name, members in layers.items() if not is_machinery(name)}
        self.features = {
            name: list(
                dict.fromkeys([*cas.features.get(name, ()), *(key for m in members for key in m.values)])
            )
            for name, members in layers.items()
        }
        self.relations = {
            name: members for name, members in layers.items() if any(_ENDS[0] in m.refs for m in members)
        }
        self.layers = {
            name: members
            for name, members in layers.items()
            if name not in self.relations and any(member.end for member in members)
        }
        self.chains = {name for name, members in self.layers.items() if _is_chain(name, members)}
        self.labelled_by = span_layers(reading, self.layers, self.features, self.chains)
        used_layers(reading).update(self.labelled_by)
        self.rejected: list[Rejected] = []

    def annotation(self) -> Annotation:
        members = [member for name in self.labelled_by for member in self.layers[name]]
        ties = [*self._relations(), *self._chains(), *self._slots(members)]
        ends = [end for _, arguments in ties for _, end in arguments]
        placed = self._place(list(dict.fromkeys([*members, *ends])), set(members))
        links = [
            replace(link, arguments=tuple(Argument(role, placed[end][0]) for role, end in arguments))
            for link, arguments in ties
            if all(placed[end] for _, end in arguments)
        ]
        for link, arguments in ties:
            if not all(placed[end] for _, end in arguments):
                pieces = (
                    piece(role, self.cas.text, None, next(iter(placed[end]), None)) for role, end in arguments
                )
                self.rejected.append(Rejected(link.kind, link.label, tuple(pieces)))
        spans = [span for member in members for span in placed[member]]
        return Annotation(spans, links, rejected=self.rejected or ())

    def _place(
        self, members: list[FeatureStructure], own: set[FeatureStructure]
    ) -> dict[FeatureStructure, list[Span]]:
        """A feature with several values gives a span for each."""
        owners, raws = [], []
        for member in members:
            labels, attributes = self._described(member)
            for label in labels:
                owners.append(member)
                raws.append(
                    RawSpan(
                        Span.at(member.begin, member.end, label, attributes=attributes), None, member.line
                    )
                )
        # The unit is part of these formats, so it is never guessed.
        unit = (
            self.cas.unit if self.cas.unit == "codepoints" else self.reading.options.offsets or self.cas.unit
        )
        certain = self.reading.counting(unit)
        placed: dict[FeatureStructure, list[Span]] = {member: [] for member in members}
        spans = place(certain, self.cas.text, raws, unit=unit)
        anchors = {index for index, owner in enumerate(owners) if owner not in own}
        self.rejected += rejected_spans(self.cas.text, raws, spans, anchors)
        for owner, span in zip(owners, spans, strict=True):
            placed[owner] += [span] if span else []
        return placed

    def _described(self, member: FeatureStructure) -> tuple[list[str], dict[str, object] | None]:
        name = member.type
        if name in self.labelled_by:
            feature = self.labelled_by[name]
        elif name in self.chains:
            feature = "referenceType"
        else:
            peers = self.relations.get(name) or self.layers.get(name, [])
            feature = label_feature(self.reading, name, peers, self.features.get(name, []))
        value = member.values.get(feature) if feature else short_name(name)
        labels = [
            str(label) for label in (value if isinstance(value, list) else [value]) if label not in (None, "")
        ]
        attributes = {
            "note" if is_note(key) else key: other for key, other in member.values.items() if key != feature
        }
        return labels or [UNTYPED], attributes or None

    def _relations(self) -> Iterator["_Tie"]:
        for name, members in self.relations.items():
            for member in () if is_linguistic(name) else members:
                head, tail = map(member.ref, _ENDS)
                if head is None or tail is None:
                    message = (
                        f"A relation of the layer {short_name(name)} refers to a span that is not there."
                    )
                    self.reading.skip("dangling-relation", message, member.line)
                    self.rejected += [unreadable("relation", label) for label in self._described(member)[0]]
                    continue
                labels, attributes = self._described(member)
                for label in labels:
                    yield Link("relation", label, (), attributes=attributes), [("head", head), ("tail", tail)]

    def _chains(self) -> Iterator["_Tie"]:
        for name in sorted(self.chains):
            for member in self.layers[name]:
                if following := member.ref("next"):
                    label = str(
                        member.values.get("referenceRelation") or short_name(name).removesuffix("Link")
                    )
                    yield Link("relation", label, ()), [("head", member), ("tail", following)]

    def _slots(self, members: list[FeatureStructure]) -> Iterator["_Tie"]:
        for member in members:
            filled = [
                (str(slot.values.get("role") or feature), target)
                for feature, slots in member.refs.items()
                for slot in slots
                if (target := slot.ref("target"))
            ]
            if filled:
                yield Link("event", self._described(member)[0][0], ()), [("trigger", member), *filled]


_Tie = tuple[Link, list[tuple[str, FeatureStructure]]]
"""A link, and the annotations that will be its arguments."""


def _is_chain(name: str, members: list[FeatureStructure]) -> bool:
    return name.endswith("Link") and any("next" in m.refs or "referenceType" in m.values for m in members)
