"""Writing changes into spans that count tokens, and into OneIE's relations and events."""

from functools import cached_property, partial
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_input import get_name, listed
from nerdiag.formats.common.json_patching import Change, like, readable
from nerdiag.formats.common.token_patching import TokenPatcher
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.token_spans import reader
from nerdiag.formats.token_spans.reader import LABEL_KEYS, LINK_KEYS, NOT_ATTRIBUTES, SPAN_KEYS, TOKEN_KEYS


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


def _label_key(item: Any) -> Any:
    return 2 if isinstance(item, list) else next(key for key in LABEL_KEYS if get_name(item, key, ""))


class _Patcher(TokenPatcher):
    @cached_property
    def is_inclusive(self) -> bool:
        return self.fields.get("ends") == "inclusive"

    def words(self, row: Any) -> list[str]:
        return words_of(row[self.reading.options.text_field or reader.list_key(row, TOKEN_KEYS)])

    def _items(self, row: Any) -> list[Any]:
        return listed(row, self.reading.options.label_field or reader.list_key(row, SPAN_KEYS) or "")

    def _raw(self, item: Any) -> RawSpan:
        span, _, has_end = reader.span_of(item)
        return RawSpan(reader.longer(span, has_end and self.is_inclusive))

    def change_row(self, row: dict[str, Any], change: Change | None) -> None:
        raws = filter(None, (readable(self._raw, item) for item in self._items(row)))
        before = {raw.span.id: raw.span for raw in raws if raw.span.id}
        spans, links = self.added_here(change)
        after = self.change_spans(self._items(row), change, self._raw, spans)
        if change is None:
            return
        named = {span: item for item, span in reversed(after) if isinstance(item, dict) and "id" in item}
        self.lost["relations"] += sum(link.kind not in LINK_KEYS.values() for link in links)
        for key, kind in LINK_KEYS.items():
            items = listed(row, key)
            read, spell = (
                partial(self._link, change, key, before),
                partial(self._spelt_link, change, named, items[:1]),
            )
            self.change_links(items, change, read, spell, [link for link in links if link.kind == kind])
            if items:
                row[key] = items

    @cached_property
    def _model(self) -> Any:
        return self.first_item(self._items, self._raw) or {"start": 0, "end": 0, "label": "?"}

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        item = (neighbour or self._model).copy()
        if isinstance(item, dict) and "id" in item:
            item["id"] = self.fresh_id(item["id"])
        return item, self._raw(item).span

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        if old.fragments != new.fragments:
            self._move(item, new, change, more=self.is_inclusive)
        if old.label != new.label:
            item[_label_key(item)] = new.label
        self.change_fields(item, old.attributes, new.attributes, NOT_ATTRIBUTES)
        self.note_details(new)
        return item

    def _move(self, item: Any, span: Span, change: Change, *, more: bool) -> None:
        is_object = isinstance(item, dict)
        runs = self.offsets(change, span, in_pieces=is_object and "index" in item)
        if is_object and "index" in item:
            item["index"] = [at for first, stop in runs for at in range(first, stop)]
        if not is_object or "index" not in item or "start" in item:
            for key, number in zip(
                ("start", "end") if is_object else (0, 1), (runs[0][0], runs[-1][1] - more), strict=True
            ):
                item[key] = like(item[key], number)
        if is_object and isinstance(item.get("text"), str):
            item["text"] = span.text_in(change.text)

    def rename(self, item: Any) -> None:
        if (raw := readable(self._raw, item)) and raw.span.label in self.edit.renamed:
            item[_label_key(item)] = self.edit.renamed[raw.span.label]

    def _link(self, change: Change, key: str, spans: dict[str, Span], item: Any) -> Link | None:
        return reader.link_of(key, item, spans).map_spans(lambda span: self.placed(change, RawSpan(span)))

    def _spelt_link(
        self,
        change: Change,
        named: dict[Span, Any],
        models: list[Any],
        item: Any,
        old: Link | None,
        new: Link,
    ) -> Any:
        trigger = new.span("trigger")
        ends = [one for one in new.arguments if one.role != "trigger"]
        if any(one.span not in named for one in ends) or not (trigger or new.is_pair):
            return None
        if old is None:
            roles = [one.role for one in ends] if trigger else ["Arg-1", "Arg-2"]
            other_id = models and isinstance(models[0], dict) and models[0].get("id")
            item = {"id": self.fresh_id(other_id)} if other_id else {}
            item[f"{new.kind}_type"] = new.label
            item |= {"trigger": {"start": 0, "end": 0, "text": ""}} if trigger else {}
            item["arguments"] = [{"entity_id": None, "text": "", "role": role} for role in roles]
        elif old.label != new.label:
            item[f"{new.kind}_type"] = new.label
        if trigger and (old is None or trigger.fragments != old.arguments[0].span.fragments):
            self._move(item["trigger"], trigger, change, more=False)
        before = [one.span for one in old.arguments[bool(trigger) :]] if old else [None] * len(ends)
        for end, was, one in zip(item["arguments"], before, ends, strict=True):
            if was != one.span:
                end["entity_id"] = named[one.span]["id"]
            if "text" in end and (was is None or was.fragments != one.span.fragments):
                end["text"] = one.span.text_in(change.text)
        self.lost["link-attributes"] += bool(new.attributes)
        return item
