"""Home-made JSON, tables and stand-off XML, read by a mapping of roles to fields."""

from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import WORKBOOK_SUFFIXES
from nerdiag.formats.mapped.outline import outline
from nerdiag.formats.mapped.reader import read
from nerdiag.formats.mapped.recognition import highest_rating, sniff
from nerdiag.formats.mapped.roles import NONE, ROLES, SETTINGS
from nerdiag.formats.mapped.trees import first_records
from nerdiag.formats.mapped.writeback.patcher import has_room_for_gold, patch

__all__ = ["FORMAT", "NONE", "ROLES", "SETTINGS", "sample_fields"]

_SHOWN_RECORDS = 50


def sample_fields(source: Source) -> dict[str, Any]:
    """The path of each field in a file's first records, with an example. Empty if it has no fields."""
    try:
        found = outline(first_records(source, _SHOWN_RECORDS))
    except InputError:
        return {}
    examples = {
        path: next(filter(None, column.values()), next(iter(column.values())))
        for path, column in found.items()
    }
    return {path: value for path, value in examples.items() if not isinstance(value, dict)}


_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".xml", *WORKBOOK_SUFFIXES)
FORMAT = Format(
    "mapped",
    "JSON, table or XML with mapped fields",
    _SUFFIXES,
    sniff,
    read,
    highest_rating=highest_rating,
    patch=patch,
    mends_offsets=True,
    has_room_for_gold=has_room_for_gold,
)
