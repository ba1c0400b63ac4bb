"""Writing changes into spaCy's JSON, where each example is one value of the file."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Entry, RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_patching import Change, SpanListPatcher, readable
from nerdiag.formats.common.spacy_layers import DEFAULT_GROUP
from nerdiag.formats.spacy_json.reader import LABEL_KEYS, NOT_ATTRIBUTES, raw_span


def patch(edit: FileEdit) -> Patch:
    if all(record.positions for record in edit.records):
        return _Patcher(edit).patch()
    schema = edit.reading.schema
    if edit.entries or edit.dropped or (schema and edit.renamed.keys() & schema.labels.keys()):
        raise OutputError(
            f"{edit.reading.source.name} would have to change, but this form of spaCy JSON cannot be written "
            "back. --to spacy-json writes it anew."
        )
    return Patch()


def _lists(value: Any) -> list[list[Any]]:
    """An example's entities and then its span group, as far as it has them."""
    fields = dict(value[1] if isinstance(value, list) else value)
    group = fields.get("spans")
    group = group.get(DEFAULT_GROUP) if isinstance(group, dict) else group
    own = fields.get("ents" if "ents" in fields else "entities"), group
    return [items for items in own if isinstance(items, list)]


def _flatten(entities: list[Any], group: list[Any]) -> None:
    """spaCy's entities cannot overlap, so those that would are in the group alone."""
    grouped, taken = {raw.span for item in group if (raw := readable(_raw, item))}, list[Span]()
    for item in list(entities):
        if raw := readable(_raw, item):
            if raw.span in grouped and any(map(raw.span.shared_length, taken)):
                entities.remove(item)
            else:
                taken.append(raw.span)


def _raw(item: Any) -> RawSpan:
    return raw_span(item, None)


def _set_label(item: Any, label: str) -> None:
    if _raw(item).span.label != label:
        keys = [2] if isinstance(item, list) else [key for key in LABEL_KEYS if item.get(key)] or ["label"]
        item[keys[0]] = label


class _Patcher(SpanListPatcher):
    wording = {"in-token": ("span", "will have an edge inside a token, which spaCy refuses")}  # noqa: RUF012

    def positions(self, entry: Entry) -> Iterable[int]:
        return tuple(entry.place)

    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        lists = readable(_lists, value) or []
        # Beside a group with spans, empty entities are not in use.
        lists = lists[1:] if lists[1:] and lists[1] and not lists[0] else lists
        for items in lists:
            self.change_spans(items, changes[0] if changes else None, _raw)
        for change in changes:
            if len(lists) > 1:
                _flatten(*lists)
            if (tokens := change.record.document.tokens) is not None:
                moved = {*change.wanted.spans} - {*change.entry.annotation.spans}
                self.lost["in-token"] += sum(
                    s.start not in tokens[:, 0] or s.end not in tokens[:, 1] for s in moved
                )
            self.change_answers(value[1] if isinstance(value, list) else value, change, change.labels)
            self.lost["relations"] += len(change.wanted.links)
            self.note_coverage(change)

    @cached_property
    def _model(self) -> Any:
        return self.first_item(lambda value: chain(*_lists(value)), _raw)

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        item = (neighbour or self._model or {"start": 0, "end": 0, "label": "?"}).copy()
        if isinstance(item, dict):
            item.pop("score", None)
            if item.get("id"):
                item["id"] = self.fresh_id(item["id"])
        return item, _raw(item).span

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        start, end = ("start", "end") if isinstance(item, dict) else (0, 1)
        _set_label(item, new.label)
        self.change_fields(item, old.attributes, new.attributes, NOT_ATTRIBUTES)
        if old.fragments != new.fragments:
            self.move(item, start, end, new, change)
        if new.score != old.score:
            self.note_details(new)
        return item

    def rename(self, item: Any) -> None:
        if (raw := readable(_raw, item)) and raw.span.label in self.edit.renamed:
            _set_label(item, self.edit.renamed[raw.span.label])
