"""Write changes back into a WebAnno TSV 3 file."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.uima.cas import FeatureStructure
from nerdiag.formats.common.uima.cas_file import CasChanges, CasFile, Slot, slots_of
from nerdiag.formats.common.uima.layers import ENDS
from nerdiag.formats.common.uima.patching import patch_document
from nerdiag.formats.webanno.cells import escape_value, value_and_number
from nerdiag.formats.webanno.grid import Grid, Row
from nerdiag.formats.webanno.reader import VERSION, TsvLayer, read_table

_NUMBER = re.compile(r"\[\d{1,9}\]$")


def patch(edit: FileEdit) -> Patch:
    return patch_document(edit, TsvFile)


@dataclass(eq=False)
class _Mark:
    """An annotation: its rows, its part of each of its layer's columns, and its number, or 0 for none."""

    layer: TsvLayer
    parts: list[str]
    rows: list[Row] = field(default_factory=list)
    number: int = 0

    @property
    def address(self) -> tuple[str, int]:
        return self.rows[0].id, self.number

    @property
    def numbered_columns(self) -> list[int]:
        """The targets of slots have their own numbers."""
        return [at for at in range(len(self.parts)) if at - 1 not in self.layer.slots]


class TsvFile(CasFile):
    has_metadata = False

    def __init__(self, reading: Reading) -> None:
        if not VERSION.search(reading.source.head):
            raise OutputError(
                f"{reading.source.name} would have to change, but only version 3 of WebAnno TSV can be "
                "written back. --to webanno writes it anew."
            )
        table = read_table(reading)
        self.cas, self._grid = table.cas, Grid(reading.source.text, table)
        self._marks: dict[FeatureStructure, _Mark] = {}
        # Which annotation each part of a row's stacks belongs to.
        self._on: dict[tuple[Row, TsvLayer], list[_Mark]] = defaultdict(list)
        for member, layer, line, parts in table.cells:
            mark = self._marks.setdefault(member, _Mark(layer, list(parts)))
            mark.rows.append(self._grid.at_line[line])
            mark.rows[-1].stacks[layer].append(list(parts))
            self._on[mark.rows[-1], layer].append(mark)
        for mark in self._marks.values():
            if mark.layer.kind == "SP":
                mark.number = max(value_and_number(mark.parts[at])[1] for at in mark.numbered_columns)
        self._highest = max((mark.number for mark in self._marks.values()), default=0)
        self._tokens = sorted(
            (row for row in self._grid.rows if row.parent is None), key=lambda row: row.edges
        )
        self._starts, self._ends = ([row.edges[side] for row in self._tokens] for side in (0, 1))

    def _layer(self, name: str) -> TsvLayer | None:
        return next((layer for layer in self._grid.layers if layer.name == name), None)

    def layers(self) -> Collection[str]:
        return [layer.name for layer in self._grid.layers]

    def features(self, layer: str) -> Collection[str]:
        return list(own.features.values()) if (own := self._layer(layer)) else []

    def base(self, layer: str) -> str | None:
        own = self._layer(layer)
        return own.entries[-1].removeprefix("BT_") if own and own.kind == "RL" else None

    def _touched(self, edges: Fragment) -> list[Row]:
        return self._tokens[bisect_right(self._ends, edges[0]) : bisect_left(self._starts, edges[1])]

    def fitted(self, edges: Fragment) -> Fragment | None:
        rows = self._touched(edges)
        return (max(edges[0], rows[0].edges[0]), min(edges[1], rows[-1].edges[1])) if rows else None

    def text(self, changes: CasChanges) -> str:
        marks = self._marks
        before = {member: mark.address for member, mark in marks.items()}
        for member in changes.removed:
            self._put(marks.pop(member), [])
        for member, values in changes.values.items():
            if member in marks:
                self._set(marks[member], values)
        for member in changes.added:
            layer = self._layer(member.type) or self._new_layer(member)
            marks[member] = _Mark(layer, _blank_parts(layer))
            self._set(marks[member], member.values)
        spans = {member: (member.begin, member.end) for member in changes.added if not member.refs}
        for member, edges in (changes.moved | spans).items():
            self._put(marks[member], [self._grid.part(row, edges) for row in self._touched(edges)])
        for member in (*changes.moved, *spans):
            self._tell_apart(marks[member])
        self._grid.drop_unused_parts({row for (row, _), own in self._on.items() if own})
        shifted = {
            member for member, mark in marks.items() if mark.rows and mark.address != before.get(member)
        }
        for member, mark in marks.items():
            if mark.layer.kind == "RL":
                self._join(member, shifted)
            elif member in changes.slots or any(target in shifted for *_, (_, target) in slots_of(member)):
                self._fill(member, changes)
        return self._grid.text()

    def _new_layer(self, member: FeatureStructure) -> TsvLayer:
        """An export leaves out the layers that its document does not use."""
        if tail := member.ref(ENDS[1]):
            return self._grid.add_layer("RL", member.type, [*sorted(member.values), f"BT_{tail.type}"])
        return self._grid.add_layer("SP", member.type, sorted(member.values) or [""])

    def _show(self, mark: _Mark, columns: Collection[int]) -> None:
        for row in mark.rows:
            parts = row.changed(mark.layer)[self._on[row, mark.layer].index(mark)]
            for at in columns:
                parts[at] = mark.parts[at]

    def _put(self, mark: _Mark, rows: list[Row]) -> None:
        for row in set(mark.rows) - set(rows):
            own = self._on[row, mark.layer]
            del row.changed(mark.layer)[own.index(mark)]
            own.remove(mark)
        for row in set(rows) - set(mark.rows):
            row.changed(mark.layer).append(list(mark.parts))
            self._on[row, mark.layer].append(mark)
        mark.rows = rows

    def _set(self, mark: _Mark, values: dict[str, Any]) -> None:
        for name, value in values.items():
            if name not in mark.layer.entries and value is not None:
                self._add_feature(mark.layer, name)
            if name in mark.layer.entries:
                at = mark.layer.entries.index(name)
                number = _NUMBER.search(mark.parts[at])
                spelt = str(value).lower() if isinstance(value, bool) else escape_value(str(value))
                mark.parts[at] = ("*" if value is None else spelt) + (number[0] if number else "")
                self._show(mark, [at])

    def _add_feature(self, layer: TsvLayer, name: str) -> None:
        if (at := self._grid.add_feature(layer, name)) is None:
            return
        for mark in (one for one in self._marks.values() if one.layer is layer):
            unset = f"*[{mark.number}]" if mark.number else "*"
            stacked = (row.changed(layer)[self._on[row, layer].index(mark)] for row in mark.rows)
            for parts in (mark.parts, *stacked):
                parts.insert(at, unset)

    def _tell_apart(self, mark: _Mark) -> None:
        """A span needs a number once it has several rows or shares one."""
        stacks = (self._on[row, mark.layer] for row in mark.rows)
        needy = [mark] * (len(mark.rows) > 1) + [one for own in stacks if len(own) > 1 for one in own]
        for one in needy if mark.layer.kind == "SP" else ():
            if not one.number:
                self._highest = one.number = self._highest + 1
                for at in one.numbered_columns:
                    one.parts[at] += f"[{one.number}]"
                self._show(one, one.numbered_columns)

    def _join(self, relation: FeatureStructure, shifted: set[FeatureStructure]) -> None:
        """A relation stands on the first row of its dependent."""
        ends, mark = [end for name in ENDS if (end := relation.ref(name))], self._marks[relation]
        if len(ends) == 2 and (not mark.rows or not shifted.isdisjoint(ends)):
            head, tail = (self._marks[end] for end in ends)
            numbers = f"[{head.number}_{tail.number}]" if head.number or tail.number else ""
            mark.parts[-1] = head.rows[0].id + numbers
            self._put(mark, tail.rows[:1])
            self._show(mark, [-1])

    def _fill(self, host: FeatureStructure, changes: CasChanges) -> None:
        mark, had = self._marks[host], slots_of(host)
        wanted = changes.slots.get(host, [said for *_, said in had])
        columns = {mark.layer.slot_feature(at): at for at in mark.layer.slots}
        filled: dict[int, list[Slot]] = {at: [] for at in columns.values()}
        for feature, slot, said in had:
            filled[columns[feature]] += [(slot.values["role"] or "", said[1])] * (said in wanted)
        for role, target in (one for one in dict.fromkeys(wanted) if one not in [said for *_, said in had]):
            fitting = list(self._slot_columns(mark.layer, target))
            changes.lost["slots"] += not fitting
            if fitting:
                at = columns[role] if columns.get(role) in fitting else fitting[0]
                filled[at].append(("" if columns.get(role) == at else role, target))
        for at, slots in filled.items():
            roles = ";".join(escape_value(role) or "*" for role, _ in slots) or "_"
            mark.parts[at] = roles + (f"[{mark.number}]" if mark.number else "")
            mark.parts[at + 1] = ";".join(self._slot_address(mark.layer, at, end) for _, end in slots) or "*"
            self._show(mark, [at, at + 1])

    def _slot_columns(self, layer: TsvLayer, target: FeatureStructure) -> Iterator[int]:
        kinds = {at: self._layer(layer.entries[at + 1]) for at in layer.slots}
        return (at for at, kind in kinds.items() if kind in (None, self._marks[target].layer))

    def _slot_address(self, layer: TsvLayer, at: int, target: FeatureStructure) -> str:
        """A slot that takes any layer gives the position of the target's in the header."""
        mark, spans = self._marks[target], [one for one in self._grid.layers if one.kind == "SP"]
        position = "" if self._layer(layer.entries[at + 1]) else f"-{spans.index(mark.layer) + 1}"
        return mark.rows[0].id + position + (f"[{mark.number}]" if mark.number else "")


def _blank_parts(layer: TsvLayer) -> list[str]:
    return ["_" if at in layer.slots else "*" for at in range(len(layer.entries))]
