"""The type system beside an XMI file, which tells numbers from text and from references."""

import math
from contextlib import suppress
from typing import Any, cast

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.uima.keyed_file import Ranges
from nerdiag.formats.common.xml_input import parse_xml

TYPE_SYSTEM_TAG, TYPE_SYSTEM_FILE = "typeSystemDescription", "TypeSystem.xml"

_WHOLE = ("uima.cas.Integer", "uima.cas.Long", "uima.cas.Short", "uima.cas.Byte")
_REAL = ("uima.cas.Float", "uima.cas.Double")
_STRING = "uima.cas.String"


def feature_ranges(reading: Reading) -> Ranges:
    """Empty where there is no readable type system, since the file can be read without."""
    if (source := _type_system(reading)) is None:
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


def _type_system(reading: Reading) -> Source | None:
    """The files of one folder share it, and each has it as a companion."""
    source = reading.source
    key = f"type system in {source.name.removesuffix(source.path.name)} {source.path.name.rpartition('.')[2]}"
    if key not in reading.shared:
        reading.shared[key] = [*filter(None, map(source.relative, (TYPE_SYSTEM_FILE, "typesystem.xml")))]
    found = cast("list[Source]", reading.shared[key])
    source.companions += [one for one in found if one not in source.companions]
    return next(iter(found), None)


def typed(value: Any, kind: str) -> Any:
    """A feature's value as a number, if it is one."""
    if kind == _STRING:
        return value
    with suppress(TypeError, ValueError):
        if kind in _WHOLE:
            return int(value)
        if kind in _REAL and math.isfinite(number := float(value)):
            return number
    return value
