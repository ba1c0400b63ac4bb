"""Changing the lines of one document until they hold the work that is wanted."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from nerdiag.corpus.attributes import KB_ID, NOTE
from nerdiag.corpus.span import Fragment, Link, Span
from nerdiag.corpus.stand_ins import known_words
from nerdiag.formats.brat.lines import Line, Lines
from nerdiag.formats.brat.reader import EQUIVALENCE, NORMALISATIONS, Standoff, parse, standoff_files
from nerdiag.formats.brat.spelling import Spelling, is_equivalence, spelt_offsets
from nerdiag.formats.common.edits import FileEdit
from nerdiag.formats.common.heirs import changed_values, link_heirs, span_heirs
from nerdiag.formats.common.offsets.units import PLAIN, OffsetMap
from nerdiag.formats.common.role_orders import ARGUMENT_ROLES, roles_of
from nerdiag.formats.common.source import Source

_OFFSETS = r"-?\d+[^\S\t]+-?\d+(?:[^\S\t]*;[^\S\t]*-?\d+[^\S\t]+-?\d+)*"
_SPACED = re.compile(rf"(\S+)(\s+)({_OFFSETS})( +)([^\t]*)")
_TABBED = re.compile(rf"(\S[^\t]*?)(\s+)({_OFFSETS})([^\S\t]*(?:\t|$))(.*)", re.DOTALL)
_ALL_TABS = re.compile(r"([^\t]+)(\t)(\d+\t\d+)(\t|$)(.*)", re.DOTALL)
_KIND_OF = {NOTE: "#", KB_ID: "N", NORMALISATIONS: "N"}


@dataclass(eq=False)
class _Tie:
    """A wanted link and its line. `old` and `ends`, its (role, id) pairs, are what the line had."""

    link: Link
    line: Line | None = None
    old: Link | None = None
    ends: tuple[tuple[str, str], ...] = ()


class StandoffEdit:
    """`names` are what the files' names stand for."""

    def __init__(self, edit: FileEdit, names: Mapping[str, str], spelling: Spelling) -> None:
        (record,) = edit.records
        (self._entry,), self._text = record.entries, record.document.text
        self._wanted = edit.entries[0].wanted if edit.entries else None
        self._misplaced = edit.entries[0].misplaced if edit.entries else frozenset()
        self._renamed, self._spelling, self._name = edit.renamed, spelling, spelling.name
        self._offsets = OffsetMap(self._text, self._entry.convention or PLAIN)
        files = standoff_files(edit.reading.source)
        self._lines, self._standoff = Lines(files), Standoff()
        self._span_lines: list[Line] = []
        self._link_lines: list[Line] = []
        for file, own in zip(files, self._lines.files, strict=True):
            parse(replace(edit.reading, source=file, notices=[]), part := Standoff())
            self._span_lines += [own[(raw.line or 0) - 1] for raw in part.raws]
            for number, more in part.wrapped.items():
                own[number - 1].take_in(own[number : number + more])
            for link in part.links:
                self._standoff.links.append(replace(link, line=len(self._link_lines)))
                self._link_lines.append(own[link.line - 1])
        self._standoff.restore(names)
        self._triggers = {one.id: one.arguments[0][1] for one in self._standoff.links if one.kind == "E"}
        # The line that each id names, and the span that it or its trigger has been read as.
        self._line_of: dict[str, Line] = {}
        self._given: dict[str, Span] = {}
        for line, span in zip(self._span_lines, self._entry.placed, strict=True):
            if span and self._line_of.setdefault(line.id, line) is line:
                self._given[line.id] = span
        self._given |= {e: self._given[t] for e, t in self._triggers.items() if t in self._given}
        self._holders: dict[Span, list[Line]] = defaultdict(list)
        self._gone: set[str] = set()

    def texts(self) -> dict[Source, str | None]:
        triggers = set(self._triggers.values())
        own = []
        for line, raw, span in zip(self._span_lines, self._entry.raws, self._entry.placed, strict=True):
            if line.id in triggers:
                continue
            if span:
                own.append(line)
            elif raw.span.label in self._renamed:
                self._redraw(line, raw.span, replace(raw.span, label=self._renamed[raw.span.label]))
        if self._wanted:
            given, wanted = self._entry.annotation, self._wanted
            heirs = self._spans(own)
            self._links(*link_heirs(given.links, wanted.links, lambda span: heirs.get(span) or span))
            self._spelling.lost["document-labels"] += len(wanted.document_labels or ())
        return self._lines.texts()

    def _spans(self, lines: list[Line]) -> dict[Span, Span | None]:
        assert self._wanted
        given = self._entry.annotation.spans
        heirs, added = span_heirs(given, self._wanted.spans, self._renamed)
        for line, old, new in zip(lines, given, heirs, strict=True):
            if new and self._redraw(line, old, new):
                self._holders[new].append(line)
                self._revalue(line, new, old.attributes, new.attributes)
                if new.label != old.label:
                    self._spelling.types.entities.add(self._name(new.label))
            else:
                self._remove(line)
        taken = {id(span) for span in (*heirs, *added)}
        repeats = [span for span in self._wanted.spans if span.id is None and id(span) not in taken]
        for span in (*added, *repeats):
            if fresh := self._add(span, file=0):
                self._spelling.types.entities.add(self._name(span.label))
                self._holders[span].append(fresh)
        return dict(zip(given, heirs, strict=True))

    def _remove(self, line: Line) -> None:
        line.is_gone = True
        if self._line_of.get(line.id, line) is line:
            self._gone.add(line.id)

    def _id(self, line: Line) -> str:
        """Of two spans with one id, the second needs its own once anything refers to it."""
        if self._line_of.get(line.id, line) is not line:
            line.id = self._lines.fresh_id("T")
        return line.id

    def _place(self, pieces: tuple[Fragment, ...]) -> tuple[str, str]:
        return spelt_offsets(self._offsets.offsets(pieces)), known_words(self._text, pieces) or ""

    def _redraw(self, line: Line, old: Span, new: Span) -> bool:
        """False if brat cannot hold the new span."""
        if new == old and old not in self._misplaced:
            return True
        found = ("\t" not in line.body and _SPACED.fullmatch(line.body)) or _TABBED.fullmatch(line.body)
        found = found or _ALL_TABS.fullmatch(line.body)
        assert found
        label, gap, offsets, tab, words = found.groups()
        if new.fragments != old.fragments or old in self._misplaced:
            if not (pieces := self._spelling.pieces(new, self._text)):
                return False
            offsets, quote = self._place(pieces)
            if found.re is _ALL_TABS and len(pieces) == 1:
                offsets = offsets.replace(" ", "\t")
            words = words and quote
        line.body = f"{label if new.label == old.label else self._name(new.label)}{gap}{offsets}{tab}{words}"
        return True

    def _add(self, span: Span, file: int) -> Line | None:
        if not (pieces := self._spelling.pieces(span, self._text)):
            return None
        line = self._lines.add("T", "{} {}\t{}".format(self._name(span.label), *self._place(pieces)), file)
        self._revalue(line, span, None, span.attributes)
        return line

    def _revalue(
        self, line: Line, owner: Span | Link, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
    ) -> None:
        """A value that changes keeps its line."""
        changes = changed_values(old, new)
        if changes.keys() & {KB_ID, NORMALISATIONS}:
            changes.pop(NORMALISATIONS, None)
            changes[KB_ID] = (new or {}).get(KB_ID)
        for name, value in changes.items():
            target, kind, values = self._id(line), _KIND_OF.get(name, "A"), {name: value}
            if name == KB_ID and value and NORMALISATIONS in (new or {}):
                values[NORMALISATIONS] = (new or {})[NORMALISATIONS]
            bodies = [body for _, body in self._spelling.attribute_lines(target, owner, values)]
            spare = []
            for one in self._lines.about(target):
                if one.id[0] in "AM" and one.words[0] == self._name(name):
                    one.is_gone = kind != "A"
                elif one.id[0] != kind or kind == "A":
                    continue
                if one.body in bodies and kind != "#":
                    bodies.remove(one.body)
                elif not one.is_gone:
                    spare.append(one)
            for one, body in zip(spare, bodies, strict=False):
                one.body = body
            for one in spare[len(bodies) :]:
                self._remove(one)
            for body in bodies[len(spare) :]:
                self._lines.add(kind, body, line.file)

    def _links(self, heirs: list[Link | None], added: list[Link]) -> None:
        raws = self._standoff.pairwise_links(self._given)
        read = [raw for raw in raws if all(name in self._given for _, name in raw.arguments)]
        ties = []
        for raw, old, new in zip(read, self._entry.annotation.links, heirs, strict=True):
            if new and (raw.kind == "*") == is_equivalence(new):
                ties.append(_Tie(new, self._link_lines[raw.line], old, tuple(raw.arguments)))
            elif new:
                added.append(new)
        ties = self._writable([*ties, *map(_Tie, added)])
        events = [tie for tie in ties if tie.link.kind == "event"]
        self._trigger_events(events)
        for tie in events:
            self._event(tie)
        for tie in ties:
            if tie.link.kind != "event" and not is_equivalence(tie.link):
                self._relation(tie)
        self._equivalences([tie for tie in ties if is_equivalence(tie.link) and tie.link.is_pair])
        kept = {tie.line for tie in ties if tie.line}
        for line in {self._link_lines[raw.line] for raw in read} - kept:
            self._remove(line)
        self._lines.remove_references(self._gone, kept)
        self._remove_triggers()

    def _writable(self, ties: list[_Tie]) -> list[_Tie]:
        """An event that goes takes along the links to it."""
        shaped = [t for t in ties if t.link.is_pair or (t.link.kind == "event" and t.link.span("trigger"))]
        kept, size = shaped, -1
        while size != len(kept):
            triggers = (tie.link.span("trigger") for tie in kept)
            there = {
                *self._holders,
                *(span for span in triggers if span and span.text_in(self._text).strip()),
            }
            size, kept = len(kept), [t for t in kept if all(end.span in there for end in t.link.arguments)]
        self._spelling.lost.update(
            {"tuples": len(ties) - len(shaped), "loose-links": len(shaped) - len(kept)}
        )
        return kept

    def _trigger_events(self, events: list[_Tie]) -> None:
        """Give each event a line with its trigger. One that several events share changes with all or none."""
        typed = {tie: self._typed_trigger(tie) for tie in events}
        # Those that keep their trigger go first, so that it is not redrawn under them.
        order = sorted(events, key=lambda tie: not tie.old or typed[tie] != tie.old.span("trigger"))
        drawn: dict[str, Span] = {}
        for tie in order:
            trigger, name = typed[tie], tie.ends[0][1] if tie.ends else ""
            if name and name not in drawn:
                old, line = tie.old and tie.old.span("trigger"), self._line_of[name]
                assert old
                self._redraw(line, old, drawn.setdefault(name, trigger))
                self._revalue(line, trigger, old.attributes, trigger.attributes)
            if drawn.get(name) != trigger:
                name = next((own for own, span in drawn.items() if span == trigger), "")
            if not name and (fresh := self._add(trigger, file=-1)):
                drawn[name := fresh.id] = trigger
            tie.line = tie.line or self._lines.add("E", "")
            tie.ends = (("trigger", name), *tie.ends[1:])
            self._holders[tie.link.span("trigger") or trigger].append(tie.line)
            if name in self._line_of:
                self._holders[tie.link.span("trigger") or trigger].append(self._line_of[name])

    def _typed_trigger(self, tie: _Tie) -> Span:
        """brat wants an event's type on its trigger. A file that has another there may keep it."""
        trigger, old = tie.link.span("trigger"), tie.old
        assert trigger
        if old and old.label == tie.link.label != old.arguments[0].span.label:
            return trigger
        self._spelling.lost["trigger-labels"] += trigger.label != tie.link.label
        return replace(trigger, label=tie.link.label)

    def _remove_triggers(self) -> None:
        """One that no event has any longer would read as an entity."""
        events = (
            line for own in self._lines.files for line in own if line.id[:1] == "E" and not line.is_gone
        )
        used = {name for line in events for name in line.references[:1]}
        unused = {name for name in self._triggers.values() if name not in used and name[0] == "T"}
        for line in self._span_lines:
            line.is_gone |= line.id in unused
        self._lines.remove_references(unused, ())

    def _end(self, span: Span, tie: _Tie, role: str = "") -> str:
        """The id that the link had for this span, if it is still one of the span's."""
        own, had = self._holders[span], [name for old, name in tie.ends if role in ("", old)]
        kept = (line for line in own if line.id in had and self._line_of.get(line.id, line) is line)
        return self._id(next(kept, own[0]))

    def _event(self, tie: _Tie) -> None:
        link, (trigger, *had) = tie.link, tie.ends
        assert tie.line
        ends = [(e.role, self._end(e.span, tie, e.role)) for e in link.arguments if e.role != "trigger"]
        ends.sort(key=lambda end: had.index(end) if end in had else len(had))
        is_same_type = tie.old and tie.old.label == link.label
        if not (is_same_type and set(ends) == set(had) and tie.line.references[0] == trigger[1]):
            words = [f"{self._name(role)}:{name}" for role, name in [(link.label, trigger[1]), *ends]]
            _reword(tie.line, words)
            self._spelling.types.events[self._name(link.label)].update(self._name(role) for role, _ in ends)
        self._revalue_link(tie)

    def _relation(self, tie: _Tie) -> None:
        link, had = tie.link, list(tie.ends)
        roles = roles_of(link) or ("Arg1", "Arg2")
        ends = [
            (role, self._end(end.span, tie, role)) for role, end in zip(roles, link.arguments, strict=True)
        ]
        tie.line = tie.line or self._lines.add("R", "")
        if not (tie.old and tie.old.label == link.label and set(ends) == set(had)):
            self._spelling.types.relations.add((self._name(link.label), *map(self._name, roles)))  # type: ignore[arg-type]
            ends = ends[::-1] if [role for role, _ in had] == [roles[1], roles[0]] else ends
            _reword(
                tie.line, [self._name(link.label), *(f"{self._name(role)}:{name}" for role, name in ends)]
            )
        self._revalue_link(tie)

    def _revalue_link(self, tie: _Tie) -> None:
        assert tie.line
        old, new = (
            {
                k: v
                for k, v in ((link and link.attributes) or {}).items()
                if k not in (ARGUMENT_ROLES, EQUIVALENCE)
            }
            for link in (tie.old, tie.link)
        )
        self._revalue(tie.line, tie.link, old, new)

    def _equivalences(self, ties: list[_Tie]) -> None:
        """The pairs of a line stay on it while they have one label and one head."""
        groups: dict[tuple[Line | None, str, str], list[tuple[_Tie, str]]] = defaultdict(list)
        for tie in ties:
            head, tail = (end.span for end in tie.link.arguments)
            self._spelling.lost["equivalences"] += tail < head
            groups[tie.line, tie.link.label, self._end(head, tie)].append((tie, self._end(tail, tie)))
        used = set()
        for (line, label, first), own in groups.items():
            members, old = [first, *(name for _, name in own)], own[0][0].old
            if not old or old.label != label:
                self._spelling.types.equivalences.add(self._name(label))
            if line is None or line in used:
                self._lines.add("*", " ".join([self._name(label), *members]))
                continue
            used.add(line)
            had = line.references
            kept = [name for name in had if name in members or name not in self._given]
            words = [self._name(label), *kept, *(name for name in members if name not in had)]
            if words[1:] != had or (old and old.label != label):
                _reword(line, words)


def _reword(line: Line, words: list[str]) -> None:
    """Whatever follows the words stays, such as the tab that brat puts after a relation."""
    head = line.body.partition("\t")[0].rstrip()
    line.body = " ".join(words) + line.body[len(head) :]
