"""Write changes back into an XMI file."""

import re
from collections.abc import Collection
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, FeatureStructure, short_name
from nerdiag.formats.common.uima.cas_file import CasChanges, CasFile, Slot, slots_of
from nerdiag.formats.common.uima.layers import ENDS
from nerdiag.formats.common.uima.patching import patch_document
from nerdiag.formats.common.xml_edits import XmlText, escaped, markup
from nerdiag.formats.xmi.reader import XMI_ID, XMI_NAMESPACE, cas_of, main_sofa, namespace_of, type_name
from nerdiag.formats.xmi.type_system import feature_ranges, is_reference

_NO_REFERENCES = {XMI_ID, "begin", "end", "id", "order", "sofa", "sofaNum", "sofaString", "members"}
_LISTS = ("uima.cas.StringArray", "uima.cas.StringList")


def patch(edit: FileEdit) -> Patch:
    return patch_document(edit, XmiFile)


class XmiFile(CasFile):
    def __init__(self, reading: Reading) -> None:
        self._xml, self._ranges = XmlText(reading.source), feature_ranges(reading)
        root = self._xml.root
        self.cas = cas_of(reading, root)
        self._sofa = main_sofa(reading, root).get(XMI_ID, "")
        self._elements = {element.attrib[XMI_ID]: element for element in root if XMI_ID in element.attrib}
        self._views = [element for element in root if type_name(element.tag) == "uima.cas.View"]
        self._last = {type_name(element.tag): element for element in root}
        # An id that is only referred to is taken as well.
        used = [*self._elements, *(key for view in self._views for key in view.get("members", "").split())]
        used += [element.get(end, "") for element in root for end in ENDS]
        self._ids = map(str, count(1 + max((int(key) for key in used if key.isdecimal()), default=0)))

    def layers(self) -> Collection[str]:
        return self._ranges

    def features(self, layer: str) -> Collection[str]:
        return [name for name, kind in self._ranges.get(layer, {}).items() if not is_reference(kind)]

    def base(self, layer: str) -> str | None:
        return self._ranges.get(layer, {}).get(ENDS[0])

    def is_list(self, layer: str, feature: str) -> bool:
        return self._ranges.get(layer, {}).get(feature) in _LISTS

    def text(self, changes: CasChanges) -> str:
        for member in changes.added:
            member.key = next(self._ids)
        for member, values in changes.values.items():
            for name, value in values.items():
                self._set(member, name, value)
        self._move(changes)
        gone = {member.key for member in changes.removed}
        gone |= {slot.key for member in changes.removed for _, slot, _ in slots_of(member)}
        filled = {host: self._fill(host, slots, gone, changes) for host, slots in changes.slots.items()}
        for member in changes.added:
            self._add(member, filled.get(member, {}))
        self._remove(gone)
        self._index(gone, [member.key for member in changes.added])
        return self._xml.text()

    def _set(self, member: FeatureStructure, name: str, value: Any) -> None:
        xml, element = self._xml, self._elements[member.key]
        array = self._elements.get(element.get(name, ""))
        if isinstance(value, list) and array is not None and array.tag.endswith("}StringArray"):
            xml.set_texts(array, "elements", list(map(_spelt, value)))
            return
        xml.set_texts(element, name, list(map(_spelt, value)) if isinstance(value, list) else [])
        xml.set(element, name, None if value is None or isinstance(value, list) else _spelt(value))
        if name == "value" and type_name(element.tag) != member.type == NAMED_ENTITY:
            # DKPro's subtype names the old label.
            xml.rename(element, self._tag(NAMED_ENTITY))

    def _move(self, changes: CasChanges) -> None:
        """A relation lies where its dependent does."""
        moved = dict(changes.moved)
        for member in self.cas.annotations:
            tail = member.ref(ENDS[1]) if member.refs else None
            if tail and tail in changes.moved and (member.begin, member.end) == (tail.begin, tail.end):
                moved[member] = changes.moved[tail]
        for member, (begin, end) in moved.items():
            for name, old, new in (("begin", member.begin, begin), ("end", member.end, end)):
                if new != old:
                    self._xml.set(self._elements[member.key], name, str(new))

    def _tag(self, layer: str) -> str:
        wish = re.sub(r"\W|^(?i:xml)|^\d", "_", short_name(layer.rpartition(".")[0])) or "noNamespace"
        return f"{self._xml.prefix(namespace_of(layer), wish)}:{short_name(layer)}"

    def _insert(self, layer: str, key: str, attributes: dict[str, str], content: str = "") -> None:
        """Behind the last of its layer, or else before the text."""
        after = self._last.get(layer)
        if after is None:
            before = [
                one for one in self._xml.root if type_name(one.tag) not in ("uima.cas.Sofa", "uima.cas.View")
            ]
            after = before[-1] if before else self._xml.root[0]
        own = {f"{self._xml.prefix(XMI_NAMESPACE, 'xmi')}:id": key, **attributes}
        self._xml.insert(after, markup(self._tag(layer), own, content))

    def _add(self, member: FeatureStructure, slots: dict[str, str]) -> None:
        attributes, content = {"sofa": self._sofa}, ""
        attributes |= {"begin": str(member.begin), "end": str(member.end)} if member.has_offsets else {}
        attributes |= {name: ends[0].key for name, ends in member.refs.items()} | slots
        for name, value in member.values.items():
            if isinstance(value, list):
                content += "".join(markup(name, {}, escaped(_spelt(item))) for item in value)
            elif value is not None:
                attributes[name] = _spelt(value)
        self._insert(member.type, member.key, attributes, content)

    def _fill(
        self, host: FeatureStructure, wanted: list[Slot], gone: set[str], changes: CasChanges
    ) -> dict[str, str]:
        """Returns the ids in each slot feature. A new slot is made like another of its layer."""
        keys: dict[str, list[str]] = {}
        had = slots_of(host)
        for feature, slot, said in had:
            keys.setdefault(feature, [one.key for one in host.refs[feature]])
            if said not in wanted:
                keys[feature].remove(slot.key)
                gone.add(slot.key)
        models = [
            one for member in self.cas.annotations if member.type == host.type for one in slots_of(member)
        ]
        for role, target in (one for one in dict.fromkeys(wanted) if one not in [said for *_, said in had]):
            if not models:
                changes.lost["slots"] += 1
                continue
            feature, model, _ = min(models, key=lambda one: one[2][0] != role)
            keys.setdefault(feature, []).append(key := next(self._ids))
            self._insert(
                model.type, key, ({} if role == feature else {"role": role}) | {"target": target.key}
            )
        if (element := self._elements.get(host.key)) is not None:
            for feature, own in keys.items():
                array = self._elements.get(element.get(feature, ""))
                if array is not None and array.tag.endswith("}FSArray"):
                    self._xml.set(array, "elements", " ".join(own))
                else:
                    self._xml.set(element, feature, " ".join(own))
        return {feature: " ".join(own) for feature, own in keys.items()}

    def _remove(self, gone: set[str]) -> None:
        """As in UIMA, one that something else still points to only leaves the view."""
        pointed = {
            key
            for own, element in (self._elements.items() if gone and self._views else ())
            if own not in gone
            for name, value in element.attrib.items()
            if name not in _NO_REFERENCES and self._may_refer(element, name)
            for key in value.split()
            if key in gone and "sofa" in self._elements[key].attrib
        }
        for key in gone - pointed:
            self._xml.remove(self._elements[key])

    def _may_refer(self, element: Element, name: str) -> bool:
        kind = self._ranges.get(type_name(element.tag), {}).get(name)
        return kind is None or is_reference(kind)

    def _index(self, gone: set[str], added: list[str]) -> None:
        for view in self._views:
            old = view.get("members", "").split()
            new = [key for key in old if key not in gone] + added * (view.get("sofa") == self._sofa)
            if new != old:
                self._xml.set(view, "members", " ".join(new))


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
