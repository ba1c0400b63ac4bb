"""The shared XML parser's guards and lines, and the shared writer's escapes."""

from xml.etree.ElementTree import fromstring

import pytest

from nerdiag.core.errors import InputError
from nerdiag.formats.common.limits import MAX_NESTING
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import element_lines, parse_xml
from nerdiag.formats.common.xml_output import leaf, parent

ENTITY = '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'


@pytest.fixture
def source_of(tmp_path):
    def made(text):
        (tmp_path / "a.xml").write_bytes(text.encode())
        return Source(tmp_path / "a.xml", "utf-8")

    return made


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (ENTITY, "xml-entities"),
        (f"<!--{' ' * 3_000_000}-->{ENTITY}", "xml-entities"),
        # The parser takes such a text for UTF-16, though no search would find <!ENTITY in it.
        ("\0".join(ENTITY) + "\0", "xml-entities"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>&e;</a>', "bad-xml"),
        ("<a>" * (MAX_NESTING + 1) + "</a>" * (MAX_NESTING + 1), "too-deep"),
        ("<a>" * 200_000, "too-deep"),
        ("<!-- only this -->", "bad-xml"),
    ],
    ids=["entity", "late", "wide", "undeclared", "deep", "unclosed", "no root"],
)
def test_unsafe_xml_is_refused(source_of, text, code):
    with pytest.raises(InputError) as caught:
        parse_xml(source_of(text))
    assert caught.value.code == code


def test_the_deepest_nesting_is_read(source_of):
    root = parse_xml(source_of("<a>" * MAX_NESTING + "</a>" * MAX_NESTING))
    assert len(list(root.iter())) == MAX_NESTING


def test_lines_pass_over_what_only_looks_like_a_tag(source_of):
    source = source_of(
        '\n<?xml version="1.0"?>\n<!DOCTYPE a>\n<a>é<!-- <x>\n-->\n<b><![CDATA[<x>\n]]></b><c\n/><d/></a>'
    )
    lines = element_lines(source, parse_xml(source))
    assert {element.tag: line for element, line in lines.items()} == {"a": 4, "b": 6, "c": 7, "d": 8}


def test_written_marks_and_line_ends_read_back():
    odd = "<a> & \"b\" 'c'\t\r\n]]>"
    (child,) = fromstring(parent("a", {}, [leaf("b", {"c": odd}, odd)], 0))
    assert child.get("c") == child.text == odd
