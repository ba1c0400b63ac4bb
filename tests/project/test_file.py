import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

import nerdiag
from nerdiag.core.errors import InputError, OutputError
from nerdiag.corpus.span import Span
from nerdiag.loading.options import LoadOptions
from nerdiag.project import actions
from nerdiag.project.file.snapshot import corpus_from_parts, corpus_to_parts
from nerdiag.project.file.store import ProjectChanged
from nerdiag.project.project import ProjectFile, create_project
from tests.project.disk import disk_with
from tests.project.killing import KILLS
from tests.project.support import gold_of, spans
from tests.support import corpora, corpus_of

TWO_SITES = corpus_of("Ada left Oslo", A=[(0, 3, "PER"), (9, 13, "LOC")], B=[])


def decide(project, site, *triples, **options):
    adjudication = project.adjudication
    project.commit(
        actions.decide(adjudication, adjudication.inputs.site_place(site), spans(*triples), **options)
    )


@given(corpora(ranges=True))
def test_a_snapshot_holds_the_whole_corpus(corpus):
    restored = corpus_from_parts(corpus_to_parts(corpus))
    assert (restored.text, restored.layers) == (corpus.text, corpus.layers)
    assert list(restored.annotations()) == list(corpus.annotations())


def test_metadata_is_stored_as_one_json_list():
    meta = {(0, layer): {"note": f"é],[{layer}"} for layer in range(450)}
    parts = corpus_to_parts(replace(TWO_SITES, annotation_meta=meta))
    assert json.loads(parts["annotation_meta"]) == [[*key, value] for key, value in meta.items()]
    assert corpus_from_parts(parts).annotation_meta == meta
    for damaged in (b"", b"{}", parts["annotation_meta"][:-1], parts["annotation_meta"][:-9]):
        with pytest.raises(ValueError):
            corpus_from_parts({**parts, "annotation_meta": damaged})


def test_undo_and_redo_survive_a_restart(new_project):
    project = new_project(TWO_SITES)
    decide(project, 0, (0, 3, "PER"))
    decide(project, 1, (9, 13, "ORG"))
    project.commit(actions.undo(project.adjudication))
    project.remember("resume", {"site": 1})
    with ProjectFile.open(project.path) as again:
        assert (gold_of(again.adjudication, open_sites="omit"), again.recall("resume")) == (
            [(0, 3, "PER")],
            {"site": 1},
        )
        again.commit(actions.redo(again.adjudication))
        assert gold_of(again.adjudication) == [(0, 3, "PER"), (9, 13, "ORG")]
        assert [entry.action for entry, _ in again.history()] == ["decide", "decide", "undo", "redo"]
        assert all(decision.time for decision in again.adjudication.ledger.decisions.values())


def test_hostile_text_is_stored_as_text(new_project):
    text = "x'); DROP TABLE log;-- \0 \ud83d"
    project = new_project(corpus_of(text, A=[Span.at(0, len(text), text, attributes={"note": text})], B=[]))
    project.commit(
        actions.decide(
            project.adjudication, place := project.adjudication.inputs.site_place(0), place.spans, reason=text
        )
    )
    with ProjectFile.open(project.path) as again:
        assert (again.adjudication.corpus.documents[0].text, again.adjudication.decision(place).reason) == (
            text,
            text,
        )


def test_a_second_window_is_stopped_and_brought_up_to_date(new_project):
    first = new_project(TWO_SITES)
    with ProjectFile.open(first.path) as second:
        decide(first, 0, (0, 3, "PER"))
        with pytest.raises(ProjectChanged):
            decide(second, 0)
        decide(second, 1)
        assert gold_of(second.adjudication) == [(0, 3, "PER")]


def test_a_new_project_never_replaces_a_file(new_project):
    with pytest.raises(OutputError, match="already exists"):
        create_project(new_project(TWO_SITES).path, TWO_SITES, [], LoadOptions())


def test_the_log_refuses_to_be_rewritten(new_project):
    project = new_project(TWO_SITES)
    decide(project, 0)
    with pytest.raises(sqlite3.IntegrityError, match="append only"):
        sqlite3.connect(project.path).execute("DELETE FROM log")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:60] + b"\0\0\0\x63" + content[64:], "newer nerdiag"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content.replace(b'"label":"PER"', b'"label":"LOC"'), "entry 1 of its log"),
        (lambda content: content[:4096] + bytes(len(content) - 4096), "damaged"),
        (lambda content: b"", "not a nerdiag project"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_untouched(new_project, spoil, message):
    project = new_project(TWO_SITES)
    decide(project, 0, (0, 3, "PER"))
    project.close()
    project.path.write_bytes(content := spoil(project.path.read_bytes()))
    with pytest.raises(InputError, match=message):
        ProjectFile.open(project.path)
    assert project.path.read_bytes() == content


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "full"), ("query_only = 1", "readonly")]
)
def test_a_full_or_read_only_disk_leaves_the_step_untaken(new_project, pragma, cause):
    project = new_project(TWO_SITES)
    decide(project, 0, (0, 3, "PER"))
    with disk_with(pragma), pytest.raises(OutputError, match=cause):
        decide(project, 1, reason="long " * 5000)
    assert project.adjudication.open_sites.tolist() == [1]
    with ProjectFile.open(project.path) as again:
        assert again.adjudication.open_sites.tolist() == [1]


def test_killing_the_process_loses_no_acknowledged_decision(tmp_path):
    command = [sys.executable, "-m", "tests.project.killing", tmp_path / "work.nerdiag"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], timeout=200)
    assert done.returncode == 0, done.stderr
    outcome = json.loads(done.stdout)
    assert (outcome["kills"], outcome["lost"]) == (KILLS, 0)
    assert outcome["acknowledged"] >= KILLS


def test_a_file_that_stays_locked_is_reported_as_busy(new_project, monkeypatch):
    monkeypatch.setattr("nerdiag.project.file.database._SECONDS_TO_WAIT_FOR_A_LOCK", 0)
    path = new_project(TWO_SITES).path
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match="Another program is writing"):
            ProjectFile.open(path)


def test_the_cited_checksum_changes_with_a_step_and_not_with_a_look(new_project):
    project = new_project(TWO_SITES)

    def cited():
        return nerdiag.log(project.path).provenance.inputs[-1].sha256

    before, content = cited(), project.path.read_bytes()
    project.remember("adjudicate", {"site": 1})
    assert project.path.read_bytes() != content and cited() == before
    project.commit(actions.decide(project.adjudication, project.adjudication.inputs.site_place(0), ()))
    assert cited() != before
