"""Read WebAnno TSV 3: span, chain and relation layers, as UIMA annotations."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest

from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.uima.cas import SENTENCE, TOKEN, Cas, FeatureStructure
from nerdiag.formats.common.uima.records import read_documents
from nerdiag.formats.webanno.cells import split_cell, unescape, unescape_java, value_and_number
from nerdiag.formats.webanno.lines import tab_lines
from nerdiag.formats.webanno.old_versions import is_old_version, parse_old_version
from nerdiag.formats.webanno.regular_rows import regular_rows
from nerdiag.formats.webanno.rows import TsvRow, read_sentences, rebuild

VERSION = re.compile(r"#FORMAT=WebAnno TSV (\d+)(?:\.(\d{1,3}))?")
_LAYER = re.compile(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)")
_CHAIN_PLACE = re.compile(r"(.*)->(\d{1,9})-(\d{1,9})")
_ADDRESS = re.compile(r"(\d+-\d+(?:\.\d+)?)(?:-(\d{1,4}))?(?:\[(\d{1,9})(?:_(\d{1,9}))?\])?")

Parts = tuple[str, ...]
"""An annotation's part of each of its layer's columns."""


@dataclass(frozen=True, eq=False)
class TsvLayer:
    """A line of the header. `columns` are its own among the cells after the token."""

    kind: str
    name: str
    entries: list[str]
    columns: slice
    line: int

    def stacked(self, row: TsvRow) -> Sequence[Parts]:
        """For each of the row's annotations, its part of each column."""
        return _stacked(*row.cells[self.columns])

    @property
    def slots(self) -> list[int]:
        """The columns of roles. The one after each holds the targets."""
        return [at for at, entry in enumerate(self.entries[:-1]) if entry.startswith("ROLE_")]

    def slot_feature(self, at: int) -> str:
        return self.entries[at].rpartition(":")[2].partition("_")[0]

    @property
    def features(self) -> dict[int, str]:
        slots = self.slots
        return {
            at: entry
            for at, entry in enumerate(self.entries)
            if entry and at not in slots and at - 1 not in slots and not entry.startswith("BT_")
        }


# Most rows repeat a few cells.
@lru_cache(maxsize=4096)
def _stacked(*written: str) -> Sequence[Parts]:
    cells = [cell.strip(" ") for cell in written]
    if all(cell in ("_", "") for cell in cells):
        return ()
    return tuple(zip_longest(*(split_cell(cell, "|") for cell in cells), fillvalue="*"))


@lru_cache(maxsize=4096)
def _values_and_number(parts: Parts, slots: tuple[int, ...]) -> tuple[Sequence[str | None], int]:
    values, numbers = zip(*map(value_and_number, parts), strict=True)
    return values, next((n for at, n in enumerate(numbers) if n and at - 1 not in slots), 0)


Cell = tuple[FeatureStructure, TsvLayer, int, Parts]
"""An annotation on one of its lines."""


@dataclass(frozen=True)
class Table:
    """A file of version 3, and where its annotations stand in it."""

    cas: Cas
    layers: list[TsvLayer]
    rows: list[TsvRow]
    cells: list[Cell]


def read(reading: Reading) -> Iterator[Record]:
    return read_documents(reading, parse)


def parse(reading: Reading) -> Iterator[Cas]:
    lines = tab_lines(reading.source.text)
    if not VERSION.search(reading.source.head) and is_old_version(reading.source.head):
        yield parse_old_version(reading, lines)
        return
    layers, width, unescape_text = _header(reading, lines)
    if (rows := regular_rows("\n".join(lines), width, unescape_text)) is None:
        yield read_table(reading).cas
        return
    annotations = [FeatureStructure(SENTENCE, *edges) for edges in rows.sentences.tolist()]
    annotations += _Annotations(reading, layers, rows.marked).all()
    yield Cas(rows.text, annotations, "codepoints", _features(layers), tokens=rows.tokens.ravel())


def _header(reading: Reading, lines: list[str]) -> tuple[list[TsvLayer], int, Callable[[str], str]]:
    """The layers, the number of their columns, and what undoes this version's escapes in the text."""
    version = VERSION.search(reading.source.head)
    if version is None or version[1] != "3":
        message = "It lacks the first line of WebAnno TSV, such as #FORMAT=WebAnno TSV 3.3. Export it again."
        raise reading.error("webanno-version", message, 1)
    layers = _layers(lines)
    java = int(version[2] or 0) < 2
    return layers, layers[-1].columns.stop if layers else 0, unescape_java if java else unescape


def _features(layers: list[TsvLayer]) -> dict[str, list[str]]:
    return {layer.name: list(layer.features.values()) for layer in layers}


def read_table(reading: Reading) -> Table:
    lines = tab_lines(reading.source.text)
    layers, width, unescape_text = _header(reading, lines)
    sentences = list(read_sentences(reading, lines, width, unescape_text))
    if not sentences:
        message = "It has no rows such as 1-1<TAB>0-3<TAB>word. Export it again as WebAnno TSV 3."
        raise reading.error("no-rows", message)
    text = rebuild(reading, sentences)
    rows = [row for sentence in sentences for row in sentence.rows]
    found = _Annotations(reading, layers, rows)
    annotations = [
        *(FeatureStructure(SENTENCE, sentence.begin, sentence.end) for sentence in sentences),
        *(FeatureStructure(TOKEN, row.begin, row.end) for row in rows if row.is_token),
        *found.all(),
    ]
    return Table(Cas(text, annotations, "codepoints", _features(layers)), layers, rows, found.cells)


def _layers(lines: list[str]) -> list[TsvLayer]:
    layers: list[TsvLayer] = []
    for number, line in enumerate(lines, 1):
        if "#T_" in line and (found := _LAYER.match(line.strip())):
            entries, first = found[3].split("|"), layers[-1].columns.stop if layers else 0
            layers.append(TsvLayer(found[1], found[2], entries, slice(first, first + len(entries)), number))
    return layers


class _Annotations:
    def __init__(self, reading: Reading, layers: list[TsvLayer], rows: list[TsvRow]) -> None:
        self.reading = reading
        self.rows = [row for row in rows if row.cells.count("_") < len(row.cells)]
        self.layers = {kind: [layer for layer in layers if layer.kind == kind] for kind in ("SP", "CH", "RL")}
        self.on_row: dict[tuple[str, str], dict[int, FeatureStructure]] = defaultdict(dict)
        self.hosts: list[tuple[TsvLayer, FeatureStructure, Parts]] = []
        self.cells: list[Cell] = []

    def all(self) -> list[FeatureStructure]:
        found = [span for layer in self.layers["SP"] for span in self._spans(layer)]
        for layer, host, parts in self.hosts:
            self._fill_slots(layer, host, parts)
        found += [link for layer in self.layers["CH"] for link in self._chains(layer)]
        return found + [relation for layer in self.layers["RL"] for relation in self._relations(layer)]

    def _spans(self, layer: TsvLayer) -> Iterator[FeatureStructure]:
        numbered: dict[int, FeatureStructure] = {}
        features, slots = layer.features, tuple(layer.slots)
        for row in self.rows:
            for parts in layer.stacked(row):
                read, number = _values_and_number(parts, slots)
                span = numbered.get(number)
                if span is None:
                    values = {name: read[at] for at, name in features.items() if read[at] is not None}
                    span = FeatureStructure(layer.name, row.begin, row.end, values, line=row.line)
                    if number:
                        numbered[number] = span
                    if slots:
                        self.hosts.append((layer, span, parts))
                    yield span
                span.begin, span.end = min(span.begin, row.begin), max(span.end, row.end)
                self.on_row[layer.name, row.id].setdefault(number, span)
                self.cells.append((span, layer, row.line, parts))

    def _find(self, layer: str, row: str, number: str | None) -> FeatureStructure | None:
        """The span that an address names. Without a number, it is the only one on its row."""
        spans = self.on_row.get((layer, row), {})
        if int(number or 0) == 0 and len(spans) == 1:
            return next(iter(spans.values()))
        return spans.get(int(number or 0))

    def _fill_slots(self, layer: TsvLayer, host: FeatureStructure, parts: Parts) -> None:
        names = [other.name for other in self.layers["SP"]]
        for at in layer.slots:
            feature = layer.slot_feature(at)
            for role, written in zip(split_cell(parts[at], ";"), parts[at + 1].split(";"), strict=False):
                if address := _ADDRESS.fullmatch(written):
                    # A slot that takes any layer gives the position of the target's in the header.
                    among = [layer.entries[at + 1], *names[int(address[2] or 1) - 1 :]]
                    among = among[:1] if among[0] in names else among
                    target = next(filter(None, (self._find(n, address[1], address[3]) for n in among)), None)
                    if target is None:
                        message = f"A slot refers to a span at {address[1]}, which is not there."
                        self.reading.skip("dangling-relation", message, host.line)
                        continue
                    slot = FeatureStructure(
                        "Slot", values={"role": value_and_number(role)[0]}, refs={"target": [target]}
                    )
                    host.refs.setdefault(feature, []).append(slot)

    def _chains(self, layer: TsvLayer) -> list[FeatureStructure]:
        links: dict[tuple[int, int], FeatureStructure] = {}
        for row in self.rows:
            for parts in layer.stacked(row):
                place = next(filter(None, map(_CHAIN_PLACE.fullmatch, parts)), None)
                if place is None:
                    self.reading.skip("bad-row", "This chain link lacks its place, such as ->1-2.", row.line)
                    continue
                kind = next((value_and_number(part)[0] for part in parts if part != place[0]), None)
                values = {"referenceType": kind, "referenceRelation": value_and_number(place[1])[0]}
                values = {name: value for name, value in values.items() if value}
                fresh = FeatureStructure(layer.name, row.begin, row.end, values, {"next": []}, row.line)
                link = links.setdefault((int(place[2]), int(place[3])), fresh)
                link.end = max(link.end, row.end)
                self.cells.append((link, layer, row.line, parts))
        for before, after in pairwise(sorted(links)):
            if before[0] == after[0]:
                links[before].refs["next"].append(links[after])
        return list(links.values())

    def _relations(self, layer: TsvLayer) -> Iterator[FeatureStructure]:
        base, features = layer.entries[-1].removeprefix("BT_"), layer.features
        for row in self.rows:
            for parts in layer.stacked(row):
                read = {name: value_and_number(parts[at])[0] for at, name in features.items()}
                address = _ADDRESS.fullmatch(parts[-1])
                head = address and self._find(base, address[1], address[3])
                tail = address and self._find(base, row.id, address[4])
                relation = FeatureStructure(
                    layer.name,
                    values={name: value for name, value in read.items() if value is not None},
                    refs={"Governor": [head] if head else [], "Dependent": [tail] if tail else []},
                    line=row.line,
                )
                self.cells.append((relation, layer, row.line, parts))
                yield relation
