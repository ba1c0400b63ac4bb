"""Damaging valid files, to see that a reader explains itself instead of crashing."""

import copy
import random

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import get_format

ODD_VALUES = [None, "", "x", -1, 10**30, 1.5, True, [], [None], [[]], {}, {"start": {}}]


def damaged_bytes(content, times):
    chance = random.Random(0)
    for _ in range(times):
        at = chance.randrange(len(content))
        inserted = chance.choice([b"", b"\x00", b"\xff", b'"', b"<", b"\n", b",", b"9", chance.randbytes(1)])
        yield content[:at] + inserted + content[at + chance.choice([0, 1, 1, 1, 5, len(content)]) :]


def damaged_values(value):
    """Copies of a JSON value, each with one part replaced or removed."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        for part in [*ODD_VALUES, *damaged_values(value[key])]:
            changed = copy.copy(value)
            changed[key] = part
            yield changed
        changed = copy.copy(value)
        del changed[key]
        yield changed


def opens_or_explains(folder, name, content, format_name):
    """The reader is called directly: the loader would turn its crash into a message too."""
    (folder / name).write_bytes(content)
    source = Source(folder / name)
    try:
        get_format(format_name).sniff(source)
        records = list(get_format(format_name).read(Reading(source)))
    except InputError as error:
        assert error.file
        return
    for record in records:
        assert isinstance(record.document.text, str)
        for entry in record.entries:
            assert entry.annotator is None or isinstance(entry.annotator, str)
            for span in entry.annotation.spans:
                assert isinstance(span.label, str)
                assert 0 <= span.start < span.end <= len(record.document.text)
