"""brat's `annotation.conf`, which declares the labels."""

import re

from nerdiag.corpus.schema import Schema
from nerdiag.formats.contract import Reading

_SECTION = re.compile(r"\[(.*)\]")


def declared_schema(reading: Reading) -> Schema | None:
    """The entity types of the nearest configuration, if it has any."""
    file = reading.source.above("annotation.conf")
    if file is None:
        return None
    key = f"brat schema {file.name}"
    if key not in reading.shared:
        labels = entity_types(file.text)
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
