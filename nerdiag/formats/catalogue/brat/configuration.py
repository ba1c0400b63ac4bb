"""brat's `annotation.conf`, which declares the labels."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from nerdiag.corpus.schema import Schema
from nerdiag.formats.contract import Reading
from nerdiag.formats.source import folder_of

_SECTION = re.compile(r"\[(.*)\]")


def declared_schema(reading: Reading) -> Schema | None:
    """The entity types of the nearest configuration, if it has any."""
    key = f"brat schema {folder_of(reading.source.path)}"
    if key not in reading.shared:
        file = reading.source.above("annotation.conf")
        labels = entity_types(file.text) if file else []
        reading.shared[key] = Schema(dict.fromkeys(labels, "")) if labels else None
    schema = reading.shared[key]
    return schema if isinstance(schema, Schema) else None


def entity_types(configuration: str) -> list[str]:
    """The types that can be assigned: no headings (`!Name`), macros or separators."""
    section, types = "", []
    for line in map(str.strip, configuration.split("\n")):
        if heading := _SECTION.fullmatch(line):
            section = heading[1]
        elif section in ("entities", "spans") and line.strip("-") and line[0] not in "#!<":
            types.append(line.split()[0])
    return types


@dataclass
class Types:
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
