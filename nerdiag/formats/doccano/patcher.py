"""Writing changes into a doccano export, in whichever shape it has."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.categories import CATS, edited_categories
from nerdiag.formats.common.contract import GOLD_FIELD, Entry, RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.json_input import get_name, listed
from nerdiag.formats.common.json_patching import Change, SpanListPatcher, readable, renamed_table
from nerdiag.formats.doccano import reader
from nerdiag.formats.doccano.reader import NOT_ATTRIBUTES, NOTHING_FOUND, SPAN_KEYS, UNIT_FIELD

_ITEM = {"id": 0, "label": "", "start_offset": 0, "end_offset": 0}
_RELATION = {"id": 0, "from_id": 0, "to_id": 0, "type": ""}
_OBJECT_KEYS, _TRIPLE_KEYS = ("start_offset", "end_offset", "label"), (0, 1, 2)
_ENDS = ("from_id", "to_id")
_USER_KEYS = ("user", "user_id", "username")


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


class _Patcher(SpanListPatcher):
    wording = {  # noqa: RUF012
        "label-numbers": ("span", "will have a name for a label, which has no number in the project's list"),
        "empty-work": ("annotation", "without spans will look unread, as only spans name their annotator"),
    }

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        config = reader.label_file(edit.reading.source)
        self.names = reader.label_names(config)
        self.new_names = renamed_table(self.names, self._renamed)
        self._line: dict[str, Any] = {}
        self._signature: dict[str, Any] = {}
        if edit.renamed and config:
            labels = JsonText(config)
            given = {at: readable(get_name, labels.peek(at), "text") or "" for at in range(len(labels))}
            for at, name in renamed_table(given, self._renamed).items():
                if name != given[at]:
                    labels[at]["text"] = name
            if (text := labels.text()) != config.text:
                self.result.texts[config] = text

    def _renamed(self, label: str) -> str:
        return self.edit.renamed.get(label, label)

    def _raw(self, item: Any) -> RawSpan:
        return RawSpan(reader.span_of(item, self.names))

    def holding_renamed(self) -> Iterable[int]:
        numbers = (number for number, name in self.names.items() if name in self.edit.renamed)
        return [*self.json.holding([*self.edit.renamed, *numbers]), *self._checksums]

    @cached_property
    def _checksums(self) -> dict[int, str]:
        """The new one of each line that needs one."""
        own = self.edit.checksums.items()
        return {position: new for at, new in own for position in self.edit.records[at].positions}

    def positions(self, entry: Entry) -> Iterable[int]:
        return [entry.place[0]]

    def gold_values(self, change: Change) -> list[Any]:
        position = change.record.positions[0]
        line = self.copy_for_gold(position, change)
        if "username" not in line and self.annotator_field not in line:
            return []
        reader.span_list(self.reading, line).clear()
        for key in {"relations", "Comments", CATS} & line.keys():
            line[key] = []
        if reader.categories(line):
            line["label"] = []
        if "username" in line:
            line["username"] = self.gold_name
        elif self._has_copies and "id" in line:
            line["id"] = self.fresh_id(line["id"])
        self.change_value(position, line, [change])
        return [line]

    @cached_property
    def _has_copies(self) -> bool:
        """Whether each person's copy of a text has its own id."""
        ids = [readable(get_name, self.json.peek(one.positions[0]), "id") for one in self.edit.records]
        return len(set(ids)) == len(ids)

    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        if not isinstance(value, dict):
            return
        self._line = value
        for holder in (value, value.get("meta")) if position in self._checksums else ():
            if isinstance(holder, dict) and GOLD_FIELD in holder:
                holder[GOLD_FIELD] = self._checksums[position]
        items = readable(reader.span_list, self.reading, value)
        owners = [readable(self._user_of, item) for item in items or ()]
        edited = {change.entry.place[1] for change in changes if not change.is_new}
        for key in {*SPAN_KEYS, self.reading.options.label_field or ""} & value.keys():
            for at, item in enumerate(listed(value, key)):
                if value[key] is not items or owners[at] not in edited:
                    self.rename(item)
        if items is not None:
            for change in changes:
                self._change_work(items, change)

    def _user_of(self, item: Any) -> str | None:
        author = get_name(self._line, "username", None)
        return get_name(item, "user", author) if isinstance(item, dict) else author

    def _change_work(self, items: list[Any], change: Change) -> None:
        line = self._line
        is_own_line = "username" in line or self.annotator_field in line
        user = (
            (self._user_of(None) if is_own_line else self.gold_name)
            if change.is_new
            else change.entry.place[1]
        )
        places = [at for at, item in enumerate(items) if readable(self._user_of, item) == user]
        own = [items[at] for at in places]
        spans = (change.placed(readable(self._raw, item)) for item in own)
        before = {readable(get_name, item, "id"): span for item, span in zip(own, spans, strict=True)}
        self._signature = self._signature_of(own, user)
        old = list(own)
        if change.added:
            own = [item for item in own if not self._is_mark(item)]
        after = self.change_spans(own, change, self._raw)
        if not own and user != self._user_of(None):
            own = self._nothing_found(change)
        _replace_among(items, old, own)
        self._change_relations(change, before, after)
        self._change_labels(change, is_shared=len(own) < len(items))
        self.note_coverage(change)

    def _signature_of(self, own: Sequence[Any], user: str | None) -> dict[str, Any]:
        """The keys by which a new item names its annotator."""
        if model := next((item for item in own if isinstance(item, dict)), None):
            return {key: model[key] for key in _USER_KEYS if key in model}
        return {} if user == self._user_of(None) else {"user": user}

    def _is_mark(self, item: Any) -> bool:
        raw = readable(self._raw, item)
        return raw is not None and raw.span.fragments[0] == NOTHING_FOUND

    def _nothing_found(self, change: Change) -> list[Any]:
        """The item that says so, in a file that has such items."""
        if not isinstance(self._mark, dict):
            self.lost["empty-work"] += 1
            return []
        return [self._signed(dict(self._mark))]

    @cached_property
    def _mark(self) -> Any:
        return self.first_item(self._items_of, self._is_mark)

    @cached_property
    def _model(self) -> Any:
        return self.first_item(self._items_of, lambda item: self._raw(item) and not self._is_mark(item))

    def _items_of(self, line: Any) -> list[Any]:
        return reader.span_list(self.reading, line)

    def _signed(self, item: dict[str, Any]) -> dict[str, Any]:
        item = {key: one for key, one in item.items() if key not in _USER_KEYS or key in self._signature}
        fresh = {key: self.fresh_id(item[key], key) for key in ("id", "uuid") if key in item}
        return item | self._signature | fresh

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        usual = (
            [0, 0, ""] if {"label", "labels"} & self._line.keys() and "entities" not in self._line else _ITEM
        )
        item = neighbour or self._model or usual
        if isinstance(item, list):
            return list(item), Span((), "")
        item = self._signed(item)
        if neighbour is None:
            item |= {
                key: self._line.get("id") for key in ("document", "document_id", "example") if key in item
            }
        return item, self._raw(item).span

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        start, end, _ = _OBJECT_KEYS if isinstance(item, dict) else _TRIPLE_KEYS
        if old.fragments != new.fragments:
            self.move(item, start, end, new, change)
        self._set_label(item, new.label)
        self.change_fields(item, old.attributes, new.attributes, NOT_ATTRIBUTES)
        self.note_details(new)
        return item

    def _set_label(self, item: Any, label: str) -> None:
        key = "label" if isinstance(item, dict) else 2
        names = self.new_names if type(item[key]) is int and key == "label" else {}
        if names.get(str(item[key]), str(item[key])) == label:
            return
        number = next((number for number, name in names.items() if name == label), label)
        is_number = type(item[key]) is int and number.isdecimal() and str(int(number)) == number
        item[key] = int(number) if is_number and names.get(number, label) == label else label
        self.lost["label-numbers"] += bool(names) and isinstance(item[key], str)

    def rename(self, item: Any) -> None:
        if isinstance(item, dict) and "start_offset" in item:
            label = readable(get_name, item, "label")
            label = self.names.get(label or "", label) if type(item.get("label")) is int else label
        else:
            label = str(item[2]) if isinstance(item, list) and len(item) == 3 else None
        if label and label in self.edit.renamed:
            self._set_label(item, self.edit.renamed[label])

    def _change_relations(
        self, change: Change, before: dict[str | None, Span | None], after: list[tuple[Any, Span]]
    ) -> None:
        """`before` has the span that each id was read as, and `after` each item with its new span."""
        named = [(item["id"], span) for item, span in after if isinstance(item, dict) and "id" in item]
        ids, spans = {span: name for name, span in reversed(named)}, {str(name): span for name, span in named}
        items = listed(self._line, "relations")
        model = next(
            (one for one in items if isinstance(one, dict) and one.keys() >= _RELATION.keys()), _RELATION
        )

        def read(item: Any) -> Link | None:
            head, tail = (before[get_name(item, key)] for key in _ENDS)
            return Link.relation(get_name(item, "type"), head, tail) if head and tail else None

        def spell(item: Any, old: Link | None, link: Link) -> Any:
            if not link.is_pair or any(one.span not in ids for one in link.arguments):
                return None
            if old is None:
                item = model | {key: one for key, one in self._signature.items() if key in model}
                item["id"] = self.fresh_id(model["id"])
            for key, one in zip(_ENDS, link.arguments, strict=True):
                if spans.get(str(item[key])) != one.span:
                    item[key] = ids[one.span]
            self.lost["link-attributes"] += bool(link.attributes)
            return item if str(item["type"]) == link.label else item | {"type": link.label}

        self.change_links(items, change, read, spell)
        if items:
            self._line["relations"] = items

    def _change_labels(self, change: Change, *, is_shared: bool) -> None:
        """The categories of a line with several people's spans are nobody's."""
        line, is_ours = self._line, UNIT_FIELD in self._line
        held = [name for name in change.labels if name not in change.columns and (is_ours or name == CATS)]
        held = [] if is_shared else [name for name in held if "=" not in name]
        if held:
            in_label = not line.get(CATS) and (reader.categories(line) or self._classifies)
            key = "label" if in_label else CATS
            line[key] = edited_categories(
                line.get(key), {name: change.labels[name] for name in held}, is_ours=is_ours
            )
        self.change_answers(line, change, [name for name in change.labels if name not in held])

    @cached_property
    def _classifies(self) -> bool:
        return self.first_item(reader.categories, bool) is not None


def _replace_among(items: list[Any], old: Sequence[Any], new: Sequence[Any]) -> None:
    """Put one person's `new` items in the place of their `old` ones. Everyone else's keep their places."""
    gone, kept = set(map(id, old)), set(map(id, new))
    result, waiting = [], list(reversed(new))
    for item in items:
        if id(item) not in gone:
            result.append(item)
        while id(item) in kept and waiting:
            result.append(waiting.pop())
            if result[-1] is item:
                break
    items[:] = result + waiting[::-1]
