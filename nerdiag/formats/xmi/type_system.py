"""The type system beside an XMI file, which tells numbers from text and from references."""

import math
from contextlib import suppress
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.uima.keyed_file import Ranges
from nerdiag.formats.common.xml_input import parse_xml

TYPE_SYSTEM_TAG, TYPE_SYSTEM_FILE = "typeSystemDescription", "TypeSystem.xml"

_WHOLE = ("uima.cas.Integer", "uima.cas.Long", "uima.cas.Short", "uima.cas.Byte")
_REAL = ("uima.cas.Float", "uima.cas.Double")
_STRING = "uima.cas.String"


def feature_ranges(reading: Reading) -> Ranges:
    """Empty where there is no readable type system, since the file can be read without."""
    found = [reading.source.relative(name) for name in (TYPE_SYSTEM_FILE, "typesystem.xml")]
    if (source := next(filter(None, found), None)) is None:
        return {}
    # An export repeats one type system for every document and annotator.
    known: dict[bytes, Ranges] = reading.memo.setdefault("type systems", {})
    with suppress(InputError):
        if source.data not in known:
            types = {
                one.findtext("{*}name", "").strip(): one
                for one in parse_xml(source).iterfind(".//{*}typeDescription")
            }
            strings = {name for name, one in types.items() if one.findtext("{*}supertypeName") == _STRING}
            known[source.data] = {
                name: {
                    feature.findtext("{*}name", "").strip(): _STRING if kind in strings else kind
                    for feature in one.iterfind(".//{*}featureDescription")
                    for kind in [feature.findtext("{*}rangeTypeName", _STRING).strip()]
                }
                for name, one in types.items()
            }
        return known[source.data]
    return {}


def typed(value: Any, kind: str) -> Any:
    """A feature's value as a number, if it is one."""
    with suppress(TypeError, ValueError):
        if kind in _WHOLE:
            return int(value)
        if kind in _REAL and math.isfinite(number := float(value)):
            return number
    return value
