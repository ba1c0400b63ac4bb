"""Whatever these writers keep comes back the same, and whatever they do not keep is listed."""

import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.losses import without_fragments
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.registry import get_format
from tests.formats.readback import read, save
from tests.support import corpus_of

PIECES = ["Ada", "Oslo", "Zoë", "🙂", "e\u0301", "北京", " ", " ", ". ", "\n", "\r\n", "\t", "\u00a0"]
PIECES += ["\u2028", "#", "\\", "\\t", "|", "_", '"', "<&>", "O", ",", "?"]
LABELS = ["PER", "WORK-OF-ART", "a_b", "x|y[1]", "*", "_", "a->b;c", "地名", "🙂", "back\\slash", "O", "a:b"]


@st.composite
def works(draw, labels=LABELS):
    """A text, with spans that nest, cross, stack and have gaps, and relations between them."""
    text = "".join(draw(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14))) + "end"
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=4, unique=True).map(sorted)
    spans = []
    for cuts in draw(st.lists(edges, max_size=5)):
        span = Span(tuple(zip(cuts[::2], cuts[1::2], strict=False)), draw(st.sampled_from(labels)))
        if span.text_in(text).strip():
            spans.append(span.trimmed(text))
    ends = st.sampled_from(spans) if spans else st.nothing()
    links = draw(
        st.lists(st.builds(Link.relation, st.sampled_from(labels), ends, ends), max_size=2 * bool(spans))
    )
    return text, Annotation(spans, links)


def written(name, text, work, **options):
    """The corpus's own annotation, the output, and the result of reading it."""
    corpus = corpus_of(text, A=work)
    chosen = get_format(name)
    output = chosen.write(corpus, WriteOptions(**options))
    with tempfile.TemporaryDirectory() as folder:
        paths = [save(Path(folder), file or "d1.conll", data) for file, data in output.files.items()]
        result = read(name, next(path for path in paths if path.suffix == chosen.suffixes[0]))
    assert chosen.sniff(result.reading.source) > 0.5
    assert [notice for notice in result.reading.notices if notice.level != "info"] == []
    return corpus.annotation(0, 0), output, result


def normal(text, work):
    work = corpus_of(text, A=work).annotation(0, 0)
    return list(work.spans), sorted(work.links)


def lost(output):
    return {notice.code for notice in output.losses}


@given(works())
def test_brat(case):
    text, work = case
    work, output, result = written("brat", text, work)
    assert (result.texts, lost(output) - {"lost-labels"}) == ([text], set())
    assert normal(text, result.entries[0].annotation) == normal(text, work)


@pytest.mark.parametrize("name", ["xmi", "webanno"])
@given(works([*LABELS, "two words", "tab\there"]))
def test_uima(name, case):
    text, work = case
    work, output, result = written(name, text, work)
    assert normal(text, result.entries[0].annotation) == normal(text, without_fragments(work))
    assert ("lost-fragments" in lost(output)) == any(len(span.fragments) > 1 for span in work.spans)
    assert ("lost-whitespace" in lost(output)) == (result.texts != [text])
    assert [c if not c.isspace() else " " for c in result.texts[0]] == [
        c if not c.isspace() else " " for c in text
    ]


def by_letters(text, spans):
    before = [len("".join(text[:at].split())) for at in range(len(text) + 1)]
    return sorted((before[span.start], before[span.end], span.label) for span in spans)


@given(
    works([*LABELS, "two words"]), st.sampled_from(["iob1", "iob2", "bioes", "bilou", "bmeow"]), st.booleans()
)
def test_conll(case, scheme, comments):
    text, work = case
    work, output, result = written("conll", text, work, scheme=scheme, comments=comments)
    (back,), (entry,) = result.texts, result.entries
    assert "".join(back.split()) == "".join(text.split())
    assert by_letters(back, entry.annotation.spans) == by_letters(text, without_fragments(work).spans)
    assert ("lost-relations" in lost(output)) == bool(work.links)
    assert ("lost-whitespace" in lost(output)) == (back != text)


@pytest.mark.parametrize(
    ("text", "spans", "options", "rows", "listed"),
    [
        ("In (Oslo) now", [(4, 8, "LOC")], {}, "In O,( O,Oslo B-LOC,) O,now O", 0),
        ("Ulm Bank", [(0, 8, "ORG"), (0, 3, "LOC")], {}, "Ulm B-ORG B-LOC,Bank I-ORG O", 0),
        ("Ulm Bank", [(0, 8, "ORG"), (0, 3, "LOC")], {"flat": True}, "Ulm B-ORG,Bank I-ORG", 1),
        ("Oslofjord froze", [(0, 4, "LOC")], {}, "Oslo B-LOC,fjord O,froze O", 1),
        ("Oslofjord froze", [(0, 4, "LOC")], {"mid_token": "widen"}, "Oslofjord B-LOC,froze O", 1),
        ("Oslofjord froze", [(0, 4, "LOC")], {"mid_token": "drop"}, "Oslofjord O,froze O", 1),
        ("Ada Bo", [(0, 3, "PER"), (4, 6, "PER")], {"scheme": "io"}, "Ada I-PER,Bo I-PER", 1),
        ("Ada  left", [(0, 5, "PER")], {}, "Ada B-PER,left O", 1),
        ("Ada left", [(0, 3, "a\tb")], {}, "Ada B-a b,left O", 1),
    ],
)
def test_conll_rows_and_what_is_listed(text, spans, options, rows, listed):
    _, output, _ = written("conll", text, spans, **options)
    assert output.files[""].decode().strip().replace("\t", " ").split("\n") == rows.split(",")
    general = {"lost-ids", "lost-whitespace", "tag-levels"}
    assert len([notice for notice in output.losses if notice.code not in general]) == listed


def test_a_line_break_does_not_break_a_comment():
    _, output, result = written("conll", "Ada\nleft", [], comments=True)
    assert b"\n# text = Ada left\n" in output.files[""]
    assert (result.texts, result.records[0].document.id) == (["Ada left"], "d1")


def test_conll_keeps_partial_coverage():
    work = Annotation([Span.at(0, 8, "ORG"), Span.at(0, 3, "LOC")], covered=[(0, 8)])
    _, _, result = written("conll", "Ulm Bank froze", work)
    assert [(e.annotator, e.annotation.covered) for e in result.entries] == [(None, [(0, 8)])]


def test_xmi_has_a_stand_in_for_control_characters():
    _, output, result = written("xmi", "Ada\x0cOslo", [(4, 8, "LOC")])
    assert (result.spans(), lost(output)) == ([("Oslo", "LOC")], {"lost-characters"})


def test_brat_lists_respelt_labels_and_reads_them_back():
    _, output, result = written("brat", "Ada left", [(0, 3, "Focal Term")])
    assert (result.spans(), lost(output)) == ([("Ada", "Focal Term")], {"lost-labels"})
    assert list(result.reading.schema.labels) == ["Focal Term"]


@pytest.mark.parametrize("name", ["brat", "xmi", "webanno"])
def test_document_ids_become_distinct_safe_names(name):
    corpus = corpus_of(["a", "b", "c", "d"], A=[[]] * 4)
    ids = ["../x", "Doc", "doc", "con"]
    corpus = replace(
        corpus, documents=tuple(replace(d, id=i) for d, i in zip(corpus.documents, ids, strict=True))
    )
    output = get_format(name).write(corpus, WriteOptions())
    stems = [Path(file).stem for file in output.files if file.endswith(get_format(name).suffixes[0])]
    assert (stems, lost(output)) == (["_._x", "Doc", "doc_3", "_con"], {"lost-ids"})
