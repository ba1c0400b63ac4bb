"""Read a `.ann` file, or `.a1` and `.a2`, over its text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.corpus.attributes import KB_ID, KB_RECORD, NO_DATABASE
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Argument, Kind, Link, Rejected, Span
from nerdiag.formats.brat.configuration import configuration_of
from nerdiag.formats.common.contract import Entry, Reading, Record
from nerdiag.formats.common.linking import linking_of, one_or_several
from nerdiag.formats.common.offsets import RawSpan, place_all
from nerdiag.formats.common.offsets.placement import usual_convention
from nerdiag.formats.common.rejections import piece, rejected_spans, unreadable
from nerdiag.formats.common.role_orders import ARGUMENT_ROLES
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.standoff import in_role_order
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.texts import document_for, find_text

NORMALISATIONS, EQUIVALENCE = KB_RECORD, "equivalence"
"""The attributes that keep what only brat has."""

LINE = re.compile(r"([TREAMN#][^\s]*|\*)[\t ]+(\S.*)")
_RANGE = r"-?\d{1,12} +-?\d{1,12}"
_TEXT_BOUND = re.compile(rf"(\S[^\t]{{0,200}}?)[ \t]+({_RANGE}(?: *; *{_RANGE})*) *(?:\t(.*))?")
_SPACED_TEXT_BOUND = re.compile(rf"(\S+)[ \t]+({_RANGE}(?: *; *{_RANGE})*) +(.*)")
_TABBED_TEXT_BOUND = re.compile(r"([^\t]{1,200})\t(\d{1,12}\t\d{1,12})(?:\t(.*))?")
# Nearly every line has this shape, which needs no further look.
_USUAL_LINE = re.compile(r"(T\d+)\t(\S{1,200}) (\d{1,12}) (\d{1,12})\t([^\r]+)\r?")
_USUAL_LINES = re.compile(
    r"^(T[0-9]+)\t([!-~]{1,200}) ([0-9]{1,12}) ([0-9]{1,12})\t([^\r\n]+)\r?$", re.MULTILINE
)
_ODD_SPACE = re.compile(r"[^\S\r]")
_KINDS: dict[str, Kind] = {"T": "entity", "R": "relation", "E": "event"}
_SHAPES = {
    "T": "T1<TAB>LABEL START END<TAB>words",
    "R": "R1<TAB>LABEL Arg1:T1 Arg2:T2",
    "E": "E1<TAB>LABEL:T1 Role:T2",
    "A": "A1<TAB>Name T1 Value",
    "M": "M1<TAB>Name E1",
    "N": "N1<TAB>Reference T1 Database:Key<TAB>name",
    "#": "#1<TAB>AnnotatorNotes T1<TAB>note",
    "*": "*<TAB>LABEL T1 T2",
}


@dataclass(frozen=True, slots=True)
class LinkLine:
    kind: str
    id: str
    label: str
    arguments: list[tuple[str, str]]
    line: int


@dataclass
class Standoff:
    """A document's lines, which may refer forward, before their references are followed."""

    raws: list[RawSpan] = field(default_factory=list)
    links: list[LinkLine] = field(default_factory=list)
    attributes: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    mentioned_at: dict[str, int] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    # For the line of a span, how many more its quote takes.
    wrapped: dict[int, int] = field(default_factory=dict)

    def add(self, name: str, body: str, line: int) -> bool:
        """False if the line does not have its kind's shape."""
        if name[0] == "T":
            return self._add_span(name, body, line)
        head, _, tail = body.partition("\t")
        words = head.split()
        if name[0] in "RE*":
            return bool(words) and self._add_link(name, words, line)
        if len(words) < (3 if name[0] == "N" else 2):
            return False
        self.mentioned_at.setdefault(words[1], line)
        attributes = self.attributes[words[1]]
        if name[0] == "#":
            attributes["note"] = f"{attributes['note']}\n{tail}" if "note" in attributes else tail
        elif name[0] == "N":
            if not isinstance(attributes.get(NORMALISATIONS), list):
                attributes[NORMALISATIONS] = []
            attributes[NORMALISATIONS].append({"type": words[0], "id": " ".join(words[2:]), "name": tail})
            _add_value(attributes, KB_ID, " ".join(words[2:]).removeprefix(NO_DATABASE))
        else:
            _add_value(attributes, words[0], " ".join(words[2:]) or True)
        return True

    def restore(self, names: Mapping[str, str]) -> None:
        """Put in the names that others stand for."""

        def name(stored: str) -> str:
            return names.get(stored, stored)

        self.raws = [replace(raw, span=replace(raw.span, label=name(raw.span.label))) for raw in self.raws]
        self.links = [
            replace(one, label=name(one.label), arguments=[(name(role), end) for role, end in one.arguments])
            for one in self.links
        ]
        for target, own in self.attributes.items():
            self.attributes[target] = {name(key): value for key, value in own.items()}

    def pairwise_links(self, targets: Mapping[str, Span]) -> Iterator[LinkLine]:
        """The links with each equivalence as pairs, whose members go in the order of the text."""
        for link in self.links:
            if link.kind != "*":
                yield link
                continue
            names = (name for _, name in link.arguments)
            first, *others = sorted(names, key=lambda name: (name not in targets, targets.get(name)))
            yield from (replace(link, arguments=[("Arg1", first), ("Arg2", other)]) for other in others)

    def _add_span(self, name: str, body: str, line: int) -> bool:
        spaced = None if "\t" in body else _SPACED_TEXT_BOUND.fullmatch(body)
        found = spaced or _TEXT_BOUND.fullmatch(body) or _TABBED_TEXT_BOUND.fullmatch(body)
        if found:
            edges = [int(number) for number in found[2].replace(";", " ").split()]
            fragments = tuple(zip(edges[::2], edges[1::2], strict=True))
            self.raws.append(RawSpan(Span(fragments, found[1], name), found[3] or None, line))
        return bool(found)

    def _add_link(self, name: str, words: list[str], line: int) -> bool:
        if name == "*":
            if len(words) > 2:
                self.links.append(LinkLine("*", "", words[0], [("", member) for member in words[1:]], line))
            return len(words) > 2
        roles = [word.rpartition(":")[::2] for word in (words if name[0] == "E" else words[1:])]
        if not all(role and target for role, target in roles) or (name[0] == "R" and len(roles) != 2):
            return False
        if name[0] == "E":
            self.links.append(LinkLine("E", name, roles[0][0], [("trigger", roles[0][1]), *roles[1:]], line))
        else:
            self.links.append(LinkLine("R", name, words[0], roles, line))
        return True


def _add_value(attributes: dict[str, Any], name: str, value: Any) -> None:
    earlier = attributes.get(name, [])
    attributes[name] = one_or_several([*(earlier if isinstance(earlier, list) else [earlier]), value])


def read(reading: Reading) -> Iterator[Record]:
    source = reading.source
    if not (files := standoff_files(source)):
        return
    standoff = Standoff()
    for file in files:
        parse(reading if file is source else replace(reading, source=file), standoff)
    configuration = configuration_of(reading)
    reading.schema = configuration.schema
    if configuration.names:
        standoff.restore(configuration.names)
    text = _text(reading, standoff.raws) if files[0] is source else source.text
    ((placed, convention),) = place_all(replace(reading, settled={}, questions=[]), [(text, standoff.raws)])
    annotation = _resolve(reading, standoff, text, placed)
    if standoff.attributes:
        reading.attributes += linking_of(annotation.spans)
    blank = not any(file.text.strip() for file in files)
    entry = Entry(annotation, status="unknown" if blank else "done", raws=standoff.raws, placed=placed)
    entry.convention, entry.usual_convention = convention, usual_convention(reading)
    yield Record(Document("", text), [entry])


def standoff_files(source: Source) -> list[Source]:
    """None for an `.a2` file that is read along with its `.a1`."""
    if source.suffix == ".txt" and (own := source.relative(f"{source.stem}.ann")):
        return [own]
    if source.suffix == ".a1":
        return [source, *filter(None, [source.relative(f"{source.stem}.a2")])]
    return [] if source.suffix == ".a2" and source.relative(f"{source.stem}.a1") else [source]


def _text(reading: Reading, raws: list[RawSpan]) -> str:
    """brat keeps the text beside the file, so one that lies there need not prove that it fits."""
    source = reading.source
    text = find_text(reading, [source.stem], raws) if reading.options.texts else None
    if text is None and (beside := text_beside(source)):
        return beside.text
    return document_for(reading, "", raws).text if text is None else text


def text_beside(source: Source) -> Source | None:
    names = [f"{source.stem}.txt", *[source.stem] * source.stem.endswith(".txt")]
    return next(filter(None, map(source.relative, names)), None)


def parse(reading: Reading, standoff: Standoff) -> None:
    text = reading.source.text
    rows = _USUAL_LINES.findall(text)
    if len(rows) == text.count("\n") + (not text.endswith("\n")):
        standoff.raws += [
            RawSpan(Span(((int(start), int(end)),), label, name), words, number)
            for number, (name, label, start, end, words) in enumerate(rows, 1)
        ]
        return
    lines, taken = text.split("\n" if "\n" in text else "\r"), 0
    for number, line in enumerate(lines, 1):
        if "\t" not in line and line.strip():
            if number > taken and standoff.raws:
                taken = _unwrap(reading, standoff, lines, number) or taken
            if number <= taken:
                continue
        if not line.isascii():
            line = _with_plain_head(line)
        if usual := _USUAL_LINE.fullmatch(line):
            name, label, start, end, words = usual.groups()
            standoff.raws.append(RawSpan(Span(((int(start), int(end)),), label, name), words, number))
            continue
        found = LINE.fullmatch(line.rstrip("\r").lstrip("\ufeff \t"))
        if found and not standoff.add(found[1], found[2], number) and found[1] != "#":
            reading.skip("bad-line", f"This line should have the form {_SHAPES[found[1][0]]}.", number)
            if kind := _KINDS.get(found[1][0]):
                label = re.split(r"[\s:]", found[2].strip())[0] or UNTYPED
                standoff.rejected.append(unreadable(kind, label, found[2].partition("\t")[2]))
        elif not found and line.strip():
            reading.skip("bad-line", "This line does not start with a brat id such as T1 or R1.", number)


def _unwrap(reading: Reading, standoff: Standoff, lines: list[str], number: int) -> int | None:
    """The last line of the latest span's quote, if that goes on in this line, which has no tab.

    It does if the offsets are as long as the whole quote, or if the text goes on in the same way.
    """
    raw, first = standoff.raws[-1], number - 1
    while first and not lines[first - 1].strip():
        first -= 1
    if raw.line != first or not raw.quote or not lines[first - 1].rstrip("\r").endswith(f"\t{raw.quote}"):
        return None
    source, quote, found = reading.source, raw.quote, None
    size = sum(end - start + 1 for start, end in raw.span.fragments) - 1
    text = beside.text.replace("\r\n", "\n") if (beside := text_beside(source)) else ""
    for last in range(first + 1, len(lines) + 1):
        line = lines[last - 1].rstrip("\r")
        quote += f"\n{line}"
        if "\t" in line or (len(quote) > size and quote not in text):
            break
        if not line.strip():
            continue
        if whole := next((one for one in (quote, quote.replace("\n", "\r\n")) if len(one) == size), None):
            standoff.raws[-1] = replace(raw, quote=whole)
            found = last
            break
        if size == len(raw.quote):
            found = last
    if found:
        standoff.wrapped[first] = found - first
        message = "This span's words go on in the next line. It was read by its offsets."
        reading.note("info", "wrapped-quote", message, first)
    return found


def _with_plain_head(line: str) -> str:
    """Editors put no-break spaces between the fields, and some systems decompose the accents of a label."""
    cells = line.split("\t", 2)
    cells[:2] = [_ODD_SPACE.sub(" ", unicodedata.normalize("NFC", cell)) for cell in cells[:2]]
    return "\t".join(cells)


def _resolve(reading: Reading, standoff: Standoff, text: str, placed: list[Span | None]) -> Annotation:
    if not (standoff.links or standoff.attributes or reading.notices):
        spans = list(filter(None, placed))
        if len({span.id for span in spans}) == len(spans):
            return Annotation(spans, [])
    spans = []
    targets: dict[str, Span] = {}
    for raw, span in zip(standoff.raws, placed, strict=True):
        if span is None:
            continue
        name = span.id or ""
        if name in targets:
            message = f"The id {name} is used twice. Both spans were kept, and references go to the first."
            reading.note("warning", "duplicate-id", message, raw.line)
        elif name in standoff.attributes:
            span = replace(span, attributes=standoff.attributes[name])
        targets.setdefault(name, span)
        spans.append(span)
    triggers = {link.id: link.arguments[0][1] for link in standoff.links if link.kind == "E"}
    targets |= {event: targets[trigger] for event, trigger in triggers.items() if trigger in targets}
    raws = standoff.pairwise_links(targets)
    links = [link for raw in raws if (link := _link(reading, standoff, raw, targets))]
    known = {raw.span.id for raw in standoff.raws} | {link.id for link in standoff.links}
    for name, line in standoff.mentioned_at.items():
        if name not in known:
            reading.skip("dangling-reference", f"This line refers to {name[:40]}, which is not there.", line)
    trigger_ids = set(triggers.values())
    if reading.notices:
        standoff.rejected += _rejected(standoff, text, placed, targets, trigger_ids)
    own = [span for span in spans if span.id not in trigger_ids]
    return Annotation(own, links, rejected=standoff.rejected or ())


def _rejected(
    standoff: Standoff, text: str, placed: list[Span | None], targets: dict[str, Span], triggers: set[str]
) -> Iterator[Rejected]:
    anchors = {index for index, raw in enumerate(standoff.raws) if raw.span.id in triggers}
    yield from rejected_spans(text, standoff.raws, placed, anchors)
    raws = {raw.span.id: raw for raw in standoff.raws}
    for link in standoff.links:
        if not all(name in targets for _, name in link.arguments):
            roles = [role for role, _ in link.arguments] if link.kind == "E" else ["head", "tail"]
            pieces = (
                piece(role, text, raws.get(name), targets.get(name))
                for role, (_, name) in zip(roles, link.arguments, strict=False)
            )
            yield Rejected(_KINDS.get(link.kind, "relation"), link.label, tuple(pieces))


def _link(reading: Reading, standoff: Standoff, raw: LinkLine, targets: dict[str, Span]) -> Link | None:
    for _, name in raw.arguments:
        if name not in targets:
            message = f"{raw.label} {raw.id or '*'} refers to {name[:40]}, which is not there."
            reading.skip("dangling-relation", message, raw.line)
            return None
    attributes = dict(standoff.attributes.get(raw.id, {}))
    if raw.kind == "E":
        arguments = tuple(Argument(role, targets[name]) for role, name in raw.arguments)
        return Link("event", raw.label, arguments, raw.id, attributes or None)
    usual = dict(raw.arguments).keys() == {"Arg1", "Arg2"}
    ends = sorted(raw.arguments) if usual else in_role_order(reading, raw.label, raw.arguments)
    roles = [role for role, _ in ends]
    if raw.kind == "*":
        attributes[EQUIVALENCE] = True
    elif roles != ["Arg1", "Arg2"]:
        attributes[ARGUMENT_ROLES] = roles
    head, tail = (targets[name] for _, name in ends)
    return Link.relation(raw.label, head, tail, id=raw.id or None, attributes=attributes or None)
