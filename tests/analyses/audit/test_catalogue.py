"""Each check finds a planted fault, and is silent on the same corpus without it."""

import random
from dataclasses import replace

import pytest

from nerdiag.analyses.audit.analysis import audit
from nerdiag.analyses.audit.registry import CHECKS
from nerdiag.core.notices import Notice
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Span
from nerdiag.project import actions
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.state import AdjudicationState
from tests.analyses.audit.support import PEOPLE, WORDS, clean_lines, marked_up, with_values

TRAIN, TEST = clean_lines(random.Random(1), 60), clean_lines(random.Random(2), 30)
ATTRIBUTES = (
    Attribute("size", values=("town", "city"), labels=("PLACE",), required=True),
    Attribute("topic", "document", values=("news", "sport"), required=True),
)
SCHEMA = Schema({"PERSON": "", "PLACE": "", "EVENT": ""}, nesting=False, attributes=ATTRIBUTES)


def valued(corpus, odd, topic="news"):
    """`odd` has other attributes for the first span of a string, or for the document of a text."""

    def of_span(words, label):
        return {"kb_id": words, "size": "city" if label == "PLACE" else None} | odd.pop(words, {})

    return with_values(corpus, of_span, lambda text: {"topic": topic} | odd.pop(text, {}))


def audited(train=(), test=(), notices=(), nested=False, odd=(), topic="news"):
    corpus = marked_up([*TRAIN, *train], schema=SCHEMA, notices=notices)
    if nested:
        (_, _, first), *rest = corpus.annotations()
        inner = replace(first, spans=[*first.spans, Span.at(0, corpus.text.index(" "), "PLACE")])
        corpus = rebuild(corpus, corpus.layers, [(0, 0, inner), *rest])
    return audit(train=valued(corpus, dict(odd)), test=valued(marked_up([*TEST, *test]), {}, topic))


def many(line):
    return [line.format(number=number, word=word) for number, word in enumerate(WORDS * 3)]


PLANTED = {
    "several-labels": ({"train": ["Then " + TRAIN[0].replace("|PLACE", "|PERSON")]}, 1),
    "ambiguous-strings": ({"train": ["[Kim|PERSON] won", "In [Kim|PLACE]"]}, 2),
    "sometimes-unmarked": ({"train": ["An Oslo-born cook"]}, 1),
    "unannotated-stretch": ({"train": [f"{name} left New York for Oslo or Ulm" for name in PEOPLE]}, 5),
    "word-parts": ({"train": ["[서울|PLACE]에서"]}, 1),
    "long-sentence": ({"train": ["rain " * 511, "snow " * 510]}, 1),
    "shared-lines": ({"train": ["METHODS"], "test": ["METHODS"]}, 1),
    "several-ids": ({"odd": {"Oslo": {"kb_id": "Q1"}, "Ulm": {"kb_id": None}}}, 1),
    "missing-value": ({"train": ["Rain"], "odd": {"Oslo": {"size": " "}, "Rain": {"topic": []}}}, 2),
    "unknown-value": (
        {
            "train": ["Rain"],
            "odd": {
                "Oslo": {"size": "huge"},
                "Ulm": {"size": ["town", "city"]},
                "Porto": {"size": ["town"]},
                "Bo Lund": {"size": "town"},
                "Rain": {"topic": "weather"},
            },
        },
        4,
    ),
    "document-label-shift": ({"topic": "sport"}, 1),
    "unmarked-in-document": ({"train": ["[Ulm|PLACE] froze. But Ulm thawed"]}, 1),
    "unmarked-in-corpus": ({"train": ["Then New York froze"]}, 1),
    "inconsistent-edges": ({"train": ["Then New [York|PLACE] froze"]}, 1),
    "against-train": ({"test": ["Then [Oslo|PERSON] won"]}, 1),
    "not-flat": ({"nested": True}, 1),
    "forbidden-shape": ({"nested": True}, 1),
    "invalid-tags": (
        {"notices": [Notice("warning", "invalid-tag-sequence", "I-LOC after O", "a.conll", 3)]},
        1,
    ),
    "offset-drift": ({"train": ["So O[slo |PLACE]met P[orto |PLACE]once"]}, 2),
    "edge-whitespace": ({"train": ["[Oslo |PLACE] froze"]}, 1),
    "edge-punctuation": (
        {"train": ["[Oslo,|PLACE] ([Ulm)|PLACE] [U.S.|PLACE] [Acme (UK)|PLACE] [Corp.|PLACE]"]},
        2,
    ),
    "mid-word": ({"train": ["[Oslo|PLACE]fjord froze in [北京|PLACE]市"]}, 1),
    "across-sentences": ({"train": ["We saw [Porto. Then|PLACE] [St. Ives|PLACE] came"]}, 1),
    "unknown-label": ({"train": ["[Monday|DATE] came"]}, 1),
    "look-alike-label": ({"train": ["[Kim|PEROSN] and [Jo|person] and [Rome|РLACE]"]}, 3),
    "rare-label": ({"train": ["[Easter|EVENT] came"]}, 1),
    "long-span": ({"train": [f"[{' '.join(WORDS[:12])}|PLACE]"]}, 1),
    "garbled-text": ({"train": ["ZoÃ« didnâ€™t see São Paulo or Å"]}, 2),
    "leakage": ({"test": TRAIN[:2]}, 2),
    "near-leakage": ({"test": [TRAIN[0].replace("today.", "today!")]}, 1),
    "similar-lines": ({"test": ["[Kim " + TRAIN[0].partition(" ")[2]]}, 1),
    "duplicates": ({"train": TRAIN[:2]}, 2),
    "near-duplicates": ({"train": [TRAIN[0].replace("today.", "today!")]}, 1),
    "templates": ({"train": [f"[{name}|PERSON] scored {n} goals" for n, name in enumerate(PEOPLE)]}, 5),
    "conflicting-duplicates": ({"test": [TRAIN[0].replace("|PLACE", "|PERSON")]}, 1),
    "unseen-entities": ({"test": many("[Town{number}|PLACE] {word}")}, 54),
    "label-shift": ({"test": many("[Oslo|PLACE] {word} [Ulm|PLACE]")}, 1),
    "casing-shift": ({"test": many("[oslo|PLACE] {word}")}, 1),
    "vocabulary-shift": ({"test": many("x{number} y{number} z{number}")}, 1),
}


def test_every_check_runs_and_is_silent_on_a_clean_corpus():
    result = audited()
    assert [finding.message for finding in result.findings] == []
    assert result.passed == CHECKS


@pytest.mark.parametrize("name", [check.name for check in CHECKS])
def test_a_planted_fault_is_found(name):
    fault, expected = PLANTED[name]
    assert {finding.check.name: finding.count for finding in audited(**fault).findings}.get(name) == expected


@pytest.mark.parametrize(
    "name",
    [
        "several-labels",
        "unmarked-in-document",
        "unmarked-in-corpus",
        "inconsistent-edges",
        "offset-drift",
        "edge-whitespace",
        "edge-punctuation",
        "mid-word",
        "look-alike-label",
    ],
)
def test_accepting_the_fixes_clears_the_finding(name):
    result = audited(**PLANTED[name][0])
    (finding,) = (finding for finding in result.findings if finding.check.name == name)
    adjudication = AdjudicationState.of(result.corpus)
    adjudication.apply(actions.accept(adjudication, finding.proposals()))
    assert name in [check.name for check in audit(derive_gold(adjudication).corpus).passed]


def test_edge_whitespace_names_the_place_and_offers_the_trimmed_span():
    (finding,) = (
        f for f in audit(marked_up(["[Ada  |PER]left"])).findings if f.check.name == "edge-whitespace"
    )
    (at,) = finding.locations
    assert (at.document, at.start, at.end, at.fix) == ("d0", 0, 5, (Span.at(0, 3, "PER"),))


def test_sources_are_compared_too():
    corpus = marked_up(
        [*TRAIN, *many("[oslo|PLACE] {word}")], meta=lambda n: {"source": "news" if n < 60 else "chat"}
    )
    assert "casing-shift" in [finding.check.name for finding in audit(corpus).findings]


@pytest.mark.parametrize(
    ("line", "drifted"),
    [("So a[b |X]c[d |X]e", False), ("K[im |X]met J[oe |X]and L[ou |X]or P[at |X]today", True)],
)
def test_drift_needs_more_than_a_shift_that_happens_to_fit(line, drifted):
    assert (
        "offset-drift" in [finding.check.name for finding in audit(marked_up([line])).findings]
    ) == drifted
