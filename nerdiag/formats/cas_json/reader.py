"""Read CAS JSON in both its forms."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import (
    Malformed,
    get_dict,
    get_int,
    get_list,
    get_str,
    guarded,
    json_items,
)
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.uima.cas import (
    DKPRO,
    INITIAL_VIEW,
    TOKEN,
    Cas,
    FeatureStructure,
)
from nerdiag.formats.common.uima.records import read_documents

_KEYS = re.compile(
    r'(?:(?:```|#|//).*\n)*\s*\{\s*"(?:%TYPES|%FEATURE_STRUCTURES|%VIEWS|%HEADER|_context|_views|_referenced_fss)"'
)
_LONGEST_TEXT = 2**31
_LEGACY_REFERENCES = ("Governor", "Dependent", "next", "target")
# A legacy file may omit its types' full names, which tell the built-in layers from the project's own.
_FULL_NAMES = {
    name: f"{DKPRO}.{package}.type.{name}"
    for package, names in {
        "segmentation": ("Token", "Sentence", "Paragraph", "Heading", "Div", "Lemma", "Stem", "SurfaceForm"),
        "metadata": ("DocumentMetaData", "TagsetDescription", "TagDescription"),
        "ner": ("NamedEntity",),
        "lexmorph": ("POS", "MorphologicalFeatures"),
        "syntax": ("Dependency", "ROOT"),
    }.items()
    for name in names
} | {
    name: f"uima.{name}"
    for name in ("DocumentAnnotation", "CASMetadata", "LayerDefinition", "FeatureDefinition")
}


def sniff(source: Source) -> float:
    return 0.95 if _KEYS.match(source.head) else 0.0


def read(reading: Reading) -> Iterator[Record]:
    return read_documents(reading, parse)


def parse(reading: Reading) -> Iterator[Cas]:
    for line, item in json_items(reading):
        cas = None
        with guarded(reading, line, "document"):
            cas = _legacy_cas(reading, item) if "_views" in item else cas_of(reading, item)
        if cas:
            yield cas


def entries_of(item: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The structures by their ids."""
    listed = item["%FEATURE_STRUCTURES"]
    pairs = listed.items() if isinstance(listed, dict) else ((entry["%ID"], entry) for entry in listed)
    return {str(key): entry for key, entry in pairs}


def main_sofa(entries: dict[str, dict[str, Any]]) -> str:
    """The id of the structure that holds the text."""
    sofas = [key for key, entry in entries.items() if entry.get("%TYPE") == "uima.cas.Sofa"]
    if not sofas:
        raise Malformed("it has no Sofa, which would hold the text.")
    return min(sofas, key=lambda key: entries[key].get("sofaID") != INITIAL_VIEW)


def cas_of(reading: Reading, item: dict[str, Any]) -> Cas:
    entries = entries_of(item)
    sofa = main_sofa(entries)
    structures, tokens, referred = {}, {}, {}
    for key, entry in entries.items():
        if entry.get("%TYPE") == TOKEN:
            begin, end = entry.get("begin", 0), entry.get("end", 0)
            if type(begin) is type(end) is int and 0 <= begin <= end < _LONGEST_TEXT:
                tokens[key] = begin, end
                continue
        with guarded(reading, None, "annotation"):
            structures[key] = _structure(get_str(entry, "%TYPE"), entry, key)

    def referred_to(key: str) -> FeatureStructure | None:
        """A token gets a structure when something first refers to it."""
        if key in tokens and key not in referred:
            referred[key] = _structure(TOKEN, entries[key], key)
        return structures.get(key) or referred.get(key)

    for key, structure in structures.items():
        for name, target in entries[key].items():
            if name.startswith("@") and name != "@sofa" and target is not None:
                array = entries.get(str(target), {})
                elements = get_list(array, "%ELEMENTS", None)
                if elements is not None and array["%TYPE"] == "uima.cas.StringArray":
                    structure.values[name[1:]] = [str(element) for element in elements]
                else:
                    targets = map(str, [target] if elements is None else elements)
                    structure.refs[name[1:]] = list(filter(None, map(referred_to, targets)))
    views = [view for view in get_dict(item, "%VIEWS", {}).values() if str(view.get("%SOFA")) == sofa]
    members = (
        views[0].get("%MEMBERS", [])
        if views
        else [k for k, e in entries.items() if str(e.get("@sofa")) == sofa]
    )
    keys = dict.fromkeys(map(str, members))
    annotations = [structures[key] for key in keys if key in structures]
    edges = list(chain.from_iterable(filter(None, map(tokens.get, keys))))
    return Cas(get_str(entries[sofa], "sofaString"), annotations, tokens=edges)


def _structure(type_name: str, entry: dict[str, Any], key: str = "") -> FeatureStructure:
    values = {
        name.removeprefix("#"): value
        for name, value in entry.items()
        if name[:1] not in "%@_" and name not in ("begin", "end", "sofa") and value not in (None, "")
    }
    begin, end = get_int(entry, "begin", 0), get_int(entry, "end", 0)
    return FeatureStructure(type_name, begin, end, values, {}, None, "end" in entry, key)


def _legacy_cas(reading: Reading, item: dict[str, Any]) -> Cas:
    """An annotation stands in its view's list, or there by its number if something else refers to it."""
    types = get_dict(get_dict(item, "_context", {}), "_types", {})
    names = _FULL_NAMES | {name: get_str(entry, "_id") for name, entry in types.items() if "_id" in entry}
    referenced = get_dict(item, "_referenced_fss")
    sofas = [entry for entry in referenced.values() if "sofaString" in entry]
    if not sofas:
        raise Malformed("it has no Sofa, which would hold the text.")
    sofa = min(sofas, key=lambda entry: entry.get("sofaID") != INITIAL_VIEW)
    known = {
        key: _structure(names.get(entry["_type"], str(entry["_type"])), entry)
        for key, entry in referenced.items()
    }
    annotations = []
    for name, entries in get_dict(item["_views"], sofa.get("sofaID", INITIAL_VIEW), {}).items():
        for entry in entries:
            with guarded(reading, None, "annotation"):
                annotations.append(
                    _structure(names.get(name, name), entry) if isinstance(entry, dict) else known[str(entry)]
                )
    for structure in {*annotations, *known.values()}:
        for name in structure.values.keys() & _LEGACY_REFERENCES:
            target = known.get(str(structure.values.pop(name)))
            structure.refs[name] = [target] if target else []
    return Cas(get_str(sofa, "sofaString"), annotations)
