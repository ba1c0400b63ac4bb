"""Write changes back into a CAS JSON file."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from nerdiag.core.errors import OutputError
from nerdiag.formats.cas_json.reader import cas_of, entries_of, main_sofa
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, FeatureStructure
from nerdiag.formats.common.uima.keyed_file import KeyedFile, Keys
from nerdiag.formats.common.uima.patching import patch_document

_STRING, _STRINGS, _SLOTS = "uima.cas.String", "uima.cas.StringArray", "uima.cas.FSArray"
_ELEMENTS = "%ELEMENTS"


def patch(edit: FileEdit) -> Patch:
    if edit.dropped and len(edit.dropped) < len(edit.records):
        raise _refusal(edit.reading)
    return patch_document(edit, JsonFile)


def _refusal(reading: Reading) -> OutputError:
    return OutputError(
        f"{reading.source.name} would have to change, but it is INCEpTION's legacy JSON or has several "
        "documents, and cannot be written back. --to xmi writes it anew."
    )


class JsonFile(KeyedFile):
    def __init__(self, reading: Reading) -> None:
        self._json = JsonText(reading.source)
        if len(self._json) != 1 or "_views" in self._json[0]:
            raise _refusal(reading)
        self._item = item = self._json[0]
        self.cas, self._entries = cas_of(reading, item), entries_of(item)
        self._sofa = main_sofa(self._entries)
        self._types: dict[str, Any] = item["%TYPES"] if isinstance(item.get("%TYPES"), dict) else {}
        ranges = {
            name: {feature: own["%RANGE"] for feature, own in described.items() if feature[0] != "%"}
            for name, described in self._types.items()
        }
        targets = (str(own) for one in self._entries.values() for name, own in one.items() if name[0] == "@")
        super().__init__(ranges, [*self._entries, *targets])

    def _insert(self, key: str, entry: dict[str, Any]) -> None:
        listed = self._item["%FEATURE_STRUCTURES"]
        if isinstance(listed, dict):
            listed[key] = self._entries[key] = entry
        else:
            self._entries[key] = {"%ID": int(key), **entry}
            listed.append(self._entries[key])

    def _set_items(self, entry: dict[str, Any], name: str, kind: str, items: list[Any]) -> None:
        """A list is a structure of its own."""
        if array := self._entries.get(str(entry.get(f"@{name}"))):
            array[_ELEMENTS] = items
        elif isinstance(entry.get(name), list):
            entry[name] = items
        else:
            self._insert(key := next(self.fresh_keys), {"%TYPE": kind, _ELEMENTS: items})
            entry[f"@{name}"] = int(key)

    def set(self, member: FeatureStructure, name: str, value: Any) -> None:
        entry = self._entries[member.key]
        if name == "value" and member.type == NAMED_ENTITY:
            # DKPro's subtype names the old label.
            entry["%TYPE"] = NAMED_ENTITY
        if isinstance(value, list):
            self._set_items(entry, name, _STRINGS, list(map(str, value)))
        elif value is not None:
            entry.pop(f"#{name}", None)
            entry[name] = self._typed(member.type, name, value)
        else:
            for spelt in (name, f"#{name}", f"@{name}"):
                entry.pop(spelt, None)
        if value is not None and name not in ("begin", "end"):
            self._declare(member, name, _STRINGS if isinstance(value, list) else _STRING)

    def _typed(self, layer: str, name: str, value: Any) -> Any:
        """Gold may spell a number or a tick as text."""
        kind = self.ranges.get(layer, {}).get(name, "").removeprefix("uima.cas.")
        with suppress(ValueError):
            if kind in ("Integer", "Long", "Short", "Byte"):
                return int(value)
            if kind in ("Float", "Double"):
                return float(value)
        return (
            str(value).lower() == "true" if kind == "Boolean" else str(value) if kind == "String" else value
        )

    def _declare(self, member: FeatureStructure, name: str = "", kind: str = "") -> None:
        """An export describes only the types that its document uses. One with no type system needs none."""
        layer = self._entries[member.key]["%TYPE"]
        if not self._types or layer in self.ranges:
            return
        parent = "uima.tcas.Annotation" if member.has_offsets else "uima.cas.AnnotationBase"
        described = self._types.setdefault(layer, {"%NAME": layer, "%SUPER_TYPE": parent})
        if name:
            described.setdefault(name, {"%NAME": name, "%RANGE": kind})

    def set_slots(self, host: FeatureStructure, feature: str, keys: list[str]) -> None:
        self._set_items(self._entries[host.key], feature, _SLOTS, list(map(int, keys)))

    def add(self, member: FeatureStructure, slots: Keys, *, is_slot: bool = False) -> None:
        entry: dict[str, Any] = {"%TYPE": member.type}
        entry |= {} if is_slot else {"@sofa": int(self._sofa)}
        entry |= {"begin": member.begin, "end": member.end} if member.has_offsets else {}
        self._insert(member.key, entry | {f"@{name}": int(ends[0].key) for name, ends in member.refs.items()})
        self._declare(member)
        for name, ends in member.refs.items():
            self._declare(member, name, ends[0].type)
        for name, value in member.values.items():
            self.set(member, name, value)
        for name, keys in slots.items():
            self.set_slots(member, name, keys)

    def finish(self, gone: Collection[str], added: list[str]) -> str:
        views = list((self._item.get("%VIEWS") or {}).values())
        for view in views:
            kept = [key for key in view.get("%MEMBERS", ()) if str(key) not in gone]
            view["%MEMBERS"] = kept + list(map(int, added)) * (str(view.get("%SOFA")) == self._sofa)
        arrays = {
            key for own in gone for key in self._targets(own) if _ELEMENTS in self._entries.get(key, ())
        }
        going = {*gone, *arrays}
        pointed = {key for own in self._entries.keys() - going for key in self._targets(own)} if views else ()
        removed = {id(self._entries[key]) for key in going.difference(pointed)}
        listed = self._item["%FEATURE_STRUCTURES"]
        self._item["%FEATURE_STRUCTURES"] = (
            {key: entry for key, entry in listed.items() if id(entry) not in removed}
            if isinstance(listed, dict)
            else [entry for entry in listed if id(entry) not in removed]
        )
        return self._json.text()

    def _targets(self, key: str) -> list[str]:
        entry = self._entries[key]
        items = entry.get(_ELEMENTS) or () if entry.get("%TYPE") == _SLOTS else ()
        return list(map(str, [*items, *(value for name, value in entry.items() if name[0] == "@")]))
