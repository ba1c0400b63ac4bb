import json
import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import Span, load
from nerdiag.loading.alignment.span_transfer import span_mover
from tests.support import WORDS, spans_of


def write(path, *documents):
    """Each document is (id, text, the words to mark)."""
    lines = []
    for name, text, marked in documents:
        spans = [{"start": text.index(w), "end": text.index(w) + len(w), "label": "X"} for w in marked]
        lines.append(json.dumps({"id": name, "text": text, "spans": spans}))
    path.write_text("\n".join(lines))
    return path


def pair(tmp_path, first, second):
    return load(write(tmp_path / "a.jsonl", *first), write(tmp_path / "b.jsonl", *second))


def marked(corpus, name):
    layer = corpus.layer_index(name)
    return [
        words for words, owner in zip(corpus.span_texts, corpus.spans.layer, strict=True) if owner == layer
    ]


TEXT = "Zoë Berg left the Oslo bank.\nShe met Ada in May at the theatre."


@pytest.mark.parametrize(
    "other",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace(".", " .").replace("\n", " "),
        unicodedata.normalize("NFD", TEXT),
        TEXT.replace("left", "has quit"),
        TEXT.replace("the theatre", "theatre"),
    ],
)
@pytest.mark.parametrize("name", ["d", None])
def test_spans_move_to_the_shared_text(tmp_path, other, name):
    corpus = pair(tmp_path, [(name, TEXT, [])], [(name, other, ["Berg", "Oslo bank", "Ada", "theatre"])])
    assert [document.text for document in corpus.documents] == [TEXT]
    assert marked(corpus, "b") == ["Berg", "Oslo bank", "Ada", "theatre"]


def test_a_replaced_word_is_not_covered(tmp_path):
    corpus = pair(tmp_path, [("d", TEXT, ["Oslo"])], [("d", TEXT.replace("Oslo", "Bergen"), ["Bergen"])])
    assert spans_of(corpus, "b") == []
    assert corpus.coverage.ranges(0, 1) == [(0, 18), (22, len(TEXT))]
    assert "span-not-placed" in [notice.code for notice in corpus.notices]


def test_the_kth_copy_goes_with_the_kth(tmp_path):
    corpus = pair(
        tmp_path,
        [(None, "Ada left", ["Ada"]), (None, "Ada left", [])],
        [(None, "Ada  left", []), (None, "Ada left", ["left"])],
    )
    assert [spans_of(corpus, "b", doc) for doc in (0, 1)] == [[], [(4, 8, "X")]]


def test_similar_texts_with_other_ids_stay_apart(tmp_path):
    numbered = [(f"d{n}", f"In report {n} Ada Berg left the Oslo bank in May", ["Ada"]) for n in range(4)]
    assert len(pair(tmp_path, numbered[:2], numbered[2:]).documents) == 4
    assert len(pair(tmp_path, [("d", "Ada left", [])], [("d", "Ulm froze", [])]).documents) == 2


def sentences(number):
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abcdefgh", k=5)) for _ in range(300)]
    return [f"N{n}x " + " ".join(chance.choices(vocabulary, k=12)) + " ." for n in range(number)]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("shuffled", [False, True])
def test_sentences_land_on_whole_documents(tmp_path, edited, shuffled):
    parts = sentences(40)
    whole = [(f"d{n}", "\n".join(parts[n : n + 10]), []) for n in range(0, 40, 10)]
    single = [(None, s.replace(" .", " oh .") if edited else s, [s.split()[0]]) for s in parts]
    if shuffled:
        random.Random(1).shuffle(single)
    corpus = pair(tmp_path, whole, single)
    assert [document.id for document in corpus.documents] == ["d0", "d10", "d20", "d30"]
    assert marked(corpus, "b") == [f"N{n}x" for n in range(40)]
    assert edited or all(corpus.annotation(doc, 1).covered is None for doc in range(4))


def test_a_whole_document_lands_on_sentences(tmp_path):
    parts = sentences(20)
    corpus = pair(tmp_path, [(None, s, []) for s in parts], [(None, " ".join(parts), ["N3x", "N19x"])])
    assert (len(corpus.documents), marked(corpus, "b")) == (20, ["N3x", "N19x"])


@pytest.mark.parametrize("repeats", [False, True])
def test_a_long_text_with_edits(repeats):
    parts = sentences(1) * 600 if repeats else sentences(600)
    old = " ".join(parts) + " Ada left"
    new = " ".join(s.replace(" .", " so .") if n % 50 == 0 else s for n, s in enumerate(parts)) + " Ada left"
    moved = span_mover(old, new)(Span.at(len(old) - 8, len(old) - 5, "PER"))
    assert moved == Span.at(len(new) - 8, len(new) - 5, "PER")


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12), st.data())
def test_respacing_keeps_every_span_on_its_letters(words, data):
    old = " ".join(words)
    new = "".join(word + data.draw(st.sampled_from(["", " ", "\r\n", "\u00a0 "])) for word in words)
    start = data.draw(st.integers(0, len(old) - 1))
    span = Span.at(start, data.draw(st.integers(start + 1, len(old))), "X")
    moved = span_mover(old, new)(span)
    assert "".join((moved.text_in(new) if moved else "").split()) == "".join(span.text_in(old).split())


@given(*[st.text("ab é🙂ﬁ.\n\u0301\u200d", min_size=1, max_size=15)] * 2, st.data())
def test_a_moved_span_is_inside_its_text(old, new, data):
    start = data.draw(st.integers(0, len(old) - 1))
    moved = span_mover(old, new)(Span.at(start, data.draw(st.integers(start + 1, len(old))), "X"))
    assert moved is None or 0 <= moved.start < moved.end <= len(new)


def test_a_chance_likeness_between_unrelated_sources_is_no_match(tmp_path):
    parts = sentences(40)
    ours = [*parts[:20], "Results of the matches on Saturday"]
    theirs = ["Results of the matches on Saturday in Oslo", *parts[20:]]
    corpus = pair(tmp_path, [(None, s, []) for s in ours], [(None, s, [s.split()[-1]]) for s in theirs])
    assert (len(corpus.documents), len(corpus.spans)) == (42, 21)
