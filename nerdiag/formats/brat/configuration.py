"""brat's `annotation.conf`, which declares the labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from nerdiag.corpus.schema import Schema
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import folder_of

_SECTION = re.compile(r"\[(.*)\]")


def declared_schema(reading: Reading) -> Schema | None:
    """The entity types of the nearest configuration, if it has any. Its relations' roles are declared."""
    key = f"brat schema {folder_of(reading.source.path)}"
    if key not in reading.shared:
        file = reading.source.above("annotation.conf")
        labels = entity_types(file.text) if file else []
        for label, *roles in _relation_types(file.text) if file else ():
            reading.roles.declare(label, roles)
        reading.shared[key] = Schema(dict.fromkeys(labels, "")) if labels else None
    schema = reading.shared[key]
    return schema if isinstance(schema, Schema) else None


def entity_types(configuration: str) -> list[str]:
    """The types that can be assigned: no headings (`!Name`), macros or separators."""
    return [line.split()[0] for line in _declarations(configuration, ("entities", "spans"))]


def _relation_types(configuration: str) -> Iterator[list[str]]:
    """Each relation's label, and then its roles."""
    for line in _declarations(configuration, ("relations",)):
        yield [line.split()[0], *re.findall(r"[\s,]([^\s,:<]+):", line)]


def _declarations(configuration: str, sections: tuple[str, ...]) -> Iterator[str]:
    section = ""
    for line in map(str.strip, configuration.split("\n")):
        if heading := _SECTION.fullmatch(line):
            section = heading[1]
        elif section in sections and line.strip("-") and line[0] not in "#!<":
            yield line


@dataclass
class BratTypes:
    """The types that a collection uses. An event has its roles, and an attribute its values."""

    entities: set[str] = field(default_factory=set)
    relations: set[tuple[str, str, str]] = field(default_factory=set)
    equivalences: set[str] = field(default_factory=set)
    events: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    attributes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def configuration(self) -> str:
        """An `annotation.conf` that allows them all, anywhere."""
        relations = [
            f"{name}\t{first}:<ANY>, {second}:<ANY>" for name, first, second in sorted(self.relations)
        ]
        relations += [
            f"{name}\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive"
            for name in sorted(self.equivalences)
        ]
        sections = {
            "entities": sorted(self.entities),
            "relations": ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", *relations],
            "events": [
                f"{name}\t{', '.join(f'{role}*:<ANY>' for role in sorted(roles))}".rstrip()
                for name, roles in sorted(self.events.items())
            ],
            "attributes": [
                f"{name}\tArg:<ANY>" + (f", Value:{'|'.join(sorted(values))}" if values else "")
                for name, values in sorted(self.attributes.items())
            ],
        }
        return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
