"""Changing one person's spans in a mapped file, where they stand.

A span stands in a slot: the node that the wildcards of its anchor lead to. Level k is the node that the
first k lead to, and level 0 the record. A label or quote may be shared, as a key or as a field of a higher
level. A span that no longer fits what its slot shares moves to another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import known_words
from nerdiag.formats.common.json_patching import Change, like
from nerdiag.formats.common.quoted_entities import occurrences
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.mapped import values
from nerdiag.formats.mapped.counting import in_file_numbers
from nerdiag.formats.mapped.extraction import Slot
from nerdiag.formats.mapped.paths import (
    depth,
    fresh_key,
    holder,
    is_key,
    matches,
    scope,
    value_at,
)
from nerdiag.formats.mapped.placing import Place
from nerdiag.formats.mapped.roles import BY_ORDER
from nerdiag.formats.mapped.trees import kind_of
from nerdiag.formats.mapped.writeback import spelling
from nerdiag.formats.mapped.writeback.draft import Unwritable
from nerdiag.formats.mapped.writeback.file import SPAN_ROLES, MappedFile


class WorkEdit:
    """One person's changes in one document."""

    def __init__(self, file: MappedFile, change: Change) -> None:
        self.file, self.change, self.draft, self.lost = file, change, file.draft, file.lost
        self.place: Place = change.entry.place or file.places[0]._replace(
            works=change.record.positions, spans=()
        )
        self.home = self.place.works[0]
        self.extraction = self.home.extraction
        self.name = file.gold_name if change.is_new else change.entry.annotator
        self.given: dict[Slot, list[Span]] = defaultdict(list)
        self.unread: set[Slot] = set()
        for slot, raw, span in zip(self.place.spans, change.entry.raws, change.entry.placed, strict=False):
            if span:
                self.given[slot].append(replace(raw.span, fragments=span.fragments))
            else:
                self.unread.add(slot)
        own = [(slot, spans[0]) for slot, spans in self.given.items() if slot.extraction is self.extraction]
        self.model = own[0] if own else file.models.get(self.extraction)
        self.held: dict[Slot, list[Span]] = {}
        """What each slot is to hold, under its new keys."""
        self.before: dict[Slot, list[Span]] = {}
        self._has_home = False
        self._left: dict[Span, Slot] = {}
        """The slot of each span that moves and leaves nothing behind. Its node goes along, with its id."""

    def apply(self) -> None:
        change, moving = self.change, list(self.change.added)
        for given, spans in self.given.items():
            slot, wanted = self.file.now(given), list(filter(None, map(change.becomes, spans)))
            olds = [self._renamed(given, span) for span in spans]
            self.before[slot] = olds
            self.held[slot] = self._staying(given, olds, wanted)
            moving += [span for span in wanted if span not in self.held[slot]]
            if len(wanted) == 1 and not self.held[slot] and given.extraction is self.extraction:
                self._left[wanted[0]] = given
            if given in self.unread and slot.extraction.is_pooled and olds != self.held[slot]:
                raise Unwritable("a value with a span that could not be read would have to change")
        if change.is_new and not moving:
            self._add(None)
        for span in sorted(set(moving).difference(*self.held.values())):
            self._add(span)
        for slot, spans in self.held.items():
            self.before[slot] = list(map(change.as_written, self.before[slot]))
            if _details(spans) != _details(self.before[slot]):
                self._write(slot, spans)
        self._change_labels()
        self.lost["relations"] += len(change.wanted.links)
        self.file.note_coverage(change)

    def _value(self, slot: Slot, role: str) -> Any:
        path = slot.extraction.fields.get(role)
        return None if path is None or is_key(path) else self.draft.get(slot.row, path, slot.binding)

    def _lists_labels(self, slot: Slot) -> bool:
        return isinstance(self._value(slot, "label"), list)

    def _renamed(self, slot: Slot, span: Span) -> Span:
        """A span as its slot has it after renaming. A label that stands among the offsets is as it was."""
        path, file = slot.extraction.fields.get("label", "+"), self.file
        if is_key(path):
            return replace(span, label=file.now(slot).name("label") or span.label)
        value = None if "+" in path else value_at(self.draft.given[slot.row], path, slot.binding)
        if span.label not in map(file.label_of, value if isinstance(value, list) else [value]):
            return span
        return replace(span, label=file.edit.renamed.get(span.label, span.label))

    def _staying(self, slot: Slot, olds: list[Span], wanted: list[Span]) -> list[Span]:
        """Those of a slot's successors that it can still hold."""
        extraction = slot.extraction
        if _details(olds) == _details(wanted):
            return wanted
        if extraction.lists_annotators and len(self._value(self.file.now(slot), "annotator")) > 1:
            return []
        if not extraction.is_pooled:
            if len({span.fragments for span in olds}) > 1:
                raise Unwritable("a cell lists several spans")
            at = olds[0].fragments if any(one.fragments == olds[0].fragments for one in wanted) else None
            at = at or (None if extraction.shared - {"label"} or not wanted else wanted[0].fragments)
            wanted = [span for span in wanted if span.fragments == at]
        if "label" in extraction.fields and not self._lists_labels(slot):
            if len({span.label for span in olds}) > 1:
                raise Unwritable("a cell lists several labels")
            path = extraction.fields["label"]
            uses = (
                self.file.label_uses[slot.row, slot.binding[: depth(path)]]
                if "label" in extraction.shared
                else 0
            )
            is_free = not is_key(path) and uses <= len(olds) and len({span.label for span in wanted}) == 1
            wanted = [span for span in wanted if is_free or span.label == olds[0].label]
        return wanted

    def _add(self, span: Span | None) -> None:
        """Find or make a slot for a span. Without one, make only the place for the work."""
        extraction, last = self.extraction, depth(self.extraction.anchor)
        slot, first = self._nearest(span)
        for level in range(first, last + 1):
            if span is None and level > extraction.work_depth and not extraction.is_pooled:
                self.lost["empty-work"] += extraction.lists_annotators
                return
            if (
                span is None
                and level == last > 0
                and not extraction.is_pooled
                and not extraction.keyed(level)
            ):
                self.lost["empty-work"] += 1
                return
            slot = self._descend(slot, level, span)
            if self.change.is_new and level == extraction.work_depth:
                self.home, self._has_home = slot, True
        self.before.setdefault(slot, [Span((), "")])
        self.held.setdefault(slot, []).extend([span] if span else [])

    def _nearest(self, span: Span | None) -> tuple[Slot, int]:
        """The slot that has most of the way in common with a new span's, and the first level that differs."""
        extraction, last = self.extraction, depth(self.extraction.anchor)
        home = self.home if self._has_home else self.file.now(self.home)
        if self.change.is_new and not self._has_home and not extraction.lists_annotators:
            levels = [depth(extraction.fields["annotator"]), *self._shared_levels]
            return home, min(*levels, extraction.work_depth)
        peers = [
            slot
            for slot, spans in self.held.items()
            if slot.extraction is extraction
            and span
            and not extraction.shared - {"label"}
            and not (
                (extraction.is_pooled or extraction.shared)
                and "label" in extraction.fields
                and (spans or self.before[slot])[0].label != span.label
            )
        ]
        if peers and extraction.is_pooled:
            return peers[0], last + 1
        if extraction.work_depth == last:
            empty = [slot for slot, spans in self.held.items() if not spans and not extraction.shared]
            if not self.held and not self.place.spans and not self.unread and not extraction.shared:
                empty = [home]
            if empty:
                self.before.pop(empty[0], None)
                return empty[0], last + 1
        is_wrapped = self.file.wraps_each_span(extraction, last - 1)
        if peers and not extraction.keyed(last) and not is_wrapped:
            earlier = [slot for slot in peers if self.held[slot] and span and self.held[slot][0] <= span]
            return (earlier or peers)[-1], last
        first = min(extraction.work_depth + 1, last, *self._shared_levels)
        while (
            first
            and extraction.keyed(first)
            and {"annotator", "document"}.issuperset(extraction.keyed(first))
        ):
            first -= 1
        return home, first

    @property
    def _shared_levels(self) -> Iterator[int]:
        return (depth(self.extraction.fields[role]) for role in self.extraction.shared)

    def _descend(self, above: Slot, level: int, span: Span | None) -> Slot:
        """The node of this level for a new span, which is made unless its key is there already."""
        extraction, draft = self.extraction, self.draft
        source = self.place.works[0] if level <= extraction.work_depth or extraction.is_pooled else None
        if self.model and (source is None or len(source.binding) < level):
            source = self.model[0]
        is_own = level == depth(extraction.anchor) > 0 and not extraction.is_pooled
        left = self._left.get(span) if span and is_own and not extraction.lists_annotators else None
        source = left or source
        branches = self.file.branches(extraction, level)
        if level:
            slot = above._replace(binding=(*above.binding[: level - 1], self._key(above, level, span)))
            if not values.is_blank(draft.get(slot.row, branches[0], slot.binding)):
                if level == depth(extraction.anchor) and not extraction.is_pooled:
                    raise Unwritable(f"the key '{slot.binding[-1]}' would need two spans")
                return slot
            for path in branches:
                node = source and value_at(draft.given[source.row], path, source.binding)
                container, key = holder(draft[slot.row], path, slot.binding)
                container[key] = (
                    (draft.moved if left else deepcopy)(node)
                    if source and len(source.binding) >= level
                    else None
                )
            self._order(slot, level, span)
            if left:
                return slot
        else:
            last_row = self.change.record.positions[-1].row if self.change.is_new else above.row
            slot = Slot(
                extraction, draft.add_row(deepcopy(draft.given[self.place.works[0].row]), last_row), ()
            )
        self._make_own(slot, level)
        return slot

    def _key(self, above: Slot, level: int, span: Span | None) -> int | str:
        extraction = self.extraction
        path, binding = scope(extraction.anchor, level), above.binding[: level - 1]
        if not (roles := extraction.keyed(level)):
            return fresh_key(self.draft[above.row], path, binding)
        words = span and known_words(self.change.text, span.fragments)
        own: dict[str, Any] = {"annotator": self.name, "label": span and span.label, "quote": words}
        names = tuple(own[role] if role in own else self.home.name(role) for role in roles)
        if (key := self.file.known_keys.get((level, names))) is not None:
            return key
        is_plain = len(names) == 1 and ":" not in extraction.fields[roles[0]]
        if not (is_plain and names[0] and self.file.takes_key(extraction, level, names[0])):
            raise Unwritable(f"it has no field for '{' '.join(map(str, names))}'")
        return names[0]

    def _order(self, slot: Slot, level: int, span: Span | None) -> None:
        """A new item goes before the first of its work that starts later."""
        if span and isinstance(slot.binding[-1], int) and level == depth(self.extraction.anchor):
            later = (
                int(other.binding[-1])
                for other, spans in self.held.items()
                if (other.row, other.binding[:-1]) == (slot.row, slot.binding[:-1])
                and spans
                and spans[0] > span
            )
            if (at := next(later, None)) is not None:
                for path in self.file.branches(self.extraction, level):
                    self.draft.rank(slot.row, path, slot.binding, at - 0.5)

    def _make_own(self, slot: Slot, level: int) -> None:
        """Take out of a copied node what belongs to the one that it copies."""
        extraction, draft = self.extraction, self.draft
        fields, path = extraction.fields, scope(extraction.anchor, level)
        node = draft.get(slot.row, path, slot.binding)
        if isinstance(node, dict):
            for key in self.file.unshared:
                node.pop(key, None)
            if node.get("id") is not None and self.file.has_own_ids(extraction, level):
                node["id"] = self.file.fresh_id(node["id"])
            if self.change.is_new and level == extraction.work_depth:
                node |= dict.fromkeys(self.file.own_answers(self.change) & node.keys())
        if level < depth(extraction.anchor):
            for below in self.file.branches(extraction, level + 1):
                draft.clear(slot.row, below, slot.binding)
        who = fields.get("annotator", "@0")
        if not is_key(who) and who != BY_ORDER and depth(who) - extraction.lists_annotators == level:
            self._sign(slot, who)

    def _sign(self, slot: Slot, path: str) -> None:
        if self.extraction.lists_annotators:
            self.draft.clear(slot.row, path, slot.binding)
            self.draft.put(slot.row, path, (*slot.binding, 0), self.name)
        elif self.change.is_new:
            self.draft.put(slot.row, path, slot.binding, self.name)

    def _write(self, slot: Slot, spans: list[Span]) -> None:
        extraction, olds = slot.extraction, self.before[slot]
        is_new = not olds[0].fragments
        if not spans and not extraction.is_pooled:
            self._remove(slot)
            return
        if extraction.is_pooled or olds[0].fragments != spans[0].fragments:
            for role, value in self._located(slot, spans).items():
                if role in extraction.fields and not is_key(path := extraction.fields[role]):
                    self.draft.put(slot.row, path, slot.binding, value)
        if spans and [span.label for span in spans] != [span.label for span in olds]:
            self._write_labels(slot, list(dict.fromkeys(span.label for span in spans)))
        node = self.draft.get(slot.row, extraction.anchor, slot.binding)
        if extraction.is_pooled:
            self.lost["attributes"] += sum(bool(span.attributes) for span in spans)
        else:
            self._write_details(slot, node, None if is_new else olds[0], spans[0])
            if olds[0].fragments != spans[0].fragments:
                self.file.after_move(node, spans[0], self.change.text)
                self._requote_wrapper(slot, spans[0])

    def _requote_wrapper(self, slot: Slot, span: Span) -> None:
        """Words that stand around the offsets have no role, but must not go stale."""
        extraction, level = slot.extraction, depth(slot.extraction.anchor) - 1
        if self.file.wraps_each_span(extraction, level):
            node = self.draft.get(slot.row, scope(extraction.anchor, level), slot.binding)
            for key in self.file.wrapped_quotes(extraction, level) if isinstance(node, dict) else ():
                node[key] = known_words(self.change.text, span.fragments) or ""

    def _write_labels(self, slot: Slot, labels: list[str]) -> None:
        path = slot.extraction.fields.get("label")
        if path is None and slot.extraction.locator not in ("mask", "markup") and labels != [UNTYPED]:
            raise Unwritable(f"it has no field for a label such as {labels[0]}")
        if path and "+" in path:
            raise Unwritable("its labels are made of several fields")
        if path and not is_key(path):
            model = self._value(slot, "label")
            first = model[0] if isinstance(model, list) and model else model
            new = [self.file.spelt_label(label, first) for label in labels]
            self.draft.put(slot.row, path, slot.binding, new if isinstance(model, list) else new[0])

    def _write_details(self, slot: Slot, node: Any, old: Span | None, new: Span) -> None:
        """A new slot has the details of the one that it copies, until now."""
        extraction = slot.extraction
        given = extraction.details(node) or {}
        scored = next((key for key in ("score", "confidence") if type(given.get(key)) is float), None)
        is_row = extraction.work_depth == depth(extraction.anchor)
        if old is None:
            kept = ("id", scored, *self.file.bookkeeping)
            old = Span((), "", attributes={key: one for key, one in given.items() if key not in kept})
        before, after = old.attributes or {}, new.attributes or {}
        if is_row:
            after = {key: before[key] for key in self.file.constant if key in before} | dict(after)
        nested = next(
            (
                node[key]
                for key in ("attributes", "properties")
                if isinstance(node, dict) and isinstance(node.get(key), dict)
            ),
            None,
        )
        if nested is not None:
            inner = [key for key in {**before, **after} if key in nested or key not in node]
            was, now = ({key: own[key] for key in inner if key in own} for own in (before, after))
            self.file.change_fields(nested, was, now)
            before, after = (
                {key: one for key, one in own.items() if key not in inner} for own in (before, after)
            )
        columns = (
            ()
            if not isinstance(node, dict) or not is_row or kind_of(self.file.reading.source) != "table"
            else after.keys() - node.keys()
        )
        self.file.change_fields(node, before, after, {*extraction.taken, *columns, "id"})
        if scored and scored in node:
            node[scored] = new.score
        self.file.note_details(replace(new, score=None) if scored else new)

    def _located(self, slot: Slot, spans: list[Span]) -> dict[str, Any]:
        """The value of each role that says where these spans are."""
        extraction, change, file = slot.extraction, self.change, self.file
        role, given = extraction.locator, self._value(slot, extraction.locator)
        model = (
            self.model
            and value_at(self.draft.given[self.model[0].row], extraction.fields[role], self.model[0].binding)
            if not is_key(extraction.fields[role])
            else None
        )
        if role == "markup":
            brackets, has_labels = extraction.fields.get("brackets", "tags"), "label" not in extraction.fields
            return {
                role: spelling.as_markup(
                    spans, given or change.text, model or "", brackets, has_labels=has_labels
                )
            }
        in_pieces = role in ("range", "positions") and not extraction.is_pooled
        places = [
            self._numbers(span, in_pieces=in_pieces)
            for span in (spans if extraction.is_pooled else spans[:1])
        ]
        if role == "mask":
            laid = [(*at[0], span.label) for at, span in zip(places, spans, strict=True)]
            return {role: spelling.as_mask(laid, given, model)}
        ranges = sorted(one for at in places for one in at)
        more = int(self.place.counting.ends == "inclusive")
        model = model if values.is_blank(given) else given
        found: dict[str, Any] = {}
        if role == "positions":
            found[role] = spelling.as_positions(ranges, model)
            if len(values.runs(found[role])) < len(ranges):
                raise Unwritable("a list of positions cannot hold spans that overlap or touch")
        elif role == "range":
            found[role] = spelling.as_ranges([(start, end - more) for start, end in ranges], model)
        elif role == "start":
            start, end = ranges[0]
            numbers = {"start": start, "end": end - more, "length": end - start}
            found = {key: like(model, number) for key, number in numbers.items()}
        if spans and "quote" in extraction.fields:
            words = known_words(
                change.text, spans[0].fragments if in_pieces else [(spans[0].start, spans[0].end)]
            )
            if words is None and not extraction.fields.keys() & {"end", "length", "range", "positions"}:
                raise Unwritable("only its words say where a span ends, and its text is missing")
            found["quote"] = (
                words.split() if words and isinstance(self._value(slot, "quote"), list) else words
            )
            file.lost["ambiguous"] += role == "quote" and len(occurrences(change.text, words or "")) > 1
        return found

    def _numbers(self, span: Span, *, in_pieces: bool) -> tuple[tuple[int, int], ...]:
        fragments = self.file.offsets(self.change, span, in_pieces=in_pieces)
        numbers, is_exact = in_file_numbers(self._tokens, fragments, self.place.counting)
        self.lost["edges"] += not is_exact
        return numbers

    @cached_property
    def _tokens(self) -> Sequence[tuple[int, int]]:
        home, document = self.place.works[0], self.change.record.document
        return self.place.tokens(self.draft.given[home.row], document)

    def _remove(self, slot: Slot) -> None:
        extraction, draft, last = slot.extraction, self.draft, depth(slot.extraction.anchor)
        is_only = not any(self.held.values()) and slot == next(iter(self.held))
        if extraction.lists_annotators:
            self.lost["empty-work"] += is_only
            path = extraction.fields["annotator"]
            for binding, name in matches(draft[slot.row], path, slot.binding):
                if values.name(name) == self.name:
                    draft.remove(slot.row, path, binding)
            if any(draft.left(slot.row, path, slot.binding)):
                return
        has_text = (
            not last and self._value(slot, "text") and not all(self._value(one, "text") for one in self.held)
        )
        if "annotator" in extraction.keyed(last) or (not last and (is_only or has_text)):
            for role in SPAN_ROLES:
                path = extraction.fields.get(role, "@0")
                if not is_key(path) and depth(path) == last:
                    draft.put(slot.row, path, slot.binding, None)
            return
        self.lost["empty-work"] += (
            is_only and extraction.work_depth == last and not extraction.lists_annotators
        )
        for path in self.file.branches(extraction, last):
            draft.remove(slot.row, path, slot.binding)
        # A label or quote that is a key, or stands around the offsets, goes with its last span.
        for level in range(last - 1, extraction.work_depth, -1):
            below = scope(extraction.anchor, level + 1)
            is_wrapper = level in self._shared_levels and self.file.wraps_each_span(extraction, level)
            if not (extraction.keyed(level) or is_wrapper):
                break
            if any(draft.left(slot.row, below, slot.binding[:level])):
                break
            if scope(extraction.anchor, level).endswith("*") and not self.file.has_empty(extraction, level):
                draft.remove(slot.row, scope(extraction.anchor, level), slot.binding[:level])

    def _change_labels(self) -> None:
        """A document label is a field of each of the work's records."""
        works = [self.home] if self.change.is_new else map(self.file.now, self.place.works)
        path = scope(self.extraction.anchor, self.extraction.work_depth)
        for slot in works if self.change.labels else ():
            node = self.draft.get(slot.row, path, slot.binding)
            if isinstance(node, dict):
                self.file.change_answers(node, self.change, self.change.labels)
            else:
                self.lost["document-labels"] += len(self.change.labels)


def _details(spans: Sequence[Span]) -> list[tuple[Span, Any, Any]]:
    return [(span, span.attributes or None, span.score) for span in spans]
