"""brat's `annotation.conf`, which declares the labels and attributes."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

from nerdiag.corpus.attributes import Attribute, AttributeKind, pooled
from nerdiag.corpus.schema import Schema
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source

SECTION = re.compile(r"\[(.*)\]")
MACRO = re.compile(r"(<[\w-]+>)=\s*(.*)")
_ARGUMENT = re.compile(r"[\s,](Arg|Value)[?*+]?:\s*([^\s,]+)")
# brat has only choices and flags, so a comment says what else an attribute is.
_KIND = re.compile(r"^# nerdiag: (\S+) is (multiple|scale|text|bookkeeping)\s*$", re.MULTILINE)
STANDS_FOR = re.compile(r'^# nerdiag: (\S+) stands for (".+")[ \t\r]*$', re.MULTILINE)
_FLAG = ("true",)
_LONGEST_LINE = 100_000


@dataclass(frozen=True)
class Configuration:
    """An `annotation.conf`. `names` maps those that the files have to the ones that they stand for."""

    file: Source | None = None
    schema: Schema | None = None
    names: Mapping[str, str] = field(default_factory=dict)


def configuration_of(reading: Reading) -> Configuration:
    """The nearest one. Its relations' roles are declared."""
    key = f"brat configuration {os.path.dirname(reading.source.name)}"  # noqa: PTH120 (quicker)
    if key not in reading.shared:
        file = reading.source.above("annotation.conf")
        reading.shared[key] = _read(reading, file) if file else Configuration()
    return cast("Configuration", reading.shared[key])


def _read(reading: Reading, file: Source) -> Configuration:
    names = {}
    for stored, spelt in STANDS_FOR.findall(file.text):
        with suppress(ValueError):
            names[stored] = json.loads(spelt)

    def name(stored: str) -> str:
        return str(names.get(stored, stored))

    labels = dict.fromkeys(map(name, entity_types(file.text)), "")
    for label, *roles in _relation_types(file.text):
        reading.roles.declare(name(label), list(map(name, roles)))
    attributes = pooled(
        replace(one, name=name(one.name), labels=tuple(map(name, one.labels)))
        for one in _attributes(file.text)
    )
    schema = Schema(labels, inferred=not labels, attributes=attributes)
    return Configuration(file, schema if labels or attributes else None, names)


def entity_types(configuration: str) -> list[str]:
    """The types that can be assigned: no headings (`!Name`), macros or separators."""
    return [line.split()[0] for line in declarations(configuration, ("entities", "spans"))]


def _relation_types(configuration: str) -> Iterator[list[str]]:
    """Each relation's label, and then its roles."""
    for line in declarations(configuration, ("relations",)):
        yield [line.split()[0], *re.findall(r"[\s,]([^\s,:<]+):", line)]


def _attributes(configuration: str) -> Iterator[Attribute]:
    """One without `Value` is a flag. One whose `Arg` has entities and links is an attribute of each."""
    events, relations = (
        [line.split()[0] for line in declarations(configuration, (section,))]
        for section in ("events", "relations")
    )
    groups = {"<EVENT>": events, "<RELATION>": relations}
    kinds: dict[str, Any] = dict(_KIND.findall(configuration))
    for line in declarations(configuration, ("attributes",)):
        name = line.split()[0].partition("|")[0]
        given = {key: value.split("|") for key, value in _ARGUMENT.findall(line)}
        kind = kinds.get(name, "single")
        values = () if kind in ("text", "bookkeeping") else tuple(given.get("Value", _FLAG))
        types = [one for own in given.get("Arg", ["<ANY>"]) for one in groups.get(own, [own])]
        links = tuple(one for one in types if one in events or one in relations)
        entities = tuple(one for one in types if one not in links)
        if entities:
            is_any = "<ANY>" in entities or "<ENTITY>" in entities
            yield Attribute(name, "span", kind, values, () if is_any else entities)
        if links or ("<ANY>" in types and (events or relations)):
            yield Attribute(name, "link", kind, values, () if "<ANY>" in types else links)


def declarations(configuration: str, sections: tuple[str, ...]) -> Iterator[str]:
    section, macros = "", dict[str, str]()
    for line in map(str.strip, configuration.split("\n")):
        if heading := SECTION.fullmatch(line):
            section = heading[1]
        elif section in sections and (macro := MACRO.fullmatch(line)):
            macros[macro[1]] = macro[2]
        elif section in sections and line.strip("-") and line[0] not in "#!<":
            for name, meaning in reversed(macros.items()):
                # A macro that repeats others could otherwise double the line at every step.
                line = line.replace(name, meaning)[:_LONGEST_LINE]
            yield line


@dataclass
class AttributeUse:
    """The types that have an attribute, and its values in order. A flag has none."""

    kind: AttributeKind = "single"
    types: dict[str, None] = field(default_factory=dict)
    values: dict[str, None] = field(default_factory=dict)

    def lines(self, name: str) -> Iterator[str]:
        if self.kind != "single":
            yield f"# nerdiag: {name} is {self.kind}"
        yield f"{name}\tArg:{'|'.join(self.types)}" + (
            f", Value:{'|'.join(self.values)}" if self.values else ""
        )


@dataclass
class BratTypes:
    """The types that a collection uses. An event has its roles."""

    entities: set[str] = field(default_factory=set)
    relations: set[tuple[str, str, str]] = field(default_factory=set)
    equivalences: set[str] = field(default_factory=set)
    events: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    attributes: dict[str, AttributeUse] = field(default_factory=lambda: defaultdict(AttributeUse))

    def sections(self) -> dict[str, list[str]]:
        """The lines of an `annotation.conf` that allow them all."""
        relations = [
            f"{name}\t{first}:<ANY>, {second}:<ANY>" if first != second else f"{name}\t{_repeated(first)}"
            for name, first, second in sorted(self.relations)
        ]
        relations += [
            f"{name}\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive"
            for name in sorted(self.equivalences)
        ]
        return {
            "entities": sorted(self.entities),
            "relations": relations,
            "events": [
                f"{name}\t{', '.join(sorted(set(map(_repeated, roles))))}".rstrip()
                for name, roles in sorted(self.events.items())
            ],
            "attributes": [line for name, use in sorted(self.attributes.items()) for line in use.lines(name)],
        }


def _repeated(role: str) -> str:
    """brat numbers the uses of a role, so one that ends in a digit cannot be repeated."""
    return f"{stem}*:<ANY>" if (stem := role.rstrip("0123456789")) else f"{role}?:<ANY>"


def configuration_files(types: BratTypes, stored: Mapping[str, str]) -> dict[str, str]:
    """`stored` has what is written for each name that brat does not allow. `visual.conf` shows the name."""
    sections = types.sections()
    sections["relations"].insert(0, "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
    notes = "".join(
        f"# nerdiag: {own} stands for {json.dumps(name, ensure_ascii=not name.isprintable())}\n"
        for name, own in stored.items()
    )
    shown = [
        f"{own} | {' '.join(re.sub('[|<>!]', ' ', name).split()) or own}" for name, own in stored.items()
    ]
    drawing = [
        "SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken",
        "ARC_DEFAULT\tcolor:black",
    ]
    visual = {"visual.conf": _joined({"labels": shown, "drawing": drawing})} if stored else {}
    return {"annotation.conf": notes + _joined(sections), **visual}


def _joined(sections: Mapping[str, list[str]]) -> str:
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
