"""The quick ways of reading tokens give what the general ones give."""

import pytest

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.uima.layers import LayeredText
from nerdiag.formats.common.xml_input import parse_xml
from nerdiag.formats.webanno import reader as webanno
from nerdiag.formats.xmi import reader as xmi
from tests.formats import uima_samples

SEGMENTS = 'xmlns:s="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmi:version'
TOKENS = """
<s:Token xmi:id="2" sofa="1" begin="0" end="3" order="0"/>

<s:Token xmi:id="3" sofa="1" begin="4" end="7" order="0"/>
<s:Token xmi:id="4" sofa="1" begin="8" end="10" order="0"/>
"""
RELATION = '<c:Link xmi:id="9" sofa="1" begin="8" end="10" Governor="3" Dependent="4"/>'


def reading_of(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    return Reading(Source(tmp_path / "a"))


def described(cas):
    text = LayeredText.of(cas, "")
    members = [one for own in (text.spans | text.relations).values() for one in own]
    members += [end for one in members for ends in one.refs.values() for end in ends]
    marks = [(one.type, one.begin, one.end, one.values, one.line) for one in members]
    return cas.text, text.tokens.tolist(), text.sentences.tolist(), marks


@pytest.mark.parametrize(
    ("tokens", "members", "is_quick"),
    [
        (TOKENS, "2 3 4 9", True),
        (TOKENS, "4 2 9", True),
        (TOKENS.replace('begin="4"', 'begin="x"'), "2 3 4 9", True),
        (f"<!--{TOKENS}-->", "2 3 4 9", False),
        (f"<c:Group>{TOKENS}</c:Group>", "2 3 4 9", False),
        (TOKENS.replace('"3" sofa', '"2" sofa'), "2 4 9", False),
        (TOKENS.replace("<s:", "<c:"), "2 3 4 9", False),
    ],
    ids=["plain", "outside the view", "bad offset", "comment", "nested", "repeated id", "own type"],
)
def test_xmi(tmp_path, tokens, members, is_quick):
    text = uima_samples.xmi(tokens + RELATION, members, "Ada met Bo").replace("xmi:version", SEGMENTS)
    quick, general = reading_of(tmp_path, text), reading_of(tmp_path, text)
    (cas,) = xmi.parse(quick)
    assert described(cas) == described(xmi.cas_of(general, parse_xml(general.source)))
    assert quick.notices == general.notices
    assert bool(len(cas.tokens)) == is_quick


@pytest.mark.parametrize("sample", [uima_samples.TSV, uima_samples.TSV_WITH_LINKS], ids=["spans", "links"])
def test_webanno(tmp_path, sample):
    reading = reading_of(tmp_path, sample.replace("→", "\t"))
    (cas,) = webanno.parse(reading)
    assert len(cas.tokens)
    assert described(cas) == described(webanno.read_table(reading).cas)
