"""Stand-off XML of a team's own making, written back."""

from dataclasses import replace
from random import Random

import pytest

import nerdiag
from nerdiag import Span
from nerdiag.corpus.edits import rebuild
from tests.writing_back import edited, files_in, said

TEXT = "Ada Berg left Oslo & Co in May for PER"
ADA, OSLO, MAY = (0, 8, "PER"), (14, 23, "LOC"), (27, 30, "DATE")
SPANS = {
    "attributes": "<mark id='T{start}' start='{start}'  end='{end}' type='{label}' text='{words}' />",
    "the label as a name": '<{label} id="T{start}" start="{start}" end="{end}" text="{words}"/>',
    "the words as content": '<n:mark start="{start}" end="{end}" label="{label}">{words}</n:mark>',
    "children": "<mark>\r\n\t\t\t<start>{start}</start><end>{end}</end>\r\n"
    "\t\t\t<label><![CDATA[{label}]]></label>\r\n\t\t</mark>",
    "named features": '<mark start="{start}" end="{end}"><feature name="type" value="{label}"/></mark>',
    "further in": '<mark><class>{label}</class><at start="{start}" end="{end}"/><is>{words}</is></mark>',
    "a range": "<mark><span>{start},{end}</span><type>{label}</type></mark>",
}


def document(shape, *spans, text=TEXT):
    marks = (
        SPANS[shape].format(start=start, end=end, label=label, words=text[start:end].replace("&", "&amp;"))
        for start, end, label in spans
    )
    inner = "".join(f"\r\n\t\t{one}" for one in marks)
    return (
        f"<?xml version='1.0'?>\r\n<doc xmlns:n='urn:n'><!-- <PER/> -->\r\n\t<TEXT><![CDATA[{text}]]></TEXT>"
        f"\r\n\t<marks>{inner}\r\n\t</marks>\r\n</doc>"
    ).encode()


def written(tmp_path, shape):
    (tmp_path / "kim").mkdir()
    (tmp_path / "kim/a.xml").write_bytes(document(shape, ADA, OSLO, MAY))
    (tmp_path / "kim/b.xml").write_bytes(document(shape, ADA, OSLO, MAY, text=f"{TEXT} again"))
    return tmp_path / "kim"


def copy_with(tmp_path, shape, *spans):
    corpus = nerdiag.load(source := written(tmp_path, shape))
    work = replace(corpus.annotation(0, 0), spans=[Span.at(*one) for one in spans])
    nerdiag.save(rebuild(corpus, corpus.layers, [(0, 0, work)]), tmp_path / "out", "source", source=source)
    return (tmp_path / "out/a.xml").read_bytes()


@pytest.mark.parametrize("shape", SPANS)
def test_labels_swap_and_merge(tmp_path, shape):
    names = {"PER": "LOC", "LOC": "TIME", "DATE": "TIME"}
    nerdiag.convert(written(tmp_path, shape), to="source", output=tmp_path / "out", map=names)
    wanted = document(shape, (0, 8, "LOC"), (14, 23, "TIME"), (27, 30, "TIME"))
    assert (tmp_path / "out/a.xml").read_bytes() == wanted


@pytest.mark.parametrize("shape", SPANS)
@pytest.mark.parametrize(
    "spans", [[ADA, (14, 23, "PER"), MAY], [ADA, (14, 18, "LOC"), MAY], [OSLO, MAY], [(0, 3, "ORG"), OSLO]]
)
def test_only_the_changed_span_differs(tmp_path, shape, spans):
    assert copy_with(tmp_path, shape, *spans) == document(shape, *spans)


@pytest.mark.parametrize("shape", ["children", "named features"])
def test_a_new_span_is_spelt_like_its_neighbour_and_stands_in_order(tmp_path, shape):
    spans = ADA, (9, 13, "ACT"), OSLO, MAY
    assert copy_with(tmp_path, shape, *spans) == document(shape, *spans)


@pytest.mark.parametrize("shape", SPANS)
def test_random_edits_read_back(tmp_path, shape):
    corpus = nerdiag.load(source := written(tmp_path, shape))
    for seed in range(4):
        wanted, out = edited(corpus, Random(seed), 5), tmp_path / str(seed) / "kim"
        nerdiag.save(wanted, out, "source", source=source)
        assert said(nerdiag.load(out)) == said(wanted) and files_in(out).keys() == files_in(source).keys()


def test_a_file_without_spans_is_read_and_gets_one_like_those_beside_it(tmp_path):
    source = written(tmp_path, "children")
    for path in source.iterdir():
        path.write_bytes(path.read_bytes().replace(b"marks>", b"entities>"))
    other = "Bo stayed at home"
    (source / "c.xml").write_bytes(document("children", text=other).replace(b"marks>", b"entities>"))
    corpus = nerdiag.load(source)
    work = replace(corpus.annotation(2, 0), spans=[Span.at(0, 2, "PER")])
    nerdiag.save(rebuild(corpus, corpus.layers, [(2, 0, work)]), tmp_path / "out", "source", source=source)
    wanted = document("children", (0, 2, "PER"), text=other).replace(b"marks>", b"entities>")
    assert (tmp_path / "out/c.xml").read_bytes() == wanted


def test_an_offset_that_is_a_range(tmp_path):
    spans = '<entity charOffset="0-7" type="PER" text="Ada Berg"/>'
    spans += '<entity charOffset="14-17" type="LOC" text="Oslo"/>'
    (tmp_path / "a.xml").write_text(f'<doc><sentence text="Ada Berg left Oslo">{spans}</sentence></doc>')
    assert list(nerdiag.load(tmp_path / "a.xml").annotation(0, 0).spans) == [
        Span.at(*ADA),
        Span.at(14, 18, "LOC"),
    ]
