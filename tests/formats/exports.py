"""Writing a small export and opening it as a user would."""

import json
from itertools import combinations

from hypothesis import settings
from hypothesis import strategies as st

from nerdiag import load
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.registry import get_format

# Each example writes and opens files.
fewer_examples = settings(max_examples=settings().max_examples * 2 // 5)


def opened(folder, name, content, **options):
    """`content` is bytes, text, a list of JSON lines or, in a file named *.json, one JSON value."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content) if name.endswith(".json") else "\n".join(map(json.dumps, content))
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load(path, **options)


def written(corpus, name, **options):
    return get_format(name).write(corpus, WriteOptions(**options))


def reopened(folder, corpus, name, **options):
    """The corpus after writing it and opening the file without saying its format."""
    back = opened(folder, f"out{get_format(name).suffixes[0]}", written(corpus, name, **options).files[""])
    assert back.origins[0].format == name
    return back


def codes(notices):
    return {notice.code for notice in getattr(notices, "notices", notices)}


def marked(corpus):
    """Each layer's (words, label) pairs, in order."""
    found = {name: [] for name in corpus.names()}
    for doc, layer, work in corpus.annotations():
        text = corpus.documents[doc].text
        found[corpus.layers[layer].name] += [(span.text_in(text), span.label) for span in work.spans]
    return found


def only(corpus):
    [spans] = marked(corpus).values()
    return spans


def contents(corpus, *, names=True, links=False):
    return {
        (corpus.documents[doc].id, names and corpus.layers[layer].name): (
            corpus.documents[doc].text,
            sorted(work.spans),
            links and sorted(work.links),
        )
        for doc, layer, work in corpus.annotations()
    }


def span_counts(corpus):
    return {name: len(spans) for name, spans in marked(corpus).items()}


def pair_f1(corpus):
    """Exact F1 of each pair of layers on the documents that both have, by plain set arithmetic."""
    layers = {name: {} for name in corpus.names()}
    for doc, layer, work in corpus.annotations():
        layers[corpus.layers[layer].name][doc] = set(work.spans)
    scores = {}
    for (a, mine), (b, theirs) in combinations(sorted(layers.items()), 2):
        both = [(mine[doc], theirs[doc]) for doc in mine.keys() & theirs.keys()]
        scores[a, b] = round(2 * sum(len(x & y) for x, y in both) / sum(len(x) + len(y) for x, y in both), 4)
    return scores


WORDS = ["Ada", "Zoë", "🙂", "北京", "=SUM(A1)", "'-", 'say"', "a,b;c", "<b>&", "-", "Oslofjord.", "\\n"]
ODD_LABELS = ["PER", "work of art", "B-2", "地名", 'a"b,c', "=1", "<&>", "7"]


@st.composite
def awkward_corpora(draw, *, layers=3, gaps=(" ", "  ", "\r\n", "\n", "\t", "\u2028"), trimmed=False):
    """Overlapping spans, some inside words, with relations. `trimmed` keeps their edges off spaces."""
    names = ["Kim", "b.o@example.org", "Åsa 2"][: draw(st.integers(1, layers))]
    documents, works = [], []
    for doc in range(draw(st.integers(1, 3))):
        pieces = draw(
            st.lists(st.tuples(st.sampled_from(gaps), st.sampled_from(WORDS)), min_size=1, max_size=6)
        )
        text = "".join(gap + word for gap, word in pieces)[len(pieces[0][0]) if trimmed else 0 :]
        documents.append(Document(f"doc {doc}", text))
        places = st.sampled_from([at for at, letter in enumerate(text) if not trimmed or letter.strip()])
        for layer in range(len(names)):
            drawn = draw(st.lists(st.tuples(places, places, st.sampled_from(ODD_LABELS)), max_size=4))
            spans = sorted({Span.at(min(a, b), max(a, b) + 1, label) for a, b, label in drawn})
            links = [Link.relation("knows", spans[-1], spans[0])] if spans and draw(st.booleans()) else []
            if doc == 0 or layer == 0 or draw(st.booleans()):
                works.append((doc, layer, Annotation(spans, links)))
    return Corpus.build(documents, [Layer(name) for name in names], works)
