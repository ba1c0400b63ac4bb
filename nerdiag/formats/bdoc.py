"""GATE's basic document format, as JSON that may be gzipped."""

from typing import Any

from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from nerdiag.formats.common.annotation_sets import read_sets
from nerdiag.formats.common.contract import Entry, Format, Reading, Record
from nerdiag.formats.common.json_input import (
    get_dict,
    get_int,
    get_list,
    get_name,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.offsets import RawSpan, Unit
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source

_GZIPPED = (".bdocjs.gz", ".bdocjsgz")
_NOT_JSON = (".bdocym", ".bdocym.gz", ".bdocymgz", ".bdocmp")


def sniff(source: Source) -> float:
    if source.path.name.lower().endswith((".bdocjs", *_GZIPPED, *_NOT_JSON)):
        return 0.95
    return 0.95 if any("annotation_sets" in item and "text" in item for item in sample_items(source)) else 0.0


def read(reading: Reading) -> list[Record]:
    by_unit = _by_unit(reading)
    return [
        record
        for unit, records in by_unit.items()
        for record in read_sets(reading, records, reading.options.offsets or unit, _records, _may_name_people)
    ]


def _may_name_people(source: Source) -> bool:
    sets = [item.get("annotation_sets") for item in sample_items(source)]
    return not (len(sets) == 1 and isinstance(sets[0], dict) and not any(sets[0]))


def _records(reading: Reading) -> list[Record]:
    return [one for records in _by_unit(reading).values() for one in records]


def _by_unit(reading: Reading) -> dict[Unit, list[Record]]:
    if reading.source.path.name.lower().endswith(_NOT_JSON):
        raise reading.error("bdoc-variant", "Only the JSON form of bdoc is read. Save it as .bdocjs.")
    items = list(json_items(reading))
    found: dict[Unit, list[Record]] = {}
    for line, item in items:
        with guarded(reading, line, "document"):
            name = reading.source.stem if len(items) == 1 else get_name(item, "name", "")
            one = _record(reading, item, name, line)
            found.setdefault("utf16" if item.get("offset_type") == "j" else "codepoints", []).append(one)
    return found


def _record(reading: Reading, item: Any, name: str, line: int | None) -> Record:
    document, entries = Document(name, get_str(item, "text"), meta=_features(item)), []
    for set_name, group in get_dict(item, "annotation_sets", {}).items():
        entries.append(entry := Entry(annotator=set_name or None))
        for value in get_list(group, "annotations", []):
            with rejecting(reading, line, "span", value, entry.rejected):
                fragments = ((get_int(value, "start"), get_int(value, "end")),)
                label, key = get_name(value, "type").strip(), get_name(value, "id", None)
                entry.add(
                    RawSpan(Span(fragments, label, key, attributes=_features(value) or None), line=line)
                )
    return Record(document, entries, line)


def _features(value: Any) -> dict[str, Any]:
    return plain_fields(get_dict(value, "features", {}), besides=())


FORMAT = Format("bdoc", "GATE bdoc", (".bdocjs", ".json", ".jsonl", ".bdocjsgz"), sniff, read)
