"""From the work that is wanted to the changes in a UIMA document.

No layer or feature is invented: a label, value or link that would need one is listed as lost. A removed
span takes its relations and slots along.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.corpus.span import Annotation, Fragment, Link, Span
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.heirs import changed_values, link_heirs, span_heirs
from nerdiag.formats.common.offsets.units import OffsetMap
from nerdiag.formats.common.uima.cas import FeatureStructure
from nerdiag.formats.common.uima.cas_file import CasChanges, CasFile, Slot, slots_of
from nerdiag.formats.common.uima.choice import LayerChoice
from nerdiag.formats.common.uima.known_layers import KnownLayers
from nerdiag.formats.common.uima.layers import ENDS, LayeredText
from nerdiag.formats.common.uima.records import Interpreter, Tie

LOSSES = {
    "edges": ("span", "will lose what lies outside its tokens"),
    "labels": ("annotation", "will stay as it came or be left out, since no layer can have its label"),
    "attributes": ("value", "will be left out, since the layer has no feature for it"),
    "document-labels": ("document label", "will stay as it came, since the file has no one place for it"),
    "chains": ("change", "to a chain will be left out"),
    "links": ("link", "will be left out, since no layer can join its ends"),
    "slots": ("slot", "will be left out, since the file does not show how its layer holds one"),
    "event-labels": ("event", "will have the label of the span that has its slots"),
}


class CasEditor:
    """Works out the `changes`. With nothing `wanted`, only what could not be read is renamed."""

    def __init__(
        self,
        reading: Reading,
        file: CasFile,
        choice: LayerChoice,
        wanted: Annotation | None,
        renamed: Mapping[str, str],
    ) -> None:
        self._file, self._renamed, self.layers = file, renamed, KnownLayers(reading, file, choice)
        self._document = LayeredText.of(file.cas, reading.options.label_field or "")
        self._read = Interpreter(reading, self._document, choice)
        self._entry = entry = self._read.entry()
        self._offsets = OffsetMap(file.cas.text, self._read.convention)
        self._holders: dict[Span, list[FeatureStructure]] = defaultdict(list)
        self.changes = CasChanges()
        self._lost = self.changes.lost
        self._own = set(choice.layers)
        self._rename_unplaced()
        if wanted:
            heirs = self._spans(wanted.spans)
            heirs |= self._anchors(wanted)
            self._links(*link_heirs(entry.annotation.links, wanted.links, lambda s: heirs.get(s) or s))
            self._document_labels(changed_values(entry.annotation.document_labels, wanted.document_labels))
            self._remove_references()

    def _rename_unplaced(self) -> None:
        labels: dict[FeatureStructure, list[str]] = defaultdict(list)
        for member, raw, span in zip(self._read.owners, self._entry.raws, self._entry.placed, strict=True):
            if span is None and member.type in self._own:
                labels[member].append(raw.span.label)
        for member, own in labels.items():
            self._relabel(member, own, [self._renamed.get(label, label) for label in own])

    def _placed(self, *, own: bool) -> list[tuple[FeatureStructure, Span]]:
        pairs = zip(self._read.owners, self._entry.placed, strict=True)
        return [(member, span) for member, span in pairs if span and (member.type in self._own) == own]

    def _spans(self, wanted: Sequence[Span]) -> dict[Span, Span | None]:
        placed = self._placed(own=True)
        heirs, added = span_heirs([span for _, span in placed], wanted, self._renamed)
        # A feature with several labels gives a span for each.
        fates: dict[FeatureStructure, list[tuple[Span, Span | None]]] = defaultdict(list)
        for (member, old), new in zip(placed, heirs, strict=True):
            fates[member].append((old, new))
        for member, pairs in fates.items():
            added += self._change(member, [old for old, _ in pairs], [new for _, new in pairs if new])
        for span in added:
            self._add(span)
        return {old: new for (_, old), new in zip(placed, heirs, strict=True)}

    def _change(self, member: FeatureStructure, old: list[Span], new: list[Span]) -> list[Span]:
        """Returns the spans that this annotation cannot be."""
        labels = [span.label for span in old]
        layers = {
            s: member.type if s.label in labels else self.layers.span_layer(s.label, member.type) for s in new
        }
        own = [span for span in new if layers[span] in (member.type, None)]
        own = [span for span in own if span.fragments == own[0].fragments]
        if own:
            self._redraw(member, old, own)
        elif self.layers.is_chain(member.type):
            self._lost["chains"] += 1
        else:
            self.changes.removed.add(member)
        return [span for span in new if span not in own]

    def _redraw(self, member: FeatureStructure, old: list[Span], new: list[Span]) -> None:
        self._relabel(member, [span.label for span in old], [span.label for span in new])
        if new[0].fragments != old[0].fragments and (edges := self._edges(new[0])):
            self.changes.moved[member] = edges
        self.changes.values[member] |= self._values(member.type, old[0].attributes, new[0].attributes)
        for span in new:
            self._holders[span].append(member)

    def _relabel(self, member: FeatureStructure, old: list[str], new: list[str]) -> None:
        if set(old) == set(new):
            return
        if all(self.layers.holds(member.type, label) for label in new):
            self.changes.values[member] |= self.layers.label_value(member.type, new)
        else:
            self._lost["labels"] += 1

    def _edges(self, span: Span) -> Fragment | None:
        (edges,) = self._offsets.offsets(((span.start, span.end),))
        fitted = self._file.fitted(edges)
        self._lost.update({"fragments": len(span.fragments) > 1, "edges": fitted != edges})
        return fitted

    def _values(
        self, layer: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
    ) -> dict[str, Any]:
        values = {}
        for name, value in changed_values(old, new).items():
            feature = self.layers.feature(layer, name)
            stored = self.layers.stored(layer, feature, value) if feature else ()
            if not feature or isinstance(stored, tuple | dict):
                self._lost["attributes"] += 1
            else:
                values[feature] = stored
        return values

    def _new(self, layer: str, edges: Fragment, owner: Span | Link) -> FeatureStructure:
        values = {
            **self._values(layer, None, owner.attributes),
            **self.layers.label_value(layer, [owner.label]),
        }
        # A format with a column for each feature needs to know them all.
        values = dict.fromkeys(self.layers.features(layer)) | values
        self.changes.added.append(FeatureStructure(layer, *edges, values))
        return self.changes.added[-1]

    def _add(self, span: Span) -> None:
        if (layer := self.layers.span_layer(span.label)) is None:
            self._lost["labels"] += 1
        elif edges := self._edges(span):
            self._holders[span].append(self._new(layer, edges, span))

    def _anchors(self, wanted: Annotation) -> dict[Span, Span | None]:
        """The ends of links on layers that were not read. They may be renamed or trimmed, but never go."""
        placed = self._placed(own=False)
        ends = {end.span: end.span for link in wanted.links for end in link.arguments}
        given = {replace(span, label=self._renamed.get(span.label, span.label)) for _, span in placed}
        free = [span for span in ends if span in given or span not in self._holders]
        heirs, _ = span_heirs([span for _, span in placed], free, self._renamed)
        fates: dict[FeatureStructure, list[tuple[Span, Span]]] = defaultdict(list)
        for (member, old), new in zip(placed, heirs, strict=True):
            fates[member].append((old, replace(new or old, attributes=old.attributes)))
        for member, pairs in fates.items():
            self._redraw(member, [old for old, _ in pairs], [new for _, new in pairs])
        return {old: new for (_, old), new in zip(placed, heirs, strict=True) if new}

    def _ends(self, link: Link, had: Sequence[FeatureStructure] = ()) -> list[FeatureStructure] | None:
        """Of several annotations that are one span, those that the link had."""
        holders = [self._holders.get(end.span, []) for end in link.arguments]
        return [next((one for one in own if one in had), own[0]) for own in holders] if all(holders) else None

    def _links(self, heirs: list[Link | None], added: list[Link]) -> None:
        fates: dict[FeatureStructure, list[tuple[Tie, Link | None]]] = defaultdict(list)
        for tie, new in zip(self._read.ties, heirs, strict=True):
            if tie.link.kind == "event":
                self._fill(tie, new)
            elif ENDS[0] in tie.owner.refs:
                fates[tie.owner].append((tie, new))
            else:
                self._lost["chains"] += not new or new.label != tie.link.label
        for member, pairs in fates.items():
            tie, new_links = pairs[0][0], [new for _, new in pairs if new]
            own = [
                new
                for new in new_links
                if self._ends(new, tie.ends) == tie.ends and self.layers.holds(member.type, new.label)
            ]
            added += [new for new in new_links if new not in own]
            if own:
                self._relabel(member, [one.link.label for one, _ in pairs], [new.label for new in own])
                self.changes.values[member] |= self._values(
                    member.type, tie.link.attributes, own[0].attributes
                )
            else:
                self.changes.removed.add(member)
        for link in added:
            if link.kind == "event" and link.span("trigger"):
                self._fill(None, link)
            else:
                self._relate(link)

    def _relate(self, link: Link) -> None:
        ends = self._ends(link) if link.is_pair else None
        layer = ends and ends[0].type == ends[1].type and self.layers.relation_layer(link.label, ends[1].type)
        if ends and layer:
            relation = self._new(layer, self.changes.edges(ends[1]), link)
            relation.refs = {name: [end] for name, end in zip(ENDS, ends, strict=True)}
        else:
            self._lost["links"] += 1

    def _fill(self, tie: Tie | None, event: Link | None) -> None:
        """An event is the slots of its trigger."""
        ends = event and self._ends(event, tie.ends if tie else ())
        if tie:
            self.changes.slots.setdefault(tie.owner, [])
        if not (event and ends):
            self._lost["links"] += bool(event)
            return
        pairs = [(argument.role, end) for argument, end in zip(event.arguments, ends, strict=True)]
        host, trigger = dict(pairs)["trigger"], event.span("trigger")
        self.changes.slots.setdefault(host, []).extend(pair for pair in pairs if pair[0] != "trigger")
        self._lost["event-labels"] += bool(
            trigger and self.layers.plain(host.type, trigger.label) != event.label
        )
        self._lost["attributes"] += len(event.attributes or ())

    def _document_labels(self, values: Mapping[str, Any]) -> None:
        used = {layer: list(members) for layer, members in self._document.metadata.items()}
        for name, value in values.items():
            layer, feature = self.layers.document_feature(name, used) or ("", "")
            members = used.setdefault(layer, []) if layer else []
            holders = [one for one in members if feature in one.values] or members[:1]
            stored = self.layers.stored(layer, feature, value)
            if not layer or (isinstance(stored, tuple) and len(stored) > len(holders)):
                self._lost["document-labels"] += 1
            elif holders:
                items = list(stored) if isinstance(stored, tuple) else [stored]
                for member, item in zip(holders, items + [None] * len(holders), strict=False):
                    own = member.values if member in self.changes.added else self.changes.values[member]
                    own[feature] = item
            else:
                members.append(FeatureStructure(layer, values={feature: stored}, has_offsets=False))
                self.changes.added.append(members[-1])

    def _remove_references(self) -> None:
        """On every layer, whether it was read or not. Slots that are as they were need no change."""
        changes = self.changes
        for member in self._file.cas.annotations:
            if not member.refs:
                continue
            if any(member.ref(end) in changes.removed for end in ENDS):
                changes.removed.add(member)
            had: list[Slot] = [slot for _, _, slot in slots_of(member)]
            slots = [slot for slot in changes.slots.pop(member, had) if slot[1] not in changes.removed]
            if set(slots) != set(had) and member not in changes.removed:
                changes.slots[member] = slots
