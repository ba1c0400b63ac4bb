"""What JSON formats share when they are written back: matching items to an edit, and making new ones."""

import re
import uuid
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Argument, Fragment, Link, Span
from nerdiag.formats.common.contract import Entry, RawSpan, Reading, Record, implied_role
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.json_input import Malformed
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.offsets.units import PLAIN, OffsetMap, TextTraits

_T = TypeVar("_T")
_LOSSES = {
    "edges": ("span", "will grow to the edges of what the file counts as one character or token"),
    "regions": ("span", "will lack image regions, which the file has no place for"),
    "link-attributes": ("link", "will lack attributes that the file has no place for"),
    "document-labels": ("document label", "will stay as the file has them"),
    "coverage": ("annotation", "will not say which text was read, as the file has no place for that"),
}
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_UNREADABLE = (Malformed, KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError)


def names_several(reading: Reading, records: Sequence[Record]) -> bool:
    """Whether the file itself says whose work each part is, so that gold can stand beside it."""
    own = (record for record in records if not record.is_copy)
    return len({entry.annotator for record in own for entry in record.entries} - {None}) > 1


def readable(read: Callable[..., _T], *values: Any) -> _T | None:
    """What a reader makes of an item, or None where it left the item out."""
    try:
        return read(*values)
    except _UNREADABLE:
        return None


def renamed_table(names: Mapping[_T, str], rename: Callable[[str], str]) -> dict[_T, str]:
    """A table of names after renaming. A name whose new spelling is taken stays, so that none comes twice."""
    taken = {name for name in names.values() if rename(name) == name}
    table = {}
    for key, name in names.items():
        table[key] = name if rename(name) in taken else rename(name)
        taken.add(table[key])
    return table


def like(model: Any, number: int) -> Any:
    """A number as `model` spells one: plain or in quotes."""
    return str(number) if isinstance(model, str) else float(number) if type(model) is float else number


class Change:
    """One entry's edit as a file's items meet it. New gold is an edit of an empty entry."""

    def __init__(self, edit: EntryEdit, record: Record) -> None:
        self.record, self.text, self.wanted = record, record.document.text, edit.wanted
        self.is_new = edit.entry is None
        self.entry = edit.entry or Entry()
        self.successors, self.added = edit.successors, edit.added
        self._misplaced = {span.fragments for span in edit.misplaced}
        pairs = list(zip(self.entry.raws, self.entry.placed, strict=False))
        self._by_quote = {(raw.span, raw.quote): span for raw, span in pairs}
        self._placed = {raw.span: span for raw, span in reversed(pairs)}

    def placed(self, raw: RawSpan | None) -> Span | None:
        """The span that an item was read as, with that item's own details."""
        span = raw and self._by_quote.get((raw.span, raw.quote), self._placed.get(raw.span))
        return replace(raw.span, fragments=span.fragments) if raw and span else None

    def as_written(self, old: Span) -> Span:
        """A misplaced span has edges that no other has, so that a comparison finds it moved."""
        return replace(old, fragments=((-1, -1),)) if old.fragments in self._misplaced else old

    def becomes(self, old: Span) -> Span | None:
        """An item's successor. Of items that repeat a span, the first speaks for its details."""
        new, first = self.successors[old], self._firsts[old]
        if new and (new.attributes or None, new.score) == (first.attributes or None, first.score):
            return replace(new, attributes=old.attributes, score=old.score)
        return new

    @cached_property
    def _firsts(self) -> dict[Span, Span]:
        return {span: span for span in self.successors}

    @cached_property
    def offset_map(self) -> OffsetMap:
        conventions = (entry.convention for entry in (self.entry, *self.record.entries))
        return OffsetMap(self.text, next(filter(None, conventions), PLAIN).on(TextTraits.of(self.text)))

    @cached_property
    def link_successors(self) -> dict[Link, Link | None]:
        """What each link becomes: itself, one on the successors of its spans, or nothing."""
        free = {link: link for link in self.wanted.links}
        found = {link: free.pop(link, None) for link in dict.fromkeys(self.entry.annotation.links)}
        by_ends: dict[tuple[Argument, ...], list[Link]] = defaultdict(list)
        for link in free:
            by_ends[link.arguments].append(link)
        for old in [link for link, kept in found.items() if not kept]:
            moved = old.map_spans(lambda span: self.successors.get(span) or span) or old
            if others := by_ends[moved.arguments] or by_ends[old.arguments]:
                found[old] = min(others, key=lambda link: link.label != old.label)
                others.remove(found[old])  # type: ignore[arg-type]
        return found

    @cached_property
    def added_links(self) -> list[Link]:
        taken = set(self.link_successors.values())
        return [link for link in self.wanted.links if link not in taken]

    @cached_property
    def labels(self) -> dict[str, Any]:
        """The document labels that differ. One that goes is None."""
        old, new = self.entry.annotation.document_labels or {}, self.wanted.document_labels or {}
        return {
            name: new.get(name)
            for name in {**old, **new}
            if compared(old.get(name)) != compared(new.get(name))
        }

    @cached_property
    def columns(self) -> set[str]:
        """The record's own fields that may be answers."""
        return {name for entry in self.record.entries for name in entry.columns or ()}


class Patcher:
    """One file's patch while it is made, with a tally of what the file cannot hold."""

    wording: Mapping[str, tuple[str, str]] = {}
    """The format's own kinds of loss."""

    def __init__(self, edit: FileEdit) -> None:
        self.edit, self.reading = edit, edit.reading
        self.result = Patch()
        self.lost: Counter[str] = Counter()
        self._numbers: dict[str, Iterator[int]] = {}

    def finished(self, text: str) -> Patch:
        """The patch, given the file's new text."""
        if text != self.reading.source.text:
            self.result.texts[self.reading.source] = text
        self.result.losses += tallied_losses(self.lost, {**_LOSSES, **self.wording})
        return self.result

    @cached_property
    def gold_name(self) -> str:
        """New gold joins any that the file has."""
        entries = (entry for record in self.edit.records for entry in record.entries)
        names = (
            one.annotator for one in entries if (one.role or implied_role(one.annotator or "")) == "gold"
        )
        return next(filter(None, names), "gold")

    def own_answers(self, change: Change) -> set[str]:
        """A team's fields on which the annotators of a document differ. Gold takes none from its model."""
        entries = self._entries_by_document[change.record.document.id, change.text]
        cells = [entry.columns for entry in entries if entry.columns]
        return {name for name in change.columns if len({repr(own.get(name, [])[:1]) for own in cells}) > 1}

    @cached_property
    def _entries_by_document(self) -> dict[tuple[str, str], list[Entry]]:
        found: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for record in self.edit.records:
            found[record.document.id, record.document.text] += record.entries
        return found

    def used_ids(self, key: str) -> Iterable[str]:
        """The number in each id that the file has under this key."""
        pattern = rf'"{re.escape(key)}"\s*:\s*(?:"[^"\n]*?)?(\d{{1,18}})(?:"|\.0|\s*[,}}])'
        return re.findall(pattern, self.reading.source.text)

    def fresh_id(self, model: Any, key: str = "id") -> Any:
        """An id of the model's kind that the file does not have under this key."""
        if key not in self._numbers:
            self._numbers[key] = count(max(map(int, self.used_ids(key)), default=0) + 1)
        number = next(self._numbers[key])
        if not isinstance(model, str):
            return number
        if _UUID.fullmatch(model):
            made = uuid.uuid5(uuid.NAMESPACE_OID, f"{model} {number}")
            return str(made) if "-" in model else made.hex
        return f"{model.rstrip('0123456789')}{number}"

    def offsets(self, change: Change, span: Span, *, in_pieces: bool = False) -> tuple[Fragment, ...]:
        """A span's fragments as the file counts. Unless it can hold them `in_pieces`, there is one."""
        fragments = span.fragments if in_pieces else ((span.start, span.end),)
        offsets = change.offset_map.offsets(fragments)
        self.lost["fragments"] += fragments != span.fragments
        self.lost["edges"] += change.offset_map.fragments(offsets) != fragments
        return offsets

    def move(self, item: Any, start: str | int, end: str | int, new: Span, change: Change) -> None:
        """Put a span's offsets under the keys `start` and `end`, and its words where the item quotes them."""
        ((first, last),) = self.offsets(change, new)
        item[start], item[end] = like(item[start], first), like(item[end], last)
        for key in ("text", "word") if isinstance(item, dict) else ():
            if isinstance(item.get(key), str):
                item[key] = change.text[new.start : new.end]

    def change_fields(
        self,
        item: Any,
        old: Mapping[str, Any] | None,
        new: Mapping[str, Any] | None,
        reserved: Collection[str] = (),
        loss: str = "attributes",
    ) -> None:
        """Change the attributes that are an item's further keys. `reserved` are the format's own."""
        old, new = old or {}, new or {}
        changed = {
            key: value for key, value in new.items() if key not in old or repr(old[key]) != repr(value)
        }
        self.lost[loss] += any(key in reserved or not isinstance(item, dict) for key in changed)
        if isinstance(item, dict):
            for key in old.keys() - new.keys():
                item.pop(key, None)
            item.update({key: deepcopy(value) for key, value in changed.items() if key not in reserved})

    def change_answers(self, value: dict[str, Any], change: Change, names: Iterable[str]) -> None:
        """Change the document labels that are a team's own fields. Any other has no place."""
        for name in names:
            if name not in change.columns:
                self.lost["document-labels"] += 1
            elif compared(value.get(name)) != compared(change.labels[name]):
                value[name] = change.labels[name]

    def note_details(self, span: Span) -> None:
        """For a format that holds neither scores nor image regions."""
        self.lost["scores"] += span.score is not None
        self.lost["regions"] += bool(span.regions)

    def note_coverage(self, change: Change) -> None:
        """For a format that cannot say which part of a text was read."""
        old, new = change.entry.annotation.covered, change.wanted.covered
        self.lost["coverage"] += (
            new is not None and list(new) != list(old or ()) and not change.entry.covers_spans_only
        )


class JsonPatcher(Patcher, ABC):
    """For a format whose work stands in whole values of its file, such as lines."""

    opened = JsonText

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.json = self.opened(edit.reading.source)

    @abstractmethod
    def positions(self, entry: Entry) -> Iterable[int]:
        """The file's values in which an entry stands."""

    @abstractmethod
    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        """Make these changes in one of the file's values, and rename the labels of all else in it."""

    def gold_values(self, change: Change) -> list[Any]:
        """New values with a record's gold. There are none if it goes into the record's first value."""
        raise NotImplementedError("Only a format that has room for gold is given any.")

    def holding_renamed(self) -> Iterable[int]:
        """The values that may have a renamed label."""
        return self.json.holding(list(self.edit.renamed))

    def patch(self) -> Patch:
        edit = self.edit
        changes: dict[int, list[Change]] = {position: [] for position in self.holding_renamed()}
        for one in edit.entries:
            change = Change(one, record := edit.records[one.record])
            values = [] if one.entry else self.gold_values(change)
            for value in values:
                self.json.insert(self._last_positions[record.document.id, change.text], value)
            for position in self.positions(one.entry) if one.entry else record.positions[: not values]:
                changes.setdefault(position, []).append(change)
        for position in sorted(changes):
            self.change_value(position, self.json[position], changes[position])
            self.json.close(position)
        for position in (position for at in edit.dropped for position in edit.records[at].positions):
            self.json.drop(position)
        return self.finished(self.json.text())

    @cached_property
    def _last_positions(self) -> dict[tuple[str, str], int]:
        return {(one.document.id, one.document.text): one.positions[-1] for one in self.edit.records}

    @cached_property
    def annotator_field(self) -> str | None:
        """A team's own field that names the annotator."""
        return self.fields.get("annotator")

    @cached_property
    def fields(self) -> dict[str, str]:
        """What the user chose, or the reader settled."""
        return {**self.reading.options.fields, **self.reading.settled.get("fields", {})}

    def copy_for_gold(self, position: int, change: Change) -> Any:
        """Someone's line, without their own answers and their name in a team's fields."""
        value = self.json.peek(position)
        value |= dict.fromkeys(self.own_answers(change) & value.keys())
        if self.annotator_field in value:
            value[self.annotator_field] = self.gold_name
        return value

    def first_item(self, items_of: Callable[[Any], Iterable[Any]], read: Callable[[Any], Any]) -> Any:
        """The file's first item that can be read, as a model where a new one has no neighbour."""
        for position in range(len(self.json)):
            for item in readable(lambda value: list(items_of(value)), self.json.peek(position)) or ():
                if readable(read, item):
                    return item
        return None


class SpanListPatcher(JsonPatcher):
    """For a format that lists a work's spans, an item for each."""

    @abstractmethod
    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        """The item, changed to spell `new`. A new item has an `old` without fragments."""

    @abstractmethod
    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        """An item like the neighbour, or like any in the file, with its own id. Then the span it spells."""

    @abstractmethod
    def rename(self, item: Any) -> None:
        """Rename the label of an item that no change speaks of. It may be malformed."""

    def placed(self, change: Change, raw: RawSpan | None) -> Span | None:
        return change.placed(raw)

    def change_links(
        self,
        items: list[Any],
        change: Change,
        read: Callable[[Any], Link | None],
        spell: Callable[[Any, Link | None, Link], Any],
        added: Iterable[Link] | None = None,
    ) -> list[Any]:
        """Change a list of links in place, and give the items that no change speaks of.

        `spell` is given no item and no old link for a new one, and gives None if the file cannot hold it.
        """
        kept, untouched = [], []
        for item in items:
            old = readable(read, item)
            if not old or old not in change.link_successors:
                untouched.append(item)
                kept.append([item])
            elif new := change.link_successors[old]:
                kept.append(self._held(spell(item, old, new)))
        for link in change.added_links if added is None else added:
            kept.append(self._held(spell(None, None, link)))
        items[:] = [item for own in kept for item in own]
        return untouched

    def _held(self, item: Any) -> list[Any]:
        self.lost["relations"] += item is None
        return [] if item is None else [item]

    def change_spans(
        self,
        items: list[Any],
        change: Change | None,
        read: Callable[[Any], RawSpan | None],
        added: Iterable[Span] | None = None,
    ) -> list[tuple[Any, Span]]:
        """Change a list of spans in place, and give each of its items that now spells a wanted span.

        A list that is in order stays so. The change's new spans are all `added`, unless some are named.
        """
        found: list[tuple[Any, Span | None]] = []
        neighbour = None
        for item in items:
            old = change and self.placed(change, readable(read, item))
            if not change or not old or old not in change.successors:
                self.rename(item)
                found.append((item, None))
                continue
            neighbour = deepcopy(item) if neighbour is None else neighbour
            if new := change.becomes(old):
                found.append((self.spell(item, change.as_written(old), new, change), new))
        if change:
            starts = [span.start for _, span in found if span]
            at = 0 if starts == sorted(starts) else len(found)
            for span in sorted(change.added if added is None else added):
                item, model = self.new_item(deepcopy(neighbour), span, change)
                while at < len(found) and (found[at][1] or span).start <= span.start:
                    at += 1
                found.insert(at, (self.spell(item, replace(model, fragments=()), span, change), span))
        items[:] = [item for item, _ in found]
        return [(item, span) for item, span in found if span]
