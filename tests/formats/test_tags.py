import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from nerdiag.corpus.tag_rows import encode
from nerdiag.formats.common.tag_spelling import parse_tag
from nerdiag.formats.common.tags import TagColumn, decode, detect_scheme


def column(*sentences):
    return TagColumn.of(sentence.split() for sentence in sentences)


@pytest.mark.parametrize(
    ("scheme", "tags", "found"),
    [
        ("iob1", "I-PER I-PER B-PER O I-LOC", "iob1"),
        ("iob2", "B-PER I-PER B-PER O B-LOC", "iob2"),
        ("bioes", "B-PER E-PER S-PER O S-LOC", "bioes"),
        ("bilou", "B-PER L-PER U-PER O U-LOC", "bioes"),
        ("bmeow", "B-PER E-PER W-PER O W-LOC", "bioes"),
    ],
)
def test_each_scheme_spells_the_same_spans(scheme, tags, found):
    spans = [(0, 2, "PER"), (2, 3, "PER"), (4, 5, "LOC")]
    decoded = decode(column(tags))
    assert (decoded.scheme, decoded.spans) == (found, spans)
    assert len(decoded.bad_starts) == len(decoded.bad_ends) == 0
    assert encode(spans, 5, scheme) == tags.split()


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        ("B-home-city B-work-city", [(0, 1, "home-city"), (1, 2, "work-city")]),
        ("B I O B", [(0, 2, "ENTITY"), (3, 4, "ENTITY")]),
        ("B-X E-X B-X E-X", [(0, 2, "X"), (2, 4, "X")]),
        ("B-X I-X I-X E-X", [(0, 4, "X")]),
        ("B-X I-Y", [(0, 1, "X"), (1, 2, "Y")]),
        ("PER PER O e-mail LOC", [(0, 2, "PER"), (3, 4, "e-mail"), (4, 5, "LOC")]),
        ("PER-B PER-I O", [(0, 2, "PER")]),
        ("B_PER I_PER O", [(0, 2, "PER")]),
    ],
)
def test_decoding(tags, spans):
    assert decode(column(tags)).spans == spans


def test_an_unclosed_span_follows_the_repair():
    tags = column("U-PER O B-LOC")
    assert decode(tags).spans == [(0, 1, "PER"), (2, 3, "LOC")]
    assert decode(tags, repair="discard").spans == [(0, 1, "PER")]
    assert decode(tags).bad_ends.tolist() == [2]


def test_a_sentence_end_closes_a_span():
    assert decode(column("B-X I-X", "I-X O")).spans == [(0, 2, "X"), (2, 3, "X")]


def test_one_slip_does_not_change_the_scheme():
    assert detect_scheme(column("B-X O I-X")) == "iob2"
    assert detect_scheme(column(*["B-X I-X O"] * 9, "B-X E-X")) == "iob2"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("b-PER", "B-PER"),
        ("\u041e", "O"),
        ("0", "O"),
        ("Out", "O"),
        ("\u0418-X", "I-X"),
        ("OB-X", "B-X"),
        ("\u0412-PER", "B-PER"),
        ("B-P\u0415R", "B-PER"),
        ("B\u2013PER", "B-PER"),
        ("B-\u0440\u043e\u0441\u0430", None),
    ],
)
def test_slips_are_mended(written, meant):
    assert parse_tag(written).mended == meant


@given(st.lists(st.sampled_from(["O", "B-X", "I-X", "E-X", "S-X", "B-Y", "I-Y"]), min_size=1, max_size=30))
def test_the_conlleval_repair_matches_seqeval(tags):
    expected = [(first, last + 1, label) for label, first, last in get_entities(tags)]
    assert decode(TagColumn.of([tags])).spans == expected
