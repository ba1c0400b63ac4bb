"""Write changes back into an XMI file."""

import re
from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import Element

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, FeatureStructure, short_name
from nerdiag.formats.common.uima.keyed_file import KeyedFile, Keys, is_reference
from nerdiag.formats.common.uima.layers import ENDS
from nerdiag.formats.common.uima.patching import patch_document
from nerdiag.formats.common.xml_edits import XmlText, escaped, markup
from nerdiag.formats.xmi.reader import XMI_ID, XMI_NAMESPACE, cas_of, main_sofa, namespace_of, type_name
from nerdiag.formats.xmi.type_system import feature_ranges

_NO_REFERENCES = {XMI_ID, "begin", "end", "id", "order", "sofa", "sofaNum", "sofaString"}
_SOFA, _VIEW = "uima.cas.Sofa", "uima.cas.View"


def patch(edit: FileEdit) -> Patch:
    return patch_document(edit, XmiFile)


class XmiFile(KeyedFile):
    def __init__(self, reading: Reading) -> None:
        self._xml = XmlText(reading.source)
        root = self._xml.root
        self.cas = cas_of(reading, root)
        self._sofa = main_sofa(reading, root).get(XMI_ID, "")
        self._elements = {element.attrib[XMI_ID]: element for element in root if XMI_ID in element.attrib}
        self._views = [element for element in root if type_name(element.tag) == _VIEW]
        self._last = {type_name(element.tag): element for element in root}
        self._before_text = next(
            (e for e in reversed(root) if type_name(e.tag) not in (_SOFA, _VIEW)), root[0]
        )
        used = [*self._elements, *(key for view in self._views for key in view.get("members", "").split())]
        super().__init__(feature_ranges(reading), used + [one.get(end, "") for one in root for end in ENDS])

    def _array(self, element: Element, name: str, kind: str) -> Element | None:
        """The element that holds a feature's items, if it has one of its own."""
        array = self._elements.get(element.get(name, ""))
        return array if array is not None and array.tag.endswith(f"}}{kind}") else None

    def set(self, member: FeatureStructure, name: str, value: Any) -> None:
        xml, element = self._xml, self._elements[member.key]
        items = list(map(_spelt, value)) if isinstance(value, list) else []
        if items and (array := self._array(element, name, "StringArray")) is not None:
            xml.set_texts(array, "elements", items)
            return
        xml.set_texts(element, name, items)
        xml.set(element, name, None if value is None or items else _spelt(value))
        if name == "value" and type_name(element.tag) != member.type == NAMED_ENTITY:
            # DKPro's subtype names the old label.
            xml.rename(element, self._tag(NAMED_ENTITY))

    def set_slots(self, host: FeatureStructure, feature: str, keys: list[str]) -> None:
        element = self._elements[host.key]
        if (array := self._array(element, feature, "FSArray")) is not None:
            element, feature = array, "elements"
        self._xml.set(element, feature, " ".join(keys))

    def _tag(self, layer: str) -> str:
        wish = re.sub(r"\W|^(?i:xml)|^\d", "_", short_name(layer.rpartition(".")[0])) or "noNamespace"
        return f"{self._xml.prefix(namespace_of(layer), wish)}:{short_name(layer)}"

    def add(self, member: FeatureStructure, slots: Keys, *, is_slot: bool = False) -> None:
        attributes, content = {f"{self._xml.prefix(XMI_NAMESPACE, 'xmi')}:id": member.key}, ""
        attributes |= {} if is_slot else {"sofa": self._sofa}
        attributes |= {"begin": str(member.begin), "end": str(member.end)} if member.has_offsets else {}
        attributes |= {name: ends[0].key for name, ends in member.refs.items()}
        attributes |= {name: " ".join(keys) for name, keys in slots.items()}
        for name, value in member.values.items():
            if isinstance(value, list):
                content += "".join(markup(name, {}, escaped(_spelt(item))) for item in value)
            elif value is not None:
                attributes[name] = _spelt(value)
        after = self._last.get(member.type, self._before_text)
        self._xml.insert(after, markup(self._tag(member.type), attributes, content))

    def finish(self, gone: Collection[str], added: list[str]) -> str:
        pointed = {
            key
            for own, element in (self._elements.items() if gone and self._views else ())
            if own not in gone
            for name, value in element.attrib.items()
            if name not in _NO_REFERENCES and self._may_refer(element, name)
            for key in value.split()
            if key in gone and "sofa" in self._elements[key].attrib
        }
        for key in gone:
            if key not in pointed:
                self._xml.remove(self._elements[key])
        for view in self._views:
            old = view.get("members", "").split()
            new = [key for key in old if key not in gone] + added * (view.get("sofa") == self._sofa)
            if new != old:
                self._xml.set(view, "members", " ".join(new))
        return self._xml.text()

    def _may_refer(self, element: Element, name: str) -> bool:
        kind = self.ranges.get(type_name(element.tag), {}).get(name)
        return kind is None or is_reference(kind)


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
