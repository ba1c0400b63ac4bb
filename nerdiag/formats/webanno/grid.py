"""The header and rows of a WebAnno TSV file while they are being changed."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from nerdiag.corpus.span import Fragment
from nerdiag.formats.webanno.lines import respelt, sheet_separator, tab_lines
from nerdiag.formats.webanno.reader import VERSION, Table, TsvLayer

_KINDS = ("SP", "CH", "RL")
_LINE_END = re.compile(r"(\r\n|\r|\n)")

Stack = list[list[str]]
"""For each annotation on a row, its part of each of the layer's columns."""


@dataclass(eq=False)
class Row:
    """A token, or a part of its `parent`. `line` is its position in the file, or None if it is new."""

    id: str
    edges: Fragment
    line: int | None
    head: list[str]
    cells: dict[TsvLayer, list[str]] = field(default_factory=dict)
    tail: list[str] = field(default_factory=list)
    parent: "Row | None" = None
    parts: list["Row"] = field(default_factory=list)
    stacks: dict[TsvLayer, Stack] = field(default_factory=lambda: defaultdict(list))
    touched: set[TsvLayer] = field(default_factory=set)
    is_gone: bool = False

    def changed(self, layer: TsvLayer) -> Stack:
        """A stack that is about to change."""
        self.touched.add(layer)
        return self.stacks[layer]

    def written(self, layers: list[TsvLayer]) -> list[str]:
        cells = []
        for layer in layers:
            old = self.cells.get(layer, [])
            if layer in self.touched or len(old) != len(layer.entries):
                new = list(map("|".join, zip(*self.stacks[layer], strict=True))) or ["_"] * len(layer.entries)
                old = [next((cell for cell in old if cell.strip(" ") == own), own) for own in new]
            cells += old
        number = self.head[0] if self.head[0].strip() == self.id else self.id
        return [number, *self.head[1:], *cells, *self.tail]


class Grid:
    """`at_line` has the rows by their line's number."""

    def __init__(self, text: str, table: Table) -> None:
        self._text, self._lines, self._separator = table.cas.text, tab_lines(text), sheet_separator(text)
        pieces = _LINE_END.split(text)
        self._written, self._ends = pieces[::2], [*pieces[1::2], ""]
        self.layers, self._new_headings = list(table.layers), set[TsvLayer]()
        self.at_line: dict[int, Row] = {}
        tokens: dict[str, Row] = {}
        for one in table.rows:
            cells, first = self._lines[one.line - 1].split("\t"), 3 + one.word.count("\t")
            own = {layer: one.cells[layer.columns] for layer in table.layers}
            tail = cells[first + len(one.cells) :]
            row = self.at_line[one.line] = Row(
                one.id, (one.begin, one.end), one.line - 1, cells[:first], own, tail
            )
            if one.is_token:
                tokens[one.id] = row
            elif token := tokens.get(one.id.partition(".")[0]):
                row.parent = token
                token.parts.append(row)
        self.rows = list(self.at_line.values())

    def add_layer(self, kind: str, name: str, entries: list[str]) -> TsvLayer:
        layer = TsvLayer(kind, name, entries, slice(0, 0), 0)
        earlier = [at for at, one in enumerate(self.layers) if _KINDS.index(one.kind) <= _KINDS.index(kind)]
        self.layers.insert(earlier[-1] + 1 if earlier else 0, layer)
        self._new_headings.add(layer)
        return layer

    def add_feature(self, layer: TsvLayer, name: str) -> int | None:
        """The new column, or None if it takes the place of the one that a layer without features has."""
        self._new_headings.add(layer)
        if "" in layer.entries:
            layer.entries[layer.entries.index("")] = name
            return None
        at = len(layer.entries) - (layer.kind == "RL")
        layer.entries.insert(at, name)
        return at

    def part(self, token: Row, span: Fragment) -> Row:
        """The row for what a span has of a token. It is made if need be."""
        start, end = edges = max(span[0], token.edges[0]), min(span[1], token.edges[1])
        if known := [row for row in (token, *token.parts) if row.edges == edges]:
            return known[0]
        first = int(token.head[1].partition("-")[0]) + _units(self._text[token.edges[0] : start])
        word = self._text[start:end]
        name = f"{token.id}.{max((int(row.id.partition('.')[2]) for row in token.parts), default=0) + 1}"
        row = Row(name, edges, None, [name, f"{first}-{first + _units(word)}", word], {}, token.tail, token)
        token.parts.append(row)
        return row

    def drop_unused_parts(self, used: set[Row]) -> None:
        """INCEpTION numbers a token's parts as it meets them, so the others move up."""
        for token in self.rows:
            for row in token.parts:
                row.is_gone = bool(row.touched) and row not in used
            if any(row.is_gone for row in token.parts):
                for number, row in enumerate((row for row in token.parts if not row.is_gone), 1):
                    row.id = f"{token.id}.{number}"

    def text(self) -> str:
        lines = [[line] for line in self._written]
        for row in self.rows:
            assert row.line is not None
            cells = row.written(self.layers)
            if row.is_gone:
                lines[row.line] = []
            elif (row.touched or self._new_headings or row.parent) and "\t".join(cells) != self._lines[
                row.line
            ]:
                lines[row.line] = [self._spelt(cells, row.line)]
        for token in self.rows:
            last = max(row.line or 0 for row in (token, *token.parts))
            new = (row for row in token.parts if row.line is None and not row.is_gone)
            lines[last] += [self._spelt(row.written(self.layers), last) for row in new]
        at = next(at for at, line in enumerate(self._lines) if VERSION.search(line))
        for layer in self.layers:
            at = layer.line - 1 if layer.line else at
            if layer in self._new_headings:
                heading = self._spelt([f"#T_{layer.kind}={'|'.join([layer.name, *layer.entries])}"], at)
                lines[at] = [heading] if layer.line else [*lines[at], heading]
        usual = self._ends[0]
        text = "".join(
            line + (end or usual) for own, end in zip(lines, self._ends, strict=True) for line in own
        )
        return text.removesuffix(usual)

    def _spelt(self, cells: list[str], like: int) -> str:
        return respelt(cells, self._separator, self._written[like]) if self._separator else "\t".join(cells)


def _units(text: str) -> int:
    return len(text) + sum(letter > "\uffff" for letter in text)
