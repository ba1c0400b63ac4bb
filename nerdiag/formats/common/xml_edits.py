"""Changing the elements of an XML text, so that every other character stays."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import count
from xml.etree.ElementTree import Element

from nerdiag.formats.common.edits import spliced
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import parse_xml, xml_safe

_MARKUP = re.compile(
    r"""<(?:!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>|![^\[>]*(?:\[.*?\])?\s*>|(/?)([^\s/>]+)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_LINE_START = re.compile(r"\r?\n[ \t]*\Z")
_INDENT = re.compile(r">\r?\n([ \t]+)<")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_QUOTES = {'"': "&quot;", "'": "&apos;"}


@dataclass(slots=True)
class _Extent:
    """An element is `[start, end)`, its start tag ends at `inside`, and its end tag starts at `closing`."""

    name: str
    start: int
    inside: int
    closing: int
    end: int


def escaped(value: str, quote: str = "") -> str:
    marks = _ESCAPES | ({quote: _QUOTES[quote]} if quote else {})
    return "".join(marks.get(letter, letter) for letter in xml_safe(value))


def markup(name: str, attributes: Mapping[str, str], content: str = "") -> str:
    """A new element. `content` is markup already."""
    head = name + "".join(_attribute(key, value) for key, value in attributes.items())
    return f"<{head}>{content}</{name}>" if content else f"<{head}/>"


def _attribute(name: str, value: str) -> str:
    return ' {}="{}"'.format(name, escaped(value, '"'))


class XmlText:
    """A file's elements under `root`, and the text that edits make of them. The tree itself never changes.

    Names are given as they are written, with their prefix. What is new is indented like its neighbour.
    """

    def __init__(self, source: Source) -> None:
        self._text, self.root = source.text, parse_xml(source)
        self._extents = dict(zip(self.root.iter(), _extents(self._text), strict=True))
        declared = {found[1]: found[3] for found in self._written(self.root)}
        self._prefixes = {name[6:]: uri for name, uri in declared.items() if name.startswith("xmlns:")}
        self._forget_edits()

    def _forget_edits(self) -> None:
        self._attributes: dict[Element, dict[str, str | None]] = defaultdict(dict)
        self._contents: dict[Element, str] = {}
        self._preceding: dict[Element, list[str]] = defaultdict(list)
        self._names: dict[Element, str] = {}
        self._children: dict[Element, list[str]] = defaultdict(list)
        self._following: dict[Element, list[str]] = defaultdict(list)
        self._removed: set[Element] = set()

    def unchanged(self) -> "XmlText":
        """The same file with edits of its own, in which to make a new element out of an old one."""
        other = copy(self)
        other._forget_edits()
        return other

    def attribute_names(self, element: Element) -> list[str]:
        return [found[1] for found in self._written(element) if found[1].partition(":")[0] != "xmlns"]

    def name(self, element: Element) -> str:
        return self._extents[element].name

    def prefix(self, namespace: str, wish: str) -> str:
        """The root's prefix for a namespace. It is declared if need be."""
        if known := [name for name, uri in self._prefixes.items() if uri == namespace]:
            return known[0]
        name = next(own for n in count(1) if (own := f"{wish}{n if n > 1 else ''}") not in self._prefixes)
        self._prefixes[name] = self._attributes[self.root][f"xmlns:{name}"] = namespace
        return name

    def set(self, element: Element, name: str, value: str | None) -> None:
        """None removes the attribute."""
        self._attributes[element][name] = value

    def rename(self, element: Element, name: str) -> None:
        self._names[element] = name

    def remove(self, element: Element) -> None:
        self._removed.add(element)

    def insert(self, after: Element, new: str) -> None:
        self._following[after].append(new)

    def insert_before(self, element: Element, new: str) -> None:
        self._preceding[element].append(new)

    def append(self, parent: Element, new: str) -> None:
        (self._following[parent[-1]] if len(parent) else self._children[parent]).append(new)

    def set_content(self, element: Element, text: str) -> None:
        """For an element without children. CDATA stays CDATA, if it can hold the text."""
        is_raw = self._text.startswith("<![CDATA[", self._extents[element].inside)
        is_raw &= "]]>" not in text and "\r" not in text
        self._contents[element] = f"<![CDATA[{xml_safe(text)}]]>" if is_raw else escaped(text)

    def set_texts(self, element: Element, name: str, texts: Sequence[str]) -> None:
        """Make its children of this name have these texts. Those that have one of them already stay."""
        own = [child for child in element if child.tag == name]
        self._removed.update(child for child in own if child.text not in texts)
        for text in texts:
            if all(child.text != text for child in own):
                new = markup(name, {}, escaped(text))
                (self._following[own[-1]] if own else self._children[element]).append(new)

    def text(self) -> str:
        return spliced(self._text, self._all_changes())

    def markup_of(self, element: Element) -> str:
        """One element, which has all the edits."""
        first, last = self._extents[element].start, self._extents[element].end
        changes = [(start - first, end - first, new) for start, end, new in self._all_changes()]
        return spliced(self._text[first:last], changes)

    def _all_changes(self) -> list[tuple[int, int, str]]:
        gone = {inner for element in self._removed for inner in element.iter()}
        changes = [
            (self._lead(element), self._extents[element].end, "")
            for element in self._removed - {inner for one in self._removed for inner in one}
        ]
        for element in {*self._attributes, *self._names, *self._children, *self._contents} - gone:
            changes += self._changes(element)
        for added in (self._following, self._preceding):
            for element, new in added.items():
                extent, start = self._extents[element], self._lead(element)
                at = extent.end if added is self._following else start
                changes.append((at, at, "".join(self._text[start : extent.start] + one for one in new)))
        return changes

    def _lead(self, element: Element) -> int:
        """Where the line break and indentation before an element start."""
        start = self._extents[element].start
        while start and self._text[start - 1] in " \t":
            start -= 1
        return start - (2 if self._text.endswith("\r\n", 0, start) else self._text.endswith("\n", 0, start))

    def _written(self, element: Element) -> list[re.Match[str]]:
        extent = self._extents[element]
        return list(_ATTRIBUTE.finditer(self._text, extent.start, extent.inside))

    def _changes(self, element: Element) -> list[tuple[int, int, str]]:
        extent, written = self._extents[element], self._written(element)
        name, values = self._names.get(element, extent.name), dict(self._attributes.get(element, {}))
        last = extent.start + 1 + len(extent.name)
        changes = [(extent.start + 1, last, name)]
        for found in written:
            last = found.end()
            if found[1] in values:
                value = values.pop(found[1])
                changes.append(
                    (*found.span(), "") if value is None else (*found.span(3), escaped(value, found[2]))
                )
        changes += [
            (last, last, _attribute(key, value)) for key, value in values.items() if value is not None
        ]
        children = self._contents.get(element, "") + "".join(self._children.get(element, ()))
        blank = self._text[extent.inside : extent.closing]
        if element in self._children and blank.isspace() and (margin := _LINE_START.search(blank)):
            lead = margin[0] + (step[1] if (step := _INDENT.search(self._text)) else "")
            changes.append((extent.inside, extent.inside, lead + lead.join(self._children[element])))
            children = ""
        if extent.inside < extent.end:
            changes += [(extent.inside, extent.closing, "")] * (element in self._contents)
            changes.append((extent.closing, extent.closing + 2 + len(extent.name), f"{children}</{name}"))
        elif children:
            changes.append((extent.end - 2, extent.end, f">{children}</{name}>"))
        return changes


def _extents(text: str) -> list[_Extent]:
    """In the order of their start tags."""
    extents, unclosed = [], list[_Extent]()
    for found in _MARKUP.finditer(text):
        start, end = found.span()
        if found[1]:
            extent = unclosed.pop()
            extent.closing, extent.end = start, end
        elif found[2]:
            extents.append(_Extent(found[2], start, end, end, end))
            if text[end - 2] != "/":
                unclosed.append(extents[-1])
    return extents
