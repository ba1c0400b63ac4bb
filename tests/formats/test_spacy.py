import json
import zlib

import pytest
from hypothesis import given

from nerdiag.core.errors import InputError
from tests.formats.exports import (
    awkward_corpora,
    codes,
    contents,
    fewer_examples,
    marked,
    only,
    opened,
    reopened,
    written,
)
from tests.formats.mutation import damaged_bytes, opens_or_explains
from tests.support import corpus_of

PAIR = ["Ada left", {"entities": [[0, 3, "PER"]]}]
TOKENS = [{"orth": "Ada", "ner": "U-PER"}, {"orth": "left", "ner": "O"}]


@pytest.fixture(scope="module")
def spacy():
    return pytest.importorskip("spacy")


@pytest.fixture
def doc(spacy):
    tags = ["B-PERSON", "O", "B-ORG", "I-ORG", "O"]
    words, spaces = ["🙂Ada", "left", "Ulm", "Bank", "X"], [True, True, True, False, False]
    return spacy.tokens.Doc(spacy.vocab.Vocab(), words=words, spaces=spaces, ents=tags)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", [PAIR]),
        ("a.jsonl", [PAIR]),
        ("a.json", {"classes": ["PER"], "annotations": [None, PAIR]}),
        ("a.jsonl", [{"text": "Ada left", "entities": [[0, 3, "PER"]]}]),
        ("a.jsonl", [{"text": "Ada left", "entities": [{"start": 0, "end": 3, "label": "PER"}]}]),
        ("a.json", [{"id": 0, "paragraphs": [{"raw": "Ada left", "sentences": [{"tokens": TOKENS}]}]}]),
        ("a.json", [{"id": 0, "paragraphs": [{"sentences": [{"tokens": TOKENS}]}]}]),
    ],
)
def test_json_forms(tmp_path, name, content):
    corpus = opened(tmp_path, name, content)
    assert (corpus.origins[0].format, corpus.documents[0].text) == ("spacy-json", "Ada left")
    assert only(corpus) == [("Ada", "PER")]


def test_an_unknown_tag_is_not_covered(tmp_path):
    tokens = [*TOKENS, {"orth": "Oslo", "ner": "-"}]
    corpus = opened(tmp_path, "a.json", [{"paragraphs": [{"sentences": [{"tokens": tokens}]}]}])
    assert corpus.annotation(0, 0).covered == [(0, 8)]


def test_spacys_own_files(tmp_path, spacy, doc):
    doc.spans["sc"] = [spacy.tokens.Span(doc, 2, 3, "city")]
    doc.spans["kim"] = [spacy.tokens.Span(doc, 1, 2, "VERB")]
    for name, content in [("a.spacy", spacy.tokens.DocBin(docs=[doc]).to_bytes()), ("a.json", doc.to_json())]:
        corpus = opened(tmp_path, name, content)
        assert corpus.documents[0].text == doc.text
        assert {name: sorted(spans) for name, spans in marked(corpus).items()} == {
            "a": [("Ulm", "city"), ("Ulm Bank", "ORG"), ("🙂Ada", "PERSON")],
            "kim": [("left", "VERB")],
        }


def test_unannotated_tokens_are_not_covered_and_stay_so(tmp_path, spacy, doc):
    doc.set_ents([], missing=[doc[2:]], default="unmodified")
    corpus = opened(tmp_path, "a.spacy", spacy.tokens.DocBin(docs=[doc]).to_bytes())
    assert corpus.annotation(0, 0).covered == [(0, 9)]
    assert reopened(tmp_path, corpus, "spacy").annotation(0, 0).covered == [(0, 9)]


@fewer_examples
@given(awkward_corpora(layers=1, trimmed=True))
def test_output_loads_in_spacy_and_round_trips(tmp_path, spacy, corpus):
    vocab = spacy.vocab.Vocab()
    binary = spacy.tokens.DocBin().from_bytes(written(corpus, "spacy").files[""]).get_docs(vocab)
    lines = written(corpus, "spacy-json").files[""].splitlines()
    expected = [
        (text, {(s.start, s.end, s.label) for s in spans}) for text, spans, _ in contents(corpus).values()
    ]
    for docs in (binary, [spacy.tokens.Doc(vocab).from_json(json.loads(line)) for line in lines]):
        found = [(doc.text, {(s.start_char, s.end_char, s.label_) for s in doc.spans["sc"]}) for doc in docs]
        assert found == expected
    for name in ("spacy", "spacy-json"):
        assert contents(reopened(tmp_path, corpus, name), names=False) == contents(corpus, names=False)


def test_the_outer_span_is_the_entity(spacy):
    output = written(corpus_of("  Ulm Bank ", A=[(2, 10, "ORG"), (2, 5, "LOC")]), "spacy")
    [doc] = spacy.tokens.DocBin().from_bytes(output.files[""]).get_docs(spacy.vocab.Vocab())
    assert (doc.text, [entity.text for entity in doc.ents]) == ("  Ulm Bank ", ["Ulm Bank"])
    assert codes(output.losses) == {"spans-not-entities"}


def test_a_damaged_docbin_is_explained(tmp_path, spacy, doc):
    doc.spans["sc"] = [doc[0:2]]
    packed = spacy.tokens.DocBin(docs=[doc], attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True).to_bytes()
    for content in damaged_bytes(zlib.decompress(packed), 150):
        opens_or_explains(tmp_path, "a.spacy", zlib.compress(content), "spacy")
    with pytest.raises(InputError, match="damaged"):
        opened(tmp_path, "a.spacy", packed[:-9])
