"""Carrying out a mapping: each person's marks on each document, still in the file's own numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from nerdiag.corpus.attribute_kinds import is_linking_id
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.json_input import Item, Malformed, as_int
from nerdiag.formats.common.quote_lists import listed_labels, listed_quotes
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.mapped import values
from nerdiag.formats.mapped.markup import unmarked
from nerdiag.formats.mapped.names import suggests
from nerdiag.formats.mapped.paths import (
    Binding,
    depth,
    is_key,
    key_name,
    key_part,
    matches,
    scope,
    spelt,
    value_at,
)
from nerdiag.formats.mapped.roles import BY_ORDER, SETTINGS, Fields, anchor_of, locator, used
from nerdiag.formats.mapped.tables import SHEET

Kind = Literal["ends", "extent", "start", "quote", "placed"]
"""What the file says of a span: both ends, a start and how far it reaches, a start, its words, or its very
place in the text."""


class Slot(NamedTuple):
    """Where a span or a work stands: its record's position in the file, and the keys that lead to it."""

    extraction: "Extraction"
    row: int
    binding: Binding

    def name(self, role: str) -> str | None:
        """What one of its keys says."""
        return self.extraction.name(role, None, self.binding)


class Mark(NamedTuple):
    """A span as the file gives it. `details` are its other fields.

    In rows that all annotators share, `turn` is the number of the document's rows above with these words.
    """

    kind: Kind
    fragments: tuple[Fragment, ...]
    label: str
    quote: str | None = None
    line: int | None = None
    details: dict[str, Any] | None = None
    turn: int | None = None
    slot: Slot | None = None


@dataclass(slots=True)
class Work:
    """One person's marks on one document. `faults` are the spans that could not be read, with the cause.

    `is_blank` says that the person's column has an empty cell, so that they may not have read the document.
    `cells` are the fields without a role in each of its records, apart from those inside a span.
    """

    line: int | None
    document: str
    text: str | None
    tokens: list[str] | None
    annotator: str | None
    marks: list[Mark] = field(default_factory=list)
    faults: list[tuple[int | None, str, Any]] = field(default_factory=list)
    origin: tuple[Any, Binding] = (None, ())
    is_blank: bool = False
    cells: list[dict[str, Any]] = field(default_factory=list)
    slots: tuple[Slot, ...] = ()

    @property
    def identity(self) -> tuple[str, str]:
        """The same for all work on one document, whichever kind of space each copy has."""
        return self.document, _even_spaces(self.text or " ".join(self.tokens or ()))


class Extraction:
    """A mapping, ready to be applied to records."""

    def __init__(self, fields: Fields) -> None:
        self.fields = used(fields)
        self.locator = locator(fields) or "start"
        self.anchor = anchor_of(fields)
        self._by_labels = self.anchor != scope(self.fields[self.locator])
        keyed = is_key(self.fields.get("annotator", ""))
        self.lists_annotators = not keyed and self._depth("annotator") > depth(self.anchor)
        depths = [self._depth(role) for role in ("text", "tokens", "markup", "document")]
        self.document_depth = min(max(depths), depth(self.anchor))
        depths.append(0 if self.lists_annotators else self._depth("annotator"))
        self.work_depth = min(max(depths), depth(self.anchor))
        self.taken = self._taken_below(self.anchor)
        self._taken_outside = self._taken_below(scope(self.anchor, self.work_depth))
        self._is_own_row = not (self.anchor or self.lists_annotators)

    def _taken_below(self, above: str) -> set[str]:
        """The first step of each role's path and of each join's key, from `above` on."""
        paths = [one for role, path in self.fields.items() if role not in SETTINGS for one in path.split("+")]
        keys = re.findall(r" on ([^=;]+)=", self.fields.get("join", ""))
        paths += [one for own in keys for one in own.split("+")]
        return {one.removeprefix(above).lstrip(".").partition(".")[0] for one in paths}

    def _depth(self, role: str) -> int:
        return max(depth(self.fields.get(role, "")) - (role == "tokens"), 0)

    @property
    def spreads_work(self) -> bool:
        """Whether a person's work on a document takes a record for each span or label."""
        labelled = "label" in self.fields and self._depth("label") <= self.work_depth
        single = self.locator in ("start", "range", "quote") and self.work_depth == depth(self.anchor)
        signed = self.locator == "markup" and self.fields.get("annotator", BY_ORDER) != BY_ORDER
        return labelled or single or signed

    def keyed(self, level: int) -> list[str]:
        """The roles that the keys of a wildcard have."""
        return [role for role, path in self.fields.items() if is_key(path) and depth(path) == level]

    @cached_property
    def shared(self) -> set[str]:
        """The roles of a span that it has no field of its own for."""
        paths = {role: self.fields[role] for role in ("label", "quote", self.locator) if role in self.fields}
        return {role for role, path in paths.items() if is_key(path) or depth(path) < depth(self.anchor)}

    @cached_property
    def is_pooled(self) -> bool:
        """Whether one value gives any number of spans."""
        if self.locator not in ("positions", "range"):
            return self.locator in ("mask", "markup")
        is_one = "quote" in self.fields or (self.locator == "range" and "label" in self.fields)
        return not (self._is_listed or is_one)

    @cached_property
    def _is_listed(self) -> bool:
        """The pieces of one listed span are its fragments. Those of a whole document are spans."""
        last = depth(self.anchor)
        return last > self.work_depth and self.fields.get("label", "").partition(":")[0] != f"@{last}"

    def works(self, items: Iterable[Item]) -> Iterator[Work]:
        """One for each place that names a document and a person, however often those repeat."""
        turns: Counter[tuple[str, str]] = Counter()
        rows: dict[object, list[int]] = defaultdict(list)
        for row, (line, tree) in enumerate(items):
            if not isinstance(tree, dict | list) or is_on_another_sheet(tree, self.fields[self.locator]):
                continue
            spans = defaultdict(list)
            for binding, node in matches(tree, self.anchor):
                if node != "" and not (self._by_labels and (values.is_blank(node) or node == "O")):
                    spans[binding[: self.work_depth]].append((binding, node))
            for binding, node in matches(tree, scope(self.anchor, self.work_depth)):
                work = self.work(tree, binding, line)
                work.slots = (Slot(self, row, binding),)
                work.is_blank = node == "" and is_key(self.fields.get("annotator", ""))
                if not self.lists_annotators and isinstance(node, dict):
                    work.cells = [_plain_fields(node, self._taken_outside)]
                if node == "" and self.locator in ("markup", "mask"):
                    continue
                if self.lists_annotators:
                    yield from self._by_listed_annotator(tree, spans.get(binding, ()), work)
                    continue
                for inner, span in spans.get(binding, ()):
                    self._add(work, tree, inner, span)
                for at, mark in enumerate(work.marks if self._by_labels else ()):
                    if row not in (same := rows[work.identity, mark.quote]):
                        same.append(row)
                    work.marks[at] = mark._replace(turn=len(same) - 1)
                if self.fields.get("annotator") == BY_ORDER:
                    turns[work.identity] += 1
                    work.annotator = str(turns[work.identity])
                yield work
            if not spans and self.work_depth == depth(self.anchor) > 0:
                yield from self._untouched(tree, line, row)

    def _add(self, work: Work, tree: Any, binding: Binding, span: Any) -> None:
        try:
            work.marks += self._marks(tree, binding, span, work)
        except Malformed as error:
            work.faults.append((work.line, str(error), span))

    def _by_listed_annotator(
        self, tree: Any, spans: Iterable[tuple[Binding, Any]], blank: Work
    ) -> list[Work]:
        """Where each span lists all who marked it."""
        works: dict[str | None, Work] = {}
        for binding, span in spans:
            for name in map(values.name, self._value("annotator", tree, binding)):
                own = works.setdefault(name, replace(blank, annotator=name, marks=[], faults=[]))
                self._add(own, tree, binding, span)
        return list(works.values()) or [blank]

    def _untouched(self, tree: Any, line: int | None, row: int) -> Iterator[Work]:
        """A text without spans, where only spans name their annotator."""
        if "text" in self.fields and not self._depth("text") and not self._depth("document"):
            work = self.work(tree, (), line)
            work.annotator, work.slots = None, (Slot(self, row, ()),)
            yield work

    def _value(self, role: str, tree: Any, binding: Binding) -> Any:
        return self._at(self.fields[role], tree, binding) if role in self.fields else None

    def _at(self, path: str, tree: Any, binding: Binding) -> Any:
        if not is_key(path):
            return value_at(tree, path, binding)
        return key_part(key_name(self.anchor, binding, depth(path)) or "", path.partition(":")[2]) or None

    def name(self, role: str, tree: Any, binding: Binding) -> str | None:
        paths = self.fields[role].split("+") if role in self.fields else ()
        return "/".join(filter(None, (values.name(self._at(one, tree, binding)) for one in paths))) or None

    def work(self, tree: Any, binding: Binding, line: int | None) -> Work:
        text = self._value("text", tree, binding)
        tokens = self._value("tokens", tree, binding[: self._depth("tokens")])
        if self.locator == "markup" and isinstance(text := self._value("markup", tree, binding), str):
            text = unmarked(text, self.fields.get("brackets", "tags"))[0]
        plain = isinstance(tokens, list) and not any(isinstance(one, list | dict) for one in tokens)
        return Work(
            line,
            self.name("document", tree, binding) or "",
            text if isinstance(text, str) and text else None,
            words_of(tokens) if plain and tokens else None,
            self.name("annotator", tree, binding),
            origin=(tree, binding),
        )

    def _marks(self, tree: Any, binding: Binding, node: Any, work: Work) -> list[Mark]:
        quote = self._value("quote", tree, binding)
        quote = " ".join(map(str, quote)) if isinstance(quote, list) else quote
        quote = quote if isinstance(quote, str) and quote.strip() else values.name(quote)
        given = self._value("label", tree, binding)
        labels = list(filter(None, map(values.name, given if isinstance(given, list) else [given])))
        if "+" in self.fields.get("label", ""):
            labels = list(filter(None, [self.name("label", tree, binding)]))
        if not labels and "label" in self.fields and self.fields.get("unlabelled") == "dropped":
            return []
        found = self._places(tree, binding, quote, work, labels)
        details, slot = self.details(node), Slot(self, work.slots[0].row, binding)
        listed = listed_labels(labels[0]) if len(labels) == 1 else labels
        if len(listed) == len(found) and all(listed):
            own = [[label] for label in listed]
        else:
            own = [labels or [mark.label] for mark in found]
        return [
            Mark(mark.kind, mark.fragments, label, mark.quote, work.line, details, None, slot)
            for mark, names in zip(found, own, strict=True)
            for label in names
        ]

    def _places(
        self, tree: Any, binding: Binding, quote: str | None, work: Work, labels: list[str]
    ) -> list[Mark]:
        value = self._value(self.locator, tree, binding)
        if self.locator == "quote" or values.is_blank(value) or value in (-1, "-1"):
            quotes = listed_quotes(quote, work.identity[1]) if quote and not values.is_blank(quote) else []
            if not quotes and self._is_meant(tree, binding):
                raise Malformed(f"it has no {self.locator}.")
            return [Mark("quote", (), label or UNTYPED, words) for words, label in quotes]
        if self.locator == "markup":
            spans = unmarked(str(value), self.fields.get("brackets", "tags"))[1]
            return [Mark("placed", ((start, end),), label or UNTYPED) for start, end, label in spans]
        if self.locator == "mask":
            if not isinstance(value := values.as_mask(value), list):
                raise Malformed("its mask should be a list.")
            return [Mark("extent", (at,), label or UNTYPED) for at, label in values.masked(value)]
        if self.locator == "start":
            return [self._from_start(as_int(value, "start"), tree, binding, quote)]
        if self.locator == "range" and (labelled := values.labelled_ranges(value)):
            return [Mark("ends", (at,), label) for at, label in labelled]
        kind: Kind = "ends" if self.locator == "range" else "extent"
        found = values.ranges(value) if self.locator == "range" else values.runs(value)
        if self._is_listed or quote or (kind == "ends" and len(labels) == 1 == len(listed_labels(labels[0]))):
            return [Mark(kind, tuple(sorted(found)), UNTYPED, quote)]
        return [Mark(kind, (fragment,), UNTYPED) for fragment in found]

    def _is_meant(self, tree: Any, binding: Binding) -> bool:
        """Whether something with no place is a span all the same. A row may have a label and no span."""
        listed = self.anchor.endswith(".*") and self.fields.get("label", "").startswith(f"{self.anchor}.")
        roles = ("end", "length", "label") if listed and self.locator != "quote" else ("end", "length")
        found = (self._value(role, tree, binding) for role in roles)
        return any(not values.is_blank(one) and one not in (-1, "-1", 0, "0", "O") for one in found)

    def _from_start(self, start: int, tree: Any, binding: Binding, quote: str | None) -> Mark:
        if "end" in self.fields:
            return Mark("ends", ((start, as_int(self._value("end", tree, binding), "end")),), UNTYPED, quote)
        if "length" in self.fields:
            length = as_int(self._value("length", tree, binding), "length")
            return Mark("extent", ((start, start + length),), UNTYPED, quote)
        return Mark("start", ((start, start + 1),), UNTYPED, quote)

    def details(self, node: Any) -> dict[str, Any] | None:
        is_span = (self.anchor or self._is_own_row) and self.locator in ("start", "range", "quote")
        if not is_span or not isinstance(node, dict):
            return None
        return _plain_fields(node, self.taken, with_id=bool(self.anchor)) or None


def _plain_fields(node: dict[str, Any], taken: Collection[str], *, with_id: bool = False) -> dict[str, Any]:
    """The fields with a value or a list of words, other than ids. A linking id is an answer."""
    found = {}
    for key, value in node.items():
        nested = isinstance(value, dict) and key in ("attributes", "properties")
        for own, one in (
            () if spelt(key) in taken or key == SHEET else value.items() if nested else [(key, value)]
        ):
            is_plain = (
                one and all(type(item) is str for item in one) if type(one) is list else values.name(one)
            )
            if is_plain and (
                with_id if own == "id" else not _is_id(own) or is_linking_id(own, compared(one))
            ):
                found[own] = one
    return found


@cache
def _is_id(name: str) -> bool:
    """Whether a field is an id, or a column without a heading, which may be one."""
    return name.isdecimal() or suggests(name, "id")


def is_on_another_sheet(tree: Any, path: str) -> bool:
    """Whether a workbook's row lacks the column that a path begins with."""
    column = path.partition(".")[0]
    return (
        isinstance(tree, dict)
        and SHEET in tree
        and not depth(column)
        and all(spelt(key) != column for key in tree)
    )


def gathered(
    extraction: Extraction, items: Iterable[Item], sift: Callable[[list[Work]], Iterable[Work]] = iter
) -> list[Work]:
    """Each person's work on each document. A whole record that comes again stays a work of its own.

    `sift` chooses the records that count.
    """
    works = list(extraction.works(items))
    if not extraction.spreads_work:
        return list(sift(works))
    found: dict[object, Work] = {}
    texts: dict[str, str | None] = {}
    for work in works:
        # A table may give a document's text in its first row only.
        if work.document:
            work.text = texts[work.document] = work.text or texts.get(work.document)
    for work in sift(works):
        if (first := found.setdefault((work.identity, work.annotator), work)) is not work:
            first.marks += work.marks
            first.faults += work.faults
            first.cells += work.cells
            first.slots += work.slots
            first.is_blank &= work.is_blank
    return list(found.values())


def _even_spaces(text: str) -> str:
    """Offsets stay as they are, so every copy's spans fit the first."""
    return text.replace("\xa0", " ").replace("\u202f", " ")
