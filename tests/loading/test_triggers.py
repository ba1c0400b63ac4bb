"""The triggers of events, which are spans only on request."""

import json

import pytest

import nerdiag
from tests.formats.readback import save

TEXT = "Mix the salt"
ANN = "T1→Action 0 3→Mix\nT2→Reagent 8 12→salt\nE1→Action:T1 On:T2\nE2→Action:T1\n"
DYGIE = {
    "doc_key": "d",
    "sentences": [TEXT.split()],
    "ner": [[[2, 2, "Reagent"]]],
    "events": [[[[0, "Action"], [2, 2, "On"]]]],
}


def brat(folder, text=TEXT, ann=ANN):
    save(folder, "in/d.txt", text)
    return save(folder, "in/d.ann", ann).parent


def said(corpus):
    return [str(notice.message) for notice in corpus.notices if notice.code == "triggers"]


@pytest.mark.parametrize("make", [brat, lambda folder: save(folder, "d.jsonl", json.dumps(DYGIE))])
def test_a_notice_counts_them_and_a_flag_makes_them_spans(tmp_path, make):
    apart = nerdiag.load(path := make(tmp_path))
    (message,) = said(apart)
    assert apart.span_texts == ["salt"]
    assert "leave out 1 event trigger (Action 1)" in message and "--triggers-as-spans" in message
    for source in (path, apart):
        both = nerdiag.load(source, triggers_as_spans=True)
        assert (both.span_texts, both.links) == (["Mix", "salt"], apart.links)
        assert said(both) == ["The spans include 1 event trigger (Action 1)."]


def test_as_spans_they_are_not_written_back(tmp_path):
    with pytest.raises(nerdiag.OutputError, match="--triggers-as-spans"):
        nerdiag.convert(brat(tmp_path), output=tmp_path / "out", to="source", triggers_as_spans=True)


@pytest.mark.parametrize("has_events", [True, False])
def test_the_audit_takes_them_for_annotation(tmp_path, has_events):
    names = [f"Name{letter}" for letter in "abcdefghijklmnop"]
    # Each name is a span three times, and then stands in a passage that has no span.
    uses = [(name, "span") for name in names * 3] + [(name, "trigger") for name in names]
    text, lines = "", []
    for number, (name, kind) in enumerate([("Namea", "trigger"), *uses]):
        start = len(text) + len("We saw ")
        text += f"We saw {name} on day {number}.\n"
        if kind == "span" or has_events:
            lines += [f"T{number}→X {start} {start + len(name)}→{name}"]
            lines += [f"E{number}→X:T{number}"] * (kind == "trigger")
    findings = nerdiag.audit(brat(tmp_path, text, "\n".join(lines))).findings
    missed = {one.check.name for one in findings} & {"unannotated-stretch", "unmarked-in-document"}
    assert len(missed) == (0 if has_events else 2)
