"""Small corpora for tests."""

import re
import shlex
import sys
from contextlib import suppress

import pytest
from hypothesis import strategies as st

import nerdiag
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Annotation, Span
from nerdiag.loading.options import LoadOptions
from nerdiag.reports.privacy import Privacy
from nerdiag.reports.privacy.stand_ins import StandIns
from nerdiag.reports.subjects import Subjects

WORDS = ["Ada", "Berg", "left", "the", "Oslo", "Bank", "in", "May", "Zoë", "Ulm"]
LABELS = ["PER", "ORG", "LOC"]


def as_span(value):
    """A Span, (start, end, label) or (fragments, label)."""
    if isinstance(value, Span):
        return value
    return Span.at(*value) if len(value) == 3 else Span(tuple(map(tuple, value[0])), value[1])


def as_annotation(value):
    return value if isinstance(value, Annotation) else Annotation([as_span(span) for span in value])


def corpus_of(texts, roles=None, **layers):
    """`corpus_of("Ada left", A=[(0, 3, "PER")], B=[])`, where None means "not covered".

    With a list of texts, each layer is a list with one such value for each.
    """
    if isinstance(texts, str):
        texts, layers = [texts], {name: [work] for name, work in layers.items()}
    return Corpus.build(
        [Document(f"d{number}", text) for number, text in enumerate(texts, 1)],
        [Layer(name, (roles or {}).get(name, "annotator")) for name in layers],
        [
            (doc, layer, as_annotation(work))
            for layer, works in enumerate(layers.values())
            for doc, work in enumerate(works)
            if work is not None
        ],
    )


def spans_of(corpus, name, doc=0):
    """A layer's spans in the form that `corpus_of` takes, or None if it does not cover the document."""
    annotation = corpus.annotation(doc, corpus.layer_index(name))
    return annotation and [
        (span.start, span.end, span.label) if len(span.fragments) == 1 else (span.fragments, span.label)
        for span in annotation.spans
    ]


def run(*arguments):
    """Run the command line in this process. The result has `exit_code`, `stdout` and `stderr`."""
    from click.testing import CliRunner

    from nerdiag.cli.app import app

    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def link(path, target):
    """Make a symbolic link, or skip the test. Windows needs a privilege for one, and Wine makes none."""
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("symbolic links cannot be made here")


def arguments_of(command):
    """The words after `nerdiag` in a command that was printed for this system's shell."""
    if sys.platform != "win32":
        return shlex.split(command)[1:]
    words = re.findall(r'"((?:[^"]|"")*)"|(\S+)', command)
    return [plain or quoted.replace('""', '"') for quoted, plain in words][1:]


@st.composite
def word_spans(draw, edges, fragments):
    first = draw(st.integers(0, len(edges) - 1))
    last = draw(st.integers(first, min(first + 2, len(edges) - 1)))
    pieces = [(edges[first][0], edges[last][1])]
    if fragments and last + 2 < len(edges) and draw(st.integers(0, 3)) == 0:
        pieces.append(edges[last + 2])
    return Span(tuple(pieces), draw(st.sampled_from(LABELS)))


@st.composite
def corpora(draw, layers=(2, 4), documents=(1, 3), flat=False, fragments=True, gaps=True, ranges=False):
    """Layers that partly agree. `gaps` leaves documents uncovered, and `ranges` parts of documents."""
    names = "ABCDEFGH"[: draw(st.integers(*layers))]
    texts, works = [], {name: [] for name in names}
    for _ in range(draw(st.integers(*documents))):
        words = draw(st.lists(st.sampled_from(WORDS), min_size=3, max_size=10))
        starts = [sum(len(word) + 1 for word in words[:index]) for index in range(len(words))]
        edges = [(start, start + len(word)) for start, word in zip(starts, words, strict=True)]
        pool = draw(st.lists(word_spans(edges, fragments and not flat), max_size=6, unique=True))
        texts.append(" ".join(words))
        for name in names:
            covered = None
            if ranges and draw(st.booleans()):
                covered = list(draw(word_spans(edges, True)).fragments)
            spans = []
            for span in pool:
                seen = covered is None or any(a <= span.start and span.end <= b for a, b in covered)
                free = not flat or not any(span.shared_length(other) for other in spans)
                if seen and free and draw(st.integers(0, 3)) < 3:
                    spans.append(span)
            absent = gaps and draw(st.integers(0, 5)) == 5
            works[name].append(None if absent else Annotation(spans, covered=covered))
    return corpus_of(texts, **works)


def without_text(sentence):
    """As a report that leaves out the documents' words shows it. Its parts must be known."""
    shown = StandIns(Subjects(), Privacy(no_text=True)).wording(sentence)
    assert shown != "…"
    return shown


def answers(*paths, **options):
    """What each choice of the first question leads to, by its flags: a corpus, or the further questions."""
    question = nerdiag.inspect(*paths, **options).questions[0]
    outcomes = {}
    for choice in question.choices:
        again = nerdiag.inspect(*paths, **LoadOptions(**options).adding(choice.options).to_json())
        assert question.code not in [one.code for one in again.questions], choice
        outcomes[" ".join(choice.flags)] = again.questions or again.analysis
    return outcomes


def assert_plan_repeats(folder, *paths, **options):
    """The plan that a survey writes, carried out, gives the survey's corpus."""
    plan = folder / "plan.toml"
    surveyed = nerdiag.inspect(*paths, output=plan, **options).analysis
    assert content_of(nerdiag.load(plan=plan)) == content_of(surveyed)


def content_of(corpus):
    return (
        [(layer.name, layer.role) for layer in corpus.layers],
        [(one.id, one.text, one.meta.get("split")) for one in corpus.documents],
        [(doc, layer, list(a.spans), list(a.links), a.covered) for doc, layer, a in corpus.annotations()],
    )
