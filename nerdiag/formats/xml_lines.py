"""The line on which each element of an XML file starts, for notices."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from nerdiag.formats.source import Source

_MARKUP = re.compile(r"<(?:!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>|([^/!?]))", re.DOTALL)


def element_lines(source: Source, root: Element) -> dict[Element, int]:
    """`root` is the parsed `source`, whose start tags come in the order of its elements."""
    return dict(zip(root.iter(), _start_lines(source.text), strict=False))


def _start_lines(text: str) -> Iterator[int]:
    line, counted = 1, 0
    for found in _MARKUP.finditer(text):
        if found[1]:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            yield line
