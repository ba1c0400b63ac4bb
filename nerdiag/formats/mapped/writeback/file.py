"""What the changes in a mapped file need to know of the whole of it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import FileEdit
from nerdiag.formats.common.json_patching import Patcher
from nerdiag.formats.mapped import values
from nerdiag.formats.mapped.extraction import Extraction, Slot
from nerdiag.formats.mapped.paths import (
    Binding,
    child,
    depth,
    is_key,
    matches,
    scope,
    spelt,
    value_at,
)
from nerdiag.formats.mapped.placing import Place
from nerdiag.formats.mapped.roles import LOCATORS
from nerdiag.formats.mapped.trees import kind_of, records
from nerdiag.formats.mapped.writeback.draft import Draft

SPAN_ROLES = (*LOCATORS, "end", "length", "label")


class MappedFile(Patcher):
    """A tool's preset may spell labels as numbers, and have fields that follow from a span's place."""

    unshared: tuple[str, ...] = ()
    """The keys that a new node does not take from the one that it copies."""
    bookkeeping: tuple[str, ...] = ()
    """A span's fields that are no attributes."""
    wording = {  # noqa: RUF012
        "empty-work": ("annotation", "without spans will look unread, as only spans name their annotator"),
        "ambiguous": ("span", "will have only words that its text has more than once, and may move"),
    }

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self._new_keys: dict[tuple[int, Binding], str] = {}
        self._branches: dict[tuple[Extraction, int], list[str]] = {}
        self._has_empty: dict[str, bool] = {}
        self._wrappers: dict[tuple[Extraction, int], bool] = {}
        self._quotes: dict[tuple[Extraction, int], set[str]] = {}
        self._wider: dict[str, dict[str, None]] = {}

    def label_of(self, value: Any) -> str | None:
        """The label that a value stands for in the file as it was."""
        return values.name(value)

    def spelt_label(self, label: str, model: Any) -> Any:
        return int(label) if type(model) is int and re.fullmatch("0|[1-9][0-9]{0,17}", label) else label

    def after_move(self, node: Any, span: Span, text: str) -> None:
        """Bring a slot's other fields up to date."""

    @cached_property
    def draft(self) -> Draft:
        return Draft([tree for _, tree in records(Reading(self.reading.source))])

    @cached_property
    def places(self) -> list[Place]:
        return [entry.place for record in self.edit.records for entry in record.entries]

    def now(self, slot: Slot) -> Slot:
        """A slot under the keys that it has after renaming."""
        keys = (
            self._new_keys.get((slot.row, slot.binding[: at + 1]), key) for at, key in enumerate(slot.binding)
        )
        return slot._replace(binding=tuple(keys)) if self._new_keys else slot

    @cached_property
    def models(self) -> dict[Extraction, tuple[Slot, Span]]:
        """A slot to copy where a work has none, and the span that it was read as."""
        entries = (entry for record in reversed(self.edit.records) for entry in record.entries)
        return {
            slot.extraction: (slot, raw.span)
            for entry in entries
            for slot, raw in zip(entry.place.spans[:1], entry.raws, strict=False)
        }

    @cached_property
    def known_keys(self) -> dict[tuple[int, tuple[str | None, ...]], int | str]:
        """For a level that keys name, the key of each set of names. `kim_PER` may have two."""
        return {
            (level, tuple(slot.name(role) for role in roles)): slot.binding[level - 1]
            for place in self.places
            for slot in (*place.works, *place.spans)
            for level in range(1, len(slot.binding) + 1)
            if (roles := slot.extraction.keyed(level))
        }

    def takes_key(self, extraction: Extraction, level: int, key: str) -> bool:
        """Whether a level can have this key. A list of labels such as `(PER|LOC)` grows to hold it."""
        path = scope(extraction.anchor, level)
        above, _, step = path.rpartition(".")
        if not re.fullmatch(r"\(.*\)", step) or extraction.keyed(level) != ["label"]:
            return step == "*"
        names = self._wider.setdefault(step, dict.fromkeys(step[1:-1].split("|")))
        if spelt(key) not in names:
            is_taken = any(matches(tree, child(above, spelt(key))) for tree in self.draft.given)
            if is_taken or kind_of(self.reading.source) == "table":
                return False
            names[spelt(key)] = None
        return True

    def wider_fields(self) -> dict[str, Any]:
        """The read option that finds the new keys too, if there are any."""
        given = fields = {**self.reading.options.fields, **self.reading.settled.get("fields", {})}
        for step, names in self._wider.items():
            fields = {role: path.replace(step, f"({'|'.join(names)})") for role, path in fields.items()}
        return {"fields": fields} if fields != given else {}

    @cached_property
    def label_uses(self) -> Counter[tuple[int, Binding]]:
        """How many spans take their label from each node."""
        slots = (slot for place in self.places for slot in place.spans)
        return Counter(
            (one.row, one.binding[: depth(one.extraction.fields.get("label", ""))]) for one in slots
        )

    @cached_property
    def constant(self) -> set[str]:
        """The attributes that every span has, with one value in each work. They describe a row."""
        found: set[str] | None = None
        for entry in (entry for record in self.edit.records for entry in record.entries if entry.raws):
            first, *others = (raw.span.attributes or {} for raw in entry.raws)
            own = {key for key, value in first.items() if all(one.get(key) == value for one in others)}
            found = own if found is None else found & own
        return found or set()

    def has_own_ids(self, extraction: Extraction, level: int) -> bool:
        """Whether the `id` of a level's nodes has no role, and names just one of them."""
        path = child(scope(extraction.anchor, level), "id")
        has_role = any(path in one.split("+") for one in extraction.fields.values())
        return not has_role and (level > 0 or self._has_row_ids)

    @cached_property
    def _has_row_ids(self) -> bool:
        return len({repr(value_at(tree, "id", ())) for tree in self.draft.given}) == len(self.draft.given)

    def used_ids(self, key: str) -> Iterator[str]:
        """Ids may stand in a table's cells, or in JSON inside a string."""
        waiting = list(self.draft.given)
        while waiting:
            node = waiting.pop()
            if isinstance(node, dict) and (
                found := re.search(r"(\d{1,18})$", values.name(node.get(key)) or "")
            ):
                yield found[1]
            waiting += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()

    def wraps_each_span(self, extraction: Extraction, level: int) -> bool:
        """Whether a level's nodes are one span each, as in `{"label": "PER", "points": [{"start": 0}]}`."""
        if (extraction, level) not in self._wrappers:
            is_plain = level > extraction.work_depth and not (extraction.keyed(level) or extraction.is_pooled)
            slots = [slot for slot, _, _ in self._spans_of(extraction)] if is_plain else []
            path = scope(extraction.anchor, level)
            nodes = (value_at(self.draft.given[slot.row], path, slot.binding) for slot in slots)
            is_each = 0 < len(slots) == len({(slot.row, slot.binding[:level]) for slot in slots})
            self._wrappers[extraction, level] = is_each and all(map(_lists_one_thing, nodes))
        return self._wrappers[extraction, level]

    def wrapped_quotes(self, extraction: Extraction, level: int) -> set[str]:
        """The fields of such nodes that have the words of most spans."""
        if (extraction, level) not in self._quotes:
            spans, fits = list(self._spans_of(extraction)), Counter[str]()
            for slot, span, text in spans:
                node = value_at(self.draft.given[slot.row], scope(extraction.anchor, level), slot.binding)
                fields = node.items() if isinstance(node, dict) else ()
                fits.update(key for key, value in fields if value == span.text_in(text))
            label = extraction.fields.get("label", "").rpartition(".")[2]
            self._quotes[extraction, level] = {k for k in fits if fits[k] * 2 > len(spans) and k != label}
        return self._quotes[extraction, level]

    def _spans_of(self, extraction: Extraction) -> Iterator[tuple[Slot, Span, str]]:
        for record in self.edit.records:
            for entry in record.entries:
                for slot, span in zip(entry.place.spans, entry.placed, strict=False):
                    if span and slot.extraction is extraction:
                        yield slot, span, record.document.text

    def has_empty(self, extraction: Extraction, level: int) -> bool:
        """Whether the file keeps keys of this level that have no spans."""
        path = scope(extraction.anchor, level)
        if path not in self._has_empty:
            self._has_empty[path] = not all(
                node for tree in self.draft.given for _, node in matches(tree, path)
            )
        return self._has_empty[path]

    def branches(self, extraction: Extraction, level: int) -> list[str]:
        """The paths of a level's nodes: the anchor's, and those of lists or columns that run beside it."""
        if (extraction, level) not in self._branches:
            roles = (extraction.fields.get(role, "") for role in (*SPAN_ROLES, "annotator"))
            paths = [
                extraction.anchor,
                *(one for one in roles if not is_key(one) and depth(one) >= level > 0),
            ]
            found = list(dict.fromkeys(scope(path, level) for path in paths if "+" not in path))
            if len(found) > 1 and found[0].endswith(".*"):
                found += [one for one in self._lists_beside(found[0][:-2]) if one not in found]
            self._branches[extraction, level] = found
        return self._branches[extraction, level]

    def _lists_beside(self, path: str) -> list[str]:
        """Lists without a role that are as long as this one in every record."""
        above, dot, name = path.rpartition(".")
        nodes = [
            node for tree in self.draft.given for _, node in matches(tree, above) if isinstance(node, dict)
        ]
        return [
            f"{above}{dot}{key}.*"
            for key in (nodes[0] if nodes else ())
            if all(
                isinstance(node.get(key), list) and len(node[key]) == len(node.get(name) or ())
                for node in nodes
            )
        ]


def _lists_one_thing(node: Any) -> bool:
    """A second list of objects or pairs may be other spans."""
    fields = node.values() if isinstance(node, dict) else ()
    return sum(isinstance(one, list) and bool(one) and isinstance(one[0], list | dict) for one in fields) == 1
