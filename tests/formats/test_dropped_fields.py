"""No writer drops a field or a column without saying so."""

import json

import pytest

import nerdiag
from nerdiag.corpus.attributes import compared
from nerdiag.loading.output import writable_formats

WRITERS = writable_formats()
META = {"split": "train", "source": "news", "url": "u1"}
ATTRIBUTES = {"kb_id": "Q1", "certainty": "low", "note": "see the guide"}
LABELS = {"topic": "travel"}


def saved(tmp_path, name, content, writer):
    """The copy's path, and what was listed as lost."""
    (tmp_path / name).write_text(content)
    out = tmp_path / f"out{writer.suffixes[0]}"
    losses = nerdiag.save(nerdiag.load(tmp_path / name), out, writer.name)
    return out, " ".join(one.message for one in losses if one.code.startswith("lost-"))


@pytest.mark.parametrize("writer", WRITERS, ids=lambda one: one.name)
def test_a_field_reads_back_or_is_named_as_lost(tmp_path, writer):
    span = {"start": 0, "end": 3, "label": "PER", "score": 0.5, "attributes": ATTRIBUTES}
    record = {"id": "a", "text": "Ada left Oslo", "spans": [span], "meta": META, "document_labels": LABELS}
    out, lost = saved(tmp_path, "a.jsonl", json.dumps(record), writer)
    corpus = nerdiag.load(out)
    work = corpus.annotation(0, 0)
    [span] = work.spans
    found = {**corpus.documents[0].meta, **(span.attributes or {}), **(work.document_labels or {})}
    given = {**META, **ATTRIBUTES, **LABELS}
    assert [k for k in given if compared(found.get(k)) != compared(given[k]) and k not in lost] == []
    assert span.score == 0.5 or "score" in lost


@pytest.mark.parametrize("writer", WRITERS, ids=lambda one: one.name)
def test_other_columns_are_named_as_lost(tmp_path, writer):
    _, lost = saved(tmp_path, "a.conll", "Ada NNP B-NP _ B-PER\nleft VBD B-VP _ O\n", writer)
    assert "left out: column 2 and column 3." in lost


def test_other_lists_of_a_dataset_are_named_as_lost(tmp_path):
    row = {"tokens": ["Ada", "left"], "pos_tags": [1, 2], "ner_tags": ["B-PER", "O"], "source": "news"}
    assert "left out: pos_tags." in saved(tmp_path, "a.jsonl", json.dumps(row), WRITERS[0])[1]


def test_a_project_remembers_what_was_not_read(tmp_path):
    (tmp_path / "a.conll").write_text("word\tpos\ttag\nAda\tNNP\tB-PER\nleft\tVBD\tO\n")
    nerdiag.Project.create(tmp_path / "a.nerdiag", tmp_path / "a.conll").close()
    [loss] = nerdiag.save(nerdiag.load(tmp_path / "a.nerdiag"), tmp_path / "out.jsonl", "jsonl")
    assert (loss.code, "left out: pos." in loss.message) == ("lost-columns", True)
