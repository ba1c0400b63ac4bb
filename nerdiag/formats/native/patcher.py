"""Writing changes into nerdiag's own JSON lines, in the spelling that a team gave them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from nerdiag.core.plain import plain
from nerdiag.corpus.json_form import span_to_json
from nerdiag.corpus.schema import prefixed
from nerdiag.corpus.span import Link, Span
from nerdiag.corpus.stand_ins import known_words
from nerdiag.formats.common.contract import Entry, RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_input import get_name, listed
from nerdiag.formats.common.json_patching import Change, SpanListPatcher, like, readable
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.native import reader
from nerdiag.formats.native.reader import ARGUMENT_KEYS, LINK_KEYS

_TRIPLE = ("start", "end", "label")
_ITEM: dict[str, Any] = {"start": 0, "end": 1, "label": "?", "text": ""}
_ONE_PERSONS = ("links", "covered", "document_labels", "annotation_meta")


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


def _label_key(item: dict[str, Any]) -> str:
    return "type" if "label" not in item and "type" in item else "label"


class _Patcher(SpanListPatcher):
    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.key = self.reading.options.label_field or "spans"

    def holding_renamed(self) -> Iterable[int]:
        layered = self.reading.span_layers
        return self.json.holding([layered[one][1] if one in layered else one for one in self.edit.renamed])

    def positions(self, entry: Entry) -> Iterable[int]:
        return tuple(entry.place)

    def gold_values(self, change: Change) -> list[Any]:
        position = change.record.positions[0]
        line = {
            key: one for key, one in self.copy_for_gold(position, change).items() if key not in _ONE_PERSONS
        }
        start = {key: line[key] for key in ("id",) if key in line}
        line = start | {"annotator": None, "role": None} | line
        line |= {"annotator": self.gold_name, "role": "gold", self.key: []}
        self.change_value(position, line, [change])
        return [line]

    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        if not isinstance(value, dict):
            return
        change = changes[0] if changes else None
        for key, edit in ((self.key, self._change_spans), ("links", self._change_links)):
            items = listed(value, key)
            edit(items, change)
            if items:
                value[key] = items
        if change:
            own = [name for name in change.labels if name in change.columns]
            self.change_answers(value, change, own)
            _change_object(
                value, "document_labels", {n: one for n, one in change.labels.items() if n not in own}
            )
            covered = (change.entry.annotation.covered, change.wanted.covered)
            old, new = (None if one is None else [list(map(int, pair)) for pair in one] for one in covered)
            if old != new:
                _put(value, "covered", new)

    def _change_spans(self, items: list[Any], change: Change | None) -> None:
        self.change_spans(items, change, self._raw)

    def _raw(self, item: Any) -> RawSpan:
        return reader.raw_span(item, None, self.reading)

    @cached_property
    def _model(self) -> Any:
        return self.first_item(lambda line: line[self.key], self._raw)

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        item = (neighbour or self._model or _ITEM).copy()
        if isinstance(item, dict):
            item = {key: one.copy() if key == "attributes" and one else one for key, one in item.items()}
            if item.get("id") is not None:
                item["id"] = self.fresh_id(item["id"])
        return item, self._raw(item).span

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        given, item = item, dict(zip(_TRIPLE, item, strict=True)) if isinstance(item, list) else item
        if old.fragments != new.fragments:
            fragments = self.offsets(change, new, in_pieces=True)
            if "start" in item or not item.get("fragments"):
                edges = {"start": fragments[0][0], "end": fragments[-1][1]}
                item |= {key: like(item.get(key), edge) for key, edge in edges.items()}
            is_listed = len(fragments) > 1 or "start" not in item
            _put(item, "fragments", [list(one) for one in fragments] if is_listed else None)
            if "text" in item:
                item["text"] = known_words(change.text, new.fragments)
        self._set_label(item, new.label, old.label)
        self._change_attributes(item, old.attributes, new.attributes, (*ARGUMENT_KEYS, _label_key(item)))
        if (old.score, old.regions) != (new.score, new.regions):
            details = span_to_json(new)
            for key in ("score", "regions"):
                _put(item, key, details.get(key))
        return list(item.values()) if isinstance(given, list) and tuple(item) == _TRIPLE else item

    def _change_attributes(
        self,
        item: dict[str, Any],
        old: Mapping[str, Any] | None,
        new: Mapping[str, Any] | None,
        own: Collection[str],
    ) -> None:
        """An attribute that is a key of the item stays one. Others go under `attributes`."""
        old, new = old or {}, plain(new or {})
        changed = {key: new.get(key) for key in {**old, **new} if repr(old.get(key)) != repr(new.get(key))}
        flat = plain_fields(item, besides=own).keys() & changed.keys()
        for key in flat:
            _put(item, key, changed[key])
        nested = item.get("attributes") or ()
        _change_object(
            item, "attributes", {key: one for key, one in changed.items() if key in nested or key not in flat}
        )

    def _set_label(self, item: dict[str, Any], label: str, old: str) -> None:
        if label == old:
            return
        if item.get("span_layer") or label in self.reading.span_layers:
            layer = item.get("span_layer")
            layers = (layer, *(own for own, _ in self.reading.span_layers.values()))
            layer = next((one for one in layers if one and label.startswith(prefixed(one, ""))), layer)
            item["span_layer"], label = layer, label.removeprefix(prefixed(str(layer), ""))
        item[_label_key(item)] = label

    def rename(self, item: Any) -> None:
        renamed = self.edit.renamed
        if isinstance(item, list) and len(item) == 3:
            item[2] = renamed.get(str(item[2]), item[2])
        elif isinstance(item, dict) and (label := readable(get_name, item, _label_key(item))):
            layer = readable(get_name, item, "span_layer")
            label = prefixed(layer, label) if layer and prefixed(layer, label) in renamed else label
            self._set_label(item, renamed.get(label, label), label)

    def _change_links(self, items: list[Any], change: Change | None) -> None:
        named = next((item["id"] for item in items if isinstance(item, dict) and item.get("id")), None)
        untouched = items
        if change:
            read, spell = partial(self._link, change), partial(self._spelt_link, change, named)
            untouched = self.change_links(items, change, read, spell)
        for item in untouched:
            for argument in listed(item, "arguments"):
                self.rename(argument)

    def _link(self, change: Change, item: Any) -> Link | None:
        link, raws = reader.link_of(self.reading, item, None)
        ends = map(change.placed, raws)
        return link.map_spans(lambda _: next(ends))

    def _spelt_link(self, change: Change, other_id: Any, item: Any, old: Link | None, new: Link) -> Any:
        if old is None:
            old = replace(new.map_spans(lambda _: Span((), "")) or new, attributes=None)
            item = {
                "kind": new.kind,
                "label": new.label,
                "arguments": [{"role": one.role, **_ITEM} for one in new.arguments],
            }
            _put(item, "id", other_id and self.fresh_id(other_id))
        for end, before, after in zip(item["arguments"], old.arguments, new.arguments, strict=True):
            if (was := change.as_written(before.span)) != after.span:
                self.spell(end, was, after.span, change)
        if old.label != new.label:
            item["label"] = new.label
        if old.kind != new.kind:
            item["kind"] = new.kind
        self._change_attributes(item, old.attributes, new.attributes, LINK_KEYS)
        return item


def _put(item: dict[str, Any], key: str, value: Any) -> None:
    """A key without a value goes, unless it had none."""
    if value is not None:
        item[key] = value
    elif item.get(key) not in (None, [], {}):
        del item[key]


def _change_object(item: dict[str, Any], key: str, changed: Mapping[str, Any]) -> None:
    if changed:
        values = dict(item.get(key) or {})
        for name, value in changed.items():
            _put(values, name, plain(value))
        _put(item, key, values or None)
