import pkgutil
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

from nerdiag.core.errors import Cancelled, InputError, NerdiagError
from nerdiag_ui.worker.client import Worker
from nerdiag_ui.worker.protocol import ALWAYS_SHARED, shared
from tests.support import corpus_of
from tests.ui import jobs

PATIENCE = 60_000


@pytest.fixture(scope="module")
def worker(qapp):
    """Not the one that the other tests share, since these kill it."""
    with closing(Worker()) as made:
        yield made


@pytest.fixture
def start(worker, qtbot):
    """Starts a job and gives its task, whose `outcome()` waits for the result or the error."""

    def start(function, *arguments, until=None):
        ended = []
        task = worker.run("Test", partial(function, *arguments), ended.append, ended.append)
        task.outcome = lambda: qtbot.waitUntil(lambda: bool(ended), timeout=PATIENCE) or ended.pop()
        if until:
            qtbot.waitUntil(lambda: task.stage == until, timeout=PATIENCE)
        return task

    return start


def test_a_long_result_comes_back_whole(start):
    assert start(jobs.echo, "é" * 3_000_000).outcome() == "é" * 3_000_000


def test_errors_keep_their_type_and_fields(start):
    error = start(jobs.fail, InputError("Bad tag.", file="a.conll", line=3, code="tag")).outcome()
    assert (type(error), str(error)) == (InputError, "a.conll, line 3: Bad tag.")
    assert (error.file, error.line, error.code) == ("a.conll", 3, "tag")
    fault = start(jobs.fail, KeyError("x")).outcome()
    assert type(fault) is KeyError
    assert "in fail" in fault.__notes__[0]
    assert "pickle" in str(start(lambda progress: None).outcome())


def test_a_shared_value_crosses_once_and_is_released_with_the_windows(start):
    big = shared(jobs.Big())
    assert [start(jobs.visit, big).outcome() for _ in range(2)] == [(1, big), (2, big)]
    assert start(jobs.count_alive).outcome() == 1
    del big
    assert start(jobs.count_alive).outcome() == 0


@pytest.mark.parametrize("name", sorted(ALWAYS_SHARED))
def test_the_classes_that_are_always_shared_exist(name):
    kind = pkgutil.resolve_name(name)
    assert f"{kind.__module__}.{kind.__name__}" == name


def test_a_narrowed_corpus_comes_back_with_the_windows_own_documents(start):
    corpus = corpus_of("Ada left", A=[(0, 3, "PER")], B=[(0, 3, "LOC")])
    narrowed = start(jobs.only_layer, corpus, "B").outcome()
    assert narrowed.labels == ("LOC",) and narrowed.documents is corpus.documents


def test_files_that_a_killed_worker_had_moved_aside_are_put_back(start, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("old")
    assert isinstance(start(jobs.die_while_replacing, tmp_path).outcome(), NerdiagError)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_a_job_that_reports_progress_is_cancelled_without_a_restart(start, worker):
    task = start(jobs.report_for_ever, until="Reporting")
    process = worker.process.processId()
    assert start(jobs.echo, 1).outcome() == 1
    task.cancel()
    assert isinstance(task.outcome(), Cancelled)
    assert worker.process.processId() == process


def test_cancel_kills_a_deaf_job_and_the_others_go_on(start, worker, tmp_path):
    target, go = tmp_path / "out" / "report.html", tmp_path / "go"
    target.parent.mkdir()
    target.write_text("old")
    big = shared(jobs.Big())
    start(jobs.visit, big).outcome()
    first = worker.process.processId()
    other, deaf = start(jobs.wait_for, go), start(jobs.write_for_ever, target, until="Writing")
    deaf.cancel()
    assert isinstance(deaf.outcome(), Cancelled)
    assert [path.read_text() for path in target.parent.iterdir()] == ["old"]
    go.touch()
    assert other.outcome() == worker.process.processId() != first
    assert start(jobs.visit, big).outcome() == (1, big)


def test_a_job_that_kills_two_workers_fails_and_a_third_takes_over(start, worker, qtbot):
    with qtbot.waitSignal(worker.warned, timeout=PATIENCE):
        error = start(jobs.crash).outcome()
    assert isinstance(error, NerdiagError)
    assert "stopped twice" in str(error)
    assert start(jobs.echo, 1).outcome() == 1


_DOOMED_WINDOW = """
import os, sys
from functools import partial
from pathlib import Path
from PySide6.QtCore import QCoreApplication
from nerdiag_ui.worker.client import Worker
from tests.ui import jobs

application, worker = QCoreApplication(), Worker()
task = worker.run("", partial(jobs.write_for_ever, Path(sys.argv[1])), print)
while task.stage != "Writing":
    worker.process.waitForReadyRead(10)
os._exit(1)
"""


def test_the_worker_ends_with_a_killed_window_and_leaves_nothing(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = f"import sys; sys.path.append({str(pytestconfig.rootpath)!r})\n{_DOOMED_WINDOW}"
    # The worker inherits standard error, so this returns only when both processes have ended.
    ended = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.html"], capture_output=True, timeout=120
    )
    assert not ended.stderr
    assert not list(tmp_path.iterdir())
