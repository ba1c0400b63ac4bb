"""XML without entity expansion, external references or unbounded depth."""

import re
from contextlib import suppress
from typing import NoReturn
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers.expat import ErrorString

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from nerdiag.core.errors import InputError
from nerdiag.formats.common.limits import MAX_NESTING
from nerdiag.formats.common.source import Source

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
STAND_IN = "\ufffd"
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROLS = [chr(code) for code in range(1, 32) if chr(code) not in "\t\n\r"]
_CONTROL_REFERENCE = re.compile(r"&#(?:0*(?:[1-8]|1[124-9]|2[0-9]|3[01])|x0*(?:[1-8BCEFbcef]|1[0-9A-Fa-f]));")
_PROLOG = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+", re.DOTALL)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([^\W\d][\w.-]*)(?=[\s/>])")
_NO_ELEMENT = re.compile(r"<(?:!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>|[!?])", re.DOTALL)
_OTHER_BYTES = bytes(set(range(256)) - set(b"<\n"))
# The parser refuses control characters that XML 1.1 allows, so they pass through it as private-use ones.
_DISGUISE = 0x10FF00
_UNDISGUISED = {_DISGUISE + code: code for code in range(32)}


class _RootReached(Exception):
    pass


class _PrologTarget:
    def start(self, tag: str, attrs: dict[str, str], /) -> NoReturn:
        raise _RootReached


def parse_xml(source: Source) -> Element:
    """The root element. Tags are `{namespace}name`, and control characters are kept."""
    text = source.text.lstrip()
    skipped_lines = source.text.count("\n", 0, len(source.text) - len(text))
    literal = [control for control in _CONTROLS if control in text]
    for control in literal:
        text = text.replace(control, chr(_DISGUISE + ord(control)))
    text, referred = _CONTROL_REFERENCE.subn(_disguise, text)
    builder = TreeBuilder()
    # It holds what was read before an error, too.
    document = builder.start("", {})
    try:
        # Entities can be declared only before the root, so the slow parser that refuses them stops there.
        with suppress(_RootReached):
            guard = DefusedXMLParser(target=_PrologTarget())
            guard.feed(text)
            guard.close()
        parser = XMLParser(target=builder)
        parser.feed(text)
        parser.close()
    except ParseError as error:
        _check_depth(source, document)
        line, column = error.position
        message = f"This is not valid XML ({ErrorString(error.code)} at column {column + 1})."
        raise InputError(
            f"{message} Export the file again.", file=source.name, line=line + skipped_lines, code="bad-xml"
        ) from error
    except DefusedXmlException as error:
        message = "It declares XML entities, which are never expanded. Export it without its DOCTYPE."
        raise InputError(message, file=source.name, code="xml-entities") from error
    _check_depth(source, document)
    if literal or referred:
        _restore_controls(document[0])
    return document[0]


def _check_depth(source: Source, document: Element) -> None:
    parents = [document]
    for _ in range(MAX_NESTING):
        if not (parents := [inner for parent in parents for inner in filter(len, parent)]):
            return
    message = f"Its XML is nested more than {MAX_NESTING} levels deep, which no annotation format needs."
    raise InputError(message, file=source.name, code="too-deep")


def _disguise(match: re.Match[str]) -> str:
    found = match[0]
    return chr(_DISGUISE + (int(found[3:-1], 16) if found[2] == "x" else int(found[2:-1].lstrip("0"))))


def _restore_controls(root: Element) -> None:
    for element in root.iter():
        element.text = element.text and element.text.translate(_UNDISGUISED)
        element.tail = element.tail and element.tail.translate(_UNDISGUISED)
        element.attrib = {key: value.translate(_UNDISGUISED) for key, value in element.attrib.items()}


def element_lines(source: Source, root: Element) -> dict[Element, int]:
    """`root` is the parsed `source`, whose start tags come in the order of its elements."""
    return dict(zip(root.iter(), _start_lines(source.text), strict=False))


def _start_lines(text: str) -> list[int]:
    tags = _NO_ELEMENT.sub(lambda found: "\n" * found[0].count("\n"), text).encode(errors="replace")
    # What is left has a `<` for each start tag, among the line ends.
    marks = np.frombuffer(tags.replace(b"</", b"").translate(None, _OTHER_BYTES), np.uint8)
    starts = (marks == ord("<")).nonzero()[0]
    lines: list[int] = (starts - np.arange(-1, len(starts) - 1)).tolist()
    return lines


def root_tag(source: Source) -> str | None:
    """The root element's name without its prefix (`XMI` for `xmi:XMI`), or None if this is not XML."""
    prolog = _PROLOG.match(source.head)
    root = _ROOT.match(source.head, prolog.end() if prolog else 0)
    return root[1] if root else None


def xml_safe(text: str) -> str:
    """One stand-in for each character that XML 1.0 cannot hold, so offsets keep. It does not escape."""
    if text.isprintable():
        return text
    return _FORBIDDEN.sub(lambda match: " " if match[0].isspace() else STAND_IN, text)
