"""From the changed tree of a stand-off XML file back to its text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_edits import XmlText, escaped, markup
from nerdiag.formats.common.xml_input import root_tag
from nerdiag.formats.mapped.trees import NamedNodes, from_xml, local_name, repeated_tags
from nerdiag.formats.mapped.writeback.draft import Draft, Unwritable

_NAME = re.compile(r"[^\W\d][\w.-]*")
_PEERS = 50


@dataclass(eq=False)
class _Child:
    """A value under its element's name. One that is wanted has the `element` that it stems from, if any."""

    key: str
    value: Any
    is_listed: bool
    element: Element | None = None


class _Models:
    """A file's first element of each name and of each set of fields, for new ones to copy."""

    def __init__(self, source: Source) -> None:
        self.xml = XmlText(source)
        self.lists = repeated_tags(self.xml.root)
        self.found: dict[object, Element] = {}
        for element in self.xml.root.iter():
            name, fields = local_name(element.tag), _fields(element)
            for key in ((name, fields), name, fields):
                self.found.setdefault(key, element)


def _fields(element: Element) -> frozenset[str]:
    names = [*element.attrib, *(child.tag for child in element)]
    return frozenset(map(local_name, names + ["text"] * bool(names and (element.text or "").strip())))


def xml_text(reading: Reading, draft: Draft) -> str:
    if draft.after:
        raise Unwritable("it would need a second root element")
    store = _Store(reading, draft)
    xml = store.own.xml
    store.change(xml, xml.root, draft.given[0], draft[0])
    return xml.text()


class _Store:
    def __init__(self, reading: Reading, draft: Draft) -> None:
        self.reading, self.draft = reading, draft
        self.own = _Models(reading.source)

    def change(self, xml: XmlText, element: Element, old: Any, new: Any) -> None:
        """Make an element that was read as `old` read as `new`."""
        if old == new:
            return
        if not isinstance(old, dict) and not isinstance(new, dict):
            xml.set_content(element, _spelt(new))
            return
        old, new = (
            one if isinstance(one, dict) else {"text": one} if one and one.strip() else {}
            for one in (old, new)
        )
        tags = {local_name(child.tag) for child in element}
        written = {name.rpartition(":")[2]: name for name in xml.attribute_names(element)}
        inner = "content" if "text" in tags or "text" in written else "text"
        children = set(tags)
        for key in {**old, **new}:
            value = new.get(key)
            if key in tags or old.get(key) == value:
                continue
            if key in written:
                xml.set(element, written[key], None if value is None else _spelt(value))
            elif key == inner and key in old:
                if len(element):
                    raise Unwritable(f"the element {xml.name(element)} has both text and other elements")
                xml.set_content(element, _spelt(value))
            elif isinstance(value, list | dict) or key in self.own.found or not element.attrib:
                children.add(key)
            else:
                xml.set(element, _checked(key), _spelt(value))
        if children:
            had = list(_children_read(element, old))
            wanted = [one for key in new if key in children for one in _children(key, new[key])]
            self._pair(had, wanted, is_copy=xml is not self.own.xml)
            self._change_children(xml, element, had, wanted)

    def _pair(self, had: Sequence[_Child], wanted: Sequence[_Child], *, is_copy: bool) -> None:
        """Give each wanted child its element. One whose label is its name keeps it under another name."""
        free = dict.fromkeys(had)

        def by(of_old: Callable[[_Child], object], of_new: Callable[[_Child], object] | None = None) -> None:
            waiting: dict[object, list[_Child]] = defaultdict(list)
            for one in reversed(free):
                waiting[of_old(one)].append(one)
            for one in wanted:
                if one.element is None and (same := waiting.get((of_new or of_old)(one))):
                    one.element = same[-1].element
                    del free[same.pop()]

        by(lambda one: id(self.draft.successor(one.value)), lambda one: id(one.value))
        by(lambda one: (one.key, repr(one.value)))
        by(lambda one: repr(one.value) if one.is_listed else one)
        by(lambda one: one if one.is_listed and isinstance(one.value, dict) and not is_copy else one.key)

    def _change_children(
        self, xml: XmlText, parent: Element, had: Sequence[_Child], wanted: Sequence[_Child]
    ) -> None:
        read = {one.element: one for one in had}
        firsts = {one.key: one.element for one in reversed(had)}
        latest: dict[str, Element] = {}
        for one in wanted:
            if one.element is None:
                new = self._new(one)
                if one.key in latest:
                    xml.insert(latest[one.key], new)
                elif (first := firsts.get(one.key)) is not None:
                    xml.insert_before(first, new)
                else:
                    xml.append(parent, new)
                continue
            old = read.pop(one.element)
            if old.key != one.key:
                _rename(xml, one.element, one.key)
            self.change(xml, one.element, old.value, one.value)
            latest[one.key] = one.element
        for element in read:
            assert element is not None
            xml.remove(element)

    def _new(self, child: _Child) -> str:
        """A copy of the most similar element. A file that has no span yet learns from those beside it."""
        key, value = _checked(child.key), child.value
        fields = frozenset(value if isinstance(value, dict) else ())
        for models in self._models():
            likes = (models.found.get(one) for one in ((key, fields), key, fields or None))
            if (model := next((one for one in likes if one is not None), None)) is not None:
                copy = models.xml.unchanged()
                _rename(copy, model, key)
                self.change(copy, model, from_xml(model, models.lists), value)
                return copy.markup_of(model)
            if not fields:
                return markup(key, {}, escaped(_spelt(value)))
        nested = {name: one for name, one in value.items() if isinstance(one, list | dict)}
        plain = {_checked(name): _spelt(one) for name, one in value.items() if name not in nested}
        return markup(key, plain, "".join(self._new(one) for n in nested for one in _children(n, nested[n])))

    def _models(self) -> Iterator[_Models]:
        yield self.own
        source = self.reading.source
        for peer in self.reading.peers[:: len(self.reading.peers) // _PEERS + 1]:
            if (key := ("XML models", peer)) not in self.reading.memo:
                self.reading.memo[key] = None
                with suppress(InputError):
                    self.reading.memo[key] = _Models(peer) if root_tag(peer) == root_tag(source) else None
            yield from filter(None, [self.reading.memo[key]])


def _children(key: str, value: Any) -> list[_Child]:
    if isinstance(value, NamedNodes):
        return [_Child(key, one, is_listed=False) for one in value.listed()]
    own = value if isinstance(value, list) else [value]
    return [_Child(key, one, isinstance(value, list)) for one in own if one is not None]


def _children_read(element: Element, node: dict[str, Any]) -> Iterator[_Child]:
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for inner in element:
        by_tag[inner.tag].append(inner)
    # Of two namespaces that have the same name, only the later is read.
    for key, elements in {local_name(tag): own for tag, own in by_tag.items()}.items():
        for child, inner in zip(_children(key, node[key]), elements, strict=True):
            child.element = inner
            yield child


def _rename(xml: XmlText, element: Element, name: str) -> None:
    xml.rename(element, "".join(xml.name(element).rpartition(":")[:2]) + _checked(name))


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise Unwritable(f"'{name}' cannot be a name in XML")
    return name


def _spelt(value: Any) -> str:
    if isinstance(value, list | dict):
        raise Unwritable("one XML value would have to hold several")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
